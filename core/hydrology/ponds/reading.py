"""Reading a pond model from its TOML table. A fault is refused with its key and the remedy."""

from collections.abc import Collection, Mapping
from dataclasses import fields
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from ...base.errors import InputError
from ...base.keys import KeyNamer, Keys, require_known_name
from ...base.parsing import snake_case
from ...gis.units import SQFT_PER_ACRE
from .. import limits
from ..declared import read_by_storm
from ..rainfall import Distribution, RainCurve
from . import model
from .model import DeclaredResults, ModelStorm, Node, Pond, PondModel, Storage, Subcatchment, Weighting
from .outlets import Outlet, read_outlet

_SUBCATCHMENT_KEYS = ("acres", "cn", "parts", "tc_min", "to")
_LEVEL_KEYS = ("start_ft", "top_ft")
_POND_KEYS = ("storage", "outlets", "to", *_LEVEL_KEYS, "exfiltration_in_hr", "tailwater_ft", "wet", "at")
_NODE_KEYS = {"subcatchments": _SUBCATCHMENT_KEYS, "ponds": _POND_KEYS, "junctions": ("to",)}
_TOP_LEVEL_KEYS = ("weighting", "storms", *_NODE_KEYS, "before", "declared", "buildings")
_USE_A_JUNCTION = "Join its two ends with a junction, which delays nothing."
_NOT_ROUTED = {
    **dict.fromkeys(("reach", "reaches", "links"), _USE_A_JUNCTION),
    **dict.fromkeys(("pump", "pumps"), "Give its flows as an outlet of type rating."),
}
_POINT_FORM = "[easting, northing]"


def read_pond_model(table: Mapping[str, Any], naming: KeyNamer, with_plan: bool = False) -> PondModel:
    """Read and check a whole model.

    `with_plan` is for a review, which has storms of its own and can fill in a subcatchment's numbers.
    """
    for key in table:
        if remedy := _NOT_ROUTED.get(snake_case(key)):
            raise InputError(f"{naming((key,))} cannot be routed. {remedy}")
    top = Keys(table, _TOP_LEVEL_KEYS, naming)
    kinds = {kind: top.named_sections(kind, known) for kind, known in _NODE_KEYS.items()}
    tables: dict[str, Keys] = {}
    for name, keys in (pair for kind in kinds.values() for pair in kind.items()):
        if tables.setdefault(name, keys) is not keys:
            raise InputError(f"{keys.location()} has the same name as {tables[name].location()}. Rename one.")
    if not tables:
        raise InputError(f"{top.location()} has nothing to route. Add subcatchments and ponds.")
    receivers = [*kinds["ponds"], *kinds["junctions"]]
    to = {name: keys.reference("to", receivers, "pond or junction") for name, keys in tables.items()}
    nodes: dict[str, Node] = {
        **{name: _subcatchment(keys, to[name], with_plan) for name, keys in kinds["subcatchments"].items()},
        **{name: _pond(keys, to[name]) for name, keys in kinds["ponds"].items()},
        **{name: model.Junction(to[name]) for name in kinds["junctions"]},
    }
    storms = top.named_sections("storms", ("rain_in", "distribution", "inflow"))
    if not storms and not with_plan:
        raise top.error("storms", "is missing. Add one, as in [storms.100] with rain_in = 6.66 below it.")
    network = PondModel({name: nodes[name] for name in _downstream_order(to, tables)}, {})
    model_storms = {name: _storm(keys, nodes, with_plan) for name, keys in storms.items()}
    weighting = Weighting(top.choice("weighting", tuple(Weighting), Weighting.CN))
    before, declared, buildings = {}, {}, {}
    for name, keys in top.named_sections("before", _SUBCATCHMENT_KEYS).items():
        before[name] = _subcatchment(keys, _outfall(name, keys, network), with_plan)
    for name, keys in top.named_sections("declared", [item.name for item in fields(DeclaredResults)]).items():
        require_known_name(name, nodes, top.location("declared"), "node of the model")
        declared[name] = _read_declared(keys, nodes[name])
    for name, keys in top.named_sections("buildings", ("lowest_opening_ft", "at")).items():
        opening_ft = keys.optional_number("lowest_opening_ft", limits.ELEVATION_FT)
        buildings[name] = model.Building(opening_ft, keys.pair("at", limits.COORDINATE_FT, _POINT_FORM))
    return PondModel(network.nodes, model_storms, weighting, before, declared, buildings)


def _downstream_order(to: Mapping[str, str | None], tables: Mapping[str, Keys]) -> list[str]:
    feeders = {name: [other for other in to if to[other] == name] for name in to}
    try:
        return list(TopologicalSorter(feeders).static_order())
    except CycleError as error:
        loop = error.args[1]
        fault = f"makes a loop: {' to '.join(loop)}. Let the water leave from one of them."
        raise tables[loop[0]].error("to", fault) from None


def _outfall(name: str, keys: Keys, network: PondModel) -> str:
    """Where an area left the site before development: as it states, or else where its namesake leaves."""
    outfalls = network.outfalls
    named = keys.reference("to", outfalls, "point where water leaves the model")
    if named is None and name in network.subcatchments:
        return [name, *network.downstream_of(name)][-1]
    if named is None and len(outfalls) > 1:
        raise keys.error("to", f"is missing. Say where it left the site: {', '.join(outfalls)}.")
    return named or outfalls[0]


def _subcatchment(keys: Keys, to: str | None, with_plan: bool) -> Subcatchment:
    keys.refuse_together("parts", "acres", "cn")
    if "parts" in keys:
        parts = keys.rows("parts", (limits.ACRES, limits.CURVE_NUMBER), "[acres, curve number]", rising=False)
    elif "acres" in keys or "cn" in keys or not with_plan:
        parts = ((keys.number("acres", limits.ACRES), keys.number("cn", limits.CURVE_NUMBER)),)
    else:
        parts = ()
    tc_min = (keys.optional_number if with_plan else keys.number)("tc_min", limits.TC_MIN)
    return Subcatchment(tuple((acres * SQFT_PER_ACRE, number) for acres, number in parts), tc_min, to)


def _pond(keys: Keys, to: str | None) -> Pond:
    if not keys.values.get("storage"):
        raise keys.error("storage", "is missing. Give it as [{ areas = [[elevation, sqft], ...] }].")
    storage = tuple(map(_storage, keys.sections("storage", ("areas", "voids", "buried"))))
    bottom_ft = min(part.areas[0][0] for part in storage)
    highest_ft = max(part.areas[-1][0] for part in storage)
    pond = Pond(
        storage=storage,
        outlets=_outlets(keys),
        to=to,
        start_ft=keys.number("start_ft", limits.ELEVATION_FT, bottom_ft),
        top_ft=keys.number("top_ft", limits.ELEVATION_FT, highest_ft),
        exfiltration_in_hr=keys.number("exfiltration_in_hr", limits.EXFILTRATION_IN_HR, 0),
        tailwater_ft=keys.optional_number("tailwater_ft", limits.ELEVATION_FT),
        wet=keys.yes_no("wet") if "wet" in keys else None,
        at=keys.pair("at", limits.COORDINATE_FT, _POINT_FORM),
    )
    if pond.ceiling_ft < bottom_ft + 0.01:
        key = "top_ft" if pond.top_ft == pond.ceiling_ft else "outlets"
        fault = f"ends at {pond.ceiling_ft:,g}, no higher than the pond's bottom of {bottom_ft:,g}."
        raise keys.error(key, f"{fault} Give elevations, not depths.")
    if not bottom_ft <= pond.start_ft <= pond.ceiling_ft:
        fault = f"is {pond.start_ft:,g}, outside the pond. Give from {bottom_ft:,g} to {pond.ceiling_ft:,g}."
        raise keys.error("start_ft", fault)
    for name, outlet in pond.outlets.items():
        if outlet.invert_ft < bottom_ft - limits.DEEPEST_OUTLET_FT:
            raise InputError(
                f"{keys.location('outlets', name)} begins at {outlet.invert_ft:,g}, far below the pond's "
                f"bottom of {bottom_ft:,g}. Give its elevation on the same datum."
            )
    return pond


def _storage(keys: Keys) -> Storage:
    areas = keys.rows("areas", (limits.ELEVATION_FT, limits.POND_SQFT), "[elevation, sqft]")
    if not any(sqft for _, sqft in areas):
        raise keys.error("areas", "holds no water. Give the area at each elevation, in square feet.")
    voids = keys.number("voids", limits.VOIDS, 1)
    return Storage(areas, voids, keys.yes_no("buried", voids < 1))


def _storm(keys: Keys, nodes: Collection[str], with_plan: bool) -> ModelStorm:
    inflows = {}
    for name, rows in keys.named_values("inflow"):
        require_known_name(name, nodes, keys.location("inflow"), "node of the model")
        inflows[name] = keys.rows_at(("inflow", name), rows, (limits.HOURS, limits.PEAK_CFS), "[hour, cfs]")
    rain_in = (keys.optional_number if inflows else keys.number)("rain_in", limits.RAIN_IN)
    if isinstance(keys.values.get("distribution"), list | tuple):
        return ModelStorm(rain_in, _rain_curve(keys), inflows)
    if with_plan and str(keys.values.get("distribution")).lower().endswith(".csv"):
        return ModelStorm(rain_in, (), inflows)  # a review routes the ordinance's storm in its place
    remedy = " Or name a CSV file of hour and share beside the model."
    named = keys.choice("distribution", tuple(Distribution), Distribution.MSE4, remedy)
    return ModelStorm(rain_in, Distribution(named), inflows)


def _rain_curve(keys: Keys) -> RainCurve:
    rows = keys.rows("distribution", (limits.HOURS, limits.SHARE), "[hour, share fallen]")
    falls = all(earlier <= later for (_, earlier), (_, later) in pairwise(rows))
    if rows[0] != (0, 0) or rows[-1][1] < 0.999 or rows[-1][0] < 0.1 or not falls:
        fault = "does not rise from 0 at hour 0 to 1. Give the share that has fallen by each hour."
        raise keys.error("distribution", fault)
    return rows


def _read_declared(keys: Keys, node: Node) -> DeclaredResults:
    if "peak_elevations_ft" in keys and not isinstance(node, Pond):
        raise keys.error("peak_elevations_ft", "is only for a pond. Move it to one.")
    for key in ("peaks_pre_cfs", "peaks_post_cfs"):
        if key in keys and node.to is not None:
            raise keys.error(key, "is only for a point where water leaves the site. Move it to one.")
    flow_keys = ("peaks_pre_cfs", "peaks_post_cfs", "peaks_released_cfs")
    flows = {key: read_by_storm(keys, key, limits.PEAK_CFS) for key in flow_keys}
    levels = read_by_storm(keys, "peak_elevations_ft", limits.ELEVATION_FT)
    return DeclaredResults(**flows, peak_elevations_ft=levels)


def _outlets(pond: Keys) -> dict[str, Outlet]:
    tables = dict(pond.named_values("outlets"))
    keys = {name: pond.child(table, None, "outlets", name) for name, table in tables.items()}
    outlets = {name: read_outlet(outlet_keys, tables) for name, outlet_keys in keys.items()}
    for name, outlet in outlets.items():
        passed = [name]
        while outlet.through is not None:
            if outlet.through in passed:
                loop = " to ".join([*passed, outlet.through])
                raise keys[name].error("through", f"makes a loop: {loop}. Leave it out of the last outlet.")
            passed.append(outlet.through)
            outlet = outlets[outlet.through]
    return outlets
