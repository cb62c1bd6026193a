"""From a review's folder to pages, and from pages to a layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qgis.core import QgsMapLayer, QgsPrintLayout, QgsProject

from ...core.base.errors import InputError
from ...core.jobs.exhibit import read_exhibit_source
from ...core.office.settings import load_office
from ...core.outputs.exhibit.content import Exhibit, TitleBlockFields
from ...core.outputs.exhibit.exhibit import build_exhibit
from ...core.outputs.exhibit.frames import default_frames
from ...core.outputs.exhibit.items import LayoutPage
from ...core.outputs.exhibit.pagination import paginate
from ...core.outputs.exhibit.paper import LayoutSizes, PaperSize
from ..settings import office_file
from ..worker import run_in_own_thread
from .backdrops import make_relief, with_backdrops
from .layers import LayoutLayers, create_typesetter, default_font_family
from .layout import LayoutBuilder, new_layout
from .main_thread import run_on_main_thread
from .options import ExhibitOptions
from .template import LayoutTemplate, copy_template_items, read_template


@dataclass(frozen=True)
class PageSet:
    """Pages that are ready for QGIS. Nothing here is a Qt object, so any thread may hold it."""

    pages: Sequence[LayoutPage]
    family: str
    sizes: LayoutSizes
    template: LayoutTemplate | None = None


@dataclass(frozen=True)
class ExhibitDraft:
    """One review's pages, with what a packet's contents and the HTML page need of it."""

    page_set: PageSet
    title_block: TitleBlockFields
    unabridged: Exhibit  # with the words that a slide leaves out


def draft_exhibit(
    folder: Path, options: ExhibitOptions, scratch: Path, canceled: Callable[[], bool] = lambda: False
) -> ExhibitDraft:
    """Read a review and lay out its exhibit.

    Shaded relief is written to `scratch`, which must last as long as any layout of these pages.
    """
    paper = PaperSize(options.paper)
    today = load_office(office_path := options.office or office_file())
    source = run_in_own_thread(read_exhibit_source, folder, today if office_path else None)
    office = today.as_table() if office_path else source.review.settings.office
    path = options.template
    # A slide needs larger type than the office's template has room for.
    if not path and office.get("exhibit_template") and paper is not PaperSize.SLIDE:
        path = Path(office["exhibit_template"])

    def ask_qgis() -> tuple[LayoutTemplate | None, str, str]:
        template = read_template(path, paper) if path else None
        imagery = _imagery_name(options.imagery) if options.imagery is not None else ""
        imagery = imagery if source.review.located else ""
        return template, template.family if template else default_font_family(), imagery

    template, family, imagery = run_on_main_thread(ask_qgis, canceled)
    number, name = options.number.strip() or "1", office.get("letterhead", {}).get("name", "")
    fields = TitleBlockFields(number, options.hearing_date, options.preparer.strip(), name, imagery)
    in_full = build_exhibit(source, fields)
    exhibit = build_exhibit(source, fields, brief=True) if paper is PaperSize.SLIDE else in_full
    frames = template.frames if template else default_frames(paper)
    relief = partial(run_in_own_thread, partial(make_relief, folder=scratch))
    pages = paginate(with_backdrops(exhibit, scratch), frames, create_typesetter(family, paper.sizes), relief)
    return ExhibitDraft(PageSet(pages, family, paper.sizes, template), fields, in_full)


def _imagery_name(layer: QgsMapLayer) -> str:
    name = str(layer.name())
    if not layer.isValid() or not layer.crs().isValid():
        raise InputError(
            f"The imagery '{name}' cannot be opened, or has no coordinate system. Choose another."
        )
    return name


def build_layout(
    draft: PageSet, project: QgsProject, imagery: QgsMapLayer | None
) -> tuple[QgsPrintLayout, LayoutLayers]:
    """Build the pages as a QGIS layout, on the main thread. Its layers must outlive it."""
    layers = LayoutLayers(draft.family, draft.sizes, imagery)
    builder = LayoutBuilder(new_layout(project), draft.family, layers)
    builder.layout.undoStack().blockCommands(True)
    for page in draft.pages:
        builder.add_page(page)
        if draft.template and page.template_page is not None:
            copy_template_items(draft.template, page.template_page, builder)
        builder.add_items(page.items)
    builder.layout.undoStack().blockCommands(False)
    return builder.layout, layers
