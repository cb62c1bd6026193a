import pytest
from sites import SITE, box, patch, reviewed, status, surface

from planreview.core.model.plan import Feature
from planreview.core.reviewing.next_step import list_items

GROUND = {"soil_group": "B", "cover_before": "cropland", "cover_after": "lawn"}


def checked(plan=None, existing_use="undeveloped", paved=40_000, restored=True, office=None, **declared):
    return reviewed(
        SITE,
        proposed=(surface(patch(paved)),),
        plan=plan,
        existing_use=existing_use,
        soil_restored=restored,
        office=office,
        runoff=GROUND | declared,
    )


@pytest.mark.parametrize(("declared", "expected"), [(67, "met"), (68, "met"), (69, "not_met")])
def test_curve_number_against_table_1(declared, expected):
    assert status(checked(cn_pre=declared), "runoff_curve_numbers") == expected


def test_table_1_does_not_reach_a_project_with_no_stormwater_permit():
    assert status(checked(paved=1000, cn_pre=80), "runoff_curve_numbers") == "does_not_apply"


@pytest.mark.parametrize(("inches", "expected"), [(2.83, "flag"), (2.84, "met"), (2.85, "flag")])
def test_storm_depth(inches, expected):
    assert status(checked(rain_in={"2": inches}), "runoff_storm_depths") == expected


# A fifth of the site at 98 and the rest at 61 is 68.4. The site is 4.591 acres.
@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ({"cn_post": 69.3}, "met"),
        ({"cn_post": 69.4}, "met"),
        ({"cn_post": 69.5}, "flag"),
        ({"acres": 4.68}, "met"),
        ({"acres": 4.69}, "flag"),
        ({"peaks_post_cfs": {"100": 20}}, "unknown"),
        ({"peaks_post_cfs": {"100": 1}, "tc_post_min": 10}, "flag"),
    ],
)
def test_declared_figures_against_ours(declared, expected):
    assert status(checked(**declared), "runoff_model") == expected


@pytest.mark.parametrize(
    ("after", "expected"), [(4.9, "does_not_apply"), (5, "does_not_apply"), (5.1, "flag")]
)
def test_a_rising_peak_is_flagged_and_rate_control_is_never_met(after, expected):
    review = checked(peaks_pre_cfs={"10": 5}, peaks_released_cfs={"10": after})
    assert (status(review, "runoff_peak_increase"), status(review, "rate_control")) == (expected, "applies")
    assert review.finding("runoff_peak_increase").clause.startswith("14.03")


def test_a_rising_peak_is_lawful_in_redevelopment():
    review = checked(existing_use="commercial", paved=1000, peaks_pre_cfs={"10": 5}, peaks_post_cfs={"10": 6})
    assert status(review, "runoff_peak_increase") == "exempt"


def test_drainage_areas_that_overlap_and_fall_short():
    areas = (Feature(box(0, 0, 260, 400), {"name": "A"}), Feature(box(250, 0, 480, 400), {"name": "B"}))
    finding = checked(plan={"drainage_areas": areas}).finding("runoff_drainage_areas")
    assert finding.status == "flag"
    assert "overlap by 4,000 sq ft and leave out 8,000 sq ft" in finding.message


def test_peaks_wait_for_a_time_of_concentration():
    review = checked()
    assert review.finding("runoff_check").needs == ("tc_pre_min", "tc_post_min")
    assert review.runoff.first_flush_cuft == round(40_000 * 0.5 / 12)


def items(review):
    return [item.key for item in list_items(review) if item.key.startswith("runoff_")]


def test_a_model_that_ignores_compaction_is_flagged_and_told_why():
    """A fifth at 98 and the rest at 74 is 78.8."""
    finding = checked(restored=False, cn_post=68.4).finding("runoff_model")
    assert (finding.status, "78.8" in finding.message, "soil group" in finding.message) == (
        "flag",
        True,
        True,
    )
    assert status(checked(restored=False, cn_post=78.8), "runoff_model") == "met"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ({"cn_pre": 80, "peaks_pre_cfs": {"2": 90}}, ["runoff_curve_numbers"]),
        ({"cn_pre": 80, "cn_post": 60}, ["runoff_curve_numbers", "runoff_model"]),
        ({"cn_pre": 60}, ["runoff_model"]),
        ({"rain_in": {"2": 2}, "peaks_post_cfs": {"2": 0.1}}, ["runoff_storm_depths"]),
        ({"rain_in": {"2": 2}, "acres": 9}, ["runoff_storm_depths", "runoff_model"]),
    ],
)
def test_one_cause_is_one_item(declared, expected):
    assert items(checked(tc_pre_min=15, tc_post_min=10, **declared)) == expected


def test_with_no_stormwater_permit_nothing_is_open_or_unchecked():
    review = checked(paved=1000, rain_in={"2": 2}, acres=9, peaks_released_cfs={"2": 1})
    assert {f.status for f in review.findings if f.rule.startswith("runoff_")} == {"does_not_apply"}


@pytest.mark.parametrize(
    ("years", "thresholds", "is_tested"),
    [
        (1, {}, True),
        (200, {}, True),
        (500, {}, False),
        (500, {"rate_control_largest_years": 500}, True),
        (200, {"rate_control_largest_years": 100}, False),
        (1, {"rate_control_smallest_years": 2}, False),
    ],
)
def test_the_office_sets_the_storms_that_are_compared(years, thresholds, is_tested):
    peaks = {"peaks_pre_cfs": {str(years): 5}, "peaks_released_cfs": {str(years): 6}}
    review = checked(office={"thresholds": thresholds}, **peaks)
    assert ("runoff_peak_increase" in items(review)) is is_tested


def test_a_released_peak_with_none_from_before_is_unknown():
    assert status(checked(peaks_released_cfs={"10": 4}), "runoff_peak_increase") == "unknown"


@pytest.mark.parametrize(("stay_on", "expected"), [(89.9, "flag"), (90, None), (90.1, None)])
def test_infiltration_short_of_the_2017_goal_is_only_a_flag(stay_on, expected):
    review = reviewed(SITE, proposed=(surface(patch(40_000)),), declared_stay_on_pct=stay_on)
    found = review.findings_by_id.get("declared_infiltration")
    assert (found and found.status) == expected
