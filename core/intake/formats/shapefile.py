"""Shapefiles. Their parts are checked against each other, as GDAL reads a damaged set without complaint."""

import struct
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import shapely

from ...base.arrays import GeometryArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.text import detect_text, read_text
from ...gis import vectors
from ...model.notes import Note
from .. import limits
from ..files import read_head
from ..layers.source import Records, SourceLayer, field_rows
from .domains import apply_domains, shapefile_domains

_SIGNATURE = b"\0\0\x27\x0a"
_HEADER_BYTES = 100
_POLYGON_TYPES = (5, 15, 25)
_EXPORT_AGAIN = "Export the layer again and send all of its files."
_Index = list[tuple[int, int]]  # each record's offset and length, in bytes


def shapefile_layer(name: str, parts: Mapping[str, Path], scratch: Path) -> SourceLayer:
    """List a shapefile as a layer. `parts` holds the set's files by their lower-case endings."""
    if ".shx" in parts:
        features = max(0, parts[".shx"].stat().st_size - _HEADER_BYTES) // 8
    else:
        content = read_head(parts[".shp"], limits.MAX_VERTICES * limits.WIDEST_VERTEX_BYTES)
        features = len(_build_index(content))
    return SourceLayer(PurePosixPath(name).stem, name, features, partial(_read, name, parts, scratch))


def _read(name: str, parts: Mapping[str, Path], scratch: Path) -> Records:
    limits.check_vertices(parts[".shp"].stat().st_size / limits.WIDEST_VERTEX_BYTES, name)
    content = parts[".shp"].read_bytes()
    index, notes = _checked_index(name, content, parts.get(".shx"))
    limits.check_features(len(index), name)
    copy = Path(tempfile.mkdtemp(dir=scratch)) / "layer.shp"
    copy.write_bytes(content)
    words = np.array(index, int).reshape(-1, 2) // 2
    header = content[:24] + struct.pack(">i", 50 + 4 * len(index)) + content[28:_HEADER_BYTES]
    copy.with_suffix(".shx").write_bytes(header + words.astype(">i4").tobytes())
    if ".dbf" in parts:
        limits.check_size(parts[".dbf"], limits.MAX_UNPACKED_BYTES, name)
        table = parts[".dbf"].read_bytes()
        live_rows = _undeleted_rows(name, table, len(index))
        if len(live_rows) < len(index):
            deleted = format_count(len(index) - len(live_rows), "row")
            notes.append(Note(f"{name}: {deleted} marked as deleted in the .dbf left out.", prominent=True))
        index = [index[row] for row in live_rows]
        copy.with_suffix(".dbf").write_bytes(table)
        encoding = detect_text(table[int.from_bytes(table[8:10], "little") :], f"The .dbf of {name}").encoding
        copy.with_suffix(".cpg").write_text(encoding.upper().replace("_", "-"))  # as GDAL spells it
    else:
        notes.append(Note(f"{name} came without its .dbf, so its fields are missing.", prominent=True))
    try:
        layer = vectors.read_raw(copy)
    except vectors.read_errors() as error:
        raise InputError(f"{name} is damaged and cannot be read. {_EXPORT_AGAIN}") from error
    blanks = (record for shape, record in zip(layer.shapes, index, strict=True) if shape is None)
    if len(layer.shapes) != len(index) or any(_has_shape(content, *record) for record in blanks):
        raise InputError(f"{name} is damaged: some of its shapes cannot be read. {_EXPORT_AGAIN}")
    notes += _winding_notes(name, content, index, layer.shapes)
    crs = read_text(parts[".prj"]).strip() if ".prj" in parts else None
    records = Records(layer.shapes, field_rows(layer), crs or None, notes=tuple(notes))
    return apply_domains(records, shapefile_domains(records), name)


def _build_index(content: bytes) -> _Index:
    """An index built from the .shp alone, record by record."""
    index: _Index = []
    offset = _HEADER_BYTES
    while offset + 12 <= len(content) and len(index) <= limits.MAX_FEATURES:
        length = 2 * struct.unpack_from(">I", content, offset + 4)[0]
        if length < 4:
            break
        index.append((offset, length))
        offset += 8 + length
    return index


def _checked_index(name: str, content: bytes, shx: Path | None) -> tuple[_Index, list[Note]]:
    """The index in the .shx, or a rebuilt one with a note if that is missing or does not match."""
    if content[:4] != _SIGNATURE[: len(content)]:
        raise InputError(f"{name} is not a shapefile, whatever its name says. {_EXPORT_AGAIN}")
    stated = 2 * int.from_bytes(content[24:28], "big")
    if len(content) < (whole := max(stated, _HEADER_BYTES)):
        raise InputError(f"{name} is truncated: it has {len(content):,} of {whole:,} bytes. {_EXPORT_AGAIN}")
    rebuilt = _build_index(content)
    if shx is not None:
        # An editor may leave dead records behind, which only the .shx tells from live ones.
        entries = read_head(shx, _HEADER_BYTES + 8 * (limits.MAX_FEATURES + 1))[_HEADER_BYTES:]
        words = struct.iter_unpack(">II", entries[: len(entries) // 8 * 8])
        index = [(2 * at, 2 * size) for at, size in words]
        if index == rebuilt or (index and _index_matches(index, content, stated)):
            return index, []
    limits.check_features(len(rebuilt), name)
    end = sum(rebuilt[-1]) + 8 if rebuilt else _HEADER_BYTES
    if not stated <= end <= len(content):
        raise InputError(f"{name} is truncated or damaged: its records do not fill the file. {_EXPORT_AGAIN}")
    fault = "was missing" if shx is None else "did not match"
    return rebuilt, [Note(f"The .shx of {name} {fault}, so it was rebuilt in a copy.")]


def _index_matches(index: _Index, content: bytes, stated: int) -> bool:
    agree = (2 * int.from_bytes(content[at + 4 : at + 8], "big") == length for at, length in index)
    return max(offset + 8 + length for offset, length in index) == stated and all(agree)


def _has_shape(content: bytes, offset: int, length: int) -> bool:
    has_type = any(content[offset + 8 : offset + 12])
    return has_type and (length < 44 or any(content[offset + 48 : offset + 52]))


def _undeleted_rows(name: str, table: bytes, shapes: int) -> list[int]:
    """The .dbf's rows that are not marked as deleted. A .dbf that does not match the shapes is refused."""
    rows, start, width = struct.unpack_from("<IHH", table.ljust(12, b"\0"), 4)
    if len(table) < max(32, start + rows * width) or not width:
        raise InputError(f"The .dbf of {name} is truncated. {_EXPORT_AGAIN}")
    if rows != shapes:
        counts = f"{format_count(shapes, 'shape')} but its .dbf has {format_count(rows, 'row')}"
        raise InputError(f"{name} has {counts}, so they come from different exports. {_EXPORT_AGAIN}")
    return [row for row in range(rows) if table[start + row * width] != ord("*")]


def _winding_notes(name: str, content: bytes, index: _Index, shapes: GeometryArray) -> list[Note]:
    """Say where the rings' directions would give another area than their nesting did."""
    rewound = 0
    for (offset, length), shape in zip(index, shapes, strict=True):
        if shape is None or length < 44 or content[offset + 8] not in _POLYGON_TYPES:
            continue
        rings, count = struct.unpack_from("<ii", content, offset + 44)
        if rings > 1 and 44 + 4 * rings + 16 * count <= length:
            starts = np.frombuffer(content, "<i4", rings, offset + 52)
            points = np.frombuffer(content, "<f8", 2 * count, offset + 52 + 4 * rings).reshape(-1, 2)
            runs = np.split(points - points[0], starts[1:])
            clockwise_area = sum((run[1:, 0] @ run[:-1, 1] - run[:-1, 0] @ run[1:, 1]) / 2 for run in runs)
            rewound += not np.isclose(abs(clockwise_area), shapely.area(shape), rtol=1e-6, atol=0)
    text = f"{name}: {format_count(rewound, 'shape')} had rings wound the wrong way."
    return [Note(f"{text} A ring inside another is a hole.", prominent=True)] if rewound else []
