"""`enrich` with a model that does as it is asked."""

import io
import json
from datetime import timedelta

import pytest

from kgstore import Conversation, Enrichment, Turn
from kgstore.errors import InputError, NotFoundError
from tests.chats import START, chat, graph_of, rambling
from tests.enrich.reader import (
    edges,
    faithful,
    item,
    lines_of,
    saying,
    tool,
    tools,
    tools_chat,
    tools_in,
    values_by,
)
from tests.llm.stub import reply, too_long, with_usage


def test_the_models_items_replace_the_rules_for_every_reader_at_once(store, offline, stub, driver):
    lines = [
        "Ana: I live in Berlin. I like the weather.",
        "Ben: OK so arr eff see 4417 goes into release 9.",
        "Ana: From today my post goes to Lisbon. I'll do the runbook by Friday.",
    ]
    store.ingest(chat("team", *lines), readers="ben")
    view = offline.view("ben")
    assert view.ask("Where does Ana live?", method="walk").answer == "Berlin"
    decision = {"kind": "decision", "statement": "RFC-4417 goes into release 9."}
    items = [
        item(1, "I live in Berlin", "Ana", "live in", "Berlin"),
        item(2, "4417 goes into release 9", "RFC-4417", "be included in", "release 9", **decision),
        item(3, "my post goes to Lisbon", "Ana", "live in", "Lisbon"),
        item(3, "I'll do the runbook", "Ana", "update", "runbook", kind="action", date="2024-01-12"),
        item(3, "I'll resign on Friday", "Ana", "resign on", "Friday"),
    ]
    stub.first(with_usage(reply({"items": items}), 900, 100))
    assert store.enrich() == Enrichment(windows=1, requests=1, tokens=1000, assertions=4, dropped=1)
    assert sorted((edge["relation"], edge["value"], edge["kind"], edge["when"]) for edge in edges(store)) == [
        ("be included in", "release 9", "decision", ""),
        ("live in", "Berlin", "fact", ""),
        ("live in", "Lisbon", "fact", ""),
        ("will update", "runbook", "action", "2024-01-12/2024-01-12"),
    ]
    assert view.ask("Where does Ana live?", method="walk").answer == "Lisbon"
    assert view.ask("What is RFC-4417 included in?", method="walk").answer == "release 9"
    assert view.ask("What is RFC-4417 included in?", method="pagerank").evidence[0].id == "2"
    assert (view.show("RFC-4417").mentions, view.conversations()[0].enriched) == (1, 3)
    assert store.view("cy").stats().assertions == 0
    (stored,) = driver.execute_query(
        """MATCH (:Turn)-[:MENTIONS]->(named {space: $space, name: 'rfc-4417'})-[edge:ASSERTS]->()
           RETURN keys(named), edge.by + edge.kinds + edge.statements + edge.quotes""",
        space=store.space,
    ).records
    assert sorted(stored[0]) == ["kg_id", "name", "space"]
    assert stored[1] == ["model", *decision.values(), "4417 goes into release 9"]


def test_a_request_holds_one_conversation_and_only_what_passes_the_filters(store, stub):
    store.ingest(
        tools_chat("a", range(4), title="Layoffs"), tools_chat("b", range(10, 12)), tools_chat("c", [20])
    )
    store.enrich(conversations=["Layoffs", "b"], speakers="Ana")
    assert [tools_in(body) for body in stub.bodies] == [[tool(0), tool(2)], [tool(10)]]
    assert "Layoffs" not in str(stub.bodies)
    assert store.enrich(since="2025").requests == 0
    assert store.enrich().assertions == 4
    with pytest.raises(NotFoundError):
        store.enrich(conversations="d")


def test_what_was_read_survives_and_is_not_sent_again(store, enriching, stub, driver, monkeypatch):
    export = tools_chat("a", range(7))
    store.ingest(export)
    assert store.enrich().windows == 3
    enriched, backup, restored = graph_of(driver, store), io.StringIO(), enriching()
    assert (store.ingest(export).turns, store.reindex(), store.enrich().requests) == (0, 0, 0)
    assert graph_of(driver, store) == enriched
    store.owner_view().export(backup, format="jsonl")
    restored.restore(io.BytesIO(backup.getvalue().encode()))
    assert graph_of(driver, restored) == enriched
    store.ingest(Conversation(id="a", turns=[export.turns[3].model_copy(update={"metadata": {"likes": 1}})]))
    monkeypatch.setattr("kgstore.ingest.derive.VERSION", "next")
    assert store.reindex() == 7
    assert values_by("model", store) == tools(range(7))
    assert (store.enrich().requests, restored.enrich().requests, len(stub.bodies)) == (0, 0, 3)


@pytest.mark.parametrize(("minutes", "thread"), [(9, None), (4.5, None), (-1, None), (9, "2")])
def test_one_more_turn_costs_one_request_wherever_it_goes(store, monkeypatch, minutes, thread):
    monkeypatch.setattr("kgstore.ingest.intake.steps._TAIL", 3)
    store.ingest(tools_chat("a", range(6)))
    store.enrich()
    store.add("a", speaker="Cy", text=saying(6), at=START + timedelta(minutes=minutes), thread=thread)
    assert (store.reindex(), values_by("model", store)) == (0, tools(range(6)))
    assert (store.enrich().requests, values_by("model", store)) == (1, tools(range(7)))


def test_a_dry_run_counts_what_would_be_sent_and_needs_no_endpoint(enriching, stub):
    store = enriching(llm_url=None)
    store.ingest(tools_chat("a", range(4)))
    plan = store.enrich(dry_run=True)
    assert (plan.requests, plan.complete, stub.bodies) == (2, True, [])
    assert store.enrich(dry_run=True, max_tokens=plan.tokens - 1).requests == 1
    with pytest.raises(InputError, match="KGSTORE_LLM_URL"):
        store.enrich()


def test_a_budget_stops_the_run_and_the_next_goes_on(enriching, stub):
    store = enriching(llm_concurrency=4)
    store.ingest(tools_chat("a", range(12)))
    stub.respond = lambda body: with_usage(faithful(body), 1_000, 500)
    assert store.enrich(max_tokens=10) == Enrichment(complete=False)
    assert store.enrich(max_tokens=3_500) == Enrichment(
        windows=2, requests=2, tokens=3_000, assertions=6, complete=False
    )
    assert (store.enrich().requests, values_by("model", store)) == (2, tools(range(12)))


def test_a_long_turn_is_read_in_parts_and_keeps_the_rules_until_the_last(store, stub):
    text = f"{saying(0)} I live in Oslo. {rambling(saying(1), 30)}"
    store.ingest(Conversation(id="a", turns=[Turn(id="1", speaker="Ana", text=text)]))
    stub.respond = lambda body: with_usage(faithful(body), 2_000, 1)
    store.enrich(max_tokens=2_000)
    assert (values_by("model", store), "Oslo" in values_by("rule", store)) == (tools([0]), True)
    assert store.enrich().requests == 1
    assert (values_by("model", store), values_by("rule", store)) == (tools([0, 1]), set())


def test_a_backup_has_every_part_of_a_long_turn(store, enriching, driver):
    text = f"{saying(0)} {rambling(saying(1), 30)}"
    store.ingest(Conversation(id="a", turns=[Turn(id="1", speaker="Ana", text=text)]))
    assert store.enrich().windows == 2
    store.owner_view().export(backup := io.StringIO(), format="jsonl")
    (restored := enriching()).restore(io.BytesIO(backup.getvalue().encode()))
    assert (values_by("model", restored), graph_of(driver, restored)) == (
        tools([0, 1]),
        graph_of(driver, store),
    )


def test_windows_shrink_to_the_endpoints_context(enriching, stub, monkeypatch):
    monkeypatch.setattr("kgstore.ingest.enrichment.windows.MAX_LINES", 100)
    store = enriching(llm_concurrency=2)
    store.ingest(chat("a", *(f"Ana: {rambling(saying(number), 8)}" for number in range(16))))

    def with_small_context(body):
        needed = len(json.dumps(body["messages"])) // 3 + body["max_tokens"]
        return too_long(4096) if needed > 4096 else faithful(body)

    stub.respond = with_small_context
    assert (store.enrich().windows, values_by("model", store)) == (2, tools(range(16)))


def test_fresh_reads_again_and_a_useless_reply_replaces_nothing(store, stub):
    store.ingest(tools_chat("a", range(6)))
    store.enrich()
    stub.first(
        reply({"items": [item(1, saying(0), "Ana", "use", "a tool")]}),
        reply({"items": [item(1, "never said so", "Ben", "use", "x")]}),
    )
    assert store.enrich(fresh=True).requests == 2
    assert values_by("model", store) == {"a tool", *tools(range(3, 6))}
    assert lines_of(stub.bodies[3]) == lines_of(stub.bodies[1])


def test_small_talk_counts_as_enriched_once_the_model_has_found_something(store, offline):
    store.ingest(chat("a", "Ana: I'll send you a postcard."), tools_chat("b", [0]))
    assert (store.enrich().left_to_rules, values_by("rule", store)) == (0, set())
    store.add("b", speaker="Ben", text="I'll buy you a coffee.", at=START + timedelta(hours=1))
    assert (store.enrich().left_to_rules, values_by("rule", store)) == (0, set())
    overview = offline.owner_view().overview("What are the action items?")
    assert (overview.answered, "not enriched" in overview.note) == (False, False)


def test_an_assistants_turns_leave_no_gap_in_a_list(store):
    turns = [
        Turn(speaker="Ana", text=saying(0)),
        Turn(speaker="Bot", role="assistant", text="I will note it."),
    ]
    store.ingest(Conversation(id="a", turns=turns))
    store.enrich()
    assert store.owner_view().overview("What was decided?").note == "No decision was found."


def test_the_command_says_what_it_would_do_and_what_it_did(store, stub, run, monkeypatch):
    monkeypatch.setenv("KGSTORE_SPACE", store.space)
    monkeypatch.setenv("KGSTORE_LLM_URL", stub.url)
    store.ingest(tools_chat("a", range(2)), tools_chat("b", [2]), tools_chat("c", [3]))
    stub.respond = lambda body: with_usage(faithful(body), 900, 100)
    assert run("enrich", "--dry-run")[1].startswith("This would send 3 requests with about ")
    assert run("enrich", "--conversation", "a")[:2] == (
        0,
        "Stored 2 assertions from 1 window, for 1 request and 1,000 tokens.\n",
    )
    assert run("enrich", "--max-tokens", 10)[1].endswith("needs more than --max-tokens allows.\n")
    assert run("enrich", "--max-tokens", 1_500)[1].endswith("Run it again to go on.\n")
    assert "--fresh always starts over" in run("enrich", "--fresh", "--max-tokens", 1_500)[1]
    stub.first(reply({"items": [item(1, "never said so", "Ben", "use", "x")]}))
    code, out, messages = run("enrich", "--json")
    assert (code, json.loads(out)["dropped"], "too weak" in messages) == (1, 1, True)
    assert run("enrich", "--conversation", "a")[1] == "There is nothing that the model has not read.\n"
