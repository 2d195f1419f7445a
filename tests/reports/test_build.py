import pytest

from kgstore import Conversation
from kgstore.errors import InputError, NotFoundError
from kgstore.reports.model import Build, Finding, ReportError, Summarizer, Summary
from tests.algorithms.co_mentions import mentions
from tests.benchmarks.reports_growth import grow
from tests.chats import word
from tests.reports.chats import TOPICS, nodes, read, team, turn, watched


def add(store, *turns):
    store.ingest(Conversation(id="team", turns=turns))


@pytest.mark.parametrize("partition", ["leiden", "louvain", "local"])
def test_each_planted_topic_leads_its_own_report(view, partition):
    view.build_reports(partition=partition)
    reports = view.reports()
    assert sorted(report.members[0] for report in reports) == sorted(TOPICS)
    for report in reports:
        assert report.title.lower().startswith(report.members[0])
        assert set(report.members[1:]) <= set(TOPICS[report.members[0]])


def test_a_second_build_rebuilds_nothing_and_calls_no_summarizer(view):
    summarizer, calls = watched()
    assert view.build_reports(summarizer=summarizer) == Build(communities=5, rebuilt=5, reused=0, removed=0)
    assert view.build_reports(summarizer=summarizer) == Build(communities=5, rebuilt=0, reused=5, removed=0)
    assert view.build_reports(summarizer=summarizer, fresh=True).rebuilt == 0
    assert sorted(calls) == sorted(TOPICS)


def test_a_new_turn_rebuilds_its_own_report_under_the_same_id(store, driver):
    store.ingest(team())
    view = store.owner_view()
    before = {report.community: report for report in view.reports()}
    add(store, turn(99, "jazz band", "saxophone"))
    plan = view.build_reports(dry_run=True).plan
    after = {report.community: report for report in view.reports()}
    (changed,) = (community for community in after if after[community] != before[community])
    assert "saxophone" in after[changed].members
    assert [(step.community, step.state, step.reason) for step in plan if step.state != "reuse"] == [
        (changed, "rebuild", "its members changed"),
        ("overview", "wait", f"upstream not current: {changed}"),
    ]
    assert len(nodes(driver, store, "Report")) == 5


def test_one_more_turn_in_600_rebuilds_under_a_tenth_of_the_reports():
    turns = [read(number, list(map(word, things))) for number, things in enumerate(mentions(615, topics=20))]
    assert 0 < grow(turns, "leiden", fresh=False).rebuilt <= 0.1


def test_a_new_summarizer_version_rebuilds_every_report(shared, view, driver):
    view.build_reports(summarizer=watched("1")[0])
    plan = view.build_reports(summarizer=watched("2")[0], dry_run=True).plan
    assert [step.reason for step in plan[:5]] == ["the summarizer changed"] * 5
    assert view.build_reports(summarizer=watched("2")[0]).rebuilt == 5
    assert [node["summarizer"] for node in nodes(driver, shared, "Report")] == ["2"] * 5


def test_a_dry_run_stores_nothing(shared, view, driver):
    summarizer, calls = watched()
    assert view.build_reports(summarizer=summarizer, dry_run=True).rebuilt == 5
    assert calls == nodes(driver, shared, "Report") == nodes(driver, shared, "Partition") == []


def test_an_interrupted_build_goes_on_where_it_stopped(view):
    def interrupt(material):
        if len(calls) == 2:
            raise KeyboardInterrupt

    summarizer, calls = watched(before=interrupt)
    with pytest.raises(KeyboardInterrupt):
        view.build_reports(summarizer=summarizer)
    assert view.build_reports(summarizer=watched()[0]) == Build(communities=5, rebuilt=3, reused=2, removed=0)


def test_one_failed_report_does_not_lose_the_others_and_no_answer_is_given_without_it(view):
    summarizer, _ = watched(before=lambda material: 1 / ("jazz band" not in material.members))
    with pytest.raises(ReportError, match=r"1 of 5 reports .* ZeroDivisionError") as raised:
        view.overview("What goes on?", summarizer=summarizer)
    assert {report.members[0] for report in raised.value.reports} == set(TOPICS) - {"jazz band"}
    assert view.build_reports(summarizer=watched()[0]).rebuilt == 1


def test_a_summarizer_may_cite_only_the_turns_that_it_was_given(view):
    def invent(material):
        source = material.passages[0].source.model_copy(update={"conversation": "board"})
        return Summary(title="Title", findings=[Finding(text="Invented.", sources=[source])])

    with pytest.raises(ReportError, match="cited a turn that it was not given"):
        view.build_reports(summarizer=Summarizer(invent, "1"))


def test_showing_a_report_builds_only_that_one(view):
    community = view.build_reports(dry_run=True).plan[0].community
    summarizer, calls = watched()
    assert [view.report(community, summarizer=summarizer).members[0]] == calls
    with pytest.raises(NotFoundError, match='no report "nope"'):
        view.report("nope")


def test_a_resolution_stays_in_force_until_a_fresh_start(view):
    merged = view.build_reports(resolution=0.01)
    assert merged.communities == len(view.reports()) == 1
    assert view.build_reports(fresh=True).communities == 5
    assert view.build_reports(resolution=0.01).removed == 4
    with pytest.raises(InputError, match="resolution"):
        view.build_reports(resolution=0)


def test_a_report_is_linked_to_its_members_and_conversations(shared, driver):
    shared.view("ana").build_reports(resolution=0.1)
    query = """
        MATCH (report:Report {space: $space})
        RETURN COLLECT { MATCH (report)-[:ABOUT]->(named) RETURN named.name ORDER BY named.name },
               [(report)-[:DERIVED_FROM]->(conversation) | conversation.id]"""
    (record,) = driver.execute_query(query, space=shared.space).records
    assert record.values() == [["billing service", "jazz band", "layoffs", "zebra merger"], ["board"]]


def test_an_edit_reaches_the_report_and_leaves_no_name_behind(store, driver):
    view = store.owner_view()
    add(store, turn(99, "jazz band", "saxophone"))
    view.build_reports()
    add(store, turn(99, "jazz band", "clarinet"))
    assert "saxophone" not in str(nodes(driver, store, "Named"))
    assert "clarinet" in str(view.reports())
    assert "saxophon" not in str(nodes(driver, store, "Report") + nodes(driver, store, "Partition"))
