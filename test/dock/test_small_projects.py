"""What the dock and the letters say of a house lot and a farm building."""

import re
from dataclasses import replace

import pytest
from letter_text import text_of
from sites import box, patch, reviewed
from typical_projects import LOT, PROJECTS, built, plan, write_project

from planreview.core.dock.findings_outline import build_outline
from planreview.core.dock.pages import permits_page
from planreview.core.dock.questions import list_questions
from planreview.core.jobs.decide import decide, give_quick_answer
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.review import build_request, review_in_memory, review_into
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.facts import FACT_SPECS
from planreview.core.model.findings import Action, Status
from planreview.core.model.packet import Packet
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.reviewing.changes import compare_rounds
from planreview.core.reviewing.next_step import list_items
from planreview.core.reviewing.quick_answers import quick_answers
from planreview.core.store.journal import Journal

FARM, HOUSE = PROJECTS["farm building"], PROJECTS["house lot"]
IN_A_HOLLOW = {"closed_watersheds": [box(-900, -900, 900, 900)]}


def request(folder, project, **changes):
    return build_request((folder / "plan",), **write_project(folder / "plan", replace(project, **changes)))


def saved(folder, project, **changes):
    review_into(folder / "review", request(folder, project, **changes))
    return folder / "review", open_review(folder / "review")


def test_none_is_an_answer_only_where_a_plan_can_have_none():
    offered = {key for key, _, answers, _ in list_questions(FACT_SPECS, Packet()) if "0" in answers}
    surfaces = {f"{kind}_impervious_sqft" for kind in ("declared_new", "declared_replaced", "earlier")}
    assert offered == {"cut_cy", "fill_cy", "longest_drive_ft", "channel_disturbed_ft", *surfaces}


@pytest.mark.parametrize(
    ("uses", "facts", "first_link"),
    [((), {}, "house:undeveloped"), (HOUSE.uses, HOUSE.facts, "role:impervious_proposed")],
)
def test_the_step_that_settles_a_house_comes_before_the_questions(uses, facts, first_link, tmp_path):
    layers = {"site": [LOT], "disturbed": [box(20, 30, 50, 60)]}
    wanted = request(tmp_path, HOUSE, layers=layers, facts=facts)
    if not uses:
        (tmp_path / "plan/application.toml").unlink()
    page = permits_page(review_in_memory(wanted))
    assert "Cut?" in page
    assert re.findall(r'href="((?!clause)[^"]+)"', page)[0] == first_link


def test_guidance_that_is_unknown_is_folded_away():
    review = reviewed(patch(5000), plan={"located": False})
    unknown = {f"guidance {item.topic}" for item in review.guidance if item.status is Status.UNKNOWN}
    folded = {row.key for section in build_outline(review) if not section.starts_open for row in section.rows}
    assert unknown and unknown <= folded


def test_what_only_informs_is_not_still_open_in_the_next_round(tmp_path):
    facts = FARM.facts | {"declared_disturbed_sqft": 9000}
    review = review_in_memory(request(tmp_path, FARM, maps=IN_A_HOLLOW, facts=facts))
    assert review.finding("closed_watershed").status is Status.FLAG
    rounds = compare_rounds(review, review, Journal())
    assert ([c.key for c in rounds.still_open], rounds.resolved, rounds.new) == (["declared_areas"], (), ())


def test_the_grade_can_be_called_restored_after_the_flag_is_confirmed(tmp_path):
    folder, review = saved(tmp_path, PROJECTS["house on a narrow lot"])
    review = decide(folder, review.finding("five_foot_strip"), Action.CONFIRM, name="Pat", reason="")
    review = give_quick_answer(folder, *quick_answers(review, "five_foot_strip"), name="Pat")
    assert review.finding("five_foot_strip").status is Status.MET
    assert not quick_answers(review, "five_foot_strip")


def test_a_determination_waits_for_no_approval_that_was_given(tmp_path):
    folder, review = saved(tmp_path, FARM, maps=IN_A_HOLLOW)
    before = text_of(write_letter(folder, LetterKind.DETERMINATION))
    give_quick_answer(folder, *quick_answers(review, "plan_materials"), name="Pat")
    after = text_of(write_letter(folder, LetterKind.DETERMINATION))
    assert "once the plan is approved and the fee is paid" in before
    assert "We issue it once the fee is paid." in after
    assert re.search(r"Closed watershed .* this asks nothing of you", after)


@pytest.mark.parametrize(
    ("kind", "declared", "is_told"),
    [("gravel", 6000, True), ("gravel", 8000, False), ("pavement", 6000, False)],
)
def test_one_who_declares_only_the_roof_is_told_that_gravel_counts(kind, declared, is_told, tmp_path):
    work = [built(box(20, 60, 120, 120), "roof"), built(box(20, 40, 120, 60), kind)]
    facts = {"declared_new_impervious_sqft": declared, "declared_disturbed_sqft": 9000}
    review = review_in_memory(
        request(tmp_path, FARM, layers=plan(LOT, [box(10, 30, 130, 130)], work), facts=facts)
    )
    assert ("gravel drive" in review.finding("declared_areas").to_applicant) == is_told


@pytest.mark.parametrize(("exemptions", "is_asked"), [([], True), (["udc_dwelling"], False)])
def test_an_exempt_house_is_not_asked_about_a_simplified_plan(exemptions, is_asked, tmp_path):
    layers = {role: shapes for role, shapes in HOUSE.layers.items() if role != "impervious_existing"}
    facts = {"exemptions": exemptions, "simplified_plan": True, "existing_use": "one_two_family"}
    review = review_in_memory(request(tmp_path, HOUSE, layers=layers, facts=facts))
    assert review.permits["stormwater"].may_be_required
    assert ("simplified_plan" in [item.key for item in list_items(review)]) == is_asked
