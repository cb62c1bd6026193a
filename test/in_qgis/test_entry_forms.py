"""What each entry's dialog asks for, refuses and hands on."""

from datetime import date
from decimal import Decimal

import pytest
from dock_driver import delete_pending, open_dialog
from qgis.PyQt.QtWidgets import QCheckBox, QFileDialog, QLabel, QToolButton, QWidget

from planreview.core.model.events import Event
from planreview.core.model.steps import NoticeMethod, Step
from planreview.plugin.dialogs.entry_forms import ask_event
from planreview.plugin.preferences import get_preference, set_preference


@pytest.fixture
def ask():
    """Opens an event's dialog, and gives it with the list that what it saves is added to."""
    parent, saved = QWidget(), []
    set_preference("name", "Plan reviewer")

    def ask(step, open_items=()):
        ask_event(parent, step, open_items, Decimal(320), (14, 30), lambda **values: saved.append(values))
        return open_dialog(parent), saved

    yield ask
    parent.deleteLater()
    delete_pending()


def texts(dialog):
    return [label.text() for label in dialog.findChildren(QLabel) if label.isVisible()]


@pytest.mark.parametrize(
    ("key", "typed", "message", "can_save"),
    [
        ("when", "", "Give the date.", False),
        ("when", "soon", "The date is not a clear date: write it as 2025-03-31.", False),
        ("when", "1/1/2099", "January 1, 2099 has not come yet. Check the date.", True),
        ("amount", "1" + "0" * 40, "The amount is too large.", False),
    ],
)
def test_a_line_that_is_amiss_is_named(ask, key, typed, message, can_save):
    dialog, _ = ask(Step.FEE_PAID)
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
    assert saved == [{"event": event, "files": (tmp_path / "mud.jpg",), "despite": False}]
    assert get_preference("name") == "Inspector"


def test_a_permit_with_open_items_lists_them_and_takes_its_conditions(ask):
    dialog, saved = ask(Step.ISSUED, ["The fee"])
    assert "Still open:\n\u2022 The fee" in texts(dialog)
    dialog.editors["conditions"].setPlainText("Sweep daily\nSeed by May")
    dialog.editors["despite"].click()
    assert not dialog.ok_button.isEnabled()
    dialog.editors["reason"].setPlainText("Paid at the counter")
    dialog.ok_button.click()
    ((event, despite),) = [(values["event"], values["despite"]) for values in saved]
    assert (event.conditions, event.inspect_every_days, despite) == (("Sweep daily", "Seed by May"), 14, True)
