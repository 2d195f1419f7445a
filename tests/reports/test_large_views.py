"""Views that are too large to partition after each turn, or to read whole. The limits are lowered here."""

from datetime import timedelta

import numpy as np
import pytest

from kgstore import Conversation, Turn
from kgstore.graph.read import report_turns
from kgstore.reports.communities import detection
from kgstore.reports.communities.detection import ViewCommunities
from kgstore.reports.communities.selection import TURN_ROW, within_budget
from kgstore.reports.model import Build, ReportError
from tests.chats import graph_of
from tests.reports.chats import START, as_if_large, nodes, secret, team, turn, watched


def add(store, *turns, conversation="team"):
    store.ingest(Conversation(id=conversation, turns=turns))


def said(number, speaker, text, **more):
    return Turn(id=number, speaker=speaker, text=text, at=START + timedelta(minutes=number), **more)


def led_by(view, member):
    (report,) = (report for report in view.reports() if member in report.members)
    return report


@pytest.fixture
def partitioned(monkeypatch):
    """How many turns each partition was made from."""
    sizes, partition_things = [], detection.partition_things
    monkeypatch.setattr(
        detection,
        "partition_things",
        lambda turns, *rest: sizes.append(len(turns)) or partition_things(turns, *rest),
    )
    return sizes


@pytest.fixture
def built(store, partitioned):
    with as_if_large():
        store.ingest(team(20))
        store.owner_view().build_reports()
        yield store.owner_view()


def test_new_turns_join_the_communities_that_there_are_until_a_share_of_the_view_is_new(
    store, built, partitioned, driver
):
    before = led_by(built, "jazz band")
    add(store, turn(99, "jazz band", "saxophone"))
    assert built.build_reports(dry_run=True).rebuilt == 2  # It is also the reply to the turn before it.
    assert built.build_reports() == Build(communities=5, rebuilt=2, reused=3, removed=0)
    after = led_by(built, "saxophone")
    assert (after.community, after.turns) == (before.community, before.turns + 1)
    assert "99" in [source.id for source in after.sources]

    add(store, *(turn(200 + number, "kiln", "glaze") for number in range(4)), conversation="pottery")
    assert built.build_reports() == Build(communities=6, rebuilt=1, reused=5, removed=0)
    assert led_by(built, "kiln").turns == 4
    assert built.overview("What happened?").note.startswith("From 25 turns by ")
    assert (partitioned, len(nodes(driver, store, "Report"))) == ([20], 6)

    add(store, turn(204, "kiln", "clay"), conversation="pottery")
    built.build_reports()
    assert partitioned == [20, 26]


def test_what_was_added_goes_on_an_edit_and_on_forget(store, built, partitioned, driver):
    add(store, turn(99, "jazz band", "saxophone"))
    built.build_reports()
    add(store, turn(99, "jazz band", "clarinet"))
    built.build_reports()
    assert partitioned == [20, 21]
    assert "saxophon" not in str(nodes(driver, store, "Report") + nodes(driver, store, "Partition"))
    add(store, turn(200, "kiln", "glaze"), conversation="pottery")
    built.build_reports()
    store.forget(conversation="pottery")
    assert nodes(driver, store, "Report") == nodes(driver, store, "Partition") == []


def test_a_reply_far_below_its_question_closes_it(store, built, partitioned, monkeypatch):
    monkeypatch.setattr(report_turns, "CONTEXT_TURNS", 1)
    add(store, said(100, "Ana", "Has the jazz band booked the rehearsal room for the concert?"))
    add(store, *(said(200 + number, "Ana", "The compost heap is warm.") for number in range(3)))
    assert [source.id for source in built.overview("What is still open?").sources] == ["100"]
    add(store, said(300, "Ben", "Yes, the one upstairs.", thread="100"))
    assert not built.overview("What is still open?").answered
    assert partitioned == [20]


def test_a_failed_report_is_retried_with_no_new_partition(store, partitioned):
    store.ingest(team(20))
    view = store.owner_view()
    with as_if_large():
        with pytest.raises(ReportError):
            view.build_reports(
                summarizer=watched(before=lambda material: 1 / ("jazz band" not in material.members))[0]
            )
        summarizer, calls = watched()
        view.build_reports(summarizer=summarizer)
    assert (calls, partitioned) == (["jazz band"], [20])


@pytest.mark.parametrize("forgets", [False, True])
def test_a_build_outlasts_a_turn_that_comes_but_not_one_that_goes(store, built, monkeypatch, driver, forgets):
    read = ViewCommunities.read

    def read_then_change(detected, wanted):
        communities = read(detected, wanted)
        monkeypatch.setattr(ViewCommunities, "read", read)
        if forgets:
            store.forget(conversation="pottery", turn="201")
        else:
            add(store, turn(202, "kiln", "clay"), conversation="pottery")
        return communities

    add(store, turn(200, "kiln", "glaze"), turn(201, "kiln", "zebra"), conversation="pottery")
    monkeypatch.setattr(ViewCommunities, "read", read_then_change)
    assert led_by(built, "kiln").turns == (1 if forgets else 2)
    assert ("zebra" in str(nodes(driver, store, "Partition"))) is not forgets
    assert led_by(built, "kiln").turns == (1 if forgets else 3)


def test_a_turn_that_comes_before_its_page_is_read_counts_once(store, built, monkeypatch):
    sizes = report_turns.sizes
    with monkeypatch.context() as patch:
        patch.setattr(report_turns, "sizes", lambda reads: add(store, turn(99, "jazz band")) or sizes(reads))
        built.build_reports(fresh=True)
    assert sum(report.turns for report in built.reports()) == 21


def test_a_sampled_view_counts_every_turn_and_is_the_same_in_any_space(
    store, other_store, partitioned, driver
):
    store.ingest(team(), readers="ben")
    store.ingest(secret(), readers="ana")
    other_store.ingest(team(), readers="ben")
    with as_if_large(sample=30, stretch=3, page=7, read=2):
        for space in (store, other_store):
            space.view("ben").build_reports()
            add(space, turn(99, "jazz band", "saxophone"))
        reports = store.view("ben").reports()
        assert reports == other_store.view("ben").reports()
        assert "99" in [source.id for source in led_by(store.view("ben"), "saxophone").sources]
        narrowed = store.view("ben").overview(
            "What happened?", speakers=["Ana", "Ben", "Priya"], since=START.date()
        )
    assert narrowed.note.startswith("From 41 turns by ")
    assert len(partitioned) == 3
    assert 0 < partitioned[0] < 40
    assert sum(report.turns for report in reports) == 41
    assert reports[0].lead.startswith(
        (f"2 of {reports[0].turns} turns by ", f"3 of {reports[0].turns} turns by ")
    )
    with_hidden, without_hidden = (
        [value for key, value in graph_of(driver, space).items() if key[0] == "Partition"]
        for space in (store, other_store)
    )
    assert with_hidden == without_hidden


def test_the_turns_that_a_report_reads_do_not_depend_on_how_they_were_paged():
    rng = np.random.default_rng(1)
    rows = np.zeros(6_000, dtype=TURN_ROW)
    for name, most in {"community": 3, "random": 2**32, "day": 50, "terms": 30}.items():
        rows[name] = rng.integers(most, size=len(rows))
    kept = rows[:0]
    for page in np.array_split(rows, 7):
        kept = np.concatenate([kept, page])
        kept = kept[within_budget(kept)]
    assert kept.tolist() == rows[within_budget(rows)].tolist()
    for community in range(3):
        own = kept[kept["community"] == community]
        assert 4_000 <= own["terms"].clip(10).sum() < 5_060
        assert (own["day"] == 49).sum() == ((rows["community"] == community) & (rows["day"] == 49)).sum()
