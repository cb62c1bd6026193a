from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites import box, patch, reviewed, status, surface

from planreview.core.model.plan import Feature

BIG = box(0, 0, 200, 150)  # 30,000 sq ft, and up to two property lines
PAVED = (surface(patch(20_000)),)


@pytest.mark.parametrize(
    ("claim", "erosion", "stormwater", "strip"),
    [
        ("crops", "exempt", "exempt", "exempt"),
        ("udc_dwelling", "exempt", "required", "flag"),
        ("conservation_practice", "exempt", "required", "flag"),
        ("floodplain_fill", "required", "required", "exempt"),
    ],
)
def test_each_exemption_has_its_own_reach(claim, erosion, stormwater, strip):
    house = {"proposed_use": "one_two_family", "proposed": (surface(patch(2000), "roof"),)}
    review = reviewed(
        BIG, existing_use="multifamily", exemptions=[claim], **house if claim == "udc_dwelling" else {}
    )
    assert (*review.permits.values(), status(review, "five_foot_strip")) == (erosion, stormwater, strip)


def test_a_barn_is_not_a_crop():
    review = reviewed(BIG, proposed=PAVED, proposed_use="agricultural", exemptions=["crops"])
    assert (*review.permits.values(), status(review, "exemption_crops")) == ("required", "required", "flag")


def test_a_store_is_not_a_dwelling():
    assert (
        reviewed(BIG, proposed_use="commercial", exemptions=["udc_dwelling"]).permits["erosion"] == "required"
    )


@pytest.mark.parametrize(
    ("use", "expected"), [("industrial", "applies"), ("institutional", "does_not_apply")]
)
def test_a_survey_map_counts_for_two_uses(use, expected):
    assert status(reviewed(csm=True, proposed_use=use), "stormwater_csm") == expected


@pytest.mark.parametrize(
    ("use", "expected"), [("industrial", "applies"), ("multifamily", "flag"), (None, "unknown")]
)
def test_oil_and_grease_for_other_uses_is_the_reviewers_call(use, expected):
    assert status(reviewed(plat=True, proposed_use=use), "oil_grease") == expected


@pytest.mark.parametrize(("was", "expected"), [("road", "exempt"), ("undeveloped", "applies")])
def test_only_expanding_a_road_is_exempt_from_infiltration(was, expected):
    review = reviewed(BIG, proposed=PAVED, existing_use=was, proposed_use="road")
    assert (status(review, "infiltration"), status(review, "rate_control")) == (expected, "applies")


def test_the_other_reading_is_shown_only_where_it_changes_something():
    old = (surface(patch(20_000), built="1980"),)
    review = reviewed(
        patch(1000),
        proposed=PAVED,
        existing=old,
        existing_use="other",
        csm=True,
        proposed_use="commercial",
        cut_cy=500,
    )
    differences = {reading.name: reading.differences for reading in review.readings if reading.differences}
    assert differences == {
        "base_fees": ("Fee: $1,077.00 instead of $827.00",),  # 500 + 7 + 320, and 250 more
        "redevelopment_by_replacing": (
            "Runoff rate control: exempt instead of applies",
            "Infiltration: exempt instead of applies",
        ),
    }


def test_the_connected_share_can_be_of_the_impervious_area():
    proposed = (surface(patch(3000)), surface(patch(18_000, west=250), connected=False))
    office = {"readings": {"connected_share_of": "impervious"}}
    assert status(reviewed(BIG, proposed=proposed), "infiltration") == "exempt"  # 1.5% of the site
    assert status(reviewed(BIG, proposed=proposed, office=office), "infiltration") == "applies"  # 14%


@pytest.mark.parametrize(
    ("facts", "readings", "dollars"),
    [
        ({}, {}, "278.04"),  # 4,005 sq ft at 0.007 is 28.035
        ({"late_filing": True, "expired_permit": True}, {}, "556.08"),
        ({"expired_permit": True, "preliminary_letter": True}, {}, "456.08"),
        ({"expired_permit": True, "preliminary_letter": True}, {"letter_credit": "after_doubling"}, "506.08"),
        ({"simplified_plan": True, "plat": True}, {}, "500.00"),
        ({"simplified_plan": True, "plat": True}, {"simplified_fee": "with_area"}, "528.04"),
        ({"simplified_plan": True, "plat": True}, {"base_fees": "add"}, "600.00"),
    ],
)
def test_fee(facts, readings, dollars):
    assert reviewed(patch(4005), office={"readings": readings}, **facts).fee.total == Decimal(dollars)


@given(st.integers(4001, 70_000), st.integers(20_000, 70_000), st.booleans(), st.booleans())
def test_fee_against_whole_number_arithmetic(disturbed, paved, letter, late):
    fee = reviewed(
        patch(disturbed), proposed=(surface(patch(paved)),), preliminary_letter=letter, late_filing=late
    ).fee
    cents = 50_000 - 5000 * letter + (7 * disturbed + 5) // 10 + (16 * paved + 5) // 10
    assert 100 * fee.total == 100 * sum(line.amount for line in fee.lines) == cents * (1 + late)


def test_a_fee_with_no_impervious_layer_is_incomplete():
    fee = reviewed(plat=True, proposed=None).fee
    assert (fee.total, fee.complete) == (507, False)


def test_an_office_can_be_stricter_and_the_review_says_how():
    changes = {"erosion_disturbed_sqft": "3,000", "fee_per_disturbed_sqft": 0.01, "strip_ft": 25}
    review = reviewed(patch(3500), office={"thresholds": changes})
    assert (review.permits["erosion"], review.fee.total) == ("required", 285)
    assert "Within 25 ft" in review.finding("five_foot_strip").message
    assert ("4,000 sq ft", "3,000 sq ft") in [(row.county, row.office) for row in review.changed_figures]


@pytest.mark.parametrize(
    ("kind", "office", "expected", "appeal"),
    [
        ("T", None, "applies", "14.16(1)(a)"),
        ("V", None, "flag", "14.16(1)(a)"),
        ("V", "Dane County", "applies", "14.16(1)(a)"),
        ("V", "Village of Oregon", "does_not_apply", "14.16(2)"),
        ("T", "Village of Oregon", "flag", "14.16(1)(a)"),
    ],
)
def test_jurisdiction(kind, office, expected, appeal):
    place = Feature(box(-900, -900, 900, 900), {"name": "OREGON", "kind": kind})
    review = reviewed(BIG, reference={"municipalities": [place]}, office={"jurisdiction": office or ""})
    assert status(review, "jurisdiction") == expected
    assert review.municipality == {"T": "Town of Oregon", "V": "Village of Oregon"}[kind]
    assert next(d.clause for d in review.deadlines if d.key == "appeal_days") == appeal
    assert any("county's rates" in remark for remark in review.fee.remarks) == (expected != "applies")
