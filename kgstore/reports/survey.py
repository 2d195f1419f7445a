"""Finds a view's communities and their turns: afresh, or from the last build and the turns that are new."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kgstore.graph.read import report_turns
from kgstore.graph.read.report_turns import CONTEXT, OvertakenError, ReadTurn
from kgstore.graph.read.view import ViewReads
from kgstore.graph.reports import Ledger
from kgstore.reports.allotment import Allotment, Tally
from kgstore.reports.communities import Community
from kgstore.reports.layout import Before, layout_of

SAMPLE = 30_000
"""A view of up to so many turns is read whole. The communities of a larger one are found in about so many."""
SMALL = 2_000
"""A view of fewer turns is partitioned again after any change."""
NEW_SHARE = 0.05
"""A larger one is, once it has grown by more than this."""


@dataclass(frozen=True)
class Survey:
    reads: ViewReads
    allotment: Allotment
    subjects: Sequence[str]
    turns: dict[str, ReadTurn]
    """Those that have been read whole, by key."""

    def communities(self, wanted: Collection[str]) -> dict[str, Community]:
        """By id, with the text of the turns that their reports read."""
        keys = self.allotment.wanted(wanted)
        missing = {key: conversation for key, conversation in keys.items() if key not in self.turns}
        self.turns.update((turn.key, turn) for turn in report_turns.by_key(self.reads, missing, whole=True))
        spelt = (each for members in self.allotment.members(wanted).values() for each in members.values())
        conversations = {*keys.values(), *(each.conversation for each in spelt)}
        ids = report_turns.conversation_ids(self.reads, conversations)
        if len(ids) < len(conversations) or not keys.keys() <= self.turns.keys():
            raise OvertakenError
        return self.allotment.communities(wanted, self.turns, ids)


def afresh(reads: ViewReads, before: Before, method: str, resolution: float) -> Survey:
    """Partitions the view, and gives each of its turns to a community."""
    sizes = report_turns.sizes(reads)
    total = sum(sizes.values())
    if is_large := total > SAMPLE:
        sample = report_turns.sample(reads, sizes, SAMPLE / total)
    else:
        sample = sorted(turn for page in report_turns.pages(reads, sizes, whole=True) for turn in page)
    layout, subjects = layout_of(sample, before, method, resolution)
    allotment = Allotment(reads.keys.space, layout, Tally(partitioned=total, is_bounded=is_large))
    turns: list[ReadTurn] = []
    for page in report_turns.pages(reads, sizes) if is_large else [sample]:
        turns = [turn for turn in turns[-CONTEXT:] if turn.conversation == page[0].conversation] + page
        allotment.add(turns, {turn.key for turn in page})
    return Survey(reads, allotment, subjects, {turn.key: turn for turn in sample})


def extended(
    reads: ViewReads, ledger: Ledger, revisions: Mapping[str, str], subjects: Sequence[str]
) -> Survey | None:
    """Adds the turns that have come since `revisions`. None where the view must be partitioned again."""
    allotment = Allotment.resume(reads.keys.space, ledger)
    tally = allotment.tally
    if tally.partitioned < SMALL:
        return None
    room = int(tally.partitioned * (1 + NEW_SHARE)) - tally.speakers.total()
    arrived = report_turns.arrivals(reads, revisions, room)
    if arrived is None:
        return None
    for turns, new in report_turns.in_context(reads, arrived):
        allotment.admit(turns, new)
        allotment.add(turns, new, are_latest=True)
    return Survey(reads, allotment, subjects, {})
