"""The plan that is open in the dock: opening it, changing its draft, and keeping it on the map."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ..core.base.errors import InputError
from ..core.base.progress import Progress
from ..core.dock import opening
from ..core.dock.draft import Draft, DraftSource, HalfTraced, inspect_draft
from ..core.dock.draft_facts import DraftFacts
from ..core.dock.draft_file import DraftFile
from ..core.dock.opening import OpenResult
from ..core.dock.saved_review import SavedReview
from ..core.intake.inspection import Inspection
from ..core.model.takeoff import Takeoff
from ..processing.settings import office_file
from .jobs import IdleQueue, JobQueue
from .map.review_map import ReviewMap
from .preferences import add_recent_review, drafts_folder, example_folder
from .takeoff.shape_picker import PAGE_JOB, ShapePicker
from .takeoff.shape_search import SEARCH_JOB
from .widgets.controls import Banner

OPEN_JOB, INSPECT_JOB, REVIEW_JOB, ENTRY_JOB, OUTPUT_JOB = "open", "inspect", "review", "entry", "output"


class OpenPlan(QObject):
    """Holds the draft, what intake makes of it and the saved review."""

    plan_opened = pyqtSignal()  # another plan was opened
    draft_changed = pyqtSignal()  # its facts, layers or office changed, or what intake makes of them
    review_loaded = pyqtSignal()  # its saved review was read, or found to be absent
    entries_left_unapplied = pyqtSignal()
    shutting_down = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, banner: Banner, parent: QObject) -> None:
        super().__init__(parent)
        self.draft: Draft | None = None
        self.inspection = Inspection()
        self.saved: SavedReview | None = None
        self.banner, self.jobs, self.idle_queue = banner, JobQueue(self, self.show_refusal), IdleQueue(self)
        self.map, self.keeper = ReviewMap(canvas, self.idle_queue, self), DraftKeeper(self)
        self.picker = ShapePicker(self, canvas)
        self._edit_count = self._edit_count_at_review = 0  # of the choice of office
        self.jobs.idle.connect(self._redraw_map)
        self.shutting_down.connect(self.map.clear_highlight)

    @property
    def is_traced(self) -> bool:
        return self.draft is not None and self.draft.source is DraftSource.TRACED

    @property
    def takeoff(self) -> Takeoff:
        """The picks and placement in force: the reviewer's, or else those that came with the sheets."""
        own, replay = self.draft.takeoff if self.draft else Takeoff(), self.inspection.replay
        return replay.takeoff if replay and own == Takeoff() else own

    @property
    def has_unreviewed_changes(self) -> bool:
        if not (self.draft and self.saved):
            return False
        is_behind = self._edit_count != self._edit_count_at_review or self.draft.earlier is not None
        if self.is_traced and self.keeper.file:
            is_behind |= self.keeper.file.has_work(replace(self.draft, half_traced=None))
        return is_behind or self.draft.differs_from(self.saved.review)

    def require_current_review(self) -> SavedReview | None:
        """The saved review; or None, with a refusal, if the Plan tab has changed since."""
        if self.has_unreviewed_changes:
            self.show_refusal("The plan or its facts have changed since the review. Press Review first.")
            return None
        return self.saved

    def redraw_when_loaded(self, tab: QWidget, draw: Callable[[], object]) -> None:
        """Call `draw` whenever the review is loaded: at once if the tab is in sight, or else when idle."""
        self.review_loaded.connect(lambda: draw() if tab.isVisible() else self.idle_queue.call_soon(draw))

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a submission, or the review that those files already have."""
        if paths:
            self._open(partial(opening.open_paths, paths))

    def open_folder(self, folder: Path | None, notice: str = "") -> None:
        """Open a saved review or a tracing, and show `notice` unless opening has one of its own."""
        if folder:
            self._open(partial(opening.open_folder, folder), notice)

    def open_into(self, paths: Sequence[Path], folder: Path) -> None:
        """Open a submission whose review is to be saved in `folder`."""
        self._open(partial(opening.open_into, paths, folder))

    def open_resubmittal(self, paths: Sequence[Path]) -> None:
        if paths and self.draft:
            self._open(partial(opening.open_resubmittal, paths, self.draft))

    def open_example(self, as_sheets: bool = False) -> None:
        self._open(partial(opening.open_example, example_folder(), as_sheets=as_sheets))

    def start_tracing(self, folder: Path | None, facts: DraftFacts | None = None) -> None:
        if folder:
            self._open(partial(opening.open_tracing, folder, facts or DraftFacts()))

    def update_draft(self, **changes: Any) -> None:
        """Change the draft. Where that could change how the layers are read, they are read again."""
        if self.draft is None:
            return
        if changes.get("takeoff", self.takeoff).picks != self.takeoff.picks or "layers" in changes:
            changes["as_declared"] = False  # to pick a shape is to measure
        before, self.draft = self.draft, replace(self.draft, **changes)
        self._edit_count += before.uses_own_office != self.draft.uses_own_office
        is_first_page = self.draft.takeoff.sheets and not self.inspection.replay  # which may open by itself
        if changes.keys() & {"layers", "units", "takeoff"} and not is_first_page:
            self.banner.show_message("")  # any refusal was of the last choice
        if changes.keys() & {"layers", "units", "takeoff", "uses_own_office"} or self.inspection.problem:
            self._inspect()
        self.keeper.on_changed()
        self.draft_changed.emit()

    def keep_half_traced(self, half_traced: HalfTraced | None) -> None:
        """Keep the corners traced so far. Nothing that is measured or shown in the dock depends on them."""
        if self.draft:
            self.draft = replace(self.draft, half_traced=half_traced)
            self.keeper.on_changed()

    def on_office_saved(self) -> None:
        """Take in that the office's settings were saved, and say what that means for the open plan."""
        if self.draft and self.draft.uses_own_office:
            message = "The office's settings are saved, but this plan keeps the ones that came with it."
            offer = ("Use today's", lambda: self.update_draft(uses_own_office=False))
            self.banner.show_message(message, offer)
        elif self.draft:
            self._inspect()
            message = "The office's settings are saved. Press Review to apply them to this plan."
            self.banner.show_message(message)

    def cancel(self) -> None:
        """Cancel every job. Entries that were waiting are still saved, but not yet applied."""
        if self.jobs.has(ENTRY_JOB):
            self.entries_left_unapplied.emit()
        is_scale_waiting = self.jobs.has(INSPECT_JOB) and self.inspection.replay
        self.jobs.cancel()
        if is_scale_waiting:  # or areas would be shown at another scale than the one that was typed
            self._inspect()

    def show_on_map(self) -> None:
        if self.saved:
            self.map.needs_redraw = True
            self._redraw_map()
            self.map.zoom_to_site(self.saved.review)

    def show_refusal(self, error: InputError | str) -> None:
        """Show an error in the dock's banner."""
        self.banner.show_error(error if isinstance(error, str) else error.in_dock)

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """End a `with` block at an InputError, and show that in the banner."""
        try:
            yield
        except InputError as error:
            self.show_refusal(error)

    def _open(self, opener: Callable[[Path | None, Progress], OpenResult], notice: str = "") -> None:
        self.jobs.cancel(OPEN_JOB, INSPECT_JOB, SEARCH_JOB, PAGE_JOB)
        self._release_files()
        office, drafts = office_file(), drafts_folder()

        def work(progress: Progress) -> OpenResult:
            opened = opener(office, progress.part(0, 0.9))
            return opening.resume_work(opened, drafts, office, progress.part(0.9, 1))

        self.jobs.start(OPEN_JOB, "Opening", work, partial(self._on_opened, notice))

    def _open_alternative(self, opened: OpenResult) -> None:
        if self.draft:
            now = replace(opened, draft=self.draft, saved=self.saved, draft_file=self.keeper.file)
            self._open(partial(opening.open_alternative, now))

    def _on_opened(self, notice: str, opened: OpenResult) -> None:
        self.draft, self.inspection, self.saved = opened.draft, opened.inspection, None
        self._edit_count_at_review = self._edit_count
        self.map.clear_highlight()
        self.map.clear()
        if self.is_traced:
            self.map.zoom_to_county_if_elsewhere()
            add_recent_review(opened.draft.folder)
        offers = []
        if opened.alternative and opened.draft_file:
            text = "Start afresh" if opened.draft_file.has_work(opened.draft) else "Put it back"
            offers.append((text, partial(self._open_alternative, opened)))
        self.banner.show_message(opened.notice or notice, *offers)
        self.keeper.on_opened(opened.draft_file)
        self._set_saved(opened.saved)
        self.plan_opened.emit()
        self.draft_changed.emit()

    def _inspect(self) -> None:
        """Read the submission's layers again in the background, as the draft would have them read."""
        draft = self.draft
        if draft is None:
            return

        def on_done(inspection: Inspection) -> None:
            if self.draft and (self.draft.submission, self.draft.name) == (draft.submission, draft.name):
                self.draft, self.inspection = opening.with_inspection(self.draft, inspection), inspection
                self.draft_changed.emit()

        self.jobs.cancel(INSPECT_JOB)
        work = partial(inspect_draft, draft, office_file())
        self.jobs.start(INSPECT_JOB, "Reading the layers", work, on_done)

    def _set_saved(self, saved: SavedReview | None) -> None:
        before, self.saved = self.saved, saved
        if saved:
            self.map.needs_redraw |= not before or before.map_stamp != saved.map_stamp or self.map.is_empty
            add_recent_review(saved.folder)
            if before is None:
                self.show_on_map()
        self.review_loaded.emit()

    def _release_files(self) -> None:
        self.map.release_files(self.draft.folder if self.draft else None)

    def _redraw_map(self) -> None:
        is_busy = self.jobs.has(OPEN_JOB, REVIEW_JOB, ENTRY_JOB, OUTPUT_JOB)
        if self.saved and self.map.needs_redraw and not is_busy:
            self.map.show(self.saved)


class DraftKeeper:
    """Writes each change before the next can be made, so that not even a crash loses one."""

    def __init__(self, session: OpenPlan) -> None:
        self._session = session
        self.file: DraftFile | None = None
        self._kept: Draft | None = None

    def on_opened(self, file: DraftFile | None) -> None:
        self.file, self._kept = file, self._session.draft

    def on_changed(self) -> None:
        file, kept, draft = self.file, self._kept, self._session.draft
        if not (file and kept and draft) or file.work_in(draft) == file.work_in(kept):
            return
        pages, before = ([(page.file, page.number) for page in one.takeoff.sheets] for one in (draft, kept))
        is_page_turn = pages != before and draft.work_in(draft.takeoff) == draft.work_in(kept.takeoff)
        if is_page_turn and not file.has_work(kept):
            self.file, self._kept = replace(file, fresh=draft), draft  # a page that is only shown is no work
        else:
            self._save(file, draft)

    def on_reviewed(self, reviewed: Draft) -> None:
        """Keep only what has changed since that draft went to be reviewed."""
        if self.file and self._session.saved and self._session.draft:
            self.file = self.file.after_review(reviewed, self._session.saved.review)
            self._save(self.file, self._session.draft)

    def _save(self, file: DraftFile, draft: Draft) -> None:
        try:
            file.save(draft)
            self._kept = draft
        except InputError as error:
            self._session.show_refusal(f"Your work is not being kept. {error.in_dock}")
