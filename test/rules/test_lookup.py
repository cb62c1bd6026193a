"""Choosing a review's findings by what their rules declare."""

import pytest
from sites import patch, reviewed

from planreview.core.model.findings import RuleTopic
from planreview.core.reviewing import lookup


@pytest.fixture(scope="module")
def review():
    return reviewed(patch(5000), proposed_use="one_two_family", exemptions=["statute", "shoreland_permit"])


def ids(findings):
    return [finding.rule for finding in findings]


@pytest.mark.parametrize(
    ("topic", "brief", "expected"),
    [
        (RuleTopic.COLD_WATER, False, ["cold_water", "thermal_control"]),
        (RuleTopic.COLD_WATER, True, ["cold_water"]),
        (RuleTopic.WATERSHED, False, ["closed_watershed"]),
        (RuleTopic.PONDS, False, []),
    ],
)
def test_a_sheet_states_the_findings_of_its_topic(review, topic, brief, expected):
    assert ids(lookup.sheet_findings(review, topic, brief)) == expected


def test_each_permit_has_its_own_exemptions_and_discretion(review):
    assert ids(lookup.permit_exemptions(review, "stormwater")) == ["exemption_statute"]
    assert "exemption_shoreland_permit" in ids(lookup.permit_exemptions(review, "erosion"))
    assert ids(lookup.permit_triggers(review, "stormwater"))[-1] == "stormwater_discretion"
