"""Which nicknames a speaker could have, and whether the turns confirm one."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import regex

from kgstore.language.lexicon import CHAT, ROLES, SHORT_FORMS, WORDS
from kgstore.language.nicknames import ADDRESSES, CLAIMS, OBJECTIONS, matched_names, unquoted_sentences
from kgstore.language.terms import STOP_WORDS, fold
from kgstore.people.speakers import Speaker
from kgstore.wordlists import word_set

_NOT_NICKNAMES = STOP_WORDS | ROLES | WORDS["times"] | CHAT["not_names"] | word_set("language/not_nicknames")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True)
class NicknameEvidence:
    """A turn that has some possible nicknames. The patterns run on it once for all of them."""

    text: str
    nicknames: frozenset[str]
    speaker: Speaker
    beside: frozenset[Speaker]
    """Who spoke just before and just after."""
    listener: Speaker | None
    """The other speaker, in a conversation of two."""

    @cached_property
    def matches(self) -> list[set[str]]:
        """The folded names that the turn objects to, those that it claims, and those that it addresses."""
        sentences = unquoted_sentences(self.text)
        relevant = [text for text in sentences if not self.nicknames.isdisjoint(_LETTERS.findall(fold(text)))]
        return [set(map(fold, matched_names(rules, relevant))) for rules in (OBJECTIONS, CLAIMS, ADDRESSES)]


def short_forms(first_name: str) -> set[str]:
    """What a folded first name could be shortened to: "rob" and "bob" for "robert"."""
    prefixes = (first_name[:length] for length in range(2, min(len(first_name), 10)))
    return {*prefixes, *SHORT_FORMS.get(first_name, ())} - _NOT_NICKNAMES


def claimed_nicknames(text: str, own_short_forms: Collection[str]) -> set[str]:
    """The folded nicknames that the speaker of `text` claims.

    Only the capital tells "Call me Ace" from "call me tonight", so it is required, except of a short form.
    """
    names = matched_names(CLAIMS, unquoted_sentences(text))
    claimed = {fold(name) for name in names if name[0].isupper() or fold(name) in own_short_forms}
    return claimed - _NOT_NICKNAMES


def is_confirmed(
    nickname: str, owner: Speaker, claims: bool, fitting: Collection[Speaker], turns: list[NicknameEvidence]
) -> bool:
    """Whether some turn shows that the nickname is `owner`'s, and none that it is somebody else's.

    `claims` says that `owner` claims it. `fitting` are the speakers whose first name it is a short form of.
    """
    is_shown = claims
    for turn in turns:
        objected, claimed, addressed = turn.matches
        if nickname in objected or (turn.speaker != owner and nickname in claimed):
            return False
        if nickname in addressed:
            beside = {speaker for speaker in turn.beside if speaker in fitting and speaker != turn.speaker}
            meant = {turn.listener} if turn.listener else beside
            if turn.speaker == owner or meant - {owner}:
                return False
            is_shown = is_shown or bool(meant)
    return is_shown
