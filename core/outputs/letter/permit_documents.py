"""The permit and the stop work order, as Word files. Each says what its event recorded."""

from collections.abc import Iterator, Mapping, Sequence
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
from ...model.events import Event, Step, format_time
from ...model.findings import PermitStatus
from ...model.review import Review
from ...office.settings import Office
from ...ordinance.figures import Figures, figures_as_saved
from . import blocks, statements
from .docx import TemplateFiller, paragraph_xml, run_xml, with_logo, zip_parts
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


def permit_docx(paper: PermitDocument, approval: Event) -> bytes:
    review, life = paper.review, paper.state
    kinds = format_list(
        words for key, words in _PERMIT_WORDS.items() if review.permits[key] is PermitStatus.REQUIRED
    )
    kind = f"{'amended ' if approval.step is Step.AMENDED else ''}{kinds or 'Chapter 14'} permit"
    approvals = [life.last(Step.ISSUED), *life.after_last(Step.ISSUED).events_of(Step.AMENDED)]
    own = dict.fromkeys(condition for event in approvals if event for condition in event.conditions)
    lists = {
        "plan": blocks.statements_xml(_plan_statements(review, life, approval)),
        "own_conditions": blocks.statements_xml(
            (f"{n}.", format_sentence(words)) for n, words in enumerate(own, 1)
        ),
        "comments": blocks.comments_xml(paper.comments),
        "conditions": blocks.statements_xml(_standard_conditions(paper)),
        "standards": blocks.statements_xml(statements.standard_statements(review, paper.comments)),
        "variances": blocks.statements_xml(
            (f"Granted {format_date(event.when)} (14.17).", event.reason)
            for event in life.events_of(Step.VARIED)
        ),
        "paperwork": "".join(
            paragraph_xml(run_xml(format_sentence(matter.text))) for matter in issuance_items(review, life)
        ),
        "dates": blocks.statements_xml(_date_statements(paper, approval)),
    }
    return _fill_document(PermitDocumentKind.PERMIT, kind[0].upper() + kind[1:], paper, approval, lists)


def _plan_statements(review: Review, life: CaseState, approval: Event) -> Iterator[Statement]:
    reviewed = date.fromisoformat(review.reviewed_at[:10])
    when = f", which we reviewed on {format_date(reviewed)}" if reviewed <= approval.when else ""
    yield "Plan.", f"The submission named \u201c{review.name}\u201d{when}."
    for key, label in _AREAS.items():
        if (area := review.measures.get(key)) is not None:
            yield f"{label}.", f"{format_amount(area, 'sq ft')}."
    if approval.step is Step.AMENDED and (issue := life.last(Step.ISSUED)):
        what = f" {format_sentence(approval.reason)}" if approval.reason else ""
        yield (
            "Amendment.",
            f"This takes the place of the permit issued on {format_date(issue.when)} (14.10(7)).{what}",
        )


def _standard_conditions(paper: PermitDocument) -> Iterator[Statement]:
    figures, has_stormwater = paper.figures, paper.review.permits["stormwater"] is PermitStatus.REQUIRED
    report, certify = (
        format_count(int(figures[key].value), "day")
        for key in ("stabilized_notice_days", "as_built_notice_days")
    )
    every = format_count(int(inspection_interval(figures, paper.state).value), "day")
    yield (
        "Before you dig.",
        "Put the plan's practices in place first, and keep them working until the project ends "
        "(14.10(4)(a)).",
    )
    yield "Mud on the road.", "Clear it away by the end of each working day (14.10(4)(d))."
    yield (
        "Your inspections.",
        "Check the site every week, and whenever half an inch of rain or more is forecast, before it falls "
        "(14.10(5)(c)).",
    )
    yield (
        "Our inspections.",
        f"We may enter the site to inspect, and will do so at least every {every} during construction "
        "(14.10(5)).",
    )
    yield (
        "When the soil is stable.",
        f"Tell us within {report}, once all erosion practices are in (14.10(5)(c)).",
    )
    if has_stormwater:
        yield (
            "As-built drawings.",
            f"Within {certify} of installing the stormwater practices, send us a certification, with "
            "drawings that a professional engineer has stamped (14.10(5)(e)).",
        )
        yield "Upkeep.", "The stormwater practices must be maintained permanently (14.10(4)(a))."
    yield (
        "Changes.",
        "Get the director's approval before you change the plan, the schedule or the order of work "
        "(14.10(7)).",
    )
    yield (
        "Selling the land.",
        "Get our approval before any transfer while the soil is not yet stable. Give the new owner the "
        "plan, and tell them and us how the work stands (14.10(6)).",
    )
    yield (
        "Costs.",
        "You are responsible for completing the plan, and for any costs of not following it (14.10(4)(b)).",
    )


def _date_statements(paper: PermitDocument, approval: Event) -> Iterator[Statement]:
    start = paper.figures[START_FIGURE]
    by = f", by {format_date(due_after(paper.applied_on, start))}" if paper.applied_on else ""
    yield (
        "Starting work.",
        f"Start within {format_count(int(start.value), 'year')} of the application{by} ({start.clause}).",
    )
    yield "Appeal.", _appeal_text(paper, approval)


def _appeal_text(paper: PermitDocument, event: Event) -> str:
    return statements.appeal_text(
        paper.review, f", by {format_date(due_after(event.when, paper.figures[APPEAL_FIGURE]))}"
    )


def stop_work_docx(paper: PermitDocument) -> bytes:
    orders = paper.state.stop_orders
    notices = [
        f"Notice was given on {format_date(order.when)}{order.at and f' at {format_time(order.at)}'}, by "
        f"{format_list(means.words for means in order.means)}."
        for order in orders
    ]
    if due := correction_deadline(paper.figures, orders):
        time = paragraph_xml(run_xml(format_sentence(f"Correct it by {due.when}"), bold=True))
        hours = next(figure.value for figure in paper.figures.values() if figure.clause == due.clause)
        notices.append(f"You have {format_count(int(hours), 'hour')} from notice ({due.clause}).")
        after = "Once that time has passed, we may do the work that is needed and charge you for it"
    else:
        time = paragraph_xml(run_xml("Correct it at once.", bold=True))
        after = "After further notice, we may do the work that is needed and charge you for it"
    problems = dict.fromkeys(order.reason for order in orders if order.reason)
    limited = (
        "If you appeal before the time to correct runs out, we may act only against an imminent hazard, or "
        "to prevent injury or damage off the site "
        "(14.18(4))."
    )
    appeal = _appeal_text(paper, orders[0])
    if paper.review.county_jurisdiction is not False:
        appeal += f" {limited}"
    lists = {
        "problems": "".join(paragraph_xml(run_xml(words)) for words in problems),
        "time": time + paragraph_xml(run_xml(" ".join(notices))),
        "consequences": paragraph_xml(
            run_xml(
                f"{after}. The cost may be collected as a special charge on your interest in the property "
                "(14.18(3))."
            )
        ),
        "appeal": paragraph_xml(run_xml(appeal)),
    }
    return _fill_document(
        PermitDocumentKind.STOP_WORK, PermitDocumentKind.STOP_WORK.label, paper, orders[0], lists
    )


def _fill_document(
    kind: PermitDocumentKind, title: str, paper: PermitDocument, event: Event, lists: Mapping[str, str]
) -> bytes:
    review, office = paper.review, paper.office
    if holders := [transfer.party for transfer in paper.state.events_of(Step.TRANSFERRED) if transfer.party]:
        facts = replace(review.facts, applicant=holders[-1], applicant_contact=None, applicant_address=None)
        review = replace(review, facts=facts)
    parts, logo = default_template(f"{kind}.txt"), ""
    if office.letterhead.logo:
        parts, logo = with_logo(parts, office.letterhead.logo)
    fields = letter_fields(review, office, title, paper.signer) | {"date": format_date(event.when)}
    return zip_parts(
        TemplateFiller(
            fields, {**lists, "logo": logo}, {name: bool(xml) for name, xml in lists.items()}
        ).fill(parts)
    )
