"""The way into this package: `View` delegates its report and overview methods to `ViewReports`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgstore.graph.read.view import ViewReads
from kgstore.index import Filter
from kgstore.inference.embedder import Embedder
from kgstore.llm.client import open_model
from kgstore.model import Evidence
from kgstore.progress import Progress
from kgstore.recall.citations import with_origins
from kgstore.recall.corpus import Corpus
from kgstore.reports.briefs.extractive import EXTRACTIVE
from kgstore.reports.briefs.writer import model_summarizer
from kgstore.reports.build import BuildOptions, CurrentReports, current_reports
from kgstore.reports.concurrency import lock_for
from kgstore.reports.model import Build, Overview, PartitionMethod, Report, Summarizer
from kgstore.reports.overview.answering import OverviewOptions, answer_overview
from kgstore.reports.overview.question import parse_question
from kgstore.reports.overview.ranking import rank_reports
from kgstore.reports.store import ReportMemory
from kgstore.settings import Settings

__all__ = ["OverviewOptions", "OverviewSearch", "ViewReports"]

_NO_FILTER = Filter()
_TURNS_PER_SEARCH = 25


class OverviewSearch(NamedTuple):
    """What an overview needs of the view's search."""

    corpus: Corpus
    """The view under the caller's filters."""
    me: str | None
    embedder: Callable[[], Embedder]
    search: Callable[[Filter, str, int], Sequence[Evidence]]
    """Finds up to that many turns for a text, under a filter."""


@dataclass(frozen=True)
class ViewReports:
    open_view: Callable[[], ViewReads]
    memory: ReportMemory
    settings: Settings
    progress: Progress
    update: Callable[[ViewReads], None]
    """Derives again the view's turns that an older kgstore derived."""
    tell_if_outdated: Callable[[ViewReads], None]
    """Logs that there are such turns. Calls that may not write do this in place of `update`."""

    def build(
        self,
        summarizer: Summarizer | None,
        method: PartitionMethod | None,
        resolution: float | None,
        *,
        fresh: bool,
        dry_run: bool,
    ) -> Build:
        options = BuildOptions(method, resolution, fresh, dry_run, retry_fallbacks=True)
        return self._current(options, summarizer).build

    def reports(self, summarizer: Summarizer | None, community: str | None = None) -> list[Report]:
        """All reports, or only the one on `community`."""
        reports = self._current(BuildOptions(only=community), summarizer).reports
        return with_origins(self.open_view(), reports)

    def overview(
        self,
        text: str,
        options: OverviewOptions,
        recall: OverviewSearch,
        summarizer: Summarizer | None,
        *,
        read_only: bool,
    ) -> Overview:
        question = parse_question(text, recall.corpus, recall.me)
        if question.filter != _NO_FILTER:
            build_options = BuildOptions(fresh=True, memory=self.memory.filtered)
        else:
            build_options = BuildOptions(memory=self.memory.read_only if read_only else None)
        _, reports, outline = self._current(build_options, summarizer, question.filter)
        ranked = rank_reports(question, reports, recall.embedder)

        def search(query: str) -> Sequence[Evidence]:
            return recall.search(question.filter, query, _TURNS_PER_SEARCH)

        with open_model(self.settings) as model:
            overview = answer_overview(question, ranked, outline, options, search, model)
        return with_origins(self.open_view(), overview)

    def _current(
        self, options: BuildOptions, summarizer: Summarizer | None, only: Filter = _NO_FILTER
    ) -> CurrentReports:
        reads = self.open_view()
        if options.memory is None and not options.dry_run:
            with lock_for("update", reads.keys.space, reads.readers):
                self.update(reads)
        else:
            self.tell_if_outdated(reads)
        with open_model(self.settings) as model:
            summarizer = summarizer or (model_summarizer(model) if model else EXTRACTIVE)
            return current_reports(
                lambda: self.open_view().filtered(only), summarizer, options, self.progress
            )
