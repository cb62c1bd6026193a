"""Writing a review's files as one, keeping the review that they replace, and sparing anyone else's."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..base.atomic import Drafts, stage_files, unused_path
from ..base.errors import InputError, NewerVersionError, Remedy
from ..base.formatting import format_list
from ..base.locks import read_lock
from ..base.ownership import OwnershipTest, always_ours, check_replaceable, is_replaceable, ours_by_name
from ..base.progress import Progress
from ..cases.case_file import mark_past_deciding, state_as_indexed
from ..cases.rounds import round_id
from ..gis.geopackage import copy_other_layers, field_names
from ..model.cases import CaseLink
from ..model.files import TERRAIN_FILE, InputFile, file_sha256, hash_file, with_modified_date
from ..model.notes import Note
from ..model.review import (
    COMPARISON_GPKG,
    COMPARISON_HTML,
    EARLIER_FOLDER,
    HISTORY_FOLDER,
    INPUTS_ZIP,
    MAP_LAYERS,
    MEASURED_JSON,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    TERRAIN_TIF,
    PreviousReview,
    Review,
)
from ..outputs.report.comparison import COMPARISON_PAGE, COMPARISON_TITLE, comparison_html
from ..outputs.report.report import REPORT_PAGE, report_html
from ..reviewing.changes import RoundComparison, changed_results, compare_rounds
from ..reviewing.projects import check_same_project
from ..rules.context import RuleContext
from ..store.batch_record import BATCH_JSON, INDEX_HTML
from ..store.folder import (
    format_review_json,
    is_measurements_file,
    load_review,
    try_load_review,
    write_measurements,
)
from ..store.journal import Journal, draft_entries, read_journal
from ..store.map_layers import update_layers, write_layers
from ..store.migrations import migrate_decisions
from ..store.serialization import serialize

_SAME_PROJECT_ADVICE = Remedy(
    "Choose another folder for this review or, if it is the same project, give --same-project.",
    "Choose another folder for this review, unless it is the same project.",
)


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


def check_review_folder(folder: Path, inputs: Iterable[Path | None], has_dem: bool) -> None:
    """Refuse a folder where a new review would replace its inputs or someone else's files."""
    names = (REVIEW_JSON, REVIEW_GPKG, REPORT_HTML, INPUTS_ZIP, MEASURED_JSON)
    written = {(folder / name).resolve() for name in ("", TERRAIN_TIF, *names)}
    for path in (path for path in inputs if path and path.resolve() in written):
        raise InputError(f"{path} is an input, which is never changed. Choose another folder for the review.")
    with read_lock(folder, REVIEW_JSON):
        ours = review_ownership(folder)
        for name in (*names, *([TERRAIN_TIF] if has_dem else [])):
            check_replaceable(folder / name, ours)


def cut_terrain(context: RuleContext, path: Path) -> InputFile | None:
    """Copy the ground that was read. A county's whole DEM is too large to keep or to hash."""
    if context.drainage is None or (dem := context.office.dem) is None:
        return None
    from ..terrain.elevation.dem import copy_dem_window
    from ..terrain.elevation.files import dem_files

    copy_dem_window(dem, context.drainage.window, path, context.office.dem_units)
    newest = max(dem_files(dem), key=lambda file: file.stat().st_mtime)
    return with_modified_date(hash_file(TERRAIN_FILE + dem.name, path), newest)


def save_new_review(
    folder: Path,
    evaluate: Callable[[Journal], Review],
    measured: RuleContext,
    inputs: Mapping[str, Path],
    same_project: bool,
    progress: Progress,
) -> Review:
    """Evaluate a review with the folder's journal and write it there, keeping the one that it replaces.

    `inputs` are the copies that the folder is to keep. With none, it keeps those that it has.
    """
    try:
        earlier = load_review(folder)
    except NewerVersionError:
        raise
    except InputError:  # there is none, or it is damaged
        earlier = None
    review, journal = migrate_decisions(earlier, read_journal(folder), evaluate)
    if earlier and not same_project:
        check_same_project(earlier, review, _SAME_PROJECT_ADVICE)
    if earlier and review.settings.office.get("register") and not journal.entries_of(CaseLink):
        journal = journal.with_entries(CaseLink(round_id(earlier, journal)))
    kept_in = _history_folder_name(folder, earlier, review)
    review = _with_changes_since(earlier, review, kept_in) if earlier else review
    with save_review(folder, review, journal) as drafts:
        if kept_in:
            _archive_previous(drafts, folder, kept_in, inputs)
        draft_entries(drafts, folder, journal)
        for name, path in inputs.items():
            shutil.copyfile(path, drafts / name)
        needs_no_terrain = inputs and TERRAIN_TIF not in inputs
        if needs_no_terrain and is_replaceable(folder / TERRAIN_TIF, review_ownership(folder)):
            drafts.remove(TERRAIN_TIF)
        write_measurements(drafts / MEASURED_JSON, measured, review)
        progress.step(1, "Done")
    return review


def _history_folder_name(folder: Path, earlier: Review | None, review: Review) -> str:
    """Name the subfolder for the previous review; empty where there is none, or it says all the same."""
    if not any((folder / name).exists() for name in (REVIEW_JSON, REVIEW_GPKG)):
        return ""
    undated = replace(review, reviewed_at="")
    if earlier and serialize(replace(earlier, reviewed_at="", replaces=None)) == serialize(undated):
        return ""
    reviewed_at = datetime.fromisoformat((earlier or review).reviewed_at)
    return f"{HISTORY_FOLDER}/{unused_path(folder / HISTORY_FOLDER / f'{reviewed_at:%Y-%m-%d_%H%M%S}').name}"


def _with_changes_since(earlier: Review, review: Review, kept_in: str) -> Review:
    """The review, with what it changes of the previous one and a warning of any choice that has lapsed."""
    replaces = earlier.replaces
    if kept_in:
        replaces = PreviousReview(kept_in, earlier.reviewed_at, changed_results(earlier, review))
    facts, stated = serialize(review.facts), earlier.settings.facts
    lapsed = [key for key in stated if key not in review.settings.facts and facts.get(key) != stated[key]]
    was, now = ({pick.role for pick in each.settings.takeoff.picks} for each in (earlier, review))
    lapsed += [f"picks for {role}" for role in sorted(was - now)]
    lapsed += ["placement"] if earlier.settings.takeoff.placement and not review.located else []
    own = format_list(lapsed)
    text = f"The last review here used the reviewer's own {own}, which this one was not given."
    warnings = [Note(text, prominent=True)] if lapsed else []
    return replace(review, replaces=replaces, notes=(*review.notes, *warnings))


def _archive_previous(drafts: Drafts, folder: Path, kept_in: str, inputs: Mapping[str, Path]) -> None:
    """Draft copies of the previous review's files. Its inputs go too only where they are about to change."""
    names = [REVIEW_JSON, REVIEW_GPKG, f"{REVIEW_GPKG}-wal", REPORT_HTML]
    for name in (INPUTS_ZIP, TERRAIN_TIF) if inputs else ():
        new, existing = inputs.get(name), folder / name
        is_ours = existing.is_file() and is_replaceable(existing, review_ownership(folder))
        if is_ours and not (new and filecmp.cmp(new, existing, shallow=False)):
            names.append(name)
    for name in names:
        if (folder / name).is_file():
            drafts.keep_as(folder / name, f"{kept_in}/{name}")
