"""Grants: who may read a conversation, and on whose word."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import Keys

EVERYONE = "everyone"
HAND, INGEST, MEMBERS = "hand", "ingest", "members"


@dataclass(frozen=True, slots=True)
class AccessChange:
    """What a command or an export says of one conversation."""

    grant: frozenset[str] = frozenset()
    revoke: frozenset[str] = frozenset()
    readers: frozenset[str] = frozenset()
    """Named at ingest, for every conversation alike, so not for a private one."""
    partial: bool = False
    """The export joined a stored chat that holds more, which `readers` were never meant to be given."""
    private: bool = False
    members: frozenset[str] | None = None
    members_at: str = ""
    """The time of the newest message in the export that listed the members, as a turn's place begins."""
    grant_members: bool = False


@dataclass(frozen=True, slots=True)
class Access:
    grants: frozenset[tuple[str, str]] = frozenset()
    """Readers, each with what granted them."""
    revoked: frozenset[str] = frozenset()
    private: bool = False
    members: frozenset[str] | None = None
    members_at: str | None = None

    @classmethod
    def from_row(cls, row: Row) -> Self:
        grants = frozenset((reader, by) for reader, grantors in row["grants"] for by in grantors)
        members = None if row["members"] is None else frozenset(row["members"])
        return cls(grants, frozenset(row["revoked"]), row["private"], members, row["members_at"])

    def after(self, change: AccessChange) -> Self:
        listed = self._listing(change)
        members = listed.members or frozenset()
        private = self.private or change.private
        revoked = (self.revoked - change.grant) | change.revoke
        offered = {
            *self.grants,
            *((reader, HAND) for reader in change.grant),
            *((reader, INGEST) for reader in change.readers if not change.partial),
            *((reader, MEMBERS) for reader in members if change.grant_members),
        }
        grants = frozenset(
            (reader, by)
            for reader, by in offered
            if reader not in revoked
            and not (by == INGEST and private)
            and not (by == MEMBERS and reader not in members)
        )
        return replace(listed, grants=grants, revoked=revoked, private=private)

    def _listing(self, change: AccessChange) -> Self:
        """With the members of the newest export.

        Once members have been granted, every export counts, so that those who left do not read on
        because a flag was forgotten. Exports that are equally new grant only those that both list.
        """
        if change.members is None or (self.members is None and not change.grant_members):
            return self
        if self.members is None or change.members_at > (self.members_at or ""):
            return replace(self, members=change.members, members_at=change.members_at)
        if change.members_at == self.members_at:
            return replace(self, members=self.members & change.members)
        return self

    def standing(self, reader: str) -> Row:
        grantors = [by for by in (HAND, INGEST, MEMBERS) if (reader, by) in self.grants]
        return {"by": grantors, "revoked": reader in self.revoked}


def change_access(run: Run, keys: Keys, changes: Mapping[str, AccessChange]) -> Counter[str]:
    """Applies `changes`, by conversation key. Counts the conversations withheld from `readers`, by reason."""
    withheld: Counter[str] = Counter()
    conversations: list[Row] = []
    grants: list[Row] = []
    for row in run("stored/access", keys=list(changes)):
        key, old = row["key"], Access.from_row(row)
        change = changes[key]
        # Turns later than the export came from a newer one, whose members we do not know.
        if old.members is None and (row["last_place"] or "")[: len(change.members_at)] > change.members_at:
            change = replace(change, members=None)
        new = old.after(change)
        if change.readers and new.private:
            withheld["private"] += 1
        elif change.readers & new.revoked:
            withheld["revoked by hand"] += 1
        elif change.readers - {reader for reader, _ in new.grants}:
            withheld["holds more"] += 1
        if new == old:
            continue
        members = None if new.members is None else sorted(new.members)
        conversations.append(
            {"kg_id": key, "private": new.private or None, "members": members, "members_at": new.members_at}
        )
        affected = {reader for reader, _ in old.grants ^ new.grants} | (old.revoked ^ new.revoked)
        grants.extend(
            {"conversation": key, "reader": keys.reader(reader), "name": reader, **new.standing(reader)}
            for reader in sorted(affected)
        )
    if conversations:
        run("write/access", rows=conversations)
        run("write/grants", space=keys.space_name, rows=grants)
    return withheld
