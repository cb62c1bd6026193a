"""Fingerprints of what a finding rests on, by which a decision is known to be stale.

Decisions keep these for years. So each is made from fields that are named here, and a field or a role that
is added elsewhere changes none. To change how one is made, raise the version.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..base.plain import named, to_plain
from ..gis.shapes import digest
from ..model.facts import FACT_SPECS
from ..model.plan import Feature, Plan, Surface
from ..model.ponds import POND_MODEL
from .case import Case

VERSION_KEY = "way_of_fingerprinting"
RESULT_KEY = "computed_result"
_FIRST_VERSION = _VERSION = "1"
_DRAWN_ROLES = (
    "site",
    "disturbed",
    "impervious_proposed",
    "impervious_existing",
    "drives",
    "channels",
    "drainage_areas",
    "land_cover",
)
_GRADE = ("covered", "covered_share", "max_rise_ft", "max_fall_ft", "changed_sqft", "within_house_slope")

Drawn = TypeVar("Drawn", Surface, Feature)


def fingerprints(plan: Plan, case: Case, municipalities: Sequence[str]) -> dict[str, str]:
    areas = {"closed_watersheds": case.closed, "thermal_watersheds": case.thermal}
    compared = case.runoff.comparisons if case.runoff else ()
    prints = {
        VERSION_KEY: _VERSION,
        **{key: str(to_plain(getattr(case.facts, key))) for key in FACT_SPECS},
        **{name: digest([found.shape]) for name, found in areas.items()},
        "exemptions": ", ".join(sorted(case.facts.exemptions)),
        "site": digest([plan.site, *plan.lots]),
        "disturbed": digest([plan.disturbed]),
        "strip": digest(piece.shape for piece in case.strip.pieces),
        "drives": digest(plan.drives or ()),
        "channels": digest([case.channel.shape] if case.channel else ()),
        "impervious_proposed": _layer(plan.proposed, _surface),
        "impervious_existing": _layer(plan.existing, _surface),
        "drainage_areas": _layer(plan.drainage_areas, lambda feature: named(feature, "fields")),
        "land_cover": _layer(plan.land_cover, lambda feature: named(feature, "fields")),
        "trout_streams": digest([case.trout.line] if case.trout.line else ()),
        "municipalities": ", ".join(municipalities),
        **_from_the_dem(case),
        "storm_depths": _text(*(f"{one.label} {one.declared}" for one in compared if one.kind == "rain")),
        "other_cases": _text(*(f"{one.words} {one.added}" for one in plan.other_cases if one.issued_on)),
        "related_cases": _text(*(case.history.related if case.history else ())),
        "runoff": _text(str(to_plain(case.facts.runoff))),
        **_of_the_ponds(case),
    }
    # Layers count by their content, since a GeoPackage's bytes change each time that it is saved.
    measured = {layer.file for layer in plan.layers if layer.role in _DRAWN_ROLES}
    others = [file.sha256 for file in plan.files if file.name not in measured]
    return prints | {"submission": _text(*others, *(prints[role] for role in _DRAWN_ROLES))}


def changed_since(then: Mapping[str, str], now: Mapping[str, str]) -> tuple[str, ...]:
    """What only one of the two rests on cannot be compared, and does not count."""
    if then.get(VERSION_KEY, _FIRST_VERSION) != now.get(VERSION_KEY, _FIRST_VERSION):
        return (VERSION_KEY,)
    if RESULT_KEY in then and " " not in now.get(RESULT_KEY, " "):  # it no longer rests on its value
        then = {**then, RESULT_KEY: then[RESULT_KEY].partition(" ")[0]}
    return tuple(key for key, was in then.items() if now.get(key, was) != was)


def _from_the_dem(case: Case) -> dict[str, str]:
    """What the DEM and the finished grade show of this site, not the files that they came in."""
    paths, grading = case.drainage.paths if case.drainage else (), case.grading
    return {
        "terrain": _text(
            *(f"{w.outlet_ft} {w.site_sqft} {w.site_below_outlet_sqft}" for w in case.dem_watersheds)
        ),
        "runoff_paths": _text(*(f"{path.ending} {path.stream_name}" for path in paths)),
        "grade_in_the_strip": _text(str(grading and [named(grade, *_GRADE) for grade in grading.strip])),
    }


def _of_the_ponds(case: Case) -> dict[str, str]:
    """The model, and what the plan and the finished grade bring to it."""
    if case.ponds is None:
        return {}
    areas = [
        named(area, "name", "phase", "acres", "curve_number", "tc_min", "plan_acres", "plan_curve_number")
        for area in case.ponds.areas
    ]
    drawn = [pond.drawn for pond in case.ponds.ponds if pond.drawn]
    return {
        POND_MODEL: _text(json.dumps(case.facts.pond_model, sort_keys=True), str(areas)),
        "ponds_as_drawn": _text(
            *(
                f"{one.spill_ft} {[(s.drawn_sqft, s.drawn_cuft) for s in one.stages]} {one.flood_to_line_ft}"
                for one in drawn
            )
        ),
        "buildings": digest(one.shape for one in case.ponds.buildings),
    }


def _surface(surface: Surface) -> dict[str, Any]:
    built = surface.built and named(surface.built, "first", "last")
    return named(surface, "kind", "removed", "connected") | {"built": built}


def _layer(features: Sequence[Drawn] | None, fields_of: Callable[[Drawn], dict[str, Any]]) -> str:
    if features is None:
        return "not sent"
    alike = defaultdict(list)
    for feature in features:
        alike[json.dumps(fields_of(feature), sort_keys=True)].append(feature.shape)
    return _text(*(f"{digest(shapes)} {fields}" for fields, shapes in alike.items()))


def _text(*lines: str) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
