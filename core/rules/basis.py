"""Fingerprints of what a finding rests on, by which a decision is known to be stale."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence

from ..base.plain import to_plain
from ..gis.shapes import digest
from ..model.facts import FACT_SPECS
from ..model.plan import Feature, Role, Surface
from .case import Case


def fingerprints(case: Case) -> dict[str, str]:
    plan = case.plan
    areas = {"closed_watersheds": case.closed, "thermal_watersheds": case.thermal}
    prints = {
        **{key: str(to_plain(getattr(case.facts, key))) for key in FACT_SPECS},
        **{name: digest([found.shape]) for name, found in areas.items()},
        "exemptions": ", ".join(sorted(case.facts.exemptions)),
        "site": digest([plan.site, *plan.lots]),
        "disturbed": digest([plan.disturbed]),
        "strip": digest(piece.shape for piece in case.strip.pieces),
        "drives": digest(plan.drives or ()),
        "channels": digest([case.channel.shape] if case.channel else ()),
        "impervious_proposed": _layer(plan.proposed),
        "impervious_existing": _layer(plan.existing),
        "drainage_areas": _layer(plan.drainage_areas),
        "land_cover": _layer(plan.land_cover),
        "trout_streams": digest([case.trout.line] if case.trout.line else ()),
        "municipalities": ", ".join(case.surroundings.overlap_with("municipalities").names),
        **_from_the_dem(case),
        "runoff": _text(str(to_plain(case.facts.runoff))),
    }
    # Layers count by their content, since a GeoPackage's bytes change each time that it is saved.
    measured = {layer.file for layer in plan.layers if layer.role in prints}
    others = [file.sha256 for file in plan.files if file.name not in measured]
    return prints | {"submission": _text(*others, *(prints[role] for role in Role if role in prints))}


def _from_the_dem(case: Case) -> dict[str, str]:
    """What the DEM and the finished grade show of this site, not the files that they came in."""
    paths, grading = case.drainage.paths if case.drainage else (), case.grading
    return {
        "terrain": _text(
            *(f"{w.outlet_ft} {w.site_sqft} {w.site_below_outlet_sqft}" for w in case.dem_watersheds)
        ),
        "runoff_paths": _text(*(f"{path.ending} {path.stream_name}" for path in paths)),
        "grade_in_the_strip": _text(str(to_plain(grading and grading.strip))),
    }


def _layer(features: Sequence[Surface | Feature] | None) -> str:
    if features is None:
        return "not sent"
    alike = defaultdict(list)
    for feature in features:
        alike[json.dumps(to_plain(feature), sort_keys=True)].append(feature.shape)
    return _text(*(f"{digest(shapes)} {fields}" for fields, shapes in alike.items()))


def _text(*lines: str) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
