import csv
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import geopandas
import pytest
from sites import contents, patch

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.cases import indexing
from planreview.core.jobs.compare import compare_reviews
from planreview.core.outputs.case_list import CaseList, export_cases
from planreview.core.store.register_index import index_path

pytestmark = pytest.mark.windows


def test_rounds_with_one_number_are_one_case_whichever_holds_its_events(register_office):
    office = register_office
    office.review("first", {"permit_number": "26-001"})
    office.review(
        "2026/second",
        {"permit_number": "26 001 rev 2", "application_date": "2026-03-20"},
        disturbed=[patch(6000)],
    )
    office.log("first", "issued", "2026-04-01")
    (case,) = office.cases()
    assert (case.stage, case.folder, len(case.rounds)) == ("issued", str(office.register / "2026/second"), 2)
    assert [(due.date.isoformat(), due.clause) for due in case.due] == [
        ("2026-05-01", "14.16(1)(a)"),
        ("2027-03-02", "14.10(8)(a)"),
        ("2029-03-20", "14.10(8)(b)"),  # the second round is yet to be decided
        ("2029-04-02", "14.10(8)"),
    ]


def test_rounds_with_no_number_are_joined_by_their_comparison(register_office):
    office = register_office
    office.review("z", {"permit_number": None})
    office.review("a", {"permit_number": None}, disturbed=[patch(6000)])
    assert len(office.cases()) == 2
    compare_reviews(office.register / "z", office.register / "a")
    assert [case.rounds for case in office.cases()] == [
        (str(office.register / "z"), str(office.register / "a"))
    ]


def test_the_index_is_off_the_share_and_is_rebuilt_when_deleted_or_damaged(register_office, monkeypatch):
    office = register_office
    office.review("A")
    before, listed = contents(office.register), office.cases()
    assert contents(office.register) == before
    layer = geopandas.read_file(index_path(office.register), layer="cases")
    assert (list(layer.permit_number), layer.area.sum(), layer.crs.to_epsg()) == (["A"], 200_000, 8193)
    for spoil in (lambda path: path.unlink(), lambda path: path.write_bytes(b"not a database" * 100)):
        spoil(index_path(office.register))
        assert office.cases() == listed
    monkeypatch.setattr(indexing, "load_review", None)  # an unchanged folder is not opened
    assert office.cases() == listed


@pytest.mark.parametrize("name", ["review.json", "review.gpkg", "decisions/1-event.json"])
def test_a_damaged_folder_is_listed_as_such_until_it_is_mended(register_office, name):
    office = register_office
    office.review("A")
    office.log("A", "started", "2026-04-01")
    office.cases()
    path = office.register / "A" / name
    was = path.read_bytes() if path.exists() else None
    path.write_text("{")
    (case,) = office.cases()
    assert (case.stage, case.permit_number, path.name in case.problem) == ("damaged", "A", True)
    path.write_bytes(was) if was else path.unlink()
    assert office.cases()[0].stage == "construction"


def test_a_folder_that_lost_its_review_is_listed_and_one_that_left_is_not(register_office):
    office = register_office
    office.review("A")
    shutil.copytree(
        office.register / "A", office.register / "B", ignore=shutil.ignore_patterns("review.json")
    )
    office.cases()
    shutil.rmtree(office.register / "A")
    assert [(case.stage, case.project_name) for case in office.cases()] == [("damaged", "B")]


def test_a_register_out_of_reach_is_not_taken_as_empty(register_office):
    register_office.register.rmdir()
    for work in (register_office.cases, lambda: register_office.review("A")):
        with pytest.raises(InputError, match="cannot be reached"):
            work()


def test_people_working_at_once_lose_nothing(register_office):
    office = register_office
    office.review("A")
    with ThreadPoolExecutor(4) as pool:
        work = [pool.submit(office.log, "A", "inspected", f"2026-05-0{day}") for day in (1, 2, 3)]
        work += [pool.submit(office.cases) for _ in range(3)]
        [one.result() for one in work]
    assert len(list((office.register / "A/decisions").iterdir())) == 3
    with sqlite3.connect(index_path(office.register)) as database:
        assert database.execute("SELECT count(*) FROM cases").fetchone() == (1,)


def test_the_command_searches_and_exports_with_an_applicants_text_as_text(register_office, tmp_path, capsys):
    office, name = register_office, "=Smith; Jones, \u00e9" + "\u00e9" * 60
    office.review("A", {"project_name": name, "parcel_number": "0708-123"})
    office.review("B")
    outs = ["--out", str(tmp_path / "c.csv"), "--out", str(tmp_path / "c.ics")]
    assert (
        main(["cases", "0708123", "--office", str(office.file), "--today", "2027-03-03", "--json", *outs])
        == 0
    )
    (case,) = json.loads(capsys.readouterr().out)
    assert (case["project_name"], [due["date"] for due in case["due"]]) == (
        name,
        ["2027-03-02", "2029-03-02"],
    )
    (row,) = csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    assert (row["Project"], row["Next due"], row["Overdue"]) == (f"'{name}", "2027-03-02", "yes")
    calendar = (tmp_path / "c.ics").read_bytes()
    assert max(map(len, calendar.split(b"\r\n"))) <= 75
    assert "SUMMARY:A =Smith\\; Jones\\, " + "\u00e9" * 61 in calendar.decode().replace("\r\n ", "")
    assert b"DTSTART;VALUE=DATE:20270302\r\nDTEND;VALUE=DATE:20270303" in calendar
    export_cases(tmp_path / "c.ics", CaseList([], date.today()))
    with pytest.raises(InputError, match="not replaced"):
        export_cases(tmp_path / "c.csv", CaseList([], date.today()))
