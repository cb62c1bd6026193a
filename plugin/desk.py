"""The review that is open in the dock, and everything that changes it. The tabs only show it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ..core.base.errors import AnotherProjectError, EntryNotTakenInError, InputError, ReviewAgainError
from ..core.base.progress import Progress
from ..core.dock import opening
from ..core.dock.draft import Draft, Source, inspect_draft, review_draft, todays_converter
from ..core.dock.fact_sheet import FactSheet
from ..core.dock.opening import Opened
from ..core.dock.saved import Saved, load_saved
from ..core.intake.inspection import Inspection
from ..core.jobs.compare import compare
from ..core.jobs.review import review_again
from ..core.model.review import changes_in_brief
from ..core.model.takeoff import Takeoff
from ..processing.settings import office_file
from .jobs import Jobs
from .picker import PAGE, SEARCH, Picker
from .preferences import example_folder, remember_review
from .review_map import ReviewMap
from .traced_layers import TracedLayers
from .turns import Turns
from .widgets import Banner

T = TypeVar("T")
OPEN, INSPECT, REVIEW, ENTRY, OUTPUT = "open", "inspect", "review", "entry", "output"  # kinds of job


class Desk(QObject):
    """Holds the draft, what intake makes of it and the saved review, and runs the jobs that change them."""

    opened = pyqtSignal()  # another plan was opened
    drafted = pyqtSignal()  # its facts, layers or office changed, or what intake makes of them
    loaded = pyqtSignal()  # its saved review was read, or found to be absent
    reviewed = pyqtSignal()
    reviewed_afresh = pyqtSignal()  # it was reviewed for the first time, and not as a resubmittal
    compared = pyqtSignal()
    entries_left_waiting = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, banner: Banner, parent: QObject) -> None:
        super().__init__(parent)
        self.draft: Draft | None = None
        self.inspection = Inspection()
        self.saved: Saved | None = None
        self.banner, self.jobs, self.turns = banner, Jobs(self), Turns(self)
        self.map, self.tracing = ReviewMap(canvas, self.turns, self), TracedLayers(self)
        self.picker = Picker(self, canvas)
        self._edit_count = self._edit_count_at_review = 0  # of the traced layers and the office
        self.jobs.idle.connect(self._redraw_map)
        self.tracing.edited.connect(self._on_tracing_edited)

    @property
    def is_traced(self) -> bool:
        return self.draft is not None and self.draft.source is Source.TRACED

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
        return is_behind or self.draft.differs_from(self.saved.review)

    def require_current_review(self) -> Saved | None:
        """The saved review; or None, with a refusal, if the Plan tab has changed since."""
        if self.has_unreviewed_changes:
            self.refuse("The plan or its facts have changed since the review. Press Review first.")
            return None
        return self.saved

    def redraw_when_loaded(self, tab: QWidget, draw: Callable[[], object]) -> None:
        """Call `draw` whenever the review is loaded: at once if the tab is in sight, or else when idle."""
        self.loaded.connect(lambda: draw() if tab.isVisible() else self.turns.soon(draw))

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

    def open_example(self) -> None:
        self._open(partial(opening.open_example, example_folder()))

    def open_example_sheets(self) -> None:
        self._open(partial(opening.open_example, example_folder(), as_sheets=True))

    def start_tracing(self, folder: Path | None, facts: FactSheet | None = None) -> None:
        if folder:
            self._open(partial(opening.open_tracing, folder, facts or FactSheet()))

    def amend(self, **changes: Any) -> None:
        """Change the draft. Where that could change how the layers are read, they are read again."""
        if self.draft is None:
            return
        before, self.draft = self.draft, replace(self.draft, **changes)
        self._edit_count += before.uses_own_office != self.draft.uses_own_office
        if changes.keys() & {"layers", "units", "takeoff"}:
            self.banner.say("")  # any refusal was of the last choice
        if changes.keys() & {"layers", "units", "takeoff", "uses_own_office"} or self.inspection.problem:
            self._inspect()
        self.drafted.emit()

    def office_changed(self) -> None:
        """Take in that the office's settings were saved, and say what that means for the open plan."""
        if self.draft and self.draft.uses_own_office:
            message = "The office's settings are saved, but this plan keeps the ones that came with it."
            self.banner.say(message, offer=[("Use today's", lambda: self.amend(uses_own_office=False))])
        elif self.draft:
            self._inspect()
            self.banner.say("The office's settings are saved. Press Review to apply them to this plan.")

    def review(self, same_project: bool = False) -> None:
        """Review the draft and save that.

        `same_project` overrules the check that the folder is this project's.
        """
        draft, office, edits, is_first = self.draft, office_file(), self._edit_count, self.saved is None
        if draft is None or self.jobs.has(OPEN, REVIEW):
            return
        try:
            traced = self.tracing.shapes() if self.is_traced else None
        except InputError as error:
            self.refuse(error)
            return

        def on_done() -> None:
            self._edit_count_at_review = edits
            if self.inspection.problem or not is_first:  # the files may have changed since they were read
                self._inspect()
            self.drafted.emit()
            self.reviewed.emit()
            self.compare_with(draft.earlier)
            if is_first and not draft.earlier:
                self.reviewed_afresh.emit()
            elif not is_first:
                self._announce_changes()

        def on_error(error: InputError) -> None:
            if isinstance(error, AnotherProjectError):
                self.banner.say(error.in_dock, True, [("It is the same project", partial(self.review, True))])
                return
            is_shown = str(error) == self.inspection.problem
            self.refuse("This plan cannot be reviewed yet. The Plan tab says why." if is_shown else error)

        self.banner.say("")
        work = partial(review_draft, draft, office, traced, same_project=same_project)
        self._run_and_reload(REVIEW, "Reviewing", work, on_done, on_error)

    def review_again(self, on_reviewed: Callable[[], object] = lambda: None) -> None:
        """Review from the inputs and settings that the saved review keeps, whatever the Plan tab holds."""
        if saved := self.saved:
            office = office_file()

            def on_done() -> None:
                self._announce_changes()
                on_reviewed()

            self._run_and_reload(
                REVIEW,
                "Reviewing again",
                lambda progress: review_again(
                    saved.folder, dwg2dxf=todays_converter(office), progress=progress
                ),
                on_done,
            )

    def compare_with(self, earlier: Path | None, carry: bool = True, same_project: bool = False) -> None:
        """Compare the saved review with an earlier round's. `carry` brings its decisions forward."""
        if not (earlier and self.saved):
            return
        later = self.saved.folder

        def work(progress: Progress) -> None:
            if earlier.resolve() == later.resolve():
                raise InputError("That is this review's own folder. Pick the review of the earlier round.")
            compare(earlier, later, carry=carry, same_project=same_project, progress=progress)

        def on_done() -> None:
            self.amend(earlier=None)
            self.compared.emit()

        def on_error(error: InputError) -> None:
            self.amend(earlier=None)
            anyway = [
                ("Compare without carrying", lambda: self.compare_with(earlier, carry=False)),
                ("It is the same project", lambda: self.compare_with(earlier, same_project=True)),
            ]
            is_another_site = isinstance(error, AnotherProjectError)
            self.banner.say(error.in_dock, True, anyway if is_another_site else ())

        self._run_and_reload(REVIEW, "Comparing with the earlier round", work, on_done, on_error)

    def enter(self, job: Callable[..., object], /, *args: object, **kwargs: object) -> None:
        """Make an entry by a job, such as `decide`, that takes the folder before these arguments."""
        saved = self.saved
        if saved is None:
            return

        def save() -> None:
            self.jobs.cancel(ENTRY)  # they are still saved; only the last one need redraw the review
            self._run_and_reload(ENTRY, "Saving", work, on_error=on_error)

        def work(progress: Progress) -> None:
            saved.check_present()  # or the entry would be stranded where the review used to be
            job(saved.folder, *args, **kwargs, progress=progress)

        def on_error(error: InputError) -> None:
            if isinstance(error, EntryNotTakenInError):
                self.refuse(error)
            elif isinstance(error, ReviewAgainError):
                again = [("Review again, then save it", partial(self.review_again, save))]
                self.banner.say(f"Your entry is not saved. {error.in_dock}", True, again)
            else:
                self.banner.say(f"Your entry is not saved. {error}", True, [("Try again", save)])
            self.loaded.emit()

        save()

    def produce(self, status: str, work: Callable[[Progress], T], on_done: Callable[[T], object]) -> None:
        """Write something from the review, which may first have to be brought up to date."""
        saved, results = self.saved, []

        def make(progress: Progress) -> None:
            progress.step(0)  # it may have been canceled while it waited
            if saved:
                saved.check_present()
            results.append(work(progress))

        self._run_and_reload(OUTPUT, status, make, lambda: on_done(results[0]))

    def reload(self, on_loaded: Callable[[], object] = lambda: None) -> None:
        """Read the review from its folder again, applying any entries that it lacks."""
        self._run_and_reload(ENTRY, "Bringing the review up to date", lambda progress: None, on_loaded)

    def cancel(self) -> None:
        """Cancel every job. Entries that were waiting are still saved, but not yet applied."""
        if self.jobs.has(ENTRY):
            self.entries_left_waiting.emit()
        self.jobs.cancel()

    def show_on_map(self) -> None:
        if self.saved:
            self.map.is_behind = True
            self._redraw_map()
            self.map.zoom_to_site(self.saved.review)

    def refuse(self, error: InputError | str) -> None:
        """Show an error in the dock's banner."""
        self.banner.show_error(error if isinstance(error, str) else error.in_dock)

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.turns.shut_down()
        self.picker.shut_down()
        self.map.shut_down()

    def _open(self, opener: Callable[[Path | None, Progress], Opened], notice: str = "") -> None:
        self.jobs.cancel(OPEN, INSPECT, SEARCH, PAGE)
        self._release_files()
        work = partial(opener, office_file())
        self.jobs.start(OPEN, "Opening", work, partial(self._on_opened, notice), self.refuse)

    def _on_opened(self, notice: str, opened: Opened) -> None:
        self.draft, self.inspection, self.saved = opened.draft, opened.inspection, None
        self._edit_count_at_review = self._edit_count
        self.map.drop_outline()
        self.map.clear()
        if self.is_traced:
            self.map.start_on_the_county()
        self.tracing.open(opened.draft.folder if self.is_traced else None)
        self.banner.say(opened.notice or notice)
        if self.is_traced:
            remember_review(opened.draft.folder)
        self._set_saved(opened.saved)
        self.opened.emit()
        self.drafted.emit()
        self.compare_with(opened.draft.earlier)

    def _inspect(self) -> None:
        """Read the submission's layers again in the background, as the draft would have them read."""
        draft = self.draft
        if draft is None or self.is_traced:
            return

        def on_done(inspection: Inspection) -> None:
            if self.draft and self.draft.submission == draft.submission:
                self.draft, self.inspection = opening.with_inspection(self.draft, inspection), inspection
                self.drafted.emit()

        self.jobs.cancel(INSPECT)
        work = partial(inspect_draft, draft, office_file())
        self.jobs.start(INSPECT, "Reading the layers", work, on_done, self.refuse)

    def _run_and_reload(
        self,
        kind: str,
        status: str,
        work: Callable[[Progress], object],
        on_loaded: Callable[[], object] = lambda: None,
        on_error: Callable[[InputError], object] | None = None,
    ) -> None:
        """Do work that may rewrite the review's files, and load the review as it then stands."""
        if self.draft is None:
            return
        folder = self.draft.folder

        def work_and_load(progress: Progress) -> Saved:
            work(progress)
            return load_saved(folder, progress.part(1, 1))

        def on_done(saved: Saved) -> None:
            if self.draft and self.draft.folder == folder:
                self._set_saved(saved)
                on_loaded()

        self._release_files()
        self.jobs.start(kind, status, work_and_load, on_done, on_error or self.refuse)

    def _set_saved(self, saved: Saved | None) -> None:
        before, self.saved = self.saved, saved
        if saved:
            self.map.is_behind |= not before or before.map_stamp != saved.map_stamp or self.map.is_empty
            remember_review(saved.folder)
            if before is None:
                self.show_on_map()
        self.loaded.emit()

    def _announce_changes(self) -> None:
        if self.saved and (replaced := self.saved.review.replaces) and replaced.changes:
            self.banner.say(
                f"Changed since the last review, which is kept. {changes_in_brief(replaced.changes)}"
            )

    def _release_files(self) -> None:
        self.map.let_go(self.draft.folder if self.draft else None)

    def _redraw_map(self) -> None:
        if self.saved and self.map.is_behind and not self.jobs.has(OPEN, REVIEW, ENTRY, OUTPUT):
            self.map.show(self.saved)

    def _on_tracing_edited(self) -> None:
        self._edit_count += 1
        self.drafted.emit()
