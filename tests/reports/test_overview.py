from importlib.resources import files
from types import SimpleNamespace

import pytest

from kgstore import Conversation, Turn
from kgstore.model import Evidence
from kgstore.reports.briefs.extractive import EXTRACTIVE
from kgstore.reports.model import Finding, Part, Summarizer
from kgstore.reports.overview.drift import follow_up
from tests.reports.chats import TOPICS, team, turn

BROAD = "What has the team been working on?"


@pytest.fixture(scope="module")
def demo(new_store):
    store = new_store()
    with (files("kgstore.cli") / "data" / "demo.jsonl").open("rb") as chat:
        store.ingest(chat)
    return store.owner_view()


@pytest.mark.parametrize("method", ["map-reduce", "drift"])
def test_an_overview_names_every_planted_topic_and_cites_reports_and_turns(view, method):
    overview = view.overview(BROAD, method=method)
    assert [topic for topic in TOPICS if topic in overview.answer] == list(TOPICS)
    assert {report.community for report in overview.reports} == {
        report.community for report in view.reports()
    }
    assert overview.answer.count("[team ") == len(overview.sources) >= 8
    assert ("What about jazz band?" in overview.searches) == (method == "drift")


def test_a_report_reads_as_a_brief(demo):
    (report,) = (report for report in demo.reports() if report.title.startswith("Billing service"))
    lines = report.text.splitlines()
    assert (
        '- Priya, 2024-03-12: "The billing service charged forty customers twice yesterday." [team 8]'
        in lines
    )
    assert not {"Ana", "Ben", "Priya", "Tomas"} & {
        name for report in demo.reports() for name in report.members
    }


@pytest.mark.parametrize(
    ("question", "title"),
    [("What went wrong with the maps?", "offline maps"), ("What food do people like?", "restaurant")],
)
def test_the_report_nearest_in_words_or_in_meaning_comes_first(demo, question, title):
    assert title in demo.overview(question).reports[0].title.lower()


def test_an_overview_says_when_no_report_bears_on_the_question(demo, store):
    overview = demo.overview("What about quantum chromodynamics?")
    assert (overview.answered, overview.answer, len(overview.reports)) == (False, None, 5)
    assert store.owner_view().overview(BROAD).note == "There is nothing to report on yet."


def test_an_overview_waits_for_the_report_that_it_depends_on(store):
    store.ingest(Conversation(id="team", turns=[turn(1, "jazz band", "drum kit")]))
    view = store.owner_view()
    view.build_reports()
    store.ingest(Conversation(id="team", turns=[turn(99, "jazz band", "saxophone")]))
    assert "the saxophone" in view.overview("Any news of the saxophone?").answer


def test_a_callers_map_reads_at_most_the_limit_and_its_reduce_runs_once_without_the_empty(view):
    first, second, third, *_ = view.reports()
    mapped, reduced = [], []

    def map_step(question, report):
        mapped.append(report)
        return None if report == second else Finding(text=report.members[0], sources=report.sources[:1])

    def reduce_step(question, parts):
        reduced.append(question)
        return Finding(text=" + ".join(part.text for part in parts))

    overview = view.overview(BROAD, limit=3, map=map_step, reduce=reduce_step)
    assert (mapped, reduced) == ([first, second, third], [BROAD])
    assert overview.answer == f"{first.members[0]} + {third.members[0]}"
    assert (overview.exhausted, overview.note) == (True, "The best 3 of 5 reports were read.")


@pytest.mark.parametrize(("brought_up", "searches"), [(1, 3 * 3), (2, 20)])
def test_drift_asks_nothing_twice_and_stops_at_its_depth_or_its_budget(brought_up, searches):
    def further(search):
        return [BROAD.upper(), "a", *(f"{search} {number}" for number in range(brought_up))]

    guide = SimpleNamespace(
        first_questions=lambda part: ["a", "A", part.title],
        read=lambda search, turns, community: ([], further(search)),
    )
    hits = [Evidence(conversation="c", id="1", speaker="Ana", at=None, text="-", score=1)]
    primer = [Part(text="-", community="-", title=title) for title in ("first", "second")]
    drift = follow_up(BROAD, primer, guide, lambda search: hits)
    assert len(drift.searches) == len({search.lower() for search in drift.searches}) == searches
    assert drift.exhausted


def test_a_single_turn_with_no_time_gets_a_report(store):
    said = Turn(speaker="Ana", text="Look!", assertions=[("Ana", "visit", "Bank of England")])
    store.ingest(Conversation(turns=[said], id="c"))
    (report,) = store.owner_view().reports()
    assert report.text.splitlines()[:2] == ["Bank of England", "1 turn by Ana."]
    assert [source.text for source in report.sources] == ["Look!"]


def test_a_read_only_overview_builds_each_missing_report_once(view):
    written = []
    counting = Summarizer(
        lambda material: written.append(material) or EXTRACTIVE.summarize(material), "counting"
    )
    view.report(view.reports()[0].community, summarizer=counting)
    first, second = (view.overview("What goes on?", summarizer=counting, read_only=True) for _ in range(2))
    assert len(written) == 5
    assert first == second == view.overview("What goes on?", summarizer=counting)
    assert len(written) == 5 + 4


def test_a_read_only_overview_does_not_cite_a_turn_that_is_forgotten_while_it_builds(store):
    store.ingest(team())
    view = store.owner_view()
    cited = view.overview("What goes on?", read_only=True).sources[0]
    going = [cited]

    def forgetting(material):
        if going:
            store.forget(conversation="team", turn=going.pop().id)
        return EXTRACTIVE.summarize(material)

    overview = view.overview("What goes on?", summarizer=Summarizer(forgetting, "1"), read_only=True)
    assert cited not in overview.sources
    assert overview == view.overview("What goes on?")
