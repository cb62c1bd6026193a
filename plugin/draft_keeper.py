"""Keeping the open draft on disk as the reviewer goes."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.base.errors import InputError
from ..core.dock.draft import Draft
from ..core.dock.draft_file import DraftFile

if TYPE_CHECKING:
    from .open_plan import OpenPlan


class DraftKeeper:
    """Writes each change before the next can be made, so that not even a crash loses one."""

    def __init__(self, session: "OpenPlan") -> None:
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
