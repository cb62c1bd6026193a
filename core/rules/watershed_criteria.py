"""The definition of a closed watershed, as the numbers that the terrain code tests."""

from ..office.settings import Office
from ..terrain.criteria import WatershedCriteria


def watershed_criteria(office: Office, curve_number: float | None = None) -> WatershedCriteria:
    """The office's criteria. Without a curve number, Table 1's for cropland on B soil is used."""
    figures = office.figures
    return WatershedCriteria(
        watershed_sqft=float(figures["closed_watershed_sqft"]),
        depth_ft=float(figures["closed_depth_ft"]),
        storm_in=float(figures["storm_2yr_in"]),
        curve_number=float(figures["max_cn_cropland_b"] if curve_number is None else curve_number),
        noise_pond_sqft=float(office.screening.noise_pond_sqft),
        noise_depth_ft=float(office.screening.noise_depth_ft),
    )
