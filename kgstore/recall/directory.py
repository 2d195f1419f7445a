"""Whom each name stands for in a view. What takes a query is read when first asked for, and kept."""

from collections.abc import Iterable

from kgstore.graph.view import Totals, ViewReads
from kgstore.recall.aliases import Aliased
from kgstore.recall.names import Key, first_name, key_of, shares_surname
from kgstore.recall.nicknames import Use, claims, is_borne_out, short_forms
from kgstore.recall.speakers import Apart, Speaker, Voice, by_name
from kgstore.recall.usage import FullName, Spoken, asserted_full_names, turns_using


class Directory:
    """No result depends on what was asked before, so threads may share one, and at worst read twice."""

    def __init__(self, aliased: Aliased, apart: Apart, claiming: Iterable[Spoken]) -> None:
        speakers, self._settled, self._synonyms = aliased
        self._apart = apart
        self.named = by_name(speakers)
        self.voices = {voice: speaker for speaker in speakers for voice in speaker.voices}
        self._firsts = {speaker: _first_names(speaker) for speaker in speakers if speaker.voices}
        self._first_named = self._takers(
            (each, first) for each in self._firsts for first in self._firsts[each]
        )
        self._fitting = self._takers(
            (each, (form,)) for each in self._firsts for form in self._short_forms(each)
        )
        self._claiming = self._takers(
            (claimant, (nickname,))
            for turn in claiming
            if (claimant := self.voices.get(turn.voice))
            for nickname in claims(turn.text, self._short_forms(claimant))
        )
        self._hopeful = {
            nickname: found[0]
            for nickname, found in (self._fitting | self._claiming).items()
            if len(found) == 1 and nickname not in self.named and nickname not in self._first_named
        }
        """The one speaker whom each nickname could stand for, if the turns bear it out."""
        self._hopes: dict[Speaker, list[Key]] = {}
        for nickname, speaker in self._hopeful.items():
            self._hopes.setdefault(speaker, []).append(nickname)
        self._borne_out: dict[Key, bool] = {}
        self._full_names: dict[Key, dict[Key, FullName]] = {}
        self._casts: dict[str, frozenset[Speaker]] = {}

    def prepare(self, reads: ViewReads, names: Iterable[Key]) -> None:
        """Reads what `called` needs for these names, in two queries at most."""
        speakers = {speaker for name in names for speaker in self._candidates(name)}
        nicknames = {nickname for speaker in speakers for nickname in self._hopes.get(speaker, ())}
        unread = [nickname[0] for nickname in nicknames if nickname not in self._borne_out]
        for word, turns in turns_using(reads, unread).items():
            key = (word,)
            uses = (self._use(reads.totals, turn) for turn in turns if turn.voice in self.voices)
            self._borne_out[key] = is_borne_out(
                word, self._hopeful[key], key in self._claiming, self._fitting.get(key, ()), uses
            )
        firsts = {first for speaker in speakers for first in self._firsts.get(speaker, ())}
        firsts.update(nickname for nickname in nicknames if self._borne_out[nickname])
        missing = [first for first in firsts if first not in self._full_names]
        self._full_names.update(asserted_full_names(reads, missing))

    def called(self, reads: ViewReads, name: Key) -> list[Speaker]:
        if not self._candidates(name):
            return []
        self.prepare(reads, [name])
        name = self._synonyms.get(name, name)
        if name in self.named:
            return list(dict.fromkeys([*self.named[name], *self._first_named.get(name, ())]))
        if speakers := self._going_by(name):
            namesakes = self._namesakes(name, self._full_names[name])
            rivals = (each for each in namesakes if not self._apart.separates(name, each.names))
            everyone = list(dict.fromkeys([*speakers, *rivals]))
            # A first name is theirs whoever else has it. A nickname was only inferred.
            return everyone if name in self._first_named or everyone == speakers else []
        if self._going_by(name[:1]) and name in self._full_names[name[:1]]:
            return self._namesakes(name[:1], [name])
        return []

    def names_of(self, reads: ViewReads, speaker: Speaker) -> frozenset[str]:
        """Their own names, and the first names, nicknames and variants that are theirs alone."""
        own = set(map(key_of, speaker.names))
        self.prepare(reads, own)
        nicknames = {each: each[0].capitalize() for each in self._hopes.get(speaker, ())}
        short = self._firsts.get(speaker, {}) | nicknames
        longer = {key: full.name for each in short for key, full in self._full_names.get(each, {}).items()}
        others = {key: name for key, name in (short | longer).items() if key not in own}
        return speaker.names | {name for key, name in others.items() if self.called(reads, key) == [speaker]}

    def named_in(self, conversation: str, first: Key) -> set[Speaker]:
        """Of those `called` by a first name, the ones that a conversation asserts something of in full."""
        first = self._synonyms.get(first, first)
        names = self._full_names.get(first, {})
        return set(self._namesakes(first, (key for key in names if conversation in names[key].conversations)))

    def cast(self, totals: Totals, conversation: str) -> frozenset[Speaker]:
        """Those who speak in a conversation."""
        if conversation not in self._casts:
            voices = (
                Voice.of(*each, totals.ids[conversation]) for each in totals.casts.get(conversation, ())
            )
            self._casts[conversation] = frozenset(self.voices[voice] for voice in voices)
        return self._casts[conversation]

    def _candidates(self, name: Key) -> list[Speaker]:
        """Everyone whom `name` or its first word could stand for, before anything is read."""
        name = self._synonyms.get(name, name)
        first = name[:1]
        found = [
            *self.named.get(name, ()),
            *self._first_named.get(name, ()),
            *self._first_named.get(first, ()),
        ]
        return [*found, self._hopeful[first]] if first in self._hopeful else found

    def _going_by(self, first: Key) -> list[Speaker]:
        return [self._hopeful[first]] if self._borne_out.get(first) else self._first_named.get(first, [])

    def _namesakes(self, first: Key, full_names: Iterable[Key]) -> list[Speaker]:
        """Who has these asserted names: a speaker with that first name and surname, or else a stranger."""
        found: list[Speaker] = []
        for key in full_names:
            name = self._full_names[first][key].name
            speakers = self.named.get(key) or [
                speaker
                for speaker in self._going_by(first)
                if self._may_take(speaker, key) and any(shares_surname(name, own) for own in speaker.names)
            ]
            found += speakers or [Speaker(frozenset(), frozenset({name}))]
        return found

    def _takers(self, wishes: Iterable[tuple[Speaker, Key]]) -> dict[Key, list[Speaker]]:
        takers: dict[Key, list[Speaker]] = {}
        for speaker, name in dict.fromkeys(wishes):
            if self._may_take(speaker, name):
                takers.setdefault(name, []).append(speaker)
        return takers

    def _may_take(self, speaker: Speaker, name: Key) -> bool:
        """Whether the owner's aliases leave it open that `name` is this speaker's."""
        if name in self._settled or name in self._synonyms:
            return False
        return not self._apart.separates(name, (*speaker.names, *self._firsts[speaker].values()))

    def _short_forms(self, speaker: Speaker) -> set[str]:
        return {form for first in self._firsts[speaker] for form in short_forms(first[0])}

    def _use(self, totals: Totals, turn: Spoken) -> Use:
        speaker, cast = self.voices[turn.voice], self.cast(totals, turn.conversation)
        beside = frozenset(self.voices[voice] for voice in turn.beside if voice in self.voices)
        return Use(turn.text, speaker, beside, next(iter(cast - {speaker})) if len(cast) == 2 else None)


def _first_names(speaker: Speaker) -> dict[Key, str]:
    return {key_of(first): first for name in sorted(speaker.names) if (first := first_name(name))}
