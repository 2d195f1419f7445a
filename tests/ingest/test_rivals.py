"""Writers that get in each other's way all make progress, and leave the graph that turns would."""

from collections import Counter
from datetime import timedelta

import pytest

from kgstore import Conversation
from kgstore.ingest.derive import derive
from tests.chats import START, chat, graph_of, overtaken, without_markers

LONG = chat("c", *(f"{['Ana', 'Ben'][number % 2]}: I like tea number {number}." for number in range(14)))


def fresh_graph(store, driver, turns):
    store.ingest(Conversation(id="c", turns=turns))
    return graph_of(driver, store)


@pytest.mark.parametrize("at", [None, START + timedelta(seconds=30)], ids=["live", "backdated"])
def test_an_ingest_ends_though_a_turn_is_added_before_each_batch(store, other_store, driver, monkeypatch, at):
    derived = Counter()
    monkeypatch.setattr(
        "kgstore.ingest.derive.derive",
        lambda *arguments: (
            derived.update((turn, *context) for turn, context in arguments[2]) or derive(*arguments)
        ),
    )
    with overtaken(store, "c", lambda other: other.add("c", speaker="Zed", text="Me too.", at=at)) as added:
        assert store.ingest(LONG).turns == len(LONG.turns)
    assert max(count for (turn, *_), count in derived.items() if turn in LONG.turns) == 1
    assert graph_of(driver, store) == fresh_graph(other_store, driver, [*LONG.turns, *added])


def test_a_forget_ends_though_a_turn_is_added_before_each_batch(store, other_store, driver):
    store.ingest(LONG)
    with overtaken(store, "c") as added:
        store.forget(speaker="Ben")
    kept = [turn for turn in LONG.turns if turn.speaker != "Ben"]
    assert without_markers(graph_of(driver, store)) == fresh_graph(other_store, driver, [*kept, *added])


def test_a_speaker_who_is_forgotten_during_an_ingest_of_another_conversation_stays_out(store):
    store.ingest(chat("earlier", "Ben: Hello."))
    forgets = iter([{"speaker": "Ben"}])
    with overtaken(store, "c", lambda other: [other.forget(**what) for what in forgets]):
        summary = store.ingest(LONG)
    assert (summary.turns, summary.skipped) == (7, {"forgotten": 7})
    assert [conversation.speakers for conversation in store.owner_view().conversations()] == [("Ana",)]
