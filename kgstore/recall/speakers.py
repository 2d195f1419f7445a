"""Which of a view's speakers are one person, by their names and ids."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from kgstore.graph.keys import service_of
from kgstore.graph.view import Totals
from kgstore.recall.names import Key, key_of

"""Conversation ids begin with these. Each service hands out speaker ids of its own."""


class Voice(NamedTuple):
    """What a turn tells of who spoke."""

    name: str
    id: str
    service: str

    @classmethod
    def of(cls, name: str, speaker_id: str, conversation_id: str) -> "Voice":
        return cls(name, speaker_id, service_of(conversation_id) if speaker_id else "")


@dataclass(frozen=True)
class Speaker:
    """Voices and names that are one person's. Someone known only by an alias has no voice."""

    voices: frozenset[Voice]
    names: frozenset[str]

    def __or__(self, other: "Speaker") -> "Speaker":
        return Speaker(self.voices | other.voices, self.names | other.names)


class Apart:
    """The names that the owner keeps apart."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._from: defaultdict[Key, set[Key]] = defaultdict(set)
        for name, other in pairs:
            self._from[key_of(name)].add(key_of(other))
            self._from[key_of(other)].add(key_of(name))

    def separates(self, name: Key, others: Iterable[str]) -> bool:
        return name in self._from and not self._from[name].isdisjoint(map(key_of, others))

    def allows(self, speaker: Speaker) -> bool:
        return not any(self.separates(key_of(name), speaker.names) for name in speaker.names)


def merged(
    speakers: Iterable[Speaker], pairs: Iterable[tuple[Speaker, Speaker]], allows: Callable[[Speaker], bool]
) -> list[Speaker]:
    """`speakers` with each pair made one, in order, unless the result is not allowed."""
    whole = {speaker: speaker for speaker in speakers}
    parts = {speaker: [speaker] for speaker in whole}
    for one, other in pairs:
        if whole[one] != whole[other] and allows(both := whole[one] | whole[other]):
            parts[both] = parts.pop(whole[one]) + parts.pop(whole[other])
            whole.update(dict.fromkeys(parts[both], both))
    return list(dict.fromkeys(whole.values()))


def speakers_of(totals: Totals, apart: Apart) -> list[Speaker]:
    voices = {Voice.of(*each, totals.ids[key]) for key, cast in totals.casts.items() for each in cast}
    speakers = [Speaker(frozenset({voice}), frozenset({voice.name})) for voice in sorted(voices)]
    accounts: defaultdict[object, list[Speaker]] = defaultdict(list)
    for speaker in speakers:
        (voice,) = speaker.voices
        accounts[(voice.service, voice.id) if voice.id else key_of(voice.name)].append(speaker)
    renames = ((group[0], other) for group in accounts.values() for other in group[1:])
    speakers = merged(speakers, renames, apart.allows)
    namesakes = (
        pair
        for group in by_name(speakers).values()
        if len(group) > 1 and _has_one_id_a_service(*group)
        for pair in combinations(group, 2)
    )
    return merged(speakers, namesakes, lambda both: apart.allows(both) and _has_one_id_a_service(both))


def by_name(speakers: Iterable[Speaker]) -> dict[Key, list[Speaker]]:
    """Who has each name. Namesakes are also under their name and id, as `label` writes them."""
    found: defaultdict[Key, list[Speaker]] = defaultdict(list)
    for speaker in speakers:
        for key in sorted(set(map(key_of, speaker.names))):
            found[key].append(speaker)
    for key, group in list(found.items()):
        if len(group) > 1:
            for speaker in group:
                for tag in sorted({key_of(_tag(voice.id)) for voice in speaker.voices}):
                    found[key + tag].append(speaker)
    return dict(found)


def label(speaker: Speaker, totals: Totals, named: dict[Key, list[Speaker]]) -> str:
    """Their fullest name, or the most used of those, with an id if somebody else has that name too."""
    turns: Counter[str] = Counter()
    for name, speaker_id in {voice[:2] for voice in speaker.voices}:
        turns[name] += totals.speakers[name, speaker_id]
    name = min(speaker.names, key=lambda each: (-len(each.split()), -turns[each], -len(each), each))
    if len(named.get(key_of(name), ())) < 2:
        return name
    return f"{name} ({_tag(min((voice.id for voice in speaker.voices if voice.id), default=''))})"


def _tag(speaker_id: str) -> str:
    return speaker_id or "no id"


def _has_one_id_a_service(*speakers: Speaker) -> bool:
    ids = {(voice.service, voice.id) for speaker in speakers for voice in speaker.voices if voice.id}
    return len(ids) == len({service for service, _ in ids})
