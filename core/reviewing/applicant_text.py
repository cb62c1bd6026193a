"""A finding and the reviewer's decision on it, for someone outside the office."""

import re
from collections.abc import Callable
from dataclasses import replace

from ..base.formatting import format_date, format_sentence
from ..model.comments import Comment
from ..model.facts import Exemption, LandUse
from ..model.findings import RULED_OUT, STANDARD_KINDS, Action, Finding, RuleKind, RuleTopic, Status
from ..model.review import Review
from ..rules.variance import has_limit
from .citations import describe_duty
from .lookup import findings_about, rule_named

_VERDICTS = {
    Status.APPLIES: "that this applies",
    Status.DOES_NOT_APPLY: "that this does not apply",
    Status.EXEMPT: "that the project is exempt",
    Status.MET: "that this is met",
    Status.NOT_MET: "that this is not met",
    Status.FLAG: "to keep this open",
}
_MEET_THE_VARIANCE = "Show that the plan meets the standard as the variance sets it."
# What earlier releases saved, and no letter repeats.
_DATED_WORDS = re.compile(r"[;.] [Ss]ee the ordinance for the standard itself[^.]*|(?<=(?<![\d.,])1 ton)s")
# Saved messages cannot change, so what a letter says better is taken out of them here.
_ADDS_NOTHING_TO_A_DUTY = re.compile(
    r"(Every stormwater plan|The plan must prevent gullies|Water must leave|The project is not) .*?\.( |$)"
)
_HOUSE_SLOPE = re.compile(r", or slopes no more than .*? away from the house")


def applicant_text(finding: Finding) -> str:
    """What a letter says of a finding and its decision. A result that was overturned is left out."""
    sentences, decision = [finding.to_applicant or finding.message], finding.decision
    if finding.variance:  # the computed sentence demands the full standard
        has_figure = has_limit(finding) and finding.value is not None
        sentences = [f"The plan's figure is {finding.value_text}."] if has_figure else []
    sentences = [_DATED_WORDS.sub("", words) for words in sentences]
    if decision and finding.decided:
        if finding.judgment or finding.status is not finding.computed_status:
            is_borne_out = finding.status is Status.NOT_MET and finding.computed_status is Status.FLAG
            stands = finding.variance or (is_borne_out and not finding.judgment)
            sentences = [*(sentences if stands else ()), f"We have decided {_VERDICTS[finding.status]}."]
        if decision.action is not Action.CONFIRM:
            sentences.append(format_sentence(decision.reason))
    return " ".join(filter(None, (*sentences, *applicant_notes(finding))))


def standard_text(review: Review, finding: Finding) -> str:
    """What a letter says of a standard: what it asks or, where that has been varied, the variance."""
    if finding.variance or finding.status in RULED_OUT:
        return applicant_text(finding)
    if varied := next((part for part in review.findings if part.variance and _checks(part, finding)), None):
        relaxed = f"A variance relaxes it for {varied.subject} (14.17). The rest of it still applies."
        return " ".join([relaxed, *applicant_notes(finding)])
    words = applicant_text(_with_standards_variance(review, finding))
    is_binding = finding.status is Status.APPLIES and finding.kind in STANDARD_KINDS.values()
    duty = describe_duty(review, finding.clause) if is_binding else ""
    return words if duty in words else f"{duty} {_ADDS_NOTHING_TO_A_DUTY.sub('', words)}".strip()


def word_comment(review: Review, comment: Comment, reword: Callable[[Comment], Comment]) -> Comment:
    """A comment as it is mailed. Under a variance it is never reworded, which could demand too much."""
    if (finding := review.findings_by_id.get(comment.key)) is None:
        return reword(comment)
    if finding.variance:
        return comment
    parts = (part for part in review.findings if part.is_part_of_another and part.part_of == finding.rule)
    causes = [_with_standards_variance(review, cause) for cause in (finding, *parts)]
    if any(cause.variance for cause in causes):
        remedies = dict.fromkeys(_MEET_THE_VARIANCE if cause.variance else cause.remedy for cause in causes)
        is_routed = finding in findings_about(review, RuleTopic.PONDS)  # its figures demand nothing
        texts = [comment.text, *map(variance_text, causes)] if is_routed else map(applicant_text, causes)
        return replace(comment, text=" ".join(texts).strip(), remedy=" ".join(filter(None, remedies)))
    comment, facts = reword(comment), review.facts
    is_home = facts.proposed_use is LandUse.ONE_TWO_FAMILY or Exemption.UDC_DWELLING in facts.exemptions
    if is_home and finding in findings_about(review, RuleTopic.STRIP):
        slope = f"{describe_duty(review, '14.11(5)(a)').removesuffix('.')} (14.11(5)(a))."
        return replace(comment, text=_HOUSE_SLOPE.sub("", comment.text), remedy=f"{comment.remedy} {slope}")
    return comment


def _checks(part: Finding, standard: Finding) -> bool:
    """Whether a finding tests the plan against a standard, so that a variance from either reaches both."""
    rule = rule_named(part.rule)
    if rule and any(other and other.name == standard.rule for other in (rule.sets_limit_of, rule.settles)):
        return True
    is_standard = standard.kind in STANDARD_KINDS.values()
    return is_standard and part.kind is RuleKind.LIMIT and standard.clause.startswith(part.clause)


def _with_standards_variance(review: Review, finding: Finding) -> Finding:
    """The finding under the variance from the one standard that it tests, if there is such a variance."""
    rule = rule_named(finding.rule)
    varied = (standard for standard in review.findings if standard.variance and _checks(finding, standard))
    standard = None if rule and rule.covers_standards else next(varied, None)
    return replace(finding, variance=standard.variance) if standard else finding


def has_ruling(finding: Finding) -> bool:
    """Whether the reviewer has said anything of a finding that a letter repeats. Agreeing with it is not."""
    is_confirmed = finding.decision is not None and finding.decision.action is Action.CONFIRM
    only_agrees = is_confirmed and finding.status is finding.computed_status
    return (finding.decided and not only_agrees) or bool(applicant_notes(finding))


def applicant_notes(finding: Finding) -> list[str]:
    """The reviewer's notes on a finding, after any variance, which every letter must state."""
    remarks = (note for note in finding.remarks if note.action is Action.ANNOTATE and not note.stale)
    notes = [format_sentence(note.reason) for note in remarks]
    return [variance_text(finding), *notes] if finding.variance else notes


def variance_text(finding: Finding) -> str:
    """The standard as the finding's variance sets it, with any limit that was given."""
    if (variance := finding.variance) is None:
        return ""
    granted = f"A variance was granted on {format_date(variance.made_on)} (14.17)"
    limit = f" The figure must be {finding.varied_limit}." if finding.varied_limit else ""
    return format_sentence(f"{granted}, so the standard here is: {variance.reason}") + limit
