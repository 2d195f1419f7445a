"""Whom each name stands for in a view. What takes a query is read when first asked for, and kept."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Self

from kgstore.index import Totals
from kgstore.people.aliases import Aliased
from kgstore.people.name_uses import FullName, NameUses, Spoken
from kgstore.people.names import Key, first_name, key_of, name_parts, surnames, telling_parts
from kgstore.people.nicknames import Use, claims, is_borne_out, short_forms
from kgstore.people.speakers import Apart, Speaker, by_name

Speakers = dict[Speaker, None]
"""A set that keeps its order."""


class Resolver:
    """No result depends on what was asked before, so threads may share one, and at worst read twice."""

    def __init__(self, aliased: Aliased, apart: Apart, claiming: Iterable[Spoken]) -> None:
        speakers, self._settled, self._synonyms = aliased
        self._apart = apart
        self.named = by_name(speakers)
        self.speaker_refs = {
            speaker_ref: speaker for speaker in speakers for speaker_ref in speaker.speaker_refs
        }
        self._firsts = {speaker: _first_names(speaker) for speaker in speakers if speaker.speaker_refs}
        self._barred = {
            speaker: apart.barred((*speaker.names, *firsts.values()))
            for speaker, firsts in self._firsts.items()
        }
        forms = {
            speaker: {form for first in firsts for form in short_forms(first[0])}
            for speaker, firsts in self._firsts.items()
        }
        self._first_named = self._takers(
            (each, first) for each in self._firsts for first in self._firsts[each]
        )
        self._fitting = self._takers((each, (form,)) for each in forms for form in forms[each])
        self._claiming = self._takers(
            (claimant, (nickname,))
            for turn in claiming
            if (claimant := self.speaker_refs.get(turn.speaker_ref))
            for nickname in claims(turn.text, forms[claimant])
        )
        self._hopeful = {
            nickname: next(iter(found))
            for nickname, found in (self._fitting | self._claiming).items()
            if len(found) == 1 and nickname not in self.named and nickname not in self._first_named
        }
        """The one speaker whom each nickname could stand for, if the turns bear it out."""
        self._hopes: dict[Speaker, list[Key]] = {}
        for nickname, speaker in self._hopeful.items():
            self._hopes.setdefault(speaker, []).append(nickname)
        self._start_afresh()

    def afresh(self) -> Self:
        """For the same speakers and claims, once other turns have changed."""
        other = copy(self)
        other._start_afresh()
        return other

    def _start_afresh(self) -> None:
        self._borne_out: dict[Key, bool] = {}
        self._full_names: dict[Key, dict[Key, FullName]] = {}
        self._casts: dict[str, frozenset[Speaker]] = {}
        # Each of these is asked for once for each of many namesakes, and takes a pass over them all.
        self._prepared: set[Key | Speaker] = set()
        self._called: dict[Key, tuple[Speaker, ...]] = {}
        self._variants: dict[Key, dict[Speaker, dict[Key, str]]] = {}
        self._present: dict[Key, dict[str, set[Speaker]]] = {}
        self._speaks_in: dict[Speaker, list[str]] = {}

    def prepare(self, uses: NameUses, names: Iterable[Key]) -> None:
        """Reads what `called` needs for these names, in two queries at most."""
        meant = (self._synonyms.get(name, name) for name in names)
        keys = {key for name in meant if self._may_be_somebody(name) for key in (name, name[:1])}
        speakers = {speaker for key in keys - self._prepared for speaker in self._candidates(key)}
        if speakers := speakers - self._prepared:
            self._read(uses, speakers)
        self._prepared.update(speakers, (key for key in keys if self._is_listed(key)))

    def called(self, uses: NameUses, name: Key) -> tuple[Speaker, ...]:
        name = self._synonyms.get(name, name)
        if name not in self._called and self._may_be_somebody(name):
            self.prepare(uses, [name])
            if found := self._look_up(name):
                self._called[name] = tuple(found)
        return self._called.get(name, ())

    def bearing(self, parts: Key) -> list[Speaker]:
        """The speakers who have all of `parts` in one name, and one that tells at either end."""
        found = (each for part in {parts[0], parts[-1]} for each in self._by_part.get(part, ()))
        return [
            speaker
            for speaker, name in dict.fromkeys(found)
            if name.issuperset(parts) and len(set(parts)) == len(parts) and self._may_take(speaker, parts)
        ]

    def names_of(self, uses: NameUses, speaker: Speaker) -> frozenset[str]:
        """Their own names, and the first names, nicknames and variants that are theirs alone."""
        own = set(map(key_of, speaker.names))
        self.prepare(uses, own)
        nicknames = {each: each[0].capitalize() for each in self._hopes.get(speaker, ())}
        short = self._firsts.get(speaker, {}) | nicknames
        others = {key: name for key, name in short.items() if self.called(uses, key) == (speaker,)}
        for first in short:
            others.update(self._variants_of(uses, first).get(speaker, {}))
        return speaker.names | {name for key, name in others.items() if key not in own}

    def present(self, uses: NameUses, name: Key) -> dict[str, set[Speaker]]:
        """By conversation, those `called` by a name who speak in it.

        A conversation is left out if it asserts something, by their full name, of one who does not.
        """
        name = self._synonyms.get(name, name)
        if name not in self._present:
            everyone = set(self.called(uses, name))
            speaking: defaultdict[str, set[Speaker]] = defaultdict(set)
            for speaker in everyone:
                for conversation in self._conversations_of(uses.totals, speaker):
                    speaking[conversation].add(speaker)
            unclear = {
                conversation
                for key, full in self._full_names.get(name, {}).items()
                for speaker in everyone.intersection(self._namesakes(name, [key]))
                for conversation in full.conversations
                if speaker not in speaking.get(conversation, ())
            }
            self._present[name] = {key: found for key, found in speaking.items() if key not in unclear}
        return self._present[name]

    def cast(self, totals: Totals, conversation: str) -> frozenset[Speaker]:
        """Those who speak in a conversation."""
        if conversation not in self._casts:
            speaker_refs = totals.cast(conversation)
            self._casts[conversation] = frozenset(
                self.speaker_refs[speaker_ref] for speaker_ref in speaker_refs
            )
        return self._casts[conversation]

    def _conversations_of(self, totals: Totals, speaker: Speaker) -> list[str]:
        if not self._speaks_in:
            found: dict[Speaker, list[str]] = {}
            for conversation in totals.conversations:
                for each in self.cast(totals, conversation):
                    found.setdefault(each, []).append(conversation)
            self._speaks_in = found
        return self._speaks_in.get(speaker, [])

    def _is_listed(self, name: Key) -> bool:
        return name in self.named or name in self._first_named or name in self._hopeful

    def _may_be_somebody(self, name: Key) -> bool:
        """Whether `name` or its first word could stand for anyone, before anything is read."""
        return self._is_listed(name) or name[:1] in self._first_named or name[:1] in self._hopeful

    def _candidates(self, name: Key) -> list[Speaker]:
        found = [*self.named.get(name, ()), *self._first_named.get(name, ())]
        return [*found, self._hopeful[name]] if name in self._hopeful else found

    def _read(self, uses: NameUses, speakers: set[Speaker]) -> None:
        """Finds out which nicknames are theirs, and who else has their first names and nicknames."""
        nicknames = {nickname for speaker in speakers for nickname in self._hopes.get(speaker, ())}
        found: dict[str, list[Use]] = {each[0]: [] for each in nicknames if each not in self._borne_out}
        for turn in uses.turns_using(found):
            if turn.speaker_ref in self.speaker_refs:
                use = self._use(uses.totals, turn)
                for word in turn.found_by:
                    found[word].append(use)
        for word, its in found.items():
            key = (word,)
            self._borne_out[key] = is_borne_out(
                word, self._hopeful[key], key in self._claiming, self._fitting.get(key, ()), its
            )
        firsts = {first for speaker in speakers for first in self._firsts.get(speaker, ())}
        firsts.update(nickname for nickname in nicknames if self._borne_out[nickname])
        missing = [first for first in firsts if first not in self._full_names]
        self._full_names.update(uses.full_names(missing))

    def _look_up(self, name: Key) -> list[Speaker]:
        if name in self.named:
            return list(dict.fromkeys([*self.named[name], *self._first_named.get(name, ())]))
        if speakers := list(self._going_by(name)):
            namesakes = dict.fromkeys(self._namesakes(name, self._full_names[name]))
            rivals = (each for each in namesakes if not self._apart.separates(name, each.names))
            everyone = list(dict.fromkeys([*speakers, *rivals]))
            # A first name is theirs whoever else has it. A nickname was only inferred.
            return everyone if name in self._first_named or everyone == speakers else []
        if self._going_by(name[:1]) and name in self._full_names[name[:1]]:
            return self._namesakes(name[:1], [name])
        return []

    def _variants_of(self, uses: NameUses, first: Key) -> dict[Speaker, dict[Key, str]]:
        """The asserted names that begin with `first` and are one person's alone."""
        if first not in self._variants and first in self._full_names:
            variants: dict[Speaker, dict[Key, str]] = {}
            for key, full in self._full_names[first].items():
                if len(found := self.called(uses, key)) == 1:
                    variants.setdefault(found[0], {})[key] = full.name
            self._variants[first] = variants
        return self._variants.get(first, {})

    def _going_by(self, first: Key) -> Speakers:
        return (
            {self._hopeful[first]: None} if self._borne_out.get(first) else self._first_named.get(first, {})
        )

    @cached_property
    def _by_part(self) -> dict[str, list[tuple[Speaker, frozenset[str]]]]:
        found: dict[str, list[tuple[Speaker, frozenset[str]]]] = {}
        for speaker in self._firsts:
            for name in speaker.names:
                for part in telling_parts(name):
                    found.setdefault(part, []).append((speaker, name_parts(name)))
        return found

    @cached_property
    def _surnamed(self) -> dict[str, Speakers]:
        found: dict[str, Speakers] = {}
        for speaker in self._firsts:
            for surname in (each for name in speaker.names for each in surnames(name)):
                found.setdefault(surname, {})[speaker] = None
        return found

    def _namesakes(self, first: Key, full_names: Iterable[Key]) -> list[Speaker]:
        """Who has these asserted names: a speaker with that first name and surname, or else a stranger."""
        found: list[Speaker] = []
        for key in full_names:
            fewer, more = sorted((self._going_by(first), self._surnamed.get(key[-1], {})), key=len)
            speakers = self.named.get(key) or [
                speaker for speaker in fewer if speaker in more and self._may_take(speaker, key)
            ]
            found += speakers or [Speaker(frozenset(), frozenset({self._full_names[first][key].name}))]
        return found

    def _takers(self, wishes: Iterable[tuple[Speaker, Key]]) -> dict[Key, Speakers]:
        takers: dict[Key, Speakers] = {}
        for speaker, name in wishes:
            if self._may_take(speaker, name):
                takers.setdefault(name, {})[speaker] = None
        return takers

    def _may_take(self, speaker: Speaker, name: Key) -> bool:
        """Whether the owner's aliases leave it open that `name` is this speaker's."""
        return not (name in self._settled or name in self._synonyms or name in self._barred[speaker])

    def _use(self, totals: Totals, turn: Spoken) -> Use:
        speaker, cast = self.speaker_refs[turn.speaker_ref], self.cast(totals, turn.conversation)
        beside = frozenset(
            self.speaker_refs[speaker_ref] for speaker_ref in turn.beside if speaker_ref in self.speaker_refs
        )
        listener = next(iter(cast - {speaker})) if len(cast) == 2 else None
        return Use(turn.text, frozenset(turn.found_by), speaker, beside, listener)


def _first_names(speaker: Speaker) -> dict[Key, str]:
    return {key_of(first): first for name in sorted(speaker.names) if (first := first_name(name))}
