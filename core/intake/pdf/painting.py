"""Walking a page's operators for what they paint."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from pypdf.generic import ArrayObject, FloatObject

from ...base.errors import InputError
from ...base.progress import Progress
from ...model.takeoff import XY
from .document import ASK_AGAIN, Leaf, Matrix, corners_of, entry, numbers
from .operators import Operation, operations
from .paint import Colour, Fill, Painted, Pen, Stroke
from .paths import Clip, Subpath, along_curve, box_path, multiplied

MOST_OPERATORS = 5_000_000  # on one page, with each form counted as often as it is drawn
MOST_POINTS = 10_000_000
MOST_NESTED_FORMS = 32
_FORM_COSTS_OPERATORS = 20
_FARTHEST_PT = 1e12
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_BLACK = (0.0, 0.0, 0.0)
_TEXT = frozenset(b"Td TD Tm T* Tj TJ ' \" Tc Tw Tz TL".split())
# Whether each closes the path, strokes it, fills it, and does so by the even-odd rule.
_PAINTS = {
    b"n": (False, False, False, False),
    b"S": (False, True, False, False),
    b"s": (True, True, False, False),
    b"f": (False, False, True, False),
    b"F": (False, False, True, False),
    b"f*": (False, False, True, True),
    b"B": (False, True, True, False),
    b"B*": (False, True, True, True),
    b"b": (True, True, True, False),
    b"b*": (True, True, True, True),
}


class _State(NamedTuple):
    matrix: Matrix
    clip: Clip
    width: float = 1.0
    stroke: Colour = Colour(_BLACK)
    fill: Colour = Colour(_BLACK)
    stroke_ink: str = ""  # a colour space whose numbers are not grey, RGB or CMYK
    fill_ink: str = ""
    font: Any = None


def painted(leaf: Leaf, page: Any, progress: Progress) -> Painted:
    walk = _Walk(leaf.label, page.pdf, progress)
    state = _State(leaf.matrix, Clip(None, [box_path(*leaf.box, leaf.matrix)]))
    contents = entry(page, "/Contents", ArrayObject())
    streams = [part.get_object() for part in contents] if isinstance(contents, list) else [contents]
    content = b"\n".join(map(_unpacked, streams))
    stream = _Stream(walk, entry(page, "/Resources"), state, 0)
    for piece in operations(content, page.pdf, lambda done: walk.reached(done / len(content))):
        stream.run(piece)
    for mark in entry(page, "/Annots", ()):
        _Stream(walk, None, state, 0).draw_markup(mark.get_object())
    return walk.painted


def _unpacked(stream: Any) -> bytes:
    content = stream.get_data()
    if not content and len(stream._data) > 32:  # pypdf gives up on such a stream without a word
        raise ValueError("its drawing cannot be unpacked")
    return bytes(content)


class _Walk:
    """What a page's streams share."""

    def __init__(self, label: str, pdf: Any, progress: Progress) -> None:
        self.label, self.pdf, self._progress = label, pdf, progress
        self.painted = Painted()
        self.operators = self.points = 0
        self._share = 0.0
        self._forms: dict[int, list[list[Operation]]] = {}
        self._clips: dict[Any, Clip] = {}
        self._text: dict[int, list[Operation]] = defaultdict(list)
        self._layers = entry(entry(pdf.root_object, "/OCProperties"), "/D")

    def reached(self, share: float | None = None) -> None:
        self._share = share or self._share
        self._progress.step(self._share, f"Reading {self.label}")
        if self.operators > MOST_OPERATORS or self.points > MOST_POINTS:
            raise InputError(
                f"{self.label} is over the limit of {MOST_OPERATORS:,} drawing operations or {MOST_POINTS:,} "
                "points. Ask for a print without its densest hatching, or a scan of it."
            )

    def operations_of(self, form: Any) -> list[list[Operation]]:
        if id(form) not in self._forms:
            pieces = self._forms[id(form)] = []
            for piece in operations(_unpacked(form), self.pdf, lambda _: self.reached()):
                pieces.append(piece)
                self.operators += len(piece) // 8  # or a huge form would be read whole before it counted
        return self._forms[id(form)]

    def clipped(self, clip: Clip, path: list[Subpath], is_even_odd: bool) -> Clip:
        """A CAD program sets the same clip anew for every few lines."""
        key = (clip, tuple(map(tuple, path)), is_even_odd)
        if key not in self._clips:
            self._clips[key] = Clip(clip.shape, path, is_even_odd)
        return self._clips[key]

    def text_with(self, resources: Any) -> list[Operation]:
        if id(resources) not in self._text:
            self.painted.text.append((resources, self._text[id(resources)]))
        return self._text[id(resources)]

    def is_off(self, layer: Any) -> bool:
        """Whether a viewer opens with this optional content hidden."""
        if layer is None:
            return False
        if entry(layer, "/Type") == "/OCMD":
            members = entry(layer, "/OCGs", [])
            offs = [
                self.is_off(one.get_object()) for one in (members if isinstance(members, list) else [members])
            ]
            hides = {"/AllOn": any(offs), "/AnyOff": not any(offs), "/AllOff": not all(offs)}
            return bool(offs) and hides.get(entry(layer, "/P"), all(offs))
        is_listed = {
            state: any(one.get_object() is layer for one in entry(self._layers, state, ()))
            for state in ("/ON", "/OFF")
        }
        return is_listed["/OFF"] or (entry(self._layers, "/BaseState") == "/OFF" and not is_listed["/ON"])


class _Stream:
    """The page's own stream, or one drawing of a form."""

    def __init__(self, walk: _Walk, resources: Any, state: _State, depth: int) -> None:
        self._walk, self._resources, self._state, self._depth = walk, resources, state, depth
        self._saved: list[_State] = []
        self._path: list[Subpath] = []
        self._clips_by: bytes | None = None
        self._is_hidden = [False]  # for each marked stretch that is open

    def run(self, piece: list[Operation]) -> None:
        self._walk.operators += len(piece)
        for operands, name in piece:
            if name == b"l" and self._path:
                x, y = operands
                a, b, c, d, e, f = self._state.matrix
                self._path[-1].append((a * x + c * y + e, b * x + d * y + f))
            elif name in _PAINTS:
                self._paint(*_PAINTS[name])
            elif step := _STEPS.get(name):
                step(self, operands, name)
            elif name in _TEXT:
                self._write(operands, name)

    def _points(self, operands: Any) -> list[XY]:
        a, b, c, d, e, f = self._state.matrix
        return [
            (a * x + c * y + e, b * x + d * y + f) for x, y in zip(operands[::2], operands[1::2], strict=True)
        ]

    def _move(self, operands: Any, name: bytes) -> None:
        x, y = operands
        a, b, c, d, e, f = self._state.matrix
        self._path.append([(a * x + c * y + e, b * x + d * y + f)])

    def _curve(self, operands: Any, name: bytes) -> None:
        points = self._points(operands)
        if not self._path:
            self._path.append(points[:1])
        start = self._path[-1][-1]
        between = along_curve(
            start, *{b"c": points, b"v": [start, *points], b"y": [*points, points[-1]]}[name]
        )
        self._walk.painted.on_curves += between
        self._walk.points += len(between)
        self._path[-1] += [*between, points[-1]]

    def _rectangle(self, operands: Any, name: bytes) -> None:
        x, y, width, height = operands
        ring = box_path(x, y, x + width, y + height, self._state.matrix)
        self._path += [ring, ring[:1]]

    def _close(self, operands: Any = (), name: bytes = b"") -> None:
        if self._path and len(ring := self._path[-1]) > 1:
            if ring[-1] != ring[0]:
                ring.append(ring[0])
            self._path.append(ring[:1])

    def _clip(self, operands: Any, name: bytes) -> None:
        self._clips_by = name

    def _paint(self, closes: bool, strokes: bool, fills: bool, is_even_odd: bool) -> None:
        if closes:
            self._close()
        state, found = self._state, self._walk.painted
        path, self._path = [points for points in self._path if len(points) > 1], []
        if path and not self._is_hidden[-1]:
            if fills and state.fill.opacity:
                found.fills.append(Fill(path, is_even_odd, state.fill, state.clip))
            if strokes and state.stroke.opacity:
                a, b, c, d, _, _ = state.matrix
                pen = Pen(state.stroke, round(state.width * math.sqrt(abs(a * d - b * c)), 2))
                found.strokes += [Stroke(points, pen, state.clip) for points in path]
        if self._clips_by:
            self._state = state._replace(clip=self._walk.clipped(state.clip, path, self._clips_by == b"W*"))
            self._clips_by = None

    def _save(self, operands: Any, name: bytes) -> None:
        self._saved.append(self._state)

    def _restore(self, operands: Any, name: bytes) -> None:
        self._state = self._saved.pop() if self._saved else self._state

    def _transform(self, operands: Any, name: bytes = b"") -> None:
        matrix = multiplied(tuple(map(float, operands)), self._state.matrix)
        if not sum(map(abs, matrix)) < _FARTHEST_PT:
            raise ValueError("a number is out of range")
        self._state = self._state._replace(matrix=matrix)

    def _set_width(self, operands: Any, name: bytes) -> None:
        self._state = self._state._replace(width=float(operands[0]))

    def _set_style(self, operands: Any, name: bytes) -> None:
        style, state = self._named("/ExtGState", operands[0]), self._state
        self._state = state._replace(
            width=float(entry(style, "/LW", state.width)),
            stroke=Colour(state.stroke.parts, round(float(entry(style, "/CA", state.stroke.opacity)), 2)),
            fill=Colour(state.fill.parts, round(float(entry(style, "/ca", state.fill.opacity)), 2)),
        )

    def _set_space(self, operands: Any, name: bytes) -> None:
        space = self._named("/ColorSpace", operands[0]) or operands[0]
        family = space[0] if isinstance(space, list) else space
        ink = f"{family} {space[1]}"[:80] if family in ("/Separation", "/DeviceN", "/Indexed", "/Lab") else ""
        self._use(name, (ink,) if ink else _BLACK, ink)

    def _set_colour(self, operands: Any, name: bytes) -> None:
        ink = (
            (self._state.stroke_ink if name.isupper() else self._state.fill_ink) if name[:1] in b"sS" else ""
        )
        if operands and isinstance(operands[-1], str):
            self._use(name, ("pattern", id(self._named("/Pattern", operands[-1])), *operands[:-1]), ink)
            return
        parts = [float(value) for value in operands]
        if not ink and len(parts) == 4:
            parts = [(1 - part) * (1 - parts[3]) for part in parts[:3]]
        levels = tuple(round(part, 3) for part in parts)
        self._use(name, (ink, *levels) if ink else levels * 3 if len(levels) == 1 else levels, ink)

    def _use(self, name: bytes, parts: tuple[Any, ...], ink: str) -> None:
        state = self._state
        if name.isupper():
            self._state = state._replace(stroke=Colour(parts, state.stroke.opacity), stroke_ink=ink)
        else:
            self._state = state._replace(fill=Colour(parts, state.fill.opacity), fill_ink=ink)

    def _shade(self, operands: Any, name: bytes) -> None:
        """A gradient fills whatever the clip leaves."""
        if not self._is_hidden[-1]:
            clip, colour = self._state.clip, Colour(("gradient", id(self._named("/Shading", operands[0]))))
            self._walk.painted.fills.append(Fill(clip.path, clip.is_even_odd, colour, clip))

    def _begin_marked(self, operands: Any, name: bytes) -> None:
        is_layer = len(operands) == 2 and operands[0] == "/OC" and isinstance(operands[1], str)
        is_off = is_layer and self._walk.is_off(self._named("/Properties", operands[1]))
        self._is_hidden.append(self._is_hidden[-1] or is_off)

    def _end_marked(self, operands: Any, name: bytes) -> None:
        self._is_hidden = self._is_hidden[:-1] or [False]

    def _begin_text(self, operands: Any, name: bytes) -> None:
        self._write([], b"q")
        self._write([FloatObject(value) for value in self._state.matrix], b"cm")
        self._write([], name)
        if self._state.font:
            self._write(self._state.font, b"Tf")

    def _end_text(self, operands: Any, name: bytes) -> None:
        self._write([], name)
        self._write([], b"Q")

    def _set_font(self, operands: Any, name: bytes) -> None:
        self._state = self._state._replace(font=operands)
        self._write(operands, name)

    def _write(self, operands: Any, name: bytes) -> None:
        if not (self._is_hidden[-1] and name in _TEXT):
            self._walk.text_with(self._resources).append((operands, name))

    def _picture(self, operands: Any = (), name: bytes = b"") -> None:
        self._walk.painted.pictures.append(box_path(0, 0, 1, 1, self._state.matrix))

    def _draw(self, operands: Any, name: bytes) -> None:
        thing = self._named("/XObject", operands[0])
        if thing is None:
            raise ValueError(f"its part {operands[0]} is missing")
        if self._is_hidden[-1] or self._walk.is_off(entry(thing, "/OC")):
            return
        if entry(thing, "/Subtype") == "/Form":
            self._draw_form(thing)
        else:
            self._picture()

    def _draw_form(self, form: Any) -> None:
        walk = self._walk
        if self._depth >= MOST_NESTED_FORMS:
            raise InputError(
                f"{walk.label} nests its parts over the limit of {MOST_NESTED_FORMS} deep. {ASK_AGAIN}"
            )
        inner = _Stream(walk, entry(form, "/Resources", self._resources), self._state, self._depth + 1)
        inner._transform(_matrix_of(form))
        if box := entry(form, "/BBox"):
            edge = box_path(*corners_of(box), inner._state.matrix)
            inner._state = inner._state._replace(clip=walk.clipped(self._state.clip, [edge], False))
        walk.operators += _FORM_COSTS_OPERATORS
        for piece in walk.operations_of(form):
            walk.reached()
            inner.run(piece)

    def draw_markup(self, mark: Any) -> None:
        """An applicant may have drawn the limits in a viewer. Its appearance is fitted to its rectangle."""
        form = entry(entry(mark, "/AP"), "/N")
        form = form if entry(form, "/BBox") else entry(form, entry(mark, "/AS", ""))
        if not (entry(form, "/BBox") and entry(mark, "/Rect")) or self._walk.is_off(entry(mark, "/OC")):
            return
        xs, ys = zip(*box_path(*corners_of(entry(form, "/BBox")), _matrix_of(form)), strict=True)
        left, bottom, right, top = corners_of(entry(mark, "/Rect"))
        if max(xs) > min(xs) and max(ys) > min(ys):
            across, up = (right - left) / (max(xs) - min(xs)), (top - bottom) / (max(ys) - min(ys))
            self._transform((across, 0, 0, up, left - across * min(xs), bottom - up * min(ys)))
            self._draw_form(form)

    def _named(self, kind: str, name: str) -> Any:
        return entry(entry(self._resources, kind), name)


def _matrix_of(form: Any) -> Matrix:
    return numbers(matrix) if (matrix := entry(form, "/Matrix")) else _IDENTITY


# A dash array (d) is passed over: a dashed line bounds what it would if it were solid.
_STEPS: dict[bytes, Callable[[_Stream, Any, bytes], None]] = {
    **dict.fromkeys((b"m", b"l"), _Stream._move),
    **dict.fromkeys((b"c", b"v", b"y"), _Stream._curve),
    **dict.fromkeys((b"W", b"W*"), _Stream._clip),
    **dict.fromkeys((b"cs", b"CS"), _Stream._set_space),
    **dict.fromkeys(b"g G rg RG k K sc SC scn SCN".split(), _Stream._set_colour),
    **dict.fromkeys((b"BDC", b"BMC"), _Stream._begin_marked),
    b"EMC": _Stream._end_marked,
    b"re": _Stream._rectangle,
    b"h": _Stream._close,
    b"q": _Stream._save,
    b"Q": _Stream._restore,
    b"cm": _Stream._transform,
    b"w": _Stream._set_width,
    b"gs": _Stream._set_style,
    b"sh": _Stream._shade,
    b"BT": _Stream._begin_text,
    b"ET": _Stream._end_text,
    b"Tf": _Stream._set_font,
    b"Do": _Stream._draw,
    b"INLINE IMAGE": _Stream._picture,
}
