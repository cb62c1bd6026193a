"""Shows the pages of core/dock, and passes their links on."""

from qgis.PyQt.QtCore import QEvent, Qt, pyqtSignal
from qgis.PyQt.QtGui import QPalette
from qgis.PyQt.QtWidgets import QLabel, QTextBrowser, QWidget

from ...core.dock.pages import DARK, LIGHT, ThemeColors, render


def theme_colors(widget: QWidget) -> ThemeColors:
    """The colors that suit the widget's light or dark theme."""
    widget.ensurePolished()
    text_color = widget.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
    return DARK if text_color.lightness() > 128 else LIGHT


class HtmlLabel(QLabel):
    """A page that is as tall as its text, and takes no room when it has none."""

    link_clicked = pyqtSignal(str, str)

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setMinimumWidth(1)  # or a long word would widen the dock
        self.linkActivated.connect(lambda link: self.link_clicked.emit(*link.split(":", 1)))

    def show_html(self, html: str) -> None:
        self.setVisible(bool(html.strip()))
        if html.strip():
            self.setText(f"<style>{render('page.css', colors=theme_colors(self))}</style>{html}")


class HtmlView(QTextBrowser):
    link_clicked = pyqtSignal(str, str)  # a link's scheme and key

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name, openLinks=False, acceptDrops=False)
        self._html = ""
        self.document().setDocumentMargin(6)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or links would shift
        self.anchorClicked.connect(lambda url: self.link_clicked.emit(*url.toString().partition(":")[::2]))

    def show_html(self, html: str, keep_scroll: bool = False) -> None:
        scroll, self._html = self.verticalScrollBar().value(), html
        self.document().setDefaultStyleSheet(render("page.css", colors=theme_colors(self)))
        self.setHtml(html)
        self.verticalScrollBar().setValue(scroll if keep_scroll else 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._html:
            self.show_html(self._html, keep_scroll=True)
