"""Work that is not yet reviewed survives another file, a restart and a slow search."""

import threading

import made_sheets as made
import pytest
from dock_driver import Reviewer, type_into, wait_until
from dock_plans import square, write_plan
from map_driver import AtTheSheet, Mouse
from qgis.core import QgsProject, QgsRectangle
from qgis.PyQt.QtCore import QPoint
from qgis.PyQt.QtTest import QTest

from planreview.core.gis.units import COUNTY_EXTENT_FT
from planreview.core.intake.takeoff.pdf import search
from planreview.core.intake.takeoff.pdf.sheet import Sheet
from planreview.core.model.plan import Role
from planreview.plugin.dock import ReviewDock
from planreview.plugin.takeoff.shape_picker import PickMode


@pytest.fixture
def at(user, tmp_path):
    return AtTheSheet(user, tmp_path)


@pytest.fixture
def begun(at):
    at.drop(made.pdf(made.PLAN))
    at.type(at.form.scale_edit, "36")
    at.take(Role.SITE, 350, 250)
    at.type(at.user.dock.plan_tab.facts_form.editors["cut_cy"], "120")
    return at


def state_of(dock):
    tab = dock.plan_tab
    texts = (
        tab.sheet_form.scale_edit,
        tab.pick_form.amount_labels[Role.SITE],
        tab.facts_form.editors["cut_cy"],
    )
    return [part.text() for part in texts]


def test_work_comes_back_after_another_file_and_can_be_set_aside(begun, user, tmp_path):
    assert [path.name for path in tmp_path.iterdir()] == ["plan.pdf"]
    user.drop(write_plan(tmp_path / "other"))
    begun.drop(made.pdf(made.PLAN))
    assert state_of(user.dock) == ["36", "15,000 sq ft", "120"]
    assert "as you left it" in user.dock.banner.message
    assert user.dock.banner.first_button.text() == "Start afresh"
    user.press(user.dock.banner.first_button)
    begun.settle()
    assert state_of(user.dock)[::2] == ["", ""] and not user.session.takeoff.picks
    user.press(user.dock.banner.first_button)
    begun.settle()
    assert state_of(user.dock) == ["36", "15,000 sq ft", "120"]


def test_a_dock_that_never_shut_down_has_left_its_work_for_the_next(begun, user):
    again = ReviewDock(user.frame, print, print)
    again.open_button.menu().aboutToShow.emit()
    Reviewer(again).choose(again.open_button, "plan (unfinished)")
    found = state_of(again)
    again.shut_down()
    assert found == ["36", "15,000 sq ft", "120"]


def test_work_on_a_file_that_has_changed_is_only_offered(begun, user):
    begun.drop(made.pdf(made.PLAN + made.text("REVISED", 450, 50)))
    assert "files have changed" in user.dock.banner.message
    assert state_of(user.dock)[::2] == ["", ""]
    user.press(user.dock.banner.first_button)
    begun.settle()
    assert state_of(user.dock) == ["36", "15,000 sq ft", "120"]


def test_only_changes_since_the_review_are_a_draft(begun, user, tmp_path):
    begun.take(Role.DISTURBED, 150, 150)
    user.run()
    user.drop(tmp_path / "plan.pdf")
    assert (user.dock.banner.message, user.session.has_unreviewed_changes) == ("", False)
    assert not any(layer.isTemporary() for layer in user.session.map.layers())
    fills = [layer for layer in user.session.map.layers() if layer.name() == "Disturbed area"]
    assert [layer.opacity() < 0.5 for layer in fills] == [True]
    scratch = [layer for layer in QgsProject.instance().mapLayers().values() if layer.isTemporary()]
    assert all(layer.customProperty("skipMemoryLayersCheck") for layer in scratch)
    user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
    begun.take(Role.IMPERVIOUS_PROPOSED, 270, 215)
    user.drop(user.session.saved.folder)
    assert user.session.has_unreviewed_changes and user.review.measures["impervious_proposed_sqft"] is None
    assert begun.picks.amount_labels[Role.IMPERVIOUS_PROPOSED].text() == "300 sq ft"


def test_a_sheet_that_was_only_looked_at_is_no_draft(at, user):
    for _ in range(2):
        at.drop(made.pdf(made.PLAN))
    assert user.dock.banner.message == ""


@pytest.mark.parametrize("cancels", [False, True])
def test_a_scale_typed_during_the_search_stays_and_is_used(cancels, at, user, tmp_path, monkeypatch):
    search, may_end = Sheet.candidates, threading.Event()

    def slow_search(sheet, *progress):
        while progress and not may_end.wait(0.01):
            progress[0].step(0)
        return search(sheet, *progress)

    monkeypatch.setattr(Sheet, "candidates", slow_search)
    (tmp_path / "plan.pdf").write_bytes(made.pdf(made.PLAN))
    user.session.open_paths([tmp_path / "plan.pdf"])
    wait_until(lambda: user.session.jobs.has("search"))
    type_into(at.form.scale_edit, "36")
    if cancels:
        user.dock.cancel_button.click()
    assert at.form.scale_edit.text() == "36"
    wait_until(lambda: at.form.view.is_scaled)
    QTest.keyClicks(at.form.lot_area_edit, "15,0")
    may_end.set()
    at.settle()
    assert (at.form.scale_edit.text(), at.form.lot_area_edit.text()) == ("36", "15,0")
    assert at.take(Role.SITE, 350, 250) == "15,000 sq ft"
    at.type(at.form.scale_edit, "3o")
    assert at.form.scale_edit.text() == "3o" and "is not a scale" in user.dock.banner.message


def test_shapes_that_come_late_are_announced(at, monkeypatch):
    monkeypatch.setattr(search, "_QUICK_WORK", 1)
    at.drop(made.pdf(made.PLAN + made.text("1\" = 72'", 450, 390)))
    wait_until(lambda: "more shape" in at.picks.instructions_label.text())
    assert at.take(Role.DISTURBED, 150, 150) == "5,000 sq ft"


def test_no_control_moves_as_shapes_are_picked_or_refused(at, user):
    at.drop(
        made.pdf(made.PLAN + made.text("1\" = 72'", 450, 350) + made.text("LOT AREA 60,000 SF", 420, 320))
    )
    controls = [*at.picks.role_buttons.values(), at.picks.undo_button, user.dock.review_button]

    def places():
        return [control.mapTo(user.dock, QPoint()) for control in controls]

    before = places()
    for role, point in ((Role.SITE, (350, 250)), (Role.DISTURBED, (150, 150))):
        at.take(role, *point)
        at.settle()
        assert places() == before
    at.type(at.form.scale_edit, "x")
    assert user.dock.banner.isVisible() and places() == before


def test_a_tracing_is_kept_reviewed_and_changed(user, tmp_path):
    form, mouse = user.dock.plan_tab.pick_form, Mouse(user, user.frame.canvas)

    def draw(role, shape):
        user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
        user.press(form.role_buttons[role])
        west, south, east, north = shape.bounds
        user.frame.canvas.setExtent(QgsRectangle(west, south, east, north).scaled(1.5))
        for corner in shape.exterior.coords:
            mouse.click(*corner)

    (tmp_path / "sheet.pdf").write_bytes(b"%PDF-1.4")
    user.drop(tmp_path / "sheet.pdf")
    user.press(user.dock.plan_tab.trace_button)
    draw(Role.SITE, square(300))
    user.drop(write_plan(tmp_path / "other"))
    user.drop(tmp_path / "sheet.pdf")
    assert user.dock.plan_tab.summary_label.text() == "Nothing is traced yet for the disturbed area."
    draw(Role.DISTURBED, square(70, 100))
    user.run()
    assert user.review.measures["site_sqft"] == pytest.approx(90_000, rel=0.01)
    assert user.review.measures["disturbed_sqft"] == pytest.approx(4_900, rel=0.01)
    assert (user.state_of("erosion_drive"), user.session.has_unreviewed_changes) == ("Unknown", False)
    user.press(form.none_boxes[Role.DRIVES])
    assert user.session.has_unreviewed_changes
    user.run()
    user.drop(user.session.saved.folder)
    assert (user.state_of("erosion_drive"), user.session.has_unreviewed_changes) == ("Does not apply", False)
    assert form.none_boxes[Role.DRIVES].isChecked()


def test_a_half_traced_outline_comes_back_after_another_file(begun, user, tmp_path):
    user.press(begun.picks.role_buttons[Role.IMPERVIOUS_PROPOSED])
    user.press(begun.picks.mode_buttons[PickMode.TRACE])
    for corner in ((100, 100), (400, 100), (400, 300)):
        begun.click(*corner)
    user.drop(write_plan(tmp_path / "other"))
    assert user.session.draft.half_traced is None
    begun.drop(made.pdf(made.PLAN))
    begun.click(100, 300)
    begun.mouse.right_click()
    assert begun.picks.amount_labels[Role.IMPERVIOUS_PROPOSED].text() == "15,000 sq ft"
    assert user.session.draft.half_traced is None


def test_a_tracing_begun_after_an_unplaced_sheet_looks_at_the_county(begun, user, tmp_path):
    user.session.start_tracing(tmp_path / "traced")
    user.wait()
    wait_until(lambda: QgsRectangle(*COUNTY_EXTENT_FT).contains(user.frame.canvas.center()))


def test_lines_too_dense_to_search_are_announced(at, monkeypatch):
    monkeypatch.setattr(search, "_MAX_LINES_A_GROUP", 20)
    mesh = "".join(
        f"{420 + n} 20 m {420 + n} 99 l S 420 {20 + n} m 499 {20 + n} l S " for n in range(0, 80, 4)
    )
    at.drop(made.pdf(made.PLAN + f"0 0 1 RG {mesh}" + made.text("1\" = 72'", 450, 390)))
    wait_until(lambda: "too dense" in at.picks.instructions_label.text())


def test_the_size_and_north_are_in_sight_on_a_short_screen(begun, user):
    user.dock.plan_tab.setFixedHeight(480)
    begun.settle()
    tab = user.dock.plan_tab
    assert tab.scroll_area.verticalScrollBar().maximum() > 0
    for control in (tab.size_form.buttons[0], tab.north_form.set_button):
        assert control.visibleRegion().boundingRect() == control.rect()
