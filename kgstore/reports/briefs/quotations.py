"""What could be quoted from a turn: its sentences, or the language model's, each with a kind and a weight."""

import math
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from kgstore.language.sentences import is_question
from kgstore.language.terms import terms
from kgstore.model import MASK, Assertion
from kgstore.reports.briefs.kinds import is_vague, kind_of, settled_by
from kgstore.reports.briefs.sentences import (
    MAX_WORDS,
    CleanSentence,
    clean_sentences,
    is_speech,
    roughness,
    stands_alone,
)
from kgstore.reports.model import FINDING_KINDS, Finding, Kind, Passage
from kgstore.reports.phrasing import statement_line

_SHORT_WORDS, _JOINED_WORDS = 14, 28
"""A sentence of up to 14 words may be quoted with the next one, if the two have at most 28."""
_MIN_WORDS, _MIN_TERMS, _MAX_CHARACTERS = 4, 2, 320
_LONG_TURN_WORDS = 60
_MAX_TURN_TERMS = 150
"""A longer turn counts for no more. An assistant's replies would otherwise crowd out all else."""
_SENTENCE_WEIGHT = 0.2
"""What a sentence's own score counts for, beside the importance of its turn."""
_KIND_BONUS: dict[Kind, float] = {"point": 0.0, "decision": 2.5, "promise": 2.0, "open": 1.5}
_STATEMENT_BONUS = 2.0
"""What a language model's statement gains over a quotation, for having been judged worth remembering."""
_UNCLEAR_SHARE = 0.15
"""The share of that bonus which is left in speech, or where a sentence depends on another."""
_FLAW_PENALTY = 3.0
"""What a quotation loses for breaking off, or for being mostly code or links."""


class Quotation(NamedTuple):
    passage: Passage
    text: str
    kind: Kind
    terms: frozenset[str]
    members: frozenset[str]
    weight: float
    is_flawed: bool
    reply: str
    """The words with which the next speaker makes it a decision or a promise, if any."""
    assertion: Assertion | None = None
    """Set if `text` is the statement of a language model's assertion."""

    def finding(self) -> Finding:
        source, reply = self.passage.source, self.passage.setting.reply
        speaker = f"{source.speaker}, {source.at.date()}" if source.at else source.speaker
        text, sources = f'{speaker}: "{_shortened(self.text)}"', [source]
        if self.assertion:
            text = statement_line(self.assertion, source)
        elif reply and self.reply:
            text, sources = f'{text} {reply.speaker}: "{self.reply}"', [source, reply]
        return Finding(text=text, sources=tuple(sources), kind=self.kind, weight=round(self.weight, 3))


def turn_importance(passage: Passage, prose_terms: Set[str]) -> float:
    """How much a turn matters, from 0 to 5: more for many terms, and for terms new to its thread or sitting.

    Reports and overviews judge a turn by this alone. It may use nothing but the passage, since a report's
    key covers nothing else.
    """
    counts = len(prose_terms), passage.setting.novel
    return 0.5 * sum(math.log1p(min(count, _MAX_TURN_TERMS)) for count in counts)


def quotations(passage: Passage) -> list[Quotation]:
    sentences = clean_sentences(passage.source.text, amid_speech=passage.setting.amid_speech)
    sentence_terms = [terms(sentence.text) for sentence in sentences]
    importance, aloud = turn_importance(passage, set().union(*sentence_terms)), _is_aloud(passage)
    result = [_statement(passage, assertion, importance) for assertion in passage.statements or ()]
    for span, kind, reply in _spans(passage, [sentence.text for sentence in sentences], aloud):
        if passage.statements and kind != "open":
            continue
        if passage.statements is not None and kind != "open":  # The model found no decision or promise here.
            kind, reply = "point", ""
        quoted = CleanSentence(
            " ".join(sentence.text for sentence in sentences[span]),
            all(sentence.is_whole for sentence in sentences[span]),
            sum(sentence.stumbles for sentence in sentences[span]),
        )
        quoted_terms = frozenset().union(*sentence_terms[span])
        members = _members(passage, quoted_terms)
        weight = importance + _SENTENCE_WEIGHT * (math.log1p(len(quoted_terms)) - roughness(quoted))
        if is_flawed := not (quoted.is_whole and _reads_well(quoted.text, quoted_terms, kind)):
            kind, reply, weight = "point", "", weight - _FLAW_PENALTY
        else:
            is_clear = not aloud and stands_alone(quoted.text) and len(quoted_terms) > _MIN_TERMS
            weight += _KIND_BONUS[kind] * (1.0 if is_clear else _UNCLEAR_SHARE)
        result.append(Quotation(passage, quoted.text, kind, quoted_terms, members, weight, is_flawed, reply))
    return result


def _statement(passage: Passage, assertion: Assertion, importance: float) -> Quotation:
    text, kind = assertion.statement, FINDING_KINDS[assertion.kind]
    text_terms, weight = frozenset(terms(text)), importance + _STATEMENT_BONUS + _KIND_BONUS[kind]
    return Quotation(
        passage, text, kind, text_terms, _members(passage, text_terms), weight, False, "", assertion
    )


def _members(passage: Passage, text_terms: Set[str]) -> frozenset[str]:
    return frozenset(member for member in passage.mentions if _terms_of(member) <= text_terms)


def _is_aloud(passage: Passage) -> bool:
    """Whether the turn is from a transcript, which hesitates or, once tidied, has long turns with no time."""
    source = passage.source
    is_tidied = source.at is None and source.text.count(" ") > _LONG_TURN_WORDS
    return is_tidied or is_speech(source.text, amid_speech=passage.setting.amid_speech)


def _spans(passage: Passage, texts: Sequence[str], aloud: bool) -> Iterator[tuple[slice, Kind, str]]:
    """Each sentence, and each short one with the next. A span has a kind, and any reply that settles it."""
    setting = passage.setting
    # An assistant decides and promises nothing.
    kinds: list[Kind] = ["point" if setting.by_assistant else kind_of(text, aloud=aloud) for text in texts]
    for place, (text, kind) in enumerate(zip(texts, kinds, strict=True)):
        is_last, reply = place == len(texts) - 1, ""
        if kind == "promise" and is_vague(text):
            if place and not is_question(texts[place - 1]) and len(terms(texts[place - 1])) > _MIN_TERMS:
                yield slice(place - 1, place + 1), kind, ""
            continue
        if kind == "point" and not setting.by_assistant:
            if setting.reply:
                settled = settled_by(setting.reply.text, text, is_last=is_last and not aloud)
                kind, reply = settled or (kind, "")
            elif setting.is_unanswered and not aloud and is_question(text) and stands_alone(text):
                kind = "open"
        yield slice(place, place + 1), kind, reply
        if not is_last and kind == kinds[place + 1] == "point" and _go_together(text, texts[place + 1]):
            yield slice(place, place + 2), kind, ""


def _go_together(first: str, second: str) -> bool:
    size = first.count(" ") + 1
    is_statement = first.endswith((".", "!")) and not is_question(first)
    return is_statement and 2 < size <= _SHORT_WORDS and 2 < second.count(" ") + 1 <= _JOINED_WORDS - size


def _reads_well(text: str, text_terms: Set[str], kind: Kind) -> bool:
    """Whether the text is neither too short nor too long, and is mostly words."""
    words = MASK.sub("something", text).split()
    odd = sum(len(word) for word in words if "://" in word or not word.strip("`\"'“”(),.:;!?*")[:1].isalnum())
    is_short = len(text_terms) < _MIN_TERMS or (
        len(words) < _MIN_WORDS and kind in ("point", "open") and text.isascii()
    )
    return not is_short and len(words) <= MAX_WORDS and len(text) <= _MAX_CHARACTERS and odd < len(text) / 4


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + "…"


@lru_cache(maxsize=4_096)
def _terms_of(member: str) -> frozenset[str]:
    return frozenset(terms(member))
