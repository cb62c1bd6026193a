"""The soil loss worksheet, a drawn slope and a swale, worked as a reviewer works them."""

import pytest
from dock_driver import open_dialog
from dock_plans import square
from map_driver import Mouse
from qgis.core import QgsRectangle
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

from planreview.core.model.plan import Role


def paste(grid, key, text):
    QApplication.clipboard().setText(text)
    grid.setCurrentCell(0, grid.column_keys.index(key))
    grid.paste()


def test_a_traced_plan_gets_a_swale_a_worksheet_and_a_slope(user, tmp_path):
    tab, mouse = user.dock.plan_tab, Mouse(user, user.frame.canvas)
    form, bar, (west, south, east, north) = tab.pick_form, tab.soil_loss_bar, square(300).bounds
    user.session.start_tracing(tmp_path / "traced")
    user.wait()
    for role, shape in ((Role.SITE, square(300)), (Role.DISTURBED, square(150, 100))):
        user.press(form.role_buttons[role])
        user.frame.canvas.setExtent(QgsRectangle(west, south, east, north).scaled(1.5))
        for corner in shape.exterior.coords:
            mouse.click(*corner)
    user.press(form.role_buttons[Role.CHANNELS])
    mouse.click(west + 50, south + 50)
    mouse.click(west + 50, south + 200)
    mouse.right_click()
    user.press(form.shapes.swale_button)
    swale = open_dialog(user.dock)
    paste(swale.table, "flow_cfs", "1.05\t0.5\t4:1\t1\t0.025\t16.1\t1.5")
    assert "1.69 lb/sq ft" in swale.result_label.text()
    user.press(swale.ok_button)

    user.press(bar.open_form_button)
    sheet = open_dialog(user.dock)
    assert not sheet.result_label.text()
    paste(sheet.head_table, "texture", "Silt loam\t\t7/1/2027")
    paste(sheet.periods_table, "begin", "6/1/2027\tBare\t40\t72.6\tSilt fence")
    sheet.ok_button.click()
    assert sheet.isVisible()
    assert "row 1, the slope is 40" in sheet.result_label.text()
    paste(sheet.periods_table, "slope_pct", "2")
    user.press(sheet.ok_button)
    assert user.review.soil_loss.discharge == pytest.approx(0.19 * (150 * 0.43 * 0.1824 - 1) * 0.6, abs=0.01)
    assert (user.state_of("soil_loss"), user.state_of("channel_lining")) == ("Met", "Flag")

    user.dock.tabs.setCurrentWidget(tab)
    user.press(bar.draw_button)
    user.frame.canvas.setExtent(QgsRectangle(west, south, east, north).scaled(1.5))
    mouse.drag((west + 120, south + 120), (west + 120, south + 220))
    QTest.keyClicks(bar.fall_edit, "8")
    user.run()
    assert user.review.soil_loss.drawn_slope.slope_pct == pytest.approx(8, abs=0.2)
    assert (user.state_of("soil_loss"), user.state_of("soil_loss_slope")) == ("Flag", "Part of another item")

    user.session.open_folder(user.session.saved.folder)
    user.wait()
    assert not user.session.has_unreviewed_changes
    user.dock.tabs.setCurrentWidget(tab)
    user.press(bar.remove_button)
    user.run()
    assert (user.review.soil_loss, user.review.measures["channel_shear_psf"]) == (None, 1.69)
