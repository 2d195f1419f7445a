"""Tests whether an assertion or a turn falls in the period that a question names."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgstore.model import Period

_BEFORE, _AFTER = timedelta(days=1), timedelta(days=7)
"""People mention an event up to a week after it, and seldom more than a day before."""
Ordinals = int | NDArray[Any]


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
        happened = (when.start.toordinal(), when.end.toordinal()) if when else (0, 0)
        return bool(self.hold_ordinals(said_at.toordinal() if said_at else 0, *happened))

    def hold_ordinals(self, said: Ordinals, first: Ordinals = 0, last: Ordinals = 0) -> NDArray[np.bool_]:
        """`hold` for days given as ordinals, or as arrays of them. 0 stands for no day."""
        told_first, told_last = self.told
        is_told = (told_first.toordinal() <= said) & (said <= told_last.toordinal())
        overlaps = (first <= self.last.toordinal()) & (self.first.toordinal() <= last)
        return np.where(not self.by_saying and first > 0, overlaps, is_told)
