"""The reviewer's dock."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from qgis.gui import QgisInterface, QgsDockWidget
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from qgis.PyQt.QtWidgets import QProgressBar, QShortcut, QSizePolicy, QStackedWidget, QTabWidget, QWidget

from ..core.model.facts import FACT_SPECS
from ..core.model.plan import Role
from ..core.model.review import COMPARISON_HTML
from ..core.outputs.letter.letter import LetterKind
from ..core.outputs.letter.permit_documents import PermitDocumentKind
from ..processing.geometry import bounding_box
from .dialogs.documents import DocumentsWindow
from .folder_watcher import FolderWatcher
from .jobs import JobQueue
from .open_plan import OPEN_JOB, REVIEW_JOB
from .session import ReviewSession
from .tabs.case import CaseTab
from .tabs.cases_page import CasesPage
from .tabs.checklist import ChecklistTab
from .tabs.figures import FiguresTab
from .tabs.findings import FindingsTab
from .tabs.inbox_page import InboxPage
from .tabs.outputs_bar import OutputsBar
from .tabs.plan import PlanTab
from .tabs.rounds import RoundsTab
from .tabs.start_page import StartPage
from .widgets.controls import Banner, Label, button, menu_button, toggle_button
from .widgets.html_view import HtmlLabel, HtmlView
from .widgets.layouts import column, row, widget_with

WIDTH_PX = 380
_MAX_TITLE_CHARS = 80


class ReviewDock(QgsDockWidget):
    def __init__(
        self, iface: QgisInterface, show_clause: Callable[[str], None], show_options: Callable[[str], None]
    ) -> None:
        super().__init__("Plan review", iface.mainWindow())
        self.setObjectName("planreviewDock")
        self.setAcceptDrops(True)
        self._show_clause, self._show_options = show_clause, show_options
        self.banner = Banner()
        self.session = session = ReviewSession(iface.mapCanvas(), self.banner, self)
        self.folder_watcher = FolderWatcher(session)
        self.cases_page = CasesPage(session)
        self.inbox_page = InboxPage(session, lambda: self.cases_page.register)
        self._list_page: QWidget | None = None  # shown in place of what is open
        self.start_page = StartPage(session, show_options, self.inbox_page.ask_for_inbox)
        self.outputs_bar = OutputsBar(session, iface)
        self.plan_tab, self.findings_tab = PlanTab(session), FindingsTab(session)
        self.checklist_tab, self.case_tab = ChecklistTab(session), CaseTab(session)
        self.figures_tab, self.rounds_tab = FiguresTab(session), RoundsTab(session)
        self.documents = DocumentsWindow(self, session, partial(self.findings_tab.write_comment, None))
        self._lay_out()
        for part in (*self.findChildren((HtmlView, HtmlLabel)), self.case_tab, self.plan_tab.facts_form):
            if part is not self.case_tab.page:  # whose tab passes on the links that are not its own
                part.link_clicked.connect(self.follow_link)
        self.plan_tab.packet_summary.accepted.connect(partial(self._review, as_declared=True))
        self.cases_page.register_changed.connect(self._refresh)
        self.inbox_page.finished.connect(partial(self._show_list, self.inbox_page))
        session.plan_opened.connect(self._on_opened)
        session.review_finished.connect(self._show_findings)
        session.comparison_finished.connect(lambda: self.tabs.setCurrentWidget(self.rounds_tab))
        for signal in (session.draft_changed, session.review_loaded, session.jobs.idle):
            signal.connect(self._refresh)
        session.jobs.changed.connect(self._show_progress)
        self.closed.connect(session.map.clear_highlight)
        self.tabs.currentChanged.connect(self._on_tab_changed)
        shortcut = QShortcut(QKeySequence("Ctrl+Return"), self)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.activated.connect(self.review_button.click)
        self._refresh()
        self._show_progress()

    def follow_link(self, scheme: str, key: str) -> None:
        """Act on a link in one of the pages."""
        if scheme == "clause":
            self._show_clause(key)
        elif scheme == "fact":
            self.tabs.setCurrentWidget(self.plan_tab)
            self.plan_tab.focus_fact(key)
        elif scheme == "role":
            self.tabs.setCurrentWidget(self.plan_tab)
            self.plan_tab.focus_role(Role(key))
        elif scheme == "place":
            self.tabs.setCurrentWidget(self.plan_tab)
            self.plan_tab.focus_placing()
        elif scheme == "office":
            self._show_options(key)
        elif scheme == "finding":
            self._show_findings()
            self.findings_tab.tree.select(key)
        elif scheme == "letter":
            self.outputs_bar.write_letter(LetterKind(key))
        elif scheme == "paper":
            kind, _, entry = key.partition("/")
            self.outputs_bar.write_letter(PermitDocumentKind(kind), entry)
        elif scheme == "sheet":
            self.documents.show_sheet(self.session.inspection.application.packet.named_sheet(unquote(key)))
        elif scheme == "document":
            self.documents.show_document(unquote(key))
        elif scheme == "form":
            self.documents.map_form(unquote(key))
        elif scheme == "answer":
            fact, _, typed = key.partition("/")
            self.session.answer(fact, unquote(typed), reviews=self.tabs.currentWidget() is self.findings_tab)
        elif scheme == "record":
            self.outputs_bar.save_record()
        elif scheme == "open":
            self.outputs_bar.open_file(COMPARISON_HTML)
        elif scheme == "map" and (saved := self.session.saved) and saved.comparison:
            self.session.map.set_layer_visible("changes", True)
            self.session.map.zoom(bounding_box(change.shape for change in saved.comparison.changes))

    def show_cases(self) -> None:
        if self.cases_page.register or self.cases_page.jobs.current:
            self._show_list(self.cases_page)
        else:
            message = "To list the cases, the office needs a register: one folder for all of its reviews."
            self.banner.show_message(message, ("Set one up…", partial(self._show_options, "register")))

    def shut_down(self) -> None:
        """Stop all work, and take the tools off the map. The layers stay, as part of the user's project."""
        if not self.session.picker.is_shut_down:
            self.session.picker.is_shut_down = True
            self.documents.close()
            self.session.shutting_down.emit()
            for jobs in self.findChildren(JobQueue):
                jobs.shut_down()
            for timer in self.findChildren(QTimer):
                timer.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        is_next_round = self.session.saved and self.rounds_tab.isVisibleTo(self)
        (self.session.open_resubmittal if is_next_round else self.session.open_paths)(_dropped_paths(event))
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the sender delete the file
        event.accept()

    def _lay_out(self) -> None:
        self.open_button = menu_button("Open", self.start_page.open_commands, icon="mActionFileOpen.svg")
        menu = self.open_button.menu()
        menu.aboutToShow.connect(partial(self.start_page.fill_open_menu, menu))
        show_contents, show_settings = partial(self._show_clause, ""), partial(self._show_options, "")
        self._help_buttons = (
            button("Ordinance", show_contents, "Read Chapter 14", "mActionHelpContents.svg"),
            button("Office", show_settings, "The office's settings", "mActionOptions.svg"),
        )
        self.list_buttons: dict[QWidget, QWidget] = {}
        for page, text, tooltip in (
            (self.cases_page, "Cases", "The office's cases, and what is due"),
            (self.inbox_page, "Inbox", "The inbox that was last reviewed"),
        ):
            self.list_buttons[page] = toggle_button(text, partial(self._toggle_list, page), tooltip)
        self.title_label, self.unreviewed_label, self.status_label = Label(bold=True), Label(), Label()
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding: 4px 6px; min-width: 0; }")
        tabs = {"Plan": self.plan_tab, "Findings": self.findings_tab, "Checklist": self.checklist_tab}
        tabs |= {"Case": self.case_tab, "Figures": self.figures_tab, "Rounds": self.rounds_tab}
        for title, tab in tabs.items():
            self.tabs.addTab(tab, title)
        tooltip = "Review the plan (Ctrl+Enter)"
        self.review_button = button("Review", self._review, tooltip, "mActionStart.svg", bold=True)
        self._review_buttons = widget_with(row(self.review_button, self.outputs_bar))
        self._pages = QStackedWidget()
        for page in (self.start_page, self.tabs, self.cases_page, self.inbox_page):
            self._pages.addWidget(page)
        self.progress_bar, self.cancel_button = QProgressBar(), button("Cancel", self.session.cancel)
        self.progress_bar.setTextVisible(False)
        self.progress_bar.setFixedWidth(90)
        for label in (self.title_label, self.status_label):
            label.setWordWrap(False)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Progress takes the title's place, so that nothing jumps from under the pointer.
        self._heading = QStackedWidget()
        tooltip = "Read the submission's documents and sheets, and comment on them"
        self.documents_button = button("Documents", self.documents.show_sheet, tooltip)
        heading = row(self.title_label, self.documents_button, stretch=self.title_label)
        self._heading.addWidget(widget_with(heading))
        progress = row(self.progress_bar, self.status_label, self.cancel_button, stretch=self.status_label)
        self._heading.addWidget(widget_with(progress))
        top = row(self.open_button, *self.list_buttons.values(), None, *self._help_buttons)
        # Messages come between a page and the buttons at its foot, for the same reason.
        footed = (self.plan_tab, self.findings_tab, self.checklist_tab, self.cases_page, self.inbox_page)
        self._feet = {page: page.foot for page in footed}
        below = (self.unreviewed_label, self.banner, *self._feet.values(), self._review_buttons)
        layout = column(top, self._heading, self._pages, *below, margin=4, stretch=self._pages)
        self.setWidget(widget_with(layout))
        self.setFocusProxy(self.open_button)

    def _refresh(self) -> None:
        session, draft = self.session, self.session.draft
        page = self._switch_page()
        self.title_label.setText("")
        has_documents = bool(session.inspection.application.packet.documents)
        self.documents_button.setVisible(has_documents and page is self.tabs)
        if draft and page is self.tabs:
            project = draft.facts.value("project_name") or ""
            names = dict.fromkeys(" ".join(name.split())[:_MAX_TITLE_CHARS] for name in (project, draft.name))
            self.title_label.setText(" · ".join(filter(None, names)))
        for index in range(1, self.tabs.count()):
            self.tabs.setTabEnabled(index, session.saved is not None)
        is_behind = session.has_unreviewed_changes and not session.jobs.has(REVIEW_JOB)
        reminder = "You have made changes. Press Review to apply them."
        self.unreviewed_label.show_text(reminder if is_behind and page is self.tabs else "")

    def _switch_page(self) -> QWidget:
        """Bring the right page to the front, and return it: with a register and nothing open, the cases."""
        is_available: dict[QWidget, bool] = {
            self.cases_page: self.cases_page.register is not None,
            self.inbox_page: self.inbox_page.batch is not None,
        }
        page = self.cases_page if is_available[self.cases_page] else self.start_page
        if self._list_page and is_available[self._list_page]:
            page = self._list_page
        elif self.session.draft:
            page = self.tabs
        self._pages.setCurrentWidget(page)
        self._review_buttons.setVisible(page is self.tabs)
        self._show_foot()
        styles = Qt.ToolButtonStyle
        style = styles.ToolButtonIconOnly if all(is_available.values()) else styles.ToolButtonTextBesideIcon
        for tool_button in self._help_buttons:  # or five buttons would widen the dock
            tool_button.setToolButtonStyle(style)
        for list_page, tool_button in self.list_buttons.items():
            tool_button.setVisible(is_available[list_page])
            tool_button.setChecked(page is list_page)
        return page

    def _show_foot(self) -> None:
        page = self._pages.currentWidget()
        current = self.tabs.currentWidget() if page is self.tabs else page
        for page in sorted(self._feet, key=lambda page: page is current):  # two could stretch the dock
            self._feet[page].setVisible(page is current)

    def _toggle_list(self, page: QWidget) -> None:
        self._show_list(None if self._list_page is page else page)

    def _show_list(self, page: QWidget | None) -> None:
        self._list_page = page
        self._refresh()
        if page is self.cases_page:
            self.cases_page.refresh_cases()

    def _show_progress(self) -> None:
        jobs, job = self.session.jobs, self.session.jobs.current
        self._heading.setCurrentIndex(int(job is not None))
        for part in (self._pages, self._review_buttons, *self._feet.values()):
            part.setEnabled(not jobs.has(OPEN_JOB))
        self.review_button.setEnabled(not jobs.has(REVIEW_JOB))
        self.outputs_bar.setEnabled(self.session.saved is not None and not jobs.has(REVIEW_JOB))
        if job:
            self.progress_bar.setRange(0, 100 if job.fraction_done else 0)
            self.progress_bar.setValue(round(100 * job.fraction_done))
            self.status_label.setText(f"{job.status_text}…")

    def _on_opened(self) -> None:
        self._list_page = None
        self._refresh()
        self._show_progress()
        if self.session.saved and self.session.saved.has_events:
            self.tabs.setCurrentWidget(self.case_tab)
        elif self.session.saved:
            self._show_findings()
        else:
            self.tabs.setCurrentWidget(self.plan_tab)
            self.review_button.setFocus()

    def _show_findings(self) -> None:
        self.tabs.setCurrentWidget(self.findings_tab)
        self.findings_tab.tree.setFocus()

    def _on_tab_changed(self) -> None:
        self._show_foot()
        self.session.map.set_layer_visible("changes", self.tabs.currentWidget() is self.rounds_tab)
        if self.tabs.currentWidget() is not self.findings_tab:
            self.session.map.clear_highlight()

    def _review(self, as_declared: bool = False) -> None:
        if key := self.plan_tab.facts_form.first_unreadable_fact():
            self.session.show_refusal(f"{FACT_SPECS[key].label} cannot be read. Correct it, or clear it.")
            self.follow_link("fact", key)
        else:
            if as_declared:
                self.session.update_draft(as_declared=True)
            self.session.review()


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
