"""Finds the people that a question names: the "mark" of "What did mark say?", but not of "the mark"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from kgstore.language.lexicon import TITLES
from kgstore.language.terms import STOP_WORDS, stem, words
from kgstore.people.names import NAME_WORDS, is_role
from kgstore.people.people import MAX_NAME_WORDS, People, Person

_DO = frozenset({"do", "does", "did", "don't", "doesn't", "didn't"})
_BE = frozenset({"is", "was", "isn't", "wasn't", "has", "have"})
_VERBS = frozenset(map(stem, NAME_WORDS["verbs"]))
_CAPITAL = regex.compile(r"^\W*\p{Lu}|^@")
_AGENT = regex.compile(r"\w{4,}(?:er|or|man|ess|ist)")
"""A speaker who is "Housekeeper" or "Fireman" takes "the" as a role does."""
_POSSESSIVE = regex.compile(r"['’]s\W*$")


class TypedWord(NamedTuple):
    """A folded word, and how it was written."""

    word: str = ""
    is_capitalised: bool = False
    """An "@" counts as a capital."""
    opens: bool = False
    """Whether it opens a sentence, where a capital means little."""
    is_possessive: bool = False
    ends_phrase: bool = False
    """Whether punctuation follows it."""
    is_joined: bool = False
    """Whether it is joined to the next word, as in a handle."""


class PersonSpan(NamedTuple):
    span: range
    people: tuple[Person, ...]


def typed_words(text: str) -> list[TypedWord]:
    """The same words as `words(text)`, each with how it was written."""
    result, opens = [], True
    for piece in text.split():
        own, is_capitalised = words(piece), bool(_CAPITAL.match(piece))
        result += [TypedWord(word, is_capitalised, opens and piece[0] != "@", is_joined=True) for word in own]
        if own:
            is_possessive = bool(_POSSESSIVE.search(piece[-8:]))
            result[-1] = result[-1]._replace(
                is_possessive=is_possessive, ends_phrase=piece[-1] in ",;:.!?", is_joined=False
            )
        opens = piece[-1] in ".!?"
    return result


def named_in(typed: Sequence[TypedWord], people: People) -> Iterator[PersonSpan]:
    """The names in a question, from left to right, taking the longest match at each word."""
    people.prepare([token.word for token in typed])
    start = 0
    while start < len(typed):
        ends = range(min(start + MAX_NAME_WORDS, len(typed)), start, -1)
        matches = (_NameSpan(typed, range(start, end)).named(people) for end in ends)
        if named := next(filter(None, matches), None):
            yield named
        start = named.span.stop if named else start + 1


def _is_everyday(key: Sequence[str]) -> bool:
    return len(key) == 1 and (key[0] in NAME_WORDS["common"] or key[0] in STOP_WORDS)


@dataclass(frozen=True)
class _NameSpan:
    """A span of a question that may be a name."""

    typed: Sequence[TypedWord]
    span: range

    def named(self, people: People) -> PersonSpan | None:
        key = tuple(self.typed[index].word for index in self.span)
        if not (everyone := people.bearing(key)):
            return None
        known = people.called(key)
        if everyone != known and self._is_part_of_a_name(key):
            return PersonSpan(self.span, everyone)
        if known and self._determiner == "the" and self._at(len(key)).word in NAME_WORDS["roles"]:
            # "The marketing manager" is the speaker Marketing.
            return PersonSpan(range(self.span.start, self.span.stop + 1), known)
        return PersonSpan(self.span, known) if known and self._is_a_name(key) else None

    def _is_a_name(self, key: tuple[str, ...]) -> bool:
        """A whole name, a first name or a nickname counts as a name, unless its context says otherwise."""
        first, determiner = self._at(0), self._determiner
        if is_role(key) or (determiner == "the" and _AGENT.fullmatch(key[-1])):
            return self._is_a_role()
        if first.is_capitalised and not first.opens:
            return key != ("i",)
        if len(key) > 1 and first.is_joined and not determiner:
            return True
        if determiner or (key[0] in STOP_WORDS and len(key) > 1):
            return self._at(len(key) - 1).is_capitalised or self._acts_as_a_person()
        return not _is_everyday(key) or self._acts_as_a_person()

    def _is_a_role(self) -> bool:
        """True in "Who asked the client?", but not in "the client library" or "a client"."""
        first, after = self._at(0), self._at(len(self.span)).word
        if self._determiner not in ("", "the"):
            return False
        if len(self.span) > 1 or (first.is_capitalised and not first.opens):
            return True
        ends_there = not after or after in STOP_WORDS or after.endswith(("ed", "ing"))
        return (ends_there and bool(self._determiner)) or self._acts_as_a_person()

    def _is_part_of_a_name(self, key: tuple[str, ...]) -> bool:
        """A surname or a middle name counts as a name only if its context shows that it is one."""
        first, last = self._at(0), self._at(len(key) - 1)
        if is_role(key):
            return self._is_a_role() if self._determiner else self._acts_as_a_person()
        before, after = self._at(-1), self._at(len(key))
        # "Susan Miller" and "Green Day" are not Sam Miller and Rachel Green.
        has_more = (
            after.is_capitalised and not (last.ends_phrase or last.is_possessive) and after.word != "i"
        ) or (before.is_capitalised and not (before.ends_phrase or before.opens or before.word in TITLES))
        if has_more or self._determiner:
            return False
        if len(key) > 1 or (first.is_capitalised and not first.opens):
            return True
        is_prominent = len(self.typed) == 1 or before.word in _DO
        return self._acts_as_a_person() or (is_prominent and not _is_everyday(key))

    def _acts_as_a_person(self) -> bool:
        """Whether the span owns something, is spoken to, or is the subject of a verb."""
        own = {self.typed[index].word for index in self.span}
        if self._determiner not in ("", "the") or own <= STOP_WORDS - NAME_WORDS["common"]:
            return False
        length, start = len(self.span), -bool(self._determiner)
        before, after, further = self._at(start - 1).word, self._at(length).word, self._at(length + 1).word
        pair = f"{self._at(start - 2).word} {before}"
        # Otherwise the word may only qualify the next: "the marketing budget".
        stands_alone = not after or after in STOP_WORDS
        is_subject = (
            self._at(0).opens and self._at(0).is_capitalised and after not in NAME_WORDS["determiners"]
        )
        if before in _DO:
            # "What did mark buy?" needs "buy" for its verb. "Does green tea help?" has another.
            needs_it = after not in STOP_WORDS and (not further or further in STOP_WORDS - _DO - _BE)
            if after and (after == "do" or stem(after) in _VERBS or needs_it):
                return True
        if own <= STOP_WORDS:  # "Who will say?"
            return self._at(length - 1).is_possessive and not self._determiner
        return (
            self._at(length - 1).is_possessive
            or (stem(after) in _VERBS and after not in NAME_WORDS["verbs"])
            or (stands_alone and not NAME_WORDS["addressing"].isdisjoint({before, pair}))
            or (pair in ("who is", "who was") and (stands_alone or after.endswith("ing")))
            or (is_subject and (stands_alone or after.endswith("ed")))
        )

    @property
    def _determiner(self) -> str:
        before = self._at(-1)
        # The "A" of "Grad A" is not a determiner.
        is_listed = before.word in NAME_WORDS["determiners"] and not before.ends_phrase
        return before.word if is_listed and (before.opens or not before.is_capitalised) else ""

    def _at(self, offset: int) -> TypedWord:
        """The word at this offset from the span's start, or an empty word beyond the question."""
        index = self.span.start + offset
        return self.typed[index] if 0 <= index < len(self.typed) else TypedWord()
