import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from tests.formats.outcome import Outcome, fixture, zipped

ROOT = "1710410400.000200"
EXPORT = {
    "users.json": [
        {"id": "U1", "name": "zoe", "profile": {"real_name": "Zoë Adler", "email": "zoe@example.org"}},
        {"id": "U2", "name": "ben"},
        {"id": "U3", "real_name": "Claude", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "café", "members": ["U1", "U2"]}],
    "groups.json": [{"id": "G1", "name": "pay", "members": ["U1"]}],
    "dms.json": [{"id": "D1", "members": ["U2", "U2"]}],
    "café/2024-03-14.json": fixture("slack.json"),
    "café/2024-03-15.json": [{"ts": "1710500000.000100", "thread_ts": ROOT, "user": "U3", "text": "Done."}],
    "pay/2024-03-14.json": [{"ts": ROOT, "user": "U9", "user_profile": {"real_name": "Guest"}, "text": "Hi"}],
    "D1/2024-03-14.json": [{"ts": ROOT, "user": "U2", "text": "Buy milk."}],
}


def test_a_channel_is_all_its_days_with_names_threads_and_plain_words():
    outcome = Outcome(zipped(EXPORT))
    cafe = outcome.conversations[1]
    assert [(turn.speaker, turn.speaker_id, turn.role, turn.thread, turn.text) for turn in cafe.turns] == [
        ("Zoë Adler", "U1", "person", None, "@here ask ben in #café & see the map (https://example.org) <b>"),
        ("Builds", "B1", "person", None, "Build 7\nAll green"),
        ("Claude", "U3", "assistant", ROOT, "Done."),
    ]
    assert (cafe.turns[0].id, cafe.turns[0].at.isoformat()) == (ROOT, "2024-03-14T10:00:00.000200+00:00")
    assert outcome.said[-1] == ("Guest", "Hi")
    assert outcome.skipped == {"event": 2, "media": 1}


def test_members_and_privacy_come_from_the_lists_also_under_a_wrapper_folder():
    export = {f"Team/{name}": content for name, content in EXPORT.items()}
    export["Team/unlisted/2024-03-14.json"] = EXPORT["D1/2024-03-14.json"]
    assert [
        (chat.id, chat.title, chat.private, chat.members) for chat in Outcome(zipped(export)).conversations
    ] == [
        ("slack:D1", "ben", True, ("U2",)),
        ("slack:C1", "café", False, ("U1", "U2", "zoe@example.org")),
        ("slack:G1", "pay", True, ("U1", "zoe@example.org")),
        (None, "unlisted", True, None),
    ]


def test_utf8_names_without_the_flag_find_their_channel():
    packed = zipped({name.replace("é", "??"): content for name, content in EXPORT.items()})
    assert Outcome(packed.replace(b"caf??", "café".encode())).conversations[1].id == "slack:C1"


def test_one_folder_or_day_of_an_unpacked_export_is_the_same_channel(tmp_path, monkeypatch):
    zipfile.ZipFile(BytesIO(zipped(EXPORT))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path / "pay")
    for source in (Path(), Path("2024-03-14.json"), Path("../pay")):
        assert [(chat.id, chat.private) for chat in Outcome(source).conversations] == [("slack:G1", True)]


def test_the_record_of_an_edit_replaces_its_message():
    edit = {
        "subtype": "message_changed",
        "ts": "1710600000",
        "message": {"ts": ROOT, "user": "U2", "text": "Tea."},
    }
    [turn] = Outcome(zipped(EXPORT | {"D1/2024-03-16.json": [edit]})).conversations[0].turns
    assert (turn.text, turn.edited_at.isoformat()) == ("Tea.", "2024-03-16T14:40:00+00:00")


def test_a_broken_day_is_named_and_the_others_are_read():
    outcome = Outcome(zipped(EXPORT | {"café/2024-03-15.json": "[{"}))
    assert [len(chat.turns) for chat in outcome.conversations] == [1, 2, 1]
    assert outcome.failures[0].startswith("stdin/café/2024-03-15.json:1: not valid JSON")


def test_nothing_is_read_when_it_cannot_be_told_what_is_private():
    outcome = Outcome(zipped(EXPORT | {"groups.json": "[{"}))
    assert outcome.parsed == []
    assert "in the export's groups.json:1, not valid JSON" in outcome.failures[0]


def channel(*messages, users=(), **options):
    day = [{"ts": f"171047160{n}.000100", "user": "U1", **message} for n, message in enumerate(messages)]
    export = {
        "users.json": list(users) or EXPORT["users.json"],
        "channels.json": [],
        "a/2024-03-14.json": day,
    }
    return Outcome(zipped(export), **options)


def test_what_is_struck_out_quoted_or_shared_is_marked():
    shared = {"text": "See", "attachments": [{"is_share": True, "author_name": "Cy", "text": "I quit."}]}
    outcome = channel(
        {"text": "I live in ~*Rome*~ Oslo."}, {"text": "He said\n&gt;&gt;&gt; I ski.\nI sail."}, shared
    )
    assert [text for _, text in outcome.said] == [
        "I live in ~~Rome~~ Oslo.",
        "He said\n> I ski.\n> I sail.",
        "See\n> Cy: I quit.",
    ]


def test_a_bot_says_its_blocks_and_attachments_once():
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": text}} for text in ("*Alert*", "Disk full")
    ]
    bot = {"user": None, "bot_id": "B1", "blocks": blocks, "attachments": [{"fields": [{"value": "db-7"}]}]}
    outcome = channel(bot | {"text": "Alert"}, bot | {"text": "New"})
    assert [text for _, text in outcome.said] == ["Alert\nDisk full\ndb-7", "New\nAlert\nDisk full\ndb-7"]


def test_a_comment_on_a_file_is_its_authors_and_guests_and_display_names_are_known():
    users = [
        {"id": "U1", "profile": {"real_name": "Zoë Adler", "display_name": "bunny"}},
        {"id": "U2", "profile": {"real_name": "Ben Okafor", "display_name": "bokafor"}},
    ]
    outcome = channel(
        {
            "subtype": "file_comment",
            "user": None,
            "text": "<@U2> commented",
            "comment": {"user": "U2", "comment": "Nice"},
        },
        {"text": "Ask <@U9>"},
        {"user": "U9", "user_profile": {"display_name": "Cy"}, "text": "Hi <@U1>"},
        users=users,
    )
    assert outcome.said == [("Ben Okafor", "Nice"), ("Zoë Adler (@bunny)", "Ask Cy"), ("Cy", "Hi Zoë Adler")]


@pytest.mark.parametrize("naming", [{"deleted_ts": ROOT}, {"original": {"ts": ROOT}}, {"original_ts": ROOT}])
def test_a_message_that_is_shown_as_deleted_is_left_out(naming):
    outcome = channel({"subtype": "message_deleted", **naming}, {"ts": ROOT, "text": "Oops"}, {"text": "Hi"})
    assert (outcome.said, outcome.skipped) == ([("Zoë Adler", "Hi")], {"deleted": 1})


def test_a_message_is_in_its_senders_zone():
    users = [
        {"id": "U1", "tz": "America/Los_Angeles", "tz_offset": -28800},
        {"id": "U2", "tz": "?", "tz_offset": 3600},
    ]
    outcome = channel({"text": "Hi"}, {"user": "U2", "text": "Hi"}, users=users)
    assert outcome.times == ["2024-03-14T20:00:00.000100-07:00", "2024-03-15T04:00:01.000100+01:00"]


def test_enterprise_grid_lists_its_users_above_the_workspaces():
    export = {f"teams/a/{name}": content for name, content in EXPORT.items() if name != "users.json"}
    outcome = Outcome(zipped(export | {"org_users.json": EXPORT["users.json"], "channels.json": []}))
    assert (outcome.said[1][0], outcome.passed_over) == ("Zoë Adler", [])
