"""Taking an earlier review's picks and placement to the same drawing, or to its resubmittal."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..intake.files import received_files
from ..intake.submission import unpack_pdfs
from ..intake.takeoff.cad.carry_over import carry_over_picks
from ..model.files import file_sha256
from ..model.notes import Note
from ..model.review import INPUTS_ZIP
from ..model.takeoff import NO_SHAPE, Takeoff
from ..store.folder import load_review
from ..store.inputs import unpack_inputs
from .review import ReviewRequest, inspect_request

if TYPE_CHECKING:
    from ..intake.takeoff.pdf.carry_over import CarriedTakeoff


def carry_drawing_takeoff(
    request: ReviewRequest, earlier_folder: Path, progress: Progress = SILENT
) -> tuple[ReviewRequest, tuple[Note, ...]]:
    """The request with what still holds of an earlier review's takeoff, and notes on what does not."""
    earlier = load_review(earlier_folder)
    takeoff = earlier.settings.takeoff
    if takeoff == Takeoff():
        return request, ()
    # An id names the same shape in any units, so picks without their units would give other areas.
    request = replace(request, units=request.units or earlier.settings.units)
    sent = set(map(file_sha256, received_files(request.submission).values()))
    if sent <= {file.sha256 for file in earlier.inputs}:
        return replace(request, takeoff=takeoff), ()
    if takeoff.sheets:  # which were sent again as something else
        return request, ()
    unpicked = replace(request, takeoff=Takeoff())
    views = inspect_request(unpicked, list_candidates=False, progress=progress.part(0, 0.5)).pick_sources
    for view in views:
        view.candidates(progress.part(0.5, 1))
    carried_takeoff, notes = carry_over_picks(takeoff, views, earlier.layers["site"][0].shape)
    if carried_takeoff.picks:
        notes += (Note("Shapes picked in the last round are picked here. Look for any that are new."),)
    return replace(request, takeoff=carried_takeoff), notes


def carry_sheet_takeoff(
    request: ReviewRequest, earlier_folder: Path, progress: Progress = SILENT
) -> "CarriedTakeoff":
    """Carry an earlier review's PDF takeoff to the request's sheets.

    It is replayed on that review's own copy of the sheets, then looked for on the new ones.
    """
    from ..intake.takeoff.pdf.carry_over import CarriedTakeoff, carry_over_takeoff

    earlier = load_review(earlier_folder, with_shapes=False)
    if earlier.taken_off is None:
        return CarriedTakeoff()
    with temporary_folder() as scratch:
        files, _ = unpack_inputs(earlier_folder / INPUTS_ZIP, scratch, earlier.settings.submission)
        original = ReviewRequest(files, office=request.office, takeoff=earlier.settings.takeoff)
        replay = inspect_request(original, list_candidates=False, progress=progress.part(0, 0.4)).replay
        pdfs = unpack_pdfs(request.submission, scratch / "revised")
        if not (replay and pdfs):
            return CarriedTakeoff()
        return carry_over_takeoff(replay, pdfs, progress.part(0.4, 1))


def with_picks_from(
    earlier_folder: Path, request: ReviewRequest, progress: Progress = SILENT
) -> tuple[ReviewRequest, tuple[Note, ...]]:
    """Add an earlier review's picks to the request, whose own picks win.

    Nobody is looking at the map, so a role that has lost a shape is refused until it is picked anew.
    """
    earlier = load_review(earlier_folder, with_shapes=False)
    if earlier.taken_off:
        revised = carry_sheet_takeoff(request, earlier_folder, progress)
        if not (revised.is_complete and revised.takeoff.sheets):
            no_pdf = "The submission has no PDF to carry the takeoff to."
            cause = revised.notes[0].text if revised.notes else no_pdf
            raise InputError(f"{cause} Open it under Rounds in the QGIS dock, or give it a takeoff.toml.")
        return replace(
            request, takeoff=revised.takeoff.with_north(request.takeoff.north_degrees)
        ), revised.notes
    own = request.takeoff
    found, notes = carry_drawing_takeoff(request, earlier_folder, progress)
    given = {pick.role for pick in own.picks} | set(request.chosen_layers)
    carried = [pick for pick in found.takeoff.picks if pick.role not in given]
    for pick in earlier.settings.takeoff.picks:
        if pick.id != NO_SHAPE and pick.role not in given and pick not in carried:
            remaining = " ".join(f"--pick {other.argument}" for other in carried if other.role is pick.role)
            hint = f" Still there: {remaining}" if remaining else ""
            raise InputError(
                f"A shape that was picked for {pick.role} has changed or gone. Give all of that role's "
                f"shapes with --pick; `planreview inspect` lists them.{hint}"
            )
    takeoff = replace(
        found.takeoff, picks=(*carried, *own.picks), placement=own.placement or found.takeoff.placement
    )
    return replace(found, takeoff=takeoff.with_north(own.north_degrees)), notes
