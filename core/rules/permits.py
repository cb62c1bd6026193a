"""Each permit, from its triggers and exemptions as the reviewer has decided them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.wording import listed
from ..model.findings import Finding, Kind, Permit, Status
from ..model.needs import DECISION
from . import erosion, exemptions, stormwater
from .case import Case
from .rule import Found, Result, Rule, rule, yours
from .takeoff import takeoff_scale


@dataclass(frozen=True)
class Ruling:
    permit: Permit
    reason: str
    needs: tuple[str, ...] = ()


def permit_rulings(found: Found) -> dict[str, Ruling]:
    return {"erosion": erosion_permit(found), "stormwater": stormwater_permit(found)}


def erosion_permit(found: Found) -> Ruling:
    lifted_by = exemptions.FROM_EVERYTHING + exemptions.FROM_EROSION_PERMIT
    return _ruling(found, erosion.TRIGGERS, erosion_discretion, lifted_by)


def stormwater_permit(found: Found) -> Ruling:
    return _ruling(found, stormwater.TRIGGERS, stormwater_discretion, exemptions.FROM_EVERYTHING)


def outside_the_chapter(found: Found) -> bool:
    return bool(_with_status(found, exemptions.FROM_EVERYTHING, Status.EXEMPT))


def _with_status(found: Found, rules: Sequence[Rule], *statuses: Status) -> list[Finding]:
    return [found[r.name] for r in rules if r.name in found and found[r.name].status in statuses]


def _cited(findings: Sequence[Finding]) -> str:
    return listed(f"{f.subject} ({f.clause})" for f in findings)


def _claimed(exemptions: Sequence[Finding]) -> str:
    return f"{'' if all(one.decided for one in exemptions) else 'claimed '}{_cited(exemptions)}"


def _needs(findings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(need for finding in findings for need in finding.needs or (DECISION,)))


def _ruling(found: Found, triggers: Sequence[Rule], discretion: Rule, lifted_by: Sequence[Rule]) -> Ruling:
    met = _with_status(found, (*triggers, discretion), Status.APPLIES)
    waived = _with_status(found, triggers, Status.EXEMPT)
    unsettled = _with_status(found, (*triggers, whole_site, takeoff_scale), Status.UNKNOWN, Status.FLAG)
    unsettled += [f for f in _with_status(found, [discretion], Status.FLAG) if _was_found_to_apply(f)]
    lifting = _with_status(found, lifted_by, Status.EXEMPT)
    might_lift = _with_status(found, lifted_by, Status.UNKNOWN)
    if lifting and met:
        return Ruling(Permit.EXEMPT, f"Triggered by {_cited(met)}, but lifted by the {_claimed(lifting)}.")
    if lifting and unsettled:
        return Ruling(Permit.EXEMPT, f"Whether or not a trigger is met, the {_claimed(lifting)} lifts it.")
    if met and not might_lift:
        offered = [f for f in _with_status(found, lifted_by, Status.FLAG) if f.judgement]
        unless = f" The {_cited(offered)} would lift it, but is not claimed." if offered else ""
        return Ruling(Permit.REQUIRED, f"Triggered by {_cited(met)}.{unless}")
    if met or unsettled:
        open_ones = might_lift if met else unsettled
        return Ruling(Permit.UNKNOWN, f"It turns on {_cited(open_ones)}.", _needs(open_ones))
    if waived:
        return Ruling(Permit.EXEMPT, f"The reviewer found {_cited(waived)} exempt.")
    cleared = [
        f for f in _with_status(found, triggers, Status.DOES_NOT_APPLY) if f.status != f.computed_status
    ]
    reason = "No measurable trigger is met."
    if cleared:
        reason = f"The reviewer ruled out {_cited(cleared)}, and no other trigger is met."
    return Ruling(Permit.NOT_TRIGGERED, f"{reason} Staff may still require a permit ({discretion.clause}).")


def _was_found_to_apply(finding: Finding) -> bool:
    return finding.decision is not None and finding.decision.status is Status.APPLIES


@rule("Larger common plan", '14.04, "Site"', Kind.QUESTION, "site", "related_cases", judgement=True)
def common_plan(case: Case, found: Found) -> Result:
    matter = "If what was sent is only part of a larger plan, the site takes in all of that plan."
    if case.history is None or not case.history.related:
        return yours(matter)
    message = f"This may be one plan with {'; and with '.join(case.history.related)}. {matter}"
    return Result(Status.FLAG, message, shape=case.history.related_ground, judgement=False)


@rule("The rest of the common plan", '14.04, "Site"', Kind.LIMIT, "site")
def whole_site(case: Case, found: Found) -> Result | None:
    if not _was_found_to_apply(found["common_plan"]):
        return None
    message = (
        "The reviewer found this to be part of a larger plan, so its figures are only part of the site's."
    )
    to_applicant = (
        "What you sent is part of a larger common plan, and the ordinance measures all of that as one site."
    )
    return Result(
        Status.FLAG,
        message,
        to_applicant=to_applicant,
        remedy="Send the whole common plan, with every phase, as the site.",
    )


@rule("High risk of erosion", "14.06(6)", Kind.QUESTION, "site", "disturbed", judgement=True)
def erosion_discretion(case: Case, found: Found) -> Result | None:
    if _with_status(found, erosion.TRIGGERS, Status.APPLIES):
        return None
    return yours(
        "Staff may require an erosion control permit for smaller work that puts soil or water at risk."
    )


@rule(
    "Significant downstream impact",
    "14.07(5)",
    Kind.QUESTION,
    "site",
    "disturbed",
    "impervious_proposed",
    judgement=True,
)
def stormwater_discretion(case: Case, found: Found) -> Result | None:
    if _with_status(found, stormwater.TRIGGERS, Status.APPLIES):
        return None
    return yours("Staff may require a stormwater permit for other work that could do real harm downstream.")
