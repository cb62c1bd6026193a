"""LandXML's surfaces, and its parcels rebuilt from lines and arcs. Points are written northing first."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element  # nosec B405: only the type

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.formatting import format_brief_list, format_count
from ...base.progress import SILENT, Progress
from ...base.text import read_text
from ...gis.tin import signed_areas
from ...gis.units import FEET_PER_METER, FEET_PER_UNIT, SQFT_PER_ACRE, parse_unit
from ...model.notes import Note
from ...model.plan import Role
from .. import limits
from ..files import read_head
from ..layers.names import is_finished_grade
from ..layers.repair import HAIRLINE_FT
from ..layers.source import Listing, Mesh, Records, SourceLayer, nonblank_fields, refusing_layer
from .arcs import Point, arc_points, polygons_from_rings
from .xml_tree import parse_xml

MAX_BYTES = 250_000_000
MAX_FACES = 2_000_000
_ROOT = re.compile(rb"<(\w+:)?LandXML[\s>]")
_HEAD_BYTES = 10_000
_UNUSED = {"SourceData", "Alignment", "PipeNetwork", "Survey", "PlanFeature"}
_AREA_AGREES = 0.002
_FARTHEST = 1e10
_NO_LOT = re.compile(r"(?i)easement|esmt|set.?back|right.of.way|\br/w\b|\br\.?o\.?w\b")
_HOLDS_SHARE = 0.99
_GRADES = {True: Role.PROPOSED_SURFACE, False: Role.EXISTING_SURFACE, None: None}  # by `is_finished_grade`
_TITLES = {Role.SITE: "LandXML site", Role.PARCELS: "LandXML parcels"}


@dataclass
class _MeshData:
    """A surface's points and faces, gathered as they are parsed."""

    numbers: dict[str, int] = field(default_factory=lambda: defaultdict(count().__next__))  # by a point's id
    ids: "array[int]" = field(default_factory=lambda: array("q"))
    points: "array[float]" = field(default_factory=lambda: array("d"))
    corners: "array[int]" = field(default_factory=lambda: array("q"))
    fault: str = ""

    def add(self, element: Element) -> None:
        words = (element.text or "").replace(",", " ").split()
        if element.tag == "P":
            try:
                north, east, height = map(float, words)
            except ValueError:
                self.fault = f"point {element.get('id', '')[:20]} is not a northing, an easting and a height"
            else:
                self.ids.append(self.numbers[element.get("id", "").strip()])
                self.points.extend((east, north, height))
        elif len(words) not in (3, 4):
            self.fault = f"a face has {format_count(len(words), 'corner')}"
        elif element.get("i") not in ("1", "true"):  # outside the surface's boundary, or in a hole
            corners = words if len(words) == 3 else [*words[:3], words[0], *words[2:]]
            self.corners.extend(map(self.numbers.__getitem__, corners))


@dataclass(frozen=True, eq=False)
class LandXmlSurface:
    name: str
    file: "LandXml"
    mesh: _MeshData
    stated_area: str

    @property
    def face_count(self) -> int:
        return len(self.mesh.corners) // 3

    def read(self) -> Mesh:
        """Its triangles, each once. A damaged surface is refused."""
        where, mesh = f"The surface '{self.name}' in {self.file.name}", self.mesh
        rows = np.full(len(mesh.numbers), -1)
        rows[np.array(mesh.ids, int)] = range(len(mesh.ids))
        points = np.array(mesh.points).reshape(-1, 3) * (1, 1, self.file.height_scale)
        fault = mesh.fault
        if (rows >= 0).sum() < len(mesh.ids):
            fault = "two points have one id"
        elif not (np.abs(points) < _FARTHEST).all():
            fault = "a coordinate is not a number or is far too large"
        elif not fault and (rows < 0).any():
            fault = f"a face needs point {list(mesh.numbers)[rows.argmin()][:20]}, which is missing"
        if fault:
            raise InputError(f"{where} is damaged: {fault}. Export it again.")
        if not mesh.corners:
            raise InputError(f"{where} has no triangles. Export it again with its points and faces.")
        faces = rows[np.array(mesh.corners)].reshape(-1, 3)
        distinct = np.unique(np.sort(faces, axis=1), axis=0)
        corners, notes = points[distinct], []
        if repeats := len(faces) - len(distinct):
            notes.append(Note(f"{where} repeats {format_count(repeats, 'face')}. Each was counted once."))
        sqft = np.abs(signed_areas(corners)).sum() * self.file.feet_per_unit**2
        if not self.file.area_agrees(self.stated_area, sqft, _AREA_AGREES * sqft):
            stated = self.file.format_area(self.stated_area)
            text = f"{where} has faces over {sqft:,.0f} sq ft, but states {stated}."
            notes.append(Note(f"{text} Faces may be missing, or a boundary left out.", prominent=True))
        return Mesh(corners, self.file.crs, self.file.units, self.file.feet_per_unit, tuple(notes))


class LandXml:
    def __init__(self, name: str, path: Path, progress: Progress = SILENT) -> None:
        self.name = name
        self._meshes: dict[Element, _MeshData] = defaultdict(_MeshData)
        self._faces = 0
        self.root = parse_xml(name, read_text(path, MAX_BYTES, name), progress, self._consume)
        if self.root.tag != "LandXML":
            raise InputError(f"{name} is not LandXML. In the CAD program, export the surfaces to LandXML.")
        self._units = next((units.attrib for units in self.root.iterfind("Units/*")), {})
        self.units, self.feet_per_unit = self._unit(self._units.get("linearUnit", ""))
        heights = self._units.get("elevationUnit")
        self.height_scale = self._unit(heights)[1] / self.feet_per_unit if heights else 1.0
        system = next((found.attrib for found in self.root.iter("CoordinateSystem")), {})
        code = system.get("epsgCode", "").upper().removeprefix("EPSG:").strip()
        self.crs = f"EPSG:{code}" if code.strip("0") else system.get("ogcWktCode", "").strip() or None

    def surfaces(self) -> list[LandXmlSurface]:
        surfaces = []
        for element in self.root.iter("Surface"):
            name = element.get("name", "").strip() or "surface"
            stated_area = next((part.get("area2DSurf", "") for part in element.iter("Definition")), "")
            surfaces.append(LandXmlSurface(name, self, self._meshes[element], stated_area))
        return surfaces

    def format_area(self, stated: str) -> str:
        return f"{float(stated):,.0f}" if float(stated) > 100 else f"{float(stated):g}"

    def area_agrees(self, stated: str, sqft: float, slack_sqft: float) -> bool:
        """Whether a stated area, if any, matches `sqft`. It is in the area unit or the length's square."""
        try:
            stated_area = float(stated)
        except ValueError:
            return True
        rounding = 0.5 * 10.0 ** -len(stated.partition(".")[2])
        named = {"acre": SQFT_PER_ACRE, "hectare": 10_000 * FEET_PER_METER**2}
        sizes = (self.feet_per_unit**2, named.get(self._units.get("areaUnit", ""), 0))
        agrees = any(abs(stated_area * size - sqft) <= slack_sqft + rounding * size for size in sizes)
        return agrees or not stated_area

    def _unit(self, unit_name: str) -> tuple[str, float]:
        if (unit := parse_unit(unit_name)) is None:
            fault = f"has lengths in '{unit_name[:30]}'" if unit_name else "states no unit of length"
            raise InputError(f"{self.name} {fault}. Export it again in feet or meters.")
        return unit, FEET_PER_UNIT[unit]

    def _consume(self, element: Element, around: list[Element]) -> bool:
        """Collect a point or a face as it is parsed. True for an element that the tree need not keep."""
        if element.tag in ("P", "F") and len(around) > 3 and around[-3].tag == "Surface":
            self._meshes[around[-3]].add(element)
            self._faces += element.tag == "F"
            if self._faces > MAX_FACES:
                advice = "Export only the two surfaces, cut to the site and its surroundings."
                raise InputError(f"{self.name} is over the limit of {MAX_FACES:,} faces. {advice}")
            return True
        return bool(around) and element.tag in _UNUSED


def is_landxml(path: Path) -> bool:
    """Whether an XML file's root is LandXML. Most XML in a submission is a layer's metadata."""
    return _ROOT.search(read_head(path, _HEAD_BYTES).replace(b"\0", b"")) is not None


def read_site_and_lots(file: LandXml) -> tuple[Records | None, Records]:
    """The site's boundary, if a parcel holds all the others, and the rest as lots."""
    parcels = [parcel for parcel in file.root.iter("Parcel") if parcel.find("CoordGeom/*") is not None]
    notes = []
    limits.check_features(len(parcels), file.name)
    keys = ("name", "class", "parcelType")
    if others := [parcel for parcel in parcels if any(_NO_LOT.search(parcel.get(key, "")) for key in keys)]:
        names = format_brief_list(f"'{parcel.get('name', '')}'" for parcel in others)
        notes.append(Note(f"{file.name}: these easements or rights of way are not lots: {names}.", True))
    not_lots = set(others)
    parcels = [parcel for parcel in parcels if parcel not in not_lots]
    points = {point.get("name", ""): point.text or "" for point in file.root.iter("CgPoint")}
    shapes, vertices = [], 0
    for parcel in parcels:
        shapes.append(_parcel_shape(file, parcel, points))
        vertices += shapely.get_num_coordinates(shapes[-1])
        limits.check_vertices(vertices, file.name)
    sqft = [shape.area * file.feet_per_unit**2 for shape in shapes]
    if differing := [
        f"'{parcel.get('name', '')}' ({area:,.0f} sq ft for {file.format_area(parcel.get('area', ''))})"
        for parcel, area in zip(parcels, sqft, strict=True)
        if not file.area_agrees(parcel.get("area", ""), area, max(1, area / 10_000))
    ]:
        fault = f"the stated area is not the drawn one for {format_count(len(differing), 'parcel')}"
        notes.append(Note(f"{file.name}: {fault}: {format_brief_list(differing, 5)}.", prominent=True))

    def records(rows: Sequence[int]) -> Records:
        fields = [nonblank_fields([("lot", parcels[row].get("name"))]) for row in rows]
        return Records(np.array(shapes, object)[list(rows)], fields, file.crs, file.units, tuple(notes))

    rows = range(len(shapes))
    largest = max(rows, key=sqft.__getitem__, default=0)
    rest = [row for row in rows if row != largest]
    if rest and _contains_all(shapes[largest], [shapes[row] for row in rest]):
        return records([largest]), records(rest)
    return None, records(rows)


def _contains_all(outer: BaseGeometry, inner: list[BaseGeometry]) -> bool:
    whole, lots = shapely.make_valid(outer), shapely.make_valid(inner)
    shapely.prepare(whole)
    lots = lots[~shapely.covers(whole, lots)]
    return all(lot.intersection(whole).area >= _HOLDS_SHARE * lot.area for lot in lots)


def _parcel_shape(file: LandXml, parcel: Element, points: Mapping[str, str]) -> BaseGeometry:
    where, reach = f"The parcel '{parcel.get('name', '')}' in {file.name}", HAIRLINE_FT / file.feet_per_unit
    runs, vertices = [], 0
    try:
        for side in parcel.iterfind("CoordGeom/*"):
            if side.tag != "Feature":
                runs.append(_side_points(side, points))
                limits.check_vertices(vertices := vertices + len(runs[-1]), where)
    except ValueError as error:
        raise InputError(f"{where} cannot be read ({error}). Export it with only lines and arcs.") from error
    rings: list[Polygon] = []
    ring: list[Point] = []
    for run in runs:
        if ring:  # a side that two lots share may run either way
            gaps = [math.dist(ring[tip], run[end]) for tip in (-1, 0) for end in (0, -1)]
            joint = next((index for index, gap in enumerate(gaps) if gap <= reach), None)
            if joint is None:
                raise _not_closed_error(where, ring[-1])
            ring, run = ring[::-1] if joint > 1 else ring, run[::-1] if joint % 2 else run
        ring[-1:] = run
        if len(ring) > 3 and math.dist(ring[0], ring[-1]) <= reach:
            rings.append(shapely.Polygon(ring[:-1]))
            ring = []
    if ring and (not rings or math.dist(ring[0], ring[-1]) > reach):
        raise _not_closed_error(where, ring[-1])
    return polygons_from_rings(rings)


def _not_closed_error(where: str, end: Point) -> InputError:
    place = f"northing {end[1]:,.2f}, easting {end[0]:,.2f}"
    return InputError(f"{where} is not closed at {place}. Close it and export it again.")


def _side_points(side: Element, points: Mapping[str, str]) -> list[Point]:
    def corner(tag: str) -> Point:
        found = side.find(tag)
        text = "" if found is None else (found.text or "").strip() or points.get(found.get("pntRef", ""), "")
        return _parse_point(text)

    if side.tag == "Line":
        return [corner("Start"), corner("End")]
    if side.tag == "Curve" and side.get("rot") in ("cw", "ccw"):
        start, is_clockwise = corner("Start"), side.get("rot") == "cw"
        return [start, *arc_points(start, corner("Center"), corner("End"), is_clockwise)]
    if side.tag == "IrregularLine":
        flat = side.findtext("PntList2D")
        between = _parse_points((flat or side.findtext("PntList3D", "")).split(), 2 if flat else 3)
        return [corner("Start"), *between, corner("End")]
    if side.tag == "Chain":
        return [_parse_point(points.get(name, "")) for name in (side.text or "").split() or [""]]
    raise ValueError("a curve that turns neither way" if side.tag == "Curve" else f"a {side.tag[:30]}")


def _parse_point(text: str) -> Point:
    return _parse_points(text.split()[:2], 2)[0]


def _parse_points(words: Sequence[str], size: int) -> list[Point]:
    numbers = [float(word) for word in words]
    if not numbers or len(numbers) % size or not all(map(math.isfinite, numbers)):
        raise ValueError("a point is missing")
    return list(zip(numbers[1::size], numbers[::size], strict=True))


def landxml_layers(name: str, path: Path, progress: Progress) -> Listing:
    """List a file's parcels and surfaces. A fault in it stops no review that can do without it."""
    try:
        file = LandXml(name, path, progress)
    except InputError as refusal:
        return [], [Note(f"Not read: {refusal}", prominent=True)]
    try:
        layers = [
            SourceLayer(title, name, len(records.shapes), partial(replace, records), default_role=role)
            for (role, title), records in zip(_TITLES.items(), read_site_and_lots(file), strict=True)
            if records and len(records.shapes)
        ]
    except InputError as refusal:
        layer = refusing_layer(_TITLES[Role.PARCELS], name, str(refusal))
        layers = [replace(layer, default_role=Role.PARCELS)]
    for surface in file.surfaces():
        message = f"'{surface.name}' is a surface, which can be only a grade. Choose another layer."
        grade = _GRADES[is_finished_grade(surface.name)]
        layer = refusing_layer(surface.name, name, message, 1)
        layers.append(replace(layer, mesh=surface.read, default_role=grade))
    return layers, []
