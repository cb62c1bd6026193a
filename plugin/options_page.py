"""The form for the office file, which the command line reads too."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsOptionsPageWidget
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QScrollArea, QWidget

from ..core.base.errors import InputError
from ..core.dock.office_form import (
    COUNTY_LAYERS,
    SECTIONS,
    SETTINGS,
    Entry,
    Setting,
    as_written,
    changes,
    missing_file,
)
from ..core.office.comments import write_comments_template
from ..core.office.editing import Settings, read_settings, save_settings
from ..core.ordinance.catalogue import write_official_template
from ..core.outputs.letters.template import write_template
from ..processing.settings import office_file, set_office_file
from ..processing.worker import in_own_thread
from .county_layers import CountyLayers
from .jobs import Jobs
from .pickers import pick_file, pick_folder, pick_new_file
from .preferences import profile_folder
from .widgets import Banner, Combo, Label, button, column, form, menu_button, open_outside, row, scrolling

_ABOUT = (
    "These settings are kept in the office file. Colleagues can share one on a network drive, and the "
    "command line reads it with --office."
)
_TOML = "Office file (*.toml)"
_TEMPLATES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "official_text": ("official_text.csv", write_official_template),
    "comments": ("comments.toml", write_comments_template),
    "letter_template": ("letter_template.docx", write_template),
}


class OptionsPage(QgsOptionsPageWidget):
    saved = pyqtSignal()

    def __init__(self, parent: QWidget | None, wanted: str = "") -> None:
        super().__init__(parent)
        self.jobs, self.banner, self.area = Jobs(self), Banner(), QScrollArea()
        self.fields: dict[str, QWidget] = {}
        self.layers, self.file = CountyLayers(), QLineEdit()
        self.file.setReadOnly(True)
        self.file.setPlaceholderText("None yet: one is made in your QGIS profile when you save a setting")
        self._path: Path | None = None
        self._written: Settings | None = None  # None until the file has been read
        self._wanted, self._has_saved = wanted, False
        files = [("An existing one\u2026", self._pick_existing), ("A new one\u2026", self._pick_new)]
        chooser = row(Label("Office file"), self.file, menu_button("Choose", files))
        layout = column(margin=2)
        for section in SECTIONS:
            box, fields = QgsCollapsibleGroupBoxBasic(section.title), form()
            for setting in section.settings:
                self._add(fields, setting)
            about = [Label(section.about)] if section.about else []
            box.setLayout(column(*about, *[self.layers] * (section.title == COUNTY_LAYERS), fields, margin=8))
            box.setCollapsed(not section.starts_open and wanted not in [one.key for one in section.settings])
            layout.addWidget(box)
        layout.addStretch()
        scrolling(self.area, layout)
        self.setLayout(column(Label(_ABOUT), chooser, self.banner, self.area))
        reference = self.fields["reference"]
        reference.editingFinished.connect(lambda: self.layers.use_reference(reference.text()))
        self.use_file(office_file())

    def use_file(self, path: Path | None) -> None:
        self._path, self._written = path, None
        self.file.setText(str(path or ""))
        self.area.setEnabled(False)
        target = self._target()
        self.jobs.start(
            "read", "", lambda _: read_settings(target), partial(self._show, path), self.banner.show_error
        )

    def isValid(self) -> bool:
        """Saves already, since by `apply` the dialog is closing and a refusal would lose what was typed."""
        try:
            self._save()
        except InputError as refusal:
            self.banner.show_error(refusal)
            return False
        return True

    def apply(self) -> None:
        if self.isValid() and (self._has_saved or self._path != office_file()):
            set_office_file(self._path)
            self.saved.emit()

    def _target(self) -> Path:
        return self._path or profile_folder() / "office.toml"

    def _save(self) -> None:
        if self._written is None:
            return
        edited, target = changes(self._written, {key: self._text(key) for key in self.fields}), self._target()
        layers = self.layers.changes

        def write() -> Settings:
            if problem := missing_file(edited, target):
                raise InputError(problem)
            save_settings(target, edited | layers)
            return read_settings(target)

        if edited or layers or (self._path != office_file() and not self._written):
            self._has_saved = True
            self._show(target, in_own_thread(write), is_new_target=True)

    def _show(self, path: Path | None, written: Settings, is_new_target: bool = False) -> None:
        if is_new_target:
            self._path = path
        if path != self._path:
            return
        self._written = written
        for key in self.fields:
            self._set_text(key, SETTINGS[key].text(written.get(key)))
        self.layers.show_settings(written, self._target())
        self.area.setEnabled(True)
        self.banner.say("")
        if self._wanted in self.fields | self.layers.choose:
            QTimer.singleShot(0, self._lead_to_wanted)

    def _lead_to_wanted(self) -> None:
        field, self._wanted = (self.fields | self.layers.choose)[self._wanted], ""
        self.area.ensureWidgetVisible(field)
        field.setFocus()

    def _add(self, fields: QFormLayout, setting: Setting) -> None:
        if setting.entry is Entry.CHOICE:
            field = Combo(labels={key: text[:1].upper() + text[1:] for key, text in setting.choices.items()})
        elif setting.entry is Entry.LINES:
            field = QPlainTextEdit()
            field.setTabChangesFocus(True)
            field.setFixedHeight(3 * field.fontMetrics().lineSpacing() + 12)
        else:
            field = QLineEdit()
            field.setPlaceholderText(setting.hint)
        field.setAccessibleName(setting.label)
        self.fields[setting.key], parts = field, [field]
        browse = [("A file\u2026", partial(self._browse, setting, pick_file))]
        if setting.entry is Entry.FILE_OR_FOLDER:
            browse.append(("A folder\u2026", partial(self._browse, setting, pick_folder)))
        if setting.entry is Entry.FOLDER:
            browse = [("", partial(self._browse, setting, pick_folder))]
        if setting.key in _TEMPLATES:
            browse.append(("Save a template to fill in\u2026", partial(self._write_template, setting.key)))
        if setting.entry in (Entry.FILE, Entry.FILE_OR_FOLDER, Entry.FOLDER):
            parts.append(
                menu_button("Choose", browse) if browse[1:] else button("Choose\u2026", browse[0][1])
            )
        label = Label(setting.label)
        label.setMinimumWidth(min(len(setting.label) + 2, 54) * label.fontMetrics().averageCharWidth())
        fields.addRow(label, row(*parts))

    def _text(self, key: str) -> str:
        field = self.fields[key]
        if isinstance(field, Combo):
            return str(field.currentData())
        return str(field.toPlainText() if isinstance(field, QPlainTextEdit) else field.text())

    def _set_text(self, key: str, text: str) -> None:
        field = self.fields[key]
        if isinstance(field, Combo):
            if field.findData(text) < 0:  # a fault in the file is shown, not silently replaced
                field.addItem(f"{text} (not a choice)", text)
            field.choose(text)
        elif isinstance(field, QPlainTextEdit):
            field.setPlainText(text)
        else:
            field.setText(text)

    def _browse(self, setting: Setting, pick: Callable[[QWidget, str], Path | None]) -> None:
        if picked := pick(self, setting.label):
            self._set_text(setting.key, as_written(picked, self._target()))
            if setting.key == "reference":
                self.layers.use_reference(self._text("reference"))

    def _write_template(self, key: str) -> None:
        name, write = _TEMPLATES[key]
        if not (path := pick_new_file(self, "Save the template", self._target().with_name(name))):
            return

        def done(_: None) -> None:
            self.banner.say(
                f"Saved {path.name}. Edit it, then choose it as the {SETTINGS[key].label.lower()}."
            )
            open_outside(path)

        self.jobs.start("template", "", lambda _: write(path), done, self.banner.show_error)

    def _pick_existing(self) -> None:
        if path := pick_file(self, "The office file", _TOML):
            self.use_file(path)

    def _pick_new(self) -> None:
        if path := pick_new_file(self, "A new office file", Path("office.toml"), _TOML):
            self.use_file(path)
