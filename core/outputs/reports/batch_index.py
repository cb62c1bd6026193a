"""index.html: a batch on one page, sorted by what to do next."""

from urllib.parse import quote

from ...base.ownership import SealedPage
from ...model.batch import Batch, BatchResult
from ...model.needs import describe_need
from ...model.review import REPORT_HTML
from ...store.batch_record import SITES_GPKG, SUMMARY_CSV
from .pages import render_page

INDEX_PAGE = SealedPage("batch", "<title>Plan reviews: ")


def batch_index_html(batch: Batch) -> str:
    """The batch's page. With no results, it says that the batch has not finished."""
    return render_page(
        "batch_index.html",
        batch=batch,
        groups={step: sorted(results, key=_urgency) for step, results in batch.by_next_step.items()},
        report_of=lambda result: f"{quote(result.submission, safe='')}/{REPORT_HTML}",
        describe_need=describe_need,
        summary=SUMMARY_CSV,
        sites=SITES_GPKG,
    )


def _urgency(result: BatchResult) -> tuple[int, int]:
    concerns = result.headline.concerns if result.headline else ()
    return -sum(concern.not_met for concern in concerns), -len(concerns)
