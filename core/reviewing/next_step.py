"""Whose move it is, once a plan has been reviewed."""

from ..model.batch import NextStep
from ..model.comments import REQUEST_KEY, Comment
from ..model.findings import Finding, PermitStatus, RuleKind, Status
from ..model.needs import DECISION, get_need
from ..model.review import Review
from ..store.journal import Journal
from .comments import inputs_to_request, is_for_staff, open_comments

_BEARING_ON_A_PERMIT = (RuleKind.EROSION_TRIGGER, RuleKind.STORMWATER_TRIGGER, RuleKind.EXEMPTION)
_WHERE_IT_LIES = (RuleKind.WATERSHED, RuleKind.PLACE)


def may_need_permit(review: Review) -> bool:
    return any(permit.may_be_required for permit in review.permits.values())


def outstanding_comments(review: Review, journal: Journal) -> list[Comment]:
    """The comments, and the gaps in the office's data, that someone must still act on."""
    # Where a site lies matters only to the standards of a stormwater permit.
    moot = () if review.permits["stormwater"].may_be_required else _WHERE_IT_LIES
    wanted = _unknown_needs(review, *(kind for kind in RuleKind if kind not in moot))

    def is_pressing(comment: Comment) -> bool:
        finding = review.findings_by_id.get(comment.key)
        if finding and finding.decided:
            return bool(comment.remedy)
        return finding is None or finding.kind not in moot

    office_needs = [need for need in wanted if is_for_staff(need, review) and need != DECISION]
    gaps = [Comment(need, f"Missing: {get_need(need).title}", "", "") for need in office_needs]
    comments = list(filter(is_pressing, open_comments(review, journal)))
    # A saved review can pass a plan by a limit that nobody granted.
    passed = (f for f in review.findings if f.doubted_limit and f.status is Status.MET and not f.decided)
    comments += [
        Comment(f.rule, f"Settle the variance's limit on {f.subject}", f.clause, f.variance_reach, stale=True)
        for f in passed
        if f.variance and f.variance.changed and f.computed_status is not Status.MET
    ]
    return [*comments, *(gaps if may_need_permit(review) else ())]


def pending_judgments(review: Review) -> list[Finding]:
    """The judgments that staff have yet to make: a permit says that a plan will work, which only they can."""
    limits = review.of_kind(RuleKind.LIMIT) if may_need_permit(review) else ()
    return [finding for finding in limits if finding.judgment and not finding.decided]


def assumptions_to_weigh(review: Review) -> list[str]:
    """Assumptions and readings that could change an answer, until the reviewer has judged the plan."""
    if any(finding.decided for finding in review.findings) and not pending_judgments(review):
        return []
    readings = (f"The reading of {reading.clause}" for reading in review.readings if reading.differences)
    return [*(note.public_text for note in review.notes if note.prominent), *readings]


def next_step(review: Review, journal: Journal) -> tuple[NextStep, tuple[str, ...]]:
    """Who must act next, and the items that make it so.

    A fault, or a gap that hides a permit, goes back whatever the reviewer decides. A lesser gap waits for the
    reviewer's calls, so that one letter can ask for everything.
    """
    faults: list[str] = []
    gaps: list[str] = []
    calls, office_items = [], []
    is_permit_unknown = PermitStatus.UNKNOWN in review.permits.values()
    permit_needs = _unknown_needs(review, *_BEARING_ON_A_PERMIT) if is_permit_unknown else []
    for comment in outstanding_comments(review, journal):
        finding = review.findings_by_id.get(comment.key)
        if comment.stale or (finding and finding.status is Status.FLAG and not finding.decided):
            calls.append(comment.title)
        elif comment.key == REQUEST_KEY:
            for need in inputs_to_request(review):
                (faults if need in permit_needs else gaps).append(f"Missing: {get_need(need).title}")
        elif finding or comment.remedy:
            faults.append(comment.title)
        else:
            office_items.append(comment.title)
    calls += assumptions_to_weigh(review)
    if is_permit_unknown:
        office_items.append("Whether a permit is required")
    applicant, reviewer = NextStep.APPLICANT, NextStep.REVIEWER
    for step, items in ((applicant, faults), (reviewer, calls), (applicant, gaps), (reviewer, office_items)):
        if items:
            return step, tuple(dict.fromkeys(items))
    return NextStep.READY, ()


def _unknown_needs(review: Review, *kinds: RuleKind) -> list[str]:
    unknown = (f for f in review.findings if f.status is Status.UNKNOWN and f.kind in kinds)
    return list(dict.fromkeys(need for finding in unknown for need in finding.needs))
