"""Brings a view's reports up to date, and rewrites only those whose inputs have changed."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, get_args

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from kgstore import advice
from kgstore.algorithms.partitions import check_resolution
from kgstore.algorithms.planner import Artifact, Decision, Receipt, State, plan
from kgstore.errors import InputError, KgstoreError, NotFoundError, RefusalError, ReplyError
from kgstore.graph.keys import digest
from kgstore.graph.read.report_turns import ConcurrentChangeError, missing_turns
from kgstore.graph.read.view import ViewReads
from kgstore.language.passages import Quotable
from kgstore.model import well_formed
from kgstore.progress import Progress
from kgstore.reports.briefs.extractive import EXTRACTIVE
from kgstore.reports.communities.community import Community
from kgstore.reports.communities.detection import ViewCommunities, detect, extend
from kgstore.reports.communities.outline import Outline
from kgstore.reports.communities.partition import WarmStart
from kgstore.reports.concurrency import lock_for, map_unordered
from kgstore.reports.model import (
    Build,
    Finding,
    Material,
    PartitionMethod,
    PlanStep,
    Report,
    ReportError,
    Summarizer,
    Summary,
    cited,
)
from kgstore.reports.store import (
    FullPartition,
    NewReport,
    ReadOnlyReportStore,
    ReportStore,
    StoredPartition,
    StoredReport,
    pack_revisions,
)
from kgstore.timing import timed

GRAPH_VERSION = 5
"""Raise it when things, their graph or their partition are found or stored in another way."""

_OVERVIEW = "overview"
"""The name, in a plan, of the artifact that depends on all the reports."""
_ATTEMPTS = 8
_FALLBACK_NOTE = (
    "The language model refused these turns or gave no usable reply, so this was written without it."
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BuildOptions:
    """A method or resolution that is left out stays as the view last had it."""

    method: PartitionMethod | None = None
    resolution: float | None = None
    fresh: bool = False
    dry_run: bool = False
    only: str | None = None
    """The id of the one community whose report is needed."""
    memory: dict[str, StoredReport] | None = None
    """If set, new reports go here and nothing is written to the database."""
    retry_fallbacks: bool = False
    """Asks the model again for the reports that were written without it. An unusable reply then fails."""

    def __post_init__(self) -> None:
        if self.method not in (None, *(methods := get_args(PartitionMethod))):
            raise InputError(f'There is no partition "{self.method}". Choose one of {", ".join(methods)}.')
        if self.resolution is not None:
            check_resolution(self.resolution)


class CurrentReports(NamedTuple):
    build: Build
    reports: list[Report]
    """Largest first."""
    outline: Outline


@retry(retry=retry_if_exception_type(ConcurrentChangeError), stop=stop_after_attempt(_ATTEMPTS), reraise=True)
def current_reports(
    open_view: Callable[[], ViewReads], summarizer: Summarizer, options: BuildOptions, progress: Progress
) -> CurrentReports:
    """The view's reports, after building any that are out of date.

    Builds of one view run one at a time: side by side, they would write the same reports and make each other
    begin again. A call that has nothing to write does not wait.
    """
    reads = open_view()
    builder = _Builder(reads, summarizer, options, progress)
    if options.dry_run or builder.current_partition():
        current = builder.run()
    else:
        with lock_for(builder.store.lock_key):
            reads = open_view()  # The build that this one waited for may have done the work.
            current = _Builder(reads, summarizer, options, progress).run()
    build, reports, _ = current
    # A build can take minutes, and a revoke in that time must hold for what it returns.
    may_shrink = build.rebuilt and reads.readers is not None
    if may_shrink and not set(reads.conversations) <= set(open_view().conversations):
        raise ConcurrentChangeError
    if build.failures:
        raise ReportError(build, reports)
    return current


class _Builder:
    """One attempt at a build. Communities are known by their ids, and reports by their keys."""

    def __init__(
        self, reads: ViewReads, summarizer: Summarizer, options: BuildOptions, progress: Progress
    ) -> None:
        missing = missing_turns(reads)
        self._missing = {key: turns for key, turns in missing.items() if turns is not None}
        if gone := missing.keys() - self._missing.keys():
            reads = reads.within(set(reads.conversations) - gone)
        self._reads, self._summarizer, self._options, self._progress = reads, summarizer, options, progress
        memory = options.memory
        self.store = ReportStore(reads) if memory is None else ReadOnlyReportStore(reads, memory)
        self._previous = previous = None if options.fresh else self.store.partition()
        self._previous_keys = previous.report_keys if previous else {}
        self._method = options.method or (previous.method if previous else "leiden")
        self._resolution = float(options.resolution or (previous.resolution if previous else 1))
        self._recipe = summarizer.version, summarizer.configuration
        self._stored: dict[str, StoredReport] = {}
        self._retried: set[str] = set()
        """The keys of the stored fallbacks that are to be written again, and so count as missing."""
        self._load(self._previous_keys.values())
        self._communities: dict[str, Community] = {}
        """The communities whose turns have been read. The others keep the reports that they had."""

    def current_partition(self) -> StoredPartition | None:
        """The stored partition, if it is up to date and the reports that are needed are built."""
        partition = self._previous
        built = all(self._is_ready(community, key) for community, key in self._previous_keys.items())
        is_current = partition and built and partition.revision == self._revision(self._reads.revisions)
        return partition if is_current else None

    def run(self) -> CurrentReports:
        partition, only = self.current_partition() or self._update_partition(), self._options.only
        keys = partition.report_keys
        if only is not None and only not in keys:
            raise NotFoundError(f'There is no report "{only}". {advice.LIST_REPORTS}')
        needed = list(keys) if only is None else [only]
        decisions = self._plan(partition, needed)
        stale = [community for community in needed if decisions[community].state is State.REBUILD]
        failures: list[str] = []
        if not self._options.dry_run:
            failures = self._rebuild([self._communities[community] for community in stale])
            # After a failure the old reports stay: they are current again if a mistyped setting is put right.
            if not failures:
                self.store.release()
            if stale and missing_turns(self._reads) != self._missing:
                raise ConcurrentChangeError
        reports = [
            self._report(community, stored)
            for community in needed
            if (stored := self._stored.get(keys[community]))
        ]
        build = Build(
            communities=len(keys),
            rebuilt=len(stale) - len(failures),
            reused=len(needed) - len(stale),
            removed=len(self._previous_keys.keys() - keys.keys()),
            failures=tuple(failures),
            refused=tuple(report.community for report in reports if report.note),
            plan=self._plan_steps(keys, decisions) if self._options.dry_run else (),
        )
        return CurrentReports(build, reports, Outline.model_validate_json(partition.outline))

    def _load(self, keys: Iterable[str]) -> None:
        for key, report in self.store.reports(keys).items():
            if self._options.retry_fallbacks and self._is_fallback(report):
                self._retried.add(key)
            else:
                self._stored[key] = report

    def _is_ready(self, community: str, key: str) -> bool:
        """Whether the community's report is stored, or is not needed."""
        return key in self._stored or self._options.only not in (None, community)

    def _is_fallback(self, report: StoredReport) -> bool:
        """A fallback has the key of the report that was wanted, but names the summarizer that stood in."""
        return report.key == self._report_key(report) and report.summarizer != self._summarizer.version

    def _report_key(self, inputs: Community | StoredReport) -> str:
        revisions = inputs.membership_revision, inputs.source_revision
        return self._reads.keys.key("report", *revisions, *self._recipe)

    def _revision(self, revisions: Mapping[str, str]) -> str:
        """The revision that a partition of conversations at these `revisions` would have."""
        # Keys are hashed without their space, as in `pack_revisions`.
        missing = [(key.removeprefix(self._reads.keys.space), turns) for key, turns in self._missing.items()]
        settings = self._method, self._resolution, self._recipe
        return digest(GRAPH_VERSION, pack_revisions(revisions).hex(), *settings, *missing)

    def _update_partition(self) -> StoredPartition:
        """Brings the partition up to date, and reads the communities that need a report."""
        with self._progress("Finding communities", None), timed(_log, "find communities"):
            last = self.store.full_partition(self._previous) if self._previous else None
            detected, keys = self._detect(last)
            assignment = detected.assignment
            reported = assignment.reported()
            self._communities = detected.read([community for community in reported if community not in keys])
            keys |= {community.id: self._report_key(community) for community in self._communities.values()}
        partition = StoredPartition(
            self._revision(self._reads.revisions),
            self._method,
            self._resolution,
            assignment.outline(detected.subjects).model_dump_json(),
            reported,
            [keys[community] for community in reported],
        )
        self._load(key for key in partition.reports if key not in self._stored)
        if not self._options.dry_run:
            full = FullPartition(partition, assignment.build_state(), self._reads.revisions)
            self.store.save_partition(full, last, detected.turns.values())
        return partition

    def _detect(self, last: FullPartition | None) -> tuple[ViewCommunities, dict[str, str]]:
        """The view's communities, and the report keys of those that are known not to have changed."""
        if not last:
            return detect(self._reads, WarmStart(), self._method, self._resolution), {}
        partition, state, revisions = last
        if partition.revision == self._revision(revisions):  # Nothing but the conversations has changed.
            subjects = Outline.model_validate_json(partition.outline).subjects
            if extended := extend(self._reads, state, revisions, subjects):
                return extended, {
                    community: key
                    for community, key in self._previous_keys.items()
                    if community not in extended.assignment.changed and self._is_ready(community, key)
                }
        same_settings = (partition.method, partition.resolution) == (self._method, self._resolution)
        start = WarmStart(
            dict(zip(state.members, state.communities, strict=True)),
            dict(zip(state.members, state.signatures, strict=True)) if same_settings else {},
        )
        return detect(self._reads, start, self._method, self._resolution), {}

    def _plan(self, partition: StoredPartition, needed: Sequence[str]) -> dict[str, Decision]:
        """A stored report is its own receipt: its key is the fingerprint of what it was built from."""
        wanted = partition.report_keys
        receipts = {
            community: Receipt(key, digest(self._stored[key].text))
            for keys in (self._previous_keys, wanted)
            for community, key in keys.items()
            if key in self._stored
        }
        overview = Artifact(_OVERVIEW, partition.revision, upstream=tuple(needed))
        return plan([*(Artifact(community, key) for community, key in wanted.items()), overview], receipts)

    def _plan_steps(self, keys: Mapping[str, str], decisions: dict[str, Decision]) -> tuple[PlanStep, ...]:
        waiting = [_OVERVIEW] if decisions[_OVERVIEW].state is State.WAIT else []
        steps = []
        for name in [*keys, *waiting]:
            state, reason = decisions[name].state, decisions[name].reason
            if keys.get(name) in self._retried:
                reason = "it was written without the language model"
            elif state is State.REBUILD and (old := self._stored.get(self._previous_keys.get(name, ""))):
                reason = _what_changed(old, self._communities[name])
            steps.append(PlanStep(community=name, state=state.value, reason=reason))
        return tuple(steps)

    def _rebuild(self, stale: Sequence[Community]) -> list[str]:
        """Commits reports as they are written. Returns a message for each report that failed."""
        failures = []
        with (
            self._progress("Writing reports", len(stale)) as advance,
            map_unordered(self._write, stale, min(self._summarizer.concurrency, len(stale))) as outcomes,
            timed(_log, f"write {len(stale)} reports"),
        ):
            while batch := list(islice(outcomes, self._summarizer.batch)):
                failures += [outcome for outcome in batch if isinstance(outcome, str)]
                if written := [outcome for outcome in batch if not isinstance(outcome, str)]:
                    self.store.save_reports(written)
                    self._stored.update((new.report.key, new.report) for new in written)
                advance(len(batch))
        return sorted(failures)

    def _write(self, community: Community) -> NewReport | str:
        """The community's report, or a message that says why there is none."""
        material = community.material()
        try:
            author, summary = self._summarize(material)
            summary = _with_excerpts(summary, material)
            summary_json = summary.model_dump_json()
        except Exception as error:  # noqa: BLE001  A caller's summarizer may raise anything.
            cause = str(error) if isinstance(error, KgstoreError) else repr(error)
            return f"Report {community.id}: {well_formed(cause)}"
        report = StoredReport(
            self._report_key(community),
            community.membership_revision,
            community.source_revision,
            author.version,
            author.configuration,
            members=list(material.members),
            turns=len(material.passages) + material.unread,
            title=summary.title,
            text=str(summary),
            summary=summary_json,
        )
        names = [name.text for name in community.members.values()]
        return NewReport(report, community.conversations, names, replaces=report.key in self._retried)

    def _summarize(self, material: Material) -> tuple[Summarizer, Summary]:
        """The summarizer that was used, and its summary. One refused text must not block an overview."""
        try:
            return self._summarizer, Summary.model_validate(self._summarizer.summarize(material))
        except ReplyError as error:
            if self._options.retry_fallbacks and not isinstance(error, RefusalError):
                raise
            _log.warning("%s", error)  # The error names the endpoint, which is not for every reader to know.
            return EXTRACTIVE, EXTRACTIVE.summarize(material)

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


def _what_changed(old: StoredReport, community: Community) -> str:
    if old.membership_revision != community.membership_revision:
        return "its members changed"
    if old.source_revision != community.source_revision:
        return "its turns changed"
    return "the summarizer changed"


def _with_excerpts(summary: Summary, material: Material) -> Summary:
    """Checks the summary's citations, and cuts each long turn to the passage that best fits its finding."""
    turns = (turn for passage in material.passages for turn in (passage.source, passage.setting.reply))
    citable = {turn: Quotable(turn) for turn in turns if turn}

    def excerpted(finding: Finding) -> Finding:
        if any(source not in citable for source in finding.sources):
            raise InputError("The summarizer cited a turn that it was not given.")
        sources = tuple(citable[source].about(finding.text) for source in finding.sources)
        return finding.model_copy(update={"sources": sources})

    fields = ("findings", "assertions", "asides")
    return summary.model_copy(update={name: tuple(map(excerpted, getattr(summary, name))) for name in fields})
