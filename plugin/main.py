"""What QGIS loads. The core is imported late, so that this works where Python or a package falls short."""

from __future__ import annotations

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from qgis import utils
from qgis.core import Qgis, QgsApplication
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QMenu

from ..processing.provider import Provider
from ..processing.requirements import unmet_requirement
from .preferences import get_preference, set_preference

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .dialogs.options_factory import OptionsFactory
    from .dialogs.ordinance_viewer import OrdinanceViewer
    from .dock import ReviewDock

NAME = "Stormwater Plan Review"
MENU = "&Stormwater Plan Review"
_PACKAGE = __name__.partition(".")[0]
_DOCK_IS_OPEN = "dock_is_open"
_POLL_MS, _STATUS_MESSAGE_MS = 50, 2000


def _import_dock() -> None:
    from ..core.dock.pages import precompile_templates
    from . import dock  # noqa: F401
    from .dialogs import ordinance_viewer  # noqa: F401

    precompile_templates()


def _forget_modules() -> None:
    """QGIS forgets only the modules that an import statement named, so an upgrade would meet old ones."""
    for name in list(sys.modules):
        if name.partition(".")[0] == _PACKAGE:
            del sys.modules[name]


class Plugin:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface  # None under qgis_process
        self.dock: ReviewDock | None = None
        self.viewer: OrdinanceViewer | None = None
        self.actions: list[QAction] = []
        self._provider: Provider | None = None
        self._options: OptionsFactory | None = None
        self._cleanups: list[Callable[[], object]] = []
        self._importing: Future[None] | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        if self.iface is None or self._provider is None:
            return
        icon = self._provider.icon()
        review = self._add_action("&Review a plan", self.show_dock, icon)
        self.iface.addToolBarIcon(review)
        self._cleanups.append(lambda: self.iface.removeToolBarIcon(review))
        self._add_dock_action("Review an &inbox…", lambda dock: dock.inbox_page.ask_for_inbox())
        self._add_dock_action("List the &cases", lambda dock: dock.show_cases())
        self._add_action("Read the &ordinance", self.show_clause)
        self._add_dock_action("Open the &example", lambda dock: dock.session.open_example(as_sheets=True))
        if self._check_requirements():
            self._add_options_and_locator()
            if get_preference(_DOCK_IS_OPEN):
                self._reopen_dock()

    def unload(self) -> None:
        if self.dock:
            set_preference(_DOCK_IS_OPEN, "" if self.dock.isHidden() else "yes")
            self.dock.shut_down()
            self.iface.removeDockWidget(self.dock)
            self.dock.deleteLater()
        if self.viewer:
            self.viewer.shut_down()
            self.viewer.deleteLater()
        while self._cleanups:
            self._cleanups.pop()()
        for action in self.actions:
            self.iface.removePluginMenu(MENU, action)
            action.deleteLater()
        if self._provider is not None and not sip.isdeleted(self._provider):
            QgsApplication.processingRegistry().removeProvider(self._provider)
        self.dock = self.viewer = self._options = self._provider = None
        self.actions = []
        if utils.plugins.get(_PACKAGE) is self:
            _forget_modules()

    def show_dock(self) -> ReviewDock | None:
        """Show the dock and return it, unless this QGIS falls short."""
        if not self._check_requirements():
            return None
        if self.dock is None:
            from .dock import WIDTH_PX, ReviewDock

            self.dock = ReviewDock(self.iface, self.show_clause, self.show_options)
            if not (window := self.iface.mainWindow()).restoreDockWidget(self.dock):  # to where it was left
                self.iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock, [], True)
                window.resizeDocks([self.dock], [WIDTH_PX], Qt.Orientation.Horizontal)
            elif panels := window.findChild(QMenu, "mPanelMenu"):
                panels.addAction(self.dock.toggleViewAction())
        set_preference(_DOCK_IS_OPEN, "yes")
        self.dock.show()
        self.dock.lower()  # or Qt takes the newest dock for raised, and leaves its tab behind
        QTimer.singleShot(0, self.dock.raise_)  # once a restored dock has its tab
        self.dock.setFocus()
        return self.dock

    def show_options(self, key: str = "") -> None:
        """Open QGIS's options at the office's page, and at one setting if it is named."""
        if self._options:
            self._options.show(self.iface, key)

    def show_clause(self, anchor: str = "") -> None:
        """Open the ordinance viewer, at a clause if one is named. Result layers' actions call this."""
        if not self._check_requirements():
            return
        if self.viewer is None:
            from .dialogs.ordinance_viewer import OrdinanceViewer

            self.viewer = OrdinanceViewer(self.iface.mainWindow())
        self.viewer.show_at(anchor)

    def _reopen_dock(self) -> None:
        """Bring the dock back once QGIS is up, so that its start takes no longer."""
        if self.iface.mainWindow().isVisible():
            QTimer.singleShot(0, self.actions[0].trigger)
        else:
            self.iface.initializationCompleted.connect(self.actions[0].trigger)

    def _add_options_and_locator(self) -> None:
        from .dialogs.options_factory import OptionsFactory
        from .locator import ClauseLocatorFilter

        options, clauses = OptionsFactory(self._on_office_saved), ClauseLocatorFilter(self.show_clause)
        self.iface.registerOptionsWidgetFactory(options)
        self._cleanups.append(lambda: self.iface.unregisterOptionsWidgetFactory(options))
        self.iface.registerLocatorFilter(clauses)
        self._cleanups.append(lambda: self.iface.deregisterLocatorFilter(clauses))
        self._options = options
        self._add_action("Office &settings…", self.show_options)

    def _on_office_saved(self) -> None:
        if self.dock:
            self.dock.session.on_office_saved()
            self.dock.cases_page.read_office()
            self.dock.start_page.office_notice.setVisible(False)
        if self.viewer:
            self.viewer.load_text()

    def _add_action(self, text: str, callback: Callable[[], object], icon: QIcon | None = None) -> QAction:
        action = QAction(icon or QIcon(), text, self.iface.mainWindow())
        action.triggered.connect(lambda: self._call_when_imported(callback))
        self.iface.addPluginToMenu(MENU, action)
        self.actions.append(action)
        return action

    def _add_dock_action(self, text: str, act: Callable[[ReviewDock], object]) -> None:
        self._add_action(text, lambda: (dock := self.show_dock()) and act(dock))

    def _call_when_imported(self, callback: Callable[[], object]) -> None:
        """Import the core in the background, then call back. QGIS would else freeze for a second or more."""
        if not self.actions or not (self._importing or self._check_requirements()):
            return
        if not (self._importing or self.dock):
            pool = ThreadPoolExecutor(1, thread_name_prefix="planreview")
            self._importing = pool.submit(_import_dock)
            pool.shutdown(wait=False)
            self.iface.statusBarIface().showMessage(f"Starting {NAME}…", _STATUS_MESSAGE_MS)
        if self._importing is None or self._importing.done():
            callback()  # which meets again any fault in the loading
        else:
            QTimer.singleShot(_POLL_MS, lambda: self._call_when_imported(callback))

    def _check_requirements(self) -> bool:
        """Whether this QGIS has what the core needs. If not, the message bar says what it lacks."""
        if problem := unmet_requirement():
            self.iface.messageBar().pushMessage(NAME, problem, Qgis.MessageLevel.Warning, 0)
        return not problem
