"""Reviewing a whole inbox from the dock, and its submissions by what to do next."""

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import pyqtSignal

from ...core.base.progress import Progress
from ...core.dock.lists import group_by_next_step
from ...core.dock.pages import render
from ...core.jobs.batch.run import BatchRequest, run_batch
from ...core.jobs.batch.table_rows import save_uses, unknown_uses
from ...core.model.batch import Batch, BatchResult
from ...core.model.facts import LandUse
from ...core.office.settings import load_office
from ...core.store.batch_record import INDEX_HTML, SITES_GPKG
from ...processing.result_layers import remove_layers_from
from ...processing.settings import office_file, set_office_file
from ..dialogs.inbox import InboxDialog, UsesDialog
from ..preferences import profile_folder
from ..session import ReviewSession
from ..widgets.controls import Label, button, open_externally
from .list_page import ListPage

_INBOX_JOB = "inbox"


class InboxPage(ListPage):
    finished = pyqtSignal()

    def __init__(self, session: ReviewSession, register: Callable[[], Path | None]) -> None:
        super().__init__(session, "Submissions")
        self._register = register
        self.batch: Batch | None = None
        self._paths: tuple[Path, Path, Path | None] = (Path(), Path(), None)  # inbox, reviews and table
        self.summary_label = Label()
        self.index_button = button("Index", lambda: open_externally(self._paths[1] / INDEX_HTML))
        self.run_again_button = button("Run again", lambda: self.review_inbox(*self._paths))
        self.index_button.setToolTip("Open the list in a browser")
        self.lay_out(self.summary_label, self.index_button, self.run_again_button)

    def ask_for_inbox(self) -> None:
        """Ask for an inbox, and review it."""
        dialog = InboxDialog(self.window(), self._register())
        dialog.accepted.connect(lambda: self.review_inbox(*dialog.chosen_paths()))
        dialog.open()

    def review_inbox(self, inbox: Path, out: Path, table: Path | None) -> None:
        """Review an inbox into `out`, first asking about any land uses in the table that are not known."""
        session, file = self._session, office_file()

        def ask(unknown: list[str]) -> None:
            if not unknown:
                self._run_batch(inbox, out, table, {})
                return
            dialog = UsesDialog(self.window(), unknown)
            dialog.accepted.connect(lambda: self._run_batch(inbox, out, table, dialog.answers()))
            dialog.open()

        if not session.jobs.has(_INBOX_JOB):
            session.banner.show_message("")
            status = "Reading the table"
            session.jobs.start(_INBOX_JOB, status, lambda _: unknown_uses(table, file) if table else [], ask)

    def details_html(self, subject: object) -> str:
        if isinstance(subject, BatchResult):
            return render("listed_submission.html", result=subject)
        return render("inbox.html", batch=self.batch) if self.batch else ""

    def open_current(self) -> None:
        """Open the selected review. One that was refused opens as a submission, to choose its layers."""
        selected = self.selected_row
        if selected and isinstance(selected.subject, BatchResult) and selected.subject.headline is None:
            self._session.open_into(selected.subject.paths, Path(selected.folder))
        else:
            super().open_current()

    def _run_batch(self, inbox: Path, out: Path, table: Path | None, answers: dict[str, LandUse]) -> None:
        session = self._session
        file = office_file() or (profile_folder() / "office.toml" if answers else None)

        def work(progress: Progress) -> Batch:
            if file:
                save_uses(file, answers)
            return run_batch(BatchRequest(inbox, out, table, load_office(file), file), progress=progress)

        def on_done(batch: Batch) -> None:
            set_office_file(file)
            self.batch, self._paths = batch, (inbox, out, table)
            self.summary_label.setText(f"{batch.name}: {batch.tally}")
            self.tree.clear_rows()
            self.fill(group_by_next_step(batch, out))
            self.finished.emit()

        remove_layers_from(QgsProject.instance(), out / SITES_GPKG)
        session.map.release_files(None)
        session.jobs.start(_INBOX_JOB, "Reviewing the inbox", work, on_done)
