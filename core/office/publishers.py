"""What the publishers of the reference layers mean by their fields."""

import mmap
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.parsing import snake_case

# Best first. Each is known too as a shapefile cuts it, at ten letters.
_FIELD_NAMES = {
    "name": (
        *("name", "gnis_name", "mcd_name", "basin_name", "basinname", "stream_name", "waterbody_name"),
        *("local_waterbody_name", "official_name", "row_name", "muni_name", "river_sys_name"),
    ),
    "trout_class": ("trout_class", "trout_class_code", "class"),
    "kind": ("kind", "ctv", "muni_type", "type"),
}
_SPELLINGS = {
    ours: tuple(dict.fromkeys([*theirs, *(name[:10].rstrip("_") for name in theirs)]))
    for ours, theirs in _FIELD_NAMES.items()
}
_BLANKS = ("", "nan", "NaT", "<NA>", "<Null>")
_ZONE_FIELDS = ("fldzone", "floodzone", "zone", "femazone")
_NHD_FIELDS = ("ftype", "fcode")  # a code's first three digits are its type
UNSTUDIED_ZONES = ("D", "AREA NOT INCLUDED", "ANI")
_TRUNCATION_MARK = re.compile(rb'"exceededTransferLimit"\s*:\s*true')


@dataclass(frozen=True)
class _Exclusion:
    """Rows that a publisher keeps in a layer, and that are not what we mean by its name."""

    fields: tuple[str, ...]  # without underscores
    values: str  # a pattern, matched whole against the value in lower case
    label: str


_OUTSIDE_ZONES = r"(zone )?(x\b.*|x500|b|c|d|0\.2 pct.*|area not included|ani|open water)"
_OUTSIDE_LABEL = "FEMA's zones outside the 100-year floodplain, such as Zone X,"
EXCLUSIONS = {
    "floodplain": (
        _Exclusion(_ZONE_FIELDS, _OUTSIDE_ZONES, _OUTSIDE_LABEL),
        _Exclusion(("sfhatf",), "f|false", _OUTSIDE_LABEL),
    ),
    "lakes": (
        _Exclusion(_NHD_FIELDS, r"(466|361|378)(\d\d)?(\.0)?|swamp.?marsh|playa|ice.?mass", "marshes"),
    ),
    "streams": (
        _Exclusion(
            _NHD_FIELDS, r"(428|420|566)(\d\d)?(\.0)?|pipeline|underground.?conduit|coastline", "pipelines"
        ),
    ),
    "wetlands": (_Exclusion(("wetcode", "wetlandclass", "wetlandcl"), "u|upland", "upland islands"),),
}


def normalize_fields(row: Mapping[str, Any]) -> dict[str, str]:
    """A row's filled-in values as text, by snake_case name, and under our own names too where known."""
    texts = {snake_case(key): str(value).strip() for key, value in row.items() if value is not None}
    filled = {key: text for key, text in texts.items() if text not in _BLANKS}
    for name, spellings in _SPELLINGS.items():
        if found := next((filled[spelling] for spelling in spellings if spelling in filled), None):
            filled[name] = found
    return filled


def belongs_in_layer(layer: str, fields: Mapping[str, str]) -> bool:
    """Whether a row is what we mean by that layer. Zone X, for one, is not floodplain."""
    return not any(
        _bare_name(field) in exclusion.fields and re.fullmatch(exclusion.values, value.lower())
        for exclusion in EXCLUSIONS.get(layer, ())
        for field, value in fields.items()
    )


def describe_exclusions(layer: str, columns: Iterable[str]) -> str:
    """A sentence on which rows are left out, or "" where no field of the layer tells them."""
    for exclusion in EXCLUSIONS.get(layer, ()):
        if field := next((column for column in columns if _bare_name(column) in exclusion.fields), None):
            return f"In the reference layer '{layer}', {exclusion.label} are left out, by its field {field}."
    return ""


def flood_zone_field(columns: Iterable[str]) -> str | None:
    """The column that holds FEMA's flood zone, if there is one."""
    return next((column for column in columns if _bare_name(column) in _ZONE_FIELDS), None)


def is_truncated_download(path: Path) -> bool:
    """Whether a download says that the server stopped at its limit of rows."""
    if path.suffix.lower() not in (".json", ".geojson") or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return _TRUNCATION_MARK.search(content) is not None


def _bare_name(field: str) -> str:
    return field.lower().replace("_", "")
