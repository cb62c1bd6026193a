"""Parts of an application that contradict each other."""

import pytest
from sites import FAR, box, patch, reviewed, status, surface

from planreview.core.model.plan import Feature


def test_limits_too_tight_for_the_paving_support_no_no():
    review = reviewed(patch(2500), proposed=(surface(patch(15_000)),), existing_use="commercial")
    assert dict(review.permits) == {"erosion": "unknown", "stormwater": "unknown"}
    assert review.finding("work_outside_limits").shape.area == 12_500


def test_an_empty_impervious_layer_does_not_clear_a_declared_area():
    assert reviewed(declared_new_impervious_sqft=30_000).permits["stormwater"] == "unknown"


@pytest.mark.parametrize(
    ("given", "rule"),
    [
        ({"plan": {"drives": (box(0, 0, 9, 9).exterior,)}, "longest_drive_ft": 300}, "declared_triggers"),
        ({"exemptions": ["crops"], "plat": True}, "exemption_crops"),
        ({"exemptions": ["cropped_field"], "proposed": (surface(patch(100)),)}, "exemption_cropped_field"),
        (
            {"exemptions": ["floodplain_fill"], "reference": {"floodplain": [Feature(FAR)]}},
            "exemption_floodplain_fill",
        ),
        ({"municipal_road_maintenance": True, "proposed_use": "commercial"}, "exemption_road_maintenance"),
        ({"existing": (surface(patch(100), built="1990"),)}, "doubtful_claims"),
        ({"proposed": (surface(patch(100), "permeable_approved"),)}, "permeable_approval"),
    ],
)
def test_a_contradiction_needs_attention_and_has_a_remedy(given, rule):
    finding = reviewed(**given).finding(rule)
    assert (finding.group, bool(finding.remedy)) == ("attention", True)
    assert rule not in [finding.rule for finding in reviewed().findings]


def test_a_corner_in_a_closed_watershed_is_no_violation_until_confirmed():
    corner = {"closed_watersheds": [Feature(box(499, 399, 600, 500))]}
    assert status(reviewed(plat=True, declared_stay_on_pct=60, reference=corner), "stay_on") == "flag"


def test_a_stated_soil_group_that_the_map_overrules_is_noted():
    review = reviewed(
        runoff={"soil_group": "D"}, reference={"soils": [Feature(box(-9, -9, 999, 999), {"hsg": "A"})]}
    )
    assert any(note.prominent and "Soil group D is stated" in note.text for note in review.notes)
