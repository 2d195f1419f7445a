"""Which community has which turns. It takes them a batch at a time, and goes on from the last build."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from datetime import date
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from kgstore.algorithms.communities import carry_ids
from kgstore.graph.keys import hash_in, key_with
from kgstore.graph.read.report_turns import ReadTurn
from kgstore.graph.reports import Ledger
from kgstore.reports.communities import Community, Placed
from kgstore.reports.layout import Layout
from kgstore.reports.outline import Outline
from kgstore.reports.phrasing import took_part
from kgstore.reports.picks import PICK, STANDING, Picks, kept
from kgstore.reports.placing import owners_of
from kgstore.reports.strands import Standing, Strand, standings, strands_in
from kgstore.reports.things import Wording, bare_conversations, members_in, mentions_in

_LEAST_TERMS = 2
"""In a turn that names no member. With fewer, no report reads it."""
_STANDING = [name for name, _ in STANDING]
_NO_STANDING = (0,) * (len(STANDING) - 1) + (b"",)


class Tally(BaseModel):
    """What the turns add up to, whether a report reads them or not."""

    partitioned: int
    """How many the view had when its communities were found."""
    is_bounded: bool
    """Whether a report reads only some of its turns."""
    owned: Counter[str] = Field(default_factory=Counter)
    """By community. A pick has its community's position here."""
    speakers: Counter[str] = Field(default_factory=Counter)
    days: list[str] = Field(default_factory=list)
    """The first and the last."""


class Allotment:
    def __init__(self, space: str, layout: Layout, tally: Tally, picks: bytes = b"") -> None:
        """`space` is the key with which those of the turns begin."""
        self._space, self._layout, self.tally = space, layout, tally
        self._picks: Picks = np.frombuffer(picks, dtype=PICK)
        self.touched: set[str] = set()
        """The communities whose reports the added turns have changed."""

    @classmethod
    def resume(cls, space: str, ledger: Ledger) -> Self:
        spelt = (Wording(text, kind, space + key) for text, kind, key in json.loads(ledger.wordings))
        layout = Layout(
            dict(zip(ledger.members, ledger.communities, strict=True)),
            dict(zip(ledger.members, ledger.signatures, strict=True)),
            dict(zip(ledger.members, spelt, strict=True)),
            frozenset(ledger.left_out),
        )
        return cls(space, layout, Tally.model_validate_json(ledger.tally), ledger.picks)

    def ledger(self) -> Ledger:
        layout, members = self._layout, list(self._layout.community_of)
        spelt = map(layout.wordings.__getitem__, members)
        return Ledger(
            members=members,
            signatures=[layout.signatures[key] for key in members],
            communities=list(layout.community_of.values()),
            wordings=json.dumps([(text, kind, key.removeprefix(self._space)) for text, kind, key in spelt]),
            left_out=sorted(layout.left_out),
            picks=self._picks.tobytes(),
            tally=self.tally.model_dump_json(),
        )

    def outline(self, subjects: Sequence[str]) -> Outline:
        speakers, days = self.tally.speakers, map(date.fromisoformat, self.tally.days)
        return Outline(subjects=tuple(subjects), speakers=len(speakers), extent=took_part(speakers, days))

    def reported(self) -> list[str]:
        """The ids of the communities that have turns, most first."""
        owned, sizes = self.tally.owned, Counter(self._layout.community_of.values())
        return sorted(owned, key=lambda each: (-owned[each], -sizes[each], each))

    def admit(self, turns: Sequence[ReadTurn], new: Container[str]) -> None:
        """Puts each new thing in the community of its first turn, or else in a new one."""
        layout, strands = self._layout, strands_in(turns)
        mentions, owners = mentions_in(turns, strands), self._owners(turns, strands)[1]
        strays: defaultdict[str, list[str]] = defaultdict(list)
        for turn, owner, keys in zip(turns, owners, mentions.by_turn, strict=True):
            for key in keys if turn.key in new else ():
                if key not in layout.wordings and key not in layout.left_out:
                    layout.wordings[key], layout.signatures[key] = mentions.wordings[key], 0.0
                    if owner:
                        layout.community_of[key] = owner
                        self.touched.add(owner)
                    else:
                        strays[turn.conversation].append(key)
        taken = dict.fromkeys(layout.community_of.values(), ())
        for community, members in carry_ids(taken, strays.values()).items():
            layout.community_of.update(dict.fromkeys(members, community))

    def add(self, turns: Sequence[ReadTurn], new: Container[str], *, are_latest: bool = False) -> None:
        """Gives each of the `new` turns to one community. The others are context, and stay where they are.

        Those that `are_latest` count as such whatever their dates, so their reports are sure to read some.
        """
        strands, bare = strands_in(turns), bare_conversations(turns)
        things, owners = self._owners(turns, strands)
        self._count([turn for turn in turns if turn.key in new])
        sizes = {at: len(turn.terms.split()) for at, turn in enumerate(turns) if turn.key in new}
        community_of = self._layout.community_of
        owned = {
            at: owner
            for at, size in sizes.items()
            if (owner := owners[at])
            and (size >= _LEAST_TERMS or any(community_of[key] == owner for key in things[at]))
        }
        self.tally.owned.update(owned.values())
        self.touched.update(owned.values())
        number = {community: position for position, community in enumerate(self.tally.owned)}
        rows = [
            (
                number[owner],
                hash_in((turn := turns[at]).key),
                hash_in(turn.conversation),
                int(turn.key[-8:], 16),
                date.max.toordinal() if are_latest else _day(turn),
                sizes[at],
                turn.conversation in bare,
                *_NO_STANDING,
            )
            for at, owner in owned.items()
        ]
        picks = np.concatenate([self._picks, np.array(rows, dtype=PICK)])
        self._picks = picks[kept(picks)] if self.tally.is_bounded else picks
        self._note_standings(turns, strands, new)

    def wanted(self, communities: Collection[str]) -> dict[str, str]:
        """The keys of the turns that their reports read, each with its conversation's."""
        rows = (row for each in self._picks_of(communities).values() for row in each.tolist())
        return {
            key_with(self._space, key): key_with(self._space, conversation)
            for _, own, conversation, *_, reply in rows
            for key in (own, reply)
            if key
        }

    def members(self, communities: Collection[str]) -> dict[str, dict[str, Wording]]:
        found: dict[str, dict[str, Wording]] = {each: {} for each in communities}
        for key, community in sorted(each for each in self._layout.community_of.items() if each[1] in found):
            found[community][key] = self._layout.wordings[key]
        return found

    def communities(
        self, communities: Collection[str], turns: Mapping[str, ReadTurn], conversation_ids: Mapping[str, str]
    ) -> dict[str, Community]:
        """By id. `turns` has the `wanted` ones, whole."""
        members, found = self.members(communities), {}
        for community, picks in self._picks_of(communities).items():
            placed = []
            for key, is_bare, *figures, reply in picks[["key", "is_bare", *_STANDING]].tolist():
                turn = turns[key_with(self._space, key)]
                named = members_in(turn, self._layout.community_of, is_bare=is_bare)
                standing = Standing._make([*figures, turns[key_with(self._space, reply)] if reply else None])
                placed.append(Placed(turn, [key for key in named if key in members[community]], standing))
            unread = self.tally.owned[community] - len(placed)
            found[community] = Community(
                community, members[community], sorted(placed), unread, conversation_ids
            )
        return found

    def _owners(
        self, turns: Sequence[ReadTurn], strands: Sequence[Strand]
    ) -> tuple[list[list[str]], list[str | None]]:
        """The members that each turn mentions, and its community."""
        community_of, bare = self._layout.community_of, bare_conversations(turns)
        things = [members_in(turn, community_of, is_bare=turn.conversation in bare) for turn in turns]
        return things, owners_of(turns, strands, [[community_of[key] for key in keys] for keys in things])

    def _count(self, turns: Sequence[ReadTurn]) -> None:
        self.tally.speakers.update(turn.speaker for turn in turns)
        days = sorted({*self.tally.days, *(turn.at.partition("T")[0] for turn in turns if turn.at)})
        self.tally.days = days[:1] + days[-1:]

    def _note_standings(
        self, turns: Sequence[ReadTurn], strands: Sequence[Strand], new: Container[str]
    ) -> None:
        """Of the picks among `turns`. An earlier one changes only if a new turn replies to it."""
        picks, ids = self._picks, list(self.tally.owned)
        position_of = {hash_in(turn.key).rstrip(b"\0"): at for at, turn in enumerate(turns)}  # As numpy does.
        likely = np.flatnonzero(np.isin(picks["lot"], [int(turn.key[-8:], 16) for turn in turns]))
        keys = zip(likely.tolist(), picks["key"][likely].tolist(), strict=True)
        row_of = {position_of[key]: row for row, key in keys if key in position_of}
        columns = picks[_STANDING]
        for strand in strands:
            for at, (*figures, reply) in standings(turns, strand, row_of):
                if turns[at].key in new:
                    columns[row_of[at]] = (*figures, hash_in(reply.key) if reply else b"")
                elif reply and reply.key in new:
                    picks["reply"][row_of[at]] = hash_in(reply.key)
                    self.touched.add(ids[picks["community"][row_of[at]]])

    def _picks_of(self, communities: Collection[str]) -> dict[str, Picks]:
        order = np.argsort(self._picks["community"], kind="stable")
        ends = np.cumsum(np.bincount(self._picks["community"]))
        rows = dict(zip(self.tally.owned, np.split(order, ends), strict=False))
        return {each: self._picks[rows[each]] for each in communities}


def _day(turn: ReadTurn) -> int:
    return date.fromisoformat(turn.at.partition("T")[0]).toordinal() if turn.at else 0
