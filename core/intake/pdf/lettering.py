"""A page's words, where they are text. Much CAD lettering is only strokes."""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import shapely
from pypdf import PageObject
from pypdf.generic import ArrayObject, ContentStream, NameObject

from ...base.errors import InputError
from ..takeoff.linework import Text, written_size
from .document import Leaf, corners_of, entry, refusing_damage
from .operators import Operation
from .paint import Painted
from .paths import box_path, multiplied

_CAPITAL_HEIGHT = 0.7  # of the font's size
_LETTER_EMS, _WIDE_SPACE_EMS = 0.55, 2
_MOST_OPERATORS = 200_000


def texts_of(leaf: Leaf, page: Any, painted: Painted) -> tuple[Text, ...]:
    """Upright as in a drawing: y runs up from the page's top edge, so it is negative."""
    found: list[Text] = []

    def visit(words: str, matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        a, b, c, d, e, f = multiplied(text_matrix, matrix)
        height = _CAPITAL_HEIGHT * size * math.hypot(c, d)
        if words.strip() and 0 < height < math.inf:
            found.append(_text(words.strip(), complex(e, -f), height, cmath.phase(complex(a, -b))))

    for resources, operations in painted.text:
        # pypdf decodes the fonts. Given the lettering alone, it does not read the whole drawing again.
        alone, stream = PageObject(page.pdf), ContentStream(None, page.pdf)
        alone.update({NameObject("/Resources"): resources, NameObject("/Contents"): stream})
        with suppress(InputError), refusing_damage(leaf.label):  # no measure rests on a font
            stream.operations = list(_parted(operations[:_MOST_OPERATORS]))
            alone.extract_text(visitor_text=visit)
    # AutoCAD repeats each piece of stroked lettering as a comment over it.
    for mark in (mark.get_object() for mark in entry(page, "/Annots", ())):
        if isinstance(words := entry(mark, "/Contents"), str) and words.strip() and entry(mark, "/Rect"):
            corners = box_path(*corners_of(entry(mark, "/Rect")), leaf.matrix)
            left, low, right, high = shapely.LineString([(x, -y) for x, y in corners]).bounds
            box = shapely.Polygon([(left, low), (right, low), (right, high), (left, high)])
            found.append(Text(words.strip().replace("\r", "\n"), box, min(high - low, right - left)))
    return tuple(found)


def _parted(operations: list[Operation]) -> Iterator[Operation]:
    """pypdf runs together all that is on one level, such as a scale bar's numbers, unless the font is set."""
    font, letters, start = None, 0, 0j
    for operands, name in operations:
        yield from _spaced(operands[0], font) if name == b"TJ" and font else [(operands, name)]
        if name == b"Tf":
            font = operands
        elif name in (b"Tj", b"TJ"):
            runs = operands[0] if name == b"TJ" else operands
            letters += sum(len(run) for run in runs if isinstance(run, bytes | str))
        elif name in (b"Td", b"TD", b"Tm") and font:
            step = complex(*operands[-2:])
            if name == b"Tm":
                step, start = (step - start) / (complex(*operands[:2]) or 1), step
            if not -1 <= step.real / (abs(font[1]) or 1) <= _LETTER_EMS * letters + _WIDE_SPACE_EMS:
                yield font, b"Tf"
            letters = 0


def _spaced(runs: list[Any], font: Any) -> Iterator[Operation]:
    """Lettering that is shown at one go, parted at its wide spaces."""
    start, ems, moved = 0, 0.0, 0.0
    for index, run in enumerate(runs):
        ems += _LETTER_EMS * len(run) if isinstance(run, bytes | str) else -run / 1000
        if not isinstance(run, bytes | str) and abs(run) > 1000 * _WIDE_SPACE_EMS:
            yield from (
                ([ArrayObject(runs[start:index])], b"TJ"),
                ([(ems - moved) * font[1], 0], b"Td"),
                (font, b"Tf"),
            )
            start, moved = index + 1, ems
    yield [ArrayObject(runs[start:])], b"TJ"
    if moved:
        yield from ((font, b"Tf"), ([-moved * font[1], 0], b"Td"))


def _text(words: str, start: complex, height: float, angle: float) -> Text:
    width, depth = written_size(words, height)
    low = (height - depth) * 1j
    corners = [
        start + cmath.rect(1, angle) * at for at in (low, low + width, width + height * 1j, height * 1j)
    ]
    return Text(words, shapely.Polygon([(at.real, at.imag) for at in corners]), height, math.degrees(angle))
