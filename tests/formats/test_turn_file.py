import pytest

from kgstore.model import MAX_TEXT
from tests.formats.outcome import FIXTURES, Outcome, json_lines

HELLO = {"speaker": "Ana", "text": "Hello"}


def test_lines_are_grouped_by_conversation_with_every_field():
    standup, retro = Outcome(FIXTURES / "turns.jsonl").conversations
    assert (standup.id, standup.title, retro.id, retro.title) == ("standup", "Daily standup", "retro", None)
    assert standup.turns[1].model_dump(mode="json", exclude_none=True) == {
        "id": "2",
        "speaker": "Ben",
        "speaker_id": "u2",
        "role": "person",
        "at": "2024-03-14T10:01:30Z",
        "thread": "1",
        "text": "It’s far, isn't it?",
    }
    assert retro.turns[0].assertions == (("Ben", "adopt", "greyhound"),)


def test_the_name_of_a_file_is_a_title_and_never_an_id(tmp_path):
    (tmp_path / "lunch.jsonl").write_text(json_lines(HELLO, HELLO))
    [conversation] = Outcome(tmp_path).conversations
    assert (conversation.id, conversation.title, len(conversation.turns)) == (None, "lunch", 2)


@pytest.mark.parametrize(
    "text",
    [
        '{"Speaker": "Ana", "TEXT": "Hello", "ID": 7.0, "mood": {"mapping": 1}, "thread": null}',
        'Our chat\n\n[{"speaker": "Ana", "text": "Hello", "id": 7}]',
        '# Monday\n```json\n{"speaker": "Ana", "text": "Hello", "id": "7", "at": ""}\n```\n',
        '{"kgstore": 1}\n\n{"speaker": "Ana", "text": "Hello", "id": 7, "thread": NaN}',
        'Our chat\n{"speaker": "Ana", "text": "Hello", "id": 7}\n{"speaker": "Ben", "text": " "}',
    ],
)
def test_other_spellings_give_the_same_turn(text):
    outcome = Outcome(text)
    assert [turn.model_dump(exclude_defaults=True) for turn in outcome.turns] == [HELLO | {"id": "7"}]
    assert outcome.failures == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"speakr": "Ben", "text": "Hi"}', '"speaker" is missing'),
        ('{"speaker": "Ben"}', '"text" is missing'),
        ('{"speaker": "Ben", "text": "Hi"', "not valid JSON"),
        ('{"speaker": "Ben", "text": "Hi", "at": "soon"}', '"soon" is not a date'),
        ('{"speaker": "Ben", "text": "Hi", "role": "robot"}', "\"role\" should be 'person', "),
        (
            '{"speaker": "Ben", "text": "Hi", "id": 1}',
            'the id "1" is also that of a different turn, on line 1',
        ),
        ('{"x": ' + "[" * 300 + "]" * 300 + "}", "JSON is nested over the limit of 200"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_nothing_of_the_file_is_read(line, cause):
    outcome = Outcome(json_lines(HELLO | {"id": 1}) + line)
    assert outcome.parsed == []
    assert outcome.failures[0].startswith(f"stdin:2: {cause}")


def test_a_file_that_is_broken_from_its_first_line_is_still_reported_in_a_folder(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"speaker": "Ana" "text": "Hi"}\n' + json_lines(HELLO))
    assert "a.jsonl:1: not valid JSON" in Outcome(tmp_path).failures[0]


def test_an_edit_may_repeat_an_id():
    edit = {"speaker": "Ana", "text": "Hello all", "id": 1, "edited_at": "2024-03-01"}
    assert Outcome(json_lines(HELLO | {"id": 1}, edit)).said == [("Ana", "Hello"), ("Ana", "Hello all")]


def test_a_turn_over_the_limit_is_refused():
    [failure] = Outcome(json_lines(HELLO, HELLO | {"text": "a" * (MAX_TEXT + 1)})).failures
    assert failure == 'stdin:2: "text" is over the limit of 10,000,000 characters. Shorten it.'


@pytest.mark.parametrize("as_lines", [True, False])
def test_half_an_emoji_is_replaced_and_a_whole_one_kept(as_lines):
    turns = [HELLO | {"text": "\ud83d\u00e9 \ude00 😀 \\ud83d \x00"}, HELLO]
    assert (
        Outcome(json_lines(*turns) if as_lines else turns).turns[0].text == "\ufffdé \ufffd 😀 \\ud83d \x00"
    )


def test_emoji_and_digits_survive_where_a_long_line_is_cut_into_pieces():
    text = "😀 " * 200_000 + "0123456789" * 500
    assert Outcome([HELLO | {"text": text}]).turns[0].text == text


@pytest.mark.parametrize(
    ("mark", "private"),
    [
        ({"Private": True}, True),
        ({"private": " TRUE"}, True),
        ({"private": 1}, True),
        ({"private": "no"}, False),
    ],
)
def test_private_is_heeded_however_it_is_written(mark, private):
    assert Outcome(json_lines(HELLO, HELLO | mark)).conversations[0].private is private


def test_a_private_mark_that_is_neither_yes_nor_no_is_refused():
    assert Outcome(json_lines(HELLO | {"private": "hr only"})).failures == [
        'stdin:1: "private" is "hr only". Write true or false.'
    ]
