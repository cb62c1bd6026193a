"""Asking for a variance's three findings and its extent."""

from datetime import date
from typing import Any

from qgis.PyQt.QtWidgets import QLineEdit, QWidget

from ..core.base.values import parse_date, parse_number
from ..core.base.wording import amount
from ..core.jobs.variance import figures_in
from ..core.model.findings import VARIANCE_FINDINGS, Finding, VarianceTerms
from ..core.rules.variance import has_a_limit
from .event_dialog import lines_box, read_line, typed_today
from .preferences import remember, remembered
from .widgets import Label, Question, form

_HINTS = {
    "hardship": "Why the standard would be an unnecessary hardship",
    "unique": "The physical conditions, unique to this property, that cause it",
    "no_harm": "Why it harms neither the public nor the chapter's purpose",
    "extent": "The standard as it is relaxed, no further than needed. Letters quote this.",
}


class VarianceDialog(Question):
    def __init__(self, parent: QWidget, finding: Finding) -> None:
        super().__init__(parent, "Grant a variance", "Save")
        self._finding = finding
        self.boxes = {key: lines_box(hint) for key, hint in _HINTS.items()}
        self.limit, self.when, self.name = (
            QLineEdit(),
            QLineEdit(typed_today()),
            QLineEdit(remembered("name")),
        )
        self.limit.setPlaceholderText("Each round is held to it")
        fields = form()
        for key, label in (VARIANCE_FINDINGS | {"extent": "Extent"}).items():
            fields.addRow(label, self.boxes[key])
        if has_a_limit(finding):
            fields.addRow(f"New &limit, {finding.unit}", self.limit)
        fields.addRow("Granted &on", self.when)
        fields.addRow("Granted &by", self.name)
        self.fault = Label()
        heading = Label(f"{finding.title}, {finding.clause}", bold=True)
        self.lay_out(
            heading, Label("14.17(1) needs all three findings, which are the director's."), fields, self.fault
        )
        self.resize(520, self.sizeHint().height())
        self.boxes["extent"].textChanged.connect(self._suggest_limit)
        for field in (*self.boxes.values(), self.limit, self.when, self.name):
            field.textChanged.connect(self._check)
        self._check()

    def entered(self) -> dict[str, Any]:
        """As `grant_variance` takes them. Raises ValueError."""
        said = {key: box.toPlainText() for key, box in self.boxes.items()}
        terms = VarianceTerms(**said, limit=read_line(self.limit, "The limit", parse_number))
        when: date | None = read_line(self.when, "The date", parse_date)
        return {"terms": terms, "name": self.name.text(), "granted_on": when}

    def accept(self) -> None:
        if not remembered("name"):  # the director's is not the reviewer's
            remember("name", self.name.text().strip())
        super().accept()

    def _suggest_limit(self) -> None:
        if not self.limit.isModified():
            figures = figures_in(self.boxes["extent"].toPlainText(), self._finding)
            self.limit.setText(amount(figures[0]) if len(figures) == 1 else "")

    def _check(self) -> None:
        try:
            self.entered()
            self.fault.say("")
        except ValueError as fault:
            self.fault.say(str(fault))
        is_whole = all(box.toPlainText().strip() for box in self.boxes.values()) and self.name.text().strip()
        self.ok.setEnabled(bool(is_whole) and not self.fault.text())
