"""What the first released format stored. Its files are never made again."""

import json
import zipfile
from datetime import date
from pathlib import Path

import pytest
from sites import lost

import planreview
from planreview.core.jobs.record import verify_record
from planreview.core.jobs.saved_review import save_entries
from planreview.core.jobs.saving import load_comparison
from planreview.core.office.settings import load_office
from planreview.core.store.folder import load_review

STORED = Path(__file__).with_name("format_1")


@pytest.fixture
def folder(tmp_path):
    with zipfile.ZipFile(STORED / "record.zip") as record:
        record.extractall(tmp_path)
    return tmp_path


def test_the_review_opens_whole(folder):
    assert lost(json.loads((folder / "review.json").read_text("utf-8")), planreview.load(folder)) == []


@pytest.mark.parametrize("opened", [load_review, save_entries])
def test_every_entry_still_holds(opened, folder):
    review = opened(folder)
    assert [review.finding(rule).status for rule in ("closed_watershed", "oil_grease")] == [
        "applies",
        "exempt",
    ]
    assert [note.reason for note in review.finding("five_foot_strip").remarks] == ["Seen on site."]
    assert [item.key for item in review.checklist if item.mark == "missing"] == ["14.11(1)(f)"]
    assert date(2026, 5, 1) in [deadline.due for deadline in review.deadlines]
    assert review.fee.total == 2 * (300 + 500 + 66.5 + 32)
    assert [(comment.number, comment.key) for comment in load_comparison(folder).resolved] == [
        (1, "five_foot_strip")
    ]


def test_the_record_verifies():
    result = verify_record(STORED / "record.zip")
    assert (result.damaged, result.passed) == ((), True)
    assert not [one for one in result.differences if one.startswith(("measures", "permits", "fee"))]


def test_the_office_file_opens():
    office = load_office(STORED / "office.toml")
    assert (office.screening.cold_water_ft, office.figures["fee_erosion"].value) == (1500, 300)
    assert (office.readings["base_fees"], office.layer_names["disturbed"]) == ("add", ("Work Area",))
