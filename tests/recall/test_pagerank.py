from datetime import UTC, date, datetime

import pytest

from kgstore.model import Conversation, Turn
from kgstore.recall.retrieve.subgraph import HUB


def note(name, text, *assertions, at=None):
    return Conversation(id=name, turns=[Turn(id="1", speaker="Ana", text=text, at=at, assertions=assertions)])


def pages(count, text, *assertions):
    turns = [Turn(id=str(n), speaker="Bo", text=text, assertions=assertions) for n in range(count)]
    return Conversation(id="pages", turns=turns)


READABLE = [
    note("refund-policy", "The refund policy is in the Blue Book.", ("refund policy", "be in", "Blue Book")),
    note("blue-book", "It gained an annex last winter.", ("Blue Book", "gain", "Annex Nine")),
    note("enterprise-exception", "Large firms get longer.", ("Annex Nine", "exempt", "large firms")),
    note("night-rota", "Kim sleeps by the phone.", ("Red Desk", "be staffed by", "Kim")),
]
PRIVATE = note(
    "private-escalation",
    "Refund policy disputes over the Blue Book go upstairs.",
    ("refund policy", "escalate to", "Red Desk"),
    ("Blue Book", "gain", "Annex Nine"),
)


def ask(view, question="What is the Refund Policy?", **options):
    return view.ask(question, method="pagerank", explain=True, **options).evidence


def by_conversation(evidence):
    return {turn.conversation: turn for turn in evidence}


@pytest.fixture(scope="module")
def policies(new_store):
    store = new_store()
    store.ingest(*READABLE, readers="ben")
    store.ingest(PRIVATE, readers="ana")
    return store


def test_an_allowed_turn_two_hops_away_is_found_and_says_how(policies):
    evidence = ask(policies.view("ben"), k=3)
    assert [turn.conversation for turn in evidence] == ["refund-policy", "blue-book", "enterprise-exception"]
    assert evidence[2].score > 0
    assert evidence[2].signals["names"] == pytest.approx(evidence[2].score, abs=1e-4)
    assert evidence[2].edges == ("mentions of Annex Nine",)


def test_no_mass_passes_through_a_hidden_turn(policies):
    found = by_conversation(ask(policies.view("ben")))
    assert "private-escalation" not in found
    assert found["night-rota"].score == 0

    found = by_conversation(ask(policies.view("ben", "ana")))
    assert found["night-rota"].score > 0
    assert found["night-rota"].edges == ("mentions of Red Desk",)


def test_hidden_turns_change_no_digit_even_where_they_would_make_a_hub(store, other_store):
    store.ingest(PRIVATE, pages(HUB + 1, "The Blue Book.", ("Blue Book", "be", "old")), readers="ana")
    store.ingest(*READABLE, readers="ben")
    other_store.ingest(*reversed(READABLE), readers="ben")

    evidence = ask(store.view("ben"))
    assert by_conversation(evidence)["enterprise-exception"].score > 0
    assert evidence == ask(other_store.view("ben"))


@pytest.mark.parametrize(("mentions", "followed"), [(HUB, True), (HUB + 1, False)])
def test_a_hub_is_not_followed(store, mentions, followed):
    store.ingest(READABLE[0], pages(mentions - 1, "Kim sleeps by the phone.", ("Blue Book", "be", "old")))
    assert (ask(store.owner_view())[1].score > 0) == followed


def test_a_name_leads_to_a_turn_that_only_spells_it_out(store):
    store.ingest(READABLE[0], note("shelf", "My Blue Book fell off the shelf."), note("sky", "A pen, blue."))
    found = by_conversation(ask(store.owner_view()))
    assert found["shelf"].edges == ("mentions of Blue Book",)
    assert found["sky"].edges == ()


def test_a_name_leads_most_to_the_turn_with_the_rest_of_the_question(store):
    store.ingest(
        note("film", "Zorblat was directed by Ines Vidal.", ("Zorblat", "be directed by", "Ines Vidal")),
        note("home", "She was born near Porto.", ("Ines Vidal", "come from", "Porto")),
        note("pets", "She keeps two cats.", ("Ines Vidal", "keep", "cats")),
    )
    found = by_conversation(ask(store.owner_view(), "Where was the one who directed Zorblat born?"))
    assert found["home"].signals["names"] > 2 * found["pets"].signals["names"] > 0


@pytest.fixture(scope="module")
def films(new_store):
    texts = {
        "film": "Zorblat is a comedy that Ines Vidal directed in 1994.",
        "director": "Ines Vidal grew up near Porto, and left at twenty.",
        **{str(n): f"The director of film number {n} was born in a small town." for n in range(12)},
    }
    store = new_store()
    store.ingest(
        *(Conversation(id=name, turns=[Turn(speaker="Bo", text=text)]) for name, text in texts.items())
    )
    return store


@pytest.mark.parametrize("method", ["pagerank", "fused", "search"])
def test_a_chain_is_followed_through_mentions_alone(films, method):
    view, question = films.owner_view(), "Where was the director of Zorblat born?"
    found = (
        view.search(question, k=3) if method == "search" else view.ask(question, method=method, k=3).evidence
    )
    assert {"film", "director"} <= {turn.conversation for turn in found}


def test_without_the_mentions_no_mass_passes(store, monkeypatch):
    monkeypatch.setattr("kgstore.language.extraction.extractor.with_ends", lambda *_: [])
    store.ingest(*READABLE)
    assert not any("names" in turn.signals for turn in ask(store.owner_view()))


def test_a_reply_is_reached_from_the_turn_before_it(store):
    texts = ["Nice weather.", "Lovely.", "Remind me of the refund policy.", "Thirty days."]
    store.ingest(Conversation(id="chat", turns=[Turn(speaker="Ana", text=t, assertions=()) for t in texts]))
    _, reply = ask(store.owner_view(), k=2)
    assert (reply.text, max(reply.signals, key=reply.signals.get)) == ("Thirty days.", "neighbours")


def test_no_mass_passes_through_a_turn_said_after_the_day_asked_about(store):
    for each, day in zip(READABLE[:3], (1, 9, 2), strict=True):
        (turn,) = each.turns
        store.ingest(note(each.id, turn.text, *turn.assertions, at=datetime(2024, 3, day, tzinfo=UTC)))
    found = by_conversation(ask(store.owner_view(), at=date(2024, 3, 5)))
    assert set(found) == {"refund-policy", "enterprise-exception"}
    assert "names" not in found["enterprise-exception"].signals


def test_a_narrow_reader_gets_k_hits_though_hidden_turns_match_better(store):
    store.ingest(*(note(f"hidden-{n}", "The refund policy.") for n in range(100)))
    store.ingest(pages(30, "I saw a heron."), readers="ben")
    evidence = ask(store.view("ben"), k=25)
    assert len({turn.id for turn in evidence}) == 25
    assert {turn.conversation for turn in evidence} == {"pages"}


def test_an_empty_view_gives_nothing(policies):
    assert ask(policies.view("nobody")) == ()


@pytest.mark.parametrize(
    ("question", "hits"),
    [
        ("", 0),
        ("🦆🦆", 0),
        ("the of and", 4),
        ('Blue" AND (Book* \\ C++ 退款政策', 4),
        (" ".join(f"Word{n}" for n in range(2000)), 4),
    ],
    ids=["empty", "emoji", "stop words", "syntax", "2000 words"],
)
def test_odd_questions_are_safe(policies, question, hits):
    assert len(ask(policies.view("ben"), question)) == hits


def test_odd_names_are_safe(store):
    names = ["🦆", "it", '"AND (*', "C++", "退款政策" * 250, "x" * 1000]
    assertions = [("refund policy", "cover", name) for name in names]
    store.ingest(note("odd", "The refund policy.", *assertions), note("code", "I write C++."))
    assert "mentions of C++" in by_conversation(ask(store.owner_view()))["code"].edges
