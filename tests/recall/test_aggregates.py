"""Totals, comparisons, first and last, lists and a status are worked out exactly, or not answered."""

from datetime import timedelta

import pytest

from tests.chats import chat

LINES = [
    "Vera: I visited Lyon yesterday.",
    "Hugo: I spent 80 euros on the lamp.",
    "Ines: The router rebooted this morning.",
    "Vera: I visited Turin.",
    "Hugo: I spent 45 euros on the rug.",
    "Ines: The kitchen renovation is waiting for tiles.",
    "Vera: I visited Lyon again.",
    "Ines: The router rebooted once more today.",
    "Karl: I am 52 years old.",
    "Yuki: I am 33 years old.",
    "Vera: I visited Malmo.",
    "Ines: The kitchen renovation is finished.",
    "Karl: The trip cost 700 euros in total.",
    "Yuki: I bought a parrot.",
    "Yuki: I bought a second parrot.",
]


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(chat("c", *LINES, apart=timedelta(days=10)))
    return store.owner_view()


@pytest.mark.parametrize(
    ("question", "first_turns"),
    [
        ("How much did Hugo spend in total?", ["2", "5"]),
        ("Which was cheaper, Hugo's lamp or his rug?", ["2", "5"]),
        ("How many times did the router reboot?", ["3", "8"]),
        ("Who is older, Karl or Yuki?", ["9", "10"]),
        ("What is the status of the kitchen renovation?", ["12", "6"]),
    ],
)
def test_they_get_the_turns_in_order_of_time_and_no_answer(view, question, first_turns):
    answer = view.ask(question)
    assert (answer.answered, answer.answer, answer.sources) == (False, None, ())
    assert [turn.id for turn in answer.evidence[:2]] == first_turns
    assert "in order of time" in answer.note


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did Vera visit first?", "Lyon"),
        ("What did Vera visit last?", "Malmo"),
        ("When did Vera first visit Lyon?", "9 January 2024"),
        ("How much did the trip cost in total?", "700 euros"),
        ("How many parrots did Yuki buy?", None),
    ],
)
def test_what_the_graph_or_one_turn_settles_is_answered(view, question, expected):
    assert view.ask(question).answer == expected


def test_a_turn_that_the_rules_could_not_read_keeps_the_first_from_being_sure(store):
    lines = "Vera: Krakow!! best visit ever", "Vera: I visited Lyon yesterday.", "Vera: I visited Turin."
    store.ingest(chat("c", *lines, apart=timedelta(days=10)))
    answer = store.owner_view().ask("Which city did Vera visit first?")
    assert (answer.answer, answer.evidence[0].id) == (None, "1")
