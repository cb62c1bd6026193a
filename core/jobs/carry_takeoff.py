"""Taking an earlier review's picks and placement to the same plan, or to its resubmittal."""

from dataclasses import replace
from pathlib import Path

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..intake.files import received_files
from ..intake.submission import unpack_pdfs
from ..intake.takeoff.cad.view import DrawingView
from ..intake.takeoff.carry_over import CarriedTakeoff, carry_to_drawings, carry_to_sheets
from ..model.files import file_sha256
from ..model.notes import Note
from ..model.review import INPUTS_ZIP
from ..model.takeoff import Takeoff
from ..store.folder import load_review
from ..store.inputs import unpack_inputs
from .review import ReviewRequest, inspect_request


def carry_takeoff(
    request: ReviewRequest, earlier_folder: Path, to_sheets: bool, progress: Progress = SILENT
) -> tuple[ReviewRequest, CarriedTakeoff]:
    """The request with what still holds of an earlier review's takeoff, on its sheets or its drawings."""
    earlier = load_review(earlier_folder, with_shapes=not to_sheets)
    takeoff, carried = earlier.settings.takeoff, CarriedTakeoff()
    if to_sheets and earlier.taken_off:
        with temporary_folder() as scratch:  # it is replayed on that review's own copy of the sheets
            files, _ = unpack_inputs(earlier_folder / INPUTS_ZIP, scratch, earlier.settings.submission)
            original = ReviewRequest(files, office=request.office, takeoff=takeoff)
            replay = inspect_request(original, list_candidates=False, progress=progress.part(0, 0.4)).replay
            if replay and (pdfs := unpack_pdfs(request.submission, scratch / "revised")):
                carried = carry_to_sheets(replay, pdfs, progress.part(0.4, 1))
    elif not (to_sheets or takeoff.sheets) and (takeoff != Takeoff() or earlier.settings.units):
        # An id names the same shape in any units, so picks without their units would give other areas.
        own_units = request.units
        request = replace(request, units=own_units or earlier.settings.units, takeoff=Takeoff())
        sent = set(map(file_sha256, received_files(request.submission).values()))
        if sent <= {file.sha256 for file in earlier.inputs}:
            return replace(request, takeoff=takeoff), CarriedTakeoff(takeoff)
        sources = inspect_request(request, list_candidates=True, progress=progress).pick_sources
        views = [view for view in sources if isinstance(view, DrawingView)]
        carried = carry_to_drawings(takeoff, views, earlier.layer_union("site"))
        request = request if carried.is_in_place else replace(request, units=own_units)
    return replace(request, takeoff=carried.takeoff), carried


def with_picks_from(
    earlier_folder: Path, request: ReviewRequest, progress: Progress = SILENT
) -> tuple[ReviewRequest, tuple[Note, ...]]:
    """Add an earlier review's picks to the request, whose own picks win.

    Nobody is looking at the map, so a role that has lost a shape is refused until it is picked anew.
    """
    own, to_sheets = request.takeoff, load_review(earlier_folder, with_shapes=False).taken_off is not None
    request, carried = carry_takeoff(request, earlier_folder, to_sheets, progress)
    takeoff = carried.takeoff.with_north(own.north_degrees)
    if to_sheets:
        if carried.lost_roles or not takeoff.sheets:
            no_pdf = "The submission has no PDF to carry the takeoff to."
            cause = carried.notes[0].text if carried.notes else no_pdf
            raise InputError(f"{cause} Open it under Rounds in the QGIS dock, or give it a takeoff.toml.")
        return replace(request, takeoff=takeoff), carried.notes
    given = {pick.role for pick in own.picks} | set(request.chosen_layers)
    kept = [pick for pick in takeoff.picks if pick.role not in given]
    for role in (role for role in carried.lost_roles if role not in given):
        remaining = " ".join(f"--pick {pick.argument}" for pick in kept if pick.role is role)
        hint = f" Still there: {remaining}" if remaining else ""
        raise InputError(
            f"A shape that was picked for {role} has changed or gone. Give all of that role's "
            f"shapes with --pick; `planreview inspect` lists them.{hint}"
        )
    takeoff = replace(takeoff, picks=(*kept, *own.picks), placement=own.placement or takeoff.placement)
    return replace(request, takeoff=takeoff), carried.notes
