"""The walk and fused recall, on one small store."""

from datetime import timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError, NotFoundError
from tests.chats import chat

METHODS = ["fused", "walk", "pagerank"]
FRIENDS = chat(
    "friends",
    "Ana: We camped at the beach and in the mountains.",
    "Ben: I camped in the desert with my brother.",
    "Ana: I don't like cilantro. I like mangoes.",
    "Ben: Priya owns the billing service.",
    "Ana: Thanks, Ben! I gave up coffee. I gave a book to Lena.",
    "Ana: My sister Lena lives in Oslo.",
    "Ana: My kids love dinosaurs.",
    "Ben: My kids love trains.",
    "Ana: I might move to Rome.",
    "Ben: I'm doing kickboxing on Tuesdays, and it's brutal.",
    "Zoë: I adopted a greyhound. I know C++.",
    "Ben: I know C#. I have three bikes.",
    "Zoë: Mañana vamos a la playa con los niños.",
    "Ben: 我明天去北京开会。",
    apart=timedelta(hours=2),
)


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    store.ingest(FRIENDS)
    return store.owner_view()


@pytest.mark.parametrize("method", ["fused", "walk"])
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where has Ana camped?", "beach, mountains"),
        ("where did ANA go camping", "beach, mountains"),
        ("Where has Ben camped?", "desert"),
        ("Who camped in the desert?", "Ben"),
        ("What does Ana like?", "mangoes"),
        ("What doesn't Ana like?", "cilantro"),
        ("Does Ana like cilantro?", "no"),
        ("Does Ana like mango?", "yes"),
        ("Who owns the billing service?", "Priya"),
        ("What does Priya own?", "billing service"),
        ("What did Ana give up?", "coffee"),
        ("Who is Ana's sister?", "Lena"),
        ("What is Ana’s sister's name?", "Lena"),
        ("Where does Lena live?", "Oslo"),
        ("Where does Ana's sister live?", "Oslo"),
        ("What do Ana's kids love?", "dinosaurs"),
        ("What do Ben's kids love?", "trains"),
        ("Who loves a dinosaur?", "Ana's kids"),
        ("Where is Ana moving?", "might move to Rome"),
        ("What did zoe adopt?", "greyhound"),
        ("Who knows C++?", "Zoë"),
        ("How many bikes does Ben have?", "three bikes"),
    ],
)
def test_the_graph_answers(view, method, question, expected):
    answer = view.ask(question, method=method)
    assert ", ".join(sorted(answer.answer.split(", "))) == expected
    cited = {source for relation in answer.relations for value in relation.values for source in value.sources}
    assert all(value.sources for relation in answer.relations for value in relation.values)
    assert answer.sources
    assert cited >= set(answer.sources)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "question",
    [
        "What did Ben give up?",
        "What did Ana adopt?",
        "Where does Ana live?",
        "Where does Ben live?",
        "Where does Ben work?",
        "Where has Gertrude camped?",
        "When did Ana visit Tokyo?",
        "What is Ana's favourite opera?",
        "What is the capital of France?",
        "Who owns the search index?",
        "Where have I camped?",
    ],
)
def test_what_the_store_does_not_know_is_declined(view, method, question):
    answer = view.ask(question, method=method)
    assert (answer.answered, answer.answer) == (False, None)


def test_a_declined_question_still_has_the_nearest_turns(view):
    answer = view.ask("What did Ana adopt?", k=3)
    assert (answer.answered, len(answer.evidence)) == (False, 3)
    assert "11" in [each.id for each in answer.evidence]


def test_values_cite_speaker_date_and_words(view):
    answer = view.ask("Where has Ben camped?", method="walk").model_dump(mode="json")
    (relation,) = answer["relations"]
    assert (relation["subject"], relation["relation"]) == ("Ben", "camp in")
    assert relation["values"][0]["sources"] == [
        {
            "conversation": "friends",
            "id": "2",
            "speaker": "Ben",
            "at": "2024-01-10T11:00:00Z",
            "text": "I camped in the desert with my brother.",
        }
    ]


def test_i_is_whoever_me_names(view):
    assert view.ask("What did I give up?", me="Ana").answer == "coffee"
    assert view.ask("What do my kids love?", me="ben").answer == "trains"


@pytest.mark.parametrize(
    ("question", "turn"),
    [
        ("Which martial art does Ben practise?", "10"),
        ("Does anybody have a dog?", "11"),
        ("playa", "13"),
        ("北京", "14"),
    ],
)
def test_turns_are_found_by_meaning_and_in_any_language(view, question, turn):
    assert view.ask(question).evidence[0].id == turn


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "question",
    [
        *("", "   ", "?", '"', "a/b \\ AND OR NOT -x +y (z] ^2 ~ * terms:*", "🏕️🦕", "\x00\x1b[2J", "\ud800"),
        "') DETACH DELETE n //",
        pytest.param(" ".join(f"word{number}" for number in range(2_000)), id="2000 words"),
        pytest.param("Ana " + "-".join(f"Camp{number}" for number in range(2_000)), id="2000 joined"),
        pytest.param("x" * 20_000, id="one long word"),
        "What happened on 31 December 9999, or in the year 0001?",
    ],
)
def test_any_question_is_safe(view, method, question):
    answer = view.ask(question, method=method, k=3)
    assert answer.answered is False
    assert len(answer.evidence) <= 3


@pytest.mark.parametrize("method", METHODS)
def test_evidence_is_distinct_best_first_and_at_most_k(view, method):
    evidence = view.ask("Who loves dinosaurs or trains?", method=method, k=2).evidence
    assert sorted(each.id for each in evidence) == ["7", "8"]
    assert evidence[0].score >= evidence[1].score


def test_explain_accounts_for_the_score_and_names_the_edges(view):
    best = view.ask("Who owns the billing service?", explain=True).evidence[0]
    assert sum(best.signals.values()) == pytest.approx(best.score, abs=1e-4)
    assert best.edges == ("Priya -own-> billing service",)


def test_with_the_edges_deleted_the_walk_returns_nothing(store, driver):
    store.ingest(FRIENDS)
    view = store.owner_view()
    assert view.ask("Where has Ben camped?", method="walk").answer == "desert"
    driver.execute_query("MATCH (:Node {space: $space})-[edge:ASSERTS]->() DELETE edge", space=store.space)
    answer = view.ask("Where has Ben camped?", method="walk")
    assert (answer.answered, answer.relations, answer.evidence) == (False, (), ())


def test_an_assistants_guess_is_recalled_but_is_no_answer_about_the_user(store):
    turns = [
        Turn(speaker="me", text="How do I get a wine stain out of linen?"),
        Turn(
            speaker="ChatGPT",
            role="assistant",
            text="Cover the wine stain with salt. You live in Paris, I think.",
        ),
    ]
    store.ingest(Conversation(id="ai", turns=turns))
    view = store.owner_view()
    assert view.ask("Where do I live?").answered is False
    assert "ChatGPT" in [each.speaker for each in view.ask("How do I remove a wine stain?").evidence]
    assert view.stats().assertions == 0


def test_show_gives_a_names_relations_in_both_directions(view):
    profile = view.show("LENA")
    assert profile.name == "Lena"
    assert ("Lena", "live in") in [(each.subject, each.relation) for each in profile.relations]
    assert ("Ana", "sister") in [(each.subject, each.relation) for each in profile.relations]
    assert set(profile.related[:2]) == {"Ana", "Oslo"}
    with pytest.raises(NotFoundError, match="Gertrude"):
        view.show("Gertrude")


def test_bad_arguments_are_named(view):
    with pytest.raises(InputError, match='no method "magic"'):
        view.ask("Who?", method="magic")
    with pytest.raises(InputError, match="k is 0"):
        view.ask("Who?", k=0)


@pytest.mark.parametrize(
    ("said", "question", "expected"),
    [
        ("I visited a doctor.", "Is Ana a doctor?", "I visited a doctor."),
        ("I'm a doctor.", "Is Ana a doctor?", "yes"),
        ("I want a dog.", "Does Ana have a dog?", "I want a dog."),
        ("I owned a boat.", "Does Ana own a boat?", "I owned a boat."),
        ("I manage Ben.", "Does Ana manage Ben?", "yes"),
        ("I manage Ben.", "Who manages Ben?", "Ana"),
        ("I manage Ben.", "Does Ben manage Ana?", None),
        ("I manage Ben.", "Who manages Ana?", None),
        ("I manage Ben.", "Who does Ben manage?", None),
        ("I sold the car.", "Did Ana sell the car to Ben?", "I sold the car."),
        ("Tom said Priya moved to Oslo.", "Did Priya move to Oslo?", "Tom said Priya moved to Oslo."),
        ("I might move to Rome next year.", "When did Ana move to Rome?", "2025 (might move to Rome)"),
        ("We chose a blue logo.", "Which colour is the logo, red or blue?", "blue"),
        ("I play tennis. I play the piano.", "What instrument does Ana play?", "piano"),
        (
            "The service charged forty customers twice.",
            "How many customers were charged twice?",
            "forty",
        ),
        ("We shipped the maps yesterday.", "When did the maps ship?", "9 January 2024"),
        ("I maintain the mobile app.", "Who owns the mobile app?", "Ana"),
        ("The offsite is booked.", "Where is the offsite?", None),
        ("The billing service ignores duplicates.", "Who maintains the billing service?", None),
        ("Phase I starts on 3 May.", "When does Phase I start?", "3 May 2024"),
    ],
)
def test_an_answer_says_no_more_than_the_turn_does(store, said, question, expected):
    store.ingest(chat("c", f"Ana: {said}", "Ben: Good morning."))
    assert store.owner_view().ask(question).answer == expected


def test_the_day_on_which_something_was_told_is_only_a_guess_at_when_it_happened(store):
    store.ingest(chat("c", "Ana: I adopted a dog. Tomorrow I fly to Rome.", "Ben: Good morning."))
    answer = store.owner_view().ask("When did Ana adopt the dog?")
    assert (answer.answer, answer.guess, str(answer.when)) == (None, "10 January 2024", "10 January 2024")


@pytest.mark.parametrize("k", [1, 10, 30])
def test_the_walk_fills_its_evidence_with_partial_matches_after_the_whole_ones(store, k):
    said = [*(f"vase{number}" for number in range(40)), "red jug", "blue jug"]
    turns = [Turn(speaker="Ana", text=f"I sold {each}.", assertions=[("Ana", "sell", each)]) for each in said]
    store.ingest(Conversation(id="shop", turns=turns))
    answer = store.owner_view().ask("Which jug has Ana sold?", method="walk", k=k)
    assert (sorted(answer.answer.split(", ")), answer.note) == (["blue jug", "red jug"], None)
    assert ["jug" in each.text for each in answer.evidence] == [True, True, *[False] * 28][:k]


@pytest.mark.parametrize(("whose", "listed"), [("", 50), ("Ana's ", 25)], ids=["once", "from both ends"])
def test_a_set_that_was_cut_short_says_so_and_k_gives_the_rest(store, whose, listed):
    things = [f"{whose}vase{number}" for number in range(60)]
    turns = [
        Turn(speaker="Ana", text=f"I sold {each}.", assertions=[("Ana", "sell", each)]) for each in things
    ]
    store.ingest(Conversation(id="shop", turns=turns))
    cut, whole = (store.owner_view().ask("What has Ana sold?", k=k) for k in (10, 150))
    assert len(cut.answer.split(", ")) == listed
    assert cut.note == "There may be more: 50 assertions were read. Raise -k past that."
    assert (sorted(whole.answer.split(", ")), whole.note) == (sorted(things), None)


@pytest.mark.parametrize("method", ["fused", "pagerank"])
def test_the_turn_that_an_answer_came_from_is_among_the_evidence_however_few_are_asked_for(store, method):
    turns = [
        Turn(id="1", speaker="Bot", role="assistant", text="Ana's quarterly report is late because of rain."),
        Turn(id="2", speaker="Ana", text="The report is late because the printer broke.", assertions=()),
    ]
    store.ingest(Conversation(id="c", turns=turns))
    answer = store.owner_view().ask("Why is Ana's quarterly report late?", method=method, k=1)
    assert "printer" in answer.answer
    assert [each.id for each in answer.sources] == [each.id for each in answer.evidence] == ["2"]


def test_a_question_past_the_limit_is_refused_even_by_an_empty_store(store):
    with pytest.raises(InputError, match="up to 20,000 characters"):
        store.owner_view().ask("x" * 1_000_000)
