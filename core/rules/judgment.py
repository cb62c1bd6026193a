"""Matters that are the reviewer's alone. They are listed, and never passed."""

from ..model.findings import RuleKind
from .context import RuleContext
from .permits import may_need_any_permit, may_need_erosion_permit, may_need_stormwater_permit
from .rule import Findings, RuleResult, needs_reviewer, rule


@rule("Plan materials are adequate", "14.10(3)(a)", RuleKind.LIMIT, "submission", judgment=True)
def plan_materials(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "Staff decide whether each item on the checklist is present and adequate."
    return needs_reviewer(message) if may_need_any_permit(findings) else None


@rule(
    "Stable outlets and erosion design",
    "14.11(3)",
    RuleKind.LIMIT,
    "submission",
    judgment=True,
    covers_standards=True,
)
def erosion_design(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "Staff decide whether the erosion practices, the soil loss model and the outlets will work."
    return needs_reviewer(message) if may_need_erosion_permit(findings) else None


@rule("Stormwater design", "14.12(2)", RuleKind.LIMIT, "submission", judgment=True, covers_standards=True)
def stormwater_design(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "Staff decide whether the design, its outlets included, meets each standard that applies."
    return needs_reviewer(message) if may_need_stormwater_permit(findings) else None


@rule("Off-site management", "14.13", RuleKind.QUESTION, "site", judgment=True)
def off_site_management(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "Staff decide whether a facility elsewhere may manage this site's stormwater."
    return needs_reviewer(message) if may_need_stormwater_permit(findings) else None


@rule("Variance", "14.17", RuleKind.QUESTION, "site", judgment=True)
def variance(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "The director decides any request for a variance from 14.11 or 14.12."
    return needs_reviewer(message) if may_need_any_permit(findings) else None
