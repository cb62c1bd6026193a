"""A missing input never gives a "no"."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sites import FAR, box, line, patch, reviewed, status, surface

from planreview.core.model.facts import LandUse
from planreview.core.model.needs import describe_need
from planreview.core.model.plan import Feature

NOES = {"does_not_apply", "exempt", "met", "not_triggered"}
WITHHELD = ("existing_use", "proposed_use", "plat", "csm", "cut_cy", "fill_cy", "longest_drive_ft")
WITHHELD += ("channel_disturbed_ft", "proposed", "existing")
MAPS = ("closed_watersheds", "thermal_watersheds", "trout_streams")


@st.composite
def projects(draw):
    use = draw(st.sampled_from(LandUse))
    areas = st.sampled_from([0, 1000, 19_000, 25_000])
    old, new = draw(areas) * (use is not LandUse.UNDEVELOPED), draw(areas)
    existing = surface(
        patch(old, west=draw(st.sampled_from([20, 250]))), built=draw(st.sampled_from(["1990", "2010"]))
    )
    return {
        "disturbed": patch(max(new, draw(st.sampled_from([3000, 50_000])))),
        "existing": (existing,) * bool(old),
        "proposed": (surface(patch(new), connected=draw(st.booleans())),) * bool(new),
        "existing_use": use,
        "proposed_use": draw(st.sampled_from(LandUse)),
        "plat": draw(st.booleans()),
        "csm": draw(st.booleans()),
        **{key: draw(st.sampled_from([0, 500])) for key in WITHHELD[4:8]},
        "reference": {name: [Feature(draw(st.sampled_from([FAR, box(0, 0, 90, 90)])))] for name in MAPS},
        "office": {
            "readings": {"redevelopment_by_replacing": draw(st.sampled_from(["any_site", "developed_sites"]))}
        },
    }


def answers(review):
    return {**review.permits, **{finding.rule: finding.status for finding in review.findings}}


@settings(max_examples=300)
@given(projects(), st.sets(st.sampled_from(WITHHELD + MAPS), min_size=1, max_size=3))
def test_a_no_holds_whatever_the_missing_inputs_turn_out_to_be(project, withheld):
    reference = project["reference"] | dict.fromkeys(withheld & set(MAPS))
    partial = reviewed(**project | dict.fromkeys(withheld - set(MAPS)) | {"reference": reference})
    whole = answers(reviewed(**project))
    for key, answer in answers(partial).items():
        is_divided = any(project[fact] for fact in withheld & {"plat", "csm"})
        is_of_the_drawing = is_divided and key not in (*partial.permits, "exemption_connected")
        assert answer not in NOES or whole.get(key, answer) in NOES or is_of_the_drawing, key
    for finding in partial.findings:
        assert finding.status != "unknown" or (finding.needs and all(map(describe_need, finding.needs)))


def test_with_nothing_stated_both_permits_are_unknown_and_the_fee_is_open():
    review = reviewed(**dict.fromkeys(WITHHELD), reference=dict.fromkeys(MAPS))
    assert dict(review.permits) == {"erosion": "unknown", "stormwater": "unknown"}
    assert (review.fee.complete, review.fee.text) == (False, "Not yet known")
    assert review.measures["impervious_proposed_sqft"] is review.measures["earthwork_cy"] is None
    assert review.finding("erosion_earthwork").message.endswith(
        "needed: the cubic yards of earth to be dug (cut) and the cubic yards of fill."
    )


@pytest.mark.parametrize(("cut", "expected"), [(400, "unknown"), (401, "applies")])
def test_cut_alone_can_trigger_but_not_clear(cut, expected):
    assert status(reviewed(cut_cy=cut, fill_cy=None), "erosion_earthwork") == expected


def test_a_yes_without_the_existing_layer_states_its_assumption():
    review = reviewed(proposed=(surface(patch(20_000)),), existing=None, existing_use="commercial")
    finding = review.finding("stormwater_cumulative_impervious")
    assert finding.status == "applies"
    assert "No existing impervious surface" in finding.message


def test_undated_surface_too_small_to_matter_allows_a_no():
    review = reviewed(proposed=(surface(patch(1000)),), existing=(surface(patch(18_999, west=250)),))
    assert review.permits["stormwater"] == "not_triggered"


def test_an_empty_layer_does_not_clear_a_declared_drive():
    review = reviewed(plan={"drives": ()}, longest_drive_ft=200)
    assert (status(review, "erosion_drive"), review.permits["erosion"]) == ("flag", "unknown")


def test_a_plan_in_local_coordinates_is_nowhere():
    review = reviewed(plan={"located": False}, plat=True)
    for rule in ("closed_watershed", "cold_water", "thermal_control", "jurisdiction"):
        assert (status(review, rule), review.finding(rule).needs) == ("unknown", ("location",))


def test_a_stream_could_lie_just_beyond_where_they_were_mapped():
    def with_coverage_to(feet):
        drawn = Feature(box(20 - feet, -5000, 9999, 9999), {"layer": "trout_streams"})
        far = Feature(line((9000, 9000), (9500, 9000)))
        return status(reviewed(reference={"coverage": [drawn], "trout_streams": [far]}), "cold_water")

    assert (with_coverage_to(999), with_coverage_to(1001)) == ("unknown", "does_not_apply")


def test_matters_of_judgment_are_listed_and_never_passed():
    matters = [
        finding
        for finding in reviewed(cut_cy=None, csm=None, proposed_use="commercial").findings
        if finding.judgment
    ]
    assert {finding.status for finding in matters} == {"flag"}
    assert {"14.06(6)", "14.07(5)", "14.08(4)(d)", "14.13", "14.17"} <= {
        finding.clause for finding in matters
    }
