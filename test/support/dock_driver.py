"""Works the dock as a user does, in the desktop or in a window that stands in for its frame."""

import time

from qgis.core import QgsProject
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas, QgsMessageBar
from qgis.PyQt.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, Qt, QUrl, pyqtSignal, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QApplication, QDialog, QMainWindow


class Frame(QObject):
    """As much of QGIS's `iface` as the dock uses, around a real canvas. Only the desktop has the real one."""

    layoutDesignerOpened = pyqtSignal(object)  # noqa: N815

    def __init__(self):
        super().__init__()
        self.window, self.canvas, self.bar = QMainWindow(), QgsMapCanvas(), QgsMessageBar()
        self.window.setCentralWidget(self.canvas)
        self.window.resize(1100, 700)
        self.canvas.setRenderFlag(False)
        self._bridge = QgsLayerTreeMapCanvasBridge(
            QgsProject.instance().layerTreeRoot(), self.canvas, self.canvas
        )
        QgsProject.instance().crsChanged.connect(self._follow_project)
        self.mainWindow, self.mapCanvas = lambda: self.window, lambda: self.canvas
        self.messageBar, self.setActiveLayer = lambda: self.bar, self.canvas.setCurrentLayer
        self.actionAddFeature = lambda: QAction(self)

    def _follow_project(self):
        self.canvas.setDestinationCrs(QgsProject.instance().crs())


class Opener(QObject):
    """Takes the place of the browser and the word processor."""

    def __init__(self):
        super().__init__()
        self.files = []
        QDesktopServices.setUrlHandler("file", self, "note")

    @pyqtSlot(QUrl)
    def note(self, url):
        self.files.append(url.toLocalFile())

    def close(self):
        QDesktopServices.unsetUrlHandler("file")


def wait_until(is_done, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "timed out"
        QTest.qWait(20)


def delete_pending():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def type_into(line, text):
    line.selectAll()
    QTest.keyClick(line, Qt.Key.Key_Delete)
    QTest.keyClicks(line, text)
    QTest.keyClick(line, Qt.Key.Key_Return)


def pick(combo, text):
    index = combo.findText(text)
    assert index >= 0, f"{text} is not offered"
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def open_dialog(parent):
    return next(dialog for dialog in parent.findChildren(QDialog) if dialog.isVisible())


class Reviewer:
    def __init__(self, dock):
        self.dock, self.session = dock, dock.session

    @property
    def review(self):
        return self.session.saved.review

    def wait(self):
        queues = (self.session.jobs, self.dock.case_tab.jobs, self.dock.cases_page.jobs)
        wait_until(lambda: all(jobs.current is None for jobs in queues))
        wait_until(lambda: not self.session.idle_queue.has_steps)
        QTest.qWait(60)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.dock, QDragEnterEvent(QPoint(20, 80), *how))
        QApplication.sendEvent(self.dock, QDropEvent(QPointF(20, 80), *how))
        self.wait()

    def press(self, button):
        assert button.isEnabled()
        button.click()
        self.wait()

    def run(self, *paths):
        if paths:
            self.drop(*paths)
        self.press(self.dock.review_button)

    def choose(self, button, text):
        next(action for action in button.menu().actions() if action.text().startswith(text)).trigger()
        self.wait()

    def state_of(self, key):
        return self.dock.findings_tab.tree.items_by_key[key].text(1)

    def read(self, key):
        self.dock.findings_tab.tree.select(key)
        return self.dock.findings_tab.page.toPlainText()

    def follow(self, page, words):
        """Click the link with those words."""
        link = page.document().find(words).charFormat().anchorHref()
        assert link, f"no link reads {words}"
        page.anchorClicked.emit(QUrl(link))

    def decide(self, rule, action, reason, status=None):
        self.read(rule)
        tab = self.dock.findings_tab
        if action == "confirm":  # its button asks nothing, so a reason is given by opening the row
            tab.tree.itemActivated.emit(tab.tree.currentItem(), 0)
        else:
            tab.action_buttons[action].click()
        dialog = open_dialog(self.dock)
        assert dialog.ok_button.isEnabled() == (action == "confirm" and bool(dialog.editors["name"].text()))
        if status:
            pick(dialog.editors["status"], status)
        QTest.keyClicks(dialog.editors["reason"], reason)
        dialog.editors["name"].setText("Plan reviewer")
        self.press(dialog.ok_button)

    def record(self, step, when, reason="", **typed):
        """By the Case tab's menu or, with no step, its main button."""
        self.dock.case_tab.ask_for_event(step) if step else self.dock.case_tab.next_action_button.click()
        dialog = open_dialog(self.dock)
        dialog.editors["when"].setText(when)
        dialog.editors["reason"].setPlainText(reason)
        for key, text in typed.items():
            dialog.editors[key].setText(text)
        self.press(dialog.ok_button)
