"""Looking in the register for the other cases on and beside a site."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.parsing import snake_case
from ..gis.shapes import intersection
from ..measures.impervious import measure_impervious
from ..model.cases import Round, permit_number_key
from ..model.events import Event
from ..model.facts import Facts
from ..model.parcel_history import OtherCase
from ..model.review import Review
from ..model.steps import Step
from ..office.parcels import parcel_keys, split_parcel_numbers
from ..ordinance.figures import CUMULATIVE_SINCE
from ..reviewing.projects import names_agree
from ..reviewing.remeasuring import saved_plan
from ..store.folder import load_review
from ..store.register_index import RegisterIndex, open_index
from .case_file import approved_folder
from .indexing import indexed_round
from .rounds import first_application_date, review_plan_digest, state_of_rounds

_ADJOINING_FT = 5  # two surveys of one line differ by less
_COMPANY_ENDINGS = frozenset(
    ["llc", "l", "c", "inc", "incorporated", "co", "company", "corp", "corporation", "ltd", "llp", "the"]
)


@dataclass(frozen=True)
class PlanIdentity:
    """The plan that is being reviewed."""

    facts: Facts
    site: BaseGeometry | None  # None in local coordinates
    plan_digest: str  # a digest of its files
    folders: tuple[Path, ...]  # its own, and any that is known to hold an earlier round

    @classmethod
    def from_review(cls, folder: Path, review: Review) -> "PlanIdentity":
        site = review.layer_union("site") if review.located else None
        return cls(review.facts, site, review_plan_digest(review), (folder,))


def find_other_cases(register: Path, subject: PlanIdentity) -> tuple[OtherCase, ...]:
    """The other cases on and beside the site, as the index has them. Refresh it first."""
    near = _cases_near(register, subject)
    own = [round_ for rounds, _ in near if _is_own_case(rounds, subject) for round_ in rounds]
    issued = [] if subject.facts.permit_revision else state_of_rounds(own).events_of(Step.ISSUED)
    found = (_other_case(rounds, site, subject) for rounds, site in near if rounds[0] not in own)
    others = [case for case in found if case and not (issued and _came_after(case, issued[0]))]
    return tuple(sorted(others, key=lambda case: (case.permit_number, case.title, case.site)))


def parcel_history_changed(register: Path, folder: Path, review: Review) -> bool:
    """Whether the register now has other cases there than the review was made with."""
    return find_other_cases(register, PlanIdentity.from_review(folder, review)) != review.settings.other_cases


def _came_after(case: OtherCase, permit: Event) -> bool:
    """Whether a case came after the permit. A plan that has its permit is judged by what stood before it."""
    return case.is_readable and (case.issued_on is None or case.issued_on > permit.when)


def _cases_near(register: Path, subject: PlanIdentity) -> list[tuple[list[Round], BaseGeometry | None]]:
    """The rounds and the site of each case that touches this one.

    Where either is in local coordinates there is no site, and a parcel number is all there is to go by.
    """
    with open_index(register) as index, index.transaction():
        sites = index.sites() if subject.site else {}
        rows, shapes = list(sites), shapely.from_wkb(list(sites.values()))
        near = shapely.STRtree(shapes).query(subject.site, "dwithin", _ADJOINING_FT)
        found: dict[int, BaseGeometry | None] = {rows[place]: shapes[place] for place in near}
        if keys := _parcel_keys(subject.facts.parcel_number or ""):
            for row, numbers in index.parcel_numbers():
                if row not in sites and keys & _parcel_keys(numbers):
                    found[row] = None
        return [(_indexed_rounds(index, row), site) for row, site in found.items()]


def _indexed_rounds(index: RegisterIndex, row: int) -> list[Round]:
    return [found[0] for folder in index.case_folders(row) if (found := indexed_round(index, folder))]


def _parcel_keys(written: str) -> set[str]:
    return {key for number in split_parcel_numbers(written) for key in parcel_keys(number)} - {""}


def _is_own_case(rounds: Sequence[Round], subject: PlanIdentity) -> bool:
    facts, folders = subject.facts, {folder.resolve() for folder in subject.folders}
    number = permit_number_key(facts.permit_number)
    numbers = {permit_number_key(round_.permit_number) for round_ in rounds} - {""}
    if any(Path(round_.folder).resolve() in folders for round_ in rounds):
        return True
    if number and numbers:
        return number in numbers
    if any(round_.plan == subject.plan_digest for round_ in rounds):
        return True
    # With no number to tell by: a name may be used again years later, but not with the same date.
    same_date = facts.application_date in {round_.applied_on for round_ in rounds} - {None}
    same_name = names_agree(facts.project_name, rounds[-1].title)
    return bool(same_name) and (same_date or state_of_rounds(rounds).approval is None)


def _other_case(
    rounds: Sequence[Round], site: BaseGeometry | None, subject: PlanIdentity
) -> OtherCase | None:
    """What a review keeps of a nearby case. None where it has no bearing on this one."""
    latest, state = rounds[-1], state_of_rounds(rounds)
    is_on_the_site = site is None or not intersection(site, subject.site).buffer(-_ADJOINING_FT / 2).is_empty
    number = next((round_.permit_number for round_ in reversed(rounds) if round_.permit_number), "")
    outline, applied_on = site.wkb_hex if site else "", first_application_date(rounds)
    case = OtherCase(number, latest.title, outline, applied_on, is_on_the_site=is_on_the_site)
    if latest.problem:
        return replace(case, is_readable=False) if is_on_the_site else None
    approval, issued = state.approval, state.events_of(Step.ISSUED)
    if state.after_last(Step.ISSUED).last(Step.NOT_BUILT, Step.DENIED) or (state.has_ended and not issued):
        return None
    case = replace(case, issued_on=issued[0].when if issued else None)
    if not is_on_the_site:
        applicants = {_applicant_key(round_.applicant) for round_ in rounds} - {""}
        return case if _applicant_key(subject.facts.applicant or "") in applicants else None
    if site and approval and (folder := approved_folder(rounds, approval)):
        with suppress(InputError):
            return _with_surfaces(case, load_review(folder))
    return case


def _with_surfaces(case: OtherCase, approved: Review) -> OtherCase:
    """Add the impervious surface that the approved plan adds and removes."""
    plan = saved_plan(approved)
    if plan.proposed is None:
        return case
    ledger = measure_impervious(plan, CUMULATIVE_SINCE)
    new = intersection(ledger.cumulative, ledger.proposed)
    shapes = (new, ledger.removed, intersection(ledger.before_cutoff, ledger.removed))
    added, removed, older = ("" if shape.is_empty else shape.wkb_hex for shape in shapes)
    return replace(case, added=added, removed=removed, older_removed=older)


def _applicant_key(name: str) -> str:
    """A key for a name, the same with or without "LLC", and with the surname first or last."""
    return " ".join(sorted(set(snake_case(name.lower()).split("_")) - _COMPANY_ENDINGS))
