"""Settling a doubt about a plan's units or scale with one press."""

from dataclasses import replace
from functools import partial

from qgis.PyQt.QtWidgets import QSizePolicy, QWidget

from ...core.dock.sheets import replace_first_sheet
from ...core.model.findings import UNSETTLED
from ..session import ReviewSession
from ..widgets.controls import Label, button, set_button_texts
from ..widgets.html_view import theme_colors
from ..widgets.layouts import column

_MAX_CHOICES = 3


class SizeForm(QWidget):
    """A button for each size that the plan may be. With `reviews`, a press also reviews it again."""

    def __init__(self, session: ReviewSession, reviews: bool = False) -> None:
        super().__init__()
        self._session, self._reviews = session, reviews
        self.doubt_label = Label()
        self.buttons = [button("", partial(self._choose, index)) for index in range(_MAX_CHOICES)]
        for choice_button in self.buttons:
            choice_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.doubt_label, *self.buttons))
        session.draft_changed.connect(self._refresh)
        session.review_loaded.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        session, size = self._session, self._session.inspection.size
        finding = session.saved and session.saved.review.findings_by_id.get("takeoff_scale")
        is_ahead = not self._reviews and (session.saved is None or session.has_unreviewed_changes)
        is_asked = size and (is_ahead or (finding and finding.status in UNSETTLED))
        self.setVisible(bool(size and size.choices and is_asked))
        set_button_texts(self.buttons, list(size.choices) if size and is_asked else [])
        if size:
            text = "Is the plan's size right?" if self._reviews else size.sentence
            self.doubt_label.show_text(text, theme_colors(self).attention)

    def _choose(self, index: int) -> None:
        """Take a choice. The first keeps the size, and any other would lay a placed plan elsewhere."""
        session, size = self._session, self._session.inspection.size
        takeoff = replace(session.takeoff, placement=None) if index else session.takeoff
        choice = list(size.choices.values())[index] if size else None
        if isinstance(choice, str):
            session.update_draft(units=choice, takeoff=takeoff)
        elif choice:
            session.picker.change_takeoff(lambda _: replace_first_sheet(takeoff, scale=choice))
        if self._reviews:
            session.review()
