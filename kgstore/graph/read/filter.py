"""Which turns a request may see."""

from dataclasses import dataclass
from datetime import date, datetime

from kgstore.graph.connection import Row


@dataclass(frozen=True)
class Filter:
    """A view's conversations, or some of them, and the speakers and the days that count. None is any.

    Every query tests `$conversations`. One that cuts or counts also tests `$filter` before it does. The rows
    of the others are put to `admits`.
    """

    conversations: tuple[str, ...] | None = None
    """Their keys."""
    speakers: frozenset[str] | None = None
    since: date | None = None
    until: date | None = None
    """Both days count, by each turn's own clock. With either, a turn that has no time is left out."""

    @property
    def days(self) -> tuple[date, date] | None:
        return (self.since or date.min, self.until or date.max) if self.since or self.until else None

    @property
    def admits_all(self) -> bool:
        """Whether each of its conversations counts whole."""
        return self.speakers is None and self.days is None

    def admits(self, speaker: str, at: datetime | date | None) -> bool:
        if self.speakers is not None and speaker not in self.speakers:
            return False
        days, day = self.days, at.date() if isinstance(at, datetime) else at
        return days is None or (day is not None and days[0] <= day <= days[1])

    def parameter(self) -> Row:
        """`$filter`. Days are text, where "" stands for no time and sorts before them all."""
        since, until = map(str, self.days or ("", date.max))
        return {
            "speakers": None if self.speakers is None else sorted(self.speakers),
            "since": since,
            "until": until,
        }
