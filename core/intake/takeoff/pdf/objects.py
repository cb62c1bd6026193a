"""Values out of a PDF's dictionaries and arrays, whatever state they are in."""

import math
import zlib
from typing import Any

from pypdf import generic
from pypdf.errors import PyPdfError

from ....model.sheets import Box

Operands = Any  # numbers, names, strings or arrays, as each operator takes
Operation = tuple[Operands, bytes]  # its operands, then its name
# What pypdf lets through from a file whose parts are of the wrong kind.
DAMAGE_ERRORS = (
    *(PyPdfError, ArithmeticError, AssertionError, AttributeError, LookupError),
    *(NotImplementedError, RecursionError, TypeError, ValueError, zlib.error),
)


def pdf_value(table: object, key: str, default: Any = None) -> Any:
    """A PDF dictionary's value, with any reference resolved. Anything but a dictionary gives the default."""
    found = table.get(key) if isinstance(table, dict) else None
    found = None if found is None else found.get_object()
    return default if found is None or isinstance(found, generic.NullObject) else found


def pdf_list(table: object, key: str) -> list[Any]:
    """A PDF dictionary's array, or its one value, as a list with references resolved."""
    found = pdf_value(table, key, [])
    return [item.get_object() for item in found] if isinstance(found, list) else [found]


def pdf_numbers(array: generic.ArrayObject) -> tuple[float, ...]:
    """A PDF array as finite numbers."""
    found = tuple(float(item.get_object()) for item in array)
    if not all(map(math.isfinite, found)):
        raise ValueError("a number is out of range")
    return found


def pdf_rectangle(rectangle: generic.ArrayObject) -> Box:
    """A PDF rectangle as left, bottom, right and top, whichever corners it names."""
    x, y, other_x, other_y = pdf_numbers(rectangle)[:4]
    return min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)


def pdf_table(**entries: object) -> generic.DictionaryObject:
    """A PDF dictionary of plain values. Text that starts with a slash is a name."""
    pairs = {generic.NameObject(f"/{key}"): _pdf_object(value) for key, value in entries.items()}
    return generic.DictionaryObject(pairs)


def _pdf_object(value: Any) -> Any:
    if isinstance(value, generic.PdfObject):
        return value
    if isinstance(value, dict):
        return pdf_table(**value)
    if isinstance(value, list | tuple):
        return generic.ArrayObject(map(_pdf_object, value))
    if isinstance(value, str):
        return generic.NameObject(value) if value[:1] == "/" else generic.TextStringObject(value)
    return generic.NumberObject(value) if isinstance(value, int) else generic.FloatObject(value)
