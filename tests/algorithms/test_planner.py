from dataclasses import replace

import pytest

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.planner import Artifact, Decision, State, plan, receipt_for

REPORT = Artifact("report", "v1", sources=("chat",))
DIGEST = Artifact("digest", "v1", upstream=("report",))
ANSWER = Artifact("answer", "v1", upstream=("digest",))
CHAIN = [ANSWER, DIGEST, REPORT]
EDITED = [ANSWER, DIGEST, replace(REPORT, fingerprint="v2")]


def build(wanted, receipts, output):
    """Bring `receipts` up to date, with `output` from every build, and return the keys that were built."""
    artifacts, built = {artifact.key: artifact for artifact in wanted}, []
    while due := [key for key, d in plan(wanted, receipts, sources=["chat"]).items() if d.state == "rebuild"]:
        receipts.update({key: receipt_for(artifacts[key], output, receipts) for key in due})
        built += due
    return built


@pytest.fixture
def receipts():
    stored = {}
    build(CHAIN, stored, "first")
    return stored


def test_an_artifact_waits_for_its_upstream():
    assert list(plan(CHAIN, {}, sources=["chat"]).items()) == [
        ("report", Decision(State.REBUILD, "not built yet")),
        ("digest", Decision(State.WAIT, "upstream not current: report")),
        ("answer", Decision(State.WAIT, "upstream not current: digest")),
    ]


def test_a_second_build_reuses_everything(receipts):
    assert set(plan(CHAIN, receipts, sources=["chat"]).values()) == {Decision(State.REUSE, "up to date")}


def test_a_changed_output_rebuilds_everything_downstream(receipts):
    assert plan(EDITED, receipts, sources=["chat"])["report"] == Decision(State.REBUILD, "its inputs changed")
    assert build(EDITED, receipts, "second") == ["report", "digest", "answer"]


def test_an_identical_output_stops_the_invalidation(receipts):
    assert build(EDITED, receipts, "first") == ["report"]


def test_an_interrupted_build_goes_on_where_it_stopped(receipts):
    receipts["report"] = receipt_for(EDITED[-1], "second", receipts)
    assert plan(EDITED, receipts, sources=["chat"])["digest"].reason == "upstream changed: report"
    assert build(EDITED, receipts, "second") == ["digest", "answer"]


def test_a_missing_source_blocks_even_an_artifact_with_an_output(receipts):
    decisions = plan(CHAIN, receipts, sources=[])
    assert decisions["report"] == Decision(State.BLOCKED, "source missing: chat")
    assert decisions["digest"].state == decisions["answer"].state == State.WAIT


def test_the_old_receipt_of_an_unwanted_upstream_is_not_trusted(receipts):
    assert plan([DIGEST], receipts) == {"digest": Decision(State.BLOCKED, "upstream not in the plan: report")}


@pytest.mark.parametrize(("upstream", "named"), [((), "digest"), (("digest", "report"), "report")])
def test_gaining_or_losing_an_upstream_is_a_change(receipts, upstream, named):
    decisions = plan([REPORT, DIGEST, replace(ANSWER, upstream=upstream)], receipts, sources=["chat"])
    assert decisions["answer"] == Decision(State.REBUILD, f"upstream changed: {named}")


def test_thousands_of_artifacts_give_a_short_reason_and_one_order():
    chain = [Artifact(f"r{i:04}", "v1", upstream=(f"r{i - 1:04}",) if i else ()) for i in range(3000)]
    wanted = [*chain, Artifact("all", "v1", upstream=tuple(artifact.key for artifact in chain))]
    decisions = plan(wanted, {})
    assert decisions["all"].reason == "upstream not current: r0000, r0001, r0002 and 2997 more"
    assert list(decisions) == list(plan(reversed(wanted), {})) == [artifact.key for artifact in wanted]


def test_a_cycle_is_refused_and_shown():
    with pytest.raises(ArgumentError, match="answer -> report -> digest -> answer"):
        plan([ANSWER, DIGEST, replace(REPORT, upstream=("answer",))], {})


def test_one_key_cannot_name_two_artifacts():
    assert list(plan([REPORT, REPORT], {})) == ["report"]
    with pytest.raises(ArgumentError, match="the key report"):
        plan(CHAIN + EDITED, {})


def test_there_is_no_receipt_before_those_of_the_upstream():
    with pytest.raises(ArgumentError, match="digest cannot be built before report"):
        receipt_for(DIGEST, "output", {})
