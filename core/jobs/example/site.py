"""The made-up plan, drawn in feet from the site's southwest corner, with Quarry Road along its south."""

from typing import Any

import numpy as np
import shapely
import shapely.affinity
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import union

Rows = list[tuple[BaseGeometry, dict[str, Any]]]

WEST_LOT = Polygon([(0, 0), (215, 0), (215, 352), (0, 330)])
EAST_LOT = Polygon([(215, 0), (500, 0), (520, 250), (470, 378), (215, 352)])
SITE = union([WEST_LOT, EAST_LOT])
STORE = union([box(262, 212, 412, 290), box(312, 202, 362, 212)])
BASIN = shapely.affinity.scale(shapely.Point(450, 283).buffer(1, quad_segs=12), 23, 48)
_ROWS_FT = (85, 125, 165, 220, 275, 330, 385, 440, 485, 540)  # where each row of fence on the contour starts


def smooth_line(*points: tuple[float, float]) -> LineString:
    """A smooth line that starts and ends at the outer points, and is drawn toward the others."""
    line = np.array(points, float)
    for _ in range(4):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[0], *cuts, line[-1]])
    return LineString(line.round(2))


def _round_corners(shape: BaseGeometry, radius_ft: float) -> BaseGeometry:
    return shape.buffer(-radius_ft, quad_segs=6).buffer(radius_ft, quad_segs=6)


def plan_layers(revised: bool) -> dict[str, Rows]:
    """The plan's layers. The revision pulls back from the east line, drops parking and catches its runoff."""
    drive = smooth_line((452, -14), (452, 30), (478, 80), (470, 140), (424, 146))
    parking = _round_corners(box(250, 92 if revised else 74, 428, 192), 8)
    link = box(168, 134, 251, 158)
    old_front = box(62, 46, 182, 160)
    paving = union([parking, link, drive.buffer(12, cap_style="flat")]) - box(250, 100, 268, 184)
    repaved = box(62, 104, 182, 160)
    east_edge = [(487, 14), (500, 90), (500, 200)] if revised else [(500, 20), (506, 90), (515, 200)]
    limits = Polygon(
        [
            *((432, -18), (474, -18), (474, 8), *east_edge, (486, 262), (474, 340), (424, 344), (410, 312)),
            *((240, 312), (236, 174), (54, 174), (54, 96), (232, 96), (236, 22), (420, 22), (432, 8)),
        ]
    )
    fence = limits.buffer(1, join_style="mitre").exterior - box(0, -50, 470, 100) - box(0, 0, 56, 170)
    gap = box(490, 110, 530, 170)
    practices: dict[str, Rows] = {"sediment_barriers": [(fence - gap, {"name": "Silt fence"})]}
    if revised:
        rows = (LineString([(x, -20), (x, 130), (x - 200, 370)]) & limits.buffer(1) for x in _ROWS_FT)
        traps = [BASIN, box(238, 192, 261, 232), box(340, 172, 400, 198)]
        practices = {
            "sediment_barriers": [(line, {"name": "Silt fence"}) for line in (fence, *rows)],
            "sediment_traps": [(trap, {"name": "Trap"}) for trap in traps],
        }
    return {
        **practices,
        "parcels": [(WEST_LOT, {"lot": "1"}), (EAST_LOT, {"lot": "2"})],
        "disturbed": [(limits, {"name": "Limits of disturbance"})],
        "impervious_existing": [
            (box(70, 180, 160, 246), _existing_fields("roof", "1988")),
            (union([old_front, box(104, 0, 128, 46)]), _existing_fields("pavement", "1988")),
            (box(70, 246, 128, 286), _existing_fields("roof", "2009-06-15")),
            (_round_corners(box(276, 30, 372, 126), 10), _existing_fields("gravel", "1994", removed=True)),
        ],
        "impervious_proposed": [
            (STORE, {"surface": "roof"}),
            (union([paving, repaved]), {"surface": "pavement"}),
            (box(262, 192, 412, 212) - STORE, {"surface": "walk"}),
        ],
        "drives": [(drive, {"name": "East drive"})],
        "channels": [(LineString([(-40, -9), (560, -9)]), {"name": "Road ditch"})],
        "land_cover": [
            (WEST_LOT, {"before": "lawn", "after": "lawn"}),
            (EAST_LOT, {"before": "pasture", "after": "lawn"}),
        ],
        "drainage_areas": [(WEST_LOT, {"name": "West"}), (EAST_LOT, {"name": "East"})],
    }


def _existing_fields(surface: str, built: str, removed: bool = False) -> dict[str, str]:
    return {"surface": surface, "built": built, "removed": "yes" if removed else "no"}
