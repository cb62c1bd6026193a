"""Pages as a QGIS print layout. Main thread only."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import count
from typing import Any

from qgis.core import (
    Qgis,
    QgsBasicNumericFormat,
    QgsCoordinateReferenceSystem,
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

from ...core.gis.grid import COUNTY_CRS
from ...core.outputs.exhibit.items import (
    INK,
    SHADE,
    Align,
    Grid,
    Item,
    Legend,
    Map,
    NorthArrow,
    Page,
    Rule,
    ScaleBar,
    Text,
)
from ...core.outputs.exhibit.legends import LEGEND_PADDING_MM
from ...core.outputs.exhibit.scales import Box
from ..base import STYLES
from .fonts import literal, text_format
from .layers import Layers

ALIGNS = {
    Align.LEFT: Qt.AlignmentFlag.AlignLeft,
    Align.CENTRE: Qt.AlignmentFlag.AlignHCenter,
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


class Builder:
    """Adds pages to a layout. An item's id is its sheet's number and its own name, as in "2: legend 1"."""

    def __init__(self, layout: QgsPrintLayout, family: str, layers: Layers, numbered: bool = True) -> None:
        self.layout, self._family, self._layers, self._numbered = layout, family, layers, numbered
        self._heights = count(1)

    @property
    def page_index(self) -> int:
        return int(self.layout.pageCollection().pageCount()) - 1

    def add_page(self, page: Page) -> None:
        paper = QgsLayoutItemPage(self.layout)
        paper.setPageSize(QgsLayoutSize(page.width, page.height))
        self.layout.pageCollection().addPage(paper)

    def add_items(self, items: Sequence[Item]) -> None:
        makers: dict[type, Any] = {
            Text: self._text,
            Rule: self._rule,
            Grid: self._grid,
            Map: self._map,
            Legend: self._legend,
            ScaleBar: self._scale_bar,
            NorthArrow: self._north_arrow,
        }
        for item in items:
            makers[type(item)](item)

    def id_of(self, name: str) -> str:
        return f"{self.page_index + 1}: {name}" if self._numbered else name

    def adopt(self, made: QgsLayoutItem, name: str) -> None:
        """Each item lies above those before it, so a template's backdrop hides nothing."""
        made.setId(self.id_of(name))
        made.setZValue(next(self._heights))
        if made.scene() is None:
            self.layout.addLayoutItem(made)

    def place(self, made: QgsLayoutItem, name: str, box: Box) -> None:
        self.adopt(made, name)
        made.setBackgroundEnabled(False)
        made.attemptResize(QgsLayoutSize(box.width, box.height))
        made.attemptMove(QgsLayoutPoint(box.x, box.y), page=self.page_index)

    def _text(self, text: Text) -> None:
        label = QgsLayoutItemLabel(self.layout)
        label.setText(literal("\n".join(text.lines)))
        label.setTextFormat(text_format(self._family, text.pt, bold=text.bold, colour=text.colour))
        label.setHAlign(ALIGNS[text.align])
        label.setVAlign(Qt.AlignmentFlag.AlignTop)
        label.setMargin(text.padding)
        self.place(label, text.name, text.box)
        if text.padding:
            label.setBackgroundEnabled(True)
            label.setBackgroundColor(QColor(SHADE))

    def _rule(self, rule: Rule) -> None:
        box, top = rule.box, self.layout.pageCollection().page(self.page_index).pos().y()
        ends = QPolygonF([QPointF(box.x, top + box.y), QPointF(box.right, top + box.bottom)])
        line = QgsLayoutItemPolyline(ends, self.layout)
        line.setSymbol(QgsLineSymbol.createSimple({"color": INK, "width": str(rule.width)}))
        self.adopt(line, rule.name)

    def _grid(self, grid: Grid) -> None:
        forms = {bold: text_format(self._family, grid.pt, bold=bold) for bold in (False, True)}
        contents = []
        for row in grid.rows:
            cells = [QgsTableCell(words) for words in row.cells]
            for cell, bold, align in zip(cells, row.bold, grid.aligns, strict=False):
                cell.setTextFormat(forms[bold])
                cell.setHorizontalAlignment(ALIGNS[align])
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
        table.setGridStrokeWidth(grid.rule_width)
        table.setGridColor(QColor("#8d949e"))
        table.setBackgroundColor(QColor(0, 0, 0, 0))
        table.setTableContents(contents)
        table.setColumnWidths(list(grid.widths))
        table.setRowHeights([row.height for row in grid.rows])
        frame = QgsLayoutFrame(self.layout, table)
        frame.attemptResize(QgsLayoutSize(grid.box.width, grid.box.height))
        table.addFrame(frame)
        self.place(frame, grid.name, grid.box)

    def _map(self, item: Map) -> None:
        made = QgsLayoutItemMap(self.layout)
        made.setCrs(QgsCoordinateReferenceSystem(COUNTY_CRS))
        self.place(made, item.name, item.box)
        made.setLayers(self._layers.of(item, made.id()))
        made.setKeepLayerSet(True)
        made.zoomToExtent(QgsRectangle(*item.view.ground.bounds))
        made.setDrawAnnotations(False)
        made.setFrameEnabled(True)
        made.setFrameStrokeColor(QColor(INK))
        made.setFrameStrokeWidth(QgsLayoutMeasurement(0.12 if item.name == "locator" else 0.25))

    def _legend(self, legend: Legend) -> None:
        made = QgsLayoutItemLegend(self.layout)
        made.setAutoUpdateModel(False)
        root = made.model().rootGroup()
        root.clear()
        for entry in legend.entries:
            root.addLayer(self._layers.drawn(entry))
        made.setTitle("")
        made.setBoxSpace(LEGEND_PADDING_MM)
        made.setSymbolWidth(legend.swatch[0])
        made.setSymbolHeight(legend.swatch[1])
        made.setResizeToContents(False)
        for part in (QgsLegendStyle.Style.Title, QgsLegendStyle.Style.Subgroup, QgsLegendStyle.Style.Symbol):
            made.setStyleMargin(part, 0)
        words = QgsLegendStyle()
        words.setTextFormat(text_format(self._family, legend.pt))
        words.setMargin(QgsLegendStyle.Side.Left, 1.8)
        made.setStyle(QgsLegendStyle.Style.SymbolLabel, words)
        made.setStyleMargin(QgsLegendStyle.Style.Symbol, QgsLegendStyle.Side.Top, legend.gap)
        self.place(made, legend.name, legend.box)

    def _scale_bar(self, bar: ScaleBar) -> None:
        made = QgsLayoutItemScaleBar(self.layout)
        made.setStyle("Single Box")
        made.setLinkedMap(self.layout.itemById(self.id_of(bar.map_name)))
        made.setUnits(Qgis.DistanceUnit.Unknown)  # the grid's own feet, whatever ellipsoid the project has
        made.setUnitLabel("ft")
        made.setUnitsPerSegment(bar.segment_ft)
        made.setNumberOfSegmentsLeft(0)
        made.setNumberOfSegments(bar.segments)
        figures = QgsBasicNumericFormat()
        figures.setThousandsSeparator(",")
        figures.setDecimalSeparator(".")
        made.setNumericFormat(figures)
        made.setHeight(bar.bar_height)
        made.setLabelBarSpace(0.5 + 0.06 * bar.pt)
        made.setBoxContentSpace(0)
        made.setTextFormat(text_format(self._family, bar.pt))
        made.setFillSymbol(QgsFillSymbol.createSimple({"color": INK, "outline_style": "no"}))
        made.setLineSymbol(QgsLineSymbol.createSimple({"color": INK, "width": "0.2"}))
        self.place(made, bar.name, bar.box)

    def _north_arrow(self, arrow: NorthArrow) -> None:
        made = QgsLayoutItemPicture(self.layout)
        embedded = b64encode((STYLES / "north.svg").read_bytes()).decode()
        made.setPicturePath(f"base64:{embedded}", Qgis.PictureFormat.SVG)
        made.setPictureAnchor(QgsLayoutItem.ReferencePoint.Middle)
        made.setLinkedMap(self.layout.itemById(self.id_of(arrow.map_name)))
        self.place(made, arrow.name, arrow.box)
