"""Keeping the register's record of each issued permit in step with its case, and reading its ground."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..gis.shapes import EMPTY, difference, from_hex, intersection, to_hex, union
from ..measures.impervious import measure_impervious
from ..model.cases import Round
from ..model.events import Event
from ..model.parcel_history import OtherCase, PermitRecord
from ..model.review import Review
from ..model.steps import APPROVAL_STEPS, Step
from ..ordinance.figures import CUMULATIVE_SINCE
from ..reviewing.remeasuring import saved_plan
from ..store.folder import load_review
from ..store.permit_records import PermitIndex
from ..store.register_index import open_index
from .rounds import (
    events_of_rounds,
    first_application_date,
    latest_stated,
    review_plan_digest,
    state_of_rounds,
)

_WITHDRAWN = "withdrawn"


def record_permits(register: Path, rounds: Sequence[Round]) -> None:
    """Bring the register's records of a case's permits up to date, wherever its folders are."""
    with open_index(register) as index:
        update_records(permits := PermitIndex(index), rounds, None)
        permits.save(register)


def update_records(
    index: PermitIndex, rounds: Sequence[Round], site: bytes | None
) -> dict[str, PermitRecord]:
    """Give the index a true record of each of a case's approvals, and return them by entry."""
    events, withdrawn = events_of_rounds(rounds)
    records = index.of_entries(name for name, event in events.items() if event.step in APPROVAL_STEPS)
    changed = [
        replace(record, ended_by=_WITHDRAWN) for entry, record in records.items() if entry in withdrawn
    ]
    for entry, issue, ended_by in _approvals(rounds, events, withdrawn):
        record = known = records.get(entry)
        if record is None or not record.plan:
            record = _measure_approval(entry, events[entry], rounds, site, known)
        # Its issue, or what ended it, may lie in a folder that is archived or has not been synced yet.
        is_orphan = record.permit not in events and events[entry].step is Step.AMENDED
        permit = record.permit if is_orphan else issue
        unseen = known.ended_by if known and known.ended_by not in events else ""
        parcel = record.parcel_number or latest_stated(rounds, "parcel_number")
        changed.append(replace(record, permit=permit, parcel_number=parcel, ended_by=ended_by or unseen))
    for record in changed:
        if record != (known := records.get(record.entry)):
            records[record.entry] = new = replace(record, version=known.version + 1 if known else 1)
            index.put(new)
    return records


def _approvals(
    rounds: Sequence[Round], events: Mapping[str, Event], withdrawn: set[str]
) -> Iterator[tuple[str, str, str]]:
    """The entry's name for each approval, for the issue of its permit, and for any end without building."""
    names = {id(event): name for name, event in events.items() if name not in withdrawn}
    for permit in state_of_rounds(rounds).permits:
        ends = (name for name in names.values() if events[name].step is Step.NOT_BUILT)
        ended_by = "" if permit.is_counted else max(ends)
        for approval in (permit.issued, *permit.amendments):
            yield names[id(approval)], names[id(permit.issued)], ended_by


def _measure_approval(
    entry: str, approval: Event, rounds: Sequence[Round], site: bytes | None, known: PermitRecord | None
) -> PermitRecord:
    """Measure the approved copy or, where that is lost, a round of the same plan."""
    number, applicant = latest_stated(rounds, "permit_number"), latest_stated(rounds, "applicant")
    outline = site.hex() if site else ""
    case = OtherCase(number, rounds[-1].title, outline, first_application_date(rounds), approval.when)
    record = known or PermitRecord(entry, entry, case, applicant=applicant)
    if terms := approval.approved:
        for folder in (Path(round_.folder, inner) for inner in (terms.kept_in, "") for round_ in rounds):
            with suppress(InputError):
                if review_plan_digest(review := load_review(folder)) == terms.plan:
                    return _with_surfaces(replace(record, plan=terms.plan), review)
    return record


def _with_surfaces(record: PermitRecord, approved: Review) -> PermitRecord:
    """Add the site, and the impervious surface that the approved plan adds, removes and leaves."""
    plan, new_sqft = saved_plan(approved), approved.measures.get("impervious_new_sqft")
    site = to_hex(plan.site) if approved.located else ""
    case = replace(record.case, site=site, added_sqft=None if new_sqft is None else round(new_sqft))
    record = replace(record, case=case, disturbed_sqft=approved.measures["disturbed_sqft"] or 0)
    if not (site and plan.proposed is not None):
        return replace(record, case=replace(case, added="" if new_sqft == 0 else None))
    ledger = measure_impervious(plan, CUMULATIVE_SINCE)
    added = intersection(ledger.cumulative, ledger.proposed)
    older = intersection(ledger.before_cutoff, ledger.removed)
    case = replace(case, added=to_hex(added), removed=to_hex(ledger.removed), older_removed=to_hex(older))
    return replace(record, case=case, kept=to_hex(difference(ledger.existing, ledger.removed)))


def counted_permits(records: Iterable[PermitRecord]) -> list[list[PermitRecord]]:
    """The approvals of each permit that still counts, oldest first."""
    permits = defaultdict(list)
    for record in sorted(records, key=lambda one: (one.case.issued_on, one.entry != one.permit, one.entry)):
        if record.ended_by != _WITHDRAWN:
            permits[record.permit].append(record)
    newest = {
        entry: max(held, key=lambda one: (one.version, one.ended_by)) for entry, held in permits.items()
    }
    return [permits[entry] for entry, record in newest.items() if not record.ended_by]


def permit_as_amended(records: Sequence[PermitRecord]) -> list[OtherCase]:
    """One permit from its approvals in order, and any amendment whose surface cannot be placed.

    An amendment redraws its own site, but for what it shows as existing. It moves nothing beyond that.
    """
    permit, unplaced = records[0].case, []
    for earlier, record in pairwise(records):
        later, kept = record.case, from_hex(record.kept)
        if later.added is None or not later.site:
            unplaced += [later] if later.added is None and record.plan != earlier.plan else []
            continue
        redrawn = difference(from_hex(later.site), kept)
        undone = {"site": EMPTY, "added": redrawn, "removed": kept, "older_removed": kept}
        shapes: dict[str, Any] = {}
        for key, area in undone.items():
            was, now = (from_hex(getattr(case, key)) for case in (permit, later))
            shapes[key] = to_hex(union([difference(was, area), now]))
        permit, unplaced = replace(later, issued_on=permit.issued_on, **shapes), []
    return [permit, *unplaced]
