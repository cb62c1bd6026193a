"""The report's map as a picture for a letter, with the comments' numbers on it."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import shapely
from PIL import Image, ImageDraw, ImageFont

from ...base.wording import amount
from ...gis.shapes import parts
from ...model.comments import Comment
from ...model.plan import ROLE_LABELS
from ...model.review import Review
from ..reports.site_map import WIDTH, SiteMap, site_map
from ..takeoff import COLOURS, Overlay

_FINER = 3  # pixels to each unit of the report's map
_INK, _MARK = "#1c2430", "#a8340a"
_LEGEND_ROW, _LEGEND_COLUMNS = 20, 3


@dataclass(frozen=True)
class _Look:
    label: str
    fill: str | None
    line: str
    width: float = 0.8


_KEPT = _Look("Existing hard surface", "#d9dbde", "#8b9098")
_BUILT = _Look("New or rebuilt hard surface", "#8fa0b8", "#222c3a")
_WATER = _Look("Stream or ditch", None, "#0b5cad", 1.6)
_LOOKS = {
    **dict.fromkeys(("before_2001", "since_2001", "undated"), _KEPT),
    **dict.fromkeys(("new", "replaced"), _BUILT),
    **dict.fromkeys(("streams", "trout_streams", "channels"), _WATER),
    "roads": _Look("Road", None, "#c4c8ce", 6),
    "disturbed": _Look("Disturbed area", "#fbeed2", "#a76b00", 1.1),
    "approved_permeable": _Look("Permeable surface", "#cfe8cf", "#2c6140"),
    "roofs": _Look("Building", None, "#10151c", 2),
    "strip": _Look("Work near a property line", "#e23b1e", "#e23b1e", 2),
    "lots": _Look("Property line", None, "#000000", 1.3),
}


def letter_map(review: Review, comments: Sequence[Comment]) -> bytes:
    """A PNG."""
    drawn = site_map(review, comments)
    layers = [(_LOOKS[part.style], part.shapes) for part in drawn.drawn if part.style in _LOOKS]
    looks = list(dict.fromkeys(look for look, _ in reversed(layers)))
    picture = Image.new("RGB", (_FINER * drawn.width, _FINER * drawn.height), "white")
    for look, shapes in layers:
        _paint(picture, look, shapes)
    _letter(_Pen(picture), drawn, review.located)
    rows = -(-len(looks) // _LEGEND_COLUMNS)
    page = Image.new("RGB", (picture.width, picture.height + _FINER * (rows * _LEGEND_ROW + 8)), "white")
    page.paste(picture)
    _legend(_Pen(page), looks, drawn.width, drawn.height)
    content = io.BytesIO()
    page.reduce(2).save(content, "PNG")
    return content.getvalue()


class _Pen:
    """Draws in the units of the report's map."""

    def __init__(self, picture: Image.Image) -> None:
        self.draw = ImageDraw.Draw(picture)

    def line(self, points: Any, colour: str, width: float) -> None:
        self.draw.line(_pixels(points), colour, round(_FINER * width), joint="curve")

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        self.draw.ellipse(
            _pixels([(x - radius, y - radius), (x + radius, y + radius)]), colour, "white", _FINER
        )

    def text(
        self, x: float, y: float, words: str, anchor: str = "lm", colour: str = _INK, size: int = 13
    ) -> None:
        halo = {} if colour != _INK else {"stroke_width": _FINER, "stroke_fill": "white"}
        font: Any = ImageFont.load_default(_FINER * size)
        self.draw.text((_FINER * x, _FINER * y), words, colour, font, anchor, **halo)  # type: ignore[arg-type]


def _pixels(points: Any) -> list[tuple[float, float]]:
    return [(_FINER * x, _FINER * y) for x, y in points]


def _paint(picture: Image.Image, look: _Look, shapes: Sequence[Any]) -> None:
    polygons = sorted(
        (one for shape in shapes for one in parts(shape, 2)), key=lambda one: -one.envelope.area
    )
    if look.fill:
        mask = Image.new("1", picture.size)
        for polygon in polygons:
            for index, ring in enumerate(shapely.get_rings(polygon)):
                ImageDraw.Draw(mask).polygon(_pixels(ring.coords), int(index == 0))
        picture.paste(look.fill, mask=mask)
    lines = [ring for polygon in polygons for ring in shapely.get_rings(polygon)]
    for line in lines + [line for shape in shapes for line in parts(shape, 1)]:
        _Pen(picture).line(line.coords, look.line, look.width)


def _letter(pen: _Pen, drawn: SiteMap, is_located: bool) -> None:
    right, bottom = drawn.width - 0.5, drawn.height - 0.5
    pen.line([(0.5, 0.5), (right, 0.5), (right, bottom), (0.5, bottom), (0.5, 0.5)], "#8b9098", 1)
    for name, x, y in drawn.lot_names:
        pen.text(x, y, name[:20], "mm", size=12)
    for mark in drawn.marks:
        pen.line([(mark.x, mark.y), (mark.to_x, mark.to_y)], _INK, 1.2)
        pen.dot(mark.to_x, mark.to_y, 3.5, _MARK)
        pen.dot(mark.x, mark.y, 12.5, _MARK)
        pen.text(mark.x, mark.y, str(mark.number), "mm", "white", 15)
    foot, end = drawn.height - 12, 14 + drawn.bar_width
    pen.line([(14, foot - 6), (14, foot), (end, foot), (end, foot - 6)], _INK, 1.5)
    pen.text(end + 6, foot - 4, amount(drawn.bar_ft, "ft"))
    if is_located:
        x = drawn.width - 20
        pen.draw.polygon(_pixels([(x, 10), (x + 6, 28), (x, 24), (x - 6, 28)]), _INK)
        pen.text(x, 38, "N", "mm")


def _legend(pen: _Pen, looks: Sequence[_Look], width: float, top: float) -> None:
    for index, look in enumerate(looks):
        row, column = divmod(index, _LEGEND_COLUMNS)
        x, y = 4 + column * width / _LEGEND_COLUMNS, top + 16 + row * _LEGEND_ROW
        if look.fill:
            pen.draw.rectangle(_pixels([(x, y - 6), (x + 24, y + 6)]), look.fill, look.line, _FINER)
        else:
            pen.line([(x, y), (x + 24, y)], look.line, look.width)
        pen.text(x + 31, y, look.label)


def sheet_map(overlay: Overlay) -> bytes:
    """A PNG of the applicant's sheet, with the shapes that were taken off it."""
    kept = overlay.picture
    scale = min(WIDTH / kept.columns, WIDTH / kept.rows)
    size = round(_FINER * scale * kept.columns), round(_FINER * scale * kept.rows)
    sheet = Image.open(io.BytesIO(base64.b64decode(kept.png))).convert("L").resize(size).convert("RGB")
    looks, shapes = [], []
    for role, shape in overlay.shapes.items():
        looks.append(_Look(ROLE_LABELS[role], COLOURS[role] if shape.area else None, COLOURS[role], 1.5))
        shapes.append(shapely.transform(overlay.on_picture(shape), lambda points: points * scale))
    for look, shape in zip(looks, shapes, strict=True):
        _paint(tinted := sheet.copy(), look, [shape])
        sheet = Image.blend(sheet, tinted, 0.25)
        _paint(sheet, replace(look, fill=None), [shape])
    rows = -(-len(looks) // _LEGEND_COLUMNS)
    page = Image.new("RGB", (_FINER * WIDTH, sheet.height + _FINER * (rows * _LEGEND_ROW + 8)), "white")
    page.paste(sheet, ((page.width - sheet.width) // 2, 0))
    _legend(_Pen(page), looks[::-1], WIDTH, sheet.height / _FINER)
    content = io.BytesIO()
    page.save(content, "PNG")
    return content.getvalue()
