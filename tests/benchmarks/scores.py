"""How answers are scored. docs/benchmarks.md has the protocol in words."""

import calendar
import re
import string
from collections import Counter
from datetime import date, timedelta
from statistics import fmean
from typing import NamedTuple

import Stemmer

from kgstore.model import Period
from tests.benchmarks.sets import Question

STEMMER = Stemmer.Stemmer("english")
MONTHS = [name[:3].lower() for name in calendar.month_name[1:]]
WEEKDAYS = [name.lower() for name in calendar.day_name]
DAY = timedelta(days=1)


class Result(NamedTuple):
    question: Question
    evidence: list[str]
    """The ids of its turns."""
    answer: str | None
    when: Period | None = None
    guess: str | None = None


def recall(question, turn_ids, k):
    """In `calls` it is Hit@k: whether any turn is near the evidence."""
    if question.near:
        return float(not question.near.isdisjoint(turn_ids[:k]))
    return len(question.evidence.intersection(turn_ids[:k])) / len(question.evidence)


def answer_f1(question, answer):
    if question.kind == "multi-hop":
        golds = question.answers[0].split(",")
        return fmean(max(token_f1(part, gold) for part in answer.split(",")) for gold in golds)
    if question.kind == "open-domain":
        return token_f1(answer, question.answers[0].split(";")[0])
    return max(token_f1(answer, gold) for gold in question.answers)


def token_f1(answer, gold):
    ours, theirs = _tokens(answer), _tokens(gold)
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0


def _tokens(text):
    words = text.lower().translate(str.maketrans("", "", string.punctuation)).split()
    return Counter(STEMMER.stemWords([word for word in words if word not in ("a", "an", "the", "and")]))


def gold_days(question):
    """The first and last day of the gold answer to a "When" question, if it can be told.

    Written apart from the product's own reading of dates, which it judges.
    """
    if question.kind != "when" and (question.kind != "temporal" or not question.question.startswith("When")):
        return None
    return next(filter(None, (_days(answer.lower().strip(" .")) for answer in question.answers)), None)


def _days(gold):
    month = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*"
    if found := re.fullmatch(
        rf"(?P<lead>.*?)(?P<day>\d\d?) ?{month}[ ,]*(?P<year>\d{{4}})", gold
    ) or re.fullmatch(rf"(?P<lead>.*?){month} (?P<day>\d\d?)[ ,]+(?P<year>\d{{4}})", gold):
        day = date(int(found["year"]), MONTHS.index(found["month"]) + 1, int(found["day"]))
        return _relative(found["lead"].removeprefix("the ").split(), day)
    if found := re.fullmatch(rf"(?:in |around )?{month}[ ,.]*(?P<year>\d{{4}})", gold):
        year, number = int(found["year"]), MONTHS.index(found["month"]) + 1
        return date(year, number, 1), date(year, number, calendar.monthrange(year, number)[1])
    if found := re.fullmatch(r"(?:in )?(\d{4})", gold):
        return date(int(found[1]), 1, 1), date(int(found[1]), 12, 31)
    if found := re.fullmatch(r"(?:the )?summer (?:of )?(\d{4})", gold):
        return date(int(found[1]), 6, 1), date(int(found[1]), 8, 31)
    return None


def _relative(lead, day):
    def last(weekday):
        return day - DAY * ((day.weekday() - weekday - 1) % 7 + 1)

    monday = day - DAY * day.weekday()
    weekend_of = last(6) if day.weekday() < 2 else monday + 6 * DAY
    ranges = {
        "": (day, day),
        "week before": (day - 7 * DAY, day - DAY),
        "two weeks before": (day - 14 * DAY, day - 8 * DAY),
        "week of": (monday, monday + 6 * DAY),
        "weekend before": (last(6) - DAY, last(6)),
        "two weekends before": (last(6) - 8 * DAY, last(6) - 7 * DAY),
        "weekend of": (weekend_of - DAY, weekend_of),
        "weekend after": (last(5) + 7 * DAY, last(5) + 8 * DAY),
    } | {f"{name} before": (last(number),) * 2 for number, name in enumerate(WEEKDAYS)}
    return ranges.get(" ".join(lead))


def date_is_right(days, when):
    first, last = days
    return (
        bool(when)
        and when.start <= last
        and first <= when.end
        and when.end - when.start <= last - first + 2 * DAY
    )


def figures(results):
    """Those figures that the set's labels allow."""
    answerable = [each for each in results if each.question.answerable]
    located = [each for each in answerable if each.question.evidence]
    f1s = [
        (each, answer_f1(each.question, each.answer or each.guess or ""))
        for each in answerable
        if each.question.answers
    ]
    values = {
        "Recall@5": [recall(each.question, each.evidence, 5) for each in located],
        "Recall@10": [recall(each.question, each.evidence, 10) for each in located],
        "multi-hop@10": [
            recall(each.question, each.evidence, 10) for each in located if each.question.kind == "multi-hop"
        ],
        "F1": [f1 for _, f1 in f1s],
        "wrong": [f1 == 0 for each, f1 in f1s if each.answer is not None],
        "dates": [date_is_right(days, each.when) for each in results if (days := gold_days(each.question))],
        "declined": [each.answer is None for each in answerable if not each.question.is_search],
        "unanswerable declined": [each.answer is None for each in results if not each.question.answerable],
    }
    return {name: fmean(each) for name, each in values.items() if each}


def in_words(found):
    return ", ".join(f"{measure} {value:.3f}" for measure, value in found.items())
