"""Making an exhibit or a packet, from any thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProject
from qgis.PyQt import sip

from ...core.base.atomic import temporary_folder
from ...core.base.errors import InputError
from ...core.base.progress import SILENT, Progress
from ...core.jobs.exhibit import (
    HTML_SUFFIX,
    StagedExhibit,
    archive_exhibit,
    check_output,
    deliver_exhibit,
    refusal_warnings,
    review_folders,
)
from ...core.model.review import EXHIBITS
from ...core.outputs.exhibit.accessible import exhibit_html
from ...core.outputs.exhibit.packet import contents_pages, exhibit_numbers, with_page_number
from ...core.outputs.exhibit.paper import PaperSize
from .drafting import ExhibitDraft, PageSet, build_layout, draft_exhibit
from .fonts import create_typesetter
from .main_thread import post_to_main_thread, run_on_main_thread
from .options import ExhibitOptions
from .printing import PagePrinter


@dataclass(frozen=True)
class ExhibitFiles:
    files: tuple[Path, ...]  # the PDF, or a PNG for each sheet
    html: Path
    warnings: tuple[str, ...] = ()


def write_exhibit(
    given: Sequence[Path],
    output: Path,
    options: ExhibitOptions,
    *,
    packet: bool = False,
    progress: Progress = SILENT,
) -> ExhibitFiles:
    """Draw the reviews' exhibits and write them to `output`, with their HTML page.

    Several reviews, or a batch's folder, make a packet whatever `packet` says.
    """
    folders = review_folders(given)
    packet = packet or len(folders) > 1 or folders[0] not in (given[0], given[0].parent)
    check_output(output, packet=packet)
    with temporary_folder() as scratch:
        drafts, numbers = [], exhibit_numbers(options.number.strip() or "1", len(folders))
        for index, folder in enumerate(folders):
            progress.step(0.3 * index / len(folders), f"Laying out {folder.name}")
            numbered = replace(options, number=numbers[index])
            drafts.append(draft_exhibit(folder, numbered, scratch, progress.is_canceled))
        page_sets = _packet_pages(drafts, PaperSize(options.paper)) if packet else [drafts[0].page_set]
        title = "Hearing packet" if packet else f"Exhibit {numbers[0]}: {drafts[0].review.title}"
        printer = PagePrinter(scratch, output.suffix, title)
        _print_pages(page_sets, printer, options.imagery, progress.part(0.3, 1))
        files = {**printer.files, HTML_SUFFIX: scratch / f"exhibit{HTML_SUFFIX}"}
        files[HTML_SUFFIX].write_bytes(exhibit_html([draft.unabridged for draft in drafts]).encode())
        progress.step(1)
        published = deliver_files(files, output, None if packet else folders[0])
    return replace(published, warnings=(*published.warnings, *refusal_warnings(given)))


def _packet_pages(drafts: Sequence[ExhibitDraft], paper: PaperSize) -> list[PageSet]:
    """The drafts' pages after a contents page, all numbered."""
    first = drafts[0]
    entries = [(draft.title_block.number, draft.review, len(draft.page_set.pages)) for draft in drafts]
    setter = create_typesetter(first.page_set.family, paper.sizes)
    contents = replace(first.page_set, pages=contents_pages(entries, first.title_block, paper, setter))
    parts = [contents, *(draft.page_set for draft in drafts)]
    pages = [(part, page) for part in parts for page in part.pages]
    return [
        replace(part, pages=[with_page_number(page, number, len(pages), paper)])
        for number, (part, page) in enumerate(pages, 1)
    ]


def _print_pages(
    page_sets: Sequence[PageSet], printer: PagePrinter, imagery: QgsMapLayer | None, progress: Progress
) -> None:
    sheets = [replace(page_set, pages=[page]) for page_set in page_sets for page in page_set.pages]
    try:
        for done, sheet in enumerate(sheets):
            progress.step(done / len(sheets), f"Drawing page {done + 1} of {len(sheets)}")
            run_on_main_thread(partial(_print_page, sheet, printer, imagery), progress.is_canceled)
        run_on_main_thread(printer.close, progress.is_canceled)
    finally:
        post_to_main_thread(printer.close)


def _print_page(sheet: PageSet, printer: PagePrinter, imagery: QgsMapLayer | None) -> None:
    """Draw one page in a project of its own, so that the user's is neither read nor changed."""
    project = QgsProject()
    layout, layers = build_layout(sheet, project, imagery)
    try:
        printer.add(layout, 0)
    finally:
        sip.delete(layout)
        layers.by_key.clear()
        sip.delete(project)


def deliver_files(files: StagedExhibit, output: Path, review_folder: Path | None) -> ExhibitFiles:
    """Move finished files to `output`, and keep a copy in the review's folder if one is named."""
    warnings = []
    if review_folder and output.parent.resolve() == (review_folder / EXHIBITS).resolve():
        written = archive_exhibit(files, review_folder, output.stem)
        if output.name != written[output.suffix].name:
            warnings.append(f"{output} is an earlier exhibit in the record, so this one has another name.")
    else:
        written = deliver_exhibit(files, output)
        try:
            if review_folder:
                archive_exhibit(files, review_folder, "exhibit")
        except InputError as error:
            warnings.append(f"The exhibit is made, but the review keeps no copy for the record. {error}")
    html = written.pop(HTML_SUFFIX)
    return ExhibitFiles(tuple(written.values()), html, tuple(warnings))
