"""DWG drawings, through LibreDWG's dwg2dxf where the user has it."""

import re
import shutil
import subprocess  # nosec B404
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ...base.errors import InputError
from ...base.formatting import format_brief_list
from ...base.progress import Progress
from ...model.notes import Note
from ...model.plan import Role
from .. import limits
from ..files import read_head
from ..layers.names import parse_layer_name
from ..layers.source import Listing, SourceLayer
from .dxf.layers import dxf_layers

NO_CONVERTER_ADVICE = (
    "DWG is read through LibreDWG's dwg2dxf, which was not found. Install LibreDWG, from "
    "gnu.org/software/libredwg or as the conda package libredwg, and put dwg2dxf on PATH or give its path as "
    "dwg2dxf in the office file. Or ask the engineer to save the drawing as DXF, with its references bound "
    "and its Civil 3D objects exploded."
)
SKIPPED_DWG_ADVICE = (
    "The plan came in another format too, which was read instead. To read a DWG, open it alone."
)
_ASK_FOR_DXF = "Ask the engineer to save the drawing as DXF."
_SIGNATURE = re.compile(rb"AC[12][\d.]{3}")
_LOST = re.compile(r"(?:Unknown|Unhandled) Class entity \d+ (\w+)|Unhandled Entity,? (?:class )?(\w+)")
_MAX_LOG_BYTES = 20_000_000


def find_converter(named: Path | None = None) -> str | None:
    """The path of dwg2dxf, or None. `named` is the office's own setting, which wins over PATH."""
    if named and not shutil.which(named):
        advice = "Correct or remove it."
        raise InputError(f"The office file gives {named} as dwg2dxf, but that is no program. {advice}")
    return shutil.which(named or "dwg2dxf")


def dwgs_to_convert(files: Mapping[str, Path], others: Sequence[SourceLayer]) -> dict[str, Path]:
    """The DWGs that none of `others` stands in for. Those lose nothing by conversion, so they come first."""
    if any(parse_layer_name(layer.title).role is Role.DISTURBED for layer in others):
        return {}
    read = {PurePosixPath(layer.file).stem.lower() for layer in others if layer.drawing}
    return {name: path for name, path in files.items() if PurePosixPath(name).stem.lower() not in read}


def dwg_layers(files: Mapping[str, Path], program: str, scratch: Path, progress: Progress) -> Listing:
    """Convert each DWG and list its layers. One that fails leaves a note, as it may be only a title block."""
    layers: list[SourceLayer] = []
    notes: list[Note] = []
    for done, (name, path) in enumerate(files.items()):
        part = progress.part(done / len(files), (done + 1) / len(files))
        try:
            found, more_notes = _convert_and_list(name, path, program, scratch, part)
            layers, notes = layers + found, notes + more_notes
        except InputError as refusal:
            notes.append(Note(str(refusal), prominent=True))
    return layers, notes


def _convert_and_list(name: str, path: Path, program: str, scratch: Path, progress: Progress) -> Listing:
    limits.check_size(path, limits.MAX_DWG_BYTES, name)
    if not _SIGNATURE.match(read_head(path, 6)):
        raise InputError(f"{name} is damaged, or is not a DWG. {_ASK_FOR_DXF}")
    folder = Path(tempfile.mkdtemp(prefix="dwg-", dir=scratch))
    # The converter is given short plain names, since on Windows it cannot open every path.
    shutil.copyfile(path, folder / "in.dwg")
    _run_converter(name, program, folder, progress.part(0, 0.3))
    try:
        layers, notes = dxf_layers(name, folder / "out.dxf", progress.part(0.3, 1))
    except InputError as refusal:
        raise InputError(f"dwg2dxf made nothing usable of {name}. {refusal} {_ASK_FOR_DXF}") from refusal
    own = [Note(f"{name} was converted by LibreDWG's dwg2dxf. Compare the shapes with the printed plan.")]
    # The rest of the log is ignored, since a good run prints many errors too.
    if lost := Counter(map("".join, _LOST.findall((folder / "log.txt").read_text("latin-1")))):
        kinds = format_brief_list(kind for kind, _ in lost.most_common())
        advice = "If they show part of the plan, ask the engineer for a DXF with them exploded."
        own.append(Note(f"dwg2dxf left objects of these kinds out of {name}: {kinds}. {advice}", True))
    return layers, own + notes


def _run_converter(name: str, program: str, folder: Path, progress: Progress) -> None:
    dxf, log = folder / "out.dxf", folder / "log.txt"
    deadline = time.monotonic() + limits.MAX_DWG_SECONDS
    try:
        with log.open("wb") as output:
            process = subprocess.Popen(  # nosec B603
                [str(Path(program).absolute()), "-y", "-o", dxf.name, "in.dwg"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
    except OSError as error:
        raise InputError(f"Cannot run {program} to read {name}: {error.strerror}. {_ASK_FOR_DXF}") from error
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
                break
            progress.step(0, f"Converting {name}")
            if time.monotonic() > deadline or log.stat().st_size > _MAX_LOG_BYTES:
                fault = f"did not finish {name} within the limit of {limits.MAX_DWG_SECONDS:g} seconds"
                raise InputError(f"dwg2dxf {fault}. It may be damaged. {_ASK_FOR_DXF}")
            if dxf.exists():
                limits.check_limit(dxf.stat().st_size, limits.MAX_TEXT_LAYER_BYTES, "bytes as DXF", name)
    finally:
        process.kill()
        process.wait()
    if process.returncode or not dxf.exists():
        cause = "It is incomplete or damaged, or too new for this LibreDWG."
        raise InputError(f"dwg2dxf could not convert {name}. {cause} {_ASK_FOR_DXF}")
