"""An exhibit as a layout in the project, to adjust in the designer and then export."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from qgis.core import QgsDataProvider, QgsPrintLayout, QgsProject, QgsVectorFileWriter, QgsVectorLayer

from ...core.base.atomic import temporary_folder
from ...core.base.errors import InputError
from ...core.base.progress import SILENT, Progress
from ...core.jobs.exhibit import HTML_SUFFIX, check_output
from ...core.model.review import REVIEW_JSON
from ...core.outputs.exhibit.accessible import exhibit_html
from ..snapshot import geopackage_options
from .drafting import ExhibitDraft, build_layout, draft_exhibit
from .layers import LayoutLayers
from .options import ExhibitOptions
from .publishing import ExhibitFiles, PagePrinter, deliver_files

LAYOUTS = "layouts"
_DATA_PROPERTY = "planreview/exhibit_data"
_ACCESSIBLE = f"exhibit{HTML_SUFFIX}"


@dataclass(frozen=True)
class PreparedLayout:
    """An exhibit that is laid out, and ready to be added to a project."""

    exhibit: ExhibitDraft
    options: ExhibitOptions
    folder: Path  # of the layout's own files


def prepare_layout(
    review_folder: Path, options: ExhibitOptions, progress: Progress = SILENT
) -> PreparedLayout:
    """Lay out the exhibit, on any thread."""
    folder = _make_layout_folder(review_folder.absolute())
    try:
        draft = draft_exhibit(review_folder, options, folder, progress.is_canceled)
        (folder / _ACCESSIBLE).write_bytes(exhibit_html([draft.unabridged]).encode())
        progress.step(1)
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return PreparedLayout(draft, options, folder)


def add_prepared_layout(prepared: PreparedLayout) -> QgsPrintLayout:
    """Add the exhibit to the project's layouts, and its layers to a hidden group. Main thread only.

    The layers are a copy, in a new folder under the review's layouts/, so the layout outlives a saved
    project and keeps agreeing with its own tables if the submission is reviewed again.
    """
    draft, folder, project = prepared.exhibit, prepared.folder, QgsProject.instance()
    try:
        layout, layers = build_layout(draft.page_set, project, prepared.options.imagery)
        _save_layers(layers, folder / "layers.gpkg", project)
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    manager = project.layoutManager()
    title = f"Exhibit {draft.title_block.number}: {draft.unabridged.words['project'][:60]}"
    names = (f"{title} ({number})" if number > 1 else title for number in count(1))
    layout.setName(next(name for name in names if manager.layoutByName(name) is None))
    layout.setCustomProperty(_DATA_PROPERTY, next(iter(layers.by_key.values())).id())
    project.addMapLayers(list(layers.by_key.values()), False)
    group = project.layerTreeRoot().addGroup(layout.name())
    for layer in layers.by_key.values():
        group.insertLayer(0, layer).setExpanded(False)
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)
    manager.addLayout(layout)
    return layout


def export_layout(layout: QgsPrintLayout, output: Path) -> ExhibitFiles:
    """Export an adjusted exhibit with real text, with its HTML, and keep a copy in the review's folder."""
    check_output(output, packet=False)
    layer = layout.project().mapLayer(str(layout.customProperty(_DATA_PROPERTY)))
    folder = Path(layer.source().split("|")[0]).parent if layer and layer.isValid() else None
    if folder is None or not (folder / _ACCESSIBLE).is_file():
        raise InputError(f"The layers of '{layout.name()}' are gone. Make the exhibit again from its review.")
    pages = layout.pageCollection()
    with temporary_folder() as scratch:
        with closing(PagePrinter(scratch, output.suffix, layout.name())) as printer:
            for index in filter(pages.shouldExportPage, range(pages.pageCount())):
                printer.add(layout, index)
        return deliver_files({**printer.files, HTML_SUFFIX: folder / _ACCESSIBLE}, output, folder.parents[1])


def _make_layout_folder(review_folder: Path) -> Path:
    if not (review_folder / REVIEW_JSON).is_file():
        raise InputError(f"{review_folder} holds no {REVIEW_JSON}. Name the folder of a review.")
    folders = (review_folder / LAYOUTS / str(number) for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"Cannot keep the layout's layers in {folder}: {error.strerror}. Copy the review to a folder "
            "that you can write to."
        ) from error
    return folder


def _save_layers(layers: LayoutLayers, geopackage: Path, project: QgsProject) -> None:
    """Move the layers out of memory, which a saved project would not keep."""
    vectors = [layer for layer in layers.by_key.values() if isinstance(layer, QgsVectorLayer)]
    for number, layer in enumerate(vectors):
        options = geopackage_options(geopackage, f"layer_{number}")
        failure, reason, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
            layer, str(geopackage), project.transformContext(), options
        )
        if failure != QgsVectorFileWriter.WriterError.NoError:
            raise InputError(f"Cannot write {geopackage}: {reason}. Check that the disk has room.")
    for number, layer in enumerate(vectors):
        source = f"{geopackage}|layername=layer_{number}"
        layer.setDataSource(source, layer.name(), "ogr", QgsDataProvider.ProviderOptions())
