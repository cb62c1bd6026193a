"""Dataclasses to and from the plain values that JSON holds, guided by their type hints."""

import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from shapely.geometry.base import BaseGeometry

_AS_THEY_ARE = (str, int, float, bool)


def to_plain(value: Any, number_of: Callable[[BaseGeometry], int] | None = None) -> Any:
    """Shapes are left out, unless `number_of` keeps them. So are fields that take no part in comparison."""
    if value is None or type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple | list):
        return [to_plain(member, number_of) for member in value]
    if is_dataclass(value):
        kind: Any = type(value)
        return {name: to_plain(getattr(value, name), number_of) for name in _names(kind, bool(number_of))}
    if isinstance(value, Mapping):
        return {str(key): to_plain(member, number_of) for key, member in value.items()}
    if number_of and isinstance(value, BaseGeometry):
        return number_of(value)
    if hasattr(value, "item"):  # one of numpy's numbers
        return value.item()
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def named(value: Any, *names: str) -> dict[str, Any]:
    """For a fingerprint, which a field added later must not change."""
    return {name: to_plain(getattr(value, name)) for name in names}


def from_plain(kind: Any, value: Any, shapes: Sequence[BaseGeometry] = ()) -> Any:
    """Unknown keys are passed over, and fields that an earlier version lacked take their defaults."""
    return None if value is None else _reader(kind)(value, shapes)


@cache
def _reader(kind: Any) -> Callable[[Any, Sequence[BaseGeometry]], Any]:
    """Worked out once for each type, since a review holds some 20,000 values."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return _reader(arguments[0])
    if origin is tuple:
        if arguments[0] in _AS_THEY_ARE:
            return lambda value, _: tuple(value)
        return lambda value, shapes: tuple(from_plain(arguments[0], member, shapes) for member in value)
    if origin is Mapping:
        return lambda value, shapes: {
            key: from_plain(arguments[1], one, shapes) for key, one in value.items()
        }
    if isinstance(kind, type) and is_dataclass(kind):
        hints = {key: None if hint in _AS_THEY_ARE else hint for key, hint in _hints(kind).items()}
        return lambda value, shapes: kind(
            **{
                key: from_plain(hint, value[key], shapes) if hint else value[key]
                for key, hint in hints.items()
                if key in value
            }
        )
    if isinstance(kind, type) and issubclass(kind, Enum):
        return lambda value, _: kind(value)
    readers: dict[Any, Callable[[Any, Sequence[BaseGeometry]], Any]] = {
        BaseGeometry: lambda value, shapes: shapes[value],
        Decimal: lambda value, _: Decimal(str(value)),
        date: lambda value, _: date.fromisoformat(value),
    }
    return readers.get(kind, lambda value, _: value)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {item.name: hints[item.name] for item in fields(kind) if item.compare}


@cache
def _names(kind: Any, with_shapes: bool) -> list[str]:
    return [
        name
        for name, hint in _hints(kind).items()
        if with_shapes or hint not in (BaseGeometry, BaseGeometry | None)
    ]
