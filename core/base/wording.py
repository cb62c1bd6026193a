"""How numbers, dates and lists are written, so that every output writes them alike."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

COMPARISON_WORDS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
IS_AN_AID = "is an aid. Staff make the determination."
DETERMINATION = f"This review {IS_AN_AID}"


def number(value: float | Decimal) -> str:
    """A number that has already been rounded, with thousands separators and no trailing zeros."""
    return f"{Decimal(str(value)).normalize() + 0:,f}"


def amount(value: float | Decimal | None, unit: str = "") -> str:
    """A number with its unit, as in "4,000 sq ft", "12%" or "$50.00". None is "not known"."""
    if value is None:
        return "not known"
    if unit == "$":
        return money(value)
    return f"{number(value)}{unit if unit in ('', '%') else ' ' + unit}"


def hundredths(value: float | None) -> str:
    """A number to two decimal places, so that the points of a column stay in line."""
    return amount(None) if value is None else f"{value:,.2f}"


def money(dollars: float | Decimal) -> str:
    """Dollars and cents, or more places for a rate that has them."""
    exact = Decimal(str(dollars))
    digits = f"{abs(exact):,.2f}" if exact == round(exact, 2) else number(abs(exact))
    return f"{'-' if exact < 0 else ''}${digits}"


def day(when: date) -> str:
    """A date as in "March 5, 2026"."""
    return f"{when:%B} {when.day}, {when.year}"


def listed(words: Iterable[str], joined_by: str = "and") -> str:
    """The words as in "a, b and c"."""
    *first, last = list(words) or [""]
    return f"{', '.join(first)} {joined_by} {last}" if first else last


def in_brief(words: Iterable[str], most: int = 8) -> str:
    """The words as in "a, b, c" or, past `most` of them, "a, b and 7 more"."""
    items = list(words)
    shown = ", ".join(items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def some_of(names: Sequence[str], most: int) -> str:
    """The names as in "a, b and c" or, past `most` of them, "a, b and 7 more"."""
    return in_brief(names, most) if len(names) > most else listed(names)


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 pond" or "2 ponds"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentence(words: str) -> str:
    """The words with a capital at the start and a period at the end."""
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "!", ":")) else ".")
