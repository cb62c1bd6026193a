"""Runoff against practices. On a plane, every expected value is arithmetic."""

import re
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely import affinity
from sites import CORNER, SITE, box, line, reviewed, status, write_submission

from planreview.core.gis.place_names import describe_direction
from planreview.core.hydrology.usle import ls_factor
from planreview.core.intake.layers.names import parse_layer_name
from planreview.core.jobs.review import ReviewRequest, preview_review_again, review_in_memory, review_into
from planreview.core.measures.erosion.site_runoff import measure_site_runoff
from planreview.core.model.erosion import TrapLoad, allowed_run_ft
from planreview.core.model.plan import Feature, Plan, Role
from planreview.core.office.settings import Office, load_office
from planreview.core.store.folder import load_review
from planreview.core.terrain.elevation.dem import open_dem, write_dem
from planreview.core.terrain.site.ground import SiteGround

WORK = box(100, 100, 300, 240)
REAL_DEMS = Path(__file__).parents[3] / "shared" / "data" / "dem"


def plane(pct):
    return lambda x, y: 900 + pct / 100 * y


def valley(x, y):
    across = abs(x - 200)
    return 900 + 0.04 * np.minimum(y, 480 - y) + 0.05 * np.minimum(across, 200 - across)


def bowl(x, y, at=(200, 170), radius=12, depth=2):
    return depth * np.clip(1 - (np.hypot(x - at[0], y - at[1]) / radius) ** 2, 0, 1)


def fence(west, east, y=98):
    return line((west, y), (east, y))


def dem_file(path, ground, turn=0, noise_ft=0, half_ft=540):
    points = np.add.outer(1j * np.arange(half_ft - 1, -half_ft, -2), np.arange(1 - half_ft, half_ft, 2))
    points *= np.exp(-1j * np.radians(turn))
    heights = ground(points.real, points.imag) + np.random.default_rng(3).normal(0, noise_ft, points.shape)
    write_dem(path, heights, CORNER[0] - half_ft, CORNER[1] + half_ft, 2)
    return path


@pytest.fixture
def follow(tmp_path):
    def measure(ground, barriers=(), traps=(), turn=0, noise_ft=0, finished=None, work=WORK):
        def turned(*shapes):
            return tuple(affinity.rotate(shape, turn, CORNER) for shape in shapes)

        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        grades = {"existing": [open_dem(dem_file(folder / "dem.tif", ground, turn, noise_ft))]}
        if finished:
            grades["finished"] = [open_dem(dem_file(folder / "finished.tif", finished, turn))]
        site, work = turned(SITE, work)
        practices = {Role.SEDIMENT_BARRIERS: turned(*barriers), Role.SEDIMENT_TRAPS: turned(*traps)}
        return measure_site_runoff(Plan(site, (site,), work, practices=practices), SiteGround(grades, work))

    return measure


@pytest.mark.parametrize(("turn", "noise_ft"), [(0, 0), (22, 0), (45, 0.05), (200, 0.05)])
def test_a_gap_lets_its_strip_run_off_however_the_plan_is_turned(follow, turn, noise_ft):
    runoff = follow(plane(4), [fence(90, 250)], turn=turn, noise_ft=noise_ft)
    assert runoff.uncaught_sqft == pytest.approx(50 * 140, rel=0.03)
    assert runoff.uncaught.area == pytest.approx(50 * 140, rel=0.06)
    (stretch,) = runoff.exits
    assert (stretch.length_ft, stretch.fence_ends) == (pytest.approx(50, abs=5), 1)
    assert (runoff.longest_run_ft, runoff.worst_slope.length_ft) == pytest.approx((140, 140), rel=0.03)
    assert runoff.worst_slope.slope_pct == pytest.approx(4, abs=0.11)
    assert not runoff.loads


@pytest.mark.parametrize(("upper_y", "is_over"), [(173, False), (177, True)])
def test_a_run_is_counted_from_the_row_before(follow, upper_y, is_over):
    runoff = follow(plane(4), [fence(90, 310, 99), fence(90, 310, upper_y)], turn=31)
    assert runoff.longest_run_ft == pytest.approx(upper_y - 100, abs=0.6)
    assert bool(runoff.overlong_runs) is is_over
    assert runoff.uncaught_sqft == 0


@pytest.mark.parametrize(("pct", "run_ft", "is_over"), [(5, 70, False), (10, 45, False), (5.3, 70, True)])
def test_noise_does_not_tip_a_slope_into_the_next_class(follow, pct, run_ft, is_over):
    runoff = follow(
        plane(pct), [fence(90, 310)], turn=57, noise_ft=0.1, work=box(100, 100, 300, 100 + run_ft)
    )
    assert bool(runoff.overlong_runs) is is_over


def test_a_bank_narrower_than_25_ft_has_a_worst_slope(follow):
    worst = follow(plane(30), work=box(100, 100, 300, 120), turn=20).worst_slope
    assert (worst.slope_pct, worst.length_ft) == pytest.approx((30, 20), rel=0.03)


def test_the_spacing_table_at_its_edges():
    slopes = (1.9, 2, 5, 5.1, 10, 10.1, 33, 33.1)
    assert [allowed_run_ft(slope) for slope in slopes] == [100, 75, 75, 50, 50, 25, 25, 20]


@pytest.mark.parametrize(("y", "uncaught_sqft"), [(78, 0), (72, 28_000)])
def test_a_fence_counts_only_within_25_ft_of_the_limits(follow, y, uncaught_sqft):
    assert follow(plane(4), [fence(90, 310, y)]).uncaught_sqft == uncaught_sqft


def test_a_pit_neither_stops_runoff_nor_makes_a_slope_or_a_stream(follow):
    runoff = follow(lambda x, y: plane(4)(x, y) - bowl(x, y, (275, 150), 8), [fence(90, 250)], noise_ft=0.05)
    assert runoff.uncaught_sqft == pytest.approx(7_000, rel=0.03)
    assert ls_factor(runoff.worst_slope.slope_pct, runoff.worst_slope.length_ft) < 1.25 * ls_factor(4, 140)
    assert not runoff.loads


@pytest.mark.parametrize("noise_ft", [0, 0.05])
def test_level_ground_raises_no_alarm(follow, noise_ft):
    runoff = follow(plane(0), [fence(90, 310)], noise_ft=noise_ft)
    assert runoff.uncaught_sqft < 500
    assert not (runoff.loads or runoff.overlong_runs)


def test_a_hollow_in_the_work_holds_its_runoff(follow):
    runoff = follow(lambda x, y: 900 - bowl(x, y, radius=170, depth=6))
    assert (runoff.uncaught_sqft, runoff.held_sqft) == (0, 28_000)


def test_the_worse_grade_is_reported(follow):
    runoff = follow(plane(4), [fence(90, 310)], finished=lambda x, y: 914 - 0.06 * y)
    assert (runoff.grade, runoff.uncaught_sqft, runoff.worst_slope.slope_pct) == ("finished", 28_000, 6)
    assert runoff.overlong_runs[0].grade == "existing"


def test_a_draw_gathers_all_but_two_corners(follow):
    """Each side's water moves 5 ft across for 4 down, so a triangle 95 by 76 ft misses the middle 10 ft."""
    (load,) = follow(valley, [fence(90, 310)], turn=17).loads
    assert not load.is_steered
    assert load.area_sqft == pytest.approx(28_000 - 95 * 76, rel=0.03)


@pytest.mark.parametrize(("hook", "is_steered"), [((), True), (((335, 110),), False)])
def test_a_fence_down_the_slope_steers_water_unless_its_end_is_hooked(follow, hook, is_steered):
    loads = follow(plane(4), [line((90, 200), (310, 85), *hook)]).loads
    assert any(load.is_steered for load in loads) is is_steered
    assert all(load.area_sqft <= 28_000 for load in loads)


def test_a_trap_takes_undisturbed_ground_too(follow):
    """A ridge at y = 400 tops a strip 60 ft wide and 330 ft long, the trap included."""
    (trap,) = follow(lambda x, y: 900 - 0.04 * abs(y - 400), traps=[box(170, 70, 230, 100)], turn=10).traps
    assert (trap.drains_sqft, trap.is_whole) == (pytest.approx(60 * 330, rel=0.04), True)


def test_ground_beyond_the_dem_is_not_counted_against_a_trap(follow):
    """The DEM ends at y = 540."""
    (trap,) = follow(plane(4), traps=[box(100, 70, 300, 100)]).traps
    assert (trap.drains_sqft, trap.is_whole) == (pytest.approx(200 * 470, rel=0.06), False)


@pytest.mark.parametrize(
    ("area", "soil", "is_whole", "is_small", "is_settled"),
    [
        (1559, "silt", True, True, True),
        (1560, "silt", True, False, True),
        (1560, "silt", False, False, False),
        (624, "", False, True, True),
        (5299, "", True, False, False),
        (5300, "", True, False, True),
    ],
)
def test_a_trap_is_judged_only_as_far_as_its_inputs_allow(area, soil, is_whole, is_small, is_settled):
    trap = TrapLoad(area, 43_560, is_whole, "", soil=soil)
    assert (trap.is_small, trap.is_settled) == (is_small, is_settled)


@pytest.mark.parametrize("at", [0j, 200 - 450j])
@pytest.mark.parametrize("name", ["driftless_30ft.tif", "kettles_10m.tif", "potholes_1m.tif"])
def test_on_real_ground_a_ring_of_fence_catches_all_and_turning_or_moving_changes_little(name, at, tmp_path):
    if not (REAL_DEMS / name).exists():
        pytest.skip("The real DEMs are not here.")
    from scipy import ndimage

    from planreview.core.terrain.elevation.units import cell_size_ft

    real = open_dem(REAL_DEMS / name)
    cells, cell_ft = real.read(real.grid.full_window), cell_size_ft(real.grid)[0]

    def ground(x, y):
        places = [len(cells) / 2 - (y + at.imag) / cell_ft, cells.shape[1] / 2 + (x + at.real) / cell_ft]
        heights = ndimage.map_coordinates(cells, places, order=1, mode="nearest")
        return heights - np.nanmean(heights) + 950

    def measure(turn, barrier, east=0, north=0):
        moved = (affinity.translate(shape, east, north) for shape in (WORK, barrier))
        work, barrier = (affinity.rotate(shape, turn, CORNER) for shape in moved)
        plan = Plan(work, (work,), work, practices={Role.SEDIMENT_BARRIERS: (barrier,)})
        dem = open_dem(
            dem_file(tmp_path / f"{turn}_{east}.tif", lambda x, y: ground(x - east, y - north), turn)
        )
        return measure_site_runoff(plan, SiteGround({"existing": [dem]}, work))

    assert measure(10, WORK.buffer(2).exterior).uncaught_sqft == 0
    half = line((98, 242), (98, 98), (302, 98))
    answers = [
        (runoff.uncaught_sqft, runoff.longest_run_ft, worst.slope_pct, worst.length_ft)
        for runoff in (measure(0, half), measure(37, half), measure(0, half, 13.3, -7.9))
        if (worst := runoff.worst_slope)
    ]
    assert answers[1:] == [pytest.approx(answers[0], rel=0.03)] * 2


def test_a_review_says_what_to_do_and_reviewing_again_agrees(tmp_path):
    near_the_line = {"disturbed": [box(100, 10, 300, 150)], "silt_fence": [fence(90, 250, 8)]}
    office = Office(dem=dem_file(tmp_path / "dem.tif", plane(4)))
    request = ReviewRequest((write_submission(tmp_path / "plan", **near_the_line),), office=office)
    review = review_into(tmp_path / "out", request)
    finding = review.finding("unprotected_runoff")
    assert finding.value == pytest.approx(50 * 140, rel=0.01)
    assert finding.remedy == "Extend the fence about 50 ft east along the south line."
    assert review.finding("barrier_spacing").part_of == finding.rule
    assert "reaches neighboring land" in finding.message
    assert "our screen" in finding.message
    assert [status(review, f"barrier_{rule}") for rule in ("spacing", "concentrated_flow")] == ["flag", "met"]
    assert "Runoff is not caught" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert preview_review_again(tmp_path / "out").findings == review.findings


@pytest.mark.parametrize(("west", "expected"), [(195, "flag"), (160, None), (110, "met")])
def test_on_unknown_soil_a_trap_is_judged_where_every_soil_agrees(tmp_path, west, expected):
    """0.55 to 0.9 acre drains to 300, 2,400 or 5,400 sq ft. An acre needs from 625 to 5,300."""
    practices = {Role.SEDIMENT_TRAPS: (box(west, 70, 400 - west, 100),)}
    office = {"dem": str(dem_file(tmp_path / "dem.tif", valley))}
    review = reviewed(WORK, office=office, plan={"practices": practices})
    assert getattr(review.findings_by_id.get("trap_size"), "status", None) == expected


def test_with_no_practices_a_review_gains_only_the_picture(tmp_path):
    roads = {"roads": [Feature(line((0, -30), (500, -30)), {"name": "Elm Road"})]}
    marsh = {"wetlands": [Feature(box(0, -200, 500, -150))]}
    office = {"dem": str(dem_file(tmp_path / "dem.tif", plane(4)))}
    review = reviewed(WORK, office=office, reference=roads | marsh)
    assert not {"unprotected_runoff", "barrier_spacing", "tracking_pad"} & review.findings_by_id.keys()
    assert review.measures["unprotected_sqft"] is None
    (stretch,) = review.layers["runoff_exits"]
    assert stretch.fields["words"].endswith(
        "the ditch along Elm Road, then neighboring land, then a wetland."
    )


def test_with_no_dem_a_review_has_no_row_or_finding_on_runoff():
    review = reviewed(WORK, plan={"practices": {Role.SEDIMENT_BARRIERS: (fence(90, 250),)}})
    assert "unprotected_runoff" not in review.findings_by_id
    assert not any("slope" in label.lower() for label, _ in review.measure_rows)


@pytest.mark.parametrize(
    ("pads", "road_y", "expected"),
    [
        ([box(150, 5, 175, 55)], -30, "met"),
        ([box(150, 100, 175, 150)], -30, "flag"),
        ([], -30, "flag"),
        ([], -300, None),
        (None, -30, None),
    ],
)
def test_a_tracking_pad_lies_where_the_work_meets_the_road(pads, road_y, expected):
    roads = {"roads": [Feature(line((0, road_y), (500, road_y)))]}
    practices = {} if pads is None else {Role.TRACKING_PADS: tuple(pads)}
    review = reviewed(box(100, 5, 300, 200), reference=roads, plan={"practices": practices})
    assert getattr(review.findings_by_id.get("tracking_pad"), "status", None) == expected


@pytest.mark.parametrize(
    ("role", "names"),
    [
        (Role.SEDIMENT_BARRIERS, "C-EROS-SILT,P-SILT FENCE,SiltSock,EC_SILT_FNC,sediment_barriers,Wattles"),
        (Role.SEDIMENT_TRAPS, "SED-BASIN,Temp Sediment Trap,sediment_traps"),
        (Role.TRACKING_PADS, "C-EROS-CNTE,Stone Tracking Pad,Construction Entrance,tracking_pads"),
        (
            None,
            "SILT FENCE TEXT,Silt Fence Detail,LEGEND-SILT-FENCE,V-FENCE,silt loam,Used Basin,Closed basin",
        ),
    ],
)
def test_practices_are_known_by_their_usual_names(role, names):
    assert {name: parse_layer_name(name).role for name in names.split(",")} == dict.fromkeys(
        names.split(","), role
    )


def test_no_compass_word_is_used_where_north_is_not_known():
    ends = shapely.Point(0, 0), shapely.Point(50, 0)
    ways = [describe_direction(*ends, north) for north in (0, 90, None)]
    assert ways == ["east", "north", "toward the right of the plan"]


def test_the_example_has_a_gap_that_its_resubmittal_closes(example, example_review):
    assert "Close the gap" in load_review(example_review).finding("unprotected_runoff").remedy
    revised = review_in_memory(ReviewRequest((example.resubmittal,), office=load_office(example.office)))
    assert {status(revised, f.rule) for f in revised.findings if "barrier" in f.rule} == {"met"}
    assert status(revised, "unprotected_runoff") == "met"


def test_no_two_spots_in_the_example_share_a_name(example_review):
    places = re.findall(
        r"on the barrier (.*?)\.", load_review(example_review).finding("barrier_concentrated_flow").message
    )
    assert len(set(places)) == len(places) > 1
