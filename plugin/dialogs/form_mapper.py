"""Saying, once for the whole office, which fact each field of a fillable form states."""

from collections import defaultdict
from textwrap import shorten

from qgis.PyQt.QtWidgets import QWidget

from ...core.base.parsing import snake_case
from ...core.intake.documents.forms import find_form
from ...core.model.facts import FACT_SPECS
from ...core.model.packet import Document
from ...core.office.editing import save_form
from ...core.office.settings import load_office
from ...processing.settings import office_file, set_office_file
from ..preferences import profile_folder
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, OkCancelDialog, line_edit
from ..widgets.layouts import ScrollArea, form_layout, row

_ABOUT = "Choose the fact that each field states. The office's settings keep this for every form like it."


class FormMapper(OkCancelDialog):
    def __init__(self, parent: QWidget, session: ReviewSession, document: Document) -> None:
        super().__init__(parent, "Match a form's fields", "Save")
        self._session, self._file = session, office_file() or profile_folder() / "office.toml"
        forms = load_office(office_file()).forms
        known = find_form(document.fields, tuple(forms.values()))
        self._taken = set() if known else set(forms)
        mapped = {name: key for key, names in known.facts.items() for name in names} if known else {}
        self.title_edit = line_edit("The form's name", "Such as Stormwater application")
        self.title_edit.setText(known.title if known else "")
        self.title_edit.setReadOnly(known is not None)
        facts = {"": "Not used"} | {key: spec.label for key, spec in FACT_SPECS.items()}
        self.combos = {name: ComboBox(name, facts, min_chars=24) for name in document.fields}
        fields, self._message = form_layout(), Label()
        for name, combo in sorted(self.combos.items(), key=lambda item: not document.fields[item[0]]):
            combo.select_data(mapped.get(name, ""))
            combo.currentIndexChanged.connect(self._validate)
            answer = Label(shorten(document.fields[name], 80) or "(blank)", bold=True)
            fields.addRow(Label(name), row(answer, combo, stretch=answer))
        title = row(Label("The form's name"), self.title_edit)
        self.lay_out(Label(_ABOUT), title, ScrollArea(fields), self._message)
        self.title_edit.textChanged.connect(self._validate)
        self._validate()
        self.resize(680, 520)

    def _validate(self) -> None:
        is_mapped = any(combo.currentData() for combo in self.combos.values())
        name = snake_case(self.title_edit.text())
        self._message.show_text("Another form has that name. Choose another." if name in self._taken else "")
        self.ok_button.setEnabled(is_mapped and name not in ("", *self._taken))

    def accept(self) -> None:
        fields_by_fact = defaultdict(list)
        for name, combo in self.combos.items():
            if key := combo.currentData():
                fields_by_fact[key].append(name)
        with self._session.showing_refusal():
            save_form(self._file, self.title_edit.text().strip(), fields_by_fact)
            set_office_file(self._file)
            self._session.on_office_saved()
            super().accept()
