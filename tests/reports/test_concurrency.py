"""Which calls wait for a build that is under way, and which do not."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from kgstore.reports import build
from tests.reports.chats import TOPICS, watched

QUESTION = "What goes on?"


@contextmanager
def held_in_its_first_report(call):
    """Runs `call(summarizer)` on a thread. Yields a pool, that summarizer, its calls and the release."""
    started, release = threading.Event(), threading.Event()

    def hold(material):
        if not started.is_set():
            started.set()
            assert release.wait(60)

    summarizer, calls = watched("held", before=hold)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(call, summarizer)
        try:
            assert started.wait(60)
            yield pool, summarizer, calls, release
        finally:
            release.set()
        first.result()


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"since": "2024"}])
def test_overviews_that_need_the_same_reports_write_each_once(shared, view, monkeypatch, options):
    # Stored reports are shared by every `View` of the readers. Unstored ones belong to one `View`.
    second_view = view if options else shared.in_space(shared.space).view("ben")
    queued, lock_for = threading.Event(), build.lock_for

    def overview(summarizer, of=view):
        return of.overview(QUESTION, summarizer=summarizer, **options)

    with held_in_its_first_report(overview) as (pool, summarizer, calls, release):
        monkeypatch.setattr(build, "lock_for", lambda *key: queued.set() or lock_for(*key))
        second = pool.submit(overview, summarizer, second_view)
        assert queued.wait(60)
        release.set()
        assert second.result().answered
    assert sorted(calls) == sorted(TOPICS)


def test_a_build_holds_up_no_call_that_would_not_repeat_it(shared, view):
    with held_in_its_first_report(lambda summarizer: view.reports(summarizer=summarizer)) as (_, _, calls, _):
        assert view.overview(QUESTION, read_only=True).answered
        assert view.overview(QUESTION, since="2024").answered
        assert view.build_reports(dry_run=True).rebuilt == 5
        assert shared.view("ana").overview(QUESTION).answered
        assert calls == []


def test_a_report_that_is_up_to_date_is_served_while_the_others_are_built(view):
    plan = view.build_reports(dry_run=True).plan
    built = view.report(plan[0].community, summarizer=watched("held")[0])
    with held_in_its_first_report(lambda summarizer: view.reports(summarizer=summarizer)) as (
        _,
        same,
        calls,
        _,
    ):
        assert view.report(built.community, summarizer=same) == built
        assert calls == []
