"""Clause numbers as people write them. The ordinance page's script uses these patterns too."""

import re
from collections.abc import Collection

PREFIX = re.compile(r"^(?:(?:dcco|dco|chapter|ch|sections?|secs?|ss?|§+)(?![a-z])[\s.]*)+")
TABLE = re.compile(r"(?:14\.12\W*)?table\s*(\d{1,2})")
NUMBER = re.compile(r"14(?:[\s.,-]+(\d{1,2})(?!\d)|(\d\d))((?:[\s.()-]|\d{1,2}(?!\d)|[a-z](?![a-z]))*)")
_LEVEL = r"(?:\d{1,2}|[a-z])"
SUBDIVISION = r"(?:\d{1,2}(?:\.[a-z]\b)?)?"  # the 3.b of 14.12(2)(c)3.b
NUMBER_IN_SENTENCE = re.compile(
    rf"\b14\.\d\d(?!\d)(?: table \d|(?:\.{_LEVEL}\b)+|(?: ?\({_LEVEL}(?:\)|$))*{SUBDIVISION})"
)
LAST_LEVEL = re.compile(r"(?:\(\w+\)|\w+\.)$")
DEEPER_NOTE = "Our copy does not go as deep as {}, so this is the clause above it."


def trim_punctuation(text: str) -> str:
    """Lower-case text without the punctuation at its ends."""
    inside = re.search(r"[a-z0-9](?:.*[a-z0-9])?", text)
    return inside[0] if inside else ""


def possible_ids(words: str) -> list[str]:
    """The ids that `words` could mean, whether or not they exist; none if it is not a number.

    "14.1" is 14.10 to a spreadsheet and 14.01 to someone who drops zeros, so it gives both.
    """
    number_text = PREFIX.sub("", " ".join(words.lower().split()))
    if table := TABLE.fullmatch(number_text):
        return [f"14.12 Table {int(table[1])}"]
    number = NUMBER.fullmatch(number_text)
    if not number:
        return []
    section = number[1] or number[2]
    levels = re.findall(r"\d+|[a-z]", number[3])
    tail = "".join(f"({level})" for level in levels[:2]) + "".join(f"{level}." for level in levels[2:])
    sections = [f"{section}0", f"0{section}"] if len(section) == 1 else [section]
    return [f"14.{digits}{tail}" for digits in sections]


def nearest_id(clause_id: str, ids: Collection[str]) -> str | None:
    """The id itself or, where it goes deeper than our copy does, its parent's.

    Our copy lists every numbered or lettered part of a clause that it divides, so 14.06(9) is no clause.
    """
    if clause_id in ids:
        return clause_id
    parent = LAST_LEVEL.sub("", clause_id)
    if parent == clause_id or any(known.startswith(f"{parent}(") for known in ids):
        return None
    return nearest_id(parent, ids)
