"""The register's index: a GeoPackage on the user's own disk, which can be deleted at any time.

QGIS may have its layer open, and Windows would then not replace the file. So rows are changed in place.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from ..base.cache import CACHE_VARIABLE, cache_folder
from ..base.errors import InputError
from ..base.locks import LOCK_TIMEOUT_S, write_lock
from ..gis.geopackage import clear_extents, to_blob, to_wkb
from ..gis.units import COUNTY_CRS
from ..model.cases import CaseStage, ListedCase, RoundLinks, deadlines_from_json, deadlines_json
from ..ordinance.day_count import DayCount

CASES_LAYER = "cases"
_FORMAT = 6
_CASE_FIELDS = (
    *("permit_number", "project_name", "applicant", "parcel_number", "site_address", "stage", "folder"),
    *("rounds", "due", "problem", "case_id", "town", "reviewer", "waiting_on", "met", "activity", "revision"),
)
_FIELDS = (*_CASE_FIELDS, "stage_label", "next_due", "next_what", "signature")
_SRS_ID = int(COUNTY_CRS.partition(":")[2])
_CREATE_TABLES = """CREATE TABLE IF NOT EXISTS rounds (
    folder TEXT PRIMARY KEY, stamp TEXT, plan TEXT, links TEXT, summary TEXT, site BLOB);
    CREATE TABLE behind (is_so INTEGER PRIMARY KEY);
    CREATE TABLE counting (by_statute INTEGER, holidays TEXT);
    CREATE TABLE permits (file TEXT PRIMARY KEY, stamp TEXT, entry TEXT, permit TEXT, version INTEGER,
        parcel TEXT, site BLOB, summary TEXT);
    CREATE INDEX permits_by_entry ON permits (entry)"""
_DAMAGE_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def index_path(register: Path) -> Path:
    """Where this user keeps the index of that register."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.abspath(register)))).hexdigest()[:12]  # noqa: PTH100
    return cache_folder() / f"register-{_FORMAT}-{name}.gpkg"


class DamagedIndexError(InputError):
    """The index was damaged. It has been removed, so trying again builds a new one."""


class RegisterIndex:
    """An open index. It has a row for each review's folder (a round), and a map layer of cases."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self.execute = database, database.execute

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        """Within the block, no other program's changes are seen part way."""
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._database:
            yield

    def stamps(self) -> dict[str, str]:
        """Each indexed folder's and record's stamp, as `scan_register` gave it when that was read."""
        records = "SELECT file, stamp FROM permits WHERE stamp != ''"
        return dict(self.execute(f"SELECT folder, stamp FROM rounds UNION ALL {records}"))  # nosec B608

    def round_links(self) -> list[RoundLinks]:
        """What ties each round to others."""
        from .serialization import deserialize  # it loads shapely, which a list does not need

        rows = self.execute("SELECT links FROM rounds")
        return [deserialize(RoundLinks, json.loads(links)) for (links,) in rows]

    def get_round(self, folder: str) -> tuple[Any, bytes | None] | None:
        """A folder's serialized round, and its site as WKB. None where it is not indexed."""
        row = self.execute("SELECT summary, site FROM rounds WHERE folder = ?", (folder,)).fetchone()
        return (json.loads(row[0]), row[1]) if row else None

    def put_round(self, stamp: str, links: RoundLinks, summary: Any, site: bytes | None) -> None:
        from .serialization import serialize

        row = (links.folder, stamp, links.plan, json.dumps(serialize(links)), json.dumps(summary), site)
        self.execute("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?)", row)
        self.cases_are_stale = True

    def delete_path(self, path: str) -> None:
        """Forget a review's folder or a permit's record."""
        self.execute("DELETE FROM rounds WHERE folder = ?", (path,))
        self.execute("DELETE FROM permits WHERE file = ?", (path,))
        self.cases_are_stale = True

    @property
    def cases_are_stale(self) -> bool:
        """Whether the cases have yet to follow the rounds, as after a cancel."""
        return bool(self.execute("SELECT count(*) FROM behind").fetchone()[0])

    @cases_are_stale.setter
    def cases_are_stale(self, is_so: bool) -> None:
        self.execute("INSERT OR IGNORE INTO behind VALUES (1)" if is_so else "DELETE FROM behind")

    @property
    def day_count(self) -> DayCount | None:
        """How the office counted days when it last listed the cases."""
        row = self.execute("SELECT by_statute, holidays FROM counting ORDER BY rowid DESC").fetchone()
        return DayCount(bool(row[0]), tuple(map(date.fromisoformat, row[1].split()))) if row else None

    @day_count.setter
    def day_count(self, days: DayCount) -> None:
        self.clear_signatures()
        holidays = " ".join(map(str, days.holidays))
        self.execute("INSERT INTO counting VALUES (?, ?)", (days.by_statute, holidays))

    def signatures(self) -> dict[str, int]:
        """Each case's row id, by the digest of its rounds' stamps."""
        return dict(self.execute("SELECT signature, fid FROM cases"))

    def clear_signatures(self) -> None:
        """Have every case worked out again."""
        self.execute("UPDATE cases SET signature = fid")
        self.cases_are_stale = True

    def delete_case(self, row: int) -> None:
        self.execute("DELETE FROM cases WHERE fid = ?", (row,))

    def put_case(self, signature: str, case: ListedCase, site: bytes | None) -> None:
        next_due = next((due for due in case.due if not due.lapses), None)
        values = (
            *(case.permit_number, case.project_name, case.applicant, case.parcel_number, case.site_address),
            *(case.stage.value, case.folder, json.dumps(case.rounds), deadlines_json(case.due), case.problem),
            *(case.id, case.town, case.reviewer, case.waiting_on),
            *(case.met_json, case.activity_json, case.revision),
            case.stage.label,
            *((next_due.date.isoformat(), next_due.what) if next_due else (None, None)),
            signature,
            site and to_blob(site, _SRS_ID),
        )
        columns, placeholders = ", ".join(_FIELDS), ", ".join("?" * len(values))
        self.execute(f"INSERT INTO cases ({columns}, geom) VALUES ({placeholders})", values)  # nosec B608

    def cases(self, today: date) -> list[ListedCase]:
        rows = self.execute(f"SELECT {', '.join(_CASE_FIELDS)} FROM cases")  # nosec B608
        return [_case_from_row(row, today) for row in rows]

    def case_places(self) -> list[tuple[str, str, bytes | None]]:
        """Each case's folders as JSON, its parcel number, and its site as WKB."""
        rows = self.execute("SELECT rounds, parcel_number, geom FROM cases")
        return [(rounds, parcel, blob and to_wkb(blob)) for rounds, parcel, blob in rows]

    def case_folders(self, folder: str) -> list[str]:
        """The folders of the case that has this one, oldest first. Empty where none has."""
        found = self.execute("SELECT rounds FROM cases WHERE instr(rounds, ?)", (json.dumps(folder),))
        return [name for (rounds,) in found for name in json.loads(rounds)]

    def damaged_folders(self) -> list[str]:
        return [folder for (folder,) in self.execute("SELECT folder FROM rounds WHERE plan = ''")]


def _case_from_row(row: Sequence[Any], today: date) -> ListedCase:
    stage, folder, rounds, due, *rest, revision = row[5:]
    parsed = CaseStage(stage), folder, tuple(json.loads(rounds)), deadlines_from_json(due, today)
    fields: list[Any] = [*row[:5], *parsed, *rest, int(revision)]
    return ListedCase(*fields)


@contextmanager
def open_index(register: Path) -> Iterator[RegisterIndex]:
    """Open the register's index, creating it if there is none."""
    path = index_path(register)
    if not path.is_file():
        try:
            _create_index(path)
        except InputError as refusal:
            remedy = f"To keep the register's index elsewhere, set {CACHE_VARIABLE} to a folder of your own."
            raise InputError(f"{refusal} {remedy}") from refusal
    try:
        with closing(sqlite3.connect(path, LOCK_TIMEOUT_S, isolation_level=None)) as database:
            yield RegisterIndex(database)
    except sqlite3.Error as error:
        message = f"The register's index {path} cannot be used ({error})."
        if error.sqlite_errorname not in _DAMAGE_CODES:
            remedy = f"Try again, or set {CACHE_VARIABLE} to a folder of your own."
            raise InputError(f"{message} {remedy}") from error
        with suppress(OSError):
            path.unlink()
        raise DamagedIndexError(f"{message} Close QGIS and delete that file. It is rebuilt.") from error


def _create_index(path: Path) -> None:
    from ..base.atomic import stage_file
    from ..gis import vectors

    with write_lock(path.parent):
        if path.is_file():
            return
        with stage_file(path) as draft:
            columns = dict.fromkeys(_FIELDS, (str, ()))
            vectors.write_raw(draft, CASES_LAYER, [], columns, "MultiPolygon", COUNTY_CRS)
            with closing(sqlite3.connect(draft)) as database, database:
                database.executescript(_CREATE_TABLES)
                clear_extents(database)
