"""Writing a review's files as one, and telling them from anyone else's of the same names."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.atomic import Drafts, stage_files
from ..base.errors import InputError
from ..base.locks import read_lock
from ..base.ownership import OwnershipTest, always_ours, is_replaceable, ours_by_name
from ..cases.past_deciding import mark_past_deciding, state_as_indexed
from ..gis.geopackage import copy_other_layers, field_names
from ..model.files import TERRAIN_FILE, file_sha256
from ..model.review import (
    COMPARISON_GPKG,
    COMPARISON_HTML,
    EARLIER_FOLDER,
    INPUTS_ZIP,
    MAP_LAYERS,
    MEASURED_JSON,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    TERRAIN_TIF,
    Review,
)
from ..outputs.report.comparison import COMPARISON_PAGE, COMPARISON_TITLE, comparison_html
from ..outputs.report.report import REPORT_PAGE, report_html
from ..reviewing.changes import RoundComparison, compare_rounds
from ..store.batch_record import BATCH_JSON, INDEX_HTML
from ..store.folder import format_review_json, load_review, try_load_review
from ..store.journal import Journal, read_journal
from ..store.map_layers import update_layers, write_layers
from ..store.measurements import is_measurements_file


def review_ownership(folder: Path) -> OwnershipTest:
    """A test of whether a file in a review's folder is ours to replace.

    Where a review stands, one of its files may be damaged. Whatever is then replaced is kept in its history.
    """
    signs = {folder / REVIEW_JSON: _is_review_json, folder / REVIEW_GPKG: _is_review_gpkg}
    has_review = any(path.is_file() and is_ours(path) for path, is_ours in signs.items())
    tests: dict[str, OwnershipTest] = {
        MEASURED_JSON: is_measurements_file,
        REPORT_HTML: REPORT_PAGE.is_ours,
        COMPARISON_HTML: COMPARISON_PAGE.is_ours,
        COMPARISON_GPKG: lambda path: {"lot", "area_sqft"} <= field_names(path, "lots"),
    }
    if has_review:
        tests |= dict.fromkeys((REVIEW_JSON, REVIEW_GPKG, INPUTS_ZIP), always_ours)
        tests[TERRAIN_TIF] = _is_our_terrain
    # Our copy of the round before has no report. A folder of that name with one is a review in its own right.
    has_copy = not (folder / EARLIER_FOLDER / REPORT_HTML).exists()
    return lambda path: (
        ours_by_name(tests)(path)
        if path.parent == folder
        else has_copy and path.parent.name == EARLIER_FOLDER
    )


def _is_review_json(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000)
    return b'"format"' in start and b'"reviewed_at"' in start


def _is_review_gpkg(path: Path) -> bool:
    return {"area_sqft", "clause", "anchor"} <= field_names(path, "site")


def _is_our_terrain(path: Path) -> bool:
    if (review := try_load_review(path.parent)) is None:
        return True
    return file_sha256(path) in {file.sha256 for file in review.inputs if file.name.startswith(TERRAIN_FILE)}


@contextmanager
def save_review(
    folder: Path,
    review: Review,
    journal: Journal,
    *,
    saved: Review | None = None,
    earlier: Review | None = None,
) -> Iterator[Drafts]:
    """Save the review's files with whatever the block drafts, review.json last. Hold the folder's lock.

    `saved` is the same review before its latest entries, and `earlier` a round that it is newly set against.
    """
    with stage_files(folder, review_ownership(folder)) as drafts:
        yield drafts
        if saved:
            update_layers(folder / REVIEW_GPKG, drafts / REVIEW_GPKG, saved.layers, review.layers)
        else:
            copy_other_layers(folder / REVIEW_GPKG, drafts / REVIEW_GPKG, but_for=MAP_LAYERS)
            write_layers(drafts / REVIEW_GPKG, {"site": (), **review.layers})
        draft_report(drafts, folder, review, journal, earlier)
        draft_comparison(drafts, folder, review, journal, earlier, is_new=bool(earlier or not saved))
        (drafts / REVIEW_JSON).write_text(format_review_json(review), "utf-8")


def draft_report(
    drafts: Drafts, folder: Path, review: Review, journal: Journal, earlier: Review | None = None
) -> None:
    marked = mark_past_deciding(review, state_as_indexed(folder, review, journal))
    (drafts / REPORT_HTML).write_bytes(REPORT_PAGE.seal(report_html(marked, _related_pages(folder, earlier))))


def _related_pages(folder: Path, earlier: Review | None) -> dict[str, str]:
    """The other pages that a review's own link to, by their titles."""
    pages = {}
    if earlier or (folder / EARLIER_FOLDER / REVIEW_JSON).is_file():
        pages[COMPARISON_TITLE] = COMPARISON_HTML
    if (folder.absolute().parent / BATCH_JSON).is_file():
        pages["All reviews in this batch"] = f"../{INDEX_HTML}"
    return pages


def draft_comparison(
    drafts: Drafts,
    folder: Path,
    review: Review,
    journal: Journal,
    earlier: Review | None = None,
    is_new: bool = False,
) -> None:
    """Draft the comparison with the round before, if any, with its shapes where either round `is_new`."""
    if earlier is None and not (folder / EARLIER_FOLDER / REVIEW_JSON).is_file():
        return
    with suppress(InputError):
        earlier = earlier or load_review(folder / EARLIER_FOLDER)
    if earlier is None:  # its copy is damaged, and the page would go on showing an earlier state
        if is_replaceable(folder / COMPARISON_HTML, COMPARISON_PAGE.is_ours):
            drafts.remove(COMPARISON_HTML)
        return
    comparison = compare_rounds(earlier, review, journal)
    if is_new or not (folder / COMPARISON_GPKG).is_file():
        layers = {"lots": review.layers.get("lots", ()), "changes": comparison.changes}
        copy_other_layers(folder / COMPARISON_GPKG, drafts / COMPARISON_GPKG, but_for=layers)
        write_layers(drafts / COMPARISON_GPKG, {name: drawn for name, drawn in layers.items() if drawn})
    page = comparison_html(comparison, _related_pages(folder, earlier))
    (drafts / COMPARISON_HTML).write_bytes(COMPARISON_PAGE.seal(page))


def load_comparison(later: Path) -> RoundComparison | None:
    """The comparison with the round before, if the review has been compared with one."""
    with read_lock(later, REVIEW_JSON):
        if not (later / EARLIER_FOLDER / REVIEW_JSON).is_file():
            return None
        return compare_rounds(load_review(later / EARLIER_FOLDER), load_review(later), read_journal(later))
