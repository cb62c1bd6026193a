"""The runoff on the map, following the practices as they are picked or traced."""

from functools import partial

from ...core.base.formatting import format_sqft
from ...core.dock.draft import Draft, preview_runoff
from ...core.model.erosion import SiteRunoff
from ...core.model.plan import PRACTICE_ROLES
from ...processing.settings import office_file
from ..jobs import JobQueue
from ..map.pointer import RubberBands
from ..session import ReviewSession
from ..widgets.controls import Label

_CAUGHT, _UNCAUGHT, _EXIT, _FLAGGED = "#3fa55b", "#e0552f", "#d4145a", "#ffb000"
_NO_GROUND = (
    "To follow the runoff, the plan must be placed on the map, and the office must have elevations there."
)


class RunoffPreview(Label):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self.hide()
        self._session, self.bands = session, RubberBands(session.map.canvas)
        self.jobs = JobQueue(self, lambda error: self._show(None, error.in_dock))  # never holds up a review
        self._followed: Draft | None = None
        session.picker.changed.connect(self._follow)
        session.shutting_down.connect(self.bands.clear)

    def _follow(self) -> None:
        picker = self._session.picker
        draft = self._session.draft if picker.is_visible and picker.role in PRACTICE_ROLES else None
        if draft is not self._followed and not picker.is_shut_down:
            self._followed = draft
            self.jobs.cancel()
            if draft is None:
                self._show(None, "")
            else:
                self.jobs.start("runoff", "", partial(preview_runoff, draft, office_file()), self._show)

    def _show(self, runoff: SiteRunoff | None, otherwise: str = _NO_GROUND) -> None:
        self.bands.clear()
        if runoff:
            flagged = [each.shape for each in runoff.overlong_runs] + [each.shape for each in runoff.loads]
            flagged += [trap.shape for trap in runoff.traps if trap.is_small]
            self.bands.draw("caught", [runoff.caught], _CAUGHT, 0, 70)
            self.bands.draw("uncaught", [runoff.uncaught], _UNCAUGHT, 0, 90)
            self.bands.draw("flagged", flagged, _FLAGGED, 8)
            self.bands.draw("exits", [each.shape for each in runoff.exits], _EXIT, 5)
        text = runoff and f"Runoff from {format_sqft(runoff.uncaught_sqft)}, in red, is not caught."
        self.show_text(text or otherwise)
