"""A DXF as its layouts show it: with what is drawn over their viewports, and less what those freeze."""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import shapely
from ezdxf.entities import Insert, Viewport
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ....base.arrays import to_xy
from ....gis.shapes import collect, union
from .blocks import BlockExpander
from .linework import drawn_shapes
from .loading import MALFORMED_ERRORS, ON_A_LAYOUT, Block, DxfFile, DxfItem

_VIEWPORT_OFF, _PERSPECTIVE, _THE_PAPER = 0x20000, 1, 1
_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


@dataclass(frozen=True)
class _Window:
    """A viewport that shows model space."""

    on_paper: Polygon
    in_model: Polygon
    insert: Insert  # of a block that carries the paper into model space
    frozen: set[str]
    is_from_above: bool


def as_shown(file: DxfFile) -> DxfFile:
    """The file with its layouts and framed wipeouts applied, or the same file if they change nothing."""

    def with_frames(block: Block) -> Block:
        return replace(block, shapes=block.shapes + (block.wipeouts if file.has_wipeout_frames else []))

    shown = replace(file, blocks={name: with_frames(block) for name, block in file.blocks.items()})
    shown.model, shown.paper = with_frames(file.model), replace(file.paper, texts=list(file.paper.texts))
    shown.model.inserts, shown.unseen_counts = list(file.model.inserts), file.unseen_counts.copy()
    windows: list[_Window] = []
    for layout in (file.paper, *(block for name, block in file.blocks.items() if name.startswith("*paper_"))):
        own = sorted(_windows(file, layout), key=lambda window: window.on_paper.area)
        windows += [window for window in own if window.is_from_above]
        _carry(with_frames(layout), own, shown)
    frozen = set().union(*(window.frozen for window in windows)) - file.frozen
    frozen = {layer for layer in frozen if _is_frozen_wherever_seen(shown, layer, windows)}
    shown.frozen = file.frozen | frozen
    return shown if frozen or (shown.blocks, shown.model) != (file.blocks, file.model) else file


def _windows(file: DxfFile, layout: Block) -> Iterator[_Window]:
    for item in layout.viewports:
        with suppress(*MALFORMED_ERRORS):
            view = item.entity.dxf
            shows_itself = view.center.isclose(view.view_center_point) and view.height == view.view_height
            if not (view.id == _THE_PAPER or shows_itself or view.flags & _VIEWPORT_OFF):
                yield _window(file, item.entity)


def _window(file: DxfFile, viewport: Viewport) -> _Window:
    view = viewport.dxf
    scale, degrees = view.view_height / view.height, -view.view_twist_angle
    points = view.center, view.view_center_point, view.view_target_point
    center, looked_at, target = (complex(at[0], at[1]) for at in points)
    turn = cmath.rect(1, math.radians(degrees))
    origin = target + turn * (looked_at - scale * center)
    corners = [center + complex(x * view.width, y * view.height) / 2 for x, y in _CORNERS]
    on_paper = Polygon(to_xy(corners))
    in_model = Polygon(to_xy([origin + turn * scale * at for at in corners]))
    placing = {"insert": (origin.real, origin.imag), "xscale": scale, "yscale": scale, "rotation": degrees}
    frozen = {file.layer_handles.get(name, name.lower()) for name in viewport.frozen_layers}
    looks_down = view.view_direction_vector.normalize().isclose((0, 0, 1), abs_tol=1e-6)
    is_from_above = looks_down and not view.flags & _PERSPECTIVE
    return _Window(on_paper, in_model, Insert.new(dxfattribs=placing), frozen, is_from_above)


def _carry(layout: Block, windows: list[_Window], shown: DxfFile) -> None:
    """Insert in model space what lies over each viewport. Where several overlap, the smallest is on top."""
    over = [Block() for _ in windows]
    for part in ("shapes", "inserts", "texts", "wipeouts") if windows else ():
        for item in getattr(layout, part):
            alone = Block()
            getattr(alone, "shapes" if part == "wipeouts" else part).append(item)
            drawn = collect(drawn_shapes(BlockExpander(replace(shown, model=alone))))
            under = [index for index, window in enumerate(windows) if _is_over(drawn, window)]
            plans = [index for index in under if windows[index].is_from_above]
            if under and not plans and part in ("shapes", "inserts") and item.layer not in shown.hidden:
                shown.over_3d.add(item.layer)
            if plans:
                getattr(over[plans[0]], part).append(item)
                if item in shown.paper.texts:
                    shown.paper.texts.remove(item)
                is_active = layout.viewports is shown.paper.viewports
                shown.unseen_counts[item.layer] -= is_active and part in ("shapes", "inserts")
    for block, window in zip(over, windows, strict=True):
        if block != Block():
            window.insert.dxf.name = name = f"*layout {len(shown.blocks)}"
            shown.blocks[name] = block
            shown.model.inserts.append(DxfItem("INSERT", "0", window.insert, ON_A_LAYOUT))


def _is_over(shape: BaseGeometry, window: _Window) -> bool:
    """Whether a shape is drawn on the plan that a viewport shows, and is not a frame or a title block."""
    box = shape.envelope
    return bool(window.on_paper.contains(box.centroid) and box.area < 0.9 * window.on_paper.area)


def _is_frozen_wherever_seen(file: DxfFile, layer: str, windows: list[_Window]) -> bool:
    """Whether only viewports that freeze a layer look at its shapes. Another may show only a detail."""
    thawed = union(window.in_model for window in windows if layer not in window.frozen)
    if thawed.is_empty:
        return True
    frozen = union(window.in_model for window in windows if layer in window.frozen)
    inserts = [item for item in file.model.inserts if item.layer == layer]
    inserted = replace(file, model=Block(inserts=inserts))
    shapes = [*drawn_shapes(BlockExpander(file), layer), *drawn_shapes(BlockExpander(inserted))]
    return bool(shapely.intersects(frozen, shapes).any() and not shapely.intersects(thawed, shapes).any())
