"""An office's folder as the first release wrote it. Its files are never made again."""

import json
import zipfile
from pathlib import Path

import pytest
from sites import contents, lost, migrated

import planreview
from planreview.cli.main import main
from planreview.core.base.ownership import is_replaceable
from planreview.core.intake.documents.application import Application
from planreview.core.jobs.batch import stamps
from planreview.core.jobs.decide import decide
from planreview.core.jobs.exhibit import check_output
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_consistent_review, open_review
from planreview.core.model.findings import Action, Status
from planreview.core.office.settings import Office
from planreview.core.outputs.exhibit.accessible import EXHIBIT_PAGE
from planreview.core.terrain.watershed_map.layers import is_watershed_file

REVIEWS = ["creekside", "creekside_decided", "batch/claimed_plat", "batch/demolition"]
SIGNED = {"name": "A. Reviewer", "reason": "Seen on site."}


@pytest.fixture
def office(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format_1") / "office_folder.zip") as stored:
        stored.extractall(tmp_path)
    return tmp_path


def stale(review):
    return [finding.rule for finding in review.findings if any(one.stale for one in finding.remarks)]


@pytest.mark.parametrize("name", REVIEWS)
def test_a_review_opens_whole_and_opening_writes_nothing(name, office):
    before = contents(office / name)
    assert lost(migrated(json.loads(before[Path("review.json")])), planreview.load(office / name)) == []
    assert open_consistent_review(office / name).figures["fee_erosion"] == 250
    assert contents(office / name) == before


@pytest.mark.parametrize("name", REVIEWS)
def test_a_note_changes_no_result(name, office):
    stored = migrated(json.loads((office / name / "review.json").read_text("utf-8")))
    decide(office / name, open_review(office / name).finding("common_plan"), Action.ANNOTATE, **SIGNED)
    assert set(lost(stored, planreview.load(office / name))) == {".findings.history", ".journal"}


def test_a_decision_is_worked_out_with_none_of_the_inputs(office):
    folder = office / "creekside"
    for name in ("inputs.zip", "terrain.tif"):
        (folder / name).unlink()
    saved = open_review(folder)
    strip = saved.finding("five_foot_strip")
    assert (
        "strip_grade"
        not in decide(folder, strip, Action.OVERRIDE, status=Status.EXEMPT, **SIGNED).findings_by_id
    )
    review = decide(folder, open_review(folder).finding(strip.rule), Action.WITHDRAW, **SIGNED)
    assert (review.finding("strip_grade").status, review.finding("strip_grade").value) == ("flag", 0.9)
    assert decide(folder, saved.finding("closed_watershed"), Action.CONFIRM, **SIGNED).fee == saved.fee


@pytest.mark.parametrize("name", REVIEWS[1:])
def test_reviewing_again_makes_no_decision_stale(name, office):
    decided = {f.rule: f.status for f in open_review(office / name).findings if f.decided}
    review = review_again(office / name)
    assert decided and not stale(review)
    assert all(
        review.findings_by_id[rule].status is status
        for rule, status in decided.items()
        if rule in review.findings_by_id
    )
    assert (office / name / review.replaces.kept_in / "report.html").is_file()


@pytest.mark.parametrize("name", REVIEWS[1:])
def test_nor_does_reviewing_again_after_this_version_has_added_a_note(name, office):
    saved = open_review(office / name)
    decide(office / name, saved.finding("common_plan"), Action.ANNOTATE, **SIGNED)
    review = review_again(office / name)
    assert not stale(review)
    assert {f.rule for f in review.findings if f.decided} >= {
        f.rule for f in saved.findings if f.decided and f.rule in review.findings_by_id
    }


@pytest.mark.parametrize("into", ["creekside_decided", "afresh"])
def test_nor_does_reviewing_its_files_with_todays_defaults(into, office):
    planreview.review(
        office / "example/creekside", office / into, office=office / "example/office/office.toml"
    )
    assert main(["compare", str(office / "creekside_decided"), str(office / into)]) == 0
    review = open_review(office / into)
    assert review.finding("closed_watershed").decided and not stale(review)


def test_a_batchs_stamps_still_match(office):
    folder = office / "batch/demolition"
    review, stamp = open_review(folder), stamps.read_stamp(folder)
    data = stamps.office_fingerprint(Office(), [file for file in review.inputs if file.is_office_file])
    files = stamps.submission_files([office / "inbox/demolition"])
    assert (stamp.review, stamp.made_from) == (
        stamps.review_digest(review),
        stamps.inputs_digest(files, Application(), data, review),
    )


def test_a_batch_runs_again_into_its_folder_and_keeps_its_decisions(office):
    batch = ["batch", office / "inbox", "--out", office / "batch", "--reference", office / "reference.gpkg"]
    assert main([*map(str, batch), "--jobs", "1"]) == 0
    review = open_review(office / "batch/claimed_plat")
    assert review.journal and not stale(review)


def test_its_other_outputs_are_still_ours_to_replace(office):
    assert main(["ordinance", "--out", str(office / "ordinance.html")]) == 0
    assert is_replaceable(office / "exhibit.html", EXHIBIT_PAGE.is_ours)
    assert is_watershed_file(office / "watersheds.gpkg") and not is_watershed_file(office / "reference.gpkg")
    check_output(office / "exhibit.pdf", packet=False)


def test_its_letter_template_still_makes_a_letter(office):
    (office / "office.toml").write_text("letter_template = 'letter.docx'\n")
    assert main(["letter", str(office / "creekside"), "--office", str(office / "office.toml")]) == 0
    with zipfile.ZipFile(next((office / "creekside/letters").glob("*.docx"))) as letter:
        text = letter.read("word/document.xml").decode()
    assert "14.11(5)" in text and "{{" not in text
