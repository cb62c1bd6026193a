"""Counting days and hours: by Wis. Stat. 990.001(4), with the legal holidays of 995.20, or by calendar."""

import calendar
from calendar import MONDAY, SATURDAY, SUNDAY, THURSDAY, TUESDAY
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from .figures import Figure

_COUNTY_TIME = "America/Chicago"
_DAY = timedelta(days=1)
_FIXED_HOLIDAYS = ((1, 1), (6, 19), (7, 4), (11, 11), (12, 25))
# Each is the first such weekday on or after that month and day.
_MOVING_HOLIDAYS = (
    *((MONDAY, 1, 15), (MONDAY, 2, 15), (MONDAY, 5, 25)),
    *((MONDAY, 9, 1), (MONDAY, 10, 8), (THURSDAY, 11, 22)),
)
_ELECTION_DAYS = ((TUESDAY, 8, 8), (TUESDAY, 11, 2))  # the partisan primary and the general election


@cache
def legal_holidays(year: int) -> frozenset[date]:
    """The statewide legal holidays. One that falls on a Sunday is kept on the Monday."""
    days = [date(year, month, day) for month, day in _FIXED_HOLIDAYS]
    days += [day + _DAY for day in days if day.weekday() == SUNDAY]
    for weekday, month, day in _MOVING_HOLIDAYS + (() if year % 2 else _ELECTION_DAYS):
        earliest = date(year, month, day)
        days.append(earliest + timedelta((weekday - earliest.weekday()) % 7))
    return frozenset(days)


@dataclass(frozen=True)
class DayCount:
    """How an office counts the times that the chapter gives to a permittee or an appellant."""

    by_statute: bool = True
    holidays: tuple[date, ...] = ()  # the office's own, beside the state's

    def last_day(self, start: date, period: Figure) -> date:
        """The last day of a period of days or years after `start`. The office's own times never move."""
        if period.unit == "days":
            day = start + timedelta(int(period.value))
        else:
            years, month = divmod(start.month - 1 + round(period.value * 12), 12)
            year, month = start.year + years, month + 1
            day = date(year, month, min(start.day, calendar.monthrange(year, month)[1]))
        skips_saturday = self.by_statute and period.time_to == "file"
        while period.time_to and (self._is_left_out(day) or (skips_saturday and day.weekday() == SATURDAY)):
            day += _DAY
        return day

    def end_of_hours(self, day: date, at: time, period: Figure) -> datetime:
        """When a period of hours ends, by the county's clocks."""
        zone, left = ZoneInfo(_COUNTY_TIME), timedelta(hours=float(period))
        while True:
            start = datetime.combine(day, at, zone).astimezone(UTC)
            if not self._is_left_out(day):
                until_midnight = datetime.combine(day + _DAY, time(), zone) - start
                if left < until_midnight:
                    return (start + left).astimezone(zone)
                left -= until_midnight
            day, at = day + _DAY, time()

    def _is_left_out(self, day: date) -> bool:
        is_holiday = day in legal_holidays(day.year) or day in self.holidays
        return self.by_statute and (is_holiday or day.weekday() == SUNDAY)
