"""Clusters a view's speaker refs into people, by their names and ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from kgstore.language.speaker_refs import SpeakerRef, accounts
from kgstore.people.names import NameKey, key_of

_NO_ID = "no id"


@dataclass(frozen=True)
class Speaker:
    """A cluster: the speaker refs and names of one person. Somebody who never speaks has no refs."""

    speaker_refs: frozenset[SpeakerRef]
    names: frozenset[str]

    def ids(self) -> set[tuple[str, str]]:
        """Pairs of a service and an id."""
        return {(ref.service, ref.id) for ref in self.speaker_refs if ref.id}


class CannotLink:
    """The pairs of names that the owner has declared to be different people."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._from: defaultdict[NameKey, set[NameKey]] = defaultdict(set)
        for name, other in pairs:
            self._from[key_of(name)].add(key_of(other))
            self._from[key_of(other)].add(key_of(name))

    def separates(self, name: NameKey, others: Iterable[str]) -> bool:
        return name in self._from and not self._from[name].isdisjoint(map(key_of, others))

    def barred(self, names: Iterable[str]) -> set[NameKey]:
        """The names that are kept apart from any of these."""
        return {other for key in set(map(key_of, names)) for other in self._from.get(key, ())}


@dataclass(eq=False)
class _Cluster:
    """A cluster while it is being merged."""

    members: list[Speaker]
    names: set[NameKey]
    barred: set[NameKey]
    ids: set[tuple[str, str]]


def merged(
    speakers: Iterable[Speaker],
    pairs: Iterable[tuple[Speaker, Speaker]],
    apart: CannotLink,
    *,
    one_id_per_service: bool = False,
) -> list[Speaker]:
    """Merges the pairs in order, skipping any merge that would join names that are kept apart."""
    groups = {
        member: _Cluster([member], set(map(key_of, member.names)), apart.barred(member.names), member.ids())
        for member in speakers
    }
    for pair in pairs:
        # The smaller group moves, so that no speaker moves more than log n times.
        small, large = sorted((groups[speaker] for speaker in pair), key=lambda group: len(group.members))
        if small is large or not small.barred.isdisjoint(large.names):
            continue
        if one_id_per_service and not _has_one_id_per_service(small.ids | large.ids):
            continue
        large.members += small.members
        large.names |= small.names
        large.barred |= small.barred
        large.ids |= small.ids
        groups.update(dict.fromkeys(small.members, large))
    return [
        Speaker(
            frozenset(ref for member in group.members for ref in member.speaker_refs),
            frozenset(name for member in group.members for name in member.names),
        )
        for group in dict.fromkeys(groups.values())
    ]


def speakers_of(refs: Iterable[SpeakerRef], apart: CannotLink) -> list[Speaker]:
    """Merges the refs of one account, and then namesakes whose ids do not conflict."""
    speakers = []
    groups: defaultdict[SpeakerRef, list[Speaker]] = defaultdict(list)
    for ref, account in sorted(accounts(refs).items(), key=lambda pair: pair[0][::-1]):
        speakers.append(Speaker(frozenset({ref}), frozenset({ref.name})))
        # Without a personal id, "sam.lee" and "Sam Lee" are one account too.
        key = ref._replace(name=" ".join(key_of(ref.name))) if account.name else account
        groups[key].append(speakers[-1])
    renames = ((group[0], other) for group in groups.values() for other in group[1:])
    speakers = merged(speakers, renames, apart)
    namesakes = (
        pair
        for group in by_name(speakers).values()
        if len(group) > 1 and _has_one_id_per_service(set().union(*map(Speaker.ids, group)))
        for pair in combinations(group, 2)
    )
    return merged(speakers, namesakes, apart, one_id_per_service=True)


def by_name(speakers: Iterable[Speaker]) -> dict[NameKey, list[Speaker]]:
    """The speakers who have each name. Namesakes are also listed under their `display_name`."""
    index: defaultdict[NameKey, list[Speaker]] = defaultdict(list)
    for speaker in speakers:
        for key in sorted(set(map(key_of, speaker.names))):
            index[key].append(speaker)
    for key, group in list(index.items()):
        for speaker in group if len(group) > 1 else ():
            for suffix in sorted({key_of(ref.id or _NO_ID) for ref in speaker.speaker_refs}):
                index[key + suffix].append(speaker)
    return dict(index)


def display_name(
    speaker: Speaker, turns: Mapping[SpeakerRef, int], named: dict[NameKey, list[Speaker]]
) -> str:
    """The speaker's fullest name, then the most used, with an id if somebody else has that name too."""
    used: Counter[str] = Counter()
    for ref in speaker.speaker_refs:
        used[ref.name] += turns[ref]
    best = min(speaker.names, key=lambda name: (-len(name.split()), -used[name], -len(name), name))
    if len(named.get(key_of(best), ())) < 2:
        return best
    return f"{best} ({min((ref.id for ref in speaker.speaker_refs if ref.id), default=_NO_ID)})"


def _has_one_id_per_service(ids: set[tuple[str, str]]) -> bool:
    return len(ids) == len({service for service, _ in ids})
