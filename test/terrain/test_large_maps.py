"""A DEM too large to hold: going on after a stop, and the map as a review reads it."""

import hashlib
import multiprocessing
import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import geopandas
import numpy as np
import pytest
import shapely
from dem_landscape import landscape
from dem_shapes import CRITERIA, at, box, county_dem, terraces

from planreview.cli.main import main
from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import SILENT, Progress
from planreview.core.gis.geopackage import query, table_names
from planreview.core.gis.vectors import read_layer
from planreview.core.office import reference as office_reference
from planreview.core.office.reference import FileReference
from planreview.core.terrain import array_cache
from planreview.core.terrain import tiling as tiling_module
from planreview.core.terrain.array_cache import ArrayCache
from planreview.core.terrain.depressions.basin_map import FlowSurface
from planreview.core.terrain.depressions.storage import measure_storage
from planreview.core.terrain.depressions.watershed_regions import WatershedRegions
from planreview.core.terrain.depressions.watersheds import WatershedFinder
from planreview.core.terrain.elevation.dem import Dem
from planreview.core.terrain.grid import Window, array_reader
from planreview.core.terrain.tiling import Tiling
from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds

LARGE = Tiling(60, 2, 1, 0, 500)


@pytest.fixture
def dem(tmp_path):
    heights = landscape(360, seed=4)
    heights[100:110, 100:130] = heights[:, 200] = np.nan
    heights[3, 3] = -999
    return county_dem(tmp_path / "dem.tif", heights)


@pytest.fixture
def cells_read(monkeypatch):
    counts, read = [], Dem.read
    monkeypatch.setattr(Dem, "read", lambda dem, window: counts.append(window.cells) or read(dem, window))
    return counts


def run(dem, name="out.gpkg", criteria=CRITERIA, tiling=LARGE, **options):
    summary = map_closed_watersheds(dem, dem.with_name(name), criteria, tiling=tiling, **options)
    layers = [read_layer(dem.with_name(name), layer) for layer in ("closed_watersheds", "inundation")]
    return [layer.sort_values("id").to_wkb().to_csv(index=False) for layer in layers], [
        note.text for note in summary.notes
    ]


def stop(dem, share, **options):
    shares = [0]
    with pytest.raises(CanceledError):
        run(
            dem, progress=Progress(lambda done, _: shares.append(done), lambda: shares[-1] > share), **options
        )


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("share", "most_left"), [(0.06, 0.99), (0.4, 0.5), (0.65, 0.15), (0.9, 0)])
def test_a_stopped_run_goes_on_to_the_same_map_and_notes(dem, cells_read, share, most_left):
    rows, notes = run(dem, "small.gpkg", tiling=Tiling())
    cells_read.clear()
    assert run(dem, "whole.gpkg") == (rows, notes)
    whole = sum(cells_read)
    stop(dem, share)
    assert not dem.with_name("out.gpkg").exists()
    cells_read.clear()
    assert run(dem) == (rows, [*notes, "This run went on from where an earlier one was stopped."])
    assert any("-999" in note for note in notes)
    assert sum(cells_read) <= most_left * whole
    assert names_in(dem.parent) == ["dem.tif", "out.gpkg", "small.gpkg", "whole.gpkg"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("share", [0.4, 0.9])
def test_a_killed_run_goes_on_too(dem, cells_read, monkeypatch, share):
    rows, whole = run(dem, "whole.gpkg")[0], sum(cells_read)
    monkeypatch.setattr(array_cache, "SAVED_EVERY_S", 0)
    dying = Progress(lambda done, _: done > share and os._exit(9))
    process = multiprocessing.get_context("fork").Process(target=run, args=(dem,), kwargs={"progress": dying})
    process.start()
    process.join()
    assert process.exitcode == 9
    cells_read.clear()
    assert run(dem)[0] == rows
    assert sum(cells_read) < whole / 2
    assert names_in(dem.parent) == ["dem.tif", "out.gpkg", "whole.gpkg"]


@pytest.mark.parametrize("change", ["heights", "depth", "culverts", "tiles", "curve number"])
def test_earlier_work_is_used_only_where_it_still_holds(dem, change):
    stop(dem, 0.9)
    culverts = dem.with_name("culverts.gpkg")
    geopandas.GeoSeries([shapely.LineString([at(100, 100), at(500, 500)])], crs=8193).to_file(culverts)
    if change == "heights":
        county_dem(dem, landscape(360, seed=5))
    options = {
        "depth": {"criteria": replace(CRITERIA, noise_depth_ft=0.2)},
        "culverts": {"culverts": culverts},
        "tiles": {"tiling": replace(LARGE, tile_cells=50)},
        "curve number": {"criteria": replace(CRITERIA, curve_number=40)},
    }.get(change, {})
    rows, notes = run(dem, **options)
    assert rows == run(dem, "fresh.gpkg", **options)[0]
    assert ("went on from" if change == "curve number" else "started afresh") in notes[-1]


def test_a_second_run_and_damaged_work_are_refused(dem):
    def again(share, _):
        with pytest.raises(InputError, match="Another run is making this map"):
            run(dem)
        raise CanceledError

    with pytest.raises(CanceledError):
        run(dem, progress=Progress(again))
    (dem.with_name("out.gpkg.unfinished") / "work.sqlite").write_bytes(b"no database" * 100)
    with pytest.raises(InputError, match="Delete that folder"):
        run(dem)


def test_a_full_disk_keeps_what_was_saved_and_nothing_after(tmp_path):
    with closing(sqlite3.connect(tmp_path / "work.sqlite")) as database:
        cache = ArrayCache(LARGE, database)
        database.execute("PRAGMA max_page_count = 20")
        cache.put("saved", np.arange(3))
        cache.save()
        for act in (
            lambda: cache.put("large", np.zeros(10**5)),
            lambda: cache.put("later", np.zeros(1)),
            cache.save,
        ):
            with pytest.raises(OSError, match="full"):
                act()
    assert query(tmp_path / "work.sqlite", "SELECT key FROM arrays") == [("'saved'",)]


def test_the_command_says_where_the_work_is_kept(dem, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(tiling_module, "Tiling", lambda **chosen: replace(LARGE, **chosen))
    scratch = dem.with_name("scratch")
    words = ["watersheds", str(dem), "--out", str(dem.with_name("out.gpkg")), "--scratch", str(scratch)]
    with monkeypatch.context() as patch:
        patch.setattr(WatershedRegions, "batches", interrupt)
        assert main(words) == 130
    assert f"The work so far is in {scratch / 'out.gpkg.unfinished'}" in capsys.readouterr().err
    assert main(words) == 0
    assert "went on from" in capsys.readouterr().out
    assert not names_in(scratch)


def test_one_large_family_is_outlined_a_little_at_a_time():
    heights = terraces(20)
    ground = FlowSurface(array_reader(heights), Window(0, 0, *heights.shape), (10, 10))
    with ArrayCache(tiling := replace(LARGE, outline_runs=20)) as cache:
        found = WatershedFinder(ground, CRITERIA, tiling, cache, SILENT)
        families = WatershedRegions(
            found.basin_map, measure_storage(found.basin_map, found.tree, SILENT), found.closure, None
        )
        batches = [set(families.packing.unpack(land).region) for land, _ in families.batches(SILENT)]
    assert set(found.closure.outermost) == {0, 1}
    assert sorted(number for batch in batches for number in batch) == list(range(1, 2 * 20))
    assert max(map(len, batches)) <= 4


@pytest.fixture
def nested_map(tmp_path):
    run(county_dem(tmp_path / "dem.tif", terraces(5), 10))
    return tmp_path / "out.gpkg"


@pytest.mark.parametrize("whole", [False, True])
def test_a_review_reads_only_the_outermost_shapes_until_the_map_is_edited(nested_map, whole):
    def shapes():
        files = FileReference(nested_map)
        found = (files.load_into_memory() if whole else files).features(
            "closed_watersheds", box(0, 0, 900, 200).bounds
        )
        return [feature.shape for feature in found]

    every = read_layer(nested_map, "closed_watersheds")
    (outermost,) = shapes()
    assert len(every) == 9
    assert outermost.equals(shapely.union_all(every.geometry))
    with closing(sqlite3.connect(nested_map)) as database, database:
        database.execute("DELETE FROM closed_watersheds WHERE parent IS NULL")
    assert len(shapes()) == 8


def test_the_overview_is_within_two_steps_of_the_outermost_shapes(dem):
    run(dem)
    overview = read_layer(dem.with_name("out.gpkg"), "closed_watersheds_overview").query("shows != 'pond'")
    exact = read_layer(dem.with_name("out.gpkg"), "closed_watersheds").query("parent.isna()").set_index("id")
    assert sorted(overview["id"]) == sorted(exact.index)
    for one in overview.itertuples():
        assert one.shows == exact["test"][one.id]
        assert exact.geometry[one.id].buffer(2 * 8 * 2).covers(one.geometry)
        assert one.geometry.area == pytest.approx(exact.geometry[one.id].area, rel=0.3)


def test_mapping_again_keeps_a_saved_style_and_drops_what_is_outdated(nested_map):
    dem, styles = (
        nested_map.with_name("dem.tif"),
        "SELECT f_table_name, styleQML = 'theirs' FROM layer_styles",
    )
    run(dem, tiling=Tiling())
    assert table_names(nested_map) == {"closed_watersheds", "inundation", "coverage"}
    run(dem)
    with closing(sqlite3.connect(nested_map)) as database, database:
        database.execute(
            "UPDATE layer_styles SET styleQML = 'theirs', styleSLD = '' WHERE f_table_name = 'inundation'"
        )
    run(dem)
    assert dict(query(nested_map, styles)) == {
        "closed_watersheds": 0,
        "closed_watersheds_overview": 0,
        "inundation": 1,
    }


@pytest.mark.parametrize(("size", "reads"), [(4999, 3), (5000, 2), (5001, 2)])
def test_a_large_reference_file_is_hashed_again_only_once_changed(tmp_path, monkeypatch, size, reads):
    calls, hashed, path = [], office_reference.hash_file, tmp_path / "map.gpkg"
    monkeypatch.setattr(office_reference, "MIN_CACHED_BYTES", 5000)
    monkeypatch.setattr(office_reference, "hash_file", lambda *its: calls.append(its) or hashed(*its))
    path.write_bytes(bytes(size))
    assert office_reference.hash_file_cached("map", path) == office_reference.hash_file_cached("map", path)
    path.write_bytes(changed := bytes(size - 1) + b"x")
    os.utime(path, (1, 1))
    assert office_reference.hash_file_cached("map", path).sha256 == hashlib.sha256(changed).hexdigest()
    assert len(calls) == reads
