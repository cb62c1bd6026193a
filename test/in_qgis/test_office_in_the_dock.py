from datetime import date, timedelta

import pytest
from dock_driver import delete_pending, open_dialog, pick, type_into, wait_until
from dock_plans import MARKUP, X, Y, square, write_plan
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtTest import QTest

from planreview.core.gis.units import COUNTY_CRS
from planreview.core.gis.vectors import write_raw
from planreview.core.jobs.events import record_event
from planreview.core.model.events import Event
from planreview.core.model.steps import Step
from planreview.core.office.settings import load_office
from planreview.core.office.sources import LayerSource
from planreview.plugin.dialogs.options_page import OptionsPage
from planreview.plugin.dock import WIDTH_PX
from planreview.processing.settings import office_file, set_office_file

FACTS = "existing_use = 'other'\nplat = false\ncsm = false\n"


@pytest.fixture
def register(user, tmp_path):
    (tmp_path / "cases").mkdir()
    (tmp_path / "office.toml").write_text("register = 'cases'\njurisdiction = 'county'\n")
    set_office_file(tmp_path / "office.toml")
    user.dock.cases_page.read_office()
    user.wait()
    return tmp_path / "cases"


def sections(page):
    return [page.tree.topLevelItem(place).text(0) for place in range(page.tree.topLevelItemCount())]


def issue_anyway(user, when):
    user.dock.case_tab.ask_for_event(Step.ISSUED)
    dialog = open_dialog(user.dock)
    dialog.editors["when"].setText(when)
    dialog.editors["reason"].setPlainText("From the backlog.")
    assert not dialog.ok_button.isEnabled()
    dialog.editors["despite"].click()
    user.press(dialog.ok_button)


def test_a_layer_of_the_open_project_becomes_a_source_with_its_filter(project, tmp_path):
    columns = {"PARCELNO": (str, ["01", "02"]), "KIND": (str, ["tax", "road"])}
    write_raw(
        tmp_path / "county.gpkg", "Tax2026", [square(100), square(100, 100)], columns, "Polygon", COUNTY_CRS
    )
    layer = QgsVectorLayer(f"{tmp_path / 'county.gpkg'}|layername=Tax2026", "Our parcels")
    layer.setSubsetString("KIND = 'tax'")
    project.addMapLayer(layer)
    page = OptionsPage(None)
    page.use_file(tmp_path / "office.toml")
    wait_until(lambda: "0 of these" in page.county_layers_panel.summary_label.text())
    assert "A parcel number cannot give the site" in page.county_layers_panel.status_labels["parcels"].text()
    page.county_layers_panel.choose_buttons["parcels"].click()
    dialog = open_dialog(page)
    dialog.file_edit.choose_button.menu().actions()[-1].trigger()
    wait_until(dialog.ok_button.isEnabled)
    assert (dialog.summary_label.text(), dialog.sample_table.topLevelItem(0).text(0)) == (
        "1 of 2 shapes.",
        "01",
    )
    type_into(dialog.filter_edit, "KIND = ")
    wait_until(lambda: "cannot be read" in dialog.cautions_label.text())
    assert not dialog.ok_button.isEnabled()
    type_into(dialog.filter_edit, "KIND != 'road'")
    wait_until(dialog.ok_button.isEnabled)
    dialog.ok_button.click()
    page.apply()
    chosen = LayerSource(tmp_path / "county.gpkg", "Tax2026", "KIND != 'road'", {"parcel_number": "PARCELNO"})
    assert load_office(office_file()).sources == {"parcels": chosen}
    wait_until(lambda: page.county_layers_panel.jobs.current is None)
    page.deleteLater()
    delete_pending()


def test_with_no_register_the_dock_starts_as_before_and_events_still_work(user, tmp_path):
    user.wait()
    assert (user.dock.start_page.isVisible(), user.dock.list_buttons[user.dock.cases_page].isVisible()) == (
        True,
        False,
    )
    user.run(write_plan(tmp_path / "plan", FACTS))
    assert (user.session.saved.folder, user.dock.tabs.count()) == (tmp_path / "plan_review", 6)
    issue_anyway(user, "4/1/2026")
    user.record(None, "5/1/2026")
    assert "May 31, 2026" in user.dock.case_tab.page.toPlainText()
    assert user.dock.case_tab.next_action_button.text().startswith("Record an inspection")


def test_cases_are_listed_searched_mapped_and_opened(user, register, project, tmp_path):
    cases, long_ago = user.dock.cases_page, date.today() - timedelta(40)
    user.run(write_plan(tmp_path / "one", f"{FACTS}permit_number = 'A-1'\nproject_name = '{MARKUP}'"))
    issue_anyway(user, str(long_ago))
    user.record(Step.STARTED, str(long_ago))
    user.run(write_plan(tmp_path / "two", FACTS, site=square(300, 1000), disturbed=square(100, 1100)))
    (register / "torn").mkdir()
    (register / "torn/review.json").write_text("{")
    user.press(user.dock.list_buttons[cases])
    assert sections(cases) == [
        "Cannot be read (1)",
        "Needs a letter to the applicant (1)",
        "Under construction (1)",
    ]
    pick(cases.order_combo, "By what is due")
    assert sections(cases)[1] == "Overdue (1)"
    user.press(cases.map_button)
    (layer,) = project.mapLayersByName("Cases")
    assert (layer.featureCount(), layer.extent().xMinimum(), layer.extent().yMaximum()) == (3, X, Y + 1300)
    cases.search_box.setText("a1 bold")
    QTest.qWait(300)
    cases.tree.select(str(register / "one_review"))
    assert (sections(cases), MARKUP in cases.page.toPlainText()) == (["Overdue (1)"], True)
    user.press(cases.open_row_button)
    assert user.dock.case_tab.isVisible()
    user.record(Step.CLOSED, str(date.today()))
    wait_until(
        lambda: "closed" in [feature["stage"] for feature in layer.getFeatures()]
    )  # with the list hidden


def test_one_press_adds_up_last_month(user, register, tmp_path):
    cases, last_month = user.dock.cases_page, date.today().replace(day=1) - timedelta(1)
    user.run(write_plan(tmp_path / "one", f"{FACTS}permit_number = 'A-1'\nsite_town = '{MARKUP}'"))
    issue_anyway(user, str(last_month))
    user.press(user.dock.list_buttons[cases])
    user.press(cases.totals_button)
    assert all(
        words in cases.page.toPlainText() for words in ("Permits\n1", "By town", MARKUP, "By reviewer")
    )
    pick(cases.order_combo, "By who must act")
    assert sections(cases) == ["Waiting on the permittee (1)"]
    cases.period_combo.setEditText("2020")
    wait_until(lambda: not sections(cases))
    cases.period_combo.setEditText("spring")
    wait_until(lambda: "is not a period" in cases.status_label.text())


def test_an_inbox_asks_about_a_word_once_and_is_sorted(user, register, tmp_path):
    inbox, page = tmp_path / "march", user.dock.inbox_page
    write_plan(inbox / "good", FACTS)
    write_plan(inbox / "odd", FACTS, disturbed=None, north=square(90, 100))
    (tmp_path / "table.csv").write_text("submission,proposed_use\ngood,Residential\nodd,\n")
    page.ask_for_inbox()
    dialog = open_dialog(user.frame.window)
    dialog.path_edits["inbox"].setText(str(inbox))
    dialog.path_edits["table"].setText(str(tmp_path / "table.csv"))
    user.press(dialog.ok_button)
    asked = open_dialog(user.frame.window)
    pick(asked.combos["Residential"], "One or two family")
    user.press(asked.ok_button)
    assert sections(page) == ["Could not be read (1)", "Waiting on the applicant (1)"]
    assert user.dock.minimumSizeHint().width() <= WIDTH_PX
    user.press(page.run_again_button)
    assert "1 unchanged" in page.summary_label.text()
    page.tree.select(str(register / "march_reviews/odd"))
    user.press(page.open_row_button)
    assert (user.dock.plan_tab.isVisible(), user.session.draft.folder) == (
        True,
        register / "march_reviews/odd",
    )


def test_a_variance_and_a_permit_are_recorded_written_and_withdrawn(user, tmp_path):
    user.run(write_plan(tmp_path / "plan", f"{FACTS}declared_soil_loss = 6"))
    user.read("soil_loss")
    user.follow(user.dock.findings_tab.page, "Record a variance")
    dialog = open_dialog(user.dock)
    for key in ("hardship", "unique", "no_harm", "extent"):
        assert not dialog.ok_button.isEnabled()
        dialog.editors[key].setPlainText("6 tons, for want of room")
    assert dialog.editors["limit"].text() == ""
    dialog.editors["limit"].setText("6.5")
    user.press(dialog.ok_button)
    assert "The limit is at most 6.5 tons" in user.read("soil_loss")
    assert user.state_of("soil_loss") == "Met, varied"
    issue_anyway(user, "4/1/2026")
    user.press(user.dock.banner.first_button)
    assert user.opener.files[-1].endswith("-permit.docx")
    user.follow(user.dock.case_tab.page, "Withdraw")
    dialog = open_dialog(user.dock)
    dialog.editors["reason"].setPlainText("Not granted after all.")
    user.press(dialog.ok_button)
    assert user.state_of("soil_loss") == "Not met"


def test_a_review_whose_earlier_permit_has_changed_says_so_on_opening(user, register, tmp_path):
    user.run(write_plan(tmp_path / "one", f"{FACTS}permit_number = 'A-1'\nproject_name = 'Barn'"))
    user.run(write_plan(tmp_path / "two", f"{FACTS}permit_number = 'B-2'", disturbed=square(90, 100)))
    event = Event(Step.ISSUED, date.today(), "A Reviewer", reason="From the backlog.")
    record_event(register / "one_review", event, despite_open_items=True)
    user.dock.session.open_folder(register / "two_review")
    wait_until(lambda: "permit A-1 for Barn" in user.dock.session.banner.message)
