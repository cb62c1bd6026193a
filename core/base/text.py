"""Text and TOML files as people save and type them."""

import json
import re
import tomllib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .parsing import snake_case

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_TEXT_BYTES = 20_000_000
MAX_TOML_BYTES = 1_000_000
_MAX_REPAIRED_LINES = 200
_CURLY_DOUBLES = str.maketrans("\u201c\u201d\u201e", '"""')
_CURLY_QUOTES = _CURLY_DOUBLES | str.maketrans("\u2018\u2019", "''")
_ODD_SPACES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_SETTING = re.compile(r"\s*(?P<key>[\w .()-]+)[=:]\s*(?P<value>.*)")
# "C:\new\trout.gpkg" is valid TOML, but not for what its writer meant.
_WINDOWS_PATH = re.compile(
    r"""([^#"']*=\s*)"((?:[A-Za-z]:|\.{0,2}|[\w -]+(?=[^"]*\.\w{3,4}"))\\[^"]*)"([ \t]*(?:#.*)?)"""
)
_NUMERAL = re.compile(r"(?P<typed>[-+]?\d[\w.+-]*)(?P<comment>\s*(#.*)?)")
_COMMENT = re.compile(r"(^|\s+)#(\s.*|$)")
_MAY_BE_A_NUMBER_SIGN = re.compile(r"^#\s+\d|\S #\s+\S")


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES, name: str = "") -> str:
    """A file's text in whichever usual encoding it has, with every line ending as a newline."""
    name = name or path.name
    try:
        with path.open("rb") as file:
            content = file.read(min(max_bytes, path.stat().st_size or max_bytes) + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    if len(content) > max_bytes:
        raise InputError(
            f"{name} is larger than the limit of {max_bytes / 1e6:g} MB. Check that it is the right file."
        )
    text = str(detect_text(content, name)).rstrip("\x1a\0")
    if "\0" in text or text.startswith("{\\rtf"):
        raise InputError(f"{name} is not plain text. Save it as plain text (UTF-8) and try again.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def detect_text(content: bytes, name: str, code_pages: Sequence[str] = ("cp1252",)) -> "CharsetMatch":
    """Bytes read as UTF-8, UTF-16 or one of `code_pages`. A refusal calls them `name`."""
    from charset_normalizer import from_bytes

    # Given one byte to judge by, it takes the first encoding that fits. Given more, it garbles a "TM" sign.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", *code_pages],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return match


def read_toml(path: Path, name: str = "", free_text: Collection[str] = ()) -> dict[str, Any]:
    """A TOML file's table. A value that TOML rejects (Yes, 1,200, 3/4/2025) arrives as the text typed.

    `free_text` holds the keys that take any words, so that no later check would catch a misreading.
    """
    name = name or path.name
    typed = read_text(path, MAX_TOML_BYTES, name).split("\n")
    return tomllib.loads("\n".join(to_strict_toml(typed, name, free_text)) + "\n")


def to_strict_toml(typed: list[str], name: str, free_text: Collection[str]) -> list[str]:
    """Line for line, the valid TOML that says what was typed."""
    is_free = [_key_of(line) in free_text for line in typed]
    lines = [
        _with_numeral_as_typed(line) if free else _with_literal_path(line)
        for line, free in zip(typed, is_free, strict=True)
    ]
    for _ in range(_MAX_REPAIRED_LINES):
        try:
            tomllib.loads("\n".join(lines) + "\n")
        except tomllib.TOMLDecodeError as error:
            place = re.search(r" \(at line (\d+), .*", str(error))
            index = min(int(place[1]), len(lines)) - 1 if place else _first_open_line(lines)
            where = f"{name}, line {index + 1}"
            if is_free[index]:
                _refuse_number_sign(lines[index], where)
            repaired = _repair_line(_with_literal_path(lines[index]))
            if repaired == lines[index]:
                remedy = 'Write it as key = "value", and close every quote and bracket.'
                if re.search("overwrite|twice", str(error)):
                    remedy = "This key or section is given twice. Keep one."
                raise InputError(f"{where}: cannot read `{typed[index].strip()[:80]}`. {remedy}") from error
            lines[index] = repaired
        except (RecursionError, ValueError) as error:
            raise InputError(f"{name} nests too deeply or has too long a number. Simplify it.") from error
        else:
            return lines
    raise InputError(f'{name} is not a TOML file. Write each line as key = "value".')


def _key_of(line: str) -> str:
    setting = _SETTING.match(line.translate(_ODD_SPACES).replace("\t", " "))
    return snake_case(setting["key"].rpartition(".")[2]) if setting else ""


def _with_literal_path(line: str) -> str:
    """The line with a double-quoted Windows path's backslashes kept as they were typed."""
    if "\\" not in line or not (match := _WINDOWS_PATH.fullmatch(line)):
        return line
    key, path, comment = match.groups()
    is_escaped = "\\" not in path.replace("\\\\", "") or re.search(r"\\u[0-9a-fA-F]{4}", path)
    return line if is_escaped else key + _toml_string(path) + comment


def _with_numeral_as_typed(line: str) -> str:
    """The line with a bare numeral quoted.

    As numbers, the permits 24.10 and 2024_017 would become 24.1 and 2024017.
    """
    key, equals, value = line.partition("=")
    numeral = _NUMERAL.fullmatch(value.strip())
    if not numeral or numeral["typed"].isdigit() or not _is_toml(f"key = {value}"):
        return line
    return f"{key}{equals} {_toml_string(numeral['typed'])}{numeral['comment']}"


def _refuse_number_sign(line: str, where: str) -> None:
    setting = _SETTING.match(line.translate(_ODD_SPACES))
    value = setting["value"].strip() if setting else ""
    is_bare = not value.translate(_CURLY_QUOTES).startswith(('"', "'", "[", "{"))
    if setting and is_bare and _MAY_BE_A_NUMBER_SIGN.search(value) and not _is_toml(f"key = {value}"):
        key = setting["key"].strip()
        raise InputError(
            f"{where}: the # in {key} could be part of it or could start a comment. Put the value in "
            f"quotes, as in {key} = {_toml_string(value[:80])}."
        )


def _first_open_line(lines: list[str]) -> int:
    """The index of the line that probably began a fault which shows only at the end of the file."""
    return next((index for index, line in enumerate(lines) if not _is_toml(line)), len(lines) - 1)


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _repair_line(line: str) -> str:
    """The line as TOML, where it has one plain meaning; else as it is."""
    if _is_toml(line):
        return line
    plain = line.translate(_ODD_SPACES).strip()
    if plain.startswith((";", "//")):
        return f"# {plain}" if plain.isprintable() else ""
    if _is_toml(plain):
        return plain
    pair = re.fullmatch(r"([\w .()-]+)[=:](.*)", plain.replace("\t", " "))
    if not pair:
        straight = _straighten_quotes(plain)
        return straight if straight != plain else line
    key = pair[1].strip() if _is_toml(f"{pair[1]} = 0") else _toml_string(pair[1].strip())
    value = _repair_value(pair[2].strip())
    return line if value is None else f"{key} = {value}"


def _straighten_quotes(text: str) -> str:
    """The text with straight quotes. Between double quotes, a curly apostrophe is part of the words."""
    doubles = text.translate(_CURLY_DOUBLES)
    return doubles if '"' in doubles else text.translate(_CURLY_QUOTES)


def _repair_value(value: str) -> str | None:
    """A typed value as TOML, with its comment if it has one, or None where its meaning is not plain."""
    if _is_toml(f"key = {value}"):
        return value
    for pattern in (
        r"[\"\u201c\u201d\u201e]([^\"\u201c\u201d]*)[\"\u201c\u201d][,;]?(\s*(#.*)?)",
        r"['\u2018\u2019](.*?)['\u2018\u2019][,;]?(\s*(#.*)?)",
    ):
        if quoted := re.fullmatch(pattern, value):
            return _toml_string(quoted[1]) + quoted[2]
    for straight in (_straighten_quotes(value), value.translate(_CURLY_QUOTES)):
        if _is_toml(f"key = {straight}"):
            return straight
    comment = found[0] if (found := _COMMENT.search(value)) else ""
    bare = value.removesuffix(comment).strip().rstrip(",;")
    if listed := re.fullmatch(r"\[([A-Za-z_][\w ,-]*)\]", bare):
        return json.dumps([item.strip() for item in listed[1].split(",") if item.strip()]) + comment
    if straight.startswith(('"', "'", "[", "{")) or "=" in bare or '"' in straight:
        return None
    return (bare.lower() if bare.lower() in ("true", "false") else _toml_string(bare)) + comment
