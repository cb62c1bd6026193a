"""One table of a model, read key by key so that a refusal can name the key."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any

from ...base.errors import InputError
from ...base.values import is_not_stated, nearest, parse_yes_no, snake
from ..entries import by_storm, stated
from ..limits import Range
from .network import ByYears, Rows

KeyPath = tuple[str | int, ...]
Naming = Callable[[KeyPath], str]

_MOST_ROWS = 20_000
_MOST_NAMES = 200
_LONGEST_NAME = 80


def in_file(source: str) -> Naming:
    """Keys as a TOML file has them: `model.toml: ponds.east.storage[1].areas`."""

    def naming(path: KeyPath) -> str:
        dotted = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
        return f"{source}: {dotted[1:]}" if path else source

    return naming


class Keys:
    def __init__(self, table: Any, known: Collection[str], path: KeyPath, naming: Naming) -> None:
        self.path, self.naming = path, naming
        self.values = stated(table, known, naming(path))

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def where(self, *keys: str | int) -> str:
        return self.naming((*self.path, *keys))

    def refusal(self, key: str, fault: str) -> InputError:
        return InputError(f"{self.where(key)} {fault}")

    def number(self, key: str, allowed: Range, default: float | None = None) -> float:
        if key in self.values:
            return allowed.read(self.values[key], self.where(key))
        if default is None:
            raise self.refusal(key, f"is missing. Give {allowed.wanted}.")
        return default

    def optional(self, key: str, allowed: Range) -> float | None:
        return self.number(key, allowed) if key in self.values else None

    def whole(self, key: str, allowed: Range, default: int) -> int:
        number = self.number(key, allowed, default)
        if number != int(number):
            raise self.refusal(key, f"is {number:g}. Give a whole number.")
        return int(number)

    def choice(self, key: str, choices: Collection[str], default: str = "", remedy: str = "") -> str:
        word = snake(str(self.values.get(key, default)))
        if word not in choices:
            fault = f"is '{str(self.values[key])[:40]}'" if key in self.values else "is missing"
            raise self.refusal(key, f"{fault}. Give one of {', '.join(choices)}.{remedy}")
        return word

    def yes_no(self, key: str) -> bool | None:
        try:
            return parse_yes_no(self.values[key]) if key in self.values else None
        except ValueError:
            raise self.refusal(key, f"is '{str(self.values[key])[:40]}'. Give true or false.") from None

    def name(self, key: str, names: Collection[str], what: str) -> str | None:
        if key not in self.values:
            return None
        return known_name(self.values[key], names, self.where(key), what)

    def only_one(self, key: str, *others: str) -> None:
        if key in self.values and (other := next((other for other in others if other in self.values), None)):
            raise self.refusal(key, f"is given together with {other}. Keep one.")

    def pair(self, key: str, allowed: Range, example: str) -> tuple[float, float] | None:
        if key not in self.values:
            return None
        return _pair(self.values[key], (allowed, allowed), self.where(key), example)

    def rows(self, key: str, columns: tuple[Range, Range], example: str, rising: bool = True) -> Rows:
        if key not in self.values:
            raise self.refusal(key, f"is missing. Give rows of {example}.")
        return rows_of(self.values[key], columns, (*self.path, key), self.naming, example, rising)

    def by_years(self, key: str, allowed: Range) -> ByYears:
        return by_storm(self.values.get(key, {}), allowed, self.where(key))

    def named(self, key: str) -> Iterator[tuple[str, Any]]:
        tables = self.values.get(key, {})
        if not isinstance(tables, Mapping):
            raise self.refusal(key, f"must give each a name. Write [{key}.NAME], with its keys below.")
        if len(tables) > _MOST_NAMES:
            raise self.refusal(
                key, f"lists more than the limit of {_MOST_NAMES}. Join some, or split the model."
            )
        for name, table in tables.items():
            if not 0 < len(str(name).strip()) <= _LONGEST_NAME:
                raise self.refusal(key, f"has a blank or long name. Give each 1 to {_LONGEST_NAME} letters.")
            yield str(name).strip(), table

    def each(self, key: str, known: Collection[str]) -> dict[str, "Keys"]:
        return {
            name: Keys(table, known, (*self.path, key, name), self.naming) for name, table in self.named(key)
        }


def known_name(written: Any, names: Collection[str], where: str, what: str) -> str:
    name = str(written).strip()
    if name not in names:
        remedy = f"Did you mean '{nearest(name, names)}'?" if names else "Add it, or leave this out."
        raise InputError(f"{where} names '{name[:_LONGEST_NAME]}', which is no {what}. {remedy}")
    return name


def rows_of(
    listed: Any,
    columns: tuple[Range, Range],
    path: KeyPath,
    naming: Naming,
    example: str,
    rising: bool = True,
) -> Rows:
    """With `rising`, it is a curve: two rows at least, and the first column goes up."""
    least = 2 if rising else 1
    if not isinstance(listed, list | tuple) or not least <= len(listed) <= _MOST_ROWS:
        raise InputError(f"{naming(path)} needs from {least} to {_MOST_ROWS:,} rows. Give each as {example}.")
    rows = tuple(
        _pair(row, columns, naming((*path, number)), example) for number, row in enumerate(listed, 1)
    )
    for number, (above, row) in enumerate(pairwise(rows), 2):
        if rising and row[0] <= above[0]:
            raise InputError(
                f"{naming((*path, number))} has {row[0]:,g} after {above[0]:,g}. List the rows from the "
                "lowest up, each once."
            )
    return rows


def _pair(row: Any, columns: tuple[Range, Range], where: str, example: str) -> tuple[float, float]:
    if not isinstance(row, list | tuple) or len(row) != 2 or any(map(is_not_stated, row)):
        raise InputError(f"{where} is not two numbers. Give it as {example}.")
    return columns[0].read(row[0], where), columns[1].read(row[1], where)
