from datetime import date

import pytest

from kgstore.language.dates import find_periods

SATURDAY = date(2023, 7, 15)


def periods(text, today=SATURDAY, tense=None):
    resolved = (expression.period for expression in find_periods(text, today, tense))
    return [f"{period.start} {period.end} {period.precision}" for period in resolved]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("in 2019", "2019-01-01 2019-12-31 year"),
        ("May 2023", "2023-05-01 2023-05-31 month"),
        ("7 May, 2023", "2023-05-07 2023-05-07 day"),
        ("on the 7th of May 2023", "2023-05-07 2023-05-07 day"),
        ("Feb. 29, 2024", "2024-02-29 2024-02-29 day"),
        ("2023-05-07", "2023-05-07 2023-05-07 day"),
        ("the first week of June 2023", "2023-06-01 2023-06-07 week"),
        ("the last weekend of June 2023", "2023-06-24 2023-06-25 weekend"),
        ("summer 2022", "2022-06-01 2022-08-31 season"),
        ("winter 2022", "2022-12-01 2023-02-28 season"),
    ],
)
def test_an_absolute_date_needs_no_today(text, period):
    assert periods(text, None) == periods(text) == [period]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("yesterday", "2023-07-14 2023-07-14 day"),
        ("last night", "2023-07-14 2023-07-14 day"),
        ("the day before yesterday", "2023-07-13 2023-07-13 day"),
        ("this morning", "2023-07-15 2023-07-15 day"),
        ("tomorrow", "2023-07-16 2023-07-16 day"),
        ("last Friday", "2023-07-14 2023-07-14 day"),
        ("last Saturday", "2023-07-08 2023-07-08 day"),
        ("last Tues", "2023-07-11 2023-07-11 day"),
        ("Tuesday last week", "2023-07-04 2023-07-04 day"),
        ("next Friday", "2023-07-21 2023-07-21 day"),
        ("last week", "2023-07-03 2023-07-09 week"),
        ("last weekend", "2023-07-08 2023-07-09 weekend"),
        ("this past weekend", "2023-07-08 2023-07-09 weekend"),
        ("last month", "2023-06-01 2023-06-30 month"),
        ("next month", "2023-08-01 2023-08-31 month"),
        ("last summer", "2022-06-01 2022-08-31 season"),
        ("this summer", "2023-06-01 2023-08-31 season"),
        ("last year", "2022-01-01 2022-12-31 year"),
        ("March last year", "2022-03-01 2022-03-31 month"),
        ("3 days ago", "2023-07-12 2023-07-12 day"),
        ("two weeks ago", "2023-06-28 2023-07-04 week"),
        ("a few days ago", "2023-07-11 2023-07-13 week"),
        ("a couple of years ago", "2020-01-01 2021-12-31 year"),
        ("in two days", "2023-07-17 2023-07-17 day"),
    ],
)
def test_a_relative_date_counts_from_today_and_invents_none(text, period):
    assert periods(text) == [period]
    assert periods(text, None) == []


@pytest.mark.parametrize(
    ("text", "past", "future"),
    [
        ("on Monday", "2023-07-10 2023-07-10 day", "2023-07-17 2023-07-17 day"),
        ("in March", "2023-03-01 2023-03-31 month", "2024-03-01 2024-03-31 month"),
        ("on 3 August", "2022-08-03 2022-08-03 day", "2023-08-03 2023-08-03 day"),
        ("on the 31st", "2023-05-31 2023-05-31 day", "2023-07-31 2023-07-31 day"),
    ],
)
def test_the_tense_tells_which_one_is_meant(text, past, future):
    assert periods(text, tense="past") == periods(text) == [past]
    assert periods(text, tense="future") == [future]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I may go, and we march on.",
        "Those 5 may fail.",
        "I talked to April.",
        "We sat in the sun.",
        "It runs every Friday.",
        "My last year at school was hard.",
        "It is in 2000 files.",
        "Port 2019 is open.",
        "We are on the 3rd floor.",
        "30 February 2023",
    ],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert periods(text) == []


def test_a_duration_in_the_past_is_no_date():
    assert periods("I built it in two weeks", tense="past") == []


def test_a_date_beyond_the_calendar_is_none():
    assert periods("tomorrow", date.max) == periods("last year", date.min) == []


def test_expressions_come_in_order_with_their_offsets():
    text = "I left in May 2021 and came back last week."
    assert [text[span.start : span.end] for span in find_periods(text, SATURDAY)] == ["May 2021", "last week"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The deadline moved to March 17.", "2024-03-17"),
        ("We pushed the review to Friday.", "2023-07-21"),
        ("It is due on 3 August.", "2023-08-03"),
        ("It was rescheduled for Monday.", "2023-07-17"),
        ("They postponed it until September.", "2023-09-01"),
        ("The launch slipped to October.", "2023-10-01"),
        ("I moved it to the 20th.", "2023-07-20"),
        ("It moved to last Friday.", "2023-07-14"),
        ("It was due on Monday.", "2023-07-10"),
        ("It was originally planned for 3 July.", "2023-07-03"),
        ("I moved to Lisbon on Monday.", "2023-07-10"),
        ("I pushed the fix to staging on Friday.", "2023-07-14"),
        ("I moved to Lisbon and was busy up to Friday.", "2023-07-14"),
        ("I waited until Friday.", "2023-07-14"),
    ],
)
def test_a_date_that_something_is_set_for_is_the_coming_one(text, day):
    assert [period.split()[0] for period in periods(text, tense="past")] == [day]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("We asked the tenants to return their keys by September 4th.", "2023-09-04"),
        ("They wanted the audit finished by September 4th.", "2023-09-04"),
        ("We asked the tenants to return their keys by July 4th.", "2023-07-04"),
        ("She requested the figures before October.", "2023-10-01"),
        ("They agreed to open the shop in February.", "2024-02-01"),
        ("I promised to call on Monday.", "2023-07-17"),
        ("He said he'd pay by the 20th.", "2023-07-20"),
        ("I gave them until Wednesday.", "2023-07-19"),
        ("We booked the hall until 3 August.", "2023-08-03"),
        ("Please sign it by the end of August.", "2023-08-01"),
        ("Deadline: 3 August", "2023-08-03"),
        ("The deadline was set to 3 August.", "2023-08-03"),
        ("It was due on 3 August.", "2023-08-03"),
        ("It was supposed to ship in January.", "2023-01-01"),
        ("It is due on 10 July.", "2023-07-10"),
        ("We finished it by 3 August.", "2022-08-03"),
        ("I asked her on Monday.", "2023-07-10"),
        ("I promised to call when we met on Monday.", "2023-07-10"),
        ("I asked Ben to check the fix that we shipped on Monday.", "2023-07-10"),
        ("It should have shipped on Monday.", "2023-07-10"),
        ("I agreed to help. The move began on Monday.", "2023-07-10"),
    ],
)
def test_a_deadline_looks_ahead_from_a_past_verb_and_an_event_does_not(text, day):
    assert [period.split()[0] for period in periods(text, tense="past")] == [day]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("It comes in four to six weeks.", "2023-08-09 2023-08-29 week"),
        ("It comes in about 2-3 months.", "2023-09-01 2023-10-31 month"),
        ("It comes in a day or two.", "2023-07-16 2023-07-17 day"),
        ("It is two months away.", "2023-09-01 2023-09-30 month"),
        ("It comes in the coming weeks.", "2023-07-15 2023-08-12 week"),
        ("It comes in the next week or two.", "2023-07-15 2023-07-29 week"),
        ("We will reply within ten days.", "2023-07-15 2023-07-25 week"),
        ("It must be done by the end of the month.", "2023-07-01 2023-07-31 month"),
        ("It began two or three years ago.", "2020-01-01 2021-12-31 year"),
    ],
)
def test_a_rough_offset_is_a_range(text, period):
    assert periods(text, tense="present") == [period]


def test_an_offset_that_was_agreed_is_no_duration():
    assert periods("We agreed to ship in two days.", tense="past") == ["2023-07-17 2023-07-17 day"]


@pytest.mark.parametrize("text", ["Refunds are paid within 14 days.", "It must be signed by April Jones."])
def test_a_rule_and_a_person_are_no_deadlines(text):
    assert periods(text, tense="present") == []
