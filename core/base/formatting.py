"""How numbers, dates and lists are written, so that every output writes them alike."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

COMPARISON_WORDS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
DISCLAIMER_ENDING = "is an aid. Staff make the determination."
DISCLAIMER = f"This review {DISCLAIMER_ENDING}"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_PLURAL_UNIT = re.compile(r"^(ton|acre|micron|minute|hour|day|month|year)s\b")
_NUMBER = re.compile(r"-\$?[\d,]*\.?\d+")


def format_number(value: float | Decimal) -> str:
    """A number that has already been rounded, with thousands separators and no trailing zeros."""
    return f"{Decimal(str(value)).normalize() + 0:,f}"


def format_amount(value: float | Decimal | None, unit: str = "") -> str:
    """A number with its unit, as in "4,000 sq ft", "12%" or "$50.00". None is "not known"."""
    if value is None:
        return "not known"
    if unit == "$":
        return format_money(value)
    unit = _PLURAL_UNIT.sub(r"\1", unit) if value == 1 else unit
    return f"{format_number(value)}{unit if unit in ('', '%') else ' ' + unit}"


def format_sqft(area: float | Decimal | None) -> str:
    return format_amount(area, "sq ft")


def format_feet(length: float | Decimal | None) -> str:
    return format_amount(length, "ft")


def format_hundredths(value: float | None) -> str:
    """A number to two decimal places, so that the points of a column stay in line."""
    return format_amount(None) if value is None else f"{value:,.2f}"


def format_money(dollars: float | Decimal) -> str:
    """Dollars and cents, or more places for a rate that has them."""
    exact = Decimal(str(dollars))
    digits = f"{abs(exact):,.2f}" if exact == round(exact, 2) else format_number(abs(exact))
    return f"{'-' if exact < 0 else ''}${digits}"


def format_date(when: date) -> str:
    """A date as in "March 5, 2026"."""
    return f"{when:%B} {when.day}, {when.year}"


def format_list(words: Iterable[str], conjunction: str = "and") -> str:
    """The words as in "a, b and c"."""
    *first, last = list(words) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def format_brief_list(words: Iterable[str], limit: int = 8) -> str:
    """The words as in "a, b, c" or, past `limit` of them, "a, b and 7 more"."""
    items = list(words)
    shown = ", ".join(items[:limit])
    return f"{shown} and {len(items) - limit:,} more" if len(items) > limit else shown


def format_limited_list(names: Sequence[str], limit: int) -> str:
    """The names as in "a, b and c" or, past `limit` of them, "a, b and 7 more"."""
    return format_brief_list(names, limit) if len(names) > limit else format_list(names)


def format_storms(years: Iterable[int]) -> str:
    """Storms by their return periods, as in "the 10- and 100-year storms"."""
    *first, last = years
    periods = format_list([*(f"{period}-" for period in first), f"{last}-year"])
    return f"the {periods} storm{'s' if first else ''}"


def format_count(count: int, noun: str) -> str:
    """A count with its noun, as in "1 pond" or "2 ponds"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_sentence(words: str) -> str:
    """The words with a capital at the start and a period at the end."""
    return words[:1].upper() + words[1:] + ("" if words[-1:] in ".?!:" else ".")


def escape_formula(value: Any) -> Any:
    """The value, with an apostrophe in front if it is text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
