"""Coded domains: a field stores a code, and the database keeps the words that people see."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element  # nosec B405: only the type

from ...base.formatting import format_brief_list
from ...base.parsing import snake_case
from ...gis.geopackage import coded_values
from ...model.notes import Note
from ..layers.names import surface_kind
from ..layers.source import Records, cell_text
from .xml_tree import parse_xml

Domain = Mapping[str, str]  # words by code
Domains = Mapping[str, Domain]  # by field

# In these fields the code is itself the value: 98, or soil group B.
_MEASURED = re.compile(r"(^|_)(cn|curve|hsg|soil|hydgrp)")
_ANSWERS = {"y", "n", "yes", "no", "t", "f", "true", "false"}


def apply_domains(records: Records, domains: Domains, where: str) -> Records:
    """The records with words in place of each code that does not speak for itself."""
    words = {
        snake_case(field): {code: text for code, text in domain.items() if text and not surface_kind(code)}
        for field, domain in domains.items()
        if not _MEASURED.search(snake_case(field)) and not {code.lower() for code in domain} <= _ANSWERS
    }
    used = [field for field in words if any(row.get(field) in words[field] for row in records.fields)]
    if not used:
        return records
    rows = [
        {**row, **{field: words[field].get(row[field], row[field]) for field in used if field in row}}
        for row in records.fields
    ]
    fields = format_brief_list(map(repr, used))
    note = Note(f"{where}: the codes in {fields} were read as the words that they stand for.")
    return replace(records, fields=rows, notes=(*records.notes, note))


def geopackage_domains(database: sqlite3.Connection, table: str) -> Domains:
    domains: dict[str, dict[str, str]] = defaultdict(dict)
    for column, code, description in coded_values(database, table):
        domains[str(column)][cell_text(code)] = cell_text(description)
    return domains


def shapefile_domains(records: Records) -> Domains:
    """The words that ArcGIS exports beside each code, in a field such as d_surface, cut to ten letters."""
    fields = {field for row in records.fields for field in row}
    return {
        field: {row[field]: row[beside] for row in records.fields if field in row and beside in row}
        for field in sorted(fields)
        if (beside := f"d_{field}"[:10].rstrip("_")) in fields and beside != field
    }


def _texts_by(parent: Element, tag: str, key: str, value: str) -> dict[str, str]:
    """For each `tag` within an element, the text of its `value` by that of its `key`."""
    return {element.findtext(key, ""): element.findtext(value, "") for element in parent.iter(tag)}


def apply_geodatabase_domains(records: Records, table: str, items_xml: Iterable[str], where: str) -> Records:
    """The records with words in place of the codes that the XML in GDB_Items explains."""
    items = [parse_xml(where, text) for text in items_xml if "CodedValue" in text or table in text]
    coded = {item.findtext("DomainName"): _texts_by(item, "CodedValue", "Code", "Name") for item in items}
    own = next((item for item in items if item.findtext("Name") == table), None)
    if own is None:
        return records
    usual = _texts_by(own, "GPFieldInfoEx", "Name", "DomainName")
    subtype_field = snake_case(own.findtext("SubtypeFieldName", ""))
    subtypes = {element.findtext("SubtypeCode", ""): element for element in own.iter("Subtype")}
    groups: dict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(records.fields):
        groups[code if (code := row.get(subtype_field, "")) in subtypes else ""].append(index)
    rows, notes = list(records.fields), list(records.notes)
    for code, members in groups.items():
        subtype = subtypes.get(code, Element("Subtype"))  # it has a name for its code, and domains of its own
        names = usual | _texts_by(subtype, "SubtypeFieldInfo", "FieldName", "DomainName")
        domains = {field: coded[name] for field, name in names.items() if name and name in coded}
        if code in subtypes:
            domains[subtype_field] = {code: subtype.findtext("SubtypeName", "")}
        part = apply_domains(Records(records.shapes[members], [rows[at] for at in members]), domains, where)
        for index, row in zip(members, part.fields, strict=True):
            rows[index] = row
        notes += part.notes
    return replace(records, fields=rows, notes=tuple(dict.fromkeys(notes)))
