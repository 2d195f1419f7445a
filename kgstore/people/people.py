"""The entry point: `People` tells which persons the names in a question or an assertion stand for."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

from kgstore.graph.edges import Edge, Support
from kgstore.graph.read.view import ViewAlias
from kgstore.language.terms import words as words_of
from kgstore.people.aliases import Aliased, with_aliases
from kgstore.people.name_uses import NameUses
from kgstore.people.names import NameKey, key_of
from kgstore.people.resolver import Resolver
from kgstore.people.speaker_names import SpeakerNames
from kgstore.people.speakers import CannotLink, Speaker, display_name, speakers_of

MAX_NAME_WORDS = 8


@dataclass(frozen=True)
class Person:
    name: str
    """For display. It tells namesakes apart: "Sam (U123)"."""
    names: frozenset[str]
    """Every name that stands for this person in the view. A first name that others share is left out."""
    speaker_refs: frozenset[tuple[str, str]] = frozenset()
    """The speaker names and ids of their turns. Empty if they are only talked about."""

    def spoke(self, speaker: str, speaker_id: str | None) -> bool:
        return (speaker, speaker_id or "") in self.speaker_refs

    def is_named_by(self, words: Set[str]) -> bool:
        """Whether `words` has all the words of one of this person's names."""
        return any(name <= words for word in ("", *words) for name in self._names_by_last_word.get(word, ()))

    @cached_property
    def _names_by_last_word(self) -> dict[str, list[set[str]]]:
        index: dict[str, list[set[str]]] = {}
        for name in map(words_of, (self.name, *self.names)):
            index.setdefault(name[-1] if name else "", []).append(set(name))
        return index


@dataclass
class PeopleCache:
    """What has been resolved for a view. It is valid until the view's conversations or aliases change."""

    inputs: tuple[object, ...]
    """Everything that `unaliased` was built from."""
    unaliased: SpeakerNames
    """The names as they would be if no alias joined any."""
    resolver: Resolver
    people: dict[Speaker, Person] = field(default_factory=dict)
    called: dict[NameKey, tuple[Person, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, uses: NameUses, aliases: Set[ViewAlias], previous: "PeopleCache | None") -> Self:
        """Most new turns bring no new speaker and no claim, so the previous `SpeakerNames` are reused."""
        apart = CannotLink((name, other) for name, other, is_apart in aliases if is_apart)
        joined = [(name, other) for name, other, is_apart in aliases if not is_apart]
        claims = uses.claiming_turns()
        inputs = uses.totals.speakers.keys(), aliases, [(turn.speaker_ref, turn.text) for turn in claims]
        if previous and previous.inputs == inputs:
            unaliased, names = previous.unaliased, previous.resolver.names
        else:
            speakers = speakers_of(uses.totals.speakers, apart)
            unaliased = names = SpeakerNames(Aliased(speakers, frozenset(), {}), apart, claims)
        if joined:
            guesser = Resolver(unaliased)
            guesser.prepare(uses, (key for pair in joined for key in map(key_of, pair) if len(key) == 1))
            aliased = with_aliases(unaliased.aliased.speakers, joined, apart, partial(guesser.called, uses))
            names = names if names.aliased == aliased else SpeakerNames(aliased, apart, claims)
        return cls(inputs, unaliased, Resolver(names))


class People:
    """Resolves names for one request, through the view's cache."""

    def __init__(self, uses: NameUses, cache: PeopleCache) -> None:
        self._uses, self._resolver, self._names = uses, cache.resolver, cache.resolver.names
        self._people, self._called = cache.people, cache.called

    def prepare(self, words: Sequence[str]) -> None:
        """Reads at once what `called` needs for any run of these words. This only saves queries."""
        runs = (
            tuple(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1)
        )
        self._resolver.prepare(self._uses, runs)

    def prepare_names(self, names: Iterable[str]) -> None:
        """Like `prepare`, but for whole names."""
        self._resolver.prepare(self._uses, map(key_of, names))

    def called(self, words: Sequence[str]) -> tuple[Person, ...]:
        """Everyone whom these words name. Speakers come before people who are only talked about."""
        key = tuple(words)
        if key not in self._called and (speakers := self._resolver.called(self._uses, key)):
            self._called[key] = self._persons(speakers)
        return self._called.get(key, ())

    def bearing(self, words: Sequence[str]) -> tuple[Person, ...]:
        """Like `called`, but also matches parts of speakers' names: Ross Geller for "Geller".

        Use it only for what a user typed. In a turn, a lone surname may be a firm's or a stranger's.
        """
        key = tuple(words)
        if not (speakers := self._names.with_parts(key)):
            return self.called(key)
        return self._persons({*speakers, *self._resolver.called(self._uses, key)})

    def meant(self, name: str, support: Support, conversation: str) -> Person | None:
        """Who `name`, an edge's subject or value, is in one of the edge's supports. None if it is unclear."""
        ref = self._uses.totals.speaker_ref(conversation, support.speaker, support.speaker_id)
        key, speaker = key_of(name), self._names.by_ref.get(ref)
        # Extraction writes "I" as the speaker's name.
        if speaker and key == key_of(support.speaker):
            return self._person(speaker)
        candidates: Collection[Speaker] = self._resolver.called(self._uses, key)
        if len(candidates) > 1:
            candidates = self._resolver.present(self._uses, key).get(conversation, ())
            # A Sam who says "Sam" means somebody else.
            if speaker in candidates:
                return None
        return self._person(*candidates) if len(candidates) == 1 else None

    def attributed(self, edge: Edge, names: Set[NameKey]) -> list[Edge]:
        """If the subject is in `names`, replaces it with the person's name. Namesakes get an edge each."""
        if tuple(words_of(edge.subject)) not in names:
            return [edge]
        supports: dict[str, list[Support]] = {}
        for support in edge.supports:
            person = self.meant(support.subject, support, edge.conversation)
            subject = person.name if person else support.subject
            supports.setdefault(subject, []).append(support._replace(subject=subject))
        return [replace(edge, supports=tuple(own)) for own in supports.values()]

    def _persons(self, speakers: Collection[Speaker]) -> tuple[Person, ...]:
        new = (speaker for speaker in speakers if speaker not in self._people)
        self.prepare_names(name for speaker in new for name in speaker.names)
        persons = map(self._person, speakers)
        return tuple(sorted(persons, key=lambda person: (not person.speaker_refs, person.name)))

    def _person(self, speaker: Speaker) -> Person:
        if speaker not in self._people:
            self._people[speaker] = Person(
                display_name(speaker, self._uses.totals.speakers, self._names.by_name),
                self._resolver.names_of(self._uses, speaker),
                frozenset((ref.name, ref.id) for ref in speaker.speaker_refs),
            )
        return self._people[speaker]
