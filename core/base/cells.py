"""Text on its way into a spreadsheet."""

import re
from typing import Any

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"-\$?[\d,]*\.?\d+")


def escape_formula(value: Any) -> Any:
    """The value, with an apostrophe in front if it is text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
