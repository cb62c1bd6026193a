from dataclasses import replace
from datetime import date

import pytest

from planreview.core.cases.deadlines import case_deadlines
from planreview.core.cases.state import fold_events
from planreview.core.model.cases import LetterSent
from planreview.core.model.events import Event, RoundTerms
from planreview.core.model.steps import NoticeMethod, Step
from planreview.core.ordinance.day_count import DayCount
from planreview.core.ordinance.figures import COUNTY_FIGURES

FILED = date(2026, 3, 2)
TERMS = RoundTerms("plan", "one", applied_on=FILED, permits=("erosion",))


def event(step, day, **more):
    return Event(Step(step), date.fromisoformat(f"2026-{day}"), "R", **more)


def due(clause, *events, notice=None):
    state = fold_events({f"{place:02}": one for place, one in enumerate(events)}, (), TERMS, FILED)
    found = case_deadlines(COUNTY_FIGURES, FILED, state, True, DayCount(), notice)
    return [f"{one.date} {one.at}".strip() for one in found if one.clause == clause and not one.is_met]


ISSUED = event("issued", "04-01", approved=TERMS)


@pytest.mark.parametrize(
    ("changes", "dates"),
    [
        ({}, ["2029-04-02"]),  # the 1st is a Sunday
        ({"stabilize_by": date(2026, 10, 15)}, ["2026-10-15"]),
        ({"stabilize_by": date(2030, 1, 1)}, ["2029-04-02"]),
        ({"stabilize_by": date(2026, 10, 15), "expires_on": date(2026, 12, 1)}, ["2026-12-01"]),
        ({"approved": replace(TERMS, permits=("stormwater",))}, []),
    ],
)
def test_when_a_permit_expires(changes, dates):
    assert due("14.10(8)", replace(ISSUED, **changes)) == dates


def test_a_permit_does_not_expire_once_the_site_is_found_stable():
    notice = event("stabilized_notice", "06-01")
    assert due("14.10(8)", ISSUED, notice, event("inspected", "06-02")) == []
    assert due("14.10(8)", ISSUED, notice, event("inspected", "06-02", found_problems=True)) == ["2029-04-02"]


@pytest.mark.parametrize(
    ("notice", "expires_on"),
    [
        (None, "2029-03-02"),
        (LetterSent(date(2026, 3, 10), None, True), "2027-03-10"),
        (LetterSent(date(2026, 3, 10), None, False), "2029-03-02"),
        (LetterSent(date(2028, 3, 6), None, True), "2029-03-02"),
    ],
)
def test_an_application_expires_unless_it_is_decided(notice, expires_on):
    assert due("14.10(8)(b)", notice=notice) == [expires_on]
    assert due("14.10(8)(b)", ISSUED, notice=notice) == []


def test_each_order_has_its_own_time_to_correct_and_to_appeal():
    first, second = (
        event("stop_work", day, at="09:00", means=(NoticeMethod.PERSONAL,)) for day in ("05-05", "06-16")
    )
    assert due("14.18(2)(a)", first, second) == ["2026-05-06 09:00", "2026-06-17 09:00"]
    assert due("14.16(1)(a)", first, second) == ["2026-06-04", "2026-07-16"]
    answers = event("corrected", "06-17", order=first.moment), event("appealed", "06-18", order=second.moment)
    assert due("14.18(2)(a)", first, second, *answers) == ["2026-06-17 09:00"]
    assert due("14.16(1)(a)", first, second, *answers) == ["2026-06-04"]


@pytest.mark.parametrize(
    ("correct_by", "follow_up"), [(date(2026, 5, 10), "2026-05-10"), (None, "2026-06-03")]
)
def test_problems_set_a_follow_up(correct_by, follow_up):
    failed = event("inspected", "05-04", found_problems=True, correct_by=correct_by)
    assert due("14.10(5)", ISSUED, failed) == [follow_up]
    assert due("14.10(5)", ISSUED, failed, event("inspected", "05-11")) == []


def test_problems_found_after_the_close_set_a_follow_up():
    before, after = (event("inspected", day, found_problems=True) for day in ("07-31", "09-01"))
    assert due("14.10(5)", ISSUED, before, event("closed", "08-01")) == []
    assert due("14.10(5)", ISSUED, event("closed", "08-01"), after) == ["2026-10-01"]


def test_inspections_are_timed_from_the_start_of_work_and_not_put_off_by_another():
    started, again = event("started", "04-10"), event("started", "05-09")
    assert due("14.10(5)(b)", event("inspected", "03-03"), ISSUED) == []
    assert due("14.10(5)(b)", ISSUED, started, again) == ["2026-05-10"]
    stable = event("stabilized_notice", "04-20"), event("inspected", "04-21")
    assert due("14.10(5)(b)", ISSUED, started, *stable, again) == ["2026-06-08"]


def test_an_appeal_meets_its_orders_clock_whichever_notice_was_first():
    posted = event("stop_work", "05-05", means=(NoticeMethod.POSTED,))
    told = event("stop_work", "05-05", at="09:00", means=(NoticeMethod.PERSONAL,))
    assert due("14.16(1)(a)", posted, told, event("appealed", "05-06", order=told.moment)) == []
