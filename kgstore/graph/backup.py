"""What a space holds besides its turns, as the records of a backup. None names the space."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from kgstore.graph.access import Access, AccessChange
from kgstore.graph.aliases import alias_key, stored_aliases
from kgstore.graph.connection import Row, Run
from kgstore.graph.space import Space
from kgstore.graph.view import ViewReads
from kgstore.model import Model, Name

Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{24}$")]


class Header(Model):
    """The first line, by which a backup is told from any other turn file."""

    kgstore: Literal["backup"] = "backup"
    version: Literal[1] = 1


class ConversationRecord(Model):
    kgstore: Literal["conversation"] = "conversation"
    id: Name
    grants: tuple[tuple[Name, Literal["hand", "ingest", "members"]], ...] = ()
    """Readers, each with what granted them."""
    revoked: tuple[Name, ...] = ()
    private: bool = False
    members: tuple[Name, ...] | None = None
    members_at: str | None = None
    account: Name | None = None
    account_holder: Name | None = None


class AliasRecord(Model):
    kgstore: Literal["alias"] = "alias"
    names: tuple[Name, Name]
    apart: bool = False
    readers: tuple[Name, ...] = ()


class MarkerRecord(Model):
    kgstore: Literal["forgotten"] = "forgotten"
    key: Hash
    """Without the space's part."""
    hashes: tuple[Hash, ...] = ()


Record = Annotated[Header | ConversationRecord | AliasRecord | MarkerRecord, Field(discriminator="kgstore")]


def access_of(run: Run, conversations: Iterable[str]) -> dict[str, Access]:
    """By key, for those of the conversations that are stored."""
    return {row["key"]: Access.from_row(row) for row in run("stored/access", keys=list(conversations))}


def stored_records(reads: ViewReads) -> Iterator[Record]:
    """Those of the conversations, then the aliases and the markers."""
    assert reads.readers is None, "only the owner is told"
    space, conversations = Space(reads.database, reads.keys.space_name), reads.conversations
    # From the leader: a backup taken on a replica that lags must not undo a revoke.
    access, stored = access_of(space.database.read_latest, conversations), space.conversations(conversations)
    for key in sorted(access.keys() & stored.keys(), key=lambda key: stored[key].id):
        held, conversation = access[key], stored[key]
        record = ConversationRecord.model_validate(
            {
                "id": conversation.id,
                "grants": sorted(held.grants),
                "revoked": sorted(held.revoked),
                "private": held.private,
                "members": None if held.members is None else sorted(held.members),
                "members_at": held.members_at,
                "account": conversation.account,
                "account_holder": conversation.account_holder,
            }
        )
        if record != ConversationRecord(id=record.id):
            yield record
    for alias in stored_aliases(space):
        name, other = alias.names
        yield AliasRecord(names=(name, other), apart=alias.apart, readers=tuple(alias.readers))
    for key, hashes in sorted(space.markers().items()):
        yield MarkerRecord(key=key.removeprefix(space.keys.space), hashes=tuple(sorted(hashes)))


def restore_records(space: Space, records: Sequence[Record]) -> None:
    """Adds them to the space, all or none. Those of a conversation that is not stored are passed over."""
    keys = space.keys
    conversations = {
        keys.conversation(each.id): each for each in records if isinstance(each, ConversationRecord)
    }
    markers = [
        {"key": keys.space + each.key, "hashes": list(each.hashes) or None}
        for each in records
        if isinstance(each, MarkerRecord)
    ]

    def work(run: Run) -> None:
        properties: list[Row] = []
        grants: list[Row] = []
        for key, held in access_of(run, conversations).items():
            record = conversations[key]
            access = _joined(held, record)
            properties.append(
                {
                    "kg_id": key,
                    "private": access.private or None,
                    "members": None if access.members is None else sorted(access.members),
                    "members_at": access.members_at,
                    **record.model_dump(include={"account", "account_holder"}, exclude_none=True),
                }
            )
            grants += [
                {"conversation": key, "reader": keys.reader(name), "name": name, **access.standing(name)}
                for name in sorted({name for name, _ in held.grants | access.grants} | access.revoked)
            ]
        run("write/conversations", rows=properties)
        run("write/grants", space=keys.space_name, rows=grants)
        run("write/mark_forgotten", markers=markers)
        for alias in (each for each in records if isinstance(each, AliasRecord)):
            parameters = alias.model_dump(mode="json", exclude={"kgstore"})
            run("write/alias", key=alias_key(space, *alias.names), space=keys.space_name, **parameters)

    space.database.write(work)


def _joined(held: Access, record: ConversationRecord) -> Access:
    """A revoke on either side wins over a grant, and the newer list of members over the older."""
    both = replace(held, grants=held.grants | set(record.grants))
    if record.members is not None and held.members is None:
        both = replace(both, members=frozenset(record.members), members_at=record.members_at)
    return both.after(
        AccessChange(
            revoke=frozenset(record.revoked),
            private=record.private,
            members=None if record.members is None else frozenset(record.members),
            members_at=record.members_at or "",
        )
    )
