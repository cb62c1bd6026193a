"""A case as the register lists it: what is due, who must act, and what the office has done in it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from ..base.errors import InputError
from ..gis.units import SQFT_PER_ACRE
from ..model.case_state import CaseState
from ..model.cases import Activity, CaseStage, LetterSent, ListedCase, Round
from ..model.entries import CommentNumbers
from ..model.parcel_history import PermitRecord
from ..model.review import Review
from ..model.steps import APPROVAL_STEPS, Step
from ..office.settings import saved_day_count
from ..ordinance.day_count import DayCount
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..store.folder import read_review_json
from ..store.journal import Journal
from .deadlines import case_deadlines
from .rounds import (
    case_id,
    events_of_rounds,
    first_application_date,
    latest_stated,
    review_plan_digest,
    state_of_rounds,
)

_WAITS_ON = {
    CaseStage.WAITING: "applicant",
    CaseStage.APPEALED: "committee",
    **dict.fromkeys((CaseStage.STOP_WORK, CaseStage.ISSUED, CaseStage.CONSTRUCTION), "permittee"),
    **dict.fromkeys((CaseStage.NO_PERMIT, CaseStage.DENIED, CaseStage.CLOSED), ""),
}
_REVISIONS_FROM = 1_577_836_800  # 2020, so that a calendar's 32 bits hold the seconds since


def with_listing_details(round_: Round, review: Review, journal: Journal) -> Round:
    """Add what only the list asks of a round. Its applicant is waited on once a letter has gone out."""
    letter, days = _last_letter(round_, journal), saved_day_count(review.settings.office)
    is_waiting = letter and round_.stage in (CaseStage.LETTER_DUE, CaseStage.IN_REVIEW)
    names = [name for entry in journal.active_entries.values() if (name := getattr(entry, "name", ""))]
    return replace(
        round_,
        stage=CaseStage.WAITING if is_waiting else round_.stage,
        letter=letter if is_waiting else None,
        town=review.municipality or review.facts.site_town or "",
        reviewer=names[-1] if names else "",
        counts_by_statute=days.by_statute,
        holidays=days.holidays,
    )


def _last_letter(round_: Round, journal: Journal) -> LetterSent | None:
    """The latest letter that asked something of the applicant, if it was about this plan."""
    replies = {entry.letter: entry.reply_by for entry in journal.entries_of(CommentNumbers)}
    letters = Path(round_.folder, "letters").glob("[0-9]*.docx")
    places = {name: place for place, name in enumerate(replies)}
    asking = (path for path in letters if path.stem in replies or "-deficiency" in path.stem)
    for path in sorted(asking, key=lambda path: (path.stem[:10], places.get(path.stem, -1)), reverse=True):
        with suppress(InputError, ValueError):  # a copy that someone made has no review beside it
            is_current = review_plan_digest(read_review_json(path.with_suffix(".json"))) == round_.plan
            sent = LetterSent(
                date.fromisoformat(path.stem[:10]), replies.get(path.stem), "-deficiency" in path.stem
            )
            return sent if is_current else None
    return None


def listed_case(
    rounds: Sequence[Round], days: DayCount | None = None, records: Mapping[str, PermitRecord] | None = None
) -> ListedCase:
    """List a case from its rounds in order. Without `days`, it counts as its latest review did."""
    latest, state = rounds[-1], state_of_rounds(rounds)
    stage = latest.stage if latest.problem else state.stage or latest.stage
    figures = figures_as_saved(latest.periods) if latest.periods else COUNTY_FIGURES
    days = days or DayCount(latest.counts_by_statute, latest.holidays)
    start = first_application_date(rounds) if latest.needs_permit or state.permit else None
    dues = case_deadlines(figures, start, state, latest.county, days, latest.letter)
    dues = [due for due in dues if due.key != "application" or latest.needs_permit]
    decided = state.applications[0].decision if state.applications else None
    reviewer = decided.name if decided else latest_stated(rounds, "reviewer")
    transfer = state.permit.transfer if state.permit else None
    reviewed = max(
        datetime.fromisoformat(round_.reviewed_at or "2020-01-02").timestamp() for round_ in rounds
    )
    return ListedCase(
        latest_stated(rounds, "permit_number"),
        latest.title,
        transfer.party if transfer else latest_stated(rounds, "applicant"),
        latest_stated(rounds, "parcel_number"),
        latest_stated(rounds, "site_address"),
        stage,
        latest.folder,
        tuple(round_.folder for round_ in rounds),
        tuple(due for due in dues if not due.is_met),
        latest.problem,
        id=case_id(rounds),
        town=latest_stated(rounds, "town"),
        reviewer=reviewer,
        waiting_on=_waiting_on(stage, latest, state),
        met=tuple(due for due in dues if due.is_met),
        activity=tuple(sorted(_activity(rounds, state, reviewer, records or {}), key=lambda done: done.when)),
        revision=max(round(reviewed) - _REVISIONS_FROM, 0) + sum(map(len, events_of_rounds(rounds))),
    )


def _waiting_on(stage: CaseStage, latest: Round, state: CaseState) -> str:
    if stage in (CaseStage.ISSUED, CaseStage.CONSTRUCTION, CaseStage.STABILIZED):
        if state.pending:
            return _WAITS_ON.get(latest.stage) or "office"
        if any(work.notice and not work.inspection for work in state.signoffs.values()):
            return "office"
    return _WAITS_ON.get(stage, "office")


def _activity(
    rounds: Sequence[Round], state: CaseState, reviewer: str, records: Mapping[str, PermitRecord]
) -> Iterator[Activity]:
    """Each thing that an office counts, with its date and who did it."""
    reviewed = {round_.plan: round_.reviewed_at[:10] for round_ in reversed(rounds)}
    plans: set[str] = set()
    last_decided = date.min
    for application in state.applications:
        decision, plan = application.decision, application.terms.plan if application.terms else ""
        # A revision often repeats the first application's date.
        filed = application.applied_on if (application.applied_on or date.min) > last_decided else None
        days = (
            {"days_to_decide": (decision.when - filed).days}
            if decision and filed and plan not in plans
            else {}
        )
        if plan not in plans:
            when = str(
                filed or min(reviewed.get(plan) or "9999", str(decision.when if decision else date.max))
            )
            what = "Revision applied for" if application.is_revision else "Application"
            yield Activity(when, what, decision.name if decision else reviewer, {"applications": 1})
        if decision and decision.step in (*APPROVAL_STEPS, Step.DENIED):
            kind = (
                "denials"
                if decision.step is Step.DENIED
                else "amendments"
                if application.is_revision
                else "permits"
            )
            yield Activity(str(decision.when), decision.step.spec.label, decision.name, {kind: 1, **days})
        plans, last_decided = plans | {plan}, decision.when if decision else last_decided
    events = events_of_rounds(rounds)[0]
    for permit in state.permits:
        most = {"acres_disturbed": 0.0, "impervious_added_sqft": 0.0}  # an amendment adds only what it raises
        for approval in (permit.issued, *permit.amendments):
            for record in (record for entry, record in records.items() if events[entry] is approval):
                areas = zip(
                    most, (record.disturbed_sqft / SQFT_PER_ACRE, record.case.added_sqft or 0), strict=True
                )
                rises = {key: max(area - most[key], 0) for key, area in areas}
                most = {key: most[key] + rise for key, rise in rises.items()}
                yield Activity(str(approval.when), "Area permitted", approval.name, rises)
    receipts = (event for event in state.events if event.step is Step.FEE_PAID)
    for event, (_, amount) in zip(receipts, state.account.payments, strict=True):
        yield Activity(str(event.when), event.step.spec.label, event.name, {"fees": float(amount)})
    counted = [(visit.event, "inspections") for visit in state.inspections]
    for event, kind in counted + [(order.given, "orders") for order in state.orders]:
        yield Activity(str(event.when), event.step.spec.label, event.name, {kind: 1})
