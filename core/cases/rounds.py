"""Summarizing a review as a round, and putting a case's rounds together."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from ..model.batch import NextStep
from ..model.case_state import CaseState
from ..model.cases import CaseLink, CaseStage, Round, RoundLinks, permit_number_key
from ..model.events import Event, RoundTerms
from ..model.facts import Facts
from ..model.findings import PermitStatus
from ..model.review import Review
from ..model.steps import ENDING_STEPS, ROUND_STEPS, Step
from ..office.parcels import all_parcel_keys
from ..ordinance.figures import COUNTY_FIGURES
from ..reviewing.next_step import next_step
from ..reviewing.relevance import may_need_permit
from ..rules.fee import charges_as_revision, late_surcharge
from ..store.folder import try_load_review
from ..store.journal import Journal
from ..store.keys import ENGINE_KEY
from .deadlines import CLOCK_FIGURES
from .state import fold_events, journal_events

_STAGES = {
    NextStep.APPLICANT: CaseStage.LETTER_DUE,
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


def summarize_round(
    folder: str, review: Review, journal: Journal, earlier: Review | None, site: BaseGeometry | None
) -> Round:
    """Summarize a review for the register. `earlier` is the round that it was compared with."""
    facts, (events, withdrawn) = review.facts, journal_events(journal)
    stage = _STAGES[next_step(review)[0]]
    periods = {key: review.figures.get(key) for key in CLOCK_FIGURES}
    round_ = Round(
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
    return replace(round_, identity=_saved_links(round_, review, journal, site))


def round_id(review: Review, journal: Journal) -> str:
    """A round's id. It is made from the folder's first review, and an entry keeps it through later ones."""
    if kept := [entry.own for entry in journal.entries.values() if isinstance(entry, CaseLink)]:
        return kept[-1]
    reviewed = f"{datetime.fromisoformat(review.reviewed_at).astimezone(UTC):%Y%m%dT%H%M%S}"
    names = (review.reviewed_at, review.name, str(review.facts.permit_number), review_plan_digest(review))
    return f"{reviewed}-{plan_digest(names)[:8]}"


def case_id(rounds: Sequence[Round]) -> str:
    """A case's identity: the id of the round that opened it."""
    ids = (round_.links.id for round_ in rounds if round_.links.id)
    return min(ids, key=lambda id_: id_[:15], default=rounds[0].folder)  # by its time, and then as ordered


def plan_links(folder: Path, facts: Facts, plan: str, site: BaseGeometry | None) -> RoundLinks:
    """The ties of a plan that is reviewed today, and has no entries. `site` is None off the map."""
    return RoundLinks(
        str(folder),
        f"{datetime.now(UTC):%Y%m%dT%H%M%S}-new",
        facts.permit_number or "",
        permit_number_key(facts.permit_number),
        plan,
        title=facts.project_name or "",
        applicant=facts.applicant or "",
        ground=shapely.to_wkt(site.simplify(1), 1) if site else "",
        parcels=tuple(sorted(all_parcel_keys(facts.parcel_number))),
        applied_on=facts.application_date,
    )


def _saved_links(round_: Round, review: Review, journal: Journal, site: BaseGeometry | None) -> RoundLinks:
    ended = fold_events(round_.events, round_.withdrawn).ended
    closings = [
        name for name, event in round_.events.items() if event is ended and event.step in ENDING_STEPS
    ]
    settled = {name: entry for name, entry in journal.entries.items() if isinstance(entry, CaseLink)}
    return replace(
        plan_links(Path(round_.folder), review.facts, round_.plan, site),
        id=round_id(review, journal),
        follows=round_.follows,
        first_entry=next((name for name in journal.entries if name not in settled), ""),
        closing=closings[0] if closings else "",
        closed_on=round_.events[closings[0]].when if closings else None,
        settled=settled,
        was_grouped_loosely=ENGINE_KEY not in review.versions,
    )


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


def state_of_rounds(rounds: Sequence[Round], day: date = date.max, more: Event | None = None) -> CaseState:
    """The state of a case at the end of a day, from its rounds in order and any one `more` event."""
    events, withdrawn = events_of_rounds(rounds)
    events = {name: event for name, event in events.items() if event.when <= day}
    latest = next((round_.terms for round_ in reversed(rounds) if round_.terms), None)
    return fold_events(
        events | ({"newest": more} if more else {}), withdrawn, latest, first_application_date(rounds)
    )


def events_of_rounds(rounds: Sequence[Round]) -> tuple[dict[str, Event], set[str]]:
    """The events by name, and the names withdrawn. An event is the case's, whichever folder holds it."""
    events = {name: event for round_ in reversed(rounds) for name, event in round_.events.items()}
    ids = {round_.links.id for round_ in rounds}
    for link in (link for round_ in rounds for link in round_.links.settled.values()):
        for side, names in ((link.ours, link.our_events), (link.theirs, link.their_events)):
            if names and ids.isdisjoint(side):  # copies, from before the two were parted
                events = {name: event for name, event in events.items() if name not in names}
    return events, {name for round_ in rounds for name in round_.withdrawn}


def first_application_date(rounds: Sequence[Round]) -> date | None:
    """The earliest application date. A resubmittal that bears a later one does not start the year again."""
    (events, withdrawn), held = events_of_rounds(rounds), {round_.plan for round_ in rounds}
    kept = (event.approved or event.entered_on for name, event in events.items() if name not in withdrawn)
    replaced = [terms.applied_on for terms in kept if terms and terms.plan not in held]  # in their folders
    return min(filter(None, (*(round_.applied_on for round_ in rounds), *replaced)), default=None)


def latest_stated(rounds: Sequence[Round], key: str) -> str:
    """A field of the latest round that gives it."""
    return next((str(value) for round_ in reversed(rounds) if (value := getattr(round_, key))), "")
