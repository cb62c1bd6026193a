"""Summarizing a review as a round, and telling which rounds are one case."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from ..model.batch import NextStep
from ..model.cases import ListedCase, Stage
from ..model.events import Event, Step
from ..model.review import Review
from ..model.rounds import Round, Ties
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..store.journal import Journal
from .deadlines import CLOCK_FIGURES, running
from .life import Life, events_in
from .next_step import may_need_a_permit, next_step

_STAGES = {NextStep.APPLICANT: Stage.WAITING, NextStep.REVIEWER: Stage.IN_REVIEW, NextStep.READY: Stage.READY}


def plan_digest(hashes: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()[:16]


def plan_of(review: Review) -> str:
    return plan_digest(file.sha256 for file in review.submitted)


def round_of(folder: str, review: Review, journal: Journal, earlier: Review | None) -> Round:
    facts, (events, withdrawn) = review.facts, events_in(journal)
    stage = _STAGES[next_step(review, journal)[0]]
    periods = {key: review.figures.get(key) for key in CLOCK_FIGURES}
    return Round(
        folder,
        review.title,
        permit_number=facts.permit_number or "",
        applicant=facts.applicant or "",
        parcel_number=facts.parcel_number or "",
        site_address=facts.site_address or "",
        plan=plan_of(review),
        follows=plan_of(earlier) if earlier else "",
        reviewed_at=review.reviewed_at,
        applied_on=facts.application_date,
        stage=Stage.NO_PERMIT if stage is Stage.READY and not may_need_a_permit(review) else stage,
        needs_permit=may_need_a_permit(review),
        county=review.county_jurisdiction,
        periods={key: one for key, one in periods.items() if one and one != COUNTY_FIGURES[key].value},
        events=events,
        withdrawn=withdrawn,
    )


def grouped(rounds: Iterable[Ties]) -> list[list[str]]:
    """The folders of each case. A round with no number goes with the same files, or with its comparison."""
    by_plan: dict[str, list[Ties]] = defaultdict(list)
    cases: dict[str, list[Ties]] = defaultdict(list)
    for one in rounds:
        cases[f"number {one.number}" if one.number else f"folder {one.folder}"].append(one)
        for plan in filter(None, {one.plan, one.follows}):
            by_plan[plan].append(one)
    case_of = {one.folder: key for key, members in cases.items() for one in members}
    for linked in by_plan.values():
        keys = sorted({case_of[one.folder] for one in linked}, reverse=True)  # a number comes first
        for key in (key for key in keys[1:] if key.startswith("folder")):
            case_of |= {one.folder: keys[0] for one in cases[key]}
            cases[keys[0]] += cases.pop(key)
    return [[one.folder for one in members] for members in cases.values()]


def in_order(rounds: Sequence[Round]) -> list[Round]:
    """Oldest first: by their comparisons, then by their applications' dates, then as they were reviewed."""
    before = {one.plan: one.follows for one in rounds if one.follows not in ("", one.plan)}
    are_dated = all(one.applied_on for one in rounds)

    def moment(one: Round) -> tuple[str, float]:
        reviewed = datetime.fromisoformat(one.reviewed_at).timestamp() if one.reviewed_at else 0
        return str(one.applied_on) * are_dated, reviewed

    def place(one: Round) -> tuple[object, ...]:
        chain = [one.plan]
        while (earlier := before.get(chain[-1])) and earlier not in chain:
            chain.append(earlier)
        return (
            max(moment(other) for other in rounds if other.plan in chain),
            len(chain),
            moment(one),
            one.folder,
        )

    return sorted(rounds, key=place)


def life_of(rounds: Iterable[Round]) -> Life:
    """An event belongs to the case, in whichever round's folder it was entered."""
    events: dict[str, Event] = {}
    withdrawn: set[str] = set()
    for one in rounds:
        events |= one.events
        withdrawn.update(one.withdrawn)
    return Life.of(events, withdrawn)


def applied_on(rounds: Sequence[Round]) -> date | None:
    """A resubmittal that bears a later date does not start the year again."""
    return min((one.applied_on for one in rounds if one.applied_on), default=None)


def listed_case(rounds: Sequence[Round]) -> ListedCase:
    """`rounds` are in order."""
    latest, life = rounds[-1], life_of(rounds)
    stage = latest.stage if latest.problem else life.stage or latest.stage
    figures = figures_as_saved(latest.periods) if latest.periods else COUNTY_FIGURES
    start = applied_on(rounds) if latest.needs_permit or life.approval else None
    holders = [event.party for event in life.all(Step.TRANSFERRED) if event.party]

    def stated(key: str) -> str:
        return next((str(value) for one in reversed(rounds) if (value := getattr(one, key))), "")

    return ListedCase(
        stated("permit_number"),
        latest.title,
        holders[-1] if holders else stated("applicant"),
        stated("parcel_number"),
        stated("site_address"),
        stage,
        latest.folder,
        tuple(one.folder for one in rounds),
        running(figures, start, life, latest.county),
        latest.problem,
    )
