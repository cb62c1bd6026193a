"""The shapes on one layer of a DXF."""

from collections import defaultdict

import numpy as np
import shapely
from shapely import LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.wording import counted, in_brief
from ...gis.shapes import parts
from ...model.notes import Note
from .. import limits
from ..source import Records, shape_array
from .dxf_blocks import Blocks, Copy
from .dxf_curves import TRACEABLE, Points, Traced, Tracer, transformed, transformed_shape
from .dxf_file import MALFORMED, Item

UNREADABLE = (*MALFORMED, shapely.errors.ShapelyError)


def read_layer(blocks: Blocks, key: str) -> Records:
    """The shapes on the layer whose lower-case name is `key`, with its blocks expanded."""
    file = blocks.file
    where = f"Layer '{file.titles[key]}' of {file.name}"
    limits.check_limit(blocks.counts()[key], limits.MOST_FEATURES, "features", where)
    flattener, bands, clipped = Tracer(where), {}, 0
    shapes: list[BaseGeometry] = []
    frozen: set[str] = set()
    try:
        for copy in blocks.copies(key, frozen):
            flattener.scale = copy.scale
            for item in copy.block.shapes:
                if copy.layer_of(item) != key:
                    continue
                flattened = trace(flattener, item, copy)
                whole = shapes_of(flattened, copy.matrix)
                shown = showing(whole, copy.clip)
                clipped += shown is not whole
                if flattened.band is not None and shown is whole and whole:
                    bands[len(shapes)] = placed_shape(flattened.band, copy)
                shapes += shown
    except UNREADABLE as error:
        raise InputError(
            f"{where} holds something that cannot be read ({error}). Explode it to polylines, or move it to "
            "another layer, and save the DXF again."
        ) from error
    notes = []
    if file.unseen[key]:
        notes.append(
            Note(f"{where}: {counted(file.unseen[key], 'object')} in paper space or invisible left out.")
        )
    if frozen:
        text = f"{where}: blocks inserted on frozen layers were left out ({in_brief(sorted(frozen))})."
        notes.append(Note(text, prominent=True))
    if clipped:
        text = f"{where}: {counted(clipped, 'object')} cut or hidden by a block's clip (XCLIP)."
        notes.append(Note(f"{text} Only what shows was measured.", prominent=True))
    return Records(shape_array(shapes), [{}] * len(shapes), units=file.units, notes=tuple(notes), bands=bands)


def trace(flattener: Tracer, item: Item, copy: Copy) -> Traced:
    """Flatten an item. Raises ValueError, with words for a refusal, if it cannot be measured."""
    if copy.is_clip_inverted:
        raise ValueError("a block with an inverted clip")
    if item.kind not in TRACEABLE:
        raise ValueError(f"{item.kind} objects")
    if item.entity is None:
        raise ValueError(f"a damaged {item.kind}")
    return flattener.trace(item.entity)


def placed_shape(shape: BaseGeometry, copy: Copy) -> BaseGeometry:
    """A block's shape in the drawing's coordinates."""
    return shape if copy.matrix is None else transformed_shape(shape, copy.matrix)


def shapes_of(flattened: Traced, matrix: Points | None) -> list[BaseGeometry]:
    """A flattened entity's lines or polygons, transformed by `matrix`."""
    runs = [run for run in flattened.runs if len(run) > (2 if flattened.is_filled else 1)]
    runs = runs if matrix is None else [transformed(run, matrix) for run in runs]
    if not all(np.isfinite(run).all() for run in runs):
        raise ValueError("a coordinate that is not a number")
    if not flattened.is_filled:
        return [shapely.linestrings(run) for run in runs]
    rings = [shapely.linearrings(run) for run in runs if len(set(map(tuple, run[:50].tolist()))) > 2]
    return (
        _hatch_polygons(rings, flattened.deepest_ring)
        if len(rings) > 1
        else [shapely.polygons(ring) for ring in rings]
    )


def showing(shapes: list[BaseGeometry], clip: BaseGeometry | None) -> list[BaseGeometry]:
    """What a clip leaves of the shapes: the same list, if it leaves all. A cut outline follows the clip."""
    if clip is None or shapely.covers(clip, shapes).all():
        return shapes
    shown = []
    for shape in shapes:
        if shape.geom_type == "Polygon":
            shown += parts(shapely.intersection(shapely.make_valid(shape), clip), 2)
        elif shape.is_closed and len(shape.coords) > 3:
            inside = shapely.intersection(shapely.make_valid(shapely.Polygon(shape.coords)), clip)
            shown += [shapely.LineString(ring) for ring in shapely.get_rings(parts(inside, 2))]
        else:
            shown += parts(shapely.intersection(shape, clip), 1)
    return shown


def _hatch_polygons(rings: list[LinearRing], deepest: int | None) -> list[Polygon]:
    """A hatch's rings as polygons: one inside an odd number of others is a hole."""
    areas = shapely.make_valid(shapely.polygons(rings))
    sizes = shapely.area(areas)
    around: dict[int, list[int]] = defaultdict(list)
    for inner, outer in shapely.STRtree(areas).query(shapely.point_on_surface(areas), "within").T:
        if sizes[outer] > sizes[inner] * (1 + 1e-9):
            around[inner].append(outer)
    kept = [index for index in range(len(rings)) if deepest is None or len(around[index]) <= deepest]
    holes: dict[int, list[LinearRing]] = {index: [] for index in kept if len(around[index]) % 2 == 0}
    for index in kept:
        if index not in holes:
            closest = min((outer for outer in around[index] if outer in holes), key=sizes.__getitem__)
            holes[closest].append(rings[index])
    return [shapely.Polygon(rings[index], inside) for index, inside in holes.items()]
