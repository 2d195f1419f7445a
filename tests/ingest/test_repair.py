"""Nodes that somebody has deleted in Neo4j Browser."""

import pytest

from kgstore import Conversation, Turn
from tests.chats import chat, graph_of, rambling, without_markers

LINES = [
    "Ana: I like tea.",
    f"Ben: {rambling('Priya owns the billing service.', 20)}",
    "Ana: She lives in Oslo. I like tea.",
]
TEAM, OTHER = chat("team", *LINES), chat("other", "Cy: I like tea.")
WITHOUT_TURN = TEAM.model_copy(update={"turns": TEAM.turns[::2]})
CONVERSATION, TURN = "(node:Conversation {id: 'team'})", "(node:Turn {id: '2'})"


@pytest.fixture
def delete(store, driver):
    store.ingest(TEAM, readers="ben")
    store.ingest(OTHER, readers="cy")
    store.view("ben").build_reports()

    def delete(pattern):
        query = f"MATCH {pattern} WHERE node.space = $space DETACH DELETE node"
        assert driver.execute_query(query, space=store.space).summary.counters.nodes_deleted

    return delete


@pytest.fixture
def is_as_if(store, other_store, driver):
    """Whether the graph is that of a store which was given only this in place of `TEAM`, reports aside."""

    def is_as_if(*team):
        other_store.ingest(OTHER, readers="cy")
        for conversation in team:
            other_store.ingest(conversation, readers="ben")
        for target in (store, other_store) if team else ():
            target.view("ben").build_reports(fresh=True)
        assert without_markers(graph_of(driver, store)) == graph_of(driver, other_store)
        return True

    return is_as_if


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        ([CONVERSATION], []),
        ([TURN], [WITHOUT_TURN]),
        (["(node:Turn)-[:IN]->(:Conversation {id: 'team'})"], []),
        (["(node:Turn)-[:IN]->(:Conversation {id: 'team'})", CONVERSATION], []),
        ([TURN, CONVERSATION], []),
        (["(node:Named {name: 'priya'})"], [TEAM]),
        (["(node:Named {name: 'ana'})"], [TEAM]),
        (["(node:Passage)"], [TEAM]),
        (["(node:Sketches)", "(node:Tally)", "(node:Space)", "(node:Partition)"], [TEAM]),
    ],
)
def test_reindex_repairs_what_a_delete_left(store, delete, is_as_if, patterns, left):
    for pattern in patterns:
        delete(pattern)
    store.reindex()
    assert is_as_if(*left)
    assert store.reindex() == 0


@pytest.mark.parametrize("pattern", [CONVERSATION, TURN])
def test_ingesting_again_gives_the_graph_as_it_was(store, delete, is_as_if, pattern):
    delete(pattern)
    store.ingest(TEAM, readers="ben")
    assert is_as_if(TEAM)


def test_a_new_turn_does_not_bring_a_deleted_conversations_turns_back(store, delete):
    delete(CONVERSATION)
    store.add("team", speaker="Dee", text="Hello.", readers="dee")
    assert [turn.text for turn in store.view("dee").read("team")] == ["Hello."]


@pytest.mark.parametrize(
    "pattern", [CONVERSATION, TURN, "(node:Conversation)", "(node:Turn)", "(node:Named)"]
)
def test_forgetting_everything_finds_every_node(store, driver, delete, pattern):
    delete(pattern)
    store.forget(everything=True)
    assert graph_of(driver, store) == {}


@pytest.mark.parametrize(
    ("pattern", "what", "turns", "left"),
    [
        (CONVERSATION, {"conversation": "team"}, 3, []),
        (CONVERSATION, {"speaker": "Ben"}, 1, []),
        (TURN, {"conversation": "team", "turn": "2"}, 0, [WITHOUT_TURN]),
        (TURN, {"conversation": "team"}, 2, []),
    ],
)
def test_forget_takes_what_a_delete_left(store, driver, delete, is_as_if, pattern, what, turns, left):
    delete(pattern)
    before = graph_of(driver, store)
    assert store.forget(**what, dry_run=True).turns == turns
    assert graph_of(driver, store) == before
    store.forget(**what)
    assert is_as_if(*left)
    assert store.ingest(TEAM).skipped["forgotten"]


def test_an_ai_chats_title_goes_with_its_deleted_first_message(store, driver):
    turns = [Turn(id="1", speaker="me", text="I itch."), Turn(speaker="Claude", role="assistant", text="Oh.")]
    store.ingest(Conversation(id="c", title="Rash advice", turns=turns))
    driver.execute_query("MATCH (turn:Turn {space: $space, id: '1'}) DETACH DELETE turn", space=store.space)
    store.reindex()
    assert store.owner_view().conversations()[0].title is None
