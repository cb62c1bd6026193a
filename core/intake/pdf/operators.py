"""A content stream's operators, a piece at a time, so that reading can be followed and cancelled."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pypdf.generic import ContentStream, DecodedStreamObject

Operation = tuple[Any, bytes]  # its operands, then its name

_PIECE_BYTES = 4096
# Between two steps of a path, which no lettering or picture looks like.
_BETWEEN_STEPS = re.compile(
    rb"\d [-.\d]{1,20} [mlc]\s+(?=[-.\d]{1,20} [-.\d]{1,20} (?:[mlc]\s|[-.\d]{1,20} ))"
)
_ONLY_PATHS = re.compile(rb"(?:[-.\d]++\s++|[a-zA-Z]{1,3}+\*?+\s++|\s++)*+")


def operations(content: bytes, pdf: Any, reached: Callable[[int], None]) -> Iterator[list[Operation]]:
    """`reached` is told how many bytes are done."""
    start = 0
    while start < len(content):
        reached(start)
        cut = _BETWEEN_STEPS.search(content, start + _PIECE_BYTES)
        piece = content[start : cut.end() if cut else None]
        start += len(piece)
        yield _split(piece) or _parsed(piece, pdf)


def _parsed(piece: bytes, pdf: Any) -> list[Operation]:
    stream = DecodedStreamObject()
    stream.set_data(piece + b"\n")
    return ContentStream(stream, pdf, "bytes").operations


def _split(piece: bytes) -> list[Operation]:
    """Most of a CAD sheet is bare numbers and operators, which this reads ten times as fast as pypdf."""
    if not _ONLY_PATHS.fullmatch(piece):
        return []
    found: list[Operation] = []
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
