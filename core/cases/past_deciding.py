"""Telling when a round's undecided findings are no longer waiting for the reviewer."""

from dataclasses import replace

from ..model.case_state import CaseState
from ..model.events import RoundTerms
from ..model.review import Review
from ..store.journal import Journal
from .rounds import review_plan_digest
from .state import fold_events, journal_events


def mark_past_deciding(review: Review, case: CaseState | Journal) -> Review:
    """The review with nothing left to decide, if its case has a permit or has ended and it is not pending."""
    plan = review_plan_digest(review)
    if isinstance(case, Journal):
        case = fold_events(*journal_events(case), RoundTerms(review.name, plan))
    if not (case.permit or case.ended) or (
        case.pending and case.pending.terms and case.pending.terms.plan == plan
    ):
        return review
    return replace(
        review, findings=tuple(replace(finding, is_past_deciding=True) for finding in review.findings)
    )
