"""Cut, fill, the strip and slopes, against arithmetic."""

import numpy as np
import pytest
import shapely
from dem_shapes import any_dem, at, box, centers, county_dem
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.gis.projection import crs_transform
from planreview.core.measures.grading.raster import measure_grading
from planreview.core.model.terrain import StripGrade
from planreview.core.terrain.elevation.sampling import cell_coverage
from planreview.core.terrain.grid import Grid

EAST, SOUTH = centers(100, 100)
LEVEL = np.full(EAST.shape, 900.0)
LOT = box(20, 20, 160, 160)
WEST_STRIP, EAST_STRIP = box(20, 40, 5, 100), box(175, 40, 5, 100)


@pytest.fixture
def grade(tmp_path):
    def measure(existing, proposed, disturbed=LOT, pieces=(WEST_STRIP, EAST_STRIP)):
        if isinstance(existing, np.ndarray):
            existing = county_dem(tmp_path / "dem.tif", existing)
        if isinstance(proposed, np.ndarray):
            proposed = county_dem(tmp_path / "proposed.tif", proposed)
        return measure_grading(
            existing, proposed, disturbed, pieces, LOT.boundary, tolerance_ft=0.1, house_slope_in_per_ft=0.5
        )

    return measure


def test_cut_and_fill_add_and_never_cancel(grade):
    proposed = LEVEL.copy()
    proposed[20:47, 20:45] += 2
    proposed[50:77, 20:45] -= 2
    found = grade(LEVEL, proposed)
    assert (found.cut_cy, found.fill_cy, found.earthwork_cy, found.covered_share) == (200, 200, 400, 1)
    assert not found.notes


def test_a_slanted_outline_counts_parts_of_cells(grade):
    triangle = shapely.Polygon([at(30.3, 30.7), at(120.3, 30.7), at(55.1, 90.7)])
    found = grade(LEVEL, LEVEL + 1, triangle)
    assert found.fill_cy == 100
    assert any("Outside the disturbed area" in note.text and note.prominent for note in found.notes)


def test_a_dem_in_meters_on_another_grid_gives_the_same_volume(grade, tmp_path):
    x, y = (float(value) for value in crs_transform("EPSG:8193", "EPSG:26916")(*at(-50, -50)))
    across, down = centers(100, 100, 1)
    county_x, _ = crs_transform("EPSG:26916", "EPSG:8193")(x + across, y - down)
    meters = (900 + 0.1 * (county_x - at(0, 0)[0])) * 1200 / 3937
    found = grade(any_dem(tmp_path / "m.tif", meters, (x, 1, 0, y, 0, -1), "EPSG:26916"), 900.5 + 0.1 * EAST)
    assert (found.cut_cy, found.fill_cy) == pytest.approx((0, 160 * 160 * 0.5 / 27), abs=0.1)
    assert found.existing_slopes.mean_pct == 10


def test_without_a_proposed_surface_only_the_slopes_are_known(grade):
    found = grade(900 + 0.05 * EAST, None)
    assert (found.cut_cy, found.covered_share, found.covered_fill_cy, found.proposed_slopes) == (None,) * 4
    assert found.strip == (StripGrade(False, 0),) * 2
    assert found.existing_slopes.mean_pct == 5


def test_partial_cover_gives_only_a_lower_bound(grade):
    found = grade(LEVEL, (LEVEL + 2.7)[:, :50])
    assert (found.fill_cy, found.earthwork_cy, found.covered_share) == (None, None, 0.5)
    assert found.covered_earthwork_cy == 80 * 160 * 2.7 / 27
    assert [(piece.covered, piece.max_rise_ft) for piece in found.strip] == [(True, 2.7), (False, None)]


def test_a_surface_clipped_to_the_disturbed_area_covers_it_but_one_with_a_hole_does_not(grade):
    disturbed = shapely.Point(at(100, 100)).buffer(30)
    clipped = np.where(shapely.contains_xy(disturbed, *at(EAST, SOUTH)), 901, np.nan)
    assert grade(LEVEL, clipped, disturbed).fill_cy == pytest.approx(disturbed.area / 27, rel=0.03)
    clipped[50, 50] = np.nan
    assert grade(LEVEL, clipped, disturbed).fill_cy is None


def test_grading_outside_the_disturbed_area_is_kept_apart(grade):
    found = grade(LEVEL, LEVEL + 2.7 * (EAST > 150), box(20, 20, 50, 50))
    assert (found.earthwork_cy, found.outside_earthwork_cy) == (0, 50 * 200 * 2.7 / 27)


def test_a_surface_on_a_local_datum_is_not_compared(grade):
    found = grade(LEVEL, LEVEL - 800)
    assert (found.cut_cy, found.covered_cut_cy, found.strip[0].covered) == (None, None, False)
    assert any("800 ft below" in note.text for note in found.notes)


@pytest.mark.parametrize(("change", "sqft"), [(0.09, 0), (0.1, 0), (0.11, 500), (-0.1, 0), (-0.11, 500)])
def test_the_survey_tolerance(grade, change, sqft):
    west, east = grade(LEVEL, LEVEL + change * (EAST < 100)).strip
    assert (west.changed_sqft, west.max_rise_ft, west.max_fall_ft) == (sqft, max(change, 0), max(-change, 0))
    assert (east.changed_sqft, east.within_house_slope) == (0, True)


def test_fill_that_starts_at_the_strips_edge_leaves_it_unchanged(grade):
    assert grade(LEVEL, LEVEL + 3 * (EAST >= 25)).strip[0].changed_sqft == 0


@pytest.mark.parametrize(
    ("inches_a_foot", "more_ft", "within"),
    [(0.5, 0, True), (0.5, 0.09, True), (0.5, 0.12, False), (1.5, 0, False), (-0.5, 0, False)],
)
def test_the_slope_allowed_for_a_house(grade, inches_a_foot, more_ft, within):
    piece = grade(LEVEL, LEVEL + more_ft + inches_a_foot / 12 * (EAST - 20)).strip[0]
    assert piece.changed_sqft > 0
    assert piece.within_house_slope is within


@pytest.mark.parametrize(("percent", "steep_sqft"), [(11.9, 0), (12, 0), (12.1, 25_600)])
def test_slopes_over_twelve_percent(grade, percent, steep_sqft):
    found = grade(900 + percent / 100 * (0.6 * EAST + 0.8 * SOUTH), LEVEL)
    slopes = found.existing_slopes
    assert (slopes.mean_pct, slopes.max_pct, slopes.over_12_pct_sqft) == (percent, percent, steep_sqft)
    assert [one.sqft for one in found.proposed_slopes.classes] == [25_600, 0, 0, 0, 0]


def test_nothing_disturbed_is_no_earthwork(grade):
    found = grade(LEVEL, LEVEL, shapely.Polygon(), ())
    assert (found.earthwork_cy, found.existing_slopes) == (0, None)


@given(st.lists(st.tuples(st.integers(-20, 100), st.integers(-20, 80)), min_size=3, max_size=8))
def test_cell_shares_match_clipping_each_cell(tenths):
    shape = shapely.make_valid(shapely.Polygon(np.array(tenths) / 10))
    row, column = np.mgrid[:6, :8]
    expected = shapely.area(shapely.intersection(shape, shapely.box(column, 5 - row, column + 1, 6 - row)))
    assert cell_coverage(shape, Grid(0, 6, 1, 1, 6, 8, "")) == pytest.approx(expected, abs=1e-5)
