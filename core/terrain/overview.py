"""Rough outlines of the outermost watersheds, which QGIS draws in place of a large map's from afar."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from .cells import Grid
from .outlines import polygonize
from .runs import Corners, sum_corners

_OVERVIEW_STEP_CELLS = 8


def overview_polygons(corners: Corners, grid: Grid) -> dict[int, BaseGeometry]:
    """Each region's rough outline, from every eighth row and column. One that falls between them has none."""
    row, column = (
        np.minimum((at + _OVERVIEW_STEP_CELLS // 2) // _OVERVIEW_STEP_CELLS * _OVERVIEW_STEP_CELLS, limit)
        for at, limit in ((corners.row, grid.rows), (corners.column, grid.columns))
    )
    shapes = polygonize(sum_corners([corners._replace(row=row, column=column)]), grid)
    smooth = shapely.simplify(list(shapes.values()), _OVERVIEW_STEP_CELLS * min(grid.cell_x, grid.cell_y))
    return dict(zip(shapes, smooth, strict=True))
