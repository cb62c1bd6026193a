"""The Plan tab's line about the pond model, and the way in to its form."""

from functools import partial
from typing import TYPE_CHECKING

from qgis.PyQt.QtWidgets import QWidget

from ...core.dock.draft import review_without_terrain
from ...core.model.ponds import POND_MODEL
from ...core.model.review import Review
from ...processing.settings import office_file
from ..session import INSPECT_JOB, ReviewSession
from ..widgets.controls import Label, button
from ..widgets.layouts import column, row

if TYPE_CHECKING:
    from ...core.dock.pond_rows import TomlTable


class PondBar(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.status_label = Label()
        tooltip = "Enter or change the ponds, and route them"
        self.open_form_button = button("Pond model…", self._open_form, tooltip)
        self.remove_model_button = button("", partial(self._set_model, None))
        buttons = row(self.open_form_button, self.remove_model_button, None)
        self.setLayout(column(Label("Ponds", bold=True), self.status_label, buttons))
        self.layout().setContentsMargins(0, 10, 0, 0)
        session.draft_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if draft := self._session.draft:
            was_sent, is_own = POND_MODEL in draft.facts.applicant, POND_MODEL in draft.facts.reviewer
            if is_own:
                instead = ", in place of the applicant's" if was_sent else ""
                self.status_label.setText(f"Your model is used{instead}.")
            else:
                no_model = "No model was sent. Enter one from the applicant's report to check its ponds."
                self.status_label.setText("The applicant's model is used." if was_sent else no_model)
            self.remove_model_button.setText("Use the applicant's" if was_sent else "Remove it")
            self.remove_model_button.setVisible(is_own)

    def _open_form(self) -> None:
        session, draft = self._session, self._session.draft
        if draft is None or session.jobs.current:
            return
        if session.saved and not session.has_unreviewed_changes:
            self._show_form(session.saved.review)
            return
        work = partial(review_without_terrain, draft, office_file())
        session.jobs.start(INSPECT_JOB, "Measuring the drainage areas", work, self._show_form)

    def _show_form(self, review: Review) -> None:
        from ...core.dock.pond_form import PlanInputs
        from ..dialogs.pond_model import PondDialog

        def on_accepted() -> None:
            self._set_model(dialog.routing_result.table)
            self._session.review()

        dialog = PondDialog(self, review.facts.pond_model, PlanInputs.from_review(review))
        dialog.accepted.connect(on_accepted)
        dialog.open()

    def _set_model(self, table: "TomlTable | None") -> None:
        from ...core.dock.pond_form import with_reviewer_model

        if self._session.draft:
            self._session.update_draft(facts=with_reviewer_model(self._session.draft.facts, table))
