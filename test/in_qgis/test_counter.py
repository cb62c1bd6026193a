"""A packet in the dock, from the drop to its permit."""

import shutil
from datetime import date, timedelta

import made_packets as made
import pytest
from dock_driver import open_dialog, pick, type_into, wait_until
from letter_text import text_of
from made_sheets import DISTURBED, PLAN, SITE, clicks, pdf
from map_driver import AtTheSheet
from qgis.PyQt.QtCore import QUrl

from planreview.core.intake import submission
from planreview.core.model.findings import Action
from planreview.core.model.plan import Role
from planreview.core.model.review import COMPARISON_HTML


@pytest.fixture
def at(user, tmp_path):
    return AtTheSheet(user, tmp_path)


def drop(at, files):
    at.user.drop(made.write_packet(at.folder / "packet", files))
    at.settle()
    return at.user.dock.plan_tab


def click_link(user, label, link):
    assert f'href="{link}"' in label.text()
    label.linkActivated.emit(link)
    user.wait()


def test_a_simplified_packet_goes_to_its_permit_on_one_typed_reason(at, user):
    days = {"Date": -1, "StartDate": 7, "StabilizationDate": 60}
    form = made.form(made.SIMPLIFIED, **{key: str(date.today() + timedelta(n)) for key, n in days.items()})
    tab = drop(at, {"a.pdf": form, "b.pdf": made.sheet("C-1", "SITE PLAN")})
    dock, facts = user.dock, tab.facts_form
    assert at.form.view.sheet_page.file == at.form.page_chooser.file_combo.itemText(0) == "b.pdf"
    assert "5,200 sq ft" in tab.packet_summary.page.text()
    assert not (facts.editors["tc_pre_min"].isVisible() or tab.pond_bar.isVisible())
    user.press(tab.packet_summary.accept_button)
    for answer in ("proposed_use/one_two_family", "existing_use/undeveloped", "plat/no", "csm/no"):
        assert f"answer:{answer}" in dock.findings_tab.page.toHtml()
        dock.findings_tab.page.anchorClicked.emit(QUrl(f"answer:{answer}"))  # faster than it reviews
    user.wait()
    assert user.review.permits == {"erosion": "required", "stormwater": "not_triggered"}
    assert not dock.banner.isVisible() and "Enter it" not in dock.findings_tab.page.toPlainText()
    for label in ("The work stays clear of the line", None, "The materials and the design are adequate"):
        user.press(dock.case_tab.next_action_button)
        if label:
            user.press(
                next(
                    each for each in dock.findings_tab.answer_buttons if each.text().split() == label.split()
                )
            )
        else:
            user.decide(dock.findings_tab.selected_finding.rule, Action.ANSWER, "A small site", "Applies")
    for _ in ("fee", "issue"):
        user.press(dock.case_tab.next_action_button)
        user.press(open_dialog(dock).ok_button)
    user.press(dock.banner.first_button)
    assert "5,200 sq ft, as declared" in text_of(user.opener.files[-1])
    user.session.open_folder(user.session.saved.folder)
    at.settle()
    assert user.session.draft.as_declared and not user.session.has_unreviewed_changes


def test_the_example_is_accepted_and_then_measured(at, user, example, tmp_path):
    user.drop(shutil.copytree(example.sheets, tmp_path / "sent"))
    at.settle()
    tab = user.dock.plan_tab
    user.press(tab.packet_summary.accept_button)
    user.dock.tabs.setCurrentWidget(tab)
    for number in (2, 1):
        at.turn_to(number)
        assert not user.session.has_unreviewed_changes
    user.press(tab.packet_summary.measure_button)
    at.take(Role.SITE, 180, 450)
    at.take(Role.DISTURBED, 360, 400)
    assert user.session.has_unreviewed_changes
    user.run()
    assert (user.review.settings.as_declared, user.review.measures["site_sqft"]) == (False, 24_000)
    user.dock.tabs.setCurrentWidget(tab)
    at.turn_to(2)
    assert not user.session.has_unreviewed_changes


def test_a_resubmittal_of_an_accepted_packet_is_not_accepted_unasked(at, user, example, tmp_path):
    accept = user.dock.plan_tab.packet_summary.accept_button
    user.drop(shutil.copytree(example.sheets, tmp_path / "first"))
    user.press(accept)
    at.settle()
    assert not (user.session.has_unreviewed_changes or user.session.picker.is_picking)
    user.dock.tabs.setCurrentWidget(user.dock.rounds_tab)
    user.drop(shutil.copytree(example.revised_sheets, tmp_path / "second"))
    at.settle()
    assert at.form.view and not user.session.draft.as_declared and user.session.draft.earlier
    user.press(accept)
    assert user.session.saved.comparison and user.review.settings.as_declared
    assert "No shapes were compared" in (user.session.saved.folder / COMPARISON_HTML).read_text("utf-8")


def test_looking_past_the_clicks_that_came_with_a_sheet_changes_nothing(at, user):
    tab = drop(at, {"plan.pdf": pdf(PLAN, PLAN), "takeoff.toml": clicks(SITE, DISTURBED)})
    user.run()
    user.dock.tabs.setCurrentWidget(tab)
    at.turn_to(2)
    assert at.form.view.sheet_page.number == 2 and not user.session.has_unreviewed_changes


@pytest.mark.parametrize("document", [made.form(made.SIMPLIFIED), made.SOIL_LOSS, made.FLATTENED])
def test_a_form_or_worksheet_is_never_laid_on_the_map_unasked(at, document):
    drop(at, {"only.pdf": document})
    assert at.form.view is None


def test_a_bound_packet_opens_on_the_erosion_control_plan(at):
    sheets = made.sheet("T-1", "TITLE SHEET"), made.sheet("C-2", "EROSION CONTROL PLAN")
    drop(at, {"all.pdf": made.bound(made.form(made.STANDARD), *sheets)})
    assert at.form.page_chooser.page_list.currentItem().text() == "C-2 EROSION CONTROL PLAN"


def test_forms_that_disagree_are_settled_by_a_click_and_the_shoreland_leads(at, user):
    other = made.form(made.STANDARD, DisturbedArea="about 6,000", ShorelandErosionControl=True)
    tab = drop(at, {"a.pdf": made.form(made.SIMPLIFIED), "b.pdf": other})
    page = tab.packet_summary.page
    assert page.text().index("Chapter 11") < page.text().index("Which is right?")
    click_link(user, page, "answer:declared_disturbed_sqft/%206%2C000")
    click_link(user, page, "answer:simplified_plan/no")
    assert user.session.draft.facts.reviewer == {"declared_disturbed_sqft": 6000, "simplified_plan": False}
    user.press(tab.packet_summary.accept_button)
    assert user.dock.findings_tab.tree.topLevelItem(0).text(0) == "Shoreland permit"


def test_another_form_is_mapped_once_and_its_facts_lead_back_to_it(at, user):
    tab = drop(at, {"own.pdf": made.form({"Job": "Barn", "Area": "4,500"})})
    click_link(user, tab.packet_summary.page, "form:own.pdf")
    dialog = open_dialog(user.dock)
    pick(dialog.combos["Area"], "Declared disturbed area")
    dialog.title_edit.setText("Town form")
    user.press(dialog.ok_button)
    assert tab.facts_form.editors["declared_disturbed_sqft"].text().replace(",", "") == "4500"
    user.press(tab.facts_form.source_buttons["declared_disturbed_sqft"])
    assert user.dock.documents.sheet.file == "own.pdf"


def test_a_flattened_form_is_typed_from(at, user):
    tab = drop(at, {"flat.pdf": made.FLATTENED})
    editor = tab.facts_form.editors["declared_disturbed_sqft"]
    assert editor.isVisible() and "document:flat.pdf" in tab.packet_summary.page.text()
    type_into(editor, "4100")
    user.press(tab.packet_summary.accept_button)
    assert user.review.permits["erosion"] == "required"


def test_the_titles_of_a_huge_set_are_read_in_the_background(at, user, monkeypatch):
    monkeypatch.setattr(submission.limits, "MAX_SKIMMED_BYTES", 0)
    drop(at, {"set.pdf": made.bound(made.sheet("C-1", "SITE PLAN"), made.sheet("C-2", "DETAILS"))})
    row = user.dock.documents.tree.items_by_key["set.pdf/2"]
    assert row.text(0) == "Page 2"
    user.press(user.dock.documents_button)
    wait_until(lambda: row.text(0) == "C-2 DETAILS", 20)
