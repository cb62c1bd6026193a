"""The office file: what stays the same from one review to the next."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..base.keys import Dialect, Keys, toml_key_namer
from ..base.parsing import parse_date, parse_number, snake_case
from ..base.text import read_toml
from ..gis.units import COUNTY_EXTENT_FT
from ..model.facts import LandUse
from ..model.forms import FormMap, parse_forms
from ..model.plan import Role
from ..ordinance.day_count import DayCount
from ..ordinance.figures import COUNTY_FIGURES, Figures
from ..ordinance.readings import DEFAULT_READINGS, READINGS
from .sources import FIELD_LABELS, LAYER_PURPOSES, SOURCE_KEYS, LayerSource

COUNTY = "county"
_RECORDED_PATHS = (
    *("reference", "dem", "official_text"),
    *("letter_template", "exhibit_template", "register", "comments"),
)
# A review is passed from hand to hand, so it never records a program to run.
PATH_KEYS = (*_RECORDED_PATHS, "dwg2dxf")
_TABLE_KEYS = ("letterhead", "screening", "thresholds", "readings", "layer_names", "sources", "uses", "forms")
FREE_TEXT_KEYS = frozenset(
    ["jurisdiction", "name", "address", "contact", "signer", "signer_title", "copies", *Role]
)
_KEYS = (*PATH_KEYS, *_TABLE_KEYS, "jurisdiction", "extent_ft", "dem_units", "holidays")
_DIALECT = Dialect(lambda value: value == "", top_keys=_KEYS)


@dataclass(frozen=True)
class Letterhead:
    """What the office's letters say of it and of their signer."""

    name: str = ""
    address: str = ""
    contact: str = ""
    signer: str = ""
    signer_title: str = ""
    logo: Path | None = None
    copies: str = ""
    reply_days: str = ""


@dataclass(frozen=True)
class Screening:
    """Distances and tolerances that are the office's choice or county guidance, not Chapter 14."""

    cold_water_ft: float = 1000
    stream_ft: float = 300
    wetland_ft: float = 75
    lake_ft: float = 1000
    declared_tolerance_pct: float = 1
    survey_tolerance_ft: float = 0.1
    drainage_area_tolerance_pct: float = 2
    curve_number_tolerance: float = 1
    peak_tolerance_pct: float = 10
    noise_pond_sqft: float = 2000
    noise_depth_ft: float = 0.5

    @property
    def reach_ft(self) -> float:
        """How far from the site the widest screen looks."""
        return max(self.cold_water_ft, self.stream_ft, self.wetland_ft, self.lake_ft)


@dataclass(frozen=True)
class Office:
    """An office's settings. The defaults are the county's."""

    reference: Path | None = None
    dem: Path | None = None
    official_text: Path | None = None
    letter_template: Path | None = None
    exhibit_template: Path | None = None
    comments: Path | None = None
    dem_units: str | None = None
    jurisdiction: str | None = None  # COUNTY, or the city or village that runs its own program
    extent_ft: tuple[float, float, float, float] = COUNTY_EXTENT_FT
    letterhead: Letterhead = field(default_factory=Letterhead)
    screening: Screening = field(default_factory=Screening)
    figures: Figures = field(default_factory=lambda: COUNTY_FIGURES)
    readings: Mapping[str, str] = field(default_factory=lambda: DEFAULT_READINGS)
    layer_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    dwg2dxf: Path | None = None  # the program, where it is not on PATH
    sources: Mapping[str, LayerSource] = field(default_factory=dict)  # by layer; each wins over `reference`
    register: Path | None = None  # the folder under which the reviews are kept
    uses: Mapping[str, LandUse] = field(default_factory=dict)  # what the clerk's own words mean
    forms: Mapping[str, FormMap] = field(default_factory=dict)  # besides the county's
    holidays: tuple[date, ...] = ()  # beside the state's legal holidays

    @property
    def day_count(self) -> DayCount:
        return DayCount(self.readings["counting_days"] == "statute", self.holidays)

    @property
    def changed_figures(self) -> Figures:
        """The ordinance's figures to which this office gives another value."""
        return {name: figure for name, figure in self.figures.items() if figure != COUNTY_FIGURES[name]}

    def with_data(self, reference: Path | None, dem: Path | None) -> "Office":
        """This office, with any data that was named for one run in place of its own."""
        another_dem = dem and self.dem and dem.resolve() != self.dem.resolve()
        dem_units = None if another_dem else self.dem_units
        return replace(self, reference=reference or self.reference, dem=dem or self.dem, dem_units=dem_units)

    def as_table(self) -> dict[str, Any]:
        """The table that `parse_office` reads back as this office, with absolute paths."""
        letterhead = {key: str(value) for key, value in vars(self.letterhead).items() if value}
        table = {key: str(path.absolute()) for key in _RECORDED_PATHS if (path := getattr(self, key))}
        words = {key: word for key in ("jurisdiction", "dem_units") if (word := getattr(self, key))}
        sources = {name: source.as_table() for name, source in self.sources.items()}
        return {
            **table,
            **words,
            **({"sources": sources} if sources else {}),
            **({"holidays": [day.isoformat() for day in self.holidays]} if self.holidays else {}),
            **({"forms": {name: asdict(form) for name, form in self.forms.items()}} if self.forms else {}),
            "extent_ft": list(self.extent_ft),
            "letterhead": letterhead,
            "screening": {key: float(value) for key, value in vars(self.screening).items()},
            "thresholds": {name: float(figure) for name, figure in self.changed_figures.items()},
            "readings": dict(self.readings),
            "layer_names": {role: list(names) for role, names in self.layer_names.items()},
        }


def load_office(path: Path | None) -> Office:
    """Read an office file, whose paths start from its own folder. With no file, the county's defaults."""
    if path is None:
        return Office()
    return parse_office(read_toml(path, free_text=FREE_TEXT_KEYS), path.absolute().parent, path.name)


def parse_office(table: Mapping[str, Any], folder: Path, source: str) -> Office:
    """Read an office file's table. Its paths start from `folder`, and messages call it `source`."""
    top = Keys(table, _KEYS, toml_key_namer(source), dialect=_DIALECT)
    screening = top.section("screening", [item.name for item in fields(Screening)])
    thresholds = top.section("thresholds", COUNTY_FIGURES)
    changed = {
        name: replace(COUNTY_FIGURES[name], value=Decimal(f"{_read_number(thresholds, name):.12g}"))
        for name in thresholds
    }
    readings = top.section("readings", READINGS)
    choices = {name: readings.choice(name, READINGS[name].choices) for name in readings}
    layer_names = top.section("layer_names", tuple(Role)).values
    sources, uses = top.section("sources", LAYER_PURPOSES), top.section("uses", None)
    paths: dict[str, Any] = {key: _read_path(top, key, folder) for key in PATH_KEYS}
    return Office(
        **paths,
        dem_units=top.choice("dem_units", ("ft", "m")) if "dem_units" in top else None,
        jurisdiction=_read_jurisdiction(top.values.get("jurisdiction")),
        extent_ft=_read_extent(top),
        letterhead=_read_letterhead(top, folder),
        screening=Screening(**{key: _read_number(screening, key) for key in screening}),
        figures={**COUNTY_FIGURES, **changed},
        readings=DEFAULT_READINGS | choices,
        layer_names={role: tuple(_join_lines(names).splitlines()) for role, names in layer_names.items()},
        sources={name: _read_source(sources, name, folder) for name in sources},
        uses={word: LandUse(uses.choice(word, tuple(LandUse))) for word in uses},
        forms=parse_forms(top),
        holidays=_read_holidays(top),
    )


def saved_day_count(table: Mapping[str, Any]) -> DayCount:
    """How days are counted by the settings that a review saved."""
    by_statute = table.get("readings", {}).get("counting_days") != "calendar"
    return DayCount(by_statute, tuple(map(date.fromisoformat, table.get("holidays", ()))))


def _read_holidays(top: Keys) -> tuple[date, ...]:
    remedy = "Give each as a whole date, such as 2027-12-24."
    days = (top.child({"holidays": day}, None) for day in top.as_list("holidays") if day != "")
    return tuple(sorted({day.parse("holidays", parse_date, remedy) for day in days}))


def _read_letterhead(top: Keys, folder: Path) -> Letterhead:
    keys = top.section("letterhead", [item.name for item in fields(Letterhead)])
    if not re.fullmatch(r"[1-9]\d{0,2}", str(keys.values.get("reply_days", 1)).strip()):
        raise keys.value_error("reply_days", "Give a number of days, from 1 to 999.")
    texts = {key: _join_lines(value) for key, value in keys.values.items() if key != "logo"}
    return Letterhead(**texts, logo=_read_path(keys, "logo", folder))


def _read_source(sources: Keys, name: str, folder: Path) -> LayerSource:
    given = sources.values[name]
    keys = sources.child({"path": given} if isinstance(given, str) else given, SOURCE_KEYS, name)
    if (path := _read_path(keys, "path", folder)) is None:
        raise keys.value_error("path", "Name the layer's file.")
    fields, values = (
        {ours: str(value) for ours, value in keys.section(key, FIELD_LABELS).values.items()}
        for key in ("fields", "values")
    )
    layer, where = (str(keys.values.get(key, "")) for key in ("layer", "where"))
    return LayerSource(path, layer, where, fields, values, keys.yes_no("partial"))


def _read_path(keys: Keys, key: str, folder: Path) -> Path | None:
    if (value := keys.values.get(key)) is None:
        return None
    if not isinstance(value, str) or not value.isprintable():
        remedy = "Write it in single quotes, which keep backslashes."
        raise keys.error(key, f"is {value!r}, which is not a path. {remedy}")
    return folder / Path(value.replace("\\", "/")).expanduser()


def _read_number(keys: Keys, key: str) -> float:
    number = keys.parse(key, parse_number, "Write digits alone.")
    if number < 0:
        raise keys.error(key, f"is {number:,.10g}, which is below zero. Give zero or more.")
    return number


def _join_lines(value: Any) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def _read_jurisdiction(value: Any) -> str | None:
    if value is None:
        return None
    return COUNTY if snake_case(str(value)) in ("county", "dane_county") else str(value).strip()


def _read_extent(keys: Keys) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(parse_number, keys.values.get("extent_ft", COUNTY_EXTENT_FT))
        if west < east and south < north:
            return west, south, east, north
    except (TypeError, ValueError):
        pass
    raise keys.error("extent_ft", "is not a box. Write it as [west, south, east, north], in county feet.")
