"""sites.gpkg: a row for each submission, with its site's shape where that has a place on the map."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from ...gis import vectors
from ...gis.geopackage import copy_other_layers
from ...gis.grid import COUNTY_CRS
from ...gis.shapes import single_parts
from ...model.batch import Batch
from ...store.batch_record import SITES_LAYER
from .batch_summary import SUMMARY_COLUMNS, summary_row

_ROWS_AT_A_TIME = 200


class SiteShapes(ExitStack):
    """Each submission's site, held in a scratch file so that memory does not grow with the inbox."""

    def __init__(self) -> None:
        super().__init__()
        self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}

    def put(self, submission: str, wkb: bytes) -> None:
        self._places[submission] = (self._file.seek(0, os.SEEK_END), self._file.write(wkb))

    def get(self, submission: str) -> BaseGeometry | None:
        if submission not in self._places:
            return None
        start, length = self._places[submission]
        self._file.seek(start)
        return shapely.MultiPolygon(single_parts(shapely.from_wkb(self._file.read(length)), 2))


def write_sites(path: Path, batch: Batch, shapes: SiteShapes, previous: Path) -> None:
    """Write the layer of sites. Any other layers in the file `previous` are carried over."""
    copy_other_layers(previous, path, but_for=[SITES_LAYER])
    for start in range(0, max(len(batch.results), 1), _ROWS_AT_A_TIME):
        results = batch.results[start : start + _ROWS_AT_A_TIME]
        rows = [summary_row(result) for result in results]
        columns = {name: (kind, [row[name] for row in rows]) for name, kind in SUMMARY_COLUMNS.items()}
        drawn = [shapes.get(result.submission) for result in results]
        vectors.write_raw(path, SITES_LAYER, drawn, columns, "MultiPolygon", COUNTY_CRS, append=start > 0)
