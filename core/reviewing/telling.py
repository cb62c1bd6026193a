"""A finding and the reviewer's decision on it, for someone outside the office."""

from ..base.wording import sentence
from ..model.findings import Action, Finding, Status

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


def notes_on(finding: Finding) -> list[str]:
    return [
        sentence(note.reason) for note in finding.remarks if note.action is Action.ANNOTATE and not note.stale
    ]
