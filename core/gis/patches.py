"""Esri's multipatch, which GDAL hands over as triangles or faces in a form that GEOS does not read."""

import struct
from typing import Any

import shapely

from .shapes import united

_FACES = {3, 17}  # a polygon and a triangle, by their codes in well-known binary
_COLLECTIONS = {6, 7, 15, 16}


def footprint(wkb: bytes) -> Any:
    """The ground under a shape of faces in two dimensions, or None for any other shape. Walls cover none."""
    faces, at = [], 0
    try:
        while at < len(wkb):
            order = "<" if wkb[at] else ">"
            kind, count = struct.unpack_from(f"{order}II", wkb, at + 1)
            start, at = at + 5, at + 9
            if kind in _FACES:
                for _ in range(count):
                    at += 4 + 16 * struct.unpack_from(f"{order}I", wkb, at)[0]
                faces.append(wkb[start - 5 : start - 4] + struct.pack(f"{order}I", 3) + wkb[start:at])
            elif kind not in _COLLECTIONS:
                return None
        return united(shapely.make_valid(shapely.from_wkb(faces))) if faces else None
    except (struct.error, shapely.errors.ShapelyError):
        return None
