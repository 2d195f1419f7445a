from itertools import combinations

import pytest

from kgstore.algorithms.communities import carry_ids, repartition, warm_start
from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.partitions import METHODS, leiden, modularity
from tests.algorithms.co_mentions import edges_of, mentions

each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)

TWO_CLIQUES = edges_of(["abcd", "wxyz", "dw"])
CLIQUES = [tuple("abcd"), tuple("wxyz")]
MISPLACED = [tuple("abcdw"), tuple("xyz")]


def test_only_a_changed_node_may_move():
    assert warm_start(TWO_CLIQUES, MISPLACED, changed=["a", "x"]) == MISPLACED
    assert warm_start(TWO_CLIQUES, MISPLACED, changed=["w"]) == CLIQUES


def test_a_new_node_moves_without_being_named():
    assert warm_start([*TWO_CLIQUES, ("n", "x", 1)], CLIQUES, []) == [tuple("nwxyz"), tuple("abcd")]


def test_the_new_things_of_one_turn_join_a_community_together():
    old = ["abcd", *([f"{topic}.{i}" for i in range(6)] for topic in range(10))]
    edges = edges_of([*old, "aMNOP"])
    assert tuple("MNOPabcd") in warm_start(edges, old, changed=["a"])


def test_nodes_that_are_gone_leave_and_what_they_joined_is_split():
    path = edges_of(["ab", "bc", "cd", "de"])
    assert warm_start(path, ["abcde"], [], allowed=set("abde")) == [("a", "b"), ("d", "e")]
    assert warm_start([], ["abcde"], ["a"]) == []


@each_method
def test_unchanged_nodes_neither_meet_nor_part(method):
    turns = mentions(61, topics=5)
    before = method(edges_of(turns[:-1]))
    after = warm_start(edges_of(turns), before, turns[-1])
    still = {node for members in before for node in members} - set(turns[-1])

    def together(partition):
        return {pair for members in partition for pair in combinations(sorted(still & set(members)), 2)}

    assert together(after) == together(before)


@each_method
def test_an_unchanged_graph_keeps_its_partition(method):
    edges = edges_of(mentions(100, topics=5))
    first = repartition(edges, [], [], method=method)
    assert first == method(edges)
    assert repartition(edges, first, [], method=method) == first


def test_a_partition_that_no_longer_fits_starts_over():
    assert repartition(TWO_CLIQUES, ["abcdwxyz"], [], method=leiden) == CLIQUES
    assert repartition(TWO_CLIQUES, MISPLACED, [], method=leiden, slack=0.9) == MISPLACED


@each_method
def test_growing_tenfold_by_small_steps_keeps_the_modularity_of_a_fresh_start(method):
    turns = mentions(200, topics=10)
    partition = method(edges_of(turns[:20]))
    for end in range(25, 201, 5):
        changed = {node for turn in turns[end - 5 : end] for node in turn}
        partition = repartition(edges_of(turns[:end]), partition, changed, method=method)
    edges = edges_of(turns)
    assert modularity(edges, partition) >= 0.95 * modularity(edges, method(edges))


def test_a_bad_slack_is_refused():
    with pytest.raises(ArgumentError, match="slack"):
        repartition(TWO_CLIQUES, CLIQUES, [], method=leiden, slack=-1)


def test_ids_follow_members_and_not_positions():
    carried = carry_ids({"one": "abcd", "two": "xy"}, ["cba", "wxyz"])
    assert list(carried.items()) == [("two", tuple("wxyz")), ("one", tuple("abc"))]


def test_after_a_split_the_larger_part_keeps_the_id():
    assert carry_ids({"old": "abcde"}, ["ab", "cde"]) == {"old": tuple("cde")} | carry_ids({}, ["ab"])


def test_after_a_merger_the_larger_part_gives_the_id():
    assert carry_ids({"small": "ab", "large": "cde"}, ["abcde"]) == {"large": tuple("abcde")}


def test_a_stray_member_does_not_bring_its_id_along():
    assert carry_ids({"old": "abcd"}, ["dxyz"]) == carry_ids({}, ["dxyz"])


def test_ties_do_not_depend_on_order():
    expected = {"p": ("a", "c"), "q": ("b", "d")}
    assert carry_ids({"p": "ab", "q": "cd"}, ["ac", "bd"]) == expected
    assert carry_ids({"q": "dc", "p": "ba"}, ["db", "ca"]) == expected


def test_a_new_id_is_the_same_short_hash_in_every_process():
    assert carry_ids({}, [{"b", "a"}]) == {"e7d2da9f": ("a", "b")}


@pytest.mark.parametrize("others", [[], ["xy"]], ids=["retired", "carried"])
def test_a_new_id_is_never_a_previous_one(others):
    (taken,) = carry_ids({}, ["ab"])
    ids = {members: name for name, members in carry_ids({taken: "xy"}, ["ab", *others]).items()}
    assert ids["a", "b"] != taken
    assert len(ids) == 1 + len(others)
