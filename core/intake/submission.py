"""Opening a submission: a folder, a zip, one file, or a group of loose files."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.formatting import format_brief_list
from ..base.progress import SILENT, Progress
from ..model.files import InputFile, hash_file, printable_name
from ..model.forms import FormMap
from ..model.notes import Note
from ..model.packet import Document, DocumentKind
from ..model.ponds import POND_MODEL
from ..model.soil_loss import WORKSHEET
from . import limits
from .documents.application import Application, read_application
from .documents.forms import with_forms
from .documents.pond_model import is_pond_model, read_submitted_model
from .documents.soil_loss import is_worksheet, read_submitted_worksheets
from .files import (
    OTHER_DOCUMENTS,
    RASTER_SUFFIXES,
    SHAPEFILE_SUFFIXES,
    Paths,
    as_paths,
    is_document,
    is_takeoff,
    received_files,
    suffix_of,
)
from .formats.archives import Unpacker
from .formats.databases import GEODATABASE_FILE, geodatabase_layers, geopackage_layers
from .formats.dwg import NO_CONVERTER_ADVICE, SKIPPED_DWG_ADVICE, dwg_layers, dwgs_to_convert, find_converter
from .formats.dxf.layers import dxf_layers
from .formats.geojson import geojson_layers
from .formats.geotiff import raster_layer
from .formats.kml import kml_layers
from .formats.landxml import is_landxml, landxml_layers
from .formats.shapefile import shapefile_layer
from .layers.names import parse_layer_name, suggests_role
from .layers.source import Listing, SourceLayer, refusing_layer
from .layers.splitting import split_by_field

_Files = Mapping[str, Path]  # by name

_SIDECARS = (".tif.aux.xml", ".tiff.aux.xml", ".tfw", ".gpkg-wal", *SHAPEFILE_SUFFIXES)
_LANDXML = (".xml", ".landxml")
_TOML = (".toml", ".toml.txt")
_LAYER_ENDINGS = (".gpkg", ".geojson", ".json", ".kml", ".dxf", *_LANDXML, *RASTER_SUFFIXES)
_READABLE_ENDINGS = (*_LAYER_ENDINGS, *_SIDECARS, *_TOML, ".pdf")
_FORMATS = "a GeoPackage, shapefiles, a File Geodatabase, GeoJSON, KML or DXF"
_OTHER_GIS_ENDINGS = (
    *(".gml", ".geojsonl", ".geojsons", ".topojson", ".parquet", ".tab", ".mif", ".mdb", ".sqlite", ".fgb"),
    *(".lpkx", ".ppkx", ".mpk"),  # ArcGIS packages
)
_ADVICE_BY_ENDING = {
    (".dwg",): NO_CONVERTER_ADVICE,
    (".dgn",): "DGN cannot be read. In the CAD program, save the drawing as DXF, or export shapefiles.",
    (".7z", ".rar", ".tar", ".gz", ".tgz"): "Only zip archives are opened. Unpack it, or send a zip.",
    _OTHER_GIS_ENDINGS: f"Export it as {_FORMATS}.",
    (".pdf",): (
        "A PDF is measured by a few clicks on its sheet: open it in the QGIS dock, or put saved clicks "
        f"beside it as takeoff.toml. Or ask for the site and its limits of disturbance as {_FORMATS}. "
        "To accept a small job's declared areas, give --as-declared."
    ),
}


class NothingToMeasureError(InputError):
    """A submission has neither a layer nor a PDF."""


@dataclass(frozen=True)
class Submission:
    """The files that an applicant sent, and their layers, which can be read only while it is open."""

    name: str
    received: _Files
    files: tuple[InputFile, ...]
    layers: tuple[SourceLayer, ...]
    notes: tuple[Note, ...]
    application_files: _Files
    model_files: _Files
    worksheet_files: _Files
    takeoff_files: _Files
    pdfs: _Files
    documents: Callable[[], Sequence[Document]]  # read only when asked for
    forms: Sequence[FormMap]  # the office's own
    no_takeoff_message: str  # the refusal, where a PDF is all that there is to measure

    @cached_property
    def application(self) -> Application:
        """The applicant's facts, read late so that a misspelled one does not hide the list of layers."""
        found = [read_application(path, name) for name, path in self.application_files.items()]
        if any(other != found[0] for other in found):
            names = format_brief_list(self.application_files)
            raise InputError(f"More than one application, and they differ: {names}. Keep one.")
        name = next(iter(self.application_files), "")
        application = with_forms(found[0] if found else Application(), name, self.documents(), self.forms)
        facts = dict(application.facts)
        if self.model_files:
            facts[POND_MODEL] = read_submitted_model(self.model_files, facts.get(POND_MODEL))
        printed = () if WORKSHEET in facts else self.documents()
        if worksheet := read_submitted_worksheets(self.worksheet_files, self.pdfs, printed):
            facts[WORKSHEET] = worksheet
        return replace(application, facts=facts)

    def sheet_file(self, name: str) -> str:
        """The PDF that a takeoff means. Where it names a portfolio, that is the plan inside."""
        plans = {document.file for document in self.documents() if document.kind is DocumentKind.PLAN}
        inside = [file for file in self.pdfs if f"/{name}/".casefold() in f"/{file}".casefold()]
        inside = [file for file in inside if file in plans or len(inside) == 1]
        return inside[0] if len(inside) == 1 and inside[0].rpartition("/")[0] not in self.pdfs else name


@contextmanager
def open_submission(
    paths: Paths,
    progress: Progress = SILENT,
    dwg2dxf: Path | None = None,
    forms: Sequence[FormMap] = (),
    needs_layers: bool = True,
) -> Iterator[Submission]:
    """Unpack and list a submission, in a scratch folder that lasts as long as the block."""
    given = as_paths(paths)
    received = received_files(given)
    with temporary_folder() as scratch:
        try:
            submission = _open(given, received, scratch, dwg2dxf, forms, needs_layers, progress)
        except OSError as error:
            advice = "Check that you may open it and that the disk has room."
            raise InputError(f"Cannot read the submission: {error}. {advice}") from error
        yield submission


def _open(
    given: list[Path],
    received: _Files,
    scratch: Path,
    dwg2dxf: Path | None,
    forms: Sequence[FormMap],
    needs_layers: bool,
    progress: Progress,
) -> Submission:
    name = _submission_name(given)
    program = cache(partial(find_converter, dwg2dxf))
    unpacker = Unpacker(scratch, lambda file: _is_readable(file, program), progress)
    unpacker.add(received)
    layers, notes = _list_layers(unpacker.files, scratch, progress.part(0.2, 0.8))
    dwgs = {file: path for file, path in unpacker.files.items() if suffix_of(file) == ".dwg"}
    if wanted := dwgs and dwgs_to_convert(dwgs, [layer for layer in layers if not layer.mesh]):
        converted, more_notes = dwg_layers(wanted, str(program()), scratch, progress.part(0.8, 0.9))
        layers, notes = layers + converted, notes + more_notes
    layers, more_notes = split_by_field(layers)
    notes += more_notes
    limits.check_limit(len(layers), limits.MAX_LAYERS, "layers", name)
    pdfs = {file: path for file, path in unpacker.files.items() if suffix_of(file) == ".pdf"}
    unread = {
        advice: names
        for endings, advice in _ADVICE_BY_ENDING.items()
        if (names := [other for other in (*unpacker.skipped, *pdfs) if suffix_of(other) in endings])
    }
    if others := [file for file in dwgs if file not in wanted]:
        unread[SKIPPED_DWG_ADVICE] = others
    takeoffs = {file: path for file, path in unpacker.files.items() if is_takeoff(file)}
    documents = cache(partial(_documents, unpacker, forms, limits.MAX_SKIMMED_BYTES, progress.part(1, 1)))
    refusal = ""
    if all(layer.raster or layer.mesh for layer in layers):
        advice = " ".join(f"{format_brief_list(names)}: {advice}" for advice, names in unread.items())
        remedy = " ".join([*(note.text for note in notes), advice or ("" if wanted else f"Send {_FORMATS}.")])
        faults = [each.problem for each in documents() if each.kind is DocumentKind.UNREADABLE]
        refusal = " ".join([f"'{name}' holds no layer that can be measured.", *faults, remedy])
        if pdfs and len(faults) == len(documents()) == len(pdfs) and len(unread) == 1 and not notes:
            refusal = " ".join(faults)
        if needs_layers and not (pdfs or takeoffs):
            raise NothingToMeasureError(refusal)
    notes += [
        Note(f"Not read: {format_brief_list(names)}. {advice}", prominent=_may_be_missed(names, layers))
        for advice, names in unread.items()
        if suffix_of(names[0]) != ".pdf"
    ]
    models, worksheets, applications, others = {}, {}, {}, []
    for file, path in unpacker.files.items():
        if file in takeoffs or not file.lower().endswith(_TOML):
            continue
        if is_pond_model(file, path):
            models[file] = path
        elif is_worksheet(file, path):
            worksheets[file] = path
        elif "application" in PurePosixPath(file).name.lower() or path in given:
            applications[file] = path
        else:
            others.append(file)
    if others:
        text = f"Not read: {format_brief_list(others)}. Facts go in application.toml."
        notes.append(Note(text, prominent=not applications))
    files = []
    for file, path in received.items():
        progress.step(0.9, f"Hashing {file}")
        files.append(hash_file(file, path))
    return Submission(
        name=name,
        received=received,
        files=tuple(files),
        layers=_with_unique_names(layers),
        notes=tuple(notes),
        application_files=applications,
        model_files=models,
        worksheet_files=worksheets,
        takeoff_files=takeoffs,
        pdfs=pdfs,
        documents=documents,
        forms=forms,
        no_takeoff_message=refusal,
    )


def unpack_pdfs(paths: Paths, scratch: Path) -> _Files:
    """A submission's PDFs, without reading anything else of it."""
    return _unpack(paths, scratch, lambda file: suffix_of(file) == ".pdf").files


def unpack_document(paths: Paths, file: str, scratch: Path) -> Path:
    """Where one of a submission's documents can be read. If need be it alone is unpacked, into `scratch`."""
    unpacker = _unpack(paths, scratch, lambda name: name == file or file.startswith(f"{name}/"))
    if file not in unpacker.files:
        gone = f"{file} is no longer in the submission. Open it again."
        raise InputError(unpacker.problems.get(file, gone))
    return unpacker.files[file]


def list_documents(paths: Paths, forms: Sequence[FormMap], progress: Progress = SILENT) -> list[Document]:
    """A submission's documents with every sheet's title, however long that takes."""
    with temporary_folder() as scratch:
        return _documents(_unpack(paths, scratch, is_document), forms, math.inf, progress)


def _unpack(paths: Paths, scratch: Path, is_wanted: Callable[[str], bool]) -> Unpacker:
    scratch.mkdir(exist_ok=True)
    unpacker = Unpacker(scratch, is_wanted, SILENT)
    unpacker.add(received_files(paths))
    return unpacker


def _documents(
    unpacked: Unpacker, forms: Sequence[FormMap], most_bytes: float, progress: Progress
) -> list[Document]:
    documents = [Document.unreadable(name, problem) for name, problem in unpacked.problems.items()]
    for name in (*unpacked.files, *unpacked.skipped):
        if title := OTHER_DOCUMENTS.get(suffix_of(name)):
            problem = f"{name} is not a PDF, so it was not read. Open it in its own program."
            documents.append(Document(name, name, DocumentKind.OTHER, title, problem=problem))
    if pdfs := {name: path for name, path in unpacked.files.items() if suffix_of(name) == ".pdf"}:
        from .documents.sorting import sort_pdfs

        documents += sort_pdfs(pdfs, forms, most_bytes, progress)
    return sorted(documents, key=lambda document: list(DocumentKind).index(document.kind))


def _may_be_missed(unread: Sequence[str], layers: Sequence[SourceLayer]) -> bool:
    """Whether a file that cannot be read is named like a layer of the plan, and has no readable twin."""
    read = {PurePosixPath(name).stem.lower() for layer in layers for name in (layer.file, layer.title)}
    stems = [stem for name in unread if (stem := PurePosixPath(name).stem).lower() not in read]
    return any(suggests_role(stem) or parse_layer_name(stem).looks_impervious for stem in stems)


def _submission_name(given: Sequence[Path]) -> str:
    if not given:
        raise InputError("No submission was given. Name a folder, a zip or a file.")
    stems = [
        path.resolve().name if path.is_dir() and path.suffix.lower() != ".gdb" else path.stem
        for path in [path for path in given if not is_takeoff(path.name)] or given
    ]
    return printable_name(os.path.commonprefix(stems).rstrip(" _-.") or stems[0])  # noqa: RUF071


def _is_readable(name: str, converter: Callable[[], str | None]) -> bool:
    if suffix_of(name) == ".dwg":
        return bool(converter())
    is_geodatabase = GEODATABASE_FILE.fullmatch(PurePosixPath(name).name) is not None
    return is_geodatabase or name.lower().endswith(_READABLE_ENDINGS)


def _list_layers(files: _Files, scratch: Path, progress: Progress) -> Listing:
    sets = _sidecar_sets(files)
    geodatabases: dict[str, dict[str, Path]] = defaultdict(dict)
    layers: list[SourceLayer] = []
    notes: list[Note] = []
    for done, (name, path) in enumerate(files.items()):
        progress.step(done / len(files), f"Opening {name}")
        file, suffix = PurePosixPath(name), suffix_of(name)
        sidecars = sets.get(str(file.with_suffix("")).lower(), {})
        listing: Listing = [], []
        if GEODATABASE_FILE.fullmatch(file.name):
            geodatabases[str(file.parent)][file.name.lower()] = path
        elif suffix == ".shp":
            layers.append(shapefile_layer(name, sidecars, scratch))
        elif ".shp" not in sidecars and suffix == (".dbf" if ".dbf" in sidecars else ".shx"):
            message = f"{name} came without its .shp, which holds the shapes. Send all of its files."
            layers.append(refusing_layer(file.stem, name, message))
        elif suffix == ".gpkg":
            layers += geopackage_layers(name, path, sidecars.get(".gpkg-wal"), scratch)
        elif suffix in (".geojson", ".json"):
            layers += geojson_layers(name, path)
        elif suffix in RASTER_SUFFIXES:
            layers.append(raster_layer(name, path, sidecars, scratch))
        elif suffix in (".kml", ".dxf"):
            listing = kml_layers(name, path) if suffix == ".kml" else dxf_layers(name, path, progress)
        elif suffix in _LANDXML and is_landxml(path):
            listing = landxml_layers(name, path, progress.part(done / len(files), (done + 1) / len(files)))
        layers += listing[0]
        notes += listing[1]
    for name, tables in geodatabases.items():
        layers += geodatabase_layers(name, tables, scratch)
    return layers, notes


def _sidecar_sets(files: _Files) -> dict[str, dict[str, Path]]:
    """Files by stem and ending, paired without regard to case as Windows and macOS pair them."""
    sets: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in files.items():
        for ending in _SIDECARS:
            if name.lower().endswith(ending):
                other = sets[name.lower().removesuffix(ending)].setdefault(ending, path)
                if other != path and hash_file(name, other) != hash_file(name, path):
                    advice = "Keep the current one."
                    raise InputError(f"There is more than one {name}, in different capitals. {advice}")
    return sets


def _with_unique_names(layers: Sequence[SourceLayer]) -> tuple[SourceLayer, ...]:
    titles = Counter(layer.title.casefold() for layer in layers)
    seen: Counter[str] = Counter()
    named = []
    for layer in layers:
        name = layer.title
        if titles[name.casefold()] > 1:
            name = layer.file if PurePosixPath(layer.file).stem == name else f"{layer.file}:{name}"
        seen[name] += 1
        named.append(replace(layer, name=name if seen[name] == 1 else f"{name}#{seen[name]}"))
    return tuple(named)
