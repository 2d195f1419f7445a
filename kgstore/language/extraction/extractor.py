"""The way in: turns with their context, to assertions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import regex

from kgstore.language.extraction.assertions import assertions
from kgstore.language.extraction.chat import edited, without_vocative
from kgstore.language.extraction.lexicon import one_of
from kgstore.language.extraction.parser import Parser
from kgstore.language.extraction.pipeline import MODEL
from kgstore.language.extraction.prose import is_statement, sentences
from kgstore.language.extraction.referents import Candidate, Referents, candidates
from kgstore.language.extraction.repairs import repair
from kgstore.language.extraction.syntax import Sentence
from kgstore.model import Assertion, Turn
from kgstore.progress import Progress, silent

CONTEXT = 4
"""How many earlier turns a turn's assertions may depend on."""
VERSION = f"5+{MODEL}"
"""Changes when the rules or the model do."""

MAX_ASSERTIONS = 200
"""For one turn."""

_ANTECEDENT_TURNS = 2
_HE_OR_SHE = regex.compile(one_of({"he", "him", "his", "she", "her"}))


class Extractor:
    """Finds what turns assert. The first one made for a `cache` downloads the parser into it."""

    def __init__(self, cache: Path, progress: Progress = silent) -> None:
        self._parser = Parser(cache, progress)

    def extract(self, turns: Sequence[tuple[Turn, Sequence[Turn]]]) -> list[list[Assertion]]:
        """The assertions of each turn, given with the turns before it, oldest first."""
        return [
            list(dict.fromkeys(islice(self._assertions(turn, context[-CONTEXT:]), MAX_ASSERTIONS)))
            for turn, context in turns
        ]

    def _assertions(self, turn: Turn, context: Sequence[Turn]) -> Iterator[Assertion]:
        if turn.role == "assistant":
            return
        speakers = {earlier.speaker for earlier in context} | {turn.speaker}
        texts, vocatives = _prose(turn, speakers)
        # A question or a courtesy is worth parsing only if it may name the "she" that follows it.
        last = max((index for index, text in enumerate(texts) if _HE_OR_SHE.search(text)), default=0)
        texts = texts[:last] + list(filter(is_statement, texts[last:]))
        addressee = _addressee(turn, context, vocatives)
        recent = reversed(context[-_ANTECEDENT_TURNS:])
        before = [lru_cache(partial(self._candidates, earlier, speakers)) for earlier in recent]
        mentioned: list[Candidate] = []
        for sentence in self._parse(texts):
            if is_statement(sentence.text):
                referents = Referents(turn.speaker, addressee, sentence, mentioned, before)
                yield from assertions(referents, turn.at.date() if turn.at else None)
            mentioned = [*mentioned, *candidates(sentence.words, turn.speaker, addressee)]

    def _candidates(self, turn: Turn, speakers: set[str]) -> list[Candidate]:
        parsed = self._parse(_prose(turn, speakers)[0])
        others = speakers - {turn.speaker}
        addressee = others.pop() if len(others) == 1 else None
        return [one for sentence in parsed for one in candidates(sentence.words, turn.speaker, addressee)]

    def _parse(self, texts: Sequence[str]) -> list[Sentence]:
        return [repair(sentence) for sentence in self._parser.parse(texts)]


def _prose(turn: Turn, speakers: set[str]) -> tuple[list[str], set[str]]:
    """The sentences of `turn`, ready to parse, and the people that it addresses by name."""
    pairs = [without_vocative(sentence, speakers - {turn.speaker}) for sentence in sentences(turn.text)]
    texts = [text for sentence, _ in pairs if (text := edited(sentence).strip())]
    return texts, {name for _, name in pairs if name}


def _addressee(turn: Turn, context: Sequence[Turn], vocatives: set[str]) -> str | None:
    others = {earlier.speaker for earlier in context} - {turn.speaker}
    assistants = {earlier.speaker for earlier in context if earlier.role == "assistant"}
    addressed = vocatives or others
    return next(iter(addressed - assistants), None) if len(addressed) == 1 else None
