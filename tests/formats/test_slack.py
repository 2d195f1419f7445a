import zipfile
from io import BytesIO
from pathlib import Path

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
    assert outcome.found == []
    assert "in the export's groups.json:1, not valid JSON" in outcome.failures[0]
