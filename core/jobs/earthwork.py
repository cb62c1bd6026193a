"""Cut and fill between two LandXML surfaces from anywhere, with no review."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import InputError
from ..base.formatting import format_amount, format_brief_list
from ..base.progress import SILENT, Progress
from ..gis.tin import Tin, build_tin
from ..gis.units import round_half_up, whole_sqft
from ..intake.formats.landxml import LandXml, LandXmlSurface
from ..intake.layers.names import is_finished_grade
from ..measures.grading.volumes import cubic_yards, surface_warnings, volumes_between
from ..model.notes import Note

_WHOLLY_COVERED = 0.999
_SURFACES_LISTED = 40


@dataclass(frozen=True)
class Earthwork:
    """Cut and fill between two surfaces. Its fields are the keys that `earthwork --json` prints."""

    existing: str
    proposed: str
    cut_cy: float
    fill_cy: float
    earthwork_cy: float  # cut plus fill
    overlap_sqft: int
    deepest_cut_ft: float
    highest_fill_ft: float
    notes: tuple[Note, ...]

    def format_lines(self) -> list[str]:
        """The table that the command prints."""
        cut, fill = format_amount(self.cut_cy, "cu yd"), format_amount(self.fill_cy, "cu yd")
        return [
            f"Existing ground  {self.existing}",
            f"Finished grade   {self.proposed}",
            f"Both cover       {format_amount(self.overlap_sqft, 'sq ft')}",
            f"Cut              {cut}, up to {self.deepest_cut_ft:,.2f} ft deep",
            f"Fill             {fill}, up to {self.highest_fill_ft:,.2f} ft high",
            f"Cut plus fill    {format_amount(self.earthwork_cy, 'cu yd')}",
        ]


def measure_earthwork(
    paths: Sequence[Path], existing: str | None, proposed: str | None, progress: Progress = SILENT
) -> Earthwork:
    """Measure cut and fill between two named surfaces of the files.

    A surface that is not named is taken only where one surface's own name says what it is.
    """
    surfaces = _read_surfaces(list(dict.fromkeys(paths)), progress.part(0, 0.5))
    names = [_choose_surface(surfaces, existing, is_finished=False)]
    names.append(_choose_surface(surfaces, proposed, is_finished=True))
    if names[0] == names[1]:
        raise InputError(f"'{names[0]}' was given as both surfaces. {_list_surfaces(surfaces)}")
    notes: list[Note] = []
    before, after = (_tin_in_feet(name, surfaces[name], notes) for name in names)
    volumes = volumes_between(before, after, None, progress.part(0.5, 1))
    if not whole_sqft(volumes.sqft):
        raise InputError(
            f"The surfaces do not overlap, so they cannot be the same ground: {_describe_location(before)}, "
            f"and {_describe_location(after)}. Export both in one coordinate system."
        )
    notes += surface_warnings(volumes, *names)
    if len(systems := {surfaces[name].file.crs for name in names} - {None}) > 1:
        stated = " and ".join(sorted(str(system)[:40] for system in systems))
        text = f"The files state different coordinate systems ({stated}). Neither was moved."
        notes.append(Note(text, True))
    if volumes.sqft < _WHOLLY_COVERED * after.sqft:
        text = f"'{before.name}' lies under only {volumes.sqft / after.sqft:.1%} of '{after.name}'."
        notes.append(Note(f"{text} The rest was not measured. Check that the two are not swapped.", True))
    cut_cy, fill_cy = cubic_yards(volumes.cut_cuft), cubic_yards(volumes.fill_cuft)
    progress.step(1)
    return Earthwork(
        existing=before.name,
        proposed=after.name,
        cut_cy=cut_cy,
        fill_cy=fill_cy,
        earthwork_cy=round_half_up(cut_cy + fill_cy, 1),
        overlap_sqft=whole_sqft(volumes.sqft),
        deepest_cut_ft=round_half_up(max(-volumes.lowest_ft, 0), 2),
        highest_fill_ft=round_half_up(max(volumes.highest_ft, 0), 2),
        notes=tuple(notes),
    )


def _read_surfaces(paths: Sequence[Path], progress: Progress) -> dict[str, LandXmlSurface]:
    """The files' surfaces by name, with the file's name in front where two share one."""
    found = []
    for done, path in enumerate(paths):
        name = path.name if sum(other.name == path.name for other in paths) == 1 else str(path)
        found += LandXml(name, path, progress.part(done / len(paths), (done + 1) / len(paths))).surfaces()
    shared, seen = Counter(surface.name for surface in found), Counter[str]()
    named = {}
    for surface in found:
        name = surface.name if shared[surface.name] == 1 else f"{surface.file.name}:{surface.name}"
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name}#{seen[name]}"] = surface
    return named


def _choose_surface(surfaces: Mapping[str, LandXmlSurface], wanted: str | None, is_finished: bool) -> str:
    role = "finished grade" if is_finished else "existing ground"
    if wanted and wanted in surfaces:
        return wanted
    if wanted:
        alias = wanted.strip().casefold()
        fitting = [name for name in surfaces if alias in _aliases(name, surfaces[name])]
        fault = f"{'More than one' if fitting else 'No'} surface is named '{wanted}'."
    else:
        fitting = [name for name in surfaces if is_finished_grade(surfaces[name].name) is is_finished]
        fault = f"The surfaces' names do not tell which is the {role}."
    if len(fitting) != 1:
        raise InputError(f"{fault} Name one for the {role}. {_list_surfaces(surfaces)}")
    return fitting[0]


def _aliases(name: str, surface: LandXmlSurface) -> set[str]:
    file = surface.file.name
    return set(map(str.casefold, (name, surface.name, f"{file}:{surface.name}", file, Path(file).stem)))


def _list_surfaces(surfaces: Mapping[str, LandXmlSurface]) -> str:
    names = (f"'{name}' ({surface.face_count:,} faces)" for name, surface in surfaces.items())
    return f"Surfaces found: {format_brief_list(names, _SURFACES_LISTED) or 'none'}."


def _tin_in_feet(name: str, surface: LandXmlSurface, notes: list[Note]) -> Tin:
    mesh = surface.read()
    notes += mesh.notes
    return build_tin(name, mesh.corners * mesh.feet_per_unit)


def _describe_location(tin: Tin) -> str:
    west, south, east, north = tin.bounds
    return f"'{tin.name}' lies around x {(west + east) / 2:,.0f}, y {(south + north) / 2:,.0f} ft"
