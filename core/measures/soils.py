"""The soil under the work, as the office's soil map has it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from ..base.parsing import parse_number, snake_case
from ..gis.shapes import intersection
from ..hydrology.usle import K_BY_MAP_UNIT, TEXTURES
from ..model.plan import Plan
from ..model.soil_loss import MappedSoil, SoilLoss
from ..office.sources import SOIL_NAME_FIELDS
from .surroundings import Surroundings

_LEAST_SHARE = 0.25  # of the work, since a soil map's lines are not exact


def mapped_soil(plan: Plan, surroundings: Surroundings) -> MappedSoil | None:
    """The soil under most of the work. None where the map names none that covers a quarter of it."""
    areas: dict[MappedSoil, float] = defaultdict(float)
    for feature in surroundings.features("soils"):
        if soil := _read_soil(feature.fields):
            areas[soil] += intersection(feature.shape, plan.disturbed).area
    main = max(areas, key=areas.__getitem__, default=None)
    return main if main and areas[main] > _LEAST_SHARE * plan.disturbed.area else None


def soil_class(plan: Plan, surroundings: Surroundings, worksheet: SoilLoss | None) -> str:
    """Whether the soil is sand, silt or clay: by the map, else by the worksheet. Empty if neither says."""
    soils = (mapped_soil(plan, surroundings), worksheet)
    return next((soil.soil_class for soil in soils if soil and soil.soil_class), "")


def _read_soil(fields: Mapping[str, str]) -> MappedSoil | None:
    """K is the map's own, else the county's for the map unit, else the state's for the texture."""
    names = [fields[key] for key in SOIL_NAME_FIELDS if key in fields]
    words = f"_{snake_case(' '.join(names))}_"
    texture = max((name for name in TEXTURES if f"_{name}_" in words), key=len, default="")
    k, kind = TEXTURES.get(texture, (0, ""))
    if unit := next((name for name in names if re.fullmatch(r"[A-Z][a-z]([A-F]\d?)?", name)), ""):
        k = K_BY_MAP_UNIT.get(unit[:2], k)
    with suppress(ValueError):
        k = parse_number(fields.get("kwfact") or fields.get("kffact", ""))
    return (
        MappedSoil(", ".join(filter(None, (unit, texture.replace("_", " ")))) or "its soil", k, kind)
        if k
        else None
    )
