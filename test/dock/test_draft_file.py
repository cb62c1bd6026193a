"""The file that keeps work which is not yet reviewed."""

from dataclasses import replace

import pytest
from dock_plans import write_plan

from planreview.core.dock.draft import review_draft
from planreview.core.dock.draft_file import unfinished_drafts
from planreview.core.dock.opening import open_paths, resume_work
from planreview.core.intake.takeoff.parsing import parse_takeoff

TYPED = {
    "project_name": "Café <b>",
    "application_date": "March 2, 2026",
    "existing_use": "commercial",
    "cut_cy": "1,200.5",
    "plat": False,
    "exemptions": ["crops"],
}


@pytest.fixture
def open_plan(tmp_path):
    plan = write_plan(tmp_path / "plan")
    return lambda: resume_work(open_paths([plan], None), tmp_path / "drafts", None)


def with_facts(draft, typed):
    for key, value in typed.items():
        draft = replace(draft, facts=draft.facts.with_typed_fact(key, value))
    return draft


def test_all_that_a_reviewer_sets_comes_back(open_plan, tmp_path):
    opened = open_plan()
    takeoff = parse_takeoff(["disturbed=by_0_0_9_0_9_9:clip"], ["800000,480000=0,0", "800100,480000=100,0"])
    draft = replace(with_facts(opened.draft, TYPED), takeoff=takeoff, units="m", layers={"drives": ()})
    opened.draft_file.save(draft := replace(draft, folder=tmp_path / "elsewhere", earlier=tmp_path / "first"))
    assert (open_plan().draft, open_plan().alternative) == (draft, opened.draft)
    assert list(unfinished_drafts(tmp_path / "drafts")) == [("plan", [tmp_path / "plan"])]
    opened.draft_file.save(opened.draft)
    assert not list((tmp_path / "drafts").iterdir())


def test_a_colleagues_later_review_is_not_covered_by_a_draft(open_plan):
    opened = open_plan()
    opened.draft_file.save(with_facts(opened.draft, {"cut_cy": "10"}))
    review_draft(with_facts(opened.draft, {"cut_cy": "500"}), None)
    again = open_plan()
    assert [draft.facts.value("cut_cy") for draft in (again.draft, again.alternative)] == [500, 10]
    assert "has been reviewed since" in again.notice


def test_an_earlier_round_leaves_alone_the_draft_on_files_that_replaced_its_own(open_plan, tmp_path):
    review_draft(first := open_plan().draft, None)
    (tmp_path / "plan/application.toml").write_text("fill_cy = 9")
    revised = open_plan()
    revised.draft_file.save(with_facts(revised.draft, {"cut_cy": "10"}))
    earlier = resume_work(open_paths([first.folder], None), tmp_path / "drafts", None)
    earlier.draft_file.save(with_facts(earlier.draft, {"cut_cy": "77"}))
    assert (earlier.alternative, open_plan().draft.facts.value("cut_cy")) == (None, 10)


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[1]", b'{"facts": 3}'])
def test_a_damaged_draft_is_told_of_and_the_plan_still_opens(damage, open_plan):
    opened = open_plan()
    opened.draft_file.save(with_facts(opened.draft, {"cut_cy": "10"}))
    opened.draft_file.path.write_bytes(damage)
    assert open_plan().draft == opened.draft and "cannot be read" in open_plan().notice
