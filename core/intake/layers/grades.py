"""LandXML's TIN surfaces: which grade a name means, and where the surface lies."""

import re

import numpy as np
import shapely

from ...base.parsing import snake_case
from ...gis.tin import Tin, build_tin
from ...gis.vectors import Bounds
from ...model.takeoff import Placement
from .coordinates import PlacedShapes, place_records
from .source import Mesh, Records, geometry_array

_EXISTING = re.compile(r"eg|og|ex|exg|ext?g|exst|exist\w*|orig\w*|pre|topo\w*|survey\w*")
_FINISHED = re.compile(r"fg|pg|pr|prop|proposed\w*|finish\w*|final|design|post")
# These lie under the finished grade, or are one surface less another.
_NEITHER = re.compile(
    r"vol\w*|vs|cut|fill|compar\w*|diff\w*|datum|sub|subgrade|subbase|strip\w*|rock|bedrock|water"
)


def is_finished_grade(name: str) -> bool | None:
    """Whether a surface's name means the finished grade.

    False for the existing ground, and None where the name does not tell.
    """
    words = re.findall(r"[a-z]+", snake_case(name))
    existing, finished, neither = (
        any(map(kind.fullmatch, words)) for kind in (_EXISTING, _FINISHED, _NEITHER)
    )
    return None if neither or existing == finished else finished


def place_tin(
    name: str, mesh: Mesh, extent_ft: Bounds, placement: Placement | None
) -> tuple[Tin, PlacedShapes]:
    """A mesh as a TIN in county feet, and how it was placed.

    One in local coordinates moves with the drawing that the reviewer placed.
    """
    x, y, height = np.moveaxis(mesh.corners, 2, 0)
    extent = Records(
        geometry_array([shapely.box(x.min(), y.min(), x.max(), y.max())]), [{}], mesh.crs, mesh.units
    )
    label = f"The surface '{name}'"
    placed = place_records(extent, label, None, extent_ft, is_drawing=True)
    if placement and placed.system.is_local:
        placed = place_records(extent, label, None, extent_ft, True, placement)
    # Where the coordinates overrule the file's unit, its heights are in theirs too.
    feet = mesh.feet_per_unit if placed.system.definition else placed.system.feet_per_unit
    corners = np.column_stack([*placed.system.to_feet()(x.ravel(), y.ravel()), height.ravel() * feet])
    return build_tin(name, corners.reshape(-1, 3, 3)), placed
