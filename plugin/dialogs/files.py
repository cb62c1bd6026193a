"""Asking for files and folders, starting where the reviewer last was."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from qgis.PyQt.QtWidgets import QFileDialog, QLineEdit, QWidget

from ...core.base.parsing import parse_path
from ..preferences import documents_folder, get_preference, set_preference
from ..widgets.controls import Commands, button, menu_button
from ..widgets.layouts import row

Picker = Callable[[QWidget, str], Path | None]  # takes a parent and a title
_SUBMISSION_FILES = "*.pdf *.zip *.gpkg *.dxf *.dwg *.kml *.kmz *.shp *.geojson *.json *.tif *.toml"
_SUBMISSION_FILTER = f"Submissions ({_SUBMISSION_FILES});;All files (*)"


class PathEdit(QLineEdit):
    """A box for a path to be typed, pasted or chosen. Lay out its `row`. A choice ends as typing does."""

    def __init__(self, name: str, pickers: Mapping[str, Picker], hint: str = "", more: Commands = ()) -> None:
        """Choose offers `pickers`, by their menu texts, and then `more`."""
        super().__init__(accessibleName=name, placeholderText=hint)
        choices: Commands = [*((text, partial(self._browse, pick)) for text, pick in pickers.items()), *more]
        choose = menu_button("Choose", choices) if choices[1:] else button("Choose…", choices[0][1])
        self.choose_button, self.row = choose, row(self, choose)

    def path(self) -> Path | None:
        return Path(text) if (text := parse_path(self.text())) else None

    def _browse(self, pick: Picker) -> None:
        if path := pick(self, self.accessibleName()):
            self.setText(str(path))
            self.editingFinished.emit()


def pick_files(parent: QWidget, title: str, file_filter: str = _SUBMISSION_FILTER) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), file_filter)
    return [path for name in names if (path := _remember_folder(name))]


def pick_file(parent: QWidget, title: str, file_filter: str = "") -> Path | None:
    return _remember_folder(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), file_filter)[0])


def pick_folder(parent: QWidget, title: str) -> Path | None:
    return _remember_folder(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def submission_commands(parent: QWidget, title: str, open_paths: Callable[[list[Path]], object]) -> Commands:
    """The two ways to choose a submission. `open_paths` gets no paths if the reviewer cancels."""
    return [
        ("A zip or files…", lambda: open_paths(pick_files(parent, title))),
        ("A folder…", lambda: open_paths([folder] if (folder := pick_folder(parent, title)) else [])),
    ]


def pick_new_file(parent: QWidget, title: str, suggested: Path, file_filter: str = "") -> Path | None:
    """Ask where to save a file. A relative suggestion is in the last folder. Its suffix is the default."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(_last_folder() / suggested), file_filter)
    path = _remember_folder(name)
    return path if path is None or path.suffix else path.with_suffix(suggested.suffix)


def _last_folder() -> Path:
    return Path(get_preference("browsed") or documents_folder())


def _remember_folder(name: str) -> Path | None:
    """Remember the folder of a file that was picked, and return its path; None if none was."""
    if not name:
        return None
    set_preference("browsed", Path(name).parent)
    return Path(name)
