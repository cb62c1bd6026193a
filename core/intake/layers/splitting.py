"""One layer that holds the whole plan, with a field that says what each shape is, as CAD exports often do."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from ...base.errors import InputError
from ...model.notes import Note
from .names import parse_layer_name
from .source import Listing, Records, SourceLayer

_LAYER_FIELDS = ("role", "layer", "layer_name", "name", "type")
_MAX_TRIED = 10


def split_by_field(layers: Sequence[SourceLayer]) -> Listing:
    """Split each mixed layer by the field that gives its roles, unless a layer is named for the limits."""
    if len(layers) > _MAX_TRIED or any(parse_layer_name(layer.title).looks_disturbed for layer in layers):
        return list(layers), []
    readable: dict[SourceLayer, Records] = {}
    for layer in layers:
        with suppress(InputError):  # it is refused later, if it is used
            if not (layer.is_drawing or layer.raster):
                readable[layer] = layer.read()
    tried = product(_LAYER_FIELDS, readable.values())
    field = next((name for name, records in tried if _names_disturbed_area(records, name)), None)
    split, notes = [], []
    for layer in layers:
        records = readable.get(layer)
        if not (field and records and _is_mixed(layer, records, field)):
            split.append(layer)
            continue
        rows: dict[str, list[int]] = defaultdict(list)
        for index, fields in enumerate(records.fields):
            rows[fields.get(field, f"(no {field})")].append(index)
        for title, chosen in rows.items():
            kept = [records.fields[row] for row in chosen]
            read = partial(replace, records, shapes=records.shapes[chosen], fields=kept)
            split.append(replace(layer, title=title, feature_count=len(chosen), read=read))
        notes.append(Note(f"Layer '{layer.title}' was split into layers by its field '{field}'."))
    return split, notes


def _names_disturbed_area(records: Records, field: str) -> bool:
    values = {row.get(field, "") for row in records.fields}
    return any(parse_layer_name(value).looks_disturbed for value in values)


def _is_mixed(layer: SourceLayer, records: Records, field: str) -> bool:
    has_field = any(field in row for row in records.fields)
    return _names_disturbed_area(records, field) or (has_field and parse_layer_name(layer.title).role is None)
