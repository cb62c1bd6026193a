"""A finding and the reviewer's decision on it, for someone outside the office."""

from ..base.wording import day, sentence
from ..model.findings import Action, Finding, Status
from ..model.review import Review
from ..rules.variance import has_a_limit
from .lookup import findings_by_rule

_VERDICTS = {
    Status.APPLIES: "that this applies",
    Status.DOES_NOT_APPLY: "that this does not apply",
    Status.EXEMPT: "that the project is exempt",
    Status.MET: "that this is met",
    Status.NOT_MET: "that this is not met",
    Status.FLAG: "to keep this open",
}


def told(finding: Finding) -> str:
    """A computed result that a decision has overturned is left out, so that nothing is said both ways."""
    said, decision = [finding.to_applicant or finding.message], finding.decision
    if finding.variance:
        return " ".join([*_under_a_variance(finding), *notes_on(finding)])
    if decision and finding.decided:
        is_borne_out = finding.status is Status.NOT_MET and finding.computed_status is Status.FLAG
        if finding.judgement or not (finding.status is finding.computed_status or is_borne_out):
            said = []
        if finding.judgement or finding.status is not finding.computed_status:
            said.append(f"We have decided {_VERDICTS[finding.status]}.")
        else:
            said.append("We have confirmed this.")
        said.append(sentence(decision.reason))
    return " ".join([*said, *notes_on(finding)])


def told_in(review: Review, finding: Finding) -> str:
    """Where its sentence gives the figure of a standard that has been varied, that standard speaks for it."""
    limits = findings_by_rule(
        review, lambda rule: rule.sets_limit_of and rule.sets_limit_of.name == finding.rule
    )
    varied = next((limit for limit in limits if limit.variance), None)
    if varied and finding.status is Status.APPLIES and not finding.variance:
        return " ".join([f"A variance relaxes it for {varied.subject} (14.17).", *notes_on(finding)])
    return told(finding)


def _under_a_variance(finding: Finding) -> list[str]:
    """The computed sentence is left out, since it demands the full standard."""
    said = (
        [f"The plan's figure is {finding.value_text}."]
        if has_a_limit(finding) and finding.value is not None
        else []
    )
    if finding.decision and finding.decided:
        said += [f"We have decided {_VERDICTS[finding.status]}.", sentence(finding.decision.reason)]
    return said


def notes_on(finding: Finding) -> list[str]:
    """With any variance, which every letter must state."""
    notes = [sentence(n.reason) for n in finding.remarks if n.action is Action.ANNOTATE and not n.stale]
    if (variance := finding.variance) is None:
        return notes
    relaxed = (
        f"A variance was granted on {day(variance.made_on)} (14.17), so the standard here is: "
        f"{variance.reason}"
    )
    return [sentence(relaxed), *notes]
