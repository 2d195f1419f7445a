"""What somebody moves or deletes in Neo4j Browser holds at once, whatever a process has cached."""

import io
from contextlib import suppress

import pytest

from kgstore import Store
from kgstore.errors import NotFoundError
from kgstore.recall.ask import METHODS
from tests.chats import chat, rambling

PAY = chat("pay", "Zed: Priya earns 90,000 euros. I live in Quito.", title="Salary review")
TRIP = chat("trip", "Cy: Priya camped at the lake.", title="Summer trip")
TEAM = chat(
    "team",
    "Ana: I live in Berlin. Priya owns the billing service.",
    "Melanie Ortiz: Call me Mel. Priya likes jazz.",
    "Ana: Thanks, Mel! I moved to Quito. Priya likes jazz. Priya owns the zebra farm.",
    f"Melanie Ortiz: {rambling('Priya sold the walrus.', 12)}",
    title="Team",
)
QUESTIONS = ["Where does Ana live?", "What does Priya own?", "What did Priya sell in the salary review?"]


def outputs(view, conversations):
    """What each way of reading returns."""
    results = [view.conversations()]
    for question in QUESTIONS:
        results += [view.ask(question, method=method, explain=True) for method in METHODS]
        results += [view.search(question, explain=True), view.context(question)]
    for name in ("Priya", "Ana", "Mel", "Zed"):
        with suppress(NotFoundError):
            results.append(view.show(name))
    for conversation in conversations:
        for turn in (None, "1"):
            with suppress(NotFoundError):
                results.append(view.read(conversation, turn=turn))
    for format in ("jsonl", "csv", "graphml"):
        view.export(stream := io.StringIO(), format=format, mentions=format != "jsonl")
        results.append(stream.getvalue())
    return results


def move_grant(driver, store, source, target):
    driver.execute_query(
        """MATCH (reader)-[grant:MAY_READ]->(:Conversation {space: $space, id: $source})
           MATCH (target:Conversation {space: $space, id: $target})
           DELETE grant CREATE (reader)-[:MAY_READ]->(target)""",
        space=store.space,
        source=source,
        target=target,
    )


def test_a_moved_grant_gives_the_view_that_granting_it_would(store, other_store, driver):
    others = [chat(f"c{number}", "Ana: Hello.") for number in range(101)]
    store.ingest(PAY, *others, readers="ben"), store.ingest(TRIP)
    other_store.ingest(TRIP, *others, readers="ben")
    view, names = store.view("ben"), ["pay", "Salary review", "trip", "Summer trip"]
    assert "Quito" in str(outputs(view, names))
    move_grant(driver, store, "pay", "trip")
    assert outputs(view, names) == outputs(other_store.view("ben"), names)
    assert view.stats() == other_store.view("ben").stats()
    assert view.read("Summer trip")[0].text == "Priya camped at the lake."


def test_a_grant_that_goes_during_a_request_holds_for_the_rest_of_it(store, driver, monkeypatch):
    store.ingest(PAY, TEAM, readers="ben"), store.ingest(TRIP)
    view = store.view("ben")
    assert "90,000" in str(outputs(view, ["pay"]))
    begun = view._reads()
    monkeypatch.setattr(view, "_reads", lambda: begun)
    move_grant(driver, store, "pay", "trip")
    after = str(outputs(view, ["pay"]))
    assert "Priya likes jazz" in after
    assert [text for text in ("90,000", "Salary") if text in after] == []


def test_an_edge_from_a_reader_to_another_node_grants_nothing(store, other_store, driver):
    store.ingest(TRIP, readers="ben"), other_store.ingest(PAY)
    driver.execute_query(
        """MATCH (reader:Reader {space: $space}), (elsewhere:Conversation {space: $other})
           CREATE (reader)-[:MAY_READ]->(elsewhere),
                  (reader)-[:MAY_READ]->(:Conversation:Theirs {stamp: 'first class'})""",
        space=store.space,
        other=other_store.space,
    )
    listed = [[listing.id for listing in store.view("ben").conversations()] for _ in range(2)]
    driver.execute_query("MATCH (theirs:Theirs) DETACH DELETE theirs")
    assert listed == [["trip"], ["trip"]]


@pytest.mark.parametrize(
    ("node", "gone"),
    [
        ("Turn {id: '3'}", ["Quito", "zebra"]),
        ("Turn {id: '4'}", ["walrus", "agenda"]),
        ("Turn WHERE node.speaker <> 'Cy'", ["Berlin", "Quito", "jazz", "walrus"]),
        ("Conversation {id: 'team'}", ["Berlin", "Quito", "jazz", "walrus", "Team"]),
        ("Named {name: 'quito'}", []),
        ("Named WHERE node.name IN ['ana', 'priya']", []),
    ],
)
def test_reads_go_on_without_a_deleted_node(store, driver, node, gone):
    store.ingest(TEAM, TRIP, readers="ben")
    before = str(outputs(store.view("ben"), ["team"]))
    assert all(word in before for word in gone)
    store.owner_view().search("Priya")
    driver.execute_query(
        f"MATCH (node:{node}) WHERE node.space = $space DETACH DELETE node", space=store.space
    )
    for view in (store.owner_view(), store.view("ben"), Store.open(store.space, driver=driver).owner_view()):
        after = str(outputs(view, ["team", "trip"]))
        assert "Priya camped at the lake." in after
        assert [word for word in gone if word.lower() in after.lower()] == []


def test_an_assertion_keeps_the_turns_that_were_not_deleted(store, driver):
    store.ingest(TEAM)
    driver.execute_query("MATCH (turn:Turn {space: $space, id: '2'}) DETACH DELETE turn", space=store.space)
    edges = store.owner_view().to_networkx().get_edge_data("Priya", "jazz").values()
    assert [(edge["turns"], edge["speakers"]) for edge in edges] == [(["3"], ["Ana"])]
