"""DXF drawings, one layer for each CAD layer.

They are parsed here because GDAL drops some entities unseen, counts frozen layers, and would expand
every block and arc in a drawing to read one layer of it.
"""

import math
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ...base.errors import InputError
from ...base.progress import Progress
from ...base.wording import counted
from ...model.notes import Note
from .. import limits
from ..source import Records, SourceLayer, listed, shape_array
from .dxf_curves import TRACEABLE, Points, Traced, Tracer, plane_of, point, transformed
from .dxf_tags import Record, records_of, unescaped

_UNITS = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 10: "yd", 21: "ft"}  # by $INSUNITS
_FROZEN, _EXTERNAL = 1, 4
_BY_BLOCK = "0"  # in a block, this layer stands for the layer of the insert
_ANNOTATION = re.compile(
    "M?TEXT|RTEXT|ARCALIGNEDTEXT|ATTRIB|ATTDEF|SEQEND|POINT|.*DIMENSION|.*LEADER|TOLERANCE|VIEWPORT|IMAGE|WIPEOUT"
    "|.*UNDERLAY|OLE2?FRAME|RAY|XLINE|SHAPE|LIGHT|.*TABLE|.*LABEL.*|.*_POINT|.*MARKER"
)
_UNSEEN = re.compile(r"(?m)^[ \t]*(60|67)[ \t]*\n[ \t]*1[ \t]*$")
_MALFORMED = (ValueError, LookupError, ArithmeticError, struct.error)


@dataclass
class _Block:
    origin: Points = field(default_factory=lambda: np.zeros(2))
    entities: list[Record] = field(default_factory=list)
    inserts: list[Record] = field(default_factory=list)
    is_external: bool = False
    counts: Counter[str] | None = None  # shapes by layer, with those of inner blocks


@dataclass
class _Drawing:
    """Layers and blocks are keyed in lower case, since CAD ignores case."""

    file: str
    units: str | None = None
    model: _Block = field(default_factory=_Block)
    blocks: dict[str, _Block] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    frozen: set[str] = field(default_factory=set)
    switched_off: set[str] = field(default_factory=set)
    unseen: Counter[str] = field(default_factory=Counter)  # in paper space or invisible, by layer
    not_included: set[str] = field(default_factory=set)


def dxf_layers(name: str, path: Path, progress: Progress) -> tuple[list[SourceLayer], list[Note]]:
    limits.check_limit(path.stat().st_size, limits.MOST_TEXT_LAYER_BYTES, "bytes", name)
    content = path.read_bytes()
    if re.match(rb"AC10\d\d", content):
        raise InputError(f"{name} is a DWG under another name. In the CAD program, save the drawing as DXF.")
    try:
        drawing = _parsed(name, records_of(content), progress)
        counts = _counted(drawing, drawing.model, depth=0)
    except _MALFORMED as error:
        raise InputError(
            f"{name} is incomplete or damaged, or is not a DXF ({error}). Save it again."
        ) from error
    hidden = drawing.frozen | drawing.switched_off
    layers = [
        SourceLayer(
            drawing.titles[key],
            name,
            count,
            partial(_read, drawing, key),
            is_drawing=True,
            is_hidden=key in hidden,
        )
        for key, count in sorted(counts.items())
    ]
    text = (
        f"{name} refers to drawings or blocks that it does not hold: {listed(sorted(drawing.not_included))}. "
        "Bind them before saving if they show part of the plan."
    )
    return layers, [Note(text, prominent=True)] if drawing.not_included else []


def _parsed(name: str, records: Iterator[Record], progress: Progress) -> _Drawing:
    drawing = _Drawing(name)
    block: _Block | None = None
    polyline = Record("POLYLINE", "")
    has_entities = is_whole = False
    for done, record in enumerate(records):
        if not done % 20_000:
            progress.step(0, f"Opening {name}")
        if record.kind == "SECTION":
            tags, is_whole = record.tags(), False
            block = drawing.model if (2, "ENTITIES") in tags[:2] else None
            has_entities = has_entities or block is not None
            if (9, "$INSUNITS") in tags:
                drawing.units = _UNITS.get(int(tags[tags.index((9, "$INSUNITS")) + 1][1]))
        elif record.kind in ("ENDSEC", "ENDBLK", "EOF"):
            is_whole = record.kind == "ENDSEC" or (record.kind == "EOF" and is_whole)
            block = None
        elif record.kind == "LAYER":
            _define_layer(drawing, record.values())
        elif record.kind == "BLOCK":
            values = record.values()
            block = _Block(point(values, 10), is_external=bool(int(values.get(70, 0)) & _EXTERNAL))
            drawing.blocks[values[2].lower()] = block
        elif record.kind == "VERTEX":
            polyline.vertices.append(record)
        elif block is not None and not _ANNOTATION.fullmatch(record.kind):
            polyline = record
            _add(drawing, block, record)
    if not (has_entities and is_whole):
        raise ValueError("it stops before the end of its entities")
    return drawing


def _define_layer(drawing: _Drawing, values: dict[int, str]) -> None:
    title = unescaped(values.get(2, ""))
    drawing.titles[title.lower()] = title
    if int(values.get(70, 0)) & _FROZEN:
        drawing.frozen.add(title.lower())
    if int(values.get(62, 0)) < 0:
        drawing.switched_off.add(title.lower())


def _add(drawing: _Drawing, block: _Block, entity: Record) -> None:
    drawing.titles.setdefault(entity.layer.lower(), entity.layer)
    if _UNSEEN.search(entity.body) and {(60, "1"), (67, "1")} & set(entity.tags()):
        drawing.unseen[entity.layer.lower()] += block is drawing.model
    else:
        (block.inserts if entity.kind == "INSERT" else block.entities).append(entity)


def _counted(drawing: _Drawing, block: _Block, depth: int) -> Counter[str]:
    """Count without expanding, so that blocks which multiply each other are refused at no cost."""
    limits.check_limit(depth, limits.MOST_NESTED_BLOCKS, "blocks within blocks", drawing.file)
    if block.counts is None:
        counts = Counter(entity.layer.lower() for entity in block.entities)
        for insert in block.inserts:
            values = insert.values()
            inner = drawing.blocks.get(values[2].lower())
            if inner is None or inner.is_external:
                drawing.not_included.add(values[2])
                continue
            copies = len(_steps(values, 70)) * len(_steps(values, 71))
            for layer, count in _counted(drawing, inner, depth + 1).items():
                counts[insert.layer.lower() if layer == _BY_BLOCK else layer] += count * copies
        block.counts = counts
    return block.counts


def _steps(values: dict[int, str], code: int) -> range:
    return range(max(1, int(values.get(code, 1))))


def _placements(values: dict[int, str], origin: Points) -> Iterator[Points]:
    """The matrix of each copy that an insert makes."""
    turn = math.radians(float(values.get(50, 0)))
    x, y = point(values, 10)
    placed = np.array([[math.cos(turn), -math.sin(turn), x], [math.sin(turn), math.cos(turn), y], [0, 0, 1]])
    if 230 in values:
        placed = plane_of(values, float(values.get(30, 0))) @ placed
    wide, tall = float(values.get(41, 1)), float(values.get(42, 1))
    for column, row in product(_steps(values, 70), _steps(values, 71)):
        across = column * float(values.get(44, 0)) - wide * origin[0]
        up = row * float(values.get(45, 0)) - tall * origin[1]
        yield placed @ np.array([[wide, 0, across], [0, tall, up], [0, 0, 1]])


def _expanded(
    drawing: _Drawing, block: _Block, wanted: str, inherited: str, matrix: Points, frozen_inserts: list[str]
) -> Iterator[tuple[Record, Points]]:
    def layer_of(entity: Record) -> str:
        return inherited if entity.layer == _BY_BLOCK else entity.layer.lower()

    yield from ((entity, matrix) for entity in block.entities if layer_of(entity) == wanted)
    for insert in block.inserts:
        values, layer = insert.values(), layer_of(insert)
        inner = drawing.blocks.get(values[2].lower())
        counts = inner.counts if inner else None
        if not (inner and counts and (counts[wanted] or (layer == wanted and counts[_BY_BLOCK]))):
            continue
        if layer != wanted and layer in drawing.frozen:
            frozen_inserts.append(values[2])
            continue
        for placement in _placements(values, inner.origin):
            yield from _expanded(drawing, inner, wanted, layer, matrix @ placement, frozen_inserts)


def _read(drawing: _Drawing, key: str) -> Records:
    where = f"Layer '{drawing.titles[key]}' of {drawing.file}"
    limits.check_limit(_counted(drawing, drawing.model, 0)[key], limits.MOST_FEATURES, "features", where)
    tracer, shapes = Tracer(where), []
    frozen_inserts: list[str] = []
    try:
        for entity, matrix in _expanded(drawing, drawing.model, key, _BY_BLOCK, np.eye(3), frozen_inserts):
            if entity.kind not in TRACEABLE:
                raise ValueError(f"{entity.kind} objects")
            tracer.scale = float(np.abs(matrix[:2, :2]).max())
            shapes += _shapes(tracer.trace(entity), matrix)
    except (*_MALFORMED, shapely.errors.ShapelyError) as error:
        raise InputError(
            f"{where} holds something that cannot be read ({error}). Explode it to polylines, or move it to "
            "another layer, and save the DXF again."
        ) from error
    notes = []
    if drawing.unseen[key]:
        notes.append(
            Note(f"{where}: {counted(drawing.unseen[key], 'object')} in paper space or invisible left out.")
        )
    if frozen_inserts:
        blocks = listed(sorted(set(frozen_inserts)))
        notes.append(
            Note(f"{where}: blocks inserted on frozen layers were left out ({blocks}).", prominent=True)
        )
    return Records(shape_array(shapes), [{}] * len(shapes), units=drawing.units, notes=tuple(notes))


def _shapes(traced: Traced, matrix: Points) -> list[Any]:
    runs = [transformed(run, matrix) for run in traced.runs if len(run) > (2 if traced.is_filled else 1)]
    if not all(np.isfinite(run).all() for run in runs):
        raise ValueError("a coordinate that is not a number")
    if not traced.is_filled:
        return [shapely.linestrings(run) for run in runs]
    rings = [shapely.linearrings(run) for run in runs if len(np.unique(run[:50], axis=0)) > 2]
    if len(rings) > 1 and traced.has_islands:
        return _filled(rings)
    return [shapely.Polygon(ring) for ring in rings]


def _filled(rings: list[Any]) -> list[Any]:
    """A hatch's rings as polygons: one inside an odd number of others is a hole."""
    areas = shapely.make_valid(shapely.polygons(rings))
    sizes = shapely.area(areas)
    around: dict[int, list[int]] = defaultdict(list)
    for inner, outer in shapely.STRtree(areas).query(shapely.point_on_surface(areas), "within").T:
        if sizes[outer] > sizes[inner] * (1 + 1e-9):
            around[inner].append(outer)
    holes: dict[int, list[Any]] = {index: [] for index in range(len(rings)) if len(around[index]) % 2 == 0}
    for index, ring in enumerate(rings):
        if index not in holes:
            holes[min((outer for outer in around[index] if outer in holes), key=sizes.__getitem__)].append(
                ring
            )
    return [shapely.Polygon(rings[index], inside) for index, inside in holes.items()]
