import shutil
from dataclasses import replace
from datetime import date
from html.parser import HTMLParser

import pytest
from dock_plans import MARKUP, square, write_plan

from planreview.core.base.errors import InputError
from planreview.core.dock import pages
from planreview.core.dock.draft import Draft, DraftSource, review_draft
from planreview.core.dock.draft_facts import DraftFacts
from planreview.core.dock.findings_outline import build_outline
from planreview.core.dock.opening import open_paths, open_resubmittal, open_tracing
from planreview.core.dock.saved_review import load_saved_review
from planreview.core.jobs import review as reviewing
from planreview.core.jobs import saving
from planreview.core.jobs.decide import decide
from planreview.core.model.findings import Action, Decision, FindingGroup
from planreview.core.store.folder import load_review
from planreview.core.store.journal import append_entry

RULE = "erosion_disturbed_area"


@pytest.fixture
def plan(tmp_path):
    return write_plan(tmp_path / "plan", "cut_cy = 300")


@pytest.fixture
def reviewed(plan):
    draft = open_paths([plan], None).draft
    draft = replace(draft, facts=draft.facts.with_typed_fact("fill_cy", "40"))
    review_draft(draft, None)
    return draft


@pytest.mark.parametrize("picked", ["plan", "plan_review", "plan_review/review.json"])
def test_files_that_were_reviewed_open_as_their_review(reviewed, tmp_path, picked):
    opened = open_paths([tmp_path / picked], None)
    assert opened.draft == reviewed
    assert not opened.draft.differs_from(opened.saved.review)


@pytest.mark.parametrize("change", ["redraw", "add", "remove"])
def test_other_files_under_the_same_name_never_overwrite_a_review(reviewed, plan, change):
    if change == "redraw":
        write_plan(plan, "cut_cy = 300", disturbed=square(50, 100))
    elif change == "add":
        (plan / "letter.txt").write_text("Revised")
    else:
        (plan / "application.toml").unlink()
    assert open_paths([plan], None).draft.folder.name == "plan_review_2"
    earlier = open_paths([reviewed.folder], None)
    assert (earlier.draft.source, earlier.inspection.disturbed_sqft) == (DraftSource.SAVED_COPY, 10_000)
    assert "have changed" in earlier.notice


def test_a_review_keeps_its_office_where_todays_would_change_a_figure(reviewed, tmp_path):
    office = tmp_path / "office.toml"
    office.write_text('[letterhead]\nname = "Renamed"')
    assert not open_paths([reviewed.folder], office).draft.uses_own_office
    office.write_text('[readings]\nbase_fees = "add"')
    draft = open_paths([reviewed.folder], office).draft
    assert draft.office(office).readings["base_fees"] == "highest"
    assert replace(draft, uses_own_office=False).office(office).readings["base_fees"] == "add"


def test_a_review_cannot_be_saved_over_another_or_in_its_submission(reviewed, plan, tmp_path):
    for folder, message in ((reviewed.folder, "another review"), (plan / "out", "in the submission")):
        with pytest.raises(InputError, match=message):
            reviewed.with_folder(folder)
    assert reviewed.with_folder(tmp_path / "new").folder == tmp_path / "new"


def test_a_resubmittal_takes_the_choices_that_still_fit(reviewed, plan, tmp_path):
    earlier = replace(reviewed, layers={"disturbed": ("north",), "drives": ("gone",), "channels": ()})
    later = write_plan(tmp_path / "later", "cut_cy = 200", disturbed=None, north=square(60, 100))
    opened = open_resubmittal([later], earlier, None)
    assert (opened.draft.layers, opened.inspection.disturbed_sqft) == ({"disturbed": ("north",)}, 3600)
    assert (opened.draft.facts.value("cut_cy"), opened.draft.facts.reviewer) == (200, {"fill_cy": 40})
    assert opened.draft.earlier == reviewed.folder
    with pytest.raises(InputError, match="files of this round"):
        open_resubmittal([plan], reviewed, None)


def test_tracing_never_starts_in_a_submissions_review(reviewed):
    with pytest.raises(InputError, match="holds the review of a submission"):
        open_tracing(reviewed.folder, DraftFacts(), None)


def test_anothers_entry_shows_even_where_the_folder_cannot_be_rewritten(reviewed, monkeypatch):
    saved = load_saved_review(reviewed.folder)
    assert not saved.is_outdated()
    finding = saved.review.finding(RULE)
    append_entry(
        saved.folder, Decision(RULE, Action.CONFIRM, None, "B", date(2026, 1, 5), "Seen", finding.basis)
    )
    assert saved.is_outdated()

    def locked(*_):
        raise PermissionError(13, "In use")

    monkeypatch.setattr(saving, "report_html", locked)
    again = load_saved_review(reviewed.folder)
    assert again.review.finding(RULE).decided
    assert "In use" in again.caution


def test_the_outline_lists_every_finding_note_and_guidance_once_the_urgent_first(example_review):
    review = load_review(example_review)
    sections = build_outline(review)
    subjects = [row.subject for section in sections for row in section.rows]
    assert all(subjects.count(one) == 1 for one in (*review.findings, *review.guidance, *review.notes))
    assert [section.title for section in sections[:2]] == [
        "Where the site lies",
        FindingGroup.ATTENTION.label,
    ]


def test_where_the_site_lies_keeps_a_confirmed_watershed_and_leads_with_no_number(example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "copy")
    decide(folder, load_review(folder).finding("closed_watershed"), Action.CONFIRM, name="R", reason="")
    waters, items = build_outline(load_review(folder))[:2]
    assert {row.title for row in waters.rows} == {"Closed watershed", "Cold water"}
    assert [row.title[0] for row in items.rows[:-1]] == list("123456")


def test_the_runoff_page_shows_ground_that_could_not_be_classed(example):
    review = reviewing.review_in_memory(reviewing.ReviewRequest((example.submission,)))  # with no soil map
    text = Tags(pages.figures_page(review, 100)).text
    assert review.runoff.gaps[0].reason in text
    assert "No elevation model was read" in text


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.text += text


def test_a_reason_stays_text_in_its_page(reviewed):
    finding = load_review(reviewed.folder).finding(RULE)
    review = decide(reviewed.folder, finding, Action.CONFIRM, name=MARKUP, reason=MARKUP)
    page = Tags(pages.subject_page(review, review.finding(RULE)))
    assert page.text.count(MARKUP) == 2
    assert "img" not in page.tags


@pytest.mark.parametrize("below", ["", "oak", "2026/oak"])
def test_a_folder_that_holds_a_review_at_or_below_it_is_refused(example, tmp_path, below):
    draft = Draft(tmp_path / "first", "Creekside", (example.submission,))
    (tmp_path / "register" / below).mkdir(parents=True)
    assert draft.with_folder(tmp_path / "register").folder == tmp_path / "register"
    (tmp_path / "register" / below / "review.json").write_text("{}")
    with pytest.raises(InputError, match="holds another review"):
        draft.with_folder(tmp_path / "register")
