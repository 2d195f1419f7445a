"""Resolves a name to speakers, by testing its candidates against the turns and assertions."""

from collections import defaultdict
from collections.abc import Iterable

from kgstore.index import ViewTotals
from kgstore.people.name_uses import FullName, NameUses, TurnWithName
from kgstore.people.names import NameKey, key_of
from kgstore.people.nicknames import NicknameEvidence, is_confirmed
from kgstore.people.speaker_names import SpeakerNames, Speakers
from kgstore.people.speakers import Speaker


class Resolver:
    """Reads evidence when it is first needed, and caches it until the view changes.

    No result depends on what was asked before, so threads may share a resolver, and at worst read twice.
    """

    def __init__(self, names: SpeakerNames) -> None:
        self.names = names
        self._confirmed: dict[NameKey, bool] = {}
        self._full_names: dict[NameKey, dict[NameKey, FullName]] = {}
        self._participants: dict[str, frozenset[Speaker]] = {}
        # Without these caches, each of many namesakes would cost a pass over them all.
        self._prepared: set[NameKey | Speaker] = set()
        self._called: dict[NameKey, tuple[Speaker, ...]] = {}
        self._variants: dict[NameKey, dict[Speaker, dict[NameKey, str]]] = {}
        self._present: dict[NameKey, dict[str, set[Speaker]]] = {}
        self._speaks_in: dict[Speaker, list[str]] = {}

    def prepare(self, uses: NameUses, names: Iterable[NameKey]) -> None:
        """Reads what `called` needs for these names, in two queries at most."""
        meant = (self.names.synonyms.get(name, name) for name in names)
        keys = {key for name in meant if self.names.may_be_somebody(name) for key in (name, name[:1])}
        speakers = {speaker for key in keys - self._prepared for speaker in self.names.candidates(key)}
        if speakers := speakers - self._prepared:
            self._read(uses, speakers)
        self._prepared.update(speakers, (key for key in keys if self.names.has(key)))

    def called(self, uses: NameUses, name: NameKey) -> tuple[Speaker, ...]:
        name = self.names.synonyms.get(name, name)
        if name not in self._called and self.names.may_be_somebody(name):
            self.prepare(uses, [name])
            if speakers := self._look_up(name):
                self._called[name] = tuple(speakers)
        return self._called.get(name, ())

    def names_of(self, uses: NameUses, speaker: Speaker) -> frozenset[str]:
        """The speaker's own names, and the first names, nicknames and variants that nobody else has."""
        own = set(map(key_of, speaker.names))
        self.prepare(uses, own)
        nicknames = {key: key[0].capitalize() for key in self.names.nicknames.get(speaker, ())}
        short = self.names.first_names.get(speaker, {}) | nicknames
        others = {key: name for key, name in short.items() if self.called(uses, key) == (speaker,)}
        for first in short:
            others.update(self._variants_of(uses, first).get(speaker, {}))
        return speaker.names | {name for key, name in others.items() if key not in own}

    def present(self, uses: NameUses, name: NameKey) -> dict[str, set[Speaker]]:
        """For each conversation, the people called `name` who speak in it.

        A conversation is left out if an assertion in it has the full name of a namesake who is absent.
        """
        name = self.names.synonyms.get(name, name)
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
            self._present[name] = {key: speaking[key] for key in speaking if key not in unclear}
        return self._present[name]

    def _participants_of(self, totals: ViewTotals, conversation: str) -> frozenset[Speaker]:
        if conversation not in self._participants:
            refs = totals.cast(conversation)
            self._participants[conversation] = frozenset(self.names.by_ref[ref] for ref in refs)
        return self._participants[conversation]

    def _conversations_of(self, totals: ViewTotals, speaker: Speaker) -> list[str]:
        if not self._speaks_in:
            speaks_in: dict[Speaker, list[str]] = {}
            for conversation in totals.conversations:
                for participant in self._participants_of(totals, conversation):
                    speaks_in.setdefault(participant, []).append(conversation)
            self._speaks_in = speaks_in
        return self._speaks_in.get(speaker, [])

    def _read(self, uses: NameUses, speakers: set[Speaker]) -> None:
        """Confirms these speakers' nicknames, and finds who else has their first names or nicknames."""
        nicknames = {nickname for speaker in speakers for nickname in self.names.nicknames.get(speaker, ())}
        unread = (key[0] for key in nicknames if key not in self._confirmed)
        by_word: dict[str, list[NicknameEvidence]] = {word: [] for word in unread}
        for turn in uses.turns_using(by_word):
            if turn.speaker_ref in self.names.by_ref:
                evidence = self._evidence(uses.totals, turn)
                for word in turn.nicknames:
                    by_word[word].append(evidence)
        for word, turns in by_word.items():
            key = (word,)
            owner, fitting = self.names.by_nickname[key], self.names.by_short_form.get(key, ())
            self._confirmed[key] = is_confirmed(word, owner, key in self.names.by_claim, fitting, turns)
        firsts = {first for speaker in speakers for first in self.names.first_names.get(speaker, ())}
        firsts.update(nickname for nickname in nicknames if self._confirmed[nickname])
        self._full_names.update(uses.full_names([first for first in firsts if first not in self._full_names]))

    def _evidence(self, totals: ViewTotals, turn: TurnWithName) -> NicknameEvidence:
        by_ref, participants = self.names.by_ref, self._participants_of(totals, turn.conversation)
        speaker = by_ref[turn.speaker_ref]
        beside = frozenset(by_ref[ref] for ref in turn.beside if ref in by_ref)
        listener = next(iter(participants - {speaker})) if len(participants) == 2 else None
        return NicknameEvidence(turn.text, frozenset(turn.nicknames), speaker, beside, listener)

    def _look_up(self, name: NameKey) -> list[Speaker]:
        if name in self.names.by_name:
            return list(dict.fromkeys(self.names.candidates(name)))
        if speakers := list(self._going_by(name)):
            namesakes = dict.fromkeys(self._namesakes(name, self._full_names[name]))
            rivals = (rival for rival in namesakes if not self.names.apart.separates(name, rival.names))
            everyone = list(dict.fromkeys([*speakers, *rivals]))
            # A shared first name stands for everyone. A nickname was only inferred, so a rival voids it.
            return everyone if name in self.names.by_first_name or everyone == speakers else []
        if self._going_by(name[:1]) and name in self._full_names[name[:1]]:
            return self._namesakes(name[:1], [name])
        return []

    def _variants_of(self, uses: NameUses, first: NameKey) -> dict[Speaker, dict[NameKey, str]]:
        """The full names in assertions that begin with `first` and stand for only one person."""
        if first not in self._variants and first in self._full_names:
            variants: dict[Speaker, dict[NameKey, str]] = {}
            for key, full in self._full_names[first].items():
                if len(speakers := self.called(uses, key)) == 1:
                    variants.setdefault(speakers[0], {})[key] = full.name
            self._variants[first] = variants
        return self._variants.get(first, {})

    def _going_by(self, first: NameKey) -> Speakers:
        """The speakers who have this first name, or the one who has this confirmed nickname."""
        if self._confirmed.get(first):
            return {self.names.by_nickname[first]: None}
        return self.names.by_first_name.get(first, {})

    def _namesakes(self, first: NameKey, full_names: Iterable[NameKey]) -> list[Speaker]:
        """Who has these full names: a speaker with that first name and surname, or else a stranger."""
        namesakes: list[Speaker] = []
        for key in full_names:
            fewer, more = sorted((self._going_by(first), self.names.by_surname.get(key[-1], {})), key=len)
            speakers = self.names.by_name.get(key) or [
                speaker for speaker in fewer if speaker in more and self.names.allows(speaker, key)
            ]
            namesakes += speakers or [Speaker(frozenset(), frozenset({self._full_names[first][key].name}))]
        return namesakes
