"""From a review's folder to pages, and from pages to a layout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsPrintLayout, QgsProject

from ...core.base.errors import InputError
from ...core.jobs.exhibit import read_subject
from ...core.model.review import Review
from ...core.office.settings import load_office
from ...core.outputs.exhibit.content import Exhibit, Heading
from ...core.outputs.exhibit.exhibit import Subject, exhibit_of
from ...core.outputs.exhibit.frames import default_frames
from ...core.outputs.exhibit.items import Page
from ...core.outputs.exhibit.pages import Relief, paginate
from ...core.outputs.exhibit.paper import Paper, Sizes
from ...core.outputs.exhibit.scales import View
from ..settings import office_file
from ..worker import in_own_thread
from .fonts import typesetter, usual_family
from .layers import Layers
from .layout import Builder, new_layout
from .main_thread import on_main_thread
from .options import ExhibitOptions
from .plan_sheets import with_backdrops
from .relief import make_relief
from .template import Template, add_own_items, read_template


@dataclass(frozen=True)
class Draft:
    """Pages that are ready for QGIS. Nothing here is a Qt object, so any thread may hold it."""

    pages: Sequence[Page]
    family: str
    sizes: Sizes
    template: Template | None = None


@dataclass(frozen=True)
class Drafted:
    """One review's pages, with what a packet's contents and the HTML page need of it."""

    draft: Draft
    review: Review
    heading: Heading
    in_full: Exhibit  # with the words that a slide leaves out


def draft_exhibit(
    folder: Path, options: ExhibitOptions, scratch: Path, cancelled: Callable[[], bool] = lambda: False
) -> Drafted:
    """Read a review and lay out its exhibit.

    Shaded relief is written to `scratch`, which must last as long as any layout of these pages.
    """
    paper = Paper(options.paper)
    subject = in_own_thread(lambda: read_subject(folder))
    office = _office_table(subject, options)
    path = options.template or _office_template(office, paper)

    def ask_qgis() -> tuple[Template | None, str, str]:
        template = read_template(path, paper) if path else None
        imagery = _imagery_name(options.imagery) if options.imagery is not None else ""
        imagery = imagery if subject.review.located else ""
        return template, template.family if template else usual_family(), imagery

    template, family, imagery = on_main_thread(ask_qgis, cancelled)
    name = office.get("letterhead", {}).get("name", "")
    heading = Heading(
        options.number.strip() or "1", options.hearing_date, options.preparer.strip(), name, imagery
    )
    in_full = exhibit_of(subject, heading)
    exhibit = exhibit_of(subject, heading, brief=True) if paper is Paper.SLIDE else in_full
    frames = template.frames if template else default_frames(paper)

    def relief(terrain: Path, views: Sequence[View]) -> Relief | None:
        return in_own_thread(partial(make_relief, terrain, views, scratch))

    pages = paginate(with_backdrops(exhibit, scratch), frames, typesetter(family, paper.sizes), relief)
    return Drafted(
        Draft(pages, family, paper.sizes, template), replace(subject.review, layers={}), heading, in_full
    )


def _imagery_name(layer: QgsMapLayer) -> str:
    if not layer.isValid() or not layer.crs().isValid():
        raise InputError(
            f"The imagery '{layer.name()}' cannot be opened, or has no coordinate system. Choose another."
        )
    return str(layer.name())


def _office_table(subject: Subject, options: ExhibitOptions) -> Mapping[str, Any]:
    path = options.office or office_file()
    return load_office(path).as_table() if path else subject.review.settings.office


def _office_template(office: Mapping[str, Any], paper: Paper) -> Path | None:
    """The office's template, if any. A slide needs larger type than it has room for, so gets none."""
    named = office.get("exhibit_template")
    return Path(named) if named and paper is not Paper.SLIDE else None


def build_layout(
    draft: Draft, project: QgsProject, imagery: QgsMapLayer | None
) -> tuple[QgsPrintLayout, Layers]:
    """Build the pages as a QGIS layout, on the main thread. Its layers must outlive it."""
    layers = Layers(draft.family, draft.sizes, imagery)
    builder = Builder(new_layout(project), draft.family, layers)
    builder.layout.undoStack().blockCommands(True)
    for page in draft.pages:
        builder.add_page(page)
        if draft.template and page.template_page is not None:
            add_own_items(draft.template, page.template_page, builder)
        builder.add_items(page.items)
    builder.layout.undoStack().blockCommands(False)
    return builder.layout, layers
