"""How an answer is laid out, whichever answer it is."""

import re

import pytest
from rich.console import Console

from kgstore import Matches
from kgstore.cli.render import print_answer, print_matches
from kgstore.model import Answer, Evidence, Source
from kgstore.recall.quotation import quotation
from tests.chats import rambling

QUESTION = "Where is the spare key?"
SOURCE = Source(conversation="c", id="2", speaker="Ana", at=None, text="Under the mat.", excerpt=True)
OTHER = Evidence(conversation="c", id="1", speaker="Ben", at=None, text="I lost my key.", score=2)


@pytest.fixture
def printed(capsys):
    def printed(answer, **fields):
        print_answer(Answer(answered=answer is not None, answer=answer, **fields), QUESTION)
        return capsys.readouterr().out.splitlines()

    return printed


def test_an_answer_comes_alone_then_its_confidence_its_sources_and_other_evidence(printed):
    explained = Evidence(**dict(SOURCE), score=1, signals={"words": 1})
    assert printed("the mat", confidence=0.874, sources=[SOURCE], evidence=[OTHER, explained]) == [
        "the mat",
        "Confidence 87%",
        "",
        "Sources",
        "  Ana: Under the mat. (excerpt) [c 2]",
        "    score 1.00: words +1.00",
        "",
        "Other evidence",
        "  Ben: I lost my key. [c 1]",
    ]


def test_a_declined_answer_is_unsure_if_there_are_passages_and_else_unknown(printed):
    assert printed(None, confidence=0.2, note="A note.", evidence=[OTHER]) == [
        "No sure answer.",
        "A note.",
        "",
        "Nearest passages",
        "  Ben: I lost my key. [c 1]",
    ]
    assert printed(None, note="A note.") == ["The store does not know.", "A note."]


def test_a_shortened_source_keeps_the_answer_and_other_evidence_the_questions_words(printed):
    source = SOURCE.model_copy(update={"text": f"A spare key? {rambling('Under the mat.', 12)}"})
    other = OTHER.model_copy(update={"text": rambling("I lost the spare keys.", 12)})
    lines = printed("the mat", sources=[source], evidence=[other])
    assert lines[4].startswith("  Ana: …")
    assert lines[4].endswith("Under the mat. (excerpt) [c 2]")
    assert lines[7].endswith("I lost the spare keys. [c 1]")


@pytest.mark.parametrize("filler", ["word ", "窯", "x"])
@pytest.mark.parametrize("position", [0, 270, 400, 900])
def test_a_quotation_holds_the_answer_wherever_it_is(filler, position):
    padding = filler * 900
    text = f"{padding[:position]} Lisbon airport {padding[: 900 - position]}"
    shortened = quotation(text, 280, "Where?", "Lisbon airport")
    assert ("Lisbon airport" in shortened, 230 < len(shortened) <= 280) == (True, True)
    assert (shortened[0] == "…", shortened[-1] == "…") == (position > 0, position < 900)


def test_a_quotation_with_nothing_that_was_asked_keeps_its_start():
    assert (
        quotation(rambling(""), 60, QUESTION, "No")
        == "The agenda for week 0 went round the office as usual. The…"
    )


def test_a_guess_is_marked_in_its_passage_and_is_never_the_headline(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr(
        "rich.get_console", lambda: Console(force_terminal=True, color_system="standard", no_color=False)
    )
    evidence = [OTHER, Evidence(**dict(SOURCE), score=1)]
    print_answer(Answer(answered=False, answer=None, guess="the mat", evidence=evidence), QUESTION)
    headline, passages = capsys.readouterr().out.split("\n", 1)
    assert "No sure answer." in headline
    assert re.findall(r"\x1b\[1;33m(\w+)", passages) == ["mat"]


def test_a_match_has_its_title_its_link_and_on_a_terminal_its_words_marked(capsys, monkeypatch):
    hit = OTHER.model_copy(update={"title": "#home", "url": "https://example.org/1"})
    print_matches(Matches([hit]), "losing keys")
    assert capsys.readouterr().out == "Ben, in #home: I lost my key. [c 1]\n  https://example.org/1\n"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr(
        "rich.get_console", lambda: Console(force_terminal=True, color_system="standard", no_color=False)
    )
    print_matches(Matches([hit]), "losing keys")
    assert re.findall(r"\x1b\[1;33m(\w+)", capsys.readouterr().out) == ["lost", "key"]
