"""The names by which numpy arrays are annotated, and the step from complex points to x and y."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

FloatArray = NDArray[np.floating]
ComplexArray = NDArray[np.complexfloating]  # of points, as x + iy
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]
GeometryArray = NDArray[np.object_]  # of shapely geometries
# One geometry or an array of them, where a function returns the same kind that it was given.
Geometries = TypeVar("Geometries", bound="BaseGeometry | GeometryArray")


def to_xy(points: ComplexArray | Sequence[complex]) -> FloatArray:
    """Points that are given as x + iy, with x and y along a last axis."""
    return np.stack([np.real(points), np.imag(points)], axis=-1)
