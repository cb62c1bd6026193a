"""The Figures tab: measures, terrain and the runoff check."""

from qgis.PyQt.QtCore import QByteArray, Qt, QUrl
from qgis.PyQt.QtGui import QImage, QPainter, QPixmap, QResizeEvent, QTextDocument
from qgis.PyQt.QtSvg import QSvgRenderer
from qgis.PyQt.QtWidgets import QDialog, QLabel

from ...core.dock.pages import figures_page
from ...core.outputs.report.plots import hydrograph_svg
from ...core.outputs.report.report import PLOTTED_STORM_YEARS
from ..session import ReviewSession
from ..widgets.controls import single_shot_timer
from ..widgets.html_view import HtmlView
from ..widgets.layouts import column

_ENLARGED_PX = 860
_PLOT_URL = "plot:hydrograph"
_RESIZE_DELAY_MS = 100


class FiguresTab(HtmlView):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__("Figures")
        self._session, self.storm_years = session, PLOTTED_STORM_YEARS
        self._resize_timer = single_shot_timer(self, _RESIZE_DELAY_MS, self._refresh)
        self.link_clicked.connect(self._on_link)
        session.redraw_when_loaded(self, self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._resize_timer.start()

    def _render_hydrograph(self, width_px: int) -> QImage | None:
        runoff = self._session.saved.review.runoff if self._session.saved else None
        svg = hydrograph_svg(runoff, self.storm_years) if runoff else ""
        if not svg:
            return None
        renderer, ratio = QSvgRenderer(QByteArray(svg.encode())), self.devicePixelRatioF()
        size = renderer.defaultSize() * (width_px * ratio / renderer.defaultSize().width())
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        painter = QPainter(image)
        renderer.render(painter)
        painter.end()
        image.setDevicePixelRatio(ratio)
        return image

    def _refresh(self) -> None:
        plot = self._render_hydrograph(max(self.viewport().width() - 16, 100))
        if plot is not None:
            self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(_PLOT_URL), plot)
        saved = self._session.saved
        html = figures_page(saved.review, self.storm_years, plot is not None) if saved else ""
        self.show_html(html, keep_scroll=True)

    def _on_link(self, scheme: str, key: str) -> None:
        if scheme == "storm":
            self.storm_years = int(key)
            self._refresh()
        elif scheme == "plot" and (plot := self._render_hydrograph(_ENLARGED_PX)) is not None:
            dialog = QDialog(self, windowTitle="Hydrograph")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            picture = QLabel(pixmap=QPixmap.fromImage(plot))
            dialog.setLayout(column(picture))
            dialog.show()
