"""The register's own records of issued permits: one small file each, which is never changed or removed.

A change is a new file with a higher version, so sync clients and colleagues have nothing to conflict over.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from shapely.errors import ShapelyError

from ..base.atomic import unused_path, write_atomically
from ..base.parsing import snake_case
from ..gis.shapes import from_hex
from ..model.parcel_history import PermitRecord
from .register_index import RegisterIndex
from .scanning import PERMITS_FOLDER
from .serialization import deserialize, serialize

_FORMAT = 1
_ABOUT = "Later plans on this ground count this permit's surface. Keep this file when the case is archived."
_MARK = re.compile(r"[0-9a-f]{12}_v\d+")  # what the names of all copies of one record share


class PermitIndex:
    """The records as the index has them. One with no stamp has yet to be written to the register."""

    def __init__(self, index: RegisterIndex) -> None:
        self._execute = index.execute

    def read_file(self, path: str, stamp: str) -> bool:
        """Take in a record's file, and say whether it could be read."""
        if record := _read_record(Path(path)):
            self.put(record, path, stamp)
        else:
            self._execute("INSERT OR REPLACE INTO permits (file, stamp) VALUES (?, ?)", (path, stamp))
        return record is not None

    def put(self, record: PermitRecord, path: str = "", stamp: str = "") -> None:
        names = path or f"{record.entry} {record.version}", stamp, record.entry, record.permit, record.version
        row = (*names, record.parcel_number, bytes.fromhex(record.case.site), json.dumps(serialize(record)))
        self._execute("INSERT OR REPLACE INTO permits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def save(self, register: Path) -> None:
        """Write to the register each record that only the index has."""
        for name, summary in self._execute("SELECT file, summary FROM permits WHERE stamp = ''").fetchall():
            record = deserialize(PermitRecord, json.loads(summary))
            self.put(record, str(_write_record(register, record)), "just written")
            self._execute("DELETE FROM permits WHERE file = ?", (name,))

    def of_entries(self, entries: Iterable[str]) -> dict[str, PermitRecord]:
        """The standing record of each of those entries that has one."""
        query = "SELECT summary FROM permits WHERE entry = ? ORDER BY version DESC, summary LIMIT 1"
        rows = {entry: self._execute(query, (entry,)).fetchone() for entry in entries}
        return {entry: deserialize(PermitRecord, json.loads(row[0])) for entry, row in rows.items() if row}

    def places(self) -> list[tuple[str, str, str, bytes]]:
        """The entry, the permit, the parcel number and any site as WKB, of every record."""
        return self._execute("SELECT entry, permit, parcel, site FROM permits WHERE entry NOTNULL").fetchall()

    def unreadable(self) -> list[str]:
        """The names of the records of which no copy can be read."""
        rows = self._execute("SELECT file, entry ISNULL FROM permits WHERE stamp != ''").fetchall()
        damaged = [Path(file).name for file, is_damaged in rows if is_damaged]
        sound = {
            mark for file, is_damaged in rows if damaged and not is_damaged for mark in _MARK.findall(file)
        }
        return [name for name in damaged if not sound.issuperset(_MARK.findall(name))]


def _write_record(register: Path, record: PermitRecord) -> Path:
    """Save the record, unless a colleague just has. A damaged copy is left as it is."""
    name = snake_case(record.case.permit_number or record.case.title)[:24]
    digest = hashlib.sha256(record.entry.encode()).hexdigest()[:12]
    path = Path(os.path.abspath(register), PERMITS_FOLDER, f"{name}_{digest}_v{record.version}.json")  # noqa: PTH100
    if _read_record(path) != record:
        stored = {"format": _FORMAT, "about": _ABOUT, **serialize(record)}
        write_atomically(path := unused_path(path), json.dumps(stored, indent=1) + "\n")
    return path


def _read_record(path: Path) -> PermitRecord | None:
    """The record in a file, or None where it cannot be read."""
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
        record = deserialize(PermitRecord, stored)
        case = record.case
        for shape in (case.site, case.added, case.removed, case.older_removed, record.kept):
            from_hex(shape)
        return record if stored["format"] <= _FORMAT and case.issued_on else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ShapelyError):
        return None
