"""Telling when a round's undecided findings are no longer waiting for the reviewer."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..model.case_state import CaseState
from ..model.cases import Round
from ..model.events import RoundTerms
from ..model.review import Review
from ..store.journal import Journal
from ..store.register_index import index_path, open_index
from .indexing import indexed_round
from .rounds import review_plan_digest
from .state import fold_events, journal_events


def state_as_indexed(folder: Path, review: Review, journal: Journal) -> CaseState:
    """The state by a round's entries, and its other rounds' as last indexed. It opens no other folder."""
    register, own, rounds = review.settings.office.get("register"), str(folder.absolute()), list[Round]()
    if register and index_path(folder / register).is_file():
        with suppress(InputError), open_index(folder / register) as index, index.transaction():
            rounds = [found[0] for name in index.case_folders(own) if (found := indexed_round(index, name))]
    events, withdrawn = journal_events(journal)
    for other in (round_ for round_ in rounds if round_.folder != own):
        events, withdrawn = {**other.events, **events}, (*withdrawn, *other.withdrawn)
    is_latest = not rounds or rounds[-1].folder == own
    terms = RoundTerms(review.name, review_plan_digest(review), applied_on=review.facts.application_date)
    return fold_events(events, withdrawn, terms if is_latest else rounds[-1].terms)


def mark_past_deciding(review: Review, case: CaseState) -> Review:
    """The review with nothing left to decide, if its case has a permit or has ended and it is not pending."""
    plan = review_plan_digest(review)
    if not (case.permit or case.ended) or (
        case.pending and case.pending.terms and case.pending.terms.plan == plan
    ):
        return review
    return replace(
        review, findings=tuple(replace(finding, is_past_deciding=True) for finding in review.findings)
    )
