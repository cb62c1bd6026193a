"""A content stream's operators, a piece at a time, so that reading can be followed and canceled."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ContentStream, DecodedStreamObject

from .objects import DAMAGE_ERRORS

Operands = Any  # numbers, names, strings or arrays, as each operator takes
Operation = tuple[Operands, bytes]  # its operands, then its name
Piece = list[Operation]

UNREADABLE = b"UNREADABLE"  # stands for a stretch that cannot be parsed
_PIECE_BYTES = 4096
# Between two steps of a path, which no lettering or picture looks like.
_BETWEEN_STEPS = re.compile(
    rb"\d [-.\d]{1,20} (?:[mlc]|re(?:\s+[fSB])?)\s+(?=[-.\d]{1,20} [-.\d]{1,20} (?:[mlc]\s|[-.\d]{1,20} ))"
    rb"|\nET\r?\n"
)
_ONLY_PATHS = re.compile(rb"(?:[-.\d]{1,30}+\s++|[a-zA-Z]{1,3}+\*?+\s++|\s++)*+")


def parse_operations(content: bytes, pdf: PdfReader, reached: Callable[[int], None]) -> Iterator[Piece]:
    """Parse a content stream, a piece at a time. `reached` is told how many bytes are done."""
    start = 0
    while start < len(content):
        reached(start)
        cut = _BETWEEN_STEPS.search(content, start + _PIECE_BYTES)
        piece = content[start : cut.end() if cut else None]
        start += len(piece)
        yield _parse_paths(piece) or _parse_with_pypdf(piece, pdf)


def _parse_with_pypdf(piece: bytes, pdf: PdfReader) -> Piece:
    stream = DecodedStreamObject()
    stream.set_data(piece + b"\n")
    try:
        return ContentStream(stream, pdf, "bytes").operations
    except DAMAGE_ERRORS:  # keep the lines before and after the fault
        if (middle := piece.find(b"\n", len(piece) // 2, -1)) < 0 and (
            middle := piece.rfind(b"\n", 0, -1)
        ) < 0:
            return [([], UNREADABLE)]
        return _parse_with_pypdf(piece[:middle], pdf) + _parse_with_pypdf(piece[middle + 1 :], pdf)


def _parse_paths(piece: bytes) -> Piece:
    """Parse a piece of only numbers and operators, as most of a CAD sheet is, ten times as fast as pypdf."""
    if not _ONLY_PATHS.fullmatch(piece):
        return []
    found: Piece = []
    operands: list[float] = []
    try:
        for word in piece.split():
            if word < b"A":
                operands.append(float(word))
            else:
                found.append((operands, word))
                operands = []
    except ValueError:
        return []
    return found
