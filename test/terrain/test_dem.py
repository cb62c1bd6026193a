"""DEMs as they really come, on whichever raster back end is installed."""

import numpy as np
import pytest
from dem_shapes import CELL, NORTH, WEST, any_dem, at, centers, county_dem, crater, vrt

from planreview.core.base.errors import InputError
from planreview.core.gis.projection import crs_transform
from planreview.core.terrain.elevation.dem import copy_dem_window, open_dem
from planreview.core.terrain.elevation.files import dem_files
from planreview.core.terrain.elevation.units import cell_size_ft
from planreview.core.terrain.grid import Window, array_reader
from planreview.core.terrain.nodata.coverage import scan_coverage
from planreview.core.terrain.tiling import Tiling

EAST, SOUTH = centers(30, 40)
FEET = (900 + 0.01 * EAST + 0.03 * SOUTH).astype("f4")
METERS = FEET * 1200 / 3937
FAR_AWAY = {"transform": (430_000, 1, 0, 5_150_000, 0, -1), "crs": "EPSG:26915"}


def read(path, z_units=None):
    dem = open_dem(path, z_units)
    return dem.read(dem.grid.full_window), " ".join(note.text for note in dem.notes())


def with_gap(cells, value):
    cells = cells.copy()
    cells[3:20, 4:30] = value
    return cells


FORMS = {
    "feet": (FEET, {}),
    "doubles": (FEET.astype("f8"), {}),
    "meters, by their range": (METERS, {}),
    "meters, by the band": (METERS, {"unit": "metre", **FAR_AWAY}),
    "feet, by the band": (FEET, {"unit": "US survey foot", **FAR_AWAY}),
    "feet, by the vertical system": (FEET, FAR_AWAY | {"crs": "EPSG:26915+6360"}),
    "meters, by the grid": (METERS, FAR_AWAY),
    "centimeters": ((METERS * 100).round().astype("i4"), {}),
    "scale and offset": (((FEET - 900) * 100).round().astype("i2"), {"scale": 0.01, "offset": 900}),
    "south up": (FEET[::-1], {"transform": (WEST, CELL, 0, NORTH - 60, 0, CELL)}),
    "east to west": (FEET[:, ::-1], {"transform": (WEST + 80, -CELL, 0, NORTH, 0, -CELL)}),
    "no coordinate system": (FEET, {"crs": None}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_north_up_feet(tmp_path, form):
    cells, options = FORMS[form]
    dem = open_dem(any_dem(tmp_path / "d.tif", cells, **options))
    window = Window(-2, 5, 11, 45)
    np.testing.assert_allclose(dem.read(window), array_reader(FEET)(window), atol=0.02, rtol=0)
    assert (dem.grid.west, dem.grid.north) in {(WEST, NORTH), (430_000, 5_150_000)}


def test_assumed_units_are_stated_and_can_be_overridden(tmp_path):
    assert "read in meters, in which" in read(any_dem(tmp_path / "a.tif", METERS))[1]
    assert "the unit of its grid" in read(far := any_dem(tmp_path / "b.tif", FEET, **FAR_AWAY))[1]
    assert (read(far, "ft")[0][0, 0], read(far, "ft")[1]) == (FEET[0, 0], "")
    assert "Check the unit" in read(any_dem(tmp_path / "c.tif", FEET, unit="m"))[1]


@pytest.mark.parametrize(
    "value", [-99999, -9999, -999, -1, 0, 9999, -32768, 32767, -3.4028235e38, 3.4e38, np.inf]
)
@pytest.mark.parametrize("cells", [FEET, METERS], ids=["feet", "meters"])
def test_undeclared_no_data_is_a_gap_and_is_noted(tmp_path, cells, value):
    heights, notes = read(any_dem(tmp_path / "d.tif", with_gap(cells, value)))
    np.testing.assert_allclose(heights, with_gap(FEET, np.nan), atol=0.001, rtol=0)
    assert "read as no data" in notes


@pytest.mark.parametrize(
    ("value", "options"),
    [(np.nan, {}), (1, {"nodata": 1}), (5, {"mask": with_gap(np.ones(FEET.shape, bool), False)})],
)
def test_declared_no_data_is_a_gap(tmp_path, value, options):
    heights, notes = read(any_dem(tmp_path / "d.tif", with_gap(FEET, value), unit="ft", **options))
    np.testing.assert_array_equal(heights, with_gap(FEET, np.nan))
    assert not notes


def test_zero_is_ground_near_the_sea(tmp_path):
    assert not np.isnan(read(any_dem(tmp_path / "d.tif", with_gap(FEET - 895, 0), **FAR_AWAY))[0]).any()


def test_web_mercator_cells_have_their_size_on_the_ground(tmp_path):
    x, y = (float(value) for value in crs_transform("EPSG:8193", "EPSG:3857")(*at(0, 0)))
    grid = open_dem(any_dem(tmp_path / "d.tif", FEET, (x, 1, 0, y, 0, -1), "EPSG:3857")).grid
    east, north = crs_transform("EPSG:3857", "EPSG:8193")([x, x + 1, x], [y, y, y + 1])
    assert cell_size_ft(grid) == pytest.approx((east[1] - east[0], north[2] - north[0]), rel=0.004)


@pytest.fixture
def tiles(tmp_path):
    folder = tmp_path / "tiles"
    (folder / "more").mkdir(parents=True)
    county_dem(folder / "b.tif", FEET[:, :25])
    any_dem(folder / "more" / "a.TIF", FEET[:, 20:], (WEST + 40, CELL, 0, NORTH, 0, -CELL))
    (folder / "._b.tif").write_bytes(b"a Mac's notes")
    return folder


def test_a_folder_of_overlapping_tiles_and_a_vrt_read_as_one(tiles):
    index = vrt(tiles / "all.vrt", FEET.shape, [("b.tif", 0, 0, 30, 25), ("more/a.TIF", 0, 20, 30, 20)])
    for dem in (tiles, index):
        np.testing.assert_array_equal(read(dem)[0], FEET)
    assert dem_files(tiles) == (tiles / "b.tif", tiles / "more" / "a.TIF")
    assert dem_files(index) == (index, *dem_files(tiles))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"transform": (WEST + 81, CELL, 0, NORTH, 0, -CELL)}, "alignment"),
        ({"transform": (WEST + 80, 3, 0, NORTH, 0, -3)}, "cell size"),
        ({"crs": "EPSG:2289"}, "coordinate system"),
    ],
)
def test_unlike_tiles_are_refused(tiles, options, cause):
    any_dem(tiles / "odd.tif", FEET, **options)
    with pytest.raises(InputError, match=rf"odd\.tif differ in {cause}"):
        open_dem(tiles)


def test_a_tile_in_another_unit_is_converted_if_it_says_so_and_else_refused(tiles):
    beside = (WEST + 80, CELL, 0, NORTH, 0, -CELL)
    any_dem(tiles / "more" / "odd.tif", METERS, beside)
    with pytest.raises(InputError, match="same unit"):
        read(tiles)
    any_dem(tiles / "more" / "odd.tif", METERS, beside, unit="m")
    np.testing.assert_allclose(read(tiles)[0], np.hstack([FEET, FEET]), atol=0.001, rtol=0)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (FEET, {"crs": "EPSG:4326", "transform": (-89.4, 1e-5, 0, 43, 0, -1e-5)}, "not a projected"),
        (FEET, {"transform": (WEST, 2, 0.5, NORTH, 0.5, -2)}, "rotated"),
        (FEET, {"crs": None, "transform": (5000, 2, 0, 5000, 0, -2)}, "names no coordinate system"),
        (EAST.astype("u1"), {}, "hillshade"),
        (FEET * 100, FAR_AWAY, "which no ground has"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_by_cause(tmp_path, cells, options, cause):
    with pytest.raises(InputError, match=cause):
        open_dem(any_dem(tmp_path / "d.tif", cells, **options))


def test_missing_and_damaged_files_are_refused(tmp_path):
    whole = county_dem(tmp_path / "whole.tif", crater(cells=601)).read_bytes()
    (tmp_path / "cut.tif").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.tif").write_text("not a raster")
    (tmp_path / "empty").mkdir()
    vrt(tmp_path / "gap.vrt", (5, 5), [("gone.tif", 0, 0, 5, 5)])
    vrt(tmp_path / "loop.vrt", (5, 5), [("loop.vrt", 0, 0, 5, 5)])
    causes = {
        "cut.tif": "Cannot read heights from cut.tif",
        "text.tif": "Cannot read heights from text.tif",
        "none.tif": "There is no DEM",
        "empty": "holds no DEM tiles",
        "gap.vrt": "gone.tif, which is not a file",
        "loop.vrt": "nests VRTs",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)


def test_a_copied_window_keeps_the_grid_and_never_replaces_the_dem(tmp_path):
    dem = any_dem(tmp_path / "d.tif", with_gap(METERS, -9999))
    bounds = (*at(11, 31), *at(500, 5))
    copy_dem_window(dem, bounds, tmp_path / "copy.tif")
    copy = open_dem(tmp_path / "copy.tif")
    assert (copy.grid.west, copy.grid.north, copy.notes()) == (*at(10, 4), [])
    np.testing.assert_array_equal(copy.read(copy.grid.full_window), read(dem)[0][2:16, 5:])
    with pytest.raises(InputError, match="not replaced"):
        copy_dem_window(dem, bounds, dem)


def surveyed(tmp_path, heights, cell=CELL):
    dem = open_dem(county_dem(tmp_path / "d.tif", heights, cell))
    return scan_coverage(dem.read, dem.grid, (cell, cell), Tiling(7, 2)), dem.grid.full_window


def test_a_small_void_in_a_plane_is_filled_exactly_in_any_window(tmp_path):
    found, whole = surveyed(tmp_path, with_gap(FEET, np.nan))
    for window in whole.split(9, 11):
        np.testing.assert_allclose(found.voids.read(window), FEET[window.slices(whole)], atol=2e-4, rtol=0)
    assert found.footprint.area == (30 * 40 - 17 * 26) * 4
    assert "1,768 sq ft" in found.notes[0].text


def test_a_large_void_is_level_with_its_lowest_shore_and_its_island_is_no_edge(tmp_path):
    heights = with_gap(FEET, np.nan)
    heights[10:13, 10:13], heights[11, 11] = 950, np.nan
    found, whole = surveyed(tmp_path, heights, cell=12)
    filled = found.voids.read(whole)
    assert (filled[19, 29], filled[11, 11]) == (FEET[2, 3], 950)
    assert found.edge.length == 2 * (30 + 40) * 12


def test_no_data_that_reaches_the_edge_corner_to_corner_is_no_void(tmp_path):
    heights = with_gap(FEET, np.nan)
    heights[[0, 1, 2], [1, 2, 3]] = np.nan
    found, whole = surveyed(tmp_path, heights)
    np.testing.assert_array_equal(found.voids.read(whole), heights)


@pytest.mark.parametrize(
    ("heights", "cell", "warning"),
    [
        (FEET, 15, ""),
        (FEET, 16, "16 ft wide"),
        (FEET.round(), 2, "whole feet"),
        (EAST * 3937 / 1200 + 3937 / 4, 2, "whole meters"),
    ],
)
def test_a_coarse_dem_is_warned_of(tmp_path, heights, cell, warning):
    notes = surveyed(tmp_path, heights, cell)[0].notes
    assert [warning in note.text for note in notes] == [True] * bool(warning)
