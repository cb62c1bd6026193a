"""The facts of the application, drawn from FACT_SPECS."""

from functools import partial
from typing import Any
from urllib.parse import quote

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QLayout, QLineEdit, QToolButton, QWidget

from ...core.dock.draft_facts import USE_LABELS, DraftFacts, exemption_clause, fact_sections
from ...core.dock.questions import facts_to_show
from ...core.model.facts import EXEMPTION_LABELS, FACT_SPECS, FactKind, FactSpec
from ...core.model.ponds import POND_MODEL
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, WrappingCheckBox, button, plain_tooltip
from ..widgets.html_view import theme_colors
from ..widgets.layouts import column, keep_room, row, widget_with

NOT_STATED = "Not stated"
_SOURCE_BUTTON_PX = 22
_CHOICES: dict[FactKind, dict[Any, str]] = {
    FactKind.USE: dict(USE_LABELS),
    FactKind.YES_NO: {True: "Yes", False: "No"},
}


class FactsForm(QWidget):
    link_clicked = pyqtSignal(str, str)
    all_shown = pyqtSignal(bool)

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.editors: dict[str, QWidget] = {}
        self.exemption_boxes: dict[str, WrappingCheckBox] = {}
        self._errors: dict[str, str] = {}
        self.source_buttons: dict[str, QToolButton] = {}  # to the document, or back to the applicant's value
        self._rows: dict[str, QWidget] = {}
        self._headings: dict[Label, list[str]] = {}
        self._shown: set[str] = set()  # it only grows, so that no row goes from under the pointer
        self.all_button = button("Show all the facts", partial(self.reveal, None))
        layout = column()
        for title, keys in fact_sections().items():
            heading = Label(title, bold=True)
            heading.setContentsMargins(0, 10, 0, 0)
            layout.addWidget(heading)
            self._headings[heading] = keys
            for key in keys:
                self.source_buttons[key] = source = button("", partial(self._go_to_source, key))
                source.setAutoRaise(True)
                source.setFixedSize(_SOURCE_BUTTON_PX, _SOURCE_BUTTON_PX)
                self._rows[key] = widget_with(row(self._build_fact(FACT_SPECS[key]), keep_room(source)))
                layout.addWidget(self._rows[key])
        layout.addWidget(self.all_button)
        self.setLayout(layout)
        session.plan_opened.connect(self._reset)
        session.draft_changed.connect(self._refresh)

    def first_unreadable_fact(self) -> str | None:
        """Commit what is still being typed, and return the key of the first fact that cannot be read."""
        for key, editor in self.editors.items():
            if isinstance(editor, QLineEdit):
                self._commit_typing(key)
        return next(iter(self._errors), None)

    def reveal(self, key: str | None) -> None:
        """Show a fact that is out of the way, or with any other key all of them."""
        self._shown |= {key} if key in FACT_SPECS else {*FACT_SPECS}
        self._refresh()

    def _build_fact(self, spec: FactSpec) -> QLayout:
        key = spec.key
        if spec.kind is FactKind.EXEMPTIONS:
            for exemption, text in EXEMPTION_LABELS.items():
                box = WrappingCheckBox(f"{text}, {exemption_clause(exemption)}")
                self.exemption_boxes[exemption.value] = box
                self.editors.setdefault(key, box)
                box.clicked.connect(self._on_exemption_clicked)
            return column(*self.exemption_boxes.values())
        if spec.kind is FactKind.CLAIM:
            self.editors[key] = editor = WrappingCheckBox(spec.label)
            editor.clicked.connect(partial(self._set_fact, key))
            return row(editor)
        if spec.kind in _CHOICES:
            editor = ComboBox(min_chars=8)
            editor.on_chosen(partial(self._set_fact, key))
        else:
            editor = QLineEdit(placeholderText=NOT_STATED, acceptDrops=False)
            editor.editingFinished.connect(partial(self._commit_typing, key))
        self.editors[key], label = editor, Label(f"{spec.label}, {spec.unit}" if spec.unit else spec.label)
        editor.setAccessibleName(label.text())
        layout = row(label, editor)
        for index, half in enumerate((label, editor)):
            half.setMinimumWidth(1)
            layout.setStretch(index, 1)
        return layout

    def _go_to_source(self, key: str) -> None:
        if self._session.draft and key in self._session.draft.facts.reviewer:
            self._set_fact(key, None)
        else:
            document = self._session.inspection.application.packet.document_stating(key)
            self.link_clicked.emit("document", quote(document))

    def _commit_typing(self, key: str) -> None:
        line = self.editors[key]
        if line.isModified():
            line.setModified(False)
            self._set_fact(key, line.text())

    def _on_exemption_clicked(self) -> None:
        self._set_fact("exemptions", [name for name, box in self.exemption_boxes.items() if box.isChecked()])

    def _set_fact(self, key: str, value: object) -> None:
        if self._session.draft is None:
            return
        if self._errors.pop(key, None) == self._session.banner.message:
            self._session.banner.show_message("")
        try:
            self._session.update_draft(facts=self._session.draft.facts.with_typed_fact(key, value))
        except ValueError as error:
            self._errors[key] = f"{FACT_SPECS[key].label} is {error}. Correct it, or clear it."
            self._session.show_refusal(self._errors[key])
            self._refresh()

    def _reset(self) -> None:
        self._errors.clear()
        self._shown.clear()
        for editor in self.editors.values():
            if isinstance(editor, QLineEdit):
                editor.setModified(False)

    def _refresh(self) -> None:
        facts = self._session.draft.facts if self._session.draft else DraftFacts()
        packet, saved = self._session.inspection.application.packet, self._session.saved
        self._shown |= facts_to_show(packet, facts, saved.review if saved else None)
        for heading, keys in self._headings.items():
            heading.setVisible(not self._shown.isdisjoint(keys))
        self.all_button.setVisible(not self._shown.issuperset(FACT_SPECS))
        self.all_shown.emit(self.all_button.isHidden() or POND_MODEL in {*facts.applicant, *facts.reviewer})
        for key, editor in self.editors.items():
            kind, value = FACT_SPECS[key].kind, facts.value(key)
            if kind is FactKind.EXEMPTIONS:
                for name, box in self.exemption_boxes.items():
                    box.setChecked(name in value)
            elif kind is FactKind.CLAIM:
                editor.setChecked(value)
            elif kind in _CHOICES:
                # What the applicant has stated can be changed, but not unsaid.
                choices = ({} if key in facts.applicant else {None: NOT_STATED}) | _CHOICES[kind]
                editor.set_items({None if key is None else str(key): text for key, text in choices.items()})
                editor.setCurrentIndex(list(choices).index(value))
            elif key not in self._errors and not editor.isModified() and editor.text() != facts.text(key):
                editor.setText(facts.text(key))
                editor.setCursorPosition(0)
            self._rows[key].setVisible(key in self._shown)
            if isinstance(editor, QLineEdit):
                palette = self.palette()
                if key in self._errors:
                    palette.setColor(palette.ColorRole.Text, QColor(theme_colors(self).attention))
                editor.setPalette(palette)
            source, change = self.source_buttons[key], facts.describe_change(key)
            document = key not in facts.reviewer and packet.document_stating(key)
            source.setVisible(bool(change or document))
            source.setIcon(QgsApplication.getThemeIcon("mActionUndo.svg" if change else "mIconFile.svg"))
            tooltip = f"{change} Press to put that back." if change else f"Open {packet.source(key)}"
            source.setToolTip(plain_tooltip(tooltip))
            source.setAccessibleName(tooltip)
