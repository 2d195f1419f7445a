"""Versions, tickets and code names match whole, in the index and in the graph's answers."""

import pytest

from kgstore.recall.understand import understand
from tests.chats import chat, corpus_of

RELEASES = chat(
    "releases",
    "Ana: Version 4.12.3 fixed the login bug.",
    "Ben: Version 4.3.12 fixed the slow export.",
    "Ana: WEB-318 is about the broken search.",
    "Ben: WEB-381 is about the missing icons.",
    "Ana: API-318 is about the rate limit.",
    "Ana: We shipped v1.8.0 with the new parser.",
    "Ben: I reviewed #274.",
    "Ben: I maintain pkg-tool.",
    "Ana: The tool needs a pkg.",
    "Ana: 昨日は黒猫を見た。",
)


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(RELEASES)
    return store.owner_view()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did version 4.12.3 fix?", "login bug"),
        ("What did version 4.3.12 fix?", "slow export"),
        ("What did v4.3.12 fix?", "slow export"),
        ("What did version 4.12.4 fix?", None),
        ("What did version 4.12 fix?", None),
        ("Did version 4.3.12 fix the login bug?", None),
        ("What is WEB-318 about?", "be about broken search"),
        ("What is API-381 about?", None),
        ("What is WEB about?", None),
        ("Who shipped 1.8.0?", "Ana"),
        ("Who shipped v1.8.0?", "Ana"),
        ("Who shipped v1.0.8?", None),
        ("What shipped in v1.8.0?", None),
        ("Who reviewed PR 274?", "Ben"),
        ("Who reviewed PR 247?", None),
        ("Who maintains pkg-tool?", "Ben"),
        ("Who maintains pkg tool?", "Ben"),
    ],
)
def test_the_graph_answers_only_of_the_identifier_asked(view, question, expected):
    answer = view.ask(question, method="walk")
    assert (answer.answer or answer.guess) == expected


def test_a_compound_that_no_turn_has_is_matched_by_its_words(store):
    store.ingest(chat("c", "Ana: I like ice cream."))
    answer = store.owner_view().ask("Does Ana like ice-cream?", method="walk", explain=True)
    assert answer.evidence[0].signals["walk"] == 1


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("4.3.12", {"4": 2, "3": 2, "12": 2, "4.3.12": 1}),
        ("1.8.0", {"1": 0, "8": 1, "0": 1, "1.8.0": 1}),
        ("API-381", {"api": 1, "381": 1, "api-381": 0}),
        ("pkg-tool", {"pkg": 2, "tool": 2, "pkg-tool": 1}),
        ("猫", {"猫": 1}),
    ],
)
def test_a_questions_terms_meet_those_of_the_turns(store, text, turns):
    store.ingest(RELEASES)
    corpus = corpus_of(store.owner_view())
    assert corpus.index.frequencies(understand(text, corpus.people, None, None).keywords) == turns
