"""Reading and choosing, with no database and with stand-ins for the models."""

import pytest

from kgstore.inference.answering import AnswerModels, Bounds, GeneratedText
from kgstore.recall.answer.context import Line
from kgstore.recall.answer.phrases import read_for_phrases
from kgstore.recall.answer.proposals import Proposal
from kgstore.recall.answer.spans import trimmed
from kgstore.recall.answer.statements import statements
from kgstore.recall.answer.wording import reply_of
from kgstore.recall.understand import understand


def line(text, speaker="Ana"):
    return Line("key", speaker, None, text, probability=1.0)


def proposed(written, text):
    """The texts on offer when the generator writes `written`, and the span model has no idea."""
    models = AnswerModels(
        relevance=lambda _, texts: [0.0] * len(texts),
        bounds=lambda *_: Bounds([], [], 0.0),
        write=lambda _: GeneratedText(written, -0.1),
    )
    return [
        each.text
        for each in read_for_phrases(
            understand("What was packed?", None, None, None), [line(text)], models
        ).proposals
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("red tents", ["Red Tent"]),
        ("stove and her red tent", ["Red Tent", "stove"]),
        ("a canoe", []),
        ("14 March 2021", []),
        ("", []),
    ],
)
def test_the_generator_can_only_point_at_words_of_the_turn(written, expected):
    offered = proposed(written, "I took the stove. Then I found my Red Tent.")
    assert all(
        part in "I took the stove. Then I found my Red Tent." for text in offered for part in text.split(", ")
    )
    assert bool(offered) == bool(expected)
    assert not expected or any(expected[0] in text for text in offered)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mm. The remote will be yellow.", ["The remote will be yellow."]),
        ("No. That was dropped in spring.", ["No. That was dropped in spring."]),
        ("Try this:\nmake clean all", ["Try this:\nmake clean all"]),
        ("The build is red. Who broke it?", ["The build is red.", "Who broke it?"]),
        ("🎉", []),
    ],
)
def test_a_statement_stands_alone(text, expected):
    assert [each.text for each in statements(line(text))] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Dune".', "Dune"),
        ("(in Oslo", "in Oslo"),
        ("`--force`,", "`--force`"),
        ("f(x)", "f(x)"),
        ("$40!", "$40"),
        ("-5", "-5"),
        ("*.yaml", "*.yaml"),
        ("__init__", "__init__"),
        ("**bold**", "bold"),
    ],
)
def test_a_span_loses_only_stray_punctuation(text, expected):
    assert trimmed(text) == expected


def test_every_passage_that_an_answer_uses_is_cited():
    first, last = line("The outage hit Berlin."), line("It also hit Madrid.")
    reply = reply_of("Berlin, Madrid", [Proposal("Berlin", (first,)), Proposal("Madrid", (last,))])
    assert reply.passages == {"key": "The outage hit Berlin. … It also hit Madrid."}
