import random

import pytest

from kgstore.language import passages as module
from kgstore.language.passages import Quotable, passages
from kgstore.model import Source
from tests.chats import rambling

LARGEST = 650
"""Bytes."""
PIECES = [
    *["kiln", "The glaze cracked.", "Dr.", '"Go!"', "Why?", "café", "e\u0301", "🎉" * 40],
    *["我明天去北京。", "窯" * 300, "x" * 1_500, "https://example.com/" + "a" * 200, "word " * 150],
]
GAPS = ["", " ", " ", " ", "\n", "\n\n", "\u3000", " " * 700]


def test_passages_are_the_whole_text_in_order_and_none_is_too_large():
    for seed in range(500):
        chance = random.Random(seed)
        count = chance.randint(1, 40)
        text = "".join(chance.choice(PIECES) + chance.choice(GAPS) for _ in range(count)).strip()
        rest = text
        for passage in passages(text):
            assert 0 < len(passage.encode()) <= LARGEST, seed
            assert rest.startswith(passage), seed
            rest = rest.removeprefix(passage).lstrip()
        assert rest == "", seed


def test_a_cut_falls_between_paragraphs_else_between_sentences():
    paragraphs = [rambling(f"That was part {number}.", 5) for number in range(3)]
    assert passages("\n\n".join(paragraphs)) == paragraphs
    pieces = passages(rambling("The end."))
    assert len(pieces) > 5
    assert all(passage.startswith("The ") and passage.endswith(".") for passage in pieces)


def test_a_long_link_is_not_cut():
    link = "https://example.com/" + "a" * 300
    assert any(link in passage for passage in passages(f"{'word ' * 70}{link} {'word ' * 70}"))


def test_a_turn_of_nothing_but_control_characters_has_a_passage():
    assert passages("\x1c" * 1_000) == ["\x1c"]


@pytest.mark.parametrize("unit", ["The kiln is hot. ", "a", "窯", "a" + " " * 5_000])
def test_each_character_of_the_largest_turn_is_measured_a_bounded_number_of_times(unit, monkeypatch):
    text, size, measured = unit * (10_000_000 // len(unit.encode())), module._size, 0

    def counted(part):
        nonlocal measured
        measured += len(part)
        return size(part)

    monkeypatch.setattr(module, "_size", counted)
    assert "".join(passages(text)).replace(" ", "") == text.replace(" ", "")
    assert measured < 20 * len(text)


def quotable(text):
    return Quotable(Source(conversation="c", id="1", speaker="Ana", at=None, text=text))


def test_a_turn_is_cited_whole_up_to_1000_characters():
    text = rambling("")
    whole, longer = (quotable(text[:length]).about("week") for length in (1_000, 1_001))
    assert (whole.text, whole.excerpt) == (text[:1_000], False)
    assert (longer.text, longer.excerpt) == (passages(text)[0], True)


@pytest.mark.parametrize(
    ("subject", "ending"),
    [("tea", "I like tea."), ("Jose", "Ask JOSÉ."), ("北京", "我明天去北京。"), ("kiln", "We have kilns.")],
)
def test_a_longer_turn_is_cited_by_the_passage_that_has_the_subject(subject, ending):
    assert quotable(f"The team met. {rambling(ending)}").about(subject).text.endswith(ending)
