"""The Case tab: its stage, what is due, what has happened, and the one thing to do next."""

from datetime import date
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ..core.base.errors import InputError
from ..core.dock.case_view import MENU, CaseView, case_view, record_in, withdraw_in
from ..core.dock.pages import case_page
from ..core.model.events import Step
from ..core.ordinance.figures import figures_as_saved
from ..core.reviewing.deadlines import INSPECT, inspection_interval
from ..processing.settings import office_file
from .desk import Desk
from .entry_forms import ask_event, ask_withdrawal
from .jobs import Jobs
from .page import Page
from .widgets import button, column, fill_menu, menu_button, open_outside, row

_SAFE_TO_OPEN = (".jpg", ".jpeg", ".png", ".heic", ".pdf", ".docx", ".txt")
_PERMIT = ("permit", "Write the permit")
_DOCUMENT_FOR_STEP = {
    Step.ISSUED: _PERMIT,
    Step.AMENDED: _PERMIT,
    Step.STOP_WORK: ("stop_work", "Write the notice"),
}


class CaseTab(QWidget):
    followed = pyqtSignal(str, str)

    def __init__(self, session: Desk) -> None:
        super().__init__()
        self._session, self.jobs = session, Jobs(self)
        self.view: CaseView | None = None
        self.page = Page("The case")
        self.next = button("", self._take_next_action, bold=True)
        self.record_button = menu_button("Record", (), "Record anything else that has happened")
        for title, steps in MENU.items():
            choices = [(f"{step.spec.label}\u2026", partial(self.ask, step)) for step in steps]
            fill_menu(self.record_button.menu().addMenu(title), choices)
        top = row(self.next, self.record_button, even=True)
        top.setStretch(0, 2)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.page, margin=2))
        self.page.followed.connect(self._on_link)
        session.loaded.connect(self._load)

    def ask(self, step: Step) -> None:
        """Open the dialog that records an event of that step."""
        session, view = self._session, self.view
        if not (view and (saved := session.require_current_review())):
            return
        figures = figures_as_saved(saved.review.figures)
        days = (int(inspection_interval(figures, view.life).value), int(figures[INSPECT].value))
        save = partial(session.enter, record_in, office_file=office_file())
        ask_event(self, step, view.standing.open_for(step), view.amount_for(step), days, save)

    def ask_to_withdraw(self, entry: str) -> None:
        """Open the dialog that withdraws the event with that entry name."""
        events = self.view.standing.case.events if self.view else []
        for event in (event for name, event, _ in events if name == entry):
            ask_withdrawal(
                self, event, partial(self._session.enter, withdraw_in, entry, office_file=office_file())
            )

    def _load(self) -> None:
        """Read the case in the background and show it. Its other rounds may lie on a slow share."""
        saved, file = self._session.saved, office_file()
        self.next.setEnabled(False)
        self.record_button.setEnabled(False)
        if saved is None or (self.view and Path(self.view.standing.case.own.folder) != saved.folder):
            self.view = None
            self.page.show_page("")

        def show(view: CaseView) -> None:
            if saved and saved is self._session.saved:
                before, self.view = self.view, view
                self._offer_document(before, view)
                self.page.show_page(case_page(view, saved.review, date.today()))
                self.next.setText(view.move.words if view.move else "Nothing more to do")
                self.next.setEnabled(view.move is not None)
                self.record_button.setEnabled(True)

        def on_error(error: InputError) -> None:
            self.page.setPlainText(error.in_dock)

        if saved:
            self.jobs.start("load", "", lambda _: case_view(saved.folder, saved.review, file), show, on_error)

    def _offer_document(self, before: CaseView | None, after: CaseView) -> None:
        """Offer to write the permit or notice that an event just recorded calls for."""
        for event in (event for event in after.life.events if before and event not in before.life.events):
            if document := _DOCUMENT_FOR_STEP.get(event.step):
                offer = [(document[1], partial(self.followed.emit, "paper", document[0]))]
                self._session.banner.say(f"Recorded: {event.step.spec.label.lower()}.", offer=offer)

    def _take_next_action(self) -> None:
        if self.view and self.view.move:
            self._on_link(self.view.move.scheme, self.view.move.key)

    def _on_link(self, scheme: str, key: str) -> None:
        case = self.view.standing.case if self.view else None
        if scheme == "event":
            self.ask(Step(key))
        elif scheme == "withdraw":
            self.ask_to_withdraw(key)
        elif scheme == "round" and case:
            self._session.open_folder(Path(case.rounds[-1].folder))
        elif scheme == "attachment" and case:
            self._open_attachment(case.file(key))
        else:
            self.followed.emit(scheme, key)

    def _open_attachment(self, path: Path | None) -> None:
        """Open a photo or document. Any other file might be a program, so only its folder is shown."""
        if path is None:
            self._session.refuse("That file is no longer in the case's folders. Restore it from a backup.")
        else:
            open_outside(path if path.suffix.lower() in _SAFE_TO_OPEN else path.parent)
