"""A layout's pages as one PDF with real text, or as a PNG each. Main thread only."""

from pathlib import Path

from qgis.core import Qgis, QgsLayoutExporter, QgsLayoutRenderContext, QgsPrintLayout
from qgis.PyQt.QtCore import QMarginsF, QSize, QSizeF
from qgis.PyQt.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from ...core.base.errors import InputError
from ...core.base.version import VERSION
from ...core.jobs.exhibit import PRODUCER
from ...core.outputs.exhibit.paper import MM_PER_INCH

_PDF_DPI = 300
_PNG_DPI = 200


class PagePrinter:
    """Writes pages to files one at a time, so that a packet never holds more than one review's layout."""

    def __init__(self, folder: Path, suffix: str, title: str) -> None:
        self.files: dict[str, Path] = {}  # by what follows the stem in each name
        self._folder, self._suffix, self._title = folder, suffix, title
        self._writer: QPdfWriter | None = None
        self._painter: QPainter | None = None

    def add(self, layout: QgsPrintLayout, index: int) -> None:
        context = layout.renderContext()
        context.setTextRenderFormat(Qgis.TextRenderFormat.AlwaysText)
        context.setFlag(QgsLayoutRenderContext.Flag.FlagForceVectorOutput, True)
        if self._suffix.lower() == ".pdf":
            self._add_to_pdf(layout, index)
        else:
            self._add_png(layout, index)

    def close(self) -> None:
        if self._painter is not None:
            self._painter.end()
        self._painter = self._writer = None

    def _new_file(self) -> Path:
        ending = f"_{len(self.files) + 1}{self._suffix}" if self.files else self._suffix
        self.files[ending] = self._folder / f"exhibit{ending}"
        return self.files[ending]

    def _add_to_pdf(self, layout: QgsPrintLayout, index: int) -> None:
        if self._writer is None:
            self._writer = QPdfWriter(str(self._new_file()))
            self._writer.setTitle(self._title)
            self._writer.setCreator(f"{PRODUCER} {VERSION}, with QGIS {Qgis.version()}")
            self._writer.setResolution(_PDF_DPI)
        paper = layout.pageCollection().page(index).rect()
        size, exact = QSizeF(paper.width(), paper.height()), QPageSize.SizeMatchPolicy.ExactMatch
        self._writer.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
        self._writer.setPageMargins(QMarginsF(0, 0, 0, 0))
        if self._painter is None:
            self._painter = QPainter(self._writer)
        else:
            self._writer.newPage()
        if not self._painter.isActive():
            raise InputError(f"Cannot write a PDF in {self._folder}. Check that the disk has room.")
        QgsLayoutExporter(layout).renderPage(self._painter, index)

    def _add_png(self, layout: QgsPrintLayout, index: int) -> None:
        paper = layout.pageCollection().page(index).rect()
        size = QSize(*(round(side / MM_PER_INCH * _PNG_DPI) for side in (paper.width(), paper.height())))
        image = QgsLayoutExporter(layout).renderPageToImage(index, size, _PNG_DPI)
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        image.setText("Software", PRODUCER)
        if not image.save(str(self._new_file()), "PNG"):
            raise InputError(f"Cannot write a PNG in {self._folder}. Check that the disk has room.")
