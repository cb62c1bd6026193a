"""Changing settings in an office file, and leaving every other line as its author wrote it."""

import shutil
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Comment, Item, Table, Whitespace

from ..base.atomic import stage_file
from ..base.errors import InputError
from ..base.ownership import always_ours
from ..base.parsing import snake_case
from ..base.text import read_text, read_toml, to_strict_toml
from .settings import FREE_TEXT_KEYS, parse_office

Settings = dict[str, Any]  # by "key" or "section.key", as written: a relative path stays relative
_TomlTable = MutableMapping[str, Any]  # tomlkit's document, or any kind of table in it

_FIRST_LINE = "# Office settings for Stormwater Plan Review. Paths start from this file's folder."


def read_settings(path: Path) -> Settings:
    """The settings that the file states. A file that is not there yet states none."""
    settings: Settings = {}
    for written, value in (read_toml(path, free_text=FREE_TEXT_KEYS) if path.exists() else {}).items():
        if isinstance(value, Mapping):
            settings |= {f"{snake_case(written)}.{snake_case(key)}": inner for key, inner in value.items()}
        else:
            settings[snake_case(written)] = value
    return settings


def save_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Set each of `changes`, where None returns a setting to its default. On refusal nothing is written.

    The file is read afresh, so what a colleague has changed in the meantime stays.
    """
    wanted = {key: value for key, value in {**read_settings(path), **changes}.items() if value is not None}
    parse_office(_nest_by_section(wanted), path.parent, path.name)
    exists = path.exists()
    typed = (read_text(path).rstrip("\n") if exists else _FIRST_LINE).split("\n")
    try:
        text = _apply_changes(typed, changes, path.name)
    except TOMLKitError as error:
        raise _cannot_edit_error(path) from error
    with stage_file(path.resolve(), always_ours) as draft:
        ending = "\r\n" if exists and b"\r\n" in path.read_bytes() else "\n"
        draft.write_text(text, "utf-8", newline=ending)
        if not _reads_as(draft, wanted):
            raise _cannot_edit_error(path)
        if exists:
            shutil.copymode(path, draft)


def save_form(path: Path, title: str, fields_by_fact: Mapping[str, str | Sequence[str]]) -> None:
    """Record which fields of a fillable form state which facts. A form of the same title is replaced."""
    if not snake_case(title):
        raise InputError("The form has no name. Give it one, such as Stormwater application.")
    facts = {key: names if isinstance(names, str) else list(names) for key, names in fields_by_fact.items()}
    earlier = read_settings(path).get(key := f"forms.{snake_case(title)}", {})
    save_settings(path, {key: {**earlier, "title": title, "facts": facts}})


def _cannot_edit_error(path: Path) -> InputError:
    return InputError(f"{path.name} cannot be changed safely from here. Edit it in a text editor.")


def _reads_as(path: Path, wanted: Settings) -> bool:
    try:
        return read_settings(path) == wanted
    except InputError:
        return False


def _nest_by_section(settings: Settings) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in settings.items():
        section, _, key = name.rpartition(".")
        if not section:
            table[key] = value
        elif isinstance(table.setdefault(section, {}), dict):
            table[section][key] = value
    return table


def _apply_changes(typed: list[str], changes: Mapping[str, Any], name: str) -> str:
    """The file's text with the changes made.

    A line that is not strict TOML is corrected for tomlkit, and put back as typed if it did not change.
    """
    strict = to_strict_toml(typed, name, FREE_TEXT_KEYS)
    document = tomlkit.parse("\n".join(strict) + "\n")
    _tie_comments_to_headings(document)
    for setting, value in changes.items():
        section, _, key = setting.rpartition(".")
        table: _TomlTable = document
        if section:
            if value is None and _spelling(document, section) not in document:
                continue
            new = tomlkit.table(is_super_table=isinstance(value, Mapping))
            table = document.setdefault(_spelling(document, section), new)
        key = _spelling(table, key)
        (_set_section if isinstance(value or table.get(key), Mapping) else _set_value)(table, key, value)
    as_typed = {
        strict_line: line for strict_line, line in zip(strict, typed, strict=True) if strict_line.strip()
    }
    return "\n".join(as_typed.get(line, line) for line in tomlkit.dumps(document).split("\n"))


def _tie_comments_to_headings(document: tomlkit.TOMLDocument) -> None:
    """Keep the comments above a heading with it when a setting is added before them.

    tomlkit counts them to the section before, and puts new settings after all but white space.
    """
    body, end = document.body, None
    for place, (_, table) in enumerate(document.body):
        if isinstance(table, Table) and not table.is_super_table():
            for index in reversed(range(place if end is None else end)):
                if not isinstance(item := body[index][1], Comment | Whitespace):
                    break
                body[index] = (None, Whitespace(item.as_string()))
            body, end = table.value.body, len(table.value.body)


def _spelling(table: Mapping[str, Any], key: str) -> str:
    """The key as the table spells it."""
    return next((written for written in table if snake_case(written) == key), key)


def _set_section(parent: _TomlTable, key: str, values: Mapping[str, Any] | None) -> None:
    """Set or remove a nested section, such as [sources.parcels], keeping its unchanged lines."""
    if values is None or not isinstance(parent.get(key), Mapping):
        parent.pop(key, None)
    if values is None:
        return
    if key not in parent:
        parent[key] = tomlkit.table()
    section = parent[key]
    for removed in [inner for inner in section if inner not in values]:
        del section[removed]
    for inner, value in values.items():
        if section.get(inner) != value:
            section[inner] = _to_toml_item(value)


def _set_value(table: _TomlTable, key: str, value: Any) -> None:
    """Set one key. What is cleared, or has comments among its lines, stays in the file as a comment."""
    old = _laid_out_items(table).get(key)
    if old is None:
        if value is None:
            table.pop(key, None)
        else:
            table[key] = _to_toml_item(value)
        return
    written = old.as_string()
    if value is None and "\n" not in written:
        old.trivia.indent = "# "
        return
    table[key] = _to_toml_item("" if value is None else value)
    if "\n" in written and (value is None or "#" in written):
        as_comment = "".join(f"# {line}\n" for line in f"{key} = {written}".split("\n"))
        _laid_out_items(table)[key].trivia.indent = f"{as_comment}# " if value is None else as_comment


def _laid_out_items(table: _TomlTable) -> dict[str, Item]:
    """A table's items with their layout. A section in braces, or whose keys are scattered, shows none."""
    container = table.value if isinstance(table, Table) else table
    return {key.key: item for key, item in getattr(container, "body", ()) if key}


def _to_toml_item(value: Any) -> Any:
    """A value for tomlkit. A backslash goes in single quotes, so that it is read back as written."""
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)
    if isinstance(value, Mapping):
        (braced := tomlkit.inline_table()).update(value)
        return braced
    return value
