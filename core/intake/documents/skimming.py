"""A page's lines of text and their sizes, found without reading its drawing.

That takes a hundredth of the time that a takeoff needs, and is exact enough to tell what a page is.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pypdf._cmap import get_encoding

from ..takeoff.pdf.document import pdf_rectangle, pdf_value

_NUMBER = rb"[-+]?[\d.]{1,20}+"
_STRING = rb"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*+\))*+\)|<[\da-fA-F\s]*+>"
_RUN = re.compile(rb"%b|-[2-9]\d\d|-\d{4}" % _STRING, re.DOTALL)  # a string, or a gap as wide as a space
_STEP = re.compile(
    rb"(/[^\s/]++)\s++(%b)\s++Tf|((?:%b\s++){6})Tm|((?:%b\s++){2})T[dD]|(T\*)"
    rb"|(%b|\[(?:%b|[-+\d.\s]++)*+\])\s*+(T[jJ]|')" % (_NUMBER, _NUMBER, _NUMBER, _STRING, _STRING),
    re.DOTALL,
)
_TRANSFORM = re.compile(rb"(?s).*(?:\bQ\b|(?<![-+\d.])(%b)\s(%b)(?:\s%b){4}\scm)" % ((_NUMBER,) * 3))
_BLOCK_START, _BLOCK_END = re.compile(rb"(?<![!-~])BT[\s/]"), re.compile(rb"\sET\s")
_BYTES_A_BLOCK = 5_000  # of drawing, that take as long to search as one block of text takes to read
_MAX_BLOCKS, _MAX_BLOCK_BYTES, _MAX_FORMS = 20_000, 500_000, 20
_Decode = Callable[[bytes], str]


@dataclass
class Line:
    text: str
    size: float
    start: complex = 0j
    block: int = 0  # lines of one size that stand just under each other share it


@dataclass
class Skimmer:
    """Reads the pages of one PDF, which share their fonts."""

    bytes_read: int = 0
    drawn_bytes: int = 0  # on the last page
    _decoders: dict[object, _Decode] = field(default_factory=dict)

    def lines(self, page: Any) -> list[Line]:
        contents = pdf_value(page, "/Contents", [])
        streams = [part.get_object() for part in contents] if isinstance(contents, list) else [contents]
        data = b"\n".join(stream.get_data() for stream in streams)
        self.drawn_bytes = len(data)
        lines = _join(self._pieces(data, pdf_value(page, "/Resources"), [_MAX_FORMS]))
        # AutoCAD repeats each piece of stroked lettering as a comment over it.
        for note in (each.get_object() for each in pdf_value(page, "/Annots", ())):
            if pdf_value(note, "/T") == "AutoCAD SHX Text" and (words := pdf_value(note, "/Contents")):
                left, bottom, right, top = pdf_rectangle(note["/Rect"])
                lines.append(Line(str(words), min(right - left, top - bottom), block=len(lines)))
        return [
            Line(text, line.size, block=line.block)
            for line in lines
            if (text := " ".join(line.text.split()).lstrip("- "))
        ]

    def _pieces(
        self, data: bytes, resources: Any, forms_left: list[int]
    ) -> Iterator[tuple[str, complex, complex]]:
        """Each run of letters, where it starts, and its em along its baseline."""
        self.bytes_read += len(data)
        fonts, end, size, scale = pdf_value(resources, "/Font"), 0, 1.0, 1.0
        decoder = cache(lambda name: self._decoder(pdf_value(fonts, name.decode("latin-1"))))
        decode = decoder(b"")
        for _ in range(_MAX_BLOCKS if fonts else 0):
            if (start := _find_block(data, end)) < 0:
                break
            self.bytes_read += _BYTES_A_BLOCK
            if moved := _TRANSFORM.match(data, max(end, start - 120), start):
                scale = abs(complex(float(moved[1]), float(moved[2]))) if moved[1] else 1.0
            close = _BLOCK_END.search(data, start, start + _MAX_BLOCK_BYTES)
            end, origin, axis = close.end() - 1 if close else start + _MAX_BLOCK_BYTES, 0j, 1 + 0j
            for font, points, matrix, step, next_line, shown, how in _STEP.findall(data, start, end):
                if font:
                    decode, size = decoder(font), abs(float(points))
                elif matrix:
                    a, b, _c, _d, e, f = map(float, matrix.split())
                    origin, axis = complex(e, f), complex(a, b)
                elif step:
                    origin += axis * complex(*map(float, step.split()))
                elif next_line or how == b"'":
                    origin -= 1.2j * size * axis
                if shown and (em := size * axis * scale):
                    runs = (" " if run[:1] == b"-" else decode(_unquote(run)) for run in _RUN.findall(shown))
                    yield "".join(runs), origin * scale, em
        for reference in pdf_value(resources, "/XObject", {}).values():
            if forms_left[0] > 0:
                forms_left[0] -= 1
                if pdf_value(form := reference.get_object(), "/Subtype") == "/Form":
                    yield from self._pieces(form.get_data(), pdf_value(form, "/Resources"), forms_left)

    def _decoder(self, font: Any) -> _Decode:
        key = getattr(getattr(font, "indirect_reference", None), "idnum", None) or repr(font)
        if key not in self._decoders:
            encoding, letters = get_encoding(font) if font else ("latin-1", {})
            codec, codes = (encoding, {}) if isinstance(encoding, str) else ("latin-1", encoding)
            table = {ord(code): text for code, text in letters.items() if len(str(code)) == 1}
            table |= {byte: letters.get(code, code) for byte, code in codes.items()}
            self._decoders[key] = lambda raw: raw.decode(codec, "replace").translate(table)
        return self._decoders[key]


def _find_block(data: bytes, start: int) -> int:
    """Where the next block of text begins. Looking for one letter is far faster than looking for two."""
    while (start := data.find(b"B", start) + 1) and not _BLOCK_START.match(data, start - 1):
        pass
    return start - 1


def _unquote(string: bytes) -> bytes:
    if string[:1] == b"<":
        digits = b"".join(string[1:-1].split()).decode()
        return bytes.fromhex(digits + "0" * (len(digits) % 2))
    if b"\\" not in string:
        return string[1:-1]
    plain = re.sub(rb"(?s)\\([0-3]?[0-7]{1,2}|[nrtbf\\])|\\(.)", lambda hit: hit[2] or hit[0], string[1:-1])
    return codecs.escape_decode(plain)[0]


def _join(pieces: Iterator[tuple[str, complex, complex]]) -> list[Line]:
    lines: list[Line] = []
    last, last_start = "", 0j
    for text, start, em in pieces:
        line = lines[-1] if lines and abs(lines[-1].size / abs(em) - 1) < 0.05 else None
        step = (start - last_start) / em
        # A sheet's number, in a title block's next cell.
        is_label = len(last) > 12 and re.fullmatch(r"[A-Z]{1,2}-?\d[\d.]+", text)
        if line and abs(step.imag) < 0.3 and 0 <= step.real < 0.8 * len(last) + 1 and not is_label:
            line.text += text if len(last) == 1 or step.real < 0.55 * len(last) else f" {text}"
            last = text if step else last + text
        else:
            is_under = line and abs(step.imag) < 1.7 and abs((start - line.start) / em) < 8
            lines.append(Line(text, abs(em), start, line.block if line and is_under else len(lines)))
            last = text
        last_start = start
    return lines
