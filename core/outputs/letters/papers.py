"""The permit and the stop work order, as Word files. Each says what its event recorded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from ...base.wording import amount, counted, day, listed, sentence
from ...model.comments import Comment
from ...model.events import Event, Step, clock_time
from ...model.findings import Permit
from ...model.review import Review
from ...office.settings import Office
from ...ordinance.figures import Figures, figures_as_saved
from ...reviewing.deadlines import APPEAL, START, due_after, inspection_interval, time_to_correct
from ...reviewing.issuing import paperwork
from ...reviewing.life import Life
from . import blocks, statements
from .docx import Filling, paragraph, run, zipped
from .letter import letter_fields
from .pictures import with_logo
from .statements import Said
from .template import default_template

_PERMIT_WORDS = {"erosion": "erosion control", "stormwater": "stormwater"}
_AREAS = {
    "site_sqft": "Site",
    "disturbed_sqft": "Land disturbed",
    "impervious_proposed_sqft": "Impervious surface built or rebuilt",
}


class PaperKind(StrEnum):
    PERMIT = "permit"
    STOP_WORK = "stop_work"

    @property
    def label(self) -> str:
        return "Permit" if self is PaperKind.PERMIT else "Stop work order"


@dataclass(frozen=True)
class Paper:
    """All that a permit or a stop work order is written from."""

    review: Review  # the approved one, if there is one
    life: Life
    applied_on: date | None
    comments: Sequence[Comment]  # that were open when it was approved
    office: Office
    signer: str

    @property
    def figures(self) -> Figures:
        return figures_as_saved(self.review.figures)


def permit_docx(paper: Paper, approval: Event) -> bytes:
    review, life = paper.review, paper.life
    kinds = listed(words for key, words in _PERMIT_WORDS.items() if review.permits[key] is Permit.REQUIRED)
    kind = f"{'amended ' if approval.step is Step.AMENDED else ''}{kinds or 'Chapter 14'} permit"
    approvals = [life.last(Step.ISSUED), *life.after_last(Step.ISSUED).all(Step.AMENDED)]
    own = dict.fromkeys(condition for event in approvals if event for condition in event.conditions)
    lists = {
        "plan": blocks.statements(_plan_statements(review, life, approval)),
        "own_conditions": blocks.statements((f"{n}.", sentence(words)) for n, words in enumerate(own, 1)),
        "comments": blocks.comments(paper.comments),
        "conditions": blocks.statements(_standard_conditions(paper)),
        "standards": blocks.statements(statements.standards(review, paper.comments)),
        "variances": blocks.statements(
            (f"Granted {day(event.when)} (14.17).", event.reason) for event in life.all(Step.VARIED)
        ),
        "paperwork": "".join(paragraph(run(sentence(matter.words))) for matter in paperwork(review, life)),
        "dates": blocks.statements(_date_statements(paper, approval)),
    }
    return _fill_document(PaperKind.PERMIT, kind[0].upper() + kind[1:], paper, approval, lists)


def _plan_statements(review: Review, life: Life, approval: Event) -> Iterator[Said]:
    reviewed = date.fromisoformat(review.reviewed_at[:10])
    when = f", which we reviewed on {day(reviewed)}" if reviewed <= approval.when else ""
    yield "Plan.", f"The submission named \u201c{review.name}\u201d{when}."
    for key, label in _AREAS.items():
        if (area := review.measures.get(key)) is not None:
            yield f"{label}.", f"{amount(area, 'sq ft')}."
    if approval.step is Step.AMENDED and (issue := life.last(Step.ISSUED)):
        what = f" {sentence(approval.reason)}" if approval.reason else ""
        yield (
            "Amendment.",
            f"This takes the place of the permit issued on {day(issue.when)} (14.10(7)).{what}",
        )


def _standard_conditions(paper: Paper) -> Iterator[Said]:
    figures, has_stormwater = paper.figures, paper.review.permits["stormwater"] is Permit.REQUIRED
    report, certify = (
        counted(int(figures[key].value), "day") for key in ("stabilized_notice_days", "as_built_notice_days")
    )
    every = counted(int(inspection_interval(figures, paper.life).value), "day")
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


def _date_statements(paper: Paper, approval: Event) -> Iterator[Said]:
    start = paper.figures[START]
    by = f", by {day(due_after(paper.applied_on, start))}" if paper.applied_on else ""
    yield (
        "Starting work.",
        f"Start within {counted(int(start.value), 'year')} of the application{by} ({start.clause}).",
    )
    yield "Appeal.", _appeal_text(paper, approval)


def _appeal_text(paper: Paper, event: Event) -> str:
    return statements.appeal(paper.review, f", by {day(due_after(event.when, paper.figures[APPEAL]))}")


def stop_work_docx(paper: Paper) -> bytes:
    orders = paper.life.stop_orders
    notices = [
        f"Notice was given on {day(order.when)}{order.at and f' at {clock_time(order.at)}'}, by "
        f"{listed(means.words for means in order.means)}."
        for order in orders
    ]
    if due := time_to_correct(paper.figures, orders):
        time = paragraph(run(sentence(f"Correct it by {due.when}"), bold=True))
        hours = next(figure.value for figure in paper.figures.values() if figure.clause == due.clause)
        notices.append(f"You have {counted(int(hours), 'hour')} from notice ({due.clause}).")
        after = "Once that time has passed, we may do the work that is needed and charge you for it"
    else:
        time = paragraph(run("Correct it at once.", bold=True))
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
        "problems": "".join(paragraph(run(words)) for words in problems),
        "time": time + paragraph(run(" ".join(notices))),
        "consequences": paragraph(
            run(
                f"{after}. The cost may be collected as a special charge on your interest in the property "
                "(14.18(3))."
            )
        ),
        "appeal": paragraph(run(appeal)),
    }
    return _fill_document(PaperKind.STOP_WORK, PaperKind.STOP_WORK.label, paper, orders[0], lists)


def _fill_document(
    kind: PaperKind, title: str, paper: Paper, event: Event, lists: Mapping[str, str]
) -> bytes:
    review, office = paper.review, paper.office
    if holders := [transfer.party for transfer in paper.life.all(Step.TRANSFERRED) if transfer.party]:
        facts = replace(review.facts, applicant=holders[-1], applicant_contact=None, applicant_address=None)
        review = replace(review, facts=facts)
    parts, logo = default_template(f"{kind}.txt"), ""
    if office.letterhead.logo:
        parts, logo = with_logo(parts, office.letterhead.logo)
    fields = letter_fields(review, office, title, paper.signer) | {"date": day(event.when)}
    return zipped(
        Filling(fields, {**lists, "logo": logo}, {name: bool(xml) for name, xml in lists.items()}).of(parts)
    )
