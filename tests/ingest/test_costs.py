"""What a write reads grows with what it brings, not with what is stored."""

import random
from datetime import timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError
from kgstore.graph import connection
from kgstore.inference.models import Models
from tests.chats import START, chat, graph_of


@pytest.fixture
def queries(monkeypatch):
    """The name and the parameters of every query that is run."""
    seen, run = [], connection._run
    monkeypatch.setattr(connection, "_run", lambda *arguments: seen.append(arguments[1:]) or run(*arguments))
    return seen


def test_replies_late_turns_and_corrections_read_only_what_is_near(
    store, other_store, driver, queries, monkeypatch
):
    monkeypatch.setattr("kgstore.ingest.intake.steps._TAIL", 6)
    chance = random.Random(0)

    def turn(number):
        return {
            "id": str(number),
            "speaker": "Ana",
            "text": f"I like tea number {number}.",
            "at": START + timedelta(minutes=20 * (number - chance.choice([0, 0, 1, 2]))),
            "thread": chance.choice([None, "2", "2", "rootless", *map(str, range(number - 1, number + 2))]),
        }

    turns = {str(number): Turn(**turn(number)) for number in range(10)}
    store.ingest(Conversation(id="c", turns=list(turns.values())))
    queries.clear()
    for number in range(10, 34):
        turns[str(number)] = store.add("c", **turn(number))
    for name in ("0", "2", "17", "33"):
        turns[name] = store.add("c", speaker="Ana", text="I like rum.", id=name)
    with pytest.raises(InputError, match="another speaker's turn"):
        store.add("c", speaker="Ben", text="I like gin.", id="2")
    assert {parameters["limit"] for name, parameters in queries if name == "stored/turns"} == {6}
    assert "stored/forgotten" not in dict(queries)
    other_store.ingest(Conversation(id="c", turns=list(turns.values())))
    assert graph_of(driver, store) == graph_of(driver, other_store)


@pytest.mark.parametrize("has_id", [True, False])
def test_many_small_conversations_take_no_more_queries_than_a_few(new_store, queries, monkeypatch, has_id):
    def counts(conversations):
        store, sizes = new_store(), []
        chats = [
            chat(
                f"c{number}" if has_id else None, *(f"{name}: Tea {number}." for name in ("Ana", "Ben", "Cy"))
            )
            for number in range(conversations)
        ]
        if not has_id:
            chats = [
                Conversation(turns=[turn.model_copy(update={"id": None}) for turn in timed.turns])
                for timed in chats
            ]
        with monkeypatch.context() as patch:
            for stored in (3 * conversations, 0):
                queries.clear()
                assert store.ingest(*chats, readers="ben").turns == stored
                sizes.append(len(queries))
                patch.delattr(Models, "extractor", raising=False)
        return sizes

    assert counts(20) == counts(2)
