from datetime import date
from decimal import Decimal

import pytest
from offices import paving
from sites import contents

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.cases.deadlines import case_deadlines, enforcement_cautions
from planreview.core.cases.state import case_state, fold_events
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.events import record_event
from planreview.core.jobs.saved_review import open_review
from planreview.core.jobs.saving import load_comparison
from planreview.core.model.entries import TypedDate
from planreview.core.model.events import Event, parse_time
from planreview.core.model.findings import Action, RuleKind, Status
from planreview.core.model.steps import NoticeMethod, Step
from planreview.core.ordinance.day_count import DayCount
from planreview.core.ordinance.figures import COUNTY_FIGURES
from planreview.core.store.journal import Journal


def life(*steps):
    """Each is "step month-day", in 2026, or that with the event's other fields."""
    rows = [step if isinstance(step, tuple) else (step, {}) for step in steps]
    events = [
        Event(Step(words.split()[0]), date.fromisoformat(f"2026-{words.split()[1]}"), "R", **more)
        for words, more in rows
    ]
    return fold_events({f"{place:02}": event for place, event in enumerate(events)}, ())


def due(events, county=True):
    """The clocks that run, but for those of test/cases/test_deadlines.py."""
    found = case_deadlines(COUNTY_FIGURES, date(2026, 3, 2), events, county, DayCount())
    running = (
        one for one in found if not (one.lapses or one.is_met) and one.clause not in ("14.10(5)", "14.10(8)")
    )
    return {one.clause: f"{one.date} {one.at}".strip().removeprefix("2026-") for one in running}


BUILDING = ("issued 04-01", "started 05-01")


@pytest.mark.parametrize(
    ("steps", "stage", "dates"),
    [
        ((), None, {"14.10(8)(a)": "2027-03-02"}),
        (("inspected 03-10",), None, {"14.10(8)(a)": "2027-03-02"}),
        (BUILDING, "construction", {"14.10(5)(b)": "05-31"}),
        ((*BUILDING, "inspected 05-20", "inspected 05-10"), "construction", {"14.10(5)(b)": "06-19"}),
        (
            (("issued 04-01", {"inspect_every_days": 7}), "started 05-01"),
            "construction",
            {"14.10(5)(b)": "05-08"},
        ),
        ((*BUILDING, "stabilized 05-05"), "construction", {"14.10(5)(c)": "05-15", "14.10(5)(b)": "05-31"}),
        (
            (*BUILDING, "stabilized_notice 05-07", "stabilized 05-07", "inspected 05-06"),
            "construction",
            {"14.10(5)(d)": "05-17", "14.10(5)(b)": "06-05"},
        ),
        ((*BUILDING, "stabilized_notice 05-07", "inspected 05-07"), "stabilized", {}),
        (
            (*BUILDING, "stabilized_notice 05-07", ("inspected 05-08", {"found_problems": True})),
            "construction",
            {"14.10(5)(b)": "06-07"},
        ),
        ((*BUILDING, "installed 05-02"), "construction", {"14.10(5)(e)": "05-12", "14.10(5)(b)": "05-31"}),
        (
            (*BUILDING, "installed 05-02", "as_built_notice 05-04"),
            "construction",
            {"14.10(5)(f)": "06-03", "14.10(5)(b)": "05-31"},
        ),
        ((*BUILDING, "closed 06-01"), "closed", {}),
        (("denied 04-01",), "denied", {}),
        (("denied 04-01", "appealed 04-10"), "appealed", {}),
        (
            ("denied 04-01", "appealed 04-10", "appeal_decided 05-01", "issued 05-02"),
            "issued",
            {"14.10(8)(a)": "2027-03-02"},
        ),
    ],
)
def test_each_clock_runs_until_it_is_met(steps, stage, dates):
    assert (life(*steps).stage, due(life(*steps))) == (stage, dates)


def notice(day, *means, at=""):
    return f"stop_work {day}", {"means": tuple(map(NoticeMethod, means)), "at": at}


@pytest.mark.parametrize(
    ("steps", "dates"),
    [
        ([notice("05-04", "posted", at="14:30")], {"14.18(2)(b)": "05-07 14:30"}),
        ([notice("05-04", "fax", "email")], {"14.18(2)(b)": "05-07"}),
        ([notice("05-04", "posted", "personal", at="09:00")], {"14.18(2)(a)": "05-05 09:00"}),
        ([notice("05-04", "posted"), notice("05-05", "certified_mail")], {"14.18(2)(a)": "05-06"}),
        ([notice("10-31", "personal", at="15:00")], {"14.18(2)(a)": "11-02 15:00"}),  # Sunday is left out
        ([notice("05-04", "email")], {}),
        ([notice("05-04", "posted"), "corrected 05-04"], {}),
        (
            [notice("05-04", "personal"), "corrected 05-04", notice("05-04", "posted")],
            {"14.18(2)(b)": "05-07"},
        ),
    ],
)
def test_the_time_to_correct_goes_by_the_means_of_notice(steps, dates):
    assert {key: when for key, when in due(life(*BUILDING, *steps)).items() if "14.18" in key} == dates


@pytest.mark.parametrize(("at", "is_limited"), [("08:59", True), ("09:01", False)])
def test_an_appeal_in_time_limits_what_the_office_may_do(at, is_limited):
    events = life(notice("05-04", "personal", at="09:00"), ("appealed 05-05", {"at": at}))
    assert (
        any("imminent hazard" in words for words in enforcement_cautions(COUNTY_FIGURES, events, DayCount()))
        is is_limited
    )


def test_the_time_to_appeal_lapses_and_is_the_countys_alone():
    (appeal, _) = case_deadlines(COUNTY_FIGURES, None, life("issued 04-01"), True, DayCount())
    assert [appeal.runs_on(date(2026, 5, day)) for day in (1, 2)] == [True, False]
    assert not any(
        one.lapses for one in case_deadlines(COUNTY_FIGURES, None, life("issued 04-01"), False, DayCount())
    )


def test_dates_typed_before_there_were_events_still_count():
    typed = [("inspection", 5), ("inspection", 3), ("stabilized_notice", 4), ("stabilized_notice", None)]
    journal = Journal().with_entries(
        *(TypedDate(event, day and date(2026, 5, day), "R") for event, day in typed)
    )
    assert due(case_state(journal)) == {"14.10(5)(b)": "06-02"}


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("2:30 pm", "14:30"), ("12 a.m.", "00:00"), ("09:05", "09:05"), ("2:30", None), ("25:00", None)],
)
def test_a_time_is_read_only_where_it_is_clear(typed, kept):
    if kept:
        assert parse_time(typed) == kept
    else:
        with pytest.raises(ValueError, match="clear time"):
            parse_time(typed)


def test_a_permit_is_refused_until_everything_is_settled_and_in_hand(register_office):
    office, folder = register_office, register_office.register / "A"
    review = office.review("A", **paving(10, 10, 210, 110))
    issue = Event(Step.ISSUED, date(2026, 4, 1), "R")

    def refusal(**more):
        before = contents(folder)
        with pytest.raises(InputError) as refused:
            record_event(folder, issue, **more)
        assert contents(folder) == before
        return str(refused.value)

    assert "Approve the plan" in refusal(despite_open_items=True)  # with no reason
    # The designs come last, since an answer on one is for the standards that apply by then.
    for rule in sorted(review.findings_by_id, key=lambda rule: review.finding(rule).judgment):
        finding = open_review(folder).finding(rule)
        if finding.judgment and finding.kind is RuleKind.LIMIT:
            decide(folder, finding, Action.ANSWER, status=Status.MET, name="R", reason="Checked.")
        elif finding.status in (Status.UNKNOWN, Status.FLAG) and not finding.judgment:
            decide(folder, finding, Action.OVERRIDE, status=finding.kind.choices[0], name="R", reason="Seen.")
    office.log("A", "fee_paid", "2026-03-02", amount=review.fee.total - Decimal("0.01"))
    office.log("A", "security_required", "2026-03-03", amount=Decimal(11_000))
    for words in ("$0.01 of the", "$11,000.00 of financial security", "affidavit", "maintenance agreement"):
        assert words in refusal()
    office.log("A", "fee_paid", "2026-03-05", amount=Decimal("0.01"))
    for step in ("security_received", "affidavit_recorded", "agreement_received"):
        office.log("A", step, "2026-03-06")
    issued = record_event(folder, issue)
    assert (issued.findings, issued.fee) == (open_review(folder).findings, review.fee)
    assert "was approved on April 1, 2026" in refusal()


def test_photos_are_kept_and_as_builts_are_set_against_the_approved_round(register_office, tmp_path):
    office, same = register_office, {"permit_number": "A"}
    office.review("A", **paving(10, 10, 110, 110))
    office.log("A", "issued", "2026-04-01")
    for day, content in ((1, b"one"), (1, b"two")):
        (tmp_path / "IMG 1.JPG").write_bytes(content)
        office.log("A", "inspected", f"2026-05-0{day}", [tmp_path / "IMG 1.JPG"])
    office.review("proposal", same, **paving(10, 10, 150, 110))
    compare_reviews(office.register / "A", office.register / "proposal")
    office.review("built", same, **paving(10, 10, 112, 110))
    compare_reviews(office.register / "proposal", office.register / "built")
    assert sorted(path.read_bytes() for path in (office.register / "built/attachments").iterdir()) == [
        b"one",
        b"two",
    ]
    office.log("built", "as_built_notice", "2026-06-01")
    moved = load_comparison(office.register / "built").rows
    assert {("10,000 sq ft", "10,200 sq ft")} == {
        (one.earlier, one.later) for one in moved if "isturbed" in one.label and one.change
    }


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["started", "--name", "R"], "Give --date"),
        (["started", "--date", "2026-04-01"], "Give your name"),
        (["started", "--date", "2026-04-01", "--name", "R", "--amount", "5"], "takes no amount"),
        (["amended", "--date", "2026-04-01", "--name", "R"], "none to amend"),
        (
            ["issued", "--date", "2026-04-01", "--name", "R", "--inspect-every", "31"],
            "at least every 30 days",
        ),
        (["inspected", "--date", "2026-04-01", "--name", "R", "--attach", "gone.jpg"], "no file gone.jpg"),
    ],
)
def test_a_faulty_event_is_refused_and_nothing_is_saved(register_office, capsys, words, said):
    register_office.review("A")
    before = contents(register_office.register)
    assert main(["event", str(register_office.register / "A"), *words]) == 1
    assert (said in capsys.readouterr().err, contents(register_office.register)) == (True, before)
