"""The form for the office file, which the command line reads too."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsOptionsPageWidget
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QScrollArea, QWidget

from ...core.base.errors import InputError
from ...core.dock.office_form import (
    COUNTY_LAYERS,
    SECTIONS,
    SETTINGS,
    EditorKind,
    Setting,
    changed_settings,
    missing_file_error,
    path_for_office_file,
)
from ...core.office.comments import write_comments_template
from ...core.office.editing import Settings, read_settings, save_settings
from ...core.ordinance.official_text import write_official_template
from ...core.outputs.letter.template import write_letter_template
from ...processing.settings import office_file, set_office_file
from ...processing.worker import run_in_own_thread
from ..jobs import JobQueue
from ..preferences import profile_folder
from ..widgets.controls import (
    Banner,
    ComboBox,
    Label,
    button,
    column,
    form_layout,
    menu_button,
    open_externally,
    row,
    set_scroll_contents,
)
from .county_layers import CountyLayersPanel
from .files import pick_file, pick_folder, pick_new_file

_ABOUT = (
    "These settings are kept in the office file. Colleagues can share one on a network drive, and the "
    "command line reads it with --office."
)
_OFFICE_FILTER = "Office file (*.toml)"
_TEMPLATES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "official_text": ("official_text.csv", write_official_template),
    "comments": ("comments.toml", write_comments_template),
    "letter_template": ("letter_template.docx", write_letter_template),
}


class OptionsPage(QgsOptionsPageWidget):
    saved = pyqtSignal()

    def __init__(self, parent: QWidget | None, focus_key: str = "") -> None:
        super().__init__(parent)
        self.jobs, self.banner, self.scroll_area = JobQueue(self), Banner(), QScrollArea()
        self.fields: dict[str, QWidget] = {}
        self.county_layers_panel, self.office_file_edit = CountyLayersPanel(), QLineEdit()
        self.office_file_edit.setReadOnly(True)
        self.office_file_edit.setPlaceholderText(
            "None yet: one is made in your QGIS profile when you save a setting"
        )
        self._path: Path | None = None
        self._saved_settings: Settings | None = None  # None until the file has been read
        self._focus_key, self._has_saved = focus_key, False
        files = [("An existing one\u2026", self._pick_existing), ("A new one\u2026", self._pick_new)]
        chooser = row(Label("Office file"), self.office_file_edit, menu_button("Choose", files))
        layout = column(margin=2)
        for section in SECTIONS:
            box, fields = QgsCollapsibleGroupBoxBasic(section.title), form_layout()
            for setting in section.settings:
                self._add_setting(fields, setting)
            about = [Label(section.about)] if section.about else []
            layers = [self.county_layers_panel] if section.title == COUNTY_LAYERS else []
            box.setLayout(column(*about, *layers, fields, margin=8))
            box.setCollapsed(
                not section.starts_open and focus_key not in [setting.key for setting in section.settings]
            )
            layout.addWidget(box)
        layout.addStretch()
        set_scroll_contents(self.scroll_area, layout)
        self.setLayout(column(Label(_ABOUT), chooser, self.banner, self.scroll_area))
        reference = self.fields["reference"]
        reference.editingFinished.connect(lambda: self.county_layers_panel.use_reference(reference.text()))
        self.use_file(office_file())

    def use_file(self, path: Path | None) -> None:
        """Show the settings of that office file, or with None of the one in the profile."""
        self._path, self._saved_settings = path, None
        self.office_file_edit.setText(str(path or ""))
        self.scroll_area.setEnabled(False)
        target = self._file_to_save()
        self.jobs.start(
            "read",
            "",
            lambda _: read_settings(target),
            partial(self._show_settings, path),
            self.banner.show_error,
        )

    def isValid(self) -> bool:
        """Save, and say whether that worked.

        By `apply` the dialog is closing, and a refusal would lose what was typed.
        """
        try:
            self._save()
        except InputError as error:
            self.banner.show_error(error)
            return False
        return True

    def apply(self) -> None:
        if self.isValid() and (self._has_saved or self._path != office_file()):
            set_office_file(self._path)
            self.saved.emit()

    def _file_to_save(self) -> Path:
        return self._path or profile_folder() / "office.toml"

    def _save(self) -> None:
        if self._saved_settings is None:
            return
        edited = changed_settings(self._saved_settings, {key: self._field_text(key) for key in self.fields})
        target = self._file_to_save()
        layers = self.county_layers_panel.changes

        def write() -> Settings:
            if problem := missing_file_error(edited, target):
                raise InputError(problem)
            save_settings(target, edited | layers)
            return read_settings(target)

        if edited or layers or (self._path != office_file() and not self._saved_settings):
            self._has_saved = True
            self._show_settings(target, run_in_own_thread(write), is_new_target=True)

    def _show_settings(self, path: Path | None, settings: Settings, is_new_target: bool = False) -> None:
        if is_new_target:
            self._path = path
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
        if setting.editor_kind is EditorKind.CHOICE:
            field = ComboBox(
                labels={key: text[:1].upper() + text[1:] for key, text in setting.choices.items()}
            )
        elif setting.editor_kind is EditorKind.LINES:
            field = QPlainTextEdit()
            field.setTabChangesFocus(True)
            field.setFixedHeight(3 * field.fontMetrics().lineSpacing() + 12)
        else:
            field = QLineEdit()
            field.setPlaceholderText(setting.hint)
        field.setAccessibleName(setting.label)
        self.fields[setting.key], parts = field, [field]
        browse = [("A file\u2026", partial(self._browse, setting, pick_file))]
        if setting.editor_kind is EditorKind.FILE_OR_FOLDER:
            browse.append(("A folder\u2026", partial(self._browse, setting, pick_folder)))
        if setting.editor_kind is EditorKind.FOLDER:
            browse = [("", partial(self._browse, setting, pick_folder))]
        if setting.key in _TEMPLATES:
            browse.append(("Save a template to fill in\u2026", partial(self._write_template, setting.key)))
        if setting.editor_kind in (EditorKind.FILE, EditorKind.FILE_OR_FOLDER, EditorKind.FOLDER):
            parts.append(
                menu_button("Choose", browse) if browse[1:] else button("Choose\u2026", browse[0][1])
            )
        label = Label(setting.label)
        label.setMinimumWidth(min(len(setting.label) + 2, 54) * label.fontMetrics().averageCharWidth())
        fields.addRow(label, row(*parts))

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

    def _browse(self, setting: Setting, pick: Callable[[QWidget, str], Path | None]) -> None:
        if picked := pick(self, setting.label):
            self._set_field_text(setting.key, path_for_office_file(picked, self._file_to_save()))
            if setting.key == "reference":
                self.county_layers_panel.use_reference(self._field_text("reference"))

    def _write_template(self, key: str) -> None:
        name, write = _TEMPLATES[key]
        if not (path := pick_new_file(self, "Save the template", self._file_to_save().with_name(name))):
            return

        def on_done(_: None) -> None:
            self.banner.show_message(
                f"Saved {path.name}. Edit it, then choose it as the {SETTINGS[key].label.lower()}."
            )
            open_externally(path)

        self.jobs.start("template", "", lambda _: write(path), on_done, self.banner.show_error)

    def _pick_existing(self) -> None:
        if path := pick_file(self, "The office file", _OFFICE_FILTER):
            self.use_file(path)

    def _pick_new(self) -> None:
        if path := pick_new_file(self, "A new office file", Path("office.toml"), _OFFICE_FILTER):
            self.use_file(path)
