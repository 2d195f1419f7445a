"""The link from a turn back to its service."""

import json

import pytest

from tests.formats.outcome import Outcome, fixture, json_lines, zipped


def urls(source):
    return [turn.url for turn in Outcome(source).turns]


def test_slack_links_a_message_and_a_reply_in_its_thread():
    root = {"ts": "1710410400.000200", "user": "U1", "text": "Who?"}
    reply = {"ts": "1710410500.000300", "thread_ts": root["ts"], "user": "U1", "text": "Me."}
    export = zipped({"channels.json": [{"id": "C1", "name": "team"}], "team/2024-03-14.json": [root, reply]})
    assert urls(export) == [
        "https://slack.com/archives/C1/p1710410400000200",
        "https://slack.com/archives/C1/p1710410500000300?thread_ts=1710410400.000200&cid=C1",
    ]


@pytest.mark.parametrize(
    ("name", "changes", "url"),
    [
        ("slack.json", None, None),
        ("discord.json", None, "https://discord.com/channels/@me/900/2"),
        ("discord.json", {"guild": {"id": "5"}}, "https://discord.com/channels/5/900/2"),
        ("discord.json", {"guild": {"id": "../a b"}}, None),
        ("telegram.json", None, None),
        ("telegram.json", {"type": "private_supergroup"}, "https://t.me/c/22/2"),
        ("claude.json", None, "https://claude.ai/chat/c1"),
        ("chatgpt.json", None, "https://chatgpt.com/c/c1"),
    ],
)
def test_a_turn_has_a_link_where_its_export_allows_one(name, changes, url):
    export = json.loads(fixture(name))
    assert urls(export | changes if changes else export)[0] == url


def test_a_turn_file_keeps_a_web_address_and_an_object_and_ignores_other_uses_of_their_names():
    values = [("https://example.org/1", {"n": [1.5]}), ("javascript:alert(1)", "some"), (7, [1])]
    lines = json_lines(
        *({"speaker": "Ana", "text": "Hi.", "url": url, "metadata": metadata} for url, metadata in values)
    )
    assert [(turn.url, turn.metadata) for turn in Outcome(lines).turns] == [
        values[0],
        (None, None),
        (None, None),
    ]
