import pytest

from tests.formats.outcome import FIXTURES, Outcome


def test_colons_in_speech_open_no_turn():
    assert Outcome(FIXTURES / "transcript.txt").said == [
        ("Zoë", "I moved to São Paulo."),
        ("Ben Okafor", "It’s far. Here is the plan: we visit in May.\nNote: flights are dear."),
        ("Zoë", "Come at 10:30, see https://example.org/map"),
        ("Ben Okafor", "Will do."),
    ]


@pytest.mark.parametrize(
    "style",
    [
        "{name}: {text}",
        "{name}:{text}",
        " {name} : {text}",
        "{name}:\n{text}\n",
        "**{name}:** {text}",
        "**{name}**: {text}",
        "[00:01:02] {name}: {text}",
        "[10:02 AM] {name}: {text}",
        "{name} (01:02): {text}",
        "{name} [00:01:02]:\n{text}",
        "00:01:02\t{name}:\t{text}",
        "10:01:02 From  {name}  to  Everyone:\n\t{text}",
        "{name}  1:02\n{text}\n",
        "[{name}] 10:01:02\n{text}\n",
        "00:01:02\n{name}: {text}",
        "{name}：{text}",
    ],
)
def test_label_styles_give_the_same_turns_with_no_dates(style):
    said = [("Ana de Souza", "Hello."), ("Speaker 2", "Hi.")]
    body = "\n".join(style.format(name=name, text=text) for name, text in said)
    outcome = Outcome(f"# Standup\nDate: 1 March 2024\n\n{body}")
    assert (outcome.said, outcome.times, outcome.found[0].format) == (said, [None, None], "transcript")


@pytest.mark.parametrize(
    "line",
    [
        "The thing is: it works",
        "https://example.org",
        "10:30 suits me",
        "Shopping List:",
        "- Milk: two",
        "ValueError: bad",
        "port: 80",
        "2024-03-01 10:00:00 INFO worker: started",
        "\n".join(["10:00:01 Worker: started"] * 9),
        "```\nBen: in code\n```",
    ],
)
def test_what_only_resembles_a_label_continues_the_turn(line):
    assert Outcome(f"Ana: Look.\n{line}\nBen: Yes.\nIt is.\nAna: Good.").said[0] == ("Ana", f"Look.\n{line}")


def test_handles_other_scripts_and_other_cases_are_speakers():
    assert Outcome("ana: hi\nben_k: yo\nANA: ok\n田中: はい").said == [
        ("ana", "hi"),
        ("ben_k", "yo"),
        ("ana", "ok"),
        ("田中", "はい"),
    ]


def test_a_lone_handle_is_a_speaker_where_every_line_has_one():
    assert Outcome("Ana: Hi\nbob: hello").said == [("Ana", "Hi"), ("bob", "hello")]


def test_a_text_may_start_with_a_digit_after_a_known_speaker():
    assert Outcome("Ana: When?\nBen: Soon.\nAna:5 days?").said[2] == ("Ana", "5 days?")


def test_dated_labels_give_times_and_an_assistant_has_its_role():
    outcome = Outcome("[2024-03-01 10:00] Ana: Hi\n[2024-03-01T10:01:00+02:00] Assistant: Hello")
    assert outcome.times == ["2024-03-01T10:00:00+00:00", "2024-03-01T10:01:00+02:00"]
    assert [turn.role for turn in outcome.turns] == ["person", "assistant"]
