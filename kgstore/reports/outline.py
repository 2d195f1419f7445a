"""A view at a glance: what it is about, and who took part. It opens an overview.

It is a statistic of the whole view, so it is kept with the view's partition and no report may read it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

import regex

from kgstore.graph.read.report_turns import ReadTurn
from kgstore.model import Model
from kgstore.reports.phrasing import distinct
from kgstore.reports.things import Mentions, is_topical, specificity

_SUBJECTS, _FEW = 100, 5
"""Past the first few, a subject must come up twice."""
_SEARCHED = 2_000
"""Characters of a turn."""
_SAMPLE, _LEAST_TOGETHER, _TOGETHER = 50, 3, 0.35
"""Of the first 50 turns that have a noun, so many and such a share must put the same word before it."""


class Outline(Model):
    subjects: tuple[str, ...] = ()
    """The chief one first."""
    speakers: int = 0
    extent: str = ""
    """How many turns, whose, and when."""


def subjects_of(turns: Sequence[ReadTurn], mentions: Mentions) -> list[str]:
    having: defaultdict[str, list[ReadTurn]] = defaultdict(list)
    for turn, keys in zip(turns, mentions.with_hubs, strict=True):
        for key in keys:
            having[key].append(turn)

    def weight(key: str) -> float:
        text, kind, _ = mentions.wordings[key]
        return len(having[key]) * specificity(text, kind)

    chief = heapq.nlargest(_SUBJECTS, having, key=weight)
    chief[_FEW:] = [key for key in chief[_FEW:] if len(having[key]) > 1]
    return list(distinct(_in_full(mentions.wordings[key].text, having[key]) for key in chief))


def _in_full(noun: str, turns: Sequence[ReadTurn]) -> str:
    """With the word that so often stands before it that the two are one name: "remote control"."""
    if not (noun.isalpha() and noun.islower()):
        return noun
    pattern = regex.compile(rf"\b(\p{{L}}{{3,20}}+) (?i:{noun.removesuffix('s')}s?)\b")
    uses = [match for turn in turns[:_SAMPLE] if (match := pattern.search(turn.text, endpos=_SEARCHED))]
    least = max(_LEAST_TOGETHER, _TOGETHER * min(len(turns), _SAMPLE))
    for word, count in Counter(match[1] for match in uses if is_topical(match[1])).most_common(1):
        if count >= least:
            return Counter(match[0] for match in uses if match[1] == word).most_common(1)[0][0]
    return noun
