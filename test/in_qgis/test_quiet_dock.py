"""Messages move no control, the findings that matter are in sight, and file boxes take typing."""

import shutil
import threading
from functools import partial
from pathlib import Path

import made_packets as made
import pytest
from dock_driver import delete_pending, open_dialog, pick, type_into, wait_until
from dock_plans import square, write_plan
from made_sheets import PLAN, pdf
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtGui import QFont
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QTextBrowser,
)

from planreview.core.gis.vectors import write_raw
from planreview.core.model.findings import Action, Status
from planreview.core.model.steps import Step
from planreview.core.office.settings import load_office
from planreview.core.store.journal import read_journal
from planreview.plugin.dialogs.county_layers import SourceDialog
from planreview.plugin.dialogs.inbox import InboxDialog
from planreview.plugin.dialogs.options_page import OptionsPage
from planreview.plugin.dock import WIDTH_PX
from planreview.plugin.preferences import set_preference
from planreview.processing.settings import office_file, set_office_file

CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QTextBrowser)
LONG = "A message that goes on for several lines. " * 4


@pytest.fixture(autouse=True)
def small_screen(request):
    """What QGIS leaves a dock of 1366 by 768, in Windows' 9 point type."""
    request.addfinalizer(partial(QApplication.setFont, font := QApplication.font()))
    QApplication.setFont(QFont(font.family(), 9))
    user = request.getfixturevalue("user")
    user.frame.window.resize(1366, 600)
    user.frame.window.resizeDocks([user.dock], [WIDTH_PX], Qt.Orientation.Horizontal)


def places(window):
    QTest.qWait(50)
    return {each: each.mapTo(window, QPoint()) for each in window.findChildren(CONTROLS) if each.isVisible()}


def moved(window, before):
    return [each for each, place in places(window).items() if before.get(each, place) != place]


def test_no_message_or_progress_moves_a_control_on_any_page(user, tmp_path):
    dock, gate = user.dock, threading.Event()
    (tmp_path / "office.toml").write_text(f"register = '{tmp_path}'")
    set_office_file(tmp_path / "office.toml")
    dock.cases_page.read_office()
    user.run(write_plan(tmp_path / "plan"))
    for index in range(dock.tabs.count() + 1):
        dock.tabs.setCurrentIndex(index) if index < dock.tabs.count() else dock.show_cases()
        user.wait()
        dock.banner.show_message("")
        before = places(dock)
        dock.banner.show_error(LONG, ("Try again", print))
        assert not moved(dock, before)
        dock.banner.show_message("")
        dock.unreviewed_label.show_text(LONG)
        dock.cases_page.status_label.show_text(LONG)
        gate.clear()
        user.session.jobs.start("test", "Waiting", lambda _: gate.wait(30), id)
        assert not moved(dock, before)
        gate.set()
        user.wait()
        assert not moved(dock, before)


def test_no_fact_or_layer_that_is_changed_or_refused_moves_a_control(user, tmp_path):
    user.run(write_plan(tmp_path / "plan", "cut_cy = 300", north=square(50, 200)))
    tab = user.dock.plan_tab
    user.dock.tabs.setCurrentWidget(tab)
    before, editors = places(user.dock), tab.facts_form.editors
    for key, typed in (("cut_cy", "lots"), ("cut_cy", "20"), ("fill_cy", "5")):
        type_into(editors[key], typed)
        assert user.dock.banner.isVisible() == (typed == "lots")
        assert not moved(user.dock, before)
    user.press(tab.facts_form.source_buttons["cut_cy"])
    assert (editors["cut_cy"].text(), user.session.draft.facts.reviewer) == ("300", {"fill_cy": 5})
    pick(tab.roles_form.combos["disturbed"], "(no layer)")
    user.wait()
    assert user.session.inspection.problem and not moved(user.dock, before)


def test_no_refusal_moves_a_control_of_a_dialog(user, tmp_path):
    user.run(write_plan(tmp_path / "plan"))
    user.dock.case_tab.ask_for_event(Step.FEE_PAID)
    dialog = open_dialog(user.dock)
    before = places(dialog)
    for typed in ("soon", "", "1/1/2099"):
        dialog.editors["when"].setText(typed)
        assert not (dialog.ok_button.isEnabled() or moved(dialog, before))
    dialog.reject()


def test_the_options_page_stays_put_as_its_layers_are_looked_at(user):
    page = OptionsPage(None)
    page.resize(720, 560)
    page.show()
    wait_until(lambda: "0 of these" in page.county_layers_panel.summary_label.text())
    before = places(page)
    page.banner.show_error(LONG)
    for label in page.county_layers_panel.status_labels.values():
        label.setText("")
    assert not moved(page, before)
    page.deleteLater()


def test_the_example_needs_no_scrolling_sideways_or_to_its_first_findings(user, example, tmp_path):
    shutil.copytree(example.submission.parent, tmp_path / "example")
    set_preference("example", tmp_path / "example")
    user.session.open_example()
    user.wait()
    user.run()
    tree, figures = user.dock.findings_tab.tree, user.dock.figures_tab
    rows = {key: tree.visualItemRect(item) for key, item in tree.items_by_key.items()}
    in_sight = [key for key, box in rows.items() if box.height() and box.bottom() < tree.viewport().height()]
    assert {"closed_watershed", "cold_water"} <= set(in_sight) and {"five_foot_strip", "strip_grade"} & set(
        in_sight
    )
    user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
    QTest.qWait(50)
    assert user.dock.plan_tab.scroll_area.horizontalScrollBar().maximum() == 0
    user.dock.tabs.setCurrentWidget(figures)
    QTest.qWait(300)
    assert figures.document().size().width() <= figures.viewport().width()


def test_a_pdf_that_is_opening_is_no_fault(user, tmp_path):
    label, colors = user.dock.plan_tab.summary_label, []
    user.session.draft_changed.connect(lambda: colors.append(label.styleSheet()))
    (tmp_path / "plan.pdf").write_bytes(pdf(PLAN))
    user.drop(tmp_path / "plan.pdf")
    wait_until(lambda: user.dock.plan_tab.sheet_form.view)
    assert colors and not any(colors)


def test_forms_that_disagree_on_the_fee_raise_no_question_of_it(user, tmp_path):
    forms = {
        "a.pdf": made.form(made.STANDARD, TotalFee="250"),
        "b.pdf": made.form(made.STANDARD, TotalFee="90"),
    }
    user.drop(made.write_packet(tmp_path / "packet", forms))
    assert "form_fee" in user.session.inspection.application.packet.disputed
    assert "Which is right" not in user.dock.plan_tab.packet_summary.page.text()


@pytest.mark.parametrize("pasted", ['"{}"', " {} ", "\u202a{}", "file://{}"])
def test_a_county_layers_path_is_pasted(user, tmp_path, pasted):
    path = tmp_path / "tax parcels.gpkg"
    write_raw(path, "tax", [square(300)], {"PARCELNO": (str, ["070812345678"])}, "Polygon", "EPSG:8193")
    dialog = SourceDialog(user.dock, "parcels", None)
    dialog.show()
    before = places(dialog)
    type_into(dialog.file_edit, str(tmp_path / "gone.gpkg"))
    wait_until(lambda: "gone.gpkg" in dialog.cautions_label.text(), 20)
    assert not dialog.ok_button.isEnabled()
    QApplication.clipboard().setText(pasted.format(path))
    dialog.file_edit.selectAll()
    dialog.file_edit.paste()
    wait_until(dialog.ok_button.isEnabled, 20)
    assert (dialog.source.path, dialog.source.layer) == (path, "tax")
    assert not moved(dialog, before)
    QTest.keyClicks(dialog.file_edit, "x")
    assert not dialog.ok_button.isEnabled()
    dialog.reject()


def test_the_other_file_boxes_take_quoted_paths(user, tmp_path):
    dialog = InboxDialog(user.dock, None)
    dialog.path_edits["inbox"].setText(f'"{tmp_path}/in"')
    dialog.path_edits["table"].setText(r'"\\county\plans\May table.csv"')
    assert dialog.chosen_paths() == (
        tmp_path / "in",
        tmp_path / "in_reviews",
        Path(r"\\county\plans\May table.csv"),
    )
    (tmp_path / "office.toml").touch()
    (tmp_path / "tiles").mkdir()
    page = OptionsPage(None)
    type_into(page.office_file_edit, f'"{tmp_path}/ofice.toml"')
    assert not page.isValid() and "no office file" in page.banner.message
    type_into(page.office_file_edit, f'"{tmp_path}/office.toml"')
    wait_until(lambda: page.jobs.current is None)
    page.fields["dem"].setText(f'"{tmp_path}/tiles"')
    page.apply()
    assert (office_file(), load_office(office_file()).dem) == (tmp_path / "office.toml", tmp_path / "tiles")
    assert not (tmp_path / "ofice.toml").exists()
    page.deleteLater()
    delete_pending()


@pytest.mark.parametrize("offers", [(), (("Try again", print),)])
def test_a_decision_clears_an_earlier_refusal_unless_it_offers_a_way_out(user, tmp_path, offers):
    user.run(write_plan(tmp_path / "plan"))
    user.dock.banner.show_error("That was refused.", *offers)
    user.read("erosion_disturbed_area")
    user.dock.findings_tab.action_buttons[Action.CONFIRM].click()
    user.wait()
    assert user.dock.banner.isVisible() == bool(offers)


def test_one_press_confirms_and_one_says_that_the_grade_is_restored(user, tmp_path):
    user.run(write_plan(tmp_path / "plan", disturbed=square(100, 2)))
    tab = user.dock.findings_tab
    for rule, control in (
        ("erosion_disturbed_area", tab.action_buttons[Action.CONFIRM]),
        ("five_foot_strip", tab.answer_buttons[0]),
    ):
        user.read(rule)
        assert control.isVisible() and control.text() in ("Confirm", "The grade is restored")
        control.click()
        control.click()
        user.wait()
        assert user.review.finding(rule).decision.name == "Plan reviewer"
    assert user.review.finding("five_foot_strip").status is Status.MET
    assert user.review.finding("erosion_disturbed_area").decision.reason == ""
    assert len(read_journal(user.session.saved.folder).entries) == 2


def test_the_request_leads_to_what_the_reviewer_can_enter_instead(user, tmp_path):
    user.run(write_plan(tmp_path / "plan"))
    user.read("request")
    user.follow(user.dock.findings_tab.page, "Enter the fact")
    assert user.dock.tabs.currentWidget() is user.dock.plan_tab


def test_the_example_sheet_is_picked_without_scrolling(user, tmp_path):
    set_preference("example", tmp_path / "example")
    user.frame.window.resize(1366, 616)  # as QGIS's desktop leaves it with two rows of toolbars
    user.session.open_example(as_sheets=True)
    tab = user.dock.plan_tab
    form, pages = tab.pick_form, tab.sheet_form.page_chooser.page_list
    wait_until(lambda: "stated" in form.amount_labels["site"].text() and pages.isVisible())
    QTest.qWait(50)
    for role in ("site", "disturbed"):
        toggle, amount = form.role_buttons[role], form.amount_labels[role]
        assert toggle.visibleRegion().boundingRect() == toggle.rect()
        assert amount.sizeHint().width() <= amount.width()
