"""The county's coordinate system, in which everything is measured, with units and rounding."""

import re
from decimal import ROUND_HALF_UP, Decimal

COUNTY_CRS = "EPSG:8193"
COUNTY_CRS_NAME = "NAD83(HARN) / WISCRS Dane (ftUS)"
COUNTY_EXTENT_FT = (699_000.0, 397_000.0, 924_000.0, 565_000.0)  # west, south, east, north
FEET_PER_METER = 3937 / 1200
_UNITS = {
    "ft": ("feet", 1.0, r".*(foot|feet).*|(us.?)?ft(.?us)?|'"),
    "in": ("inches", 1 / 12, r'in|inch(es)?|"'),
    "m": ("meters", FEET_PER_METER, r"m|met(er|re)s?"),
    "mm": ("millimeters", FEET_PER_METER / 1000, r"mm|millimet(er|re)s?"),
    "cm": ("centimeters", FEET_PER_METER / 100, r"cm|centimet(er|re)s?"),
    "yd": ("yards", 3.0, r"yd|yards?"),
}
UNIT_NAMES = {unit: name for unit, (name, _, _) in _UNITS.items()}
FEET_PER_UNIT = {unit: feet for unit, (_, feet, _) in _UNITS.items()}
CAD_UNITS = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 10: "yd", 21: "ft"}  # by a header's $INSUNITS
SQFT_PER_ACRE = 43_560
CUFT_PER_CY = 27


def parse_unit(name: str) -> str | None:
    """The unit of length that a name spells, such as "m" for "metres", or None."""
    word = name.strip().lower()
    return next((unit for unit, (*_, spelling) in _UNITS.items() if re.fullmatch(spelling, word)), None)


def round_half_up(value: float, places: int = 0) -> float:
    """Round as people do, after dropping the noise that could turn an exact half either way."""
    return float(Decimal(f"{value:.6f}").quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)) + 0.0


def whole_sqft(area: float) -> int:
    return int(round_half_up(area))


def round_acres(area_sqft: float) -> float:
    """Square feet as acres, to a thousandth."""
    return round_half_up(area_sqft / SQFT_PER_ACRE, 3)


def tenth_ft(length: float) -> float:
    return round_half_up(length, 1)
