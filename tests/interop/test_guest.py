"""kgstore in a database that holds somebody else's graph."""

import io

import pytest

from kgstore import Conversation, Turn
from kgstore.graph.read.statements import saved_queries
from tests.chats import chat, rambling
from tests.interop.chats import SECRET, TEAM, said

THEIR_GRAPH = """
CREATE (ana:Theirs:Node:Named {name: 'ana', space: $space}),
       (lake:Theirs:Value:Named {name: 'theirs', space: $space}),
       (chat:Theirs:Conversation {id: 'theirs', space: $space}),
       (:Theirs:Turn {id: '1', speaker: 'Ana', text: 'I camp at theirs', terms: 'camp', space: $space})
         -[:IN]->(chat),
       (:Theirs:Reader {name: 'ben', space: $space})-[:MAY_READ]->(chat),
       (:Theirs:Passage {text: 'I camp at theirs', terms: 'camp', number: 0, space: $space})-[:IN]->(chat),
       (:Theirs:Report {text: 'theirs', space: $space})-[:DERIVED_FROM]->(chat),
       (ana)-[:SAID]->(:Theirs:Turn {id: '1', text: 'theirs', space: $space})-[:MENTIONS {times: 1}]->(ana),
       (ana)-[:ASSERTS {relation: 'camp theirs', terms: 'ana camp theirs', docs: []}]->(lake)
"""
THEIR_SCHEMA = [
    "CREATE CONSTRAINT their_codes FOR (node:Node) REQUIRE node.code IS UNIQUE",
    "CREATE FULLTEXT INDEX their_texts FOR (turn:Turn) ON EACH [turn.text]",
]


@pytest.fixture(autouse=True)
def _remove_theirs(query):
    yield
    query("MATCH (node:Theirs) DETACH DELETE node")
    query("DROP CONSTRAINT their_codes IF EXISTS")
    query("DROP INDEX their_texts IF EXISTS")


@pytest.fixture
def customers(query):
    rows = [{"name": name} for name in ("ÁNA", "Ben", "ben", "Zed", 7)]
    query("UNWIND $rows AS row CREATE (customer:Theirs:Customer) SET customer = row", rows=rows)


def theirs(query):
    return [
        query(
            "MATCH (node:Theirs) RETURN labels(node), properties(node), "
            "[(node)-[edge]->(other) | [type(edge), properties(edge), elementId(other)]] "
            "ORDER BY elementId(node)"
        ),
        query("SHOW INDEXES YIELD name, properties WHERE name STARTS WITH 'their' RETURN * ORDER BY name"),
    ]


def same_as(query):
    rows = query("MATCH (ours)-[:SAME_AS]->(other:Theirs) RETURN ours.name AS ours, other.name AS other")
    return sorted((row["ours"], row["other"]) for row in rows)


def test_their_data_is_never_changed_or_returned(store, query):
    for statement in THEIR_SCHEMA:
        query(statement)
    query(THEIR_GRAPH, space=store.space)
    before = theirs(query)
    store.init()
    store.ingest(TEAM, SECRET, readers="ben")
    for ending in ("We camp on the glacier.", "We camp on the moor."):
        long = Turn(id="1", speaker="Ana", text=rambling(ending), assertions=())
        store.ingest(Conversation(id="long", turns=[long]), readers="ben")
    store.alias("Ana", "Annie")
    outputs = [store.link("Node", "name"), store.reindex()]
    for view in (store.owner_view(), store.view("ben")):
        outputs += [view.ask("Where has Ana camped?", method=name) for name in ("fused", "walk", "pagerank")]
        outputs += [view.show("Ana"), view.conversations(), view.reports(), view.overview("Themes?")]
        outputs += [view.search("camp"), view.read("team"), view.read("long", turn="1")]
        outputs += query(view.cypher("Where has Ana camped?"))
        for format in ("jsonl", "graphml", "csv"):
            view.export(stream := io.StringIO(), format=format)
            outputs.append(stream.getvalue())
        assert dict(view.stats()) == {"conversations": 3, "turns": 7, "assertions": 5}
    outputs += [
        query(text, name="Ana", value="", words="camp", turn="1")
        for text in saved_queries(store.space).values()
    ]
    assert "volcano" in repr(outputs)
    assert "moor" in repr(outputs)
    assert "theirs" not in repr(outputs)
    store.revoke("ben", "team")
    store.forget(speaker="Priya")
    store.forget(everything=True)
    assert theirs(query) == before


def test_one_query_goes_from_their_record_to_what_was_said(store, query, customers):
    store.ingest(TEAM)
    before = theirs(query)
    planned = store.link("Customer", "name", dry_run=True)
    assert same_as(query) == []
    assert store.link("Customer", "name") == planned
    assert planned.model_dump() == {
        "candidates": 4,
        "linked": ("ana",),
        "unchanged": 0,
        "removed": (),
        "ambiguous": ({"name": "ben", "nodes": 2, "speakers": 0},),
    }
    rows = query(
        "MATCH (:Customer {name: 'ÁNA'})<-[:SAME_AS]-()-[:ASSERTS]->(value) RETURN value.name AS name"
    )
    assert sorted(row["name"] for row in rows) == ["beach", "mountains"]
    assert store.link("Customer", "name").unchanged == 1
    assert (same_as(query), theirs(query)) == ([("ana", "ÁNA")], before)


def test_one_query_goes_from_their_ticket_to_every_turn_that_names_it(store, query):
    query("CREATE (:Theirs:Issue {key: 'OPS-1412'})")
    store.ingest(chat("c", "Ana: any news on OPS-1412?", "Ben: Lunch?", "Cy: ops-1412 is mine"))
    assert store.link("Issue", "key").linked == ("ops-1412",)
    rows = query("MATCH (:Issue)<-[:SAME_AS]-()<-[:MENTIONS]-(turn) RETURN turn.id AS id ORDER BY id")
    assert rows == [{"id": "1"}, {"id": "3"}]


def test_a_speaker_is_linked_by_id_or_email_unless_two_share_the_name(store, query):
    ids = ["U7", "BEN@example.com", "U8", "1"]
    query("UNWIND $ids AS id CREATE (:Theirs:Staff {login: id, name: id})", ids=ids)
    speaker_refs = [("Ana", "U7"), ("Ben", "ben@example.com"), ("Sam", "U8"), ("Sam", "U9"), ("Cy", "1")]
    turns = [Turn(speaker=name, speaker_id=its_id, text="Hello.") for name, its_id in speaker_refs]
    store.ingest(Conversation(id="c", turns=turns))
    done = store.link("Staff", "login")
    assert same_as(query) == [("ana", "U7"), ("ben", "BEN@example.com")]
    assert [(case.name, case.speakers) for case in done.ambiguous] == [("sam", 2)]


def test_a_questions_vector_finds_a_turn_in_a_users_own_index(store, query):
    store.ingest(chat("c", "Ana: The invoices were late.", "Ben: We camped by the sea."))
    # The index is approximate, so it is kept from the turns of all the other tests.
    query("MATCH (turn:Turn {space: $space}) SET turn:Theirs", space=store.space)
    query("CREATE VECTOR INDEX their_vectors FOR (turn:Theirs) ON turn.vector")
    try:
        query("CALL db.awaitIndex('their_vectors')")
        rows = query(
            "CALL db.index.vector.queryNodes('their_vectors', 2, $vector) YIELD node, score "
            "WHERE node.space = $space RETURN node.speaker AS speaker ORDER BY score DESC",
            vector=store.embed("We camped by the ocean."),
            space=store.space,
        )
    finally:
        query("DROP INDEX their_vectors")
    assert rows[0] == {"speaker": "Ben"}


def test_a_link_that_has_become_ambiguous_goes(store, query, customers):
    store.ingest(Conversation(id="c", turns=[said("Ana", "like", "tea", speaker_id="U1")]))
    store.link("Customer", "name")
    store.ingest(Conversation(id="d", turns=[said("Ana", "like", "gin", speaker_id="U2")]))
    again = store.link("Customer", "name")
    assert (again.removed, again.ambiguous[0].speakers, same_as(query)) == (("ana",), 2, [])


def test_remove_takes_only_what_link_made_in_that_space(store, other_store, query, customers, cli):
    for target in (store, other_store):
        target.ingest(TEAM)
        code, out, _ = cli("link", "--label", "Customer", "--property", "name", "--space", target.space)
        assert (code, out) == (0, 'Linked 1 name: ana\nNot linked: "ben" is the name of 2 Customer nodes.\n')
    query(
        "MATCH (ours:Named {space: $space, name: 'ben'}), (other:Customer {name: 'Ben'}) "
        "CREATE (ours)-[:SAME_AS]->(other)",
        space=store.space,
    )
    assert store.unlink("Supplier").removed == ()
    assert cli("link", "--remove", "--space", store.space) == (0, "Unlinked 1 name: ana\n", "")
    assert same_as(query) == [("ana", "ÁNA"), ("ben", "Ben")]


def test_a_label_and_a_property_are_only_ever_names(store, query):
    store.ingest(TEAM)
    query("CREATE (:Theirs:`Key ``account``) //` {`full name`: 'Ana'})")
    assert store.link("Key `account`) //", "full name").linked == ("ana",)
    assert store.link("Named", "name").candidates == 0


def test_attached_edges_survive_a_reingest_and_forget_names_them(store, query, customers):
    store.ingest(Conversation(id="c", turns=[said("Ana", "like", "Zed", id="1")]))
    store.link("Customer", "name")
    query("MATCH (turn:Turn {space: $space}) CREATE (:Theirs:Ticket)-[:CITES]->(turn)", space=store.space)
    store.ingest(Conversation(id="c", turns=[said("Ana", "like", "tea", id="1")]))
    assert same_as(query) == [("ana", "ÁNA"), ("zed", "Zed")]
    assert store.forget(conversation="c", dry_run=True).attached == {"CITES": 1, "SAME_AS": 1}
    store.unlink()
    names = query("MATCH (named:Named {space: $space}) RETURN named.name AS name", space=store.space)
    assert sorted(row["name"] for row in names) == ["ana", "tea"]


def test_an_edge_attached_to_a_passage_survives_an_edit_and_forget_names_it(store, query):
    store.ingest(chat("c", f"Ana: {rambling('I like tea.')}"))
    query(
        "MATCH (passage:Passage {space: $space, number: 0}) CREATE (:Theirs:Ticket)-[:CITES]->(passage)",
        space=store.space,
    )
    before = theirs(query)
    store.ingest(chat("c", f"Ana: {rambling('I like gin.')}"))
    assert theirs(query) == before
    assert store.forget(conversation="c", dry_run=True).attached == {"CITES": 1}
