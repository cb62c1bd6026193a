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
    def __init__(self, session: Desk) -> None:
        super().__init__()
        self._session = session
        self.status_label = Label()
        self.open = button("Pond model\u2026", self._open_form, "Enter or change the ponds, and route them")
        self.drop = button("", partial(self._set_model, None))
        self.setLayout(column(Label("Ponds", bold=True), self.status_label, row(self.open, self.drop, None)))
        self.layout().setContentsMargins(0, 10, 0, 0)
        session.drafted.connect(self._refresh)

    def _refresh(self) -> None:
        if draft := self._session.draft:
            was_sent, is_own = (
                POND_MODEL in facts for facts in (draft.facts.applicant, draft.facts.reviewer)
            )
            if is_own:
                instead = ", in place of the applicant's" if was_sent else ""
                self.status_label.setText(f"Your model is used{instead}.")
            else:
                no_model = "No model was sent. Enter one from the applicant's report to check its ponds."
                self.status_label.setText("The applicant's model is used." if was_sent else no_model)
            self.drop.setText("Use the applicant's" if was_sent else "Remove it")
            self.drop.setVisible(is_own)

    def _open_form(self) -> None:
        session, draft = self._session, self._session.draft
        if draft is None or session.jobs.current:
            return
        if session.saved and not session.has_unreviewed_changes:
            self._show_form(session.saved.review)
            return
        try:
            traced = session.tracing.shapes() if session.is_traced else None
        except InputError as error:
            session.refuse(error)
            return
        work = partial(tried_without_terrain, draft, office_file(), traced)
        session.jobs.start(INSPECT, "Measuring the drainage areas", work, self._show_form, session.refuse)

    def _show_form(self, review: Review) -> None:
        from ..core.dock.pond_form import PlanFigures
        from .pond_dialog import PondDialog

        def on_accepted() -> None:
            self._set_model(dialog.trial.table)
            self._session.review()

        dialog = PondDialog(self, review.facts.pond_model, PlanFigures.of(review))
        dialog.accepted.connect(on_accepted)
        dialog.open()

    def _set_model(self, table: "Table | None") -> None:
        from ..core.dock.pond_form import with_model

        if self._session.draft:
            self._session.amend(facts=with_model(self._session.draft.facts, table))
