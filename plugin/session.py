"""The review that is open in the dock, and everything that changes it. The tabs only show it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ..core.base.errors import DifferentProjectError, EntryNotAppliedError, InputError, ReviewAgainError
from ..core.base.progress import Progress
from ..core.dock import opening
from ..core.dock.draft import (
    Draft,
    DraftSource,
    HalfTraced,
    current_dwg_converter,
    inspect_draft,
    review_draft,
)
from ..core.dock.draft_facts import DraftFacts
from ..core.dock.opening import OpenResult
from ..core.dock.saved_review import SavedReview, load_saved_review
from ..core.intake.inspection import Inspection
from ..core.jobs.compare import compare_reviews
from ..core.jobs.review import review_again
from ..core.model.review import format_changes
from ..core.model.takeoff import Takeoff
from ..processing.settings import office_file
from .draft_keeper import DraftKeeper
from .idle_queue import IdleQueue
from .jobs import JobQueue, OnError
from .map.review_map import ReviewMap
from .preferences import add_recent_review, drafts_folder, example_folder
from .takeoff.shape_picker import PAGE_JOB, ShapePicker
from .takeoff.shape_search import SEARCH_JOB
from .widgets.controls import Banner

T = TypeVar("T")
OPEN_JOB, INSPECT_JOB, REVIEW_JOB, ENTRY_JOB, OUTPUT_JOB = "open", "inspect", "review", "entry", "output"


class ReviewSession(QObject):
    """Holds the draft, what intake makes of it and the saved review, and runs the jobs that change them."""

    plan_opened = pyqtSignal()  # another plan was opened
    draft_changed = pyqtSignal()  # its facts, layers or office changed, or what intake makes of them
    review_loaded = pyqtSignal()  # its saved review was read, or found to be absent
    review_finished = pyqtSignal()
    first_review_finished = pyqtSignal()  # it was reviewed for the first time, and not as a resubmittal
    comparison_finished = pyqtSignal()
    entries_left_unapplied = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, banner: Banner, parent: QObject) -> None:
        super().__init__(parent)
        self.draft: Draft | None = None
        self.inspection = Inspection()
        self.saved: SavedReview | None = None
        self.banner, self.jobs, self.idle_queue = banner, JobQueue(self, self.show_refusal), IdleQueue(self)
        self.map, self.keeper = ReviewMap(canvas, self.idle_queue, self), DraftKeeper(self)
        self.picker = ShapePicker(self, canvas)
        self._edit_count = self._edit_count_at_review = 0  # of the choice of office
        self._is_answer_waiting = False
        self.jobs.idle.connect(self._redraw_map)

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

    def answer(self, key: str, typed: str, reviews: bool) -> None:
        """State a fact. With `reviews`, review again as soon as any review under way is done."""
        if self.draft:
            self.update_draft(facts=self.draft.facts.with_typed_fact(key, typed))
            self._is_answer_waiting = reviews and self.jobs.has(REVIEW_JOB)
            if reviews:
                self.review(announces=False)  # a message would push the next question from under the pointer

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

    def review(self, same_project: bool = False, *, announces: bool = True) -> None:
        """Review the draft and save that. `same_project` overrules the check on whose folder it is."""
        draft, office, edits, is_first = self.draft, office_file(), self._edit_count, self.saved is None
        if draft is None or self.jobs.has(OPEN_JOB, REVIEW_JOB):
            return

        def on_done() -> None:
            self._edit_count_at_review = edits
            self.keeper.on_reviewed(draft)
            if self.inspection.problem or not is_first:  # the files may have changed since they were read
                self._inspect()
            self.draft_changed.emit()
            self.review_finished.emit()
            self.compare_with(draft.earlier)
            if is_first and not draft.earlier:
                self.first_review_finished.emit()
            elif announces and not is_first:
                self._announce_changes()
            if self._is_answer_waiting:
                self.review(announces=False)

        def on_error(error: InputError) -> None:
            if isinstance(error, DifferentProjectError):
                self.banner.show_error(error.in_dock, ("It is the same project", partial(self.review, True)))
            elif str(error) == self.inspection.problem:
                self.show_refusal("This plan cannot be reviewed yet. The Plan tab says why.")
            else:
                self.show_refusal(error)

        self._is_answer_waiting = False
        self.banner.show_message("")
        self.jobs.cancel(SEARCH_JOB)
        work = partial(review_draft, draft, office, same_project=same_project)
        self._run_and_reload(REVIEW_JOB, "Reviewing", work, on_done, on_error)

    def review_again(self, on_reviewed: Callable[[], object] = lambda: None) -> None:
        """Review from the inputs and settings that the saved review keeps, whatever the Plan tab holds."""
        if saved := self.saved:
            office = office_file()

            def work(progress: Progress) -> None:
                review_again(saved.folder, dwg2dxf=current_dwg_converter(office), progress=progress)

            def on_done() -> None:
                self._announce_changes()
                on_reviewed()

            self._run_and_reload(REVIEW_JOB, "Reviewing again", work, on_done)

    def compare_with(self, earlier: Path | None, carry: bool = True, same_project: bool = False) -> None:
        """Compare the saved review with an earlier round's. `carry` brings its decisions forward."""
        if not (earlier and self.saved):
            return
        later = self.saved.folder

        def work(progress: Progress) -> None:
            if earlier.resolve() == later.resolve():
                raise InputError("That is this review's own folder. Pick the review of the earlier round.")
            compare_reviews(earlier, later, carry=carry, same_project=same_project, progress=progress)

        def on_done() -> None:
            self.update_draft(earlier=None)
            self.comparison_finished.emit()

        def on_error(error: InputError) -> None:
            self.update_draft(earlier=None)
            anyway = [
                ("Compare without carrying", lambda: self.compare_with(earlier, carry=False)),
                ("It is the same project", lambda: self.compare_with(earlier, same_project=True)),
            ]
            offers = anyway if isinstance(error, DifferentProjectError) else []
            self.banner.show_error(error.in_dock, *offers)

        self._run_and_reload(REVIEW_JOB, "Comparing with the earlier round", work, on_done, on_error)

    def save_entry(self, job: Callable[..., object], /, *args: object, **kwargs: object) -> None:
        """Make an entry by a job, such as `decide`, that takes the folder before these arguments."""
        saved = self.saved
        if saved is None:
            return

        def save() -> None:
            self.jobs.cancel(ENTRY_JOB)  # they are still saved; only the last one need redraw the review
            self._run_and_reload(ENTRY_JOB, "Saving", work, on_error=on_error)

        def work(progress: Progress) -> None:
            saved.check_present()  # or the entry would be stranded where the review used to be
            job(saved.folder, *args, **kwargs, progress=progress)

        def on_error(error: InputError) -> None:
            if isinstance(error, EntryNotAppliedError):
                self.show_refusal(error)
            elif isinstance(error, ReviewAgainError):
                again = ("Review again, then save it", partial(self.review_again, save))
                self.banner.show_error(f"Your entry is not saved. {error.in_dock}", again)
            else:
                self.banner.show_error(f"Your entry is not saved. {error}", ("Try again", save))
            self.review_loaded.emit()

        save()

    def write_output(
        self, status: str, work: Callable[[Progress], T], on_done: Callable[[T], object]
    ) -> None:
        """Write something from the review, which may first have to be brought up to date."""
        saved, results = self.saved, []

        def make(progress: Progress) -> None:
            progress.step(0)  # it may have been canceled while it waited
            if saved:
                saved.check_present()
            results.append(work(progress))

        self._run_and_reload(OUTPUT_JOB, status, make, lambda: on_done(results[0]))

    def reload(self, on_loaded: Callable[[], object] = lambda: None) -> None:
        """Read the review from its folder again, applying any entries that it lacks."""
        self._run_and_reload(ENTRY_JOB, "Bringing the review up to date", lambda progress: None, on_loaded)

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

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.idle_queue.shut_down()
        self.picker.shut_down()
        self.map.shut_down()

    def _open(self, opener: Callable[[Path | None, Progress], OpenResult], notice: str = "") -> None:
        self.jobs.cancel(OPEN_JOB, INSPECT_JOB, SEARCH_JOB, PAGE_JOB)
        self._release_files()
        office, drafts = office_file(), drafts_folder()

        def work(progress: Progress) -> OpenResult:
            return opening.resume_work(
                opener(office, progress.part(0, 0.9)), drafts, office, progress.part(0.9, 1)
            )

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
        self.compare_with(opened.draft.earlier)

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

    def _run_and_reload(
        self,
        kind: str,
        status: str,
        work: Callable[[Progress], object],
        on_loaded: Callable[[], object] = lambda: None,
        on_error: OnError | None = None,
    ) -> None:
        """Do work that may rewrite the review's files, and load the review as it then stands."""
        if self.draft is None:
            return
        folder = self.draft.folder

        def work_and_load(progress: Progress) -> SavedReview:
            work(progress)
            return load_saved_review(folder, progress.part(1, 1))

        def on_done(saved: SavedReview) -> None:
            if self.draft and self.draft.folder == folder:
                self._set_saved(saved)
                on_loaded()

        self._release_files()
        self.jobs.start(kind, status, work_and_load, on_done, on_error)

    def _set_saved(self, saved: SavedReview | None) -> None:
        before, self.saved = self.saved, saved
        if saved:
            self.map.needs_redraw |= not before or before.map_stamp != saved.map_stamp or self.map.is_empty
            add_recent_review(saved.folder)
            if before is None:
                self.show_on_map()
        self.review_loaded.emit()

    def _announce_changes(self) -> None:
        if self.saved and (replaced := self.saved.review.replaces) and replaced.changes:
            changes = format_changes(replaced.changes)
            self.banner.show_message(f"Changed since the last review, which is kept. {changes}")

    def _release_files(self) -> None:
        self.map.release_files(self.draft.folder if self.draft else None)

    def _redraw_map(self) -> None:
        is_busy = self.jobs.has(OPEN_JOB, REVIEW_JOB, ENTRY_JOB, OUTPUT_JOB)
        if self.saved and self.map.needs_redraw and not is_busy:
            self.map.show(self.saved)
