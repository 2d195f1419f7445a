"""Finds the later turn that corrects or changes what an answer's turn says."""

from collections.abc import Sequence

import regex

from kgstore.language.dates import find_periods
from kgstore.language.sentences import is_question, sentences
from kgstore.language.terms import stems, terms
from kgstore.recall.answer.reply import Reply
from kgstore.recall.matching import is_quantity
from kgstore.recall.question import Question
from kgstore.recall.rank.fusion import Ranked
from kgstore.recall.rank.signals import only_asks
from kgstore.recall.retrieve.candidates import Candidate

_CORRECTS = regex.compile(
    r"\b(?:i meant|correction|typo|autocorrect|scratch that|just kidding|my (?:bad|mistake)|oops"
    r"|make that|(?:that|i) was wrong|i misspoke)\b"
    r"|^\W*(?:actually|sorry|wait),? (?:no|not|it['’]s|it is)\b|^\*\w[^*]*$",
    regex.IGNORECASE,
)
_CHANGES = regex.compile(
    r"\b(?:new|now|instead|no longer|moved?|pushed|postponed?|delayed|rescheduled|changed?|switch(?:ed)?"
    r"|raised?|lowered|increased|reduced|cut|updated?|extended|renamed|replaced|cancell?ed)\b",
    regex.IGNORECASE,
)
_REPLACES = regex.compile(r"\b(?:instead of|no longer|replaced|renamed|from\b.*\bto)\b", regex.IGNORECASE)
_MAX_DISTANCE, _MAX_TERMS = 4, 8
"""A correction that does not name its subject is this near, in passages, and this short."""


def revision(question: Question, reply: Reply, ranked: Sequence[Ranked]) -> Ranked | None:
    """The last such turn. A question about an earlier time asks for what held then, so it has none."""
    source = next((passage.turn for passage in ranked if (passage.turn.key,) == reply.turns), None)
    if source is None or question.period or question.order or question.tense == "former":
        return None
    revising = (
        passage
        for passage in ranked
        if _is_later(passage.turn, source)
        and (_corrects(question, passage.turn, source) or _changes(question, reply, passage, source))
        and not only_asks(passage.turn)
    )
    return max(revising, key=lambda passage: passage.turn.place, default=None)


def _is_later(turn: Candidate, source: Candidate) -> bool:
    is_comparable = turn.conversation == source.conversation or bool(turn.at and source.at)
    return is_comparable and turn.key != source.key and turn.place > source.place


def _corrects(question: Question, turn: Candidate, source: Candidate) -> bool:
    """As "Sorry, I meant Thursday" does, said by the same person just after."""
    is_near = (
        turn.sitting == source.sitting and turn.around.position - source.around.position <= _MAX_DISTANCE
    )
    is_own = turn.speaker == source.speaker and turn.length <= _MAX_TERMS
    return is_near and is_own and bool(_CORRECTS.search(turn.text))


def _changes(question: Question, reply: Reply, passage: Ranked, source: Candidate) -> bool:
    """As "We moved the launch" does, by anybody and at any time, unless the question names a person."""
    turn = passage.turn
    if not question.is_subject_of(turn.matched) or (question.people and not passage.signals["speaker"]):
        return False
    if turn.role == "assistant" and source.role != "assistant":
        return False
    about_it = (sentence for sentence in sentences(turn.text) if question.is_subject_of(set(terms(sentence))))
    return any(_gives_another_value(question, reply, sentence, turn) for sentence in about_it)


def _gives_another_value(question: Question, reply: Reply, sentence: str, turn: Candidate) -> bool:
    """Words such as "new" are everywhere, so they count only beside a date, a number or the old value."""
    if _CORRECTS.search(sentence):
        return True
    if question.tense != "present" or is_question(sentence) or not _CHANGES.search(sentence):
        return False
    if reply.when:
        return bool(find_periods(sentence, turn.at.date() if turn.at else None))
    if is_quantity(reply.text or ""):
        return is_quantity(sentence)
    return bool(_REPLACES.search(sentence)) and set(stems(reply.text or "")) <= set(terms(sentence))
