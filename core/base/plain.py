"""Dataclasses to and from the plain values that JSON holds, guided by their type hints."""

import types
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from shapely.geometry.base import BaseGeometry


def to_plain(value: Any) -> Any:
    """Fields that take no part in comparison, which are the shapes, are left out."""
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "item"):  # one of numpy's numbers
        return value.item()
    if is_dataclass(value):
        members = ((item, getattr(value, item.name)) for item in fields(value) if item.compare)
        return {item.name: to_plain(held) for item, held in members if not isinstance(held, BaseGeometry)}
    if isinstance(value, Mapping):
        return {str(key): to_plain(member) for key, member in value.items()}
    if isinstance(value, tuple | list):
        return [to_plain(member) for member in value]
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def from_plain(kind: Any, value: Any) -> Any:
    """Unknown keys are passed over, and fields that an earlier version lacked take their defaults."""
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin is types.UnionType:
        return from_plain(arguments[0], value)
    if origin is tuple:
        return tuple(from_plain(arguments[0], member) for member in value)
    if origin is Mapping:
        return {key: from_plain(arguments[1], member) for key, member in value.items()}
    if not isinstance(kind, type):
        return value
    if is_dataclass(kind):
        return kind(
            **{key: from_plain(hint, value[key]) for key, hint in _hints(kind).items() if key in value}
        )
    if issubclass(kind, Enum):
        return kind(value)
    if kind is Decimal:
        return Decimal(str(value))
    return date.fromisoformat(value) if kind is date else value


@cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {item.name: hints[item.name] for item in fields(kind) if item.compare}
