"""A blank submission for an applicant to fill in."""

from pathlib import Path

from ...base.atomic import stage_files
from ...gis.geopackage import Columns
from ...gis.units import COUNTY_CRS
from ...gis.vectors import write_raw
from ...model.facts import FACT_SPECS, Exemption, FactKind, FactSpec, LandUse
from ...model.plan import Role

_LAYERS = {
    Role.SITE: ("MultiPolygon", ()),
    Role.DISTURBED: ("MultiPolygon", ()),
    Role.IMPERVIOUS_PROPOSED: ("MultiPolygon", ("surface", "connected")),
    Role.IMPERVIOUS_EXISTING: ("MultiPolygon", ("surface", "built", "removed", "connected")),
    Role.DRIVES: ("MultiLineString", ()),
    Role.CHANNELS: ("MultiLineString", ()),
}
_EXAMPLES = {
    FactKind.TEXT: '""',
    FactKind.DATE: "2025-03-31",
    FactKind.USE: '"commercial"',
    FactKind.YES_NO: "false",
    FactKind.NUMBER: "0",
    FactKind.EXEMPTIONS: "[]",
    FactKind.CLAIM: "true",
}
_CHOICES = {
    FactKind.USE: f"one of {', '.join(LandUse)}",
    FactKind.YES_NO: "true or false",
    FactKind.CLAIM: "true or false; not claimed unless stated",
    FactKind.EXEMPTIONS: "any of " + ", ".join(f'"{exemption}"' for exemption in Exemption),
}
_OPENING = """\
# The facts of your application. To state one, remove the # before it and put in your value.
# A fact that you leave out is unknown, and whatever depends on it stays open in the review.
#
# Draw the plan in plan.gpkg:
#   site                 one polygon for each lot
#   disturbed            the limits of disturbance, off-site work included
#   impervious_proposed  what the project builds or rebuilds
#   impervious_existing  what is there today; `built` is a date or a year, `removed` is yes or no
#   drives, channels     center lines of new roads and drives, and of ditches and waterways
# `surface` is roof, pavement, gravel, walk, permeable, permeable_approved or a word of your own.
# A layer left empty tells the reviewer that there is none. Delete a layer that you have not mapped.
#
# Check it before you send it: planreview inspect FOLDER
"""
_CLOSING = """
# Only if your layers have other names. Keep this below all the facts.
# [layers]
# disturbed = "Grading limits"
# impervious_proposed = ["New roofs", "New pavement"]
"""


def write_blank_submission(folder: Path) -> Path:
    """Write plan.gpkg and application.toml into `folder`, which is returned. Nothing is overwritten."""
    with stage_files(folder) as scratch:
        for role, (geometry_type, fields) in _LAYERS.items():
            columns: Columns = dict.fromkeys(fields, (str, ()))
            plan = scratch / "plan.gpkg"
            write_raw(plan, role.value, [], columns, geometry_type, COUNTY_CRS, will_grow=True)
        facts = "".join(map(_commented_example, FACT_SPECS.values()))
        (scratch / "application.toml").write_text(_OPENING + facts + _CLOSING, encoding="utf-8")
    return folder


def _commented_example(spec: FactSpec) -> str:
    detail = spec.unit or _CHOICES.get(spec.kind)
    return f"\n# {spec.label}{f' ({detail})' if detail else ''}\n# {spec.key} = {_EXAMPLES[spec.kind]}\n"
