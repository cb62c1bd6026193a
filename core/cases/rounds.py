"""Summarizing a review as a round, and telling which rounds are one case."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from ..model.batch import NextStep
from ..model.case_state import CaseState
from ..model.cases import CaseStage, ListedCase, Round, RoundLinks
from ..model.events import Event, RoundTerms
from ..model.findings import PermitStatus
from ..model.review import Review
from ..model.steps import ROUND_STEPS, Step
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..reviewing.next_step import may_need_permit, next_step
from ..rules.fee import charges_as_revision, late_surcharge
from ..store.folder import try_load_review
from ..store.journal import Journal
from .deadlines import CLOCK_FIGURES, running_deadlines
from .state import fold_events, journal_events

_STAGES = {
    NextStep.APPLICANT: CaseStage.WAITING,
    NextStep.REVIEWER: CaseStage.IN_REVIEW,
    NextStep.READY: CaseStage.READY,
}


def plan_digest(hashes: Iterable[str]) -> str:
    """A digest of a submission's file hashes, by which its plan is known."""
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()[:16]


def review_plan_digest(review: Review) -> str:
    """The digest of a review's submitted files."""
    return plan_digest(file.sha256 for file in review.submitted_files)


def round_terms(review: Review, kept_in: str = "") -> RoundTerms:
    """What a review's round asks for and costs. `kept_in` is where its copy is, once it is approved."""
    return RoundTerms(
        review.name,
        review_plan_digest(review),
        kept_in,
        review.facts.application_date,
        tuple(key for key, status in review.permits.items() if status is PermitStatus.REQUIRED),
        review.fee.total,
        late_surcharge(review),
        charges_as_revision(review.facts, review.findings_by_id),
        review.facts.start_date,
        review.facts.stabilization_date,
        review.submitted_files if kept_in else (),
    )


def _with_terms(events: dict[str, Event], folder: Path, terms: RoundTerms) -> dict[str, Event]:
    """The events, with the terms that earlier versions left out. A payment was for the next approval."""
    completed, paid_for = {}, terms
    for name in sorted(events, reverse=True):
        event = events[name]
        if (approved := event.approved) and approved.fee is None:
            kept = folder / approved.kept_in
            if kept.resolve().is_relative_to(folder.resolve()) and (copy := try_load_review(kept)):
                event = replace(event, approved=round_terms(copy, approved.kept_in))
            elif approved.plan == terms.plan:
                event = replace(event, approved=replace(terms, kept_in=approved.kept_in))
        paid_for = event.approved or paid_for
        if event.step in ROUND_STEPS and not event.entered_on:
            event = replace(event, entered_on=paid_for if event.step is Step.FEE_PAID else terms)
        completed[name] = event
    return completed


def summarize_round(folder: str, review: Review, journal: Journal, earlier: Review | None) -> Round:
    """Summarize a review for the register. `earlier` is the round that it was compared with."""
    facts, (events, withdrawn) = review.facts, journal_events(journal)
    stage = _STAGES[next_step(review, journal)[0]]
    periods = {key: review.figures.get(key) for key in CLOCK_FIGURES}
    return Round(
        folder,
        review.title,
        permit_number=facts.permit_number or "",
        applicant=facts.applicant or "",
        parcel_number=facts.parcel_number or "",
        site_address=facts.site_address or "",
        plan=review_plan_digest(review),
        follows=review_plan_digest(earlier) if earlier else "",
        reviewed_at=review.reviewed_at,
        applied_on=facts.application_date,
        stage=CaseStage.NO_PERMIT if stage is CaseStage.READY and not may_need_permit(review) else stage,
        needs_permit=may_need_permit(review),
        county=review.county_jurisdiction,
        periods={
            key: value for key, value in periods.items() if value and value != COUNTY_FIGURES[key].value
        },
        terms=round_terms(review),
        events=_with_terms(events, Path(folder), round_terms(review)),
        withdrawn=withdrawn,
    )


def group_into_cases(rounds: Iterable[RoundLinks]) -> list[list[str]]:
    """The folders of each case. A round with no number goes with the same files, or with its comparison."""
    by_plan: dict[str, list[RoundLinks]] = defaultdict(list)
    cases: dict[str, list[RoundLinks]] = defaultdict(list)
    for links in rounds:
        cases[f"number {links.number}" if links.number else f"folder {links.folder}"].append(links)
        for plan in filter(None, {links.plan, links.follows}):
            by_plan[plan].append(links)
    case_of = {links.folder: key for key, members in cases.items() for links in members}
    for linked in by_plan.values():
        keys = sorted({case_of[links.folder] for links in linked}, reverse=True)  # a number comes first
        for key in (key for key in keys[1:] if key.startswith("folder")):
            case_of |= {links.folder: keys[0] for links in cases[key]}
            cases[keys[0]] += cases.pop(key)
    return [[links.folder for links in members] for members in cases.values()]


def sort_rounds(rounds: Sequence[Round]) -> list[Round]:
    """The rounds, oldest first: by their comparisons, then by application date, then as reviewed."""
    before = {round_.plan: round_.follows for round_ in rounds if round_.follows not in ("", round_.plan)}
    are_dated = all(round_.applied_on for round_ in rounds)

    def moment(round_: Round) -> tuple[str, float]:
        reviewed = datetime.fromisoformat(round_.reviewed_at).timestamp() if round_.reviewed_at else 0
        return str(round_.applied_on) if are_dated else "", reviewed

    def sort_key(round_: Round) -> tuple[object, ...]:
        chain = [round_.plan]
        while (earlier := before.get(chain[-1])) and earlier not in chain:
            chain.append(earlier)
        latest = max(moment(other) for other in rounds if other.plan in chain)
        return latest, len(chain), moment(round_), round_.folder

    return sorted(rounds, key=sort_key)


def state_of_rounds(rounds: Sequence[Round]) -> CaseState:
    """The state of a case, from its rounds in order."""
    latest = next((round_.terms for round_ in reversed(rounds) if round_.terms), None)
    return fold_events(*events_of_rounds(rounds), latest, first_application_date(rounds))


def events_of_rounds(rounds: Sequence[Round]) -> tuple[dict[str, Event], set[str]]:
    """The events by name, and the names withdrawn. An event is the case's, whichever folder holds it."""
    events = {name: event for round_ in reversed(rounds) for name, event in round_.events.items()}
    return events, {name for round_ in rounds for name in round_.withdrawn}


def first_application_date(rounds: Sequence[Round]) -> date | None:
    """The earliest application date. A resubmittal that bears a later one does not start the year again."""
    return min((round_.applied_on for round_ in rounds if round_.applied_on), default=None)


def latest_stated(rounds: Sequence[Round], key: str) -> str:
    """A field of the latest round that gives it."""
    return next((str(value) for round_ in reversed(rounds) if (value := getattr(round_, key))), "")


def listed_case(rounds: Sequence[Round]) -> ListedCase:
    """A case as the register lists it, from its rounds in order."""
    latest, state = rounds[-1], state_of_rounds(rounds)
    stage = latest.stage if latest.problem else state.stage or latest.stage
    figures = figures_as_saved(latest.periods) if latest.periods else COUNTY_FIGURES
    start = first_application_date(rounds) if latest.needs_permit or state.approval else None
    holders = [event.party for event in state.events_of(Step.TRANSFERRED) if event.party]

    return ListedCase(
        latest_stated(rounds, "permit_number"),
        latest.title,
        holders[-1] if holders else latest_stated(rounds, "applicant"),
        latest_stated(rounds, "parcel_number"),
        latest_stated(rounds, "site_address"),
        stage,
        latest.folder,
        tuple(round_.folder for round_ in rounds),
        running_deadlines(figures, start, state, latest.county),
        latest.problem,
    )
