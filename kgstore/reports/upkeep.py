"""Brings a view's reports up to date, at the cost of what has changed."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, get_args

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from kgstore.algorithms.partitions import check_resolution
from kgstore.algorithms.planner import Artifact, Decision, Receipt, State, plan
from kgstore.errors import InputError, KgstoreError, NotFoundError
from kgstore.graph.keys import digest
from kgstore.graph.read.report_turns import OvertakenError, missing_turns
from kgstore.graph.read.view import ViewReads
from kgstore.graph.reports import (
    NewReport,
    Record,
    ReportStore,
    StoredPartition,
    StoredReport,
    packed,
)
from kgstore.model import well_formed
from kgstore.progress import Progress
from kgstore.reports.brief import BRIEF
from kgstore.reports.citing import with_excerpts
from kgstore.reports.communities import Community
from kgstore.reports.layout import Before
from kgstore.reports.model import (
    Build,
    Material,
    PartitionMethod,
    PlanStep,
    RefusalError,
    ReplyError,
    Report,
    ReportError,
    Summarizer,
    Summary,
    cited,
)
from kgstore.reports.outline import Outline
from kgstore.reports.survey import Survey, afresh, extended
from kgstore.reports.threads import finishing, lock_for
from kgstore.timing import timed

GRAPH_VERSION = 4
"""Raise it when things, their graph or their partition are found or stored in another way."""

_ANSWER = "overview"
_ATTEMPTS = 8
_FALLBACK_NOTE = (
    "The language model refused these turns or gave no usable reply, so this was written without it."
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """What is wanted. A method or resolution that is left out stays as the view last had it."""

    method: PartitionMethod | None = None
    resolution: float | None = None
    fresh: bool = False
    dry_run: bool = False
    only: str | None = None
    """The id of the one community whose report is needed."""
    report_store: Callable[[ViewReads], ReportStore] = ReportStore
    """Where reports are found and kept."""
    retry_fallbacks: bool = False
    """Asks the model again for the reports that were written without it. An unusable reply then fails."""

    def __post_init__(self) -> None:
        if self.method not in (None, *(methods := get_args(PartitionMethod))):
            raise InputError(f'There is no partition "{self.method}". Choose one of {", ".join(methods)}.')
        if self.resolution is not None:
            check_resolution(self.resolution)


class Current(NamedTuple):
    build: Build
    reports: list[Report]
    """Largest first."""
    outline: Outline


@retry(retry=retry_if_exception_type(OvertakenError), stop=stop_after_attempt(_ATTEMPTS), reraise=True)
def current_reports(
    open_view: Callable[[], ViewReads], summarizer: Summarizer, request: Request, progress: Progress
) -> Current:
    """Builds what is needed.

    Builds of one view take turns: side by side, they would write the same reports and make each other
    begin again. A call that has nothing to write does not wait.
    """
    reads = open_view()
    upkeep = _Upkeep(reads, summarizer, request, progress)
    if request.dry_run or upkeep.current_partition():
        current = upkeep.run()
    else:
        with lock_for(request.report_store(reads).target):
            reads = open_view()  # The build that this one waited for may have done the work.
            current = _Upkeep(reads, summarizer, request, progress).run()
    build, reports, _ = current
    # A build can take minutes, and a revoke in that time must hold for what it returns.
    may_shrink = build.rebuilt and reads.readers is not None
    if may_shrink and not set(reads.conversations) <= set(open_view().conversations):
        raise OvertakenError
    if build.failures:
        raise ReportError(build, reports)
    return current


class _Upkeep:
    def __init__(
        self, reads: ViewReads, summarizer: Summarizer, request: Request, progress: Progress
    ) -> None:
        missing = missing_turns(reads)
        self._missing = {key: turns for key, turns in missing.items() if turns is not None}
        if gone := missing.keys() - self._missing.keys():
            reads = reads.within(set(reads.conversations) - gone)
        self._reads, self._summarizer, self._request, self._progress = reads, summarizer, request, progress
        self._report_store = request.report_store(reads)
        self._previous = previous = None if request.fresh else self._report_store.partition()
        self._last_keys = _report_keys(previous) if previous else {}
        self._method = request.method or (previous.method if previous else "leiden")
        self._resolution = float(request.resolution or (previous.resolution if previous else 1))
        self._recipe = summarizer.version, summarizer.configuration
        self._stored: dict[str, StoredReport] = {}
        """Stored reports, by key."""
        self._retried: set[str] = set()
        """The keys of the stored fallbacks that are to be written again, and so count as missing."""
        self._load(self._last_keys.values())
        self._communities: dict[str, Community] = {}
        """Those that have been read, by id. The others have the reports that they had."""

    def current_partition(self) -> StoredPartition | None:
        """The stored one, if it is up to date and the reports that are needed are built."""
        partition, only = self._previous, self._request.only
        built = all(key in self._stored for each, key in self._last_keys.items() if only in (None, each))
        is_current = partition and built and partition.revision == self._revision(self._reads.revisions)
        return partition if is_current else None

    def run(self) -> Current:
        partition, only = self.current_partition() or self._update(), self._request.only
        keys = _report_keys(partition)
        if only is not None and only not in keys:
            raise NotFoundError(f'There is no report "{only}". `kgstore reports list` shows their ids.')
        needed = list(keys) if only is None else [only]
        decisions = self._plan(partition, needed)
        stale = [each for each in needed if decisions[each].state is State.REBUILD]
        failures: list[str] = []
        if not self._request.dry_run:
            failures = self._rebuild([self._communities[each] for each in stale])
            # After a failure the old reports stay: they are current again if a mistyped setting is put right.
            if not failures:
                self._report_store.release()
            if stale and missing_turns(self._reads) != self._missing:
                raise OvertakenError
        reports = [self._report(each, one) for each in needed if (one := self._stored.get(keys[each]))]
        build = Build(
            communities=len(keys),
            rebuilt=len(stale) - len(failures),
            reused=len(needed) - len(stale),
            removed=len(self._last_keys.keys() - keys.keys()),
            failures=tuple(failures),
            refused=tuple(report.community for report in reports if report.note),
            plan=self._steps(keys, decisions) if self._request.dry_run else (),
        )
        return Current(build, reports, Outline.model_validate_json(partition.outline))

    def _load(self, keys: Iterable[str]) -> None:
        for key, report in self._report_store.reports(keys).items():
            if self._request.retry_fallbacks and self._is_fallback(report):
                self._retried.add(key)
            else:
                self._stored[key] = report

    def _is_fallback(self, report: StoredReport) -> bool:
        """A fallback has the key of the report that was wanted, and the name of the brief that wrote it."""
        wanted = self._report_key(report.membership_revision, report.source_revision)
        return report.key == wanted and report.summarizer != self._summarizer.version

    def _revision(self, revisions: Mapping[str, str]) -> str:
        # Keys are written without their space, as `packed` writes them.
        missing = [(key.removeprefix(self._reads.keys.space), turns) for key, turns in self._missing.items()]
        settings = self._method, self._resolution, self._recipe
        return digest(GRAPH_VERSION, packed(revisions).hex(), *settings, *missing)

    def _update(self) -> StoredPartition:
        """Brings the partition up to date, and reads the communities that need a report."""
        with self._progress("Finding communities", None), timed(_log, "find communities"):
            last = self._report_store.record(self._previous) if self._previous else None
            survey, keys = self._survey(last)
            allotment = survey.allotment
            reported = allotment.reported()
            self._communities = survey.communities([each for each in reported if each not in keys])
            keys |= {each: self._key(community) for each, community in self._communities.items()}
        partition = StoredPartition(
            self._revision(self._reads.revisions),
            self._method,
            self._resolution,
            allotment.outline(survey.subjects).model_dump_json(),
            reported,
            [keys[each] for each in reported],
        )
        self._load(key for key in partition.reports if key not in self._stored)
        if not self._request.dry_run:
            record = Record(partition, allotment.ledger(), self._reads.revisions)
            self._report_store.keep_partition(record, last, survey.turns.values())
        return partition

    def _survey(self, last: Record | None) -> tuple[Survey, dict[str, str]]:
        """With the keys of the reports that are known to be as they were, by id."""
        if not last:
            return afresh(self._reads, Before(), self._method, self._resolution), {}
        partition, ledger, revisions = last
        if partition.revision == self._revision(revisions):  # Nothing but the conversations has changed.
            subjects = Outline.model_validate_json(partition.outline).subjects
            if survey := extended(self._reads, ledger, revisions, subjects):
                touched, only = survey.allotment.touched, self._request.only
                return survey, {
                    each: key
                    for each, key in self._last_keys.items()
                    if each not in touched and (key in self._stored or only not in (None, each))
                }
        is_alike = (partition.method, partition.resolution) == (self._method, self._resolution)
        before = Before(
            dict(zip(ledger.members, ledger.communities, strict=True)),
            dict(zip(ledger.members, ledger.signatures, strict=True)) if is_alike else {},
        )
        return afresh(self._reads, before, self._method, self._resolution), {}

    def _key(self, community: Community) -> str:
        return self._report_key(community.membership_revision, community.source_revision)

    def _report_key(self, membership_revision: str, source_revision: str) -> str:
        return self._reads.keys.key("report", membership_revision, source_revision, *self._recipe)

    def _plan(self, partition: StoredPartition, needed: Sequence[str]) -> dict[str, Decision]:
        """A stored report is its own receipt: its key is the fingerprint of what it was built from."""
        wanted = _report_keys(partition)
        receipts = {
            each: Receipt(key, digest(self._stored[key].text))
            for keys in (self._last_keys, wanted)
            for each, key in keys.items()
            if key in self._stored
        }
        answer = Artifact(_ANSWER, partition.revision, upstream=tuple(needed))
        return plan([*(Artifact(each, key) for each, key in wanted.items()), answer], receipts)

    def _steps(self, keys: Mapping[str, str], decisions: dict[str, Decision]) -> tuple[PlanStep, ...]:
        waiting = [_ANSWER] if decisions[_ANSWER].state is State.WAIT else []
        steps = []
        for each in [*keys, *waiting]:
            state, reason = decisions[each].state, decisions[each].reason
            if keys.get(each) in self._retried:
                reason = "it was written without the language model"
            elif state is State.REBUILD and (old := self._stored.get(self._last_keys.get(each, ""))):
                reason = _difference(old, self._communities[each])
            steps.append(PlanStep(community=each, state=state.value, reason=reason))
        return tuple(steps)

    def _rebuild(self, stale: Sequence[Community]) -> list[str]:
        """Commits reports as they are written. Returns a line for each that could not be."""
        failures = []
        with (
            self._progress("Writing reports", len(stale)) as advance,
            finishing(self._write, stale, min(self._summarizer.concurrency, len(stale))) as outcomes,
            timed(_log, f"write {len(stale)} reports"),
        ):
            while batch := list(islice(outcomes, self._summarizer.batch)):
                failures += [each for each in batch if isinstance(each, str)]
                if written := [each for each in batch if not isinstance(each, str)]:
                    self._report_store.keep_reports(written)
                    self._stored.update((each.report.key, each.report) for each in written)
                advance(len(batch))
        return sorted(failures)

    def _write(self, community: Community) -> NewReport | str:
        """The report, or why there is none."""
        material = community.material()
        try:
            author, summary = self._summarize(material)
            summary = with_excerpts(summary, material)
            written = summary.model_dump_json()
        except Exception as error:  # noqa: BLE001  A caller's summarizer may raise anything.
            cause = str(error) if isinstance(error, KgstoreError) else repr(error)
            return f"Report {community.id}: {well_formed(cause)}"
        report = StoredReport(
            self._key(community),
            community.membership_revision,
            community.source_revision,
            author.version,
            author.configuration,
            members=list(material.members),
            turns=len(material.passages) + material.unread,
            title=summary.title,
            text=str(summary),
            summary=written,
        )
        names = [each.text for each in community.members.values()]
        return NewReport(report, community.conversations, names, replaces=report.key in self._retried)

    def _summarize(self, material: Material) -> tuple[Summarizer, Summary]:
        """The summarizer that wrote it, and the summary. One refused text must not block an overview."""
        try:
            return self._summarizer, Summary.model_validate(self._summarizer.summarize(material))
        except ReplyError as error:
            if self._request.retry_fallbacks and not isinstance(error, RefusalError):
                raise
            _log.warning("%s", error)  # It names the endpoint, which is not for every reader to know.
            return BRIEF, BRIEF.summarize(material)

    def _report(self, community: str, stored: StoredReport) -> Report:
        summary = Summary.model_validate_json(stored.summary)
        shown = ("membership_revision", "source_revision", "summarizer", "members", "turns", "text")
        return Report(
            **dict(summary),
            **{name: getattr(stored, name) for name in shown},
            community=community,
            sources=cited([*summary.findings, *summary.assertions]),
            note=_FALLBACK_NOTE if self._is_fallback(stored) else None,
        )


def _report_keys(stored: StoredPartition) -> dict[str, str]:
    return dict(zip(stored.reported, stored.reports, strict=True))


def _difference(old: StoredReport, community: Community) -> str:
    if old.membership_revision != community.membership_revision:
        return "its members changed"
    if old.source_revision != community.source_revision:
        return "its turns changed"
    return "the summarizer changed"
