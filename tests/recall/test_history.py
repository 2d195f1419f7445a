"""What is current, what is history, and when things happened."""

from datetime import UTC, date, datetime, timedelta

import pytest

from kgstore import Conversation, Settings, Turn
from kgstore.errors import InputError
from tests.chats import chat

HOME, EMPLOYER, JOB = "Where does Ana live?", "Where does Ana work?", "What is Ana's job?"
PARTNER, LIKES = "Who is Ana dating?", "What does Ana like?"
OWNER, COLOUR = "Who owns billing?", "What is Ana's favourite colour?"

# What Ana says, a month apart; a question; its answer; the values that are marked as history.
RETIRED = [
    ("I live in Berlin. | I moved to Lisbon.", HOME, "Lisbon", "Berlin"),
    ("I live in Berlin. | I live in Lisbon now.", HOME, "Lisbon", "Berlin"),
    ("I live in Berlin. | We moved to Porto last week.", HOME, "Porto", "Berlin"),
    ("I live in Berlin. | I moved from Berlin to Lisbon.", HOME, "Lisbon", "Berlin"),
    ("I live in Berlin. | I relocated to Japan.", HOME, "Japan", "Berlin"),
    ("I'm based in Oslo. | I moved to Bristol.", HOME, "Bristol", "Oslo"),
    ("I live in Berlin. | I moved to Lisbon. | I moved back to Berlin.", HOME, "Berlin", "Lisbon"),
    ("I live in Berlin. | I moved to Lisbon. | I moved to Austin.", HOME, "Austin", "Berlin Lisbon"),
    ("I live in Berlin. | I no longer live in Berlin.", HOME, None, "Berlin"),
    ("I live in Paris. | I used to live in Paris.", HOME, None, "Paris"),
    ("I live in Berlin. | I moved to Lisbon.", "Where did Ana live before?", "Berlin", "Berlin"),
    ("I live in Berlin. | I moved to Lisbon.", "Where did Ana live before Lisbon?", "Berlin", "Berlin"),
    ("I live in Berlin. | I moved to Lisbon.", "Where did Ana use to live?", "Berlin", "Berlin"),
    ("I live in Berlin. | I moved to Lisbon.", "Does Ana live in Berlin?", "no", "Berlin"),
    ("I live in Berlin. | I moved to Lisbon.", "Does Ana live in Lisbon?", "yes", ""),
    ("I live in Berlin. | I moved to Lisbon.", "Who lives in Lisbon?", "Ana", ""),
    ("I live in Berlin. | I moved to Lisbon.", "Who lives in Berlin?", None, "Berlin"),
    ("I live in Berlin. | I moved to Lisbon.", "Which city does Ana live in?", "Lisbon", "Berlin"),
    (
        "I live in Berlin. | I moved to Lisbon. | I moved to Rome.",
        "Where did Ana live before March 2024?",
        "Berlin, Lisbon",
        "Berlin",
    ),
    (
        "I live in Berlin. | I moved to Lisbon. | I moved to Rome.",
        "Where did Ana live before Lisbon?",
        "Berlin",
        "Berlin",
    ),
    ("Ben owns billing. | Priya took over billing from Ben.", OWNER, "Priya", "billing"),
    ("Ben owns the billing service. | Priya took over billing.", OWNER, "Priya", "billing service"),
    (
        "Ben owns billing. | Ben handed billing over to Priya.",
        "Who owns the billing service?",
        "Priya",
        "billing",
    ),
    ("Ben owns billing. | Priya owns billing now.", OWNER, "Priya", "billing"),
    ("Ben owns billing. | Priya owns billing.", OWNER, "Ben, Priya", ""),
    ("Ben owns billing. | Priya will take over billing.", OWNER, "Ben", ""),
    ("Ben owns billing. | Priya took over search.", OWNER, "Ben", ""),
    ("My favourite colour is blue. | Green is my new favourite colour.", COLOUR, "Green", "blue"),
    ("My favourite colour is blue. | My favourite food is pasta.", COLOUR, "blue", ""),
    ("Lena lives in Oslo. | Lena moved to Leeds.", "Where does Lena live?", "Leeds", "Oslo"),
    ("I work at Acme. | I quit Acme.", EMPLOYER, None, "Acme"),
    ("I work at Acme. | I left Acme last week.", EMPLOYER, None, "Acme"),
    ("I work at Acme. | I quit my job at Acme.", EMPLOYER, None, "Acme"),
    ("I work at Acme. | I joined Globex.", EMPLOYER, "Globex", "Acme"),
    ("I work at Acme. | I got a job at Initech.", EMPLOYER, "Initech", "Acme"),
    ("I work for Acme. | I started working at Globex.", "Who does Ana work for?", "Globex", "Acme"),
    ("I work at Acme. | I quit Acme. | I work at Acme again.", EMPLOYER, "Acme", ""),
    ("I'm a nurse. | I became a teacher.", JOB, "teacher", "nurse"),
    ("I work as a designer. | I was promoted to manager.", "What does Ana do?", "manager", "designer"),
    ("I'm dating Tom. | I broke up with Tom.", PARTNER, None, "Tom"),
    ("I'm dating Tom. | I'm dating Raj.", PARTNER, "Raj", "Tom"),
    ("I like jazz. | I like tea. | I don't like jazz any more.", LIKES, "tea", "jazz"),
    ("I love jazz. | I no longer like jazz.", "What does Ana love?", None, "jazz"),
    ("I like jazz. | I don't like jazz any more.", "Does Ana like jazz?", "no", "jazz"),
    ("I don't like olives. | I like olives now.", "Does Ana like olives?", "yes", "olives"),
    ("I play tennis. | I play chess. | I stopped playing tennis.", "What does Ana play?", "chess", "tennis"),
]
KEPT = [
    ("I live in Berlin. | I used to live in Paris.", HOME, "Berlin", "Paris"),
    ("I live in Berlin. | I lived in Paris in 2019.", HOME, "Berlin", "Paris"),
    ("I live in Berlin. | I moved to Paris in 2015.", HOME, "Berlin", "Paris"),
    ("I live in Berlin. | I might move to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I want to move to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I'm planning to move to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I'm moving to Rome next month.", HOME, "Berlin", ""),
    ("I live in Berlin. | I will move to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I'd love to live in Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | If I lived in Rome I'd eat well.", HOME, "Berlin", ""),
    ("I live in Berlin. | I visited Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I'm staying in Rome this week.", HOME, "Berlin", ""),
    ("I live in Berlin. | I didn't move to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I don't live in Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | I left Berlin this morning.", HOME, "Berlin", ""),
    ("I live in Berlin. | My sister moved to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | Lena moved to Rome.", HOME, "Berlin", ""),
    ("I live in Berlin. | Did I tell you that Tom lives in Rome?", HOME, "Berlin", ""),
    ("I live in Berlin. | I moved to the sofa.", HOME, "Berlin", ""),
    ("I live in Berlin. | We moved to Postgres.", HOME, "Berlin", ""),
    ("I live in Berlin. | I moved to Android.", HOME, "Berlin", ""),
    ("I live in Berlin. | I live in fear of spiders.", HOME, "Berlin", ""),
    ("I live in Berlin. | I live with my sister.", HOME, "Berlin", ""),
    ("I live in Berlin and Lisbon.", HOME, "Berlin, Lisbon", ""),
    ("I work at Acme. | I joined a gym.", EMPLOYER, "Acme", ""),
    ("I work at Acme. | I joined Planet Fitness.", EMPLOYER, "Acme", ""),
    ("I work at Acme. | I quit smoking.", EMPLOYER, "Acme", ""),
    ("I work at Acme. | I applied to Globex.", EMPLOYER, "Acme", ""),
    ("I work at Acme. | I might quit Acme.", EMPLOYER, "Acme", ""),
    ("I work at Acme. | I used to work at Globex.", EMPLOYER, "Acme", "Globex"),
    ("I work at Acme. | I work for Priya.", EMPLOYER, "Acme", ""),
    ("I'm a nurse. | I'm a runner.", JOB, "nurse", ""),
    ("I'm a nurse. | I want to become a doctor.", JOB, "nurse", ""),
    ("I'm dating Tom. | I had lunch with Raj.", PARTNER, "Tom", ""),
    ("I like jazz. | I like tea.", LIKES, "jazz, tea", ""),
    ("I hate olives. | I love figs. | I enjoy chess. | I like tea.", LIKES, "chess, figs, tea", ""),
    ("I love figs. | I like tea.", "What does Ana love?", "figs", ""),
    ("I love figs. | I like tea.", "Does Ana like figs?", "yes", ""),
    ("I love figs. | I like tea.", "Who likes figs?", "Ana", ""),
    ("I like jazz. | I don't like opera.", LIKES, "jazz", ""),
    ("I visited Rome. | I visited Oslo.", "Where has Ana visited?", "Oslo, Rome", ""),
    ("I visited Rome. | I didn't visit Rome last year.", "What has Ana visited?", "Rome", ""),
]


def history_in(answer):
    return sorted(
        {value.value for relation in answer.relations for value in relation.values if value.history}
    )


@pytest.mark.parametrize(("said", "question", "expected", "history"), RETIRED + KEPT)
def test_only_what_replaces_or_ends_a_value_retires_it(store, said, question, expected, history):
    store.ingest(chat("c", *(f"Ana: {text}" for text in said.split(" | ")), apart=timedelta(days=30)))
    answer = store.owner_view().ask(question)
    assert (answer.answer and ", ".join(sorted(answer.answer.split(", ")))) == expected
    assert " ".join(history_in(answer)) == history


@pytest.fixture
def moved(store):
    store.ingest(chat("team", "Ana: I live in Berlin."), readers=["ben", "ana"])
    later = datetime(2024, 6, 5, tzinfo=UTC)
    store.ingest(chat("private", "Ana: I moved to Lisbon yesterday.", start=later), readers=["ana"])
    return store


@pytest.mark.parametrize("method", ["fused", "walk"])
def test_a_move_that_ben_may_not_read_leaves_him_with_berlin(moved, other_store, method):
    other_store.ingest(chat("team", "Ana: I live in Berlin."), readers=["ben"])
    answer = moved.view("ben").ask(HOME, method=method)
    assert answer.answer == "Berlin"
    assert answer == other_store.view("ben").ask(HOME, method=method)
    for_ana = moved.view("ana").ask(HOME, method=method)
    assert (for_ana.answer, for_ana.evidence[0].conversation) == ("Lisbon", "private")


def test_forgetting_the_move_brings_berlin_back(moved):
    moved.forget(conversation="private")
    answer = moved.owner_view().ask(HOME)
    assert (answer.answer, history_in(answer)) == ("Berlin", [])


def test_at_answers_from_what_had_been_said_by_then(moved):
    view = moved.owner_view()
    assert view.ask(HOME, at=date(2024, 6, 4)).answer == "Berlin"
    assert [each.conversation for each in view.ask(HOME, at=date(2024, 6, 4)).evidence] == ["team"]
    assert view.ask(HOME, at=date(2024, 6, 5)).answer == "Lisbon"
    assert view.ask(HOME, at=date(2023, 1, 1)).evidence == ()
    assert view.ask("Where did Ana live in March 2024?").answer == "Berlin"


def test_show_has_what_is_current_and_a_timeline(moved):
    profile = moved.owner_view().show("ana")
    assert [(str(event.when), event.value, event.history) for event in profile.timeline] == [
        ("10 January 2024", "Berlin", True),
        ("4 June 2024", "Lisbon", False),
    ]


def test_turns_with_no_time_replace_each_other_only_within_a_conversation(store, other_store):
    store.ingest(chat("a", "Ana: I live in Berlin.", "Ana: I moved to Lisbon.", start=None))
    other_store.ingest(
        chat("a", "Ana: I live in Berlin.", start=None), chat("b", "Ana: I moved to Lisbon.", start=None)
    )
    assert store.owner_view().ask(HOME).answer == "Lisbon"
    assert sorted(other_store.owner_view().ask(HOME).answer.split(", ")) == ["Berlin", "Lisbon"]


def test_two_sams_have_a_home_each(store):
    said = [("U1", "I live in Berlin."), ("U2", "I moved to Lisbon.")]
    store.ingest(
        Conversation(id="c", turns=[Turn(speaker="Sam", speaker_id=who, text=text) for who, text in said])
    )
    answer = store.owner_view().ask("Where does Sam live?")
    assert sorted(
        (each.subject, each.values[0].value, each.values[0].history) for each in answer.relations
    ) == [
        ("Sam (U1)", "Berlin", False),
        ("Sam (U2)", "Lisbon", False),
    ]
    assert answer.note == "There are two people of that name: Sam (U1), Sam (U2)."


@pytest.mark.parametrize(
    ("phrase", "text", "first", "last"),
    [
        ("yesterday", "9 January 2024", "2024-01-09", "2024-01-09"),
        ("last Friday", "5 January 2024", "2024-01-05", "2024-01-05"),
        ("last week", "1 to 7 January 2024", "2024-01-01", "2024-01-07"),
        ("last month", "December 2023", "2023-12-01", "2023-12-31"),
        ("in 2019", "2019", "2019-01-01", "2019-12-31"),
    ],
)
def test_when_is_the_events_date_as_precise_as_it_is_known(store, phrase, text, first, last):
    store.ingest(chat("c", f"Ana: I adopted a greyhound {phrase}."))
    answer = store.owner_view().ask("When did Ana adopt the greyhound?").model_dump(mode="json")
    assert (answer["answer"], answer["when"]["from"], answer["when"]["to"]) == (text, first, last)


def test_a_turn_with_no_time_invents_none(store):
    store.ingest(chat("c", "Ana: I adopted a greyhound yesterday.", start=None))
    answer = store.owner_view().ask("When did Ana adopt the greyhound?")
    assert (answer.answer, answer.when, answer.sources[0].id) == ("yesterday", None, "1")
    assert answer.note == "The turn that tells of it has no date."


@pytest.mark.parametrize("method", ["fused", "walk"])
def test_a_period_in_the_question_is_preferred(store, method):
    lines = "Ben: I painted the fence.", "Ben: I ran a marathon yesterday.", "Ben: I bought a kayak."
    store.ingest(chat("c", *lines, start=datetime(2023, 3, 10, tzinfo=UTC), apart=timedelta(days=61)))
    answer = store.owner_view().ask("What did Ben do in May 2023?", method=method)
    assert (answer.guess, answer.evidence[0].id) == ("run marathon", "2")


def test_users_can_add_a_single_valued_relation(new_store, tmp_path):
    own = tmp_path / "relations.toml"
    own.write_text('[car]\nasks = ["what drive"]\nholds = ["drive"]\n', encoding="utf-8")
    store = new_store(settings=Settings(relations=own))
    store.ingest(chat("c", "Ana: I drive a Fiat.", "Ana: I drive a Volvo."))
    assert store.owner_view().ask("What does Ana drive?").answer == "Volvo"
    own.write_text("[car]\nhold = []\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"relations\.toml: car\.hold"):
        store.owner_view().ask("What does Ana drive?")
