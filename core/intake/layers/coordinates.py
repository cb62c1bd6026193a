"""Bringing a layer into county feet, from its stated system or else from where its coordinates fall."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import numpy as np
import shapely
from pyproj.exceptions import ProjError

from ...base.arrays import BoolArray, FloatArray, GeometryArray
from ...base.errors import InputError, Remedy
from ...gis.projection import Transform, crs_transform, horizontal_crs, transform_shapes
from ...gis.tin import Tin, build_tin
from ...gis.units import COUNTY_CRS, COUNTY_EXTENT_FT, FEET_PER_METER, FEET_PER_UNIT, UNIT_NAMES
from ...gis.vectors import Bounds
from ...model.notes import Note
from ...model.takeoff import XY, Placement
from .source import Mesh, Records, geometry_array

_GRID_UNITS = ("ft", "m", "in", "mm")
_DEGREES = "EPSG:4326"
# Each puts the county in a range of numbers that none of the others reaches.
_LIKELY_SYSTEMS = (_DEGREES, "EPSG:2289", "EPSG:32154", "EPSG:3071", "EPSG:26916", "EPSG:3857")
_FEET_IN_A_DEGREE = 364_500  # of latitude, here
_MARGIN_FT = 26_400  # how far past the extent a shape on the county line may reach
_WIDEST_LOCAL_FT = 1_000_000
_LONGEST_PERIMETER_FT = 52_800
_LOCAL_UNIT = re.compile(r'(?is)(?:LOCAL_CS|ENGCRS)\["(?!undefined|unknown).*UNIT\["[^"]*",\s*(\d+\.?\d*)')


@dataclass(frozen=True)
class CoordinateSystem:
    """A layer's coordinate system: a CRS, or a plain unit with or without the reviewer's placement."""

    name: str
    definition: str | None = None  # None where the coordinates need only be scaled
    feet_per_unit: float = 1.0
    is_degrees: bool = False
    is_wgs84: bool = False
    is_local: bool = False
    placement: Placement | None = None  # the reviewer's, of local coordinates

    def to_feet(self) -> Transform:
        """The transform from these coordinates to county feet, or to plain feet where they are local."""
        if self.definition:
            return crs_transform(self.definition)
        if self.placement:
            return _similarity_transform(*self.placement.transform(self.feet_per_unit))
        return lambda x, y: (x * self.feet_per_unit, y * self.feet_per_unit)

    def from_feet(self) -> Transform:
        if self.definition:
            return crs_transform(COUNTY_CRS, self.definition)
        scale = self.feet_per_unit
        factor, shift = self.placement.transform(scale) if self.placement else (scale, 0)
        return _similarity_transform(1 / factor, -shift / factor)

    def point_from_feet(self, east: float, north: float) -> XY:
        x, y = self.from_feet()(np.array([east]), np.array([north]))
        return float(x[0]), float(y[0])

    def feet_per_unit_at(self, x: float, y: float) -> float:
        """How many feet one unit northward is, at a point."""
        if not self.definition:
            return self.feet_per_unit
        east, north = self.to_feet()([x, x], [y, y + 0.001])
        return round(math.hypot(east[1] - east[0], north[1] - north[0]) * 1000, 3)


def _similarity_transform(factor: complex, shift: complex) -> Transform:
    """The transform that rotates and scales by `factor`, then adds `shift`."""

    def turn(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        points = factor * (x + 1j * y) + shift
        return points.real, points.imag

    return turn


@dataclass(frozen=True)
class PlacedShapes:
    """Shapes in feet, and the system that they came in."""

    shapes: GeometryArray
    system: CoordinateSystem
    rounding_step_ft: float = 0.0  # how coarsely their degrees were rounded
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class CoordinateSettings:
    """What the office and the reviewer have said of where a plan lies."""

    extent_ft: Bounds
    units: str | None = None  # of local coordinates
    placement: Placement | None = None


def place_records(records: Records, label: str, given: CoordinateSettings, is_drawing: bool) -> PlacedShapes:
    """Bring shapes into county feet, or plain feet if they are local. Messages call their layer `label`."""
    extent_ft, units, placement = given.extent_ft, given.units, given.placement
    if records.system:
        return PlacedShapes(transform_shapes(records.shapes, records.system.to_feet()), records.system)
    frame = records.shapes if records.crs_sample is None else records.crs_sample
    points = shapely.get_coordinates(frame)
    if not len(points):
        return PlacedShapes(records.shapes, CoordinateSystem(""))
    if not (np.abs(points) < 1e12).all():
        fault = "has coordinates that are not numbers or are far too large"
        raise InputError(f"{label} {fault}. Export it again.")
    sample = points[:: len(points) // 500 + 1]
    stated = _parse_crs(records.crs) if records.crs else None
    notes = []
    if stated and _falls_within(stated, sample, extent_ft):
        system = stated
    elif stated and not (stated.is_degrees and np.abs(sample).max() > 360):
        raise _outside_error(label, stated, frame, extent_ft)
    elif not placement and (inferred := _infer_system(frame, extent_ft, units or records.units)):
        system = inferred
        notes.append(_inference_note(records, label, system, units))
    elif stated or (not is_drawing and np.abs(sample).max() <= 180 and np.ptp(sample, axis=0).max() < 1):
        raise _outside_error(label, stated or _system_of_code(_DEGREES), frame, extent_ft)
    else:
        system, note = _local_system(records, label, given)
        if placement:
            system = apply_placement(system, placement, label, extent_ft)
        drawn = shapely.get_coordinates(records.shapes)
        if len(drawn) and np.ptp(drawn, axis=0).max() * system.feet_per_unit > _WIDEST_LOCAL_FT:
            advice = "Remove its stray shapes, or check its units."
            raise InputError(f"{label} spreads over hundreds of miles. {advice}")
        notes.append(note)
    shapes = transform_shapes(records.shapes, system.to_feet())
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(f"{label} has shapes far outside {extent_name(extent_ft)}. Remove them.")
    return PlacedShapes(shapes, system, _rounding_step_ft(points) if system.is_degrees else 0.0, tuple(notes))


def extent_name(extent_ft: Bounds) -> str:
    return "Dane County" if tuple(extent_ft) == COUNTY_EXTENT_FT else "the extent that the office has set"


@lru_cache(maxsize=256)
def _parse_crs(definition: str) -> CoordinateSystem | None:
    """The system that a CRS code or WKT defines, or None if it does not say where on earth they are."""
    # A PROJ string could name a file to open, and PROJ takes a bare word for a name to search for.
    is_code_or_wkt = re.match(r"(?i)(EPSG|ESRI):\d+$|[A-Z_]+ ?\[", definition)
    if not is_code_or_wkt or re.search("(?i)grids|init=|FILE", definition):
        return None
    try:
        crs = horizontal_crs(definition)
        if not (crs.is_projected or crs.is_geographic) or crs.name.lower().startswith("undefined"):
            return None
        crs_transform(definition)
    except ProjError:
        return None
    is_wgs84 = re.search("WGS.?(19)?84|World Geodetic", crs.datum.name if crs.datum else "") is not None
    return CoordinateSystem(crs.name, definition, is_degrees=crs.is_geographic, is_wgs84=is_wgs84)


def _system_of_code(code: str) -> CoordinateSystem:
    return _parse_crs(code) or CoordinateSystem(code, code)


def _falls_within(system: CoordinateSystem, sample: FloatArray, extent_ft: Bounds) -> bool:
    """Whether any of the sample falls within the extent. Strays are dealt with once the role is known."""
    west, south, east, north = extent_ft
    x, y = system.to_feet()(sample[:, 0], sample[:, 1])
    return bool(((west <= x) & (x <= east) & (south <= y) & (y <= north)).any())


def compare_to_extent(boxes: FloatArray, extent_ft: Bounds) -> tuple[BoolArray, BoolArray]:
    """Whether each box reaches the extent, and whether all of it stays near."""
    # By its numbers, since GEOS 3.11 finds that the flat box of a level line touches nothing.
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])
    least, most = np.array(extent_ft[:2]), np.array(extent_ft[2:])
    reaches = (low <= most) & (high >= least)
    stays_near = (low >= least - _MARGIN_FT) & (high <= most + _MARGIN_FT)
    return reaches[:, 0] & reaches[:, 1], stays_near[:, 0] & stays_near[:, 1]


def _infer_system(shapes: GeometryArray, extent_ft: Bounds, claimed: str | None) -> CoordinateSystem | None:
    """The system that puts a whole shape in the county: one corner of a local plan may land by chance."""
    boxes = shapely.bounds(shapes[~shapely.is_missing(shapes) & ~shapely.is_empty(shapes)])
    west, south, east, north = boxes[:: len(boxes) // 500 + 1].T
    scaled = (
        CoordinateSystem(f"the county grid in {UNIT_NAMES[unit]}", None, FEET_PER_UNIT[unit])
        for unit in _GRID_UNITS
    )
    for system in chain(scaled, map(_system_of_code, _LIKELY_SYSTEMS)):
        move = system.to_feet()
        placed = np.column_stack([*move(west, south), *move(east, north)])
        landed = placed[np.logical_and(*compare_to_extent(placed, extent_ft))]
        perimeter_ft = 2 * np.abs(landed[:, 2:] - landed[:, :2]).sum(axis=1)
        # Local millimeters run to the same numbers as the county grid, where the plan would be miles across.
        is_oversized = claimed == "mm" and (perimeter_ft > _LONGEST_PERIMETER_FT).any()
        if len(landed) and (system.feet_per_unit == FEET_PER_UNIT["mm"] or not is_oversized):
            return system
    return None


def _inference_note(records: Records, label: str, system: CoordinateSystem, units: str | None) -> Note:
    fault = "states no coordinate system"
    if records.crs:
        fault = "states a coordinate system that is not recognized or does not suit its coordinates"
    text = f"{label} {fault}. It was read as {system.name}, because that puts it in the county."
    is_prominent = bool(records.crs)
    for source, claimed in (("its header", records.units), ("the setting for units", units)):
        if claimed and not system.definition and FEET_PER_UNIT[claimed] != system.feet_per_unit:
            text += f" So {source}, which says {UNIT_NAMES[claimed]}, was overruled."
            is_prominent = is_prominent or claimed == units
    return Note(text, prominent=is_prominent)


def _local_system(records: Records, label: str, given: CoordinateSettings) -> tuple[CoordinateSystem, Note]:
    """The system of local coordinates, in the units that are set or claimed, and a note that says so."""
    placement = given.placement
    unit = given.units or records.units or unit_of_local_system(records.crs or "") or "ft"
    where = "so whatever needs its location is unknown"
    if placement:
        where = f"and {placement.describe(FEET_PER_UNIT[unit])}"
    text = f"{label} is in local coordinates, {where}. It was measured in {UNIT_NAMES[unit]}."
    advice = Remedy(
        "To confirm or change that, give --units.", "To change that, choose the units under Layers."
    )
    note = Note.with_advice(text, advice, prominent=True)
    return CoordinateSystem(f"local, in {UNIT_NAMES[unit]}", None, FEET_PER_UNIT[unit], is_local=True), note


def apply_placement(
    local: CoordinateSystem, placement: Placement, label: str, extent_ft: Bounds
) -> CoordinateSystem:
    """A local system, located by the reviewer's two points. Points that do not fit are refused."""
    placement.check(local.feet_per_unit, label)
    known = np.array(placement.known)
    if not compare_to_extent(np.hstack([known, known]), extent_ft)[0].all():
        advice = f"Give them in county feet, {COUNTY_CRS}, east before north."
        raise InputError(f"The points that place {label} lie outside {extent_name(extent_ft)}. {advice}")
    return replace(local, name=f"{local.name}, placed by the reviewer", is_local=False, placement=placement)


def unit_of_local_system(definition: str) -> str | None:
    """The unit that a local CRS names, if any. An undefined one always says meters, which tells nothing."""
    if not (meters := _LOCAL_UNIT.match(definition)):
        return None
    feet = float(meters[1]) * FEET_PER_METER
    return next((unit for unit, size in FEET_PER_UNIT.items() if np.isclose(feet, size, rtol=1e-4)), None)


def _outside_error(label: str, system: CoordinateSystem, shapes: GeometryArray, extent: Bounds) -> InputError:
    sample = shapely.get_coordinates(shapes)[:500]
    x, y = sample[0]
    if likely := _infer_system(shapes, extent, None):
        remedy = f"Its coordinates would fit {likely.name}: correct its stated system (a shapefile's .prj)."
    elif system.is_degrees and _falls_within(system, sample[:, ::-1], extent):
        remedy = "Its latitude comes before its longitude: export it with longitude first."
    else:
        either_way = f"in {COUNTY_CRS}, or with no coordinate system if it is drawn from a local origin"
        remedy = f"Check that it is the right site, and export it {either_way}."
    start = f"it starts at {x:,.4f}, {y:,.4f} in {system.name}"
    return InputError(f"{label} lies outside {extent_name(extent)}: {start}. {remedy}")


def _rounding_step_ft(degrees: FloatArray) -> float:
    """The step to which coordinates in degrees were rounded, or 0."""
    for places in range(3, 9):
        if np.abs(degrees - degrees.round(places)).max() < 1e-12:
            return _FEET_IN_A_DEGREE / 10**places
    return 0.0


def place_tin(name: str, mesh: Mesh, settings: CoordinateSettings) -> tuple[Tin, PlacedShapes]:
    """A mesh as a TIN in county feet, and how it was placed. A local one moves with the placed drawing."""
    x, y, height = np.moveaxis(mesh.corners, 2, 0)
    box = shapely.box(x.min(), y.min(), x.max(), y.max())
    extent = Records(geometry_array([box]), [{}], mesh.crs, mesh.units)
    label = f"The surface '{name}'"
    placed = place_records(extent, label, CoordinateSettings(settings.extent_ft), is_drawing=True)
    if settings.placement and placed.system.is_local:
        placed = place_records(extent, label, replace(settings, units=None), is_drawing=True)
    # Where the coordinates overrule the file's unit, its heights are in theirs too.
    feet = mesh.feet_per_unit if placed.system.definition else placed.system.feet_per_unit
    corners = np.column_stack([*placed.system.to_feet()(x.ravel(), y.ravel()), height.ravel() * feet])
    return build_tin(name, corners.reshape(-1, 3, 3)), placed
