"""Shows the pages of core/dock, and passes their links on."""

from qgis.PyQt.QtCore import QEvent, QUrl, pyqtSignal
from qgis.PyQt.QtWidgets import QTextBrowser, QWidget

from ..core.dock.pages import ON_DARK, ON_LIGHT, Colours, style_sheet
from .widgets import is_dark


def colours_for(widget: QWidget) -> Colours:
    """The colors that suit the widget's light or dark theme."""
    return ON_DARK if is_dark(widget) else ON_LIGHT


class Page(QTextBrowser):
    followed = pyqtSignal(str, str)  # a link's scheme and key

    def __init__(self, name: str) -> None:
        super().__init__()
        self._html = ""
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(6)
        self.anchorClicked.connect(self._on_anchor_clicked)

    def show_page(self, html: str, keep_place: bool = False) -> None:
        scroll, self._html = self.verticalScrollBar().value(), html
        self.document().setDefaultStyleSheet(style_sheet(colours_for(self)))
        self.setHtml(html)
        self.verticalScrollBar().setValue(scroll if keep_place else 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._html:
            self.show_page(self._html, keep_place=True)

    def _on_anchor_clicked(self, url: QUrl) -> None:
        scheme, _, key = url.toString().partition(":")
        self.followed.emit(scheme, key)
