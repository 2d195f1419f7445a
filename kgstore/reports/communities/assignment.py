"""Assigns each turn to one community. It takes turns a batch at a time, and can resume a stored build."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from kgstore.algorithms.communities import carry_ids
from kgstore.graph.keys import hash_in, key_with
from kgstore.graph.read.report_turns import ReportTurn
from kgstore.reports.communities.community import Community, CommunityTurn
from kgstore.reports.communities.discussions import Discussion, TurnContext, discussions_in, turn_contexts
from kgstore.reports.communities.outline import Outline
from kgstore.reports.communities.partition import ThingPartition
from kgstore.reports.communities.selection import CONTEXT_FIELDS, TURN_ROW, TurnRows, within_budget
from kgstore.reports.communities.things import ThingName, bare_conversations, members_in, things_in
from kgstore.reports.phrasing import describe_turns
from kgstore.reports.store import BuildState

_MIN_TERMS = 2
"""No report reads a turn that has fewer terms and names no member."""
_OWN_VOTE, _DECAY, _WINDOW = 1.7, 0.85, 6
"""A turn's own mentions count 1.7. Those of a turn n places away count 0.85 ** n, up to 6 places."""
_CONTEXT_COLUMNS = [name for name, _ in CONTEXT_FIELDS]
_NO_CONTEXT = (0,) * (len(CONTEXT_FIELDS) - 1) + (b"",)


class TurnCounts(BaseModel):
    """Totals over all turns, whether a report reads them or not. Partitions store this as JSON."""

    partitioned: int
    """How many turns the view had when its communities were found."""
    is_bounded: bool
    """Whether a report reads only some of its turns."""
    owned: Counter[str] = Field(default_factory=Counter)
    """The number of turns of each community."""
    speakers: Counter[str] = Field(default_factory=Counter)
    days: list[str] = Field(default_factory=list)
    """The first day and the last."""


class TurnAssignment:
    def __init__(self, space: str, partition: ThingPartition, counts: TurnCounts, rows: bytes = b"") -> None:
        """`space` is the prefix of the turns' keys."""
        self._space, self._partition, self.counts = space, partition, counts
        self._rows: TurnRows = np.frombuffer(rows, dtype=TURN_ROW)
        self.changed: set[str] = set()
        """The communities whose reports the added turns have changed."""

    @classmethod
    def resume(cls, space: str, state: BuildState) -> Self:
        names = (ThingName(text, kind, space + key) for text, kind, key in json.loads(state.wordings))
        partition = ThingPartition(
            dict(zip(state.members, state.communities, strict=True)),
            dict(zip(state.members, state.signatures, strict=True)),
            dict(zip(state.members, names, strict=True)),
            frozenset(state.left_out),
        )
        return cls(space, partition, TurnCounts.model_validate_json(state.tally), state.picks)

    def build_state(self) -> BuildState:
        partition, members = self._partition, list(self._partition.community_of)
        names = (partition.names[key] for key in members)
        return BuildState(
            members=members,
            signatures=[partition.signatures[key] for key in members],
            communities=list(partition.community_of.values()),
            wordings=json.dumps([(text, kind, key.removeprefix(self._space)) for text, kind, key in names]),
            left_out=sorted(partition.left_out),
            picks=self._rows.tobytes(),
            tally=self.counts.model_dump_json(),
        )

    def outline(self, subjects: Sequence[str]) -> Outline:
        speakers = self.counts.speakers
        extent = describe_turns(speakers, map(date.fromisoformat, self.counts.days))
        return Outline(subjects=tuple(subjects), speakers=len(speakers), extent=extent)

    def reported(self) -> list[str]:
        """The ids of the communities that have turns, largest first."""
        owned, sizes = self.counts.owned, Counter(self._partition.community_of.values())
        return sorted(owned, key=lambda community: (-owned[community], -sizes[community], community))

    def add_things(self, turns: Sequence[ReportTurn], new: Container[str]) -> None:
        """Puts each new thing in the community of its first turn, or else in a new community."""
        partition, discussions = self._partition, discussions_in(turns)
        things, (_, owners) = things_in(turns, discussions), self._members_and_owners(turns, discussions)
        unplaced: defaultdict[str, list[str]] = defaultdict(list)
        for turn, owner, keys in zip(turns, owners, things.by_turn, strict=True):
            for key in keys if turn.key in new else ():
                if key not in partition.names and key not in partition.left_out:
                    partition.names[key], partition.signatures[key] = things.names[key], 0.0
                    if owner:
                        partition.community_of[key] = owner
                        self.changed.add(owner)
                    else:
                        unplaced[turn.conversation].append(key)
        taken_ids = dict.fromkeys(partition.community_of.values(), ())
        for community, members in carry_ids(taken_ids, unplaced.values()).items():
            partition.community_of.update(dict.fromkeys(members, community))

    def add_turns(
        self, turns: Sequence[ReportTurn], new: Container[str], *, are_latest: bool = False
    ) -> None:
        """Assigns the turns whose keys are in `new`. The others are context, and stay where they are.

        With `are_latest` the new turns count as the latest whatever their dates, so their reports read some.
        """
        discussions, bare = discussions_in(turns), bare_conversations(turns)
        members, owners = self._members_and_owners(turns, discussions)
        self._count([turn for turn in turns if turn.key in new])
        numbers = {community: number for number, community in enumerate(self.counts.owned)}
        added = []
        for turn, keys, owner in zip(turns, members, owners, strict=True):
            if turn.key not in new or not owner:
                continue
            size = len(turn.terms.split())
            if size >= _MIN_TERMS or any(self._partition.community_of[key] == owner for key in keys):
                self.counts.owned[owner] += 1
                self.changed.add(owner)
                number = numbers.setdefault(owner, len(numbers))
                identity = hash_in(turn.key), hash_in(turn.conversation), _random_of(turn)
                day = date.max.toordinal() if are_latest else _day_of(turn)
                added.append((number, *identity, day, size, turn.conversation in bare, *_NO_CONTEXT))
        rows = np.concatenate([self._rows, np.array(added, dtype=TURN_ROW)])
        self._rows = rows[within_budget(rows)] if self.counts.is_bounded else rows
        self._record_contexts(turns, discussions, new)

    def turn_keys(self, communities: Collection[str]) -> dict[str, str]:
        """Maps the key of each turn that these communities' reports read to its conversation's key."""
        return {
            key_with(self._space, key): key_with(self._space, conversation)
            for rows in self._rows_of(communities).values()
            for turn, conversation, reply in rows[["key", "conversation", "reply"]].tolist()
            for key in (turn, reply)
            if key
        }

    def members(self, communities: Collection[str]) -> dict[str, dict[str, ThingName]]:
        members: dict[str, dict[str, ThingName]] = {community: {} for community in communities}
        community_of = self._partition.community_of
        for key in sorted(key for key, community in community_of.items() if community in members):
            members[community_of[key]][key] = self._partition.names[key]
        return members

    def communities(
        self, ids: Collection[str], turns: Mapping[str, ReportTurn], conversation_ids: Mapping[str, str]
    ) -> dict[str, Community]:
        """The communities with these `ids`. `turns` must hold those of `turn_keys`, with their text."""
        members, communities = self.members(ids), {}
        for community, rows in self._rows_of(ids).items():
            read = []
            for key, is_bare, *figures, reply in rows[["key", "is_bare", *_CONTEXT_COLUMNS]].tolist():
                turn = turns[key_with(self._space, key)]
                named = members_in(turn, self._partition.community_of, is_bare=is_bare)
                things = [thing for thing in named if thing in members[community]]
                reply_turn = turns[key_with(self._space, reply)] if reply else None
                read.append(CommunityTurn(turn, things, TurnContext._make([*figures, reply_turn])))
            unread = self.counts.owned[community] - len(read)
            communities[community] = Community(
                community, members[community], sorted(read), unread, conversation_ids
            )
        return communities

    def _members_and_owners(
        self, turns: Sequence[ReportTurn], discussions: Sequence[Discussion]
    ) -> tuple[list[list[str]], list[str | None]]:
        """For each turn, the members that it mentions, and the community that it belongs to."""
        community_of, bare = self._partition.community_of, bare_conversations(turns)
        members = [members_in(turn, community_of, is_bare=turn.conversation in bare) for turn in turns]
        return members, _vote(turns, discussions, [[community_of[key] for key in keys] for keys in members])

    def _count(self, turns: Sequence[ReportTurn]) -> None:
        self.counts.speakers.update(turn.speaker for turn in turns)
        days = sorted({*self.counts.days, *(turn.at.partition("T")[0] for turn in turns if turn.at)})
        self.counts.days = days[:1] + days[-1:]

    def _record_contexts(
        self, turns: Sequence[ReportTurn], discussions: Sequence[Discussion], new: Container[str]
    ) -> None:
        """Fills in the contexts of the new rows. An earlier row changes only if a new turn replies to it."""
        rows, ids = self._rows, list(self.counts.owned)
        # numpy strips trailing zero bytes from the hashes that it returns.
        position_of = {hash_in(turn.key).rstrip(b"\0"): position for position, turn in enumerate(turns)}
        likely = np.flatnonzero(np.isin(rows["random"], [_random_of(turn) for turn in turns]))
        keys = zip(likely.tolist(), rows["key"][likely].tolist(), strict=True)
        row_of = {position_of[key]: row for row, key in keys if key in position_of}
        contexts = rows[_CONTEXT_COLUMNS]
        for discussion in discussions:
            for position, (*figures, reply) in turn_contexts(turns, discussion, row_of):
                row = row_of[position]
                if turns[position].key in new:
                    contexts[row] = (*figures, hash_in(reply.key) if reply else b"")
                elif reply and reply.key in new:
                    rows["reply"][row] = hash_in(reply.key)
                    self.changed.add(ids[rows["community"][row]])

    def _rows_of(self, communities: Collection[str]) -> dict[str, TurnRows]:
        order = np.argsort(self._rows["community"], kind="stable")
        ends = np.cumsum(np.bincount(self._rows["community"]))
        positions = dict(zip(self.counts.owned, np.split(order, ends), strict=False))
        return {community: self._rows[positions[community]] for community in communities}


def _vote(
    turns: Sequence[ReportTurn], discussions: Sequence[Discussion], named: Sequence[Sequence[str]]
) -> list[str | None]:
    """For each turn, the community that it and its neighbours name most. `named` has one for each mention.

    So a word said in passing takes no turn out of its discussion. A turn that names nothing, such as "I'll do
    it on Friday", stays with the talk around it. It has none only if its whole conversation names nothing.
    """
    owners: list[str | None] = [None] * len(turns)
    for discussion in discussions:
        voters = [(position, Counter(named[position])) for position in discussion if named[position]]
        for place, (position, _) in enumerate(voters):
            votes: defaultdict[str, float] = defaultdict(float)
            for other in range(max(place - _WINDOW, 0), min(place + _WINDOW + 1, len(voters))):
                vote = _OWN_VOTE if other == place else _DECAY ** abs(other - place)
                for community, count in voters[other][1].items():
                    votes[community] += vote * count**0.5
            owners[position] = max(votes, key=votes.__getitem__)
        _fill_forward(owners, discussion)
    for _, positions in groupby(range(len(turns)), key=lambda position: turns[position].conversation):
        _fill_forward(owners, list(positions))
    return owners


def _fill_forward(owners: list[str | None], positions: Sequence[int]) -> None:
    """Gives each of `positions` that has no owner the owner before it, or else the first owner."""
    last = next(filter(None, (owners[position] for position in positions)), None)
    for position in positions:
        last = owners[position] = owners[position] or last


def _random_of(turn: ReportTurn) -> int:
    return int(turn.key[-8:], 16)


def _day_of(turn: ReportTurn) -> int:
    return date.fromisoformat(turn.at.partition("T")[0]).toordinal() if turn.at else 0
