"""A finding and the reviewer's decision on it, for someone outside the office."""

from ..base.formatting import format_date, format_sentence
from ..model.findings import Action, Finding, Status
from ..model.review import Review
from ..rules.variance import has_limit
from .citations import describe_duty
from .lookup import findings_by_rule

_VERDICTS = {
    Status.APPLIES: "that this applies",
    Status.DOES_NOT_APPLY: "that this does not apply",
    Status.EXEMPT: "that the project is exempt",
    Status.MET: "that this is met",
    Status.NOT_MET: "that this is not met",
    Status.FLAG: "to keep this open",
}


def applicant_text(finding: Finding) -> str:
    """What a letter says of a finding and its decision. A result that was overturned is left out."""
    sentences, decision = [finding.to_applicant or finding.message], finding.decision
    if finding.variance:
        return " ".join([*_variance_sentences(finding), *applicant_notes(finding)])
    if decision and finding.decided:
        is_borne_out = finding.status is Status.NOT_MET and finding.computed_status is Status.FLAG
        if finding.judgment or not (finding.status is finding.computed_status or is_borne_out):
            sentences = []
        if finding.judgment or finding.status is not finding.computed_status:
            sentences.append(f"We have decided {_VERDICTS[finding.status]}.")
        if decision.action is not Action.CONFIRM:
            sentences.append(format_sentence(decision.reason))
    return " ".join([*sentences, *applicant_notes(finding)])


def standard_text(review: Review, finding: Finding) -> str:
    """What a letter says of a standard. Where its limit has been varied, it points to the variance."""
    name = finding.rule
    limits = findings_by_rule(review, lambda rule: rule.sets_limit_of and rule.sets_limit_of.name == name)
    varied = next((limit for limit in limits if limit.variance), None)
    if varied and finding.status is Status.APPLIES and not finding.variance:
        return " ".join([f"A variance relaxes it for {varied.subject} (14.17).", *applicant_notes(finding)])
    words = applicant_text(finding)
    duty = describe_duty(review, finding.clause) if finding.status is Status.APPLIES else ""
    return words if finding.variance or duty in words else f"{words} {duty}"


def _variance_sentences(finding: Finding) -> list[str]:
    """The sentences on a varied finding. The computed one is left out, since it demands the full standard."""
    has_figure = has_limit(finding) and finding.value is not None
    sentences = [f"The plan's figure is {finding.value_text}."] if has_figure else []
    if finding.decision and finding.decided:
        sentences.append(f"We have decided {_VERDICTS[finding.status]}.")
        if finding.decision.action is not Action.CONFIRM:
            sentences.append(format_sentence(finding.decision.reason))
    return sentences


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
