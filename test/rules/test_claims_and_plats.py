"""Claims against the plan, a larger common plan, plats and house lots."""

from datetime import date

import pytest
from sites import FAR, SITE, box, lots, patch, reviewed, status, surface

from planreview.core.model.findings import Action, Decision, Status
from planreview.core.model.plan import Feature

HOUSE = {"proposed": (surface(patch(2000), "roof"),), "proposed_use": "one_two_family"}
FARM = {"existing_use": "agricultural", "proposed_use": "agricultural"}
ROAD = {"existing_use": "road", "proposed_use": "road", "municipal_road_maintenance": True}
FOUR = [box(100 * n, 0, 100 * n + 100, 200) for n in range(4)]


def answer(rule, answered):
    return [Decision(rule, Action.ANSWER, answered, "A", date(2026, 1, 5), "Seen.", {})]


def plat(names=("1", "2", "3", "Outlot A"), **fields):
    drawn = tuple(Feature(shape, {"lot": name, **fields}) for shape, name in zip(FOUR, names, strict=True))
    return {"plan": lots(*FOUR) | {"drawn_lots": drawn}, "plat": True}


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("udc_dwelling", HOUSE, "exempt"),
        ("udc_dwelling", HOUSE | {"proposed": (surface(patch(2000), "gravel"),)}, "flag"),
        ("udc_dwelling", HOUSE | {"proposed": (surface(patch(2000), "unspecified"),)}, "exempt"),
        ("udc_dwelling", HOUSE | {"proposed": None}, "unknown"),
        ("crops", FARM | {"proposed_use": None}, "unknown"),
        ("cropped_field", FARM, "exempt"),
        ("cropped_field", FARM | {"existing_use": None}, "exempt"),
        ("cropped_field", FARM | {"existing_use": "undeveloped"}, "flag"),
        ("conservation_practice", FARM | {"proposed": (surface(patch(100), "roof"),)}, "flag"),
        ("conservation_practice", FARM | {"proposed": (surface(patch(3999)),)}, "exempt"),
        ("conservation_practice", FARM | {"proposed": (surface(patch(4000)),)}, "exempt"),
        ("conservation_practice", FARM | {"proposed": (surface(patch(4001)),)}, "flag"),
        *(
            ("udc_dwelling", HOUSE | {"proposed": (surface(patch(2000), kind),)}, "flag")
            for kind in ("patio", "deck", "pool", "swimming_pool", "walk", "permeable_approved", "pole_shed")
        ),
        ("udc_dwelling", HOUSE | {"proposed": (surface(patch(2000), "dwelling"),)}, "exempt"),
        ("udc_dwelling", HOUSE | {"proposed": (*HOUSE["proposed"], surface(patch(3000), "patio"))}, "exempt"),
        ("conservation_practice", FARM | {"proposed": (surface(patch(100), "barn"),)}, "flag"),
    ],
)
def test_a_claim_is_applied_contradicted_or_untested(claim, given, expected):
    review = reviewed(patch(5000), exemptions=[claim], **given)
    permit = {"exempt": "exempt", "flag": "required", "unknown": "unknown"}[expected]
    assert (status(review, f"exemption_{claim}"), review.permits["erosion"]) == (expected, permit)


@pytest.mark.parametrize(("new", "fee"), [(3999, 0), (4000, 0), (4001, 285)])
def test_road_maintenance_may_add_a_little_surface(new, fee):
    assert reviewed(patch(5000), proposed=(surface(patch(new)),), **ROAD).fee.total == fee


def test_untested_road_maintenance_leaves_the_fee_open():
    fee = reviewed(patch(5000), **ROAD | {"proposed_use": None}).fee
    assert not fee.complete and "$285.00" in fee.remarks[0]


@pytest.mark.parametrize(("area", "base"), [(19_999, 100), (20_000, 100), (20_001, 250)])
def test_a_simplified_plan_is_screened_by_size(area, base):
    review = reviewed(patch(area), simplified_plan=True)
    assert (review.fee.lines[0].amount, status(review, "simplified_plan")) == (base, "flag")
    assert (
        reviewed(patch(area), simplified_plan=True, decisions=answer("simplified_plan", Status.APPLIES))
        .fee.lines[0]
        .amount
        == 100
    )


def test_floodplain_fill_far_from_the_floodplain_lifts_nothing():
    review = reviewed(
        box(0, 0, 50, 50), exemptions=["floodplain_fill"], reference={"floodplain": [Feature(FAR)]}
    )
    assert status(review, "five_foot_strip") == "flag"


def test_a_larger_common_plan_leaves_every_size_open():
    larger = answer("common_plan", Status.APPLIES)
    house = reviewed(patch(5000), exemptions=["udc_dwelling"], decisions=larger, **HOUSE)
    assert set(house.permits.values()) == {"unknown"}
    assert {
        status(house, rule) for rule in ("exemption_udc_dwelling", "erosion_drive", "exemption_connected")
    } == {"unknown"}
    store = reviewed(
        patch(5000), existing_use="commercial", decisions=larger, proposed=(surface(patch(900)),)
    )
    assert {status(store, rule) for rule in ("redevelopment", "rate_control", "infiltration")} == {"unknown"}


@pytest.mark.parametrize(
    ("depth", "expected"), [(199.99, "does_not_apply"), (200, "unknown"), (200.01, "unknown")]
)
def test_small_ground_caps_the_cumulative_figure(depth, expected):
    review = reviewed(
        box(20, 20, 40, 40), plan=lots(box(0, 0, 100, depth)), existing=None, proposed=None, existing_use=None
    )
    assert status(review, "stormwater_cumulative_impervious") == expected


@pytest.mark.parametrize(("new", "expected"), [(9, "flag"), (10, "applies"), (11, "applies")])
def test_a_sliver_beside_replaced_surface_is_no_addition(new, expected):
    existing = (surface(box(0, 0, 10, 10), built="1990"), surface(patch(25_000, south=200), built="2010"))
    review = reviewed(
        box(0, 0, 30, 30),
        existing=existing,
        proposed=(surface(box(0, 0, 10 + new / 10, 10)),),
        existing_use="other",
    )
    assert status(review, "stormwater_cumulative_impervious") == expected


def test_where_gross_would_need_a_permit_the_review_says_so():
    old = (surface(patch(5000, south=300), built="1990", removed=True),)
    review = reviewed(SITE, existing=old, proposed=(surface(patch(22_000)),), existing_use="other")
    (reading,) = (one for one in review.readings if one.name == "cumulative_impervious")
    assert "Stormwater permit: required instead of not triggered" in reading.differences


def test_an_unclaimed_dwelling_exemption_is_offered_and_lifts_nothing_until_answered():
    review = reviewed(patch(5000), **HOUSE)
    assert (review.permits["erosion"], review.finding("exemption_udc_dwelling").group) == (
        "required",
        "judgement",
    )
    assert "14.08(2)(a)" in review.permit_reasons["erosion"]
    answered = reviewed(patch(5000), decisions=answer("exemption_udc_dwelling", Status.EXEMPT), **HOUSE)
    assert (answered.permits["erosion"], answered.fee.total) == ("exempt", 0)
    assert "exemption_udc_dwelling" not in reviewed(patch(5000), proposed_use="commercial").findings_by_id


def test_a_plat_lot_by_lot():
    review = reviewed(
        box(0, 0, 400, 50), proposed=(surface(box(20, 10, 60, 40), "roof"),), **plat(("10", "2", "3", "1"))
    )
    assert [lot.label for lot in review.lots] == ["Lot 1", "Lot 2", "Lot 3", "Lot 10"]
    assert [lot.impervious_proposed_sqft for lot in review.lots] == [0, 0, 0, 1200]
    assert {(lot.site_sqft, lot.disturbed_sqft, lot.strip_sqft) for lot in review.lots} == {
        (20_000, 5000, 2 * 250 + 450)
    }
    assert review.strip[1].where == "along the line between Lot 2 and Lot 10"


@pytest.mark.parametrize(("allowance", "expected"), [(6666, "unknown"), (6667, "applies"), (None, "unknown")])
def test_an_allowance_stands_in_for_houses_but_never_clears_a_plat(allowance, expected):
    """Three lots and an outlot. The house that is drawn is part of its lot's allowance."""
    house = (surface(box(20, 10, 60, 40), "roof"),)
    review = reviewed(box(0, 0, 400, 50), proposed=house, lot_allowance_sqft=allowance, **plat())
    assert status(review, "new_development") == expected
    assert review.finding("new_development").value == (3 * allowance if allowance else 1200)
    assert float(review.fee.total) == 500 + 0.007 * 20_000 + 0.016 * 1200


def test_a_lots_own_allowance_wins():
    review = reviewed(box(0, 0, 400, 50), lot_allowance_sqft=9000, **plat(allowance="1,000"))
    assert {row.key: row.sqft for row in review.ledger}["built_out"] == 4000


@pytest.mark.parametrize(("built", "is_listed"), [("1990", True), ("2010", False)])
def test_the_sediment_goals_are_listed_where_older_surface_stays(built, is_listed):
    review = reviewed(
        patch(5000), existing=(surface(patch(900, south=300), built=built),), existing_use="commercial"
    )
    assert ("stormwater_goals" in review.findings_by_id, status(review, "stable_outlets")) == (
        is_listed,
        "applies",
    )
