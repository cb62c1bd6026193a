"""The permit: a card to post, then its conditions. Each printing says what is true that day."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from ...base.formatting import format_amount, format_count, format_date, format_list, format_sentence
from ...cases.deadlines import START_FIGURE, inspection_interval, permit_expiration
from ...cases.open_items import issuance_items
from ...model.case_state import Permit
from ...model.comments import Comment
from ...model.files import document_dates
from ...model.findings import PermitStatus, RuleKind, Status
from ...model.review import Review
from ...model.steps import Step
from ...reviewing.applicant_text import standard_text, variance_text
from . import blocks, statements
from .permit_documents import PermitDocument
from .statements import Statement

_PERMIT_WORDS = {"erosion": "erosion control", "stormwater": "stormwater"}
_AREAS = {
    "disturbed_sqft": "Land disturbed",
    "impervious_new_sqft": "New impervious area",
    "impervious_replaced_sqft": "Redeveloped impervious area",
}


def permit_docx(document: PermitDocument, permit: Permit, comments: Sequence[Comment]) -> bytes:
    """The permit as a Word file. `comments` are the deficiencies that it was issued in spite of."""
    review, applied_on = document.review, document.state.applied_on
    expires_on = permit_expiration(document.figures, permit, document.office.day_count)
    required = [words for key, words in _PERMIT_WORDS.items() if review.permits[key] is PermitStatus.REQUIRED]
    title = f"{'amended ' if permit.amendments else ''}{format_list(required) or 'Chapter 14'} permit"
    start_by = f"by {document.last_day(applied_on, START_FIGURE)}" if applied_on else ""
    varied = (finding for finding in review.findings if finding.variance)
    standards = (
        finding for key in _PERMIT_WORDS for finding in statements.stated_standards(review, key, True)
    )
    binding = (f for f in standards if (f.status is Status.APPLIES or f.judgment) and not f.variance)
    statement_lists: dict[str, Iterable[Statement]] = {
        "plan": _plan_statements(review, permit),
        "own_conditions": [(f"{n}.", format_sentence(words)) for n, words in enumerate(permit.conditions, 1)],
        "conditions": _standard_conditions(document).items(),
        "standards": [(f"{f.title} ({f.clause}).", standard_text(review, f)) for f in binding],
        "variances": [(f"{f.title} ({f.clause}).", variance_text(f)) for f in varied],
        "dates": _date_statements(document, permit, start_by, expires_on),
    }
    lists = {name: blocks.statements_xml(pairs) for name, pairs in statement_lists.items()}
    items = issuance_items(review, document.state)
    papers = (format_sentence(item.text) for item in items if item.step is not Step.DOUBLING_WAIVED)
    standing = " ".join(_standing(document, permit, expires_on))
    lists |= {
        "standing": blocks.text_xml(standing, bold=True) if standing else "",
        "card": blocks.card_xml(_card_rows(document, permit, start_by, expires_on)),
        "comments": blocks.comments_xml(comments),
        "paperwork": blocks.text_xml(*papers),
    }
    return document.fill(permit.approval.when, lists, kind=title[0].upper() + title[1:])


def _card_rows(
    document: PermitDocument, permit: Permit, start_by: str, expires_on: date | None
) -> dict[str, str | None]:
    review, facts = document.review, document.review.facts
    judged = (f.decision for f in review.of_kind(RuleKind.LIMIT) if f.judgment and f.decided)
    approvers = dict.fromkeys(decision.name for decision in judged if decision)
    unit = "sq ft, as declared" if review.settings.as_declared else "sq ft"
    areas = {label: review.measures.get(key) for key, label in _AREAS.items()}
    rows = {
        **document.site_rows,
        "Quarter section": facts.site_quarter,
        "Landowner at application" if permit.transfer else "Landowner": facts.landowner,
        "Permittee": facts.applicant,
        **{label: format_amount(area, unit) for label, area in areas.items() if area},
        "Plan approved by": format_list(approvers) or permit.approval.name,
        "Issued by": f"{permit.issued.name}, on {format_date(permit.issued.when)}",
        "Start date": format_date(permit.start_on) if permit.start_on else start_by.replace("by", "By", 1),
        "Stabilization date": format_date(permit.stabilize_by) if permit.stabilize_by else None,
        "Expiration date": format_date(expires_on) if expires_on else "None is set",
    }
    return {label: value or None for label, value in rows.items()}


def _standing(document: PermitDocument, permit: Permit, expires_on: date | None) -> Iterator[str]:
    """What has become of the permit, in sentences. There are none while it stands as it was issued."""
    if permit.ended:
        how = "ended, with the project not built," if permit.ended.step is Step.NOT_BUILT else "was closed"
        yield f"This permit {how} on {format_date(permit.ended.when)}, and allows no more work."
    elif expires_on and expires_on < date.today():
        yield f"This permit expired for land disturbing work on {format_date(expires_on)}."
    if permit.amendments:
        yield f"Amended on {format_date(permit.approval.when)}."
    if transfer := permit.transfer:
        yield format_sentence(f"Transferred on {format_date(transfer.when)} to {transfer.party}")
    if document.state.standing_orders:
        yield f"As of {format_date(date.today())}, work is halted by a stop work order."


def _plan_statements(review: Review, permit: Permit) -> Iterator[Statement]:
    """The plan's documents, each with its date, and how the permit has been amended."""
    for name, day in document_dates(review.submitted_files).items():
        yield name, f"(file dated {format_date(date.fromisoformat(day))})" if day else "(undated)"
    measured = [use.file for use in review.taken_off.sheets] if review.taken_off else []
    for file in dict.fromkeys([*measured, *(sheet.file for sheet in review.packet.plan_sheets)]):
        if holder := next((one for one in review.submitted_files if file.startswith(f"{one.name}/")), None):
            yield file.rpartition("/")[2], f"(in {holder.name})"
    for amendment in permit.amendments:
        why = "" if amendment.left_open else format_sentence(amendment.reason)  # else it is the office's own
        yield f"Amended on {format_date(amendment.when)} (14.10(7)).", why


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


def _date_statements(
    document: PermitDocument, permit: Permit, start_by: str, expires_on: date | None
) -> Iterator[Statement]:
    start = document.figures[START_FIGURE]
    if not (document.state.started or permit.ended):
        within = f"Start within {format_count(int(start.value), 'year')} of the application"
        yield "Starting work.", f"{', '.join(filter(None, (within, start_by)))} ({start.clause})."
    if expires_on and expires_on >= date.today() and not permit.ended:
        yield (
            "Expiration.",
            f"The permit's last day for land disturbing work is {format_date(expires_on)} (14.10(8)). If you "
            "need longer, ask us before then to change the schedule (14.10(7)).",
        )
    yield "Appeal.", document.appeal_text(permit.approval)
