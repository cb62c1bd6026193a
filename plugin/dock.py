"""The reviewer's dock."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.gui import QgisInterface, QgsDockWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from qgis.PyQt.QtWidgets import (
    QProgressBar,
    QShortcut,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from ..core.jobs.letter import LetterKind
from ..core.jobs.papers import PaperKind
from ..core.model.facts import FACT_SPECS
from ..core.model.plan import Role
from ..core.model.review import COMPARISON_HTML
from ..processing.geometry import (
    bounding_box,
)
from .case_tab import CaseTab
from .cases_page import CasesPage
from .checklist_tab import ChecklistTab
from .desk import OPEN, REVIEW, Desk
from .figures_tab import FiguresTab
from .findings_tab import FindingsTab
from .inbox_page import InboxPage
from .lookout import Lookout
from .outputs_bar import OutputsBar
from .plan_tab import PlanTab
from .rounds_tab import RoundsTab
from .start_page import StartPage
from .widgets import Banner, Label, button, column, holder, menu_button, row

WIDTH_PX = 380
_MAX_TITLE_CHARS = 80


class Dock(QgsDockWidget):
    def __init__(
        self, iface: QgisInterface, show_clause: Callable[[str], None], show_options: Callable[[str], None]
    ) -> None:
        super().__init__("Plan review", iface.mainWindow())
        self.setObjectName("planreviewDock")
        self.setAcceptDrops(True)
        self._show_clause, self._show_options = show_clause, show_options
        self.banner = Banner()
        self.desk = session = Desk(iface.mapCanvas(), self.banner, self)
        self.lookout = Lookout(session)
        self.cases = CasesPage(session)
        self.inbox = InboxPage(session, lambda: self.cases.register)
        self._list_page: QWidget | None = None  # shown in place of what is open
        self.start = StartPage(session, show_options, self.inbox.ask)
        self.outputs = OutputsBar(session, iface)
        self.plan = PlanTab(session, iface)
        self.findings = FindingsTab(session)
        self.checklist = ChecklistTab(session)
        self.case, self.figures, self.rounds = CaseTab(session), FiguresTab(session), RoundsTab(session)
        self._lay_out()
        for page in (self.findings.page, self.checklist.page, self.case, self.figures, self.rounds.page):
            page.followed.connect(self.follow)
        for list_page in (self.cases, self.inbox):
            list_page.page.followed.connect(self.follow)
        self.cases.register_changed.connect(self._refresh)
        self.inbox.finished.connect(partial(self._show_list, self.inbox))
        session.opened.connect(self._on_opened)
        session.reviewed.connect(self._show_findings)
        session.compared.connect(lambda: self.tabs.setCurrentWidget(self.rounds))
        for signal in (session.drafted, session.loaded, session.jobs.idle):
            signal.connect(self._refresh)
        session.jobs.changed.connect(self._show_progress)
        self.closed.connect(session.map.drop_outline)
        self.tabs.currentChanged.connect(self._on_tab_changed)
        shortcut = QShortcut(QKeySequence("Ctrl+Return"), self)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.activated.connect(self.review_button.click)
        self._refresh()
        self._show_progress()

    def follow(self, scheme: str, key: str) -> None:
        """Act on a link in one of the pages."""
        if scheme == "clause":
            self._show_clause(key)
        elif scheme == "fact":
            self.tabs.setCurrentWidget(self.plan)
            self.plan.lead_to_fact(key)
        elif scheme == "role":
            self.tabs.setCurrentWidget(self.plan)
            self.plan.lead_to_role(Role(key))
        elif scheme == "office":
            self._show_options(key)
        elif scheme == "finding":
            self._show_findings()
            self.findings.tree.select(key)
        elif scheme == "letter":
            self.outputs.write_letter(LetterKind(key))
        elif scheme == "paper":
            self.outputs.write_letter(PaperKind(key))
        elif scheme == "record":
            self.outputs.save_record()
        elif scheme == "open":
            self.outputs.open_file(COMPARISON_HTML)
        elif scheme == "map" and self.desk.saved and self.desk.saved.comparison:
            self.desk.map.tick("changes", True)
            self.desk.map.zoom(bounding_box(change.shape for change in self.desk.saved.comparison.changes))

    def show_cases(self) -> None:
        if self.cases.register or self.cases.jobs.current:
            self._show_list(self.cases)
        else:
            offer = [("Set one up\u2026", partial(self._show_options, "register"))]
            self.banner.say(
                "The office has no register: a folder that holds all of its reviews.", offer=offer
            )

    def shut_down(self) -> None:
        self.cases.shut_down()
        self.case.jobs.shut_down()
        self.outputs.exhibits.shut_down()
        self.lookout.shut_down()
        self.desk.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        is_next_round = self.desk.saved and self.rounds.isVisibleTo(self)
        (self.desk.open_resubmittal if is_next_round else self.desk.open_paths)(_dropped_paths(event))
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the sender delete the file
        event.accept()

    def _lay_out(self) -> None:
        self.open_button = menu_button("Open", self.start.ways_in, icon="mActionFileOpen.svg")
        self.open_button.menu().aboutToShow.connect(partial(self.start.list_recent, self.open_button.menu()))
        ordinance = button(
            "Ordinance", partial(self._show_clause, ""), "Read Chapter 14", "mActionHelpContents.svg"
        )
        office = button(
            "Office", partial(self._show_options, ""), "The office's settings", "mActionOptions.svg"
        )
        self.list_buttons = {
            page: button(text, partial(self._toggle_list, page), tooltip)
            for page, text, tooltip in (
                (self.cases, "Cases", "The office's cases, and what is due"),
                (self.inbox, "Inbox", "The inbox that was last reviewed"),
            )
        }
        for list_button in self.list_buttons.values():
            list_button.setCheckable(True)
        self._help_buttons = (ordinance, office)
        self.title, self.unreviewed_label, self.status_label = Label(bold=True), Label(), Label()
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding: 4px 6px; min-width: 0; }")
        self.tabs.addTab(self.plan, "Plan")
        self.tabs.addTab(self.findings, "Findings")
        self.tabs.addTab(self.checklist, "Checklist")
        self.tabs.addTab(self.case, "Case")
        self.tabs.addTab(self.figures, "Figures")
        self.tabs.addTab(self.rounds, "Rounds")
        self.review_button = button(
            "Review", self._review, "Review the plan (Ctrl+Enter)", "mActionStart.svg", bold=True
        )
        self._review_page = holder(
            column(self.tabs, self.unreviewed_label, row(self.review_button, self.outputs))
        )
        self._pages = QStackedWidget()
        for page in (self.start, self._review_page, self.cases, self.inbox):
            self._pages.addWidget(page)
        self.progress_bar, self.cancel = QProgressBar(), button("Cancel", self.desk.cancel)
        self.progress_bar.setTextVisible(False)
        self.progress_bar.setFixedWidth(90)
        for label in (self.title, self.status_label):
            label.setWordWrap(False)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Progress takes the title's place, so that nothing jumps from under the pointer.
        self._heading = QStackedWidget()
        self._heading.addWidget(self.title)
        self._heading.addWidget(
            holder(row(self.progress_bar, self.status_label, self.cancel, stretch=self.status_label))
        )
        top = row(self.open_button, *self.list_buttons.values(), None, ordinance, office)
        layout = column(top, self._heading, self.banner, self._pages, margin=4)
        layout.setStretchFactor(self._pages, 1)
        self.setWidget(holder(layout))
        self.setFocusProxy(self.open_button)

    def _refresh(self) -> None:
        session, draft = self.desk, self.desk.draft
        page = self._switch_page()
        self.title.setText("")
        if draft and page is self._review_page:
            project = draft.facts.value("project_name")
            names = dict.fromkeys(
                " ".join(name.split())[:_MAX_TITLE_CHARS] for name in (project or "", draft.name)
            )
            self.title.setText(" \u00b7 ".join(filter(None, names)))
        for index in range(1, self.tabs.count()):
            self.tabs.setTabEnabled(index, session.saved is not None)
        is_behind = session.has_unreviewed_changes and not session.jobs.has(REVIEW)
        self.unreviewed_label.say(
            "Changed since the review. Press Review to take it in." if is_behind else ""
        )

    def _switch_page(self) -> QWidget:
        """Bring the right page to the front, and return it.

        With a register and nothing open, that is the cases.
        """
        is_available: dict[QWidget, bool] = {
            self.cases: self.cases.register is not None,
            self.inbox: self.inbox.batch is not None,
        }
        home = (
            self._review_page if self.desk.draft else self.cases if is_available[self.cases] else self.start
        )
        page = self._list_page if self._list_page and is_available[self._list_page] else home
        self._pages.setCurrentWidget(page)
        styles = Qt.ToolButtonStyle
        for tool_button in self._help_buttons:  # or five buttons would widen the dock
            tool_button.setToolButtonStyle(
                styles.ToolButtonIconOnly if all(is_available.values()) else styles.ToolButtonTextBesideIcon
            )
        for list_page, tool_button in self.list_buttons.items():
            tool_button.setVisible(is_available[list_page])
            tool_button.setChecked(page is list_page)
        return page

    def _toggle_list(self, page: QWidget) -> None:
        self._show_list(None if self._list_page is page else page)

    def _show_list(self, page: QWidget | None) -> None:
        self._list_page = page
        self._refresh()
        if page is self.cases:
            self.cases.look()

    def _show_progress(self) -> None:
        jobs, job = self.desk.jobs, self.desk.jobs.current
        self._heading.setCurrentIndex(int(job is not None))
        self._pages.setEnabled(not jobs.has(OPEN))
        self.review_button.setEnabled(not jobs.has(REVIEW))
        self.outputs.setEnabled(self.desk.saved is not None and not jobs.has(REVIEW))
        if job:
            self.progress_bar.setRange(0, 100 if job.share else 0)
            self.progress_bar.setValue(round(100 * job.share))
            self.status_label.setText(f"{job.words}\u2026")

    def _on_opened(self) -> None:
        self._list_page = None
        self._refresh()
        self._show_progress()
        if self.desk.saved and self.desk.saved.has_events:
            self.tabs.setCurrentWidget(self.case)
        elif self.desk.saved:
            self._show_findings()
        else:
            self.tabs.setCurrentWidget(self.plan)
            self.review_button.setFocus()

    def _show_findings(self) -> None:
        self.tabs.setCurrentWidget(self.findings)
        self.findings.tree.setFocus()

    def _on_tab_changed(self) -> None:
        self.desk.map.tick("changes", self.tabs.currentWidget() is self.rounds)
        if self.tabs.currentWidget() is not self.findings:
            self.desk.map.drop_outline()

    def _review(self) -> None:
        if key := self.plan.facts.unreadable():
            self.desk.refuse(f"{FACT_SPECS[key].label} cannot be read. Correct it, or clear it.")
            self.follow("fact", key)
        else:
            self.desk.review()


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
