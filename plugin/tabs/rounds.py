"""The Rounds tab: the next resubmittal, and how this one differs from the last."""

from qgis.PyQt.QtWidgets import QWidget

from ...core.dock.pages import rounds_page
from ..dialogs.files import pick_folder, submission_commands
from ..session import ReviewSession
from ..widgets.controls import button, menu_button
from ..widgets.html_view import HtmlView
from ..widgets.layouts import column, row

_NO_COMPARISON = (
    "<p>When the plan comes back, pick the resubmittal here, or drop it on this tab. Its review shows what "
    "is resolved, still open and new. Decisions and comment numbers carry forward.</p>"
    "<p>If this plan is itself a resubmittal, compare it with the earlier round's review.</p>"
)


class RoundsTab(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.page = HtmlView("Comparison with the earlier round")
        sources = submission_commands(self, "The resubmittal", session.open_resubmittal)
        self.resubmittal_button = menu_button("Resubmittal", sources, "Open the next round of this plan")
        self.compare_button = button("Compare with earlier…", self._compare, "Pick an earlier round's review")
        buttons = row(self.resubmittal_button, self.compare_button, even=True)
        self.setLayout(column(buttons, self.page, margin=2))
        session.redraw_when_loaded(self, self._refresh)

    def _refresh(self) -> None:
        comparison = self._session.saved.comparison if self._session.saved else None
        self.page.show_html(rounds_page(comparison) if comparison else _NO_COMPARISON)

    def _compare(self) -> None:
        self._session.compare_with(pick_folder(self, "The folder of the earlier round's review"))
