"""A folder for each submission, which no other is ever given."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path, PureWindowsPath

from ...base.atomic import SQLITE_SIDECARS
from ...intake.files import is_system_file
from ...model.review import REVIEW_JSON
from ...store.batch_record import BATCH_FILES, SITES_GPKG
from ...store.folder import try_load_review
from .inbox import InboxItem

_BATCH_FILES = (*BATCH_FILES, *(SITES_GPKG + suffix for suffix in SQLITE_SIDECARS))
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_LONGEST_NAME_BYTES = 200


def assign_folders(
    arrivals: Sequence[InboxItem], out: Path, earlier: Mapping[str, str], own_files: Collection[Path]
) -> dict[str, str]:
    """Give each arrival a folder's name. One that has left the inbox keeps its folder while that exists."""
    present = {arrival.key for arrival in arrivals}
    on_disk = {_name_key(path.name): path for path in out.iterdir()} if out.is_dir() else {}
    given = {key: name for key, name in earlier.items() if key in present or _name_key(name) in on_disk}
    inside = [path.resolve() for path in own_files if path.resolve().is_relative_to(out.resolve())]
    in_use = [name for path in inside for name in path.relative_to(out.resolve()).parts[:1]]
    taken = {_name_key(name) for name in (*_BATCH_FILES, *in_use, *given.values())}

    def claim(arrival: InboxItem, name: str) -> bool:
        existing = on_disk.get(_name_key(name))
        if _name_key(name) in taken or (existing and not _is_free_for(arrival, existing)):
            return False
        given[arrival.key] = existing.name if existing else name
        taken.add(_name_key(name))
        return True

    # Plain names go first, so that a second "oak" never takes the name of a real "oak (2)".
    for arrival in arrivals:
        if arrival.key not in given:
            claim(arrival, _safe_name(arrival.name))
    for arrival in arrivals:
        numbers = count(2)
        while arrival.key not in given:
            claim(arrival, f"{_safe_name(arrival.name)} ({next(numbers)})")
    return given


def _name_key(name: str) -> str:
    """A key under which names that Windows or macOS would take for one are equal."""
    return unicodedata.normalize("NFC", name).casefold()


def _safe_name(name: str) -> str:
    """A name that every system can give a folder."""
    plain = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    plain = plain.strip(" .") or "submission"
    return f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain


def _is_free_for(arrival: InboxItem, folder: Path) -> bool:
    """Whether a folder that the record does not list is empty, or holds a review of these files."""
    if not folder.is_dir():
        return False
    if not (folder / REVIEW_JSON).exists():
        return all(is_system_file(path.name) for path in folder.iterdir())
    review = try_load_review(folder)
    read_from = {PureWindowsPath(path).name for path in review.settings.submission} if review else set()
    return any(path.name in read_from for path in arrival.paths)
