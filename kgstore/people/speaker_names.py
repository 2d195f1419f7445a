"""Maps names, first names and possible nicknames to speakers. It needs no query, so it outlives new turns."""

from collections.abc import Iterable
from functools import cached_property

from kgstore.people.aliases import Aliased
from kgstore.people.name_uses import TurnWithName
from kgstore.people.names import NameKey, distinctive_parts, first_name, key_of, name_parts, surnames
from kgstore.people.nicknames import claimed_nicknames, short_forms
from kgstore.people.speakers import CannotLink, Speaker, by_name

Speakers = dict[Speaker, None]
"""A set that keeps its order."""


class SpeakerNames:
    def __init__(self, aliased: Aliased, apart: CannotLink, claims: Iterable[TurnWithName]) -> None:
        self.aliased, self.apart = aliased, apart
        speakers, self._settled, self.synonyms = aliased
        self.by_name = by_name(speakers)
        self.by_ref = {ref: speaker for speaker in speakers for ref in speaker.speaker_refs}
        self.first_names = {speaker: _first_names(speaker) for speaker in speakers if speaker.speaker_refs}
        self._barred = {
            speaker: apart.barred((*speaker.names, *firsts.values()))
            for speaker, firsts in self.first_names.items()
        }
        forms = {
            speaker: {form for first in firsts for form in short_forms(first[0])}
            for speaker, firsts in self.first_names.items()
        }
        self.by_first_name = self._grouped(
            (speaker, first) for speaker, firsts in self.first_names.items() for first in firsts
        )
        self.by_short_form = self._grouped((speaker, (form,)) for speaker in forms for form in forms[speaker])
        self.by_claim = self._grouped(
            (speaker, (nickname,))
            for turn in claims
            if (speaker := self.by_ref.get(turn.speaker_ref))
            for nickname in claimed_nicknames(turn.text, forms[speaker])
        )
        self.by_nickname: dict[NameKey, Speaker] = {}
        """The only speaker whom each nickname could stand for. The turns have yet to confirm it."""
        self.nicknames: dict[Speaker, list[NameKey]] = {}
        for nickname, (speaker, *others) in (self.by_short_form | self.by_claim).items():
            if not others and not self.has(nickname):
                self.by_nickname[nickname] = speaker
                self.nicknames.setdefault(speaker, []).append(nickname)

    def has(self, name: NameKey) -> bool:
        return name in self.by_name or name in self.by_first_name or name in self.by_nickname

    def may_be_somebody(self, name: NameKey) -> bool:
        """Whether `name` or its first word could stand for anyone. If not, it is worth no query."""
        return self.has(name) or name[:1] in self.by_first_name or name[:1] in self.by_nickname

    def candidates(self, name: NameKey) -> list[Speaker]:
        speakers = [*self.by_name.get(name, ()), *self.by_first_name.get(name, ())]
        return [*speakers, self.by_nickname[name]] if name in self.by_nickname else speakers

    def with_parts(self, parts: NameKey) -> list[Speaker]:
        """The speakers with all of `parts` in one name, where the first or the last part is distinctive."""
        entries = (entry for part in {parts[0], parts[-1]} for entry in self._by_part.get(part, ()))
        return [
            speaker
            for speaker, name in dict.fromkeys(entries)
            if name.issuperset(parts) and len(set(parts)) == len(parts) and self.allows(speaker, parts)
        ]

    def allows(self, speaker: Speaker, name: NameKey) -> bool:
        """Whether the owner's aliases leave it open that `name` is this speaker's."""
        return not (name in self._settled or name in self.synonyms or name in self._barred[speaker])

    @cached_property
    def by_surname(self) -> dict[str, Speakers]:
        index: dict[str, Speakers] = {}
        for speaker in self.first_names:
            for surname in (surname for name in speaker.names for surname in surnames(name)):
                index.setdefault(surname, {})[speaker] = None
        return index

    @cached_property
    def _by_part(self) -> dict[str, list[tuple[Speaker, frozenset[str]]]]:
        index: dict[str, list[tuple[Speaker, frozenset[str]]]] = {}
        for speaker in self.first_names:
            for name in speaker.names:
                for part in distinctive_parts(name):
                    index.setdefault(part, []).append((speaker, name_parts(name)))
        return index

    def _grouped(self, pairs: Iterable[tuple[Speaker, NameKey]]) -> dict[NameKey, Speakers]:
        index: dict[NameKey, Speakers] = {}
        for speaker, name in pairs:
            if self.allows(speaker, name):
                index.setdefault(name, {})[speaker] = None
        return index


def _first_names(speaker: Speaker) -> dict[NameKey, str]:
    return {key_of(first): first for name in sorted(speaker.names) if (first := first_name(name))}
