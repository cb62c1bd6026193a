"""Unpacking zips and portfolios. Entries are written under numbers, so no name inside one becomes a path.

Windows and 7-Zip write Deflate64, which Python's zipfile cannot read. It is RFC 1951 with a 64 KB window: two
more distance codes, and 16 extra bits on the last length code.
"""

import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

from ...base.errors import InputError
from ...base.progress import Progress
from .. import limits
from ..files import is_document, is_system_file, suffix_of, without_review_outputs

ZIP_SUFFIXES = (".zip", ".kmz", ".shz")
_DEFLATE64 = 9
_ENCRYPTED = 0x1
_CHUNK_BYTES = 1 << 20
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, ValueError, OSError)
_Code = tuple[list[tuple[int, int] | None], int]  # (symbol, bits used) by the next bits; the longest code
_END_OF_BLOCK = 256
_CODE_LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
# How many extra bits each code takes, and the least value that it stands for.
_LENGTH_BITS = [*(max(0, code // 4 - 1) for code in range(28)), 16]
_DISTANCE_BITS = [max(0, code // 2 - 1) for code in range(32)]
_LENGTHS = [*accumulate((1 << bits for bits in _LENGTH_BITS[:27]), initial=3), 3]
_DISTANCES = list(accumulate((1 << bits for bits in _DISTANCE_BITS[:-1]), initial=1))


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
                unpacked = {}
                for inner, entry in self._wanted_entries(name, archive).items():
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


class _BitReader:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def peek(self, count: int) -> int:
        start = self.position >> 3
        if start >= len(self.data) and count:
            raise ValueError("the data stops short")
        bits = int.from_bytes(self.data[start : start + 4], "little") >> (self.position & 7)
        return bits & ((1 << count) - 1)

    def take(self, count: int) -> int:
        value = self.peek(count)
        self.position += count
        return value

    def symbol(self, code: _Code) -> int:
        entry = code[0][self.peek(code[1])]
        if entry is None:
            raise ValueError("an unknown code")
        self.position += entry[1]
        return entry[0]


def _huffman(lengths: Sequence[int]) -> _Code:
    longest = max(lengths)
    table: list[tuple[int, int] | None] = [None] * (1 << longest)
    code = previous = 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        code <<= length - previous
        first = int(f"{code:0{length}b}"[::-1], 2)
        table[first :: 1 << length] = [(symbol, length)] * (1 << (longest - length))
        code, previous = code + 1, length
    return table, longest


def _block_codes(bits: _BitReader) -> tuple[_Code, _Code]:
    """Read a dynamic block's Huffman codes for literals and for distances."""
    literals, distances, given = bits.take(5) + 257, bits.take(5) + 1, bits.take(4) + 4
    by_symbol = {symbol: bits.take(3) for symbol in _CODE_LENGTH_ORDER[:given]}
    code = _huffman([by_symbol.get(symbol, 0) for symbol in range(19)])
    lengths: list[int] = []
    while len(lengths) < literals + distances:
        symbol = bits.symbol(code)
        if symbol < 16:
            lengths.append(symbol)
        elif symbol == 16:
            lengths += [lengths[-1]] * (3 + bits.take(2))
        else:
            lengths += [0] * (3 + bits.take(3) if symbol == 17 else 11 + bits.take(7))
    return _huffman(lengths[:literals]), _huffman(lengths[literals:])


def _inflate_block(bits: _BitReader, literals: _Code, distances: _Code, out: bytearray, size: int) -> None:
    while len(out) <= size and (symbol := bits.symbol(literals)) != _END_OF_BLOCK:
        if symbol < _END_OF_BLOCK:
            out.append(symbol)
            continue
        length = _LENGTHS[symbol - 257] + bits.take(_LENGTH_BITS[symbol - 257])
        code = bits.symbol(distances)
        distance = _DISTANCES[code] + bits.take(_DISTANCE_BITS[code])
        if distance > len(out):
            raise ValueError("a reference to before the start")
        start = len(out) - distance
        out += (out[start : start + length] * (length // distance + 1))[:length]


def inflate(data: bytes, size: int, between_blocks: Callable[[], None] = lambda: None) -> bytes:
    """The `size` bytes that `data` holds. Raises ValueError where it holds anything else."""
    bits, out, is_last = _BitReader(data), bytearray(), 0
    try:
        while not is_last and len(out) <= size:
            between_blocks()
            is_last, kind = bits.take(1), bits.take(2)
            if kind == 0:
                start = (bits.position + 7) // 8 + 4
                end = start + int.from_bytes(data[start - 4 : start - 2], "little")
                out += data[start:end]
                bits.position = 8 * end
            elif kind == 1:
                fixed = _huffman([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8)
                _inflate_block(bits, fixed, _huffman([5] * 32), out, size)
            elif kind == 2:
                _inflate_block(bits, *_block_codes(bits), out, size)
            else:
                raise ValueError("an unknown kind of block")
    except IndexError as error:
        raise ValueError("an unknown code") from error
    if len(out) != size:
        raise ValueError("the wrong size")
    return bytes(out)
