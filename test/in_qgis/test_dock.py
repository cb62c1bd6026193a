import shutil
import threading
import zipfile
from datetime import date

import pytest
from dock_driver import open_dialog, pick, type_into, wait_until
from dock_plans import MARKUP, X, Y, square, write_plan
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsPointXY,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QTextDocument
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QCheckBox, QFileDialog, QLabel
from versions import upgrade

from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.model.findings import Action, Status
from planreview.core.model.plan import Role
from planreview.core.model.review import CheckMark
from planreview.core.store.folder import load_review
from planreview.core.store.journal import read_journal
from planreview.plugin.dock import WIDTH_PX
from planreview.plugin.map import review_map
from planreview.plugin.preferences import set_preference
from planreview.processing.settings import office_file
from planreview.processing.worker import run_in_own_thread

DISTURBED = "erosion_disturbed_area"


@pytest.fixture
def plan(tmp_path):
    return write_plan(tmp_path / "plan", "cut_cy = 300\ncsm = true\n")


def test_only_what_the_reviewer_states_or_changes_is_sent(user, plan):
    user.drop(plan)
    facts = user.dock.plan_tab.facts_form
    assert (facts.editors["cut_cy"].text(), facts.editors["fill_cy"].text()) == ("300", "")
    assert (facts.editors["csm"].currentText(), facts.editors["plat"].currentText()) == ("Yes", "Not stated")
    user.run()
    assert user.review.settings.facts == {}
    assert (user.state_of("erosion_earthwork"), user.state_of("erosion_plat")) == ("Unknown", "Unknown")

    type_into(facts.editors["fill_cy"], "0")
    pick(facts.editors["plat"], "No")
    pick(facts.editors["csm"], "No")
    facts.editors["late_filing"].click()
    assert "The applicant gave yes" in facts.source_buttons["csm"].toolTip()
    assert [key for key, button in facts.source_buttons.items() if not button.isHidden()] == ["csm"]
    user.run()
    assert user.review.settings.facts == {"fill_cy": 0, "plat": False, "csm": False, "late_filing": True}
    assert user.state_of("erosion_earthwork") == user.state_of("erosion_plat") == "Does not apply"


def test_a_fact_that_cannot_be_read_stops_the_review_and_stays_to_be_mended(user, plan):
    user.drop(plan)
    QTest.keyClicks(user.dock.plan_tab.facts_form.editors["fill_cy"], "lots")
    user.run()
    assert user.session.saved is None
    assert user.dock.banner.message.startswith("Fill cannot be read")
    assert user.dock.plan_tab.facts_form.editors["fill_cy"].text() == "lots"


def test_roles_can_be_corrected_and_added_together(user, tmp_path):
    user.drop(write_plan(tmp_path / "odd", disturbed=None, north=square(50, 200), south=square(80, 20)))
    assert "(the limits of disturbance). Choose one under Layers" in user.dock.plan_tab.summary_label.text()
    combo = user.dock.plan_tab.roles_form.combos[Role.DISTURBED]
    pick(combo, "north")
    user.wait()
    assert "2,500 sq ft is disturbed" in user.dock.plan_tab.summary_label.text()
    pick(combo, "Several layers\u2026")
    dialog = open_dialog(user.dock)
    dialog.name_list.findItems("south", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    user.run()
    assert user.review.measures["disturbed_sqft"] == 2500 + 6400


def test_an_unknown_leads_to_its_field_its_layer_or_its_setting(user, plan):
    user.run(plan)
    tab, page = user.dock.plan_tab, user.dock.findings_tab.page
    for rule, words, field in (
        ("erosion_plat", "Enter the fact", tab.facts_form.editors["plat"]),
        ("erosion_drive", "Choose the layer", tab.roles_form.combos[Role.DRIVES]),
    ):
        user.read(rule)
        user.follow(page, words)
        assert user.dock.tabs.currentWidget() is tab
        assert user.frame.window.focusWidget() is field
        assert not field.visibleRegion().isEmpty()
    user.read("closed_watershed")
    user.follow(page, "Set the office's closed watersheds")
    user.follow(page, "14.12(2)(g)")
    assert user.asked == ["closed_watersheds", "s14-12-2-g"]


@pytest.mark.parametrize("crs", ["EPSG:8193", "EPSG:3857", "EPSG:4326"])
def test_a_finding_zooms_to_its_shape_in_any_projection(user, plan, project, crs):
    project.addMapLayer(QgsVectorLayer(f"Point?crs={crs}", "the user's own", "memory"))
    project.setCrs(QgsCoordinateReferenceSystem(crs))
    user.run(plan)
    assert "14.06(1)" in user.read(DISTURBED)
    assert project.crs().authid() == crs
    to_county = QgsCoordinateTransform(project.crs(), QgsCoordinateReferenceSystem("EPSG:8193"), project)
    view = to_county.transformBoundingBox(user.frame.canvas.extent())
    assert view.center().distance(QgsPointXY(X + 150, Y + 150)) < 1
    assert 100 < min(view.width(), view.height()) < 200


def test_one_group_is_replaced_on_each_run_and_keeps_its_ticks(user, plan, project, tmp_path):
    def lots():
        return project.layerTreeRoot().findLayer(project.mapLayersByName("Property line")[0].id())

    user.run(plan)
    lots().setItemVisibilityChecked(False)
    user.run(write_plan(tmp_path / "other", disturbed=square(50, 100)))
    assert [group.name() for group in project.layerTreeRoot().children()] == ["Review: other"]
    (disturbed,) = project.mapLayersByName("Disturbed area")
    assert next(disturbed.getFeatures())["area_sqft"] == 2500
    assert not lots().itemVisibilityChecked()


def test_where_open_files_are_locked_the_layers_go_before_a_write_and_return(
    user, plan, project, monkeypatch
):
    monkeypatch.setattr(review_map, "OPEN_FILES_ARE_LOCKED", True)
    user.run(plan)
    count = len(project.mapLayers())
    for write in (user.session.review, lambda: user.session.compare_with(plan)):  # the second is refused
        write()
        assert not project.mapLayers()
        user.wait()
        assert len(project.mapLayers()) == count > 0


def test_a_decision_shows_beside_the_computed_result_and_goes_stale(user, plan):
    user.run(plan)
    user.decide(DISTURBED, Action.OVERRIDE, "Half is existing lawn", "Does not apply")
    assert "Does not apply (computed: applies)" in user.read(DISTURBED)
    assert user.state_of("permits Erosion control permit") != "Required"
    user.decide(DISTURBED, Action.ANNOTATE, "Ask for a survey")
    write_plan(plan, disturbed=square(120, 100))
    user.run()
    assert user.state_of(DISTURBED) == "Stale decision"
    assert all(words in user.read(DISTURBED) for words in ("Stale", "existing lawn", "Ask for a survey"))
    assert user.state_of("permits Erosion control permit") == "Required"


def test_a_decision_made_in_another_program_appears(user, plan):
    user.run(plan)
    folder, finding = user.session.saved.folder, user.review.finding("variance")
    answer = {"name": "A colleague", "reason": "None asked for", "status": Status.DOES_NOT_APPLY}
    run_in_own_thread(lambda: decide(folder, finding, Action.ANSWER, **answer))
    user.dock.folder_watcher.check_folder()
    wait_until(lambda: "changed elsewhere" in user.dock.banner.message)
    assert "A colleague" in user.read("variance")


def test_quick_marks_and_a_date_are_all_saved(user, plan):
    user.run(plan)
    checklist = user.dock.checklist_tab
    checklist.tree.select("14.10(2)(a)")
    checklist.remark_edit.setText("Unsigned")
    for mark in (CheckMark.MISSING, CheckMark.PRESENT, CheckMark.PRESENT):
        checklist.mark_buttons[mark].click()
    user.wait()
    first = user.review.checklist[:4]
    assert [item.mark for item in first] == [
        CheckMark.MISSING,
        CheckMark.PRESENT,
        CheckMark.PRESENT,
        CheckMark.NOT_CHECKED,
    ]
    assert [item.reason for item in first] == ["Unsigned", "", "", ""]


def test_entries_still_waiting_at_unloading_are_saved(user, plan):
    user.run(plan)
    user.dock.review_button.click()
    user.dock.checklist_tab.tree.select("14.10(2)(a)")
    for _ in range(3):
        user.dock.checklist_tab.mark_buttons[CheckMark.PRESENT].click()
    user.dock.shut_down()
    wait_until(lambda: len(read_journal(user.session.saved.folder).entries) == 3, seconds=30)


def test_review_returns_at_once_and_cancel_writes_nothing(user, plan):
    user.drop(plan)
    gate = threading.Event()
    user.session.jobs.start("test", "Waiting", lambda progress: gate.wait(30), id, id)
    user.dock.review_button.click()
    assert user.dock.cancel_button.isVisible()
    assert not user.dock.review_button.isEnabled()
    user.dock.cancel_button.click()
    gate.set()
    user.wait()
    assert not (user.session.draft.folder / "review.json").exists()
    assert (user.dock.banner.message, user.dock.review_button.isEnabled()) == ("", True)


def test_a_saved_review_reopens_with_everything_in_place_after_its_files_have_gone(user, tmp_path):
    user.drop(write_plan(tmp_path / "odd", "cut_cy = 300", disturbed=None, north=square(90, 100)))
    pick(user.dock.plan_tab.roles_form.combos[Role.DISTURBED], "north")
    type_into(user.dock.plan_tab.facts_form.editors["fill_cy"], "1,250")
    user.run()
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    user.drop(write_plan(tmp_path / "other"))
    shutil.rmtree(tmp_path / "odd")

    user.drop(tmp_path / "odd_review")
    editors = user.dock.plan_tab.facts_form.editors
    assert (editors["cut_cy"].text(), editors["fill_cy"].text()) == ("300", "1,250")
    assert user.dock.plan_tab.roles_form.combos[Role.DISTURBED].currentText() == "north"
    assert not user.session.has_unreviewed_changes
    user.run()
    assert user.review.measures["earthwork_cy"] == 1550
    assert user.review.finding(DISTURBED).decided


def test_no_letter_is_written_from_a_review_that_the_form_has_left_behind(user, plan):
    user.run(plan)
    user.dock.plan_tab.facts_form.editors["late_filing"].click()
    user.choose(user.dock.outputs_bar.letter_button, "Permit determination")
    assert "Press Review first" in user.dock.banner.message
    assert not user.opener.files


def test_report_exhibit_and_record(user, plan, tmp_path, monkeypatch):
    user.run(plan)
    folder = user.session.saved.folder
    user.press(user.dock.outputs_bar.report_button)
    user.dock.outputs_bar.exhibit_button.click()
    dialog = open_dialog(user.dock)
    assert dialog.options().hearing_date is None
    dialog.hearing_date_edit.setDate(date(2026, 5, 12))
    user.press(dialog.ok_button)
    assert user.opener.files == [str(folder / "report.html"), str(folder / "exhibits" / "exhibit.pdf")]
    assert "May 12, 2026" in (folder / "exhibits" / "exhibit.html").read_text("utf-8")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "appeal"), ""))
    user.choose(user.dock.outputs_bar.more_button, "Save the appeal record")
    assert "exhibits/exhibit.pdf" in zipfile.ZipFile(tmp_path / "appeal.zip").namelist()


def test_another_sites_decisions_are_not_carried_but_it_can_be_compared(user, plan, tmp_path):
    user.run(plan)
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    user.dock.tabs.setCurrentWidget(user.dock.rounds_tab)
    user.run(write_plan(tmp_path / "far", site=square(300, 5000), disturbed=square(100, 5100)))
    assert "different ground" in user.dock.banner.message
    user.press(user.dock.banner.first_button)
    assert user.session.saved.comparison.earlier.name == "plan"
    assert not load_review(tmp_path / "far_review").finding(DISTURBED).history


def test_a_resubmittal_opened_as_a_new_plan_is_offered_its_earlier_round(user, tmp_path):
    user.run(write_plan(tmp_path / "first", 'permit_number = "7"'))
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    user.run(write_plan(tmp_path / "unrelated", 'permit_number = "8"'))
    user.run(write_plan(tmp_path / "second", 'permit_number = "7"'))
    wait_until(lambda: user.dock.banner.message)
    assert user.dock.banner.message.startswith("first_review is a review of the same project")
    user.press(user.dock.banner.first_button)
    assert user.review.finding(DISTURBED).decided


def test_an_applicants_markup_stays_text_and_never_widens_the_dock(user, tmp_path):
    layers = {"pavement <h1> " + "x" * 150: square(10, 120)}
    user.run(write_plan(tmp_path / "<u>plan", f"project_name = '{MARKUP}'", **layers))
    user.decide(DISTURBED, Action.CONFIRM, MARKUP)
    assert MARKUP in user.read(DISTURBED)
    marked_up = [label for label in user.dock.findChildren(QLabel) if "<" in label.text()]
    assert len(marked_up) >= 3
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in marked_up)
    (note,) = (item for key, item in user.dock.findings_tab.tree.items_by_key.items() if "<h1>" in key)
    tooltip = QTextDocument()
    tooltip.setHtml(note.toolTip(0))
    assert "pavement <h1>" in tooltip.toPlainText()
    assert user.dock.minimumSizeHint().width() <= WIDTH_PX


def test_the_plan_tab_fits_a_narrow_dock_at_a_large_font(user, plan):
    user.run(plan)
    tab = user.dock.plan_tab
    user.dock.tabs.setCurrentWidget(tab)
    tab.setStyleSheet("* { font-size: 12pt }")
    tab.setFixedWidth(WIDTH_PX)
    boxes = tab.facts_form.findChildren(QCheckBox)
    wait_until(lambda: all(box.sizeHint().width() <= box.width() < WIDTH_PX for box in boxes))
    wait_until(lambda: all(box.sizeHint().height() <= box.height() for box in boxes))
    assert tab.scroll_area.widget().width() <= tab.scroll_area.viewport().width()
    assert "Dwelling under the state code, 14.08(2)(a)" in [" ".join(box.text().split()) for box in boxes]


def test_the_example_shows_terrain_and_runoff_and_leaves_the_office_alone(user, example, tmp_path):
    shutil.copytree(example.submission.parent, tmp_path / "example")
    set_preference("example", tmp_path / "example")
    user.session.open_example()
    user.wait()
    user.run()
    assert office_file() is None
    figures, storms = user.dock.figures_tab, {one.years: one for one in user.review.runoff.total.storms}
    assert f"{user.review.terrain.watersheds[0].outlet_ft} ft" in figures.toPlainText()
    assert f"{storms[100].after.peak_cfs:.2f}" in figures.toPlainText()
    figures.link_clicked.emit("storm", "2")
    assert f"{storms[2].after.volume_cuft:,}" in figures.toPlainText()
    for key in list(user.dock.findings_tab.tree.items_by_key):
        assert user.read(key)


def test_a_finding_can_be_reached_and_decided_by_keyboard(user, plan):
    user.drop(plan)
    QTest.keyClick(user.frame.window.focusWidget(), Qt.Key.Key_Space)
    user.wait()
    tree = user.frame.window.focusWidget()
    for _ in range(len(tree.items_by_key)):
        if tree.current_key() != DISTURBED:
            QTest.keyClick(tree, Qt.Key.Key_Down)
    QTest.keyClick(tree, Qt.Key.Key_Return)
    dialog = open_dialog(user.dock)
    QTest.keyClicks(dialog.focusWidget(), "By keyboard")
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    user.wait()
    assert user.review.finding(DISTURBED).decision.reason == "By keyboard"


def test_an_unknown_permit_leads_to_what_would_settle_it(user, plan):
    user.run(plan)
    assert user.state_of("permits Stormwater permit") == "Unknown"
    page = user.read("permits Stormwater permit")
    assert page.count("Needs a plat?") == 1
    assert "Fill?" not in page  # the erosion control permit is required whatever the fill
    user.follow(user.dock.findings_tab.page, "Yes")
    user.wait()
    assert user.state_of("permits Stormwater permit") == "Required"


def test_the_last_plan_leaves_the_screen_when_another_is_opened(user, plan, tmp_path):
    def colors():
        picture = user.frame.canvas.viewport().grab().toImage()
        width, height = picture.width(), picture.height()
        return {picture.pixel(x, y) for x in range(10, width - 10, 7) for y in range(10, height - 10, 7)}

    user.frame.canvas.setRenderFlag(True)
    user.run(plan)
    wait_until(lambda: len(colors()) > 1 and not user.frame.canvas.isDrawing(), seconds=20)
    user.drop(write_plan(tmp_path / "other"))
    wait_until(lambda: len(colors()) == 1, seconds=10)


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_decision_leaves_the_view_that_the_user_chose(user, plan, project, monkeypatch, is_locked):
    monkeypatch.setattr(review_map, "OPEN_FILES_ARE_LOCKED", is_locked)
    user.run(plan)
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    user.read(DISTURBED)
    view = user.frame.canvas.extent()
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    assert project.crs().authid() == "EPSG:3857"
    assert user.frame.canvas.extent().center().distance(view.center()) < 1
    assert user.frame.canvas.extent().width() == pytest.approx(view.width(), rel=0.05)


def test_a_note_leaves_the_layers_on_the_map_and_a_decision_reloads_them(user, plan, project):
    user.run(plan)
    loaded = set(project.mapLayers())
    user.decide(DISTURBED, Action.ANNOTATE, "Ask for a survey")
    assert set(project.mapLayers()) == loaded
    user.decide(DISTURBED, Action.OVERRIDE, "Half is existing lawn", "Does not apply")
    assert project.mapLayers() and not loaded & set(project.mapLayers())


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_finding_picked_while_the_layers_load_stays_in_view(user, plan, project, monkeypatch, is_locked):
    monkeypatch.setattr(review_map, "OPEN_FILES_ARE_LOCKED", is_locked)
    user.run(plan)
    user.session.map.release_files(user.session.saved.folder)
    user.session.map.show(user.session.saved)
    user.session.map.highlight_shape(square(10, 20))
    user.wait()
    assert user.frame.canvas.extent().center().distance(X + 25, Y + 25) < 1


def test_a_comparison_made_in_another_program_appears(user, plan, tmp_path):
    user.run(plan)
    earlier = user.session.saved.folder
    user.run(write_plan(tmp_path / "revised", disturbed=square(120, 100)))
    run_in_own_thread(lambda: compare_reviews(earlier, user.session.saved.folder, same_project=True))
    user.dock.folder_watcher.check_folder()
    wait_until(lambda: user.session.saved.comparison, seconds=20)


def test_a_layer_of_the_users_own_in_the_group_stays_there_and_makes_no_second_group(user, plan, project):
    user.run(plan)
    own = project.addMapLayer(QgsVectorLayer("Point?crs=EPSG:8193", "the user's own", "memory"), False)
    project.layerTreeRoot().children()[0].addLayer(own)
    user.run()
    (group,) = project.layerTreeRoot().children()
    assert group.findLayer(own.id())
    assert len(group.children()) == len(project.mapLayers()) > 1


def test_no_entry_is_stranded_where_a_moved_review_used_to_be(user, plan, tmp_path):
    user.run(plan)
    folder = user.session.saved.folder
    folder.rename(tmp_path / "filed")
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    user.dock.folder_watcher.check_folder()
    QTest.qWait(300)
    assert user.dock.banner.message.startswith("Your entry is not saved")
    assert not folder.exists()
    (tmp_path / "filed").rename(folder)
    user.press(user.dock.banner.first_button)
    assert user.review.finding(DISTURBED).decided


def test_a_folder_that_goes_is_reported_until_it_is_back(user, plan, tmp_path):
    user.run(plan)
    user.session.saved.folder.rename(tmp_path / "filed")
    wait_until(lambda: "no longer in" in user.dock.banner.message, seconds=20)
    (tmp_path / "filed").rename(user.session.saved.folder)
    wait_until(lambda: not user.dock.banner.message, seconds=20)


def test_deleted_outputs_are_named_and_review_brings_them_back(user, plan, project):
    user.run(plan)
    folder = user.session.saved.folder
    (folder / "report.html").unlink()
    user.press(user.dock.outputs_bar.report_button)
    assert user.dock.banner.message.startswith("report.html is missing")
    assert not user.opener.files
    (folder / "review.gpkg").unlink()
    user.choose(user.dock.outputs_bar.more_button, "Show the whole site")
    assert not project.layerTreeRoot().children()
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    assert user.dock.banner.message.startswith("Your entry is not saved")
    user.run()
    user.decide(DISTURBED, Action.CONFIRM, "Checked")
    assert user.review.finding(DISTURBED).decided
    assert len(project.layerTreeRoot().children()) == 1


def test_cancel_stops_a_waiting_letter_and_keeps_a_waiting_entry(user, plan):
    user.run(plan)
    gate = threading.Event()
    user.session.jobs.start("test", "Waiting", lambda progress: gate.wait(30), id, id)
    user.dock.outputs_bar.letter_button.menu().actions()[0].trigger()
    user.dock.checklist_tab.tree.select("14.10(2)(a)")
    user.dock.checklist_tab.mark_buttons[CheckMark.PRESENT].click()
    user.dock.cancel_button.click()
    gate.set()
    user.wait()
    assert not user.opener.files
    user.press(user.dock.banner.first_button)
    assert user.review.checklist[0].mark is CheckMark.PRESENT
    assert "elsewhere" not in user.dock.banner.message


def test_outputs_wait_for_a_review_that_is_running(user, plan):
    user.run(plan)
    user.dock.review_button.click()
    assert not user.dock.outputs_bar.letter_button.isEnabled()
    user.wait()
    assert user.dock.outputs_bar.letter_button.isEnabled()


def test_a_refusal_that_the_plan_tab_shows_is_not_said_twice(user, tmp_path):
    user.run(write_plan(tmp_path / "two", LOD=square(50, 100)))
    assert "or choose Several layers" in user.dock.plan_tab.summary_label.text()
    assert user.dock.banner.message == "This plan cannot be reviewed yet. The Plan tab says why."


def test_a_review_run_again_elsewhere_with_other_facts_is_announced(user, plan):
    user.drop(plan)
    user.dock.plan_tab.facts_form.editors["late_filing"].click()
    user.run()
    folder = user.session.saved.folder
    run_in_own_thread(lambda: review_into(folder, ReviewRequest((plan,))))
    wait_until(lambda: "Check its facts" in user.dock.banner.message, seconds=20)
    assert not user.dock.plan_tab.facts_form.editors["late_filing"].isChecked()


def test_an_exhibit_for_the_designer_is_drafted_in_the_background_and_can_be_canceled(user, plan, project):
    user.run(plan)
    gate = threading.Event()
    user.session.jobs.start("test", "Waiting", lambda progress: gate.wait(30), id, id)
    user.dock.outputs_bar.exhibit_button.click()
    open_dialog(user.dock).designer_button.click()
    user.dock.cancel_button.click()
    gate.set()
    user.wait()
    assert not project.layoutManager().layouts()
    assert not list(user.session.saved.folder.glob("layouts/*"))


def test_an_earlier_versions_review_is_shown_as_saved_with_an_offer(user, plan, monkeypatch):
    user.run(plan)
    folder, fee = user.session.saved.folder, user.review.fee.total
    upgrade(monkeypatch, {"fee_erosion": 350})
    user.session.open_folder(folder)
    wait_until(lambda: "this version would change it" in user.dock.banner.message)
    user.wait()
    assert user.review.fee.total == fee
    user.press(user.dock.banner.first_button)
    assert user.review.fee.total == fee + 100
    assert "(+$100.00)" in user.dock.banner.message


def test_another_projects_files_replace_a_review_only_on_the_reviewers_word(user, tmp_path):
    user.run(write_plan(tmp_path / "plan", 'project_name = "Oak"'))
    write_plan(tmp_path / "plan", 'project_name = "Elm"')
    user.run()
    assert (user.review.title, user.dock.banner.first_button.text()) == ("Oak", "It is the same project")
    user.press(user.dock.banner.first_button)
    assert user.review.title == "Elm"
