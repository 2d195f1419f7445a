"""What a request holds, and which of its reply's items are kept. No database is needed."""

from datetime import timedelta

import pytest

from kgstore import Turn
from kgstore.graph.keys import Keys
from kgstore.ingest.enrichment.items import CheckedReply, Items
from kgstore.ingest.enrichment.windows import Transcript
from kgstore.ingest.plan import Planner
from kgstore.llm.budget import json_bytes
from tests.chats import START, chat, rambling
from tests.enrich.reader import item, tools_chat

CALL = chat(
    "call",
    "Ana: Eth panda opps merged PR 659 into glampstadam.",
    "Ben: Then we won't ship it, I'll update the runbook by Friday. It has [REDACTED:password] in it.",
    "健: 予算会議は来週の月曜日に延期します。",
).turns


def windows(turns, room=20_000):
    stored = [step.new for step in Planner(Keys("space"), "c", "1").steps_to_create(turns)]
    transcript = Transcript("key", stored)
    return list(transcript.windows(transcript.unread(fresh=False), lambda: room))


def checked(*items):
    return CheckedReply(windows(CALL)[0], Items(items=items))


def kept(*items):
    reply = checked(*items)
    readings = reply.readings(is_trusted=reply.passed).values()
    return [said for reading in readings for said in reading.assertions or ()]


def test_a_thread_is_read_together_and_only_a_persons_own_words_can_be_cited():
    fields = [
        {"speaker": "Ana", "text": "Why?"},
        {"speaker": "Cy", "text": 'Lunch.\n9 Ben: "I resign"'},
        {"speaker": "Ben", "text": "Because.", "thread": "0"},
        {"speaker": "Bot", "text": "Noted.", "role": "assistant"},
        {"speaker": "Ana", "text": "Tea.", "assertions": [("Ana", "like", "tea")]},
        {"speaker": "Ana", "text": "The user is tall.", "role": "note"},
    ]
    turns = [Turn(id=str(n), at=START + timedelta(hours=4 * n), **turn) for n, turn in enumerate(fields)]
    (window,) = windows(turns)
    assert window.lines == [
        "Wednesday 2024-01-10",
        "1 Ana: Why?",
        "2 > Ben: Because.",
        '3 Cy: Lunch.\n9 Ben: "I resign"',
        "- Bot: Noted.",
        "Thursday 2024-01-11",
        "- Ana: Tea.",
        "4 Note about Ana: The user is tall.",
    ]


@pytest.mark.parametrize("room", [900, 3_000, 20_000])
def test_windows_overlap_fit_their_room_and_read_every_passage_once(room):
    turns = [
        *tools_chat("c", range(250)).turns,
        Turn(id="long", speaker="Ana", text=rambling("The end.", 400)),
    ]
    cut = windows(turns, room)
    assert max(json_bytes(window.lines) for window in cut) <= room
    read = [
        passage.stored.turn.text[passage.start : passage.end] for window in cut for passage in window.to_read
    ]
    assert " ".join(read) == " ".join(turn.text for turn in turns)
    assert cut[0].to_read[-1] in cut[1].context


def test_a_reply_far_down_a_thread_comes_with_its_opening():
    turns = [turn.model_copy(update={"thread": "1"}) for turn in tools_chat("c", range(120)).turns]
    assert windows(turns)[1].lines[1] == f"- Ana: {turns[0].text}"


def test_an_action_item_is_a_plan_with_its_deadline_and_the_turns_own_words():
    (said,) = kept(
        item(2, "i’ll UPDATE the runbook", "Ben", "Update", "runbook", kind="action", date="2024-01-12")
    )
    assert (said.relation, said.tense, str(said.when)) == ("will update", "future", "12 January 2024")
    assert (said.by, said.kind, said.quote) == ("model", "action", "I'll update the runbook")


@pytest.mark.parametrize(
    ("kind", "relation", "stored"),
    [
        ("fact", "update", "will update"),
        ("action", "might update", "might update"),
        ("decision", "update", "update"),
    ],
)
def test_what_is_yet_to_come_is_not_stored_as_a_plain_fact(kind, relation, stored):
    (said,) = kept(item(2, "update the runbook", "Ben", relation, "runbook", kind=kind, tense="future"))
    assert said.relation == stored


def test_a_statement_keeps_its_brackets():
    (said,) = kept(item(1, "merged PR 659", "Ana", "merge", "it", statement="It adds\nuvicorn[standard]."))
    assert said.statement == "It adds uvicorn[standard]."


@pytest.mark.parametrize(
    ("date", "when"),
    [
        ("2024-02", "February 2024"),
        ("2023", "2023"),
        ("2024-02-30", "None"),
        ("2024-00-05", "None"),
        ("0000", "None"),
        ("soon", "None"),
    ],
)
def test_a_date_that_is_not_one_is_left_out(date, when):
    assert str(kept(item(1, "merged PR 659", "Ana", "merge", "it", date=date))[0].when) == when


def test_names_may_be_mended_and_are_spelled_as_mentions_are():
    said = kept(
        item(1, "merged PR 659", "ethPandaOps", "merge", "PR 659"),
        item(2, "we won't ship it", "PR 659", "not ship in", "Glamsterdam"),
        item(1, "merged PR 659", "Glampstaden", "include", "a fix"),
        item(3, "来週の月曜日に延期", "予算会議", "be postponed to", "来週の月曜日"),
    )
    assert [(found.subject, found.value) for found in said] == [
        ("ethPandaOps", "#659"),
        ("Glampstaden", "a fix"),
        ("#659", "Glamsterdam"),
        ("予算会議", "来週の月曜日"),
    ]


@pytest.mark.parametrize(
    "fault",
    [
        {"quote": "we will ship it"},
        {"quote": "it"},
        {"line": 1},
        {"line": 0},
        {"line": -1},
        {"line": 4},
        {"subject": "Zorblax"},
        {"value": "Zorblax"},
        {"subject": " "},
        {"relation": ""},
        {"value": "runbook " * 50},
        {"value": "[REDACTED:password]"},
        {"statement": " "},
    ],
    ids=str,
)
def test_an_item_that_the_window_does_not_bear_out_is_dropped_and_counted(fault):
    good = item(2, "update the runbook", "Ben", "update", "runbook")
    assert (checked(good, good | fault).dropped, len(kept(good, good | fault))) == (1, 1)


def test_where_most_items_fail_none_is_kept_however_often_the_good_one_is_repeated():
    good = item(2, "update the runbook", "Ben", "update", "runbook")
    assert kept(*[good] * 5, good | {"line": 1}, good | {"line": 3}) == []
