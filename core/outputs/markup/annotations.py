"""Standard PDF annotations, each with its own appearance. Places are points on the page as displayed."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, cast

import numpy as np
import shapely
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, IndirectObject, TextStringObject
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import single_parts
from ...intake.takeoff.pdf.document import PdfPage
from ...intake.takeoff.pdf.objects import pdf_list, pdf_table, pdf_value
from ...model.sheets import Box
from ..maps.styles import Style, rgba

_PRINTED = 4  # an annotation's flag
_BOX_EMS, _LETTERS_A_LINE, _LEADING, _PADDING = 21, 45, 1.2, 0.5
_FONTS = {"Helv": "/Helvetica", "HeBo": "/Helvetica-Bold"}
COMMENT_COLOR, INK = "#c1121f", "#14181f"


@dataclass(frozen=True)
class Remark:
    """What a viewer lists of an annotation."""

    subject: str
    text: str
    author: str


@dataclass(frozen=True)
class TextLine:
    text: str
    color: str = INK
    is_bold: bool = False


def wrap_lines(text: str, color: str = INK, is_bold: bool = False) -> list[TextLine]:
    """The text, broken to fit a box. Capitals and bold letters are wider."""
    lines: list[TextLine] = []
    for paragraph in filter(str.strip, text.splitlines()):
        widening = 1 + 0.4 * sum(map(str.isupper, paragraph)) / len(paragraph) + 0.06 * is_bold
        wrapped = textwrap.wrap(paragraph, int(_LETTERS_A_LINE / widening))
        lines += [TextLine(line, color, is_bold) for line in wrapped]
    return lines


class AnnotatedPage:
    """A copy of a page at the end of a PDF, to which annotations are added."""

    def __init__(self, writer: PdfWriter, source: PdfPage) -> None:
        self.source, self._writer, original = source, writer, source.pypdf_page()
        self.em_pt = max(8, max(source.size) / 200)  # so that it reads when the whole sheet is in view
        self._page = writer.add_page(original)
        self._annotations = ArrayObject(pdf_list(self._page, "/Annots"))
        self._page.update(pdf_table(UserUnit=source.unit_pt, Annots=self._annotations))
        self._keep_layers_off(original)
        self._boxes: BaseGeometry = Polygon()
        self._to_pdf = np.linalg.inv(np.column_stack([np.reshape(source.matrix, (3, 2)), (0, 0, 1)]))[:, :2]

    def box_size(self, lines: Sequence[TextLine]) -> tuple[float, float]:
        """The width and height of the box that holds those lines."""
        return (_BOX_EMS + 2 * _PADDING) * self.em_pt, (len(lines) * _LEADING + 2 * _PADDING) * self.em_pt

    def add_shape(self, shape: Polygon | LineString, style: Style, remark: Remark) -> None:
        """Add a measured area or line, through which the drawing shows."""
        is_area = isinstance(shape, Polygon)
        runs = shapely.get_rings(shape) if is_area else [shape]
        paint = f"/Tint gs {_paths(runs)} {'B*' if is_area and style.fill else 'S'}"
        vertices = _keyhole(shape) if is_area else shape.coords
        kind = "/Polygon" if is_area else "/PolyLine"
        self._add(kind, shape, paint, remark, line_color(style), Vertices=self._numbers(vertices))

    def add_line(self, line: LineString, remark: Remark, group: IndirectObject) -> None:
        """Add a line that belongs to the comment `group`."""
        ends = self._numbers([line.coords[0], line.coords[-1]])
        self._add("/Line", line, f"{_paths([line])} S", remark, L=ends, IRT=group, RT="/Group")

    def add_cloud(self, area: Polygon, remark: Remark, group: IndirectObject) -> None:
        """Add a revision cloud that belongs to the comment `group`."""
        radius = 0.7 * self.em_pt
        centers = shapely.get_coordinates(shapely.segmentize(area.exterior, 1.6 * radius))
        puffs = shapely.union_all([area, *shapely.buffer(shapely.points(centers), radius)])
        entries: dict[str, Any] = {
            "IT": "/PolygonCloud",
            "BE": {"S": "/C", "I": 2},
            "IRT": group,
            "RT": "/Group",
        }
        vertices = self._numbers(area.exterior.coords[:-1])
        self._add("/Polygon", puffs, f"{_paths([puffs.exterior])} S", remark, Vertices=vertices, **entries)

    def add_box(
        self, box: Box, lines: Sequence[TextLine], remark: Remark, tip: Point | None = None
    ) -> IndirectObject:
        """Add a box of text, as a callout where it has a `tip` to point at."""
        frame = shapely.box(*box)
        drawn, paint = self._leader(frame, tip)
        self._boxes |= frame
        paint += f" 1 1 0.94 rg {_paths([frame.exterior])} B"
        for row, line in enumerate(lines, 1):
            at = box[0] + _PADDING * self.em_pt, box[1] + (row * _LEADING + _PADDING - 0.3) * self.em_pt
            paint += self._text(line, *at)
        margins = np.subtract(self._rectangle(frame, 0), self._rectangle(drawn)) * (1, 1, -1, -1)
        entries: dict[str, Any] = {"RD": list(margins), "Rotate": self.source.rotation_degrees}
        entries["DA"] = f"{_color(COMMENT_COLOR)} rg /Helv {self.em_pt / self.source.unit_pt:.1f} Tf"
        if tip:
            ends = self._numbers(shapely.shortest_line(tip, frame.exterior).coords)
            entries |= {"IT": "/FreeTextCallout", "CL": ends, "LE": "/Circle"}
        return self._add("/FreeText", drawn, paint, remark, C=[1, 1, 0.94], **entries)

    def add_note(self, box: Box, number: int, remark: Remark, tip: Point | None) -> IndirectObject:
        """Add a number on a disc, whose text a viewer shows on a click."""
        disc = shapely.box(*box).centroid.buffer((box[2] - box[0]) / 2)
        drawn, paint = self._leader(disc, tip)
        left = disc.centroid.x - 0.28 * self.em_pt * len(str(number))
        paint += f" {_paths([disc.exterior])} f"
        paint += self._text(TextLine(str(number), "#ffffff", True), left, disc.centroid.y + 0.36 * self.em_pt)
        return self._add("/Stamp", drawn, paint, remark)

    def _keep_layers_off(self, original: PageObject) -> None:
        """Add the page's layers to the PDF's own list, without which a viewer would show the hidden ones."""
        if own := pdf_value(cast(PdfReader, original.pdf).root_object, "/OCProperties"):
            lists = own.clone(self._writer), pdf_value(self._writer.root_object, "/OCProperties")
            every = [group.indirect_reference for each in lists for group in pdf_list(each, "/OCGs")]
            off = [g.indirect_reference for each in lists for g in pdf_list(pdf_value(each, "/D"), "/OFF")]
            self._writer.root_object.update(pdf_table(OCProperties={"OCGs": every, "D": {"OFF": off}}))

    def _leader(self, start: Polygon, tip: Point | None) -> tuple[BaseGeometry, str]:
        """All that a shape and its leader cover, and the leader's drawing."""
        if tip is None:
            return start, ""
        line, dot = shapely.shortest_line(tip, start.exterior), tip.buffer(0.25 * self.em_pt)
        seen = _paths(single_parts(line - self._boxes, 1))  # it passes behind the words of other comments
        return shapely.GeometryCollection([start, dot]), f"{seen} S {_paths([dot.exterior])} f"

    def _text(self, line: TextLine, x: float, y: float) -> str:
        # In hexadecimal, no character of the text can be taken for an operator.
        letters, font = line.text.encode("cp1252", "replace").hex(), "HeBo" if line.is_bold else "Helv"
        pen = f"{_color(line.color)} rg /{font} {self.em_pt:.2f} Tf"
        return f" BT {pen} 1 0 0 -1 {x:.2f} {y:.2f} Tm <{letters}> Tj ET"

    def _numbers(self, points: Iterable[Sequence[float]]) -> list[float]:
        """Points as one list of the page's own coordinates."""
        return list((np.array([(x, y, 1) for x, y in points]) @ self._to_pdf).round(3).ravel())

    def _rectangle(self, drawn: BaseGeometry, margin_pt: float = 3) -> list[float]:
        bounds = np.reshape(drawn.bounds, (2, 2)) + np.array([[-margin_pt], [margin_pt]])
        return list(np.sort(np.reshape(self._numbers(bounds), (2, 2)), axis=0).ravel())

    def _add(
        self,
        kind: str,
        drawn: BaseGeometry,
        paint: str,
        remark: Remark,
        color: str = COMMENT_COLOR,
        **entries: Any,
    ) -> IndirectObject:
        rectangle, look, width = self._rectangle(drawn), DecodedStreamObject(), self.em_pt / 8
        matrix = " ".join(f"{value:.6f}" for value in self._to_pdf.ravel())
        look.set_data(f"{matrix} cm {_color(color)} RG {_color(color)} rg {width:.2f} w 1 j {paint}".encode())
        fonts = {
            key: {"Type": "/Font", "Subtype": "/Type1", "BaseFont": name, "Encoding": "/WinAnsiEncoding"}
            for key, name in _FONTS.items()
        }
        resources = {"Font": fonts, "ExtGState": {"Tint": {"ca": 0.15}}}
        look.update(pdf_table(Type="/XObject", Subtype="/Form", BBox=rectangle, Resources=resources))
        listed: Mapping[str, object] = {
            "Subj": TextStringObject(remark.subject),
            "Contents": TextStringObject(remark.text),
            "T": TextStringObject(remark.author),
            "M": f"D:{datetime.now(UTC):%Y%m%d%H%M%S}Z",
            "NM": f"planreview-{self._page.page_number}-{len(self._annotations)}",
            "C": [part / 255 for part in rgba(color)[:3]],
        }
        appearance = {"N": self._writer._add_object(look.flate_encode())}
        annotation = pdf_table(Type="/Annot", Subtype=kind, Rect=rectangle, F=_PRINTED, AP=appearance)
        annotation.update(
            pdf_table(BS={"W": width}, P=self._page.indirect_reference, **{**listed, **entries})
        )
        self._annotations.append(added := self._writer._add_object(annotation))
        return added


def line_color(style: Style) -> str:
    return style.line.color if style.line else INK


def _color(color: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in rgba(color)[:3])


def _paths(lines: Iterable[LineString]) -> str:
    steps = (" l ".join(f"{x:.2f} {y:.2f}" for x, y in line.coords) for line in lines)
    return " ".join(f"{run.replace(' l', ' m', 1)} l" for run in steps)


def _keyhole(area: Polygon) -> list[Sequence[float]]:
    """An area's corners as the one ring that a /Polygon has, with a slit to each hole."""
    area = shapely.geometry.polygon.orient(area)
    ring = list(area.exterior.coords[:-1])
    for hole in area.interiors:
        nearest = int(np.hypot(*np.subtract(ring, hole.coords[0]).T).argmin())
        ring[nearest:nearest] = [ring[nearest], *hole.coords]
    return ring
