"""The Findings tab: permits and fee, the findings by urgency, and the one in hand with its clause."""

from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QSplitter, QTreeWidgetItem, QWidget

from ..core.dock.outline import Subject, outline
from ..core.dock.pages import permits_page, subject_page
from ..core.jobs.decide import decide, possible_actions
from ..core.model.findings import PERMIT_TITLES, Action, Finding
from .decision_dialog import ACTION_LABELS, DecisionDialog
from .desk import Desk
from .listing import Listing
from .page import Page, colours_for
from .widgets import button, column, row

PERMITS = "permits"


class FindingsTab(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._subjects: dict[str, Subject] = {}
        self.tree, self.page = Listing("Findings"), Page("The finding and its clause")
        self.buttons = {
            action: button(ACTION_LABELS[action], partial(self._decide, action)) for action in Action
        }
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self.tree)
        splitter.addWidget(self.page)
        splitter.setSizes([1100, 900])
        self.setLayout(column(splitter, row(*self.buttons.values(), even=True), margin=2))
        self.tree.currentItemChanged.connect(self._picked)
        self.tree.itemClicked.connect(self._picked)
        self.tree.itemActivated.connect(self._decide_first)
        desk.loaded.connect(self._show)
        desk.opened.connect(self._start_afresh)
        self._describe()

    @property
    def finding(self) -> Finding | None:
        subject = self._subjects.get(self.tree.current_key())
        return subject if isinstance(subject, Finding) else None

    def _start_afresh(self) -> None:
        self.tree.forget()
        self._show()

    def _show(self) -> None:
        self._subjects = {}
        with self.tree.refilling():
            if self._desk.saved:
                review, colours = self._desk.saved.review, colours_for(self.tree)
                headline = {title: review.permits[key].label for key, title in PERMIT_TITLES.items()}
                for title, state in (headline | {"Fee": review.fee.text}).items():
                    self.tree.add_headline(f"{PERMITS} {title}", title, state)
                for section in outline(review):
                    colour = getattr(colours, section.group.value)
                    parent = self.tree.add_section(
                        section.title, len(section.rows), colour, section.starts_open
                    )
                    for one in section.rows:
                        self._subjects[one.key] = one.subject
                        self.tree.add_row(parent, one.key, one.title, one.state)
        self._describe()

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        self._describe()
        if self._desk.saved and not self._desk.map.layers():
            self._desk.show_on_map()
        self._desk.map.point_at(self.finding.shape if self.finding else None)

    def _describe(self) -> None:
        saved, subject, finding = self._desk.saved, self._subjects.get(self.tree.current_key()), self.finding
        if saved is None:
            self.page.show_page("")
        elif subject is None:
            self.page.show_page(permits_page(saved.review, self._desk.is_traced))
        else:
            self.page.show_page(subject_page(saved.review, subject, self._desk.is_traced))
        possible = (
            possible_actions(finding) if finding else (Action.CONFIRM, Action.OVERRIDE, Action.ANNOTATE)
        )
        # Hiding comes first, or the dock would widen to hold them all.
        for action, one in sorted(self.buttons.items(), key=lambda pair: pair[0] in possible):
            one.setVisible(action in possible)
            one.setEnabled(finding is not None)

    def _decide_first(self) -> None:
        if self.finding:
            self._decide(possible_actions(self.finding)[0])

    def _decide(self, action: Action) -> None:
        if finding := self.finding:
            dialog = DecisionDialog(self, finding, action)
            dialog.accepted.connect(
                lambda: self._desk.enter(decide, finding, dialog.action, **dialog.entered())
            )
            dialog.open()
