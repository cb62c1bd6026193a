"""Pages as a QGIS print layout. Main thread only."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from itertools import count

from qgis.core import (
    Qgis,
    QgsBasicNumericFormat,
    QgsFillSymbol,
    QgsLayoutFrame,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemManualTable,
    QgsLayoutItemMap,
    QgsLayoutItemPage,
    QgsLayoutItemPicture,
    QgsLayoutItemPolyline,
    QgsLayoutItemScaleBar,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLegendStyle,
    QgsLineSymbol,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
    QgsTableCell,
)
from qgis.PyQt.QtCore import QPointF, Qt
from qgis.PyQt.QtGui import QColor, QPolygonF

from ...core.outputs.exhibit import items
from ...core.outputs.exhibit.items import INK, SHADE, TABLE_LINE_MM, Align, LayoutItem, LayoutPage
from ...core.outputs.exhibit.map_margins import LEGEND_PADDING_MM
from ...core.outputs.exhibit.views import PageBox
from ..base import STYLES_FOLDER
from ..geometry import county_crs
from .layers import LayoutLayers, escape_label, text_format

QT_ALIGNMENTS = {
    Align.LEFT: Qt.AlignmentFlag.AlignLeft,
    Align.CENTER: Qt.AlignmentFlag.AlignHCenter,
    Align.RIGHT: Qt.AlignmentFlag.AlignRight,
}


def new_layout(project: QgsProject) -> QgsPrintLayout:
    layout = QgsPrintLayout(project)
    layout.setUnits(Qgis.LayoutUnit.Millimeters)
    layout.renderContext().setTextRenderFormat(Qgis.TextRenderFormat.AlwaysText)
    # The designer's export reads these two.
    layout.setCustomProperty("pdfTextFormat", int(Qgis.TextRenderFormat.AlwaysText))
    layout.setCustomProperty("forceVector", True)
    return layout


class LayoutBuilder:
    """Adds pages to a layout. An item's id is its sheet's number and its own name, as in "2: legend 1"."""

    def __init__(
        self, layout: QgsPrintLayout, family: str, layers: LayoutLayers, numbered: bool = True
    ) -> None:
        self.layout, self._family, self._layers, self._numbered = layout, family, layers, numbered
        self._z_values = count(1)

    @property
    def page_index(self) -> int:
        return int(self.layout.pageCollection().pageCount()) - 1

    def add_page(self, page: LayoutPage) -> None:
        paper = QgsLayoutItemPage(self.layout)
        paper.setPageSize(QgsLayoutSize(page.width, page.height))
        self.layout.pageCollection().addPage(paper)

    def add_items(self, page_items: Sequence[LayoutItem]) -> None:
        makers: dict[type, Callable[..., None]] = {
            items.TextItem: self._add_text,
            items.LineItem: self._add_rule,
            items.TableItem: self._add_grid,
            items.PhotoItem: self._add_photo,
            items.MapItem: self._add_map,
            items.LegendItem: self._add_legend,
            items.ScaleBarItem: self._add_scale_bar,
            items.NorthArrowItem: self._add_north_arrow,
        }
        for item in page_items:
            makers[type(item)](item)

    def item_id(self, name: str) -> str:
        return f"{self.page_index + 1}: {name}" if self._numbered else name

    def add_on_top(self, layout_item: QgsLayoutItem, name: str) -> None:
        """Add an item to the layout above those before it, so that a template's backdrop hides nothing."""
        layout_item.setId(self.item_id(name))
        layout_item.setZValue(next(self._z_values))
        if layout_item.scene() is None:
            self.layout.addLayoutItem(layout_item)

    def place(self, layout_item: QgsLayoutItem, name: str, box: PageBox) -> None:
        """Add an item, and fit it to a box on the last page."""
        self.add_on_top(layout_item, name)
        layout_item.setBackgroundEnabled(False)
        layout_item.attemptResize(QgsLayoutSize(box.width, box.height))
        layout_item.attemptMove(QgsLayoutPoint(box.x, box.y), page=self.page_index)

    def _add_text(self, text: items.TextItem) -> None:
        label = QgsLayoutItemLabel(self.layout)
        label.setText(escape_label("\n".join(text.lines)))
        label.setTextFormat(text_format(self._family, text.pt, bold=text.bold, color=text.color))
        label.setHAlign(QT_ALIGNMENTS[text.align])
        label.setVAlign(Qt.AlignmentFlag.AlignTop)
        label.setMargin(text.padding)
        self.place(label, text.name, text.box)
        if text.padding:
            label.setBackgroundEnabled(True)
            label.setBackgroundColor(QColor(SHADE))

    def _add_photo(self, photo: items.PhotoItem) -> None:
        picture = QgsLayoutItemPicture(self.layout)
        kind = Qgis.PictureFormat.SVG if photo.image.startswith(b"<svg") else Qgis.PictureFormat.Raster
        picture.setPicturePath(f"base64:{b64encode(photo.image).decode()}", kind)
        self.place(picture, photo.name, photo.box)

    def _add_rule(self, rule: items.LineItem) -> None:
        box, top = rule.box, self.layout.pageCollection().page(self.page_index).pos().y()
        ends = QPolygonF([QPointF(box.x, top + box.y), QPointF(box.right, top + box.bottom)])
        line = QgsLayoutItemPolyline(ends, self.layout)
        line.setSymbol(QgsLineSymbol.createSimple({"color": INK, "width": str(rule.width)}))
        self.add_on_top(line, rule.name)

    def _add_grid(self, grid: items.TableItem) -> None:
        forms = {bold: text_format(self._family, grid.pt, bold=bold) for bold in (False, True)}
        contents = []
        for row in grid.rows:
            cells = [QgsTableCell(words) for words in row.cells]
            for cell, bold, align in zip(cells, row.bold, grid.aligns, strict=False):
                cell.setTextFormat(forms[bold])
                cell.setHorizontalAlignment(QT_ALIGNMENTS[align])
                cell.setVerticalAlignment(Qt.AlignmentFlag.AlignTop)
                if row.shaded:
                    cell.setBackgroundColor(QColor(SHADE))
            if len(cells) < len(grid.widths):
                cells[0].setSpan(1, len(grid.widths))
                cells += [QgsTableCell("") for _ in grid.widths[1:]]
            contents.append(cells)
        table = QgsLayoutItemManualTable.create(self.layout)
        self.layout.addMultiFrame(table)
        table.setContentTextFormat(forms[False])
        table.setCellMargin(grid.padding)
        table.setVerticalGrid(False)
        table.setGridStrokeWidth(TABLE_LINE_MM)
        table.setGridColor(QColor("#8d949e"))
        table.setBackgroundColor(QColor(0, 0, 0, 0))
        table.setTableContents(contents)
        table.setColumnWidths(list(grid.widths))
        table.setRowHeights([row.height for row in grid.rows])
        frame = QgsLayoutFrame(self.layout, table)
        frame.attemptResize(QgsLayoutSize(grid.box.width, grid.box.height))
        table.addFrame(frame)
        self.place(frame, grid.name, grid.box)

    def _add_map(self, item: items.MapItem) -> None:
        layout_item = QgsLayoutItemMap(self.layout)
        layout_item.setCrs(county_crs())
        self.place(layout_item, item.name, item.box)
        layout_item.setLayers(self._layers.for_map(item, layout_item.id()))
        layout_item.setKeepLayerSet(True)
        layout_item.zoomToExtent(QgsRectangle(*item.view.ground.bounds))
        layout_item.setDrawAnnotations(False)
        layout_item.setFrameEnabled(True)
        layout_item.setFrameStrokeColor(QColor(INK))
        layout_item.setFrameStrokeWidth(QgsLayoutMeasurement(0.12 if item.name == "locator" else 0.25))

    def _add_legend(self, legend: items.LegendItem) -> None:
        layout_item = QgsLayoutItemLegend(self.layout)
        layout_item.setAutoUpdateModel(False)
        root = layout_item.model().rootGroup()
        root.clear()
        for entry in legend.entries:
            root.addLayer(self._layers.vector_layer(entry))
        layout_item.setTitle("")
        layout_item.setBoxSpace(LEGEND_PADDING_MM)
        layout_item.setSymbolWidth(legend.swatch[0])
        layout_item.setSymbolHeight(legend.swatch[1])
        layout_item.setResizeToContents(False)
        for part in (QgsLegendStyle.Style.Title, QgsLegendStyle.Style.Subgroup, QgsLegendStyle.Style.Symbol):
            layout_item.setStyleMargin(part, 0)
        words = QgsLegendStyle()
        words.setTextFormat(text_format(self._family, legend.pt))
        words.setMargin(QgsLegendStyle.Side.Left, 1.8)
        layout_item.setStyle(QgsLegendStyle.Style.SymbolLabel, words)
        layout_item.setStyleMargin(QgsLegendStyle.Style.Symbol, QgsLegendStyle.Side.Top, legend.gap)
        self.place(layout_item, legend.name, legend.box)

    def _add_scale_bar(self, bar: items.ScaleBarItem) -> None:
        layout_item = QgsLayoutItemScaleBar(self.layout)
        layout_item.setStyle("Single Box")
        layout_item.setLinkedMap(self.layout.itemById(self.item_id(bar.map_name)))
        layout_item.setUnits(Qgis.DistanceUnit.Unknown)  # the grid's own feet, on any project's ellipsoid
        layout_item.setUnitLabel("ft")
        layout_item.setUnitsPerSegment(bar.segment_ft)
        layout_item.setNumberOfSegmentsLeft(0)
        layout_item.setNumberOfSegments(bar.segments)
        figures = QgsBasicNumericFormat()
        figures.setThousandsSeparator(",")
        figures.setDecimalSeparator(".")
        layout_item.setNumericFormat(figures)
        layout_item.setHeight(bar.bar_height)
        layout_item.setLabelBarSpace(0.5 + 0.06 * bar.pt)
        layout_item.setBoxContentSpace(0)
        layout_item.setTextFormat(text_format(self._family, bar.pt))
        layout_item.setFillSymbol(QgsFillSymbol.createSimple({"color": INK, "outline_style": "no"}))
        layout_item.setLineSymbol(QgsLineSymbol.createSimple({"color": INK, "width": "0.2"}))
        self.place(layout_item, bar.name, bar.box)

    def _add_north_arrow(self, arrow: items.NorthArrowItem) -> None:
        layout_item = QgsLayoutItemPicture(self.layout)
        embedded = b64encode((STYLES_FOLDER / "north.svg").read_bytes()).decode()
        layout_item.setPicturePath(f"base64:{embedded}", Qgis.PictureFormat.SVG)
        layout_item.setPictureAnchor(QgsLayoutItem.ReferencePoint.Middle)
        layout_item.setLinkedMap(self.layout.itemById(self.item_id(arrow.map_name)))
        layout_item.setNorthOffset(arrow.degrees)
        self.place(layout_item, arrow.name, arrow.box)
