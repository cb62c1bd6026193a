"""The copy of its inputs that a review keeps, so that it can be made again whatever becomes of them."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from ..base.errors import InputError

SUBMISSION_FOLDER = "submission"
_OFFICIAL_TEXT = "official_text"
MAX_UNPACKED_BYTES = 8 * 2**30
REVIEW_AGAIN = "Review the submission again into this folder; its decisions are kept."


def write_inputs(path: Path, received: Mapping[str, Path], official_text: Path | None) -> None:
    """Zip the submission's files, by their names, and the official text if there is one."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for name, file in received.items():
            archive.write(file, f"{SUBMISSION_FOLDER}/{name}")
        if official_text:
            archive.write(official_text, f"{_OFFICIAL_TEXT}/{official_text.name}")


def unpack_zip(path: Path, scratch: Path, remedy: str, only: str = "") -> None:
    """Unpack one of our own zips. Python keeps every member inside `scratch`, and to its declared size."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path.name} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB. {remedy}")
            names = [name for name in archive.namelist() if f"{only}/".startswith(f"{name}/")]
            archive.extractall(scratch, names or None)
    except (OSError, EOFError, RuntimeError, BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot open {path} ({error}). {remedy}") from error


def unpack_inputs(
    path: Path, scratch: Path, given: Sequence[str], only: str = ""
) -> tuple[tuple[Path, ...], Path | None]:
    """Unpack inputs.zip, or the file in it that is or holds the document `only`.

    Returns the submission, named as it was first given, and any official text.
    """
    unpack_zip(path, scratch, REVIEW_AGAIN, f"{SUBMISSION_FOLDER}/{only}")
    files = tuple(scratch / SUBMISSION_FOLDER / PureWindowsPath(name).name for name in given)
    submission = files if all(file.is_file() for file in files) else (scratch / SUBMISSION_FOLDER,)
    return submission, next((scratch / _OFFICIAL_TEXT).glob("*"), None)


def unpack_official_text(path: Path, scratch: Path) -> Path | None:
    """Unpack only the official text, if there is one, since the submission may be large."""
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith(f"{_OFFICIAL_TEXT}/"):
                return Path(archive.extract(name, scratch))
    return None
