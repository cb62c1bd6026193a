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
from .flow_field import FlowField, Frame, scatter

NEAR_FT, AROUND_FT = 100, 480
# For each margin around the work: its finest cell in feet, and about how many cells it may have.
_GRIDS = {NEAR_FT: (2, 600_000), AROUND_FT: (6, 120_000), 2_400: (18, 120_000)}
_DROPS = 8_000
_RIM_SHARE = 0.15  # of a margin
_BELOW_FT = 1  # water this far under every trap reaches none
_CHANNEL_HALF_WIDTH_FT = 5


class SiteGround:
    """Each grade's surfaces, the uppermost first. `reach_ft` is how far from the work they have been read."""

    def __init__(self, grades: Mapping[str, Sequence[Dem]], work: BaseGeometry) -> None:
        self.grades, self.work, self.reach_ft = grades, work, 0
        self._fields: dict[tuple[str, int], FlowField] = {}

    def field(self, grade: str, margin_ft: int = NEAR_FT) -> FlowField:
        if (grade, margin_ft) not in self._fields:
            around = self.work.simplify(1).buffer(margin_ft)
            frame = Frame.of(self.work, self.grades[grade][-1])
            self._fields[grade, margin_ft] = FlowField(self.grades[grade], around, frame, *_GRIDS[margin_ft])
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
        most, is_whole = [0] * len(areas), [True] * len(areas)
        for grade in reversed([*self.grades]):
            found: dict[int, tuple[int, bool]] = {}
            for margin_ft in _GRIDS:  # none is read farther for an area that another grade left open-ended
                unsettled = [n for n in range(len(areas)) if n not in found or is_whole[n] > found[n][1]]
                if unsettled:
                    drained = self._drain_to([areas[n] for n in unsettled], grade, margin_ft, progress)
                    found |= zip(unsettled, drained, strict=True)
            for n, (area_sqft, whole) in found.items():
                most[n], is_whole[n] = max(most[n], area_sqft), is_whole[n] and whole
        return list(zip(most, is_whole, strict=True))

    def _drain_to(
        self, areas: Sequence[BaseGeometry], grade: str, margin_ft: int, progress: Progress
    ) -> list[tuple[int, bool]]:
        around = (field := self.field(grade, margin_ft)).around
        owner, cover = np.zeros(field.has_data.size, int), np.zeros(field.has_data.shape)
        for number, area in enumerate(areas, 1):
            share = field.coverage(area)
            owner[share.ravel() > 0], cover = number, cover + share / (share.max() or 1)
        read_sqft = max(field.has_data.sum() * field.cell_ft**2, around.area / 20)
        drops = scatter(around, read_sqft / _DROPS, field.frame.turn)
        each_sqft, drops = around.area / len(drops), drops[field.has_data.ravel()[field.cells(drops)]]
        arrives = np.zeros((len(areas) + 1, len(drops)), bool)
        is_above = field.heights.ravel() > field.heights.ravel()[owner > 0].min(initial=np.inf) - _BELOW_FT
        for step in field.walk(drops):
            step.goes_on[:] = is_above[step.cell]
            progress.step(1, "Finding what drains to each trap")
            near = owner[step.cell].nonzero()[0]
            inside = near[field.sample(cover, step.start[near]) >= 0.5]
            arrives[owner[step.cell[inside]], step.drops[inside]] = True
        inland_ft = ndimage.distance_transform_edt(field.has_data).ravel() * field.cell_ft
        on_rim = inland_ft[field.cells(drops)] < _RIM_SHARE * margin_ft
        return [
            (int(round(own.sum() * each_sqft, -1)), around.covers(area) and not on_rim[own].any())
            for area, own in zip(areas, arrives[1:], strict=True)
        ]
