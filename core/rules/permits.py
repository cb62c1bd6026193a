"""Each permit, from its triggers and exemptions as the reviewer has decided them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ..base.formatting import format_list
from ..model.findings import PERMIT_TITLES, TRIGGER_KINDS, UNSETTLED, Finding, PermitStatus, Status
from ..model.needs import DECISION
from .rule import RULES_BY_ID, Findings, findings_where, was_found_to_apply


@dataclass(frozen=True)
class PermitRuling:
    """Whether one permit is required, why, and the inputs that would settle it."""

    permit: PermitStatus
    reason: str
    needs: tuple[str, ...] = ()


def permit_rulings(findings: Findings) -> dict[str, PermitRuling]:
    """The ruling on each permit, by its key in PERMIT_TITLES."""
    return {permit: _ruling(findings, permit) for permit in PERMIT_TITLES}


def erosion_permit(findings: Findings) -> PermitRuling:
    return _ruling(findings, "erosion")


def stormwater_permit(findings: Findings) -> PermitRuling:
    return _ruling(findings, "stormwater")


def may_need_erosion_permit(findings: Findings) -> bool:
    return erosion_permit(findings).permit.may_be_required


def may_need_stormwater_permit(findings: Findings) -> bool:
    return stormwater_permit(findings).permit.may_be_required


def may_need_any_permit(findings: Findings) -> bool:
    return may_need_stormwater_permit(findings) or may_need_erosion_permit(findings)


def is_exempt_from_chapter(findings: Findings) -> bool:
    """Whether an exemption lifts every permit, and with them the whole chapter."""
    exemptions = findings_where(findings, lambda rule: PERMIT_TITLES.keys() == set(rule.lifts_permits))
    return bool(_with_status(exemptions, Status.EXEMPT))


def _with_status(findings: Sequence[Finding], *statuses: Status) -> list[Finding]:
    return [finding for finding in findings if finding.status in statuses]


def _cite(findings: Sequence[Finding]) -> str:
    return format_list(f"{finding.subject} ({finding.clause})" for finding in findings)


def _cite_exemptions(exemptions: Sequence[Finding]) -> str:
    return f"{'' if all(exemption.decided for exemption in exemptions) else 'claimed '}{_cite(exemptions)}"


@cache
def _rules_bearing_on(permit: str) -> list[set[str]]:
    """The ids of its triggers, and of the rules that require, unsettle and lift it."""
    rules = RULES_BY_ID.values()
    return [
        {rule.name for rule in rules if rule.kind is TRIGGER_KINDS[permit]},
        {rule.name for rule in rules if rule.requires_permit == permit},
        {rule.name for rule in rules if rule.unsettles_permits},
        {rule.name for rule in rules if permit in rule.lifts_permits},
    ]


def _ruling(findings: Findings, permit: str) -> PermitRuling:
    triggers, discretion, doubts, lifted_by = (
        [findings[name] for name in findings if name in ids] for ids in _rules_bearing_on(permit)
    )
    met = _with_status(triggers + discretion, Status.APPLIES)
    waived = _with_status(triggers, Status.EXEMPT)
    unsettled = _with_status(triggers, Status.UNKNOWN, Status.FLAG) + _with_status(doubts, *UNSETTLED)
    unsettled += [f for f in _with_status(discretion, Status.FLAG) if was_found_to_apply(f)]
    lifting = _with_status(lifted_by, Status.EXEMPT)
    might_lift = _with_status(lifted_by, Status.UNKNOWN)
    might_lift += [f for f in _with_status(lifted_by, Status.FLAG) if RULES_BY_ID[f.rule].rests_on_document]
    if lifting and met:
        reason = f"Triggered by {_cite(met)}, but lifted by the {_cite_exemptions(lifting)}."
        return PermitRuling(PermitStatus.EXEMPT, reason)
    if lifting and unsettled:
        reason = f"Whether or not a trigger is met, the {_cite_exemptions(lifting)} lifts it."
        return PermitRuling(PermitStatus.EXEMPT, reason)
    if met and not might_lift:
        offered = [f for f in _with_status(lifted_by, Status.FLAG) if f.judgment]
        unless = f" The {_cite(offered)} would lift it, but is not claimed." if offered else ""
        return PermitRuling(PermitStatus.REQUIRED, f"Triggered by {_cite(met)}.{unless}")
    if met or unsettled:
        waiting = might_lift if met else unsettled
        needs = dict.fromkeys(need for finding in waiting for need in finding.needs or (DECISION,))
        return PermitRuling(PermitStatus.UNKNOWN, f"It depends on {_cite(waiting)}.", tuple(needs))
    if waived:
        return PermitRuling(PermitStatus.EXEMPT, f"The reviewer found {_cite(waived)} exempt.")
    cleared = [f for f in _with_status(triggers, Status.DOES_NOT_APPLY) if f.status != f.computed_status]
    reason = "Nothing that can be measured triggers it."
    if cleared:
        reason = f"The reviewer ruled out {_cite(cleared)}, and no other trigger is met."
    clauses = format_list(rule.clause for rule in RULES_BY_ID.values() if rule.requires_permit == permit)
    return PermitRuling(PermitStatus.NOT_TRIGGERED, f"{reason} Staff may still require a permit ({clauses}).")
