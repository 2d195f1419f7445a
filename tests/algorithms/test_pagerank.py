import math
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from kgstore.algorithms.pagerank import PageRank, personalized_pagerank, propagate
from kgstore.errors import InputError

POLICIES = [
    ("refund-policy", "billing-faq", 1.0),
    ("billing-faq", "enterprise-exception", 1.0),
    ("refund-policy", "private-escalation", 5.0),
    ("private-escalation", "legal-contact", 1.0),
]


def random_graph(seed):
    """Nodes from 20 up have no way out; self-loops and parallel edges are planted."""
    rng = random.Random(seed)
    pairs = [(rng.randrange(20), rng.randrange(25)) for _ in range(60)]
    pairs += [(3, 3), *pairs[:10] * 3]
    return [(a, b, rng.random()) for a, b in pairs], {n: rng.random() for n in rng.sample(range(27), 4)}


def test_mass_reaches_allowed_nodes_and_never_passes_through_others():
    allowed = {"refund-policy", "billing-faq", "enterprise-exception", "legal-contact"}
    result = personalized_pagerank(POLICIES, {"refund-policy": 1}, allowed=allowed, damping=0.5)
    assert list(result.scores) == ["refund-policy", "billing-faq", "enterprise-exception"]
    assert list(result.scores.values()) == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    assert result.converged


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("damping", [0.0, 0.5, 0.85])
def test_scores_equal_those_of_networkx(seed, damping):
    edges, seeds = random_graph(seed)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(seeds)
    graph.add_weighted_edges_from(edges)
    expected = nx.pagerank(graph, alpha=damping, personalization=seeds, tol=1e-12, max_iter=1000)
    scores = personalized_pagerank(edges, seeds, damping=damping).scores
    assert {node: scores.get(node, 0) for node in graph} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_neither_edge_order_nor_disallowed_nodes_change_a_bit(seed):
    edges, seeds = random_graph(seed)
    hidden = [(node, -1, 9.0) for node in range(30)] + [(-1, 28, 1.0), (-1, 2, math.nan)]
    mixed = random.Random(seed).sample(edges + hidden, len(edges + hidden))
    result = personalized_pagerank(iter(mixed), {-1: 3.0, **seeds}, allowed=range(30))
    expected = personalized_pagerank(edges, seeds)
    assert result == expected
    assert list(result.scores) == list(expected.scores)


def test_ties_go_by_key():
    assert list(personalized_pagerank([("s", "b", 1), ("s", "a", 1)], {"s": 1}).scores) == ["s", "a", "b"]


@pytest.mark.parametrize(
    ("seeds", "allowed"),
    [({"refund-policy": 1}, []), ({"refund-policy": 1}, ["billing-faq"]), ({}, None), ({"a": 0}, None)],
)
def test_without_an_allowed_seed_nothing_gets_mass(seeds, allowed):
    assert personalized_pagerank(POLICIES, seeds, allowed=allowed) == PageRank({}, 0, converged=True)


def test_a_seed_with_no_weighty_edge_keeps_its_mass():
    assert personalized_pagerank([("a", "b", 0)], {"a": 3, "c": 1}).scores == {"a": 0.75, "c": 0.25}


def test_running_out_of_iterations_is_reported():
    result = personalized_pagerank(POLICIES, {"refund-policy": 1}, max_iterations=2)
    assert (result.iterations, result.converged) == (2, False)
    assert sum(result.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"edges": [("a", "b", -1), ("a", "b", 2)]}, "Edge weights"),
        ({"edges": [("a", "b", math.inf)]}, "Edge weights"),
        ({"edges": [("a", "b", 1e308), ("a", "c", 1e308)]}, "too large"),
        ({"seeds": {"a": math.nan}}, "Seed weights"),
        ({"seeds": {"a": -1}}, "Seed weights"),
        ({"damping": 1}, "damping"),
        ({"damping": math.nan}, "damping"),
        ({"tolerance": -1}, "tolerance"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"max_iterations": 1.5}, "max_iterations"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, message):
    with pytest.raises(ValueError, match=message) as raised:
        personalized_pagerank(**{"edges": [("a", "b", 1)], "seeds": {"a": 1}, **arguments})
    assert isinstance(raised.value, InputError)


def test_propagate_normalises_copies_of_its_arguments():
    weights, seeds = csr_array([[0.0, 4.0], [0.0, 0.0]]), np.array([2.0, 0.0])
    assert propagate(weights, seeds, damping=0.5).mass == pytest.approx([2 / 3, 1 / 3])
    assert (weights.data.tolist(), seeds.tolist()) == ([4.0], [2.0, 0.0])


@pytest.mark.parametrize(("shape", "message"), [((2, 3), "square"), ((3, 3), "each of 3 nodes")])
def test_propagate_refuses_shapes_that_do_not_match(shape, message):
    with pytest.raises(ValueError, match=message):
        propagate(csr_array(shape), np.ones(2))


def test_pagerank_does_not_import_the_partitioning_libraries():
    script = (
        "import sys, kgstore.algorithms.pagerank; print({'networkx', 'graspologic_native'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
