"""Reading a pond's outlets."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

from ...base.keys import Keys
from ...base.values import snake_case
from .. import limits
from .outlets import (
    SHARP_WEIR_C,
    BroadWeir,
    Culvert,
    Grate,
    Opening,
    Orifice,
    Outlet,
    RatingCurve,
    SharpWeir,
    VNotch,
)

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


def read_outlets(pond: Keys) -> dict[str, Outlet]:
    tables = dict(pond.named_values("outlets"))
    keys = {name: _outlet_keys(pond, name, table) for name, table in tables.items()}
    outlets = {name: _outlet(outlet_keys, tables) for name, outlet_keys in keys.items()}
    for name, outlet in outlets.items():
        passed = [name]
        while outlet.through is not None:
            if outlet.through in passed:
                loop = " to ".join([*passed, outlet.through])
                raise keys[name].error("through", f"makes a loop: {loop}. Leave it out of the last outlet.")
            passed.append(outlet.through)
            outlet = outlets[outlet.through]
    return outlets


def _outlet_keys(pond: Keys, name: str, table: Any) -> Keys:
    """An outlet's keys, checked against those that its type takes."""
    keys = pond.child(table, None, "outlets", name)
    kind = keys.choice("type", OUTLET_KEYS, remedy=_USE_A_RATING)
    every = {"top_ft", *(key for keys in OUTLET_KEYS.values() for key in keys)}
    own = ("type", "through", *OUTLET_KEYS[kind])
    for key in keys.allow_only([*own, *every.intersection(map(snake_case, table))]):
        if key not in own:
            otherwise = _USE_A_RATING if "weir" in kind and key in ("top_ft", "height_in") else ""
            raise keys.error(key, f"is not for this type of outlet ({kind}). Remove it.{otherwise}")
    return keys


def _outlet(keys: Keys, names: Collection[str]) -> Outlet:
    kind, through = keys.choice("type", OUTLET_KEYS), keys.reference("through", names, "outlet of this pond")
    if kind == "rating":
        return _rating(keys, through)
    arguments: dict[str, Any] = {
        "invert_ft": keys.number("invert_ft", limits.ELEVATION_FT),
        "count": keys.integer("count", limits.COUNT, 1),
        "through": through,
    }
    if kind in ("orifice", "grate"):
        arguments |= {"opening": _opening(keys), "c": keys.number("c", limits.ORIFICE_C, 0.6)}
        frame = keys.pair("frame_in", limits.OPENING_IN, "[width, length]")
        rim_ft = 2 * sum(frame) / 12 if frame else None
        return Orifice(**arguments) if kind == "orifice" else Grate(**arguments, frame_perimeter_ft=rim_ft)
    if kind == "v_notch":
        angle = keys.number("angle_deg", limits.ANGLE_DEG)
        return VNotch(**arguments, angle_deg=angle, c=keys.number("c", limits.WEIR_C, 2.5))
    arguments["length_ft"] = keys.number("length_ft", limits.SECTION_FT)
    if kind == "sharp_weir":
        contractions = keys.integer("contractions", limits.CONTRACTIONS, 2)
        return SharpWeir(
            **arguments, contractions=contractions, c=keys.number("c", limits.WEIR_C, SHARP_WEIR_C)
        )
    if kind == "broad_weir":
        keys.refuse_together("breadth_ft", "c")
        if "c" in keys:
            return BroadWeir(**arguments, c=keys.number("c", limits.WEIR_C))
        return BroadWeir(**arguments, breadth_ft=keys.number("breadth_ft", limits.SECTION_FT))
    return Culvert(
        **arguments,
        opening=Opening(keys.number("diameter_in", limits.DIAMETER_IN) / 12),
        outlet_invert_ft=keys.number("outlet_invert_ft", limits.ELEVATION_FT),
        n=keys.number("n", limits.ROUGHNESS),
        ke=keys.number("ke", limits.ENTRANCE_LOSS),
    )


def _opening(keys: Keys) -> Opening:
    keys.refuse_together("diameter_in", "width_in", "height_in")
    if "width_in" in keys or "height_in" in keys:
        return Opening(*(keys.number(key, limits.OPENING_IN) / 12 for key in ("height_in", "width_in")))
    if "diameter_in" not in keys:
        raise keys.error("diameter_in", "is missing. Give the diameter, or the width and the height.")
    return Opening(keys.number("diameter_in", limits.OPENING_IN) / 12)


def _rating(keys: Keys, through: str | None) -> RatingCurve:
    flows = keys.rows("flows", (limits.ELEVATION_FT, limits.PEAK_CFS), "[elevation, cfs]")
    begins = (level for (level, cfs), (_, next_cfs) in pairwise(flows) if cfs or next_cfs)
    return RatingCurve(invert_ft=next(begins, flows[-1][0]), through=through, flows=flows)
