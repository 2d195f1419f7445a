"""From the conversations, speakers and days that a caller names to a `Filter` on their view."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import TypedDict

from dateutil.relativedelta import relativedelta

from kgstore.arguments import checked_name
from kgstore.errors import InputError, NotFoundError
from kgstore.graph.read.conversations import Heading, headings
from kgstore.graph.read.filter import Filter
from kgstore.graph.read.view import ViewReads
from kgstore.language.dates import find_periods
from kgstore.language.terms import fold, words
from kgstore.model import Period
from kgstore.recall.corpora import Corpora
from kgstore.recall.corpus import Corpus

_LONGEST_DATE = 100
_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_TIME_OF_DAY = re.compile(r"\d(?:T\d|:\d\d| ?[ap]m\b)", re.IGNORECASE)
_LOCAL_MIDNIGHT = re.compile(r"[T ]00:00(?::00(?:\.0+)?)?$")


class Filters(TypedDict, total=False):
    """Which turns count. A turn must pass every filter that is given, so an empty list leaves none."""

    conversations: str | Iterable[str] | None
    """Ids or titles."""
    speakers: str | Iterable[str] | None
    """Names or ids."""
    since: date | str | None
    until: date | str | None
    """Both are included. Text may name a day, a month or a year. A time of day is refused."""


def filter_on(reads: ViewReads, corpora: Corpora, filters: Filters, at: date | str | None = None) -> Filter:
    """Names are looked up in the whole view, so that a speaker who was silent in a period is no error."""
    if unknown := sorted(filters.keys() - Filters.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    since, until = filters.get("since"), filters.get("until")
    first = None if since is None else first_day(since)
    last = None if until is None else days_of(until).end
    as_of = None if at is None else days_of(at).end
    if first and last and first > last:
        raise InputError(f"since is {first}, which is after until, {last}. Swap them.")
    conversations = speakers = None
    if (names := _names(filters.get("conversations"), "conversation")) is not None:
        conversations = tuple(each.key for name in names for each in conversations_called(reads, name))
    if (names := _names(filters.get("speakers"), "speaker")) is not None:
        corpus = corpora.corpus(reads)
        speakers = frozenset(each for name in names for each in _speakers_called(corpus, name))
    return Filter(conversations, speakers, first, min(filter(None, [last, as_of]), default=None))


def first_day(given: date | str) -> date:
    """The day on which `given` starts. Midnight with no time zone is exactly the start of its day."""
    return days_of(_LOCAL_MIDNIGHT.sub("", str(given))).start


def days_of(given: date | str) -> Period:
    """The days of a date, or of a day, a month or a year as people write them."""
    text = str(given).strip()[:_LONGEST_DATE]
    if _TIME_OF_DAY.search(text):  # The index holds only the day of each turn.
        raise InputError(
            f'"{text}" has a time of day, but since, until and at count whole days. '
            "Give the date alone, such as 2024-03-01."
        )
    if iso := _ISO.fullmatch(text):
        with suppress(ValueError):
            year, month, day = (int(each or 0) for each in iso.groups())
            start = date(year, month if iso[2] else 1, day if iso[3] else 1)
            return Period(start=start, end=start + relativedelta(month=month or 12, day=day or 31))
    sentence = f"in {text}"
    mentions = find_periods(sentence, None)
    if len(mentions) != 1 or sentence[mentions[0].start : mentions[0].end] != text:
        raise InputError('Write a date such as 2024-03-01, 2024-03, 2024 or "1 March 2024".')
    return mentions[0].period


def conversations_called(reads: ViewReads, name: str) -> list[Heading]:
    """By id. An id counts before a title, and a title as it is written before one that differs in form."""
    if reads.listed(key := reads.keys.conversation(name)) and (found := headings(reads, [key])):
        return found
    known = headings(reads, reads.catalog.titled(name))
    found = [each for each in known if each.title == name] or known
    if not found:
        raise NotFoundError(f'There is no conversation "{name}". `kgstore list` shows them.')
    return found


def _speakers_called(corpus: Corpus, name: str) -> set[str]:
    """All the names under which they speak. A whole name or an id counts before a part or a nickname."""
    folded = fold(name)
    exact = {
        speaker_ref
        for speaker_ref in corpus.totals.speakers
        if speaker_ref.id == name or fold(speaker_ref.name) == folded
    }
    if exact:
        people = [
            person
            for speaker_ref in exact
            for person in corpus.people.called(words(speaker_ref.name))
            if person.spoke(speaker_ref.name, speaker_ref.id)
        ]
    else:
        people = list(corpus.people.bearing(words(name))) if words(name) else []
    found = {speaker_ref.name for speaker_ref in exact} | {
        spoken for person in people for spoken, _ in person.speaker_refs
    }
    if not found:
        raise NotFoundError(f'There is no speaker "{name}". `kgstore list` shows who speaks where.')
    return found


def _names(given: str | Iterable[str] | None, what: str) -> list[str] | None:
    if given is None:
        return None
    return list(
        dict.fromkeys(checked_name(each, what) for each in ([given] if isinstance(given, str) else given))
    )
