"""What QGIS remembers for this user: their name, their recent reviews and where they last browsed."""

from pathlib import Path

from qgis.core import QgsApplication, QgsSettings
from qgis.PyQt.QtCore import QStandardPaths

_MAX_RECENT_REVIEWS = 6


def remembered(key: str) -> str:
    return str(QgsSettings().value(f"planreview/{key}", "", type=str))


def remember(key: str, value: object) -> None:
    QgsSettings().setValue(f"planreview/{key}", str(value))


def recent_reviews() -> list[Path]:
    return [Path(line) for line in remembered("recent").split("\n") if line]


def remember_review(folder: Path) -> None:
    folders = list(dict.fromkeys([folder, *recent_reviews()]))
    remember("recent", "\n".join(map(str, folders[:_MAX_RECENT_REVIEWS])))


def documents_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def example_folder() -> Path:
    return Path(remembered("example") or documents_folder() / "Plan review example")


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "planreview")
