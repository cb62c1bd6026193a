"""What runoff reaches beyond the work, and where the work meets a road."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...gis.place_names import describe_place
from ...gis.shapes import intersection
from ...model.erosion import RoadEntrance
from ...model.measured import Measurements
from ...model.plan import Plan, Role
from ...model.terrain import format_stream
from ..surroundings import Surroundings

ROAD_REACH_FT = 60  # from a center line: half a right-of-way, and a little more
_PAD_FT = 25
# How near runoff must come to reach a feature, and what one with no name is called.
_LAYERS = {
    "roads": (35, "the road"),
    "wetlands": (0, "a wetland"),
    "trout_streams": (30, "a trout stream"),
    "streams": (20, "a stream"),
    "lakes": (0, "a lake"),
}


def name_what_is_reached(
    course: BaseGeometry, measured: Measurements, surroundings: Surroundings
) -> tuple[str, ...]:
    """What a course of runoff reaches, in order, as far as the first open water."""
    points = shapely.points(shapely.get_coordinates(shapely.segmentize(course, 10)))
    paths = [path for path in measured.drainage.paths if path.from_disturbed] if measured.drainage else []
    if len(paths) == 1:  # all of the work's runoff ends in one place, and so this does
        onward = shapely.points(shapely.get_coordinates(shapely.segmentize(paths[0].line, 10)))
        is_farther = shapely.distance(measured.disturbed, onward) > measured.disturbed.distance(points[-1])
        points = np.append(points, onward[is_farther])
    met, last, is_neighbors = {}, len(points), ~shapely.dwithin(measured.site, points, 1)
    for layer, (reach_ft, unnamed) in _LAYERS.items():
        for feature in surroundings.features(layer):
            if (near := shapely.dwithin(feature.shape, points, reach_ft)).any():
                name, first = feature.fields.get("name"), int(near.argmax())
                if layer == "roads":
                    met[f"the ditch along {name or unnamed}"], is_neighbors = first, is_neighbors & ~near
                elif layer == "wetlands":
                    met[f"{unnamed} ({name})" if name else unnamed] = first
                elif first < last:
                    is_trout = layer == "trout_streams"
                    words = f"a trout stream, {format_stream(name, feature.fields.get('trout_class'))}"
                    met[words if is_trout and name else name or unnamed] = last = first
    if is_neighbors.any():
        met["neighboring land"] = int(is_neighbors.argmax())
    closed = [
        measured.closed.shape,
        *(each.shape for each in (measured.drainage.watersheds if measured.drainage else ())),
    ]
    if shapely.intersects(closed, points[-1]).any():
        met["a closed watershed"] = len(points)
    return tuple(name for name in sorted(met, key=met.__getitem__) if met[name] <= last)


def find_entrance(plan: Plan, surroundings: Surroundings) -> RoadEntrance | None:
    """Where the work meets a mapped road: at a pad, if one lies there. None unless the pads are known."""
    pads = plan.practices.get(Role.TRACKING_PADS)
    work = plan.disturbed
    roads = [road for road in surroundings.features("roads") if road.shape.dwithin(work, ROAD_REACH_FT)]
    if pads is None or not roads:
        return None
    near = [pad for pad in pads if pad.dwithin(work, _PAD_FT)]
    padded = [(road, pad) for road in roads for pad in near if pad.dwithin(road.shape, ROAD_REACH_FT)]
    road = min(roads, key=lambda road: road.shape.distance(work))
    meeting = intersection(work, road.shape.buffer(road.shape.distance(work) + _PAD_FT))
    road, place = padded[0] if padded else (road, meeting)
    where = describe_place(place, plan.site, plan.north_degrees)
    return RoadEntrance(road.fields.get("name", "the road"), bool(padded), where, place)
