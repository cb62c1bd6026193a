"""Asking for files and folders, starting where the reviewer last was."""

from pathlib import Path

from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from .preferences import documents_folder, remember, remembered

SUBMISSIONS = (
    "Submissions (*.zip *.gpkg *.dxf *.dwg *.kml *.kmz *.shp *.geojson *.json *.tif *.toml "
    "*.pdf);;All files (*)"
)


def pick_files(parent: QWidget, title: str, kinds: str = SUBMISSIONS) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_start()), kinds)
    return [path for name in names if (path := _noted(name))]


def pick_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    return _noted(QFileDialog.getOpenFileName(parent, title, str(_start()), kinds)[0])


def pick_folder(parent: QWidget, title: str) -> Path | None:
    return _noted(QFileDialog.getExistingDirectory(parent, title, str(_start())))


def pick_new_file(parent: QWidget, title: str, suggested: Path, kinds: str = "") -> Path | None:
    """A relative suggestion is put in the last folder. The answer keeps the suggestion's ending."""
    path = _noted(QFileDialog.getSaveFileName(parent, title, str(_start() / suggested), kinds)[0])
    return path if path is None or path.suffix else path.with_suffix(suggested.suffix)


def _start() -> Path:
    return Path(remembered("browsed") or documents_folder())


def _noted(name: str) -> Path | None:
    if not name:
        return None
    remember("browsed", Path(name).parent)
    return Path(name)
