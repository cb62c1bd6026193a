"""Matters that are the reviewer's alone. They are listed, and never passed."""

from ..model.facts import Use
from ..model.findings import Kind, Permit
from .case import Case
from .permits import erosion_permit, stormwater_permit
from .rule import Found, Result, limit, rule, yours

_POSSIBLE = (Permit.REQUIRED, Permit.UNKNOWN)


def stormwater_possible(found: Found) -> bool:
    return stormwater_permit(found).permit in _POSSIBLE


def permit_possible(found: Found) -> bool:
    return stormwater_possible(found) or erosion_permit(found).permit in _POSSIBLE


@rule("Exemption for slow soils", "14.08(4)(d)", Kind.EXEMPTION, "site", judgement=True)
def exemption_soil(case: Case, found: Found) -> Result | None:
    rate = limit(case.figures["soil_infiltration_in_per_hr"])
    matter = yours(
        f"Ground that takes in {rate}, and cannot readily be amended, is exempt from infiltration."
    )
    return matter if stormwater_possible(found) else None


@rule("Exemption for a public road project", "14.08(3)(b)", Kind.EXEMPTION, "proposed_use", judgement=True)
def exemption_road_project(case: Case, found: Found) -> Result | None:
    matter = yours(
        "Some public road projects are exempt from rate control; see the official text for the terms."
    )
    return matter if case.facts.proposed_use is Use.ROAD and stormwater_possible(found) else None


@rule("Plan materials are adequate", "14.10(3)(a)", Kind.LIMIT, "submission", judgement=True)
def plan_materials(case: Case, found: Found) -> Result | None:
    matter = yours("Staff decide whether each item on the checklist is present and adequate.")
    return matter if permit_possible(found) else None


@rule("Stable outlets and erosion design", "14.11(3)", Kind.LIMIT, "submission", judgement=True)
def erosion_design(case: Case, found: Found) -> Result | None:
    matter = yours(
        "Staff decide whether the erosion practices, the soil loss model and the outlets will work."
    )
    return matter if erosion_permit(found).permit in _POSSIBLE else None


@rule("Stormwater design", "14.12(2)", Kind.LIMIT, "submission", judgement=True)
def stormwater_design(case: Case, found: Found) -> Result | None:
    matter = yours("Staff decide whether the design, its outlets included, meets each standard that applies.")
    return matter if stormwater_possible(found) else None


@rule("Off-site management", "14.13", Kind.QUESTION, "site", judgement=True)
def off_site_management(case: Case, found: Found) -> Result | None:
    matter = yours("Staff decide whether a facility elsewhere may manage this site's stormwater.")
    return matter if stormwater_possible(found) else None


@rule("Variance", "14.17", Kind.QUESTION, "site", judgement=True)
def variance(case: Case, found: Found) -> Result | None:
    matter = yours("The director decides any request for a variance from 14.11 or 14.12.")
    return matter if permit_possible(found) else None
