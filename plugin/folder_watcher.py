"""Watches the open review's folder, which a colleague, the toolbox or a file manager may change."""

from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, QTimer

from ..core.base.progress import Progress
from ..core.cases.parcel_history import describe_changed_permits
from ..core.cases.register import refresh_index
from ..core.dock.saved_review import SavedReview
from ..core.jobs.events import find_register
from ..core.jobs.saved_review import describe_drift
from ..core.office.settings import load_office
from ..processing.settings import office_file
from .jobs import JobQueue
from .preferences import recent_reviews
from .session import ReviewSession

_POLL_MS = 3000


class FolderWatcher(QObject):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session)
        self._session, self._banner = session, session.banner
        self._jobs = JobQueue(self, on_error=lambda _: None)  # nobody asked for these checks
        self._already_reloaded: SavedReview | None = None  # not to be reloaded unasked a second time
        self._missing = ""  # what was last said to be missing, which is said once
        self._changed_permits = ""  # what was last said of them
        QTimer(self, timeout=self.check_folder).start(_POLL_MS)
        session.review_loaded.connect(self._show_caution)
        session.plan_opened.connect(self._check_for_drift)
        session.plan_opened.connect(self._check_earlier_permits)
        session.review_loaded.connect(self._recheck_earlier_permits)
        session.entries_left_unapplied.connect(self._offer_reload)
        session.first_review_finished.connect(self._offer_earlier_round)

    def check_folder(self) -> None:
        """Check in the background whether the folder has changed or lost a file, and reload or say so."""
        session, saved = self._session, self._session.saved
        if saved is None or session.jobs.current or self._jobs.current:
            return

        def on_checked(state: tuple[str, bool]) -> None:
            missing, is_outdated = state
            if saved is session.saved and not session.jobs.current:
                self._report_missing(missing)
                if is_outdated and not missing and saved is not self._already_reloaded:
                    self._reload()

        self._jobs.run(lambda: (saved.missing_files_message(), saved.is_outdated()), on_checked)

    def _report_missing(self, missing: str) -> None:
        is_shown = missing in self._banner.message  # with an offer to try an entry again, which must stay
        if missing and missing != self._missing and not is_shown:
            self._banner.show_error(missing)
        elif self._missing and not missing and self._banner.message == self._missing:
            self._banner.show_message("")
        self._missing = missing

    def _show_caution(self) -> None:
        saved = self._session.saved
        if saved and saved.caution and saved is not self._already_reloaded:
            self._already_reloaded = saved
            again = ("Review again", self._session.review_again)
            offer = again if saved.must_review_again else ("Try again", self._reload)
            self._banner.show_error(saved.caution, offer)

    def _check_for_drift(self) -> None:
        """Offer to review again if today's rules would give this review other results."""
        session, saved = self._session, self._session.saved
        if saved is None or saved.caution:
            return

        def offer(drift: str) -> None:
            if drift and session.saved and session.saved.review.reviewed_at == saved.review.reviewed_at:
                shown = self._banner.message if self._banner.isVisible() else ""
                self._banner.show_message(f"{drift} {shown}".strip(), ("Review again", session.review_again))

        self._jobs.run(lambda: describe_drift(saved.folder), offer)

    def _check_earlier_permits(self) -> None:
        """Offer to review afresh if a permit that bears on this review has changed."""
        session, saved, office = self._session, self._session.saved, office_file()
        if saved is None:
            return

        def check(folder: Path, progress: Progress) -> str:
            if not (register := find_register(folder, load_office(office).register)):
                return ""
            refresh_index(register, progress)
            return describe_changed_permits(register, folder)

        def offer(changed: str) -> None:
            if changed and saved is session.saved:
                self._changed_permits = f"{changed}."
                self._banner.show_error(self._changed_permits, ("Review", session.review))

        self._jobs.start("permits", "", partial(check, saved.folder), offer)

    def _recheck_earlier_permits(self) -> None:
        """Take down what was said of them until it is checked again: joining or parting may end it."""
        if not self._banner.isHidden() and self._banner.message == self._changed_permits:
            self._banner.show_message("")
            self._check_earlier_permits()

    def _offer_reload(self) -> None:
        self._already_reloaded = self._session.saved
        message = "Your entries are saved, but the review does not show them yet."
        self._banner.show_message(message, ("Bring it up to date", self._session.reload))

    def _offer_earlier_round(self) -> None:
        session, saved, recent = self._session, self._session.saved, recent_reviews()

        def offer(earlier: Path | None) -> None:
            if earlier and saved is session.saved:
                advice = "If this is its resubmittal, compare the two."
                compare = ("Compare, and keep its decisions", partial(session.compare_with, earlier))
                message = f"{earlier.name} is a review of the same project. {advice}"
                self._banner.show_message(message, compare)

        if saved:
            self._jobs.run(lambda: saved.find_earlier_round(recent), offer, session.show_refusal)

    def _reload(self) -> None:
        session, had_changes = self._session, self._session.has_unreviewed_changes
        self._already_reloaded = previous = session.saved

        def announce() -> None:
            if not (previous and session.saved) or session.saved.caution:
                return
            after, before = session.saved.review, previous.review
            message = "This review was changed elsewhere, and has been brought up to date."
            if after.settings != before.settings and not had_changes:
                session.open_folder(previous.folder, f"{message} Check its facts and layers on the Plan tab.")
            elif (after.journal, after.reviewed_at) != (before.journal, before.reviewed_at):
                self._banner.show_message(message)

        session.reload(announce)
