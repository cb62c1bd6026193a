"""Each kind of outlet: its keys, and what it passes with the pond at a given level, discharging freely."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...base.arrays import FloatArray
from ...base.keys import Keys
from ...base.parsing import snake_case
from .. import limits
from ..rainfall import load_table

_G_FT_S2 = 32.2
_SHARP_WEIR_C = 3.27
_BARREL_DEPTH_OVER_HEAD = 0.75
_MIN_WEIR_SHARE = 0.5  # of its length, that end contractions leave; past it the formula soon gives no flow
_COMMON_KEYS = ("invert_ft", "count")
_OPENING_KEYS = (*_COMMON_KEYS, "diameter_in", "width_in", "height_in", "c")
OUTLET_KEYS = {
    "orifice": _OPENING_KEYS,
    "grate": (*_OPENING_KEYS, "frame_in"),
    "sharp_weir": (*_COMMON_KEYS, "length_ft", "contractions", "c"),
    "broad_weir": (*_COMMON_KEYS, "length_ft", "breadth_ft", "c"),
    "v_notch": (*_COMMON_KEYS, "angle_deg", "c"),
    "culvert": (*_COMMON_KEYS, "diameter_in", "length_ft", "outlet_invert_ft", "n", "ke"),
    "rating": ("flows",),
}
_USE_A_RATING = " No other device is routed, such as a pump or a weir with a top. Give its flows as a rating."

_Flow = Callable[[FloatArray], Any]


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
        return np.asarray(c * self.wet_sqft(depth_ft) * np.sqrt(2 * _G_FT_S2 * head_ft))


@dataclass(frozen=True)
class Outlet:
    """One outlet of a pond, or several that are alike."""

    kind: str  # a key of OUTLET_KEYS
    invert_ft: float
    count: int
    through: str | None  # the outlet that it feeds
    description: str = ""  # with every figure of its formula, so that it tells two outlets apart
    each_cfs: _Flow = field(default=np.zeros_like, compare=False)  # at each depth over the invert
    rating: tuple[tuple[float, float], ...] = ()  # (elevation, cfs), in place of that
    crown_ft: float = math.inf  # of a culvert, at its lower end
    outlet_ft_per_s: Callable[[float], float] | None = field(default=None, compare=False)  # of a culvert
    too_narrow_above_ft: float = math.inf  # where a weir's end contractions outgrow the formula

    def cfs(self, level_ft: FloatArray) -> FloatArray:
        """The flow of all `count` outlets at each level of the pond."""
        if self.rating:
            levels, flows = np.array(self.rating).T
            return np.asarray(np.interp(level_ft, levels, flows, left=0))
        return np.asarray(self.count * self.each_cfs(np.maximum(level_ft - self.invert_ft, 0)))


def read_outlet(keys: Keys, names: Collection[str]) -> Outlet:
    """Read an outlet, which may feed one of `names`. A key that its type does not take is refused."""
    kind = keys.choice("type", OUTLET_KEYS, remedy=_USE_A_RATING)
    own = ("type", "through", *OUTLET_KEYS[kind])
    every = {"top_ft", *(key for taken in OUTLET_KEYS.values() for key in taken)}
    for key in keys.allow_only([*own, *every.intersection(map(snake_case, keys.values))]):
        if key not in own:
            otherwise = _USE_A_RATING if "weir" in kind and key in ("top_ft", "height_in") else ""
            raise keys.error(key, f"is not for this type of outlet ({kind}). Remove it.{otherwise}")
    through = keys.reference("through", names, "outlet of this pond")
    if kind == "rating":
        rows = keys.rows("flows", (limits.ELEVATION_FT, limits.PEAK_CFS), "[elevation, cfs]")
        begins = (level for (level, cfs), (_, next_cfs) in pairwise(rows) if cfs or next_cfs)
        words = f"rating of {len(rows)} rows, to {rows[-1][1]:g} cfs at {rows[-1][0]:,.2f} ft"
        return Outlet(kind, next(begins, rows[-1][0]), 1, through, words, rating=rows)
    invert_ft, count = keys.number("invert_ft", limits.ELEVATION_FT), keys.integer("count", limits.COUNT, 1)
    devices = {"sharp_weir": _sharp_weir, "broad_weir": _broad_weir, "v_notch": _v_notch, "culvert": _culvert}
    return devices.get(kind, _orifice_or_grate)(keys, Outlet(kind, invert_ft, count, through))


def _orifice_or_grate(keys: Keys, outlet: Outlet) -> Outlet:
    keys.refuse_together("diameter_in", "width_in", "height_in")
    sizes = ("height_in", "width_in") if "width_in" in keys or "height_in" in keys else ("diameter_in",)
    if len(sizes) == 1 and "diameter_in" not in keys:
        raise keys.error("diameter_in", "is missing. Give the diameter, or the width and the height.")
    opening = Opening(*(keys.number(key, limits.OPENING_IN) / 12 for key in sizes))
    c, frame = (
        keys.number("c", limits.ORIFICE_C, 0.6),
        keys.pair("frame_in", limits.OPENING_IN, "[width, length]"),
    )
    rim_ft = 2 * sum(frame) / 12 / outlet.count if frame else opening.perimeter_ft

    def grate_cfs(depth_ft: FloatArray) -> Any:
        as_orifice = c * opening.sqft * np.sqrt(2 * _G_FT_S2 * depth_ft)
        return np.minimum(as_orifice, _SHARP_WEIR_C * rim_ft * depth_ft**1.5)

    if outlet.kind == "grate":
        words = f"{opening.description} horizontal grate, C = {c:g}"
        words += f", in a {frame[0]:g} by {frame[1]:g} in frame" if frame else ""
        return replace(outlet, description=words, each_cfs=grate_cfs)
    words = f"{opening.description} orifice, C = {c:g}"
    return replace(outlet, description=words, each_cfs=lambda depth_ft: opening.orifice_cfs(depth_ft, c))


def _sharp_weir(keys: Keys, outlet: Outlet) -> Outlet:
    length_ft = keys.number("length_ft", limits.SECTION_FT)
    ends, c = (
        keys.integer("contractions", limits.CONTRACTIONS, 2),
        keys.number("c", limits.WEIR_C, _SHARP_WEIR_C),
    )

    def cfs(depth_ft: FloatArray) -> Any:
        return c * np.maximum(length_ft - 0.1 * ends * depth_ft, _MIN_WEIR_SHARE * length_ft) * depth_ft**1.5

    words = f"{length_ft:g} ft sharp-crested weir, C = {c:g}, end contractions: {ends}"
    deepest_ft = (1 - _MIN_WEIR_SHARE) * length_ft / (0.1 * ends) if ends else math.inf
    return replace(outlet, description=words, each_cfs=cfs, too_narrow_above_ft=outlet.invert_ft + deepest_ft)


def _broad_weir(keys: Keys, outlet: Outlet) -> Outlet:
    length_ft = keys.number("length_ft", limits.SECTION_FT)
    keys.refuse_together("breadth_ft", "c")
    if "c" in keys:
        heads, cs = [0], [keys.number("c", limits.WEIR_C)]
        detail = f"C = {cs[0]:g}"
    else:
        breadth_ft = keys.number("breadth_ft", limits.SECTION_FT)
        (_, *breadths), *rows = load_table("broad_weir_c.csv")
        heads, cs = (
            [row[0] for row in rows],
            [float(np.interp(breadth_ft, breadths, row[1:])) for row in rows],
        )
        detail = f"{breadth_ft:g} ft across"
    outlet = replace(outlet, description=f"{length_ft:g} ft broad-crested weir, {detail}")
    return replace(outlet, each_cfs=lambda depth: np.interp(depth, heads, cs) * length_ft * depth**1.5)


def _v_notch(keys: Keys, outlet: Outlet) -> Outlet:
    angle_deg, c = keys.number("angle_deg", limits.ANGLE_DEG), keys.number("c", limits.WEIR_C, 2.5)
    words, spread = f"{angle_deg:g}-degree V-notch weir, C = {c:g}", math.tan(math.radians(angle_deg / 2))
    return replace(outlet, description=words, each_cfs=lambda depth_ft: c * spread * depth_ft**2.5)


def _culvert(keys: Keys, outlet: Outlet) -> Outlet:
    length_ft = keys.number("length_ft", limits.SECTION_FT)
    diameter_ft = keys.number("diameter_in", limits.DIAMETER_IN) / 12
    pipe, end_ft = Opening(diameter_ft), keys.number("outlet_invert_ft", limits.ELEVATION_FT)
    n, ke = keys.number("n", limits.ROUGHNESS), keys.number("ke", limits.ENTRANCE_LOSS)

    def area_and_radius(depth_ft: FloatArray) -> tuple[FloatArray, FloatArray]:
        area = pipe.wet_sqft(depth_ft)
        return area, area / (pipe.wet_angle(depth_ft) * diameter_ft / 2)

    def cfs(depth_ft: FloatArray) -> Any:
        """The lesser of the flows under inlet control and under outlet control."""
        running_ft = np.clip(_BARREL_DEPTH_OVER_HEAD * depth_ft, 1e-6, diameter_ft)
        area, radius = area_and_radius(running_ft)
        drop_ft = np.maximum(depth_ft + outlet.invert_ft - end_ft - running_ft, 0)
        losses = 1 + ke + 29.2 * n**2 * length_ft / radius ** (4 / 3)
        barrel = area * np.sqrt(2 * _G_FT_S2 * drop_ft / losses)
        return np.minimum(pipe.orifice_cfs(depth_ft, 0.9 / (1 + ke)), barrel)

    def ft_per_s(flow_cfs: float) -> float:
        """The velocity at a free outfall, where the depth is the lesser of normal and critical."""
        depth_ft, slope = (
            np.linspace(0.001, 0.9999, 1000) * diameter_ft,
            (outlet.invert_ft - end_ft) / length_ft,
        )
        area, radius = area_and_radius(depth_ft)
        critical = area * np.sqrt(_G_FT_S2 * area / (diameter_ft * np.sin(pipe.wet_angle(depth_ft) / 2)))
        normal = 1.486 / n * area * radius ** (2 / 3) * math.sqrt(max(slope, 0))
        carried = np.maximum.accumulate(np.maximum(critical, normal))
        return float(flow_cfs / outlet.count / np.interp(flow_cfs / outlet.count, carried, area))

    words = f"{pipe.description} culvert, {length_ft:g} ft long, to {end_ft:,.2f} ft, n = {n:g}, Ke = {ke:g}"
    crown_ft = end_ft + diameter_ft
    return replace(outlet, description=words, each_cfs=cfs, crown_ft=crown_ft, outlet_ft_per_s=ft_per_s)
