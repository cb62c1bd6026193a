"""The Plan tab's line about the pond model, and the way in to its form."""

from functools import partial
from typing import TYPE_CHECKING

from qgis.PyQt.QtWidgets import QWidget

from ..core.base.errors import InputError
from ..core.dock.draft import tried_without_terrain
from ..core.model.ponds import POND_MODEL
from ..core.model.review import Review
from ..processing.settings import office_file
from .desk import INSPECT, Desk
from .widgets import Label, button, column, row

if TYPE_CHECKING:
    from ..core.dock.pond_sheet import Table


class PondBar(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.words = Label()
        self.open = button("Pond model\u2026", self._open, "Enter or change the ponds, and route them")
        self.drop = button("", partial(self._use, None))
        self.setLayout(column(Label("Ponds", bold=True), self.words, row(self.open, self.drop, None)))
        self.layout().setContentsMargins(0, 10, 0, 0)
        desk.drafted.connect(self._show)

    def _show(self) -> None:
        if draft := self._desk.draft:
            was_sent, is_own = (
                POND_MODEL in facts for facts in (draft.facts.applicant, draft.facts.reviewer)
            )
            if is_own:
                self.words.setText("Your model is used" + ", in place of the applicant's" * was_sent + ".")
            else:
                none = "No model was sent. Enter one from the applicant's report to check its ponds."
                self.words.setText("The applicant's model is used." if was_sent else none)
            self.drop.setText("Use the applicant's" if was_sent else "Remove it")
            self.drop.setVisible(is_own)

    def _open(self) -> None:
        desk, draft = self._desk, self._desk.draft
        if draft is None or desk.jobs.current:
            return
        if desk.saved and not desk.has_unreviewed_changes:
            self._show_form(desk.saved.review)
            return
        try:
            traced = desk.tracing.shapes() if desk.is_traced else None
        except InputError as refusal:
            desk.refuse(refusal)
            return
        work = partial(tried_without_terrain, draft, office_file(), traced)
        desk.jobs.start(INSPECT, "Measuring the drainage areas", work, self._show_form, desk.refuse)

    def _show_form(self, review: Review) -> None:
        from ..core.dock.pond_form import PlanFigures
        from .pond_dialog import PondDialog

        def saved() -> None:
            self._use(dialog.trial.table)
            self._desk.review()

        dialog = PondDialog(self, review.facts.pond_model, PlanFigures.of(review))
        dialog.accepted.connect(saved)
        dialog.open()

    def _use(self, table: "Table | None") -> None:
        from ..core.dock.pond_form import with_model

        if self._desk.draft:
            self._desk.amend(facts=with_model(self._desk.draft.facts, table))
