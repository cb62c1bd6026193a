"""The shapes that a drawing offers, and their order. Each expected area is from the corners."""

import csv
import math
import shutil
from weakref import WeakValueDictionary

import pytest
import shapely
import shapely.ops
from drawn_plans import HOUSE, LOT, box, house_plan, leader, sides, text
from hypothesis import given
from hypothesis import strategies as st
from plan_forms_cad import dxf, hatch, line, polyline
from plan_forms_gis import X0, written

from planreview.core.base.errors import CanceledError
from planreview.core.base.progress import Progress
from planreview.core.gis.faces import polygonize_lines
from planreview.core.intake import limits
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.takeoff import picks
from planreview.core.intake.takeoff.linework import DrawingText, Text
from planreview.core.intake.takeoff.stated_areas import find_stated_areas
from planreview.core.intake.takeoff.topics import Topic, layer_topic
from planreview.core.model.plan import Role


@pytest.fixture(autouse=True)
def no_open_views(monkeypatch):
    """A view that another test still holds would spare this one the reading and the search."""
    monkeypatch.setattr(picks, "_OPEN_VIEWS", WeakValueDictionary())


@pytest.fixture
def inspected(tmp_path_factory):
    return lambda files: inspect_submission(written(files, tmp_path_factory.mktemp("sent")), IntakeSettings())


@pytest.fixture
def areas(inspected):
    return lambda kind, *entities: [one.sqft for _, one in inspected(dxf(*entities)).candidates[kind]]


def test_each_role_is_ranked_first_with_its_reasons(inspected):
    found = inspected(house_plan()).as_json()["candidates"]
    site, disturbed = found["site"][0], found["disturbed"][0]
    assert (site["sqft"], site["bounds"][0], disturbed["sqft"]) == (29_250, X0, 12_000)
    assert 'states "LOT AREA = 29,250 S.F."' in site["why"]
    assert 'an arrow from "LIMITS OF DISTURBANCE"' in disturbed["why"]
    assert "another sheet's copy" in next(one for one in found["site"] if one["bounds"][0] > X0 + 500)["why"]
    surfaces = {one["sqft"]: one["surface"] for one in found["impervious"][:3]}
    assert surfaces == {2_000: "roof", 720: "pavement", 960: "pavement"}


def test_an_id_outlasts_edits_elsewhere_but_not_to_its_shape(inspected):
    def ids(**changes):
        offers = inspected(house_plan(**changes)).candidates
        return offers["site"][0][1].id, next(
            one.id for _, one in offers["impervious"] if one.surface == "roof"
        )

    (lot, house), (same_lot, other_house) = ids(), ids(house=[(40, 49.9), *HOUSE[1:]])
    assert (lot == same_lot, house == other_house) == (True, False)


@pytest.mark.parametrize(("gap", "is_closed"), [(0.99, True), (1.0, True), (1.01, False)])
def test_small_gaps_are_closed(gap, is_closed):
    lines = shapely.linestrings(
        [[(0, 0), (50, 0)], [(50, 0), (50, 40)], [(50, 40), (0, 40)], [(0, 40), (0, gap)]]
    )
    assert list(shapely.area(polygonize_lines(lines).faces)) == [2_000] * is_closed


def test_a_lot_is_closed_by_a_shore_on_another_layer(areas):
    lot = polyline("0", [(0, 98.5), (0, 0), (60, 0), (60, 101)], closed=False)
    shore = polyline("water edge", [(-50, 100), (0, 100), (30, 120), (60, 100), (120, 100)], closed=False)
    assert areas("site", lot, shore, text("6,600 sq. ft. parcel", (200, 0)))[0] == pytest.approx(6_600, abs=2)


def test_setbacks_on_the_lots_layer_do_not_cut_it_up(areas):
    cuts = [line("C-PROP", (0, y), (100, y)) for y in (25, 120)]
    assert areas("site", *sides("C-PROP", box(0, 0, 100, 150)), *cuts)[0] == 15_000


def test_the_lot_with_the_work_on_it_comes_before_larger_neighbors(areas):
    neighbors = [polyline("4_BNDLINE", box(x, 0, x + 300, 200)) for x in (-400, 250, 650)]
    stalls = [line("7_MISC", (x, 20), (x, 38)) for x in range(20, 130, 9)]
    assert areas("site", *neighbors, polyline("4_BNDLINE", box(0, 0, 150, 200)), *stalls)[0] == 30_000


@pytest.mark.parametrize("layer", ["neighbor lots", "neighbour lots"])
def test_a_neighbors_layer_is_not_the_lots_in_either_spelling(layer):
    assert layer_topic(layer) is Topic.BESIDE


def test_a_stated_area_is_spent_on_the_shape_that_suits_it_best(areas):
    drive, other = hatch("asphalt", box(0, 0, 20, 50)), polyline("0", box(100, 0, 140, 25))
    house = [polyline("bldg", box(200, 0, 230, 30)), text("HOUSE", (205, 10))]
    assert areas("impervious", drive, other, *house, text("DRIVEWAY 1,000 SF", (0, 90)))[:2] == [1_000, 900]


def test_dashed_limits_are_followed(areas):
    ring = shapely.LinearRing(box(0, 0, 100, 60))
    dashes = [shapely.ops.substring(shapely.LineString(ring), at - 4, at + 4) for at in range(10, 320, 10)]
    drawn = [polyline("EROS-LIMIT", list(dash.coords), closed=False) for dash in dashes]
    assert (
        areas("disturbed", *drawn, polyline("EROS-LIMIT", [(0, 4), (0, 0), (4, 0)], closed=False))[0] == 6_000
    )


def test_double_walls_round_several_shops_give_the_whole_building(areas):
    shops = [side for x in range(1, 150, 30) for side in sides("A-WALL", box(x, 1, x + 29, 90))]
    assert areas("impervious", *sides("A-WALL", box(0, 0, 151, 91)), *shops)[0] == 151 * 91


def test_hatched_walls_with_doorways_give_the_footprint(areas):
    walls = [box(0, 0, 20, 1), box(23, 0, 60, 1), box(59, 0, 60, 40), box(0, 39, 60, 40), box(0, 0, 1, 40)]
    assert areas("impervious", *(hatch("BLDG-HATCH", wall) for wall in walls))[0] == 2_400


def test_a_labels_island_is_filled_but_a_courtyard_is_not(areas):
    roof, island = box(0, 0, 60, 40), box(18, 15, 42, 25)
    labeled = [hatch("0", roof, island), text("No. 12", (22, 19))]
    assert areas("impervious", *labeled)[0] == 2_400
    assert areas("impervious", *labeled, polyline("0", island))[0] == 2_160


def test_a_legends_swatch_comes_last(areas):
    legend = [
        hatch("paving", box(100, 0, 130, 10)),
        text("ASPHALT", (134, 3), 4),
        text("LEGEND", (100, 30), 4),
    ]
    assert areas("impervious", *legend, hatch("paving", box(0, 0, 10, 20)))[0] == 200


def test_arrows_tell_apart_two_hatches_of_one_area(inspected):
    hatches = [hatch("0", box(x, 0, x + 20, 40)) for x in (0, 100)]
    labels = [text("800 SF NEW PAVING", (0, 60)), text("800 SF PATIO", (100, 60))]
    offers = inspected(
        dxf(*hatches, *labels, leader((10, 20), (0, 59)), leader((110, 20), (100, 59)))
    ).candidates
    why = {one.shape.bounds[0]: " ".join(one.reasons) for _, one in offers["impervious"]}
    assert ('states "800 SF NEW PAVING"' in why[0], 'states "800 SF PATIO"' in why[100]) == (True, True)


@given(degrees=st.floats(0, 360), east=st.floats(-5e3, 5e3), is_inches=st.booleans())
def test_turning_moving_and_units_change_no_offer(tmp_path_factory, degrees, east, is_inches):
    cos, sin, scale = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 12 if is_inches else 1

    def at(x, y):
        return (east + x * cos - y * sin) * scale, (x * sin + y * cos) * scale

    sent = written(house_plan(at, height=2 * scale, inches=is_inches), tmp_path_factory.mktemp("sent"))
    offers = inspect_submission(sent, IntakeSettings()).candidates
    assert [offers[kind][0][1].sqft for kind in ("site", "disturbed")] == [29_250, 12_000]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("TOTAL LOT AREA: +/- 13,800 S.F.", [(13_800, Role.SITE)]),
        ("Disturbed area = 0.50 Ac.", [(21_780, Role.DISTURBED)]),
        ("Site area 43,560 sq. ft. (1.00 acres)", [(43_560, Role.SITE)]),
        ("EXISTING IMPERVIOUS\n950sf", [(950, Role.IMPERVIOUS_EXISTING)]),
        ("Undisturbed area 900 SF", [(900, None)]),
        ("Seed at 3 lb per 1,000 sq ft", []),
        ("Minimum lot area 20,000 SF", []),
    ],
)
def test_stated_areas(words, expected):
    found = find_stated_areas(DrawingText((Text(words, shapely.box(0, 0, 50, 2), 2),)))
    assert [(area.sqft, area.role) for area in found] == expected


def test_a_drawing_too_large_to_search_still_lists_its_layers(inspected, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DRAWN_OBJECTS", 10)
    found = inspected(house_plan())
    assert found.layers
    assert "No shapes can be offered. plan.dxf is over the limit of 10 objects" in found.as_text()


def test_a_tangle_is_passed_over_and_said_to_be(inspected):
    tangle = [line("mesh", (at, 0), (900 - at, 900)) for at in range(900)]
    found = inspected(dxf(*tangle, polyline("lot", LOT)))
    assert "So many lines cross on 'mesh'" in found.as_text()
    assert found.candidates["site"][0][1].sqft == 29_250


def test_a_click_takes_the_area_round_it_and_then_what_holds_that(inspected):
    (view,) = inspected(house_plan(lambda x, y: (x, y))).pick_sources
    assert [one.sqft for one in view.candidates_at(60, 70)][:1] == [2_000]
    assert {12_000, 29_250} <= {one.sqft for one in view.candidates_at(60, 70)}
    assert (view.candidates_at(-30, 70), view.faces_around(40, 70)) == ((), ())


def test_the_search_can_be_canceled(tmp_path):
    messages = []
    progress = Progress(lambda share, words: messages.append(words), lambda: "Looking at hatches" in messages)
    with pytest.raises(CanceledError):
        inspect_submission(written(house_plan(), tmp_path), IntakeSettings(), progress)


@pytest.mark.parametrize(
    "name", ["erosion_plan.zip", "lake_survey.zip", "revit_site.zip", "revit_grading.zip", "erosion_plan.dwg"]
)
def test_real_drawings(name, shared):
    if name.endswith(".dwg") and not shutil.which("dwg2dxf"):
        pytest.skip("needs LibreDWG's dwg2dxf on PATH")
    folder = shared / "data" / "drawings"
    offers = inspect_submission(folder / name, IntakeSettings()).candidates
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        if row["file"] == name:
            best = offers[row["role"]][:1] if row["role"] in offers else offers["impervious"][:5]
            inside = [
                one for _, one in best if shapely.contains_xy(one.shape, float(row["x"]), float(row["y"]))
            ]
            assert any(abs(one.sqft - float(row["sqft"])) <= float(row["tolerance"]) for one in inside), row


def test_the_outside_of_real_hatches_loses_none_of_them(shared):
    (view,) = inspect_submission(shared / "data/drawings/revit_grading.zip", IntakeSettings()).pick_sources
    house = next(
        one for one in view.candidates()["impervious"] if "outer edge of the hatches" in one.reasons[0]
    )
    assert view.to_map(shapely.union_all(view.linework.fills["S-FNDN-1"]) - house.shape).area < 1
