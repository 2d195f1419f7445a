"""The graph's answers for a range of days, and across time zones."""

from datetime import datetime

import pytest

from kgstore import Conversation, Turn


def dated(name, *lines):
    """A conversation of "time Name: text" lines."""
    said = (line.replace(": ", " ", 1).split(" ", 2) for line in lines)
    turns = [Turn(at=datetime.fromisoformat(at), speaker=who, text=text) for at, who, text in said]
    return Conversation(id=name, turns=turns)


def answer(view, question):
    found = view.ask(question, method="walk").answer
    return found and ", ".join(sorted(found.replace(";", ",").split(", ")))


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(
        dated(
            "c",
            "2024-01-10 Ana: I live in Berlin. I bought a lamp.",
            "2024-02-10 Ana: I moved to Lisbon.",
            "2024-03-02 Ana: I bought a kayak.",
            "2024-03-10 Ana: I moved to Rome.",
            "2024-04-20 Ana: I bought a tent.",
            "2024-06-02 Ben: I sold my van.",
            "2024-06-05 Ben: I adopted a kitten in 2019. Ana owns a boat.",
            "2024-06-10 Ben: I painted the shed yesterday.",
            "2024-06-12 Ana: I moved to Oslo. I bought a piano.",
            "2024-06-15 Ben: I adopted a kitten in 2019.",
        )
    )
    return store.owner_view()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did Ana buy in March?", "kayak"),
        ("What did Ana buy before March?", "lamp"),
        ("What did Ana buy until March?", "kayak, lamp"),
        ("What did Ana buy after March?", "piano, tent"),
        ("What has Ana bought since March 2024?", "kayak, piano, tent"),
        ("What did Ana buy between February and April?", "kayak, tent"),
        ("What did Ana buy in the last 3 months?", "piano, tent"),
        ("What did Ana buy in the past two weeks?", "piano"),
        ("What did Ana buy before 2024?", None),
        ("Where did Ana live before March 2024?", "Berlin, Lisbon"),
        ("Where did Ana live until February 2024?", "Berlin"),
        ("Where did Ana live after March 2024?", "Oslo, Rome"),
        ("Where did Ana live from March to May?", "Lisbon, Rome"),
        ("Did Ana live in Berlin after March?", "no"),
        ("Did Ana live in Rome after March?", "yes"),
    ],
)
def test_a_range_is_all_of_its_days(view, question, expected):
    assert answer(view, question) == expected


@pytest.mark.parametrize("question", ["What did Ben say last week?", "What did Ben say on 5 June 2024?"])
def test_what_was_said_in_a_period_keeps_to_it(view, question):
    found = view.ask(question, method="walk")
    assert found.guess == "adopt kitten"
    assert {each.at.day for each in (*found.sources, *found.evidence)} == {5}


def test_what_another_said_of_them_is_not_what_they_said(view):
    said = view.ask("What did Ana say last week?", method="walk")
    assert (said.answer, said.guess) == (None, None)
    assert view.ask("What happened to Ana last week?", method="walk").guess == "own boat"


@pytest.mark.parametrize("together", [True, False])
def test_the_later_instant_is_current_whatever_the_clocks_say(store, together):
    lines = "2024-05-02T07:00+10:00 Ana: I live in Perth.", "2024-05-01T19:00-08:00 Ana: I moved to Lima."
    store.ingest(*([dated("c", *lines)] if together else map(dated, "ab", lines)))
    view = store.owner_view()
    assert answer(view, "Where does Ana live?") == "Lima"
    assert answer(view, "Where did Ana live before Lima?") == "Perth"
    assert answer(view, "Where did Ana live before Perth?") is None
    assert view.ask("Where has Ana lived before June 2024?", method="walk").answer == "Perth, Lima"


def test_what_moved_to_a_date_is_for_the_coming_one(store):
    store.ingest(dated("c", "2024-03-05 Ana: The deadline moved to March 17."))
    assert answer(store.owner_view(), "When did the deadline move to?") == "17 March 2024"
