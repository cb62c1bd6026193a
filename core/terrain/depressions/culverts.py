"""Mapped culverts as passes under the ground between their ends."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...model.notes import Note
from ..grid import CellSize, Grid, HeightReader, Heights, Window
from ..tiling import Tiling
from .stitching import CulvertPasses

_END_REACH_FT = 10.0  # a mapped end is often part way up the bank, so the lowest cell this near is taken
_POINT_REACH_FT = 50.0  # from a culvert mapped as a point to each toe of the fill
_POINT_DIRECTIONS = 16
_XY = tuple[float, ...]


class _End(NamedTuple):
    height: float
    cell: int


def snap_culverts(
    shapes: Sequence[BaseGeometry], read: HeightReader, grid: Grid, cell_ft: CellSize, tiling: Tiling
) -> tuple[CulvertPasses, list[Note]]:
    """Snap mapped culverts to the DEM's cells, with notes on any that were guessed at or left out.

    `shapes` are lines or points in the grid's coordinates. Those off the grid are passed over.
    """
    merged = [shapely.line_merge(pipe) if pipe.geom_type == "MultiLineString" else pipe for pipe in shapes]
    parts = shapely.get_parts(shapely.get_parts(merged or [None]))
    parts = parts[shapely.intersects(parts, grid.outline())]
    dimensions = shapely.get_dimensions(parts)
    reach = _POINT_REACH_FT * grid.cell_x / cell_ft[0]
    choices = [_possible_ends(part, reach) for part in parts[dimensions < 2]]
    mapped_ends = {end for pairs in choices for pair in pairs for end in pair}
    ends = _lowest_near(mapped_ends, read, grid, cell_ft, tiling)

    placed, ends_on_nodata = set(), 0
    for pairs in choices:
        found = [(ends[a], ends[b]) for a, b in pairs if a in ends and b in ends]
        if candidates := [(max(pair), min(pair)) for pair in found]:
            placed.add(min(candidates))
        else:
            ends_on_nodata += 1
    notes = []
    if points := int((dimensions == 0).sum()):
        guessed = (
            f"Culverts mapped as points ({points:,}) were taken to join the lowest ground "
            f"{_POINT_REACH_FT:.0f} ft to either side. Map them as lines to be exact."
        )
        notes.append(Note(guessed, prominent=True))
    if areas := int((dimensions == 2).sum()):
        notes.append(Note(f"Culverts mapped as areas ({areas:,}) were left out. Map them as lines.", True))
    if ends_on_nodata:
        notes.append(Note(f"Culverts with an end beyond the ground read ({ends_on_nodata:,}) were left out."))
    ordered = sorted(placed)
    upper = np.array([high.cell for high, _ in ordered], np.int64)
    lower = np.array([low.cell for _, low in ordered], np.int64)
    return CulvertPasses(upper, lower, np.array([high.height for high, _ in ordered], np.float32)), notes


def _possible_ends(part: BaseGeometry, reach: float) -> list[tuple[_XY, _XY]]:
    """A line's two ends or, for a point, a pair of ends in each of several directions."""
    points = shapely.get_coordinates(part)
    if len(points) > 1:
        return [(tuple(points[0]), tuple(points[-1]))]
    angles = np.linspace(0, np.pi, _POINT_DIRECTIONS, endpoint=False)
    arms = reach * np.column_stack([np.cos(angles), np.sin(angles)])
    return [(tuple(points[0] + arm), tuple(points[0] - arm)) for arm in arms]


def _lowest_near(
    points: set[_XY], read: HeightReader, grid: Grid, cell_ft: CellSize, tiling: Tiling
) -> dict[_XY, _End]:
    """The lowest cell near each point that has one. Points are grouped so that the DEM is read seldom."""
    reach = int(_END_REACH_FT // min(cell_ft))
    rows, columns = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    too_far = np.hypot(rows * cell_ft[1], columns * cell_ft[0]) > _END_REACH_FT
    by_band = defaultdict(list)
    for point in points:
        column, row = (int(np.floor(place)) for place in grid.to_cells(*point))
        around = Window(row, column, row + 1, column + 1).padded(reach)
        by_band[row // tiling.tile_cells, column // tiling.block_cells].append((point, around))
    ends = {}
    for group in by_band.values():
        window = Window.enclosing(around for _, around in group)
        heights = read(window)
        for point, around in group:
            near: Heights = np.where(too_far, np.nan, heights[around.slices(window)])
            if not np.isnan(near).all():
                row, column = divmod(int(np.nanargmin(near)), near.shape[1])
                cell = (around.top + row) * grid.columns + around.left + column
                ends[point] = _End(float(near[row, column]), cell)
    return ends
