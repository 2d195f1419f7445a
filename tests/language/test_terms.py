"""Folding and words, against their plain definitions."""

import re
import unicodedata
from random import Random

import pytest

from kgstore.language.extraction.cleanup.markup import plain_lines
from kgstore.language.identifiers import find_identifiers
from kgstore.language.terms import MAX_TERM, _decomposed, stems, terms, words


@pytest.mark.parametrize("form", ["NFD", "NFKD"])
def test_long_runs_of_marks_are_decomposed_as_unicode_says(form):
    marks = "\u0301\u0316\u0345\u034f\u05b0\u05b1\u093e\u0f73\uff9e"
    for seed in range(200):
        random = Random(seed)
        runs = (
            random.choice("aéﬁ한 ") + "".join(random.choices(marks, k=random.randrange(150)))
            for _ in range(6)
        )
        text = "".join(runs)
        assert _decomposed(form, text) == unicodedata.normalize(form, text), seed


def test_a_word_loses_only_the_clitics_at_its_end():
    for seed in range(500):
        random = Random(seed)
        word = "'".join(random.choices(["s", "d", "ll", "ve", "t", "sam", "l"], k=random.randint(1, 5)))
        assert words(word) == [re.sub(r"('(s|d|m|ll|re|ve))+$", "", word)]


def test_emoji_end_a_line_unless_a_question_mark_follows():
    assert list(plain_lines("Done 😀 😀 you too 😀 😀?")) == ["Done ", " ", " you too?"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We fixed bugs.", "fix bug"),
        ("2.1.10.", "2 1 10 2.1.10"),
        ("v0.9.0", "v0 9 0 0.9.0"),
        ("OPS-1412's owner", "op 1412 ops-1412 owner"),
        ("OPS\u20111412", "op 1412 ops-1412"),
        ("#659", "659"),
        ("`raco-pkg` foo_bar", "raco pkg raco-pkg foo bar foo_bar"),
        ("(string->list racket/base)", "string list string->list racket base racket/base"),
        ("fix/OPS-7-login", "fix op 7 ops-7 login fix/ops-7-login"),
        ("app-1.2.3.zip", "app 1 app-1 2 3 1.2.3 zip app-1.2.3.zip"),
        ("猫", "猫"),
        ("黒猫です", "黒 黒猫 猫 猫で です"),
    ],
)
def test_terms_are_the_parts_and_the_whole(text, expected):
    assert terms(text) == expected.split()


def test_terms_have_every_stem_in_order_and_no_space_or_quote():
    pieces = [*"aZ19.-_/:>\"\\`$'#+ \n\u00a0\u2010猫のก", "v1", "the", "OPS-", "x" * 70]
    for seed in range(2_000):
        text = "".join(Random(seed).choices(pieces, k=12))
        remaining = iter(terms(text))
        assert all(stem in remaining for stem in stems(text)), text
        assert all(re.fullmatch(rf'[^\s"\\`]{{1,{MAX_TERM}}}', term) for term in terms(text)), text
        assert {identifier.term for identifier in find_identifiers(text)} <= set(terms(text)), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Is OPS-1412 like ops-1421 or RULE-B007?",
            {"ops-1412": "OPS-1412", "ops-1421": "ops-1421", "rule-b007": "RULE-B007"},
        ),
        ("Who fixed CVE-2024-3094?", {"cve-2024-3094": "CVE-2024-3094"}),
        ("Is v0.9.0 older than 2.1.10?", {"0.9.0": "v0.9.0", "2.1.10": "2.1.10"}),
        ("Is version 2.1 out, or v3.4?", {"2.1": "2.1", "3.4": "v3.4"}),
        ("Does PR 659 close #71, and issue 8?", {"659": "PR 659", "71": "#71", "8": "issue 8"}),
        ("Did it take 3.5 hours in 2024, or cost $1,250.50, at 10:30 or 10.30?", {}),
        ("Were 1.000.000 sold on 14.03.2024 or 2024-03-14? Call 555.123.4567.", {}),
        ("Is GPT-4 my #1 tool since COVID-19, mid-2023 or the under-18 final?", {}),
        ("Did we issue 500 refunds for 2.1.x?", {}),
    ],
)
def test_only_what_surely_is_a_ticket_or_a_version_is_an_identifier(text, expected):
    assert dict(find_identifiers(text)) == expected
