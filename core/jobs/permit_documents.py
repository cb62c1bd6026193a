"""Writing the permit, or a stop work order, from the event that made it."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..base.locks import write_lock
from ..cases.case_file import approved_review, load_case_file
from ..cases.rounds import first_application_date
from ..office.settings import Office
from ..outputs.letter.permit_documents import PermitDocument, PermitDocumentKind, permit_docx, stop_work_docx
from ..reviewing.comments import open_comments
from ..store.journal import read_journal
from .events import find_register
from .letter import check_letter_path, save_letter
from .saved_review import open_consistent_review, saved_office


def write_permit_document(
    folder: Path,
    kind: PermitDocumentKind,
    *,
    office: Office | None = None,
    signer: str = "",
    out: Path | None = None,
) -> Path:
    """Write the permit or a stop work order to the review's letters folder, and to `out` as well."""
    check_letter_path(out)
    case = load_case_file(folder, find_register(folder, office.register if office else None), rescan=True)
    with write_lock(folder):
        review, journal, state = open_consistent_review(folder), read_journal(folder), case.state
        approved = approved_review(case, shapes=True)
        applied_on, office = first_application_date(case.rounds), office or saved_office(folder, review)
        document = PermitDocument(approved or review, state, applied_on, (), office, signer)
        if kind is PermitDocumentKind.STOP_WORK:
            if not any(order.reason for order in state.stop_orders):
                raise InputError(
                    "No stop work order stands that says what must be corrected. Record one first, with its "
                    "reason."
                )
            content = stop_work_docx(document)
        elif state.approval is None:
            raise InputError("The permit has not been issued. Record its issue first, once nothing is open.")
        elif approved is None:
            raise InputError(
                "The copy of the approved review is gone from the case's folders. Restore it from a "
                "backup, or withdraw the issue and record it again."
            )
        else:
            asked = [item for item in open_comments(approved, journal) if item.remedy and item.number]
            content = permit_docx(replace(document, comments=asked), state.approval)
        return save_letter(folder, kind, content, review, journal, out)
