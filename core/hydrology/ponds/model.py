"""A pond model: where runoff comes from, what holds it, and where it goes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ...base.arrays import FloatArray
from ...gis.units import round_half_up
from ..hydrograph import Hydrograph, Subarea, runoff_hydrograph
from ..rainfall import Distribution, Rainfall
from .outlets import Outlet

Rows = tuple[tuple[float, float], ...]
Coordinates = tuple[float, float]  # easting and northing, in county feet
ByYears = Mapping[int, float]


class Weighting(StrEnum):
    CN = "cn"  # one area-weighted curve number, rounded to a whole one
    Q = "q"  # each part runs off apart


@dataclass(frozen=True)
class ModelStorm:
    rain_in: float | None = None
    distribution: Rainfall = Distribution.MSE4
    inflows: Mapping[str, Rows] = field(default_factory=dict)  # by node: (hour, cfs)


@dataclass(frozen=True)
class Subcatchment:
    """Ground that runs off to one node. In a review, what it leaves out comes from the plan."""

    parts: tuple[Subarea, ...]
    tc_min: float | None
    to: str | None = None

    @property
    def sqft(self) -> float:
        return sum(area for area, _ in self.parts)

    @property
    def is_routable(self) -> bool:
        return bool(self.parts and self.tc_min)

    @property
    def curve_number(self) -> float:
        return sum(area * number for area, number in self.parts) / self.sqft

    def runoff(self, storm: ModelStorm, weighting: Weighting) -> Hydrograph:
        if not (storm.rain_in and self.tc_min):
            return np.zeros(1)
        as_one = ((self.sqft, round_half_up(self.curve_number)),)
        parts = self.parts if weighting is Weighting.Q else as_one
        return runoff_hydrograph(parts, storm.rain_in, self.tc_min, storm.distribution)


@dataclass(frozen=True)
class Storage:
    """One part of a pond's storage, as a stage-area table."""

    areas: Rows  # (elevation, sq ft)
    voids: float = 1
    buried: bool = False  # so that no finished grade shows it

    def sqft(self, level_ft: FloatArray) -> FloatArray:
        levels, areas = np.array(self.areas).T
        return np.asarray(np.interp(level_ft, levels, areas, left=0, right=0))

    def cuft(self, level_ft: FloatArray) -> FloatArray:
        """The volume below each level, by average end areas."""
        levels, areas = np.array(self.areas).T
        below = np.concatenate([[0], np.cumsum(np.diff(levels) * (areas[1:] + areas[:-1]) / 2)])
        level_ft = np.clip(level_ft, levels[0], levels[-1])
        row = np.searchsorted(levels, level_ft, side="right") - 1
        above = (level_ft - levels[row]) * (areas[row] + np.interp(level_ft, levels, areas)) / 2
        return np.asarray(self.voids * (below[row] + above))


@dataclass(frozen=True, kw_only=True)
class Pond:
    storage: tuple[Storage, ...]
    outlets: Mapping[str, Outlet]
    start_ft: float
    top_ft: float
    to: str | None = None
    exfiltration_in_hr: float = 0
    tailwater_ft: float | None = None
    wet: bool | None = None  # None leaves it to whether water stands in it at the start
    at: Coordinates | None = None

    @property
    def bottom_ft(self) -> float:
        return min(part.areas[0][0] for part in self.storage)

    @property
    def ceiling_ft(self) -> float:
        """The highest level that the model describes: its top, or where a rating ends."""
        ends = [outlet.rating[-1][0] for outlet in self.outlets.values() if outlet.rating]
        return min([self.top_ft, *ends])

    @property
    def above_ground(self) -> "Pond | None":
        """The pond without its buried storage, or None if all is buried."""
        parts = tuple(part for part in self.storage if not part.buried)
        return replace(self, storage=parts) if parts else None

    @property
    def without_voids_below(self) -> "Pond":
        """The pond without the stone or soil below its open basin's bottom. With no basin, it is whole."""
        basin = [part.areas[0][0] for part in self.storage if part.voids == 1 and not part.buried]
        if not basin or not self.bottom_ft < (floor_ft := min(basin)) < self.ceiling_ft - 0.01:
            return self
        parts = []
        for part in self.storage:
            if part.voids == 1 or part.areas[0][0] >= floor_ft:
                parts.append(part)
            elif above := [row for row in part.areas if row[0] > floor_ft]:
                floor = floor_ft, float(part.sqft(np.array(floor_ft)))
                parts.append(replace(part, areas=(floor, *above)))
        pond = replace(self, storage=tuple(parts))
        return replace(pond, start_ft=max(self.start_ft, pond.bottom_ft))

    def cuft(self, level_ft: FloatArray) -> FloatArray:
        return np.asarray(np.sum([part.cuft(level_ft) for part in self.storage], axis=0))

    def sqft(self, level_ft: FloatArray) -> FloatArray:
        return np.asarray(np.sum([part.sqft(level_ft) for part in self.storage], axis=0))

    def outflow_cfs(self, level_ft: FloatArray) -> FloatArray:
        return np.asarray(sum(self._flows_into(None, level_ft), np.zeros_like(level_ft)))

    def outlet_cfs(self, name: str, level_ft: FloatArray) -> FloatArray:
        """One outlet's flow: the lesser of its own capacity and that of the outlets which feed it."""
        own, fed = self.outlets[name].cfs(level_ft), list(self._flows_into(name, level_ft))
        return np.minimum(own, sum(fed)) if fed else own

    def _flows_into(self, into: str | None, level_ft: FloatArray) -> Iterator[FloatArray]:
        feeders = (name for name, outlet in self.outlets.items() if outlet.through == into)
        return (self.outlet_cfs(name, level_ft) for name in feeders)


@dataclass(frozen=True)
class Junction:
    to: str | None = None


Node = Subcatchment | Pond | Junction


@dataclass(frozen=True)
class DeclaredResults:
    """The results that the applicant's report gives for one node."""

    peaks_pre_cfs: ByYears = field(default_factory=dict)
    peaks_post_cfs: ByYears = field(default_factory=dict)  # without the ponds
    peaks_released_cfs: ByYears = field(default_factory=dict)
    peak_elevations_ft: ByYears = field(default_factory=dict)


@dataclass(frozen=True)
class Building:
    lowest_opening_ft: float | None
    at: Coordinates | None = None


@dataclass(frozen=True)
class PondModel:
    nodes: Mapping[str, Node]  # each before any that it drains to
    storms: Mapping[str, ModelStorm]
    weighting: Weighting = Weighting.CN
    before: Mapping[str, Subcatchment] = field(default_factory=dict)  # each goes `to` an outfall
    declared: Mapping[str, DeclaredResults] = field(default_factory=dict)
    buildings: Mapping[str, Building] = field(default_factory=dict)

    @property
    def ponds(self) -> dict[str, Pond]:
        return {name: node for name, node in self.nodes.items() if isinstance(node, Pond)}

    @property
    def subcatchments(self) -> dict[str, Subcatchment]:
        return {name: node for name, node in self.nodes.items() if isinstance(node, Subcatchment)}

    @property
    def outfalls(self) -> list[str]:
        """The nodes where water leaves the model."""
        return [name for name, node in self.nodes.items() if node.to is None]

    def downstream_of(self, name: str) -> list[str]:
        """The nodes that a node's water passes through, in order."""
        path = []
        while (to := self.nodes[name].to) is not None:
            path.append(name := to)
        return path

    def upstream_of(self, name: str) -> dict[str, Node]:
        """A node, and all whose water reaches it."""
        return {key: node for key, node in self.nodes.items() if name in (key, *self.downstream_of(key))}

    def draining_to(self, name: str) -> dict[str, Subcatchment]:
        """The subcatchments whose water reaches a node."""
        return replace(self, nodes=self.upstream_of(name)).subcatchments
