"""Findings from a DEM, on ground whose shape is known."""

import numpy as np
import pytest
from sites import CORNER, box, line, patch, reviewed, status, surface

from planreview.core.model.plan import Feature
from planreview.core.terrain.elevation.dem import write_dem

CELL_FT = 2
X, Y = np.meshgrid(np.arange(-199, 700, CELL_FT), np.arange(599, -200, -CELL_FT))
SOUTHWARD = 900 + 0.02 * Y
FROM_PIT = np.hypot(X - 250, Y - 200)
BOWL = np.where(FROM_PIT < 150, 900 + FROM_PIT / 50, 906 - FROM_PIT / 50)  # 3 ft deep, inside the site
CREEK = {"trout_streams": [Feature(line((-500, -150), (900, -150)), {"name": "Test Creek"})]}
REBUILT = {
    "existing_use": "commercial",
    "proposed": (surface(box(240, 190, 260, 210)),),
    "existing": (surface(box(240, 190, 260, 210), built="1980"),),
}


@pytest.fixture
def on(tmp_path):
    def review(heights, disturbed=None, finished=None, office=None, **rest):
        for name, grid in (("dem", heights), ("finished", finished)):
            if grid is not None:
                (tmp_path / f"{name}.tif").unlink(missing_ok=True)
                write_dem(tmp_path / f"{name}.tif", grid, CORNER[0] - 200, CORNER[1] + 600, CELL_FT)
        plan = {} if finished is None else {"proposed_surface": tmp_path / "finished.tif"}
        return reviewed(
            disturbed or patch(5000), office={"dem": str(tmp_path / "dem.tif")}, plan=plan, **rest
        )

    return review


def test_a_closed_watershed_from_the_dem_flags_the_infiltration_exemption(on):
    review = on(BOWL, reference={"closed_watersheds": None}, **REBUILT)
    assert (status(review, "closed_watershed"), status(review, "infiltration")) == ("flag", "flag")
    (watershed,) = review.terrain.watersheds
    assert watershed.outlet_ft == pytest.approx(903, abs=0.05)
    assert watershed.site_below_outlet_sqft == pytest.approx(np.pi * 150**2, rel=0.03)
    assert watershed.impervious_below_outlet_sqft == 400


def test_where_the_map_and_the_dem_disagree_both_are_shown(on):
    only_the_dem = on(BOWL).finding("closed_watershed")
    assert only_the_dem.status == "flag"
    assert "map shows no closed watershed here, but the DEM puts" in only_the_dem.message
    only_the_map = on(SOUTHWARD, reference={"closed_watersheds": [Feature(patch(100))]}).finding(
        "closed_watershed"
    )
    assert only_the_map.status == "flag"
    assert "the DEM" in only_the_map.message


def test_a_dem_alone_never_says_not_closed(on):
    assert (
        status(on(SOUTHWARD, reference={"closed_watersheds": None, **CREEK}), "closed_watershed") == "unknown"
    )


def test_runoff_traced_to_a_trout_stream_flags_thermal_control(on):
    finding = on(SOUTHWARD, plat=True, reference={"thermal_watersheds": None, **CREEK}).finding(
        "thermal_control"
    )
    assert (finding.status, finding.value) == ("flag", pytest.approx(150, abs=2 * CELL_FT))
    assert "Test Creek" in finding.message


def test_the_thermal_map_decides_where_it_has_coverage(on):
    assert status(on(SOUTHWARD, plat=True, reference=CREEK), "thermal_control") == "does_not_apply"


def test_measured_cut_and_fill_are_added_and_set_beside_the_declared(on):
    finished = SOUTHWARD + np.where(X < 120, 1.35, -1.35) * ((abs(X - 120) < 100) & (abs(Y - 45) < 25))
    review = on(SOUTHWARD, patch(10_000), finished, cut_cy=10, fill_cy=20)
    assert review.measures["earthwork_cy"] == pytest.approx(10_000 * 1.35 / 27, abs=0.3)
    assert status(review, "erosion_earthwork") == "applies"
    assert "declares 10 cu yd of cut and 20 cu yd of fill" in review.finding("erosion_earthwork").message


@pytest.mark.parametrize(("rise_ft", "expected"), [(0.09, "met"), (0.1, "met"), (0.11, "flag")])
def test_a_change_of_grade_in_the_strip_is_never_a_violation(on, rise_ft, expected):
    review = on(SOUTHWARD, box(0, 100, 50, 200), SOUTHWARD + rise_ft)
    assert (status(review, "strip_grade"), status(review, "five_foot_strip")) == (expected, "flag")


@pytest.mark.parametrize(("use", "expected"), [("one_two_family", "met"), ("commercial", "flag")])
def test_only_a_house_may_slope_half_an_inch_a_foot(on, use, expected):
    finished = SOUTHWARD + np.maximum(X, 0) * 0.5 / 12
    assert status(on(SOUTHWARD, box(0, 100, 50, 200), finished, proposed_use=use), "strip_grade") == expected
