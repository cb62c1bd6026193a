"""The facts of an application, from a TOML file, a table's row or a form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...base.keys import Dialect, Keys, never_blank, toml_key_namer
from ...base.parsing import is_not_stated, parse_date, parse_number, parse_yes_no, snake_case
from ...base.text import read_toml
from ...gis.units import SQFT_PER_ACRE
from ...model.facts import FACT_SPECS, TABLE_FACTS, Exemption, FactKind, Facts, LandUse
from ...model.notes import Note
from ...model.packet import Packet
from ...model.plan import Role
from ...model.ponds import POND_MODEL
from .pond_model import json_safe_table

LARGEST_NUMBER = 1e12
_FREE_TEXT = {*Role, "name", *(key for key, spec in FACT_SPECS.items() if spec.kind is FactKind.TEXT)}
_KEYS = dict.fromkeys([*FACT_SPECS, "layers", *TABLE_FACTS])
_FACTS_DIALECT = Dialect(never_blank)  # as a project's name, "N/A" is kept
_LAYERS_DIALECT = Dialect(lambda value: value is None, top_keys=FACT_SPECS, last_wins=True)
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_OTHER_NAMES = {
    LandUse.UNDEVELOPED: "vacant vacant_land vacant_lot woods woodland",
    LandUse.AGRICULTURAL: "ag agriculture farm farmland cropland pasture",
    LandUse.ONE_TWO_FAMILY: "single_family one_family two_family duplex one_or_two_family one_and_two_family "
    "1_2_family house sfr sfd 1_family 2_family",
    LandUse.MULTIFAMILY: "multi_family apartment apartments mfr",
    LandUse.COMMERCIAL: "retail office offices restaurant hotel",
    LandUse.INDUSTRIAL: "manufacturing factory light_industrial",
    LandUse.INSTITUTIONAL: "school church hospital",
    LandUse.ROAD: "street highway roadway",
}
_USE_SPELLINGS = {name: use for use, names in _OTHER_NAMES.items() for name in names.split()}
_DWELLING_WORD = re.compile(r"(?<=family)_(residential|residence|home|house|dwelling)s?$|^residential_(?=.)")
_UNIT_SPELLINGS = {
    "cu yd": r"c\.?y\.?|cu\.? ?yds?\.?|cubic yards?",
    "ft": r"ft\.?|feet|l\.?f\.?|'",
    "sq ft": r"s\.?f\.?|sq\.? ?(ft\.?|feet)|square (feet|ft\.?)|ft\.?\^?[2\u00b2]",
    "min": r"min\.?|minutes",
}


@dataclass(frozen=True)
class Application:
    """What an application states: its facts, and which layers play which roles."""

    facts: Mapping[str, Any] = field(default_factory=dict)  # only those stated
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by role; () means none
    packet: Packet = field(default_factory=Packet, compare=False)  # the documents that say it


def parse_fact(key: str, value: Any) -> Any:
    """A value as the type that Facts gives it, or None where it states nothing. Raises ValueError."""
    spec = FACT_SPECS[key]
    if spec.kind is FactKind.EXEMPTIONS:
        return None if is_not_stated(value) else _parse_exemptions(value)
    if isinstance(value, list | tuple | Mapping):
        raise ValueError("not a single value")
    if spec.kind is FactKind.TEXT:
        return None if value is None else str(value).replace("\u00a0", " ").strip() or None
    if is_not_stated(value):
        return None
    if spec.kind is FactKind.DATE:
        return parse_date(value)
    if spec.kind is FactKind.USE:
        return _parse_use(value)
    if spec.kind is FactKind.NUMBER:
        return _parse_amount(value, spec.unit)
    return parse_yes_no(value)


def _parse_use(value: Any) -> LandUse:
    word = _DWELLING_WORD.sub("", snake_case(str(value)))
    try:
        return _USE_SPELLINGS.get(word) or LandUse(word)
    except ValueError:
        raise ValueError(f"not one of {', '.join(LandUse)}") from None


def _parse_exemptions(value: Any) -> tuple[Exemption, ...]:
    items = value if isinstance(value, list | tuple) else re.split(r"[,;|\n]| and ", str(value))
    words = [word for item in items if (word := snake_case(str(item))) not in ("", "none", "no", "false")]
    try:
        return tuple(dict.fromkeys(Exemption(word) for word in words))
    except ValueError:
        raise ValueError(f"not a list drawn from {', '.join(Exemption)}") from None


def _parse_amount(value: Any, unit: str) -> float:
    if unit == "sq ft" and (acres := re.fullmatch(r"(?i)(.*?)(ac|acres?)\.?", str(value).strip())):
        return float(round(_parse_amount(acres[1], "ac") * SQFT_PER_ACRE))
    if isinstance(value, str):
        value = re.sub(rf"(?i)({_UNIT_SPELLINGS.get(unit, re.escape(unit))})$", "", value.strip())
        if unit == "sq ft" and _POINT_OR_THOUSANDS.fullmatch(value.strip()):
            raise ValueError("ambiguous: write thousands with a comma, as in 45,000")
    number = parse_number(value)
    if number < 0:
        raise ValueError("below zero")
    if number > LARGEST_NUMBER:
        raise ValueError("too large a number")
    return number


def parse_application(table: Mapping[str, Any], source: str) -> Application:
    """Read an application's table. `source` says where it came from, for messages."""
    keys = Keys(table, _KEYS, toml_key_namer(source), dialect=_FACTS_DIALECT)
    facts: dict[str, Any] = {}
    for key in keys:
        if key in TABLE_FACTS:
            if section := _section(keys, key):
                facts[key] = section if key == "runoff" else json_safe_table(section)
        elif key != "layers":
            facts[key] = keys.parse(key, partial(parse_fact, key), "Correct it, or leave it out.")
    layers = Keys(_section(keys, "layers"), tuple(Role), toml_key_namer(source), ("layers",), _LAYERS_DIALECT)
    stated = {key: fact for key, fact in facts.items() if fact is not None}
    return Application(stated, {role: _layer_names(layers, role) for role in layers})


def _section(keys: Keys, key: str) -> Mapping[str, Any]:
    """A section as it was written, for another reader."""
    value = keys.values.get(key)
    if isinstance(value, Mapping):
        return value
    if is_not_stated(value):
        return {}
    raise keys.error(key, f"must be a section. Write [{key}] on a line, with its keys below.")


def _layer_names(layers: Keys, role: str) -> tuple[str, ...]:
    names = layers.as_list(role)
    if not all(isinstance(name, str | int) and not isinstance(name, bool) for name in names):
        raise layers.value_error(role, 'Give a layer\'s name, a list of them, or "".')
    return tuple(str(name).strip() for name in names if str(name).strip())


def read_application(path: Path, name: str = "") -> Application:
    return parse_application(read_toml(path, name, _FREE_TEXT), name or path.name)


def with_pond_model(facts: Application, path: Path | None) -> Application:
    """The application with the pond model in the reviewer's own file, so a fault is refused at once."""
    if path is None:
        return facts
    from ...hydrology.ponds.reading import read_pond_model

    table = json_safe_table(read_toml(path))
    read_pond_model(table, toml_key_namer(path.name), with_plan=True)
    return replace(facts, facts={**facts.facts, POND_MODEL: table})


def merge_facts(applicant: Application, reviewer: Application) -> tuple[Facts, tuple[Note, ...]]:
    """Combine both parties' facts. The reviewer's win, with a note for each that differs."""
    notes = tuple(
        _overruling_note(key, applicant.facts[key], value)
        for key, value in reviewer.facts.items()
        if key in applicant.facts and _comparable(applicant.facts[key]) != _comparable(value)
    )
    return Facts(**{**applicant.facts, **reviewer.facts}), (*applicant.packet.notes(reviewer.facts), *notes)


def _comparable(value: Any) -> Any:
    return set(value) if isinstance(value, tuple) else value


def _overruling_note(key: str, applicants: Any, reviewers: Any) -> Note:
    if what := TABLE_FACTS.get(key):
        return Note(f"The reviewer's {what} was used in place of the applicant's.", prominent=True)
    given, used = format_fact(applicants), format_fact(reviewers)
    matters = FACT_SPECS[key].kind not in (FactKind.TEXT, FactKind.DATE)
    return Note(f"The applicant gave {key} as {given}; the reviewer's {used} was used.", prominent=matters)


def format_fact(fact: Any) -> str:
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    if isinstance(fact, float):
        return f"{fact:,.12g}"
    if isinstance(fact, tuple):
        return ", ".join(fact) or "none"
    return str(fact)
