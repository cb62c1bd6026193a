"""Writing the permit, or a denial, inspection report or stop work order, from the case as it stands."""

from dataclasses import replace
from datetime import date
from functools import reduce
from pathlib import Path

from ..base.errors import InputError
from ..base.formatting import format_list
from ..base.locks import write_lock
from ..cases.case_file import CaseFile, approved_review
from ..cases.rounds import review_plan_digest
from ..model.comments import REQUEST_KEY
from ..model.events import Event, format_moment
from ..model.facts import FACT_SPECS, FactKind
from ..model.review import Review
from ..model.steps import Step
from ..office.settings import Office
from ..outputs.letter.notices import denial_docx, inspection_docx, stop_work_docx
from ..outputs.letter.permit import permit_docx
from ..outputs.letter.permit_documents import (
    PermitDocument,
    PermitDocumentKind,
    addressed_to_permittee,
    document_for,
)
from ..reviewing.comments import open_comments
from ..reviewing.projects import names_agree
from ..rules.engine import with_case_variances
from ..store.folder import check_is_review, load_review
from ..store.journal import Journal, read_journal
from .letter import check_letter_path, save_letter
from .saved_review import load_case_to_print, open_consistent_review, saved_office

_RECORDED_AS = {
    PermitDocumentKind.DENIAL: "denial",
    PermitDocumentKind.INSPECTION: "inspection that found problems",
    PermitDocumentKind.STOP_WORK: "stop work order",
}


def write_permit_document(
    folder: Path,
    kind: PermitDocumentKind,
    *,
    of: str = "",
    office: Office | None = None,
    signer: str = "",
    out: Path | None = None,
) -> Path:
    """Write a paper to the review's letters folder, and to `out` as well.

    `of` picks its event, by its entry's name or by the start of its `moment`. The default is the latest.
    """
    check_letter_path(out)
    check_is_review(folder)
    case, _ = load_case_to_print(folder, office)
    entries = reduce(Journal.merge, (read_journal(Path(round_.folder)) for round_ in case.rounds))
    state, approved = case.state, approved_review(case, shapes=True)
    with write_lock(folder):
        review, journal = open_consistent_review(folder), read_journal(folder)
        event = None if kind is PermitDocumentKind.PERMIT else _find_event(case, kind, of)
        subject = _addressed_on(
            event.when if event else date.max, _with_names(approved or review, review), case
        )
        document = PermitDocument(kind, subject, state, office or saved_office(folder, review), signer)
        if event:
            content = _notice_docx(document, case, event)
        elif state.permit is None:
            raise InputError("The permit has not been issued. Record its issue first, once nothing is open.")
        elif approved is None:
            raise InputError(
                "The copy of the approved review is gone from the case's folders. Restore it from a "
                "backup, or withdraw the issue and record it again."
            )
        else:
            findings = tuple(with_case_variances(finding, entries.decisions) for finding in subject.findings)
            document = replace(document, review=replace(subject, findings=findings))
            asked = (item for item in open_comments(document.review, journal) if item.remedy and item.number)
            content = permit_docx(document, state.permit, [c for c in asked if c.key != REQUEST_KEY])
        return save_letter(folder, kind, content, review, journal, out)


def _with_names(approved: Review, own: Review) -> Review:
    """The approved review with the names and addresses typed since. Another plan only fills its blanks."""
    is_same_plan = review_plan_digest(approved) == review_plan_digest(own)
    first, second = (own.facts, approved.facts) if is_same_plan else (approved.facts, own.facts)
    keys = (key for key, spec in FACT_SPECS.items() if spec.kind is FactKind.TEXT)
    names = {key: getattr(first, key) or getattr(second, key) for key in keys}
    return replace(approved, facts=replace(approved.facts, **names))


def _addressed_on(day: date, review: Review, case: CaseFile) -> Review:
    """The review with whoever held the permit that day as its applicant, though it name a later holder."""
    later = (
        event.party for event in case.state.events if event.step is Step.TRANSFERRED and event.when > day
    )
    issued_in = case.folder_approved_by(case.state.permit.issued if case.state.permit else None)
    if issued_in and any(names_agree(party, review.facts.applicant) for party in later):
        first = load_review(issued_in, with_shapes=False).facts
        names = {key: getattr(first, key) for key in ("applicant", "applicant_contact", "applicant_address")}
        review = replace(review, facts=replace(review.facts, **names))
    return addressed_to_permittee(review, case.state_on(day).permit)


def _find_event(case: CaseFile, kind: PermitDocumentKind, of: str) -> Event:
    events = {name: event for name, event, stands in case.events if stands and document_for(event) is kind}
    if not events:
        raise InputError(f"No {_RECORDED_AS[kind]} is recorded in this case. Record one first.")
    if not (named := [event for name, event in events.items() if of == name or event.moment.startswith(of)]):
        moments = format_list((format_moment(event.moment) for event in events.values()), "or")
        raise InputError(f"No {_RECORDED_AS[kind]} is of that date. Give {moments}.")
    standing = [order.given for order in case.state.standing_orders if order.given in named]
    return max(reversed(standing or named), key=lambda event: event.moment)


def _notice_docx(document: PermitDocument, case: CaseFile, event: Event) -> bytes:
    state = case.state
    order = next((order for order in state.orders if event in order.notices), None)
    if not any(told.reason or told.observations for told in (order.notices if order else [event])):
        raise InputError(
            f"The entry of {format_moment(event.moment)} does not say what is wrong. Withdraw it, and "
            "record it again with that."
        )
    if order:
        return stop_work_docx(document, order, case.find_file)
    if inspection := next((one for one in state.inspections if one.event == event), None):
        return inspection_docx(document, inspection, case.find_file)
    return denial_docx(document, next(one for one in state.applications if one.decision == event), event)
