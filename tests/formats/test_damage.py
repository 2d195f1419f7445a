"""Whatever is done to a file, reading it gives conversations and failures, in bounded time."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgstore.formats import FORMATS
from tests.formats.outcome import FIXTURES, Outcome, fixture, zipped

NAMES = sorted(path.name for path in FIXTURES.iterdir())
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=30)
NOISE = st.binary(max_size=4) | st.sampled_from([bytes([byte]) for byte in b'{}[]",:\\\n09<>-'])
ODD_VALUES = st.sampled_from(
    [None, True, -1, 1e300, 10**30, "", " ", "x" * 1001, "\ud800", "²", [], [[]], {}, [{}]]
)


def assert_orderly(outcome):
    assert outcome.results
    assert all(conversation.turns for conversation in outcome.conversations)
    assert all(message.startswith("stdin") and message.isprintable() for message in outcome.failures)


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 20, len(content)]))
        content = content[:start] + draw(NOISE) + content[end:]
    return content


def places(value):
    """Every container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("name", NAMES)
@SEEDED
@given(data=st.data())
def test_cut_and_mutated_files(name, data):
    assert_orderly(Outcome(data.draw(damaged(fixture(name).encode()))))


@settings(SEEDED, max_examples=150)
@given(
    content=damaged(
        zipped({"a/2024-03-14.json": fixture("slack.json"), "channels.json": [], "é.txt": "A: b"})
    )
)
def test_cut_and_mutated_zips(content):
    assert_orderly(Outcome(content))


@pytest.mark.parametrize("name", [name for name in NAMES if ".json" in name])
@SEEDED
@given(data=st.data())
def test_json_with_a_value_of_the_wrong_kind(name, data):
    text = fixture(name)
    value = json.loads(text.partition("\n")[0] if name.endswith(".jsonl") else text)
    container, key = data.draw(st.sampled_from(list(places(value))))
    container[key] = data.draw(ODD_VALUES)
    assert_orderly(Outcome(value))


@pytest.mark.parametrize("name", FORMATS)
def test_every_file_under_a_wrong_format(name):
    for other in NAMES:
        assert_orderly(Outcome(fixture(other), format=name))


@pytest.mark.parametrize("name", NAMES)
def test_a_megabyte_of_unclosed_markup_is_ordinary(name):
    pieces = [" ", "*a ", "_a ", "[a](", "<", "<v ", "<think ", "1:", "&", "【", "\u200e", "a."]
    log = "".join(piece * (85_000 // len(piece)) for piece in pieces)
    text = fixture(name)
    word = next(word for word in ("Visit", "A fine", "Yes.", "Hi", "ask", "moved") if word in text)
    started = time.process_time()
    outcome = Outcome(text.replace(word, f"{word}{log}"))
    assert time.process_time() - started < 5
    assert max(len(turn.text) for turn in outcome.turns) > 500_000
