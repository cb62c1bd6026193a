"""The jobs that review the open plan, and that add to its review or write from it. The tabs only show it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.base.errors import DifferentProjectError, EntryNotAppliedError, InputError, ReviewAgainError
from ..core.base.progress import Progress
from ..core.dock.draft import office_if_readable, review_draft
from ..core.dock.opening import OpenResult
from ..core.dock.saved_review import SavedReview, load_saved_review
from ..core.jobs.compare import compare_reviews
from ..core.jobs.review import review_again
from ..core.model.review import format_changes
from ..processing.settings import office_file
from .jobs import OnError
from .open_plan import ENTRY_JOB, OPEN_JOB, OUTPUT_JOB, REVIEW_JOB, OpenPlan
from .takeoff.shape_search import SEARCH_JOB
from .widgets.controls import Banner

T = TypeVar("T")


class ReviewSession(OpenPlan):
    review_finished = pyqtSignal()
    first_review_finished = pyqtSignal()  # it was reviewed for the first time, and not as a resubmittal
    comparison_finished = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, banner: Banner, parent: QObject) -> None:
        super().__init__(canvas, banner, parent)
        self._is_answer_waiting = False

    def answer(self, key: str, typed: str, reviews: bool) -> None:
        """State a fact. With `reviews`, review again as soon as any review under way is done."""
        if self.draft:
            self.update_draft(facts=self.draft.facts.with_typed_fact(key, typed))
            self._is_answer_waiting = reviews and self.jobs.has(REVIEW_JOB)
            if reviews:
                self.review(announces=False)  # a message would push the next question from under the pointer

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
                review_again(saved.folder, dwg2dxf=office_if_readable(office).dwg2dxf, progress=progress)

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
                ("Compare, without its decisions", lambda: self.compare_with(earlier, carry=False)),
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

        self.banner.clear_refusal()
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

    def _announce_changes(self) -> None:
        if self.saved and (replaced := self.saved.review.replaces) and replaced.changes:
            changes = format_changes(replaced.changes, between="\n")
            self.banner.show_message(f"Changed since the last review:\n{changes}")

    def _on_opened(self, notice: str, opened: OpenResult) -> None:
        super()._on_opened(notice, opened)
        self.compare_with(opened.draft.earlier)
