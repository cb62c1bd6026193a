"""A case as the register lists it: what is due, who must act, and what the office has done in it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from ..base.errors import InputError
from ..gis.units import SQFT_PER_ACRE
from ..model.case_state import CaseState
from ..model.cases import Activity, CaseStage, LetterSent, ListedCase, Round, deadlines_json
from ..model.entries import CommentNumbers
from ..model.events import Event
from ..model.parcel_history import PermitRecord
from ..model.review import Review
from ..model.steps import APPROVAL_STEPS, Step
from ..office.settings import saved_day_count
from ..ordinance.day_count import DayCount
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..store.folder import read_review_json
from ..store.journal import Journal
from .deadlines import case_deadlines
from .rounds import case_id, events_of_rounds, latest_stated, review_plan_digest, state_of_rounds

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
            sent_on, is_deficiency = date.fromisoformat(path.stem[:10]), "-deficiency" in path.stem
            return LetterSent(sent_on, replies.get(path.stem), is_deficiency) if is_current else None
    return None


def listed_case(
    rounds: Sequence[Round], days: DayCount | None = None, records: Iterable[PermitRecord] = ()
) -> ListedCase:
    """List a case from its rounds in order. Without `days`, it counts as its latest review did."""
    latest, state = rounds[-1], state_of_rounds(rounds)
    stage = latest.stage if latest.problem else state.stage or latest.stage
    figures = figures_as_saved(latest.periods) if latest.periods else COUNTY_FIGURES
    days = days or DayCount(latest.counts_by_statute, latest.holidays)
    start = state.applied_on if latest.needs_permit or state.permit else None
    dues = case_deadlines(figures, start, state, latest.county, days, latest.letter)
    dues = [due for due in dues if due.key != "application" or latest.needs_permit]
    decided = state.applications[0].decision if state.applications else None
    reviewer = decided.name if decided else latest_stated(rounds, "reviewer")
    transfer = state.permit.transfer if state.permit else None
    reviewed = max(datetime.fromisoformat(one.reviewed_at or "2020-01-02").timestamp() for one in rounds)
    events, withdrawn = events_of_rounds(rounds)
    areas = _permitted_areas(state, {id(events[record.entry]): record for record in records})
    activity = (*_applications(rounds, state, reviewer), *areas, *_fees_and_visits(state))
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
        met_json=deadlines_json(due for due in dues if due.is_met),
        activity_json=json.dumps(sorted(activity, key=lambda done: done.when)),
        revision=max(round(reviewed) - _REVISIONS_FROM, 0) + len(events) + len(withdrawn),
    )


def _waiting_on(stage: CaseStage, latest: Round, state: CaseState) -> str:
    if stage in (CaseStage.ISSUED, CaseStage.CONSTRUCTION, CaseStage.STABILIZED):
        if state.pending:
            return _WAITS_ON.get(latest.stage) or "office"
        if any(work.notice and not work.inspection for work in state.signoffs.values()):
            return "office"
    return _WAITS_ON.get(stage, "office")


def _applications(rounds: Sequence[Round], state: CaseState, reviewer: str) -> Iterator[Activity]:
    """Each application and its decision. One with no date of its own is dated by its review."""
    reviewed = {round_.plan: round_.reviewed_at[:10] for round_ in reversed(rounds)}
    plans, last_decided = set[str](), date.min
    for application in state.applications:
        decision, plan = application.decision, application.terms.plan if application.terms else ""
        # A revision often repeats the first application's date.
        filed = application.applied_on if (application.applied_on or date.min) > last_decided else None
        last_decided, is_new = decision.when if decision else date.max, plan not in plans
        plans.add(plan)
        if is_new:
            when = str(filed or min(reviewed.get(plan) or "9999", str(last_decided)))
            what = "Revision applied for" if application.is_revision else "Application"
            yield Activity(when, what, decision.name if decision else reviewer, {"applications": 1})
        if decision and decision.step in (*APPROVAL_STEPS, Step.DENIED):
            approval = "amendments" if application.is_revision else "permits"
            days = {"days_to_decide": (decision.when - filed).days} if filed and is_new else {}
            yield _done(decision, **{"denials" if decision.step is Step.DENIED else approval: 1}, **days)


def _permitted_areas(state: CaseState, records: Mapping[int, PermitRecord]) -> Iterator[Activity]:
    """The areas of each permit, and what each amendment adds. `records` go by the id of their events."""
    for permit in state.permits:
        acres = sqft = 0.0
        for approval in (permit.issued, *permit.amendments):
            if record := records.get(id(approval)):
                acres += (more_acres := max(record.disturbed_sqft / SQFT_PER_ACRE - acres, 0))
                sqft += (more_sqft := max((record.case.added_sqft or 0) - sqft, 0))
                rises = _done(approval, acres_disturbed=more_acres, impervious_added_sqft=more_sqft)
                yield rises._replace(what="Area permitted")


def _fees_and_visits(state: CaseState) -> Iterator[Activity]:
    receipts = (event for event in state.events if event.step is Step.FEE_PAID)
    for event, (_, amount) in zip(receipts, state.account.payments, strict=True):
        yield _done(event, fees=float(amount))
    yield from (_done(visit.event, inspections=1) for visit in state.inspections)
    yield from (_done(order.given, orders=1) for order in state.orders)


def _done(event: Event, **amounts: float) -> Activity:
    return Activity(str(event.when), event.step.spec.label, event.name, amounts)
