"""`SAME_AS` edges from kgstore's names to the user's own nodes in the same database."""

from collections import Counter, defaultdict

from kgstore.graph.connection import Row, Run
from kgstore.graph.write.space import Space
from kgstore.language.speaker_refs import accounts
from kgstore.model import Model


class Ambiguity(Model):
    """A name that was not linked, because it is not one thing on each side."""

    name: str
    nodes: int
    """How many of the user's nodes have the name."""
    speakers: int
    """How many speakers with different ids have the name."""


class Linking(Model):
    """What a `link` did, or in a dry run would do. The names are those of kgstore's nodes."""

    candidates: int = 0
    """How many of the user's nodes have the label, and text in the property."""
    linked: tuple[str, ...] = ()
    unchanged: int = 0
    removed: tuple[str, ...] = ()
    ambiguous: tuple[Ambiguity, ...] = ()


def link(space: Space, label: str, property: str, dry_run: bool) -> Linking:
    """Brings the links for this label and property up to date: it adds the new, and removes the stale."""
    keys, match = space.keys, {"label": label, "property": property}
    refs = (ref for conversation in space.all_conversations() for ref in conversation.speaker_refs if ref.id)
    account_of = accounts(refs)
    namesakes = Counter(key for key, _ in {(keys.name(ref.name), account_of[ref]) for ref in account_of})
    # An id that only numbers the speakers of a file, or under which a bot posts for others, is nobody's.
    by_id: defaultdict[str, set[str]] = defaultdict(set)
    for ref, account in account_of.items():
        if account == ref.by_id():
            by_id[_normal_id(ref.id)].add(keys.name(ref.name))

    # One transaction, since an element id may name another node in the next.
    def work(run: Run) -> Linking:
        names = run("stored/their_names", **match)[0]["names"]
        user_nodes: defaultdict[str, list[str]] = defaultdict(list)
        for name, node in names:
            for key in by_id.get(_normal_id(name)) or [keys.name(name)]:
                user_nodes[key].append(node)
        wanted, ambiguous = [], []
        for row in run("stored/linkable", keys=list(user_nodes)):
            nodes, people = user_nodes[row["key"]], namesakes[row["key"]]
            if len(nodes) > 1 or people > 1:
                ambiguous.append(Ambiguity(name=row["name"], nodes=len(nodes), speakers=people))
            else:
                wanted.append(row | {"other": nodes[0]})
        pairs = {(row["key"], row["other"]) for row in wanted}
        existing = run("stored/links", space=keys.space, **match)
        stale = [row for row in existing if (row["key"], row["other"]) not in pairs]
        new = [row for row in wanted if row["other"] not in row["joined"]]
        if not dry_run:
            run("write/link", rows=new, **match)
            _remove(run, stale)
        return Linking(
            candidates=len(names),
            linked=_names(new),
            unchanged=len(wanted) - len(new),
            removed=_names(stale),
            ambiguous=tuple(ambiguous),
        )

    return work(space.database.read) if dry_run else space.database.write(space.keys, work)


def _normal_id(text: str) -> str:
    """Case does not matter in an email address, but may in other ids."""
    return text.strip().lower() if "@" in text else text.strip()


def unlink(space: Space, label: str | None, property: str | None, dry_run: bool) -> Linking:
    """Removes the links that `link` made with this label and property. None stands for any."""

    def work(run: Run) -> Linking:
        existing = run("stored/links", space=space.keys.space, label=label, property=property)
        if not dry_run:
            _remove(run, existing)
        return Linking(removed=_names(existing))

    return work(space.database.read) if dry_run else space.database.write(space.keys, work)


def _remove(run: Run, links: list[Row]) -> None:
    run("write/unlink", links=[row["link"] for row in links])
    # A link may be all that kept a node whose last assertion was edited away.
    run("write/retire_names", keys=sorted({row["key"] for row in links}), forgetting=False)


def _names(rows: list[Row]) -> tuple[str, ...]:
    return tuple(row["name"] for row in rows)
