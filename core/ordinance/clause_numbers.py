"""Clause numbers as people write them. The ordinance page's script uses these patterns too."""

import re

PREFIX = re.compile(r"^(?:(?:dcco|dco|chapter|ch|sections?|secs?|ss?|§+)(?![a-z])[\s.]*)+")
TABLE = re.compile(r"(?:14\.12\W*)?table\s*(\d{1,2})")
NUMBER = re.compile(r"14(?:[\s.,-]+(\d{1,2})(?!\d)|(\d\d))((?:[\s.()-]|\d{1,2}(?!\d)|[a-z](?![a-z]))*)")
_LEVEL = r"(?:\d{1,2}|[a-z])"
NUMBER_IN_SENTENCE = re.compile(
    rf"\b14\.\d\d(?!\d)(?: table \d|(?:\.{_LEVEL}\b)+|(?: ?\({_LEVEL}(?:\)|$))*(?:\d\.)?)"
)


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
