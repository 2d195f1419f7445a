import json

import pytest

from tests.formats.outcome import FIXTURES, Outcome, fixture


def test_telegram():
    outcome = Outcome(FIXTURES / "telegram.json")
    assert [(turn.id, turn.speaker, turn.speaker_id, turn.thread, turn.text) for turn in outcome.turns] == [
        ("2", "Zoë", "user11", None, "I moved to São Paulo."),
        ("4", "Deleted account user22", "user22", "2", "Far!"),
        ("5", "Lena", None, None, "I live in Oslo."),
    ]
    assert outcome.times[0] == "2024-03-14T10:00:00+00:00"
    assert [turn.edited_at and turn.edited_at.minute for turn in outcome.turns] == [None, 5, None]
    assert outcome.skipped == {"event": 1, "media": 1}


def test_two_accounts_chats_with_one_person_have_different_ids():
    mine = fixture("telegram.json")
    theirs = mine.replace('"from_id": 11', '"from_id": 33').replace("user11", "user33")
    assert [Outcome(text).conversations[0].id for text in (mine, theirs)] == [
        "telegram:11:22",
        "telegram:33:22",
    ]


def test_a_whole_telegram_account_gives_the_ids_of_its_single_chats():
    chat = json.loads(fixture("telegram.json"))
    account = {
        "about": "Your data.",
        "personal_information": {"user_id": 11},
        "contacts": {"list": [{"first_name": "Ben"}]},
        "chats": {"about": "Chats.", "list": [chat]},
        "left_chats": {"list": [chat | {"type": "private_supergroup"}]},
    }
    outcome = Outcome(account)
    assert [chat.id for chat in outcome.conversations] == ["telegram:11:22", "telegram:channel:22"]
    assert outcome.failures == []


def test_discord():
    outcome = Outcome(FIXTURES / "discord.json")
    assert [(turn.speaker, turn.role, turn.thread, turn.assertions, turn.text) for turn in outcome.turns] == [
        ("Zoë", "person", None, None, "Hi @ben :wave:"),
        ("Claude", "assistant", "2", None, "Answer\nHello."),
        ("ben", "person", None, (), "I live in Oslo."),
    ]
    assert outcome.times[0] == "2024-03-14T11:00:00.123456+01:00"
    assert [(chat.id, chat.private, chat.members) for chat in outcome.conversations] == [
        ("discord:900", True, None)
    ]
    assert outcome.skipped == {"event": 1, "media": 1}


@pytest.mark.parametrize(
    ("kind", "private"),
    [
        *((kind, True) for kind in ("saved_messages", "personal_chat", "bot_chat", "private_group")),
        *((kind, True) for kind in ("private_supergroup", "private_channel", "a_kind_to_come")),
        *((kind, False) for kind in ("public_supergroup", "public_channel")),
    ],
)
def test_of_several_telegram_chats_only_the_public_ones_are_not_private(kind, private):
    chat = json.loads(fixture("telegram.json")) | {"type": kind}
    exports = [{"about": "", "chats": {"list": [chat]}}, [chat, chat], chat]
    flags = [[chat.private for chat in Outcome(json.dumps(export)).conversations] for export in exports]
    assert flags == [[private], [private, private], [False]]


def plain(text):
    return {"type": "plain", "text": text}


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"forwarded_from": None, "text": "I ski.\nI sail."}, "> I ski.\n> I sail."),
        ({"text": ["So ", {"type": "blockquote", "text": "I ski."}, "No."]}, "So \n> I ski.\nNo."),
        ({"text": ["In ", {"type": "strikethrough", "text": "Rome "}, "Oslo"]}, "In ~~Rome~~ Oslo"),
        (
            {
                "rich_message": {
                    "blocks": [
                        {
                            "type": "paragraph",
                            "text": {"type": "concat", "text": [plain("We chose "), plain("Go.")]},
                        },
                        {"type": "list", "items": [{"text": plain("fast")}, {"text": plain("small")}]},
                        {"type": "quote", "text": plain("I ski."), "caption": {"type": "empty"}},
                        {"type": "table", "rows": [{"cells": [{"text": plain("a")}, {"text": plain("b")}]}]},
                    ]
                }
            },
            "We chose Go.\nfast\nsmall\n> I ski.\na | b",
        ),
    ],
)
def test_telegram_marks_others_words_and_reads_rich_messages(message, text):
    chat = {"name": "G", "type": "private_group", "id": 1, "messages": [{"from": "Ana", **message}]}
    assert Outcome(chat).said == [("Ana", text)]


def test_telegrams_escapes_of_control_characters():
    export = fixture("telegram.json").replace("Far!", r"Far\x0C! C:\\x0C")
    assert Outcome(export).said[1][1] == "Far\x0c! C:\\x0C"
