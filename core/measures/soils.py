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
    """Its K is the least of the map's own, the map unit's and the texture's, as a worksheet may use any."""
    names = [fields[key] for key in SOIL_NAME_FIELDS if key in fields]
    words = f"_{snake_case(' '.join(names))}_"
    texture = max((name for name in TEXTURES if f"_{name}_" in words), key=len, default="")
    unit = next((name for name in names if re.fullmatch(r"[A-Z][a-z]([A-F]\d?)?", name)), "")
    k, kind = TEXTURES.get(texture, (0, ""))
    factors = [k, K_BY_MAP_UNIT.get(unit[:2], 0)]
    with suppress(ValueError):
        factors.append(parse_number(fields.get("kwfact") or fields.get("kffact", "")))
    name = f"{unit} {texture.replace('_', ' ')}".strip() or "this ground"
    return MappedSoil(name, min(filter(None, factors)), kind) if any(factors) else None
