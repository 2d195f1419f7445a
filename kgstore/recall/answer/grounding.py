"""Finds what the generator wrote in the turns, so that an answer has only their words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from kgstore.recall.answer.context import Line
from kgstore.recall.answer.proposals import Proposal, bag, overlap
from kgstore.recall.answer.reply import listed
from kgstore.recall.answer.spans import trimmed

_LEAST_OVERLAP, _SLACK = 0.5, 3
"""How like the generator's words a quotation must be, and by how many words it may be longer."""
_ITEMS = regex.compile(r",? and |, ")


def grounded(text: str, lines: Sequence[Line]) -> Iterator[Proposal]:
    """`text` in the words of the turns, or each item of it if it is a list. What it invents is lost."""
    max_sim, whole = _nearest(text, lines)
    if whole and max_sim >= _LEAST_OVERLAP:
        yield whole
    if max_sim < 1 and len(items := _ITEMS.split(text)) > 1:
        found = [each for max_sim, each in (_nearest(item, lines) for item in items) if each and max_sim == 1]
        if found:
            yield Proposal(
                listed(each.text for each in found), tuple(dict.fromkeys(each.lines[0] for each in found))
            )


def _nearest(text: str, lines: Sequence[Line]) -> tuple[float, Proposal | None]:
    """The speaker or the run of words that is most like `text`. Of equals, that of the likeliest line."""
    wanted, longest = bag(text), len(text.split()) + _SLACK
    best: tuple[float, Proposal | None] = 0.0, None
    for line in sorted(lines, key=lambda line: -line.probability):
        bags = list(map(bag, line.words))
        shared = [index for index, each in enumerate(bags) if each & wanted]
        runs = [
            (sum(bags[first : last + 1], Counter[str]()), " ".join(line.words[first : last + 1]))
            for first in shared
            for last in shared
            if 0 <= last - first < longest
        ]
        for held, run in [(bag(line.speaker), None), *runs]:
            if (max_sim := overlap(held, wanted)) > best[0]:
                best = max_sim, Proposal(line.speaker if run is None else trimmed(run), (line,))
    return best
