"""A page's text, where it is stored as text. Much CAD lettering is only strokes."""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import shapely
from pypdf import PageObject
from pypdf.generic import ArrayObject, ContentStream, NameObject

from ....base.errors import InputError
from ..linework import Text, estimate_text_size
from .document import Matrix, PdfPage, multiply_matrices, refusing_damage
from .graphics import PageGraphics, box_path
from .objects import DAMAGE_ERRORS, pdf_list, pdf_rectangle, pdf_value
from .operators import Operands, Operation

_CAPITAL_HEIGHT = 0.7  # of the font's size
_LETTER_EMS, _WIDE_SPACE_EMS = 0.55, 2
_MAX_OPERATORS = 200_000


def extract_texts(pdf_page: PdfPage, page: PageObject, painted: PageGraphics) -> tuple[Text, ...]:
    """The page's texts and comments. As in a drawing, y runs up, so below the top edge it is negative."""
    found: list[Text] = []

    def visit(words: str, matrix: Matrix, text_matrix: Matrix, _font: object, size: float) -> None:
        a, b, c, d, e, f = multiply_matrices(text_matrix, matrix)
        height = _CAPITAL_HEIGHT * size * math.hypot(c, d)
        if words.strip() and 0 < height < math.inf:
            found.append(_text(words.strip(), complex(e, -f), height, cmath.phase(complex(a, -b))))

    for resources, operations in painted.text:
        # pypdf decodes the fonts. Given the lettering alone, it does not read the whole drawing again.
        text_page, stream = PageObject(page.pdf), ContentStream(None, page.pdf)
        text_page.update({NameObject("/Resources"): resources, NameObject("/Contents"): stream})
        with suppress(InputError), refusing_damage(pdf_page.label):  # no measure rests on a font
            stream.operations = list(_split_at_wide_steps(operations[:_MAX_OPERATORS]))
            text_page.extract_text(visitor_text=visit)
    # AutoCAD repeats each piece of stroked lettering as a comment over it.
    for annotation in pdf_list(page, "/Annots"):
        if not (isinstance(words := pdf_value(annotation, "/Contents"), str) and words.strip()):
            continue
        with suppress(*DAMAGE_ERRORS):
            corners = box_path(*pdf_rectangle(pdf_value(annotation, "/Rect")), pdf_page.matrix)
            left, low, right, high = shapely.LineString([(x, -y) for x, y in corners]).bounds
            box = shapely.Polygon([(left, low), (right, low), (right, high), (left, high)])
            found.append(Text(words.strip().replace("\r", "\n"), box, min(high - low, right - left)))
    return tuple(found)


def _split_at_wide_steps(operations: list[Operation]) -> Iterator[Operation]:
    """Set the font again at each wide step, or pypdf would run together a scale bar's numbers."""
    font, letters, start = None, 0, 0j
    for operands, name in operations:
        yield from _split_at_wide_spaces(operands[0], font) if name == b"TJ" and font else [(operands, name)]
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


def _split_at_wide_spaces(runs: list[Any], font: Operands) -> Iterator[Operation]:
    start, ems, moved = 0, 0.0, 0.0
    for index, run in enumerate(runs):
        ems += _LETTER_EMS * len(run) if isinstance(run, bytes | str) else -run / 1000
        if not isinstance(run, bytes | str) and abs(run) > 1000 * _WIDE_SPACE_EMS:
            yield [ArrayObject(runs[start:index])], b"TJ"
            yield [(ems - moved) * font[1], 0], b"Td"
            yield font, b"Tf"
            start, moved = index + 1, ems
    yield [ArrayObject(runs[start:])], b"TJ"
    if moved:
        yield from ((font, b"Tf"), ([-moved * font[1], 0], b"Td"))


def _text(words: str, start: complex, height: float, angle: float) -> Text:
    width, depth = estimate_text_size(words, height)
    low = (height - depth) * 1j
    upright = (low, low + width, width + height * 1j, height * 1j)
    corners = [start + cmath.rect(1, angle) * at for at in upright]
    return Text(words, shapely.Polygon([(at.real, at.imag) for at in corners]), height, math.degrees(angle))
