"""LandXML's TIN surfaces: which grade a name means, and where the surface lies."""

import re
from dataclasses import replace

import numpy as np
import shapely

from ...base.parsing import snake_case
from ...gis.tin import Tin, build_tin
from .coordinates import CoordinateSettings, PlacedShapes, place_records
from .source import Mesh, Records, geometry_array

_EXISTING = re.compile(r"eg|og|ex|exg|ext?g|exst|exist\w*|orig\w*|pre|topo\w*|survey\w*")
_FINISHED = re.compile(r"fg|pg|pr|prop|proposed\w*|finish\w*|final|design|post")
# These lie under the finished grade, or are one surface less another.
_NEITHER = re.compile(
    r"vol\w*|vs|cut|fill|compar\w*|diff\w*|datum|sub|subgrade|subbase|strip\w*|rock|bedrock|water"
)


def is_finished_grade(name: str) -> bool | None:
    """Whether a surface's name means the finished grade, or the existing ground. None if it does not tell."""
    words = re.findall(r"[a-z]+", snake_case(name))
    is_existing, is_finished = (any(map(kind.fullmatch, words)) for kind in (_EXISTING, _FINISHED))
    return None if is_existing == is_finished or any(map(_NEITHER.fullmatch, words)) else is_finished


def place_tin(name: str, mesh: Mesh, settings: CoordinateSettings) -> tuple[Tin, PlacedShapes]:
    """A mesh as a TIN in county feet, and how it was placed. A local one moves with the placed drawing."""
    x, y, height = np.moveaxis(mesh.corners, 2, 0)
    box = shapely.box(x.min(), y.min(), x.max(), y.max())
    extent = Records(geometry_array([box]), [{}], mesh.crs, mesh.units)
    label = f"The surface '{name}'"
    placed = place_records(extent, label, CoordinateSettings(settings.extent_ft), is_drawing=True)
    if settings.placement and placed.system.is_local:
        placed = place_records(extent, label, replace(settings, units=None), is_drawing=True)
    # Where the coordinates overrule the file's unit, its heights are in theirs too.
    feet = mesh.feet_per_unit if placed.system.definition else placed.system.feet_per_unit
    corners = np.column_stack([*placed.system.to_feet()(x.ravel(), y.ravel()), height.ravel() * feet])
    return build_tin(name, corners.reshape(-1, 3, 3)), placed
