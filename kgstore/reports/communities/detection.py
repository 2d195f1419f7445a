"""Finds a view's communities and their turns: from all its turns, or from the last build and the new ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kgstore.graph.read import report_turns
from kgstore.graph.read.report_turns import CONTEXT_TURNS, ConcurrentChangeError, ReportTurn
from kgstore.graph.read.view import ViewReads
from kgstore.reports.communities.assignment import TurnAssignment, TurnCounts
from kgstore.reports.communities.community import Community
from kgstore.reports.communities.partition import WarmStart, partition_things
from kgstore.reports.store import BuildState

_SAMPLE_TURNS = 30_000
"""A view of up to this many turns is read whole. A larger one is partitioned on a sample of this size."""
_SMALL_VIEW_TURNS = 2_000
"""A view of fewer turns is partitioned again after any change."""
_MAX_GROWTH = 0.05
"""A larger view is partitioned again once it has grown by more than this share."""


@dataclass(frozen=True)
class ViewCommunities:
    reads: ViewReads
    assignment: TurnAssignment
    subjects: Sequence[str]
    turns: dict[str, ReportTurn]
    """The turns that have been read with their text, by key."""

    def read(self, ids: Collection[str]) -> dict[str, Community]:
        """The communities with these `ids`, with the text of the turns that their reports read."""
        keys = self.assignment.turn_keys(ids)
        missing = {key: conversation for key, conversation in keys.items() if key not in self.turns}
        self.turns.update((turn.key, turn) for turn in report_turns.by_key(self.reads, missing, whole=True))
        names = (name for members in self.assignment.members(ids).values() for name in members.values())
        conversations = {*keys.values(), *(name.conversation for name in names)}
        conversation_ids = report_turns.conversation_ids(self.reads, conversations)
        if len(conversation_ids) < len(conversations) or not keys.keys() <= self.turns.keys():
            raise ConcurrentChangeError
        return self.assignment.communities(ids, self.turns, conversation_ids)


def detect(reads: ViewReads, start: WarmStart, method: str, resolution: float) -> ViewCommunities:
    """Partitions the view, and assigns each of its turns to a community."""
    sizes = report_turns.sizes(reads)
    total = sum(sizes.values())
    if is_large := total > _SAMPLE_TURNS:
        sample = report_turns.sample(reads, sizes, _SAMPLE_TURNS / total)
    else:
        sample = sorted(turn for page in report_turns.pages(reads, sizes, whole=True) for turn in page)
    partition, subjects = partition_things(sample, start, method, resolution)
    counts = TurnCounts(partitioned=total, is_bounded=is_large)
    assignment = TurnAssignment(reads.keys.space, partition, counts)
    turns: list[ReportTurn] = []
    for page in report_turns.pages(reads, sizes) if is_large else [sample]:
        turns = [turn for turn in turns[-CONTEXT_TURNS:] if turn.conversation == page[0].conversation] + page
        assignment.add_turns(turns, {turn.key for turn in page})
    return ViewCommunities(reads, assignment, subjects, {turn.key: turn for turn in sample})


def extend(
    reads: ViewReads, state: BuildState, revisions: Mapping[str, str], subjects: Sequence[str]
) -> ViewCommunities | None:
    """Adds the turns that have come since `revisions`. Returns None if the view must be partitioned again."""
    assignment = TurnAssignment.resume(reads.keys.space, state)
    counts = assignment.counts
    if counts.partitioned < _SMALL_VIEW_TURNS:
        return None
    room = int(counts.partitioned * (1 + _MAX_GROWTH)) - counts.speakers.total()
    new_turns = report_turns.new_turns(reads, revisions, room)
    if new_turns is None:
        return None
    for turns, new in report_turns.in_context(reads, new_turns):
        assignment.add_things(turns, new)
        assignment.add_turns(turns, new, are_latest=True)
    return ViewCommunities(reads, assignment, subjects, {})
