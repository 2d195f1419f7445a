"""Whether something falls in the days that a question names."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgstore.model import Period

_BEFORE, _AFTER = timedelta(days=1), timedelta(days=7)
"""People tell of a thing up to a week after it, and seldom more than a day before."""
Ordinals = int | NDArray[Any]


@dataclass(frozen=True)
class Days:
    first: date
    last: date
    by_saying: bool = False
    """Only the day on which a thing was said counts, whenever it happened."""

    @property
    def told(self) -> tuple[date, date]:
        """The first and the last day on which people would have spoken of them.

        "Before March" and "after March" draw a line, and so get no days of grace.
        """
        if self.by_saying or self.first == date.min or self.last == date.max:
            return self.first, self.last
        return max(self.first, date.min + _BEFORE) - _BEFORE, min(self.last, date.max - _AFTER) + _AFTER

    def hold(self, when: Period | None, said_at: datetime | None) -> bool:
        """Whether something happened in them or, where no turn says `when` it did, was told of then."""
        happened = (when.start.toordinal(), when.end.toordinal()) if when else (0, 0)
        return bool(self.hold_ordinals(said_at.toordinal() if said_at else 0, *happened))

    def hold_ordinals(self, said: Ordinals, first: Ordinals = 0, last: Ordinals = 0) -> NDArray[np.bool_]:
        """`hold` for days given as ordinals, or as arrays of them. 0 stands for no day."""
        told_first, told_last = self.told
        is_told = (told_first.toordinal() <= said) & (said <= told_last.toordinal())
        overlaps = (first <= self.last.toordinal()) & (self.first.toordinal() <= last)
        return np.where(not self.by_saying and first > 0, overlaps, is_told)
