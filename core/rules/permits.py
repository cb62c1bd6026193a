"""Each permit, from its triggers and exemptions as the reviewer has decided them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.wording import listed
from ..model.findings import PERMIT_TITLES, TRIGGER_KINDS, Finding, Permit, Status
from ..model.needs import DECISION
from .rule import DECLARED, Found, findings_where, was_found_to_apply

_POSSIBLE = (Permit.REQUIRED, Permit.UNKNOWN)


@dataclass(frozen=True)
class Ruling:
    """Whether one permit is required, why, and the inputs that would settle it."""

    permit: Permit
    reason: str
    needs: tuple[str, ...] = ()


def permit_rulings(findings: Found) -> dict[str, Ruling]:
    """The ruling on each permit, by its key in PERMIT_TITLES."""
    return {permit: _ruling(findings, permit) for permit in PERMIT_TITLES}


def erosion_permit(findings: Found) -> Ruling:
    return _ruling(findings, "erosion")


def stormwater_permit(findings: Found) -> Ruling:
    return _ruling(findings, "stormwater")


def erosion_possible(findings: Found) -> bool:
    """Whether an erosion control permit is required, or may be."""
    return erosion_permit(findings).permit in _POSSIBLE


def stormwater_possible(findings: Found) -> bool:
    """Whether a stormwater permit is required, or may be."""
    return stormwater_permit(findings).permit in _POSSIBLE


def permit_possible(findings: Found) -> bool:
    """Whether either permit is required, or may be."""
    return stormwater_possible(findings) or erosion_possible(findings)


def outside_the_chapter(findings: Found) -> bool:
    """Whether an exemption lifts every permit, and with them the whole chapter."""
    exemptions = findings_where(findings, lambda rule: PERMIT_TITLES.keys() == set(rule.lifts_permits))
    return bool(_with_status(exemptions, Status.EXEMPT))


def _with_status(findings: Sequence[Finding], *statuses: Status) -> list[Finding]:
    return [finding for finding in findings if finding.status in statuses]


def _cite(findings: Sequence[Finding]) -> str:
    return listed(f"{finding.subject} ({finding.clause})" for finding in findings)


def _cite_exemptions(exemptions: Sequence[Finding]) -> str:
    return f"{'' if all(exemption.decided for exemption in exemptions) else 'claimed '}{_cite(exemptions)}"


def _needs(findings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(need for finding in findings for need in finding.needs or (DECISION,)))


def _ruling(findings: Found, permit: str) -> Ruling:
    trigger_kind = TRIGGER_KINDS[permit]
    triggers = [finding for finding in findings.values() if finding.kind is trigger_kind]
    discretion = findings_where(findings, lambda rule: rule.requires_permit == permit)
    doubts = findings_where(findings, lambda rule: rule.unsettles_permits)
    lifted_by = findings_where(findings, lambda rule: permit in rule.lifts_permits)
    met = _with_status(triggers + discretion, Status.APPLIES)
    waived = _with_status(triggers, Status.EXEMPT)
    unsettled = _with_status(triggers + doubts, Status.UNKNOWN, Status.FLAG)
    unsettled += [f for f in _with_status(discretion, Status.FLAG) if was_found_to_apply(f)]
    lifting = _with_status(lifted_by, Status.EXEMPT)
    might_lift = _with_status(lifted_by, Status.UNKNOWN)
    if lifting and met:
        return Ruling(
            Permit.EXEMPT, f"Triggered by {_cite(met)}, but lifted by the {_cite_exemptions(lifting)}."
        )
    if lifting and unsettled:
        return Ruling(
            Permit.EXEMPT, f"Whether or not a trigger is met, the {_cite_exemptions(lifting)} lifts it."
        )
    if met and not might_lift:
        offered = [f for f in _with_status(lifted_by, Status.FLAG) if f.judgement]
        unless = f" The {_cite(offered)} would lift it, but is not claimed." if offered else ""
        return Ruling(Permit.REQUIRED, f"Triggered by {_cite(met)}.{unless}")
    if met or unsettled:
        open_findings = might_lift if met else unsettled
        return Ruling(Permit.UNKNOWN, f"It turns on {_cite(open_findings)}.", _needs(open_findings))
    if waived:
        return Ruling(Permit.EXEMPT, f"The reviewer found {_cite(waived)} exempt.")
    cleared = [f for f in _with_status(triggers, Status.DOES_NOT_APPLY) if f.status != f.computed_status]
    reason = "No measurable trigger is met."
    if cleared:
        reason = f"The reviewer ruled out {_cite(cleared)}, and no other trigger is met."
    clauses = listed(rule.clause for rule in DECLARED.values() if rule.requires_permit == permit)
    return Ruling(Permit.NOT_TRIGGERED, f"{reason} Staff may still require a permit ({clauses}).")
