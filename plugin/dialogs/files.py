"""Asking for files and folders, starting where the reviewer last was."""

from pathlib import Path

from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from ..preferences import documents_folder, get_preference, set_preference

_SUBMISSION_FILTER = (
    "Submissions (*.zip *.gpkg *.dxf *.dwg *.kml *.kmz *.shp *.geojson *.json *.tif *.toml "
    "*.pdf);;All files (*)"
)


def pick_files(parent: QWidget, title: str, file_filter: str = _SUBMISSION_FILTER) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), file_filter)
    return [path for name in names if (path := _remember_folder(name))]


def pick_file(parent: QWidget, title: str, file_filter: str = "") -> Path | None:
    return _remember_folder(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), file_filter)[0])


def pick_folder(parent: QWidget, title: str) -> Path | None:
    return _remember_folder(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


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
