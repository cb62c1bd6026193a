"""Unpacking zips and portfolios. Entries are written under numbers, so no name inside one becomes a path."""

import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from ...base.errors import InputError
from ...base.progress import Progress
from .. import limits
from ..files import is_document, is_system_file, suffix_of, without_review_outputs
from .deflate64 import inflate

ZIP_SUFFIXES = (".zip", ".kmz", ".shz")
_DEFLATE64 = 9
_ENCRYPTED = 0x1
_CHUNK_BYTES = 1 << 20
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, ValueError, OSError)


@dataclass
class Unpacker:
    """Gathers a submission's files by name, with each zip or portfolio replaced by what it holds."""

    scratch: Path
    is_wanted: Callable[[str], bool]
    progress: Progress
    files: dict[str, Path] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # why a document could not be unpacked
    _entries: int = 0
    _files_written: int = 0
    _bytes: int = 0
    _deflate64_bytes: int = 0

    def add(self, files: Mapping[str, Path], depth: int = 0) -> None:
        """Collect the wanted files, unpacking any zips among them. `depth` counts the zips around them."""
        for name, path in files.items():
            if suffix_of(name) in ZIP_SUFFIXES:
                limits.check_limit(depth + 1, limits.MAX_NESTED_ZIPS, "zips within zips", name)
                self.add(self._unpack(name, path), depth + 1)
            elif self.is_wanted(name):
                self.files[name] = path
                if suffix_of(name) == ".pdf" and depth < limits.MAX_NESTED_ZIPS:
                    self.add(self._detach(name, path), depth + 1)
            else:
                self.skipped.append(name)

    def _detach(self, name: str, path: Path) -> dict[str, Path]:
        """Write out a PDF's attachments. A portfolio's cover gives way to them."""
        from .portfolios import attachments, is_only_a_cover

        detached: dict[str, Path] = {}
        for own, read in islice(attachments(name, path), max(limits.MAX_FILES - self._files_written, 0)):
            self.progress.step(0, f"Unpacking {name}")
            inner = f"{name}/{len(detached) + 1}/{own}" if f"{name}/{own}" in detached else f"{name}/{own}"
            try:
                self._count_bytes(len(content := read()), inner)
                detached[inner] = self._new_file()
                detached[inner].write_bytes(content)
            except InputError as refusal:
                self.problems[inner] = str(refusal)
        if detached and is_only_a_cover(name, path):
            del self.files[name]
        return detached

    def _new_file(self) -> Path:
        self._files_written += 1
        return self.scratch / f"unpacked-{self._files_written}"

    def _count_bytes(self, size: int, name: str) -> None:
        limits.check_limit(self._bytes + size, limits.MAX_UNPACKED_BYTES, "unpacked bytes", name)
        self._bytes += size

    def _unpack(self, name: str, path: Path) -> dict[str, Path]:
        try:
            with zipfile.ZipFile(path) as archive:
                self._entries += len(archive.infolist())
                limits.check_limit(self._entries, limits.MAX_FILES, "files", name)
                entries = self._wanted_entries(name, archive)
                unpacked = {}
                for inner, entry in entries.items():
                    try:
                        if is_document(inner):
                            self._check_entry(inner, entry)
                        unpacked[inner] = self._extract(inner, archive, entry, path)
                    except (InputError, NotImplementedError, *_DAMAGE_ERRORS) as error:
                        if not is_document(inner):
                            raise
                        damaged = f"{inner} cannot be unpacked ({error}). Ask for it to be sent again."
                        self.problems[inner] = str(error) if isinstance(error, InputError) else damaged
                return unpacked
        except NotImplementedError as error:
            advice = "Zip it again as an ordinary zip."
            raise InputError(f"{name} is compressed in an unusual way. {advice}") from error
        except _DAMAGE_ERRORS as error:
            fault = f"is incomplete or damaged, or is not a zip ({error})"
            raise InputError(f"{name} {fault}. Ask for it to be sent again.") from error

    def _wanted_entries(self, name: str, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
        entries: dict[str, zipfile.ZipInfo] = {}
        for entry in archive.infolist():
            path = entry.filename.replace("\\", "/")
            parts = [part for part in path.split("/") if part not in ("", ".")]
            if ".." in parts:
                raise InputError(f"{name} holds a path that leads outside it: {path}. Zip the files again.")
            if path.endswith("/") or not parts or any(map(is_system_file, parts)):
                continue
            if entries.setdefault("/".join([name, *parts]), entry).CRC != entry.CRC:
                raise InputError(f"{name} holds two different files named {path}. Zip only the current one.")
        chosen = {}
        for inner in without_review_outputs(sorted(entries)):
            if suffix_of(inner) in ZIP_SUFFIXES or self.is_wanted(inner):
                if not is_document(inner):
                    self._check_entry(name, entries[inner])
                chosen[inner] = entries[inner]
            else:
                self.skipped.append(inner)
        return chosen

    def _check_entry(self, name: str, entry: zipfile.ZipInfo) -> None:
        """Refuse an entry that is encrypted or too large. No more than its stated size is ever read."""
        if entry.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} is locked with a password. Zip it again without one.")
        self._count_bytes(entry.file_size, name)
        if entry.compress_type == _DEFLATE64:
            self._deflate64_bytes += max(entry.file_size, entry.compress_size)
            if self._deflate64_bytes > limits.MAX_DEFLATE64_BYTES:
                raise InputError(
                    f"{name} holds more than the limit of {limits.MAX_DEFLATE64_BYTES:,} bytes "
                    "compressed as Deflate64. Unzip it and review the folder."
                )

    def _extract(self, name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, source: Path) -> Path:
        report = partial(self.progress.step, 0, f"Unpacking {name}")
        target = self._new_file()
        with target.open("xb") as out:
            if entry.compress_type == _DEFLATE64:
                out.write(_deflate64_content(source, entry, report))
                return target
            with archive.open(entry) as packed:
                while chunk := packed.read(_CHUNK_BYTES):
                    report()
                    out.write(chunk)
        return target


def _deflate64_content(source: Path, entry: zipfile.ZipInfo, report: Callable[[], None]) -> bytes:
    with source.open("rb") as file:
        file.seek(entry.header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)  # past the name and the extra field
        content = inflate(file.read(entry.compress_size), entry.file_size, report)
    if zlib.crc32(content) != entry.CRC:
        raise ValueError(f"bad checksum for {entry.filename}")
    return content
