"""The facts of an application, from a TOML file, a table's row or a form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.text import read_toml
from ..base.values import is_not_stated, nearest, parse_date, parse_number, parse_yes_no, snake
from ..model.facts import FACT_SPECS, Exemption, Facts, Kind, Use
from ..model.notes import Note
from ..model.plan import Role
from ..model.ponds import POND_MODEL
from .pond_model import plain_table

LARGEST_NUMBER = 1e12
_FREE_TEXT = frozenset([*(key for key, spec in FACT_SPECS.items() if spec.kind is Kind.TEXT), *Role, "name"])
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_USE_SPELLINGS = {
    "vacant": Use.UNDEVELOPED,
    "ag": Use.AGRICULTURAL,
    "agriculture": Use.AGRICULTURAL,
    "single_family": Use.ONE_TWO_FAMILY,
    "one_family": Use.ONE_TWO_FAMILY,
    "two_family": Use.ONE_TWO_FAMILY,
    "duplex": Use.ONE_TWO_FAMILY,
    "one_or_two_family": Use.ONE_TWO_FAMILY,
    "one_and_two_family": Use.ONE_TWO_FAMILY,
    "1_2_family": Use.ONE_TWO_FAMILY,
    "multi_family": Use.MULTIFAMILY,
    **dict.fromkeys(("vacant_land", "vacant_lot", "woods", "woodland"), Use.UNDEVELOPED),
    **dict.fromkeys(("farm", "farmland", "cropland", "pasture"), Use.AGRICULTURAL),
    **dict.fromkeys(("house", "sfr", "sfd", "1_family", "2_family"), Use.ONE_TWO_FAMILY),
    **dict.fromkeys(("apartment", "apartments", "mfr"), Use.MULTIFAMILY),
    **dict.fromkeys(("retail", "office", "offices", "restaurant", "hotel"), Use.COMMERCIAL),
    **dict.fromkeys(("manufacturing", "factory", "light_industrial"), Use.INDUSTRIAL),
    **dict.fromkeys(("school", "church", "hospital"), Use.INSTITUTIONAL),
    **dict.fromkeys(("street", "highway", "roadway"), Use.ROAD),
}
_DWELLING_WORD = re.compile(r"(?<=family)_(residential|residence|home|house|dwelling)s?$|^residential_(?=.)")
_UNIT_SPELLINGS = {
    "cu yd": r"c\.?y\.?|cu\.? ?yds?\.?|cubic yards?",
    "ft": r"ft\.?|feet|l\.?f\.?|'",
    "sq ft": r"s\.?f\.?|sq\.? ?ft\.?|square feet|ft[2\u00b2]",
    "min": r"min\.?|minutes",
}


@dataclass(frozen=True)
class Application:
    facts: Mapping[str, Any] = field(default_factory=dict)  # only those stated
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by role; () means none


def parse_fact(key: str, value: Any) -> Any:
    """A value as the type that Facts gives it, or None where it states nothing. Raises ValueError."""
    spec = FACT_SPECS[key]
    if spec.kind is Kind.EXEMPTIONS:
        return None if is_not_stated(value) else _exemptions(value)
    if isinstance(value, list | tuple | Mapping):
        raise ValueError("not a single value")
    if spec.kind is Kind.TEXT:
        return None if value is None else str(value).replace("\u00a0", " ").strip() or None
    if is_not_stated(value):
        return None
    if spec.kind is Kind.DATE:
        return parse_date(value)
    if spec.kind is Kind.USE:
        return _use(value)
    if spec.kind is Kind.NUMBER:
        return _amount(value, spec.unit)
    return parse_yes_no(value)


def _use(value: Any) -> Use:
    word = _DWELLING_WORD.sub("", snake(str(value)))
    try:
        return _USE_SPELLINGS.get(word) or Use(word)
    except ValueError:
        raise ValueError(f"not one of {', '.join(Use)}") from None


def _exemptions(value: Any) -> tuple[Exemption, ...]:
    items = value if isinstance(value, list | tuple) else re.split(r"[,;|\n]| and ", str(value))
    words = [word for item in items if (word := snake(str(item))) not in ("", "none", "no", "false")]
    try:
        return tuple(dict.fromkeys(Exemption(word) for word in words))
    except ValueError:
        raise ValueError(f"not a list drawn from {', '.join(Exemption)}") from None


def _amount(value: Any, unit: str) -> float:
    if isinstance(value, str):
        value = re.sub(rf"(?i)({_UNIT_SPELLINGS.get(unit, re.escape(unit))})$", "", value.strip())
    if unit == "sq ft" and isinstance(value, str) and _POINT_OR_THOUSANDS.fullmatch(value.strip()):
        raise ValueError("ambiguous: write thousands with a comma, as in 45,000")
    number = parse_number(value)
    if number < 0:
        raise ValueError("below zero")
    if number > LARGEST_NUMBER:
        raise ValueError("too large a number")
    return number


def application_from(table: Mapping[str, Any], source: str) -> Application:
    """`source` says where the table came from, for messages."""
    facts: dict[str, Any] = {}
    layers: dict[str, tuple[str, ...]] = {}
    seen = set()
    for written, value in table.items():
        key = snake(written)
        if key in seen:
            raise InputError(f"{source}: '{key}' is given twice. Keep one.")
        seen.add(key)
        if key == "layers":
            layers = _layer_choices(_section(key, value, source), source)
        elif key == "runoff":
            if runoff := _section(key, value, source):
                facts[key] = runoff
        elif key == POND_MODEL:
            if model := _section(key, value, source):
                facts[key] = plain_table(model)
        elif key not in FACT_SPECS:
            meant = nearest(key, [*FACT_SPECS, "layers", "runoff", POND_MODEL])
            raise InputError(f"{source}: '{written}' is not a known fact. Did you mean '{meant}'?")
        elif (fact := _stated(key, value, source)) is not None:
            facts[key] = fact
    return Application(facts, layers)


def _stated(key: str, value: Any, source: str) -> Any:
    try:
        return parse_fact(key, value)
    except ValueError as error:
        raise InputError(
            f"{source}: {key} is '{str(value)[:80]}', which is {error}. Correct it, or leave it out."
        ) from error


def _section(key: str, value: Any, source: str) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    if is_not_stated(value):
        return {}
    raise InputError(f"{source}: '{key}' must be a section. Write [{key}] on a line, with its keys below.")


def _layer_choices(table: Mapping[str, Any], source: str) -> dict[str, tuple[str, ...]]:
    choices = {}
    for written, value in table.items():
        role = snake(written)
        if role in FACT_SPECS:
            raise InputError(
                f"{source}: the fact '{written}' stands below [layers]. Move it above that line."
            )
        if role not in tuple(Role):
            raise InputError(
                f"{source}: '{written}' in [layers] is not a role. Did you mean '{nearest(role, Role)}'?"
            )
        if value is None:
            continue
        names = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(name, str | int) and not isinstance(name, bool) for name in names):
            raise InputError(f'{source}: give {written} in [layers] a layer\'s name, a list of them, or "".')
        choices[role] = tuple(str(name).strip() for name in names if str(name).strip())
    return choices


def read_application(path: Path, name: str = "") -> Application:
    return application_from(read_toml(path, name, _FREE_TEXT), name or path.name)


def with_pond_model(facts: Application, path: Path | None) -> Application:
    """The reviewer's own model is theirs to mend, so a fault in it is refused at once."""
    if path is None:
        return facts
    from ..hydrology.ponds.keys import in_file
    from ..hydrology.ponds.reading import read_model

    table = plain_table(read_toml(path))
    read_model(table, in_file(path.name), with_plan=True)
    return replace(facts, facts={**facts.facts, POND_MODEL: table})


def merge_facts(applicant: Application, reviewer: Application) -> tuple[Facts, tuple[Note, ...]]:
    """The reviewer's facts win, with a note for each that differs."""
    notes = tuple(
        _overruled(key, applicant.facts[key], value)
        for key, value in reviewer.facts.items()
        if key in applicant.facts and _comparable(applicant.facts[key]) != _comparable(value)
    )
    return Facts(**{**applicant.facts, **reviewer.facts}), notes


def _comparable(value: Any) -> Any:
    return set(value) if isinstance(value, tuple) else value


def _overruled(key: str, applicants: Any, reviewers: Any) -> Note:
    if key == POND_MODEL:
        return Note("The reviewer's pond model was used in place of the applicant's.", prominent=True)
    if key == "runoff":
        return Note("The reviewer's [runoff] table was used in place of the applicant's.", prominent=True)
    return Note(
        f"The applicant gave {key} as {shown(applicants)}; the reviewer's {shown(reviewers)} was used.",
        prominent=FACT_SPECS[key].kind not in (Kind.TEXT, Kind.DATE),
    )


def shown(fact: Any) -> str:
    """A fact's value in plain words."""
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    if isinstance(fact, float):
        return f"{fact:,.12g}"
    if isinstance(fact, tuple):
        return ", ".join(fact) or "none"
    return str(fact)
