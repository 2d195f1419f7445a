"""Finds the period that a question names: a date, or a range such as "since March" or "the past week"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import regex
from dateutil.relativedelta import relativedelta

from kgstore.language.dates import COUNT, TimeExpression, compiled, counts, find_periods, length_of
from kgstore.model import Period, Tense

_DAY = timedelta(days=1)
_LONGEST_DATE = 60
"""In characters."""
_UNIT = r"(?P<unit>hour|day|night|week|month|year)"

_OPEN = (
    rf"(?:(?:the|last|{COUNT}) (?:{_UNIT}|(?P<unit>weekend|[a-z]{{3,6}}day))s? (?=before|after|prior))?"
    r"(?P<side>after|since|before|prior to|earlier than|later than|until|till|up to|up until) "
)
_CLOSED = r"(?:between|from) "
_AND = regex.compile(r" (?:and|to|until|till|through) | ?[-–] ?", regex.IGNORECASE)
_ONWARDS = regex.compile(r" (?:onwards?|on(?![ ]?\w)|(?:and|to|until|till) now)\b", regex.IGNORECASE)
_BARE_DAY = regex.compile(r"(?:the )?([0-3]?[0-9])(?:st|nd|rd|th)?\b(?![.:,][0-9])", regex.IGNORECASE)
_FIXED = regex.compile(
    r"[0-9]{4}|\b(?:last|this|next|ago|back|now|other|today|tonight|yesterday|tomorrow)\b", regex.IGNORECASE
)
_SURNAMED = regex.compile(r"\p{L}+(?= \p{Lu}\p{Ll})")
_RECENT = (
    r"(?<!\b(?:my|our|your|his|her|their|its) )"
    rf"(?:(?:the |these )?(?P<side>last|past|next|coming) {COUNT} {_UNIT}s?"
    rf"|(?:the |(?<!this ))(?P<side>past) {_UNIT}"
    rf"|(?<=\b(?:in|over|during|within|for) )the (?P<side>last) {_UNIT})"
    r"(?! (?:of|before)\b)"
)


class Range(Period):
    """The days between two bounds. An open bound is `date.min` or `date.max`."""

    until: date | None = None
    """For "until June", the first of June: what held until then has ended by its last day."""

    def __str__(self) -> str:
        first, last = (Period(start=day, end=day) for day in (self.start, self.end))
        if self.start == date.min:
            return "any time" if self.end == date.max else f"up to {last}"
        return f"from {first}" if self.end == date.max else super().__str__()


def find_ranges(text: str, today: date | None, tense: Tense) -> list[TimeExpression]:
    """Like `find_periods`, but reads "since March" or "from 3 to 10 May" as one expression."""
    parser = _RangeParser(text, today, tense)
    dates = list(map(parser.nearest, find_periods(text, today, tense)))
    scheduled = {expression.end for expression in dates if expression.is_scheduled}
    ranges = [expression for expression in parser.ranges() if expression.end not in scheduled]
    kept: list[TimeExpression] = []
    for expression in sorted([*ranges, *dates], key=lambda expression: (expression.start, -expression.end)):
        if not kept or expression.start >= kept[-1].end:
            kept.append(expression)
    return kept


def period_of(expressions: Sequence[TimeExpression]) -> Period | None:
    """The last expression's period, or the overlap of the last two ranges: "after March and before June"."""
    match [expression.period for expression in expressions]:
        case [*_, Range() as left, Range() as right] if left.start <= right.end and right.start <= left.end:
            return Range(start=max(left.start, right.start), end=min(left.end, right.end))
        case periods:
            return periods[-1] if periods else None


@dataclass(frozen=True)
class _RangeParser:
    text: str
    today: date | None
    tense: Tense

    def ranges(self) -> Iterator[TimeExpression]:
        for rule, read in ((_OPEN, self._open), (_CLOSED, self._closed), (_RECENT, self._recent)):
            for match in compiled(rule).finditer(self.text):
                with suppress(ValueError, OverflowError):  # "30 February", or beyond the calendar.
                    if expression := read(match):
                        yield replace(expression, start=match.start())

    def nearest(self, expression: TimeExpression) -> TimeExpression:
        """In a question, "was moved to March 17" means the nearest March 17, even if it has passed."""
        past = replace(self, tense="past")._date_at(expression.start) if expression.is_scheduled else None
        if past and self.today and self.today - past.period.end < expression.period.start - self.today:
            return replace(expression, period=past.period)
        return expression

    def _date_at(self, start: int) -> TimeExpression | None:
        """The date that begins at `start`. Putting "in" before it makes a bare month or year count."""
        piece = self.text[start : start + _LONGEST_DATE]
        first = next(iter(find_periods(f"in {piece}", self.today, self.tense)), None)
        if first is None or first.start != len("in "):
            return None
        length = first.end - first.start
        is_person = (name := _SURNAMED.match(piece)) and name.end() == length
        return None if is_person else TimeExpression(start, start + length, first.period)

    def _open(self, match: regex.Match[str]) -> TimeExpression | None:
        if not (bound := self._date_at(match.end())):
            return None
        first, last = bound.period.start, bound.period.end
        reach = _length(match) if match["unit"] else None
        match match["side"].casefold().split()[0]:
            case "since":
                days = Range(start=first, end=date.max)
            case "after" | "later":
                days = Range(start=last + _DAY, end=last + reach if reach else date.max)
            case "before" | "prior" | "earlier":
                days = Range(start=first - reach if reach else date.min, end=first - _DAY)
            case _:
                days = Range(start=date.min, end=last, until=first)
        return replace(bound, period=days)

    def _closed(self, match: regex.Match[str]) -> TimeExpression | None:
        start = match.end()
        first = self._date_at(start)
        if first and (onwards := _ONWARDS.match(self.text, first.end)):
            return TimeExpression(start, onwards.end(), Range(start=first.period.start, end=date.max))
        if not (joint := _AND.search(self.text, first.end if first else start, start + _LONGEST_DATE)):
            return None
        second = self._date_at(joint.end())
        # An end that names no year takes it from the other: "between March and May 2023".
        if first and (following := self._recurring(joint.end(), first.period.start, "future")):
            second = following
        elif second:
            first = (
                self._recurring(start, second.period.start, "past")
                or first
                or self._same_month(start, second)
            )
        if first is None or first.end != joint.start():
            return None
        if not (second := second or self._same_month(joint.end(), first)):
            return None
        days = first.period.start, first.period.end, second.period.start, second.period.end
        return TimeExpression(start, second.end, Range(start=min(days), end=max(days)))

    def _recurring(self, start: int, near: date, tense: Tense) -> TimeExpression | None:
        """The date at `start`, counted from `near`, if it is a recurring one such as "March" or "Friday"."""
        expression = _RangeParser(self.text, near, tense)._date_at(start)
        return expression if expression and not _FIXED.search(self.text, start, expression.end) else None

    def _recent(self, match: regex.Match[str]) -> TimeExpression | None:
        if self.today is None:
            return None
        if match["side"].casefold() in ("next", "coming"):
            return TimeExpression(*match.span(), Range(start=self.today, end=self.today + _length(match)))
        # The last 24 hours began yesterday, and the last 7 days six days ago.
        start = self.today - _length(match) + (match["unit"].casefold() != "hour") * _DAY
        return TimeExpression(*match.span(), Range(start=min(start, self.today), end=self.today))

    def _same_month(self, start: int, second: TimeExpression | None) -> TimeExpression | None:
        """Resolves a bare day by the other bound's month: the "3" of "between 3 and 10 March"."""
        day = _BARE_DAY.match(self.text, start)
        if not (day and second) or second.period.precision != "day":
            return None
        meant = second.period.start.replace(day=int(day[1]))
        return TimeExpression(*day.span(), Period(start=meant, end=meant))


def _length(match: regex.Match[str]) -> relativedelta:
    count = max(counts(match)) if match["count"] or match["vague"] else 1
    return length_of(match["unit"].casefold()) * count
