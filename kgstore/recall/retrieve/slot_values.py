"""Answers questions about a single-valued relation by any of its verbs: "live" by "move to"."""

from collections.abc import Sequence
from itertools import islice

from kgstore.language.terms import stem, stems, words
from kgstore.recall.matching import PARTICLES
from kgstore.recall.question import Question
from kgstore.recall.retrieve.walk import AssertionMatch
from kgstore.recall.slots import Slot
from kgstore.recall.timeline.timeline import Timeline

_HARMLESS = frozenset({"for", "as", "of", "before"})
_MAX_NAMES = 500


def slot_asked(question: Question, slots: Sequence[Slot]) -> tuple[Slot, list[str]] | None:
    """The single-valued relation that the question asks about, if any, and the words that show it."""
    asked = {*question.asked_words, *map(stem, question.asked_words)}
    ways = [
        (slot, way)
        for slot in slots
        for way in map(words, slot.asks)
        if all(word in asked or stem(word) in asked for word in way)
        # "Who does Ana live with?" and "Where does she work out?" ask something else.
        and PARTICLES.intersection(question.asked_words) <= _HARMLESS.union(way)
    ]
    if not ways or question.kind not in ("where", "who", "what", "whether") or question.negated:
        return None
    return max(ways, key=lambda pair: len(pair[1]))


def other_relations(question: Question, slots: Sequence[Slot]) -> frozenset[str]:
    """The relations that fill a slot other than the one asked about: an employer is no home."""
    if not (asked := slot_asked(question, slots)):
        return frozenset()
    # "Be" holds a job title, but also much else.
    return frozenset().union(*(slot.holds for slot in slots)) - asked[0].relations - {"be"}


def slot_values(question: Question, slots: Sequence[Slot], timeline: Timeline) -> list[AssertionMatch]:
    """Every value that the question's names have or have had for the relation asked about."""
    if not (asked := slot_asked(question, slots)):
        return []
    slot, way = asked
    implies = set(stems(" ".join(way)))
    implies.update(stems(" ".join(slot.same)))
    if "before" in question.asked_words:  # "… before Lisbon?"
        implies.update(stems(" ".join(question.asked_words[question.asked_words.index("before") :])))
    phrases = {" ".join(phrase) for phrase in islice(question.phrases(), _MAX_NAMES // (1 + len(slot.same)))}
    phrases.update(name for each in question.respellings for name in each.searched)
    names = (question.speakers if slot.of == "subject" else None) or phrases
    return [AssertionMatch(edge, 1.0, 1.0, "", frozenset(implies)) for edge in timeline.of_slot(slot, names)]
