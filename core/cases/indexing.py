"""Reading review folders into the register's index."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import shapely

from ..base.errors import InputError, translate_os_errors
from ..base.locks import read_lock
from ..base.progress import Progress
from ..gis import vectors
from ..gis.shapes import as_multi, from_hex, union
from ..model.cases import ListedCase, Round
from ..model.files import printable_name
from ..model.review import EARLIER_FOLDER, REVIEW_GPKG, REVIEW_JSON, Review
from ..store.folder import load_review, try_load_review
from ..store.inputs import REVIEW_AGAIN
from ..store.journal import read_journal
from ..store.permit_records import PermitIndex
from ..store.register_index import RegisterIndex
from ..store.scanning import is_permit_record
from ..store.serialization import deserialize, serialize
from .joining import group_into_cases
from .listing import listed_case, with_listing_details
from .permit_records import update_records
from .rounds import sort_rounds, summarize_round

_FOLDERS_PER_TRANSACTION = 50


def update_index(index: RegisterIndex, register: Path, found: Mapping[str, str], progress: Progress) -> None:
    """Read into the index each folder whose stamp has changed. What was read before a cancel is kept."""
    found = {printable_name(folder): stamp for folder, stamp in found.items()}
    known = index.stamps()
    changed = sorted(path for path, stamp in found.items() if known.get(path) != stamp)
    records, permits = list(filter(is_permit_record, changed)), PermitIndex(index)
    changed = list(filterfalse(is_permit_record, changed))
    for start in range(0, len(records), _FOLDERS_PER_TRANSACTION):
        progress.step(start / len(records), "Reading the records of permits")
        with index.transaction(write=True):
            for path in records[start : start + _FOLDERS_PER_TRANSACTION]:
                if not permits.read_file(path, found[path]):
                    index.clear_signatures()  # so that its case writes it again
    for start in range(0, len(changed), _FOLDERS_PER_TRANSACTION):
        read = []
        for done, folder in enumerate(changed[start : start + _FOLDERS_PER_TRANSACTION], start):
            progress.step(done / len(changed), f"Reading case {done + 1:,} of {len(changed):,}")
            read.append(_read_folder(Path(folder), index))
        with index.transaction(write=True):
            for round_, site, is_transient in read:
                stamp = "" if is_transient else found[round_.folder]
                index.put_round(stamp, round_.links, serialize(round_), site)
    with index.transaction(write=True):
        unseen = known.keys() - found.keys()
        gone = [path for path in unseen if not (is_permit_record(path) and Path(path).is_file())]
        for path in gone:
            index.delete_path(path)
        if any(map(is_permit_record, gone)):
            index.clear_signatures()
    _update_cases(index, progress)
    with suppress(InputError):  # in a read-only register, the index alone keeps them
        permits.save(register)


def read_round(folder: Path) -> Round:
    """Summarize the review in a folder as a round."""
    with read_lock(folder, REVIEW_JSON):
        review, site = load_review(folder, with_shapes=False), None
        with suppress(InputError):  # its events can still be read
            site = _read_site(folder)
        return _summarize(folder, review, site)


def indexed_round(index: RegisterIndex, folder: str) -> tuple[Round, bytes | None] | None:
    """A folder's round as the index has it, and its site as WKB."""
    row = index.get_round(folder)
    return (deserialize(Round, row[0]), row[1]) if row else None


def _summarize(folder: Path, review: Review, site: bytes | None) -> Round:
    earlier, journal = try_load_review(folder / EARLIER_FOLDER), read_journal(folder)
    ground = shapely.from_wkb(site if review.located else None)
    round_ = summarize_round(str(folder), review, journal, earlier, ground)
    return with_listing_details(round_, review, journal)


def _read_folder(folder: Path, index: RegisterIndex) -> tuple[Round, bytes | None, bool]:
    """A folder's round, its site, and whether it has a fault that may pass by itself, as a held file does."""
    try:
        with translate_os_errors(), read_lock(folder, REVIEW_JSON):
            review = load_review(folder, with_shapes=False)
            round_ = _summarize(folder, review, site := _read_site(folder))
            return round_, site if review.located else None, False
    except InputError as refusal:
        is_lasting = isinstance(refusal.__cause__, ValueError | LookupError | TypeError)
        return *_damaged_round(folder, str(refusal), index), not is_lasting
    except Exception as error:  # noqa: BLE001 - one folder's fault must not hide the other cases
        problem = f"{folder} cannot be read ({error}). Review the submission again into it."
        return *_damaged_round(folder, problem, index), True


def _read_site(folder: Path) -> bytes | None:
    """The site as WKB. A review on the applicant's figures may have none."""
    try:
        shapes = vectors.read_raw(folder / REVIEW_GPKG, "site").shapes
        return bytes(as_multi(shapes[0], 2).wkb) if len(shapes) else None
    except vectors.read_errors() as error:
        raise InputError(f"{folder / REVIEW_GPKG} is missing or cannot be read. {REVIEW_AGAIN}") from error


def _damaged_round(folder: Path, problem: str, index: RegisterIndex) -> tuple[Round, bytes | None]:
    """The round of a folder that cannot be read, named and placed as far as its files or the index tell."""
    last_seen, site = indexed_round(index, str(folder)) or (Round(str(folder), folder.name), None)
    facts: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        facts = dict(json.loads((folder / REVIEW_JSON).read_text("utf-8-sig"))["facts"])
    with suppress(InputError, IndexError, AttributeError):
        site = site or _read_site(folder)
    named = Round(str(folder), str(facts.get("project_name") or last_seen.title), printable_name(problem))
    keys = ("permit_number", "applicant", "parcel_number", "site_address")
    known: dict[str, Any] = {key: str(facts.get(key) or getattr(last_seen, key)) for key in keys}
    return replace(named, **known), site


def _update_cases(index: RegisterIndex, progress: Progress) -> None:
    """Bring the cases into line with the rounds. Only one whose rounds have changed is worked out again."""
    with index.transaction():
        stamps, wanted, indexed = index.stamps(), _cases_by_signature(index), index.signatures()
    changed, listed = [signature for signature in wanted if signature not in indexed], {}
    for done, signature in enumerate(changed):
        progress.step(done / len(changed), f"Listing case {done + 1:,} of {len(changed):,}")
        listed[signature] = _list_case(index, wanted[signature])
    with index.transaction(write=True):
        if index.stamps() != stamps:  # another program has read more meanwhile
            wanted = _cases_by_signature(index)
        indexed = index.signatures()
        for signature in indexed.keys() - wanted.keys():
            index.delete_case(indexed[signature])
        for signature in (signature for signature in wanted if signature not in indexed):
            if case := listed.get(signature) or _list_case(index, wanted[signature]):
                index.put_case(signature, *case)
        index.cases_are_stale = False


def _cases_by_signature(index: RegisterIndex) -> dict[str, list[str]]:
    stamps, cases = index.stamps(), {}
    for folders in group_into_cases(index.round_links()):
        round_stamps = [(folder, stamps[folder] or index.get_round(folder)) for folder in sorted(folders)]
        cases[hashlib.sha256(repr(round_stamps).encode()).hexdigest()[:24]] = folders
    return cases


def _list_case(index: RegisterIndex, folders: list[str]) -> tuple[ListedCase, bytes | None] | None:
    """Record a case's permits, and give its listing and its site."""
    if not (read := [found for folder in folders if (found := indexed_round(index, folder))]):
        return None
    rounds = sort_rounds([round_ for round_, _ in read])
    sites = {round_.folder: site for round_, site in read}
    site = next(filter(None, (sites[round_.folder] for round_ in reversed(rounds))), None)
    records = update_records(PermitIndex(index), rounds, site)
    # A revision that is pending or was denied moves no ground.
    counted = (record.case for record in records.values() if not record.ended_by)
    if permitted := [from_hex(case.site) for case in counted if case.site]:
        site = as_multi(union(permitted), 2).wkb
    return listed_case(rounds, index.day_count, records.values()), site
