"""The county's coordinate system, in which everything is measured, with units and rounding."""

from decimal import ROUND_HALF_UP, Decimal

COUNTY_CRS = "EPSG:8193"
COUNTY_CRS_NAME = "NAD83(HARN) / WISCRS Dane (ftUS)"
COUNTY_EXTENT_FT = (699_000.0, 397_000.0, 924_000.0, 565_000.0)  # west, south, east, north
FEET_PER_METER = 3937 / 1200
SQFT_PER_ACRE = 43_560
CUFT_PER_CY = 27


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
