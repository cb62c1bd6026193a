"""The plugin in the real desktop, from a zip through a decision and a letter to a resubmittal."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from dock_desktop import run_in_desktop
from dock_plans import zipped


@pytest.fixture(scope="module")
def seen(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("journey")
    for submission in (example.submission, example.resubmittal):
        zipped(submission, folder)
    shutil.copytree(example.office.parent, folder / "office")
    exit_code = run_in_desktop(Path(__file__).parents[1] / "support" / "dock_journey.py", folder)
    found = json.loads((folder / "seen.json").read_text())
    assert not found["errors"], found["errors"][0]
    return found | {"exit_code": exit_code, "folder": folder}


def test_a_dropped_zip_is_reviewed_as_the_command_line_reviews_it(seen, example_review):
    total = json.loads((example_review / "review.json").read_text())["fee"]["total"]
    assert seen["fee"] == f"${total:,.2f}"


def test_confirming_the_closed_watershed_makes_82_percent_stay_on_fail(seen):
    assert (seen["stay_on_before"], seen["stay_on_after"]) == ("Part of another item", "Not met")


def test_the_letter_opens_on_the_letterhead_entered_in_the_options(seen):
    with zipfile.ZipFile(seen["letter"]) as letter:
        words = "".join(letter.read(name).decode() for name in letter.namelist() if name.endswith(".xml"))
    assert "Journey Office" in words
    assert "Plan reviewer" in words
    assert 'reference = "reference.gpkg"' in (seen["folder"] / "office" / "office.toml").read_text()


def test_the_resubmittal_shows_what_was_resolved_and_keeps_the_decision(seen):
    resolved, _, still_open = seen["rounds"].partition("Still open")
    assert "Declared areas" in resolved
    assert "stay-on is 91%" in resolved and still_open.startswith(" (0)")
    assert "Seen on the site visit" in seen["carried"]
    assert seen["groups"] == ["Review: Creekside Market"]


def test_an_exhibit_adjusted_in_the_designer_goes_in_the_record(seen):
    exhibit = Path(seen["exhibit"])
    assert exhibit.parent == seen["folder"] / "creekside_revised_review" / "exhibits"
    assert exhibit.read_bytes().startswith(b"%PDF")


def test_a_clause_opens_from_the_map_and_the_locator(seen):
    assert seen["clause_from_the_map"] == "14.06(1)"
    assert seen["located"].startswith("14.06(1) ")


def test_it_unloads_in_the_middle_of_a_review_and_leaves_nothing(seen):
    assert (seen["unloaded"], seen["left_behind"], seen["loaded_again"]) == (True, [], True)
    assert seen["exit_code"] == 0
