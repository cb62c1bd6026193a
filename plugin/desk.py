"""What is open in the dock, and everything that changes it. The tabs only show it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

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

OPEN, INSPECT, REVIEW, ENTRY, OUTPUT = "open", "inspect", "review", "entry", "output"


class Desk(QObject):
    opened = pyqtSignal()  # another plan
    drafted = pyqtSignal()  # its facts, layers or office, or what intake makes of them
    loaded = pyqtSignal()  # its review, or the lack of one
    reviewed = pyqtSignal()
    reviewed_afresh = pyqtSignal()  # for the first time, and not as a resubmittal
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
        self._edits = self._edits_reviewed = 0  # of the traced layers and the office
        self.jobs.idle.connect(self._redraw_map)
        self.tracing.edited.connect(self._note_edit)

    @property
    def is_traced(self) -> bool:
        return self.draft is not None and self.draft.source is Source.TRACED

    @property
    def takeoff(self) -> Takeoff:
        """The reviewer's, or until they change it the one that came with the sheets."""
        own, replay = self.draft.takeoff if self.draft else Takeoff(), self.inspection.replay
        return replay.takeoff if replay and own == Takeoff() else own

    @property
    def has_unreviewed_changes(self) -> bool:
        if not (self.draft and self.saved):
            return False
        is_behind = self._edits != self._edits_reviewed or self.draft.earlier is not None
        return is_behind or self.draft.differs_from(self.saved.review)

    def require_current_review(self) -> Saved | None:
        """The saved review; or None, with a refusal, if the Plan tab has changed since."""
        if self.has_unreviewed_changes:
            self.refuse("The plan or its facts have changed since the review. Press Review first.")
            return None
        return self.saved

    def redraw_when_loaded(self, tab: QWidget, draw: Callable[[], object]) -> None:
        """A tab that is out of sight waits its turn, so that the one in sight is not kept waiting."""
        self.loaded.connect(lambda: draw() if tab.isVisible() else self.turns.soon(draw))

    def open_paths(self, paths: Sequence[Path]) -> None:
        if paths:
            self._open(partial(opening.open_paths, paths))

    def open_folder(self, folder: Path | None, notice: str = "") -> None:
        if folder:
            self._open(partial(opening.open_folder, folder), notice)

    def open_into(self, paths: Sequence[Path], folder: Path) -> None:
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
        self._edits += before.uses_own_office != self.draft.uses_own_office
        if changes.keys() & {"layers", "units", "takeoff"}:
            self.banner.say("")  # any refusal was of the last choice
        if changes.keys() & {"layers", "units", "takeoff", "uses_own_office"} or self.inspection.problem:
            self._inspect()
        self.drafted.emit()

    def office_changed(self) -> None:
        if self.draft and self.draft.uses_own_office:
            message = "The office's settings are saved, but this plan keeps the ones that came with it."
            self.banner.say(message, offer=[("Use today's", lambda: self.amend(uses_own_office=False))])
        elif self.draft:
            self._inspect()
            self.banner.say("The office's settings are saved. Press Review to apply them to this plan.")

    def review(self, same_project: bool = False) -> None:
        draft, office, edits, is_first = self.draft, office_file(), self._edits, self.saved is None
        if draft is None or self.jobs.has(OPEN, REVIEW):
            return
        try:
            traced = self.tracing.shapes() if self.is_traced else None
        except InputError as refusal:
            self.refuse(refusal)
            return

        def done() -> None:
            self._edits_reviewed = edits
            if self.inspection.problem or not is_first:  # the files may have been mended since they were read
                self._inspect()
            self.drafted.emit()
            self.reviewed.emit()
            self.compare_with(draft.earlier)
            if is_first and not draft.earlier:
                self.reviewed_afresh.emit()
            elif not is_first:
                self._tell_changes()

        def refused(refusal: InputError) -> None:
            if isinstance(refusal, AnotherProjectError):
                self.banner.say(
                    refusal.in_dock, True, [("It is the same project", partial(self.review, True))]
                )
                return
            is_shown = str(refusal) == self.inspection.problem
            self.refuse("This plan cannot be reviewed yet. The Plan tab says why." if is_shown else refusal)

        self.banner.say("")
        work = partial(review_draft, draft, office, traced, same_project=same_project)
        self._rewrite(REVIEW, "Reviewing", work, done, refused)

    def review_again(self, then: Callable[[], object] = lambda: None) -> None:
        """From the inputs and settings that the review keeps, whatever the Plan tab now holds."""
        if saved := self.saved:
            office = office_file()

            def done() -> None:
                self._tell_changes()
                then()

            self._rewrite(
                REVIEW,
                "Reviewing again",
                lambda progress: review_again(
                    saved.folder, dwg2dxf=todays_converter(office), progress=progress
                ),
                done,
            )

    def compare_with(self, earlier: Path | None, carry: bool = True, same_project: bool = False) -> None:
        if not (earlier and self.saved):
            return
        later = self.saved.folder

        def work(progress: Progress) -> None:
            if earlier.resolve() == later.resolve():
                raise InputError("That is this review's own folder. Pick the review of the earlier round.")
            compare(earlier, later, carry=carry, same_project=same_project, progress=progress)

        def done() -> None:
            self.amend(earlier=None)
            self.compared.emit()

        def refused(refusal: InputError) -> None:
            self.amend(earlier=None)
            anyway = [
                ("Compare without carrying", lambda: self.compare_with(earlier, carry=False)),
                ("It is the same project", lambda: self.compare_with(earlier, same_project=True)),
            ]
            is_another_site = isinstance(refusal, AnotherProjectError)
            self.banner.say(refusal.in_dock, True, anyway if is_another_site else ())

        self._rewrite(REVIEW, "Comparing with the earlier round", work, done, refused)

    def enter(self, job: Callable[..., object], /, *args: object, **kwargs: object) -> None:
        """Make an entry by a job, such as `decide`, that takes the folder before these arguments."""
        saved = self.saved
        if saved is None:
            return

        def save() -> None:
            self.jobs.cancel(ENTRY)  # they are still saved; only the last one need redraw the review
            self._rewrite(ENTRY, "Saving", work, refused=refused)

        def work(progress: Progress) -> None:
            saved.check_present()  # or the entry would be stranded where the review used to be
            job(saved.folder, *args, **kwargs, progress=progress)

        def refused(refusal: InputError) -> None:
            if isinstance(refusal, EntryNotTakenInError):
                self.refuse(refusal)
            elif isinstance(refusal, ReviewAgainError):
                again = [("Review again, then save it", partial(self.review_again, save))]
                self.banner.say(f"Your entry is not saved. {refusal.in_dock}", True, again)
            else:
                self.banner.say(f"Your entry is not saved. {refusal}", True, [("Try again", save)])
            self.loaded.emit()

        save()

    def produce(self, words: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        """Write something from the review, which may first have to be brought up to date."""
        saved, made = self.saved, []

        def make(progress: Progress) -> None:
            progress.step(0)  # it may have been cancelled while it waited
            if saved:
                saved.check_present()
            made.append(work(progress))

        self._rewrite(OUTPUT, words, make, lambda: done(made[0]))

    def reload(self, then: Callable[[], object] = lambda: None) -> None:
        self._rewrite(ENTRY, "Bringing the review up to date", lambda progress: None, then)

    def cancel(self) -> None:
        if self.jobs.has(ENTRY):
            self.entries_left_waiting.emit()
        self.jobs.cancel()

    def show_on_map(self) -> None:
        if self.saved:
            self.map.is_behind = True
            self._redraw_map()
            self.map.zoom_to_site(self.saved.review)

    def refuse(self, refusal: InputError | str) -> None:
        self.banner.show_error(refusal if isinstance(refusal, str) else refusal.in_dock)

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.turns.shut_down()
        self.picker.shut_down()
        self.map.shut_down()

    def _open(self, opener: Callable[[Path | None, Progress], Opened], notice: str = "") -> None:
        self.jobs.cancel(OPEN, INSPECT, SEARCH, PAGE)
        self._let_go()
        work = partial(opener, office_file())
        self.jobs.start(OPEN, "Opening", work, partial(self._take, notice), self.refuse)

    def _take(self, notice: str, opened: Opened) -> None:
        self.draft, self.inspection, self.saved = opened.draft, opened.inspection, None
        self._edits_reviewed = self._edits
        self.map.drop_outline()
        self.map.clear()
        if self.is_traced:
            self.map.start_on_the_county()
        self.tracing.open(opened.draft.folder if self.is_traced else None)
        self.banner.say(opened.notice or notice)
        if self.is_traced:
            remember_review(opened.draft.folder)
        self._load(opened.saved)
        self.opened.emit()
        self.drafted.emit()
        self.compare_with(opened.draft.earlier)

    def _inspect(self) -> None:
        draft = self.draft
        if draft is None or self.is_traced:
            return

        def done(inspection: Inspection) -> None:
            if self.draft and self.draft.submission == draft.submission:
                self.draft, self.inspection = opening.with_inspection(self.draft, inspection), inspection
                self.drafted.emit()

        self.jobs.cancel(INSPECT)
        work = partial(inspect_draft, draft, office_file())
        self.jobs.start(INSPECT, "Reading the layers", work, done, self.refuse)

    def _rewrite(
        self,
        kind: str,
        words: str,
        work: Callable[[Progress], object],
        then: Callable[[], object] = lambda: None,
        refused: Callable[[InputError], object] | None = None,
    ) -> None:
        """Do work that may rewrite the review's files, and load the review as it then stands."""
        if self.draft is None:
            return
        folder = self.draft.folder

        def work_and_load(progress: Progress) -> Saved:
            work(progress)
            return load_saved(folder, progress.part(1, 1))

        def done(saved: Saved) -> None:
            if self.draft and self.draft.folder == folder:
                self._load(saved)
                then()

        self._let_go()
        self.jobs.start(kind, words, work_and_load, done, refused or self.refuse)

    def _load(self, saved: Saved | None) -> None:
        before, self.saved = self.saved, saved
        if saved:
            self.map.is_behind |= not before or before.map_stamp != saved.map_stamp or self.map.is_empty
            remember_review(saved.folder)
            if before is None:
                self.show_on_map()
        self.loaded.emit()

    def _tell_changes(self) -> None:
        if self.saved and (replaced := self.saved.review.replaces) and replaced.changes:
            self.banner.say(
                f"Changed since the last review, which is kept. {changes_in_brief(replaced.changes)}"
            )

    def _let_go(self) -> None:
        self.map.let_go(self.draft.folder if self.draft else None)

    def _redraw_map(self) -> None:
        if self.saved and self.map.is_behind and not self.jobs.has(OPEN, REVIEW, ENTRY, OUTPUT):
            self.map.show(self.saved)

    def _note_edit(self) -> None:
        self._edits += 1
        self.drafted.emit()
