"""A DEM as it comes, read as north-up heights in feet."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from ..base.arrays import BoolArray, FloatArray
from ..base.atomic import replacing
from ..base.errors import InputError
from ..gis.grid import COUNTY_CRS, FEET_PER_METRE
from ..gis.projection import moved, mover
from ..model.notes import Note
from .array_cache import ArrayCache
from .cells import Grid, Heights, Reader, Window, reader_of
from .files import dem_files, notes_on_files, tiles_of
from .mosaic import Piece, lay_out
from .raster import Raster, describe, read_cells, write_feet
from .units import COUNTY_GROUND_FT, FEET_PER, height_unit, in_county, unit_named, vertical_unit

_GROUND_ON_EARTH_FT = (-1_450.0, 29_100.0)
# Values that writers put in gaps without declaring them.
_GAP_MARKERS = (-32768, -32767, -9999, -999, 9999, 32767, 65535, 99999)
_GROUND_IN_COUNTY_FT = (100.0, 5_000.0)  # with room for any quarry or made-up example
_MARKER_DISTANCE_FT = 500.0  # from the typical height; nearer than this, a marker may be a true height
_SAMPLE_CELLS = 64
_TILES_AGREE_FT = 1.0


@dataclass
class Dem:
    name: str
    grid: Grid
    pieces: list[Piece]
    feet_per_unit: list[float]  # for each piece
    typical_ft: float
    is_county_ground: bool
    opening_notes: list[Note]
    _undeclared: set[float] = field(default_factory=set)
    _overruled: set[str] = field(default_factory=set)

    def read(self, window: Window) -> Heights:
        """Where tiles overlap, the first by name that has data is used."""
        heights = None
        for piece, feet in zip(self.pieces, self.feet_per_unit, strict=True):
            shared = window.overlap(piece.window)
            if not shared.cells:
                continue
            part = self._in_feet(piece.raster, feet, *_north_up(piece, shared))
            if heights is None:
                heights = reader_of(part)(window.within(shared))
            else:
                target = heights[shared.slices(window)]
                if not np.isnan(target).all():
                    self._check_agreement(piece, shared, np.abs(target - part))
                np.copyto(target, part, where=np.isnan(target))
        return np.full(window.shape, np.nan, np.float32) if heights is None else heights

    def notes(self) -> list[Note]:
        """What was assumed in opening the DEM, and in the reading done so far."""
        notes = list(self.opening_notes)
        if self._undeclared:
            values = ", ".join(f"{value:g}" for value in sorted(filter(np.isfinite, self._undeclared))[:4])
            gaps = f"{self.name} has values that cannot be its ground ({values}). They were read as no data."
            notes.append(Note(gaps, prominent=True))
        if self._overruled:
            differ = (
                f"Tiles of {self.name} overlap and differ by over {_TILES_AGREE_FT:g} ft, as under "
                f"{min(self._overruled)}. The first by name was used."
            )
            notes.append(Note(differ, prominent=True))
        return notes

    def remembering(self, shelf: ArrayCache) -> Reader:
        """Reads as `read` does, and shelves what the notes rest on for a run that goes on from this."""
        if noticed := shelf.get("noticed"):
            self._undeclared.update(noticed[0].tolist())
            self._overruled.update(noticed[1].tolist())
        lock = threading.Lock()

        def read(window: Window) -> Heights:
            heights = self.read(window)
            with lock:
                if self._undeclared or self._overruled:
                    shelf.put(
                        "noticed", np.array(list(self._undeclared)), np.array(list(self._overruled), str)
                    )
            return heights

        return read

    def _check_agreement(self, piece: Piece, shared: Window, apart_ft: Heights) -> None:
        """Two files of one tile that differ are two models of it, and their order cannot choose."""
        if not (apart_ft > _TILES_AGREE_FT).any():
            return
        for other in self.pieces[: self.pieces.index(piece)]:
            common = other.window.overlap(piece.window)
            if common.overlap(shared).cells and common.cells > 0.9 * max(
                other.window.cells, piece.window.cells
            ):
                raise InputError(
                    f"The tiles {other.raster.path.name} and {piece.raster.path.name} cover the same ground "
                    f"and differ by up to {np.nanmax(apart_ft):,.1f} ft, as a surface model (DSM) and the "
                    "bare earth do. Keep only the bare earth, of one survey, in the folder."
                )
        self._overruled.add(piece.raster.path.name)

    def from_county(self, shapes: Any) -> Any:
        return moved(shapes, mover(COUNTY_CRS, self.grid.crs))

    def to_county(self, shapes: Any) -> Any:
        return moved(shapes, mover(self.grid.crs, COUNTY_CRS))

    def window_under(self, shape: Any) -> Window:
        """The cells around a shape in county feet, on the grid or not."""
        placed = self.from_county(shape)
        return self.grid.window_over(placed) if np.isfinite(placed.bounds).all() else Window(0, 0, 0, 0)

    def _in_feet(self, raster: Raster, feet: float, stored: NDArray[Any], gaps: BoolArray) -> Heights:
        def convert(values: Any) -> Any:
            if (raster.scale, raster.offset, feet) == (1, 0, 1):
                return values
            return (np.asarray(values, np.float64) * raster.scale + raster.offset) * feet

        with np.errstate(over="ignore", invalid="ignore"):
            heights = np.ascontiguousarray(convert(stored), np.float32)
        if gaps.any():
            heights[gaps] = np.nan
        low, high = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
        lowest, highest = _GROUND_IN_COUNTY_FT if self.is_county_ground else _GROUND_ON_EARTH_FT
        tests = [(heights < lowest) | (heights > highest)] if low < lowest or high > highest else []
        for marker in (0, *_GAP_MARKERS):
            height = np.float32(convert(marker))
            if low <= height <= high and abs(height - self.typical_ft) > _MARKER_DISTANCE_FT:
                tests.append(heights == height)
        for undeclared in tests:
            self._undeclared.update(stored[undeclared][:1].tolist())
            heights[undeclared] = np.nan
        if self.is_county_ground and len(self.pieces) > 1:
            _check_same_unit(raster, heights)
        return heights


def _check_same_unit(tile: Raster, heights: Heights) -> None:
    low, high = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
    if high < COUNTY_GROUND_FT[1] / FEET_PER_METRE or low > COUNTY_GROUND_FT[0] * FEET_PER_METRE:
        raise InputError(
            f"The tile {tile.path.name} reads as {low:,.0f} to {high:,.0f} ft, so its heights are not in the "
            "same unit as the others'. Set the unit on each tile's band, or convert the odd ones."
        )


def open_dem(path: Path, z_units: str | None = None) -> Dem:
    """`z_units`, "ft" or "m", overrides what the files say."""
    if z_units is not None and z_units not in FEET_PER:
        raise InputError(f"'{z_units}' is not a unit of height. Give ft or m.")
    rasters = {file: describe(file) for file in reversed(dem_files(path))}  # a VRT's sources come first
    grid, pieces, notes = lay_out([rasters[tile] for tile in tiles_of(path)], path.name)
    notes += notes_on_files(path)
    vertical = {crs: vertical_unit(crs) for crs in {raster.crs for raster in rasters.values()}}
    said = {file: unit_named(raster.unit) or vertical[raster.crs] for file, raster in rasters.items()}
    # A VRT drops the unit that its sources state.
    agreed = next(iter(units)) if len(units := set(said.values()) - {None}) == 1 else None
    stated = [z_units or said[piece.raster.path] or agreed for piece in pieces]
    feet, typical_ft = {}, 0.0
    for unit in dict.fromkeys(stated):
        typical = _typical_height([p for p, its in zip(pieces, stated, strict=True) if its == unit])
        chosen, unit_notes = height_unit(path.name, grid, typical or 0.0, unit)
        feet[unit] = FEET_PER[chosen]
        notes += unit_notes
        if typical is not None:
            typical_ft = typical * feet[unit]
    if not _GROUND_ON_EARTH_FT[0] <= typical_ft <= _GROUND_ON_EARTH_FT[1]:
        raise InputError(
            f"Heights in {path.name} come to about {typical_ft:,.0f} ft, which no ground has. "
            "Set the band's scale and unit, or export it again in feet or metres."
        )
    if (bands := max(piece.raster.bands for piece in pieces)) > 1:
        notes.append(Note(f"{path.name} has {bands} bands. The first was read as heights."))
    is_county_ground = COUNTY_GROUND_FT[0] <= typical_ft <= COUNTY_GROUND_FT[1] and in_county(grid)
    return Dem(path.name, grid, pieces, [feet[unit] for unit in stated], typical_ft, is_county_ground, notes)


def _north_up(piece: Piece, window: Window) -> tuple[NDArray[Any], BoolArray]:
    """A piece's stored values, and the gaps that it declares."""
    raster = piece.raster
    top, left, bottom, right = window.within(piece.window)
    down, across = (-1 if raster.transform[5] > 0 else 1), (-1 if raster.transform[1] < 0 else 1)
    if down < 0:
        top, bottom = raster.rows - bottom, raster.rows - top
    if across < 0:
        left, right = raster.columns - right, raster.columns - left
    stored, hidden = read_cells(raster, Window(top, left, bottom, right))
    gaps = np.zeros(stored.shape, bool) if hidden is None else hidden
    if raster.nodata is not None:
        with np.errstate(over="ignore"):
            gaps |= stored == raster.nodata
    return stored[::down, ::across], gaps[::down, ::across]


def _typical_height(pieces: list[Piece]) -> float | None:
    """The median of the first ground found, in the file's own unit. None if there is none."""
    level = None
    for piece in pieces:
        rows, columns = piece.window.shape
        top, left = piece.window.top + rows // 2, piece.window.left + columns // 2
        middle = Window(top, left, top, left).grown(_SAMPLE_CELLS // 2).overlap(piece.window)
        for window in (middle, *piece.window.split(512, 8192)):
            stored, gaps = _north_up(piece, window)
            values: FloatArray = stored[~gaps].astype(np.float64)
            values = values[(np.abs(values) < 1e8) & ~np.isin(values, _GAP_MARKERS)]
            heights = values[values != 0] * piece.raster.scale + piece.raster.offset
            if len(heights := heights[heights > _GROUND_ON_EARTH_FT[0]]):
                return float(np.median(heights[heights > 0] if (heights > 0).any() else heights))
            if values.size:
                level = piece.raster.offset
    return level


def write_window(
    dem: Path, bounds: tuple[float, float, float, float], out: Path, z_units: str | None = None
) -> None:
    """Copy the ground in `bounds` (county feet) to a GeoTIFF in feet, on the DEM's own grid."""
    source = open_dem(dem, z_units)
    box = shapely.box(*bounds)
    window = source.window_under(shapely.segmentize(box, max(box.length / 64, 1))).overlap(source.grid.whole)
    if not window.cells:
        window = Window(-1, -1, 0, 0)  # one empty cell: the copy, like the DEM, has nothing for these bounds
    with replacing(out) as draft:
        write_feet(draft, source.read(window), source.grid.part(window))


def write_heights(path: Path, heights_ft: ArrayLike, west_ft: float, north_ft: float, cell_ft: float) -> None:
    """Write a DEM in county feet. The first row is the northernmost; NaN is no data."""
    heights = np.asarray(heights_ft, np.float32)
    rows, columns = heights.shape
    with replacing(path) as draft:
        write_feet(draft, heights, Grid(west_ft, north_ft, cell_ft, cell_ft, rows, columns, COUNTY_CRS))
