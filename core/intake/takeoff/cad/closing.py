"""Closing limits of disturbance along the lot line or the curb at which they stop. Lengths are in feet."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from ....base.arrays import GeometryArray
from ....gis.faces import NODING_GRID_FT, line_ends
from ....gis.shapes import polygons_only

REACH_FT = 3.0


def close_along(chains: GeometryArray, area: BaseGeometry) -> Iterator[tuple[BaseGeometry, float]]:
    """The ground on each side of the chains that end on an area's edge, with the widest gap closed."""
    edge = shapely.LineString(area.exterior)
    chains = chains[shapely.dwithin(edge, np.stack(line_ends(chains)), REACH_FT).all(axis=0)]
    if not len(chains):
        return
    ends = np.concatenate(line_ends(chains))
    stops = np.sort(shapely.line_locate_point(edge, ends))
    twice = shapely.LineString([*edge.coords, *edge.coords[1:]])
    # Going around the edge, each end leads into the limits or out of them.
    arcs = [substring(twice, *span) for span in zip(stops, [*stops[1:], stops[0] + edge.length], strict=True)]
    links = shapely.shortest_line(ends, edge)
    noded = (
        shapely.union_all([*chains, *links, *arcs[side::2]], grid_size=NODING_GRID_FT) for side in (0, 1)
    )
    sides = sorted((polygons_only(shapely.build_area(lines)) for lines in noded), key=shapely.area)
    is_inside = area.intersects(shapely.line_interpolate_point(chains[0], 0.5, normalized=True))
    for side in sides if is_inside else sides[:1]:  # beside a street, the far way around is no side
        yield side, float(shapely.length(links).max())
