"""The Figures tab: measures, terrain and the runoff check."""

from qgis.PyQt.QtCore import QByteArray, Qt, QUrl
from qgis.PyQt.QtGui import QImage, QPainter, QPixmap, QResizeEvent, QTextDocument
from qgis.PyQt.QtSvg import QSvgRenderer
from qgis.PyQt.QtWidgets import QDialog, QLabel

from ...core.dock.pages import figures_page
from ...core.model.ponds import PLOTTED_YEARS
from ...core.outputs.report.plots import hydrograph_svg, soil_loss_svg
from ..session import ReviewSession
from ..widgets.controls import single_shot_timer
from ..widgets.html_view import HtmlView
from ..widgets.layouts import column

_ENLARGED_PX = 860
_RESIZE_DELAY_MS = 100


class FiguresTab(HtmlView):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__("Figures")
        self._session, self.storm_years = session, PLOTTED_YEARS
        self._resize_timer = single_shot_timer(self, _RESIZE_DELAY_MS, self._refresh)
        self.link_clicked.connect(self._on_link)
        session.redraw_when_loaded(self, self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._resize_timer.start()

    def _plots(self) -> dict[str, str]:
        """The SVG of each plot that the review has, by its name."""
        review = self._session.saved.review if self._session.saved else None
        runoff, loss = (review.runoff, review.soil_loss) if review else (None, None)
        plots = {
            "hydrograph": hydrograph_svg(runoff, self.storm_years) if runoff else "",
            "soil_loss": soil_loss_svg(loss) if loss and not loss.fault else "",
        }
        return {name: svg for name, svg in plots.items() if svg}

    def _render(self, svg: str, width_px: int) -> QImage:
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
        for name, svg in (plots := self._plots()).items():
            plot = self._render(svg, max(self.viewport().width() - 16, 100))
            self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"plot:{name}"), plot)
        saved = self._session.saved
        html = figures_page(saved.review, self.storm_years, "hydrograph" in plots) if saved else ""
        self.show_html(html, keep_scroll=True)

    def _on_link(self, scheme: str, key: str) -> None:
        if scheme == "storm":
            self.storm_years = int(key)
            self._refresh()
        elif scheme == "plot" and (svg := self._plots().get(name := "hydrograph" if key.isdigit() else key)):
            dialog = QDialog(self, windowTitle=name.replace("_", " ").capitalize())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            picture = QLabel(pixmap=QPixmap.fromImage(self._render(svg, _ENLARGED_PX)))
            dialog.setLayout(column(picture))
            dialog.show()
