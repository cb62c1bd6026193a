"""The Figures tab: measures, terrain and the runoff check."""

from qgis.PyQt.QtCore import QByteArray, Qt, QUrl
from qgis.PyQt.QtGui import QImage, QPainter, QPixmap, QResizeEvent, QTextDocument
from qgis.PyQt.QtSvg import QSvgRenderer
from qgis.PyQt.QtWidgets import QDialog, QLabel

from ..core.dock.pages import figures_page
from ..core.outputs.reports.hydrograph_plot import hydrograph_svg
from ..core.outputs.reports.report import PLOTTED_STORM_YEARS
from .desk import Desk
from .page import Page
from .widgets import column, single_shot_timer

_ENLARGED_PX = 860
_RESIZE_DELAY_MS = 100


class FiguresTab(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Figures")
        self._desk, self.years = desk, PLOTTED_STORM_YEARS
        self._resized = single_shot_timer(self, _RESIZE_DELAY_MS, self._show)
        self.followed.connect(self._follow_own)
        desk.redraw_when_loaded(self, self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._resized.start()

    def _plot(self, width_px: int) -> QImage | None:
        runoff = self._desk.saved.review.runoff if self._desk.saved else None
        svg = hydrograph_svg(runoff, self.years) if runoff else ""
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

    def _show(self) -> None:
        plot = self._plot(max(self.viewport().width() - 16, 100))
        if plot is not None:
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl("plot:hydrograph"), plot
            )
        saved = self._desk.saved
        self.show_page(
            figures_page(saved.review, self.years, plot is not None) if saved else "", keep_place=True
        )

    def _follow_own(self, scheme: str, key: str) -> None:
        if scheme == "storm":
            self.years = int(key)
            self._show()
        elif scheme == "plot" and (plot := self._plot(_ENLARGED_PX)) is not None:
            dialog, picture = QDialog(self), QLabel()
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Hydrograph")
            picture.setPixmap(QPixmap.fromImage(plot))
            dialog.setLayout(column(picture))
            dialog.show()
