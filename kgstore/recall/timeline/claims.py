"""Decides which of several claims about one relation still hold. It reads no database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from kgstore.graph.edges import Edge, Support

_NEWS = timedelta(days=31)

Effect = Literal["sets", "ends", "recalls"]
""""recalls" means that it was once so, which says nothing about now."""

Past = Set[tuple[str, str]]
"""Supports that are history, as the keys of their edge and their turn."""


def is_history(edge: Edge, past: Past) -> bool:
    return all((edge.key, support.turn) in past for support in edge.supports)


def _day_in_utc(at: datetime) -> date:
    try:
        return at.astimezone(UTC).date()
    except OverflowError:  # At either end of the calendar.
        return at.date()


@dataclass(frozen=True)
class Claim:
    """What one turn says about one value."""

    edge: Edge
    support: Support
    place: str
    effect: Effect
    value: object
    replaces: bool = True
    """In a single-valued relation, whether it replaces earlier values. A second owner joins the first."""

    @property
    def day(self) -> date | None:
        """The last day by which it had happened."""
        if self.support.at is None:
            return None
        happened = self.support.when.end if self.support.when and self.support.tense == "past" else date.max
        return min(happened, self.support.at.date())

    @cached_property
    def effective_day(self) -> date | None:
        """The day on which it counts. "I moved last week" is news of today; "I moved in 2015" is not.

        News counts by its day in UTC: the days of two zones can be in the opposite order to the instants.
        """
        at = self.support.at
        return _day_in_utc(at) if at and self.day and at.date() - self.day <= _NEWS else self.day

    def is_after(self, other: "Claim") -> bool:
        """False if the order is unknown: one claim has no time, and they are from different conversations."""
        if self.effective_day and other.effective_day and self.effective_day != other.effective_day:
            return self.effective_day > other.effective_day
        if self.edge.conversation == other.edge.conversation:
            # "I quit Acme, and now I work at Globex" is one turn. So is "I live in Rome and Oslo".
            return self.place > other.place or (
                self.place == other.place and self.effect == "ends" != other.effect
            )
        return bool(self.support.at and other.support.at and self.support.at > other.support.at)


class Latest:
    """Tells, in constant time, whether any of some claims comes after another.

    `Claim.is_after` is not transitive, so no one claim is the latest. But each of its comparisons is a
    plain order over some group of claims, and only the last of a group need be tried. The last claim with
    a different value is kept too.
    """

    def __init__(self, claims: Iterable[Claim]) -> None:
        groups: defaultdict[object, list[tuple[Any, Claim]]] = defaultdict(list)
        for claim in claims:
            conversation, place = claim.edge.conversation, (claim.place, claim.effect == "ends")
            groups["conversation", conversation].append((place, claim))
            groups["conversation", conversation, claim.effective_day].append((place, claim))
            if claim.effective_day:
                groups["timed"].append((claim.effective_day, claim))
                groups["day", claim.effective_day].append((claim.support.at, claim))
        self._last: dict[object, list[Claim]] = {}
        for group, members in groups.items():
            ordered = [claim for _, claim in sorted(members, key=lambda member: member[0], reverse=True)]
            self._last[group] = [
                ordered[0],
                *[claim for claim in ordered if claim.value != ordered[0].value][:1],
            ]

    def after(self, claim: Claim) -> list[Claim]:
        """Some of the claims after `claim`. If any later claim has a different value, one of these does."""
        conversation = claim.edge.conversation
        groups = (
            "timed",
            ("day", claim.effective_day),
            ("conversation", conversation),
            ("conversation", conversation, claim.effective_day),
            ("conversation", conversation, None),
        )
        return [last for group in groups for last in self._last.get(group, ()) if last.is_after(claim)]


def current(claims: Sequence[Claim], exclusive: bool) -> set[object]:
    """The values that were set and have not since been ended or, if `exclusive`, replaced."""
    holding = [claim for claim in claims if claim.effect == "sets"]
    if exclusive:
        setting = Latest(claim for claim in holding if claim.replaces)
        holding = [
            claim for claim in holding if all(later.value == claim.value for later in setting.after(claim))
        ]
    ends: defaultdict[object, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.effect == "ends":
            ends[claim.value].append(claim)
    ending = {value: Latest(endings) for value, endings in ends.items()}
    return {
        claim.value for claim in holding if claim.value not in ending or not ending[claim.value].after(claim)
    }
