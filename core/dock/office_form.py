"""The office's settings as the fields of a form, and the form's text as settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ..base.formatting import format_amount
from ..base.parsing import parse_number, parse_path, snake_case
from ..model.plan import ROLE_LABELS
from ..office.settings import Screening
from ..ordinance.figures import COUNTY_FIGURES
from ..ordinance.readings import READINGS


class EditorKind(Enum):
    TEXT = auto()
    LINES = auto()
    NAMES = auto()  # with commas between
    NUMBER = auto()
    CHOICE = auto()
    FILE = auto()
    FILE_OR_FOLDER = auto()
    FOLDER = auto()


@dataclass(frozen=True)
class Setting:
    key: str
    label: str
    editor_kind: EditorKind = EditorKind.TEXT
    hint: str = ""  # shown while it is empty
    choices: Mapping[str, str] = field(default_factory=dict)  # the default first

    def text(self, stored: object) -> str:
        """What the form shows for a value in the file."""
        if self.editor_kind is EditorKind.CHOICE:
            return snake_case(str(stored)) if stored else next(iter(self.choices))
        if isinstance(stored, list):
            return (", " if self.editor_kind is EditorKind.NAMES else "\n").join(map(str, stored))
        return "" if stored is None else str(stored)

    def value(self, text: str) -> Any:
        """What the file gets for the form's text. A number that is not one stays text, to be refused."""
        if not text.strip():
            return None
        if self.editor_kind in (EditorKind.LINES, EditorKind.NAMES):
            parts = text.split("," if self.editor_kind is EditorKind.NAMES else "\n")
            return [part.strip() for part in parts if part.strip()]
        if self.editor_kind is EditorKind.NUMBER:
            try:
                number = parse_number(text)
            except ValueError:
                return text
            return int(number) if number == int(number) else number
        return parse_path(text) if self.editor_kind in _PATH_KINDS else text.strip()


@dataclass(frozen=True)
class Section:
    title: str
    settings: tuple[Setting, ...]
    about: str = ""


_SCREENING = {
    "cold_water_ft": ("Distance to a trout stream", "ft"),
    "stream_ft": ("Distance to a stream", "ft"),
    "wetland_ft": ("Distance to a wetland", "ft"),
    "lake_ft": ("Distance to a lake", "ft"),
    "declared_tolerance_pct": ("Tolerance on a declared area", "%"),
    "survey_tolerance_ft": ("Tolerance on a grade", "ft"),
    "drainage_area_tolerance_pct": ("Tolerance on a drainage area", "%"),
    "curve_number_tolerance": ("Tolerance on a curve number", ""),
    "peak_tolerance_pct": ("Tolerance on a peak or time", "%"),
    "noise_pond_sqft": ("Smallest pond that counts", "sq ft"),
    "noise_depth_ft": ("Shallowest pond that counts", "ft"),
}
_PATH_KINDS = (EditorKind.FILE, EditorKind.FILE_OR_FOLDER, EditorKind.FOLDER)
COUNTY_LAYERS = "County layers"


def _file(key: str, label: str, hint: str, or_folder: bool = False) -> Setting:
    return Setting(key, label, EditorKind.FILE_OR_FOLDER if or_folder else EditorKind.FILE, hint)


def _choice(key: str, label: str, choices: Mapping[str, str]) -> Setting:
    return Setting(key, label, EditorKind.CHOICE, choices=choices)


def _number(key: str, label: str, default: float | Decimal, unit: str) -> Setting:
    return Setting(key, label, EditorKind.NUMBER, format_amount(default, unit))


_OFFICE = (
    Setting("register", "Register", EditorKind.FOLDER, "The folder that holds the office's reviews"),
    Setting("jurisdiction", "Jurisdiction", hint="county, or your city or village. If empty, as mapped."),
    Setting("holidays", "Other office holidays", EditorKind.LINES, "One date a line, such as 12/24/2027"),
)
_REFERENCE = _file("reference", "Or many at once", "A GeoPackage or folder: see the manual", or_folder=True)
_DATA = (
    _file("dem", "Elevation model", "A GeoTIFF or VRT, or a folder of tiles", or_folder=True),
    _choice("dem_units", "Its heights are in", {"": "The units that it states", "ft": "Feet", "m": "Meters"}),
    _file("official_text", "Official text", "A CSV or JSON file; without it, summaries"),
    _file("dwg2dxf", "DWG converter", "LibreDWG's dwg2dxf, if it is not on PATH"),
)
_LETTERS = (
    Setting("letterhead.name", "Office name"),
    Setting("letterhead.address", "Address", EditorKind.LINES),
    Setting("letterhead.contact", "Phone and e-mail", EditorKind.LINES),
    Setting("letterhead.signer", "Who signs"),
    Setting("letterhead.signer_title", "Their title"),
    Setting("letterhead.copies", "Copies of every letter to", EditorKind.LINES),
    Setting("letterhead.reply_days", "Days to reply", EditorKind.NUMBER, "30"),
    _file("letterhead.logo", "Logo", "A PNG or JPEG"),
    _file("letter_template", "Letter template", "A Word file; without it, the built-in one"),
    _file("comments", "Comments", "The office's library, and its wording of standard comments"),
    _file("exhibit_template", "Exhibit template", "A QGIS layout template (.qpt)"),
)


def _screening_setting(key: str, default: float) -> Setting:
    label, unit = _SCREENING.get(key, (key.replace("_", " ").capitalize(), ""))
    return _number(f"screening.{key}", label, default, unit)


_READINGS = tuple(
    _choice(f"readings.{name}", f"{reading.question}, {reading.clause}", reading.choices)
    for name, reading in READINGS.items()
)
_SCREENS = tuple(_screening_setting(key, default) for key, default in vars(Screening()).items())
_FIGURES = tuple(
    _number(f"thresholds.{name}", f"{figure.label}, {figure.clause}", figure.value, figure.unit)
    for name, figure in COUNTY_FIGURES.items()
)
_NAMES = tuple(Setting(f"layer_names.{role}", label, EditorKind.NAMES) for role, label in ROLE_LABELS.items())
_OPEN_TEXT = "The text leaves these open. An AI model wrote the defaults; the county has not confirmed them."
SECTIONS = (
    Section("The office", _OFFICE, "With a register, the dock lists every case and counts earlier permits."),
    Section(COUNTY_LAYERS, (_REFERENCE,), "Choose each as it was published. A review works without them."),
    Section("Elevations and text", _DATA),
    Section("Letterhead", _LETTERS),
    Section("Readings", _READINGS, _OPEN_TEXT),
)
ADVANCED_SECTIONS = (
    Section("Screening distances and tolerances", _SCREENS, "These are the office's, not Chapter 14's."),
    Section("Thresholds and fees", _FIGURES, "Leave empty for the county's figure. Reports list any change."),
    Section("Layer names", _NAMES, "Other names for each layer, with commas between. A * is any letters."),
)
SETTINGS = {setting.key: setting for section in SECTIONS + ADVANCED_SECTIONS for setting in section.settings}


def changed_settings(stored: Mapping[str, Any], form: Mapping[str, str]) -> dict[str, Any]:
    """The new values of only the fields that were edited, so that the file's other lines stay as they are."""
    edited = [key for key, text in form.items() if text != SETTINGS[key].text(stored.get(key))]
    return {key: SETTINGS[key].value(form[key]) for key in edited}


def missing_file_error(edited: Mapping[str, Any], office_file: Path) -> str:
    """A refusal for the first newly named file that is not there."""
    for key, value in edited.items():
        is_path = value and SETTINGS[key].editor_kind in _PATH_KINDS
        if is_path and not (office_file.parent / Path(value.replace("\\", "/")).expanduser()).exists():
            label = COUNTY_LAYERS if key == "reference" else SETTINGS[key].label
            return f"{label}: there is nothing at {value}. Correct it, or leave it empty."
    return ""


def path_for_office_file(path: Path, office_file: Path) -> str:
    """A path as the office file holds it: relative if within its folder, which can then be moved."""
    inside = path.is_relative_to(office_file.parent)
    return (path.relative_to(office_file.parent) if inside else path).as_posix()
