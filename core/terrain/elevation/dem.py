"""A DEM as it comes, read as north-up heights in feet."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, Geometries
from ...base.atomic import stage_file
from ...base.errors import InputError
from ...gis.projection import crs_transform, transform_shapes
from ...gis.units import COUNTY_CRS, FEET_PER_METER, FEET_PER_UNIT
from ...gis.vectors import Bounds
from ...model.notes import Note
from ..array_cache import ArrayCache
from ..grid import Grid, HeightReader, Heights, Window, array_reader
from .files import dem_files, file_notes, tile_paths
from .mosaic import MosaicTile, build_mosaic
from .raster import RasterInfo, StoredValues, read_cells, read_raster_info, write_geotiff
from .units import COUNTY_GROUND_FT, choose_height_unit, is_in_county_extent, stated_unit

_EARTH_HEIGHTS_FT = (-1_450.0, 29_100.0)
# Values that writers use for nodata without declaring them.
_COMMON_NODATA_VALUES = (-32768, -32767, -9999, -999, 9999, 32767, 65535, 99999)
_PLAUSIBLE_COUNTY_HEIGHTS_FT = (100.0, 5_000.0)  # with room for any quarry or made-up example
_NODATA_DISTANCE_FT = 500.0  # from the typical height; nearer than this, such a value may be a true height
_SAMPLE_CELLS = 64
_TILE_TOLERANCE_FT = 1.0


@dataclass
class Dem:
    """One or more raster tiles, read together as heights in feet."""

    name: str
    grid: Grid
    tiles: list[MosaicTile]
    feet_per_unit: list[float]  # for each tile
    typical_ft: float
    is_county_ground: bool
    opening_notes: list[Note]
    _undeclared_nodata: set[float] = field(default_factory=set)
    _conflicting_tiles: set[str] = field(default_factory=set)

    def read(self, window: Window) -> Heights:
        """A window's heights, NaN for nodata. Where tiles overlap, the first by name with data is used."""
        heights = None
        for tile, feet in zip(self.tiles, self.feet_per_unit, strict=True):
            shared = window.intersection(tile.window)
            if not shared.cells:
                continue
            part = self._to_feet(tile.raster, feet, *_read_north_up(tile, shared))
            if heights is None:
                heights = array_reader(part)(window.relative_to(shared))
            else:
                target = heights[shared.slices(window)]
                if not np.isnan(target).all():
                    self._check_agreement(tile, shared, np.abs(target - part))
                np.copyto(target, part, where=np.isnan(target))
        return np.full(window.shape, np.nan, np.float32) if heights is None else heights

    def notes(self) -> list[Note]:
        """What was assumed in opening the DEM, and in the reading done so far."""
        notes = list(self.opening_notes)
        if self._undeclared_nodata:
            finite = sorted(filter(np.isfinite, self._undeclared_nodata))
            values = ", ".join(f"{value:g}" for value in finite[:4])
            text = f"{self.name} has values that cannot be its ground ({values}). They were read as no data."
            notes.append(Note(text, prominent=True))
        if self._conflicting_tiles:
            text = (
                f"Tiles of {self.name} overlap and differ by over {_TILE_TOLERANCE_FT:g} ft, as under "
                f"{min(self._conflicting_tiles)}. The first by name was used."
            )
            notes.append(Note(text, prominent=True))
        return notes

    def resumable_reader(self, cache: ArrayCache) -> HeightReader:
        """A reader that also caches what the notes rest on, so that a resumed run gives the same notes."""
        if saved := cache.get("noticed"):
            self._undeclared_nodata.update(saved[0].tolist())
            self._conflicting_tiles.update(saved[1].tolist())
        lock = threading.Lock()

        def read(window: Window) -> Heights:
            heights = self.read(window)
            with lock:
                if self._undeclared_nodata or self._conflicting_tiles:
                    values, tiles = list(self._undeclared_nodata), list(self._conflicting_tiles)
                    cache.put("noticed", np.array(values), np.array(tiles, str))
            return heights

        return read

    def _check_agreement(self, tile: MosaicTile, shared: Window, difference_ft: Heights) -> None:
        """Note overlapping tiles that differ. Two that cover the same ground are refused."""
        if not (difference_ft > _TILE_TOLERANCE_FT).any():
            return
        for other in self.tiles[: self.tiles.index(tile)]:
            common = other.window.intersection(tile.window)
            is_same_ground = common.cells > 0.9 * max(other.window.cells, tile.window.cells)
            if is_same_ground and common.intersection(shared).cells:
                raise InputError(
                    f"The tiles {other.raster.path.name} and {tile.raster.path.name} cover the same ground "
                    f"and differ by up to {np.nanmax(difference_ft):,.1f} ft, as a surface model (DSM) and "
                    "the bare earth do. Keep only the bare earth, of one survey, in the folder."
                )
        self._conflicting_tiles.add(tile.raster.path.name)

    def from_county(self, shapes: Geometries) -> Geometries:
        """Transform a shape, or an array of them, from county feet to the DEM's coordinates."""
        return transform_shapes(shapes, crs_transform(COUNTY_CRS, self.grid.crs))

    def to_county(self, shapes: Geometries) -> Geometries:
        """Transform a shape, or an array of them, from the DEM's coordinates to county feet."""
        return transform_shapes(shapes, crs_transform(self.grid.crs, COUNTY_CRS))

    def window_under(self, shape: BaseGeometry) -> Window:
        """The window around a shape in county feet. It may lie off the grid."""
        placed = self.from_county(shape)
        return self.grid.window_over(placed) if np.isfinite(placed.bounds).all() else Window(0, 0, 0, 0)

    def _to_feet(self, raster: RasterInfo, feet: float, stored: StoredValues, nodata: BoolArray) -> Heights:
        """Convert stored values to feet, with NaN for nodata, whether the file declares it or not."""

        def convert(values: StoredValues | int) -> StoredValues | float:
            if (raster.scale, raster.offset, feet) == (1, 0, 1):
                return values
            return (np.asarray(values, np.float64) * raster.scale + raster.offset) * feet

        with np.errstate(over="ignore", invalid="ignore"):
            heights = np.ascontiguousarray(convert(stored), np.float32)
        if nodata.any():
            heights[nodata] = np.nan
        low, high = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
        lowest, highest = _PLAUSIBLE_COUNTY_HEIGHTS_FT if self.is_county_ground else _EARTH_HEIGHTS_FT
        tests = [(heights < lowest) | (heights > highest)] if low < lowest or high > highest else []
        for marker in (0, *_COMMON_NODATA_VALUES):
            height = np.float32(convert(marker))
            if low <= height <= high and abs(height - self.typical_ft) > _NODATA_DISTANCE_FT:
                tests.append(heights == height)
        for undeclared in tests:
            self._undeclared_nodata.update(stored[undeclared][:1].tolist())
            heights[undeclared] = np.nan
        if self.is_county_ground and len(self.tiles) > 1:
            _check_same_unit(raster, heights)
        return heights


def _check_same_unit(tile: RasterInfo, heights: Heights) -> None:
    low, high = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
    if high < COUNTY_GROUND_FT[1] / FEET_PER_METER or low > COUNTY_GROUND_FT[0] * FEET_PER_METER:
        raise InputError(
            f"The tile {tile.path.name} reads as {low:,.0f} to {high:,.0f} ft, so its heights are not in the "
            "same unit as the others'. Set the unit on each tile's band, or convert the odd ones."
        )


def open_dem(path: Path, z_units: str | None = None) -> Dem:
    """Open a raster file, a VRT or a folder of tiles. `z_units`, "ft" or "m", overrides their own."""
    if z_units is not None and z_units not in FEET_PER_UNIT:
        raise InputError(f"'{z_units}' is not a unit of height. Give ft or m.")
    rasters = {file: read_raster_info(file) for file in reversed(dem_files(path))}  # a VRT's sources first
    grid, tiles, notes = build_mosaic([rasters[file] for file in tile_paths(path)], path.name)
    notes += file_notes(path)
    file_units = {file: stated_unit(raster.unit, raster.crs) for file, raster in rasters.items()}
    # A VRT drops the unit that its sources state.
    agreed = next(iter(units)) if len(units := set(file_units.values()) - {None}) == 1 else None
    stated = [z_units or file_units[tile.raster.path] or agreed for tile in tiles]
    feet, typical_ft = {}, 0.0
    for unit in dict.fromkeys(stated):
        typical = _typical_height([tile for tile, own in zip(tiles, stated, strict=True) if own == unit])
        chosen, unit_notes = choose_height_unit(path.name, grid, typical or 0.0, unit)
        feet[unit] = FEET_PER_UNIT[chosen]
        notes += unit_notes
        if typical is not None:
            typical_ft = typical * feet[unit]
    if not _EARTH_HEIGHTS_FT[0] <= typical_ft <= _EARTH_HEIGHTS_FT[1]:
        raise InputError(
            f"Heights in {path.name} come to about {typical_ft:,.0f} ft, which no ground has. "
            "Set the band's scale and unit, or export it again in feet or meters."
        )
    if (bands := max(tile.raster.bands for tile in tiles)) > 1:
        notes.append(Note(f"{path.name} has {bands} bands. The first was read as heights."))
    is_county_ground = COUNTY_GROUND_FT[0] <= typical_ft <= COUNTY_GROUND_FT[1] and is_in_county_extent(grid)
    return Dem(path.name, grid, tiles, [feet[unit] for unit in stated], typical_ft, is_county_ground, notes)


def _read_north_up(tile: MosaicTile, window: Window) -> tuple[StoredValues, BoolArray]:
    """A tile's stored values, and which of them it declares to be nodata."""
    raster = tile.raster
    top, left, bottom, right = window.relative_to(tile.window)
    down, across = (-1 if raster.transform[5] > 0 else 1), (-1 if raster.transform[1] < 0 else 1)
    if down < 0:
        top, bottom = raster.rows - bottom, raster.rows - top
    if across < 0:
        left, right = raster.columns - right, raster.columns - left
    stored, hidden = read_cells(raster, Window(top, left, bottom, right))
    is_nodata = np.zeros(stored.shape, bool) if hidden is None else hidden
    if raster.nodata is not None:
        with np.errstate(over="ignore"):
            is_nodata |= stored == raster.nodata
    return stored[::down, ::across], is_nodata[::down, ::across]


def _typical_height(tiles: list[MosaicTile]) -> float | None:
    """The median of the first ground found, in the file's own unit. None if there is none."""
    level = None
    for tile in tiles:
        rows, columns = tile.window.shape
        top, left = tile.window.top + rows // 2, tile.window.left + columns // 2
        middle = Window(top, left, top, left).padded(_SAMPLE_CELLS // 2).intersection(tile.window)
        for window in (middle, *tile.window.split(512, 8192)):
            stored, is_nodata = _read_north_up(tile, window)
            values: FloatArray = stored[~is_nodata].astype(np.float64)
            values = values[(np.abs(values) < 1e8) & ~np.isin(values, _COMMON_NODATA_VALUES)]
            heights = values[values != 0] * tile.raster.scale + tile.raster.offset
            if len(heights := heights[heights > _EARTH_HEIGHTS_FT[0]]):
                return float(np.median(heights[heights > 0] if (heights > 0).any() else heights))
            if values.size:
                level = tile.raster.offset
    return level


def copy_dem_window(dem: Path, bounds: Bounds, out: Path, z_units: str | None = None) -> None:
    """Copy the ground in `bounds` (county feet) to a GeoTIFF in feet, on the DEM's own grid."""
    source = open_dem(dem, z_units)
    box = shapely.box(*bounds)
    outline = shapely.segmentize(box, max(box.length / 64, 1))
    window = source.window_under(outline).intersection(source.grid.full_window)
    if not window.cells:
        window = Window(-1, -1, 0, 0)  # one empty cell: the copy, like the DEM, has nothing for these bounds
    with stage_file(out) as draft:
        write_geotiff(draft, source.read(window), source.grid.subgrid(window))


def write_dem(path: Path, heights_ft: ArrayLike, west_ft: float, north_ft: float, cell_ft: float) -> None:
    """Write a DEM in county feet. The first row is the northernmost; NaN is nodata."""
    heights = np.asarray(heights_ft, np.float32)
    rows, columns = heights.shape
    with stage_file(path) as draft:
        write_geotiff(draft, heights, Grid(west_ft, north_ft, cell_ft, cell_ft, rows, columns, COUNTY_CRS))
