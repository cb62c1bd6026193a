"""Writing the example to a folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shapely.affinity import translate

from ...base.arrays import FloatArray
from ...base.atomic import stage_files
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


@dataclass(frozen=True)
class Example:
    """The paths of the example's submissions and its office file."""

    submission: Path
    resubmittal: Path
    office: Path

    @property
    def sheets(self) -> Path:
        """A house's packet of PDFs: a form, a cover letter and plan sheets."""
        return self.submission.with_name("maple_lane")

    @property
    def revised_sheets(self) -> Path:
        return self.submission.with_name("maple_lane_revised")

    @classmethod
    def in_folder(cls, folder: Path) -> "Example":
        return cls(folder / "creekside", folder / "creekside_revised", folder / "office" / "office.toml")


def write_example(folder: Path, progress: Progress = SILENT) -> Example:
    """Write whichever of the example's folders is not there yet. Nothing is overwritten."""
    example = Example.in_folder(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the example.")
    for share, revised, submission in ((0, False, example.submission), (0.25, True, example.resubmittal)):
        progress.step(share, "Writing the example")
        if not any(submission.glob("[!.]*")):
            _write_submission(submission, revised)
    progress.step(0.5, "Writing the example")
    for submission in (example.sheets, example.revised_sheets):
        if not any(submission.glob("[!.]*")):
            _write_packet(submission)
    if not any(example.office.parent.glob("[!.]*")):
        _write_office(example.office)
    return example


def _write_submission(folder: Path, revised: bool) -> None:
    layers = plan_layers(revised)
    centers = ground.cell_centers(ground.SURFACE_BOUNDS, ground.SURFACE_CELL_FT)
    finished = ground.finished_heights_ft(*centers, layers["disturbed"][0][0], revised)
    with stage_files(folder) as draft:
        _write_layers(draft / "plan.gpkg", layers)
        _write_grid(draft / "proposed_surface.tif", finished, ground.SURFACE_BOUNDS, ground.SURFACE_CELL_FT)
        (draft / "application.toml").write_bytes((_TEXTS / f"{folder.name}.toml").read_bytes())
        (draft / "ponds.toml").write_bytes((_TEXTS / f"{folder.name}_ponds.toml").read_bytes())


def _write_packet(folder: Path) -> None:
    with stage_files(folder) as draft:
        for file in (_TEXTS / folder.name).glob("*.pdf"):
            (draft / file.name).write_bytes(file.read_bytes())


def _write_office(path: Path) -> None:
    heights = ground.existing_heights_ft(*ground.cell_centers(ground.DEM_BOUNDS, ground.DEM_CELL_FT))
    with stage_files(path.parent) as draft:
        _write_layers(draft / "reference.gpkg", ground.reference_layers())
        _write_grid(draft / "dem.tif", heights, ground.DEM_BOUNDS, ground.DEM_CELL_FT)
        (draft / path.name).write_bytes((_TEXTS / path.name).read_bytes())


def _write_layers(path: Path, layers: Mapping[str, Rows]) -> None:
    """Write layers, moved from the site's own feet to the county's."""
    placed = {
        name: [MapFeature(translate(shape, *CORNER_FT), fields) for shape, fields in rows]
        for name, rows in layers.items()
    }
    write_layers(path, placed)


def _write_grid(path: Path, heights: FloatArray, bounds: tuple[int, ...], cell_ft: int) -> None:
    write_dem(path, heights, CORNER_FT[0] + bounds[0], CORNER_FT[1] + bounds[3], cell_ft)
