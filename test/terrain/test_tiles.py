"""A folder of tiles as a county or the USGS delivers it. The ground is one crater, 1.5 ft deep."""

import numpy as np
import pytest
from dem_shapes import CELL, CRITERIA, NORTH, WEST, any_dem, crater

from planreview.core.base.errors import InputError
from planreview.core.gis.vectors import read_layer
from planreview.core.terrain.elevation.dem import open_dem
from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds

GROUND = crater().astype("f4")
TREETOPS = GROUND.clip(min=901.4) + 5


@pytest.fixture
def tile(tmp_path):
    (tmp_path / "dem").mkdir()

    def write(name, heights=GROUND, rows=slice(0, None), columns=slice(0, None), crs="EPSG:8193"):
        place = (WEST + CELL * columns.start, CELL, 0, NORTH - CELL * rows.start, 0, -CELL)
        any_dem(tmp_path / "dem" / name, heights[rows, columns], place, crs)

    return write


def mapped(folder):
    """The depth of each closed watershed, and the notes."""
    summary = map_closed_watersheds(folder / "dem", folder / "out.gpkg", CRITERIA)
    found = read_layer(folder / "out.gpkg", "closed_watersheds")
    return list(found[found["test"] == "size"].depth_ft), " ".join(note.text for note in summary.notes)


@pytest.mark.parametrize("way", ["rows", "columns"])
@pytest.mark.parametrize(("gap", "is_mended"), [(1, True), (31, True), (32, True), (33, False)])
def test_a_seam_is_no_drain(way, gap, is_mended, tile, tmp_path):
    tile("a.tif", **{way: slice(0, 96 - gap)})
    tile("b.tif", **{way: slice(96, None)})
    depths, notes = mapped(tmp_path)
    assert ("seams" if is_mended else "in 2 pieces") in notes
    assert len(depths) == is_mended
    if gap == 1:
        assert depths == pytest.approx([1.5], abs=0.011)


def test_seams_that_cross(tile, tmp_path):
    halves = (slice(0, 95), slice(97, None))
    for number, (rows, columns) in enumerate((one, other) for one in halves for other in halves):
        tile(f"{number}.tif", rows=rows, columns=columns)
    assert mapped(tmp_path)[0] == pytest.approx([1.5], abs=0.011)


def test_two_versions_of_nad83_are_one_grid(tile, tmp_path):
    tile("a.tif", columns=slice(0, 96))
    tile("b.tif", columns=slice(96, None), crs="EPSG:7599")
    dem = open_dem(tmp_path / "dem")
    assert np.array_equal(dem.read(dem.grid.full_window), GROUND)


@pytest.mark.parametrize("name", ["12_dsm.tif", "12 First Return.tif", "12_hillshade.tif"])
def test_only_the_bare_earth_is_read(name, tile, tmp_path):
    tile(name, TREETOPS)
    tile("12_x.tif")
    depths, notes = mapped(tmp_path)
    assert depths == pytest.approx([1.5], abs=0.011)
    assert f"such as {name}, left out" in notes


def test_two_models_that_no_name_tells_apart_are_refused(tile, tmp_path):
    tile("a.tif", TREETOPS)
    tile("b.tif")
    with pytest.raises(InputError, match="cover the same ground"):
        mapped(tmp_path)
