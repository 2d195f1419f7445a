"""What could be quoted from a turn: its whole sentences, each with its kind and its weight."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kgstore.language.sentences import is_question
from kgstore.language.terms import terms
from kgstore.model import Source
from kgstore.reports.cleaning import MAX_WORDS, Sentence, is_speech, quotable
from kgstore.reports.kinds import is_vague, kind_of, settled_by
from kgstore.reports.model import Finding, Kind, Passage, Setting, as_source
from kgstore.reports.phrasing import attribution
from kgstore.reports.weighing import importance, roughness, stands_alone

_SHORT, _JOINED = 14, 28
"""Words in a sentence that may take the next one along, and in the two."""
_LEAST_WORDS, _LEAST_TERMS = 4, 2
_LONG_TURN = 60
"""Words."""
_LONGEST = 320
"""Characters."""
_SENTENCE = 0.2
"""What a sentence's own score counts for, beside its turn's."""
_GAINS: dict[Kind, float] = {"point": 0.0, "decision": 2.5, "promise": 2.0, "open": 1.5}
_UNCLEAR = 0.15
"""What is left of those in speech, or where a sentence leans on another: its kind is then in doubt."""
_FLAW = 3.0
"""What a quotation loses for breaking off, or for being mostly code or links."""


class Quotation(NamedTuple):
    passage: Passage
    text: str
    kind: Kind
    terms: frozenset[str]
    members: frozenset[str]
    weight: float
    is_flawed: bool
    reply: str = ""
    """The words with which the next speaker makes it a decision or a promise."""

    def finding(self) -> Finding:
        source, reply = self.passage.source, self.passage.setting.reply
        text, sources = f'{attribution(source)}: "{_shortened(self.text)}"', [source]
        if reply and self.reply:
            text, sources = f'{text} {reply.speaker}: "{self.reply}"', [source, reply]
        return Finding(text=text, sources=tuple(sources), kind=self.kind, weight=round(self.weight, 3))


def quotations(passage: Passage) -> list[Quotation]:
    said = quotable(passage.source.text, amid_speech=passage.setting.amid_speech)
    stems = [terms(each.text) for each in said]
    turn = set().union(*stems)
    found, aloud = [], _is_aloud(passage)
    for start, end, kind, reply in _spans(passage, said, aloud):
        sentence = Sentence(
            " ".join(each.text for each in said[start:end]),
            all(each.is_whole for each in said[start:end]),
            sum(each.stumbles for each in said[start:end]),
        )
        held = frozenset(term for each in stems[start:end] for term in each)
        members = frozenset(member for member in passage.mentions if _terms_of(member) <= held)
        is_flawed = not sentence.is_whole or not _reads_well(sentence.text, held, kind)
        is_clear = not aloud and stands_alone(sentence.text) and len(held) > _LEAST_TERMS
        gain = -_FLAW if is_flawed else _GAINS[kind] * (1.0 if is_clear else _UNCLEAR)
        found.append(
            Quotation(
                passage,
                sentence.text,
                "point" if is_flawed else kind,
                held,
                members,
                importance(passage.setting.novel, turn, held) - _SENTENCE * roughness(sentence) + gain,
                is_flawed,
                "" if is_flawed else reply,
            )
        )
    return found


def passage_of(source: Source) -> Passage:
    """For a turn that a search has found, of whose setting nothing is known."""
    setting = Setting(novel=len(set(terms(source.text))))
    return Passage(source=as_source(source), assertions=(), mentions=(), setting=setting)


def _is_aloud(passage: Passage) -> bool:
    """A transcript hesitates or, where it has been tidied, has long turns with no time."""
    source = passage.source
    is_tidied = source.at is None and source.text.count(" ") > _LONG_TURN
    return is_tidied or is_speech(source.text, amid_speech=passage.setting.amid_speech)


def _spans(passage: Passage, said: Sequence[Sentence], aloud: bool) -> Iterator[tuple[int, int, Kind, str]]:
    """Each sentence, and each short one with the next. An assistant decides and promises nothing."""
    setting, texts = passage.setting, [each.text for each in said]
    kinds: list[Kind] = ["point" if setting.by_assistant else kind_of(each, aloud=aloud) for each in texts]
    for place, (text, kind) in enumerate(zip(texts, kinds, strict=True)):
        is_last, reply = place == len(texts) - 1, ""
        if kind == "promise" and is_vague(text):
            if place and not is_question(texts[place - 1]) and len(terms(texts[place - 1])) > _LEAST_TERMS:
                yield place - 1, place + 1, kind, ""
            continue
        if kind == "point" and not setting.by_assistant:
            if setting.reply:
                kind, reply = settled_by(setting.reply.text, text, is_last=is_last and not aloud) or (
                    kind,
                    "",
                )
            elif setting.is_unanswered and not aloud and is_question(text) and stands_alone(text):
                kind = "open"
        yield place, place + 1, kind, reply
        if not is_last and kind == kinds[place + 1] == "point" and _go_together(text, texts[place + 1]):
            yield place, place + 2, kind, ""


def _go_together(first: str, second: str) -> bool:
    size = first.count(" ") + 1
    is_stopped = first.endswith((".", "!")) and not is_question(first)
    return is_stopped and 2 < size <= _SHORT and 2 < second.count(" ") + 1 <= _JOINED - size


def _reads_well(text: str, held: frozenset[str], kind: Kind) -> bool:
    words = text.split()
    odd = sum(len(word) for word in words if "://" in word or not word.strip("`\"'“”(),.:;!?*")[:1].isalnum())
    is_slight = len(held) < _LEAST_TERMS or (
        len(words) < _LEAST_WORDS and kind in ("point", "open") and text.isascii()
    )
    return not is_slight and len(words) <= MAX_WORDS and len(text) <= _LONGEST and odd < len(text) / 4


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0] + "…"


@lru_cache(maxsize=4_096)
def _terms_of(member: str) -> frozenset[str]:
    return frozenset(terms(member))
