"""What matters in a review: a finding or a missing input that can change a permit, a standard or the fee."""

from ..base.formatting import format_list
from ..model.facts import Exemption
from ..model.findings import (
    STANDARD_KINDS,
    TRIGGER_KINDS,
    Action,
    Finding,
    PermitStatus,
    RuleKind,
    RuleTopic,
    Status,
)
from ..model.needs import DECISION, PLACE_NEEDS, WHOLE_SITE, get_need, is_office_need
from ..model.review import Review
from ..rules.declared import declared_areas
from ..rules.fee import FEE_SECTION
from ..rules.standards import thermal_control
from .lookup import findings_by_rule, rule_named

_FIRST_TOPICS = (RuleTopic.STRIP, RuleTopic.WATERSHED, RuleTopic.COLD_WATER)
WHERE_IT_LIES = (RuleKind.WATERSHED, RuleKind.PLACE)
_PLACE_LAYERS = {"closed_watersheds", "thermal_watersheds", "trout_streams"}
_FEE_INPUTS = {
    "erosion": {"declared_disturbed_sqft"},
    "stormwater": {"impervious_proposed", "declared_new_impervious_sqft"},
}


def urgency(key: str) -> int:
    """A sort key that puts the property line, a closed watershed and cold water before all else."""
    topic = (rule := rule_named(key)) and rule.topic
    return _FIRST_TOPICS.index(topic) if topic in _FIRST_TOPICS else len(_FIRST_TOPICS)


def matters(finding: Finding, review: Review) -> bool:
    """Whether settling an open finding could change a permit, a standard or the fee."""
    permits, rule = review.permits, rule_named(finding.rule)
    if finding.kind in WHERE_IT_LIES and not permits["stormwater"].may_be_required:
        return False
    is_trigger = finding.kind in TRIGGER_KINDS.values()
    if finding.decided or (finding.decision and not is_trigger) or rule is None or finding.is_part_of_another:
        return not finding.is_part_of_another
    if finding.kind is RuleKind.PLACE:  # it only says where the site lies, unless no map settles the standard
        standard = review.findings_by_id[thermal_control.name]
        return standard.status is Status.UNKNOWN and matters(standard, review)
    for key, permit in permits.items():
        if finding.kind is TRIGGER_KINDS[key]:
            met = (other for other in review.of_kind(finding.kind) if other.status is Status.APPLIES)
            is_open = permit.may_be_required if _was_overruled(finding) else permit is PermitStatus.UNKNOWN
            return is_open and all(map(_was_overruled, met))
        if finding.kind is STANDARD_KINDS[key]:
            return permit is PermitStatus.REQUIRED
    if rule.lifts_permits:
        return any(permits[key].may_be_required for key in rule.lifts_permits)
    if rule is declared_areas:
        return _declared_areas_matter(finding, review)
    if finding.kind is RuleKind.STRIP:
        return _strip_matters(finding, review)
    if finding.kind is RuleKind.RUNOFF:
        return permits["stormwater"].may_be_required
    if finding.status is Status.UNKNOWN and finding.kind in (RuleKind.EXEMPTION, RuleKind.QUESTION):
        # Any but the fee's speaks through a standard.
        return finding.clause == FEE_SECTION and not review.fee.complete
    return True


def _was_overruled(finding: Finding) -> bool:
    """Whether the reviewer overrode it on an earlier plan, and has yet to look again."""
    return bool(finding.decision and finding.decision.stale and finding.decision.action is Action.OVERRIDE)


def _declared_areas_matter(finding: Finding, review: Review) -> bool:
    """A fee rests on the areas. With no permit, a difference matters only if it could cross a threshold."""
    if finding.status is Status.UNKNOWN or may_need_permit(review):
        return finding.status is not Status.UNKNOWN
    facts, disturbed = review.facts, review.measures["disturbed_sqft"] or 0
    more_disturbed = (facts.declared_disturbed_sqft or 0) - disturbed
    more_built = (facts.declared_new_impervious_sqft or 0) - (review.measures["impervious_new_sqft"] or 0)
    bearing = findings_by_rule(review, lambda rule: rule.bears_on_a_permit)
    room = [-f.margin for f in bearing if f.unit == "sq ft" and f.margin is not None]
    if Exemption.CONSERVATION_PRACTICE in facts.exemptions:  # which owes the erosion standards from a size on
        room.append(float(review.figures["conservation_disturbed_sqft"]) - disturbed)
    return any(0 <= sqft <= max(more_disturbed, more_built) for sqft in room)


def _strip_matters(finding: Finding, review: Review) -> bool:
    """It does not where a finding on the grade speaks for it, or only a drive's entrance is in the strip."""
    grades = findings_by_rule(review, lambda rule: rule.settles and rule.settles.name == finding.rule)
    is_unproven = any(grade.status is Status.UNKNOWN for grade in grades)
    return bool(finding.remedy) or is_unproven or review.settings.as_declared


def may_need_permit(review: Review) -> bool:
    return any(permit.may_be_required for permit in review.permits.values())


def missing_inputs(review: Review) -> dict[str, list[Finding]]:
    """Each missing input that matters, by its key, with the findings that wait for it.

    A map that the office lacks, or the site's place, is here wherever it hides where the site lies.
    """
    required = [key for key, permit in review.permits.items() if permit is PermitStatus.REQUIRED]
    for_the_fee = set() if review.fee.complete else {need for key in required for need in _FEE_INPUTS[key]}
    waiting: dict[str, list[Finding]] = {}
    for finding in (finding for finding in review.findings if finding.status is Status.UNKNOWN):
        does_matter = matters(finding, review)
        for need in finding.needs:
            if is_office_need(need):
                is_wanted = does_matter or (finding.kind in WHERE_IT_LIES and need != DECISION)
            else:
                is_wanted = bool(finding.remedy) and (does_matter or need in for_the_fee)
            if is_wanted and need != WHOLE_SITE:  # which has a finding of its own
                waiting.setdefault(need, []).append(finding)
    return waiting


def inputs_to_request(review: Review) -> list[str]:
    """The keys of the missing inputs that matter, and that the applicant can supply."""
    return [need for need in missing_inputs(review) if not is_office_need(need)]


def office_gaps(review: Review) -> dict[str, list[Finding]]:
    """What the office's own data leaves unchecked, by its cause in words. None is asked of the applicant."""
    missing = {need: findings for need, findings in missing_inputs(review).items() if is_office_need(need)}
    maps = [need for need in missing if need not in (DECISION, *PLACE_NEEDS)]
    causes = {
        "The site is not placed on the map": [need for need in missing if need in PLACE_NEEDS],
        f"The office has no {format_list((get_need(need).title for need in maps), 'or')} here": maps,
    }
    waiting = {cause: {f.rule: f for need in needs for f in missing[need]} for cause, needs in causes.items()}
    return {cause: list(findings.values()) for cause, findings in waiting.items() if findings}


def waiting_for_place(review: Review) -> list[Finding]:
    """The findings that the office's maps would settle if the site were placed, where a standard is one."""
    has_maps = _PLACE_LAYERS & {*review.settings.reference_layers} or review.settings.office.get("dem")
    if not has_maps or review.permits["stormwater"] is not PermitStatus.REQUIRED:
        return []
    missing = missing_inputs(review)
    waiting = (finding for need in PLACE_NEEDS for finding in missing.get(need, ()))
    return [f for f in waiting if f.kind in (RuleKind.WATERSHED, RuleKind.STORMWATER_STANDARD)]
