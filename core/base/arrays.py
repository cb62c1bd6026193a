"""The names by which numpy arrays are annotated."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating]
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]
GeometryArray = NDArray[np.object_]  # of shapely geometries
