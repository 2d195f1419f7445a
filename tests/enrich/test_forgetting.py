"""What the model made of a turn goes with the turn, whenever that is, and with no endpoint."""

import io

import pytest

from kgstore import Conversation
from kgstore.graph.write.space import Space
from tests.chats import graph_of, without_markers
from tests.enrich.reader import faithful, item, saying, tool, tools, tools_chat, tools_in, values_by
from tests.llm.stub import reply

EXPORT = tools_chat("a", range(9))
EDITED = [
    turn.model_copy(update={"text": "Never mind."}) if turn.id == "3" else turn for turn in EXPORT.turns
]
REMOVALS = {
    "forget": lambda store: store.forget(conversation="a", turn="3"),
    "edit": lambda store: store.add("a", id="3", speaker="Ana", text="Never mind."),
    "later export": lambda store: store.ingest(Conversation(id="a", turns=EDITED)),
    "redact": lambda store: store.redact(tool(2)),
}
"""Each removes the third turn's tool, which the first window reads and the second has as context."""


def has_trace(driver, store, number):
    return tool(number).lower() in str(graph_of(driver, store)).lower()


@pytest.mark.parametrize("removal", REMOVALS)
def test_every_window_that_held_the_turn_goes_and_the_others_stay(
    store, offline, driver, monkeypatch, removal
):
    monkeypatch.setattr("kgstore.ingest.intake.steps._TAIL", 2)
    store.ingest(EXPORT)
    store.enrich()
    REMOVALS[removal](offline)
    assert not has_trace(driver, store, 2)
    assert values_by("model", store) == tools([6, 7, 8])
    assert len(values_by("rule", store)) >= 5
    assert (store.enrich().requests, values_by("model", store)) == (2, tools(range(9)) - {tool(2)})


def test_forgetting_a_speaker_leaves_nothing_of_theirs_in_stored_reports(store, offline, driver):
    store.ingest(EXPORT)
    store.enrich()
    assert any("Seen with" in report.text for report in offline.owner_view().reports())
    offline.forget(speaker="Ana")
    assert [number for number in range(9) if has_trace(driver, store, number)] == [1, 3, 5, 7]


def test_forgetting_equals_never_having_ingested(store, enriching, driver):
    never, kept = enriching(), Conversation(id="a", turns=EXPORT.turns[:2] + EXPORT.turns[3:4])
    store.ingest(Conversation(id="a", turns=EXPORT.turns[:4]), tools_chat("b", [20]))
    store.enrich()
    store.forget(conversation="a", turn="3"), store.forget(conversation="b")
    never.ingest(kept)
    assert without_markers(graph_of(driver, store)) == graph_of(driver, never)
    store.enrich(), never.enrich()
    assert without_markers(graph_of(driver, store)) == graph_of(driver, never)
    store.forget(everything=True)
    assert graph_of(driver, store) == {}


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_turn_that_goes_while_a_request_is_out_is_neither_kept_nor_sent_again(
    store, offline, stub, driver, removal
):
    def overtaken(body):
        stub.respond = faithful
        REMOVALS[removal](offline)
        return faithful(body)

    store.ingest(EXPORT)
    stub.respond = overtaken
    assert not store.enrich().complete
    assert not has_trace(driver, store, 2)
    assert [tool(2) in tools_in(body) for body in stub.bodies].count(True) == 1
    assert (store.enrich().complete, values_by("model", store)) == (True, tools(range(9)) - {tool(2)})


def test_a_turn_that_arrives_while_a_request_is_out_loses_nothing(store, offline, stub):
    def overtaken(body):
        offline.add("a", speaker="Cy", text=saying(3), at=EXPORT.turns[0].at)
        return faithful(body)

    store.ingest(tools_chat("a", range(3)))
    stub.respond = overtaken
    store.enrich()
    assert (values_by("model", store), store.owner_view().stats().turns, store.reindex()) == (
        tools(range(3)),
        4,
        0,
    )


def test_a_forget_that_was_planned_before_a_reading_was_stored_drops_it(store, offline, driver, monkeypatch):
    apply, rivals = Space.apply, [store.enrich]

    def after_the_rival(space, *arguments):
        if space is offline._space and rivals:
            rivals.pop()()
        return apply(space, *arguments)

    store.ingest(EXPORT)
    monkeypatch.setattr(Space, "apply", after_the_rival)
    REMOVALS["forget"](offline)
    assert (has_trace(driver, store, 2), values_by("model", store)) == (False, tools([6, 7, 8]))


def test_a_redact_that_is_cut_short_can_be_run_again(store, driver, monkeypatch):
    store.ingest(EXPORT)
    store.enrich()
    apply, allowed = Space.apply, iter(range(3))

    def cut_short(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return apply(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr("kgstore.ingest.pipeline.BATCH", 1)
        patch.setattr(Space, "apply", cut_short)
        with pytest.raises(KeyboardInterrupt):
            store.redact(tool(2))
    assert store.redact(tool(2)).turns == 1
    assert (has_trace(driver, store, 2), values_by("model", store)) == (False, tools([6, 7, 8]))


def test_redacted_words_that_only_the_model_wrote_go_and_stay_out(store, stub, driver):
    items = [item(1, saying(0), "Ana", "like", tool(0), statement="It is for Project Kestrel.")]
    stub.respond = lambda body: reply({"items": [*items, item(1, saying(0), "Ana", "like", "tools")]})
    store.ingest(tools_chat("a", [0]))
    store.enrich()
    store.owner_view().export(backup := io.StringIO(), format="jsonl")
    for step in (
        lambda: store.redact("project kestrel"),
        lambda: store.enrich(fresh=True),
        lambda: store.restore(io.BytesIO(backup.getvalue().encode())),
    ):
        step()
        assert ("Kestrel" in str(graph_of(driver, store)), values_by("model", store)) == (False, {"tools"})


def test_neither_a_backup_nor_a_delete_in_cypher_keeps_what_came_of_a_turn(store, driver):
    store.ingest(EXPORT)
    store.enrich()
    store.owner_view().export(backup := io.StringIO(), format="jsonl")
    REMOVALS["forget"](store)
    store.restore(io.BytesIO(backup.getvalue().encode()))
    assert (has_trace(driver, store, 2), values_by("model", store)) == (False, tools([6, 7, 8]))
    driver.execute_query("MATCH (turn:Turn {space: $space, id: '9'}) DETACH DELETE turn", space=store.space)
    store.reindex()
    assert (has_trace(driver, store, 8), store.owner_view().conversations()[0].enriched) == (False, 0)
