"""The people whom the names in a question or an assertion stand for."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

from kgstore.graph.edges import Edge, Support
from kgstore.graph.read.view import ViewAlias
from kgstore.language.terms import words as words_of
from kgstore.people.aliases import Aliased, with_aliases
from kgstore.people.name_uses import NameUses
from kgstore.people.names import Key, key_of
from kgstore.people.resolver import Resolver
from kgstore.people.speakers import Apart, Speaker, label, speakers_of

MAX_NAME_WORDS = 8


@dataclass(frozen=True)
class Person:
    name: str
    """For display. It tells namesakes apart: "Sam (U123)"."""
    names: frozenset[str]
    """Every name that stands for them in the view. A first name that others have too is not among them."""
    speaker_refs: frozenset[tuple[str, str]] = frozenset()
    """The speaker names and ids of their turns. Empty if they are only talked about."""

    def spoke(self, speaker: str, speaker_id: str | None) -> bool:
        return (speaker, speaker_id or "") in self.speaker_refs

    def is_named_by(self, words: Set[str]) -> bool:
        """Whether `words` has all of some name of theirs."""
        return any(name <= words for word in ("", *words) for name in self._names_by_last_word.get(word, ()))

    @cached_property
    def _names_by_last_word(self) -> dict[str, list[set[str]]]:
        found: dict[str, list[set[str]]] = {}
        for name in map(words_of, (self.name, *self.names)):
            found.setdefault(name[-1] if name else "", []).append(set(name))
        return found


@dataclass
class Known:
    """What has been worked out of a view's people. It holds until its conversations or its aliases change."""

    basis: tuple[object, ...]
    """All that `speakers` and `unaided` were made from."""
    speakers: list[Speaker]
    unaided: Resolver
    """As if no alias joined two names."""
    aliased: Aliased | None
    resolver: Resolver
    people: dict[Speaker, Person] = field(default_factory=dict)
    called: dict[Key, tuple[Person, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, uses: NameUses, aliases: Set[ViewAlias], before: "Known | None") -> Self:
        """Most new turns bring no speaker and no claim, so most of the work done `before` them holds."""
        apart = Apart((name, other) for name, other, is_apart in aliases if is_apart)
        joined = [(name, other) for name, other, is_apart in aliases if not is_apart]
        claiming = uses.claiming_turns()
        basis = uses.totals.speakers.keys(), aliases, [(each.speaker_ref, each.text) for each in claiming]
        if before := before if before and before.basis == basis else None:
            speakers, unaided = before.speakers, before.unaided.afresh()
        else:
            speakers = speakers_of(uses.totals, apart)
            unaided = Resolver(Aliased(speakers, frozenset(), {}), apart, claiming)
        if not joined:
            return cls(basis, speakers, unaided, None, unaided)
        unaided.prepare(uses, (key for pair in joined for key in map(key_of, pair) if len(key) == 1))
        aliased = with_aliases(speakers, joined, apart, partial(unaided.called, uses))
        if before and before.aliased == aliased:
            return cls(basis, speakers, unaided, aliased, before.resolver.afresh())
        return cls(basis, speakers, unaided, aliased, Resolver(aliased, apart, claiming))


class People:
    """For the length of one request."""

    def __init__(self, uses: NameUses, known: Known) -> None:
        self._uses, self._resolver = uses, known.resolver
        self._people, self._called = known.people, known.called

    def prepare(self, words: Sequence[str]) -> None:
        """Reads at once what `called` needs for any run of these words. This only saves queries."""
        runs = (
            tuple(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1)
        )
        self._resolver.prepare(self._uses, runs)

    def prepare_names(self, names: Iterable[str]) -> None:
        """`prepare`, for whole names."""
        self._resolver.prepare(self._uses, map(key_of, names))

    def called(self, words: Sequence[str]) -> tuple[Person, ...]:
        """Everyone whom these words name, those who speak first."""
        key = tuple(words)
        if key not in self._called and (speakers := self._resolver.called(self._uses, key)):
            self._called[key] = self._persons(speakers)
        return self._called.get(key, ())

    def bearing(self, words: Sequence[str]) -> tuple[Person, ...]:
        """Those `called` so, and the speakers who have these words in a name: Ross Geller for "Geller".

        It is for what a user asks by. In a turn, a surname alone may as well be a firm's or a stranger's.
        """
        key = tuple(words)
        if not (speakers := self._resolver.bearing(key)):
            return self.called(key)
        return self._persons({*speakers, *self._resolver.called(self._uses, key)})

    def meant(self, name: str, support: Support, conversation: str) -> Person | None:
        """Who an end of an edge is in one saying of it, if that can be told."""
        key, speaker_ref = (
            key_of(name),
            self._uses.totals.speaker_ref(conversation, support.speaker, support.speaker_id),
        )
        speaker = self._resolver.speaker_refs.get(speaker_ref)
        # Extraction writes "I" as the speaker's name.
        if speaker and key == key_of(support.speaker):
            return self._person(speaker)
        found: Collection[Speaker] = self._resolver.called(self._uses, key)
        if len(found) > 1:
            found = self._resolver.present(self._uses, key).get(conversation, ())
            # Who says "Sam" means another Sam than themselves.
            if speaker in found:
                return None
        return self._person(*found) if len(found) == 1 else None

    def attributed(self, edge: Edge, names: Set[Key]) -> list[Edge]:
        """`edge` under its subject's own name, if `names` has its words. Namesakes get an edge each."""
        if tuple(words_of(edge.subject)) not in names:
            return [edge]
        supports: dict[str, list[Support]] = {}
        for support in edge.supports:
            person = self.meant(support.subject, support, edge.conversation)
            subject = person.name if person else support.subject
            supports.setdefault(subject, []).append(support._replace(subject=subject))
        return [replace(edge, supports=tuple(own)) for own in supports.values()]

    def _persons(self, speakers: Collection[Speaker]) -> tuple[Person, ...]:
        self.prepare_names(name for each in speakers if each not in self._people for name in each.names)
        return tuple(
            sorted(map(self._person, speakers), key=lambda person: (not person.speaker_refs, person.name))
        )

    def _person(self, speaker: Speaker) -> Person:
        if speaker not in self._people:
            self._people[speaker] = Person(
                label(speaker, self._uses.totals, self._resolver.named),
                self._resolver.names_of(self._uses, speaker),
                frozenset((speaker_ref.name, speaker_ref.id) for speaker_ref in speaker.speaker_refs),
            )
        return self._people[speaker]
