"""`planreview watersheds`, from file to GeoPackage."""

from dataclasses import replace

import flood_reference
import geopandas
import numpy as np
import pytest
import shapely
from dem_landscape import landscape
from dem_shapes import CRITERIA, at, box, centers, county_dem, crater, dammed_valley

from planreview.cli.main import main
from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.gis.vectors import read_layer
from planreview.core.office.settings import Office
from planreview.core.rules.watershed_criteria import watershed_criteria
from planreview.core.terrain.elevation.dem import open_dem
from planreview.core.terrain.tiling import Tiling
from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds


@pytest.fixture
def mapped(tmp_path):
    def run(heights, criteria=CRITERIA, cell=2.0, **options):
        dem = county_dem(tmp_path / "dem.tif", heights, cell)
        run.summary = map_closed_watersheds(dem, tmp_path / "out.gpkg", criteria, **options)
        return read_layer(tmp_path / "out.gpkg", "closed_watersheds").sort_values("id")

    return run


def save(path, name, shapes, crs="EPSG:8193"):
    geopandas.GeoDataFrame(geometry=shapes, crs="EPSG:8193").to_crs(crs).to_file(path, layer=name)
    return path


def test_the_criteria_are_the_ordinances():
    assert watershed_criteria(Office()) == CRITERIA
    with pytest.raises(InputError, match="curve number is 0"):
        watershed_criteria(Office(), 0)


@pytest.mark.parametrize(
    ("sqft", "depth_ft", "tests"),
    [
        (19_999, 1, ["storm"]),
        (20_000, 1, ["size"]),
        (20_001, 1, ["size"]),
        (20_000, 0.99, ["storm"]),
        (20_000, 0.996, ["size"]),
        (20_000, 1.01, ["size"]),
        (1_999, 0.5, []),
        (2_000, 0.5, ["storm"]),
        (2_001, 0.51, ["storm"]),
        (2_000, 0.49, []),
    ],
)
def test_each_threshold(mapped, sqft, depth_ft, tests):
    width = next(width for width in range(100, 0, -1) if sqft % width == 0)
    heights = np.pad(np.full((sqft // width, width), 950 - depth_ft), 1, constant_values=950)
    assert list(mapped(heights, cell=1)["test"]) == tests


@pytest.mark.parametrize(("rain_in", "tests"), [(5.99, ["storm"]), (6, ["storm"]), (6.01, [])])
def test_storage_must_hold_the_storm(mapped, rain_in, tests):
    heights = np.pad(np.full((50, 50), 949.5), 1, constant_values=950)
    assert list(mapped(heights, replace(CRITERIA, storm_in=rain_in, curve_number=100))["test"]) == tests


def test_a_craters_figures_and_layers(mapped, tmp_path):
    (row,) = mapped(crater(30_000, 2.5)).to_dict("records")
    assert (row["invert_ft"], row["outlet_ft"], row["depth_ft"], row["at_edge"]) == (900, 902.5, 2.5, False)
    figures = (row["watershed_sqft"], row["pond_sqft"], row["storage_cuft"])
    assert figures == pytest.approx((30_000, 7_500, 7_500 * 2.5 / 3), rel=0.05)
    assert (row["outlet_x"], row["outlet_y"]) == at(251, 201)
    assert read_layer(tmp_path / "out.gpkg", "inundation").area.tolist() == [row["pond_sqft"]]
    coverage = read_layer(tmp_path / "out.gpkg", "coverage")
    assert (list(coverage["layer"]), coverage.crs.to_epsg()) == (["closed_watersheds"], 8193)
    assert coverage.geometry[0].equals(box(0, 0, 402, 402))


def twin_bowls(rim_ft):
    """Floors at 900 and 901 ft, 200 ft square, with a sill at 903 ft between them."""
    floor = np.hstack([np.full((100, 100), 900), np.full((100, 1), 903), np.full((100, 100), 901)])
    return np.pad(floor, 1, constant_values=rim_ft)


def test_nested_depressions_are_each_listed(mapped):
    found = mapped(twin_bowls(905))
    assert found[["invert_ft", "outlet_ft", "pond_sqft", "storage_cuft"]].to_numpy().tolist() == [
        [900, 905, 80_400, 360_800],
        [901, 903, 40_000, 80_000],
        [900, 903, 40_000, 120_000],
    ]
    assert list(found["parent"].fillna(0)) == [0, 1, 1]
    assert found["at_edge"].all()


def test_a_small_deep_hole_overflows_into_the_closed_pond_beside_it(mapped):
    floor = np.hstack([np.full((100, 2), 890), np.full((100, 1), 903), np.full((100, 100), 901)])
    found = mapped(np.pad(floor, 1, constant_values=905))
    assert found[["invert_ft", "outlet_ft", "watershed_sqft"]].to_numpy().tolist() == [
        [890, 905, 41_200],
        [901, 903, 41_200],
    ]


def test_two_ponds_that_spill_at_one_level_stay_two(mapped):
    found = mapped(twin_bowls(903))
    assert (len(found), found["parent"].isna().all()) == (2, True)


@pytest.mark.parametrize(("upper_cells", "count"), [(3, 1), (30, 2)])
def test_an_upstream_pond_adds_its_land_unless_it_is_closed(mapped, upper_cells, count):
    east, south = centers(100, 300)
    heights = 910 - 0.01 * east + 0.02 * np.abs(south - 101)
    heights[40:61, 250:270] -= 3
    alone = mapped(heights)["watershed_sqft"].sum()
    heights[50 - upper_cells : 51 + upper_cells, 20:40] -= 2
    found = mapped(heights)
    assert (len(found), found["watershed_sqft"].sum()) == (count, alone)


def test_a_void_does_not_drain_a_pond_but_a_bay_in_the_edge_does(mapped):
    heights = crater()
    heights[104:107, 92:97] = np.nan
    assert mapped(heights)[["depth_ft", "has_void"]].to_numpy().tolist() == [[1.5, True]]
    heights[104:, 60:95] = np.nan  # wider than a seam
    assert mapped(heights).empty


@pytest.mark.parametrize(
    "culvert",
    [shapely.LineString([at(590, 205), at(612, 198)]), shapely.Point(at(600, 201))],
    ids=["line that stops short", "point"],
)
def test_a_culvert_drains_the_pond_behind_a_road(mapped, tmp_path, culvert):
    office = save(
        tmp_path / "office.gpkg", "roads", [shapely.LineString([at(600, 0), at(600, 400)])], "EPSG:3071"
    )
    save(office, "culverts", [culvert], "EPSG:4326")
    assert mapped(dammed_valley())["outlet_on_road"].isna().tolist() == [True]
    assert mapped(dammed_valley(), roads=office)["outlet_on_road"].tolist() == [True]
    assert mapped(dammed_valley(), culverts=office).empty
    assert mapped.summary.culverts == 1


def test_an_outlet_away_from_roads_is_not_marked(mapped, tmp_path):
    roads = save(tmp_path / "r.gpkg", "paved", [box(0, 0, 240, 400)])
    assert mapped(crater(30_000, 2.5), roads=roads)["outlet_on_road"].tolist() == [False]


def test_streaming_in_small_pieces_writes_the_same_map(mapped):
    heights = landscape(500, seed=4)
    heights[200:230, 100:300] = heights[40:44, 60:70] = heights[:30, :30] = np.nan
    whole, pieces = mapped(heights), mapped(heights, tiling=Tiling(50, 3, 2, 0, 500))
    assert len(whole) > 3
    assert whole.to_wkb().reset_index(drop=True).equals(pieces.to_wkb().reset_index(drop=True))


def test_real_lidar_has_the_reference_floods_ponds(shared, tmp_path):
    path = shared / "data" / "dem" / "potholes_1m.tif"
    map_closed_watersheds(path, tmp_path / "out.gpkg", replace(CRITERIA, watershed_sqft=0))
    found = read_layer(tmp_path / "out.gpkg", "closed_watersheds").query("test == 'size' and parent.isna()")
    dem = open_dem(path)
    heights = dem.read(dem.grid.full_window)
    ponds = flood_reference.outermost_ponds(heights)
    expected = [pond.sum() * 10.76387 for pond, outlet in ponds if outlet - heights[pond].min() >= 0.995]
    assert sorted(found["pond_sqft"]) == pytest.approx(sorted(expected), abs=1)


def test_canceling_leaves_the_earlier_map(mapped, tmp_path):
    mapped(crater())
    before, shares = (tmp_path / "out.gpkg").read_bytes(), [0]
    with pytest.raises(CanceledError):
        mapped(
            twin_bowls(905),
            progress=Progress(lambda share, _: shares.append(share), lambda: shares[-1] > 0.7),
        )
    assert shares == sorted(shares)
    assert (tmp_path / "out.gpkg").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dem.tif", "out.gpkg"]


def test_the_command_takes_the_offices_thresholds(tmp_path, capsys):
    dem, out = county_dem(tmp_path / "dem.tif", crater(16_000, 1)), tmp_path / "out.gpkg"
    (tmp_path / "office.toml").write_text("[thresholds]\nclosed_watershed_sqft = 10000")
    for options, count in (([], 0), (["--office", str(tmp_path / "office.toml")], 1)):
        assert main(["watersheds", str(dem), "--out", str(out), "--curve-number", "78", *options]) == 0
        assert len(read_layer(out, "closed_watersheds")) == count
    assert "curve number 78" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dem.tif --out out.shp", "ends in .gpkg"),
        ("dem.tif --out out.gpkg --curve-number 101", "curve number is 101"),
        ("dem.tif --out out.gpkg --culverts none.shp", "no file of culverts"),
        ("dem.tif --out out.gpkg --roads dem.tif", "Cannot read roads"),
        ("dem.tif --out c.gpkg --culverts c.gpkg", "also an input"),
        ("blank.tif --out out.gpkg", "holds no heights"),
    ],
)
def test_the_command_refuses_by_cause(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    county_dem(tmp_path / "dem.tif", crater())
    county_dem(tmp_path / "blank.tif", np.full((5, 5), np.nan))
    assert main(["watersheds", *words.split()]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out.*"))
