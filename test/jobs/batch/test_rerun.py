"""Running again redoes what changed, and nothing else."""

import os
import shutil
from dataclasses import replace
from datetime import date

import pytest
from batch_inboxes import box, column, contents, review_json, run, summary, write_layer, write_plan

from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.intake.documents.application import Application
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.example import write_example
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.jobs.saved_review import save_entries
from planreview.core.model.findings import Action, Decision, Status
from planreview.core.office.reference import FileReference
from planreview.core.office.settings import Office, Screening, load_office
from planreview.core.store.batch_record import reviewed_folders
from planreview.core.store.journal import append_entry

pytestmark = pytest.mark.windows

BOTH = ["ash", "oak"]


@pytest.fixture
def folders(tmp_path):
    write_plan(tmp_path / "inbox" / "ash.gpkg", 50, west=0)
    write_plan(tmp_path / "inbox" / "oak.gpkg", 30)
    return tmp_path / "inbox", tmp_path / "out"


@pytest.fixture
def finished(folders):
    assert run(*folders)[1] == BOTH
    return folders


def test_nothing_changed(finished):
    inbox, out = finished
    before, review = summary(out), contents(out / "ash")
    os.utime(inbox / "ash.gpkg")
    batch, redone = run(inbox, out)
    assert (redone, summary(out), contents(out / "ash")) == ([], before, review)
    assert batch.tally == "2 reviewed (2 unchanged since the last run), 0 refused."


def test_a_new_arrival_and_a_resubmission_of_the_same_size_and_time(finished):
    inbox, out = finished
    was = (inbox / "oak.gpkg").stat()
    os.utime(write_plan(inbox / "oak.gpkg", 31), ns=(was.st_atime_ns, was.st_mtime_ns))
    write_plan(inbox / "elm.gpkg", 10)
    assert run(inbox, out)[1] == ["elm", "oak"]
    assert column(out, "disturbed_sqft") == {"ash": "5000", "elm": "1000", "oak": "3100"}


def test_only_a_changed_row_is_redone(folders, tmp_path):
    table = tmp_path / "list.csv"
    table.write_text("submission,plat,clerk\nash,no,A\noak,no,A\n")
    run(*folders, applications=table)
    table.write_text("submission,plat,clerk\noak,yes,A\nash,No,B\n")
    assert run(*folders, applications=table)[1] == ["oak"]
    assert column(folders[1], "clerk") == {"ash": "B", "oak": "A"}
    assert summary(folders[1])["oak"]["stormwater"] == "required"
    assert run(*folders)[1] == BOTH
    assert review_json(folders[1] / "oak")["facts"]["plat"] is None


def test_the_offices_settings_have_all_reviewed_again(finished):
    office = Office(screening=Screening(cold_water_ft=500))
    assert [run(*finished, office=office)[1] for _ in range(2)] == [BOTH, []]


def test_reference_layers_are_read_once_and_watched(folders, tmp_path, monkeypatch):
    office, reads, features = Office(reference=tmp_path / "county.gpkg"), [], FileReference.features
    monkeypatch.setattr(FileReference, "features", lambda *given: reads.append(given[1]) or features(*given))
    write_layer(office.reference, "closed_watersheds", box(0, 0, 40, 150))
    assert [run(*folders, office=office)[1] for _ in range(2)] == [BOTH, []]
    assert reads == ["closed_watersheds"]
    write_layer(office.reference, "closed_watersheds", box(0, 0, 25, 150))
    run(*folders, office=office)
    assert column(folders[1], "disturbed_in_closed_watershed_sqft") == {"ash": "2500", "oak": "500"}


def test_the_official_text_is_watched(folders, tmp_path):
    office = Office(official_text=tmp_path / "text.csv")
    office.official_text.write_text("id,text\n14.06(1),First wording.\n")
    assert [run(*folders, office=office)[1] for _ in range(2)] == [BOTH, []]
    office.official_text.write_text("id,text\n14.06(1),Later wording.\n")
    assert run(*folders, office=office)[1] == BOTH


def test_the_dem_is_watched_and_the_batch_agrees_with_a_lone_review(tmp_path):
    example, folders = write_example(tmp_path / "example"), (tmp_path / "inbox", tmp_path / "out")
    shutil.copytree(example.submission, folders[0] / "creek")
    office = load_office(example.office)
    assert [run(*folders, office=office)[1] for _ in range(2)] == [["creek"], []]
    review_into(tmp_path / "alone", ReviewRequest((folders[0] / "creek",), office=office))
    alone, batched = review_json(tmp_path / "alone"), review_json(folders[1] / "creek")
    assert alone | {"reviewed_at": ""} == batched | {"reviewed_at": ""}
    os.utime(office.dem, (0, 0))
    assert run(*folders, office=office)[1] == ["creek"]
    assert run(*folders, office=replace(office, dem=None))[1] == ["creek"]


@pytest.mark.parametrize("name", ["review.json", "review.gpkg", "report.html", "inputs.zip"])
def test_a_lost_or_emptied_output_is_made_again(finished, name):
    out = finished[1]
    (out / "ash" / name).unlink()
    (out / "oak" / name).write_bytes(b"")
    assert run(*finished)[1] == BOTH
    assert all((out / folder / name).stat().st_size for folder in BOTH)


def test_lost_summaries_need_no_review(finished):
    names = ("summary.csv", "index.html", "sites.gpkg")
    for name in names:
        (finished[1] / name).unlink()
    assert run(*finished)[1] == []
    assert all((finished[1] / name).is_file() for name in names)


def test_a_refused_resubmission_keeps_the_earlier_review_but_is_not_shown_as_reviewed(finished):
    inbox, out = finished
    earlier = contents(out / "oak")
    (inbox / "oak.gpkg").write_bytes(b"damaged")
    run(inbox, out)
    row = summary(out)["oak"]
    assert contents(out / "oak") == earlier
    assert (row["status"], row["disturbed_sqft"], row["report"]) == ("refused", "", "")
    assert "earlier review" in row["remarks"] and "oak/report" not in (out / "index.html").read_text("utf-8")
    assert reviewed_folders(out) == [out / "ash"]


def strip_finding(folder):
    return next(found for found in review_json(folder)["findings"] if found["rule"] == "five_foot_strip")


@pytest.mark.parametrize("already_taken_in", [False, True])
def test_decisions_are_taken_in_and_never_lost(finished, already_taken_in):
    inbox, out = finished
    assert "property line" in summary(out)["ash"]["attention"]
    basis = strip_finding(out / "ash")["basis"]
    append_entry(
        out / "ash",
        Decision("five_foot_strip", Action.OVERRIDE, Status.MET, "R", date(2026, 3, 2), "Restored", basis),
    )
    if already_taken_in:
        save_entries(out / "ash")
    assert run(inbox, out)[1] == ([] if already_taken_in else ["ash"])
    assert "property line" not in summary(out)["ash"]["attention"]
    assert run(inbox, out)[1] == []
    decisions = contents(out / "ash" / "decisions")
    write_plan(inbox / "ash.gpkg", 50, west=2)
    run(inbox, out)
    assert contents(out / "ash" / "decisions") == decisions
    assert strip_finding(out / "ash")["decision"]["changed"]


def test_choices_made_alone_last_until_the_files_change(folders):
    inbox, out = folders
    write_layer(inbox / "oak.gpkg", "LOD", box(20, 20, 30, 30))
    assert run(inbox, out)[0].refused[0].submission == "oak"
    chosen = ReviewRequest((inbox / "oak.gpkg",), Application({"plat": True}), {"disturbed": ("LOD",)})
    review_into(out / "oak", chosen)
    for office in (Office(), Office(), Office(jurisdiction="county")):
        run(inbox, out, office=office)
        row = summary(out)["oak"]
        assert (row["disturbed_sqft"], row["stormwater"]) == ("100", "required")
        assert "layer disturbed=LOD" in row["remarks"]
    write_plan(inbox / "oak.gpkg", 30)
    assert [run(inbox, out)[1] for _ in range(2)] == [BOTH, []]
    assert summary(out)["oak"]["disturbed_sqft"] == "3000" and "lapsed" in summary(out)["oak"]["remarks"]


def test_a_canceled_run_leaves_no_stale_summary_and_is_taken_up_again(finished):
    inbox, out = finished
    write_plan(inbox / "ash.gpkg", 60)
    write_plan(inbox / "oak.gpkg", 70)
    shares = []
    progress = Progress(
        lambda share, words: shares.append(share),
        lambda: review_json(out / "ash")["measures"]["disturbed_sqft"] == 6000,
    )
    with pytest.raises(CanceledError):
        run_batch(BatchRequest(inbox, out), progress=progress)
    assert shares == sorted(shares) and shares[-1] > 0
    assert not (out / "summary.csv").exists() and "not finished" in (out / "index.html").read_text("utf-8")
    with pytest.raises(InputError, match="did not finish"):
        reviewed_folders(out)
    assert run(inbox, out)[1] == ["oak"]
    assert column(out, "disturbed_sqft") == {"ash": "6000", "oak": "7000"}
