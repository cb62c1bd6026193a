"""Esri's multipatch, which GDAL hands over as triangles or faces in a form that GEOS does not read."""

import struct

import shapely
from shapely.geometry.base import BaseGeometry

from .shapes import union

_FACE_TYPES = {3, 17}  # a polygon and a triangle, by their codes in well-known binary
_COLLECTION_TYPES = {6, 7, 15, 16}


def multipatch_footprint(wkb: bytes) -> BaseGeometry | None:
    """The ground under a two-dimensional WKB shape of faces (walls cover none). None for any other shape."""
    faces, offset = [], 0
    try:
        while offset < len(wkb):
            byte_order = "<" if wkb[offset] else ">"
            kind, count = struct.unpack_from(f"{byte_order}II", wkb, offset + 1)
            start, offset = offset, offset + 9
            if kind in _FACE_TYPES:
                for _ in range(count):
                    offset += 4 + 16 * struct.unpack_from(f"{byte_order}I", wkb, offset)[0]
                faces.append(struct.pack(f"{byte_order}BI", wkb[start], 3) + wkb[start + 5 : offset])
            elif kind not in _COLLECTION_TYPES:
                return None
        return union(shapely.make_valid(shapely.from_wkb(faces))) if faces else None
    except (struct.error, shapely.errors.ShapelyError):
        return None
