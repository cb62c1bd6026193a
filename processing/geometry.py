"""Shapely's shapes and the county's coordinate system, as QGIS takes them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsProject,
    QgsRectangle,
)

from ..core.gis.units import COUNTY_CRS

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry


def county_crs() -> QgsCoordinateReferenceSystem:
    return QgsCoordinateReferenceSystem(COUNTY_CRS)


def transform_to_county(crs: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform:
    return QgsCoordinateTransform(crs, county_crs(), QgsProject.instance())


def transform_from_county(crs: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform:
    return QgsCoordinateTransform(county_crs(), crs, QgsProject.instance())


def to_qgs_geometry(shape: "BaseGeometry") -> QgsGeometry:
    geometry = QgsGeometry()
    geometry.fromWkb(shape.wkb)
    return geometry


def bounding_box(shapes: Iterable["BaseGeometry"]) -> QgsRectangle:
    wests, souths, easts, norths = zip(*(shape.bounds for shape in shapes), strict=True)
    return QgsRectangle(min(wests), min(souths), max(easts), max(norths))
