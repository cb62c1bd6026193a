"""Walking a page's operators for what they paint."""

import math
from itertools import chain
from typing import Any, NamedTuple, cast

from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import DictionaryObject, FloatObject, StreamObject

from ....base.errors import InputError
from ....base.progress import Progress
from .document import ASK_AGAIN, Matrix, PdfPage, multiply_matrices
from .graphics import Clip, Color, Fill, PageGraphics, Pen, Style, Subpath, box_path, flatten_curve
from .objects import DAMAGE_ERRORS, Operands, pdf_list, pdf_numbers, pdf_rectangle, pdf_value
from .page_context import LINE_BYTES, LINE_POINT_BYTES, UNREADABLE, PageContext, Piece, parse_operations
from .visibility import is_shown

MAX_NESTED_FORMS = 32
_FORM_COSTS_OPERATORS = 20
_FARTHEST_PT = 1e12
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_BLACK = (0.0, 0.0, 0.0)
_PLAIN_BLENDS = ("/Normal", "/Compatible", "/None")
_TEXT_OPERATORS = frozenset(b"Td TD Tm T* Tj TJ ' \" Tc Tw Tz TL".split())
_PAINT_OPERATORS = frozenset(b"n S s f F f* B B* b b*".split())
# Viewers pass over any stray operands before these.
_OPERATORS_TAKING = {1: b"w g G gs cs CS sh Do", 2: b"BDC Tf", 3: b"rg RG", 4: b"re v y k K", 6: b"c cm"}
_OPERAND_COUNTS = {name: count for count, names in _OPERATORS_TAKING.items() for name in names.split()}


class _GraphicsState(NamedTuple):
    matrix: Matrix
    clip: Clip
    width: float = 1.0
    stroke: Color = Color(_BLACK)
    fill: Color = Color(_BLACK)
    stroke_ink: str = ""  # a color space whose numbers are not gray, RGB or CMYK
    fill_ink: str = ""
    font: Operands | None = None
    blends: bool = False  # by a blend mode or a soft mask
    is_veiled: bool = False  # inside a group that is see-through


def interpret_page(pdf_page: PdfPage, page: PageObject, progress: Progress) -> PageGraphics:
    """Run a page's operators and annotations, and collect what they paint."""
    reader = cast(PdfReader, page.pdf)
    context = PageContext(pdf_page.label, reader, progress)
    state = _GraphicsState(pdf_page.matrix, Clip(None, [box_path(*pdf_page.crop_box, pdf_page.matrix)]))
    content = b"\n".join(map(context.stream_data, pdf_list(page, "/Contents")))
    if context.painted.defects and not content.strip():
        raise ValueError("its drawing cannot be unpacked")
    stream = _Interpreter(context, pdf_value(page, "/Resources"), state)
    for piece in parse_operations(content, reader, lambda done: context.report_progress(done / len(content))):
        stream.run(piece)
    for annotation in pdf_list(page, "/Annots"):
        with context.counting_defect():
            _Interpreter(context, None, state).draw_annotation(annotation)
    context.report_progress()
    return context.painted


class _Interpreter:
    """The page's own stream, or one drawing of a form."""

    def __init__(
        self, context: PageContext, resources: Any, state: _GraphicsState, depth: int = 0, layer: str = ""
    ) -> None:
        self._context, self._resources, self._state, self._depth = context, resources, state, depth
        self._saved: list[_GraphicsState] = []
        self._path: list[Subpath] = []
        self._clips_by: bytes | None = None
        self._is_hidden, self._layers = [False], [layer]  # for each marked stretch that is open
        self._styled: tuple[_GraphicsState, Style] | None = None

    def run(self, piece: Piece) -> None:
        self._context.operators += len(piece)
        for operands, name in piece:
            try:
                if name == b"l" or name == b"m":
                    a, b, c, d, e, f = self._state.matrix
                    x, y = operands[-2], operands[-1]
                    if name == b"m" or not self._path:
                        self._path.append([])
                    self._path[-1].append((a * x + c * y + e, b * x + d * y + f))
                elif name in _PAINT_OPERATORS:
                    self._paint(name)
                elif name == UNREADABLE:
                    self._context.painted.defects += 1
                else:
                    count = _OPERAND_COUNTS.get(name)
                    self._operate(name, operands[-count:] if count else operands)
            except LimitReachedError:
                raise
            except DAMAGE_ERRORS:
                self._context.painted.defects += not self._is_hidden[-1]

    def _operate(self, name: bytes, operands: Operands) -> None:
        """Run one operator. A dash array (d) is passed over: a dashed line bounds what a solid one would."""
        state, is_hidden = self._state, self._is_hidden[-1]
        match name:
            case b"c" | b"v" | b"y":
                self._curve(operands, name)
            case b"re":
                x, y, width, height = operands
                ring = box_path(x, y, x + width, y + height, state.matrix)
                self._path += [ring, ring[:1]]
            case b"h":
                self._close()
            case b"W" | b"W*":
                self._clips_by = name
            case b"q":
                self._saved.append(state)
            case b"Q" if self._saved:
                self._state = self._saved.pop()
            case b"cm":
                self._transform(operands)
            case b"w":
                self._state = state._replace(width=float(operands[0]))
            case b"gs":
                self._set_style(self._resource("/ExtGState", operands[0]))
            case b"cs" | b"CS":
                self._set_color_space(operands, name)
            case b"g" | b"G" | b"rg" | b"RG" | b"k" | b"K" | b"sc" | b"SC" | b"scn" | b"SCN":
                self._set_color(operands, name)
            case b"sh" if not is_hidden:  # a gradient, which fills whatever the clip leaves
                color = Color(("gradient", id(self._resource("/Shading", operands[0]))))
                self._fill(state.clip.path, state.clip.is_even_odd, color)
            case b"BDC" | b"BMC":
                is_layer = len(operands) == 2 and operands[0] == "/OC" and isinstance(operands[1], str)
                layer = self._resource("/Properties", operands[1]) if is_layer else None
                self._is_hidden.append(is_hidden or not is_shown(layer, self._context.layers_off))
                self._layers.append(str(pdf_value(layer, "/Name", self._layers[-1])))
            case b"EMC" if len(self._layers) > 1:
                del self._is_hidden[-1], self._layers[-1]
            case b"BT":
                self._record_text(([], b"q"), (list(map(FloatObject, state.matrix)), b"cm"), ([], name))
                if state.font:
                    self._record_text((state.font, b"Tf"))
            case b"ET":
                self._record_text(([], name), ([], b"Q"))
            case b"Tf":
                self._state = state._replace(font=operands)
                self._record_text((operands, name))
            case _ if name in _TEXT_OPERATORS and not is_hidden:
                self._record_text((operands, name))
            case b"Do":
                self._draw_xobject(operands[0])
            case b"INLINE IMAGE" if not is_hidden:
                self._context.painted.images.append(box_path(0, 0, 1, 1, state.matrix))

    def _curve(self, operands: Operands, name: bytes) -> None:
        a, b, c, d, e, f = self._state.matrix
        pairs = zip(operands[::2], operands[1::2], strict=True)
        points = [(a * x + c * y + e, b * x + d * y + f) for x, y in pairs]
        if not self._path:
            self._path.append(points[:1])
        start = self._path[-1][-1]
        controls = {b"c": points, b"v": [start, *points], b"y": [*points, points[-1]]}[name]
        between = flatten_curve(start, *controls)
        self._context.painted.curve_points.extend(chain.from_iterable(between))
        self._context.memory_bytes += LINE_POINT_BYTES * len(between)
        self._path[-1] += [*between, points[-1]]

    def _close(self) -> None:
        if self._path and len(ring := self._path[-1]) > 1:
            if ring[-1] != ring[0]:
                ring.append(ring[0])
            self._path.append(ring[:1])

    def _paint(self, name: bytes) -> None:
        strokes, fills, is_even_odd = name[:1] in b"SsBb", name[:1] in b"FfBb", name.endswith(b"*")
        if name[:1] in b"sb":
            self._close()
        state, found = self._state, self._context.painted
        path, self._path = [points for points in self._path if len(points) > 1], []
        if path and not self._is_hidden[-1]:
            if fills and state.fill.opacity:
                self._fill(path, is_even_odd, state.fill)
            for points in path if strokes and state.stroke.opacity else ():
                found.stroke_points.extend(chain.from_iterable(points))
                found.stroke_sizes.append(len(points))
                found.stroke_styles.append(self._style())
                self._context.memory_bytes += LINE_BYTES + LINE_POINT_BYTES * len(points)
        if self._clips_by:
            clip = self._context.intersect_clip(state.clip, path, self._clips_by == b"W*")
            self._state, self._clips_by = state._replace(clip=clip), None

    def _style(self) -> Style:
        state, layer = self._state, self._layers[-1]
        if not (self._styled and self._styled[0] is state and self._styled[1].layer == layer):
            a, b, c, d, _, _ = state.matrix
            pen = Pen(state.stroke, round(state.width * math.sqrt(abs(a * d - b * c)), 2))
            style = Style(pen, state.clip, layer)
            self._styled = state, self._context.styles.setdefault(style, style)
        return self._styled[1]

    def _fill(self, path: list[Subpath], is_even_odd: bool, color: Color) -> None:
        state, found = self._state, self._context.painted
        is_veiled = state.blends or state.is_veiled or color.components[0] == "pattern"
        hides = color.opacity == 1 and not is_veiled
        found.fills.append(Fill(path, is_even_odd, color, state.clip, hides, len(found.stroke_sizes)))
        self._context.count_area(path)

    def _transform(self, operands: Operands) -> None:
        matrix = multiply_matrices(tuple(map(float, operands)), self._state.matrix)
        if not sum(map(abs, matrix)) < _FARTHEST_PT:
            raise ValueError("a number is out of range")
        self._state = self._state._replace(matrix=matrix)

    def _set_style(self, style: DictionaryObject | None) -> None:
        state = self._state
        width = float(pdf_value(style, "/LW", state.width))
        stroke = state.stroke._replace(opacity=round(float(pdf_value(style, "/CA", state.stroke.opacity)), 2))
        fill = state.fill._replace(opacity=round(float(pdf_value(style, "/ca", state.fill.opacity)), 2))
        modes = [*pdf_list(style, "/BM")[:1], *pdf_list(style, "/SMask")]
        blends = any(mode not in _PLAIN_BLENDS for mode in modes) if modes else state.blends
        self._state = state._replace(width=width, stroke=stroke, fill=fill, blends=blends)

    def _set_color_space(self, operands: Operands, name: bytes) -> None:
        space = self._resource("/ColorSpace", operands[0]) or operands[0]
        family = space[0] if isinstance(space, list) else space
        ink = f"{family} {space[1]}"[:80] if family in ("/Separation", "/DeviceN", "/Indexed", "/Lab") else ""
        self._apply_color(name, (ink,) if ink else _BLACK, ink)

    def _set_color(self, operands: Operands, name: bytes) -> None:
        current_ink = self._state.stroke_ink if name.isupper() else self._state.fill_ink
        ink = current_ink if name[:1] in b"sS" else ""
        if operands and isinstance(operands[-1], str):
            pattern = id(self._resource("/Pattern", operands[-1]))
            self._apply_color(name, ("pattern", pattern, *operands[:-1]), ink)
            return
        parts = [float(value) for value in operands]
        if not ink and len(parts) == 4:
            parts = [(1 - part) * (1 - parts[3]) for part in parts[:3]]
        levels = tuple(round(part, 3) for part in parts)
        self._apply_color(name, (ink, *levels) if ink else levels * 3 if len(levels) == 1 else levels, ink)

    def _apply_color(self, name: bytes, parts: tuple[float | str, ...], ink: str) -> None:
        state = self._state
        if name.isupper():
            self._state = state._replace(stroke=Color(parts, state.stroke.opacity), stroke_ink=ink)
        else:
            self._state = state._replace(fill=Color(parts, state.fill.opacity), fill_ink=ink)

    def _record_text(self, *operations: tuple[Operands, bytes]) -> None:
        _, recorded = self._context.painted.text.setdefault(id(self._resources), (self._resources, []))
        recorded += operations

    def _draw_xobject(self, name: str) -> None:
        if (xobject := self._resource("/XObject", name)) is None:
            raise ValueError(f"its part {name} is missing")
        if self._is_hidden[-1] or not is_shown(pdf_value(xobject, "/OC"), self._context.layers_off):
            return
        if pdf_value(xobject, "/Subtype") == "/Form":
            self._draw_form(xobject)
        else:
            self._context.painted.images.append(box_path(0, 0, 1, 1, self._state.matrix))

    def _draw_form(self, form: StreamObject) -> None:
        context = self._context
        if self._depth >= MAX_NESTED_FORMS:
            fault = f"nests its parts over the limit of {MAX_NESTED_FORMS} deep"
            raise InputError(f"{context.label} {fault}. {ASK_AGAIN}")
        resources = pdf_value(form, "/Resources", self._resources)
        state, layer = self._state, str(pdf_value(pdf_value(form, "/OC"), "/Name", self._layers[-1]))
        if "/Group" in form and (state.blends or state.fill.opacity < 1):
            state = state._replace(is_veiled=True)
        inner = _Interpreter(context, resources, state, self._depth + 1, layer)
        inner._transform(_matrix_of(form))
        if box := pdf_value(form, "/BBox"):
            edge = box_path(*pdf_rectangle(box), inner._state.matrix)
            inner._state = inner._state._replace(clip=context.intersect_clip(self._state.clip, [edge], False))
        context.operators += _FORM_COSTS_OPERATORS
        for piece in context.operations_of(form):
            context.report_progress()
            inner.run(piece)

    def draw_annotation(self, annotation: DictionaryObject) -> None:
        """Paint an annotation, fitted to its rectangle. Applicants may draw the limits in a viewer."""
        form = pdf_value(pdf_value(annotation, "/AP"), "/N")
        form = form if pdf_value(form, "/BBox") else pdf_value(form, pdf_value(annotation, "/AS", ""))
        left, bottom, right, top = pdf_rectangle(pdf_value(annotation, "/Rect"))
        if not (box := pdf_value(form, "/BBox")):
            return
        xs, ys = zip(*box_path(*pdf_rectangle(box), _matrix_of(form)), strict=True)
        if max(xs) > min(xs) and max(ys) > min(ys):
            across, up = (right - left) / (max(xs) - min(xs)), (top - bottom) / (max(ys) - min(ys))
            self._transform((across, 0, 0, up, left - across * min(xs), bottom - up * min(ys)))
            self._draw_form(form)

    def _resource(self, kind: str, name: str) -> Any:
        return pdf_value(pdf_value(self._resources, kind), name)


def _matrix_of(form: StreamObject) -> Matrix:
    return pdf_numbers(matrix) if (matrix := pdf_value(form, "/Matrix")) else _IDENTITY
