"""The reviewer's own voice in the dock, and a house lot in one click."""

from dock_driver import open_dialog
from dock_plans import X, Y, square, write_plan
from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest

from planreview.core.model.comments import CommentState
from planreview.core.model.findings import Action

DISTURBED = "erosion_disturbed_area"


def test_a_comment_is_picked_pinned_edited_and_resolved(user, tmp_path, project):
    user.run(write_plan(tmp_path / "plan"))
    tab, canvas = user.dock.findings_tab, user.session.map.canvas
    tab.comment_button.click()
    dialog = open_dialog(user.dock)
    assert not dialog.ok_button.isEnabled()
    dialog.editors["library"].activated.emit(dialog.editors["library"].findText("Tracking pad"))
    dialog.editors["pin"].tool.buttons["Point"].click()
    pixel = canvas.getCoordinateTransform().transform(QgsPointXY(X + 250, Y + 250))
    QTest.mouseClick(
        canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(round(pixel.x()), round(pixel.y()))
    )
    user.press(dialog.ok_button)
    (comment,) = user.review.comments
    assert "In the northeast part".lower() in user.read(comment.key).lower()
    assert project.mapLayersByName("Reviewer's comments")[0].featureCount() == 1

    tab.edit_button.click()
    dialog = open_dialog(user.dock)
    dialog.editors["clause"].setText("14.99")
    assert not dialog.ok_button.isEnabled()
    dialog.editors["clause"].setText("14.11(3)")
    user.press(dialog.ok_button)
    user.press(tab.state_buttons[CommentState.RESOLVED])
    assert [(one.clause, one.state, one.pin) for one in user.review.comments] == [
        ("14.11(3)", "resolved", comment.pin)
    ]


def test_a_private_note_is_shown_in_the_dock_alone_and_can_be_withdrawn(user, tmp_path):
    user.run(write_plan(tmp_path / "plan"))
    user.read(DISTURBED)
    user.dock.findings_tab.action_buttons[Action.ANNOTATE].click()
    dialog = open_dialog(user.dock)
    dialog.editors["reason"].setPlainText("Ask counsel.")
    dialog.editors["private"].setChecked(True)
    user.press(dialog.ok_button)
    assert "The appeal record still holds it" in user.read(DISTURBED)
    assert "Ask counsel" not in (user.session.saved.folder / "report.html").read_text("utf-8")
    user.follow(user.dock.findings_tab.page, "Withdraw")
    user.wait()
    assert "Ask counsel" not in user.read(DISTURBED)


def test_a_house_lot_is_settled_in_one_click(user, tmp_path):
    user.run(
        write_plan(
            tmp_path / "plan", site=square(120), disturbed=square(80, 20), impervious_proposed=square(40, 40)
        )
    )
    assert user.review.permits["erosion"] == "required"
    user.follow(user.dock.findings_tab.page, "This is a new house")
    user.wait()
    assert (*user.review.permits.values(), user.review.fee.text) == ("exempt", "not_triggered", "$0.00")
