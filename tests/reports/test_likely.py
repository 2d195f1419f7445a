"""Decisions and promises that are guessed, and those that minutes mark."""

from datetime import UTC, datetime, timedelta

import pytest

from kgstore import Conversation, Turn
from tests.chats import word
from tests.reports.work import channel

BOTH = "What was decided, and what are the action items?"
SUBJECT = "The gateway release still has that timeout issue."
IMPLIED = (
    f"{SUBJECT} So if everyone can take a look at the update and review the fix by the next call, "
    "and share feedback there, that is the plan."
)


def meeting(seconds_a_turn):
    """Forty turns, of which only the last but three has something to do."""
    texts = [
        f"That {word(n)} graph was drawn from the {word(n + 40)} sample, and its {word(n + 80)} curve is low "
        f"because the {word(n + 120)} sensor was cold, like the {word(n + 160)} one."
        for n in range(40)
    ]
    texts[36] = IMPLIED
    start, step = datetime(2024, 5, 6, 9, tzinfo=UTC), timedelta(seconds=seconds_a_turn)
    turns = [
        Turn(id=n, speaker=["Ana", "Ben", "Cho"][n % 3], text=text, at=start + n * step)
        for n, text in enumerate(texts)
    ]
    return Conversation(id="call", turns=turns)


def test_an_item_that_a_meeting_only_implies_is_listed_first_as_likely_and_with_its_subject(store):
    store.ingest(meeting(seconds_a_turn=15))
    overview = store.owner_view().overview("What are the action items?")
    assert overview.answer.startswith("Likely promised:\n")
    assert overview.sources[0].id == "36"
    assert SUBJECT in overview.findings[0].text
    assert "`kgstore enrich`" in overview.note


def test_the_same_turns_at_the_pace_of_typing_are_not_taken_for_a_meeting(store):
    store.ingest(meeting(seconds_a_turn=120))
    assert not store.owner_view().overview(BOTH).answered


def test_a_small_chat_with_no_item_lists_nothing(store):
    lines = [
        "Ana: One second, I will share my screen.",
        "Ben: The dashboard loads slowly when the date range is longer than a year.",
        "Ana: I think it reads every row, since the table has no index on that column.",
        "Ben: That would explain the graph from Tuesday.",
    ]
    store.ingest(channel("chat", {"2024-05-06": lines}))
    overview = store.owner_view().overview(BOTH)
    assert (overview.answered, overview.note) == (False, "No decision or promise was found.")


@pytest.mark.parametrize(
    "marked",
    ["Conclusion: {}", "**Decision:** {}", "### Conclusion\n\n- {}\n\nThe room was cold.", "Conclusion\n{}"],
)
def test_what_minutes_mark_is_sure_and_comes_before_any_guess(store, marked):
    conclusion = "The tape exporter stays until the archive team has answered."
    lines = ["Ana: We decided to compress the old blocks.", f"Ben: {marked.format(conclusion)}"]
    store.ingest(channel("minutes", {"2024-03-14": lines}))
    overview = store.owner_view().overview("What was decided?")
    sure, guess = overview.findings
    assert overview.answer.splitlines() == ["Decided:", f"- {sure}", "Likely decided:", f"- {guess}"]
    assert (conclusion in sure.text, sure.likelihood) == (True, None)
    assert 0 < guess.likelihood <= 1
