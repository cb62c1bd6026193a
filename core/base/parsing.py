"""Yes and no, numbers and dates as people write them. Each parser raises ValueError rather than guess."""

import calendar
import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any
from urllib.parse import unquote

_YES = {"yes", "y", "true", "t", "1", "1.0", "-1", "x", "on", "checked", "\u2713", "\u2714", "\u2611"}
_NO = {"no", "n", "false", "f", "0", "0.0", "off", "unchecked", "\u2610"}
_NOT_STATED = {"", "na", "n/a", "n.a.", "#n/a", "null", "<null>", "nan", "unknown", "unk", "tbd"}
_NOT_STATED |= {"?", "-", "--"}
_AROUND_A_PATH = ' \t\r\n"\u201c\u201d\u00a0\u202a\u202c\ufeff'
_NUMBER = re.compile(r"[-+]?(([1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,2}([ ']\d{3})+|\d+)(\.\d*)?|\.\d+)(e[-+]?\d+)?")
_TIME_OF_DAY = re.compile(r"[ t]\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?(am|pm)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SPREADSHEET_DAYS = range(20_000, 60_000)  # 1954 to 2064
# What Access, Excel, SQL Server, Esri and Unix store where a date was left blank.
_BLANK_DATES = {
    *(_SPREADSHEET_EPOCH + timedelta(days) for days in range(3)),
    *(date(year, 1, 1) for year in (1753, 1800, 1904, 1970)),
}
_YEARS = range(1700, 2101)


@dataclass(frozen=True)
class Period:
    """The days on which something may have happened: one for a date, all of them for a year."""

    first: date
    last: date


def _normalize(value: Any) -> str:
    """The value as lower-case text, with plain dashes and single spaces."""
    text = unicodedata.normalize("NFKC", str(value)).lower()
    text = re.sub("[\u2010-\u2015\u2212]", "-", re.sub("[\u200b\ufeff]", "", text))
    return " ".join(text.split())


def is_not_stated(value: Any) -> bool:
    """Whether a value is missing, blank or a placeholder such as N/A."""
    return value is None or _normalize(value) in _NOT_STATED


def parse_yes_no(value: Any) -> bool:
    text = _normalize(value).rstrip(".")
    if text in _YES:
        return True
    if text in _NO:
        return False
    raise ValueError("not yes or no")


def parse_number(value: Any) -> float:
    """Read a number, which may have a dollar sign and thousands separators."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        text = str(value).lower()
    else:
        text = re.sub(r"^([-+]?)\$ ?", r"\1", _normalize(value)).replace("\u2019", "'")
    if not _NUMBER.fullmatch(text):
        if re.fullmatch(r"[-+]?[\d., ]*\d,\d[\d.,]*", text):
            raise ValueError("ambiguous: write a point before decimals, as in 1,234.5")
        raise ValueError("not a number")
    number = float(re.sub("[, ']", "", text))
    if not math.isfinite(number):
        raise ValueError("too large a number")
    return number


def parse_limit(typed: str) -> float:
    """Read a number that may end in a percent sign, which leaves it as it is: "82%" is 82."""
    return parse_number(typed.strip().removesuffix("%"))


def parse_date(value: Any) -> date:
    """Read a date in any usual spelling, or a spreadsheet's or ArcGIS's number for one.

    Month comes before day, as in the United States, unless the digits allow only the reverse.
    """
    found = _to_date(value)
    if found in _BLANK_DATES:
        raise ValueError("a database's placeholder for a blank date")
    if found is None or found.year not in _YEARS:
        raise ValueError("not a clear date: write it as 2025-03-31")
    return found


def is_blank_date(value: Any) -> bool:
    """Whether the value is what a database stores for a date left blank, such as 1899-12-30."""
    return _to_date(value) in _BLANK_DATES


def _to_date(value: Any) -> date | None:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return _parse_date_text(_normalize(value))
    except (ValueError, OverflowError):
        return None


def _parse_date_text(text: str) -> date | None:
    text = _WEEKDAY.sub("", _TIME_OF_DAY.sub("", text))
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        days = int(text[:5])
        return _SPREADSHEET_EPOCH + timedelta(days) if days in _SPREADSHEET_DAYS else None
    if re.fullmatch(r"(-\d{5,10}|\d{8,10})000", text):  # milliseconds from 1970, as from ArcGIS Online
        return date(1970, 1, 1) + timedelta(milliseconds=int(text))
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\.0)?", text):
        return date(int(packed[1]), int(packed[2]), int(packed[3]))
    parts = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if len(parts) != 3:
        return None
    first, second, third = parts
    if first in _MONTHS:
        return date(_full_year(third), _MONTHS[first], int(second))
    if len(first) == 4:
        return date(int(first), _MONTHS.get(second) or int(second), int(third))
    if second in _MONTHS:
        return date(_full_year(third), _MONTHS[second], int(first))
    month, day = int(first), int(second)
    if month > 12 and len(third) == 4:
        month, day = day, month
    elif "." in text and day <= 12 and day != month:
        return None  # dotted dates are usually day first
    return date(_full_year(third), month, day)


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) != 2:
        return year
    return 2000 + year if 2000 + year <= date.today().year + 5 else 1900 + year


def parse_period(value: Any) -> Period:
    """Read a day, a month, a year, a decade, a run of years, or "before" or "after" one of those."""
    text = _normalize(value)
    if bound := re.fullmatch(r"(pre|before|prior to|<|post|after|>|since)[-_ ]*(.+)", text):
        inner = _parse_closed_period(bound[2])
        if bound[1] == "since":
            return Period(inner.first, date.max)
        if bound[1] in ("post", "after", ">"):
            return Period(inner.last + timedelta(1), date.max)
        return Period(date.min, inner.first - timedelta(1))
    return _parse_closed_period(text)


def _parse_closed_period(text: str) -> Period:
    if year := re.fullmatch(r"(\d,?\d{3})(\.0*)?", text):
        return _year_span(int(year[1].replace(",", "")), int(year[1].replace(",", "")))
    if decade := re.fullmatch(r"(\d{3}0)['\u2019]?s", text):
        return _year_span(int(decade[1]), int(decade[1]) + 9)
    if run := re.fullmatch(r"(\d{4}) ?(?:-|/|to) ?(\d{4})", text):
        return _year_span(int(run[1]), int(run[2]))
    # A spreadsheet shows a month as Jan-80. Up to 31, the figure could as well be a day.
    text = re.sub(r"^([a-z]+)-(3[2-9]|[4-9]\d)$", lambda short: f"{short[1]} {_full_year(short[2])}", text)
    parts = sorted(re.findall(r"\d+|[a-z]+", text), key=lambda part: part.isdigit() and len(part) == 4)
    try:
        if len(parts) == 2 and re.fullmatch(r"\d{4}", parts[1]) and int(parts[1]) in _YEARS:
            first = date(int(parts[1]), _MONTHS.get(parts[0]) or int(parts[0]), 1)
            return Period(first, first.replace(day=calendar.monthrange(first.year, first.month)[1]))
        day = parse_date(text)
    except (ValueError, OverflowError):
        raise ValueError("not a date or a year") from None
    return Period(day, day)


def _year_span(first: int, last: int) -> Period:
    if first not in _YEARS or last not in _YEARS or first > last:
        raise ValueError("not a date or a year")
    return Period(date(first, 1, 1), date(last, 12, 31))


def snake_case(text: str) -> str:
    """The text in snake_case: `Year Built`, `yearBuilt` and `YEAR-BUILT` all give `year_built`."""
    plain = unicodedata.normalize("NFKC", text)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def closest_match(word: str, known: Iterable[str]) -> str:
    """The known key most like `word`, however unlike it that is; "" where none is known."""
    return max(known, key=lambda key: similarity(word, key), default="")


def similarity(word: str, key: str) -> float:
    """How alike two names are, from 0 for nothing in common to 1 for the same words."""
    return difflib.SequenceMatcher(None, snake_case(word)[:100], snake_case(key)).ratio()


def parse_path(typed: str) -> str:
    """A path as it is typed or pasted: less Windows' quotes and hidden marks, and not as a file: link."""
    text = typed.strip(_AROUND_A_PATH)
    if not text.lower().startswith("file://"):
        return text
    return unquote(re.sub(r"(?i)^file:(///(?=[a-z]:)|//(?=/))?", "", text))
