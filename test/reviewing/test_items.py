"""Only what can change a permit, a standard or the fee stands in the way."""

import statistics

import pytest
from sites import FAR, SITE, box, line, patch, reviewed, surface
from typical_projects import PROJECTS, write_project

from planreview.core.dock.findings_outline import build_outline
from planreview.core.jobs.review import build_request, review_in_memory
from planreview.core.model.plan import Feature
from planreview.core.outputs.report.summary import summary_lines
from planreview.core.reviewing.comments import raised_comments
from planreview.core.reviewing.next_step import list_items
from planreview.core.reviewing.relevance import inputs_to_request, office_gaps
from planreview.core.rules.variance import can_be_varied

APPROVE, STRIP = "plan_materials", "five_foot_strip"
SHOP = {"proposed_use": "commercial", "declared_soil_loss": 3}
NO_MAPS = dict.fromkeys(("closed_watersheds", "thermal_watersheds", "trout_streams"))
ROAD = {"roads": [Feature(line((-900, -33), (900, -33)))]}


def keys(review):
    return [item.key for item in list_items(review)]


def paved(sqft, **given):
    return reviewed(patch(sqft), proposed=(surface(patch(sqft)),), **SHOP | given)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_typical_project_has_the_items_that_the_readings_leave(name, tmp_path):
    options = write_project(tmp_path / "plan", PROJECTS[name])
    review = review_in_memory(build_request((tmp_path / "plan",), **options))
    assert keys(review) == PROJECTS[name].items
    sections = {section.title: section.rows for section in build_outline(review)}
    assert [row.key for row in sections.get("Needs attention", ())] == PROJECTS[name].items
    assert len(sections.get("Could not be checked", ())) == (not review.located)
    assert "Far Creek" not in " ".join(finding.message for finding in review.findings)


def test_the_median_project_has_at_most_three():
    assert len(PROJECTS) == 20
    assert statistics.median(len(project.items) for project in PROJECTS.values()) <= 3


@pytest.mark.parametrize("sqft", [5_000, 30_000])
@pytest.mark.parametrize("lacking", [*NO_MAPS, "all"])
def test_a_map_that_the_office_lacks_blocks_nothing_and_is_said_once(lacking, sqft):
    review = paved(sqft, reference=NO_MAPS if lacking == "all" else {lacking: None})
    unknown = "closed_watershed" if lacking == "closed_watersheds" else "cold_water"
    assert review.finding(unknown).status == "unknown"
    assert (keys(review), inputs_to_request(review), len(office_gaps(review))) == ([APPROVE], [], 1)
    assert sum("The office has no" in words for words in summary_lines(review)) == 1


@pytest.mark.parametrize(
    ("sqft", "maps", "expected"),
    [(19_800, {}, [APPROVE]), (20_000, {}, ["closed_watershed", APPROVE]), (20_000, NO_MAPS, [APPROVE])],
)
def test_a_sites_place_is_an_item_only_where_placing_it_could_change_a_standard(sqft, maps, expected):
    review = paved(sqft, reference=maps, plan={"located": False})
    assert keys(review) == expected
    assert not [comment for comment in raised_comments(review) if comment.remedy]


@pytest.mark.parametrize(("thermal", "expected"), [([Feature(FAR)], []), (None, ["cold_water"])])
def test_a_stream_nearby_is_an_item_only_where_no_map_settles_thermal_control(thermal, expected):
    maps = {"trout_streams": [Feature(line((0, 500), (500, 500)))], "thermal_watersheds": thermal}
    assert keys(paved(30_000, reference=maps)) == [*expected, APPROVE]
    assert keys(paved(5_000, reference=maps)) == [APPROVE]


@pytest.mark.parametrize(("feet", "is_mentioned"), [(5_279, True), (5_280, True), (5_281, False)])
def test_a_stream_over_a_mile_off_is_measured_and_not_mentioned(feet, is_mentioned):
    stream = Feature(line((220 + feet, 0), (220 + feet, 100)), {"name": "Far Creek"})
    review = reviewed(reference={"trout_streams": [stream]})
    assert review.measures["cold_water_distance_ft"] == feet
    assert ("Far Creek" in review.finding("cold_water").message) == is_mentioned
    assert any("trout" in label for label, _ in review.measure_rows) == is_mentioned


def test_the_line_a_closed_watershed_and_cold_water_come_first():
    maps = {"closed_watersheds": [Feature(SITE)], "thermal_watersheds": [Feature(SITE)]}
    work = patch(30_000, west=2)
    review = reviewed(work, proposed=(surface(work),), reference=maps, declared_disturbed_sqft=9, **SHOP)
    assert [finding.rule for finding in review.findings[:3]] == [STRIP, "closed_watershed", "cold_water"]
    assert keys(review) == [STRIP, "closed_watershed", "declared_areas", "request", APPROVE]
    assert not can_be_varied(review.finding("declared_areas")) and can_be_varied(review.finding(STRIP))


def test_an_input_is_asked_for_only_while_it_can_change_an_answer():
    unstated = dict.fromkeys(("cut_cy", "fill_cy", "longest_drive_ft"))
    assert inputs_to_request(reviewed(patch(4_000), **unstated)) == ["cut_cy", "fill_cy", "drives"]
    assert inputs_to_request(reviewed(patch(4_002), declared_soil_loss=3, **unstated)) == []
    assert "impervious_proposed" in inputs_to_request(reviewed(proposed=None, plat=True))


@pytest.mark.parametrize(("declared", "expected"), [(1_500, []), (3_999, []), (4_001, ["declared_areas"])])
def test_with_no_permit_a_wrong_area_matters_only_across_a_threshold(declared, expected):
    review = reviewed(patch(3_000), declared_disturbed_sqft=declared)
    assert review.finding("declared_areas").status == "flag"
    assert keys(review) == [comment.key for comment in raised_comments(review) if comment.remedy] == expected


def test_paving_outside_the_limits_is_one_item_and_a_new_roof_on_an_old_one_is_none():
    given = {"existing_use": "commercial", "existing": (surface(patch(9_000), "roof", "1990"),)}
    assert keys(reviewed(proposed=(surface(patch(9_000)),), **given)) == ["work_outside_limits"]
    assert keys(reviewed(proposed=(surface(patch(9_000), "roof"),), **given)) == []


def tax_parcels(*shapes):
    return {"parcels": [Feature(shape, {"parcel_number": str(n)}) for n, shape in enumerate(shapes)]}


@pytest.mark.parametrize(
    ("south", "maps", "is_entrance"),
    [
        (0, ROAD, True),
        (-20, ROAD, True),
        (-20, {}, True),
        (0, {}, False),  # it ends at a line with nothing known beyond
        (-20, {"roads": [Feature(FAR.boundary)]}, False),
        (0, tax_parcels(SITE, box(0, -400, 500, -66)), True),
        (-20, tax_parcels(SITE, box(0, -400, 500, 0)), False),
    ],
)
def test_a_drive_that_meets_the_road_is_flagged_but_asks_nothing(south, maps, is_entrance):
    drive = surface(box(100, south, 112, 80), "gravel")
    review = reviewed(box(94, south, 118, 90), proposed=(drive,), reference=maps)
    assert (review.finding(STRIP).status, review.measures["strip_sqft"]) == ("flag", 24 * 5)
    assert keys(review) == ([] if is_entrance else [STRIP])


@pytest.mark.parametrize(("shoulder", "expected"), [(0, []), (10, []), (12, [STRIP])])
def test_grading_along_the_frontage_is_more_than_an_entrance(shoulder, expected):
    work = box(100 - shoulder, -20, 112 + shoulder, 80)
    assert keys(reviewed(work, proposed=(surface(box(100, -20, 112, 80)),), reference=ROAD)) == expected
    assert keys(reviewed(work, plan={"drives": (line((106, -20), (106, 80)),)}, reference=ROAD)) == expected


def test_a_side_line_near_the_road_is_no_entrance():
    pad = box(0, 10, 30, 24)
    assert keys(reviewed(pad, proposed=(surface(pad),), reference=ROAD)) == [STRIP]


def test_other_ground_in_the_strip_is_all_that_is_left_to_prove():
    drive = box(100, -20, 112, 80)
    review = reviewed(drive.union(box(2, 200, 30, 240)), proposed=(surface(drive),), reference=ROAD)
    assert keys(review) == [STRIP]
    assert "west" in review.finding(STRIP).location and "south" not in review.finding(STRIP).location
