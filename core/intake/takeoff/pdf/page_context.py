"""What the reading of a page shares among its streams, and the limits that bound its time and memory."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pypdf import PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import DictionaryObject, StreamObject

from ....base.errors import InputError
from ....base.progress import Progress
from ....model.takeoff import XY
from .graphics import Clip, PageGraphics, Style, Subpath
from .objects import DAMAGE_ERRORS, pdf_list
from .operators import Operation, parse_operations
from .visibility import layers_off

MAX_OPERATORS = 5_000_000  # on one page, with each form counted as often as it is drawn
MAX_LINES = 700_000  # short ones, or whatever else takes as much memory
LINE_BYTES, LINE_POINT_BYTES, AREA_BYTES, AREA_POINT_BYTES = 600, 130, 1_500, 250
_CACHED_FORM_BYTES = 2_000_000  # in all; a parsed form takes 20 times its size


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
        self._text: dict[int, list[Operation]] = defaultdict(list)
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

    def intersect_clip(self, clip: Clip, path: list[Subpath], is_even_odd: bool) -> Clip:
        """The clip that a path leaves within another. It is cached, as CAD sets one anew every few lines."""
        key = (clip, tuple(map(tuple, path)), is_even_odd)
        if key not in self._clips:
            self.memory_bytes += AREA_BYTES + AREA_POINT_BYTES * sum(map(len, path))
            self._clips[key] = Clip(clip.shape, path, is_even_odd)
        return self._clips[key]

    def text_operations(self, resources: DictionaryObject | None) -> list[Operation]:
        """The list that collects the text operations which use these resources."""
        if id(resources) not in self._text:
            self.painted.text.append((resources, self._text[id(resources)]))
        return self._text[id(resources)]
