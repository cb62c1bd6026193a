"""Finding room on a sheet for a comment, where it covers least of the drawing."""

import math

import numpy as np
from scipy.ndimage import uniform_filter
from shapely import Point

from ...intake.takeoff.pdf.document import PdfPage
from ...intake.takeoff.pdf.rendering import render_window
from ...model.sheets import Box

_CELLS = 400  # along the page's longer side
_LIGHTEST_INK = 240
_INK_WEIGHT = 40  # a box a fortieth full of linework is as bad as one across the sheet
_UNPRINTED_CELLS = 4  # along each edge
_TAKEN = 1e6


class FreeSpace:
    def __init__(self, page: PdfPage) -> None:
        self._cell_pt = max(page.size) / _CELLS
        gray = render_window(page, (0, 0, *page.size), 1 / self._cell_pt).mean(axis=2)
        # Against the paper's own shade, since a scan's is gray.
        self._ink = (gray < _LIGHTEST_INK / 255 * np.percentile(gray, 90)).astype(float)
        inner = (slice(_UNPRINTED_CELLS, -_UNPRINTED_CELLS),) * 2
        self._ink = np.pad(self._ink[inner], _UNPRINTED_CELLS, constant_values=_TAKEN)

    def avoid(self, box: Box, weight: float = _TAKEN) -> None:
        """Count a box as if that share of it were ink. By default nothing may overlap it."""
        left, top, right, bottom = (max(0, round(side / self._cell_pt)) for side in box)
        self._ink[top : bottom + 1, left : right + 1] += weight

    def take(self, size: tuple[float, float], near: Point, max_ink: float = _TAKEN) -> Box | None:
        """Reserve the best box of that width and height. None if even that covers over `max_ink`."""
        columns, rows = (math.ceil(side / self._cell_pt) + 3 for side in size)
        ink = uniform_filter(self._ink, (rows, columns), mode="constant", cval=_TAKEN)
        y, x = np.indices(ink.shape) * self._cell_pt
        cost = _INK_WEIGHT * ink + np.hypot(x - near.x, y - near.y) / (_CELLS * self._cell_pt)
        if ink.flat[best := cost.argmin()] > max_ink:
            return None
        left, top = x.flat[best] - size[0] / 2, y.flat[best] - size[1] / 2
        self.avoid(box := (left, top, left + size[0], top + size[1]))
        return box
