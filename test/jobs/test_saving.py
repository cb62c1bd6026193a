"""A folder holds one run, whatever befalls a save, and nothing in it that is not ours is destroyed."""

import errno
import os
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sites import box, contents, patch, write_layers, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.base import locks
from planreview.core.base.atomic import stage_files
from planreview.core.base.errors import EntryNotAppliedError
from planreview.core.gis.geopackage import table_names
from planreview.core.intake.documents.blank_submission import write_blank_submission
from planreview.core.jobs.decide import decide
from planreview.core.jobs.saved_review import open_consistent_review
from planreview.core.model.findings import Action

pytestmark = pytest.mark.windows

NOTE = {"name": "A", "reason": "Seen."}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "_RETRY_PAUSES_S", (0, 0))


@pytest.fixture
def rounds(tmp_path):
    """A reviewed folder, and a second round that disturbs 6,000 sq ft."""
    planreview.review(write_submission(tmp_path / "first"), tmp_path / "out")
    return tmp_path / "out", write_submission(tmp_path / "second", disturbed=[patch(6000)])


def disturbed(folder):
    return open_consistent_review(folder).measures["disturbed_sqft"]


def test_a_kill_at_any_step_of_the_swap_leaves_one_review(rounds, tmp_path, monkeypatch):
    folder, second = rounds
    replace, left = Path.replace, []

    def copied_first(draft, target):
        """A copy of the folder is what a kill at this moment would leave."""
        if Path(target).is_relative_to(folder):
            left.append(shutil.copytree(folder, tmp_path / f"killed {len(left)}"))
        return replace(draft, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", copied_first)
        planreview.review(second, folder)
    assert len(left) > 5
    assert {disturbed(one) for one in left} == {5000}
    assert not [litter for one in left for litter in one.glob(".writing*")]
    assert disturbed(folder) == 6000


@pytest.mark.parametrize("name", ["review.gpkg", "report.html", "inputs.zip", "review.json"])
@pytest.mark.parametrize(("code", "remedy"), [(errno.EACCES, "Close it"), (errno.ENOSPC, "Free some room")])
def test_one_file_that_cannot_be_replaced_leaves_the_earlier_review(name, code, remedy, rounds, monkeypatch):
    folder, second = rounds
    before, replace = contents(folder), Path.replace

    def refusing(draft, target):
        if target == folder / name:
            raise OSError(code, os.strerror(code))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(planreview.InputError, match=f"{name}.*{remedy}"):
        planreview.review(second, folder)
    assert contents(folder) == before


def test_a_file_that_is_held_for_a_moment_is_waited_for(rounds, monkeypatch):
    folder, second = rounds
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "In use")] * 2

    def scanned(draft, target):
        if target == folder / "review.gpkg" and refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", scanned)
    planreview.review(second, folder)
    assert disturbed(folder) == 6000


def test_two_writers_leave_one_review_and_lose_no_entry(rounds, tmp_path):
    folder, second = rounds
    finding = open_consistent_review(folder).finding("five_foot_strip")
    with ThreadPoolExecutor(4) as pool:
        work = [pool.submit(planreview.review, plan, folder) for plan in (second, tmp_path / "first")]
        work += [
            pool.submit(decide, folder, finding, Action.ANNOTATE, name=who, reason="Seen.") for who in "AB"
        ]
    assert [one.exception() for one in work] == [None] * 4
    assert sorted(
        note.name for note in open_consistent_review(folder).finding("five_foot_strip").history
    ) == ["A", "B"]


def test_a_writer_that_holds_the_folder_too_long_is_named(rounds, monkeypatch):
    folder, second = rounds
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_S", 0)
    with closing(sqlite3.connect(folder / locks.LOCK_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(planreview.InputError, match="Another program is still saving"):
            planreview.review(second, folder)


@pytest.mark.parametrize("name", ["review.gpkg", "report.html", "inputs.zip"])
def test_a_mix_of_two_runs_gives_no_letter_or_record(name, rounds, tmp_path, capsys):
    folder, second = rounds
    planreview.review(second, tmp_path / "other")
    shutil.copyfile(tmp_path / "other" / name, folder / name)
    assert main(["letter", str(folder), "--kind", "determination"]) == 1
    assert main(["record", str(folder), "--out", str(tmp_path / "record.zip")]) == 1
    assert "not all of one review" in capsys.readouterr().err


def test_drafts_lie_in_a_folder_that_colleagues_may_open(tmp_path):
    """On Windows, the mode that tempfile asks for gives a file an access list of its owner alone."""
    (tmp_path / "plain").mkdir()
    with stage_files(tmp_path) as drafts:
        modes = {stat.S_IMODE(path.stat().st_mode) for path in (drafts.scratch, tmp_path / "plain")}
    assert len(modes) == 1


def test_a_folder_that_may_not_be_written_is_tried_once(tmp_path, monkeypatch):
    plan, tries = write_submission(tmp_path / "plan"), []
    mkdir = Path.mkdir

    def read_only(path, *given, **named):
        if not path.is_relative_to(tmp_path / "share"):
            return mkdir(path, *given, **named)
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "mkdir", read_only)
    with pytest.raises(planreview.InputError, match="may write to"):
        planreview.review(plan, tmp_path / "share" / "out")
    assert len(tries) == 1


@pytest.mark.parametrize(("length", "is_refused"), [(198, False), (199, False), (200, True)])
def test_a_path_that_windows_could_not_finish_is_refused_first(length, is_refused, tmp_path, monkeypatch):
    plan, touch = write_submission(tmp_path / "plan"), Path.touch
    folder = tmp_path / ("n" * (length - len(str(tmp_path)) - 1))

    def as_on_windows(path):
        if len(str(path)) > 259:
            raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified")
        touch(path)

    monkeypatch.setattr(Path, "touch", as_on_windows)
    assert main(["review", str(plan), "--out", str(folder)]) == int(is_refused)
    if not is_refused:
        decide(folder, open_consistent_review(folder).finding("variance"), Action.ANNOTATE, **NOTE)
        assert main(["letter", str(folder), "--kind", "determination"]) == 0
        assert max(len(str(path)) for path in folder.rglob("*")) <= 259


def test_paths_with_the_marks_of_a_uri(tmp_path):
    folder = tmp_path / "Plans!" / "oak; final"
    write_layers(tmp_path / "county.gpkg", closed_watersheds=[box(0, 0, 30, 400)])
    plan = shutil.copytree(write_submission(tmp_path / "plan"), folder / "sent")
    review = planreview.review(plan, folder / "out", reference=shutil.copy(tmp_path / "county.gpkg", folder))
    assert review["measures"]["disturbed_in_closed_watershed_sqft"] == 250
    assert disturbed(folder / "out") == 5000


@pytest.mark.parametrize("name", ["report.html", "review.json", "review.gpkg", "inputs.zip", "measured.json"])
def test_a_review_replaces_no_file_of_the_offices(name, tmp_path):
    (tmp_path / name).write_text("The office's own.")
    with pytest.raises(planreview.InputError, match="Move or rename it"):
        planreview.review(write_submission(tmp_path / "plan"), tmp_path)
    assert (tmp_path / name).read_text() == "The office's own."


def test_a_report_that_someone_has_edited_is_theirs(rounds):
    folder, _ = rounds
    edited = (folder / "report.html").read_bytes().replace(b"<main>", b"<main>Rang the engineer.")
    (folder / "report.html").write_bytes(edited)
    with pytest.raises(EntryNotAppliedError, match=r"report\.html"):
        decide(folder, open_consistent_review(folder).finding("variance"), Action.ANNOTATE, **NOTE)
    (folder / "report.html").rename(folder / "mine.html")
    assert open_consistent_review(folder).finding("variance").history


def test_a_layer_of_the_reviewers_own_stays_in_the_geopackage(rounds):
    folder, second = rounds
    write_layers(folder / "review.gpkg", my_notes=[box(0, 0, 9, 9)])
    decide(folder, open_consistent_review(folder).finding("variance"), Action.ANNOTATE, **NOTE)
    planreview.review(second, folder)
    assert "my_notes" in table_names(folder / "review.gpkg")
    assert disturbed(folder) == 6000


def test_a_record_replaces_only_a_record_of_its_own_project(rounds, tmp_path):
    folder, _ = rounds
    elsewhere = write_submission(
        tmp_path / "far", site=[box(900, 0, 1400, 400)], disturbed=[box(950, 9, 999, 99)]
    )
    planreview.review(elsewhere, tmp_path / "other")
    sent = shutil.make_archive(tmp_path / "sent", "zip", elsewhere)
    record = tmp_path / "record.zip"
    tries = [(folder, record), (folder, record), (tmp_path / "other", record), (folder, sent)]
    assert [main(["record", str(one), "--out", str(out)]) for one, out in tries] == [0, 0, 1, 1]


@pytest.mark.parametrize("name", ["comparison.html", "comparison.gpkg"])
def test_a_comparison_replaces_no_file_of_the_offices(name, rounds, tmp_path):
    folder, second = rounds
    planreview.review(second, tmp_path / "later")
    (tmp_path / "later" / name).write_text("The office's own.")
    before = contents(tmp_path / "later")
    assert main(["compare", str(folder), str(tmp_path / "later")]) == 1
    assert contents(tmp_path / "later") == before


@pytest.mark.parametrize("name", ["index.html", "summary.csv", "sites.gpkg", "batch.json"])
def test_a_batch_replaces_no_file_of_the_offices(name, tmp_path):
    write_submission(tmp_path / "inbox" / "oak")
    (tmp_path / name).write_text("The office's own.")
    assert main(["batch", str(tmp_path / "inbox"), "--out", str(tmp_path), "--jobs", "1"]) == 1
    assert (tmp_path / name).read_text() == "The office's own."


def test_a_batch_keeps_a_layer_and_a_summary_that_the_office_has_added_to(tmp_path):
    write_submission(tmp_path / "inbox" / "oak")
    out = tmp_path / "out"
    batch = ["batch", str(tmp_path / "inbox"), "--out", str(out), "--jobs", "1"]
    assert main(batch) == 0
    write_layers(out / "sites.gpkg", visits=[box(0, 0, 9, 9)])
    write_submission(tmp_path / "inbox" / "elm")
    assert main(batch) == 0
    assert table_names(out / "sites.gpkg") == {"sites", "visits"}
    with (out / "summary.csv").open("a") as summary:
        summary.write("Call the owner\n")
    assert main(batch) == 1


@pytest.mark.parametrize("room_bytes", [20_000, 100_000])
def test_a_geopackage_that_the_disk_cut_short_is_not_passed_off_as_written(room_bytes, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, limits[1]))
    try:
        with pytest.raises(planreview.InputError, match="room"):
            write_blank_submission(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
