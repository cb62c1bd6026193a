"""An office's folder as the second release wrote it, at /srv/office. Its files are never made again."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from sites import contents, lost, migrated

import planreview
from planreview.cli.main import main
from planreview.core.gis import geopackage
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.decide import decide
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_consistent_review, open_review
from planreview.core.jobs.saving import load_comparison
from planreview.core.model.findings import Action, Status
from planreview.core.model.steps import ENTERED_STEPS
from planreview.core.office.settings import load_office
from planreview.core.store.folder import load_review, read_measurements, write_measurements
from planreview.core.store.journal import Journal, draft_entries, read_journal
from planreview.core.terrain.watershed_map.layers import is_watershed_file

CASES = [
    "cases/creekside_1",  # terrain, runoff, ponds, every action, a variance, marks, comments and a letter
    "cases/creekside_2",  # its next round, compared
    "cases/oak",  # a permit's whole life
    "cases/oak_addition",  # the same parcel again, with lots and LandXML grades, reviewed twice
    "cases/drawing",  # picks and a placement
    "cases/sheets",  # a PDF with a takeoff.toml
    "cases/picked_sheets",  # the same clicks, as the dock keeps them
    "cases/traced",
]
# Reviews by the first release, which the second added a note to or reviewed again.
UPGRADED = ["first_noted", "first_again", "first_restated"]
REVIEWS = [*CASES, *UPGRADED, "batch/ash", "batch/elm"]
MEASURED = [name for name in REVIEWS if name != "first_noted"]
SIGNED = {"name": "A. Reviewer", "reason": "Seen on site."}


@pytest.fixture
def folder(name, stored, tmp_path):
    return shutil.copytree(stored / name, tmp_path / "review")


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def decisions_in_force(review):
    return {finding.rule: finding.status for finding in review.findings if finding.decided}


def stale(review):
    return {finding.rule for finding in review.findings if any(note.stale for note in finding.remarks)}


def field_names(review):
    return {f"{layer}.{name}" for layer, features in review.layers.items() for name in features[0].fields}


@pytest.mark.parametrize("name", REVIEWS)
def test_a_review_opens_whole_and_opening_writes_nothing(name, folder):
    before = contents(folder)
    assert lost(migrated(read_json(folder / "review.json")), planreview.load(folder)) == []
    assert open_consistent_review(folder).layers["site"]
    assert {path: data for path, data in contents(folder).items() if path.name != ".lock"} == before


@pytest.mark.parametrize("name", MEASURED)
def test_what_was_measured_survives_loading_and_saving(name, folder):
    review = load_review(folder, with_shapes=False)
    write_measurements(folder / "again.json", read_measurements(folder, review), review)
    assert lost(read_json(folder / "measured.json"), read_json(folder / "again.json")) == []


def test_every_entry_survives_loading_and_saving(stored, tmp_path):
    (tmp_path / "decisions").mkdir()
    paths = {path.name: path for path in stored.glob("**/decisions/*.json")}
    journal = Journal()
    for name in REVIEWS:
        journal = journal.merge(read_journal(stored / name))
    draft_entries(tmp_path, tmp_path, journal)
    entries = {name: read_json(path) for name, path in paths.items()}
    for name, entry in entries.items():
        assert set(lost(entry, read_json(tmp_path / "decisions" / name))) <= {".format"}
    kinds = {"decision", "checklist", "date", "event", "comments", "restated", "own", "withdrawn"}
    assert {entry["kind"] for entry in entries.values()} == kinds
    steps = {entry["step"] for entry in entries.values() if entry["kind"] == "event"}
    assert len(steps) == 24 and steps <= set(ENTERED_STEPS)


@pytest.mark.parametrize("name", REVIEWS)
def test_a_note_changes_no_result(name, folder):
    before, layers = migrated(read_json(folder / "review.json")), load_review(folder).layers
    decide(folder, open_review(folder).finding("erosion_plat"), Action.ANNOTATE, **SIGNED)
    changed = {path for path in lost(before, read_json(folder / "review.json")) if ".versions" not in path}
    assert changed == {".findings.history", ".journal"}
    assert load_review(folder).layers == layers


@pytest.mark.parametrize("name", ["cases/creekside_1"])
def test_a_decision_moves_only_what_follows_from_it(name, folder):
    saved = open_review(folder)
    review = decide(folder, saved.finding("five_foot_strip"), Action.OVERRIDE, status=Status.EXEMPT, **SIGNED)
    moved = {
        rule for rule, finding in saved.findings_by_id.items() if review.findings_by_id.get(rule) != finding
    }
    assert moved == {"five_foot_strip", "strip_grade"}
    assert (review.fee, review.measures, review.checklist) == (saved.fee, saved.measures, saved.checklist)


@pytest.mark.parametrize("name", REVIEWS)
def test_reviewing_again_keeps_decisions_fingerprints_and_map_fields(name, folder):
    saved = open_review(folder)
    measured = read_json(folder / "measured.json")["measured"] if name in MEASURED else None
    review = review_again(folder)
    assert decisions_in_force(review) == decisions_in_force(saved) and stale(review) <= stale(saved)
    for rule in stale(saved) - stale(review):  # a deficiency that this round corrected is resolved
        assert (
            saved.finding(rule).decision.basis["computed_result"].startswith(("flag", "not_met", "unknown"))
        )
        assert not review.finding(rule).remedy
    assert field_names(saved) <= field_names(review)
    if measured:
        # Compacted soil raises the plan's curve numbers, against which a pond model is held.
        changed = [".pond_model"] if saved.ponds and review.runoff.compacted_sqft else []
        assert lost(measured["prints"], read_json(folder / "measured.json")["measured"]["prints"]) == changed


@pytest.mark.parametrize("name", ["cases/creekside_1"])
def test_a_decision_keeps_the_saved_runoff_and_storms(name, folder):
    saved = open_review(folder)
    review = decide(
        folder, saved.finding("runoff_curve_numbers"), Action.OVERRIDE, status=Status.MET, **SIGNED
    )
    assert (review.runoff, review.ponds) == (saved.runoff, saved.ponds)
    assert review.runoff.compacted_sqft == 0 and review.ponds.outfalls[0].storms[-1].is_tested
    for rule in ("runoff_model", "pond_model", "pond_release"):
        assert review.finding(rule).status is saved.finding(rule).status
    assert "500-year" in review.finding("pond_release").message


def test_reviewing_the_same_files_again_keeps_decisions_in_force(office):
    saved = open_review(office / "cases/oak")
    planreview.review(office / "sent/oak", office / "cases/oak", office=office / "office.toml")
    review = open_review(office / "cases/oak")
    assert decisions_in_force(saved) and decisions_in_force(review) == decisions_in_force(saved)
    assert (review.facts, review.fee, stale(review)) == (saved.facts, saved.fee, set())


def test_the_second_round_shows_what_it_resolved(stored):
    comparison = load_comparison(stored / "cases/creekside_2")
    assert [comment.key for comment in comparison.resolved] == ["own:61ae4c75", "own:ba0a580b"]
    assert [comment.state for comment in comparison.later.comments] == ["open", "resolved", "withdrawn"]
    assert comparison.later.finding("stay_on").variance.terms.limit == 80


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("creekside_2", "deficiency", "Show the tracking pad."),
        ("oak", "determination", "Oak Way Shop"),
        ("oak", "permit", "Seed by June."),
        ("sheets", "determination", "maple_lane.pdf, page 1"),
    ],
)
def test_letters_are_written(name, kind, words, office):
    letter = ["letter", office / "cases" / name, "--kind", kind, "--office", office / "office.toml"]
    assert main([*map(str, letter), "--out", str(office / "new.docx")]) == 0
    with zipfile.ZipFile(office / "new.docx") as docx:
        text = docx.read("word/document.xml").decode()
    assert words in text and "Ask the neighbor first." not in text


def test_the_register_lists_the_same_cases(office, capsys):
    assert main(["cases", "--office", str(office / "office.toml"), "--today", "2026-09-01", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    for case in listed:
        *case["rounds"], case["folder"] = (
            f"/srv/office/cases/{Path(path).name}" for path in (*case["rounds"], case["folder"])
        )
    stored = read_json(office / "cases.json")
    stored[3]["due"][0]["date"] = "2026-10-05"  # that release let the time to appeal end on Sunday the 4th
    for due in (due for case in stored for due in case["due"]):
        due["what"] = due["what"].replace("permit denied", "application denied")
    for case in stored[:3]:  # no letter has gone out on these rounds, and their applications can expire
        case["stage"] = "letter_due"
        case["due"] += [{"clause": "14.10(8)(b)"}] if case["due"] else []
    assert lost(stored, listed) == []


def test_the_record_verifies_and_a_new_one_may_replace_it(office):
    result = verify_record(office / "record.zip")
    assert (result.damaged, result.passed) == ((), True)
    assert not [line for line in result.differences if line.startswith(("measures", "permits", "fee"))]
    assert verify_record(write_record(office / "cases/oak", office / "record.zip")).passed


def test_the_batch_goes_on_with_nothing_reviewed_again(office):
    reviews = {name: (office / "batch" / name / "review.json").read_bytes() for name in ("ash", "elm")}
    record = read_json(office / "batch/batch.json")
    batch = run_batch(BatchRequest(office / "inbox", office / "batch", office / "inbox/list.csv"))
    assert {result.submission: result.unchanged for result in batch.results} == {
        "ash": True,
        "elm": True,
        "fir": False,
    }
    assert {name: (office / "batch" / name / "review.json").read_bytes() for name in reviews} == reviews
    assert set(lost(record, read_json(office / "batch/batch.json"))) <= {".summary_sha256"}
    assert "outcome" not in geopackage.field_names(office / "batch/sites.gpkg", "sites")
    rows = csv.DictReader((office / "batch/summary.csv").read_text("utf-8-sig").splitlines())
    assert "cut_cy = 500" in next(row["remarks"] for row in rows if row["submission"] == "elm")


def test_the_offices_files_open(stored):
    office = load_office(stored / "office.toml")
    saved = read_json(stored / "cases/oak/review.json")["settings"]["office"]
    moved = {".register", ".reference", ".comments", ".letter_template"}
    assert set(lost(saved, office.as_table())) <= {*moved, *(f".sources.{n}.path" for n in office.sources)}
    assert (office.figures["appeal_days"].value, office.uses["residential"]) == (45, "one_two_family")
    assert is_watershed_file(stored / "watersheds.gpkg")


def test_an_application_gives_the_same_facts(office):
    review = planreview.review(office / "sent/creekside", office / "afresh")
    assert lost(read_json(office / "cases/creekside_1/review.json")["facts"], review["facts"]) == []
    assert review["facts"]["application_date"] == "2026-03-02"
