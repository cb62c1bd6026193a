"""A review's findings, chosen by what their rules declare. A saved review holds only the rules' ids."""

from collections.abc import Callable
from operator import attrgetter

from ..model.findings import STANDARD_KINDS, TRIGGER_KINDS, Finding, OnSheet, RuleTopic
from ..model.review import Review
from ..rules.engine import RULES
from ..rules.rule import RULES_BY_ID, Rule


def rule_named(name: str) -> Rule | None:
    """None where this version has no such rule."""
    return RULES_BY_ID.get(name)


def findings_by_rule(review: Review, holds: Callable[[Rule], object]) -> list[Finding]:
    """The findings whose rules pass a test, in the order of the rules."""
    found = review.findings_by_id
    return [found[rule.name] for rule in RULES if rule.name in found and holds(rule)]


def findings_about(review: Review, topic: RuleTopic) -> list[Finding]:
    return findings_by_rule(review, lambda rule: rule.topic is topic)


def sheet_findings(review: Review, topic: RuleTopic, brief: bool) -> list[Finding]:
    """The findings that an exhibit's sheet on a topic states. A `brief` sheet is a slide."""

    def is_stated(finding: Finding) -> bool:
        when = RULES_BY_ID[finding.rule].on_sheet
        in_full = not brief and when in (OnSheet.IN_FULL, OnSheet.IN_FULL_OR_REMARKED)
        is_remarked = bool(finding.remarks) and when in (OnSheet.IF_REMARKED, OnSheet.IN_FULL_OR_REMARKED)
        return when is OnSheet.ALWAYS or in_full or is_remarked

    findings = filter(is_stated, findings_about(review, topic))
    return sorted(findings, key=lambda finding: RULES_BY_ID[finding.rule].on_sheet.value)


def permit_triggers(review: Review, permit: str) -> list[Finding]:
    """What can make a permit required: its triggers, then the staff's discretion."""
    discretion = findings_by_rule(review, lambda rule: rule.requires_permit == permit)
    return [*review.of_kind(TRIGGER_KINDS[permit]), *discretion]


def permit_exemptions(review: Review, permit: str) -> list[Finding]:
    return findings_by_rule(review, lambda rule: permit in rule.lifts_permits)


def permit_doubts(review: Review) -> list[Finding]:
    """What keeps either permit from being ruled out, and is for the applicant to put right."""
    doubts = findings_by_rule(review, lambda rule: rule.unsettles_permits)
    return [finding for finding in doubts if finding.remedy]


def permit_standards(review: Review, permit: str) -> list[Finding]:
    """A permit's standards, then the limits and goals that come with them."""
    limits = findings_by_rule(review, lambda rule: rule.with_standards_of == permit)
    return [*review.of_kind(STANDARD_KINDS[permit]), *sorted(limits, key=attrgetter("judgment"))]


def unclaimed_exemptions(review: Review, permit: str) -> list[tuple[Finding, str]]:
    """Each exemption that may lift a permit but is neither claimed nor decided, and what to say of it."""
    undecided = (f for f in permit_exemptions(review, permit) if f.judgment and not f.decided)
    return [(finding, advice) for finding in undecided if (advice := RULES_BY_ID[finding.rule].if_unclaimed)]
