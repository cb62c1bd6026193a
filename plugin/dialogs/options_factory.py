"""The office's page in QGIS's options."""

from collections.abc import Callable

from qgis.gui import QgisInterface, QgsOptionsPageWidget, QgsOptionsWidgetFactory
from qgis.PyQt.QtWidgets import QWidget

from ...processing.base import plugin_icon

PAGE_NAME = "planreviewOptions"


class OptionsFactory(QgsOptionsWidgetFactory):
    def __init__(self, on_saved: Callable[[], None]) -> None:
        super().__init__("Stormwater Plan Review", plugin_icon(), PAGE_NAME)
        self._on_saved = on_saved
        self._focus_key = ""

    def show(self, iface: QgisInterface, key: str) -> None:
        """Open QGIS's options at the office's page, with the focus on the setting `key`."""
        self._focus_key = key
        iface.showOptionsDialog(iface.mainWindow(), PAGE_NAME)

    def createWidget(self, parent: QWidget | None = None) -> QgsOptionsPageWidget:
        from .options_page import OptionsPage

        page, self._focus_key = OptionsPage(parent, self._focus_key), ""
        page.setObjectName(PAGE_NAME)
        page.saved.connect(self._on_saved)
        return page
