import os
import shutil
import sqlite3
import sys
import warnings
from contextlib import closing

import pytest
from batch_inboxes import box, column, contents, review_json, run, summary, write_plan, write_shapefile

from planreview.core.base.errors import InputError
from planreview.core.base.formatting import escape_formula
from planreview.core.gis import vectors
from planreview.core.jobs.batch import review_one
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.office.settings import Office
from planreview.core.outputs.report import batch as batch_outputs
from planreview.core.store.batch_record import reviewed_folders

pytestmark = pytest.mark.windows


@pytest.fixture
def inbox(tmp_path):
    write_plan(tmp_path / "inbox" / "ash.gpkg", 50)
    write_plan(tmp_path / "inbox" / "oak.gpkg", 30)
    return tmp_path / "inbox"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def table(folder, text):
    (folder / "list.csv").write_text(text, "utf-8")
    return folder / "list.csv"


@pytest.mark.parametrize("engine", ["pyogrio", "fiona"])
def test_every_output_has_the_reviews_own_figures(inbox, out, engine, monkeypatch):
    pytest.importorskip(engine)
    monkeypatch.setenv("PLANREVIEW_ENGINE", engine)
    monkeypatch.setattr(batch_outputs, "_ROWS_AT_A_TIME", 2)
    write_shapefile(inbox / "elm_site.shp", box(0, 0, 100, 100))
    write_shapefile(inbox / "elm_lod.shp", box(10, 10, 90, 90))
    (inbox / "bad.zip").write_bytes(b"PK")
    sent = contents(inbox)
    run(inbox, out)
    assert contents(inbox) == sent
    assert column(out, "disturbed_sqft") == {"ash": "5000", "bad": "", "elm": "6400", "oak": "3000"}
    sites = vectors.read_raw(out / "sites.gpkg", "sites")
    assert [shape and round(shape.area) for shape in sites.shapes] == [30_000, None, 10_000, 30_000]
    assert reviewed_folders(out) == [out / "ash", out / "elm", out / "oak"]
    page = (out / "index.html").read_text("utf-8")
    with closing(sqlite3.connect(out / "sites.gpkg")) as database:
        database.row_factory = sqlite3.Row
        mapped = {row["submission"]: dict(row) for row in database.execute("select * from sites")}
    for folder in reviewed_folders(out):
        review, row = review_json(folder), summary(out)[folder.name]
        for key, value in (review["measures"] | review["permits"]).items():
            assert (row[key], mapped[folder.name][key]) == ("" if value is None else str(value), value)
        assert float(row["fee"] or 0) == (mapped[folder.name]["fee"] or 0) == review["fee"]["total"]
        assert f">{review['measures']['disturbed_sqft']:,}<" in page


def test_a_fee_that_is_not_yet_known_is_not_zero(inbox, out):
    run(inbox, out)
    assert (summary(out)["oak"]["fee"], summary(out)["oak"]["fee_complete"]) == ("", "no")


def test_strays_are_refused_with_what_to_send(inbox, out):
    (inbox / "scan.pdf").write_bytes(b"%PDF-1.4")
    (inbox / "drawing.dwg").write_bytes(b"AC1032")
    (inbox / "empty").mkdir()
    batch, _ = run(inbox, out)
    assert [result.submission for result in batch.refused] == ["drawing", "empty", "scan"]
    assert "DXF" in summary(out)["drawing"]["problem"] and "PDF" in summary(out)["scan"]["problem"]
    assert not (out / "scan").exists()


def test_a_fault_of_our_own_stops_only_that_submission(inbox, out, monkeypatch):
    review_into = review_one.review_into

    def failing(folder, *rest, **named):
        return 1 / 0 if folder.name == "ash" else review_into(folder, *rest, **named)

    monkeypatch.setattr(review_one, "review_into", failing)
    run(inbox, out)
    assert column(out, "status") == {"ash": "refused", "oak": "reviewed"}
    assert "ZeroDivisionError" in summary(out)["ash"]["problem"]


def test_namesakes_keep_their_own_folders(inbox, out):
    run(inbox, out)
    write_plan(inbox / "Oak" / "plan.gpkg", 70)
    write_plan(inbox / "summary.csv.gpkg", 80)
    expected = {"ash": "5000", "oak": "3000", "Oak (2)": "7000", "summary.csv (2)": "8000"}
    assert run(inbox, out)[1] == ["Oak (2)", "summary.csv (2)"]
    assert column(out, "disturbed_sqft") == expected
    (out / "batch.json").write_text("{")
    assert run(inbox, out)[1] == []
    assert column(out, "disturbed_sqft") == expected


def test_a_review_outlives_its_submission(inbox, out):
    run(inbox, out)
    kept = contents(out / "oak")
    (inbox / "oak.gpkg").unlink()
    write_plan(inbox / "oak" / "plan.gpkg", 70)
    batch, _ = run(inbox, out)
    assert contents(out / "oak") == kept
    assert list(summary(out)) == ["ash", "oak (2)"]
    assert "No longer in the inbox" in batch.notes[0].text


def test_outputs_and_office_files_inside_the_inbox_are_no_submissions(inbox):
    facts = table(inbox, "submission,plat\nash,no\noak,no\n")
    write_shapefile(inbox / "lakes.shp", box(900, 900, 990, 990))
    for out in ("reviews/march", "reviews/march", "reviews/april"):
        batch, _ = run(inbox, inbox / out, applications=facts, office=Office(reference=inbox / "lakes.shp"))
        assert column(inbox / out, "status") == {"ash": "reviewed", "oak": "reviewed"}
        assert batch.notes == ()


def test_an_inbox_inside_the_output_folder_is_not_written_to(inbox):
    write_plan(inbox / "inbox.gpkg")
    sent = contents(inbox)
    run(inbox, inbox.parent)
    assert contents(inbox) == sent and "inbox (2)" in summary(inbox.parent)


@pytest.mark.parametrize("fault", ["inbox", "empty", "table", "reference", "dem"])
def test_a_fault_in_the_whole_batch_writes_nothing(inbox, out, tmp_path, fault):
    missing = tmp_path / "missing"
    (tmp_path / "empty").mkdir()
    office = Office(**{fault: missing}) if fault in ("reference", "dem") else Office()
    folder = {"inbox": missing, "empty": tmp_path / "empty"}.get(fault, inbox)
    with pytest.raises(InputError):
        run(folder, out, applications=missing if fault == "table" else None, office=office)
    assert not out.exists()


def test_a_site_in_local_coordinates_is_listed_but_not_placed(inbox, out):
    with warnings.catch_warnings(action="ignore"):
        write_shapefile(inbox / "local" / "site.shp", box(0, 0, 100, 100, (0, 0)), None)
        write_shapefile(inbox / "local" / "lod.shp", box(10, 10, 90, 90, (0, 0)), None)
    review_into(out / "local", ReviewRequest((inbox / "local",), units="ft"))
    batch, _ = run(inbox, out)
    assert (summary(out)["local"]["disturbed_sqft"], summary(out)["local"]["located"]) == ("6400", "no")
    assert [shape is None for shape in vectors.read_raw(out / "sites.gpkg").shapes] == [False, True, False]
    assert "cannot place: local" in batch.notes[0].text


def test_the_table_joins_both_ways(inbox, out):
    write_plan(inbox / "0042.gpkg")
    write_plan(inbox / "Mill Road.gpkg")
    text = "submission,permit_number,cut_cy,fill_cy,Status,Clerk\n"
    text += 'ash.gpkg,007,"1,200",5,open,Zoë\noak,,lots,,,\n42,,,,,\nmill_road,009,,,,\n'
    batch, _ = run(inbox, out, applications=table(inbox, text))
    rows = summary(out)
    keys = ("permit_number", "earthwork_cy", "status", "Status (table)", "Clerk")
    assert [rows["ash"][key].removesuffix(".0") for key in keys] == ["007", "1205", "reviewed", "open", "Zoë"]
    assert rows["Mill Road"]["permit_number"] == "009"
    assert rows["oak"]["status"] == "refused" and "line 3" in rows["oak"]["problem"]
    assert (rows["0042"]["next_step"], rows["0042"]["remarks"]) == ("reviewer", "It has no row in list.csv.")
    assert "'42' has no submission in the inbox. Did you mean '0042'?" in batch.notes[0].text
    assert "has no submission" in (out / "index.html").read_text("utf-8")


def test_a_row_is_never_guessed_between_namesakes(inbox, out):
    shutil.make_archive(inbox / "oak", "zip", inbox, "ash.gpkg")
    batch, _ = run(inbox, out, applications=table(inbox, "submission,applicant\noak,A\n"))
    assert set(column(out, "applicant").values()) == {""}
    assert "could be oak.gpkg or oak.zip" in batch.notes[0].text
    run(inbox, out, applications=table(inbox, "submission,applicant\noak,A\noak.zip,B\n"))
    assert column(out, "applicant") == {"ash": "", "oak": "A", "oak (2)": "B"}


def test_two_rows_that_differ_refuse_their_submission(inbox, out):
    run(inbox, out, applications=table(inbox, "submission,plat\noak,yes\noak.gpkg,no\n"))
    assert "different facts" in summary(out)["oak"]["problem"]


def test_applicants_words_stay_words(inbox, out):
    (inbox / "oak.gpkg").rename(inbox / "=1+1 #&.gpkg")
    text = "submission,project_name,@note\nash,<script>alert(1)</script>,-2+3\n"
    run(inbox, out, applications=table(inbox, text))
    assert (out / "summary.csv").read_bytes().startswith(b"\xef\xbb\xbfsubmission,status,")
    assert column(out, "'@note") == {"'=1+1 #&": "", "ash": "'-2+3"}
    page = (out / "index.html").read_text("utf-8")
    assert "<script>" not in page and 'href="%3D1%2B1%20%23%26/report.html"' in page


@pytest.mark.parametrize("text", ["=A1", "+A1", "-A1", "@SUM(A1)", "\t=A1", "\r=A1", "  =A1", "-1+1"])
def test_formulas_are_disarmed(text):
    assert escape_formula(text) == "'" + text


@pytest.mark.parametrize("value", ["-12.5", "a=b", "007", -3, None])
def test_other_cells_are_left_alone(value):
    assert escape_formula(value) == value


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8(inbox, out):
    (inbox / "oak.gpkg").rename(inbox / os.fsdecode(b"caf\xe9.gpkg"))
    run(inbox, out)
    assert list(column(out, "source").values()) == ["ash.gpkg", r"caf\udce9.gpkg"]


def test_the_index_puts_what_needs_attention_first(inbox, out):
    write_plan(inbox / "yew.gpkg", west=0)  # up to the property line
    (inbox / "zed.zip").write_bytes(b"PK")
    run(inbox, out)
    page = (out / "index.html").read_text("utf-8")
    assert page.index("<b>zed") < page.index("<b>yew") < page.index("<b>ash")
    assert 'href="yew/report.html#five_foot_strip"' in page
