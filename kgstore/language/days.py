"""Tests whether an assertion or a turn falls in the period that a question names."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from kgstore.model import Period

_BEFORE, _AFTER = timedelta(days=1), timedelta(days=7)
"""People mention an event up to a week after it, and seldom more than a day before."""


@dataclass(frozen=True)
class Days:
    first: date
    last: date
    by_saying: bool = False
    """If true, only the day on which something was said counts, not when it happened."""

    @property
    def told(self) -> tuple[date, date]:
        """The first and the last day on which people would have talked about this period.

        An open range, such as "before March", sets a boundary and is not widened.
        """
        if self.by_saying or self.first == date.min or self.last == date.max:
            return self.first, self.last
        return max(self.first, date.min + _BEFORE) - _BEFORE, min(self.last, date.max - _AFTER) + _AFTER

    def hold(self, when: Period | None, said_at: datetime | None) -> bool:
        """Whether `when` overlaps the period. For an undated event, whether it was mentioned around then."""
        if when and not self.by_saying:
            return when.start <= self.last and self.first <= when.end
        first, last = self.told
        return said_at is not None and first <= said_at.date() <= last
