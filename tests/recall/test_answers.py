"""What the models answer on work chat, and what they decline."""

from datetime import timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.inference.models import Models
from kgstore.language.terms import words
from tests.chats import START, chat


def said(day, thread, speaker, text):
    return {"speaker": speaker, "text": text, "thread": thread, "at": START + timedelta(days=day)}


ENG = [
    said(
        0,
        "a",
        "Noor Haddad",
        "The nightly export crashes with `ENOSPC` on the staging box. Any idea what is wrong?",
    ),
    said(0, "b", "Kofi Mensah", "Lunch is at noon in the big kitchen."),
    said(0, "a", "Wei Chen", "@Noor which volume does it write to?"),
    said(0, "a", "Noor Haddad", "The default one."),
    said(0, "a", "Wei Chen", "Old snapshots had filled the disk. Run `prune-snapshots` and it goes through."),
    said(1, "c", "Lucia Rossi", "Do we support SAML logins?"),
    said(1, "c", "Pavel Novak", "No, SAML is not supported. Only OIDC works today."),
    said(2, "d", "Kofi Mensah", "I opened PR 659 to cache the avatar images."),
    said(3, "e", "Pavel Novak", "The Postgres migration is blocked on the security review."),
    said(9, "f", "Pavel Novak", "The Postgres migration is finished and live."),
    said(10, "g", "Lucia Rossi", "We postponed the webinar because the speaker caught the flu."),
    said(11, "h", "Wei Chen", "Version 2.1.10 fixed the clock drift."),
    said(11, "i", "Wei Chen", "Version 2.10.1 fixed the memory leak."),
]


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    turns = [Turn(id=str(number), **each) for number, each in enumerate(ENG)]
    store.ingest(Conversation(id="eng", turns=turns))
    return store.owner_view()


@pytest.mark.parametrize(
    ("question", "part", "turn"),
    [
        ("Who reported the nightly export crash?", "Noor Haddad", "0"),
        ("Who raised PR 659?", "Kofi Mensah", "7"),
        ("Do we support SAML?", "SAML is not supported.", "6"),
        (
            "Why was the webinar postponed?",
            "We postponed the webinar because the speaker caught the flu.",
            "10",
        ),
        ("What did version 2.1.10 fix?", "clock drift", "11"),
    ],
)
def test_work_questions_are_answered_in_the_words_of_the_turns_cited(view, question, part, turn):
    answer = view.ask(question)
    assert part in answer.answer
    assert turn in [each.id for each in answer.sources]
    assert set(words(answer.answer)) <= {
        word for each in answer.sources for word in words(f"{each.speaker} {each.text}")
    }
    assert 0 < answer.confidence < 1


@pytest.mark.parametrize(
    ("question", "part", "turn"),
    [
        ("How do I fix the ENOSPC crash of the nightly export?", "prune-snapshots", "4"),
        ("What is the status of the Postgres migration?", "finished and live", "9"),
        ("Is the Postgres migration done?", "finished and live", "9"),
    ],
)
def test_what_is_not_sure_is_a_guess_from_one_of_the_best_turns(view, question, part, turn):
    answer = view.ask(question)
    assert (answer.answered, answer.answer, answer.sources) == (False, None, ())
    assert part in answer.guess
    assert turn in [each.id for each in answer.evidence[:2]]


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("What did version 2.10.2 fix?", 'No turn mentions "2.10.2".'),
        ("Who raised PR 695?", 'No turn mentions "PR 695".'),
        ("How much does the office rent cost?", None),
        ("Do we support LDAP?", 'No turn mentions "LDAP".'),
        ("Who designed the logo?", None),
    ],
)
def test_what_nobody_said_is_declined_with_a_true_reason_or_none(view, question, note):
    answer = view.ask(question)
    assert (answer.answer, answer.sources, answer.note) == (None, (), note)
    assert answer.confidence < 0.37
    assert answer.evidence


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("I didnt buy the boat.", "What did Ana buy?", "I didnt buy the boat."),
        (
            "La factura de AWS subió por los logs.",
            "Why did the AWS bill go up?",
            "La factura de AWS subió por los logs.",
        ),
        ("?", "What failed?", None),
        ("No, Oracle is not supported.", "oracle license cost", None),
        ("I have three bikes.", "How many cars does Ana have?", None),
        ("数据库每天凌晨三点自动备份。", "数据库什么时候备份？", "数据库每天凌晨三点自动备份。"),
        (
            "La reunión de ventas es el martes.",
            "¿Cuándo es la reunión?",
            "La reunión de ventas es el martes.",
        ),
    ],
)
def test_one_turn_is_quoted_whole_or_not_at_all(store, text, question, expected):
    store.ingest(chat("c", f"Ana: {text}", "Ben: Good morning."))
    assert store.owner_view().ask(question).answer == expected


def test_a_han_word_comes_before_a_longer_one_that_holds_it(store):
    store.ingest(chat("c", "Ana: 我下周要去成都出差，顺便看看大熊猫。", "Ben: うちの猫の名前はモチです。"))
    assert store.owner_view().ask("猫").evidence[0].speaker == "Ben"


def test_a_conversation_can_be_asked_by_its_title(store):
    for key, title, day in (("1", "Falcon kickoff", "Monday"), ("2", "Heron kickoff", "Thursday")):
        store.ingest(chat(key, f"Ana: The weekly demo is held every {day}.", "Ben: Fine by me.", title=title))
    for title, key in (("Falcon", "1"), ("Heron", "2")):
        answer = store.owner_view().ask(f"In the {title} kickoff, what was said about the demo?")
        assert (answer.evidence[0].conversation, answer.note) == (key, None)


def test_what_happened_in_a_period_keeps_to_it(view):
    answer = view.ask("What happened on 20 January 2024?")
    assert [each.id for each in answer.evidence] == ["10"]
    assert "webinar" in answer.answer


def test_no_model_is_needed_where_the_graph_answers_or_for_a_search(store, monkeypatch):
    store.ingest(
        chat("c", "Ana: I live in Berlin. I love mangoes.", "Ana: I moved to Lisbon.", "Ben: I like trains.")
    )
    monkeypatch.delattr(Models, "answering")
    view = store.owner_view()
    assert [view.ask(each).answer for each in ("Where does Ana live?", "What does Ana like?")] == [
        "Lisbon",
        "mangoes",
    ]
    assert view.search("railways")[0].speaker == "Ben"


@pytest.mark.parametrize("text", ["Who owns billing?", "Does anyone know who owns billing? I need a review."])
def test_whoever_asked_the_same_is_not_the_answer(store, text):
    store.ingest(chat("c", f"Ana: {text}"))
    assert store.owner_view().ask("Who owns billing?").answer is None


def test_a_conversation_is_summarized_by_what_tells_most(store):
    lines = "Ana: We will ship offline maps before the summer release.", "Ben: Yeah, will do.", "Ben: Mm-hmm."
    store.ingest(
        chat("1", *lines, title="Roadmap planning"), chat("2", "Ana: The printer on floor two jams daily.")
    )
    answer = store.owner_view().ask("Summarize roadmap planning")
    assert answer.answer == "We will ship offline maps before the summer release."


@pytest.mark.parametrize(
    "question",
    [
        "Is there a login that I can use besides SAML?",
        "I get ENOSPC in the nightly export. Which command do I run?",
        "What is the ETA of the Postgres migration?",
    ],
)
def test_no_false_reason_is_given_for_anybodys_i_or_for_shorthand(view, question):
    assert view.ask(question).note is None


@pytest.mark.parametrize(
    "text",
    [
        "Make this email from my landlord shorter:\n\nDear tenant,\nI work at Iberdrola now.\nRegards, Paco",
        "Translate into French: I work at Iberdrola.",
        "Write a cover letter that says I work at Iberdrola.",
        "Let's role-play. I work at Iberdrola.",
        "~~I work at Iberdrola.~~ Wrong chat.",
    ],
)
def test_borrowed_words_answer_nothing_about_the_speaker(store, text):
    store.ingest(chat("c", "Ida: I live in Oslo.", f"Ida: {text}"))
    assert "Iberdrola" not in (store.owner_view().ask("Where does Ida work?").answer or "")


def test_a_home_is_no_employer_and_an_employer_no_home(store):
    store.ingest(chat("c", "Nils: I live in Tromso. Who has a ladder?", "Uma: I work at Northwind."))
    ask = store.owner_view().ask
    assert [ask(f"Where does {who}?").answer for who in ("Nils work", "Uma live", "Uma work")] == [
        None,
        None,
        "Northwind",
    ]
