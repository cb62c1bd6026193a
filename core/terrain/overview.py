"""Rough outlines of the outermost watersheds, which QGIS draws in place of a large map's from afar."""

from typing import Any

import numpy as np
import shapely

from .cells import Grid
from .outlines import polygons
from .runs import Corners, summed

STEP_CELLS = 8


def sketches(corners: Corners, grid: Grid) -> dict[int, Any]:
    """Each owner's shape from every eighth row and column. One that falls between them has none."""
    row, column = (
        np.minimum((at + STEP_CELLS // 2) // STEP_CELLS * STEP_CELLS, most)
        for at, most in ((corners.row, grid.rows), (corners.column, grid.columns))
    )
    shapes = polygons(summed([corners._replace(row=row, column=column)]), grid)
    smooth = shapely.simplify(list(shapes.values()), STEP_CELLS * min(grid.cell_x, grid.cell_y))
    return dict(zip(shapes, smooth, strict=True))
