"""A quiet review still stops for all that could change a permit, a standard or the fee."""

from dataclasses import replace
from datetime import date

import pytest
import shapely
from sites import CORNER, SITE, box, line, lots, patch, reviewed, status, surface

from planreview.core.cases.open_items import find_open_items
from planreview.core.intake.layers.impervious import read_surfaces
from planreview.core.intake.layers.repair import LayerLog
from planreview.core.model.comments import Comment
from planreview.core.model.findings import Action, Decision, Status
from planreview.core.model.plan import Feature, Role
from planreview.core.reviewing.changes import comment_outcome
from planreview.core.reviewing.next_step import list_items
from planreview.core.reviewing.quick_answers import quick_answers

APPROVE, STRIP = "plan_materials", "five_foot_strip"
ROAD = {"roads": [Feature(line((-900, -33), (900, -33)))]}
DREDGING = {"existing_use": "multifamily", "existing": None, "declared_soil_loss": 3}


def keys(review):
    return [item.key for item in list_items(review)]


def ruling(review, rule, becomes=None):
    action = Action.OVERRIDE if becomes else Action.CONFIRM
    return Decision(rule, action, becomes, "Reviewer", date(2026, 3, 2), "", review.finding(rule).basis)


def marked(word):
    return read_surfaces(
        [Feature(patch(5_000), {"surface": word})], Role.IMPERVIOUS_PROPOSED, "", LayerLog("")
    )


@pytest.mark.parametrize(
    ("paving", "kind", "is_entrance"),
    [
        (box(100, 0, 136, 80), "pavement", True),
        (box(100, 0, 160, 80), "pavement", False),  # a parking lot that ends at the line
        (box(100, -20, 160, 80), "pavement", True),  # a wide apron
        (box(100, 0, 130, 40), "unspecified", False),  # which may be a building
        (box(100, -20, 112, 40), "unspecified", True),
        (box(0, 0, 24, 12), "pavement", False),  # in a corner, and so along the neighbor's line too
        (box(2, -20, 14, 9), "pavement", False),
        (box(2, -20, 14, 120), "pavement", False),
        (box(6, -20, 18, 120), "pavement", True),
    ],
)
def test_only_a_drive_at_the_road_is_an_entrance(paving, kind, is_entrance):
    review = reviewed(paving, proposed=(surface(paving, kind),), reference=ROAD)
    assert (STRIP not in keys(review)) == is_entrance


def test_a_drive_may_enter_from_a_cul_de_sac():
    bulb = shapely.Point(CORNER[0] + 250, CORNER[1] - 20).buffer(50)
    drive, maps = box(238, 10, 262, 90), {"roads": [Feature(line((250, -20), (250, -400)))]}
    review = reviewed(drive, proposed=(surface(drive),), reference=maps, plan=lots(SITE.difference(bulb)))
    assert (status(review, STRIP), keys(review)) == ("flag", [])


def test_a_neighbors_land_before_the_road_is_no_entrance():
    pad, between = box(100, 0, 120, 30), Feature(box(0, -25, 500, 0), {"parcel_number": "1"})
    assert keys(reviewed(pad, proposed=(surface(pad),), reference=ROAD | {"parcels": [between]})) == [STRIP]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Parking deck", "applies"), ("drive and sidewalk", "applies"), ("Wood Deck", "does_not_apply")],
)
def test_a_surface_for_vehicles_owes_oil_and_grease_control_whatever_else_it_is_called(word, expected):
    uses = dict.fromkeys(("existing_use", "proposed_use"), "commercial")
    assert status(reviewed(patch(5_000), proposed=marked(word), **uses), "oil_grease") == expected


@pytest.mark.parametrize("word", ["Crushed stone", "DECKING", "Sport court", "steps", "Swimming Pool"])
def test_none_of_these_is_a_dwelling(word):
    claim = {"proposed_use": "one_two_family", "exemptions": ["udc_dwelling"]}
    assert reviewed(patch(5_000), proposed=marked(word), **claim).permits["erosion"] == "required"


@pytest.mark.parametrize(
    ("name", "is_empty"), [("Lot 2, Mill Road", True), ("12 Main Street", True), ("Mill Road", False)]
)
def test_a_lot_with_a_street_address_is_no_street(name, is_empty):
    assert reviewed(plan={"drawn_lots": (Feature(SITE, {"name": name}),)}).lots[0].is_empty == is_empty


@pytest.mark.parametrize(("declared", "expected"), [(43_559, []), (43_560, ["declared_areas"])])
def test_a_conservation_practices_declared_area_matters_from_an_acre(declared, expected):
    review = reviewed(patch(36_000), exemptions=["conservation_practice"], declared_disturbed_sqft=declared)
    assert keys(review) == expected


def test_one_doubt_about_redevelopment_is_one_item_until_it_is_decided():
    review = reviewed(patch(5_000), **DREDGING)
    assert (status(review, "infiltration"), keys(review)) == ("flag", ["rate_control", APPROVE])
    assert not comment_outcome(Comment("infiltration", "", "", ""), review)[0]
    decided = reviewed(patch(5_000), decisions=[ruling(review, "rate_control", Status.APPLIES)], **DREDGING)
    assert keys(decided) == ["infiltration", APPROVE]


@pytest.mark.parametrize(
    ("maps", "expected"),
    [({}, ["rate_control", "infiltration"]), ({"closed_watersheds": None}, ["rate_control"])],
)
def test_one_press_exempts_from_infiltration_only_outside_a_closed_watershed(maps, expected):
    (answer,) = quick_answers(reviewed(patch(5_000), reference=maps, **DREDGING), "rate_control")
    assert [finding.rule for finding in answer.findings] == expected


def test_a_trigger_in_doubt_comes_back_once_the_work_outside_the_limits_is_passed():
    paved = {"proposed": (surface(patch(9_000)),)}
    passed = ruling(reviewed(**paved), "work_outside_limits", Status.MET)
    assert keys(reviewed(decisions=[passed], **paved)) == ["erosion_disturbed_area"]


@pytest.mark.parametrize(
    ("becomes", "cut_cy", "blocks"),
    [(None, 0, False), (Status.DOES_NOT_APPLY, 0, True), (Status.DOES_NOT_APPLY, 500, False)],
)
def test_a_stale_decision_on_a_trigger_blocks_only_if_the_permit_turns_on_it(becomes, cut_cy, blocks):
    earlier = ruling(reviewed(patch(5_000)), "erosion_disturbed_area", becomes)
    review = reviewed(patch(6_000), decisions=[earlier], cut_cy=cut_cy)
    assert review.finding("erosion_disturbed_area").decision.stale
    assert ("erosion_disturbed_area" in keys(review)) == blocks


@pytest.mark.parametrize(("declared", "is_open"), [(5_000, False), (3_000, True), (None, True)])
def test_a_wrong_figure_that_is_left_out_is_not_corrected(declared, is_open):
    first = reviewed(patch(5_000), declared_disturbed_sqft=3_000, declared_new_impervious_sqft=0)
    given = {"declared_disturbed_sqft": declared, "declared_new_impervious_sqft": 0}
    review = reviewed(patch(5_000), decisions=[ruling(first, "declared_areas")], **given)
    assert ("declared_areas" in keys(review)) == is_open


def test_a_confirmed_flag_hides_no_decision_that_a_standard_waits_for():
    plat = {"plat": True, "lot_allowance_sqft": 900, "proposed_use": "commercial", "declared_soil_loss": 3}
    plat |= {"proposed": (surface(patch(1_000)),), "plan": {"size_doubt": "The scale is in doubt."}}
    review = reviewed(decisions=[ruling(reviewed(**plat), "takeoff_scale")], **plat)
    assert status(review, "infiltration") == "unknown"
    assert keys(review) != [APPROVE]


def test_no_permit_is_ready_on_part_of_a_fee():
    review = reviewed(patch(5_000), declared_soil_loss=3)
    assert keys(review) == [APPROVE]
    assert keys(replace(review, fee=replace(review.fee, complete=False))) == ["", APPROVE]


@pytest.mark.parametrize(("sqft", "blocks"), [(5_000, False), (20_000, True)])
def test_a_depression_that_the_terrain_leaves_in_doubt_is_the_reviewers_to_settle(sqft, blocks):
    review = reviewed(patch(sqft), proposed=(surface(patch(sqft)),), reference={"closed_watersheds": None})
    findings = (replace(f, needs=("dem",)) if f.rule == "closed_watershed" else f for f in review.findings)
    assert ("closed_watershed" in keys(replace(review, findings=tuple(findings)))) == blocks


def test_the_case_lists_the_items_of_work_that_needs_no_permit():
    items = find_open_items(reviewed(patch(1_000, west=2)), case=None).review_items
    assert [item.rule for item in items] == ["", STRIP]
