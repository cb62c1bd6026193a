import pytest
from sites import SITE, box, patch, reviewed, status, surface

from planreview.core.model.plan import Feature

GROUND = {"soil_group": "B", "cover_before": "cropland", "cover_after": "lawn"}


def checked(plan=None, existing_use="undeveloped", paved=40_000, **declared):
    return reviewed(
        SITE,
        proposed=(surface(patch(paved)),),
        plan=plan,
        existing_use=existing_use,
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
