"""The facts of the application, drawn from FACT_SPECS."""

from functools import partial
from typing import Any

from qgis.PyQt.QtWidgets import QFormLayout, QLineEdit, QWidget

from ..core.dock.fact_sheet import EXEMPTION_LABELS, USE_LABELS, FactSheet, exemption_clause, fact_sections
from ..core.model.facts import FACT_SPECS, FactSpec, Kind
from .desk import Desk
from .page import colours_for
from .widgets import Check, Combo, Label, form

NOT_STATED = "Not stated"
_LABEL_LETTERS = 20
_CHOICES: dict[Kind, dict[Any, str]] = {Kind.USE: dict(USE_LABELS), Kind.YES_NO: {True: "Yes", False: "No"}}


class FactsForm(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.editors: dict[str, QWidget] = {}
        self.exemptions: dict[str, Check] = {}
        self.remarks: dict[str, Label] = {}
        self._unreadable: dict[str, str] = {}
        layout = form()
        for title, keys in fact_sections().items():
            heading = Label(title, bold=True)
            heading.setContentsMargins(0, 10, 0, 0)
            layout.addRow(heading)
            for key in keys:
                self._add(layout, FACT_SPECS[key])
        self.setLayout(layout)
        desk.opened.connect(self._start_afresh)
        desk.drafted.connect(self._show)

    def unreadable(self) -> str | None:
        """Take in what is still being typed, and name the first fact that cannot be read."""
        for key, editor in self.editors.items():
            if isinstance(editor, QLineEdit):
                self._typed(key)
        return next(iter(self._unreadable), None)

    def _add(self, layout: QFormLayout, spec: FactSpec) -> None:
        key = spec.key
        if spec.kind is Kind.EXEMPTIONS:
            for exemption, words in EXEMPTION_LABELS.items():
                self.exemptions[exemption.value] = box = Check(f"{words}, {exemption_clause(exemption)}")
                box.clicked.connect(self._exemptions_ticked)
                layout.addRow(box)
            editor = next(iter(self.exemptions.values()))
        elif spec.kind is Kind.CLAIM:
            editor = Check(spec.label)
            editor.clicked.connect(partial(self._enter, key))
            layout.addRow(editor)
        else:
            editor = self._combo(key) if spec.kind in _CHOICES else self._line(spec)
            label = Label(f"{spec.label}, {spec.unit}" if spec.unit else spec.label)
            label.setMinimumWidth(_LABEL_LETTERS * label.fontMetrics().averageCharWidth())
            editor.setAccessibleName(label.text())
            layout.addRow(label, editor)
        self.editors[key], self.remarks[key] = editor, Label()
        layout.addRow(self.remarks[key])

    def _combo(self, key: str) -> Combo:
        combo = Combo(min_chars=8)
        combo.activated.connect(lambda: self._enter(key, combo.currentData()))
        return combo

    def _line(self, spec: FactSpec) -> QLineEdit:
        line = QLineEdit()
        line.setPlaceholderText(NOT_STATED)
        line.setAcceptDrops(False)
        line.editingFinished.connect(partial(self._typed, spec.key))
        return line

    def _typed(self, key: str) -> None:
        line = self.editors[key]
        if line.isModified():
            line.setModified(False)
            self._enter(key, line.text())

    def _exemptions_ticked(self) -> None:
        self._enter("exemptions", [name for name, box in self.exemptions.items() if box.isChecked()])

    def _enter(self, key: str, typed: Any) -> None:
        if self._desk.draft is None:
            return
        self._unreadable.pop(key, None)
        try:
            self._desk.amend(facts=self._desk.draft.facts.entered(key, typed))
        except ValueError as fault:
            self._unreadable[key] = f"That is {fault}. Correct it, or clear it."
            self._show()

    def _start_afresh(self) -> None:
        self._unreadable.clear()
        for editor in self.editors.values():
            if isinstance(editor, QLineEdit):
                editor.setModified(False)

    def _show(self) -> None:
        sheet = self._desk.draft.facts if self._desk.draft else FactSheet()
        colours = colours_for(self)
        for key, editor in self.editors.items():
            kind, value = FACT_SPECS[key].kind, sheet.value(key)
            if kind is Kind.EXEMPTIONS:
                for name, box in self.exemptions.items():
                    box.setChecked(name in value)
            elif kind is Kind.CLAIM:
                editor.setChecked(value)
            elif kind in _CHOICES:
                # What the applicant has stated can be changed, but not unsaid.
                choices = ({} if key in sheet.applicant else {None: NOT_STATED}) | _CHOICES[kind]
                editor.set_items({None if one is None else str(one): label for one, label in choices.items()})
                editor.setCurrentIndex(list(choices).index(value))
            elif key not in self._unreadable and not editor.isModified() and editor.text() != sheet.text(key):
                editor.setText(sheet.text(key))
                editor.setCursorPosition(0)
            remark = self.remarks[key]
            remark.say(self._unreadable.get(key) or sheet.remark(key))
            if remark.text():
                remark.set_color(colours.attention if key in self._unreadable else colours.link)
