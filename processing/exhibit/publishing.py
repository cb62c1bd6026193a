"""Making an exhibit or a packet from any thread, as one PDF with real text or as a PNG a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qgis.core import Qgis, QgsLayoutExporter, QgsLayoutRenderContext, QgsMapLayer, QgsPrintLayout, QgsProject
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QMarginsF, QSize, QSizeF
from qgis.PyQt.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from ...core.base.atomic import temporary_folder
from ...core.base.errors import InputError
from ...core.base.progress import SILENT, Progress
from ...core.base.version import VERSION
from ...core.jobs import exhibit as job
from ...core.jobs.exhibit import HTML_SUFFIX, PRODUCER, StagedExhibit
from ...core.model.review import EXHIBITS
from ...core.outputs.exhibit.accessible import exhibit_html
from ...core.outputs.exhibit.packet import contents_pages, exhibit_numbers, with_page_number
from ...core.outputs.exhibit.paper import MM_PER_INCH, PaperSize
from .drafting import ExhibitDraft, PageSet, build_layout, draft_exhibit
from .layers import create_typesetter
from .main_thread import post_to_main_thread, run_on_main_thread
from .options import ExhibitOptions

_PDF_DPI = 300
_PNG_DPI = 200


class PagePrinter:
    """Writes pages to files one at a time, so that a packet holds one layout at most. Main thread only."""

    def __init__(self, folder: Path, suffix: str, title: str) -> None:
        self.files: dict[str, Path] = {}  # by what follows the stem in each name
        self._folder, self._suffix, self._title = folder, suffix, title
        self._writer: QPdfWriter | None = None
        self._painter: QPainter | None = None

    def add(self, layout: QgsPrintLayout, index: int) -> None:
        context = layout.renderContext()
        context.setTextRenderFormat(Qgis.TextRenderFormat.AlwaysText)
        context.setFlag(QgsLayoutRenderContext.Flag.FlagForceVectorOutput, True)
        if self._suffix.lower() == ".pdf":
            self._add_to_pdf(layout, index)
        else:
            self._add_png(layout, index)

    def close(self) -> None:
        if self._painter is not None:
            self._painter.end()
        self._painter = self._writer = None

    def _new_file(self) -> Path:
        ending = f"_{len(self.files) + 1}{self._suffix}" if self.files else self._suffix
        self.files[ending] = self._folder / f"exhibit{ending}"
        return self.files[ending]

    def _add_to_pdf(self, layout: QgsPrintLayout, index: int) -> None:
        if self._writer is None:
            self._writer = QPdfWriter(str(self._new_file()))
            self._writer.setTitle(self._title)
            self._writer.setCreator(f"{PRODUCER} {VERSION}, with QGIS {Qgis.version()}")
            self._writer.setResolution(_PDF_DPI)
        paper = layout.pageCollection().page(index).rect()
        size, exact = QSizeF(paper.width(), paper.height()), QPageSize.SizeMatchPolicy.ExactMatch
        self._writer.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
        self._writer.setPageMargins(QMarginsF(0, 0, 0, 0))
        if self._painter is None:
            self._painter = QPainter(self._writer)
        else:
            self._writer.newPage()
        if not self._painter.isActive():
            raise InputError(f"Cannot write a PDF in {self._folder}. Check that the disk has room.")
        QgsLayoutExporter(layout).renderPage(self._painter, index)

    def _add_png(self, layout: QgsPrintLayout, index: int) -> None:
        paper = layout.pageCollection().page(index).rect()
        size = QSize(*(round(side / MM_PER_INCH * _PNG_DPI) for side in (paper.width(), paper.height())))
        image = QgsLayoutExporter(layout).renderPageToImage(index, size, _PNG_DPI)
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        image.setText("Software", PRODUCER)
        if not image.save(str(self._new_file()), "PNG"):
            raise InputError(f"Cannot write a PNG in {self._folder}. Check that the disk has room.")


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
    folders = job.review_folders(given)
    packet = packet or len(folders) > 1 or folders[0] not in (given[0], given[0].parent)
    job.check_output(output, packet=packet)
    with temporary_folder() as scratch:
        drafts, numbers = [], exhibit_numbers(options.number.strip() or "1", len(folders))
        for index, folder in enumerate(folders):
            progress.step(0.3 * index / len(folders), f"Laying out {folder.name}")
            numbered = replace(options, number=numbers[index])
            drafts.append(draft_exhibit(folder, numbered, scratch, progress.is_canceled))
        page_sets = _packet_pages(drafts, PaperSize(options.paper)) if packet else [drafts[0].page_set]
        title = "Hearing packet" if packet else f"Exhibit {numbers[0]}: {drafts[0].unabridged.review.title}"
        printer = PagePrinter(scratch, output.suffix, title)
        _print_pages(page_sets, printer, options.imagery, progress.part(0.3, 1))
        files = {**printer.files, HTML_SUFFIX: scratch / f"exhibit{HTML_SUFFIX}"}
        files[HTML_SUFFIX].write_bytes(exhibit_html([draft.unabridged for draft in drafts]).encode())
        progress.step(1)
        published = deliver_files(files, output, None if packet else folders[0])
    return replace(published, warnings=(*published.warnings, *job.refusal_warnings(given)))


def _packet_pages(drafts: Sequence[ExhibitDraft], paper: PaperSize) -> list[PageSet]:
    """The drafts' pages after a contents page, all numbered."""
    first = drafts[0]
    entries = [(one.title_block.number, one.unabridged.review, len(one.page_set.pages)) for one in drafts]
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
        written = job.archive_exhibit(files, review_folder, output.stem)
        if output.name != written[output.suffix].name:
            warnings.append(f"{output} is an earlier exhibit in the record, so this one has another name.")
    else:
        written = job.deliver_exhibit(files, output)
        try:
            if review_folder:
                job.archive_exhibit(files, review_folder, "exhibit")
        except InputError as error:
            warnings.append(f"The exhibit is made, but the review keeps no copy for the record. {error}")
    html = written.pop(HTML_SUFFIX)
    return ExhibitFiles(tuple(written.values()), html, tuple(warnings))
