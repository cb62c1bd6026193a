"""The drainage_areas layer: each area's shape before and after, and the numbers declared for it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.parsing import is_not_stated
from ...gis.shapes import make_valid, union
from ...model.notes import Note
from ...model.plan import Feature
from ...model.runoff import Phase
from .. import limits
from ..declared import NUMBER_RANGES, DeclaredArea, name_key
from .layers import PHASE_FIELDS, field_text, find_field, parse_phase

_MAX_AREAS = 500
_NAME_FIELDS = ("name", "area_name", "basin", "subcatchment", "watershed", "da", "da_id", "label", "id")
_ACRES_FIELDS, _TC_FIELDS = ("area_ac", "area_acres"), ("tc", "tc_min")
_OTHER_SPELLINGS = {
    "acres": _ACRES_FIELDS,
    "cn_pre": ("pre_cn", "cn_before"),
    "cn_post": ("post_cn", "cn_after"),
    "tc_pre_min": ("tc_pre", "pre_tc", "tc_before"),
    "tc_post_min": ("tc_post", "post_tc", "tc_after"),
}
_PHASED_SPELLINGS = {
    Phase.BEFORE: {"acres_pre": ("acres", *_ACRES_FIELDS), "cn_pre": ("cn",), "tc_pre_min": _TC_FIELDS},
    Phase.AFTER: {"cn_post": ("cn",), "tc_post_min": _TC_FIELDS},
}
_PEAK_FIELD = re.compile(r"q_?([1-9]\d{0,3})(?:yr)?(?:_(pre|post|out))?")
_PEAK_KEYS = {"pre": "peaks_pre_cfs", "post": "peaks_post_cfs", "out": "peaks_released_cfs"}
_LOOKS_DECLARED = re.compile(r"(^|_)(cn|rcn|curve|tc|peaks?|q\d*|acres?|ac)(_|$)")


@dataclass(frozen=True)
class DrainageArea:
    """A drainage area, which may have one shape before development and another after."""

    name: str
    shapes: Mapping[Phase, BaseGeometry]
    declared: DeclaredArea

    @property
    def shape(self) -> BaseGeometry:
        """Its shape after development, or else that before."""
        return self.shapes[Phase.AFTER if Phase.AFTER in self.shapes else Phase.BEFORE]


def read_drainage_areas(
    features: Sequence[Feature], declared: Mapping[str, DeclaredArea], notes: list[Note]
) -> list[DrainageArea]:
    """One drainage area for each name, with the values from its fields and from [[runoff.areas]].

    What was assumed or left out is added to `notes`.
    """
    if len(features) > _MAX_AREAS:
        raise InputError(
            f"The drainage_areas layer has {len(features):,} shapes, over the limit of {_MAX_AREAS}. "
            "Check that it is the right layer, or merge the small areas."
        )
    areas: dict[str, DrainageArea] = {}
    for number, feature in enumerate(features, 1):
        area = _read_area(feature, f"Unnamed area {number}", notes)
        key = name_key(area.name)
        if area.shape.area < 1:
            text = f"Drainage area '{area.name}' encloses no ground, and was left out."
            notes.append(Note(text, prominent=True))
        else:
            areas[key] = _merge_namesakes(areas[key], area, notes) if key in areas else area
    for name, values in declared.items():
        if drawn := areas.get(name_key(name)):
            merged, disputed = values.merge(drawn.declared)
            areas[name_key(name)] = replace(drawn, declared=merged)
            for key in disputed:
                text = f"For '{name}', [runoff] and the layer differ on {key}. [runoff] was used."
                notes.append(Note(text, prominent=True))
    return list(areas.values())


def _merge_namesakes(first: DrainageArea, second: DrainageArea, notes: list[Note]) -> DrainageArea:
    values, disputed = first.declared.merge(second.declared)
    if disputed:
        raise InputError(
            f"Two drainage areas are named '{first.name}' but differ on {disputed[0]}. Rename one, or "
            "mark them before and after in a field named phase."
        )
    if first.shapes.keys() & second.shapes.keys():
        notes.append(Note(f"The shapes named '{first.name}' were joined as one drainage area."))
    phases = [phase for phase in Phase if phase in first.shapes or phase in second.shapes]
    shapes = {phase: union([first.shapes.get(phase), second.shapes.get(phase)]) for phase in phases}
    return DrainageArea(first.name, shapes, values)


def _read_area(feature: Feature, unnamed: str, notes: list[Note]) -> DrainageArea:
    name = field_text(feature.fields, *_NAME_FIELDS) or unnamed
    when = field_text(feature.fields, *PHASE_FIELDS)
    phase = parse_phase(when)
    if when and not phase and when.lower() != "both":
        text = f"The drainage areas' phase '{when}' is neither before nor after, so it counts as both."
        notes.append(Note(text, prominent=True))
    shapes = dict.fromkeys([phase] if phase else Phase, union([make_valid(feature.shape)]))
    return DrainageArea(name, shapes, _read_declared_fields(feature.fields, phase, name, notes))


def _read_declared_fields(
    fields: Mapping[str, str], phase: Phase | None, name: str, notes: list[Note]
) -> DeclaredArea:
    unread = {field: text for field, text in fields.items() if not is_not_stated(text)}
    values: dict[str, Any] = {}
    phased = _PHASED_SPELLINGS[phase] if phase else {}
    for key in sorted(NUMBER_RANGES, key=lambda key: key not in phased):
        if field := find_field(unread, key, *_OTHER_SPELLINGS.get(key, ()), *phased.get(key, ())):
            text = unread.pop(field)
            if text.strip("0. "):
                values[key] = NUMBER_RANGES[key].read(text, f"In drainage area '{name}', {field}")
            else:
                notes.append(Note(f"A 0 in the drainage areas' field {field} was read as not stated."))
    for field in list(unread):
        peak = _PEAK_FIELD.fullmatch(field)
        if peak and (peak[2] or phase):
            key = _PEAK_KEYS[peak[2] or ("pre" if phase == Phase.BEFORE else "post")]
            cfs = limits.PEAK_CFS.read(unread.pop(field), f"In drainage area '{name}', {field}")
            values.setdefault(key, {})[int(peak[1])] = cfs
    advice = "Name such fields like acres, cn_pre, tc_post_min or q100_pre."
    for field in filter(_LOOKS_DECLARED.search, unread):
        notes.append(Note(f"The drainage areas' field {field} was not read. {advice}", prominent=True))
    return DeclaredArea(**values)
