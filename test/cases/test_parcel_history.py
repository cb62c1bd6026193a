import shutil
from datetime import date

import pytest
from offices import paving
from sites import box

from planreview.core.base.errors import InputError
from planreview.core.jobs.events import record_event
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.saved_review import describe_drift
from planreview.core.model.events import Event
from planreview.core.model.steps import Step

FIRST = (10, 10, 130, 130)  # 14,400 sq ft
SECOND = (200, 10, 291, 140)  # 11,830 sq ft
LATER = {"application_date": "2026-10-01", "existing_use": "other"}


@pytest.fixture
def office(register_office):
    register_office.review("A", {"project_name": "Barn", "applicant": "Mill Farm, LLC"}, **paving(*FIRST))
    register_office.log("A", "issued", "2026-04-01")
    return register_office


def cumulative(review):
    return review.measures["impervious_cumulative_sqft"]


@pytest.mark.parametrize(
    ("shown", "total", "status"),
    [
        ([], 26_230, "flag"),
        (None, 26_230, "flag"),
        ([(box(*FIRST), {"built": "2026"})], 26_230, "met"),
        ([box(*FIRST)], 26_230, "met"),
        ([box(10.5, 10, 130.5, 130)], 26_230, "met"),  # surveyed half a foot off
        ([(box(*FIRST), {"built": "1990"})], 26_230, "flag"),
        ([(box(10, 10, 70, 130), {"built": "2026"})], 26_230, "flag"),
        ([(box(*FIRST), {"built": "2026", "removed": "yes"})], 11_830, "met"),
    ],
)
def test_a_permits_surface_counts_once_however_the_plan_shows_it(office, shown, total, status):
    review = office.review("B", LATER, **paving(*SECOND, impervious_existing=shown))
    assert (cumulative(review), review.finding("earlier_permits").status) == (total, status)
    assert "ermit A for Barn, issued April 1, 2026" in review.finding("earlier_permits").message
    assert review.measures["impervious_new_sqft"] == 11_830


@pytest.mark.parametrize(("east", "permit"), [(255.99, "not_triggered"), (256, "required")])
def test_the_threshold_is_reached_with_the_earlier_permit(office, east, permit):
    assert office.review("B", LATER, **paving(200, 10, east, 110)).permits["stormwater"] == permit


def test_paving_over_a_permitted_surface_or_beside_the_site_adds_nothing(office):
    assert cumulative(office.review("B", LATER, **paving(10, 10, 140, 130))) == 130 * 120
    elsewhere = office.review("C", LATER, site=[box(498, 0, 900, 400)], **paving(600, 10, 700, 110))
    assert (cumulative(elsewhere), elsewhere.settings.other_cases) == (10_000, ())


def test_the_approved_round_counts_and_never_toward_its_own_case(office):
    assert cumulative(office.review("A2", {"permit_number": "a"}, **paving(*SECOND))) == 11_830
    office.review("A", {"project_name": "Barn"}, **paving(10, 10, 20, 20))  # over the approved round
    assert cumulative(office.review("B", LATER, **paving(300, 200, 400, 300))) == 24_400


def test_a_later_permit_takes_away_what_it_removed_and_leaves_its_credit(office):
    existing = [(box(10, 10, 70, 130), {"built": "2026", "removed": "yes"})]  # 7,200 of A's
    existing += [(box(400, 300, 450, 340), {"built": "1980", "removed": "yes"})]  # 2,000
    office.review("B", LATER, **paving(*SECOND, impervious_existing=existing))
    office.log("B", "issued", "2026-10-05")
    assert cumulative(office.review("C", LATER, **paving(300, 200, 310, 210))) == 7_200 + 11_830 - 2_000 + 100


def test_a_permit_that_was_never_built_does_not_count(office):
    office.log("A", "not_built", "2026-09-01")
    assert cumulative(office.review("B", LATER, **paving(*SECOND))) == 11_830


def test_a_pending_or_adjoining_application_is_flagged_and_not_counted(office):
    office.review("B", LATER, **paving(*SECOND))
    review = office.review("C", LATER, **paving(300, 200, 310, 210))
    assert cumulative(review) == 14_500
    assert "application B" in review.finding("common_plan").message
    next_door = {"site": [box(500, 0, 900, 400)], **paving(600, 10, 700, 110)}
    assert office.review("D", LATER | {"applicant": "Other"}, **next_door).finding("common_plan").judgment
    review = office.review("D", LATER | {"applicant": "MILL FARM L.L.C."}, **next_door)
    assert (cumulative(review), review.finding("common_plan").group) == (10_000, "attention")


def test_the_record_stands_without_the_register(office, tmp_path):
    office.review("B", LATER, **paving(*SECOND))
    record = write_record(office.register / "B", tmp_path / "record.zip")
    moved = shutil.move(office.register / "B", tmp_path / "B")
    shutil.rmtree(office.register)
    assert (verify_record(record).differences, verify_record(record).passed, describe_drift(moved)) == (
        (),
        True,
        "",
    )


def test_a_permit_issued_since_the_review_is_an_open_item(register_office):
    office = register_office
    office.review("A", **paving(*FIRST))
    office.review("B", LATER, **paving(*SECOND))
    office.log("A", "issued", "2026-04-01")
    with pytest.raises(InputError, match=r"permit A .* was not counted.* reviewed again"):
        record_event(office.register / "B", Event(Step.ISSUED, date(2026, 10, 5), "R"))
