"""Asking for a decision's result, reason and author."""

from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QInputDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from ..core.jobs.decide import possible_actions
from ..core.model.findings import Action, Finding, Status
from .preferences import remember, remembered
from .widgets import Combo, Label, column, form

ACTION_LABELS = {
    Action.CONFIRM: "Confirm\u2026",
    Action.OVERRIDE: "Override\u2026",
    Action.ANSWER: "Answer\u2026",
    Action.ANNOTATE: "Note\u2026",
    Action.WITHDRAW: "Withdraw\u2026",
}
_MEANINGS = {
    Action.CONFIRM: "Confirm the computed result",
    Action.OVERRIDE: "Override it",
    Action.ANSWER: "Answer it",
    Action.ANNOTATE: "Add a note, and leave the result",
    Action.WITHDRAW: "Withdraw the decision in force",
}


class DecisionDialog(QDialog):
    def __init__(self, parent: QWidget, finding: Finding, action: Action) -> None:
        super().__init__(parent)
        self.setWindowTitle("Decide on a finding")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.kind, self.status = Combo(), Combo()
        for possible in possible_actions(finding):
            self.kind.addItem(_MEANINGS[possible], possible.value)
        self.kind.choose(action.value)
        self.status.addItem("Choose\u2026", None)
        for status in finding.kind.choices:
            self.status.addItem(status.label, status.value)
        self.reason, self.name = QPlainTextEdit(), QLineEdit(remembered("name"))
        self.reason.setTabChangesFocus(True)
        self.reason.setPlaceholderText("It goes on the record, with your name and today's date.")
        self.private = QCheckBox("&Private: in no letter, report or exhibit")
        self._still_held = Label("The appeal record still holds a private note.")
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.save = buttons.button(kinds.Save)
        self._fields = form()
        labels = ("&Decision", "It &becomes", "&Reason", "Your &name")
        for label, field in zip(labels, (self.kind, self.status, self.reason, self.name), strict=True):
            self._fields.addRow(label, field)
        computed = "" if finding.judgement else f"Computed: {finding.computed_status.label.lower()}. "
        heading = Label(f"{finding.title}, {finding.clause}", bold=True)
        self.setLayout(
            column(
                heading,
                Label(computed + finding.message[:600]),
                self._fields,
                self.private,
                self._still_held,
                buttons,
                margin=12,
            )
        )
        self.layout().setSpacing(8)
        self.resize(460, 340)
        for signal in (self.kind.currentIndexChanged, self.status.currentIndexChanged, self.name.textChanged):
            signal.connect(self._check)
        self.reason.textChanged.connect(self._check)
        self._check()
        (self.status if self._takes_status() else self.reason).setFocus()

    @property
    def action(self) -> Action:
        return Action(self.kind.currentData())

    def entered(self) -> dict[str, Any]:
        """As `decide` takes them."""
        status = Status(self.status.currentData()) if self._takes_status() else None
        private = self.action is Action.ANNOTATE and self.private.isChecked()
        return {
            "name": self.name.text(),
            "reason": self.reason.toPlainText(),
            "status": status,
            "private": private,
        }

    def accept(self) -> None:
        remember("name", self.name.text().strip())
        super().accept()

    def _takes_status(self) -> bool:
        return self.action in (Action.OVERRIDE, Action.ANSWER)

    def _check(self) -> None:
        for widget in (self.status, self._fields.labelForField(self.status)):
            widget.setVisible(self._takes_status())
        for widget in (self.private, self._still_held):
            widget.setVisible(self.action is Action.ANNOTATE)
        has_status = self.status.currentData() or not self._takes_status()
        self.save.setEnabled(
            bool(has_status and self.reason.toPlainText().strip() and self.name.text().strip())
        )


def reviewers_name(parent: QWidget, ask_again: bool = False) -> str:
    """Asked for once. Empty if the reviewer declines."""
    if ask_again or not remembered("name"):
        question = "Your name goes on the record with each entry."
        name, is_given = QInputDialog.getText(parent, "Your name", question, text=remembered("name"))
        if is_given:
            remember("name", name.strip())
    return remembered("name")
