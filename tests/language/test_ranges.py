"""The days that a question is about."""

from datetime import date

import pytest

from kgstore.language.days import Days
from kgstore.language.ranges import find_ranges, period_of

SATURDAY = date(2024, 6, 15)


def period(text, today=SATURDAY):
    return period_of(find_ranges(text, today, "past"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in March", "March 2024"),
        ("after March", "from 1 April 2024"),
        ("After March 2023", "from 1 April 2023"),
        ("since March", "from 1 March 2024"),
        ("since last week", "from 3 June 2024"),
        ("since two days ago", "from 13 June 2024"),
        ("from March onwards", "from 1 March 2024"),
        ("between March and now", "from 1 March 2024"),
        ("before March 2024", "up to 29 February 2024"),
        ("before 2020", "up to 31 December 2019"),
        ("prior to 3 May", "up to 2 May 2024"),
        ("until March", "up to 31 March 2024"),
        ("between March and May", "March to May 2024"),
        ("between May and August", "May to August 2024"),
        ("between November and February", "November 2023 to February 2024"),
        ("between March and May 2022", "March to May 2022"),
        ("from November to February 2022", "November 2021 to February 2022"),
        ("from March 2021 to May", "March to May 2021"),
        ("between 2019 and 2021", "2019 to 2021"),
        ("between 2021 and 2019", "2019 to 2021"),
        ("from 2024-03-01 to 2024-03-09", "1 to 9 March 2024"),
        ("between 3 and 10 March 2023", "3 to 10 March 2023"),
        ("from March 3 to 10", "3 to 10 March 2024"),
        ("from Monday to Wednesday", "10 to 12 June 2024"),
        ("between last week and yesterday", "3 to 14 June 2024"),
        ("after March and before June", "April to May 2024"),
        ("in the last 3 months", "16 March to 15 June 2024"),
        ("the past two weeks", "2 to 15 June 2024"),
        ("in the past month", "16 May to 15 June 2024"),
        ("over the last week", "9 to 15 June 2024"),
        ("in the last few days", "12 to 15 June 2024"),
        ("in the last 24 hours", "14 to 15 June 2024"),
        ("in the next two weeks", "15 to 29 June 2024"),
        ("last week", "3 to 9 June 2024"),
        ("in the last week of May", "25 to 31 May 2024"),
        ("the week before 9 May 2023", "2 to 8 May 2023"),
        ("the day after 9 May 2023", "10 May 2023"),
        ("the day before yesterday", "13 June 2024"),
        ("what moved to March 17", "17 March 2024"),
        ("what was postponed until July", "July 2024"),
    ],
)
def test_a_range_is_read_whole(text, expected):
    assert str(period(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "before Lisbon",
        "after lunch",
        "after June Carter",
        "between Ana and Ben",
        "from 3 to 10",
        "before 2000 users",
        "my last 3 months at Acme",
        "the last two weeks of term",
    ],
)
def test_what_only_looks_like_a_range_is_none(text):
    assert period(text) is None


def test_only_a_range_that_names_its_year_needs_no_today():
    assert str(period("between March and May 2022", None)) == "March to May 2022"
    assert period("since March", None) is period("in the last 3 months", None) is None


@pytest.mark.parametrize("today", [date.min, date.max])
@pytest.mark.parametrize("text", ["after today", "before today", "the last 999 years", "the next 999 years"])
def test_no_range_overflows_the_calendar(text, today):
    if days := period(text, today):
        first, last = Days(days.start, days.end).told
        assert first <= last
        assert str(days)
