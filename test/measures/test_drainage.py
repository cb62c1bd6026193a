"""A site's closed watersheds and runoff paths."""

import dataclasses
import math

import numpy as np
import pytest
import shapely
from dem_landscape import landscape
from dem_shapes import CRITERIA, any_dem, at, box, centers, county_dem, crater, dammed_valley

from planreview.core.base.errors import CanceledError
from planreview.core.base.progress import Progress
from planreview.core.gis.projection import crs_transform
from planreview.core.gis.vectors import read_layer
from planreview.core.measures.drainage import measure_drainage
from planreview.core.model.plan import Feature
from planreview.core.model.terrain import DemDoubt, PathEnding
from planreview.core.terrain.elevation.dem import copy_dem_window
from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds

IN_CRATER = box(161, 161, 80, 80)


def measure(dem, site, disturbed=None, impervious=None, layers=None, **options):
    def lookup(name, bounds):
        return [one for one in (layers or {}).get(name, []) if one.shape.intersects(shapely.box(*bounds))]

    disturbed = site if disturbed is None else disturbed
    return measure_drainage(dem, site, disturbed, impervious, CRITERIA, lookup=lookup, **options)


def line(*points, **fields):
    return Feature(shapely.LineString([at(*point) for point in points]), fields)


def figures(value):
    """A result without its notes, with shapes as their sizes."""
    if dataclasses.is_dataclass(value):
        return {name: figures(part) for name, part in vars(value).items() if name != "notes"}
    if isinstance(value, tuple):
        return [figures(part) for part in value]
    return (round(value.area, 2), round(value.length, 2)) if isinstance(value, shapely.Geometry) else value


def test_a_site_in_a_crater_has_its_outlet_and_the_areas_below_it(tmp_path):
    found = measure(
        county_dem(tmp_path / "d.tif", crater()), IN_CRATER, box(201, 161, 40, 80), box(196, 196, 10, 10)
    )
    (one,) = found.watersheds
    pond_sqft = 30_000 * (1.5 / 5) ** 2
    assert (found.sure, found.why_unsure, one.site_lies_in) == (True, "", True)
    assert (one.invert_ft, one.outlet_ft, one.test) == (900, 901.5, "size")
    assert (one.site_sqft, one.disturbed_sqft, one.impervious_sqft) == pytest.approx(
        (6400, 3200, 100), rel=0.03
    )
    assert one.site_below_outlet_sqft == pytest.approx(pond_sqft, rel=0.03)
    assert one.disturbed_below_outlet_sqft == pytest.approx(pond_sqft / 2, rel=0.03)
    assert one.impervious_below_outlet_sqft == 100
    assert found.disturbed_in_closed_watershed_sqft == one.disturbed_sqft
    assert (found.paths[0].ending, found.paths[0].watershed_id) == (PathEnding.CLOSED_WATERSHED, one.id)


def test_unknown_impervious_area_stays_unknown(tmp_path):
    (one,) = measure(county_dem(tmp_path / "d.tif", crater()), IN_CRATER, shapely.Polygon()).watersheds
    assert (one.impervious_sqft, one.impervious_below_outlet_sqft, one.disturbed_sqft) == (None, None, 0)


@pytest.fixture
def wide_bowl(tmp_path):
    """The rim is 2,000 ft from the middle, which is 2,505 ft from the corner."""
    return county_dem(tmp_path / "d.tif", crater(math.pi * 2000**2, 3, cells=501, cell=10), cell=10)


def test_the_window_grows_to_a_distant_rim(wide_bowl):
    found = measure(wide_bowl, box(2450, 2450, 100, 100))
    assert found.sure
    assert [(one.depth_ft, one.at_edge) for one in found.watersheds] == [(3, False)]
    assert shapely.box(*found.window).contains(found.watersheds[0].shape)


def test_at_the_limit_the_answer_is_unsure(wide_bowl):
    found = measure(wide_bowl, box(2450, 2450, 100, 100), window_limit_ft=600)
    assert (found.sure, found.doubts) == (False, (DemDoubt.LIMIT,))
    assert "600 ft" in found.why_unsure


def test_a_pond_on_the_side_of_a_wide_bowl_is_in_both(tmp_path):
    heights = crater(math.pi * 2000**2, 4.9, cells=501, cell=10)
    east, south = centers(501, 501, 10)
    heights -= np.maximum(3 - np.hypot(east - 1205, south - 2505) / 50, 0)
    found = measure(county_dem(tmp_path / "d.tif", heights, cell=10), box(1180, 2480, 50, 50))
    assert [(one.id, one.parent) for one in found.watersheds] == [(1, None), (2, 1)]
    assert found.watersheds[0].outlet_ft == 904.9


def test_a_dem_that_cuts_the_rim_is_unsure(tmp_path):
    for name, cut in (("deep", np.s_[70:131, 70:114]), ("shallow", np.s_[97:104, 97:104])):
        west, north = at(2 * cut[1].start, 2 * cut[0].start)
        dem = county_dem(tmp_path / f"{name}.tif", crater()[cut], west=west, north=north)
        assert measure(dem, box(198, 198, 6, 6)).doubts == (DemDoubt.DEM_EDGE,)


@pytest.mark.parametrize(
    ("east", "why"), [(382, "2,000 sq ft of the site"), (5000, "does not cover the site")]
)
def test_partial_cover_is_unsure(tmp_path, east, why):
    found = measure(county_dem(tmp_path / "d.tif", crater()), box(east, 100, 40, 100))
    assert DemDoubt.PARTIAL_COVER in found.doubts
    assert why in found.why_unsure


def test_a_void_does_not_erase_the_pond_but_is_a_doubt(tmp_path):
    heights = crater()
    heights[103:107, 92:97] = np.nan
    found = measure(county_dem(tmp_path / "d.tif", heights), IN_CRATER)
    assert ([one.depth_ft for one in found.watersheds], found.doubts) == ([1.5], (DemDoubt.VOIDS,))


def test_a_road_dams_a_valley_until_its_culvert_is_mapped(tmp_path):
    dem, site = county_dem(tmp_path / "d.tif", dammed_valley()), box(100, 150, 100, 100)
    layers = {
        "roads": [line((600, 0), (600, 400))],
        "trout_streams": [line((750, 0), (750, 400), name="Brook")],
    }
    (pond,) = measure(dem, site, layers=layers).watersheds
    assert (pond.outlet_ft, pond.outlet_on_road) == (904, True)

    found = measure(dem, site, layers=layers | {"culverts": [line((580, 201), (620, 201))]})
    assert (found.watersheds, found.sure) == ((), True)
    assert [(path.stream_name, path.length_ft) for path in found.paths] == [
        ("Brook", pytest.approx(550, abs=3))
    ]


def test_each_side_of_a_ridge_reaches_its_own_stream(tmp_path):
    east, _ = centers(60, 700, 10)
    dem = county_dem(tmp_path / "d.tif", 1000 - 0.01 * np.abs(east - 3000), cell=10)
    streams = [
        line((400, 0), (400, 600), name="West", trout_class="I"),
        line((6500, 0), (6500, 600), name="East"),
    ]
    found = measure(
        dem, box(2900, 250, 400, 100), box(3100, 250, 100, 100), layers={"trout_streams": streams}
    )
    assert [(p.ending, p.stream_name, p.trout_class, p.from_disturbed) for p in found.paths] == [
        (PathEnding.TROUT_STREAM, "East", None, True),
        (PathEnding.TROUT_STREAM, "West", "I", False),
    ]
    assert [path.length_ft for path in found.paths] == pytest.approx([3200, 2500], abs=10)
    assert found.sure


def test_a_stream_mapped_beside_the_channel_is_still_reached(tmp_path):
    east, south = centers(200, 400)
    dem = county_dem(tmp_path / "d.tif", 906 - 0.01 * east + 0.05 * np.abs(south - 201))
    for offset, ending in ((29, PathEnding.TROUT_STREAM), (31, PathEnding.LEAVES_DEM)):
        layers = {"trout_streams": [line((500, 201 + offset), (800, 201 + offset))]}
        assert [path.ending for path in measure(dem, box(100, 180, 40, 40), layers=layers).paths] == [ending]


def test_runoff_that_leaves_the_dem_or_passes_the_limit_says_which(tmp_path):
    east, _ = centers(60, 300, 10)
    dem, site = county_dem(tmp_path / "d.tif", 1000 - 0.01 * east, cell=10), box(200, 250, 100, 100)
    found = measure(dem, site)
    assert [(p.ending, p.length_ft) for p in found.paths] == [(PathEnding.LEAVES_DEM, 2700)]
    assert found.doubts == (DemDoubt.DEM_EDGE,)
    found = measure(dem, site, window_limit_ft=1000)
    assert ([path.ending for path in found.paths], found.doubts) == (
        [PathEnding.BEYOND_LIMIT],
        (DemDoubt.LIMIT,),
    )


def test_a_closed_watershed_that_takes_the_overflow_is_only_drained_to(tmp_path):
    east, south = centers(200, 500)
    heights = 910 - 0.01 * east + 0.02 * np.abs(south - 201)
    heights[99:102, 199:202] -= 1.5
    heights[90:111, 390:411] -= 3
    found = measure(county_dem(tmp_path / "d.tif", heights), box(200, 180, 40, 40))
    assert [(one.site_lies_in, one.site_sqft) for one in found.watersheds] == [(True, 1600), (False, 0)]


def test_a_review_agrees_with_the_map_of_the_whole_dem(tmp_path):
    dem = county_dem(tmp_path / "d.tif", landscape(700, seed=3))
    map_closed_watersheds(dem, tmp_path / "all.gpkg", CRITERIA)
    mapped, fields = read_layer(tmp_path / "all.gpkg", "closed_watersheds"), ["outlet_ft", "watershed_sqft"]
    compared = 0
    for east, south in ((200, 300), (700, 700), (1100, 300), (400, 1100), (1000, 1000)):
        site = box(east, south, 150, 120)
        found = [
            [getattr(one, f) for f in fields] for one in measure(dem, site).watersheds if one.site_lies_in
        ]
        assert sorted(found) == sorted(mapped[mapped.intersection(site).area > 0][fields].to_numpy().tolist())
        compared += len(found)
    assert compared


@pytest.mark.parametrize(("east", "limit_ft"), [(0, 5000), (0, 300), (250, 700), (9000, 5000)])
def test_the_copied_window_gives_the_same_figures(tmp_path, east, limit_ft):
    x, y = (float(value) for value in crs_transform("EPSG:8193", "EPSG:26916")(*at(0, 0)))
    meters = landscape(700, seed=2, cell=3.28) / 3.2808
    meters[300:310, 340:345] = -9999
    dem = any_dem(tmp_path / "d.tif", meters, (x, 1, 0, y, 0, -1), "EPSG:26916")
    site = box(1000 + east, 1000, 200, 150)
    first = measure(dem, site, window_limit_ft=limit_ft)
    copy_dem_window(dem, first.window, tmp_path / "copy.tif")
    assert figures(measure(tmp_path / "copy.tif", site, window_limit_ft=limit_ft)) == figures(first)
    assert bool(first.paths) == (east < 9000)


def test_it_can_be_canceled(wide_bowl):
    with pytest.raises(CanceledError):
        measure(wide_bowl, box(2450, 2450, 100, 100), progress=Progress(is_canceled=lambda: True))
