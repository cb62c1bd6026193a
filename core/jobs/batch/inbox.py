"""What an inbox holds, and the folder that each submission is given.

Each folder, zip or multi-layer file is a submission; loose layers go together.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PureWindowsPath

from ...base.atomic import SQLITE_SIDECARS
from ...base.errors import InputError
from ...base.formatting import format_list
from ...intake.files import (
    RASTER_SUFFIXES,
    SHAPEFILE_SUFFIXES,
    is_system_file,
    is_takeoff,
    takeoff_companions,
)
from ...intake.formats.landxml import is_landxml
from ...intake.submission import open_submission
from ...model.files import printable_name
from ...model.notes import Note
from ...model.review import REVIEW_JSON
from ...store.batch_record import BATCH_FILES, SITES_GPKG, read_batch_record
from ...store.folder import try_load_review
from .loose_files import FileGroup, NameKey, OfficeNames, group_loose_files, name_key

_MULTILAYER_SUFFIXES = (".gpkg", ".geojson", ".json", ".kml", ".kmz", ".dxf")
_LAYER_SUFFIXES = (*SHAPEFILE_SUFFIXES, *RASTER_SUFFIXES, *_MULTILAYER_SUFFIXES)
_LOOSE_PREFIX = "loose/"  # starts the key of a group of files, as no file's name can
_ARCHIVES = (".zip", ".shz")
_SIDECAR = re.compile(r"(?i)\.(sbn|sbx|qix|qpj|qmd|qml|tfw|ovr|gpkg-wal|(shp|aux)\.xml)$")
_FACTS = re.compile(r"(?i)[ _.-]*(application)?\.toml(\.txt)?$")
_MODEL = re.compile(r"(?i)[ _.-]*(ponds?|pond[ _.-]model|soil[ _.-]loss)\.toml(\.txt)?$")
_PAPERWORK = (".txt", ".md", ".log", ".csv", ".xlsx", ".xls", ".ods", ".doc", ".docx", ".eml", ".msg", ".qgz")
_BATCH_FILES = (*BATCH_FILES, *(SITES_GPKG + suffix for suffix in SQLITE_SIDECARS))
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True)
class InboxItem:
    """One submission, as it lies in the inbox."""

    key: str  # the same from run to run, and no other arrival's
    name: str
    paths: tuple[Path, ...]
    remarks: tuple[Note, ...] = ()

    def with_remark(self, text: str, prominent: bool = True) -> "InboxItem":
        return replace(self, remarks=(*self.remarks, Note(text, prominent)))


def read_inbox(
    inbox: Path, out: Path, own_files: Collection[Path], office_names: OfficeNames
) -> tuple[list[InboxItem], list[Note]]:
    """The submissions in order of name, and notes on what else lies there. `own_files` are the office's."""
    try:
        entries, notes = _list_inbox(inbox.resolve(), out.resolve(), {path.resolve() for path in own_files})
    except OSError as error:
        cause = f"Cannot read the folder {inbox}: {error.strerror}."
        raise InputError(f"{cause} Name a folder of submissions.") from error
    whole = [path for path in entries if path.is_dir() or path.suffix.lower() in _ARCHIVES]
    takeoffs = (path for path in entries if path.is_file() and is_takeoff(path.name))
    taken_off = {path: takeoff_companions(path) for path in takeoffs}
    whole += dict.fromkeys(sheets[0] for sheets in taken_off.values() if sheets)
    with_them = {path for takeoff, sheets in taken_off.items() if sheets for path in (takeoff, *sheets)}
    files = sorted(set(entries) - set(whole) - with_them)
    layers = [path for path in files if path.suffix.lower() in _LAYER_SUFFIXES]
    stems = {path.stem.lower() for path in (*whole, *layers)}
    layers += [path for path in files if path.stem.lower() not in stems and _is_landxml(path)]
    names = {name_key(_single_arrival(path).name) for path in whole}
    grouped, fragments = _group_files(_without_sidecars(layers), names, office_names, inbox.resolve().name)
    arrivals = _warn_of_strays([*map(_single_arrival, whole), *grouped], fragments)
    others = [path for path in sorted(set(files) - set(layers)) if not _SIDECAR.search(path.name)]
    arrivals, paperwork = _attach_other_files(arrivals, others)
    if paperwork:
        notes.append(Note(f"Not read, as part of no submission: {_list_names(paperwork)}.", prominent=True))
    return sorted(arrivals, key=_sort_key), notes


def _list_names(paths: Iterable[Path]) -> str:
    return format_list(printable_name(path.name) for path in paths)


def _is_landxml(path: Path) -> bool:
    try:
        return path.suffix.lower() in (".xml", ".landxml") and is_landxml(path)
    except OSError:
        return False


def _sort_key(arrival: InboxItem) -> tuple[list[str], bool, str]:
    """A sort key: lot-9 comes before lot-10, and a zip before loose files of the same name."""
    words = [word.zfill(12) if word.isdigit() else word for word in name_key(arrival.name)]
    return words, arrival.key.startswith(_LOOSE_PREFIX), arrival.key


def _list_inbox(inbox: Path, out: Path, own_files: Collection[Path]) -> tuple[list[Path], list[Note]]:
    """What lies in the inbox, less the office's own files and any batch's output, and a note of those."""
    if out == inbox:
        raise InputError(f"{out} is the inbox itself, which is never changed. Choose another output folder.")
    own_shapefiles = {path.with_suffix("") for path in own_files if path.suffix.lower() == ".shp"}
    entries, left_out = [], []
    for path in sorted(inbox.iterdir()):
        real = path.resolve()
        if is_system_file(path.name) or real in own_files:
            continue
        if path.suffix.lower() in SHAPEFILE_SUFFIXES and real.with_suffix("") in own_shapefiles:
            continue
        if out.is_relative_to(real):
            if path.exists() and not _holds_only_batches(path):
                raise InputError(
                    f"The output folder {out} would change the submission {path.name}. Choose a new folder."
                )
        elif path.is_dir() and (path.name.startswith(".") or read_batch_record(path)):
            left_out.append(printable_name(path.name))
        else:
            entries.append(path)
    text = f"Left out, as a hidden folder or another batch's output: {format_list(left_out)}."
    return entries, [Note(text)] if left_out else []


def _holds_only_batches(folder: Path) -> bool:
    return folder.is_dir() and (
        read_batch_record(folder) is not None
        or all(_holds_only_batches(path) for path in folder.iterdir() if not is_system_file(path.name))
    )


def _single_arrival(path: Path) -> InboxItem:
    name = path.name if path.is_dir() and path.suffix.lower() != ".gdb" else path.stem
    return InboxItem(printable_name(path.name), printable_name(name), (path,))


def _without_sidecars(files: Iterable[Path]) -> list[Path]:
    """One file for each shapefile. Where the .shp is missing another stands in, so that the loss is seen."""
    stand_ins: dict[str, Path] = {}
    others = []
    for path in files:
        if path.suffix.lower() in SHAPEFILE_SUFFIXES[1:]:
            stand_ins.setdefault(path.stem.lower(), path)
        else:
            others.append(path)
    shown = {path.stem.lower() for path in others if path.suffix.lower() in (".shp", *RASTER_SUFFIXES)}
    return others + [path for stem, path in stand_ins.items() if stem not in shown]


def _group_files(
    files: Sequence[Path], others: Collection[NameKey], office_names: OfficeNames, inbox_name: str
) -> tuple[list[InboxItem], dict[NameKey, InboxItem]]:
    """The submissions that files make up, and those of them that are loose layers short of a whole plan."""

    def by_project(paths: Iterable[Path]) -> list[tuple[FileGroup, list[Path]]]:
        by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            by_stem[path.stem].append(path)
        found = group_loose_files(by_stem, office_names)
        return [(project, [path for stem in project.stems for path in by_stem[stem]]) for project in found]

    def has_other_layers(project: FileGroup, paths: Sequence[Path]) -> bool:
        return len(paths) > 1 or (project.key in others and project.key != name_key(paths[0].stem))

    # Only a file that may be a layer of something else needs opening.
    whole = {
        path
        for project, paths in by_project(files)
        for path in paths
        if path.suffix.lower() in _MULTILAYER_SUFFIXES
        and (not has_other_layers(project, paths) or _holds_many_layers(path))
    }
    arrivals, fragments = [_single_arrival(path) for path in sorted(whole)], {}
    for project, paths in by_project(path for path in files if path not in whole):
        name = printable_name(project.name or inbox_name)
        arrivals.append(InboxItem(_LOOSE_PREFIX + "_".join(project.key), name, tuple(paths)))
        if not project.is_complete:
            fragments[project.key] = arrivals[-1]
    return arrivals, fragments


def _holds_many_layers(path: Path) -> bool:
    """Whether a file has several layers.

    One that cannot be read stays with its project, which is then refused, not reviewed without it.
    """
    try:
        with open_submission(path) as submission:
            return len(submission.layers) > 1
    except Exception:  # noqa: BLE001
        return False


def _warn_of_strays(arrivals: Sequence[InboxItem], fragments: Mapping[NameKey, InboxItem]) -> list[InboxItem]:
    """Warn each submission of any layer that is named after it but was not read with it."""
    strays: dict[NameKey, list[Path]] = defaultdict(list)
    names = {name_key(arrival.name) for arrival in arrivals}
    incomplete = {arrival.key for arrival in fragments.values()}
    for key, stray in fragments.items():
        for length in range(1, len(key) + 1):
            if key[:length] in names:
                strays[key[:length]] += stray.paths
    warned = []
    for arrival in arrivals:
        if arrival.key not in incomplete and (near := strays.get(name_key(arrival.name))):
            cause = f"Named like it, but not read with it: {_list_names(near)}."
            arrival = arrival.with_remark(f"{cause} If they belong together, put them in one folder.")
        warned.append(arrival)
    return warned


def _attach_other_files(
    arrivals: Sequence[InboxItem], others: Iterable[Path]
) -> tuple[list[InboxItem], list[Path]]:
    """Give facts and drawings to the submission that they are named after, and return the files left over.

    A lone drawing is a submission itself.
    """
    by_key = {arrival.key: arrival for arrival in arrivals}
    named: dict[NameKey, list[str]] = defaultdict(list)
    for arrival in arrivals:
        named[() if arrival.key == _LOOSE_PREFIX else name_key(arrival.name)].append(arrival.key)
    paperwork = []
    for path in others:
        if _FACTS.search(path.name):
            owners = named.get(name_key(_FACTS.sub("", path.name)), [])
            owners = owners or named.get(name_key(_MODEL.sub("", path.name)), [])
            if len(owners) == 1:
                by_key[owners[0]] = replace(by_key[owners[0]], paths=(*by_key[owners[0]].paths, path))
            else:
                paperwork.append(path)
        elif owners := named.get(name_key(path.stem), []):
            for owner in owners:
                text = f"{printable_name(path.name)} lies beside it, and was not read."
                by_key[owner] = by_key[owner].with_remark(text, prominent=False)
        elif path.suffix.lower() in _PAPERWORK or path.name.startswith("."):
            paperwork.append(path)
        else:
            by_key[printable_name(path.name)] = _single_arrival(path)
    return list(by_key.values()), paperwork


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
