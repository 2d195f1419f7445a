"""Merges a view's speakers by the owner's aliases."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kgstore.people.names import NameKey, key_of
from kgstore.people.speakers import CannotLink, Speaker, by_name, merged


class Aliased(NamedTuple):
    speakers: list[Speaker]
    settled: frozenset[NameKey]
    """The names that an alias gives to one person. No rule may give them to anybody else."""
    synonyms: dict[NameKey, NameKey]
    """Maps an alias to its name where several people have that name. The alias stands for them all."""


def with_aliases(
    speakers: list[Speaker],
    pairs: Iterable[tuple[str, str]],
    apart: CannotLink,
    guess: Callable[[NameKey], Sequence[Speaker]],
) -> Aliased:
    """`guess` returns the speakers whom a name would stand for with no alias."""
    named = by_name(speakers)
    known = list(speakers)
    joins: list[tuple[Speaker, Speaker]] = []
    settled: set[NameKey] = set()
    synonyms: dict[NameKey, NameKey] = {}
    for group in _groups(pairs, apart):
        keys = sorted(set(map(key_of, group.names)))
        # "Sam is Samuel Diaz" corrects a guess that Sam is Sam Lee. It does not make those two one.
        may_guess = all(len(key) == 1 for key in keys)
        candidates = {key: named.get(key) or (guess(key) if may_guess else ()) for key in keys}
        certain = [matches[0] for matches in candidates.values() if len(matches) == 1]
        shared = [key for key in keys if len(candidates[key]) > 1]
        if shared and not certain:
            synonyms.update({key: shared[0] for key in keys if not candidates[key]})
            continue
        if names := frozenset(name for name in group.names if key_of(name) not in named):
            certain.append(Speaker(frozenset(), names))
            known.append(certain[-1])
        joins += [(certain[0], other) for other in certain[1:]]
        settled.update(keys)
    return Aliased(merged(known, joins, apart), frozenset(settled), synonyms)


def _groups(pairs: Iterable[tuple[str, str]], apart: CannotLink) -> list[Speaker]:
    """The names that aliases join, directly or through others."""
    ordered = sorted(pairs)
    names = {key_of(name): Speaker(frozenset(), frozenset({name})) for pair in ordered for name in pair}
    joins = [(names[key_of(name)], names[key_of(other)]) for name, other in ordered]
    return [group for group in merged(names.values(), joins, apart) if len(group.names) > 1]
