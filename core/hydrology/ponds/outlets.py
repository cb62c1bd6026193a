"""What each kind of outlet passes with the pond at a given level, discharging freely."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import FloatArray
from ..rainfall import load_table

G_FT_S2 = 32.2
SHARP_WEIR_C = 3.27
_BARREL_DEPTH_OVER_HEAD = 0.75
_MIN_WEIR_SHARE = 0.5  # of its length, that end contractions leave; past it the formula soon gives no flow


@dataclass(frozen=True)
class Opening:
    """A rectangular opening, or a round one where it has no width."""

    height_ft: float
    width_ft: float | None = None

    @property
    def sqft(self) -> float:
        return self.height_ft * (self.width_ft or math.pi * self.height_ft / 4)

    @property
    def perimeter_ft(self) -> float:
        return 2 * (self.height_ft + self.width_ft) if self.width_ft else math.pi * self.height_ft

    @property
    def description(self) -> str:
        height = f"{12 * self.height_ft:.4g} in"
        return f"{12 * self.width_ft:.4g} by {height}" if self.width_ft else f"{height} round"

    def wet_angle(self, depth_ft: FloatArray) -> FloatArray:
        """The angle in radians, at the center of a round opening, of its wetted arc."""
        return np.asarray(2 * np.arccos(1 - 2 * np.clip(depth_ft / self.height_ft, 0, 1)))

    def wet_sqft(self, depth_ft: FloatArray) -> FloatArray:
        if self.width_ft:
            return np.minimum(depth_ft, self.height_ft) * self.width_ft
        angle = self.wet_angle(depth_ft)
        return np.asarray((angle - np.sin(angle)) * self.height_ft**2 / 8)

    def orifice_cfs(self, depth_ft: FloatArray, c: float) -> FloatArray:
        head_ft = depth_ft - np.minimum(depth_ft, self.height_ft) / 2
        return np.asarray(c * self.wet_sqft(depth_ft) * np.sqrt(2 * G_FT_S2 * head_ft))


@dataclass(frozen=True, kw_only=True)
class Outlet:
    invert_ft: float
    count: int = 1
    through: str | None = None  # the outlet that it feeds

    def cfs(self, level_ft: FloatArray) -> FloatArray:
        """The flow of all `count` outlets at each level of the pond."""
        return self.count * self.each_cfs(np.maximum(level_ft - self.invert_ft, 0))

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        """The flow of one outlet at each depth above its invert."""
        raise NotImplementedError

    @property
    def description(self) -> str:
        """A description for the report."""
        raise NotImplementedError

    @property
    def drowned_above_ft(self) -> float:
        """The tailwater level above which the flow would be held back."""
        return self.invert_ft


@dataclass(frozen=True, kw_only=True)
class Orifice(Outlet):
    opening: Opening
    c: float

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        return self.opening.orifice_cfs(depth_ft, self.c)

    @property
    def description(self) -> str:
        return f"{self.opening.description} orifice, C = {self.c:g}"


@dataclass(frozen=True, kw_only=True)
class Grate(Outlet):
    opening: Opening
    c: float
    frame_perimeter_ft: float | None = None

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        frame_ft = self.frame_perimeter_ft
        rim_ft = frame_ft / self.count if frame_ft else self.opening.perimeter_ft
        as_orifice = self.c * self.opening.sqft * np.sqrt(2 * G_FT_S2 * depth_ft)
        return np.minimum(as_orifice, SHARP_WEIR_C * rim_ft * depth_ft**1.5)

    @property
    def description(self) -> str:
        return f"{self.opening.description} horizontal grate, C = {self.c:g}"


@dataclass(frozen=True, kw_only=True)
class SharpWeir(Outlet):
    length_ft: float
    contractions: int
    c: float

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        length_ft = self.length_ft - 0.1 * self.contractions * depth_ft
        return self.c * np.maximum(length_ft, _MIN_WEIR_SHARE * self.length_ft) * depth_ft**1.5

    @property
    def description(self) -> str:
        weir = f"{self.length_ft:g} ft sharp-crested weir"
        return f"{weir}, C = {self.c:g}, end contractions: {self.contractions}"

    def is_too_narrow_at(self, level_ft: float) -> bool:
        """Whether its end contractions would take more of its length than the formula allows."""
        lost_ft = 0.1 * self.contractions * (level_ft - self.invert_ft)
        return self.length_ft - lost_ft < _MIN_WEIR_SHARE * self.length_ft


@dataclass(frozen=True, kw_only=True)
class BroadWeir(Outlet):
    length_ft: float
    breadth_ft: float | None = None
    c: float | None = None  # wins over the breadth

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        c: float | FloatArray | None = self.c
        if c is None:
            (_, *breadths), *rows = load_table("broad_weir_c.csv")
            by_head = [np.interp(self.breadth_ft or 0, breadths, row[1:]) for row in rows]
            c = np.interp(depth_ft, [row[0] for row in rows], by_head)
        return np.asarray(c * self.length_ft * depth_ft**1.5)

    @property
    def description(self) -> str:
        detail = f"C = {self.c:g}" if self.c else f"{self.breadth_ft:g} ft across"
        return f"{self.length_ft:g} ft broad-crested weir, {detail}"


@dataclass(frozen=True, kw_only=True)
class VNotch(Outlet):
    angle_deg: float
    c: float

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        return self.c * math.tan(math.radians(self.angle_deg / 2)) * depth_ft**2.5

    @property
    def description(self) -> str:
        return f"{self.angle_deg:g}-degree V-notch weir, C = {self.c:g}"


@dataclass(frozen=True, kw_only=True)
class Culvert(Outlet):
    opening: Opening
    length_ft: float
    outlet_invert_ft: float
    n: float
    ke: float

    def each_cfs(self, depth_ft: FloatArray) -> FloatArray:
        """The lesser of the flows under inlet control and under outlet control."""
        inlet = self.opening.orifice_cfs(depth_ft, 0.9 / (1 + self.ke))
        running_ft = np.clip(_BARREL_DEPTH_OVER_HEAD * depth_ft, 1e-6, self.opening.height_ft)
        area, radius = self._section(running_ft)
        drop_ft = np.maximum(depth_ft + self.invert_ft - self.outlet_invert_ft - running_ft, 0)
        losses = 1 + self.ke + 29.2 * self.n**2 * self.length_ft / radius ** (4 / 3)
        return np.minimum(inlet, area * np.sqrt(2 * G_FT_S2 * drop_ft / losses))

    @property
    def description(self) -> str:
        return (
            f"{self.opening.description} culvert, {self.length_ft:g} ft long, to "
            f"{self.outlet_invert_ft:,.2f} ft, n = {self.n:g}, Ke = {self.ke:g}"
        )

    @property
    def drowned_above_ft(self) -> float:
        return min(self.invert_ft, self.outlet_invert_ft + self.opening.height_ft)

    def outlet_ft_per_s(self, cfs: float) -> float:
        """The velocity at a free outfall, where the depth is the lesser of normal and critical."""
        diameter_ft, slope = self.opening.height_ft, (self.invert_ft - self.outlet_invert_ft) / self.length_ft
        depth_ft = np.linspace(0.001, 0.9999, 1000) * diameter_ft
        area, radius = self._section(depth_ft)
        surface_ft = diameter_ft * np.sin(self.opening.wet_angle(depth_ft) / 2)
        critical = area * np.sqrt(G_FT_S2 * area / surface_ft)
        normal = 1.486 / self.n * area * radius ** (2 / 3) * math.sqrt(max(slope, 0))
        carried = np.maximum.accumulate(np.maximum(critical, normal))
        return float(cfs / self.count / np.interp(cfs / self.count, carried, area))

    def _section(self, depth_ft: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The flow's area and hydraulic radius."""
        area = self.opening.wet_sqft(depth_ft)
        return area, area / (self.opening.wet_angle(depth_ft) * self.opening.height_ft / 2)


@dataclass(frozen=True, kw_only=True)
class RatingCurve(Outlet):
    """A stage-discharge table. Its invert is where its flow begins."""

    flows: tuple[tuple[float, float], ...]  # (elevation, cfs)

    def cfs(self, level_ft: FloatArray) -> FloatArray:
        levels, flows = zip(*self.flows, strict=True)
        return np.asarray(np.interp(level_ft, levels, flows, left=0))

    @property
    def description(self) -> str:
        level_ft, cfs = self.flows[-1]
        return f"rating of {len(self.flows)} rows, to {cfs:g} cfs at {level_ft:,.2f} ft"
