"""A batch's results: summary.csv for a spreadsheet, sites.gpkg for a map, and index.html by next step."""

import csv
import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.formatting import escape_formula
from ...base.ownership import SealedPage
from ...gis import vectors
from ...gis.geopackage import copy_other_layers
from ...gis.shapes import as_multi
from ...gis.units import COUNTY_CRS
from ...model.batch import DECLARED_AREAS, IDENTIFYING_FACTS, Batch, BatchResult
from ...model.measure_names import MEASURES
from ...model.needs import get_need
from ...model.review import REPORT_HTML
from ...store.batch_record import SITES_GPKG, SITES_LAYER, SUMMARY_CSV
from .rendering import render_page

# Each column and its type. The map of sites has the same ones.
SUMMARY_COLUMNS: dict[str, type] = {
    "submission": str,
    "status": str,
    "next_step": str,
    "next_step_about": str,
    **dict.fromkeys(IDENTIFYING_FACTS, str),
    "municipality": str,
    "erosion": str,
    "stormwater": str,
    "fee": float,
    "fee_complete": str,
    "problem": str,
    "attention": str,
    "unknown_findings": int,
    "needs": str,
    "remarks": str,
    **{key: int if unit == "sq ft" else float for key, (_, unit) in MEASURES.items()},
    "located": str,
    "source": str,
    "report": str,
    "reviewed_at": str,
    "parcel_number": str,
    **dict.fromkeys(DECLARED_AREAS, int),
    "as_declared": str,
}
SUMMARY_START = "submission,status,next_step,".encode("utf-8-sig")
INDEX_PAGE = SealedPage("batch", "<title>Plan reviews: ")
_ROWS_AT_A_TIME = 200


def summary_row(result: BatchResult) -> dict[str, Any]:
    """A submission's value for each column. A refused one has no figures, nor has a fee not yet known."""
    row: dict[str, Any] = dict.fromkeys(SUMMARY_COLUMNS) | {
        "submission": result.submission,
        "status": result.status,
        "next_step": result.next_step.value,
        "next_step_about": "; ".join(result.next_step_about) or None,
        "problem": result.problem or None,
        "remarks": " ".join(remark.text for remark in result.remarks) or None,
        "source": result.source,
        **(result.waiting or {}),
    }
    if headline := result.headline:
        row |= {
            **headline.facts,
            "municipality": headline.municipality,
            **{key: permit.value for key, permit in headline.permits.items()},
            "fee": float(headline.fee) if headline.fee or headline.fee_complete else None,
            "fee_complete": "yes" if headline.fee_complete else "no",
            "attention": "; ".join(concern.title for concern in headline.concerns) or None,
            "unknown_findings": headline.unknown,
            "needs": ", ".join(headline.needs) or None,
            **{key: headline.measures.get(key) for key in MEASURES},
            "located": "yes" if headline.located else "no",
            "report": f"{result.submission}/{REPORT_HTML}",
            "reviewed_at": headline.reviewed_at,
            "as_declared": "yes" if headline.as_declared else "no",
        }
    return row


def write_summary(path: Path, batch: Batch) -> None:
    """Write summary.csv, with the byte order mark that Excel needs to take it for UTF-8."""
    extras = _extra_headings(dict.fromkeys(key for result in batch.results for key in result.extras))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(escape_formula, [*SUMMARY_COLUMNS, *extras.values()]))
        for result in batch.results:
            row = summary_row(result)
            row["fee"] = None if row["fee"] is None else f"{row['fee']:.2f}"
            table.writerow(map(escape_formula, [*row.values(), *(result.extras.get(key) for key in extras)]))


def _extra_headings(extras: Iterable[str]) -> dict[str, str]:
    """A heading for each of the clerk's own columns, whose `status` or `fee` must not pass for ours."""
    taken, headings = set(SUMMARY_COLUMNS), {}
    for extra in extras:
        heading = extra
        while heading.casefold() in taken:
            heading += " (table)"
        taken.add(heading.casefold())
        headings[extra] = heading
    return headings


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
        return as_multi(shapely.from_wkb(self._file.read(length)), 2)


def write_sites(path: Path, batch: Batch, shapes: SiteShapes, previous: Path) -> None:
    """Write the layer of sites. Any other layers in the file `previous` are carried over."""
    copy_other_layers(previous, path, but_for=[SITES_LAYER])
    for start in range(0, max(len(batch.results), 1), _ROWS_AT_A_TIME):
        results = batch.results[start : start + _ROWS_AT_A_TIME]
        rows = [summary_row(result) for result in results]
        columns = {name: (kind, [row[name] for row in rows]) for name, kind in SUMMARY_COLUMNS.items()}
        drawn = [shapes.get(result.submission) for result in results]
        vectors.write_raw(path, SITES_LAYER, drawn, columns, "MultiPolygon", COUNTY_CRS, append=start > 0)


def batch_index_html(batch: Batch) -> str:
    """The batch's page. With no results, it says that the batch has not finished."""
    return render_page(
        "batch_index.html",
        batch=batch,
        groups={step: sorted(results, key=_urgency) for step, results in batch.by_next_step.items()},
        report_of=lambda result: f"{quote(result.submission, safe='')}/{REPORT_HTML}",
        get_need=get_need,
        summary=SUMMARY_CSV,
        sites=SITES_GPKG,
    )


def _urgency(result: BatchResult) -> tuple[int, int]:
    concerns = result.headline.concerns if result.headline else ()
    return -sum(concern.not_met for concern in concerns), -len(concerns)
