"""The phrases that reports and overviews share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from kgstore.language.terms import terms
from kgstore.model import Period, Source

_SPEAKERS = 4
"""So many are named."""


def listed(names: Sequence[str], most: int | None = None) -> str:
    """With `most`, the rest are counted, unless there is only one more."""
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def attribution(source: Source) -> str:
    return f"{source.speaker}, {source.at.date()}" if source.at else source.speaker


def took_part(turns: Counter[str], days: Iterable[date], unread: int = 0) -> str:
    """From the number of each speaker's turns, the days of those that have one, and the count of others."""
    speakers, days = listed([name for name, _ in turns.most_common()], _SPEAKERS), sorted(days)
    period = f", {Period(start=days[0], end=days[-1])}" if days else ""
    total = turns.total() + unread
    some = f"{turns.total():,} of " * bool(unread)
    return f"{some}{total:,} turn{'s' * (total != 1)} by {speakers}{period}"


def distinct(names: Iterable[str]) -> Iterator[str]:
    """`names`, less those that only shorten or respell an earlier one."""
    seen: list[set[str]] = []
    for name in names:
        own = {term for term in terms(name) if term.isalnum()}
        if not any(own <= earlier for earlier in seen):
            seen.append(own)
            yield name
