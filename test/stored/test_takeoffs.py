"""Picks, takeoffs and tracings that the second release saved, opened as the dock opens them."""

import shutil
from dataclasses import replace

import pytest

from planreview.core.dock.draft import review_draft
from planreview.core.dock.opening import open_alternative, open_paths, resume_work

AREAS = ("site_sqft", "disturbed_sqft", "impervious_new_sqft", "impervious_proposed_sqft", "longest_drive_ft")


def open_in_dock(folder):
    return resume_work(open_paths([folder], None), folder.parent / "drafts", None)


def areas(review):
    return [review.measures[key] for key in AREAS]


@pytest.mark.parametrize("name", ["drawing", "sheets", "picked_sheets", "traced"])
def test_a_takeoff_opens_unchanged_and_gives_its_figures_again(name, stored, tmp_path):
    opened = open_in_dock(shutil.copytree(stored / "cases" / name, tmp_path / name))
    assert (opened.inspection.problem, opened.alternative) == (None, None)
    assert not opened.draft.differs_from(opened.saved.review)
    draft = replace(opened.draft, uses_own_office=False)  # whose register is not here
    assert areas(review_draft(draft, None)) == areas(opened.saved.review)


def test_what_was_traced_on_a_drawing_is_read(takeoffs):
    opened = open_in_dock(takeoffs / "drawing")
    assert areas(review_draft(opened.draft, None)) == areas(opened.saved.review)
    assert opened.inspection.disturbed_sqft == 100.5 * 80 - 100


def test_a_tracing_that_was_never_reviewed_opens_from_its_layers(takeoffs):
    layers = (takeoffs / "unreviewed/traced/plan.gpkg").read_bytes()
    opened = open_in_dock(takeoffs / "unreviewed")
    assert areas(review_draft(opened.draft, None)) == [20_000, 4_700, None, None, 70]
    (roofs,) = [pick for pick in opened.draft.takeoff.picks if pick.role == "impervious_existing"]
    assert roofs.argument.endswith(":roof:built=1995:removed")
    assert (takeoffs / "unreviewed/traced/plan.gpkg").read_bytes() == layers


def test_shapes_saved_after_the_review_are_its_draft(takeoffs):
    opened = open_in_dock(takeoffs / "edited")
    assert (opened.saved.review.measures["disturbed_sqft"], opened.inspection.disturbed_sqft) == (
        4_700,
        4_900,
    )
    assert "channels=none" in [pick.argument for pick in opened.draft.takeoff.picks]
    assert areas(review_draft(open_alternative(opened, None).draft, None)) == areas(opened.saved.review)
    assert open_in_dock(takeoffs / "edited").inspection.disturbed_sqft == 4_700


def test_a_traced_review_opens_without_its_copy_of_the_inputs(takeoffs):
    (takeoffs / "edited/inputs.zip").unlink()
    assert open_in_dock(takeoffs / "edited").saved.review.measures["disturbed_sqft"] == 4_700
