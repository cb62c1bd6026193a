"""Clearing an item: in one word, or by the applicant's correction."""

import made_sheets
import pytest
from letter_text import text_of
from offices import paving
from sites import NOTHING_ELSE, box

import planreview
from planreview.cli.main import main
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.join import join_cases
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action, Status
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.reviewing.next_step import list_items

WRONG, RIGHT = {"declared_disturbed_sqft": 7_000}, {"declared_disturbed_sqft": 10_000}
MOVED_BACK = {"disturbed": [box(20, 100, 220, 150)]}


def say(folder, *words):
    return main(["decide", str(folder), *words, "--name", "A Reviewer"])


def keys(folder):
    return [item.key for item in list_items(open_review(folder))]


def test_one_word_says_that_the_grade_is_restored_and_one_approves_the_plan(review_round):
    folder, _ = review_round()
    assert say(folder, "cold_water", "restored") == 1
    assert say(folder, "five_foot_strip", "restored") == say(folder, "plan_materials", "approve") == 0
    found = open_review(folder).findings_by_id
    assert {found[rule].status for rule in ("five_foot_strip", "erosion_design", "stormwater_design")} == {
        "met"
    }
    assert keys(folder) == []


def test_one_word_settles_where_an_unplaced_sheet_lies(register_office, tmp_path):
    facts = NOTHING_ELSE | {"existing_use": "commercial", "proposed_use": "commercial"}
    sheet, folder = made_sheets.submission(tmp_path / "sheet"), tmp_path / "out"
    planreview.review(sheet, folder, facts=facts, office=register_office.file)
    assert "closed_watershed" in keys(folder)
    assert say(folder, "closed_watershed", "outside") == 0
    assert not {"closed_watershed", "cold_water", "thermal_control"} & set(keys(folder))
    assert open_review(folder).finding("thermal_control").status == "does_not_apply"


@pytest.mark.parametrize("reason", [(), ("--reason", "They always do this")])
def test_confirming_needs_no_reason_and_mails_none(review_round, reason):
    folder, _ = review_round(facts=WRONG)
    assert say(folder, "declared_areas", "confirm", *reason) == 0
    text = text_of(write_letter(folder, LetterKind.DEFICIENCY))
    assert "7,000" in text and "always" not in text


@pytest.mark.parametrize("way", ["again", "compare"])
@pytest.mark.parametrize(
    ("rule", "facts", "corrected", "status"),
    [
        ("declared_areas", WRONG, {"facts": RIGHT}, "met"),
        ("soil_loss", {"declared_soil_loss": 5.1}, {"facts": {"declared_soil_loss": 5}}, "met"),
        ("five_foot_strip", {}, MOVED_BACK, "does_not_apply"),
    ],
)
def test_a_confirmed_deficiency_that_is_corrected_is_resolved(
    review_round, way, rule, facts, corrected, status
):
    first, _ = review_round(facts=facts)
    say(first, rule, "confirm")
    later, _ = review_round("first" if way == "again" else "later", **corrected)
    if way == "compare":
        assert rule in [comment.key for comment in compare_reviews(first, later).resolved]
    say(later, "plan_materials", "approve")
    finding = open_review(later).finding(rule)
    assert (finding.status, finding.decision, len(finding.history)) == (status, None, 1)
    assert rule not in keys(later)
    write_letter(later, LetterKind.DETERMINATION)


@pytest.mark.parametrize("facts", [{"declared_disturbed_sqft": 8_000}, {}])
def test_one_that_is_still_wrong_or_is_left_out_is_not(review_round, facts):
    folder, _ = review_round(facts=WRONG)
    say(folder, "declared_areas", "confirm")
    assert review_round(facts=facts)[1].finding("declared_areas").decision.stale


def test_a_fault_that_only_the_reviewer_found_is_not_resolved_by_a_change(review_round):
    folder, review = review_round(facts=RIGHT)
    decide(
        folder, review.finding("soil_loss"), Action.OVERRIDE, status=Status.NOT_MET, name="A", reason="Bad K."
    )
    assert review_round(facts={"declared_soil_loss": 2})[1].finding("soil_loss").status == "flag"


def test_joining_rounds_leaves_nothing_stale(register_office):
    office, drawn = register_office, paving(10, 10, 110, 110)
    office.review("A", WRONG, **drawn)
    say(office.register / "A", "declared_areas", "confirm")
    office.review("B", RIGHT, **drawn)
    join_cases(office.register / "B", office.register / "A", name="A Reviewer", reason="One project.")
    assert "declared_areas" not in keys(office.register / "B")
    assert open_review(office.register / "B").finding("declared_areas").status == "met"
