"""Which files make up a submission."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from ..base.errors import InputError
from ..base.text import MAX_TOML_BYTES, read_text
from ..model.files import printable_name
from . import limits

Paths = Path | Sequence[Path]

RASTER_SUFFIXES = (".tif", ".tiff", ".vrt", ".asc", ".img", ".dem")
SHAPEFILE_SUFFIXES = (".shp", ".shx", ".dbf", ".prj", ".cpg")
# What each kind of document is, other than a PDF. They are listed and can be opened, but are not read.
OTHER_DOCUMENTS = {
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf"), "Word file"),
    **dict.fromkeys((".xls", ".xlsx", ".xlsm", ".ods"), "Spreadsheet"),
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".heic"), "Picture"),
    **dict.fromkeys((".eml", ".msg"), "E-mail message"),
}
_RASTER_SIDECARS = (".tfw", ".tif.aux.xml", ".tiff.aux.xml")
_SIDECARS = {
    ".shp": SHAPEFILE_SUFFIXES,
    ".tif": _RASTER_SIDECARS,
    ".tiff": _RASTER_SIDECARS,
    ".gpkg": (".gpkg-wal",),
}
_SHEET = re.compile(r"""(?im)^\s*sheet\s*=\s*["'\u201c]?(.*?\.pdf)""")
_UNCHANGED_SECONDS = 3
_SYSTEM_NAMES = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"}
_OUTPUTS = re.compile(
    r"(review|comparison)\..*|report\.html|inputs\.zip|terrain\.tif.*|record\.zip|measured\.json"
    r"|(decisions|earlier|history|letters|exhibits|layouts)/.*"
)


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def suffix_of(name: str) -> str:
    """A file name's suffix, in lower case."""
    return PurePosixPath(name).suffix.lower()


def is_document(name: str) -> bool:
    return suffix_of(name) in (".pdf", *OTHER_DOCUMENTS)


def read_head(path: Path, size: int) -> bytes:
    """A file's first bytes, of which there may be fewer than `size`."""
    with path.open("rb") as file:
        return file.read(size)


def unreadable_shapes_error(where: str) -> InputError:
    return InputError(f"{where} is damaged: some of its shapes cannot be read. Export it again.")


def is_takeoff(name: str) -> bool:
    return name.lower().removesuffix(".txt").endswith("takeoff.toml")


def takeoff_companions(path: Path) -> list[Path]:
    """For a PDF or a takeoff, the takeoffs and the PDFs in its folder that go with it."""
    if not (is_takeoff(path.name) or suffix_of(path.name) == ".pdf"):
        return []
    listed = (name for spellings in _names_in(path.parent).values() for name in spellings)
    names = sorted(name for name in listed if not is_system_file(name))
    pdfs, found = [name for name in names if suffix_of(name) == ".pdf"], []
    for takeoff in filter(is_takeoff, names):
        text = ""
        with suppress(InputError):  # it is refused when it is read for its clicks
            text = read_text(path.with_name(takeoff), MAX_TOML_BYTES)
        sheets = {name.casefold() for name in _SHEET.findall(text)}
        own = [takeoff, *(name for name in pdfs if name.casefold() in sheets)]
        found += own if path.name in own else []
    return [path.with_name(name) for name in dict.fromkeys(found) if name != path.name]


def is_system_file(part: str) -> bool:
    """Whether a file or folder was left by an operating system, an open program or an unfinished write."""
    lower, prefixes = part.lower(), ("._", ".writing-", "~$", ".~lock")
    return lower in _SYSTEM_NAMES or lower.startswith(prefixes) or lower.endswith((".gpkg-shm", ".lock"))


def without_review_outputs(names: Collection[str]) -> list[str]:
    """The names, less the outputs of any review that was written among them."""
    folders = [name.removesuffix("review.json") for name in names if f"/{name}".endswith("/review.json")]
    return [
        name
        for name in names
        if not any(name.startswith(folder) and _OUTPUTS.fullmatch(name, len(folder)) for folder in folders)
    ]


def received_files(paths: Paths) -> Mapping[str, Path]:
    """Every file of a submission by its relative name, in order, with nothing unpacked."""
    given = as_paths(paths)
    found: dict[str, Path] = {}
    try:
        for path in given:
            for name, file in _files_of(path, is_alone=len(given) == 1):
                if found.setdefault(name, file) != file:
                    raise InputError(f"Two of the files are named {name}. Rename one.")
                limits.check_limit(len(found), limits.MAX_FILES, "files", path.name)
    except OSError as error:
        advice = "Check that you may open it."
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. {advice}") from error
    return {name: found[name] for name in without_review_outputs(sorted(found))}


def _files_of(path: Path, is_alone: bool) -> Iterable[tuple[str, Path]]:
    """The files that one given path stands for, by name: a folder's contents, or a file and its sidecars."""
    if path.is_dir():
        keeps_name = not is_alone or path.suffix.lower() == ".gdb"
        return _walk(path, f"{printable_name(path.name)}/" if keeps_name else "", depth=0)
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    suffix = ".shp" if path.suffix.lower() in SHAPEFILE_SUFFIXES else path.suffix.lower()
    wanted = {(path.stem + ending).lower() for ending in _SIDECARS.get(suffix, ())} - {path.name.lower()}
    names = _names_in(path.parent) if wanted else {}
    beside = [path.with_name(name) for lower in wanted for name in names.get(lower, ())]
    beside += takeoff_companions(path)
    for sidecar in beside:
        if not path.is_symlink():
            _refuse_link(sidecar)
    return [(printable_name(file.name), file) for file in (path, *beside) if file.is_file()]


def _names_in(folder: Path) -> Mapping[str, list[str]]:
    """A folder's names by their lower case. Listing an inbox anew for each file in it would be quadratic.

    A folder's time of change is coarse, and some disks do not keep it. So a listing is reused only if the
    folder has been still for a while, and only for a while.
    """
    changed, now = folder.stat().st_mtime, time.time()
    is_still = abs(now - changed) > _UNCHANGED_SECONDS
    listing = _listing if is_still else _listing.__wrapped__
    return listing(folder.absolute(), (changed, now // _UNCHANGED_SECONDS))


@lru_cache(maxsize=4)
def _listing(folder: Path, _version: tuple[float, float]) -> Mapping[str, list[str]]:
    names = defaultdict(list)
    for name in os.listdir(folder):  # noqa: PTH208
        names[name.lower()].append(name)
    return dict(names)


def _walk(folder: Path, prefix: str, depth: int) -> Iterator[tuple[str, Path]]:
    limits.check_limit(depth, limits.MAX_NESTED_FOLDERS, "folders within folders", prefix[:60])
    for path in folder.iterdir():
        if is_system_file(path.name):
            continue
        _refuse_link(path)
        if path.is_dir():
            yield from _walk(path, f"{prefix}{printable_name(path.name)}/", depth + 1)
        elif path.is_file():
            yield prefix + printable_name(path.name), path


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise InputError(f"{path.name} is a link to somewhere else. Put the file itself in the submission.")
