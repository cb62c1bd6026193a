"""Changing settings in an office file, and leaving every other line as its author wrote it."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.atomic import replacing
from ..base.errors import InputError
from ..base.text import is_toml, read_text, read_toml
from ..base.values import snake
from .settings import office_from

Settings = dict[str, Any]  # by "key" or "section.key", as written: a relative path stays relative

_OPENING = "# Office settings for Stormwater Plan Review. Paths start from this file's folder."
_LONGEST_VALUE_LINES = 500
_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f\x7f]')


@dataclass
class _Statement:
    text: str  # a heading, a comment, a blank line, or a setting of one line or more
    section: str  # the heading that it stands under, or is
    key: str = ""
    is_heading: bool = False


def read_settings(path: Path) -> Settings:
    """What the file states. A file that is not there yet states nothing."""
    settings: Settings = {}
    for written, value in (read_toml(path) if path.exists() else {}).items():
        if isinstance(value, Mapping):
            settings |= {f"{snake(written)}.{snake(key)}": inner for key, inner in value.items()}
        else:
            settings[snake(written)] = value
    return settings


def save_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Set each of `changes`, where None returns a setting to its default. On refusal nothing is written.

    The file is read afresh, so what a colleague has changed in the meantime stays.
    """
    wanted = {key: value for key, value in {**read_settings(path), **changes}.items() if value is not None}
    office_from(_nested(wanted), path.parent, path.name)
    exists = path.exists()
    statements = list(_statements(read_text(path).rstrip("\n") if exists else _OPENING))
    for name, value in changes.items():
        section, _, key = name.rpartition(".")
        _give_heading(statements, section, wanted)
        _set(statements, section, key, value)
    text = "\n".join(statement.text for statement in statements) + "\n"
    with replacing(path.resolve()) as draft:
        ending = "\r\n" if exists and b"\r\n" in path.read_bytes() else "\n"
        draft.write_text(text, "utf-8", newline=ending)
        if not _reads_as(draft, wanted):
            raise InputError(f"{path.name} cannot be changed safely from here. Edit it in a text editor.")
        if exists:
            shutil.copymode(path, draft)


def _reads_as(path: Path, wanted: Settings) -> bool:
    try:
        return read_settings(path) == wanted
    except InputError:
        return False


def _nested(settings: Settings) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in settings.items():
        section, _, key = name.rpartition(".")
        if not section:
            table[key] = value
        elif isinstance(table.setdefault(section, {}), dict):
            table[section][key] = value
    return table


def _statements(text: str) -> Iterator[_Statement]:
    lines, section, start = text.split("\n"), "", 0
    while start < len(lines):
        opening, end = lines[start].strip(), start + 1
        if opening.startswith("["):
            section = snake(opening.partition("]")[0])
            yield _Statement(lines[start], section, is_heading=True)
        elif not opening or opening.startswith(("#", ";", "//")):
            yield _Statement(lines[start], section)
        else:
            ends = range(end, min(len(lines), start + _LONGEST_VALUE_LINES) + 1)
            # A line that is not strict TOML, such as a bare word, is one that read_toml mends.
            end = next((end for end in ends if is_toml("\n".join(lines[start:end]))), end)
            key = opening.replace(":", "=").replace(".", "=").partition("=")[0]
            yield _Statement("\n".join(lines[start:end]), section, snake(key))
        start = end


def _give_heading(statements: list[_Statement], section: str, wanted: Settings) -> None:
    """A section written as `name = {...}` or `name.key = ...` cannot be added to, so it is written out."""
    inline = [one for one in statements if section and not one.section and one.key == section]
    for statement in inline:
        _comment_out(statement)
    for name, value in wanted.items():
        if inline and name.startswith(f"{section}."):
            _set(statements, section, name.partition(".")[2], value)


def _set(statements: list[_Statement], section: str, key: str, value: Any) -> None:
    old = next((one for one in statements if (one.section, one.key) == (section, key)), None)
    if value is None:
        if old:
            _comment_out(old)
        return
    new = _Statement(f"{key} = {_literal(value)}", section, key)
    if old is None:
        statements.insert(_end_of(statements, section), new)
    elif (comment := _comment_of(old.text)) is not None:
        old.text = new.text + comment
    else:
        _comment_out(old)
        statements.insert(next(n for n, one in enumerate(statements, 1) if one is old), new)


def _end_of(statements: list[_Statement], section: str) -> int:
    """Where a new setting goes: after the section's last, so that the next heading keeps its comments."""
    own = [n for n, one in enumerate(statements, 1) if one.section == section and (one.key or one.is_heading)]
    if own:
        return own[-1]
    if section:
        statements += [_Statement("", section), _Statement(f"[{section}]", section, is_heading=True)]
        return len(statements)
    return next(
        (n for n, one in enumerate(statements) if one.is_heading or not one.text.strip()), len(statements)
    )


def _comment_of(text: str) -> str | None:
    """The comment after a setting, or None where its comments cannot be told from its value."""
    if "#" not in text:
        return ""
    if "\n" in text:
        return None
    for place in (n for n, character in enumerate(text) if character == "#"):
        if is_toml(text[:place]):
            return text[len(text[:place].rstrip()) :]
    return "" if is_toml(text) else None


def _comment_out(statement: _Statement) -> None:
    statement.text, statement.key = "\n".join(f"# {line}" for line in statement.text.split("\n")), ""


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    if _NEEDS_ESCAPING.search(value) and "'" not in value and value.isprintable():
        return f"'{value}'"
    # Only the long form of an escape is sure not to be read back as part of a Windows path.
    return '"' + _NEEDS_ESCAPING.sub(lambda found: f"\\u{ord(found[0]):04x}", value) + '"'
