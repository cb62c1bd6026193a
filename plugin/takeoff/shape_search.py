"""Finding a plan's shapes in the background: those picked, the candidates, and those that take longer."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...core.base.formatting import format_count
from ...core.base.progress import Progress
from ...core.dock.pick_state import PickState
from ...core.intake.takeoff.pdf.view import SheetView
from ..jobs import JobQueue

if TYPE_CHECKING:
    from .shape_picker import ShapePicker

SEARCH_JOB = "search"
_TOO_DENSE, _POINT_AGAIN = "Some lines are too dense to search.", "Point again to see them."


class ShapeSearch:
    def __init__(self, picker: "ShapePicker", jobs: JobQueue, own_jobs: JobQueue) -> None:
        """A sheet's closer search runs in `own_jobs`, so that nothing waits for it."""
        self._picker, self._jobs, self.own_jobs = picker, jobs, own_jobs
        self.news = ""  # of shapes that came late
        self._searched_sheet: object = None
        for queue in (jobs, own_jobs):
            queue.idle.connect(picker.changed)

    @property
    def status(self) -> str:
        """A sentence on the search, while there is something to tell."""
        if self._jobs.has(SEARCH_JOB):
            return "Looking for shapes. You can trace meanwhile."
        if not self._picker.pick_state.is_searched:
            return "The search for shapes was stopped. Press Click to go on with it."
        return "Still looking for fainter shapes." if self.own_jobs.current else self.news

    def find_picked_shapes(self) -> None:
        state = self._picker.pick_state

        def on_done(found: PickState) -> None:
            if (now := self._picker.pick_state).sources == state.sources:
                known = {**found.shapes_by_id, **now.shapes_by_id}
                now = replace(now, shapes_by_id=known, missing_ids=found.missing_ids)
                self._picker.show_found(now, zooms=not state.shapes_by_id)

        ids = {pick.id for pick in state.takeoff.shape_picks}
        if state.sources and ids - state.shapes_by_id.keys() - state.missing_ids:
            self._jobs.start("", "Measuring the shapes", lambda _: state.with_shapes_found(), on_done)

    def find_candidates(self) -> None:
        source = self._picker.pick_state.unplaced_source

        def work(progress: Progress) -> dict[str, Any]:
            return {"candidates_by_kind": source.candidates(progress), "proposal": source.proposal()}

        def on_done(found: dict[str, Any]) -> None:
            if (now := self._picker.pick_state).sources and now.unplaced_source == source:
                zooms = not (now.is_searched or now.takeoff.picks)
                self._picker.show_found(replace(now, **found), zooms)

        self._jobs.cancel(SEARCH_JOB)
        self._jobs.start(SEARCH_JOB, "Looking for shapes", work, on_done)

    def search_closely(self) -> None:
        """Once picking has begun on a sheet, look for the shapes that take longer, and tell of them."""
        state = self._picker.pick_state
        sheet = view.sheet if state.sources and isinstance(view := state.unplaced_source, SheetView) else None
        if sheet is not self._searched_sheet:
            self.own_jobs.cancel()
            self._searched_sheet, self.news = None, ""
        if sheet is None or self._searched_sheet or not (state.is_searched and self._picker.is_picking):
            return
        self._searched_sheet, before = sheet, len(sheet.candidates())

        def on_done(_: object) -> None:
            if sheet is not self._searched_sheet:
                return
            self.news = _TOO_DENSE if sheet.has_unsearched_lines else ""
            if (more := len(sheet.candidates()) - before) > 0:
                self.news = f"Found {format_count(more, 'more shape')}. {self.news or _POINT_AGAIN}"
                self.find_candidates()

        self.own_jobs.start(SEARCH_JOB, "", sheet.search_closely, on_done)
