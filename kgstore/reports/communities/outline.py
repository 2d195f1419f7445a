"""A view at a glance: what it is about, and who took part. This opens an overview.

The outline is a statistic of the whole view, so it is stored with the partition and no report may read it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

import regex

from kgstore.graph.read.report_turns import ReportTurn
from kgstore.model import Model
from kgstore.reports.communities.things import MentionedThings, is_topical
from kgstore.reports.phrasing import distinct_names, specificity

_MAX_SUBJECTS = 100
_FIRST_SUBJECTS = 5
"""Any later subject must come up in two turns."""
_SEARCHED_CHARACTERS = 2_000
_SAMPLED_TURNS, _MIN_USES, _MIN_SHARE = 50, 3, 0.35
"""Two words are one name if 3 or more of the first 50 turns with the noun, and 35% of them, say both."""


class Outline(Model):
    subjects: tuple[str, ...]
    """The chief subject comes first."""
    speakers: int
    extent: str
    """How many turns there are, by whom, and when."""


def chief_subjects(turns: Sequence[ReportTurn], things: MentionedThings) -> list[str]:
    turns_with: defaultdict[str, list[ReportTurn]] = defaultdict(list)
    for turn, keys in zip(turns, things.by_turn_with_hubs, strict=True):
        for key in keys:
            turns_with[key].append(turn)

    def weight(key: str) -> float:
        text, kind, _ = things.names[key]
        return len(turns_with[key]) * specificity(text, kind)

    chief = heapq.nlargest(_MAX_SUBJECTS, turns_with, key=weight)
    chief[_FIRST_SUBJECTS:] = [key for key in chief[_FIRST_SUBJECTS:] if len(turns_with[key]) > 1]
    return list(distinct_names(_full_name(things.names[key].text, turns_with[key]) for key in chief))


def _full_name(noun: str, turns: Sequence[ReportTurn]) -> str:
    """Adds the word that so often stands before `noun` that the two are one name: "remote control"."""
    if not (noun.isalpha() and noun.islower()):
        return noun
    pattern = regex.compile(rf"\b(\p{{L}}{{3,20}}+) (?i:{noun.removesuffix('s')}s?)\b")
    sample = turns[:_SAMPLED_TURNS]
    uses = [match for turn in sample if (match := pattern.search(turn.text, endpos=_SEARCHED_CHARACTERS))]
    for word, count in Counter(match[1] for match in uses if is_topical(match[1])).most_common(1):
        if count >= max(_MIN_USES, _MIN_SHARE * len(sample)):
            return Counter(match[0] for match in uses if match[1] == word).most_common(1)[0][0]
    return noun
