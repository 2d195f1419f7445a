"""A filtered view reads as a store that holds only the turns which the filter admits."""

from datetime import UTC, date, datetime, timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.errors import InputError, NotFoundError
from kgstore.graph.keys import name_hash
from kgstore.index import Anchor, WalkQuery
from kgstore.language.days import Days
from kgstore.recall.ask import METHODS
from kgstore.recall.citations import sources_in
from kgstore.recall.filters import days_of
from kgstore.recall.show import assertions_of
from tests.chats import START, chat, corpus_of, graph_of

PLACES = ["beach", "lake", "forest", "desert", "valley", "island"]
TURNS = [
    Turn(
        id=str(number),
        speaker=["Ana", "Ben"][number % 2],
        text=f"Cy camped at the {place}.",
        at=START + timedelta(days=number) if number else None,
    )
    for number, place in enumerate(PLACES)
]


@pytest.fixture(scope="module")
def camping(new_store):
    store = new_store()
    store.ingest(
        Conversation(id="a", title="Camping", turns=TURNS),
        chat("b", "Ana: Cy camped at the cave."),
        readers="ben",
    )
    store.ingest(chat("hidden", "Zed: Cy camped at the volcano."))
    return store


FILTERS = [
    ({"conversations": "b"}, ["cave"]),
    ({"conversations": ["#CAMPING"], "speakers": "ben"}, ["lake", "desert", "island"]),
    ({"since": date(2024, 1, 14)}, ["valley", "island"]),
    ({"since": "2024", "until": "12 January 2024", "speakers": ["Ana"]}, ["forest", "cave"]),
]


@pytest.mark.parametrize(("filters", "places"), FILTERS)
def test_only_what_the_filter_admits_is_counted_found_or_cited(camping, filters, places):
    view, texts = camping.view("ben"), sorted(f"Cy camped at the {each}." for each in places)
    for method in METHODS:
        answer = view.ask("Where has Cy camped?", method=method, **filters)
        assert sorted(answer.answer.split(", ")) == sorted(places)
        assert sorted(each.text for each in answer.evidence) == texts
    assert sorted(each.text for each in view.search("camped", k=len(places), **filters)) == texts
    assert {each.text for each in sources_in(view.show("Cy", limit=len(places), **filters))} == set(texts)
    corpus = view._corpus(**filters)
    assert corpus.totals.turns == corpus.index.frequencies(["camp"])["camp"] == len(places)


@pytest.mark.parametrize(("filters", "places"), FILTERS)
def test_a_narrowed_overview_cites_only_those_turns_and_leaves_the_stored_reports_alone(
    camping, driver, filters, places
):
    view = camping.view("ben")
    view.build_reports()
    before = graph_of(driver, camping)
    for method in ("map-reduce", "drift"):
        cited = view.overview("What are the main themes?", method=method, **filters).sources
        assert {each.text for each in cited} == {f"Cy camped at the {each}." for each in places}
        assert all(each.title == {"a": "Camping"}.get(each.conversation) for each in cited)
    assert graph_of(driver, camping) == before


@pytest.mark.parametrize(
    ("filters", "error", "message"),
    [
        ({"conversations": ["b", "hidden"]}, NotFoundError, 'There is no conversation "hidden"'),
        ({"speakers": "Zed"}, NotFoundError, 'There is no speaker "Zed"'),
        ({"speakers": "?"}, NotFoundError, "There is no speaker"),
        ({"since": "soon"}, InputError, "Write a date"),
        ({"since": "2025", "until": "2024"}, InputError, "Swap them"),
        ({"speaker": "Ana"}, TypeError, "unexpected keyword argument 'speaker'"),
    ],
)
def test_a_filter_that_names_nothing_is_an_error(camping, filters, error, message):
    with pytest.raises(error, match=message):
        camping.view("ben").search("camped", **filters)


@pytest.mark.parametrize(
    "filters", [{"conversations": []}, {"speakers": []}, {"speakers": "Ben", "since": "2030"}]
)
def test_a_filter_that_admits_nothing_finds_nothing(camping, filters):
    view = camping.view("ben")
    assert view.search("camped", **filters) == ()
    assert not view.overview("What are the main themes?", **filters).answered


def test_a_speaker_is_known_by_id_by_a_part_of_their_name_and_under_their_other_names(store):
    speaker_refs = [("Sam Lee", "U1"), ("sammy", "U1"), ("Sam", "U2"), ("Ana Ruiz", None)]
    store.ingest(
        Conversation(
            id="c", turns=[Turn(speaker=name, speaker_id=id, text="Tea.") for name, id in speaker_refs]
        )
    )
    for name, found in {
        "U1": {"Sam Lee", "sammy"},
        "SAMMY": {"Sam Lee", "sammy"},
        "Sam": {"Sam"},
        "Ruiz": {"Ana Ruiz"},
    }.items():
        assert {each.speaker for each in store.owner_view().search("tea", speakers=name)} == found


@pytest.mark.parametrize(
    "command",
    [
        ("ask", "Where has Cy camped?"),
        ("search", "camped"),
        ("show", "Cy"),
        ("overview", "What are the main themes?"),
    ],
)
def test_the_commands_take_the_filters(camping, run, command):
    filters = ["--conversation", "camping", "--speaker", "Ben", "--since", "2024-01", "--until", "2024-01-13"]
    code, out, _ = run(*command, *filters, "--as", "ben", "--space", camping.space)
    assert code == 0
    assert [each for each in [*PLACES, "cave"] if each in out] == ["lake", "desert"]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("9999", "9999-01-01 9999-12-31"),
        ("2024-02", "2024-02-01 2024-02-29"),
        ("0001-01-01", "0001-01-01 0001-01-01"),
        (" Fri, 1 Mar 2024", "2024-03-01 2024-03-01"),
        ("March 2024", "2024-03-01 2024-03-31"),
    ],
)
def test_a_date_stands_for_all_its_days(text, days):
    assert f"{days_of(text).start} {days_of(text).end}" == days


@pytest.mark.parametrize(
    "text",
    [
        "2024-13",
        "2024-00",
        "2023-02-29",
        "0000",
        "yesterday",
        "",
        "before March 2024",
        "noon on 1 March 2024",
    ],
)
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError, match="Write a date"):
        days_of(text)


@pytest.mark.parametrize("name", ["since", "until", "at"])
@pytest.mark.parametrize(
    "moment",
    [
        datetime.fromisoformat("2024-01-12T11:00"),
        datetime(2024, 1, 12, tzinfo=UTC),
        "2024-01-12T11:00:00Z",
        "2024-01-12T11",
        "11:00 12 January 2024",
        "3pm on 12 January 2024",
    ],
)
def test_a_time_of_day_is_refused_and_not_dropped(camping, run, name, moment):
    with pytest.raises(InputError, match="has a time of day"):
        camping.view("ben").search("camped", **{name: moment})
    code, _, message = run("search", "camped", f"--{name}", moment, "--space", camping.space)
    assert (code, f"--{name}" in message, "has a time of day" in message) == (2, True, True)


def test_a_period_may_start_at_local_midnight_but_not_end_there(camping):
    view, midnight = camping.view("ben"), datetime.fromisoformat("2024-01-13")
    found = view.search("camped", since=midnight.date())
    assert 0 < len(found) < len(view.search("camped"))
    assert view.search("camped", since=midnight) == view.search("camped", since="2024-01-13T00:00") == found
    with pytest.raises(InputError, match="has a time of day"):
        view.search("camped", until=midnight)


def test_the_index_and_the_stored_edges_agree_on_what_falls_in_a_period(store):
    texts = ["I camped at the beach.", "I camped at the lake yesterday.", "I camped at the cave in 2019."]
    store.ingest(chat("c", *(f"Ana: {text}" for text in texts)))
    corpus = corpus_of(store.owner_view())
    edges = {edge.key: edge for edge in assertions_of(corpus, {"Ana"}, 10)}
    seen = set()
    for first in [date(2019, 6, 1), *(date(2024, 1, day) for day in range(1, 14))]:
        days = Days(first, first)
        query = WalkQuery({name_hash("Ana"): Anchor("Ana", ["ana"], [], 0)}, {}, [], [], days)
        for hit in corpus.index.assertions.reach(query, 0, 10):
            (support,) = edges[hit.key].supports
            assert hit.is_timely == days.hold(support.when, support.at)
            seen.add((support.value, hit.is_timely))
    assert len(seen) == 2 * len(texts)
