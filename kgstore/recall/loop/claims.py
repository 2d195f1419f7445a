"""Checks the model's claims against the turns that it was sent, and makes an answer of those that hold."""

import re
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import NamedTuple

from kgstore.llm.quotations import find_quotation
from kgstore.model import Answer, Source
from kgstore.recall.loop.excerpts import Passage
from kgstore.recall.loop.replies import Claim, Quote, Reply

CERTAIN, UNCERTAIN = 0.9, 0.6
"""The confidence of an answer whose claims all hold, by the model's own word. Neither is fitted."""


class Checked(NamedTuple):
    claim: Claim
    quotations: Sequence[tuple[Passage, str]]
    """Those that were found, in the turns' own words. A claim with none does not hold."""


def checked(claims: Sequence[Claim], sent: Mapping[int, Passage]) -> list[Checked]:
    """A claim that repeats another, words and turns alike, is left out, so that no item counts twice."""
    unique: dict[object, Checked] = {}
    for claim in (claim for claim in claims if claim.text):
        found = list(filter(None, (_located(quote, sent) for quote in claim.quotes)))
        quoted = frozenset(passage for passage, _ in found)
        text = _without_turn_numbers(claim.text, quoted)
        unique.setdefault((text.casefold(), quoted), Checked(claim.model_copy(update={"text": text}), found))
    return list(unique.values())


def answer_from(reply: Reply, claims: Sequence[Checked]) -> Answer:
    held = [(claim, quotations) for claim, quotations in claims if quotations]
    if not claims:
        return _declined("The language model found no answer in the turns that it read.")
    items = [claim for claim, _ in held if reply.unit and claim.amount is not None]
    # The first claim is the answer itself, and the rest would mislead without it.
    if not (items or claims[0].quotations):
        return _declined("The language model gave an answer, but its quotations are not in the turns.")
    sentences = [claim.text for claim, _ in held if claim not in items]
    if items:
        listed = "; ".join(claim.text.rstrip(".。") for claim in items)
        sentences.insert(0, f"{_total(items)} {reply.unit}: {listed}.")
    dropped = len(claims) - len(held)
    return Answer(
        answered=True,
        answer=" ".join(sentences),
        confidence=round((CERTAIN if reply.certain else UNCERTAIN) * len(held) / len(claims), 6),
        sources=_sources([quotation for _, quotations in held for quotation in quotations]),
        note=f"Left out {dropped} of the language model's {len(claims)} claims, for lack of a true quotation."
        if dropped
        else None,
    )


def _located(quote: Quote, sent: Mapping[int, Passage]) -> tuple[Passage, str] | None:
    """Models mistake a turn's number more often than its words, so the other turns are tried too."""
    for passage in filter(None, [sent.get(quote.turn), *sent.values()]):
        if words := find_quotation(quote.words, passage.source.text):
            return passage, words
    return None


def _without_turn_numbers(text: str, quoted: Set[Passage]) -> str:
    """Drops citations such as "[3]", which nobody else can follow, but not a list that a quoted turn has."""
    said = "".join(passage.source.text for passage in quoted).replace(" ", "")
    return re.sub(r" \[[\d, ]+\]", lambda numbers: numbers[0] * (numbers[0].replace(" ", "") in said), text)


def _total(items: Sequence[Claim]) -> str:
    return f"{sum((Decimal(str(claim.amount)) for claim in items), Decimal()).normalize():f}"


def _sources(quotations: Sequence[tuple[Passage, str]]) -> tuple[Source, ...]:
    quotes: dict[Passage, list[str]] = {}
    for passage, words in dict.fromkeys(quotations):
        quotes.setdefault(passage, []).append(words)
    return tuple(
        passage.source.model_copy(update={"quotes": tuple(words)}) for passage, words in quotes.items()
    )


def _declined(note: str) -> Answer:
    return Answer(answered=False, answer=None, note=note)
