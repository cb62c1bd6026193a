"""Writing the example to a folder."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from shapely.affinity import translate

from ...base.arrays import FloatArray
from ...base.atomic import Drafts, stage_files
from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...base.version import PACKAGE
from ...model.review import MapFeature
from ...store.map_layers import write_layers
from ...terrain.elevation.dem import write_dem
from . import ground
from .site import Rows, plan_layers

CORNER_FT = (772_400, 512_300)
_TEXTS = PACKAGE / "examples"


class Example(NamedTuple):
    """The paths of the example's submissions and its office file."""

    submission: Path
    resubmittal: Path
    sheets: Path  # a house's packet of PDFs: a form, a cover letter and plan sheets
    revised_sheets: Path
    office: Path


def write_example(folder: Path, progress: Progress = SILENT) -> Example:
    """Write whichever of the example's folders is not there yet. Nothing is overwritten."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the example.")
    writers = dict.fromkeys(("creekside", "creekside_revised"), _write_submission)
    writers |= {"maple_lane": _write_packet, "maple_lane_revised": _write_packet, "office": _write_office}
    for done, (name, write) in enumerate(writers.items()):
        progress.step(done / len(writers), "Writing the example")
        if not any((folder / name).glob("[!.]*")):
            with stage_files(folder / name) as draft:
                write(draft, name)
    *submissions, office = (folder / name for name in writers)
    return Example._make([*submissions, office / "office.toml"])


def _write_submission(draft: Drafts, name: str) -> None:
    layers = plan_layers(revised := name.endswith("revised"))
    centers = ground.cell_centers(ground.SURFACE_BOUNDS, ground.SURFACE_CELL_FT)
    finished = ground.finished_heights_ft(*centers, layers["disturbed"][0][0], revised)
    _write_layers(draft / "plan.gpkg", layers)
    _write_grid(draft / "proposed_surface.tif", finished, ground.SURFACE_BOUNDS, ground.SURFACE_CELL_FT)
    shutil.copyfile(_TEXTS / f"{name}.toml", draft / "application.toml")
    shutil.copyfile(_TEXTS / f"{name}_ponds.toml", draft / "ponds.toml")


def _write_packet(draft: Drafts, name: str) -> None:
    for file in (_TEXTS / name).glob("*.pdf"):
        shutil.copyfile(file, draft / file.name)


def _write_office(draft: Drafts, name: str) -> None:
    heights = ground.existing_heights_ft(*ground.cell_centers(ground.DEM_BOUNDS, ground.DEM_CELL_FT))
    _write_layers(draft / "reference.gpkg", ground.reference_layers())
    _write_grid(draft / "dem.tif", heights, ground.DEM_BOUNDS, ground.DEM_CELL_FT)
    shutil.copyfile(_TEXTS / f"{name}.toml", draft / f"{name}.toml")


def _write_layers(path: Path, layers: Mapping[str, Rows]) -> None:
    """Write layers, moved from the site's own feet to the county's."""
    placed = {
        name: [MapFeature(translate(shape, *CORNER_FT), fields) for shape, fields in rows]
        for name, rows in layers.items()
    }
    write_layers(path, placed)


def _write_grid(path: Path, heights: FloatArray, bounds: tuple[int, ...], cell_ft: int) -> None:
    write_dem(path, heights, CORNER_FT[0] + bounds[0], CORNER_FT[1] + bounds[3], cell_ft)
