"""The office file: what stays the same from one review to the next."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.text import read_toml
from ..base.values import nearest, parse_number, parse_yes_no, snake
from ..gis.grid import COUNTY_EXTENT_FT
from ..model.facts import Use
from ..model.plan import Role
from ..ordinance.figures import COUNTY_FIGURES, Figures
from ..ordinance.readings import DEFAULT_READINGS, READINGS
from .sources import FIELD_LABELS, PURPOSES, SOURCE_KEYS, Source

COUNTY = "county"
PATH_KEYS = (
    "reference",
    "dem",
    "official_text",
    "letter_template",
    "exhibit_template",
    "register",
    "comments",
    "dwg2dxf",
)
# A review is passed from hand to hand, so it never names a program to run.
_RECORDED_PATHS = PATH_KEYS[:-1]
_TABLE_KEYS = ("letterhead", "screening", "thresholds", "readings", "layer_names", "sources", "uses")
FREE_TEXT = frozenset(
    ["jurisdiction", "name", "address", "contact", "signer", "signer_title", "copies", *Role]
)
_KEYS = (*PATH_KEYS, *_TABLE_KEYS, "jurisdiction", "extent_ft", "dem_units")


@dataclass(frozen=True)
class Letterhead:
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
        return max(self.cold_water_ft, self.stream_ft, self.wetland_ft, self.lake_ft)


@dataclass(frozen=True)
class Office:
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
    sources: Mapping[str, Source] = field(default_factory=dict)  # by layer; each wins over `reference`
    register: Path | None = None  # the folder under which the reviews are kept
    uses: Mapping[str, Use] = field(default_factory=dict)  # what the clerk's own words mean

    @property
    def changed_figures(self) -> Figures:
        return {name: figure for name, figure in self.figures.items() if figure != COUNTY_FIGURES[name]}

    def with_data(self, reference: Path | None, dem: Path | None) -> "Office":
        """This office, with any data that was named for one run in place of its own."""
        another_dem = dem and self.dem and dem.resolve() != self.dem.resolve()
        dem_units = None if another_dem else self.dem_units
        return replace(self, reference=reference or self.reference, dem=dem or self.dem, dem_units=dem_units)

    def as_table(self) -> dict[str, Any]:
        """The table that `office_from` reads back as this office, with absolute paths."""
        letterhead = {key: str(value) for key, value in vars(self.letterhead).items() if value}
        table = {key: str(path.absolute()) for key in _RECORDED_PATHS if (path := getattr(self, key))}
        words = {key: word for key in ("jurisdiction", "dem_units") if (word := getattr(self, key))}
        sources = {name: source.as_table() for name, source in self.sources.items()}
        return {
            **table,
            **words,
            **({"sources": sources} if sources else {}),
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
    return office_from(read_toml(path, free_text=FREE_TEXT), path.absolute().parent, path.name)


def office_from(table: Mapping[str, Any], folder: Path, source: str) -> Office:
    try:
        return _office(_known(table, _KEYS, "the office file"), folder)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error


def _office(table: Mapping[str, Any], folder: Path) -> Office:
    def section(name: str, known: Collection[str]) -> dict[str, Any]:
        return _known(table.get(name, {}), known, f"[{name}]")

    letterhead = section("letterhead", [item.name for item in fields(Letterhead)])
    logo = _path(letterhead.pop("logo", None), folder)
    if not re.fullmatch(r"[1-9]\d{0,2}", str(letterhead.get("reply_days", 1)).strip()):
        raise ValueError(f"reply_days = {letterhead['reply_days']!r} is not a number of days. Give 1 to 999.")
    screening = section("screening", [item.name for item in fields(Screening)])
    changed = {
        name: replace(COUNTY_FIGURES[name], value=Decimal(f"{_number(name, value):.12g}"))
        for name, value in section("thresholds", COUNTY_FIGURES).items()
    }
    readings = {
        name: _choice(name, value, READINGS[name].choices)
        for name, value in section("readings", READINGS).items()
    }
    paths: dict[str, Any] = {key: _path(table.get(key), folder) for key in PATH_KEYS}
    return Office(
        **paths,
        dem_units=_choice("dem_units", table["dem_units"], ("ft", "m")) if "dem_units" in table else None,
        jurisdiction=_jurisdiction(table.get("jurisdiction")),
        extent_ft=_extent(table.get("extent_ft", COUNTY_EXTENT_FT)),
        letterhead=Letterhead(**{key: _lines(value) for key, value in letterhead.items()}, logo=logo),
        screening=Screening(**{key: _number(key, value) for key, value in screening.items()}),
        figures={**COUNTY_FIGURES, **changed},
        readings=DEFAULT_READINGS | readings,
        layer_names={
            role: tuple(_lines(names).splitlines())
            for role, names in section("layer_names", [role.value for role in Role]).items()
        },
        sources={name: _source(name, one, folder) for name, one in section("sources", PURPOSES).items()},
        uses=_uses(table.get("uses", {})),
    )


def _source(name: str, written: Any, folder: Path) -> Source:
    where = f"[sources.{name}]"
    table = _known({"path": written} if isinstance(written, str) else written, SOURCE_KEYS, where)
    if (path := _path(table.get("path"), folder)) is None:
        raise ValueError(f"{where} has no path. Name the layer's file.")
    fields, values = (
        {
            ours: str(value)
            for ours, value in _known(table.get(key, {}), FIELD_LABELS, f"{key} in {where}").items()
        }
        for key in ("fields", "values")
    )
    try:
        partial = parse_yes_no(table.get("partial", False))
    except ValueError:
        raise ValueError(f"partial in {where} must be true or false.") from None
    return Source(path, str(table.get("layer", "")), str(table.get("where", "")), fields, values, partial)


def _uses(table: Any) -> dict[str, Use]:
    words = [snake(word) for word in table] if isinstance(table, Mapping) else []
    return {
        word: Use(_choice(word, use, list(map(str, Use))))
        for word, use in _known(table, words, "[uses]").items()
    }


def _known(table: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """The table's filled-in entries, under keys that are all known."""
    if not isinstance(table, Mapping):
        raise ValueError(f"{where} must be a heading in square brackets, with its settings below it.")
    entries: dict[str, Any] = {}
    for written, value in table.items():
        key = snake(written)
        if key not in known:
            hint = (
                "Move it above the first heading in square brackets."
                if key in _KEYS
                else f"The nearest known one is '{nearest(key, list(known))}'."
            )
            raise ValueError(f"'{written}' is not a setting of {where}. {hint}")
        if key in entries:
            raise ValueError(f"'{key}' is set twice in {where}. Remove one.")
        if value != "":
            entries[key] = value
    return entries


def _path(value: Any, folder: Path) -> Path | None:
    if value is None:
        return None
    if not isinstance(value, str) or not value.isprintable():
        raise ValueError(f"{value!r} is not a path. Write it in single quotes, which keep backslashes.")
    return folder / Path(value.replace("\\", "/")).expanduser()


def _number(key: str, value: Any) -> float:
    try:
        number = parse_number(value)
    except ValueError as error:
        raise ValueError(f"{key} = {value!r} is not a number ({error}). Write digits alone.") from error
    if number < 0:
        raise ValueError(f"{key} = {value!r} is below zero. Give zero or more.")
    return number


def _choice(key: str, value: Any, choices: Collection[str]) -> str:
    if snake(str(value)) not in choices:
        raise ValueError(f"{key} cannot be {value!r}. Choose {' or '.join(map(repr, choices))}.")
    return snake(str(value))


def _lines(value: Any) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def _jurisdiction(value: Any) -> str | None:
    if value is None:
        return None
    return COUNTY if snake(str(value)) in ("county", "dane_county") else str(value).strip()


def _extent(value: Any) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(parse_number, value)
        if west < east and south < north:
            return west, south, east, north
    except (TypeError, ValueError):
        pass
    raise ValueError("extent_ft is not a box. Write it as [west, south, east, north], in county feet.")
