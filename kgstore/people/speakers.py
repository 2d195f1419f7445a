"""Which of a view's speakers are one person, by their names and ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from kgstore.index import Totals
from kgstore.language.speaker_refs import SpeakerRef, accounts
from kgstore.people.names import Key, key_of


@dataclass(frozen=True)
class Speaker:
    """Voices and names that are one person's. Someone known only by an alias has no voice."""

    speaker_refs: frozenset[SpeakerRef]
    names: frozenset[str]

    @cached_property
    def ids(self) -> frozenset[tuple[str, str]]:
        """Each with its service."""
        return frozenset(
            (speaker_ref.service, speaker_ref.id) for speaker_ref in self.speaker_refs if speaker_ref.id
        )

    @cached_property
    def tags(self) -> list[Key]:
        return sorted({key_of(_tag(speaker_ref.id)) for speaker_ref in self.speaker_refs})


class Apart:
    """The names that the owner keeps apart."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._from: defaultdict[Key, set[Key]] = defaultdict(set)
        for name, other in pairs:
            self._from[key_of(name)].add(key_of(other))
            self._from[key_of(other)].add(key_of(name))

    def separates(self, name: Key, others: Iterable[str]) -> bool:
        return name in self._from and not self._from[name].isdisjoint(map(key_of, others))

    def barred(self, names: Iterable[str]) -> set[Key]:
        """The names that are kept apart from any of these."""
        return {other for key in set(map(key_of, names)) for other in self._from.get(key, ())}


@dataclass(eq=False)
class _Group:
    """Speakers on their way to being one."""

    members: list[Speaker]
    names: set[Key]
    barred: set[Key]
    ids: set[tuple[str, str]]


def merged(
    speakers: Iterable[Speaker],
    pairs: Iterable[tuple[Speaker, Speaker]],
    apart: Apart,
    *,
    one_id_a_service: bool = False,
) -> list[Speaker]:
    """`speakers` with each pair made one, in order, unless that would join names that are kept apart."""
    groups = {
        each: _Group([each], set(map(key_of, each.names)), apart.barred(each.names), set(each.ids))
        for each in speakers
    }
    for pair in pairs:
        # The smaller group moves, so that no speaker does so more than log n times.
        small, large = sorted((groups[each] for each in pair), key=lambda group: len(group.members))
        if small is large or not small.barred.isdisjoint(large.names):
            continue
        if one_id_a_service and not _has_one_id_a_service(small.ids | large.ids):
            continue
        large.members += small.members
        large.names |= small.names
        large.barred |= small.barred
        large.ids |= small.ids
        groups.update(dict.fromkeys(small.members, large))
    return [
        Speaker(
            frozenset(speaker_ref for each in group.members for speaker_ref in each.speaker_refs),
            frozenset(name for each in group.members for name in each.names),
        )
        for group in dict.fromkeys(groups.values())
    ]


def speakers_of(totals: Totals, apart: Apart) -> list[Speaker]:
    speakers = []
    groups: defaultdict[SpeakerRef, list[Speaker]] = defaultdict(list)
    for speaker_ref, account in sorted(accounts(totals.speakers).items(), key=lambda pair: pair[0][::-1]):
        speakers.append(Speaker(frozenset({speaker_ref}), frozenset({speaker_ref.name})))
        # With no id of their own, "sam.lee" and "Sam Lee" are one too.
        groups[
            speaker_ref._replace(name=" ".join(key_of(speaker_ref.name))) if account.name else account
        ].append(speakers[-1])
    renames = ((group[0], other) for group in groups.values() for other in group[1:])
    speakers = merged(speakers, renames, apart)
    namesakes = (
        pair
        for group in by_name(speakers).values()
        if len(group) > 1 and _has_one_id_a_service({each for speaker in group for each in speaker.ids})
        for pair in combinations(group, 2)
    )
    return merged(speakers, namesakes, apart, one_id_a_service=True)


def by_name(speakers: Iterable[Speaker]) -> dict[Key, list[Speaker]]:
    """Who has each name. Namesakes are also under their name and id, as `label` writes them."""
    found: defaultdict[Key, list[Speaker]] = defaultdict(list)
    for speaker in speakers:
        for key in sorted(set(map(key_of, speaker.names))):
            found[key].append(speaker)
    for key, group in list(found.items()):
        if len(group) > 1:
            for speaker in group:
                for tag in speaker.tags:
                    found[key + tag].append(speaker)
    return dict(found)


def label(speaker: Speaker, totals: Totals, named: dict[Key, list[Speaker]]) -> str:
    """Their fullest name, or the most used of those, with an id if somebody else has that name too."""
    turns: Counter[str] = Counter()
    for speaker_ref in speaker.speaker_refs:
        turns[speaker_ref.name] += totals.speakers[speaker_ref]
    name = min(speaker.names, key=lambda each: (-len(each.split()), -turns[each], -len(each), each))
    if len(named.get(key_of(name), ())) < 2:
        return name
    return f"{name} ({_tag(min((ref.id for ref in speaker.speaker_refs if ref.id), default=''))})"


def _tag(speaker_id: str) -> str:
    return speaker_id or "no id"


def _has_one_id_a_service(ids: set[tuple[str, str]]) -> bool:
    return len(ids) == len({service for service, _ in ids})
