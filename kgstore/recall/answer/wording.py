"""From the chosen proposal to the words of the answer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from kgstore.language.terms import stems
from kgstore.recall.answer.choice import Choice
from kgstore.recall.answer.proposals import Proposal, Reading, bag, overlap, sentence_of
from kgstore.recall.answer.reply import Reply, listed
from kgstore.recall.answer.vetoes import is_doubted
from kgstore.recall.question import Question

_SUMMARY, _ALIKE = 3, 0.5
_GOES_ON = 0.4
"""A sentence joins its chosen neighbour if it is at least so likely, relative to that one."""


def worded(question: Question, reading: Reading, choice: Choice) -> Reply:
    best = choice.ranked[0][0]
    if reading.form == "phrase":
        if question.kind == "when" and not best.lines[0].at:
            best = replace(best, note="The turn that tells of it has no date.")
        chosen = _with_items(best, reading.items)
        return reply_of(
            listed(sentence_of(each) if is_doubted(question, each) else each.text for each in chosen), chosen
        )
    if reading.form == "date":
        return reply_of(best.text, [best])
    wanted = _distinct(choice) if question.wants_summary else _with_neighbours(reading, choice)
    return quoting([each for each in reading.proposals if each in wanted])


def quoting(sentences: Sequence[Proposal]) -> Reply:
    """With their speakers, if there are several."""
    several = len({each.lines[0].speaker for each in sentences}) > 1
    runs = groupby(sentences, key=lambda each: each.lines[0])
    parts = [f"{line.speaker}: " * several + " ".join(each.text for each in run) for line, run in runs]
    return reply_of(" … ".join(parts), sentences)


def reply_of(text: str, chosen: Sequence[Proposal]) -> Reply:
    lines = dict.fromkeys(line for each in chosen for line in each.lines)
    in_order = sorted(lines, key=lambda line: line.order)
    passages = {
        line.key: " … ".join(each.text for each in in_order if each.key == line.key) for line in lines
    }
    return Reply(text, tuple(passages), when=chosen[0].when, note=chosen[0].note, passages=passages)


def _with_items(best: Proposal, items: Sequence[Proposal]) -> list[Proposal]:
    chosen = [best]
    for each in items:
        if not any(set(stems(each.text)) & set(stems(other.text)) for other in chosen):
            chosen.append(each)
    return chosen


def _distinct(choice: Choice) -> list[Proposal]:
    chosen: list[Proposal] = []
    for each, _ in choice.ranked:
        if all(overlap(bag(each.text), bag(other.text)) < _ALIKE for other in chosen):
            chosen.append(each)
    return chosen[:_SUMMARY]


def _with_neighbours(reading: Reading, choice: Choice) -> list[Proposal]:
    (best, top), order = choice.ranked[0], list(reading.proposals)
    return [
        each
        for each, probability in choice.ranked
        if each.lines == best.lines
        and abs(order.index(each) - order.index(best)) < 2
        and probability >= _GOES_ON * top
    ]
