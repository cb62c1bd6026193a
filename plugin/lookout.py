"""Keeps watch on the open review's folder, which a colleague, the toolbox or a file manager may change."""

from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, QTimer

from ..core.dock.saved import Saved
from ..core.jobs.drift import drift
from .desk import Desk
from .jobs import Jobs
from .preferences import recent_reviews

_WATCH_MS = 3000


class Lookout(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._banner, self._jobs = desk, desk.banner, Jobs(self)
        self._tried: Saved | None = None  # not to be brought up to date unasked a second time
        self._missing = ""  # what was last said to be missing, which is said once
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.look)
        self._timer.start(_WATCH_MS)
        desk.loaded.connect(self._pass_on_caution)
        desk.opened.connect(self._look_for_drift)
        desk.entries_left_waiting.connect(self._offer_catching_up)
        desk.reviewed_afresh.connect(self._offer_earlier_round)

    def look(self) -> None:
        desk, saved = self._desk, self._desk.saved
        if saved is None or desk.jobs.current or self._jobs.current:
            return

        def told(found: tuple[str, bool]) -> None:
            missing, is_outdated = found
            if saved is desk.saved and not desk.jobs.current:
                self._tell_missing(missing)
                if is_outdated and not missing and saved is not self._tried:
                    self._catch_up()

        self._jobs.start("look", "", lambda _: (saved.missing(), saved.is_outdated()), told, lambda _: None)

    def shut_down(self) -> None:
        self._timer.stop()
        self._jobs.shut_down()

    def _tell_missing(self, missing: str) -> None:
        is_said = missing in self._banner.message  # with an offer to try an entry again, which must stay
        if missing and missing != self._missing and not is_said:
            self._banner.show_error(missing)
        elif self._missing and not missing and self._banner.message == self._missing:
            self._banner.say("")
        self._missing = missing

    def _pass_on_caution(self) -> None:
        saved = self._desk.saved
        if saved and saved.caution and saved is not self._tried:
            self._tried = saved
            again = ("Review again", self._desk.review_again)
            self._banner.say(
                saved.caution, True, [again if saved.must_review_again else ("Try again", self._catch_up)]
            )

    def _look_for_drift(self) -> None:
        desk, saved = self._desk, self._desk.saved

        def offer(words: str) -> None:
            if words and saved and desk.saved and desk.saved.review.reviewed_at == saved.review.reviewed_at:
                said = self._banner.message if self._banner.isVisible() else ""
                self._banner.say(f"{words} {said}".strip(), offer=[("Review again", desk.review_again)])

        if saved and not saved.caution:
            self._jobs.start("look", "", lambda _: drift(saved.folder), offer, lambda _: None)

    def _offer_catching_up(self) -> None:
        self._tried = self._desk.saved
        message = "Entries are saved, but the review has not taken them in."
        self._banner.say(message, offer=[("Bring it up to date", self._desk.reload)])

    def _offer_earlier_round(self) -> None:
        desk, saved, recent = self._desk, self._desk.saved, recent_reviews()

        def offer(earlier: Path | None) -> None:
            if earlier and saved is desk.saved:
                message = (
                    f"{earlier.name} is a review of the same project. If it is the round before, compare now."
                )
                self._banner.say(
                    message, offer=[("Compare, and carry forward", partial(desk.compare_with, earlier))]
                )

        if saved:
            self._jobs.start("look", "", lambda _: saved.likely_earlier(recent), offer, desk.refuse)

    def _catch_up(self) -> None:
        desk, seen, had_changes = self._desk, self._desk.saved, self._desk.has_unreviewed_changes
        self._tried = seen

        def tell() -> None:
            if not (seen and desk.saved) or desk.saved.caution:
                return
            now, before = desk.saved.review, seen.review
            message = "This review was changed elsewhere, and has been brought up to date."
            if now.settings != before.settings and not had_changes:
                desk.open_folder(seen.folder, f"{message} Check its facts and layers on the Plan tab.")
            elif (now.journal, now.reviewed_at) != (before.journal, before.reviewed_at):
                self._banner.say(message)

        desk.reload(tell)
