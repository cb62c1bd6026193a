"""The form for the office file, which the command line reads too."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsOptionsPageWidget
from qgis.PyQt.QtCore import QFileInfo, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from ...core.base.errors import InputError
from ...core.dock import office_form
from ...core.dock.office_form import ADVANCED_SECTIONS, COUNTY_LAYERS, SECTIONS, SETTINGS, EditorKind, Setting
from ...core.office.comments import write_comments_template
from ...core.office.editing import Settings, read_settings, save_settings
from ...core.ordinance.official_text import write_official_template
from ...core.outputs.letter.template import write_letter_template
from ...processing.settings import office_file, set_office_file
from ...processing.worker import run_in_own_thread
from ..jobs import JobQueue
from ..preferences import profile_folder
from ..widgets.controls import Banner, ComboBox, Label, open_externally
from ..widgets.layouts import ScrollArea, column, form_layout, row
from .county_layers import CountyLayersPanel
from .entry import TextEditor
from .files import PathEdit, Picker, pick_file, pick_folder, pick_new_file

_ABOUT = "These settings are kept in the office file. Colleagues can share one on a network drive."
_OFFICE_FILTER = "Office file (*.toml)"
_NO_FILE_HINT = "None yet: one is made in your QGIS profile when you save a setting"
_PICKERS: dict[EditorKind, dict[str, Picker]] = {
    EditorKind.FILE: {"A file…": pick_file},
    EditorKind.FOLDER: {"A folder…": pick_folder},
    EditorKind.FILE_OR_FOLDER: {"A file…": pick_file, "A folder…": pick_folder},
}
_TEMPLATES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "official_text": ("official_text.csv", write_official_template),
    "comments": ("comments.toml", write_comments_template),
    "letter_template": ("letter_template.docx", write_letter_template),
}


class OptionsPage(QgsOptionsPageWidget):
    saved = pyqtSignal()

    def __init__(self, parent: QWidget | None, focus_key: str = "") -> None:
        super().__init__(parent)
        self.banner = Banner()
        self.jobs = JobQueue(self, self.banner.show_error)
        self.fields: dict[str, QWidget] = {}
        self.county_layers_panel = CountyLayersPanel()
        existing = {"An existing one…": partial(pick_file, file_filter=_OFFICE_FILTER)}
        new = [("A new one…", self._pick_new)]
        self.office_file_edit = PathEdit("Office file", existing, _NO_FILE_HINT, new)
        self._path: Path | None = None
        self._saved_settings: Settings | None = None  # None until the file has been read
        self._focus_key, self._has_saved = focus_key, False
        chooser = row(Label("Office file"), self.office_file_edit.row)
        layout = column(margin=2)
        for section in SECTIONS + ADVANCED_SECTIONS:
            box, fields = QgsCollapsibleGroupBoxBasic(section.title), form_layout()
            for setting in section.settings:
                self._add_setting(fields, setting)
            about = [Label(section.about)] if section.about else []
            layers = [self.county_layers_panel] if section.title == COUNTY_LAYERS else []
            box.setLayout(column(*about, *layers, fields, margin=8))
            has_focus = any(setting.key == focus_key for setting in section.settings)
            box.setCollapsed(section in ADVANCED_SECTIONS and not has_focus)
            layout.addWidget(box)
        layout.addStretch()
        self.scroll_area = ScrollArea(layout)
        self.setLayout(column(Label(_ABOUT), chooser, self.scroll_area, self.banner))
        self.office_file_edit.editingFinished.connect(self._use_typed_file)
        reference = self.fields["reference"]
        reference.editingFinished.connect(lambda: self.county_layers_panel.use_reference(reference.text()))
        self.use_file(office_file())

    def use_file(self, path: Path | None) -> None:
        """Show the settings of that office file, or with None of the one in the profile."""
        self._path, self._saved_settings = path, None
        self.office_file_edit.setText(str(path or ""))
        self.scroll_area.setEnabled(False)
        self.jobs.run(partial(read_settings, self._file_to_save()), partial(self._show_settings, path))

    def isValid(self) -> bool:
        """Save, and say whether that worked. By `apply` the dialog is closing, and would lose the typing."""
        try:
            if is_named := self._use_typed_file():
                self._save()
        except InputError as error:
            self.banner.show_error(error)
            return False
        return is_named

    def apply(self) -> None:
        if self.isValid() and (self._has_saved or self._path != office_file()):
            set_office_file(self._path)
            self.saved.emit()

    def _file_to_save(self) -> Path:
        return self._path or profile_folder() / "office.toml"

    def _save(self) -> None:
        if self._saved_settings is None:
            return
        texts = {key: self._field_text(key) for key in self.fields}
        edited = office_form.changed_settings(self._saved_settings, texts)
        target, layers = self._file_to_save(), self.county_layers_panel.changes

        def write() -> Settings:
            if problem := office_form.missing_file_error(edited, target):
                raise InputError(problem)
            save_settings(target, edited | layers)
            return read_settings(target)

        if edited or layers or (self._path != office_file() and not self._saved_settings):
            self._has_saved = True
            settings = run_in_own_thread(write)
            self._path = target
            self.office_file_edit.setText(str(target))
            self._show_settings(target, settings)

    def _show_settings(self, path: Path | None, settings: Settings) -> None:
        if path != self._path:
            return
        self._saved_settings = settings
        for key in self.fields:
            self._set_field_text(key, SETTINGS[key].text(settings.get(key)))
        self.county_layers_panel.show_settings(settings, self._file_to_save())
        self.scroll_area.setEnabled(True)
        self.banner.show_message("")
        if self._focus_key in self.fields | self.county_layers_panel.choose_buttons:
            QTimer.singleShot(0, self._focus_requested_setting)

    def _focus_requested_setting(self) -> None:
        field, self._focus_key = (self.fields | self.county_layers_panel.choose_buttons)[self._focus_key], ""
        self.scroll_area.ensureWidgetVisible(field)
        field.setFocus()

    def _add_setting(self, fields: QFormLayout, setting: Setting) -> None:
        kind, choices = setting.editor_kind, setting.choices
        if kind is EditorKind.CHOICE:
            field = ComboBox(labels={key: text[:1].upper() + text[1:] for key, text in choices.items()})
        elif kind is EditorKind.LINES:
            field = TextEditor(setting.hint)
        elif kind in _PICKERS:
            template = ("Save a template to fill in…", partial(self._write_template, setting.key))
            more = [template] if setting.key in _TEMPLATES else []
            field = PathEdit(setting.label, _PICKERS[kind], setting.hint, more)
            field.editingFinished.connect(partial(self._tidy_path, field))
        else:
            field = QLineEdit(placeholderText=setting.hint)
        field.setAccessibleName(setting.label)
        self.fields[setting.key] = field
        label = Label(setting.label)
        label.setMinimumWidth(min(len(setting.label) + 2, 54) * label.fontMetrics().averageCharWidth())
        fields.addRow(label, field.row if kind in _PICKERS else field)

    def _field_text(self, key: str) -> str:
        field = self.fields[key]
        if isinstance(field, ComboBox):
            return str(field.currentData())
        return str(field.toPlainText() if isinstance(field, QPlainTextEdit) else field.text())

    def _set_field_text(self, key: str, text: str) -> None:
        field = self.fields[key]
        if isinstance(field, ComboBox):
            if field.findData(text) < 0:  # a fault in the file is shown, not silently replaced
                field.addItem(f"{text} (not a choice)", text)
            field.select_data(text)
        elif isinstance(field, QPlainTextEdit):
            field.setPlainText(text)
        else:
            field.setText(text)

    def _tidy_path(self, field: PathEdit) -> None:
        if (path := field.path()) and path.is_absolute():
            field.setText(office_form.path_for_office_file(path, self._file_to_save()))

    def _write_template(self, key: str) -> None:
        name, write = _TEMPLATES[key]
        if not (path := pick_new_file(self, "Save the template", self._file_to_save().with_name(name))):
            return

        def on_done(_: None) -> None:
            label = SETTINGS[key].label.lower()
            self.banner.show_message(f"Saved {path.name}. Edit it, then choose it as the {label}.")
            open_externally(path)

        self.jobs.run(partial(write, path), on_done)

    def _use_typed_file(self) -> bool:
        """Turn to the office file that the box names, and say whether there is one."""
        if (path := self.office_file_edit.path()) != self._path:
            if path and not QFileInfo(str(path)).isFile():
                self.banner.show_error(f"There is no office file at {path}. Correct it, or choose a new one.")
                return False
            self.use_file(path)
        return True

    def _pick_new(self) -> None:
        if path := pick_new_file(self, "A new office file", Path("office.toml"), _OFFICE_FILTER):
            self.use_file(path)
