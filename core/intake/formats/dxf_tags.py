"""A DXF file cut into its records, each left as text until it is needed."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...base.text import decode

Tag = tuple[int, str]

_BINARY_MARK = b"AutoCAD Binary DXF\r\n\x1a\0"
# A value of 0 is followed by a group code, so a 0 before a word can only open a record.
_RECORD_START = re.compile(r"\n[ \t]*0[ \t]*\n(?=[ \t]*3?[A-Za-z])")
_LAYER = re.compile(r"(?:[^\n]*\n[^\n]*\n)*?[ \t]*8[ \t]*\n([^\n]*)")
_BINARY_LAYOUTS = {
    "<d": ((10, 59), (110, 149), (210, 239), (460, 469), (1010, 1059)),
    "<h": ((60, 79), (170, 179), (270, 289), (370, 389), (400, 409), (1060, 1070)),
    "<i": ((90, 99), (420, 429), (440, 459), (1071, 1071)),
    "<q": ((160, 169),),
    "<b": ((290, 299),),
}
_LAYOUT_OF = {
    code: struct.Struct(layout)
    for layout, ranges in _BINARY_LAYOUTS.items()
    for first, last in ranges
    for code in range(first, last + 1)
}


@dataclass(eq=False)
class Record:
    kind: str
    body: str
    vertices: list["Record"] = field(default_factory=list)  # of an old-style POLYLINE

    def tags(self) -> list[Tag]:
        lines = self.body.split("\n")
        return list(zip(map(int, lines[0::2]), map(str.strip, lines[1::2]), strict=False))

    def values(self) -> dict[int, str]:
        """The first value under each group code."""
        return dict(reversed(self.tags()))

    @cached_property
    def layer(self) -> str:
        found = _LAYER.match(self.body)
        return unescaped(found[1].strip()) if found else "0"


def unescaped(name: str) -> str:
    return re.sub(r"\\U\+(?![dD][89a-fA-F])([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), name)


def records_of(content: bytes) -> Iterator[Record]:
    """Raises ValueError or struct.error for what is not a DXF."""
    text = "".join(_binary_as_text(content)) if content.startswith(_BINARY_MARK) else decode(content)
    text = "\n" + text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    start = None
    for mark in _RECORD_START.finditer(text):
        if start is not None:
            yield _record(text[start : mark.start()])
        start = mark.end()
    if start is not None:
        yield _record(text[start:])


def _record(text: str) -> Record:
    kind, _, body = text.partition("\n")
    return Record(kind.strip(" \t\x1a").upper(), body)


def _binary_as_text(content: bytes) -> Iterator[str]:
    at = len(_BINARY_MARK)
    has_short_codes = content[at + 1 : at + 2] != b"\0"  # before release 13
    while at < len(content):
        if has_short_codes and content[at] != 255:
            code, at = content[at], at + 1
        else:
            at += has_short_codes
            code, at = struct.unpack_from("<H", content, at)[0], at + 2
        if layout := _LAYOUT_OF.get(code):
            value, at = repr(layout.unpack_from(content, at)[0]), at + layout.size
        elif 310 <= code <= 319 or code == 1004:
            value, at = "", at + 1 + struct.unpack_from("B", content, at)[0]
        else:
            end = content.index(b"\0", at)
            value, at = " ".join(decode(content[at:end]).splitlines()), end + 1
        yield f"{code}\n{value}\n"
