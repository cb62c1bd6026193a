import csv
import json
import re
from datetime import date, timedelta
from decimal import Decimal

import pytest
from offices import paving
from sites import box

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.dock.lists import group_by_who_must_act
from planreview.core.jobs.letter import write_letter
from planreview.core.model.steps import NoticeMethod
from planreview.core.outputs.case_list import CaseList, export_cases
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.outputs.work_summary import read_period

TODAY = date(2026, 5, 4)


@pytest.fixture
def office(register_office):
    register_office.review(
        "A", {"site_town": "Verona", "project_name": "<b>Barn"}, **paving(10, 10, 130, 130)
    )
    register_office.log("A", "fee_paid", "2026-03-31", amount=Decimal("350.80"))
    register_office.log("A", "issued", "2026-04-01")
    return register_office


def run(office, capsys, *options):
    assert main(["cases", "--office", str(office.file), "--today", str(TODAY), *map(str, options)]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("last-month", "2025-12-01", "2025-12-31"),
        (" This Month", "2026-01-01", "2026-01-31"),
        ("last_year", "2025-01-01", "2025-12-31"),
        ("Feb 2024", "2024-02-01", "2024-02-29"),
        ("October 2025 to 2025-11", "2025-10-01", "2025-11-30"),
        ("4/1/2025..2025-06-30", "2025-04-01", "2025-06-30"),
        ("since 2025-07", "2025-07-01", "2026-01-15"),
    ],
)
def test_a_period_is_read_as_people_type_it(typed, first, last):
    period = read_period(typed, date(2026, 1, 15))
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("typed", ["spring", "2026-05 to 2026-04", "to 2026", ""])
def test_what_is_no_period_is_refused(typed):
    with pytest.raises(InputError, match="last month"):
        read_period(typed, TODAY)


def test_last_months_work_is_the_same_in_every_output(office, capsys, tmp_path):
    far = {"site": [box(5000, 0, 5500, 400)], **paving(5010, 10, 5110, 110)}
    office.review("B", {"site_town": "VERONA", "application_date": "2026-04-10"}, **far)
    office.log("B", "fee_paid", "2026-04-10", amount=Decimal("100.10"))
    office.log("B", "denied", "2026-04-30")
    office.log("A", "started", "2026-04-02")
    office.log("A", "inspected", "2026-04-30")
    office.log("A", "stop_work", "2026-04-30")
    office.log("A", "inspected", "2026-05-01")
    outs = ["--out", tmp_path / "work.csv", "--out", tmp_path / "work.html"]
    found = json.loads(run(office, capsys, "--period", "last-month", "--json", *outs))
    counts = {"applications": 1, "permits": 1, "amendments": 0, "denials": 1, "inspections": 1, "orders": 1}
    sums = {"acres_disturbed": 0.3306, "impervious_added_sqft": 14_400, "fees": 100.1}
    assert found["total"] == {**counts, **sums, "days_to_decide": (30 + 20) / 2}
    assert [*found["by_town"].values(), found["by_reviewer"]["A Reviewer"]] == [found["total"]] * 2
    rows = list(csv.DictReader((tmp_path / "work.csv").read_text("utf-8-sig").splitlines()))
    columns = ("Permits", "Impervious area added, sq ft", "Fees received", "Days to decide")
    assert [sum(float(row[column] or 0) for row in rows) for column in columns] == [1, 14_400, 100.1, 50]
    page, printed = (tmp_path / "work.html").read_text("utf-8"), run(office, capsys, "--period", "2026-04")
    assert all(
        "$100.10" in text and "14,400" in text and "April 30, 2026" in text for text in (page, printed)
    )
    assert ("&lt;b&gt;Barn" in page, str(office.top) in page) == (True, False)


def test_a_case_waits_on_the_applicant_from_a_letter_until_a_new_plan(register_office):
    office, reply_by = register_office, date.today() + timedelta(12)
    facts = {"declared_soil_loss": 9, "application_date": str(date.today())}

    def waiting():
        (case,) = office.cases(str(date.today()))
        return case.stage, case.waiting_on, case.reply_by

    office.review("A", facts, **paving(10, 10, 130, 130))
    assert waiting() == ("letter_due", "office", None)
    write_letter(office.register / "A", LetterKind.DEFICIENCY)
    write_letter(office.register / "A", LetterKind.DEFICIENCY, reply_by=reply_by)
    assert waiting() == ("waiting", "applicant", reply_by)
    (expiry,) = (due.date for due in office.cases()[0].due if due.clause == "14.10(8)(b)")
    assert 365 <= (expiry - date.today()).days <= 370
    office.review("A", facts, **paving(10, 10, 140, 130))
    assert waiting() == ("letter_due", "office", None)


def test_the_list_counts_days_as_the_office_does_today(office):
    def last_day():
        return str(office.cases()[0].due[0].date)

    assert last_day() == "2026-05-01"
    office.file.write_text(office.file.read_text() + "holidays = [2026-05-01]\n")
    assert last_day() == "2026-05-04"
    office.file.write_text(office.file.read_text() + "[readings]\ncounting_days = 'calendar'\n")
    assert last_day() == "2026-05-01"


@pytest.mark.parametrize("second_name", ["due.ics", "another.ics"])
def test_a_calendar_entry_moves_and_is_canceled(office, tmp_path, second_name):
    def entries(name):
        text = export_cases(tmp_path / name, CaseList(office.cases(str(TODAY)), TODAY)).read_bytes().decode()
        assert office.top.name not in text.replace("\r\n ", "")
        events = [
            dict(re.findall(r"(?m)^([A-Z]+)[^:]*:(.*)\r$", one)) for one in text.split("BEGIN:VEVENT")[1:]
        ]
        assert len({event["UID"] for event in events}) == len(events)
        return {event["UID"]: event for event in events}

    office.log("A", "started", "2026-04-10")
    for day in ("2026-04-28", "2026-04-29"):
        office.log("A", "stop_work", day, means=(NoticeMethod.PERSONAL,))
    before = entries("due.ics")
    office.log("A", "inspected", "2026-05-01")
    office.log("A", "corrected", "2026-05-01", order="2026-04-28")
    after = entries(second_name)
    changed = {
        (was["DTSTART"], now["DTSTART"], now["STATUS"], int(now["SEQUENCE"]) > int(was["SEQUENCE"]))
        for uid, was in before.items()
        if ((now := after[uid])["DTSTART"], now["STATUS"]) != (was["DTSTART"], was["STATUS"])
    }
    assert changed == {
        ("20260510", "20260531", "CONFIRMED", True),
        ("20260429", "20260429", "CANCELLED", True),
    }
    assert [one["SEQUENCE"] for one in entries(second_name).values()] == [
        one["SEQUENCE"] for one in after.values()
    ]


def test_a_search_cancels_nothing_and_a_case_that_left_is_canceled(office, tmp_path):
    path, cases = tmp_path / "due.ics", office.cases()
    export_cases(path, CaseList(cases, TODAY))
    assert "VEVENT" not in export_cases(path, CaseList(cases, TODAY, "no such case")).read_text()
    export_cases(path, CaseList(cases, TODAY))
    assert export_cases(path, CaseList([], TODAY)).read_text().count("STATUS:CANCELLED") == len(cases[0].due)


def test_a_late_inspection_is_listed_against_the_office_and_not_the_permittee(register_office):
    register_office.review("A", {"stabilization_date": "2026-10-15"}, **paving(10, 10, 130, 130))
    register_office.log("A", "issued", "2026-04-01", inspect_every_days=10)
    register_office.log("A", "started", "2026-04-02")

    def listed(day):
        sections = group_by_who_must_act(register_office.cases(str(day)), day)
        return {section.title.split()[-1]: section.rows[0].is_urgent for section in sections}

    assert listed(date(2026, 4, 12)) == {"permittee": False}
    assert listed(date(2026, 4, 13)) == {"office": True, "permittee": False}
