import json

import pytest

from tests.formats.outcome import FIXTURES, Outcome, fixture, json_lines, zipped


def chatgpt(name="c1"):
    return json.loads(fixture("chatgpt.json"))[0] | {"id": name, "title": name}


def exchange(*texts):
    return [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]


def test_chatgpt_gives_the_speech_of_the_visible_branch():
    outcome = Outcome(FIXTURES / "chatgpt.json", me="Zoë")
    assert outcome.said == [("Zoë", "I moved to São Paulo."), ("ChatGPT", "Visit Ibirapuera.")]
    assert [(turn.id, turn.role) for turn in outcome.turns] == [("q", "person"), ("a2", "assistant")]
    assert outcome.times == ["2024-03-14T10:00:01.500000+00:00"] * 2
    assert outcome.skipped == dict.fromkeys(
        ("hidden context", "media", "abandoned branch", "reasoning", "tool call", "tool result"), 1
    )


def test_chatgpt_with_no_current_node_shows_the_newest_leaf():
    chat = chatgpt() | {"current_node": None}
    assert [turn.id for turn in Outcome(chat).turns] == ["q", "a1"]
    chat["mapping"]["a2"]["message"]["create_time"] = 1710410500
    assert [turn.id for turn in Outcome(chat).turns] == ["q", "a2"]


def test_a_chatgpt_zip_gives_its_shards_and_account_and_nothing_else():
    export = {
        "conversations-001.json": {"conversations": [chatgpt("b")]},
        "conversations-000.json": [{"title": "No mapping"}, chatgpt("a")],
        "user.json": {"id": "user-7", "email": "zoe@example.org"},
        "message_feedback.json": [{"id": "f", "conversation_id": "a", "content": "{}"}],
        "chat.html": "<html>",
        "file-Ab3dEf6hIj9kLm2nOp5qRs-upload.txt": "Ana: Hi\nBen: Hello",
    }
    outcome = Outcome(zipped(export))
    assert [(chat.id, chat.account) for chat in outcome.conversations] == [
        ("chatgpt:a", "chatgpt:user-7"),
        ("chatgpt:b", "chatgpt:user-7"),
    ]
    assert outcome.failures == []


def test_one_broken_conversation_does_not_lose_the_others():
    outcome = Outcome([chatgpt("a"), chatgpt("b") | {"mapping": 7}, chatgpt("c")])
    assert [chat.title for chat in outcome.conversations] == ["a", "c"]
    assert outcome.failures[0].startswith('stdin:1: in "b", "mapping" should be a valid dictionary')


def test_a_cut_export_gives_what_comes_before_the_cut():
    outcome = Outcome(json.dumps([chatgpt("a"), chatgpt("b")])[:-50])
    assert [chat.title for chat in outcome.conversations] == ["a"]
    assert "not valid JSON (premature EOF)" in outcome.failures[0]


def test_a_cut_inside_a_character_loses_only_its_conversation():
    whole = json.dumps([chatgpt("é"), chatgpt("😀")], ensure_ascii=False).encode()
    outcome = Outcome(whole[: whole.index("😀".encode()) + 2])
    assert [chat.title for chat in outcome.conversations] == ["é"]
    assert "not valid JSON (premature EOF)" in outcome.failures[0]


def test_json_in_another_encoding_than_the_named_one_says_so():
    saved = json.dumps([chatgpt("café au lait")], ensure_ascii=False).encode("cp1252", "replace")
    assert "Name its encoding with --encoding" in Outcome(saved, encoding="utf-8").failures[0]


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_broken_conversation_is_named_by_the_line_where_it_starts(wrapped):
    chats = [chatgpt("a"), chatgpt("b") | {"mapping": 7}]
    text = json.dumps({"version": 1, "conversations": chats} if wrapped else chats, indent=0)
    starts = [number for number, line in enumerate(text.split("\n"), 1) if line == "{"]
    outcome = Outcome(text)
    assert [chat.title for chat in outcome.conversations] == ["a"]
    assert outcome.failures[0].startswith(f'stdin:{starts[-1]}: in "b"')


def test_claude_reads_blocks_once_and_keeps_a_paste_apart_from_speech():
    outcome = Outcome(FIXTURES / "claude.json")
    assert outcome.said == [("me", "```\nI am a pasted letter.\n```"), ("Claude", "A fine letter.")]
    assert outcome.skipped == {"abandoned branch": 1, "reasoning": 1, "tool call": 1}
    [chat] = outcome.conversations
    assert (chat.id, chat.title, chat.account) == ("claude:c1", None, "claude:acc")


def test_an_old_claude_export_has_its_tags_and_placeholders_in_the_text():
    text = (
        '<antThinking>Hmm.</antThinking>Here.<antArtifact title="x">print(1)</antArtifact>'
        "```\nThis block is not supported on your current device yet.\n```"
    )
    messages = [{"sender": "human", "text": ""}, {"sender": "assistant", "text": text}]
    outcome = Outcome([{"uuid": "c", "chat_messages": messages}])
    assert outcome.said == [("Claude", "Here.\n```\nprint(1)\n```")]
    assert outcome.skipped == {"empty": 1, "reasoning": 1}


def test_messages_skip_tools_and_instructions():
    outcome = Outcome(FIXTURES / "messages.json", me="Zoë")
    assert outcome.said == [("Zoë", "Is it warm in São Paulo?"), ("assistant", "Yes.")]
    assert outcome.skipped == dict.fromkeys(
        ("hidden context", "media", "tool call", "tool result", "reasoning"), 1
    )


@pytest.mark.parametrize(
    "source",
    [
        exchange("Hi", "Hello"),
        json_lines(*exchange("Hi", "Hello")),
        [exchange("Hi", "Hello")],
        {"conversations": [{"messages": exchange("Hi", "Hello")}]},
        {
            "request": {"messages": exchange("Hi")},
            "response": {"content": [{"type": "text", "text": "Hello"}]},
        },
        {
            "request": {"messages": exchange("Hi")},
            "response": {"choices": [{"message": exchange("", "Hello")[1]}]},
        },
        {
            "request": {"input": "Hi"},
            "response": {"output": [{"type": "reasoning"}, exchange("", "Hello")[1]]},
        },
        {"messages": [{"role": "user", "content": [{"type": "text", "value": "Hi"}]}], "response": "Hello"},
    ],
)
def test_wrappings_of_one_conversation(source):
    assert Outcome(source).said == [("me", "Hi"), ("assistant", "Hello")]


def test_each_conversation_of_a_data_set_has_its_own_user_who_stays_as_it_grows():
    def users(*chats):
        conversations = Outcome(json_lines(*({"messages": chat} for chat in chats))).conversations
        return [(chat.turns[0].speaker, chat.turns[0].speaker_id) for chat in conversations]

    before = users(exchange("Hi", "Hello"), exchange("Hi", "Hello", "I keep bees."))
    assert len({part for user in before for part in user}) == 4
    assert users(exchange("Hi", "Hello", "Bye"), exchange("Hi", "Hello", "I keep bees.", "Nice")) == before


@pytest.mark.parametrize("line", ['{"conversations": [', "oops"])
def test_sharegpt_with_a_broken_line(line):
    outcome = Outcome(fixture("sharegpt.jsonl").replace("\n\n", f"\n{line}\n"))
    assert [turn.text for turn in outcome.turns] == ["Hi", "Hello & welcome.", "I keep bees."]
    assert [chat.id for chat in outcome.conversations] == [None, None]
    assert outcome.skipped == {"hidden context": 1, "tool call": 1, "empty": 1}
    assert outcome.failures[0].startswith("stdin:2: not valid JSON")


def test_claudes_voice_notes_and_the_artifacts_of_its_tool():
    made = {
        "type": "tool_use",
        "name": "artifacts",
        "input": {"command": "create", "content": "Tent, stove."},
    }
    messages = [
        {"sender": "human", "content": [{"type": "voice_note", "text": "I camp."}]},
        {
            "sender": "assistant",
            "content": [made, {"type": "tool_use", "name": "search", "input": {"content": "x"}}],
        },
    ]
    assert Outcome([{"chat_messages": messages}]).said == [
        ("me", "I camp."),
        ("Claude", "```\nTent, stove.\n```"),
    ]


def test_chatgpts_research_report_is_its_turn_once_with_the_labels_of_its_links():
    text = "See <url|the map|https://x.org> and <url|Tides|turn0search1>.".translate(
        str.maketrans("<>|", "\ue200\ue201\ue202")
    )
    state = json.dumps({"report_message": {"content": {"content_type": "text", "parts": [text]}}})
    message = {"author": {"role": "tool"}, "metadata": {"chatgpt_sdk": {"widget_state": state}}}
    chat = {
        "current_node": "2",
        "mapping": {"1": {"message": message}, "2": {"message": message, "parent": "1"}},
    }
    assert Outcome([chat]).said == [("ChatGPT", "See the map (https://x.org) and Tides.")]
