"""`SAME_AS` edges from our nodes to those of the graph that shares the database."""

from collections import Counter, defaultdict

from kgstore.graph.connection import Row, Run
from kgstore.graph.write.space import Space
from kgstore.language.speaker_refs import accounts
from kgstore.model import Model


class Ambiguity(Model):
    """A name that was not linked, because it is not one thing on each side."""

    name: str
    nodes: int
    """How many of their nodes have it."""
    speakers: int
    """How many of our speakers have it, each with an id of their own."""


class Linking(Model):
    """What a `link` did, or in a dry run would do. The names are those of our nodes."""

    candidates: int = 0
    """Their nodes that have the label, and text in the property."""
    linked: tuple[str, ...] = ()
    unchanged: int = 0
    removed: tuple[str, ...] = ()
    ambiguous: tuple[Ambiguity, ...] = ()


def link(space: Space, label: str, property: str, dry_run: bool) -> Linking:
    """Makes the links by this label and property those that match now: some come, and some may go."""
    keys, match = space.keys, {"label": label, "property": property}
    speaker_refs = {
        speaker_ref
        for conversation in space.all_conversations()
        for speaker_ref in conversation.speaker_refs
        if speaker_ref.id
    }
    cast = accounts(speaker_refs)
    namesakes = Counter(
        key for key, _ in {(keys.name(speaker_ref.name), each) for speaker_ref, each in cast.items()}
    )
    # An id that only numbers the speakers of a file, or under which a bot posts for others, is nobody's.
    by_id: defaultdict[str, set[str]] = defaultdict(set)
    for speaker_ref, account in cast.items():
        if account == speaker_ref.by_id():
            by_id[_id(speaker_ref.id)].add(keys.name(speaker_ref.name))

    # One transaction, since an element id may name another node in the next.
    def work(run: Run) -> Linking:
        names = run("stored/their_names", **match)[0]["names"]
        theirs: defaultdict[str, list[str]] = defaultdict(list)
        for name, node in names:
            for key in by_id.get(_id(name)) or [keys.name(name)]:
                theirs[key].append(node)
        wanted, ambiguous = [], []
        for row in run("stored/linkable", keys=list(theirs)):
            nodes, people = theirs[row["key"]], namesakes[row["key"]]
            if len(nodes) > 1 or people > 1:
                ambiguous.append(Ambiguity(name=row["name"], nodes=len(nodes), speakers=people))
            else:
                wanted.append(row | {"theirs": nodes[0]})
        pairs = {(row["key"], row["theirs"]) for row in wanted}
        made = run("stored/links", space=keys.space, **match)
        stale = [row for row in made if (row["key"], row["theirs"]) not in pairs]
        new = [row for row in wanted if row["theirs"] not in row["joined"]]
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


def _id(text: str) -> str:
    """An email address has no case. Other ids may."""
    return text.strip().lower() if "@" in text else text.strip()


def unlink(space: Space, label: str | None, property: str | None, dry_run: bool) -> Linking:
    """Removes the links that `link` made with this label and property. None stands for any."""

    def work(run: Run) -> Linking:
        made = run("stored/links", space=space.keys.space, label=label, property=property)
        if not dry_run:
            _remove(run, made)
        return Linking(removed=_names(made))

    return work(space.database.read) if dry_run else space.database.write(space.keys, work)


def _remove(run: Run, links: list[Row]) -> None:
    run("write/unlink", links=[row["link"] for row in links])
    # A link may be all that kept a node whose last assertion was edited away.
    run("write/retire_names", keys=sorted({row["key"] for row in links}), forgetting=False)


def _names(rows: list[Row]) -> tuple[str, ...]:
    return tuple(row["name"] for row in rows)
