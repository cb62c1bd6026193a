"""Matters that are the reviewer's alone. They are listed, and never passed."""

from ..model.findings import Kind
from .case import Case
from .permits import erosion_possible, permit_possible, stormwater_possible
from .rule import Found, Result, rule, yours


@rule("Plan materials are adequate", "14.10(3)(a)", Kind.LIMIT, "submission", judgement=True)
def plan_materials(context: Case, findings: Found) -> Result | None:
    result = yours("Staff decide whether each item on the checklist is present and adequate.")
    return result if permit_possible(findings) else None


@rule("Stable outlets and erosion design", "14.11(3)", Kind.LIMIT, "submission", judgement=True)
def erosion_design(context: Case, findings: Found) -> Result | None:
    result = yours(
        "Staff decide whether the erosion practices, the soil loss model and the outlets will work."
    )
    return result if erosion_possible(findings) else None


@rule("Stormwater design", "14.12(2)", Kind.LIMIT, "submission", judgement=True)
def stormwater_design(context: Case, findings: Found) -> Result | None:
    result = yours("Staff decide whether the design, its outlets included, meets each standard that applies.")
    return result if stormwater_possible(findings) else None


@rule("Off-site management", "14.13", Kind.QUESTION, "site", judgement=True)
def off_site_management(context: Case, findings: Found) -> Result | None:
    result = yours("Staff decide whether a facility elsewhere may manage this site's stormwater.")
    return result if stormwater_possible(findings) else None


@rule("Variance", "14.17", Kind.QUESTION, "site", judgement=True)
def variance(context: Case, findings: Found) -> Result | None:
    result = yours("The director decides any request for a variance from 14.11 or 14.12.")
    return result if permit_possible(findings) else None
