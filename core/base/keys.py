"""A table of a TOML file or a form, read key by key so that each refusal names the key and the remedy."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar

from .errors import InputError
from .parsing import closest_match, is_not_stated, parse_number, parse_yes_no, snake_case

KeyPath = tuple[str | int, ...]
KeyNamer = Callable[[KeyPath], str]  # how a refusal says where a key is
_T = TypeVar("_T")

_MAX_ROWS = 20_000
_MAX_NAMES = 200
_MAX_NAME_LENGTH = 80
_MAX_QUOTE_LENGTH = 80


@dataclass(frozen=True)
class Range:
    """The numbers that an input may take. `description` says what it is, as in "an area in acres"."""

    description: str
    lowest: float
    highest: float

    def read(self, value: Any, where: str) -> float:
        """`value` as a number, or a refusal that names `where` it was given."""
        remedy = f"Give {self.description}, from {self.lowest:,.10g} to {self.highest:,.10g}."
        number = _parse(value, parse_number, where, remedy)
        if not self.lowest <= number <= self.highest:
            raise InputError(f"{where} is {number:,.10g}, which is out of range. {remedy}")
        return number


def toml_key_namer(source: str) -> KeyNamer:
    """Name keys as a TOML file has them: `model.toml: ponds.east.storage[1].areas`."""

    def naming(path: KeyPath) -> str:
        dotted = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
        return f"{source}: {dotted[1:]}" if path else source

    return naming


def never_blank(_value: Any) -> bool:
    """The `is_blank` of a dialect in which every value counts as given."""
    return False


@dataclass(frozen=True)
class Dialect:
    """Where one kind of file differs from another. It holds for every table in the file."""

    is_blank: Callable[[Any], bool] = is_not_stated  # such a value counts as left out
    top_keys: Collection[str] = ()  # those that belong above the first heading
    last_wins: bool = False  # of two spellings of one key; otherwise they are refused


_DEFAULT_DIALECT = Dialect()


class Keys:
    """One table, with its keys in snake_case. A key outside `known` is refused; None allows any."""

    def __init__(
        self,
        table: Any,
        known: Collection[str] | None,
        naming: KeyNamer,
        path: KeyPath = (),
        dialect: Dialect = _DEFAULT_DIALECT,
    ) -> None:
        self._naming, self._path, self._dialect = naming, path, dialect
        if not isinstance(table, Mapping):
            raise InputError(
                f"{self.location()} is not a table. Write it as a heading in square brackets with its keys "
                "below, or as { key = value, ... }."
            )
        self._spellings: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        for spelling, value in table.items():
            key = snake_case(str(spelling))
            self._spellings[key] = spelling
            if dialect.is_blank(value):
                continue
            if key in self.values and not dialect.last_wins:
                raise InputError(f"{self.location()} gives '{key}' twice. Keep one.")
            self.values[key] = value
        if known is not None:
            self.allow_only(known)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def location(self, *keys: str | int) -> str:
        """The name of this table in a message, or of something within it."""
        return self._naming((*self._path, *keys))

    def error(self, key: str, fault: str) -> InputError:
        """The error to raise for a key. `fault` follows the key's name."""
        return InputError(f"{self.location(key)} {fault}")

    def value_error(self, key: str, remedy: str) -> InputError:
        """A refusal that quotes the key's value, or says that it is missing."""
        fault = f"is {_quote(self.values[key])}" if key in self else "is missing"
        return self.error(key, f"{fault}. {remedy}")

    def allow_only(self, known: Collection[str]) -> Self:
        """Refuse any other key, naming the nearest known one."""
        for key, spelling in self._spellings.items():
            if key not in known:
                remedy = f"Did you mean '{closest_match(key, known)}'?"
                if key in self._dialect.top_keys:
                    remedy = "Move it above the first heading in square brackets."
                raise InputError(f"{self.location()} has an unknown key, '{spelling}'. {remedy}")
        return self

    def refuse_together(self, key: str, *others: str) -> None:
        """Refuse `key` where any of `others` is given too."""
        for other in others:
            if key in self and other in self:
                raise self.error(key, f"is given together with {other}. Keep one.")

    def parse(self, key: str, parser: Callable[[Any], _T], remedy: str) -> _T:
        """The value of a key that is given. `parser` raises ValueError with words to follow "which is"."""
        return _parse(self.values[key], parser, self.location(key), remedy)

    def number(self, key: str, allowed: Range, default: float | None = None) -> float:
        """The key's value as a number within `allowed`. With no default, the key is required."""
        if key in self:
            return allowed.read(self.values[key], self.location(key))
        if default is None:
            raise self.value_error(key, f"Give {allowed.description}.")
        return default

    def optional_number(self, key: str, allowed: Range) -> float | None:
        return self.number(key, allowed) if key in self else None

    def integer(self, key: str, allowed: Range, default: int) -> int:
        number = self.number(key, allowed, default)
        if number != int(number):
            raise self.error(key, f"is {number:g}. Give a whole number.")
        return int(number)

    def yes_no(self, key: str, default: bool = False) -> bool:
        return self.parse(key, parse_yes_no, "Give true or false.") if key in self else default

    def choice(self, key: str, choices: Collection[str], default: str = "", remedy: str = "") -> str:
        """One of `choices`, however it was capitalized or spaced. `remedy` is added to a refusal."""
        word = snake_case(str(self.values.get(key, default)))
        if word not in choices:
            raise self.value_error(key, f"Give one of {', '.join(choices)}.{remedy}")
        return word

    def reference(self, key: str, names: Collection[str], what: str) -> str | None:
        """The name of something else in the file, which must be one of `names`."""
        return require_known_name(self.values[key], names, self.location(key), what) if key in self else None

    def pair(self, key: str, allowed: Range, example: str) -> tuple[float, float] | None:
        """The key's two numbers, or None where it is left out. A refusal shows `example`."""
        if key not in self:
            return None
        return _parse_pair(self.values[key], (allowed, allowed), self.location(key), example)

    def rows(
        self, key: str, columns: tuple[Range, Range], example: str, rising: bool = True
    ) -> tuple[tuple[float, float], ...]:
        """Rows of two numbers. With `rising` they are a curve: at least two, whose first column goes up."""
        if key not in self:
            raise self.value_error(key, f"Give rows of {example}.")
        return self.rows_at((key,), self.values[key], columns, example, rising)

    def rows_at(
        self, path: KeyPath, given: Any, columns: tuple[Range, Range], example: str, rising: bool = True
    ) -> tuple[tuple[float, float], ...]:
        """As `rows`, for a value found deeper in this table, at `path`."""
        least = 2 if rising else 1
        if not isinstance(given, list | tuple) or not least <= len(given) <= _MAX_ROWS:
            where = self.location(*path)
            raise InputError(f"{where} needs from {least} to {_MAX_ROWS:,} rows. Give each as {example}.")
        numbered = enumerate(given, 1)
        rows = tuple(_parse_pair(row, columns, self.location(*path, at), example) for at, row in numbered)
        for number, (above, row) in enumerate(pairwise(rows), 2):
            if rising and row[0] <= above[0]:
                cause = f"{self.location(*path, number)} has {row[0]:,g} after {above[0]:,g}."
                raise InputError(f"{cause} List the rows from the lowest up, each once.")
        return rows

    def child(self, table: Any, known: Collection[str] | None, *path: str | int) -> "Keys":
        """A table that was found within this one, at `path`."""
        return Keys(table, known, self._naming, (*self._path, *path), self._dialect)

    def section(self, key: str, known: Collection[str] | None) -> "Keys":
        """The table under [key], which is empty where it is left out."""
        return self.child(self.values.get(key, {}), known, key)

    def sections(self, key: str, known: Collection[str] | None) -> list["Keys"]:
        """The tables under [[key]]. A single table counts as a list of one."""
        return [self.child(table, known, key, number) for number, table in enumerate(self.as_list(key), 1)]

    def named_sections(self, key: str, known: Collection[str] | None) -> dict[str, "Keys"]:
        """The tables under [key.NAME], by name."""
        return {name: self.child(table, known, key, name) for name, table in self.named_values(key)}

    def named_values(self, key: str) -> Iterator[tuple[str, Any]]:
        """What stands under [key] by names of the user's own, which keep their spelling."""
        table = self.values.get(key, {})
        if not isinstance(table, Mapping):
            raise self.error(key, f"must give each a name. Write [{key}.NAME], with its keys below.")
        if len(table) > _MAX_NAMES:
            fault = f"lists more than the limit of {_MAX_NAMES}."
            raise self.error(key, f"{fault} Join some, or split the model.")
        for name, value in table.items():
            if not 0 < len(str(name).strip()) <= _MAX_NAME_LENGTH:
                raise self.error(key, f"has a blank or long name. Give each 1 to {_MAX_NAME_LENGTH} letters.")
            yield str(name).strip(), value

    def as_list(self, key: str) -> list[Any]:
        """A key's several values, its one value, or none where it is left out."""
        given = self.values.get(key, [])
        return list(given) if isinstance(given, list | tuple) else [given]


def require_known_name(value: Any, names: Collection[str], where: str, what: str) -> str:
    """`value` as one of `names`, or a refusal that says it is no `what`."""
    name = str(value).strip()
    if name not in names:
        remedy = f"Did you mean '{closest_match(name, names)}'?" if names else "Add it, or leave this out."
        raise InputError(f"{where} names {_quote(name)}, which is no {what}. {remedy}")
    return name


def _parse(value: Any, parser: Callable[[Any], _T], where: str, remedy: str) -> _T:
    try:
        return parser(value)
    except ValueError as error:
        raise InputError(f"{where} is {_quote(value)}, which is {error}. {remedy}") from error


def _parse_pair(row: Any, columns: tuple[Range, Range], where: str, example: str) -> tuple[float, float]:
    if not isinstance(row, list | tuple) or len(row) != 2 or any(map(is_not_stated, row)):
        raise InputError(f"{where} is not two numbers. Give it as {example}.")
    return columns[0].read(row[0], where), columns[1].read(row[1], where)


def _quote(value: Any) -> str:
    return f"'{str(value)[:_MAX_QUOTE_LENGTH]}'"
