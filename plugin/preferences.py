"""What QGIS remembers for this user: their name, their recent reviews and where they last browsed."""

from pathlib import Path

from qgis.core import QgsApplication, QgsSettings
from qgis.PyQt.QtCore import QStandardPaths

_MAX_RECENT_REVIEWS = 6


def get_preference(key: str) -> str:
    return str(QgsSettings().value(f"planreview/{key}", "", type=str))


def set_preference(key: str, value: object) -> None:
    QgsSettings().setValue(f"planreview/{key}", str(value))


def recent_reviews() -> list[Path]:
    return [Path(line) for line in get_preference("recent").split("\n") if line]


def add_recent_review(folder: Path) -> None:
    folders = list(dict.fromkeys([folder, *recent_reviews()]))
    set_preference("recent", "\n".join(map(str, folders[:_MAX_RECENT_REVIEWS])))


def documents_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def example_folder() -> Path:
    return Path(get_preference("example") or documents_folder() / "Plan review example")


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "planreview")


def drafts_folder() -> Path:
    return profile_folder() / "drafts"
