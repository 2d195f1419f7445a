"""Where in the context the span model finds the answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from kgstore.inference.answering import AnswerModels
from kgstore.recall.answer.context import Line
from kgstore.recall.answer.proposals import bag, overlap
from kgstore.recall.question import Question
from kgstore.recall.weights import Signals

_MAX_WORDS = 20
_OF_A_LINE = 6
_NEGLIGIBLE = 0.001
_EDGES = regex.compile(r"""^(?:[\s"“‘,:;]|\*\*|[-–—*]\s)+|(?:[\s"”,:;.!?…]|\*\*|\s[-–—])+$""")
_OPENING, _CLOSING = "([`'<", ")]`'>"


class Span(NamedTuple):
    text: str
    line: Line
    start: int | None
    """The number of its first word in the line, or None where it is the line's speaker."""
    probability: float
    """Given that there is an answer."""


@dataclass(frozen=True)
class Spans:
    best_first: list[Span]
    margin: float
    """A tenth of the log odds that there is an answer."""

    @cached_property
    def likely(self) -> list[tuple[Counter[str], Span]]:
        """Each with its words."""
        return [(bag(span.text), span) for span in self.best_first if span.probability > _NEGLIGIBLE]

    def support(self, text: str) -> float:
        """The F1 that `text` can expect, if the span model's probabilities are true."""
        own = bag(text)
        return sum(span.probability * overlap(own, held) for held, span in self.likely)

    @property
    def signals(self) -> Signals:
        return {"span over none": self.margin}


def find_spans(question: Question, lines: Sequence[Line], models: AnswerModels) -> Spans:
    said = [line.said.split() for line in lines]
    bounds = models.bounds(question.asked, [word for each in said for word in each])
    starts, ends = np.array(bounds.starts), np.array(bounds.ends)
    scored: list[tuple[float, str, Line, int | None]] = []
    first = 0
    for line, each in zip(lines, said, strict=True):
        end = first + len(each)
        text = end - len(line.words)
        if text < len(starts):
            scored.append(
                (float(starts[first] + ends[first + len(line.speaker.split()) - 1]), line.speaker, line, None)
            )
            for score, start, stop in _best(starts[text:end], ends[text:end]):
                scored.append((score, trimmed(" ".join(line.words[start:stop])), line, start))
        first = end
    scored.sort(key=lambda each: -each[0])
    total = float(np.logaddexp.reduce([each[0] for each in scored])) if scored else bounds.none
    spans = [Span(text, line, start, float(np.exp(score - total))) for score, text, line, start in scored]
    return Spans([span for span in spans if span.text], (total - bounds.none) / 10)


def trimmed(text: str) -> str:
    """Without the punctuation at its ends, or a bracket whose partner is elsewhere."""
    text = _EDGES.sub("", text)
    for opening, closing in zip(_OPENING, _CLOSING, strict=True):
        if text.startswith(opening) and closing not in text[1:]:
            text = text[1:]
        if text.endswith(closing) and opening not in text[:-1]:
            text = text[:-1]
    return _EDGES.sub("", text)


def _best(starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[float, int, int]]:
    lengths = np.arange(len(ends)) - np.arange(len(starts))[:, None]
    firsts, lasts = np.nonzero((lengths >= 0) & (lengths < _MAX_WORDS))
    scores = starts[firsts] + ends[lasts]
    for index in np.argsort(-scores, kind="stable")[:_OF_A_LINE]:
        yield float(scores[index]), int(firsts[index]), int(lasts[index]) + 1
