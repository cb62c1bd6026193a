"""Reading review folders into the register's index."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError, system_refusals
from ..base.locks import reading
from ..base.progress import Progress
from ..gis import vectors
from ..gis.shapes import multi
from ..model.files import printable_name
from ..model.review import EARLIER_FOLDER, REVIEW_GPKG, REVIEW_JSON, Review
from ..model.rounds import Round, Ties
from ..reviewing.rounds import grouped, in_order, listed_case, round_of
from ..store.folder import load_review
from ..store.journal import read_journal
from ..store.register import Index
from ..store.serialization import deserialize, serialize

_AT_A_TIME = 50


def bring_up_to_date(index: Index, found: Mapping[str, str], progress: Progress) -> None:
    """What was read before a cancel is kept."""
    found = {printable_name(folder): stamp for folder, stamp in found.items()}
    known = index.stamps()
    changed = sorted(folder for folder, stamp in found.items() if known.get(folder) != stamp)
    for start in range(0, len(changed), _AT_A_TIME):
        read = []
        for done, folder in enumerate(changed[start : start + _AT_A_TIME], start):
            progress.step(done / len(changed), f"Reading case {done + 1:,} of {len(changed):,}")
            read.append(_read(Path(folder), index))
        with index.changing():
            for one, site, may_pass in read:
                index.put_round(
                    "" if may_pass else found[one.folder], astuple(one.ties), serialize(one), site
                )
    with index.changing():
        for folder in known.keys() - found.keys():
            index.drop_round(folder)
        _follow_rounds(index)


def read_round(folder: Path) -> Round:
    with reading(folder, REVIEW_JSON):
        return round_of(
            str(folder), load_review(folder, shapes=False), read_journal(folder), _earlier(folder)
        )


def indexed_round(index: Index, folder: str) -> tuple[Round, bytes | None] | None:
    row = index.round(folder)
    return (deserialize(Round, row[0]), row[1]) if row else None


def _earlier(folder: Path) -> Review | None:
    with suppress(InputError):
        return load_review(folder / EARLIER_FOLDER, shapes=False)
    return None


def _read(folder: Path, index: Index) -> tuple[Round, bytes | None, bool]:
    """With its site, and whether it has a fault that may pass with no file changing, as a held file does."""
    try:
        with system_refusals(), reading(folder, REVIEW_JSON):
            review = load_review(folder, shapes=False)
            one = round_of(str(folder), review, read_journal(folder), _earlier(folder))
            site = _site(folder)
            return one, site if review.located else None, False
    except InputError as refusal:
        is_lasting = isinstance(refusal.__cause__, ValueError | LookupError | TypeError)
        return *_damaged(folder, str(refusal), index), not is_lasting
    except Exception as error:  # noqa: BLE001 - one folder's fault must not hide the other cases
        problem = f"{folder} cannot be read ({error}). Review the submission again into it."
        return *_damaged(folder, problem, index), True


def _site(folder: Path) -> bytes:
    try:
        return bytes(multi(vectors.read_raw(folder / REVIEW_GPKG, "site").shapes[0], 2).wkb)
    except vectors.read_errors() as error:
        raise InputError(
            f"{folder / REVIEW_GPKG} is missing or cannot be read. Review the submission again into this "
            "folder; its decisions are kept."
        ) from error


def _damaged(folder: Path, problem: str, index: Index) -> tuple[Round, bytes | None]:
    """Named and placed as far as its files, or the last look at them, can tell."""
    was, site = indexed_round(index, str(folder)) or (Round(str(folder), folder.name), None)
    facts: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        facts = dict(json.loads((folder / REVIEW_JSON).read_text("utf-8-sig"))["facts"])
    with suppress(InputError, IndexError, AttributeError):
        site = site or _site(folder)
    named = Round(str(folder), str(facts.get("project_name") or was.title), printable_name(problem))
    keys = ("permit_number", "applicant", "parcel_number", "site_address")
    known: dict[str, Any] = {key: str(facts.get(key) or getattr(was, key)) for key in keys}
    return replace(named, **known), site


def _follow_rounds(index: Index) -> None:
    """Only a case whose rounds have changed is worked out again."""
    stamps, there = index.stamps(), index.signatures()
    wanted = {}
    for folders in grouped(Ties(*row) for row in index.ties()):
        marks = [(folder, stamps[folder] or index.round(folder)) for folder in sorted(folders)]
        wanted[hashlib.sha256(repr(marks).encode()).hexdigest()[:24]] = folders
    for signature in there.keys() - wanted.keys():
        index.drop_case(there[signature])
    for signature in (signature for signature in wanted if signature not in there):
        read = [found for folder in wanted[signature] if (found := indexed_round(index, folder))]
        rounds, sites = in_order([one for one, _ in read]), {one.folder: site for one, site in read}
        site = next(filter(None, (sites[one.folder] for one in reversed(rounds))), None)
        index.put_case(signature, listed_case(rounds), site)
    index.is_behind = False
