"""The permit and the stop work order, as Word files. Each says what its event recorded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from ...base.formatting import format_amount, format_count, format_date, format_list, format_sentence
from ...cases.deadlines import (
    APPEAL_FIGURE,
    START_FIGURE,
    correction_deadline,
    due_after,
    inspection_interval,
)
from ...cases.open_items import issuance_items
from ...cases.state import CaseState
from ...model.comments import Comment
from ...model.events import Event, format_time
from ...model.findings import PermitStatus
from ...model.review import Review
from ...model.steps import Step
from ...office.settings import Office
from ...ordinance.figures import Figures, figures_as_saved
from . import blocks, statements
from .docx import TemplateFiller, with_logo, zip_parts
from .letter import letter_fields
from .statements import Statement
from .template import default_template

_PERMIT_WORDS = {"erosion": "erosion control", "stormwater": "stormwater"}
_AREAS = {
    "site_sqft": "Site",
    "disturbed_sqft": "Land disturbed",
    "impervious_proposed_sqft": "Impervious surface built or rebuilt",
}


class PermitDocumentKind(StrEnum):
    PERMIT = "permit"
    STOP_WORK = "stop_work"

    @property
    def label(self) -> str:
        return "Permit" if self is PermitDocumentKind.PERMIT else "Stop work order"


@dataclass(frozen=True)
class PermitDocument:
    """All that a permit or a stop work order is written from."""

    review: Review  # the approved one, if there is one
    state: CaseState
    applied_on: date | None
    comments: Sequence[Comment]  # that were open when it was approved
    office: Office
    signer: str

    @property
    def figures(self) -> Figures:
        return figures_as_saved(self.review.figures)


def permit_docx(document: PermitDocument, approval: Event) -> bytes:
    review, state = document.review, document.state
    required = [words for key, words in _PERMIT_WORDS.items() if review.permits[key] is PermitStatus.REQUIRED]
    amended = "amended " if approval.step is Step.AMENDED else ""
    kind = f"{amended}{format_list(required) or 'Chapter 14'} permit"
    approvals = [state.last(Step.ISSUED), *state.after_last(Step.ISSUED).events_of(Step.AMENDED)]
    own = dict.fromkeys(condition for event in approvals if event for condition in event.conditions)
    variances = state.events_of(Step.VARIED)
    statement_lists: dict[str, Iterable[Statement]] = {
        "plan": _plan_statements(review, state, approval),
        "own_conditions": [(f"{n}.", format_sentence(words)) for n, words in enumerate(own, 1)],
        "conditions": _standard_conditions(document).items(),
        "standards": statements.standard_statements(review, document.comments),
        "variances": [(f"Granted {format_date(event.when)} (14.17).", event.reason) for event in variances],
        "dates": _date_statements(document, approval),
    }
    lists = {name: blocks.statements_xml(pairs) for name, pairs in statement_lists.items()}
    lists["comments"] = blocks.comments_xml(document.comments)
    lists["paperwork"] = blocks.text_xml(*(format_sentence(i.text) for i in issuance_items(review, state)))
    return _fill_document(PermitDocumentKind.PERMIT, kind[0].upper() + kind[1:], document, approval, lists)


def _plan_statements(review: Review, state: CaseState, approval: Event) -> Iterator[Statement]:
    reviewed = date.fromisoformat(review.reviewed_at[:10])
    when = f", which we reviewed on {format_date(reviewed)}" if reviewed <= approval.when else ""
    yield "Plan.", f"The submission named \u201c{review.name}\u201d{when}."
    for key, label in _AREAS.items():
        if (area := review.measures.get(key)) is not None:
            yield f"{label}.", f"{format_amount(area, 'sq ft')}."
    if approval.step is Step.AMENDED and (issue := state.last(Step.ISSUED)):
        words = f"This takes the place of the permit issued on {format_date(issue.when)} (14.10(7))."
        yield "Amendment.", f"{words} {format_sentence(approval.reason)}" if approval.reason else words


def _standard_conditions(document: PermitDocument) -> dict[str, str]:
    figures = document.figures
    report = format_count(int(figures["stabilized_notice_days"].value), "day")
    certify = format_count(int(figures["as_built_notice_days"].value), "day")
    every = format_count(int(inspection_interval(figures, document.state).value), "day")
    for_stormwater = {
        "As-built drawings.": f"Within {certify} of installing the stormwater practices, send us a "
        "certification, with drawings that a professional engineer has stamped (14.10(5)(e)).",
        "Upkeep.": "The stormwater practices must be maintained permanently (14.10(4)(a)).",
    }
    return {
        "Before you dig.": "Put the plan's practices in place first, and keep them working until the project "
        "ends (14.10(4)(a)).",
        "Mud on the road.": "Clear it away by the end of each working day (14.10(4)(d)).",
        "Your inspections.": "Check the site every week, and whenever half an inch of rain or more is "
        "forecast, before it falls (14.10(5)(c)).",
        "Our inspections.": f"We may enter the site to inspect, and will do so at least every {every} during "
        "construction (14.10(5)).",
        "When the soil is stable.": f"Tell us within {report}, once all erosion practices are in "
        "(14.10(5)(c)).",
        **(for_stormwater if document.review.permits["stormwater"] is PermitStatus.REQUIRED else {}),
        "Changes.": "Get the director's approval before you change the plan, the schedule or the order of "
        "work (14.10(7)).",
        "Selling the land.": "Get our approval before any transfer while the soil is not yet stable. Give "
        "the new owner the plan, and tell them and us how the work stands (14.10(6)).",
        "Costs.": "You are responsible for completing the plan, and for any costs of not following it "
        "(14.10(4)(b)).",
    }


def _date_statements(document: PermitDocument, approval: Event) -> Iterator[Statement]:
    start = document.figures[START_FIGURE]
    years = format_count(int(start.value), "year")
    by = f", by {format_date(due_after(document.applied_on, start))}" if document.applied_on else ""
    yield "Starting work.", f"Start within {years} of the application{by} ({start.clause})."
    yield "Appeal.", _appeal_text(document, approval)


def _appeal_text(document: PermitDocument, event: Event) -> str:
    last_day = due_after(event.when, document.figures[APPEAL_FIGURE])
    return statements.appeal_text(document.review, f", by {format_date(last_day)}")


def stop_work_docx(document: PermitDocument) -> bytes:
    orders, kind = document.state.stop_orders, PermitDocumentKind.STOP_WORK
    notices = [
        f"Notice was given on {format_date(order.when)}{order.at and f' at {format_time(order.at)}'}, by "
        f"{format_list(means.words for means in order.means)}."
        for order in orders
    ]
    deadline, after = "Correct it at once.", "After further notice"
    if due := correction_deadline(document.figures, orders):
        deadline, after = format_sentence(f"Correct it by {due.when}"), "Once that time has passed"
        hours = next(figure.value for figure in document.figures.values() if figure.clause == due.clause)
        notices.append(f"You have {format_count(int(hours), 'hour')} from notice ({due.clause}).")
    appeal = _appeal_text(document, orders[0])
    if document.review.county_jurisdiction is not False:
        appeal += (
            " If you appeal before the time to correct runs out, we may act only against an imminent hazard, "
            "or to prevent injury or damage off the site (14.18(4))."
        )
    lists = {
        "problems": blocks.text_xml(*dict.fromkeys(order.reason for order in orders if order.reason)),
        "time": blocks.text_xml(deadline, bold=True) + blocks.text_xml(" ".join(notices)),
        "consequences": blocks.text_xml(
            f"{after}, we may do the work that is needed and charge you for it. The cost may be collected "
            "as a special charge on your interest in the property (14.18(3))."
        ),
        "appeal": blocks.text_xml(appeal),
    }
    return _fill_document(kind, kind.label, document, orders[0], lists)


def _fill_document(
    kind: PermitDocumentKind, title: str, document: PermitDocument, event: Event, lists: Mapping[str, str]
) -> bytes:
    review, office = document.review, document.office
    if holders := [sale.party for sale in document.state.events_of(Step.TRANSFERRED) if sale.party]:
        facts = replace(review.facts, applicant=holders[-1], applicant_contact=None, applicant_address=None)
        review = replace(review, facts=facts)
    parts, logo = with_logo(default_template(f"{kind}.txt"), office.letterhead.logo)
    fields = letter_fields(review, office, title, document.signer) | {"date": format_date(event.when)}
    sections = {name: bool(xml) for name, xml in lists.items()}
    return zip_parts(TemplateFiller(fields, {**lists, "logo": logo}, sections).fill(parts))
