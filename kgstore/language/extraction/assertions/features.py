"""Describes a candidate assertion, its sentence and its turn as named numbers, for `usefulness` to score."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import regex

from kgstore.language.extraction import CONTEXT, CONTEXT_CHARACTERS
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.frames import Clause, dates_of
from kgstore.language.extraction.parsing.syntax import ParsedSentence, Word
from kgstore.language.lexicon import NAMES, OPINIONS, ROLES, VERBS, WORDS
from kgstore.language.terms import STOP_WORDS, words
from kgstore.model import Assertion, Turn

Features = dict[str, float]

_VERB_CLASSES = ("weak", "telling", "liking", "life_events", "biographical", "standing", "handling")
_WORD_CLASSES = {"roles": ROLES, "opinions": OPINIONS} | {
    name: WORDS[name] for name in ("vague", "general", "abstractions", "states", "occupations", "systems")
}
_GENERIC = STOP_WORDS.union(
    OPINIONS,
    NAMES["function_words"],
    VERBS["weak"],
    *(WORDS[name] for name in ("vague", "general", "pointers", "quantities", "courtesies")),
)
_SHAPES = {
    "capital": regex.compile(r".\p{Lu}"),
    "acronym": regex.compile(r"\p{Lu}{2}"),
    "digit": regex.compile(r"[0-9]"),
    "code": regex.compile(r"\w[-_/.]\w"),
    "comma": regex.compile(r","),
    "owner": regex.compile(r"^'s"),
}
_MARKS = {
    "fillers": regex.compile(r"(?i)…|\b(?:uh|um|like,|you know|yeah|so,|basically)"),
    "exclamations": regex.compile(r"!"),
    "I": regex.compile(r"\b(?:I|[Mm]y|me)\b"),
    "we": regex.compile(r"\b(?:[Ww]e|our)\b"),
    "acronyms": regex.compile(r"\B\p{Lu}++"),
    "code": regex.compile(r"[`#(]|\w[/_]\w|:\w++:"),
    "handles": regex.compile(r"@"),
    "lower case": regex.compile(r"^\p{Ll}|\bi\b"),
    "no full stop": regex.compile(r"[^.!?\]]$"),
}


class Candidate(NamedTuple):
    assertion: Assertion
    features: Features


def candidate(
    assertion: Assertion,
    rule: str,
    referents: Referents,
    clause: Clause | None = None,
    head: Word | None = None,
) -> Candidate:
    """`rule` names what proposed the assertion, and `head` is the head word of its value."""
    sentence, speaker = referents.sentence, referents.speaker
    # A speaker's name must not make a phrase look specific.
    subject, value = (
        "" if end == speaker else end.replace(f"{speaker}'s ", "'s ")
        for end in (assertion.subject, assertion.value)
    )
    flags = [f"rule {rule}", f"tense {assertion.tense}"]
    flags += (f"relation has {word}" for word in assertion.relation.split())
    flags += (f"value {flag}" for flag in _of_phrase(value, head))
    if subject:
        flags += (f"subject {flag}" for flag in _of_phrase(subject, clause.subject if clause else None))
    if clause:
        flags += _of_clause(clause, head, sentence)
    said = set(words(f"{subject} {assertion.relation} {value}"))
    content = [word for word in sentence.words if word.pos in ("NOUN", "PROPN", "VERB", "ADJ", "NUM")]
    left_out = sum(not word.is_date and said.isdisjoint([word.lemma, *words(word.text)]) for word in content)
    features = dict.fromkeys(flags, 1.0) | {
        "sentence length": log(len(sentence.words) / 10),
        "words left out": log(1 + left_out),
        "pauses": log(1 + sentence.text.count(",") + 2 * sentence.text.count("…")),
        "relation content": min(len(set(words(assertion.relation)) - _GENERIC), 2),
    }
    # What is worth saying of the speaker differs from what is worth saying of a thing.
    about = "thing" if subject else "speaker"
    return Candidate(
        assertion, {about: 1.0} | features | {f"{about}: {name}": x for name, x in features.items()}
    )


def style_of(turn: Turn, context: Sequence[Turn]) -> Features:
    """How often the turn, and the people's turns before it, show each mark of style."""
    earlier = [_marks(other.text[:CONTEXT_CHARACTERS]) for other in context if other.role == "person"]
    own = _marks(turn.text[:CONTEXT_CHARACTERS])
    features = {f"turn {name}": count for name, count in own.items()}
    return features | {f"context {name}": sum(marks[name] for marks in earlier) / CONTEXT for name in _MARKS}


@lru_cache(2 * CONTEXT)  # Each turn is context for several in a row.
def _marks(text: str) -> Features:
    counts = {name: log(1 + min(len(pattern.findall(text)), 5)) for name, pattern in _MARKS.items()}
    return counts | {"length": log(len(text) / 100 + 0.1)}


def _of_clause(clause: Clause, head: Word | None, sentence: ParsedSentence) -> Iterator[str]:
    verb = clause.verb
    yield from (f"verb {verb.tag}", f"clause {verb.dep}")
    yield from (f"verb is {name}" for name in _VERB_CLASSES if verb.phrasal in VERBS[name])
    yield from (f"verb has {child.dep}" for child in verb.children)
    if clause.subject and clause.subject.pos == "PRON":
        yield f"pronoun {clause.subject.lower}"
    if clause.mood:
        yield "mood"
    if dates_of(clause, sentence):
        yield "dated"
    if head:
        end = max(word.end for word in head.subtree())
        after = next((word for word in sentence.words if word.start >= end), None)
        yield f"followed by {after.tag if after else '.'}"
        yield from (f"spans {word.tag}" for word in sentence.words if verb.start < word.start < head.start)


def _of_phrase(text: str, head: Word | None) -> Iterator[str]:
    content = [word for word in words(text) if _GENERIC.isdisjoint({word, word.removesuffix("s")})]
    yield from (f"words over {count}" for count in range(min(len(content), 4)))
    yield from (f"letters over {count}" for count in (4, 6, 8) if any(len(word) > count for word in content))
    yield from (f"has {name}" for name, shape in _SHAPES.items() if shape.search(text))
    if head is None:
        return
    yield from (head.tag, head.dep)
    yield from (f"is in {name}" for name, listed in _WORD_CLASSES.items() if head.lemma in listed)
    yield from (f"after {word.lower}" if word.dep == "det" else f"with {word.dep}" for word in head.children)
    for word in head.subtree():
        if word.text in text and (word.is_name or word.is_jargon):
            yield "has name" if word.is_name else "has jargon"
        elif word.text not in text and word.pos in ("NOUN", "PROPN", "VERB") and word.dep != "conj":
            yield "cut short"
