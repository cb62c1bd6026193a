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

_PICTURES_AND_PAPERS = (".jpg", ".jpeg", ".png", ".heic", ".pdf", ".docx", ".txt")
_PERMIT = ("permit", "Write the permit")
_PAPERS = {Step.ISSUED: _PERMIT, Step.AMENDED: _PERMIT, Step.STOP_WORK: ("stop_work", "Write the notice")}


class CaseTab(QWidget):
    followed = pyqtSignal(str, str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.jobs = desk, Jobs(self)
        self.view: CaseView | None = None
        self.page = Page("The case")
        self.next = button("", self._move, bold=True)
        self.record = menu_button("Record", (), "Record anything else that has happened")
        for title, steps in MENU.items():
            choices = [(f"{step.spec.label}\u2026", partial(self.ask, step)) for step in steps]
            fill_menu(self.record.menu().addMenu(title), choices)
        top = row(self.next, self.record, even=True)
        top.setStretch(0, 2)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.page, margin=2))
        self.page.followed.connect(self._follow)
        desk.loaded.connect(self._look)

    def ask(self, step: Step) -> None:
        desk, view = self._desk, self.view
        if not (view and (saved := desk.require_current_review())):
            return
        figures = figures_as_saved(saved.review.figures)
        days = (int(inspection_interval(figures, view.life).value), int(figures[INSPECT].value))
        save = partial(desk.enter, record_in, office_file=office_file())
        ask_event(self, step, view.standing.open_for(step), view.amount_for(step), days, save)

    def withdraw(self, entry: str) -> None:
        events = self.view.standing.case.events if self.view else []
        for event in (event for name, event, _ in events if name == entry):
            ask_withdrawal(
                self, event, partial(self._desk.enter, withdraw_in, entry, office_file=office_file())
            )

    def _look(self) -> None:
        """Its other rounds may lie on a slow share, so they are read apart from the review."""
        saved, file = self._desk.saved, office_file()
        self.next.setEnabled(False)
        self.record.setEnabled(False)
        if saved is None or (self.view and Path(self.view.standing.case.own.folder) != saved.folder):
            self.view = None
            self.page.show_page("")

        def show(view: CaseView) -> None:
            if saved and saved is self._desk.saved:
                before, self.view = self.view, view
                self._offer_paper(before, view)
                self.page.show_page(case_page(view, saved.review, date.today()))
                self.next.setText(view.move.words if view.move else "Nothing more to do")
                self.next.setEnabled(view.move is not None)
                self.record.setEnabled(True)

        def refused(refusal: InputError) -> None:
            self.page.setPlainText(refusal.in_dock)

        if saved:
            self.jobs.start("look", "", lambda _: case_view(saved.folder, saved.review, file), show, refused)

    def _offer_paper(self, before: CaseView | None, now: CaseView) -> None:
        """Of what was just recorded."""
        for event in (event for event in now.life.events if before and event not in before.life.events):
            if paper := _PAPERS.get(event.step):
                offer = [(paper[1], partial(self.followed.emit, "paper", paper[0]))]
                self._desk.banner.say(f"Recorded: {event.step.spec.label.lower()}.", offer=offer)

    def _move(self) -> None:
        if self.view and self.view.move:
            self._follow(self.view.move.scheme, self.view.move.key)

    def _follow(self, scheme: str, key: str) -> None:
        case = self.view.standing.case if self.view else None
        if scheme == "event":
            self.ask(Step(key))
        elif scheme == "withdraw":
            self.withdraw(key)
        elif scheme == "round" and case:
            self._desk.open_folder(Path(case.rounds[-1].folder))
        elif scheme == "kept" and case:
            self._open(case.file(key))
        else:
            self.followed.emit(scheme, key)

    def _open(self, path: Path | None) -> None:
        """A file of any other kind might be a program, so only its folder is shown."""
        if path is None:
            self._desk.refuse("That file is no longer in the case's folders. Restore it from a backup.")
        else:
            open_outside(path if path.suffix.lower() in _PICTURES_AND_PAPERS else path.parent)
