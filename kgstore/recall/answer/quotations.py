"""Answers that only quote: where the models cannot read the language, or nothing but a period is asked."""

from collections.abc import Sequence

from kgstore.language.english import englishness
from kgstore.language.sentences import is_question
from kgstore.language.terms import terms
from kgstore.recall.answer.context import Line
from kgstore.recall.answer.proposals import Proposal
from kgstore.recall.answer.statements import has_substance, statements
from kgstore.recall.question import HAPPENING, IDLE, TELLING, Question
from kgstore.recall.rank.fusion import Ranked
from kgstore.recall.rank.signals import only_asks
from kgstore.recall.retrieve.retriever import Retrieved

_DIGEST = 3
_LEAST_SHARE = 0.5


def is_beyond_the_models(question: Question, best: Line) -> bool:
    """They read English questions about English turns, and not other languages or bare keywords."""
    return englishness(question.text) <= 0 or englishness(best.text) < 0


def best_sentence(found: Retrieved, line: Line) -> Proposal:
    """The one that tells, and has most of the question's focus."""

    def promise(sentence: str) -> tuple[bool, float, int]:
        held = set(terms(sentence))
        return (
            not is_question(sentence),
            sum(found.weights.get(term, 0.0) for term in sorted(held)),
            len(held),
        )

    return Proposal(max((each.text for each in statements(line)), key=promise, default=line.text), (line,))


def has_the_words(question: Question, line: Line) -> bool:
    """Enough of them to be quoted unread. Scripts with no spaces give pairs, of which many straddle words."""
    shared = len(line.terms.intersection(question.keywords))
    if not (shared and question.proper <= line.terms):
        return False
    if englishness(question.text) > 0:  # Names are all that two languages have in common.
        return bool(question.proper or question.identifiers)
    return shared > len(question.keywords) * _LEAST_SHARE / (1 if " " in question.asked else 2)


def wants_a_digest(question: Question, found: Retrieved) -> bool:
    """Whether it asks for whatever was said in a period, or in a conversation that it names."""
    rest = set(question.keywords) - found.titled.terms - TELLING - HAPPENING - IDLE
    return question.keeps_to_period or bool(
        found.titled.terms and question.wants_sentences and question.kind == "what" and not rest
    )


def digest(question: Question, found: Retrieved, ranked: Sequence[Ranked]) -> list[Proposal]:
    """A sentence from each of the passages that tell most, in order."""
    is_of_speaker = bool(TELLING & question.known)

    def is_wanted(each: Ranked) -> bool:
        turn = each.turn
        is_theirs = (
            question.names_speaker(turn.speaker, turn.speaker_id)
            if is_of_speaker
            else each.signals["speaker"]
        )
        is_there = question.keeps_to_period or turn.title
        return bool(is_there and (is_theirs or not question.people) and not only_asks(turn))

    best = sorted(filter(is_wanted, ranked), key=lambda each: -each.signals["news"])[:_DIGEST]
    turns = sorted((each.turn for each in best), key=lambda turn: (turn.place, turn.number))
    said = [best_sentence(found, Line(turn.key, turn.speaker, turn.at, turn.text)) for turn in turns]
    return [each for each in said if has_substance(each.text)] or said
