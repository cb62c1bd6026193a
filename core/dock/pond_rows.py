"""A pond model as the rows of a form, and back again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import InputError
from ..base.parsing import parse_number, parse_yes_no, snake_case
from ..hydrology.declared import parse_return_period
from ..hydrology.ponds.outlets import OUTLET_KEYS
from ..intake.documents.pond_model import parse_table_text

Row = Mapping[str, str]  # what is typed in each column
TomlTable = dict[str, Any]

OPEN, BURIED = "open", "buried"
POND_NUMBERS = ("start_ft", "top_ft", "exfiltration_in_hr", "tailwater_ft")
_POINT = ("easting", "northing")
_FRAME_COLUMNS = ("frame_width_in", "frame_length_in")


@dataclass(frozen=True)
class PondRows:
    """One pond, as the rows of its tab."""

    fields: Row  # name, to, wet, POND_NUMBERS and its place
    storage: Sequence[Row] = ()  # a row with a `part` begins a new one
    outlets: Sequence[Row] = ()


@dataclass(frozen=True)
class ModelRows:
    """A whole pond model, as the rows of the form."""

    weighting: str = "cn"
    areas: Sequence[Row] = ()  # a row with no name is a further part of the one above
    before: Sequence[Row] = ()
    junctions: Sequence[Row] = ()
    ponds: Sequence[PondRows] = ()
    buildings: Sequence[Row] = ()
    declared: Mapping[tuple[str, str, str], str] = field(default_factory=dict)  # by node, figure and storm
    storms: Any = None  # carried through as they came


def outlet_columns(kind: str) -> set[str]:
    """The columns that an outlet of that type can fill."""
    keys = {"name", "type", "through", *OUTLET_KEYS.get(kind, ())}
    return keys | set(_FRAME_COLUMNS) if "frame_in" in keys else keys


def model_to_rows(table: Mapping[str, Any]) -> ModelRows:
    """A model's table as the form's rows: whatever it can take of a faulty one, so the form can mend it."""
    top = _snake_keys(table)
    return ModelRows(
        weighting=snake_case(_cell_text(top.get("weighting"))) or "cn",
        areas=list(_subcatchment_rows(top.get("subcatchments"))),
        before=list(_subcatchment_rows(top.get("before"))),
        junctions=[
            {"name": name, **_cells(keys, "to")} for name, keys in _named_tables(top.get("junctions"))
        ],
        ponds=[_pond_rows(name, keys) for name, keys in _named_tables(top.get("ponds"))],
        buildings=[
            {"name": name, **_cells(keys, "lowest_opening_ft"), **_split_into_cells(_POINT, keys.get("at"))}
            for name, keys in _named_tables(top.get("buildings"))
        ],
        declared={
            (node, figure, str(parse_return_period(storm) or storm)): _cell_text(value)
            for node, figures in _named_tables(top.get("declared"))
            for figure, storms in figures.items()
            for storm, value in _as_mapping(storms).items()
        },
        storms=top.get("storms"),
    )


def rows_to_model(rows: ModelRows) -> TomlTable:
    """The rows as a model's table. It refuses only what no table could hold; the reader judges the rest."""
    ponds = [{**_pond_table(page), "name": page.fields.get("name", "")} for page in rows.ponds]
    buildings = [
        _number_cells(row, "lowest_opening_ft") | _text_cells(row, "name") | _join_cells("at", _POINT, row)
        for row in rows.buildings
    ]
    table = {
        "weighting": rows.weighting,
        "storms": rows.storms,
        "subcatchments": _subcatchment_tables(rows.areas, "subcatchment"),
        "before": _subcatchment_tables(rows.before, "area before development"),
        "ponds": _by_name(ponds, "pond"),
        "junctions": _by_name([_without_blanks(row) for row in rows.junctions], "junction"),
        "buildings": _by_name(buildings, "building"),
    }
    declared: TomlTable = {}
    for (node, figure, storm), typed in rows.declared.items():
        if typed and any(node in table[kind] for kind in ("subcatchments", "ponds", "junctions")):
            declared.setdefault(node, {}).setdefault(figure, {})[storm] = _parse_cell(typed)
    return _without_blanks({**table, "declared": declared})


def keys_not_shown(table: Mapping[str, Any]) -> list[str]:
    """The keys of a model that the form has no place for."""

    def missing(given: Any, shown: Any, path: str) -> Iterator[str]:
        if isinstance(given, list) and isinstance(shown, list):
            for item, other in zip(given, shown, strict=False):
                yield from missing(item, other, path)
        for key, value in _as_mapping(given).items() if isinstance(shown, Mapping) else ():
            spellings = (key.strip(), snake_case(key), str(parse_return_period(key)))
            same = next((spelling for spelling in spellings if spelling in shown), None)
            if same is not None:
                yield from missing(value, shown[same], f"{path}{key}.")
            elif value not in ("", {}, []) and snake_case(key) not in ("parts", "buried"):
                yield path + key

    try:
        return list(missing(table, rows_to_model(model_to_rows(table)), ""))
    except InputError:
        return []


def _subcatchment_rows(tables: object) -> Iterator[Row]:
    for name, keys in _named_tables(tables):
        first, *others = _rows_of_cells(("acres", "cn"), keys.get("parts"))
        yield {"name": name, **_cells(keys, "acres", "cn", "tc_min", "to"), **first}
        yield from others


def _subcatchment_tables(rows: Sequence[Row], what: str) -> TomlTable:
    groups: list[list[Row]] = []
    for row in filter(_without_blanks, rows):
        is_a_part = groups and row.get("name", "") in ("", groups[-1][0].get("name"))
        if is_a_part and all(row.get(key, "") in ("", groups[-1][0].get(key)) for key in ("tc_min", "to")):
            groups[-1].append(row)
        else:
            groups.append([row])
    areas = []
    for first, *others in groups:
        parts = [[_parse_cell(row.get(key, "")) for key in ("acres", "cn")] for row in (first, *others)]
        figures = {"parts": parts} if others else _number_cells(first, "acres", "cn")
        areas.append({**figures, **_number_cells(first, "tc_min"), **_text_cells(first, "name", "to")})
    return _by_name(areas, what)


def _pond_rows(name: str, keys: TomlTable) -> PondRows:
    storage = []
    for part in map(_snake_keys, _as_list(keys.get("storage"))):
        first, *others = _rows_of_cells(("elevation", "sqft"), part.get("areas"))
        is_buried = _yes_no(part["buried"]) == "yes" if "buried" in part else _has_voids(part.get("voids"))
        storage += [{**first, **_cells(part, "voids"), "part": BURIED if is_buried else OPEN}, *others]
    outlets = []
    for title, outlet in _named_tables(keys.get("outlets")):
        kind = snake_case(_cell_text(outlet.get("type")))
        cells = {key: _cell_text(value) for key, value in outlet.items() if key in outlet_columns(kind)}
        frame = _split_into_cells(_FRAME_COLUMNS, outlet.get("frame_in")) if kind == "grate" else {}
        outlets.append({**cells, **frame, "name": title, "type": kind})
    fields = {"name": name, **_cells(keys, "to", *POND_NUMBERS), **_split_into_cells(_POINT, keys.get("at"))}
    return PondRows({**fields, "wet": _yes_no(keys.get("wet"))}, storage, outlets)


def _pond_table(page: PondRows) -> TomlTable:
    storage: list[TomlTable] = []
    for row in filter(_without_blanks, page.storage):
        if row.get("part") or row.get("voids") or not storage:
            is_buried = row["part"] == BURIED if row.get("part") else _has_voids(row.get("voids"))
            kind = {} if is_buried == _has_voids(row.get("voids")) else {"buried": is_buried}
            storage.append({"areas": [], **_number_cells(row, "voids"), **kind})
        storage[-1]["areas"].append([_parse_cell(row.get(key, "")) for key in ("elevation", "sqft")])
    outlets = [_outlet_table(row, n) for n, row in enumerate(filter(_without_blanks, page.outlets), 1)]
    fields = page.fields
    table = (
        _text_cells(fields, "to") | _number_cells(fields, *POND_NUMBERS) | _join_cells("at", _POINT, fields)
    )
    if fields.get("wet"):
        table["wet"] = fields["wet"] == "yes"
    named_outlets = _by_name(outlets, f"outlet of {fields.get('name')}")
    return table | _without_blanks({"storage": storage, "outlets": named_outlets})


def _has_voids(voids: object) -> bool:
    """Whether a volume is only partly open. Such a one is buried, unless it says otherwise."""
    share = _parse_cell(_cell_text(voids))
    return isinstance(share, float) and share < 1


def _outlet_table(row: Row, number: int) -> TomlTable:
    applicable = outlet_columns(row.get("type", ""))
    numbers = sorted(applicable - {"name", "type", "through", "flows", "frame_in", *_FRAME_COLUMNS})
    outlet: TomlTable = {"name": row.get("name") or f"#{number}"}
    outlet |= _text_cells(row, "type", "through") | _number_cells(row, *numbers)
    if "frame_in" in applicable:
        outlet |= _join_cells("frame_in", _FRAME_COLUMNS, row)
    if "flows" in applicable and row.get("flows"):
        rating = parse_table_text(row["flows"].replace(";", "\n"))
        outlet["flows"] = [list(map(_parse_cell, cells)) for cells in rating]
    return outlet


def _by_name(rows: Sequence[TomlTable], what: str) -> TomlTable:
    named: TomlTable = {}
    for row in filter(None, rows):
        name = row.get("name", "")
        if not name:
            raise InputError(f"One {what} has no name. Give it one, or clear its row.")
        if name in named:
            raise InputError(f"More than one {what} is named '{name}'. Rename one.")
        named[name] = {key: value for key, value in row.items() if key != "name"}
    return named


def _as_mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _snake_keys(table: object) -> TomlTable:
    return {snake_case(key): value for key, value in _as_mapping(table).items()}


def _named_tables(tables: object) -> Iterator[tuple[str, TomlTable]]:
    return ((name.strip(), _snake_keys(table)) for name, table in _as_mapping(tables).items())


def _as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _cell_text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(" ".join(map(_cell_text, _as_list(row))) for row in value)
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value).strip()


def _cells(keys: TomlTable, *names: str) -> Row:
    return {name: _cell_text(keys.get(name)) for name in names}


def _split_into_cells(columns: Sequence[str], values: object) -> Row:
    return dict(zip(columns, map(_cell_text, _as_list(values)), strict=False))


def _rows_of_cells(columns: Sequence[str], rows: object) -> list[Row]:
    return [_split_into_cells(columns, row) for row in _as_list(rows)] or [{}]


def _yes_no(value: object) -> str:
    try:
        return "yes" if parse_yes_no(value) else "no"
    except ValueError:
        return ""


def _parse_cell(typed: str) -> float | str:
    """A cell as a number. What is no number is kept as typed, for the model's reader to name."""
    try:
        return parse_number(typed)
    except ValueError:
        return typed


def _number_cells(row: Row, *columns: str) -> TomlTable:
    return {column: _parse_cell(row[column]) for column in columns if row.get(column)}


def _text_cells(row: Row, *columns: str) -> TomlTable:
    return {column: row[column] for column in columns if row.get(column)}


def _join_cells(key: str, columns: Sequence[str], row: Row) -> TomlTable:
    typed = [row.get(column, "") for column in columns]
    return {key: list(map(_parse_cell, typed))} if any(typed) else {}


def _without_blanks(row: Mapping[str, Any]) -> TomlTable:
    return {key: value for key, value in row.items() if value}
