"""Dataclasses to and from the values that JSON holds, by their type hints and the keys in keys.py."""

import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from shapely.geometry.base import BaseGeometry

from .keys import fields_by_key

T = TypeVar("T")
ShapeNumber = Callable[[BaseGeometry], int]
_Reader = Callable[[Any, Sequence[BaseGeometry]], Any]

_JSON_SCALARS = (str, int, float, bool)


def serialize(value: Any, shape_number: ShapeNumber | None = None) -> Any:
    """The value as JSON's lists, objects and scalars. Shapes are left out, unless they can be numbered."""
    if value is None or type(value) in _JSON_SCALARS:
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple | list):
        return [serialize(member, shape_number) for member in value]
    if is_dataclass(value):
        return serialize_as(type(value), value, shape_number)
    if isinstance(value, Mapping):
        return {str(key): serialize(member, shape_number) for key, member in value.items()}
    if shape_number and isinstance(value, BaseGeometry):
        return shape_number(value)
    if hasattr(value, "item"):  # one of numpy's numbers
        return value.item()
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def serialize_as(kind: type, value: object, shape_number: ShapeNumber | None = None) -> dict[str, Any]:
    """The fields that `value` has as a `kind`, of which it may be a subclass."""
    names = fields_by_key(kind) if shape_number else _fields_without_shapes(kind)
    return {key: serialize(getattr(value, name), shape_number) for key, name in names.items()}


def serialize_keys(value: object, *keys: str) -> dict[str, Any]:
    """Only those stored keys, for a fingerprint, which a field added later must not change."""
    names = fields_by_key(type(value))
    return {key: serialize(getattr(value, names[key])) for key in keys}


def deserialize(kind: type[T], stored: Any, shapes: Sequence[BaseGeometry] = ()) -> T:
    """Read what `serialize` made. Unknown keys are passed over, and absent ones take their defaults."""
    hint: Any = kind  # mypy does not know that a class is hashable
    value: T = _reader(hint)(stored, shapes)
    return value


def as_stored(value: T) -> T:
    """The dataclass as it comes back from review.json: without its shapes."""
    return value if value is None else deserialize(type(value), serialize(value))


@cache
def _fields_without_shapes(kind: type) -> dict[str, str]:
    hints = get_type_hints(kind)
    return {key: name for key, name in fields_by_key(kind).items() if not _is_shape(hints[name])}


def _is_shape(hint: Any) -> bool:
    first = get_args(hint)[0] if get_origin(hint) is types.UnionType else hint
    return isinstance(first, type) and issubclass(first, BaseGeometry)


@cache
def _reader(hint: Any) -> _Reader:
    """The function that reads one type. It is built once, since a review holds some 20,000 values."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is types.UnionType:
        return _reader(arguments[0])
    if origin is tuple:
        if arguments[0] in _JSON_SCALARS:
            return lambda stored, _: tuple(stored)
        read = _reader(arguments[0])
        return lambda stored, shapes: tuple(None if item is None else read(item, shapes) for item in stored)
    if origin is Mapping:
        read = _reader(arguments[1])
        return lambda stored, shapes: {
            key: None if item is None else read(item, shapes) for key, item in stored.items()
        }
    if _is_shape(hint):
        return lambda number, shapes: shapes[number]
    if isinstance(hint, type) and is_dataclass(hint):
        return _dataclass_reader(hint)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return lambda stored, _: hint(stored)
    if hint is Decimal:
        return lambda stored, _: Decimal(str(stored))
    if hint is date:
        return lambda stored, _: date.fromisoformat(stored)
    return _unchanged


def _dataclass_reader(kind: type) -> _Reader:
    hints = get_type_hints(kind)
    readers = [(key, name, _reader(hints[name])) for key, name in fields_by_key(kind).items()]
    return lambda stored, shapes: kind(
        **{
            name: stored[key] if read is _unchanged or stored[key] is None else read(stored[key], shapes)
            for key, name, read in readers
            if key in stored
        }
    )


def _unchanged(stored: Any, _: Sequence[BaseGeometry]) -> Any:
    return stored
