"""Fingerprints of the inputs that a finding can rest on.

Decisions keep these for years. So each is made from keys that are spelled out here, and a field or a role
that is added or renamed elsewhere changes none. To change how one is made, raise the version.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..gis.shapes import vertex_digest
from ..model.basis import VERSION_KEY
from ..model.facts import FACT_SPECS, Facts
from ..model.measured import Measurements
from ..model.plan import Feature, Plan, Surface
from ..model.ponds import POND_MODEL, PondCheck
from .keys import fields_by_key
from .serialization import serialize, serialize_keys

_VERSION = "1"
_DRAWN_ROLES = (
    *("site", "disturbed", "impervious_proposed", "impervious_existing"),
    *("drives", "channels", "drainage_areas", "land_cover"),
)
_GRADE_KEYS = ("covered", "covered_share", "max_rise_ft", "max_fall_ft", "changed_sqft", "within_house_slope")
_AREA_KEYS = ("name", "phase", "acres", "curve_number", "tc_min", "plan_acres", "plan_curve_number")

Drawn = TypeVar("Drawn", Surface, Feature)


def input_fingerprints(
    plan: Plan, measured: Measurements, facts: Facts, municipalities: Sequence[str]
) -> dict[str, str]:
    """Each input's fingerprint, under the key by which a rule says that it rests on it."""
    comparisons = measured.runoff.comparisons if measured.runoff else ()
    fact_keys = (key for key, name in fields_by_key(Facts).items() if name in FACT_SPECS)
    permits = (case for case in plan.other_cases if case.issued_on)
    by_key = {
        VERSION_KEY: _VERSION,
        **{key: str(value) for key, value in serialize_keys(facts, *fact_keys).items()},
        "closed_watersheds": vertex_digest([measured.closed.shape]),
        "thermal_watersheds": vertex_digest([measured.thermal.shape]),
        "exemptions": ", ".join(sorted(facts.exemptions)),
        "site": vertex_digest([plan.site, *plan.lots]),
        "disturbed": vertex_digest([plan.disturbed]),
        **({"size_doubt": _hash(plan.size_doubt)} if plan.size_doubt else {}),
        "strip": vertex_digest(piece.shape for piece in measured.strip.pieces),
        "drives": vertex_digest(plan.drives or ()),
        "channels": vertex_digest([measured.channel.shape] if measured.channel else ()),
        "impervious_proposed": _hash_layer(plan.proposed, _surface_fields),
        "impervious_existing": _hash_layer(plan.existing, _surface_fields),
        "drainage_areas": _hash_layer(plan.drainage_areas, _feature_fields),
        "land_cover": _hash_layer(plan.land_cover, _feature_fields),
        "trout_streams": vertex_digest([measured.trout.line] if measured.trout.line else ()),
        "municipalities": ", ".join(municipalities),
        **_terrain_fingerprints(measured),
        "storm_depths": _hash(*(f"{row.label} {row.declared}" for row in comparisons if row.kind == "rain")),
        "other_cases": _hash(*(f"{case.description} {case.added}" for case in permits)),
        "related_cases": _hash(*(measured.history.related if measured.history else ())),
        "runoff": _hash(str(serialize(facts.runoff))),
        **(_pond_fingerprints(measured.ponds, facts) if measured.ponds else {}),
        **_worksheet_fingerprints(measured, facts),
        **{role.value: vertex_digest(shapes) for role, shapes in plan.practices.items()},
    }
    # Layers count by their content, since a GeoPackage's bytes change each time that it is saved.
    drawn_roles = (*_DRAWN_ROLES, *plan.practices)
    layer_files = {layer.file for layer in plan.layers if layer.role in drawn_roles}
    other_files = [file.sha256 for file in plan.files if file.name not in layer_files]
    return by_key | {"submission": _hash(*other_files, *(by_key[role] for role in drawn_roles))}


def _terrain_fingerprints(measured: Measurements) -> dict[str, str]:
    """Of what the DEM and the finished grade show of this site, not of the files that they came in."""
    drainage, grading = measured.drainage, measured.grading
    watersheds, paths = (drainage.watersheds, drainage.paths) if drainage else ((), ())
    grades = grading and [serialize_keys(grade, *_GRADE_KEYS) for grade in grading.strip]
    around = (watershed for watershed in watersheds if watershed.site_lies_in)
    return {
        "terrain": _hash(*(f"{w.outlet_ft} {w.site_sqft} {w.site_below_outlet_sqft}" for w in around)),
        "runoff_paths": _hash(*(f"{path.ending} {path.stream_name}" for path in paths)),
        "grade_in_the_strip": _hash(str(grades)),
    }


def _worksheet_fingerprints(measured: Measurements, facts: Facts) -> dict[str, str]:
    """Of the soil loss worksheet, the drawn slope and the swales, each only where there is one."""
    keys = ("flow_cfs", "depth_ft", "shear_psf", "bank_ft", "allowed_psf")
    inputs = {
        "soil_loss_worksheet": {
            key: value for key, value in facts.soil_loss_worksheet.items() if key != "source"
        },
        "drawn_slope": facts.drawn_slope,
        "swales": [serialize_keys(swale, *keys) for swale in measured.swales],
    }
    return {key: _hash(json.dumps(value, sort_keys=True)) for key, value in inputs.items() if value}


def _pond_fingerprints(check: PondCheck, facts: Facts) -> dict[str, str]:
    """Of the model, and of what the plan and the finished grade bring to it."""
    areas = [serialize_keys(area, *_AREA_KEYS) for area in check.areas]
    drawn_ponds = (
        f"{pond.spill_ft} {[(s.drawn_sqft, s.drawn_cuft) for s in pond.stages]} {pond.flood_to_line_ft}"
        for pond in (routed.drawn for routed in check.ponds if routed.drawn)
    )
    return {
        POND_MODEL: _hash(json.dumps(facts.pond_model, sort_keys=True), str(areas)),
        "ponds_as_drawn": _hash(*drawn_ponds),
        "buildings": vertex_digest(building.shape for building in check.buildings),
    }


def _surface_fields(surface: Surface) -> dict[str, Any]:
    built = surface.built and {"first": surface.built.first, "last": surface.built.last}
    return {"kind": surface.kind, "removed": surface.removed, "connected": surface.connected, "built": built}


def _feature_fields(feature: Feature) -> dict[str, Any]:
    return {"fields": feature.fields}


def _hash_layer(features: Sequence[Drawn] | None, fields_of: Callable[[Drawn], dict[str, Any]]) -> str:
    if features is None:
        return "not sent"
    shapes_by_fields = defaultdict(list)
    for feature in features:
        shapes_by_fields[json.dumps(serialize(fields_of(feature)), sort_keys=True)].append(feature.shape)
    return _hash(*(f"{vertex_digest(shapes)} {fields}" for fields, shapes in shapes_by_fields.items()))


def _hash(*lines: str) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
