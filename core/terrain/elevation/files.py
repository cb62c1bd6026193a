"""The files that make up a DEM."""

import html
import re
from pathlib import Path

from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.parsing import snake_case
from ...model.notes import Note

TILE_SUFFIXES = (".tif", ".tiff", ".img", ".asc", ".flt", ".bil", ".dem")
MAX_NESTED_VRTS = 4
_SURFACE_MODEL = re.compile(r"(^|_)(n?dsm|first_?returns?|highest_?hit|surface_?model)s?(_|\d|$)")
_DERIVED = re.compile(r"(^|_)(hill_?shade|intensity|slope|aspect|chm|canopy)s?(_|\d|$)")
_SOURCE = re.compile(r"<(SourceFilename|SourceDataset)\b([^>]*)>(.*?)</\1", re.IGNORECASE | re.DOTALL)
_SOURCE_AS_ATTRIBUTE = re.compile(r"\b(SourceFilename|SourceDataset)\s*=", re.IGNORECASE)
_RELATIVE = re.compile(r"relativeToVRT\s*=\s*[\"']1", re.IGNORECASE)


def dem_files(dem: Path) -> tuple[Path, ...]:
    """Every raster file that is read for a DEM: the file, a VRT with its sources, or a folder's tiles."""
    return tuple(dict.fromkeys(file for tile in tile_paths(dem) for file in _with_sources(tile, 0)))


def tile_paths(dem: Path) -> list[Path]:
    """The rasters to lay side by side: the bare earth, where a delivery's other products lie beside it."""
    rasters = _rasters_in(dem)
    ground = [file for file in rasters if not _SURFACE_MODEL.search(_name_words(file, dem))]
    return [file for file in ground if not _DERIVED.search(_name_words(file, dem))] or ground or rasters


def file_notes(dem: Path) -> list[Note]:
    """Warn of files that are not bare earth. Roofs and treetops hide depressions and dam valleys."""
    tiles = tile_paths(dem)
    if _SURFACE_MODEL.search(_name_words(tiles[0], dem)):
        text = f"{tiles[0].name} is named as a surface model (DSM), with roofs and trees. Use the bare earth."
        return [Note(text, prominent=True)]
    if others := sorted(set(_rasters_in(dem)) - set(tiles)):
        text = f"{format_count(len(others), 'file')} named as a surface model (DSM) or as other than ground"
        return [Note(f"{dem.name}: {text}, such as {others[0].name}, left out.", prominent=True)]
    return []


def _name_words(file: Path, dem: Path) -> str:
    return snake_case(file.name if file == dem else file.relative_to(dem).as_posix())


def _rasters_in(dem: Path) -> list[Path]:
    """The file itself, or a folder's rasters. In a folder, a VRT is used only where there are no tiles."""
    if dem.is_file():
        return [dem]
    if not dem.is_dir():
        raise InputError(f"There is no DEM at {dem}. Check the path.")
    if (dem / "hdr.adf").is_file():
        return [dem / "hdr.adf"]
    files = sorted(file for file in dem.rglob("*") if file.is_file())
    files = [file for file in files if not any(part.startswith(".") for part in file.relative_to(dem).parts)]
    for suffixes in (TILE_SUFFIXES, (".vrt",)):
        if tiles := [file for file in files if file.suffix.lower() in suffixes]:
            return tiles
    raise InputError(f"The folder {dem} holds no DEM tiles. Give a folder of GeoTIFFs, or one file.")


def _with_sources(file: Path, depth: int) -> list[Path]:
    """A file and, if it is a VRT, every file that it reads.

    GDAL reads a VRT's missing tile as nodata and fetches a remote one, so both are refused first.
    """
    try:
        with file.open("rb") as stream:
            start = stream.read(1024)
            if b"<VRTDataset" not in start:
                return [file]
            text = (start + stream.read()).decode("utf-8", "replace")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check that you may open it.") from error
    if depth >= MAX_NESTED_VRTS:
        raise InputError(f"{file.name} nests VRTs more than {MAX_NESTED_VRTS} deep. Give the tiles instead.")
    if _SOURCE_AS_ATTRIBUTE.search(text):
        raise InputError(f"{file.name} names its sources in an unusual way. Rebuild it with gdalbuildvrt.")
    sources = dict.fromkeys(
        (file.parent if _RELATIVE.search(attributes) else Path()) / html.unescape(name).strip()
        for _, attributes, name in _SOURCE.findall(text)
    )
    if len({bool(_SURFACE_MODEL.search(snake_case(source.name))) for source in sources}) > 1:
        raise InputError(f"{file.name} mixes a surface model (DSM) with the bare earth. Rebuild it without.")
    files = [file]
    for source in sources:
        if not source.is_file():
            raise InputError(
                f"{file.name} refers to {source}, which is not a file on this computer. "
                "Copy the tiles here and rebuild the VRT, or give their folder."
            )
        files += _with_sources(source, depth + 1)
    return files
