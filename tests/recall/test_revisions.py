"""The later word wins."""

from datetime import timedelta

import pytest

from tests.chats import START, chat

CORRECTED = [
    ["Vera: The review is on Monday.", "Vera: Sorry, I meant Wednesday.", "Hugo: Noted."],
    ["Hugo: I am afraid of moths.", "Hugo: Actually, not moths. I meant wasps."],
    ["Ines: I live in Ghent.", "Ines: *Bruges, sorry"],
    ["Yuki: I ordered a yacht.", "Yuki: Just kidding, I ordered a kayak."],
    ["Karl: The ferry ticket costs 40 euros.", "Hugo: Oops, I dropped my coffee."],
]
CHANGED = [
    (
        "Vera: The rent for the studio is 900 euros.",
        "Hugo: The rent for the studio was raised to 1,150 euros.",
    ),
    ("Ines: The audit is on 3 May.", "Ines: We moved the audit to 17 May."),
    ("Karl: My locker code is 4821.", "Karl: My new locker code is 7730."),
    ("Yuki: My badge number is 112.", "Hugo: My new badge number is 340."),
]


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(
        *(chat(f"talk{n}", *lines, start=START + timedelta(days=n)) for n, lines in enumerate(CORRECTED)),
        *(chat(f"old{n}", old) for n, (old, _) in enumerate(CHANGED)),
        *(chat(f"new{n}", new, start=START + timedelta(days=20)) for n, (_, new) in enumerate(CHANGED)),
    )
    return store.owner_view()


@pytest.mark.parametrize(
    ("question", "later", "source"),
    [
        ("When is the review?", "Wednesday", "talk0 2"),
        ("What is Hugo afraid of?", "wasps", "talk1 2"),
        ("Where does Ines live?", "Bruges", "talk2 2"),
        ("What did Yuki order?", "kayak", "talk3 2"),
        ("What is the rent for the studio?", "1,150", "new0 1"),
        ("When is the audit?", "17 May", "new1 1"),
        ("What is Karl's locker code?", "7730", "new2 1"),
    ],
)
def test_a_correction_or_a_change_is_the_answer(view, question, later, source):
    answer = view.ask(question)
    assert later in answer.answer
    assert [f"{turn.conversation} {turn.id}" for turn in answer.sources] == [source]


@pytest.mark.parametrize(
    ("question", "options", "expected"),
    [
        ("How much does the ferry ticket cost?", {}, "40 euros"),
        ("What is Yuki's badge number?", {}, "112"),
        ("What is the rent for the studio?", {"at": "2024-01-20"}, "900 euros"),
    ],
)
def test_another_persons_news_or_a_day_not_yet_come_changes_nothing(view, question, options, expected):
    assert view.ask(question, **options).answer == expected
