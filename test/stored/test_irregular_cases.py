"""Cases that did not run straight, as the second release stored them."""

import zipfile
from datetime import date
from decimal import Decimal

from offices import paving
from sites import box, contents, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.cases.case_file import load_case_file
from planreview.core.cases.register import list_cases
from planreview.core.jobs.events import record_event
from planreview.core.jobs.join import join_cases, keep_apart, part_round
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Event, Step

SIGNED = {"name": "R", "reason": "From the paper file."}


def stages(register):
    return {case.project_name: case.stage for case in list_cases(register, date(2026, 8, 1))}


def case(register, name):
    return load_case_file(register / name, register, rescan=True)


def test_each_opens_whole_and_is_left_as_it_was(irregular):
    before = contents(irregular)
    found = stages(irregular)
    assert [found[name] for name in ("Barn", "Shop", "Mill", "Slips")] == [
        "issued",
        "appealed",
        "construction",
        "closed",
    ]
    assert before.items() <= contents(irregular).items()
    mill = case(irregular, "mill_2").state
    assert [(one.is_revision, one.status) for one in mill.applications] == [
        (False, "approved"),
        (True, "denied"),
    ]
    assert (mill.account.paid, mill.account.owed) == (Decimal("350.80"), 0)  # $250 and 14,400 sq ft at $0.007
    assert "plan.gpkg" in [file.name for file in mill.approval.approved.documents]


def test_slips_are_listed_and_stop_no_later_entry(irregular, capsys):
    state = case(irregular, "slips").state
    assert [odd.event.step for odd in state.oddities] == ["corrected", "appeal_decided", "not_built"]
    assert (state.permit.is_counted, state.account.paid) == (True, 200)
    record_event(irregular / "slips", Event(Step.FEE_PAID, date(2026, 8, 1), "R"), register=irregular)
    assert case(irregular, "slips").state.account.payments[-1][1] == Decimal("150.80")
    assert main(["event", str(irregular / "slips")]) == 0
    assert "No appeal was waiting" in capsys.readouterr().out


def test_two_cases_that_were_listed_as_one_are_the_reviewers_to_settle(irregular, tmp_path):
    ((other, why),) = case(irregular, "shop").doubts
    assert (other.title, "earlier version" in why) == ("Barn", True)
    with zipfile.ZipFile(write_record(irregular / "shop", tmp_path / "record.zip")) as record:
        assert not any(b"hospital" in record.read(name) for name in record.namelist())
    keep_apart(irregular / "shop", register=irregular, **SIGNED)
    assert case(irregular, "barn").doubts == case(irregular, "shop").doubts == ()
    join_cases(irregular / "barn", irregular / "shop", register=irregular, **SIGNED)
    assert len(case(irregular, "shop").events) == 3
    part_round(irregular / "shop", register=irregular, **SIGNED)
    assert (stages(irregular)["Barn"], stages(irregular)["Shop"]) == ("issued", "appealed")


def test_a_stored_answer_on_a_design_holds_until_another_standard_applies(irregular):
    office, store = irregular.parent / "office.toml", irregular / "store"
    assert verify_record(write_record(store, irregular.parent / "record.zip")).passed
    assert review_again(store).finding("stormwater_design").status == "met"
    earlier = paving(8010, 10, 8130, 130, site=[box(8000, 0, 8500, 400)])
    planreview.review(
        write_submission(irregular.parent / "lot", {"permit_number": "EC-2"}, **earlier),
        irregular / "lot",
        office=office,
    )
    issue = Event(Step.ISSUED, date(2026, 2, 1), "R", reason="From the paper file.")
    record_event(irregular / "lot", issue, despite_open_items=True)
    planreview.review(irregular.parent / "inbox/store", store, office=office)
    review = open_review(store)
    assert (review.finding("rate_control").status, review.finding("stormwater_design").decided) == (
        "applies",
        False,
    )
