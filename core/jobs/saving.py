"""Writing a review's outputs, and its comparison with the round before."""

import json
import shutil
from pathlib import Path

from ..base.atomic import staging
from ..model.review import (
    COMPARISON_GPKG,
    COMPARISON_HTML,
    EARLIER_FOLDER,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    Review,
)
from ..outputs.reports.comparison import comparison_html
from ..outputs.reports.report import report_html
from ..reviewing.changes import Comparison, comparison_of
from ..store.folder import as_json, load_review
from ..store.geopackage import write_layers
from ..store.journal import read_journal


def write_outputs(folder: Path, review: Review) -> None:
    write_layers(folder / REVIEW_GPKG, review.layers)
    (folder / REPORT_HTML).write_text(report_html(review), "utf-8")
    text = json.dumps(as_json(review), indent=1, ensure_ascii=False, allow_nan=False)
    (folder / REVIEW_JSON).write_text(text + "\n", "utf-8")


def keep_earlier(earlier: Path, later: Path) -> None:
    """With its own copy of the round before, a review can be compared again after any decision."""
    with staging(later / EARLIER_FOLDER) as draft:
        for name in (REVIEW_JSON, REVIEW_GPKG):
            shutil.copyfile(earlier / name, draft / name)


def load_comparison(later: Path) -> Comparison | None:
    """The comparison with the round before, if the review has been compared with one."""
    if not (later / EARLIER_FOLDER / REVIEW_JSON).is_file():
        return None
    return comparison_of(load_review(later / EARLIER_FOLDER), load_review(later), read_journal(later))


def write_comparison(later: Path) -> Comparison | None:
    comparison = load_comparison(later)
    if comparison is None:
        return None
    with staging(later) as draft:
        write_layers(draft / COMPARISON_GPKG, {"lots": comparison.later.layers["lots"]})
        if comparison.changes:
            write_layers(draft / COMPARISON_GPKG, {"changes": comparison.changes})
        (draft / COMPARISON_HTML).write_text(comparison_html(comparison), "utf-8")
    return comparison
