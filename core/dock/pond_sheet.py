"""A pond model as the rows of a form, and back again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import InputError
from ..base.values import parse_number, parse_yes_no, snake
from ..hydrology.entries import years_of
from ..hydrology.ponds.devices import OUTLET_KEYS
from ..intake.pond_model import table_rows

Row = Mapping[str, str]  # what is typed in each column
Table = dict[str, Any]

OPEN, BURIED = "open", "buried"
POND_NUMBERS = ("start_ft", "top_ft", "exfiltration_in_hr", "tailwater_ft")
_PLACE = ("easting", "northing")
_FRAME = ("frame_width_in", "frame_length_in")


@dataclass(frozen=True)
class PondPage:
    fields: Row  # name, to, wet, POND_NUMBERS and its place
    storage: Sequence[Row] = ()  # a row with a `part` begins a new one
    outlets: Sequence[Row] = ()


@dataclass(frozen=True)
class PondSheet:
    weighting: str = "cn"
    areas: Sequence[Row] = ()  # a row with no name is a further part of the one above
    before: Sequence[Row] = ()
    junctions: Sequence[Row] = ()
    ponds: Sequence[PondPage] = ()
    buildings: Sequence[Row] = ()
    declared: Mapping[tuple[str, str, str], str] = field(default_factory=dict)  # by node, figure and storm
    storms: Any = None  # carried through as they came


def outlet_columns(kind: str) -> set[str]:
    """Those that an outlet of that type can fill."""
    keys = {"name", "type", "through", *OUTLET_KEYS.get(kind, ())}
    return keys | set(_FRAME) if "frame_in" in keys else keys


def sheet_of(table: Mapping[str, Any]) -> PondSheet:
    """It takes in whatever it can of a faulty model, so that the form can be used to mend it."""
    top = _keys(table)
    return PondSheet(
        weighting=snake(_text(top.get("weighting"))) or "cn",
        areas=list(_area_rows(top.get("subcatchments"))),
        before=list(_area_rows(top.get("before"))),
        junctions=[
            {"name": name, "to": _text(keys.get("to"))} for name, keys in _named(top.get("junctions"))
        ],
        ponds=[_page(name, keys) for name, keys in _named(top.get("ponds"))],
        buildings=[
            {"name": name, **_texts(keys, "lowest_opening_ft"), **_spread(_PLACE, keys.get("at"))}
            for name, keys in _named(top.get("buildings"))
        ],
        declared={
            (node, figure, str(years_of(storm) or storm)): _text(value)
            for node, figures in _named(top.get("declared"))
            for figure, storms in figures.items()
            for storm, value in _mapping(storms).items()
        },
        storms=top.get("storms"),
    )


def table_of(sheet: PondSheet) -> Table:
    """Refuses only what a table could not hold. The model's reader judges the rest."""
    ponds = [{**_pond(page), "name": page.fields.get("name", "")} for page in sheet.ponds]
    table = {
        "weighting": sheet.weighting,
        "storms": sheet.storms,
        "subcatchments": _areas(sheet.areas, "subcatchment"),
        "before": _areas(sheet.before, "area before development"),
        "ponds": _by_name(ponds, "pond"),
        "junctions": _by_name([_filled(row) for row in sheet.junctions], "junction"),
        "buildings": _by_name(
            [
                {**_values(row, "lowest_opening_ft"), **_words(row, "name"), **_gathered("at", _PLACE, row)}
                for row in sheet.buildings
            ],
            "building",
        ),
    }
    declared: Table = {}
    for (node, figure, storm), typed in sheet.declared.items():
        if typed and any(node in table[kind] for kind in ("subcatchments", "ponds", "junctions")):
            declared.setdefault(node, {}).setdefault(figure, {})[storm] = _value(typed)
    return _filled({**table, "declared": declared})


def not_shown(table: Mapping[str, Any]) -> list[str]:
    """The keys of a model that the form has no place for."""

    def missing(given: Any, kept: Any, path: str) -> Iterator[str]:
        if isinstance(given, list) and isinstance(kept, list):
            for one, other in zip(given, kept, strict=False):
                yield from missing(one, other, path)
        for key, value in _mapping(given).items() if isinstance(kept, Mapping) else ():
            same = next((one for one in (key.strip(), snake(key), str(years_of(key))) if one in kept), None)
            if same is not None:
                yield from missing(value, kept[same], f"{path}{key}.")
            elif value not in ("", {}, []) and snake(key) not in ("parts", "buried"):
                yield path + key

    try:
        return list(missing(table, table_of(sheet_of(table)), ""))
    except InputError:
        return []


def _area_rows(tables: Any) -> Iterator[Row]:
    for name, keys in _named(tables):
        first, *others = [_spread(("acres", "cn"), part) for part in _listed(keys.get("parts"))] or [{}]
        yield {"name": name, **_texts(keys, "acres", "cn", "tc_min", "to"), **first}
        yield from others


def _areas(rows: Sequence[Row], what: str) -> Table:
    groups: list[list[Row]] = []
    for row in filter(_filled, rows):
        is_a_part = groups and row.get("name", "") in ("", groups[-1][0].get("name"))
        if is_a_part and all(row.get(key, "") in ("", groups[-1][0].get(key)) for key in ("tc_min", "to")):
            groups[-1].append(row)
        else:
            groups.append([row])
    areas = []
    for first, *others in groups:
        parts = {"parts": [[_value(row.get(key, "")) for key in ("acres", "cn")] for row in (first, *others)]}
        figures = parts if others else _values(first, "acres", "cn")
        areas.append({**figures, **_values(first, "tc_min"), **_words(first, "name", "to")})
    return _by_name(areas, what)


def _page(name: str, keys: Table) -> PondPage:
    storage = []
    for part in map(_keys, _listed(keys.get("storage"))):
        first, *others = [_spread(("elevation", "sqft"), row) for row in _listed(part.get("areas"))] or [{}]
        is_buried = _yes_no(part["buried"]) == "yes" if "buried" in part else _has_voids(part.get("voids"))
        storage += [{**first, **_texts(part, "voids"), "part": BURIED if is_buried else OPEN}, *others]
    outlets = [
        {
            **{key: _text(value) for key, value in outlet.items() if key in outlet_columns(kind)},
            **(_spread(_FRAME, outlet.get("frame_in")) if kind == "grate" else {}),
            "name": title,
            "type": kind,
        }
        for title, outlet in _named(keys.get("outlets"))
        for kind in [snake(_text(outlet.get("type")))]
    ]
    fields = {"name": name, **_texts(keys, "to", *POND_NUMBERS), **_spread(_PLACE, keys.get("at"))}
    return PondPage({**fields, "wet": _yes_no(keys.get("wet"))}, storage, outlets)


def _pond(page: PondPage) -> Table:
    storage: list[Table] = []
    for row in filter(_filled, page.storage):
        if row.get("part") or row.get("voids") or not storage:
            is_buried = row["part"] == BURIED if row.get("part") else _has_voids(row.get("voids"))
            kind = {} if is_buried == _has_voids(row.get("voids")) else {"buried": is_buried}
            storage.append({"areas": [], **_values(row, "voids"), **kind})
        storage[-1]["areas"].append([_value(row.get(key, "")) for key in ("elevation", "sqft")])
    outlets = [_outlet(row, number) for number, row in enumerate(filter(_filled, page.outlets), 1)]
    fields = page.fields
    return {
        **_words(fields, "to"),
        **_values(fields, *POND_NUMBERS),
        **_gathered("at", _PLACE, fields),
        **({"wet": fields["wet"] == "yes"} if fields.get("wet") else {}),
        **_filled({"storage": storage, "outlets": _by_name(outlets, f"outlet of {fields.get('name')}")}),
    }


def _has_voids(voids: Any) -> bool:
    """Such a volume is buried, unless it says otherwise."""
    share = _value(_text(voids))
    return isinstance(share, float) and share < 1


def _outlet(row: Row, number: int) -> Table:
    own = outlet_columns(row.get("type", ""))
    outlet = {
        "name": row.get("name") or f"#{number}",
        **_words(row, "type", "through"),
        **_values(row, *sorted(own - {"name", "type", "through", "flows", "frame_in", *_FRAME})),
        **(_gathered("frame_in", _FRAME, row) if "frame_in" in own else {}),
    }
    if "flows" in own and row.get("flows"):
        outlet["flows"] = [list(map(_value, cells)) for cells in table_rows(row["flows"].replace(";", "\n"))]
    return outlet


def _by_name(rows: Sequence[Table], what: str) -> Table:
    named: Table = {}
    for row in filter(None, rows):
        name = row.get("name", "")
        if not name:
            raise InputError(f"One {what} has no name. Give it one, or clear its row.")
        if name in named:
            raise InputError(f"More than one {what} is named '{name}'. Rename one.")
        named[name] = {key: value for key, value in row.items() if key != "name"}
    return named


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _keys(table: Any) -> Table:
    return {snake(key): value for key, value in _mapping(table).items()}


def _named(tables: Any) -> Iterator[tuple[str, Table]]:
    return ((name.strip(), _keys(table)) for name, table in _mapping(tables).items())


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(" ".join(map(_text, _listed(row))) for row in value)
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value).strip()


def _texts(keys: Table, *names: str) -> Row:
    return {name: _text(keys.get(name)) for name in names}


def _spread(columns: Sequence[str], values: Any) -> Row:
    return dict(zip(columns, map(_text, _listed(values)), strict=False))


def _yes_no(value: Any) -> str:
    try:
        return "yes" if parse_yes_no(value) else "no"
    except ValueError:
        return ""


def _value(typed: str) -> float | str:
    """What is no number is kept as typed, for the reader to name."""
    try:
        return parse_number(typed)
    except ValueError:
        return typed


def _values(row: Row, *columns: str) -> Table:
    return {column: _value(row[column]) for column in columns if row.get(column)}


def _words(row: Row, *columns: str) -> Table:
    return {column: row[column] for column in columns if row.get(column)}


def _gathered(key: str, columns: Sequence[str], row: Row) -> Table:
    typed = [row.get(column, "") for column in columns]
    return {key: list(map(_value, typed))} if any(typed) else {}


def _filled(row: Mapping[str, Any]) -> Table:
    return {key: value for key, value in row.items() if value}
