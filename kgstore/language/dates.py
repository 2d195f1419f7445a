"""Finds English time expressions, and resolves them to periods of days.

Date libraries parse a string into one instant, by the machine's clock. Speakers mean a range with a
precision, counted from the day on which they spoke, and in the direction of their verb's tense.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import regex
from dateutil.relativedelta import relativedelta

from kgstore.model import Period, Precision, Tense
from kgstore.wordlists import rows, sections


@dataclass(frozen=True)
class TimeExpression:
    """`text[start:end]` and the period that it means. A preposition before it is not included."""

    start: int
    end: int
    period: Period
    is_scheduled: bool = False
    """Whether something is scheduled for that date: "moved to March 17", "is due on Friday"."""


def find_periods(text: str, today: date | None, tense: Tense | None = None) -> list[TimeExpression]:
    """The time expressions of `text`, in order. Relative ones need `today`, the day it was said.

    `tense` tells which Monday or March is meant: the coming one for the present and the future,
    else the latest. A deadline or a plan looks ahead in any tense.
    """
    expressions = []
    for match, resolve in _matches(text):
        cue = _cue_at(text, match.start()) or _TenseCue("", tense, _JUST_PASSED if tense == "present" else 0)
        try:
            period = resolve(_DateMatch(match, today, cue.tense, cue.days_behind))
        except (_NoTodayError, ValueError, OverflowError):  # "30 February", or beyond the calendar.
            continue
        expressions.append(TimeExpression(match.start(), match.end(), period, cue.pattern == _SCHEDULING))
    return expressions


def iso_period(text: str) -> Period | None:
    """The days of YYYY-MM-DD, YYYY-MM or YYYY. None for any other text."""
    if iso := regex.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", text):
        year, month, day = (int(group or 0) for group in iso.groups())
        with suppress(ValueError):
            start = date(year, month if iso[2] else 1, day if iso[3] else 1)
            end = start + relativedelta(month=month or 12, day=day or 31)
            return Period(start=start, end=end, precision="day" if day else "month" if month else "year")
    return None


def find_spans(text: str) -> list[tuple[int, int]]:
    """Where the time expressions of `text` are, whether or not they can be resolved."""
    return [match.span() for match, _ in _matches(text)]


def tells_of_a_plan(text: str) -> bool:
    """Whether something in `text` is still to come, even if it does not say when."""
    return bool(compiled(rf"{_WORDS['plans']}|\w+['’]ll|due(?! to)|within {_ROUGHLY}{_LENGTH}").search(text))


def _numbered(kind: str) -> dict[str, int]:
    listed = rows("language/calendar")
    return {word: int(number) for name, number, *words in listed if name == kind for word in words}


_MONTHS, _WEEKDAYS, _SEASONS = _numbered("month"), _numbered("weekday"), _numbered("season")
_COUNTS, _ORDINALS = _numbered("count"), _numbered("ordinal")
_VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 4), "several": (3, 7), "some": (2, 5)}
_UNIT_LENGTHS = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "night": relativedelta(days=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_SATURDAY = 5
_JUST_PASSED = 30
"""In days. Said on 13 August, "it is due on 2 August" means overdue, not due next year."""


class _TenseCue(NamedTuple):
    """Words before a date that decide which occurrence is meant, whatever the tense of their clause."""

    pattern: str
    tense: Tense | None
    days_behind: int
    """How long ago a date with no year may have been, before next year's is meant instead."""


class _NoTodayError(Exception):
    """The expression is relative, and there is no day to count from."""


@dataclass(frozen=True)
class _DateMatch:
    """A rule's match, with what is needed to resolve it. Indexing gives a group in lower case, or ""."""

    match: regex.Match[str]
    said_on: date | None
    tense: Tense | None
    days_behind: int

    def __getitem__(self, group: str) -> str:
        return (self.match.groupdict().get(group) or "").casefold()

    @property
    def today(self) -> date:
        if self.said_on is None:
            raise _NoTodayError
        return self.said_on

    def choose(self, periods: Iterable[Period]) -> Period:
        """Picks the occurrence of a recurring date that is meant."""
        which, today = self["which"], self.today
        if which in ("last", "past"):
            return max((period for period in periods if period.end < today), key=_start)
        if which in ("next", "coming"):
            return min((period for period in periods if period.start > today), key=_start)
        if self.tense in ("present", "future") or (which == "this" and self.tense is None):
            return min((period for period in periods if period.end >= today), key=_start)
        return max((period for period in periods if period.start <= today), key=_start)

    def yearly(self, in_year: Callable[[int], Period]) -> Period:
        """Resolves a yearly date, such as a month or a season, in the year that is named or implied."""
        if self["year"]:
            return in_year(int(self["year"]))
        if self["near_year"]:
            return in_year(self.today.year + _STEPS[self["near_year"]])
        if self["which"] == "this" and self.tense is None:
            years = (in_year(self.today.year + step) for step in (-1, 0, 1))
            return min(years, key=lambda period: abs(period.start - self.today))
        periods = [in_year(self.today.year + step) for step in (-2, -1, 0, 1)]
        # "The wedding is in June", said in July, is next year's.
        has_leeway = self.days_behind > _JUST_PASSED or (self.days_behind and self["day"])
        if has_leeway and not self["which"]:
            return next(period for period in periods if (self.today - period.end).days <= self.days_behind)
        return self.choose(periods)


_Resolve = Callable[[_DateMatch], Period]
_start = attrgetter("start")


def _days(start: date, length: int = 1, precision: Precision = "day") -> Period:
    return Period(start=start, end=start + timedelta(length - 1), precision=precision)


def _months(year: int, month: int, length: int = 1, precision: Precision = "month") -> Period:
    start = date(year, month, 1)
    return Period(start=start, end=start + relativedelta(months=length, days=-1), precision=precision)


def _shifted(today: date, unit: str, steps: int) -> Period:
    """The calendar's day, weekend, week, month or year that is `steps` from today's."""
    monday = today + timedelta(days=-today.weekday(), weeks=steps)
    match unit:
        case "day":
            return _days(today + timedelta(steps))
        case "weekend":
            return _days(monday + timedelta(_SATURDAY), 2, "weekend")
        case "week":
            return _days(monday, 7, "week")
        case "month":
            day = today + relativedelta(months=steps)
            return _months(day.year, day.month)
        case _:
            return _months(today.year + steps, 1, 12, "year")


def _calendar_day(said: _DateMatch) -> Period:
    month = _MONTHS.get(said["month"]) or int(said["month"])
    return said.yearly(lambda year: _days(date(year, month, int(said["day"]))))


def _day_of_month(said: _DateMatch) -> Period:
    day = int(said["day"])
    months = (_shifted(said.today, "month", step) for step in range(-2, 3))
    return said.choose(_days(month.start.replace(day=day)) for month in months if day <= month.end.day)


def _part_of_month(said: _DateMatch) -> Period:
    def in_year(year: int) -> Period:
        month, index = _months(year, _MONTHS[said["month"]]), _ORDINALS[said["ordinal"]]
        if said["unit"] == "week":
            start = month.end - timedelta(6) if index < 0 else month.start + timedelta(weeks=index)
            return _days(start, 7, "week")
        days = (month.start + timedelta(offset) for offset in range(month.end.day))
        return _days([day for day in days if day.weekday() == _SATURDAY][index], 2, "weekend")

    return said.yearly(in_year)


def _month(said: _DateMatch) -> Period:
    return said.yearly(lambda year: _months(year, _MONTHS[said["month"]]))


def _season(said: _DateMatch) -> Period:
    return said.yearly(lambda year: _months(year, _SEASONS[said["season"]], 3, "season"))


def _year(said: _DateMatch) -> Period:
    return _months(int(said["year"]), 1, 12, "year")


def _weekday(said: _DateMatch) -> Period:
    today = said.today
    offset = _WEEKDAYS[said["weekday"]] - today.weekday()
    if said["near_week"]:
        return _days(today + timedelta(offset, weeks=_STEPS[said["near_week"]]))
    return said.choose(_days(today + timedelta(offset, weeks=step)) for step in (-1, 0, 1))


def _near_unit(said: _DateMatch) -> Period:
    if said["unit"] == "weekend" and said["which"] not in ("last", "next"):
        return said.choose(_shifted(said.today, "weekend", step) for step in (-1, 0, 1))
    return _shifted(said.today, said["unit"], _STEPS[said["which"]])


def counts(match: regex.Match[str]) -> tuple[int, int]:
    """The least and the most that a match of `COUNT` may mean."""
    if match["vague"]:
        return _VAGUE_COUNTS[match["vague"].casefold()]
    numbers = [_COUNTS.get(count.casefold()) or int(count) for count in match.captures("count")]
    return min(numbers), max(numbers)


def _counted(said: _DateMatch, direction: int) -> Period:
    """Resolves "three weeks ago" or "in three weeks". A vague count gives a wider range."""
    steps = sorted(direction * count for count in counts(said.match))
    if said["unit"] == "week":  # Counted from the day, not from its Monday.
        first, last = (_days(said.today + timedelta(-3, weeks=step), 7, "week") for step in steps)
    else:
        first, last = (_shifted(said.today, said["unit"], step) for step in steps)
    precision: Precision = "week" if said["vague"] and said["unit"] == "day" else first.precision
    return Period(start=first.start, end=last.end, precision=precision)


def _ahead(said: _DateMatch) -> Period:
    if said.tense == "past":
        raise ValueError("'I built it in two weeks' gives a duration")
    return _counted(said, 1)


def _within(said: _DateMatch) -> Period:
    """Resolves "in the next two weeks" to a range from today. "The coming weeks" means a few."""
    if said.tense == "past":
        raise ValueError("'It broke in the next few days' counts from another day")
    most = max(_VAGUE_COUNTS["few"]) if said["plural"] else 1
    if said["count"] or said["vague"]:
        most = max(counts(said.match))
    end = said.today + length_of(said["unit"]) * most
    precision: Precision = "month" if said["unit"] in ("month", "year") else "week"
    return Period(start=said.today, end=end, precision=precision)


def length_of(unit: str) -> relativedelta:
    """The length of a unit of time. A weekday or a weekend counts as a week."""
    return _UNIT_LENGTHS.get(unit, relativedelta(weeks=1))


def _day_at(offset: int) -> _Resolve:
    return lambda said: _days(said.today + timedelta(offset))


def _group(name: str, words: Iterable[str]) -> str:
    return f"(?P<{name}>{'|'.join(words)})"


_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1, "coming": 1}
_MONTH = _group("month", _MONTHS)
_WEEKDAY = _group("weekday", _WEEKDAYS)
_FULL_WEEKDAY = _group("weekday", (name for name in _WEEKDAYS if name.endswith("day")))
_SEASON = _group("season", _SEASONS)
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_OF_YEAR = rf"(?:(?:\.?,? |,)(?:of )?{_YEAR}| (?:of )?(?P<near_year>last|this|next) year)"
_OF_WEEK = r"(?: (?:of )?(?P<near_week>last|this|next) week)"
# "My last year at school" and "the next week" are not counted from today.
_WHICH = (
    r"(?<!\b(?:the|my|our|your|his|her|their|its) )"
    r"(?:this (?P<which>past|coming)|(?P<which>last|this|next))"
)
_NUMBER = _group("count", [*_COUNTS, "[0-9]{1,3}"])
COUNT = (
    rf"(?:(?:a )?{_group('vague', _VAGUE_COUNTS)}(?: of)?|{_NUMBER}(?:(?: to | or |\s?[-–]\s?){_NUMBER})?)"
)
"""Such as "three", "a few" and "four to six"."""
_UNIT = r"(?P<unit>day|weekend|week|month|year)"
_UNITS = rf"{_UNIT}(?P<plural>s)?(?: or (?:so|(?P<count>two)))?"
_LENGTH = rf"{COUNT} (?:more )?{_UNITS}"
_ROUGHLY = r"(?:(?:about|around|roughly|approximately|maybe|like|just|another|under|less than),? ){0,2}"
_DAYTIME = r"(?:morning|afternoon|evening|night)"
_AFTER_PREPOSITION = r"(?<=\b(?:in|since|during|until|till|early|late|mid|(?:end|start|beginning) of)(?: |-))"
_NOT_A_COUNT = r"(?![.,][0-9]|%| (?!was\b|has\b|this\b)[a-z]{2,}s\b)"
_NO_NOUN = r"(?=$|[.,!?]| (?:and|at|after|to|for|with)\b)"
_DAY_OF_MONTH = rf"the {_DAY}(?<![0-9]){_NO_NOUN}"
_NOT_THE_VERB = r"(?<!(?-i:[0-9] may))"
_WORDS = {name: "|".join(sorted(verbs)) for name, verbs in sections("language/scheduling").items()}
_OBJECT = r"(?:(?!(?:and|but|so|to)\b)[^\s.!?;,]{1,40} ){0,7}"
# A date after "was due" or "had been planned" may be in the past.
_NOT_ONCE = r"(?<!\b(?:was|were|had been|originally|initially) )"
_SCHEDULING = (
    rf"\b(?:(?:{_WORDS['moving']}) {_OBJECT}to|(?:{_WORDS['delaying']}) {_OBJECT}(?:to|until|till|for)"
    rf"|{_NOT_ONCE}(?:(?:{_WORDS['setting']}) {_OBJECT}(?:for|until|till)|due(?: on| by| in| before)?)"
    rf"|(?:{_WORDS['deadlines']})(?::| of| {_OBJECT}(?:is|to)(?: on| in)?)) "
)
"""The words before a date that something is scheduled for."""
_SAME_CLAUSE = rf"(?:(?!(?:{_WORDS['clause_starts']})\b)[^\s!?;,]{{1,40}}(?<![.:]) ){{0,12}}"
_BY = r"(?:by|before|until|till|no later than)"
_PART = r"(?: (?:the )?(?:(?:end|start|beginning|middle) of|early|mid|late))?(?: |-)"
_THEN = rf"{_SAME_CLAUSE}(?:{_BY}|on|in|for|at|around|within),?{_PART}"
_INTENDED = rf"(?:\b(?:{_WORDS['intending']})|['’]ll) (?!have (?!to |it |the |an? )){_THEN}"
_AGREED = (
    rf"\b(?:(?:{_WORDS['agreeing']}) (?:{_OBJECT}to {_THEN}|{_SAME_CLAUSE}{_BY}{_PART})"
    rf"|(?:{_WORDS['agreeing']}|{_WORDS['saying']}) {_OBJECT}(?:would|\w+['’]d) {_THEN}"
    rf"|(?:{_WORDS['demanding']}) {_SAME_CLAUSE}by{_PART}"
    rf"|(?:gave|given) {_OBJECT}(?:until|till){_PART})"
)
_ONCE_INTENDED = (
    rf"\b(?:(?:was|were|had been|originally|initially) "
    rf"(?:{_WORDS['setting']}|{_WORDS['expected']}) (?:{_THEN})?"
    rf"|(?:{_WORDS['deadlines']}) {_OBJECT}was (?:on |in )?)"
)
_CUES = (
    _TenseCue(_SCHEDULING, "future", _JUST_PASSED),
    _TenseCue(_ONCE_INTENDED, "past", 270),  # "It was due on 2 October" is seldom said ten months late.
    _TenseCue(_AGREED, "future", 90),  # "We asked them to send it by 2 October."
    _TenseCue(_INTENDED, "future", _JUST_PASSED),  # "Please send it by 2 October."
)

_RULES: list[tuple[str, _Resolve]] = [
    (rf"{_YEAR}(?P<mark>[-/])(?P<month>[01][0-9])(?P=mark)(?P<day>[0-3][0-9])(?:T[0-9:]+Z?)?", _calendar_day),
    (rf"(?:{_WEEKDAY},? )?(?:the )?{_DAY}(?: of | )?{_MONTH}(?:{_OF_YEAR}|{_NOT_THE_VERB})", _calendar_day),
    (rf"(?:{_WEEKDAY},? )?{_MONTH}\.? (?:the )?{_DAY}{_OF_YEAR}?", _calendar_day),
    (
        rf"(?:the )?{_group('ordinal', _ORDINALS)} (?P<unit>weekend|week) (?:of|in) {_MONTH}{_OF_YEAR}?",
        _part_of_month,
    ),
    (rf"(?<=\bon ){_DAY_OF_MONTH}", _day_of_month),
    (rf"{_MONTH}{_OF_YEAR}|{_AFTER_PREPOSITION}{_MONTH}(?!['’]s)", _month),
    (rf"{_WHICH} {_MONTH}(?<!(?-i:this ma(?:y|rch)))", _month),
    (rf"(?:the )?{_SEASON}{_OF_YEAR}|{_WHICH} {_SEASON}|(?<=\b(?:over|during) )the {_SEASON}", _season),
    (rf"(?:{_AFTER_PREPOSITION}|(?<=\b(?:from|before|after|around|by|year) )){_YEAR}{_NOT_A_COUNT}", _year),
    (rf"(?:{_WHICH} |(?<=\bon )){_WEEKDAY}(?: {_DAYTIME})?{_OF_WEEK}?", _weekday),
    (rf"(?<!\b(?:every|each|a|one|that|black|cyber) ){_FULL_WEEKDAY}(?: {_DAYTIME})?{_OF_WEEK}?", _weekday),
    (rf"{_WHICH} (?!day){_UNIT}|(?<=\b(?:over|at|during) )the (?P<unit>weekend)", _near_unit),
    (rf"{_LENGTH} (?:ago|back)", lambda said: _counted(said, -1)),
    (rf"{_LENGTH} from (?:now|today)", lambda said: _counted(said, 1)),
    (rf"(?<=\bin,? ){_ROUGHLY}{_LENGTH}", _ahead),
    (rf"(?<=\b(?:is|are|['’]s|['’]re|still) ){_ROUGHLY}{_LENGTH} (?:away|out)(?! (?:from|of)\b)", _ahead),
    (rf"(?<=\b(?:in|over|within|during) )the (?:next|coming),? {_ROUGHLY}(?:{_LENGTH}|{_UNITS})", _within),
    (r"the other (?:day|night)", lambda said: _days(said.today - timedelta(7), 6, "week")),
    (r"the day before yesterday", _day_at(-2)),
    (rf"yesterday(?: {_DAYTIME})?|(?<!\b(?:the|my|our) )last night", _day_at(-1)),
    (rf"today|tonight|this {_DAYTIME}", _day_at(0)),
    (rf"tomorrow(?: {_DAYTIME})?", _day_at(1)),
    (r"the day after tomorrow", _day_at(2)),
]
_PLAN_RULES: list[tuple[str, _Resolve]] = [
    (_DAY_OF_MONTH, _day_of_month),
    (rf"(?!(?-i:may)){_MONTH}(?!['’]s| (?-i:\p{{Lu}}\p{{Ll}}))", _month),
    (rf"(?<=\bwithin,? ){_ROUGHLY}{_LENGTH}(?! of\b)", _within),
    (rf"(?:the )?end of (?:the )?(?!weekend){_UNIT}", lambda said: _shifted(said.today, said["unit"], 0)),
]
"""These are dates only after a cue. Elsewhere, "by April" may name a person."""
_OF_TIME = regex.compile(
    rf"[0-9]|{_UNIT}|{_DAYTIME}|tomorrow|\b(?:{_MONTH}|{_WEEKDAY}|{_SEASON})\b", regex.IGNORECASE
)
"""Every rule needs one of these words. Most questions have none, and then the rules are never compiled."""


@cache
def compiled(rule: str) -> regex.Pattern[str]:
    """Compiles `rule` to match whole words in any case. A space matches up to three of any white space."""
    return regex.compile(r"\b(?:{})\b".format(rule.replace(" ", r"\s{1,3}")), regex.IGNORECASE)


def _cue_at(text: str, start: int) -> _TenseCue | None:
    return next((cue for cue in _CUES if compiled(f"(?<={cue.pattern})").match(text, start)), None)


def _matches(text: str) -> Iterator[tuple[regex.Match[str], _Resolve]]:
    """The matches of every rule. Of two that overlap, the earlier wins, then the longer."""
    if not _OF_TIME.search(text):
        return
    matches = [(match, resolve) for rule, resolve in _RULES for match in compiled(rule).finditer(text)]
    matches += [
        (match, resolve)
        for rule, resolve in _PLAN_RULES
        for match in compiled(rule).finditer(text)
        if _cue_at(text, match.start())
    ]
    end = 0
    for match, resolve in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() >= end:
            end = match.end()
            yield match, resolve
