"""What one more turn costs the reports of a LoCoMo conversation of 600 turns, under each partition."""

from itertools import product
from statistics import mean
from typing import NamedTuple

from kgstore import Store
from kgstore.algorithms.partitions import modularity
from kgstore.graph.read import report_turns
from kgstore.reports.communities.assignment import TurnAssignment, TurnCounts
from kgstore.reports.communities.discussions import discussions_in
from kgstore.reports.communities.partition import WarmStart, co_mention_graph, partition_things
from kgstore.reports.communities.things import things_in
from tests.benchmarks import sets
from tests.benchmarks.scratch import arguments, scratch_settings

START, MORE = 600, 25


class Growth(NamedTuple):
    reports: float
    modularity: float
    rebuilt: float
    """The mean share of reports whose key a turn changes."""


def grow(turns, method, *, fresh):
    """Partitions the first 600 of `turns`, and again after each further one."""
    ids = {turn.conversation: "chat" for turn in turns}
    by_key, space = {turn.key: turn for turn in turns}, turns[0].key[:-24]
    start, before, shares = WarmStart(), None, []
    for end in range(START, len(turns) + 1):
        partition, _ = partition_things(turns[:end], start, method, 1.0)
        start = start if fresh else WarmStart(partition.community_of, partition.signatures)
        assignment = TurnAssignment(space, partition, TurnCounts(partitioned=end, is_bounded=False))
        assignment.add_turns(turns[:end], by_key)
        communities = assignment.communities(assignment.reported(), by_key, ids).values()
        after = {(community.membership_revision, community.source_revision) for community in communities}
        if before:
            shares.append(len(after - before) / len(after))
        before = after
    members = {community: [] for community in partition.community_of.values()}
    for member, community in partition.community_of.items():
        members[community].append(member)
    discussions = discussions_in(turns)
    graph = co_mention_graph(discussions, things_in(turns, discussions).by_turn)
    return Growth(len(after), modularity(graph, members.values()), mean(shares))


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    chats = []
    with scratch_settings(options.home) as settings:
        for sample in sets.load(options.data, "locomo"):
            if len(sample.conversations[0].turns) >= START + MORE:
                with Store.open(f"growth {sample.conversations[0].id}", settings=settings) as store:
                    store.ingest(*sample.conversations)
                    # A turn's mentions depend only on those before it, so a prefix is a shorter chat.
                    reads = store.owner_view()._reads()
                    (turns,) = report_turns.pages(reads, report_turns.sizes(reads), whole=True)
                    chats.append(turns[: START + MORE])
    print(f"{len(chats)} conversations, {MORE} more turns each")
    for method, fresh in product(("leiden", "louvain", "local"), (False, True)):
        means = Growth(*map(mean, zip(*(grow(turns, method, fresh=fresh) for turns in chats), strict=True)))
        print(
            f"{method:8} {'fresh' if fresh else 'warm':6} {means.reports:.0f} reports, "
            f"modularity {means.modularity:.3f}, {means.rebuilt:.1%} rebuilt a turn"
        )
