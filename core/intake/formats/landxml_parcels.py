"""LandXML's parcels, rebuilt from their lines and arcs."""

import math
import re
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element  # nosec B405: only the type

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.wording import format_brief_list, format_count
from ...model.notes import Note
from .. import limits
from ..repair import HAIRLINE_FT
from ..source import Records, geometry_array, nonblank_fields
from .arcs import Point, arc_points
from .esri_json import polygons_from_rings
from .landxml import LandXml

_NO_LOT = re.compile(r"(?i)easement|esmt|set.?back|right.of.way|\br/w\b|\br\.?o\.?w\b")
_HOLDS_SHARE = 0.99


def read_site_and_lots(file: LandXml) -> tuple[Records | None, Records]:
    """The site's boundary, if a parcel holds all the others, and the rest as lots."""
    parcels = [parcel for parcel in file.root.iter("Parcel") if parcel.find("CoordGeom/*") is not None]
    notes = []
    limits.check_limit(len(parcels), limits.MOST_FEATURES, "features", file.name)
    if others := [parcel for parcel in parcels if not _is_lot(parcel)]:
        names = format_brief_list(f"'{parcel.get('name', '')}'" for parcel in others)
        notes.append(Note(f"{file.name}: these easements or rights of way are not lots: {names}.", True))
    parcels = list(filter(_is_lot, parcels))
    points = {point.get("name", ""): point.text or "" for point in file.root.iter("CgPoint")}
    shapes, vertices = [], 0
    for parcel in parcels:
        shapes.append(_parcel_shape(file, parcel, points))
        vertices += shapely.get_num_coordinates(shapes[-1])
        limits.check_limit(vertices, limits.MOST_VERTICES, "vertices", file.name)
    sqft = [shape.area * file.feet_per_unit**2 for shape in shapes]
    if differing := [
        f"'{parcel.get('name', '')}' ({area:,.0f} sq ft for {file.format_area(parcel.get('area', ''))})"
        for parcel, area in zip(parcels, sqft, strict=True)
        if not file.area_agrees(parcel.get("area", ""), area, max(1, area / 10_000))
    ]:
        text = (
            f"{file.name}: the stated area is not the drawn one for {format_count(len(differing), 'parcel')}"
        )
        notes.append(Note(f"{text}: {format_brief_list(differing, 5)}.", prominent=True))

    def records(rows: Sequence[int]) -> Records:
        fields = [nonblank_fields([("lot", parcels[row].get("name"))]) for row in rows]
        return Records(
            geometry_array([shapes[row] for row in rows]), fields, file.crs, file.units, tuple(notes)
        )

    rows = range(len(shapes))
    largest = max(rows, key=sqft.__getitem__, default=0)
    rest = [row for row in rows if row != largest]
    if rest and _contains_all(shapes[largest], [shapes[row] for row in rest]):
        return records([largest]), records(rest)
    return None, records(rows)


def _is_lot(parcel: Element) -> bool:
    return not any(_NO_LOT.search(parcel.get(key, "")) for key in ("name", "class", "parcelType"))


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
                limits.check_limit(
                    vertices := vertices + len(runs[-1]), limits.MOST_VERTICES, "vertices", where
                )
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
        return _parse_points(text.split()[:2], 2)[0]

    if side.tag == "Line":
        return [corner("Start"), corner("End")]
    if side.tag == "Curve" and side.get("rot") in ("cw", "ccw"):
        return [
            corner("Start"),
            *arc_points(corner("Start"), corner("Center"), corner("End"), side.get("rot") == "cw"),
        ]
    if side.tag == "IrregularLine":
        flat = side.findtext("PntList2D")
        between = _parse_points((flat or side.findtext("PntList3D", "")).split(), 2 if flat else 3)
        return [corner("Start"), *between, corner("End")]
    if side.tag == "Chain":
        return [
            _parse_points(points.get(name, "").split()[:2], 2)[0]
            for name in (side.text or "").split() or [""]
        ]
    raise ValueError("a curve that turns neither way" if side.tag == "Curve" else f"a {side.tag[:30]}")


def _parse_points(words: Sequence[str], size: int) -> list[Point]:
    numbers = [float(word) for word in words]
    if not numbers or len(numbers) % size or not all(map(math.isfinite, numbers)):
        raise ValueError("a point is missing")
    return list(zip(numbers[1::size], numbers[::size], strict=True))
