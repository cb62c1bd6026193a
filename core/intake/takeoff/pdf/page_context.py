"""A page's streams, parsed a piece at a time, and the limits that bound the time and memory they take."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from pypdf import PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import ContentStream, DecodedStreamObject, StreamObject

from ....base.errors import InputError
from ....base.progress import Progress
from ....model.takeoff import XY
from .graphics import Clip, PageGraphics, Style, Subpath
from .objects import DAMAGE_ERRORS, Operation, pdf_list
from .visibility import layers_off

Piece = list[Operation]

UNREADABLE = b"UNREADABLE"  # stands for a stretch that cannot be parsed
_PIECE_BYTES = 4096
# Between two steps of a path, which no lettering or picture looks like.
_BETWEEN_STEPS = re.compile(
    rb"\d [-.\d]{1,20} (?:[mlc]|re(?:\s+[fSB])?)\s+(?=[-.\d]{1,20} [-.\d]{1,20} (?:[mlc]\s|[-.\d]{1,20} ))"
    rb"|\nET\r?\n"
)
_ONLY_PATHS = re.compile(rb"(?:[-.\d]{1,30}+\s++|[a-zA-Z]{1,3}+\*?+\s++|\s++)*+")
MAX_OPERATORS = 5_000_000  # on one page, with each form counted as often as it is drawn
MAX_LINES = 700_000  # short ones, or whatever else takes as much memory
LINE_BYTES, LINE_POINT_BYTES, _AREA_BYTES, _AREA_POINT_BYTES = 600, 130, 1_500, 250
_CACHED_FORM_BYTES = 2_000_000  # in all; a parsed form takes 20 times its size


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
        after_half = piece.find(b"\n", len(piece) // 2, -1)
        if (middle := after_half if after_half >= 0 else piece.rfind(b"\n", 0, -1)) < 0:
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


class PageContext:
    """What a page's streams share: the result so far, the caches and the counts toward the limits."""

    def __init__(self, label: str, pdf: PdfReader, progress: Progress) -> None:
        self.label, self.pdf, self._progress = label, pdf, progress
        self.painted = PageGraphics()
        self.operators = self.memory_bytes = self._cached_bytes = 0
        self.styles: dict[Style, Style] = {}
        self._share = 0.0
        self._forms: dict[int, list[list[Operation]]] = {}
        self._clips: dict[tuple[Clip, tuple[tuple[XY, ...], ...], bool], Clip] = {}
        self.layers_off = layers_off(pdf.root_object)

    def report_progress(self, share: float | None = None) -> None:
        """Report progress, and refuse a page that is over the limits."""
        self._share = share or self._share
        self._progress.step(self._share, f"Reading {self.label}")
        most_bytes = MAX_LINES * (LINE_BYTES + 2 * LINE_POINT_BYTES)
        if self.operators > MAX_OPERATORS or self.memory_bytes > most_bytes:
            raise InputError(
                f"{self.label} is over the limit of {MAX_OPERATORS:,} drawing operations or about "
                f"{MAX_LINES:,} lines. Ask for a print without its densest hatching, or a scan of it."
            )

    @contextmanager
    def counting_defect(self) -> Iterator[None]:
        """Go on past a damaged part, as a viewer does, and count it."""
        try:
            yield
        except LimitReachedError:
            raise
        except DAMAGE_ERRORS:
            self.painted.defects += 1

    def stream_data(self, stream: StreamObject) -> bytes:
        """As much of a stream as can be unpacked. pypdf gives up on a damaged one without a word."""
        content = b""
        with self.counting_defect():
            content = bytes(stream.get_data())
            if not content and len(stream._data) > 32:
                raise ValueError("it cannot be unpacked")
            if pdf_list(stream, "/Filter") == ["/FlateDecode"] and content:
                zlib.decompress(stream._data.lstrip()[2:], -zlib.MAX_WBITS)  # its checksum is often wrong
        return content

    def operations_of(self, form: StreamObject) -> Iterable[list[Operation]]:
        if id(form) not in self._forms:
            content = self.stream_data(form)
            pieces = parse_operations(content, self.pdf, lambda _: self.report_progress())
            if self._cached_bytes + len(content) > _CACHED_FORM_BYTES:
                return pieces
            self._forms[id(form)] = list(pieces)
            self._cached_bytes += len(content)
        return self._forms[id(form)]

    def count_area(self, path: list[Subpath]) -> None:
        self.memory_bytes += _AREA_BYTES + _AREA_POINT_BYTES * sum(map(len, path))

    def intersect_clip(self, clip: Clip, path: list[Subpath], is_even_odd: bool) -> Clip:
        """The clip that a path leaves within another. It is cached, as CAD sets one anew every few lines."""
        key = (clip, tuple(map(tuple, path)), is_even_odd)
        if key not in self._clips:
            self.count_area(path)
            self._clips[key] = Clip(clip.shape, path, is_even_odd)
        return self._clips[key]
