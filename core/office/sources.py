"""A county layer as its publisher made it, and what each layer is for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..hydrology.covers import SOIL_GROUP_FIELD

PARCELS = "parcels"
SOURCE_KEYS = ("path", "layer", "where", "fields", "values", "partial")


@dataclass(frozen=True)
class LayerSource:
    """Where one of the county's layers is, and how its publisher's fields map to ours."""

    path: Path
    layer: str = ""  # empty where the file has only one
    where: str = ""  # an OGR attribute filter
    fields: Mapping[str, str] = field(default_factory=dict)  # ours to theirs
    values: Mapping[str, str] = field(default_factory=dict)  # ours, where every shape has the same
    partial: bool = False  # it covers only part of the county, so it supports no "no"

    def as_table(self, path: str = "") -> dict[str, Any]:
        """The source as the office file has it, with `path` in place of its own if given."""
        table = vars(self) | {"path": path or str(self.path.absolute())}
        table |= {"fields": dict(self.fields), "values": dict(self.values)}
        return {key: value for key, value in table.items() if value}


@dataclass(frozen=True)
class LayerPurpose:
    """What a reference layer is for: its title, what is unknown without it, and who publishes it."""

    title: str
    if_missing: str
    publisher: str
    fields: tuple[str, ...] = ()  # those that are read


FIELD_LABELS = {
    "name": "Name",
    "kind": "City, village or town",
    "trout_class": "Trout class",
    "hsg": "Hydrologic soil group",
    "parcel_number": "Parcel number",
    "site_address": "Address",
    "layer": "Layer that it covers",
}
_COUNTY_LAND = "Dane County Land Information Office"
_COUNTY_WATER = "Dane County Land and Water Resources"
_SHORELAND = "The shoreland guidance cannot tell whether the work is near"
LAYER_PURPOSES = {
    PARCELS: LayerPurpose(
        "Tax parcels",
        "A parcel number cannot give the site, and no neighbor is named.",
        _COUNTY_LAND,
        ("parcel_number", "site_address"),
    ),
    "municipalities": LayerPurpose(
        "Municipalities",
        "Who administers the chapter is unknown, unless the office's jurisdiction is set.",
        "Wisconsin Legislative Technology Services Bureau",
        ("name", "kind"),
    ),
    "closed_watersheds": LayerPurpose(
        "Closed watersheds",
        "Whether the stay-on standard of 14.12(2)(g) applies is unknown, unless an elevation model tells.",
        f"{_COUNTY_WATER} may have them, or map them from an elevation model",
    ),
    "thermal_watersheds": LayerPurpose(
        "Thermally sensitive areas",
        "Whether thermal control under 14.12(2)(f) applies is unknown.",
        _COUNTY_WATER,
        ("name",),
    ),
    "trout_streams": LayerPurpose(
        "Trout streams", "The distance to cold water is unknown.", "Wisconsin DNR", ("name", "trout_class")
    ),
    "streams": LayerPurpose("Streams", f"{_SHORELAND} a stream.", f"{_COUNTY_LAND}, or the USGS", ("name",)),
    "lakes": LayerPurpose("Lakes", f"{_SHORELAND} a lake.", f"{_COUNTY_LAND}, or the USGS", ("name",)),
    "wetlands": LayerPurpose("Wetlands", f"{_SHORELAND} a wetland.", "Wisconsin DNR"),
    "floodplain": LayerPurpose(
        "Floodplain", "Work in the floodplain, and a claim of floodplain fill, go unchecked.", "FEMA"
    ),
    "soils": LayerPurpose(
        "Soils", "Curve numbers cannot be checked against the soil.", "USDA NRCS", ("hsg",)
    ),
    "culverts": LayerPurpose(
        "Culverts",
        "A road with a culvert under it can look like the rim of a closed watershed.",
        "The county's or the town's highway inventory",
    ),
    "roads": LayerPurpose(
        "Roads",
        "Exhibits show no roads, and none is named where it dams a hollow.",
        "The county's or the town's highway inventory",
        ("name",),
    ),
    "county": LayerPurpose("County line", "A site just beyond the county is not refused.", "Wisconsin DNR"),
    "coverage": LayerPurpose(
        "Where partial layers were mapped",
        "Each layer is taken as complete, unless it is marked as partial.",
        "The office draws it",
        ("layer",),
    ),
}

# Best first, without underscores. A shapefile cuts each at ten letters.
_LIKELY_FIELDS = {
    "name": "name gnisname mcdname basinname streamname waterbodyname localwaterbodyname officialname "
    "muniname riversysname fullname streetname roadname rowname label",
    "kind": "kind ctv munitype ctvtype type",
    "trout_class": "troutclass troutclasscode class",
    "hsg": "hsg hydgrp hydgrpdcd hydrogroup hydrologicgroup",
    "parcel_number": "parcelnumber parcelno parcelnum parcelid parcel taxparcelid taxkey pin apn",
    "site_address": "siteaddress propertyaddress siteadress situsaddress siteaddr propaddr address",
    "layer": "layer",
}


SOIL_NAME_FIELDS = ("name", "musym", "muname", "map_unit", "texture")  # that may give a map unit or a texture


def fields_read(layer: str, fields: Mapping[str, str]) -> dict[str, str]:
    """Those of a feature's fields that a review reads. It keeps no others, since it is a public record."""
    wanted = {"name", *LAYER_PURPOSES[layer].fields}
    wanted.update(filter(SOIL_GROUP_FIELD.fullmatch, fields if layer == "soils" else ()))
    wanted.update((*SOIL_NAME_FIELDS, "kwfact", "kffact") if layer == "soils" else ())
    return {key: value for key, value in fields.items() if key in wanted}


def guess_fields(name: str, columns: Iterable[str]) -> dict[str, str]:
    """For each of our fields that a column seems to hold, the name of that column."""
    by_bare_name = {column.lower().replace("_", ""): column for column in columns}
    truncated = {bare: column for bare, column in by_bare_name.items() if len(column) == 10}
    guesses = {}
    for ours in LAYER_PURPOSES[name].fields:
        likely = _LIKELY_FIELDS[ours].split()
        found = [by_bare_name[word] for word in likely if word in by_bare_name]
        found += [column for word in likely for bare, column in truncated.items() if word.startswith(bare)]
        if found:
            guesses[ours] = found[0]
    return guesses


def int_if_whole(value: Any) -> Any:
    """A whole number as an int. A column with nulls gives them as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def parcel_key(number: object) -> str:
    """A parcel number for matching: no punctuation, nor the leading zeros that a field of numbers loses."""
    return "".join(filter(str.isalnum, str(int_if_whole(number)))).upper().lstrip("0")
