"""A denial, an inspection report and a stop work order. Each says what its own event recorded."""

from ...base.formatting import format_count, format_date, format_list, format_sentence
from ...cases.deadlines import correction_deadline
from ...model.case_state import Application, Inspection, Order
from ...model.events import Event, format_moment, format_time
from ..photos import FindFile, load_photos
from .blocks import card_xml, statements_xml, text_xml
from .permit_documents import PermitDocument


def denial_docx(document: PermitDocument, application: Application, denial: Event) -> bytes:
    earlier = [permit.issued.when for permit in document.state.permits if permit.issued.when <= denial.when]
    asked = "application for a permit"
    effect = "Work that needs a permit may not begin or go on without one (14.10(1))."
    if application.is_revision:
        asked = "request to revise your permit"
        effect = (
            f"This decision does not end or change the permit that was issued on {format_date(earlier[-1])}. "
            "Keep to its approved plan and conditions, and do not make the changes that you asked for "
            "(14.10(7))."
        )
    lists = {
        "decision": text_xml(
            f"We have denied your {asked} under Chapter 14 of the Dane County ordinances, on erosion control "
            f"and stormwater. The date of this decision is {format_date(denial.when)}."
        ),
        "reasons": text_xml(denial.reason),
        "effect": text_xml(f"{effect} You may apply again, with a plan that answers the reasons above."),
        "appeal": text_xml(document.appeal_text(denial)),
    }
    return document.fill(denial.when, lists)


def inspection_docx(document: PermitDocument, inspection: Inspection, find_file: FindFile) -> bytes:
    visit, day = inspection.event, format_date(inspection.event.when)
    photos, others = load_photos(visit.files, find_file, f"the inspection of {day}")
    purposes = format_list(f"a {purpose.words}" for purpose in inspection.purposes)
    clause = " (14.10(5))" if document.state.permit else ""
    observations = sorted(visit.observations, key=lambda seen: seen.is_sound)
    seen = [(f"{seen.verdict}.", format_sentence(seen.note)) for seen in observations]
    enclosed = f"See the enclosed {'photos' if photos[1:] else 'photo'}." if photos else ""
    by = f"by {format_date(visit.correct_by)}" if visit.correct_by else "at once"
    then = "Tell us when that is done. We will inspect again."
    if again := inspection.follow_up:
        then = f"We inspected again on {format_date(again.when)}."
    lists = {
        "visit": text_xml(
            f"{visit.name} inspected this site on {day}, as {purposes}{clause}, and found problems."
        ),
        "problems": statements_xml(seen) + text_xml(*filter(None, (visit.reason, enclosed, others))),
        "time": text_xml(f"Correct the problems {by}.", bold=True) + text_xml(then),
    }
    return document.fill(visit.when, lists, photos)


def stop_work_docx(document: PermitDocument, order: Order, find_file: FindFile) -> bytes:
    given, days = order.given, document.office.day_count
    notices = [
        f"Notice was given on {format_date(notice.when)}{notice.at and f' at {format_time(notice.at)}'}, by "
        f"{format_list(means.words for means in notice.means)}."
        for notice in order.notices
    ]
    deadline, after = "Correct it at once.", "After further notice"
    if due := correction_deadline(document.figures, order.notices, days):
        deadline, after = format_sentence(f"Correct it by {due.when}"), "Once that time has passed"
        hours = next(figure.value for figure in document.figures.values() if figure.clause == due.clause)
        counted = ", not counting Sundays and legal holidays" if days.by_statute else ""
        notices.append(f"You have {format_count(int(hours), 'hour')} from notice ({due.clause}){counted}.")
    appeal = document.appeal_text(given)
    if document.review.county_jurisdiction is not False:
        appeal += (
            " If you appeal before the time to correct runs out, we may act only against an imminent hazard, "
            "or to prevent injury or damage off the site (14.18(4))."
        )
    files = [name for notice in order.notices for name in notice.files]
    photos, _ = load_photos(files, find_file, f"the order of {format_date(given.when)}")
    holder = {"Permittee" if document.state.permit else "Applicant": document.review.facts.applicant}
    # An order must give its town and section, so those are left to write in.
    rows = {
        k: v or ("" if k.startswith(("Town", "Section")) else None)
        for k, v in (document.site_rows | holder).items()
    }
    lifted = [f"This order was lifted on {format_date(order.lifted_by.when)}."] if order.lifted_by else []
    lists = {
        "standing": text_xml(*lifted, bold=True),
        "card": card_xml({"Date of this order": format_moment(given.moment)} | rows),
        "problems": text_xml(*dict.fromkeys(notice.reason for notice in order.notices if notice.reason)),
        "time": text_xml(deadline, bold=True, keep=True) + text_xml(" ".join(notices), keep=True),
        "consequences": text_xml(
            f"{after}, we may do the work that is needed and charge you for it. The cost may be collected "
            "as a special charge on your interest in the property (14.18(3)).",
            keep=True,
        ),
        "appeal": text_xml(appeal),
    }
    # The order is the inspector's, whoever signs the office's letters.
    return document.fill(given.when, lists, photos, inspector=given.name)
