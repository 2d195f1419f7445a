"""Grants: who may read a conversation, and whether that came by hand, from `--reader` or from `--members`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple, Self

from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import Keys

HAND, INGEST, MEMBERS = "hand", "ingest", "members"


@dataclass(frozen=True, slots=True)
class AccessChange:
    """What a command or an export says of one conversation."""

    grant: frozenset[str] = frozenset()
    revoke: frozenset[str] = frozenset()
    readers: frozenset[str] = frozenset()
    """The readers named at ingest. They are named for all conversations alike, so get no private one."""
    only: frozenset[str] | None = None
    """Limits `readers` and `members` to the readers of this copy of a chat. The others have their own."""
    private: bool = False
    members: frozenset[str] | None = None
    members_at: str = ""
    """The `time_key` of the newest message in the export that listed the members."""
    grant_members: bool = False


@dataclass(frozen=True, slots=True)
class Access:
    grants: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a reader and the source of the grant: `HAND`, `INGEST` or `MEMBERS`."""
    revoked: frozenset[str] = frozenset()
    private: bool = False
    members: frozenset[str] | None = None
    members_at: str | None = None

    @classmethod
    def from_row(cls, row: Row) -> Self:
        grants = frozenset((reader, by) for reader, sources in row["grants"] for by in sources)
        members = None if row["members"] is None else frozenset(row["members"])
        return cls(grants, frozenset(row["revoked"]), row["private"], members, row["members_at"])

    @property
    def readers(self) -> frozenset[str]:
        return frozenset(reader for reader, _ in self.grants)

    def after(self, change: AccessChange) -> Self:
        listed = self._with_members(change)
        members = listed.members or frozenset()
        private = self.private or change.private
        revoked = (self.revoked - change.grant) | change.revoke
        named = [
            *((reader, INGEST) for reader in change.readers),
            *((reader, MEMBERS) for reader in members if change.grant_members),
        ]
        offered = {
            *self.grants,
            *((reader, HAND) for reader in change.grant),
            *(grant for grant in named if change.only is None or grant[0] in change.only),
        }
        grants = frozenset(
            (reader, by)
            for reader, by in offered
            if reader not in revoked
            and not (by == INGEST and private)
            and not (by == MEMBERS and reader not in members)
        )
        return replace(listed, grants=grants, revoked=revoked, private=private)

    def _with_members(self, change: AccessChange) -> Self:
        """Takes the list of members from the newest export.

        Once members have been granted, every export counts, so that a member who left cannot read on
        because a flag was forgotten. Of two equally new exports, only the members in both are kept.
        """
        if change.members is None or (self.members is None and not change.grant_members):
            return self
        if self.members is None or change.members_at > (self.members_at or ""):
            return replace(self, members=change.members, members_at=change.members_at)
        if change.members_at == self.members_at:
            return replace(self, members=self.members & change.members)
        return self

    def grant_row(self, reader: str) -> Row:
        sources = [by for by in (HAND, INGEST, MEMBERS) if (reader, by) in self.grants]
        return {"by": sources, "revoked": reader in self.revoked}


class StoredAccess(NamedTuple):
    conversation_id: str
    access: Access
    last_place: str


def access_of(run: Run, conversations: Iterable[str]) -> dict[str, StoredAccess]:
    """By key. Conversations that are not stored are left out."""
    return {
        row["key"]: StoredAccess(row["id"], Access.from_row(row), row["last_place"] or "")
        for row in run("stored/access", keys=list(conversations))
    }


def change_access(run: Run, keys: Keys, changes: Mapping[str, AccessChange]) -> Counter[str]:
    """Applies `changes`, by conversation key. Counts the conversations withheld from `readers`, by reason."""
    stored = access_of(run, changes)
    wanted = {}
    for key, (_, old, last_place) in stored.items():
        change = changes[key]
        # Turns later than the export came from a newer one, whose members we do not know.
        if old.members is None and last_place[: len(change.members_at)] > change.members_at:
            change = replace(change, members=None)
        wanted[key] = old.after(change)
    withheld: Counter[str] = Counter()
    for key, new in write_access(run, keys, stored, wanted, by_hand=True).items():
        if changes[key].readers and new.private:
            withheld["private"] += 1
        elif changes[key].readers & new.revoked:
            withheld["revoked by hand"] += 1
    return withheld


def write_access(
    run: Run, keys: Keys, stored: Mapping[str, StoredAccess], wanted: Mapping[str, Access], *, by_hand: bool
) -> dict[str, Access]:
    """Stores what is `wanted`, by conversation key, less the grants that an earlier revoke forbids.

    The revokes of a removed conversation are kept as markers. Here they become revokes again, unless
    the owner is now granting `by_hand`.
    """
    markers = {
        keys.revoke(stored[key].conversation_id, reader): (key, reader)
        for key, new in wanted.items()
        for reader, _ in new.grants - stored[key].access.grants
    }
    stored_markers = [row["key"] for row in run("stored/markers", keys=list(markers))] if markers else []
    result = dict(wanted)
    for key, reader in map(markers.__getitem__, stored_markers):
        if not (by_hand and (reader, HAND) in result[key].grants):
            result[key] = result[key].after(AccessChange(revoke=frozenset([reader])))
    if stored_markers:
        run("write/unmark_forgotten", keys=stored_markers)
    conversations: list[Row] = []
    grants: list[Row] = []
    for key, new in result.items():
        old = stored[key].access
        if new == old:
            continue
        members = None if new.members is None else sorted(new.members)
        conversations.append(
            {"kg_id": key, "private": new.private or None, "members": members, "members_at": new.members_at}
        )
        affected = {reader for reader, _ in old.grants ^ new.grants} | (old.revoked ^ new.revoked)
        grants.extend(
            {"conversation": key, "reader": keys.reader(reader), "name": reader, **new.grant_row(reader)}
            for reader in sorted(affected)
        )
    if conversations:
        run("write/conversations", rows=conversations)
        # In order of key, since a new reader's node is locked until the commit.
        run("write/grants", space=keys.space_name, rows=sorted(grants, key=itemgetter("reader")))
    if dropped := {row["reader"] for row in grants if not (row["by"] or row["revoked"])}:
        run("write/retire_readers", keys=sorted(dropped))
    return result


def keep_revokes(run: Run, keys: Keys, revoked: Iterable[tuple[str, Iterable[str]]]) -> None:
    """Leaves a marker for each revoked reader, by conversation id, where the conversation is not stored."""
    if markers := [{"key": keys.revoke(name, reader)} for name, readers in revoked for reader in readers]:
        run("write/mark_forgotten", markers=markers)
