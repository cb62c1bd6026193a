"""The shapes on one layer of a DXF."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import shapely
from shapely import LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.formatting import format_brief_list, format_count
from ....gis.shapes import single_parts
from ....model.notes import Note
from ... import limits
from ...layers.source import Records, geometry_array
from .blocks import BlockExpander, BlockInstance
from .flattening import FLATTENABLE_TYPES, Flattened, Flattener, Points, transform_points, transform_shape
from .loading import MALFORMED_ERRORS, ON_A_LAYOUT, DxfItem

UNREADABLE_ERRORS = (*MALFORMED_ERRORS, shapely.errors.ShapelyError)


def read_layer(blocks: BlockExpander, key: str, is_label_mask: Callable[[BaseGeometry], bool]) -> Records:
    """The shapes on the layer whose lower-case name is `key`, with its blocks expanded."""
    file = blocks.file
    where = f"Layer '{file.layer_titles[key]}' of {file.name}"
    limits.check_features(blocks.shape_counts()[key], where)
    flattener, bands, clipped, carried = Flattener(where, limits.MAX_VERTICES), {}, 0, 0
    shapes: list[BaseGeometry] = []
    frozen: set[str] = set()
    try:
        for copy in blocks.instances(key, frozen):
            flattener.scale = copy.scale
            for item in copy.block.shapes:
                if copy.layer_of(item) != key:
                    continue
                flattened = flatten_item(flattener, item, copy)
                whole = to_geometries(flattened, copy.matrix)
                if item.kind == "WIPEOUT" and all(map(is_label_mask, shapely.convex_hull(whole))):
                    continue
                carried += ON_A_LAYOUT in copy.order
                shown = apply_clip(whole, copy.clip)
                clipped += shown is not whole
                if flattened.width_buffer is not None and shown is whole and whole:
                    bands[len(shapes)] = to_drawing_coordinates(flattened.width_buffer, copy)
                shapes += shown
    except UNREADABLE_ERRORS as error:
        advice = "Explode it to polylines, or move it to another layer, and save the DXF again."
        raise InputError(f"{where} holds something that cannot be read ({error}). {advice}") from error
    notes = [Note(text, prominent=True) for text in file.omissions]
    if unseen := file.unseen_counts[key]:
        notes.append(Note(f"{where}: {format_count(unseen, 'object')} in paper space or invisible left out."))
    if carried:
        text = f"{where}: {format_count(carried, 'object')} drawn on a layout, over the plan, counted too."
        notes.append(Note(text, prominent=True))
    if names := format_brief_list(sorted(frozen)):
        notes.append(Note(f"{where}: blocks inserted on frozen layers were left out ({names}).", True))
    if clipped:
        text = f"{where}: {format_count(clipped, 'object')} cut or hidden by a block's clip (XCLIP)."
        notes.append(Note(f"{text} Only what shows was measured.", prominent=True))
    return Records(geometry_array(shapes), [{}] * len(shapes), None, file.units, tuple(notes), bands)


def flatten_item(flattener: Flattener, item: DxfItem, copy: BlockInstance) -> Flattened:
    """Flatten an item. Raises ValueError, with words for a refusal, if it cannot be measured."""
    if copy.is_clip_inverted:
        raise ValueError("a block with an inverted clip")
    if item.kind not in FLATTENABLE_TYPES:
        raise ValueError(f"{item.kind} objects")
    if item.entity is None:
        raise ValueError(f"a damaged {item.kind}")
    return flattener.flatten(item.entity)


def to_drawing_coordinates(shape: BaseGeometry, copy: BlockInstance) -> BaseGeometry:
    return shape if copy.matrix is None else transform_shape(shape, copy.matrix)


def to_geometries(flattened: Flattened, matrix: Points | None) -> list[BaseGeometry]:
    """A flattened entity's lines or polygons, transformed by `matrix`."""
    runs = [run for run in flattened.runs if len(run) > (2 if flattened.is_filled else 1)]
    runs = runs if matrix is None else [transform_points(run, matrix) for run in runs]
    if not all(np.isfinite(run).all() for run in runs):
        raise ValueError("a coordinate that is not a number")
    if not flattened.is_filled:
        return [shapely.linestrings(run) for run in runs]
    rings = [shapely.linearrings(run) for run in runs if len(set(map(tuple, run[:50].tolist()))) > 2]
    if len(rings) > 1:
        return _hatch_polygons(rings, flattened.deepest_ring)
    return [shapely.polygons(ring) for ring in rings]


def apply_clip(shapes: list[BaseGeometry], clip: BaseGeometry | None) -> list[BaseGeometry]:
    """What a clip leaves of the shapes: the same list, if it leaves all. A cut outline follows the clip."""
    if clip is None or shapely.covers(clip, shapes).all():
        return shapes
    shown = []
    for shape in shapes:
        if shape.geom_type == "Polygon":
            shown += single_parts(shapely.intersection(shapely.make_valid(shape), clip), 2)
        elif shape.is_closed and len(shape.coords) > 3:
            inside = shapely.intersection(shapely.make_valid(shapely.Polygon(shape.coords)), clip)
            shown += [shapely.LineString(ring) for ring in shapely.get_rings(single_parts(inside, 2))]
        else:
            shown += single_parts(shapely.intersection(shape, clip), 1)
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
