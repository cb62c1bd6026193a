"""The head of the Plan tab: what a packet declares, and the press that accepts it."""

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...core.dock.pages import packet_page
from ..session import ReviewSession
from ..widgets.controls import button
from ..widgets.html_view import HtmlLabel
from ..widgets.layouts import column, row


class PacketSummary(QWidget):
    accepted = pyqtSignal()  # the applicant's figures
    measuring_chosen = pyqtSignal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.page = session, HtmlLabel()
        tooltip = "Accept the declared areas, and measure nothing. Every output will say so."
        label = "Review on the applicant's figures"
        self.accept_button = button(label, self.accepted.emit, tooltip, bold=True)
        self.measure_button = button("Measure the plan instead", self.measuring_chosen.emit)
        self.setLayout(column(self.page, row(self.accept_button, self.measure_button, even=True)))
        session.draft_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, draft = self._session, self._session.draft
        if draft is None:
            return
        packet = session.inspection.application.packet
        review = session.saved.review if session.saved else None
        declares = draft.facts.value("declared_disturbed_sqft") is not None
        is_offered = bool(packet.documents and (declares or packet.forms)) and not session.is_traced
        self.page.show_html(packet_page(packet, draft.facts, review, is_offered))
        self.accept_button.setVisible(is_offered and not draft.as_declared)
        self.measure_button.setVisible(draft.as_declared)
