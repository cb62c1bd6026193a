"""Summarizing a review as a round, and telling which rounds are one case."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from ..model.batch import NextStep
from ..model.cases import CaseStage, ListedCase, Round, RoundLinks
from ..model.events import Event, Step
from ..model.review import Review
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..reviewing.next_step import may_need_permit, next_step
from ..store.journal import Journal
from .deadlines import CLOCK_FIGURES, running_deadlines
from .state import CaseState, journal_events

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
        events=events,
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


def state_of_rounds(rounds: Iterable[Round]) -> CaseState:
    """The state of a case. An event belongs to the case, in whichever round's folder it was entered."""
    events: dict[str, Event] = {}
    withdrawn: set[str] = set()
    for round_ in rounds:
        events |= round_.events
        withdrawn.update(round_.withdrawn)
    return CaseState.from_events(events, withdrawn)


def first_application_date(rounds: Sequence[Round]) -> date | None:
    """The earliest application date. A resubmittal that bears a later one does not start the year again."""
    return min((round_.applied_on for round_ in rounds if round_.applied_on), default=None)


def listed_case(rounds: Sequence[Round]) -> ListedCase:
    """A case as the register lists it, from its rounds in order."""
    latest, state = rounds[-1], state_of_rounds(rounds)
    stage = latest.stage if latest.problem else state.stage or latest.stage
    figures = figures_as_saved(latest.periods) if latest.periods else COUNTY_FIGURES
    start = first_application_date(rounds) if latest.needs_permit or state.approval else None
    holders = [event.party for event in state.events_of(Step.TRANSFERRED) if event.party]

    def latest_stated(key: str) -> str:
        return next((str(value) for round_ in reversed(rounds) if (value := getattr(round_, key))), "")

    return ListedCase(
        latest_stated("permit_number"),
        latest.title,
        holders[-1] if holders else latest_stated("applicant"),
        latest_stated("parcel_number"),
        latest_stated("site_address"),
        stage,
        latest.folder,
        tuple(round_.folder for round_ in rounds),
        running_deadlines(figures, start, state, latest.county),
        latest.problem,
    )
