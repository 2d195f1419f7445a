"""The way in: turns with their context, to assertions and mentions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kgstore.language.borrowed import opens_role_play
from kgstore.language.extraction import CONTEXT, Extracted
from kgstore.language.extraction.assertions.coreference import Candidate, Referents, people_in, things_in
from kgstore.language.extraction.assertions.extract import assertions
from kgstore.language.extraction.cleanup.chat import edited, without_vocative
from kgstore.language.extraction.cleanup.prose import english_clauses, is_statement
from kgstore.language.extraction.mentions.extract import mentions, with_ends
from kgstore.language.extraction.parsing.parser import Parser
from kgstore.language.extraction.parsing.repairs import repair
from kgstore.language.extraction.parsing.syntax import Sentence
from kgstore.model import Assertion, Turn
from kgstore.progress import Progress, silent

MAX_ASSERTIONS = 2_000
"""For one turn."""

_ANTECEDENT_TURNS, _ANTECEDENT_SENTENCES = 2, 20
_LOOKING_BACK = 2_000
"""Characters of an earlier turn in which a role-play, or what a pronoun means, is looked for."""
_SHORT_TURN = 3
"""Sentences. In a longer turn, the "it" of a reply could be anything."""
_is_playing = lru_cache(2 * CONTEXT)(opens_role_play)  # Each turn is context for several in a row.

_Trees = Mapping[str, Sentence]
"""By their text. Turns share them, so no rule changes one once it is repaired."""


class _Prose(NamedTuple):
    sentences: list[str]
    """Ready to parse."""
    stating: set[str]
    """Those that may assert something."""
    vocatives: set[str]
    """The people that it addresses by name."""


class Extractor:
    """Finds what turns assert and mention. The first one made for a `cache` downloads the parser into it."""

    def __init__(self, cache: Path, progress: Progress = silent) -> None:
        self._parser = Parser(cache, progress)

    def extract(self, turns: Sequence[tuple[Turn, Sequence[Turn]]]) -> list[Extracted]:
        """Of each turn, given with the turns before it, oldest first."""
        turns = [(turn, context[-CONTEXT:]) for turn, context in turns]
        prose = [_worth_parsing(turn, context) for turn, context in turns]
        trees = self._parse([text for each in prose for text in each.sentences], {})
        return [
            self._extracted(turn, context, its, trees)
            for (turn, context), its in zip(turns, prose, strict=True)
        ]

    def _extracted(self, turn: Turn, context: Sequence[Turn], prose: _Prose, trees: _Trees) -> Extracted:
        named = mentions(turn, context, [trees[text] for text in prose.sentences], self._parser.dictionary)
        if turn.assertions is not None:
            given = [Assertion(subject=s, relation=r, value=v) for s, r, v in turn.assertions]
            return Extracted(given, with_ends(named, turn, given))
        found = islice(self._assertions(turn, context, prose, trees), MAX_ASSERTIONS)
        return Extracted(list(dict.fromkeys(found)), named)

    def _assertions(
        self, turn: Turn, context: Sequence[Turn], prose: _Prose, trees: _Trees
    ) -> Iterator[Assertion]:
        if not prose.stating or any(_opens_role_play(earlier) for earlier in context):
            return
        speakers, addressee = _speakers(turn, context), _addressee(turn, context, prose.vocatives)
        recent = reversed(context[-_ANTECEDENT_TURNS:])
        before = [lru_cache(partial(self._candidates, earlier, speakers, trees)) for earlier in recent]
        people: list[list[Candidate]] = []
        things: list[Candidate] | None = None
        last = max(at for at, text in enumerate(prose.sentences) if text in prose.stating)
        for at, sentence in enumerate(trees[text] for text in prose.sentences):
            known = [each for group in people[-_ANTECEDENT_SENTENCES:] for each in group]
            referents = Referents(turn.speaker, addressee, sentence, known, things, before)
            if sentence.text in prose.stating:
                yield from assertions(referents, turn.at.date() if turn.at else None)
            if at == last:
                return
            people.append(list(people_in(sentence.words, turn.speaker, addressee)))
            things = list(things_in(sentence.words, turn.speaker)) or things

    def _candidates(self, turn: Turn, speakers: set[str], trees: _Trees) -> list[Candidate]:
        if len(turn.text) > _LOOKING_BACK:
            return [Candidate(None, frozenset({"he", "she", "they", "it"}))]
        texts = _prose(turn, speakers).sentences
        trees = self._parse(texts, trees)
        parsed = [trees[text] for text in texts]
        others = speakers - {turn.speaker}
        addressee = others.pop() if len(others) == 1 else None
        people = [one for sentence in parsed for one in people_in(sentence.words, turn.speaker, addressee)]
        things = [one for sentence in parsed for one in things_in(sentence.words, turn.speaker)]
        return people + things * (len(parsed) <= _SHORT_TURN and "```" not in turn.text)

    def _parse(self, texts: Sequence[str], known: _Trees) -> _Trees:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        found = {sentence.text: repair(sentence) for sentence in self._parser.parse(new)}
        return {text: found.get(text) or known[text] for text in texts}


def _speakers(turn: Turn, context: Sequence[Turn]) -> set[str]:
    return {earlier.speaker for earlier in context} | {turn.speaker}


def _opens_role_play(turn: Turn) -> bool:
    return turn.role == "person" and _is_playing(turn.text[:_LOOKING_BACK])


def _worth_parsing(turn: Turn, context: Sequence[Turn]) -> _Prose:
    """Nothing, of a turn from which no assertions are taken. Its mentions are found without a parse."""
    if turn.role == "assistant" or turn.assertions is not None:
        return _Prose([], set(), set())
    return _prose(turn, _speakers(turn, context))


def _prose(turn: Turn, speakers: set[str]) -> _Prose:
    prose = _Prose([], set(), set())
    for clause in english_clauses(turn.text):
        sentence, name = without_vocative(clause.text, speakers - {turn.speaker})
        prose.vocatives.update([name] if name else [])
        if text := edited(sentence).strip():
            prose.sentences.append(text)
            prose.stating.update([text] if is_statement(text) and not clause.is_broken else [])
    return prose


def _addressee(turn: Turn, context: Sequence[Turn], vocatives: set[str]) -> str | None:
    others = {earlier.speaker for earlier in context} - {turn.speaker}
    assistants = {earlier.speaker for earlier in context if earlier.role == "assistant"}
    addressed = vocatives or others
    return next(iter(addressed - assistants), None) if len(addressed) == 1 else None
