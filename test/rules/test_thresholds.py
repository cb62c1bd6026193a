"""Every threshold, just below, at and just above."""

import pytest
from sites import SITE, box, line, patch, reviewed, status, surface

from planreview.core.model.plan import Feature

NO, YES = "does_not_apply", "applies"
BIG = patch(60_000)


def around(threshold, step, below, at, above):
    rows = [(threshold - step, below), (threshold, at), (threshold + step, above)]
    return pytest.mark.parametrize(("value", "expected"), rows)


@around(4000, 1, NO, NO, YES)
def test_disturbed_area(value, expected):
    review = reviewed(patch(value), existing_use="institutional")
    assert status(review, "erosion_disturbed_area") == status(review, "stormwater_developed_site") == expected
    finding = review.finding("erosion_disturbed_area")
    assert (finding.value, finding.comparison, finding.threshold, finding.margin) == (
        value,
        ">",
        4000,
        value - 4000,
    )


@around(4000.5, 0.01, NO, YES, YES)
def test_area_is_rounded_half_up_before_it_is_compared(value, expected):
    assert status(reviewed(patch(value)), "erosion_disturbed_area") == expected


@around(400, 0.1, NO, NO, YES)
def test_cut_and_fill_add(value, expected):
    assert status(reviewed(cut_cy=199.9, fill_cy=value - 199.9), "erosion_earthwork") == expected


@around(100, 0.1, NO, NO, YES)
def test_channel(value, expected):
    drawn = reviewed(BIG, plan={"channels": (line((30, 30), (30 + value, 30)),)})
    assert status(drawn, "erosion_channel") == expected
    assert status(reviewed(channel_disturbed_ft=value), "erosion_channel") == expected


@around(125, 0.1, NO, NO, YES)
def test_drive(value, expected):
    assert status(reviewed(plan={"drives": (line((30, 30), (30 + value, 30)),)}), "erosion_drive") == expected
    assert status(reviewed(longest_drive_ft=value), "erosion_drive") == expected


@around(20_000, 1, NO, YES, YES)
def test_cumulative_impervious(value, expected):
    review = reviewed(BIG, proposed=(surface(patch(value)),))
    assert status(review, "stormwater_cumulative_impervious") == status(review, "new_development") == expected


@around(20_000, 1, "exempt", YES, YES)
def test_adding_little_to_a_developed_site_is_redevelopment(value, expected):
    review = reviewed(BIG, proposed=(surface(patch(value)),), existing_use="commercial")
    assert status(review, "rate_control") == expected


@around(20_000, 1, False, False, True)
def test_the_baseline_goes_back_to_2001(value, expected):
    review = reviewed(BIG, proposed=(surface(patch(value)),), runoff={"soil_group": "B"})
    assert review.runoff.back_to_2001 is expected


@pytest.mark.parametrize(("built", "counted"), [("2001-08-21", 0), ("2001-08-22", 500), ("2001-08-23", 500)])
def test_the_day_from_which_surface_counts(built, counted):
    assert (
        reviewed(existing=(surface(patch(500), built=built),)).measures["impervious_cumulative_sqft"]
        == counted
    )


@around(43_560, 1, "exempt", "exempt", "required")
def test_dwelling(value, expected):
    review = reviewed(
        patch(value),
        proposed=(surface(patch(2000), "roof"),),
        proposed_use="one_two_family",
        exemptions=["udc_dwelling"],
    )
    assert review.permits["erosion"] == expected


@around(43_560, 1, "exempt", YES, YES)
def test_conservation_practice(value, expected):
    review = reviewed(patch(value), exemptions=["conservation_practice"])
    assert (review.permits["erosion"], status(review, "erosion_standards")) == ("exempt", expected)


@around(20_000, 1, "exempt", YES, YES)
def test_connected_share_of_a_200_000_sqft_site(value, expected):
    proposed = (surface(patch(value)), surface(patch(5000, west=250), connected=False))
    assert status(reviewed(BIG, proposed=proposed), "infiltration") == expected


@around(43_560, 1, "exempt", YES, YES)
def test_all_impervious_area_of_a_disconnected_site(value, expected):
    assert (
        status(reviewed(BIG, proposed=(surface(patch(value), connected=False),)), "infiltration") == expected
    )


@around(5, 0.01, "flag", NO, NO)
def test_strip(value, expected):
    assert status(reviewed(box(value, 50, 50, 350)), "five_foot_strip") == expected


@around(1000, 0.1, "flag", "flag", NO)
def test_cold_water_screen(value, expected):
    stream = [Feature(line((0, 20 - value), (500, 20 - value)))]
    assert status(reviewed(reference={"trout_streams": stream}), "cold_water") == expected


@pytest.mark.parametrize("sign", [1, -1])
@around(100, 1, "met", "met", "flag")
def test_declared_area_within_one_percent(value, expected, sign):
    assert (
        status(reviewed(patch(10_000), declared_disturbed_sqft=10_000 + sign * value), "declared_areas")
        == expected
    )


@around(5, 0.1, "met", "met", "not_met")
def test_soil_loss(value, expected):
    assert status(reviewed(BIG, declared_soil_loss=value), "soil_loss") == expected


@around(90, 0.1, "not_met", "met", "met")
def test_stay_on(value, expected):
    review = reviewed(plat=True, declared_stay_on_pct=value, reference={"closed_watersheds": [Feature(SITE)]})
    assert status(review, "stay_on") == expected


def guidance(review, topic):
    return next(item.status for item in review.guidance if item.topic == topic)


@pytest.mark.parametrize(
    ("layer", "zone_ft"), [("streams", 300), ("wetlands", 75), ("lakes", 1000), ("floodplain", 0)]
)
@around(0, 0.1, "flag", "flag", NO)
def test_shoreland_zones(layer, zone_ft, value, expected):
    edge = 20 - zone_ft - value
    layers = {name: [] for name in ("streams", "wetlands", "lakes", "floodplain")}
    review = reviewed(reference=layers | {layer: [Feature(box(0, edge - 50, 500, edge))]})
    assert guidance(review, "shoreland") == expected


@around(8000, 1, NO, NO, "flag")
def test_green_infrastructure(value, expected):
    old = surface(patch(10_000), built="1980", removed=True)
    review = reviewed(BIG, proposed=(surface(patch(value)),), existing=(old,), existing_use="industrial")
    assert guidance(review, "green_infrastructure") == expected
