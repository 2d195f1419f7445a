"""What turns show of a nickname."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import regex

from kgstore.language.lexicon import CHAT, ROLES, WORDS
from kgstore.language.nicknames import ADDRESSES, CLAIMS, OBJECTIONS, found_by, own_sentences
from kgstore.language.terms import STOP_WORDS, fold
from kgstore.people.speakers import Speaker
from kgstore.wordlists import rows, word_set

_LISTED = {name: forms for name, *forms in rows("language/short_forms")}
_NOT_NICKNAMES = STOP_WORDS | ROLES | WORDS["times"] | CHAT["not_names"] | word_set("language/not_nicknames")

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True)
class Use:
    """A turn that has some possible nicknames in it. It is read once for them all."""

    text: str
    nicknames: frozenset[str]
    speaker: Speaker
    beside: frozenset[Speaker]
    """Who spoke just before and just after."""
    listener: Speaker | None
    """The other speaker, in a conversation of two."""

    @cached_property
    def objects_to(self) -> set[str]:
        return set(map(fold, found_by(OBJECTIONS, self._sentences)))

    @cached_property
    def claims(self) -> set[str]:
        return set(map(fold, found_by(CLAIMS, self._sentences)))

    @cached_property
    def addresses(self) -> set[str]:
        return set(map(fold, found_by(ADDRESSES, self._sentences)))

    @cached_property
    def _sentences(self) -> list[str]:
        return [
            each
            for each in own_sentences(self.text)
            if not self.nicknames.isdisjoint(_LETTERS.findall(fold(each)))
        ]


def short_forms(first_name: str) -> set[str]:
    """What a folded first name could be shortened to: "rob" and "bob" for "robert"."""
    prefixes = (first_name[:length] for length in range(2, min(len(first_name), 10)))
    return {*prefixes, *_LISTED.get(first_name, ())} - _NOT_NICKNAMES


def claims(text: str, own_short_forms: Collection[str]) -> set[str]:
    """The nicknames that the speaker of `text` says are theirs, folded.

    Only its capital tells "Call me Ace" from "call me tonight", so a short form alone can do without one.
    """
    found = found_by(CLAIMS, own_sentences(text))
    return {
        fold(name) for name in found if name[0].isupper() or fold(name) in own_short_forms
    } - _NOT_NICKNAMES


def is_borne_out(
    nickname: str, owner: Speaker, claimed: bool, fitting: Collection[Speaker], uses: Iterable[Use]
) -> bool:
    """Whether something shows that a nickname is `owner`'s, and nothing that it is somebody else's.

    `fitting` are those of whose name it is a short form.
    """
    shown = claimed
    for use in uses:
        if nickname in use.objects_to or (use.speaker != owner and nickname in use.claims):
            return False
        if nickname in use.addresses:
            beside = {each for each in use.beside if each in fitting and each != use.speaker}
            meant = {use.listener} if use.listener else beside
            if use.speaker == owner or meant - {owner}:
                return False
            shown = shown or bool(meant)
    return shown
