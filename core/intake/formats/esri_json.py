"""Esri JSON, as ArcGIS's Features To JSON and its map servers write it."""

from collections.abc import Iterator, Mapping
from typing import Any

import shapely
from shapely import LinearRing, MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from .. import limits
from ..layers.source import Records, cell_text, geometry_array, nonblank_fields
from .arcs import Point, arc_points, arc_through
from .domains import apply_domains

_FIRST_ESRI_CODE = 100_000
_WEB_MERCATOR = 102100


def is_esri_json(document: Mapping[str, Any]) -> bool:
    if document.get("type") in ("FeatureCollection", "Feature"):
        return False
    has_header = "spatialReference" in document or "geometryType" in document
    return has_header or any("attributes" in feature for feature in document.get("features", ())[:1])


def esri_records(name: str, document: Mapping[str, Any]) -> Records:
    if "transform" in document:
        raise InputError(f"{name} has its coordinates rounded for display. Export it as a shapefile.")
    geometries = [feature.get("geometry") or {} for feature in document["features"]]
    shapes, vertices = [], 0
    for geometry in geometries:
        runs = list(_runs(name, geometry))
        vertices += sum(map(len, runs))
        limits.check_vertices(vertices, name)
        shapes.append(_shape(geometry, runs))
    rows = [nonblank_fields((feature.get("attributes") or {}).items()) for feature in document["features"]]
    domains = {
        field["name"]: {cell_text(value["code"]): cell_text(value["name"]) for value in values}
        for field in document.get("fields") or ()
        if (values := (field.get("domain") or {}).get("codedValues"))
    }
    systems = (part["spatialReference"] for part in (document, *geometries) if part.get("spatialReference"))
    return apply_domains(Records(geometry_array(shapes), rows, _crs(next(systems, {}))), domains, name)


def _crs(system: Mapping[str, Any]) -> str | None:
    code = int(system.get("latestWkid") or system.get("wkid") or 0)
    if code == _WEB_MERCATOR:
        return "EPSG:3857"
    if code:
        return f"{'EPSG' if code < _FIRST_ESRI_CODE else 'ESRI'}:{code}"
    return str(system.get("wkt") or "") or None


def _runs(name: str, geometry: Mapping[str, Any]) -> Iterator[list[Point]]:
    """The points of each ring or path, with its arcs divided."""
    keys = ("curveRings", "rings", "curvePaths", "paths")
    for steps in next((geometry[key] for key in keys if geometry.get(key)), ()):
        run: list[Point] = []
        for step in steps:
            run += _curve(name, run[-1], step) if isinstance(step, Mapping) else [step[:2]]
            if len(run) > limits.MAX_VERTICES:
                break
        yield run


def _curve(name: str, start: Point, curve: Mapping[str, Any]) -> list[Point]:
    if "c" in curve:
        end, middle = curve["c"]
        return arc_through(start, middle[:2], end[:2])
    arc = curve.get("a")  # an ellipse adds its rotation, its axis and the ratio of its axes
    if not arc or (len(arc) > 4 and arc[-1] != 1):
        raise InputError(f"{name} has Bezier or elliptical curves. Export it as a shapefile or as GeoJSON.")
    end, center, _, is_clockwise = arc[:4]
    return arc_points(start, center[:2], end[:2], bool(is_clockwise))


def _shape(geometry: Mapping[str, Any], runs: list[list[Point]]) -> BaseGeometry | None:
    if geometry.get("rings") or geometry.get("curveRings"):
        return polygons_from_rings([shapely.Polygon(run) for run in runs])
    if runs:
        return shapely.MultiLineString(runs)
    if geometry.get("points"):
        return shapely.MultiPoint([point[:2] for point in geometry["points"]])
    return shapely.Point(geometry["x"], geometry["y"]) if isinstance(geometry.get("x"), int | float) else None


def polygons_from_rings(rings: list[Polygon]) -> Polygon | MultiPolygon:
    """One shape from filled rings. As in a shapefile, one inside another is a hole, however it runs."""
    if len(rings) == 1:
        return rings[0]
    rings = sorted(rings, key=lambda ring: -ring.area)
    filled = shapely.make_valid(rings)
    tree = shapely.STRtree(filled)
    holes: dict[int, list[LinearRing]] = {}
    for index, ring in enumerate(rings):
        around = [outer for outer in tree.query(filled[index], "covered_by") if rings[outer].area > ring.area]
        if around and max(around) in holes:
            holes[max(around)].append(ring.exterior)
        else:
            holes[index] = []
    return shapely.MultiPolygon([shapely.Polygon(rings[at].exterior, inner) for at, inner in holes.items()])
