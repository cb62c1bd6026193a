"""The fields of an impervious layer, under the names and in the words that people use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from ...base.formatting import format_brief_list, format_count
from ...base.parsing import is_blank_date, is_not_stated, parse_period, parse_yes_no, snake_case
from ...model.plan import Feature, Role, Surface
from .names import parse_layer_name, standard_words, surface_kind
from .repair import LayerLog

# Best first. Underscores are ignored, and each is known too as a shapefile cuts it, at ten letters.
_FIELD_NAMES = {
    "surface": "surface surface_type surf_type surf sfc_type imperv_type impervious_type imp_type kind cover "
    "cover_type material type",
    "built": "built year_built yr_built yr_blt date_built built_date built_year built_yr built_on build_date "
    "build_year constructed year_constructed date_constructed construction_date construction_year const_date "
    "const_year const_yr installed install_date install_year year_installed year",
    "removed": "removed remove removal is_removed to_remove to_be_removed demo demolish demolished",
    "connected": "connected is_connected connect conn directly_connected dcia",
}
_HINTS = {
    "surface": ("surf",),
    "built": ("built", "year", "date", "yr"),
    "removed": ("remov", "demo"),
    "connected": ("connect",),
}
_NOT_IMPERVIOUS = {"pervious", "lawn", "grass", "turf", "landscape", "landscaping", "pond", "water"}
_STAYS = {"keep", "retain", "retained", "stay", "stays", "remain", "remains", "to_remain", "existing"}


def read_surfaces(features: Sequence[Feature], role: Role, title: str, log: LayerLog) -> list[Surface]:
    """An impervious layer's features as surfaces. The layer's `title` stands in for a blank field."""
    columns = list(dict.fromkeys(name for feature in features for name in feature.fields))
    meanings = ["surface", "connected", *(["built", "removed"] if role is Role.IMPERVIOUS_EXISTING else [])]
    sources = {meaning: _columns_for(meaning, columns, log) for meaning in meanings}
    unread: dict[str, Counter[str]] = defaultdict(Counter)

    def field_value(feature: Feature, meaning: str, parse: Callable[[str], Any]) -> Any:
        for column in sources.get(meaning, ()):
            if not is_not_stated(text := feature.fields.get(column)):
                try:
                    return parse(str(text))
                except ValueError:
                    unread[column][str(text)[:40]] += 1
                    return None
        return None

    usual_kind = surface_kind(title)
    is_demolition = role is Role.IMPERVIOUS_EXISTING and parse_layer_name(title).is_removed
    surfaces = []
    for feature in features:
        removed = field_value(feature, "removed", _is_removed)
        if removed is None and role is Role.IMPERVIOUS_EXISTING:
            removed = is_demolition or _status_words(feature) == ["removed"]
        kind = field_value(feature, "surface", _parse_kind)
        # On a layer of roofs, a `type` such as "garage" or "metal" does not make it something else.
        if usual_kind and (kind is None or ("surface" not in feature.fields and usual_kind == "roof")):
            kind = usual_kind
        built = field_value(feature, "built", parse_period)
        connected = field_value(feature, "connected", _is_connected)
        surfaces.append(Surface(feature.shape, kind or "unspecified", built, bool(removed), connected))
    for column, values in unread.items():
        has_placeholder = any(map(is_blank_date, values))
        blank = " Such a date is a database's placeholder for a blank." if has_placeholder else ""
        rows, examples = format_count(values.total(), "row"), format_brief_list(map(repr, values), 5)
        text = f"field '{column}' could not be read in {rows} ({examples}), where it counts as not stated."
        log.warn(text + blank)
    if usual_kind and features and not sources["surface"]:
        log.note(f"its surface was taken to be {usual_kind}, from its name.")
    if is_demolition and features:
        log.note("it was taken to be removed, from its name.")
    _note_misfits(features, surfaces, role, log)
    return surfaces


def _columns_for(meaning: str, columns: Sequence[str], log: LayerLog) -> list[str]:
    """The columns that give one of our fields, best first."""
    spellings = [cut.replace("_", "") for name in _FIELD_NAMES[meaning].split() for cut in (name, name[:10])]
    spellings += [spelling[:10] for spelling in spellings]
    known = (column for column in columns if column.replace("_", "") in spellings)
    found = sorted(known, key=lambda column: spellings.index(column.replace("_", "")))
    if meaning in found:
        return [meaning]
    if found:
        log.note(f"{meaning} was read from field {format_brief_list(map(repr, found))}.")
    elif similar := [repr(column) for column in columns if any(hint in column for hint in _HINTS[meaning])]:
        log.note(f"field {format_brief_list(similar)} was not read. If it gives '{meaning}', name it that.")
    return found


def _parse_kind(text: str) -> str:
    if text.isdigit():
        raise ValueError("a code, such as a geodatabase's domain holds")
    return surface_kind(text) or snake_case(text)[:60]


def _is_removed(text: str) -> bool:
    return standard_words(text) == ("removed",) or (snake_case(text) not in _STAYS and parse_yes_no(text))


def _is_connected(text: str) -> bool:
    if snake_case(text) in ("connected", "directly_connected"):
        return True
    return snake_case(text) not in ("disconnected", "unconnected", "not_connected") and parse_yes_no(text)


def _status_words(feature: Feature) -> list[str]:
    words = standard_words(feature.fields.get("status", ""))
    return ["removed"] if set(words) - {"existing"} == {"removed"} else list(words)


def _note_misfits(features: Sequence[Feature], surfaces: list[Surface], role: Role, log: LayerLog) -> None:
    """Note the rows whose own words say that they may be on the wrong layer."""
    if odd := [surface for surface in surfaces if surface.kind in _NOT_IMPERVIOUS]:
        kinds = format_brief_list(sorted({surface.kind for surface in odd}))
        area = sum(surface.shape.area for surface in odd)
        log.warn(f"{area:,.0f} sq ft marked {kinds} counts as impervious, since it is on this layer.")
    contrary = {"proposed", "prop"} if role is Role.IMPERVIOUS_EXISTING else {"existing", "removed"}
    if rows := sum(bool(contrary.intersection(_status_words(feature))) for feature in features):
        count = format_count(rows, "row")
        log.warn(f"its 'status' field says otherwise in {count}, but all count as {role}.")
