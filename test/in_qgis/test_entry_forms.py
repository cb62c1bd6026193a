"""What each event's dialog asks for, refuses and hands on."""

from datetime import date

import pytest
from dock_driver import delete_pending, open_dialog
from dock_plans import write_plan
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLabel, QLineEdit, QToolButton, QWidget

import planreview
from planreview.core.dock.case_view import load_case_view
from planreview.core.jobs.events import record_event
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Event, Observation
from planreview.core.model.steps import ENTERED_STEPS, NoticeMethod, Purpose, Step
from planreview.plugin.dialogs.event_form import ask_event
from planreview.plugin.preferences import get_preference, set_preference


@pytest.fixture
def ask(tmp_path):
    """Records some events, opens a step's dialog, and gives it with the list that it saves to."""
    parent, saved, folder = QWidget(), [], tmp_path / "review"
    set_preference("name", "Plan reviewer")
    planreview.review(write_plan(tmp_path / "plan"), folder)

    def ask(step, *before):
        for kind, day, more in before:
            event = Event(Step(kind), date(2026, 5, day), "R", reason=f"Of May {day}.", **more)
            record_event(folder, event, despite_open_items=True)
        view = load_case_view(folder, open_review(folder), None)
        ask_event(parent, step, view, lambda **values: saved.append(values))
        return open_dialog(parent), saved

    yield ask
    parent.deleteLater()
    delete_pending()


def texts(dialog):
    return "\n".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())


def test_every_step_has_a_dialog_with_the_fields_that_it_declares(ask):
    ask(Step.CLOSED, ("stop_work", 4, {}))[0].reject()
    for step in ENTERED_STEPS:
        dialog, _ = ask(step)
        assert dialog.editors.keys() - {"when", "despite", "reason", "files", "name"} == set(step.spec.takes)
        dialog.reject()


def test_a_line_that_is_amiss_is_named(ask):
    dialog, _ = ask(Step.FEE_PAID)
    next_year = date.today().year + 1
    for key, typed, message, can_save in [
        ("when", "", "Give the date.", False),
        ("when", "soon", "The date is not a clear date: write it as 2025-03-31.", False),
        ("when", "1/1/2099", "The date is in the year 2099. Check it.", False),
        ("when", f"1/2/{next_year}", f"January 2, {next_year} has not come yet. Check the date.", True),
        ("amount", "1" + "0" * 40, "The amount is too large.", False),
    ]:
        dialog.editors[key].setText(typed)
        assert (message in texts(dialog), dialog.ok_button.isEnabled()) == (True, can_save)


def test_a_stop_work_order_needs_its_reason_and_a_means_of_notice(ask, monkeypatch, tmp_path):
    dialog, saved = ask(Step.STOP_WORK)
    assert not dialog.ok_button.isEnabled()
    dialog.editors["reason"].setPlainText("Mud on the road")
    posted, _, mailed, *_ = dialog.editors["means"].findChildren(QCheckBox)
    posted.click()
    assert not dialog.ok_button.isEnabled()
    mailed.click()
    for key, text in {"when": "4/1/2026", "at": "2:30 pm", "name": "Inspector"}.items():
        dialog.editors[key].setText(text)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "mud.jpg")], ""))
    dialog.editors["files"].findChild(QToolButton).click()
    dialog.ok_button.click()
    details = {"reason": "Mud on the road", "means": (NoticeMethod.CERTIFIED_MAIL,), "at": "14:30"}
    event = Event(Step.STOP_WORK, date(2026, 4, 1), "Inspector", **details)
    assert saved == [{"event": event, "files": (tmp_path / "mud.jpg",), "despite_open_items": False}]
    assert get_preference("name") == "Inspector"


def test_a_permit_with_open_items_lists_them_and_takes_its_conditions(ask):
    dialog, saved = ask(Step.ISSUED)
    assert "is not yet paid" in texts(dialog)
    dialog.editors["conditions"].setPlainText("Sweep daily\nSeed by May")
    dialog.editors["inspect_every_days"].setValue(14)
    dialog.editors["despite"].click()
    assert not dialog.ok_button.isEnabled()
    dialog.editors["reason"].setPlainText("Paid at the counter")
    dialog.ok_button.click()
    ((event, despite),) = [(values["event"], values["despite_open_items"]) for values in saved]
    assert (event.conditions, event.inspect_every_days, despite) == (("Sweep daily", "Seed by May"), 14, True)


def test_a_correction_must_say_which_order_and_cannot_come_before_it(ask):
    dialog, saved = ask(Step.CORRECTED, ("stop_work", 4, {}), ("stop_work", 20, {}))
    assert not dialog.ok_button.isEnabled()
    dialog.editors["order"].setCurrentIndex(2)
    dialog.editors["when"].setText("5/19/2026")
    assert ("No stop work order of May 20" in texts(dialog), dialog.ok_button.isEnabled()) == (True, False)
    dialog.editors["when"].setText("5/21/2026")
    dialog.ok_button.click()
    assert saved[0]["event"].order == "2026-05-20"


def test_an_inspection_marks_each_practice_and_condition(ask):
    issue = ("issued", 1, {"conditions": ("Sweep daily",)})
    dialog, saved = ask(Step.INSPECTED, issue, ("stabilized_notice", 9, {}))
    *_, verdict, _ = dialog.editors["observations"].findChildren(QComboBox)
    *_, note, _, _ = dialog.editors["observations"].findChildren(QLineEdit)
    note.setText("Mud at the gate")
    assert not dialog.ok_button.isEnabled()
    for choice, is_problem in ((2, True), (1, False), (2, True)):
        verdict.setCurrentIndex(choice)
        assert dialog.editors["found_problems"].isChecked() == is_problem
    dialog.editors["correct_by"].setText(f"{date.today()}")
    dialog.ok_button.click()
    event = saved[0]["event"]
    assert event.observations == (Observation("Sweep daily", False, "Mud at the gate"),)
    assert (event.purposes, event.correct_by) == ((Purpose.STABILIZATION,), date.today())


def test_an_appeal_is_against_the_latest_decision_unless_another_is_chosen(ask):
    dialog, _ = ask(Step.APPEALED, ("issued", 1, {}), ("stop_work", 4, {}), ("stop_work", 20, {}))
    assert (dialog.editors["order"].value(), dialog.editors["order"].count()) == ("2026-05-20", 2)
    assert dialog.editors["order"].currentText().startswith("The stop work order of May 20, 2026")
    dialog.reject()
