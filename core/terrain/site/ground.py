"""The ground around a plan's work, on its existing grade and its finished one. Shapes are in county feet."""

from collections.abc import Mapping, Sequence

import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from ...base.progress import SILENT, Progress
from ...gis.shapes import single_parts
from ..elevation.dem import Dem
from ..elevation.sampling import heights_at
from .flow_field import FlowField, scatter

NEAR_FT, AROUND_FT, _FAR_FT = 100, 480, 2_400
_NEAR_CELLS, _FAR_CELLS = 600_000, 120_000
_DROPS = 8_000
_RIM_SHARE = 0.15  # of a margin
_CHANNEL_HALF_WIDTH_FT = 5


class SiteGround:
    """Each grade's surfaces, the uppermost first. `reach_ft` is how far from the work they have been read."""

    def __init__(self, grades: Mapping[str, Sequence[Dem]], work: BaseGeometry) -> None:
        self.grades, self.work, self.reach_ft = grades, work, 0
        self._fields: dict[tuple[str, int], FlowField] = {}

    def field(self, grade: str, margin_ft: int = NEAR_FT) -> FlowField:
        if (grade, margin_ft) not in self._fields:
            cells = _NEAR_CELLS if margin_ft == NEAR_FT else _FAR_CELLS
            self._fields[grade, margin_ft] = FlowField(self.grades[grade], self.work, margin_ft, cells)
            self.reach_ft = max(self.reach_ft, margin_ft)
        return self._fields[grade, margin_ft]

    def measure_channel(self, line: BaseGeometry) -> tuple[float | None, float | None]:
        """A channel's slope in percent from end to end, and the square feet that drain to it, if known."""
        longest = max(single_parts(shapely.line_merge(line), 1), key=shapely.length)
        x, y = shapely.get_coordinates(longest)[[0, -1]].T
        falls = (float(np.ptp(heights_at(surface, x, y))) for surface in [*self.grades.values()][-1])
        slope_pct = next((round(100 * fall / longest.length, 1) for fall in falls if np.isfinite(fall)), None)
        [(area_sqft, is_whole)] = self.catchments([line.buffer(_CHANNEL_HALF_WIDTH_FT)])
        return slope_pct, area_sqft if is_whole else None

    def catchments(
        self, areas: Sequence[BaseGeometry], progress: Progress = SILENT
    ) -> list[tuple[int, bool]]:
        """The square feet that drain to each area on the worse grade, and whether all of that was read."""
        by_grade = []
        for grade in self.grades:
            found: dict[int, tuple[int, bool]] = {}
            for margin_ft in (NEAR_FT, AROUND_FT, _FAR_FT):
                if unsettled := [n for n in range(len(areas)) if n not in found or not found[n][1]]:
                    drained = self._drain_to([areas[n] for n in unsettled], grade, margin_ft, progress)
                    found |= zip(unsettled, drained, strict=True)
            by_grade.append(found.values())
        return [(max(each)[0], all(whole for _, whole in each)) for each in zip(*by_grade, strict=True)]

    def _drain_to(
        self, areas: Sequence[BaseGeometry], grade: str, margin_ft: int, progress: Progress
    ) -> list[tuple[int, bool]]:
        field, around = self.field(grade, margin_ft), self.work.simplify(1).buffer(margin_ft)
        owner, cover = np.zeros(field.has_data.size, int), np.zeros(field.has_data.shape)
        for number, area in enumerate(areas, 1):
            share = field.coverage(area)
            owner[share.ravel() > 0], cover = number, cover + share / (share.max() or 1)
        drops = scatter(around, around.area / _DROPS)
        arrives = np.zeros((len(areas) + 1, len(drops)), bool)
        for step in field.walk(drops):
            progress.step(1, "Finding what drains to each trap")
            near = np.flatnonzero(owner[step.cell])
            inside = near[field.sample(cover, step.start[near]) >= 0.5]
            arrives[owner[step.cell[inside]], step.drops[inside]] = True
        inland_ft = ndimage.distance_transform_edt(field.has_data).ravel() * field.cell_ft
        on_rim = inland_ft[field.cells(drops)] < _RIM_SHARE * margin_ft
        return [
            (int(round(own.mean() * around.area, -1)), around.covers(area) and not on_rim[own].any())
            for area, own in zip(areas, arrives[1:], strict=True)
        ]
