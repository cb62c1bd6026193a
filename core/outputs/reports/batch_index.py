"""index.html: a batch on one page, with what needs attention first."""

from urllib.parse import quote

from ...base.ownership import Page
from ...model.batch import Batch, Outcome, Result
from ...model.needs import describe_need
from ...model.review import REPORT_HTML
from ...store.batch_record import SITES_GPKG, SUMMARY_CSV
from .pages import render

INDEX_PAGE = Page("batch", "<title>Plan reviews: ")


def index_html(batch: Batch) -> str:
    """With no results, the page says that the batch has not finished."""
    groups = {outcome: sorted(batch.having(outcome), key=_urgency) for outcome in Outcome}
    return render(
        "batch_index.html",
        batch=batch,
        groups={outcome: results for outcome, results in groups.items() if results},
        report_of=lambda result: f"{quote(result.submission, safe='')}/{REPORT_HTML}",
        describe_need=describe_need,
        summary=SUMMARY_CSV,
        sites=SITES_GPKG,
    )


def _urgency(result: Result) -> tuple[int, int]:
    concerns = result.headline.concerns if result.headline else ()
    return -sum(concern.not_met for concern in concerns), -len(concerns)
