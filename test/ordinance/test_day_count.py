from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.base.errors import InputError
from planreview.core.office.settings import parse_office
from planreview.core.ordinance.day_count import DayCount, legal_holidays
from planreview.core.ordinance.figures import COUNTY_FIGURES

CALENDAR = DayCount(by_statute=False)
DAYS = st.dates(date(2012, 1, 1), date(2060, 1, 1))


@pytest.mark.parametrize(
    ("year", "days"),
    [
        (2026, "01-01 01-19 02-16 05-25 06-19 07-04 08-11 09-07 10-12 11-03 11-11 11-26 12-25"),
        (2027, "01-01 01-18 02-15 05-31 06-19 07-04 07-05 09-06 10-11 11-11 11-25 12-25"),
        (2022, "01-01 01-17 02-21 05-30 06-19 06-20 07-04 08-09 09-05 10-10 11-08 11-11 11-24 12-25 12-26"),
    ],
)
def test_the_legal_holidays(year, days):
    assert [f"{day:%m-%d}" for day in sorted(legal_holidays(year))] == days.split()


@pytest.mark.parametrize(
    ("figure", "start", "by_statute", "by_calendar"),
    [
        ("appeal_days", "2026-04-01", "2026-05-01", "2026-05-01"),  # a Friday
        ("appeal_days", "2026-04-02", "2026-05-04", "2026-05-02"),  # a Saturday
        ("appeal_days", "2026-06-05", "2026-07-06", "2026-07-05"),  # a Sunday
        ("appeal_days", "2026-04-23", "2026-05-26", "2026-05-23"),  # Memorial Day's weekend
        ("stabilized_notice_days", "2026-06-09", "2026-06-22", "2026-06-19"),
        ("start_within_years", "2026-03-06", "2027-03-06", "2027-03-06"),  # work can start on a Saturday
        ("start_within_years", "2026-03-07", "2027-03-08", "2027-03-07"),
        ("start_within_years", "2024-02-29", "2025-02-28", "2025-02-28"),
        ("inspection_interval_days", "2026-04-10", "2026-05-10", "2026-05-10"),  # the office's own Sunday
    ],
)
def test_a_last_day_moves_only_where_it_is_someones_right(figure, start, by_statute, by_calendar):
    start, period = date.fromisoformat(start), COUNTY_FIGURES[figure]
    assert [str(days.last_day(start, period)) for days in (DayCount(), CALENDAR)] == [by_statute, by_calendar]


def test_part_of_a_year_is_counted_in_months():
    period = replace(COUNTY_FIGURES["permit_years"], value=Decimal("1.5"))
    assert CALENDAR.last_day(date(2026, 8, 31), period) == date(2028, 2, 29)


@pytest.mark.parametrize(
    ("days", "figure", "start", "end"),
    [
        (DayCount(), "correct_posted_hours", "2026-06-05 15:00", "06-09 15:00"),
        (CALENDAR, "correct_posted_hours", "2026-06-05 15:00", "06-08 15:00"),
        (DayCount(), "correct_posted_hours", "2026-09-04 08:30", "09-09 08:30"),  # and Labor Day
        (DayCount(), "correct_told_hours", "2026-06-05 15:00", "06-06 15:00"),  # Saturday counts
        (DayCount(), "correct_told_hours", "2026-06-07 15:00", "06-09 00:00"),
        (CALENDAR, "correct_told_hours", "2026-10-31 15:00", "11-01 14:00"),  # the clocks go back
        (DayCount(holidays=(date(2026, 11, 27),)), "correct_told_hours", "2026-11-25 10:00", "11-28 10:00"),
    ],
)
def test_hours_leave_out_sundays_and_holidays(days, figure, start, end):
    start = datetime.fromisoformat(start)
    assert f"{days.end_of_hours(start.date(), start.time(), COUNTY_FIGURES[figure]):%m-%d %H:%M}" == end


@given(DAYS, st.integers(0, 23))
def test_hours_agree_with_counting_them_one_by_one(day, hour):
    moment, left = datetime.combine(day, time(hour)), 72
    while (counts := moment.weekday() != 6 and moment.date() not in legal_holidays(moment.year)) <= left:
        moment, left = moment + timedelta(hours=1), left - counts
    end = DayCount().end_of_hours(day, time(hour), COUNTY_FIGURES["correct_posted_hours"])
    assert end.replace(tzinfo=None) == moment


def test_the_office_adds_days_as_people_type_them():
    office = parse_office({"holidays": ["12/24/2026", date(2026, 11, 27), "Dec 31, 2026"]}, Path(), "o")
    assert office.day_count.last_day(date(2026, 11, 24), COUNTY_FIGURES["appeal_days"]) == date(2026, 12, 28)
    assert parse_office(office.as_table(), Path(), "o").holidays == office.holidays
    assert parse_office({"readings": {"counting_days": "Calendar"}}, Path(), "o").day_count == CALENDAR
    with pytest.raises(InputError, match=r"holidays is 'Christmas Eve'.*whole date"):
        parse_office({"holidays": ["Christmas Eve"]}, Path(), "o")
