import math
import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.graphs import Graph
from kgstore.algorithms.moves import split_disconnected
from kgstore.algorithms.partitions import METHODS, leiden, leiden_levels, local, louvain, modularity
from tests.algorithms.co_mentions import edges_of, mentions

each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def clique(members):
    return [(a, b, 1.0) for a, b in combinations(members, 2)]


def random_edges(seed):
    rng = random.Random(seed)
    return [(rng.randrange(60), rng.randrange(60), rng.random()) for _ in range(150)]


def in_networkx(edges):
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from(edges)
    return graph


TWO_CLIQUES = [*clique("abc"), *clique("wxyz"), ("c", "w", 1.0)]
TRIANGLES = [(i, i + 1, i + 2) for i in range(0, 90, 3)]
RING_OF_TRIANGLES = [edge for t in TRIANGLES for edge in (*clique(t), (t[2], (t[2] + 1) % 90, 0.5))]


@each_method
def test_cliques_are_found_largest_first(method):
    assert method(TWO_CLIQUES) == [tuple("wxyz"), tuple("abc")]


@each_method
@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([], []),
        ([("a", "a", 1)], [("a",)]),
        ([("b", "a", 1)], [("a", "b")]),
        ([("a", "b", 0)], [("a",), ("b",)]),
        ([("a", "b", 1), ("a", "a", 99), ("b", "b", 99), ("c", "c", 1)], [("a", "b"), ("c",)]),
    ],
)
def test_the_smallest_graphs_have_a_partition(method, edges, expected):
    assert method(edges) == expected


@each_method
def test_weights_that_tie_but_for_rounding_do_not_keep_it_moving(method):
    sixths = {"02": 3, "03": 2, "01": 1, "15": 1, "16": 2, "25": 3, "26": 2, "37": 3, "36": 3, "47": 1}
    sixths |= {"45": 2, "67": 1}
    partition = method([(a, b, weight / 6) for (a, b), weight in sixths.items()])
    assert partition == method([(a, b, weight) for (a, b), weight in sixths.items()])


@each_method
@pytest.mark.parametrize("seed", range(5))
def test_every_node_is_in_one_connected_community(method, seed):
    graph, partition = in_networkx(random_edges(seed)), method(random_edges(seed))
    assert nx.community.is_partition(graph, partition)
    assert all(nx.is_connected(graph.subgraph(members)) for members in partition)


def test_a_community_whose_bridge_has_left_is_split():
    path = csr_array(np.eye(3, k=1) + np.eye(3, k=-1))
    assert split_disconnected(path, np.array([0, 1, 0])).tolist() == [0, 1, 2]


@each_method
@pytest.mark.parametrize("seed", range(5))
def test_neither_edge_order_nor_disallowed_nodes_change_the_partition(method, seed):
    edges = random_edges(seed)
    mixed = [*edges, *((node, -1, 5.0) for node in range(70)), (-1, -2, math.nan)]
    random.Random(seed).shuffle(mixed)
    assert method(iter(mixed), allowed=range(70)) == method(edges)
    assert method(mixed, allowed=[]) == []


@each_method
def test_a_matrix_in_any_row_order_gives_the_partition_of_its_edges(method):
    edges = edges_of(mentions(100, topics=5))
    keys = list({node for a, b, _ in edges for node in (a, b)})
    random.Random(0).shuffle(keys)
    cells = [keys.index(a) for a, _, _ in edges], [keys.index(b) for _, b, _ in edges]
    graph = Graph(keys, csr_array(([1] * len(edges), cells), shape=(len(keys), len(keys))))
    assert method(graph) == method(edges)
    every_key = [(key, key, 0) for key in keys]
    assert method(graph, allowed=range(80)) == method(edges + every_key, allowed=range(80))
    assert method(graph, allowed=[]) == []


@each_method
def test_a_node_known_only_through_a_disallowed_one_is_absent(method):
    assert method([("a", "b", 1), ("c", "hidden", 1)], allowed=["a", "b", "c"]) == [("a", "b")]


@each_method
def test_opposing_edges_are_averaged(method):
    edges = [("a", "b", 9), ("c", "d", 9), ("b", "x", 3), ("c", "x", 2), ("x", "c", 2)]
    assert method(edges) == [("c", "d", "x"), ("a", "b")]


@each_method
def test_a_higher_resolution_gives_smaller_communities(method):
    assert method(TWO_CLIQUES, resolution=50) == [(node,) for node in "abcwxyz"]


def test_only_louvain_and_leiden_merge_whole_communities():
    assert local(RING_OF_TRIANGLES) == TRIANGLES
    for method in (louvain, leiden):
        assert modularity(RING_OF_TRIANGLES, method(RING_OF_TRIANGLES)) > modularity(
            RING_OF_TRIANGLES, TRIANGLES
        )


def test_louvain_is_as_good_as_that_of_networkx():
    edges = edges_of(mentions(300, topics=12))
    reference = nx.community.louvain_communities(in_networkx(edges), seed=0)
    assert modularity(edges, louvain(edges)) == pytest.approx(modularity(edges, reference), abs=0.01)


def test_each_level_of_leiden_splits_the_large_communities_of_the_last():
    top, bottom = leiden_levels(RING_OF_TRIANGLES, max_size=3)
    assert top == leiden(RING_OF_TRIANGLES)
    assert bottom == TRIANGLES
    assert all(any(set(child) <= set(parent) for parent in top) for child in bottom)
    assert leiden_levels(RING_OF_TRIANGLES, max_size=len(top[0])) == [top]


def test_a_clique_stays_whole_whatever_its_size():
    assert leiden_levels(clique("abcde"), max_size=2) == [[tuple("abcde")]]
    assert leiden_levels([], max_size=2) == [[]]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_modularity_equals_that_of_networkx(seed, resolution):
    edges = [*random_edges(seed), (1, 1, 2.0)]
    partition = local(edges)
    expected = nx.community.modularity(in_networkx(edges), partition, resolution=resolution)
    assert modularity(edges, partition, resolution=resolution) == pytest.approx(expected, abs=1e-12)


def test_modularity_sees_only_allowed_nodes():
    assert modularity(TWO_CLIQUES, ["abc", "wxyz"], allowed=set("abcxyz")) == pytest.approx(0.5)
    assert modularity(TWO_CLIQUES, [], allowed=[]) == 0


@each_method
@pytest.mark.parametrize("resolution", [0, -1, math.nan, math.inf])
def test_a_bad_resolution_is_refused(method, resolution):
    with pytest.raises(ArgumentError, match="resolution"):
        method(TWO_CLIQUES, resolution=resolution)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: local([("a", "b", -1), ("b", "a", 3)]), "not negative"),
        (lambda: local(Graph("ab", csr_array([[0, -1], [3, 0]]))), "not negative"),
        (lambda: Graph("ab", csr_array((3, 3))), "2 by 2"),
        (lambda: Graph("aa", csr_array((2, 2))), "repeated"),
        (lambda: leiden_levels(TWO_CLIQUES, max_size=0), "max_size"),
        (lambda: modularity(TWO_CLIQUES, ["abc", "wxy"]), "'z' has none"),
        (lambda: modularity(TWO_CLIQUES, ["abcw", "wxyz"]), "'w' is in two"),
    ],
)
def test_bad_arguments_are_refused_by_name(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()
