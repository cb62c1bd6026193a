"""A drawing's shapes, found and ranked once, and looked up by id."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ...layers.source import geometry_array
from ..linework import Linework, scale_shapes
from .cues import Arrow, surface_labels
from .found import DistinctShape, FoundShape, merge_duplicates, shape_ids
from .ranking import Ranking, parts_on_other_lots, rank_shapes
from .search import ShapeFinder

if TYPE_CHECKING:
    from scipy.spatial import KDTree


@dataclass(eq=False)
class ShapePool:
    """The slow search for shapes, in feet. It is done once, when needed, however the drawing is placed."""

    linework: Linework
    feet_per_unit: float
    parcel: BaseGeometry | None = None  # the county's, in feet; among the shapes if the drawing is located
    pool: list[DistinctShape] = field(default_factory=list)
    ranks: Ranking | None = None
    _found: list[FoundShape] = field(default_factory=list)  # before duplicates were merged

    @cached_property
    def finder(self) -> ShapeFinder:
        return ShapeFinder(self.linework.scale(self.feet_per_unit))

    @cached_property
    def model_space(self) -> "ShapePool | None":
        linework = self.linework.model_space
        return ShapePool(linework, self.feet_per_unit) if linework else None

    @cached_property
    def surface_labels(self) -> list[Arrow]:
        """In the drawing's own coordinates."""
        return surface_labels(self.linework)

    @cached_property
    def corners(self) -> "KDTree":
        """Every vertex, in the drawing's own coordinates."""
        from scipy.spatial import KDTree

        return KDTree(shapely.get_coordinates(self.linework.shapes), balanced_tree=False)

    @cached_property
    def tree(self) -> shapely.STRtree:
        """An index of the pool's shapes, once the search is done."""
        return shapely.STRtree([item.found.shape for item in self.pool])

    def run(self, progress: Progress = SILENT) -> Ranking:
        """The ranked shapes. The first call does the search."""
        if self.ranks is None:
            try:
                self._found = self.finder.find_all(progress.part(0, 0.8))
                pool = merge_duplicates(self._found)
                progress.step(0.8, "Ranking the shapes")
                ranks = rank_shapes(pool, self.finder.linework, self.parcel)
            except shapely.errors.GEOSException as error:
                advice = "Choose its layers instead."
                raise InputError(f"The drawing's lines cannot be combined ({error}). {advice}") from error
            self.pool, self.ranks = pool, ranks
        return self.ranks

    def find(self, name: str) -> FoundShape | None:
        self.run()
        return self._shapes_by_id.get(name) or self._others_by_id.get(name)

    @cached_property
    def _shapes_by_id(self) -> dict[str, FoundShape]:
        return self._by_id([item.found for item in self.pool])

    @cached_property
    def _others_by_id(self) -> dict[str, FoundShape]:
        """What a saved pick may name: a near duplicate, or a part on what was then the likeliest lot."""
        parts = parts_on_other_lots(merge_duplicates(self._found), self.finder.linework)
        return self._by_id([*self._found, *(part.found for part in parts)])

    def _by_id(self, found: list[FoundShape]) -> dict[str, FoundShape]:
        shapes = scale_shapes(geometry_array([item.shape for item in found]), 1 / self.feet_per_unit)
        return dict(zip(shape_ids(shapes)[::-1], found[::-1], strict=True))
