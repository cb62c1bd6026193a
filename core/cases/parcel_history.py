"""Looking in the register for the other cases on and beside a site."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.parsing import snake_case
from ..gis.shapes import from_hex, intersection, union, vertex_digest
from ..model.cases import Round, RoundLinks, permit_number_key
from ..model.facts import Facts
from ..model.findings import PermitStatus
from ..model.parcel_history import OtherCase, PermitRecord
from ..model.review import Review
from ..office.parcels import all_parcel_keys
from ..reviewing.projects import names_agree
from ..store.folder import load_review
from ..store.journal import entry_files
from ..store.permit_records import PermitIndex
from ..store.register_index import RegisterIndex, open_index
from .indexing import indexed_round
from .joining import own_case_folders
from .permit_records import counted_permits, permit_as_amended
from .rounds import events_of_rounds, latest_stated, plan_links, review_plan_digest, state_of_rounds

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

    @cached_property
    def links(self) -> RoundLinks:
        return plan_links(self.folders[0], self.facts, self.plan_digest, self.site)

    @classmethod
    def from_review(cls, folder: Path, review: Review) -> "PlanIdentity":
        site = review.layer_union("site") if review.located else None
        return cls(review.facts, site, review_plan_digest(review), (folder,))


def find_other_cases(register: Path, subject: PlanIdentity) -> tuple[OtherCase, ...]:
    """The other cases on and beside the site, as the index has them. Refresh it first."""
    with open_index(register) as index, index.transaction():
        near, permits = _cases_near(index, subject), _permits_near(PermitIndex(index), subject)
        others = list(_unreadable_cases(index, subject))
    own = [round_ for rounds, _ in near if _is_own_case(rounds, subject) for round_ in rounds]
    own_permits = [records for records in permits if _is_own_permit(records, own, subject)]
    for records in (records for records in permits if records not in own_permits):
        others += filter(None, (_as_seen_from(subject, case, records) for case in permit_as_amended(records)))
    for rounds, site in near:
        state = state_of_rounds(rounds)
        if rounds[0] not in own and state.pending and not state.live_permit:
            number, outline = latest_stated(rounds, "permit_number"), site.hex() if site else ""
            case = OtherCase(number, rounds[-1].title, outline, state.applied_on)
            others += filter(None, [_as_seen_from(subject, case, rounds)])
    if own_permits and not subject.facts.permit_revision:  # it is judged by what stood before its permit
        issued_on = own_permits[-1][0].case.issued_on or date.max
        others = [one for one in others if not one.is_readable or (one.issued_on or date.max) <= issued_on]
    return tuple(sorted(others, key=lambda case: (case.permit_number, case.title, case.site)))


def has_earlier_permit(register: Path, subject: PlanIdentity) -> bool:
    """Whether the plan's case was issued a permit on another plan."""
    with open_index(register) as index, index.transaction():
        links, permits = index.round_links(), _permits_near(PermitIndex(index), subject)
        folders = own_case_folders(subject.links, links, subject.folders)
        rounds = [found[0] for folder in folders if (found := indexed_round(index, folder))]
    approved = (permit.issued.approved for permit in state_of_rounds(rounds).permits)
    plans = [terms and terms.plan for terms in approved]
    if not plans and (number := subject.links.number):  # its folder may be archived, or unreadable
        held = {one.plan for one in links}
        issues = (records[0] for records in permits if records[0].plan not in held)
        plans += [issue.plan for issue in issues if permit_number_key(issue.case.permit_number) == number]
    return any(plan != subject.plan_digest for plan in plans)


def parcel_history_changed(register: Path, folder: Path, review: Review) -> bool:
    """Whether the register now has other cases there than the review was made with."""
    return find_other_cases(register, PlanIdentity.from_review(folder, review)) != review.settings.other_cases


def describe_changed_permits(register: Path, folder: Path) -> str:
    """Say which permits on a review's ground have changed since it was made. Refresh the index first."""
    review = load_review(folder)
    is_cleared = review.permits["stormwater"] is PermitStatus.NOT_TRIGGERED
    others = find_other_cases(register, PlanIdentity.from_review(folder, review))
    then, now = (
        {_ground_key(case): case.description for case in cases if case.is_counted}
        for cases in (review.settings.other_cases, others)
    )
    changed = {words: "no longer counts" for key, words in then.items() if key not in now}
    for words in (words for key, words in now.items() if key not in then):
        changed[words] = "has changed" if words in changed else "was not counted"
    changes = [f"{words}, {how}" for words, how in changed.items()]
    unread = (case for case in others if not case.is_readable and case not in review.settings.other_cases)
    changes += [f"the record of {case.description} cannot be read" for case in unread if is_cleared]
    return f"The register has changed since this plan was reviewed: {'; '.join(changes)}" if changes else ""


def _ground_key(case: OtherCase) -> tuple[object, ...]:
    shapes = (vertex_digest([from_hex(shape)]) for shape in (case.added, case.removed))
    return case.issued_on, case.added is None, *shapes


def _near(places: Sequence[tuple[str, bytes | None]], subject: PlanIdentity) -> list[int]:
    """Which of these parcel numbers and sites share the plan's parcel, or touch its site."""
    sites = shapely.from_wkb([site or None for _, site in places])
    near = set(shapely.STRtree(sites).query(subject.site, "dwithin", _ADJOINING_FT).tolist())
    if keys := all_parcel_keys(subject.facts.parcel_number):
        near.update(place for place, (numbers, _) in enumerate(places) if keys & all_parcel_keys(numbers))
    return sorted(near)


def _cases_near(index: RegisterIndex, subject: PlanIdentity) -> list[tuple[list[Round], bytes | None]]:
    """The rounds and the site of each case on or beside the site, or on its parcel."""
    rows = index.case_places()
    near = (rows[place] for place in _near([row[1:] for row in rows], subject))
    return [
        ([found[0] for folder in json.loads(folders) if (found := indexed_round(index, folder))], site)
        for folders, _, site in near
    ]


def _permits_near(index: PermitIndex, subject: PlanIdentity) -> list[list[PermitRecord]]:
    """The approvals of each permit there that counts, oldest first."""
    rows = index.places()
    near = {rows[place][1] for place in _near([row[2:] for row in rows], subject)}
    return counted_permits(index.of_entries({entry for entry, permit, *_ in rows if permit in near}).values())


def _unreadable_cases(index: RegisterIndex, subject: PlanIdentity) -> Iterator[OtherCase]:
    """Whatever cannot be read, and may hold a permit on this ground that no record gives."""
    permits, own = PermitIndex(index), {folder.resolve() for folder in subject.folders}
    unreadable = partial(OtherCase, site="", is_on_the_site=False, is_readable=False)
    yield from (unreadable("", name) for name in permits.unreadable())
    for round_, site in filter(None, (indexed_round(index, folder) for folder in index.damaged_folders())):
        parcels = all_parcel_keys(round_.parcel_number), all_parcel_keys(subject.facts.parcel_number)
        is_placed = (site and subject.site) or all(parcels) or (site and not parcels[1])
        is_elsewhere = is_placed and not _near([(round_.parcel_number, site)], subject)
        folder = Path(round_.folder)
        if not (is_elsewhere or folder.resolve() in own or permits.of_entries(_entry_names([folder]))):
            yield unreadable(round_.permit_number, round_.title)


def _entry_names(folders: Iterable[Path]) -> set[str]:
    return {name for folder in folders for name in entry_files(folder)}


def _is_own_permit(records: Sequence[PermitRecord], own: Sequence[Round], subject: PlanIdentity) -> bool:
    """Whether the plan is this permit's, or a round of its case while it stands."""
    if any(record.plan == subject.plan_digest for record in records):
        return True
    entries, events = {record.entry for record in records}, events_of_rounds(own)[0]
    if entries.isdisjoint(events):  # the case may be kept outside the register
        return not entries.isdisjoint(_entry_names(subject.folders))
    live = state_of_rounds(own).live_permit
    return live is not None and any(events.get(entry) == live.approval for entry in entries)


def _is_own_case(rounds: Sequence[Round], subject: PlanIdentity) -> bool:
    facts, folders = subject.facts, {folder.resolve() for folder in subject.folders}
    number = permit_number_key(facts.permit_number)
    numbers = {permit_number_key(round_.permit_number) for round_ in rounds} - {""}
    if any(Path(round_.folder).resolve() in folders for round_ in rounds):
        return True
    if own_case_folders(subject.links, [round_.links for round_ in rounds], ()):
        return True
    if number and numbers:
        return False
    # With no number to tell by: a name may be used again years later, but not with the same date.
    same_date = facts.application_date in {round_.applied_on for round_ in rounds} - {None}
    same_name = names_agree(facts.project_name, rounds[-1].title)
    return bool(same_name) and (same_date or state_of_rounds(rounds).approval is None)


def _as_seen_from(
    subject: PlanIdentity, case: OtherCase, papers: Sequence[Round] | Sequence[PermitRecord]
) -> OtherCase | None:
    """What a review keeps of a nearby case. None where it has no bearing on this one."""
    parcels = all_parcel_keys(subject.facts.parcel_number)
    case = replace(
        case, shares_parcel=any(parcels & all_parcel_keys(paper.parcel_number) for paper in papers)
    )
    if not (case.site and subject.site):  # a parcel number is all there is to go by
        return replace(case, site="", added="" if case.added == "" else None, removed="", older_removed="")
    ground = union(map(from_hex, (case.site, case.added)))
    shared = intersection(ground, subject.site).buffer(-_ADJOINING_FT / 2)
    case = replace(case, is_on_the_site=not shared.is_empty)
    if case.is_on_the_site or case.shares_parcel:
        return case
    applicants = {_applicant_key(paper.applicant) for paper in papers} - {""}
    is_related = _applicant_key(subject.facts.applicant or "") in applicants
    return replace(case, added=None, removed="", older_removed="") if is_related else None


def _applicant_key(name: str) -> str:
    """A key for a name, the same with or without "LLC", and with the surname first or last."""
    return " ".join(sorted(set(snake_case(name.lower()).split("_")) - _COMPANY_ENDINGS))
