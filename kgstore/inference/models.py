"""The language models of this process, each loaded once and only when it is needed."""

import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from cachetools import cached

from kgstore.inference.answering import AnswerModels, Generator, Reranker, SpanFinder
from kgstore.inference.checkpoints import FINDING_SPANS, RERANKING, WRITING, converted
from kgstore.inference.embedder import Embedder
from kgstore.language.extraction import Extracted
from kgstore.model import Turn
from kgstore.progress import Progress, silent
from kgstore.settings import Settings

if TYPE_CHECKING:
    from kgstore.language.extraction.extractor import Extractor

_SENTENCES_AT_A_TIME = 64
"""The parser's own batch, so that taking turns costs no speed."""


@cached({}, condition=threading.Condition())
def _once(kind: Callable[[Path], Any], folder: Path) -> Any:
    return kind(folder)


class _FairLock:
    """A thread that releases a plain lock and asks again at once gets it back before any waiter wakes."""

    def __init__(self) -> None:
        self._lock, self._next_in_line = threading.Lock(), threading.Lock()

    def __enter__(self) -> None:
        with self._next_in_line:
            self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


def _shared_extractor(cache: Path, progress: Progress) -> "Extractor":
    """An extractor for any number of threads. It is imported here because readers have no use for it."""
    from kgstore.language.extraction.extractor import Extractor
    from kgstore.language.extraction.parsing.syntax import ParsedSentence

    parsing = _FairLock()

    class SharedExtractor(Extractor):
        def _parse(
            self, texts: Sequence[str], known: Mapping[str, ParsedSentence]
        ) -> Mapping[str, ParsedSentence]:
            """spaCy takes one caller at a time, so a long text lets others in after each batch."""
            unique = list(dict.fromkeys(texts))
            trees: dict[str, ParsedSentence] = {}
            for start in range(0, len(unique), _SENTENCES_AT_A_TIME):
                with parsing:
                    trees |= super()._parse(unique[start : start + _SENTENCES_AT_A_TIME], known)
            return trees

    return SharedExtractor(cache, progress)


class Models:
    _embedders: ClassVar[dict[tuple[str, str | None, Path], Embedder]] = {}
    _extractors: ClassVar[dict[Path, "Extractor"]] = {}
    _loading = threading.Lock()

    def __init__(self, cache: Path, progress: Progress = silent) -> None:
        self.cache, self._progress = cache, progress

    def embedder(self, model: str, digest: str | None = None) -> Embedder:
        """`model`, with the weights that have `digest` if it has such."""
        key = (model, digest, self.cache)
        if key not in self._embedders:
            found = Embedder(model, self.cache, self._progress, digest)
            self._embedders[key] = self._embedders.setdefault((found.name, found.digest, self.cache), found)
        return self._embedders[key]

    def answering(self, settings: Settings) -> AnswerModels:
        """All three are fetched together, so that no later question waits. Each loads on its first use."""
        reranker, spans, writer = (
            converted(task, model, self.cache, self._progress)
            for task, model in (
                (RERANKING, settings.reranker_model),
                (FINDING_SPANS, settings.span_model),
                (WRITING, settings.answer_model),
            )
        )
        return AnswerModels(
            lambda question, texts: _once(Reranker, reranker).relevance(question, texts),
            lambda question, words: _once(SpanFinder, spans).bounds(question, words),
            lambda prompt: _once(Generator, writer).write(prompt),
        )

    def extract(self, turns: Sequence[tuple[Turn, Sequence[Turn]]]) -> list[Extracted]:
        """What each turn asserts and mentions, given those before it."""
        return self.extractor().extract(turns) if turns else []

    def extractor(self) -> "Extractor":
        with self._loading:
            if self.cache not in self._extractors:
                self._extractors[self.cache] = _shared_extractor(self.cache, self._progress)
            return self._extractors[self.cache]
