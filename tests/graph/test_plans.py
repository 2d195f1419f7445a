"""What a query reads grows with its answer, not with the store, whatever the planner's statistics say."""

from itertools import count

import neo4j
import pytest

from kgstore import Conversation, Settings, Store, Turn
from kgstore.graph.keys import Keys
from kgstore.local import LocalServer
from kgstore.queries import query_text
from tests.graph.tour import PLANNED, operators, scans, tour

CROWD = 200
"""Turns, each with ten assertions on Ana."""
OF_THE_WHOLE_SPACE = {"read/export_turns", "stored/links", "stored/their_names"}


def most_hits(summaries):
    return max(sum(each.get("dbHits", 0) for each in operators(summary.profile)) for summary in summaries)


@pytest.fixture(scope="module")
def crowded(toured, new_store, driver):
    """The tour of a space in which much else has been said of Ana, between two of many conversations."""
    for edge in ("000", "fff"):  # A seek that is open at one end runs into one of them.
        space = next(name for name in map(str, count()) if Keys(name).space.startswith(edge))
        hello = [Turn(speaker="Ana", text="Hi.", assertions=[("Ana", "greet", "Ben")])]
        Store.open(space, driver=driver).ingest(*(Conversation(id=str(n), turns=hello) for n in range(CROWD)))
    store = new_store()
    turns = [
        Turn(
            speaker="Ana",
            text=f"Torch {turn}.",
            assertions=[
                triple
                for torch in (f"torch {turn} {number}" for number in range(5))
                for triple in (("Ana", "juggle", torch), (torch, "singe", "Ana"))
            ],
        )
        for turn in range(CROWD)
    ]
    store.ingest(Conversation(id="circus", turns=turns))
    return tour(store, new_store(), driver)


@pytest.mark.parametrize("name", PLANNED)
def test_no_query_scans_where_an_index_serves(toured, crowded, name):
    assert [scan for summary in toured[name] + crowded[name] for scan in scans(name, summary.profile)] == []


@pytest.mark.parametrize("name", sorted(set(PLANNED) - OF_THE_WHOLE_SPACE))
def test_no_query_reads_a_hubs_edges_or_the_turns_of_other_conversations(toured, crowded, name):
    assert most_hits(crowded[name]) - most_hits(toured[name]) < CROWD


@pytest.mark.slow
def test_no_query_scans_when_planned_before_there_is_anything_to_find(toured, tmp_path):
    """Such a plan stays in use while the store grows. Other people's nodes make our indexes look emptier."""
    settings = Settings(home=tmp_path)
    server = LocalServer(settings)
    try:
        Store.open(settings=settings).close()
        endpoint = server.start()
        with neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver:
            driver.execute_query(
                """UNWIND range(1, 5000) AS number
                   CREATE (:Report)<-[:USES]-(:Partition)-[:DERIVED_FROM]->(:Conversation)
                          <-[:MAY_READ]-(:Reader)-[:ASSERTS]->(:Named)-[:SAME_AS]->(:Turn)"""
            )
            plans = {
                name: driver.execute_query(
                    f"EXPLAIN {query_text(name)}", toured[name][-1].parameters
                ).summary.plan
                for name in PLANNED
            }
    finally:
        server.stop()
    assert {name: found for name, plan in plans.items() if (found := scans(name, plan))} == {}
