import pytest

from tests.formats.outcome import Outcome, json_lines


def dated(*times, **options):
    return Outcome(json_lines(*({"speaker": "Ana", "text": "Hi", "at": at} for at in times)), **options)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14T15:30:00Z",
        "2024-03-14 15:30",
        "2024/3/14 3:30 PM",
        "14/03/24 15:30",
        "3/14/2024, 3:30:00\u202fp.m.",
        "14.03.2024 15.30",
        "14-Mar-24 03:30 PM",
        "Thu, 14 Mar 2024 15:30:00 GMT",
        "March 14th, 2024 at 3:30pm",
        "2024年3月14日 下午3:30",
        "20240314153000",
        1710430200,
        "1710430200000",
        45365.6458333,
    ],
)
def test_spellings_of_one_time(written):
    assert dated(written).times == ["2024-03-14T15:30:00+00:00"]


@pytest.mark.parametrize(
    ("zone", "offset"), [("EST", "-05:00"), ("GMT+2", "+02:00"), ("+0530", "+05:30"), ("UTC", "+00:00")]
)
def test_zones_keep_their_offsets(zone, offset):
    assert dated(f"14 Mar 2024 15:30 {zone}").times == [f"2024-03-14T15:30:00{offset}"]


def test_one_clear_date_settles_the_whole_file():
    assert dated("03/04/24", "13/04/24").times[0] == "2024-04-03T00:00:00+00:00"
    assert dated("03/04/24", "04/13/24").times[0] == "2024-03-04T00:00:00+00:00"


def test_an_ambiguous_date_names_the_flag_that_settles_it():
    assert dated("03/04/24").failures == [
        "stdin:1: cannot tell whether 03/04/24 is 3 April 2024 or 4 March 2024. Pass --date-order dmy or mdy."
    ]
    assert dated("03/04/24", date_order="mdy").times == ["2024-03-04T00:00:00+00:00"]
    assert dated("24/03/04", date_order="ymd").times == ["2024-03-04T00:00:00+00:00"]


def test_a_short_year_that_comes_first_is_not_taken_for_a_day():
    assert "--date-order dmy or ymd" in dated("24/03/15", "24/03/16").failures[0]


@pytest.mark.parametrize("written", ["14 March", "2024-02-30", "Tuesday", "14 Mar 2024 15:30 IST", True])
def test_what_would_need_a_guess_is_refused(written):
    assert dated(written).failures[0].startswith("stdin:1: ")
