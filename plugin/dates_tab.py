"""The Dates tab: each clock that the chapter sets, and the date that starts it."""

from functools import partial

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QLineEdit, QScrollArea, QVBoxLayout

from ..core.base.wording import day, sentence
from ..core.dock.pages import anchor_of
from ..core.intake.application import parse_fact
from ..core.jobs.decide import set_date
from ..core.reviewing.deadlines import APPLICATION, EVENTS
from .decision_dialog import reviewers_name
from .desk import Desk
from .page import colours_for
from .widgets import Label, button, column, holder, row, scrolling


class Clock:
    def __init__(self, layout: QVBoxLayout, event: str) -> None:
        self.title, self.rule, self.start, self.due = Label(bold=True), Label(), QLineEdit(), Label(bold=True)
        self.clause = button("", None, "Read the clause")
        self.clause.setAutoRaise(True)
        self.start.setPlaceholderText("Starts on (m/d/yyyy)")
        self.start.setAccessibleName(f"Date of {EVENTS[event]}")
        heading, dates = row(self.title, self.clause), row(self.start, self.due)
        heading.setStretch(0, 1)
        for place in (0, 1):
            dates.setStretch(place, 1)
        layout.addWidget(holder(column(heading, self.rule, dates)))


class DatesTab(QScrollArea):
    followed = pyqtSignal(str, str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        layout = column(margin=6)
        layout.setSpacing(12)
        self.clocks = {event: Clock(layout, event) for event in EVENTS}
        layout.addStretch()
        scrolling(self, layout)
        for event, clock in self.clocks.items():
            clock.start.editingFinished.connect(partial(self._typed, event))
            clock.clause.clicked.connect(partial(self._read_clause, clock))
        desk.loaded.connect(self._show)

    def _show(self) -> None:
        for deadline in self._desk.saved.review.deadlines if self._desk.saved else ():
            clock = self.clocks[deadline.event]
            clock.title.setText(deadline.label)
            clock.clause.setText(deadline.clause)
            clock.clause.setStyleSheet(f"color: {colours_for(self).link}; text-decoration: underline")
            clock.rule.setText(sentence(deadline.rule))
            clock.due.setText(f"by {day(deadline.due)}" if deadline.due else "")
            if not (clock.start.hasFocus() and clock.start.isModified()):
                clock.start.setText(day(deadline.start) if deadline.start else "")

    def _read_clause(self, clock: Clock) -> None:
        self.followed.emit("clause", anchor_of(clock.clause.text()))

    def _typed(self, event: str) -> None:
        line, desk = self.clocks[event].start, self._desk
        if not (line.isModified() and desk.draft):
            return
        line.setModified(False)
        try:
            when = parse_fact("application_date", line.text())
        except ValueError as fault:
            desk.refuse(f"'{line.text()[:40]}' is {fault}, so it was not saved. Write it as 3/31/2026.")
            return
        if event == APPLICATION:  # a fact, unlike the others
            desk.amend(facts=desk.draft.facts.entered("application_date", when))
        elif name := reviewers_name(self):
            desk.enter(set_date, event, when, name=name)
        else:
            self._show()
