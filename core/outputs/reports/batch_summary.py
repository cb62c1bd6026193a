"""summary.csv: a line for each submission, which a spreadsheet can open safely."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...base.cells import escape_formula
from ...model.batch import IDENTIFYING_FACTS, Batch, BatchResult
from ...model.measure_names import MEASURES
from ...model.review import REPORT_HTML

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
}
SUMMARY_START = "submission,status,next_step,".encode("utf-8-sig")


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
