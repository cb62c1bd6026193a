"""Text and TOML files as people save and type them."""

import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from .errors import InputError

MOST_TEXT_BYTES = 20_000_000
MOST_TOML_BYTES = 1_000_000
_MOST_MENDED_LINES = 200
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')
_ODD_SPACES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_LINE_END = re.compile(r"(?m)[ \t]*(#.*)?$")
# "C:\new\trout.gpkg" is valid TOML, but not for what its writer meant.
_WINDOWS_PATH = re.compile(
    r'''(?m)^([^#"'\n]*=\s*)"((?:[A-Za-z]:|\.{0,2}|[\w -]+(?=[^"\n]*\.\w{3,4}"))\\[^"\n]*)"'''
)


def read_text(path: Path, most_bytes: int = MOST_TEXT_BYTES, name: str = "") -> str:
    """A file's text in whichever usual encoding it has, with every line ending as a newline."""
    name = name or path.name
    try:
        with path.open("rb") as file:
            content = file.read(min(most_bytes, path.stat().st_size or most_bytes) + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    if len(content) > most_bytes:
        raise InputError(
            f"{name} is larger than the limit of {most_bytes / 1e6:g} MB. Check that it is the right file."
        )
    text = decode(content).rstrip("\x1a\0")
    if "\0" in text or text.startswith("{\\rtf"):
        raise InputError(f"{name} is not plain text. Save it as plain text (UTF-8) and try again.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, "replace")
    start = content[:200]
    for half, encoding in ((start[1::2], "utf-16-le"), (start[0::2], "utf-16-be")):
        if half.count(0) > 0.8 * len(half):
            return content.decode(encoding, "replace")
    try:
        return content.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


def read_toml(path: Path, name: str = "") -> dict[str, Any]:
    """A TOML file's table. A value that TOML rejects (Yes, 1,200, 3/4/2025) arrives as the text typed."""
    name = name or path.name
    lines = _WINDOWS_PATH.sub(_literal_path, read_text(path, MOST_TOML_BYTES, name)).split("\n")
    typed = list(lines)
    for _ in range(_MOST_MENDED_LINES):
        try:
            return tomllib.loads("\n".join(lines) + "\n")
        except tomllib.TOMLDecodeError as error:
            place = re.search(r" \(at line (\d+), .*", str(error))
            index = min(int(place[1]), len(lines)) - 1 if place else _first_open_line(lines)
            mended = _mended(lines[index])
            if mended == lines[index]:
                raise InputError(_explained(name, index, typed[index], str(error))) from error
            lines[index] = mended
        except (RecursionError, ValueError) as error:
            raise InputError(f"{name} nests too deeply or has too long a number. Simplify it.") from error
    raise InputError(f'{name} is not a TOML file. Write each line as key = "value".')


def _literal_path(match: re.Match[str]) -> str:
    path = match[2]
    if not _LINE_END.match(match.string, match.end()):
        return match[0]  # it stopped at an escaped quote
    is_escaped = "\\" not in path.replace("\\\\", "") or re.search(r"\\u[0-9a-fA-F]{4}", path)
    return match[0] if is_escaped else match[1] + _quoted(path)


def _first_open_line(lines: list[str]) -> int:
    """For a fault that shows only at the end of the file, the line that probably began it."""
    return next((index for index, line in enumerate(lines) if not is_toml(line)), len(lines) - 1)


def is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _mended(line: str) -> str:
    """The line as TOML, where it has one plain meaning; else as it is."""
    if is_toml(line):
        return line
    plain = line.translate(_ODD_SPACES).strip()
    if plain.startswith((";", "//")):
        return ""
    if is_toml(plain):
        return plain
    pair = re.fullmatch(r"([\w .()-]+)[=:](.*)", plain.replace("\t", " "))
    if not pair:
        straight = plain.translate(_CURLY_QUOTES)
        return straight if straight != plain else line
    key = pair[1].strip() if is_toml(f"{pair[1]} = 0") else _quoted(pair[1].strip())
    value = _mended_value(pair[2].strip())
    return line if value is None else f"{key} = {value}"


def _mended_value(value: str) -> str | None:
    if is_toml(f"key = {value}"):
        return value
    if quoted := re.fullmatch(
        r"[\"\u201c\u201d\u201e]([^\"\u201c\u201d]*)[\"\u201c\u201d][,;]?\s*(#.*)?", value
    ):
        return _quoted(quoted[1])
    if quoted := re.fullmatch(r"['\u2018\u2019](.*?)['\u2018\u2019][,;]?\s*(#.*)?", value):
        return _quoted(quoted[1])
    straight = value.translate(_CURLY_QUOTES)
    if is_toml(f"key = {straight}"):
        return straight
    bare = re.sub(r"(^|\s)#(\s.*|$)", "", value).strip().rstrip(",;")
    if listed := re.fullmatch(r"\[([A-Za-z_][\w ,-]*)\]", bare):
        return json.dumps([item.strip() for item in listed[1].split(",") if item.strip()])
    if straight.startswith(('"', "'", "[", "{")) or "=" in bare or '"' in straight:
        return None
    return bare.lower() if bare.lower() in ("true", "false") else _quoted(bare)


def _explained(name: str, index: int, line: str, fault: str) -> str:
    if "overwrite" in fault or "twice" in fault:
        remedy = "This key or section is given twice. Keep one."
    else:
        remedy = 'Write it as key = "value", and close every quote and bracket.'
    return f"{name}, line {index + 1}: cannot read `{line.strip()[:80]}`. {remedy}"
