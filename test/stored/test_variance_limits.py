"""A variance "As shown on sheet C-3.", from which the second release read a limit of 3%."""

import zipfile

import pytest

from planreview.cli.main import main
from planreview.core.jobs.decide import decide, settle_variance_limit
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action
from planreview.core.reviewing.next_step import list_items, next_step


def confirm_watershed(folder):
    finding = open_review(folder).finding("closed_watershed")
    return decide(folder, finding, Action.CONFIRM, name="R", reason="Seen.")


def test_the_saved_result_stays_and_its_reading_is_shown(varied):
    folder = varied / "later"
    for review in (open_review(folder), confirm_watershed(folder)):
        finding = review.finding("stay_on")
        assert (finding.status, finding.doubted_limit, finding.varied_limit) == ("met", "3%", "")
        assert "stay_on" in [item.key for item in list_items(review)]
    assert "An earlier version took 3% as the limit" in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "status"), [("first", "met"), ("later", "flag")])
def test_reviewing_again_passes_only_the_round_that_it_was_given_on(varied, name, status):
    for review in (review_again(varied / name), confirm_watershed(varied / name)):
        finding = review.finding("stay_on")
        assert (finding.status, finding.doubted_limit) == (status, "3%")


@pytest.mark.parametrize(("limit", "status"), [(None, "flag"), (15.1, "not_met"), (15, "met"), (3, "met")])
def test_the_reviewer_settles_it_and_nothing_is_dropped(varied, limit, status):
    folder = varied / "later"
    before = open_review(folder).finding("stay_on")
    (entry,) = (folder / "decisions").glob("*-decision.json")
    written = entry.read_bytes()
    review = settle_variance_limit(folder, before, limit, name="R")
    after = review.finding("stay_on")
    assert (after.status, after.doubted_limit, entry.read_bytes()) == (status, "", written)
    assert after.variance.text == before.variance.text
    assert not any("Settle" in item for item in next_step(review)[1])
    assert review_again(folder).finding("stay_on").status == status


def test_their_record_leaves_out_the_paths_and_unread_fields_that_they_hold(varied, tmp_path):
    record = write_record(varied / "later", tmp_path / "record.zip", register=varied)
    with zipfile.ZipFile(record) as archive:
        packed = b"".join(map(archive.read, archive.namelist()))
    kept = b"".join(path.read_bytes() for path in (varied / "later").glob("review.*"))
    for words in (b"/tmp/office", b"Private Owner", b"staff_note"):
        assert (words in kept, words in packed) == (True, False)
    assert (b"Kettle" in packed, verify_record(record).damaged) == (True, ())


def test_it_is_settled_by_command(varied, capsys):
    words = ["variance", str(varied / "later"), "stay_on", "--settle", "--limit", "82%", "--name", "R"]
    assert (main(words), main(words)) == (0, 1)
    assert "The limit is at least 82%" in capsys.readouterr().out
