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


def to_plain(value: Any, number_of: Callable[[BaseGeometry], int] | None = None) -> Any:
    """Shapes are left out, unless `number_of` keeps them. So are fields that take no part in comparison."""
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float):
        return value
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
    if value is None:
        return None
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return from_plain(arguments[0], value, shapes)
    if origin is tuple:
        return tuple(from_plain(arguments[0], member, shapes) for member in value)
    if origin is Mapping:
        return {key: from_plain(arguments[1], member, shapes) for key, member in value.items()}
    if not isinstance(kind, type):
        return value
    if is_dataclass(kind):
        return kind(
            **{
                key: from_plain(hint, value[key], shapes)
                for key, hint in _hints(kind).items()
                if key in value
            }
        )
    if kind is BaseGeometry:
        return shapes[value]
    if issubclass(kind, Enum):
        return kind(value)
    if kind is Decimal:
        return Decimal(str(value))
    return date.fromisoformat(value) if kind is date else value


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
