"""How LoCoMo answers are scored. docs/benchmarks.md has the protocol in words."""

import calendar
import re
import string
from collections import Counter
from datetime import date, timedelta
from statistics import fmean

import Stemmer

from tests.benchmarks.locomo_data import ADVERSARIAL, MULTI_HOP, OPEN_DOMAIN, TEMPORAL

STEMMER = Stemmer.Stemmer("english")
MONTHS = [name[:3].lower() for name in calendar.month_name[1:]]
WEEKDAYS = [name.lower() for name in calendar.day_name]
DAY = timedelta(days=1)


def recall(question, turn_ids, k):
    return len(question.evidence.intersection(turn_ids[:k])) / len(question.evidence)


def answer_f1(question, answer):
    if question.category == MULTI_HOP:
        return fmean(max(_f1(part, gold) for part in answer.split(",")) for gold in question.gold.split(","))
    return _f1(answer, question.gold.split(";")[0] if question.category == OPEN_DOMAIN else question.gold)


def _f1(answer, gold):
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
    if question.category != TEMPORAL or not question.text.startswith("When"):
        return None
    gold = question.gold.lower().strip(" .")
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
    """The figures of a run, from (question, ids of the evidence, answer or None, when) for each question."""
    answerable = [each for each in results if each[0].category != ADVERSARIAL]
    multi_hop = [each for each in results if each[0].category == MULTI_HOP]
    dated = [(days, when) for question, _, _, when in results if (days := gold_days(question))]
    return {
        **{
            f"Recall@{k}": fmean(recall(question, ids, k) for question, ids, *_ in answerable)
            for k in (5, 10)
        },
        **{
            f"multi-hop Recall@{k}": fmean(recall(question, ids, k) for question, ids, *_ in multi_hop)
            for k in (5, 10)
        },
        "answer F1": fmean(answer_f1(question, answer or "") for question, _, answer, _ in answerable),
        f"date accuracy ({len(dated)} questions)": fmean(date_is_right(*each) for each in dated),
        "adversarial declined": fmean(each[2] is None for each in results if each[0].category == ADVERSARIAL),
        "answerable declined": fmean(each[2] is None for each in answerable),
    }
