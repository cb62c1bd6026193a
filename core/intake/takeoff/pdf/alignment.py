"""Finding a known outline on another page: the same set's next sheet, or a revised one."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import ComplexArray, to_xy
from ....base.errors import InputError
from ....model.takeoff import XY
from ...layers.outlines import points_along
from .page_content import PageContent

_PROBES = 200
_ON_A_LINE_PT = 1.0
_SAME_CORNER_PT = 0.6
_MAX_CORNERS, _MAX_TRIED = 12, 8
_MIN_SHARE = 0.6  # a lot's line is often dashed
USUAL_SCALE_FACTORS = (1, 0.5, 2)
_TURNS = (1, 1j, -1, -1j)


def share_on_lines(shape: BaseGeometry, page: PageContent) -> float:
    """How much of a shape's edge follows the page's lines, or the dark of a scan."""
    probes = points_along(shape.boundary if shape.area else shape, _PROBES)
    is_on = np.zeros(_PROBES, bool)
    is_on[page.line_tree.query(probes, "dwithin", _ON_A_LINE_PT)[0]] = True
    if page.is_scan:
        with suppress(InputError):
            is_on |= [page.bitmap().is_dark_near(at, _ON_A_LINE_PT) for at in shapely.get_coordinates(probes)]
    return float(is_on.mean())


def align_outline(
    site: BaseGeometry, page: PageContent, sizes: Iterable[float] = USUAL_SCALE_FACTORS
) -> tuple[XY, ...] | None:
    """Find the site's outline on a page: two points of the page, then the two of the outline that lie there.

    Empty if it lies as it is. None unless it is found in one way only, moved, turned by quarters and in one
    of those sizes.
    """
    if site.is_empty:
        return None
    outline = shapely.transform(site, lambda points: points * (1, -1))  # a takeoff's own y runs up
    if share_on_lines(outline, page) >= _MIN_SHARE:
        return ()
    corners = shapely.get_coordinates(outline.convex_hull.simplify(2))[:-1] @ (1, 1j)
    corners, drawn = corners[:: len(corners) // _MAX_CORNERS + 1], page.corners.data @ (1, 1j)
    if len(corners) < 3 or not len(drawn):
        return None
    found: list[tuple[complex, complex]] = []
    for factor in (size * turn for size in sizes for turn in _TURNS):
        for shift in _likely_shifts(factor * corners, drawn, page):
            moved = shapely.transform(outline, lambda at: to_xy(factor * (at @ (1, 1j)) + shift))  # noqa: B023
            is_new = all(abs(factor - other) > 0.01 or abs(shift - moved_by) > 2 for other, moved_by in found)
            if is_new and share_on_lines(moved, page) >= _MIN_SHARE:
                found.append((factor, shift))
    if len(found) != 1:
        return None
    ends = np.array([corners[0], corners[np.abs(corners - corners[0]).argmax()]])
    points = to_xy(np.append(found[0][0] * ends + found[0][1], ends))
    return tuple((x, y) for x, y in points.round(3).tolist())


def _likely_shifts(corners: ComplexArray, drawn: ComplexArray, page: PageContent) -> ComplexArray:
    """The shifts that put most of the corners on the page's own."""
    shifts = np.append(drawn - corners[0], drawn - corners[len(corners) // 2])
    misses, allowed = np.zeros(len(shifts), int), len(corners) // 3
    for corner in corners:
        moved = to_xy(shifts + corner)
        distances, _ = page.corners.query(moved, distance_upper_bound=_SAME_CORNER_PT)
        misses += np.isinf(distances)
        shifts, misses = shifts[misses <= allowed], misses[misses <= allowed]
    return shifts[np.argsort(misses, kind="stable")[:_MAX_TRIED]]
