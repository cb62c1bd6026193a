"""The pond form, worked as a reviewer works it."""

import pytest
from dock_driver import open_dialog
from dock_plans import MARKUP, write_plan
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QMessageBox


def paste(grid, key, text, row=0):
    QApplication.clipboard().setText(text)
    grid.setCurrentCell(row, grid.column_keys.index(key))
    QTest.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


def test_a_model_is_pasted_routed_saved_and_found_again(user, tmp_path, monkeypatch):
    user.drop(write_plan(tmp_path / "plan", "plat = true\n"))
    bar = user.dock.plan_tab.pond_bar
    user.press(bar.open_form_button)
    form = open_dialog(user.dock)
    (pond,) = form.pond_editors
    form.ok_button.click()
    assert form.isVisible()
    assert "Type or paste" in form.problem_label.text()

    paste(form.subcatchments_table, "name", "Lot\t1\t100\t10\tPond 1")
    paste(pond.storage_table, "elevation", "Elev\tArea\tInc.Store\n900\t43,560\t0\n905\t43,560\t217,800\n")
    paste(pond.outlets_table, "type", "Rating table")
    paste(pond.outlets_table, "flows", "904\t0\n905\t10\n")
    paste(pond.peaks_table, "peak_elevations_ft", "900.2\n900.9")
    paste(pond.pond_table, "name", MARKUP[:60])
    form.route()
    one, two = pond.peaks_table.rows()[:2]
    assert (one["level"], one["remark"], two["remark"]) == (
        "900.21",
        "",
        "declared differs",
    )  # 2.49 in of rain
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    form.reject()
    assert form.isVisible()
    user.press(form.ok_button)
    assert user.review.ponds.ponds[0].flood_ft == pytest.approx(900 + 7.53 / 12, abs=0.006)
    assert not user.session.has_unreviewed_changes

    user.session.open_folder(user.session.saved.folder)
    user.wait()
    user.press(bar.open_form_button)
    form = open_dialog(user.dock)
    assert form.pond_editors[0].outlets_table.rows()[0]["flows"] == "904 0; 905 10"
    assert form.routing_result.table == user.review.facts.pond_model
    form.reject()
    user.press(bar.remove_button)
    user.run()
    assert user.review.ponds is None
