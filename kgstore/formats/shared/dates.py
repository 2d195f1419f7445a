"""Parses times as people and spreadsheets write them, whatever the machine's zone, locale and clock."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Annotated

from dateutil import parser
from pydantic import PlainValidator

from kgstore.formats.bad_input import BadInputError, quoted
from kgstore.formats.interface import DateOrder, ReadOptions
from kgstore.formats.shared.phrases import one_of
from kgstore.wordlists import rows, word_set

DAY = r"\d{1,4}[./年-] ?\d{1,2}[./月-] ?\d{1,4}[.日]?"
_AM_PM = one_of("before_noon", "after_noon")
CLOCK = rf"(?i:(?:{_AM_PM} ?)?\d{{1,2}}[:.]\d\d(?:[:.]\d\d)?(?:[ _]?{_AM_PM})?)"
"""`DAY` and `CLOCK` match text that has been through `plain_spaces`."""

_NUMERIC_DAY = re.compile(r"(?<![\d:.])(\d{1,4})([./年-]) ?(\d{1,2})(?:\2|月) ?(\d{1,4})(?![\d:])[.日]?")
_CLOCK = re.compile(rf"(?i)({_AM_PM})? ?(\d{{1,2}})[:.](\d\d)(?:[:.](\d\d))?[ _]?({_AM_PM})?")
_OFFSET = re.compile(r"\d{1,3}(:\d\d?){1,3}([.,]\d+)?( ?[ap]m)?|\d{1,7}([.,]\d+)?s?", re.IGNORECASE)
_EPOCH = re.compile(r"\d{9,19}(\.\d+)?")
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_GO_ZERO = re.compile(r"0001-01-01[T ]00:00:00.*|-62135596800(000)?")
"""What a Go program writes for a time that was never set."""
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\u061c]")
_AFTER_NOON = word_set("formats/after_noon")
_ZONES = {name.lower(): int(float(hours) * 3600) for name, hours in rows("formats/zones")}
_NO_DAY = datetime(4, 1, 1)  # noqa: DTZ001

Timestamp = tuple[int, str]
"""A line number, and a time as it is written there."""


class _English(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        # dateutil picks the century by today's date, so its result would change over the years.
        return year if century_specified else _full_year(year)


_PARSER = parser.parser(_English())


def plain_spaces(text: str) -> str:
    """Removes direction marks, and makes spaces and commas ASCII."""
    return (
        text if text.isascii() else re.sub(r"[^\S\n]", " ", _DIRECTION_MARKS.sub("", text)).replace("،", ",")
    )


def with_zone(value: datetime, zone: tzinfo | None) -> datetime:
    """Gives `zone`, or else UTC, to a time that has no zone."""
    value = value if value.tzinfo else value.replace(tzinfo=zone or UTC)
    value.astimezone(UTC)  # Raises for an offset of over a day, or a time that UTC cannot hold.
    return value


def _from_epoch(number: float, zone: tzinfo | None) -> datetime:
    """Takes seconds, or milli-, micro- or nanoseconds. The size of the number tells which."""
    unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if 0 <= number < 1e11 * unit), None)
    if unit is None:
        raise BadInputError(f"{quoted(number)} is not a time. Write it like 2024-03-01T10:00:00Z.")
    return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=number / unit)).astimezone(zone or UTC)


def parse_times(
    stamps: Sequence[Timestamp], options: ReadOptions, *, rising: bool = False
) -> list[datetime | None]:
    """Parses all the timestamps of a file, which together tell whether the day or the month comes first.

    A blank or an offset within a meeting gives None. `rising` says that the file is in time order.
    """
    order, zone = options.date_order, options.timezone
    texts = [_normalised(text) for _, text in stamps]
    if all(_SERIAL.fullmatch(text) for text in texts if text):
        return [with_zone(_from_serial(text), zone) if text else None for text in texts]
    days = [_NUMERIC_DAY.search(text) for text in texts]
    styles = defaultdict(list)
    for day in days:
        if day and len(day[1]) <= 2:
            styles[day[2]].append(day)
    orders = {mark: [order] if order else _possible_orders(group, rising) for mark, group in styles.items()}
    times = []
    for (line, _), text, day in zip(stamps, texts, days, strict=True):
        try:
            parsed = _parse_numeric(text, day, orders.get(day[2], [])) if day else _parse_other(text, zone)
            times.append(parsed and with_zone(parsed, zone))
        except BadInputError as error:
            raise BadInputError(str(error), line) from error
        except (ValueError, ArithmeticError) as error:
            advice = "Check --date-order, or write" if order else "Write"
            message = f"{quoted(text)} is not a date. {advice} it like 2024-03-01T10:00:00Z."
            raise BadInputError(message, line) from error
    return times


def parse_time(value: object, zone: tzinfo | None = None) -> datetime | None:
    """Parses a time that a program wrote, in ISO 8601 or as a count from the epoch.

    Services keep UTC wherever their users are, so a UTC time is converted to `zone` to get the local day.
    """
    text = str(value)
    if value is None or text.replace(".", "", 1).isdecimal():
        return _from_epoch(float(text), zone) if value and float(text) else None
    if _GO_ZERO.fullmatch(text):
        return None
    with suppress(ValueError, OverflowError):
        parsed = with_zone(datetime.fromisoformat(text), zone)
        return parsed.astimezone(zone) if zone and not parsed.utcoffset() else parsed
    return parse_times([(0, text)], ReadOptions(timezone=zone))[0]


Time = Annotated[datetime | None, PlainValidator(lambda value, info: parse_time(value, info.context))]
"""A field of an export that holds a time. `ExportModel.of` passes the time zone as the context."""


def _normalised(stamp: str) -> str:
    text = "" if _GO_ZERO.fullmatch(stamp) else plain_spaces(stamp[:100]).strip()
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 70 else 1900)


def _from_serial(text: str) -> datetime:
    """Parses a spreadsheet's serial date, which is a count of days."""
    seconds = round(float(text.replace(",", ".")) * 86400)
    return datetime.combine(date(1899, 12, 30), time()) + timedelta(seconds=seconds)


def _date_in_order(day: re.Match[str], order: DateOrder) -> date | None:
    parts = dict(zip(order, map(int, day.group(1, 3, 4)), strict=True))
    try:
        return date(_full_year(parts["y"]), parts["m"], parts["d"])
    except ValueError:
        return None


def _possible_orders(days: Sequence[re.Match[str]], rising: bool) -> list[DateOrder]:
    """The orders of day, month and year that fit all these dates, which share a separator."""
    # No country writes the month first with dots.
    usual: list[DateOrder] = ["dmy"] if days[0][2] == "." else ["dmy", "mdy"]
    # 15/03/24 could be in 2015. That is considered only if the last number varies more than the first.
    year_first = len({day[4] for day in days}) > len({day[1] for day in days})
    candidates: list[DateOrder] = [*usual, "ymd"] if year_first else usual
    steps_back = {}
    for order in candidates:
        dates = [parsed for day in days if (parsed := _date_in_order(day, order))]
        if len(dates) == len(days):
            # A phone that changes zone can go back by a day.
            steps_back[order] = sum((before - after).days > 1 for before, after in pairwise(dates))
    in_order = [order for order, count in steps_back.items() if rising and not count]
    return in_order or list(steps_back) or ["dmy", "mdy"]


def _parse_numeric(text: str, day: re.Match[str], orders: Sequence[DateOrder]) -> datetime | None:
    readings: dict[date, DateOrder] = {}
    for order in orders if len(day[1]) <= 2 else ("ymd",):
        if parsed := _date_in_order(day, order):
            readings.setdefault(parsed, order)
    if not readings:
        raise ValueError(text)
    if len(readings) > 1:
        meanings = " or ".join(
            f"{when.day} {_English.MONTHS[when.month - 1][-1]} {when.year}" for when in readings
        )
        flags = " or ".join(readings.values())
        raise BadInputError(f"cannot tell whether {day[0]} is {meanings}. Pass --date-order {flags}.")
    [parsed] = readings
    rest = f"{text[: day.start()]} {text[day.end() :]}".strip(" ,T")
    if clock := _CLOCK.fullmatch(rest):
        return datetime.combine(parsed, _parse_clock(clock))
    return _parse_other(f"{parsed} {rest}".strip(), None)


def _parse_clock(clock: re.Match[str]) -> time:
    hour, half = int(clock[2]), clock[1] or clock[5]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half.lower() in _AFTER_NOON)
    return time(hour, int(clock[3]), int(clock[4] or 0))


def _parse_other(text: str, zone: tzinfo | None) -> datetime | None:
    """Parses a time with no numeric date. `zone` is used only for a count from the epoch."""
    if not text or _OFFSET.fullmatch(text):
        return None
    if _EPOCH.fullmatch(text) and not re.fullmatch(r"20\d{10}(\d\d)?", text):
        return _from_epoch(float(text), zone)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil follows POSIX and reads GMT+2 as two hours behind UTC. People mean two hours ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Za-z ]+\)$", "", text)
    parsed = _PARSER.parse(text, default=_NO_DAY, tzinfos=_zone_offset)
    if parsed.year == _NO_DAY.year:
        raise ValueError(text)
    return parsed


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    """A zone's offset in seconds. dateutil by itself knows the machine's zone names and ignores others."""
    if offset is None and name and name.lower() not in _ZONES:
        cause = f"the time zone {quoted(name)} is unknown or ambiguous"
        raise BadInputError(f"{cause}. Write an offset, like +05:30.")
    return _ZONES.get((name or "").lower()) if offset is None else offset
