"""A map tool that reports where the mouse is, and outlines drawn over the map, all in county feet."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from qgis.core import (
    QgsCsException,
    QgsPointXY,
)
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QEvent, QObject, QPoint, Qt, pyqtBoundSignal, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent, QKeySequence
from shapely.geometry.base import BaseGeometry

from ..core.intake.takeoff.pickable import Pickable
from ..core.model.takeoff import XY
from ..processing.geometry import (
    county_crs,
    to_qgs_geometry,
    transform_to_county,
)
from .widgets import Label

_SNAP_PX = 10
_TAG_WIDTH_PX, _TAG_OFFSET_PX = 270, 18


@dataclass(frozen=True)
class Spot:
    """Where the mouse is on the map, in county feet."""

    at: XY
    reach_ft: float  # what looks near, at this zoom

    def snap_to(self, source: Pickable) -> XY:
        """The nearest corner of a drawing or sheet that is within reach, in its own coordinates."""
        return source.snapped(*source.from_map(*self.at), self.reach_ft / source.feet_per_unit)


class Pointer(QgsMapTool):
    """A map tool that turns the mouse and keys into signals, with a label beside the cursor."""

    moved = pyqtSignal(object)  # each with a Spot
    pressed = pyqtSignal(object)
    clicked = pyqtSignal(object)
    right_clicked = pyqtSignal()
    left_the_map = pyqtSignal()
    escaped = pyqtSignal()
    undone = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._previous_tool: QgsMapTool | None = None
        self._pixel = QPoint()
        self.tag = Label()
        self.tag.setParent(canvas)
        self.tag.setMaximumWidth(_TAG_WIDTH_PX)
        self.tag.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tag.setStyleSheet("background: #fffef2; color: #111; border: 1px solid #777; padding: 3px;")
        self.tag.hide()
        self.deactivated.connect(self.tag.hide)
        canvas.installEventFilter(self)

    def take_up(self) -> None:
        """Make this the map's tool, remembering the one that was."""
        if not self.isActive():
            current = self.canvas().mapTool()
            self._previous_tool = current._previous_tool if isinstance(current, Pointer) else current
            self.canvas().setMapTool(self)

    def put_down(self) -> None:
        """Give the map its previous tool back."""
        if self.isActive():
            self.canvas().unsetMapTool(self)
            with suppress(RuntimeError):  # its plugin may have been unloaded
                if self._previous_tool is not None:
                    self.canvas().setMapTool(self._previous_tool)

    def shut_down(self) -> None:
        self.put_down()
        self.canvas().removeEventFilter(self)
        self.tag.deleteLater()
        self.deleteLater()

    def say(self, text: str) -> None:
        """Show text beside the cursor, and within the map."""
        self.tag.say(text if self.isActive() else "")
        width = min(max(map(self.tag.fontMetrics().horizontalAdvance, text.split("\n"))) + 16, _TAG_WIDTH_PX)
        self.tag.resize(width, self.tag.heightForWidth(width))
        room = self.canvas().size() - self.tag.size()
        corner = self._pixel + QPoint(_TAG_OFFSET_PX, _TAG_OFFSET_PX)
        self.tag.move(min(corner.x(), room.width()), min(corner.y(), room.height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and self.isActive():
            self.tag.hide()
            self.left_the_map.emit()
        return False

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        self._emit_position(self.moved, event)

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._emit_position(self.pressed, event)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._emit_position(self.clicked, event)
        elif event.button() == Qt.MouseButton.RightButton:
            self.right_clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Signal Escape and undo. To the canvas, an ignored key is one that the tool has used."""
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
            event.ignore()
        elif event.key() == Qt.Key.Key_Backspace or event.matches(QKeySequence.StandardKey.Undo):
            self.undone.emit()
            event.ignore()

    def _emit_position(self, signal: pyqtBoundSignal, event: QgsMapMouseEvent) -> None:
        self._pixel, point = event.pixelPoint(), event.mapPoint()
        beside = QgsPointXY(point.x() + _SNAP_PX * self.canvas().mapUnitsPerPixel(), point.y())
        transform = transform_to_county(self.canvas().mapSettings().destinationCrs())
        try:
            at, near = transform.transform(point), transform.transform(beside)
        except QgsCsException:
            return  # that is nowhere in the county's grid
        signal.emit(Spot((at.x(), at.y()), at.distance(near)))


class Outlines:
    """Named sets of rubber bands on the map."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        self._canvas = canvas
        self.bands: dict[str, list[QgsRubberBand]] = {}

    def draw(
        self,
        name: str,
        shapes: Iterable[BaseGeometry],
        color: str,
        width: int = 2,
        tint: int = 0,
        dashed: bool = False,
    ) -> None:
        """Replace a set by these shapes.

        `width` is in pixels, and `tint` is the fill's alpha from 0 to 255.
        """
        self.clear(name)
        for shape in shapes:
            geometry, fill = to_qgs_geometry(shape), QColor(color)
            fill.setAlpha(tint)
            band = QgsRubberBand(self._canvas, geometry.type())
            band.setStrokeColor(QColor(color))
            band.setFillColor(fill)
            band.setWidth(width)
            band.setIconSize(12)
            band.setLineStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
            band.setToGeometry(geometry, county_crs())
            self.bands.setdefault(name, []).append(band)

    def clear(self, *names: str) -> None:
        """Remove those sets, or all of them."""
        for name in names or list(self.bands):
            for band in self.bands.pop(name, ()):
                self._canvas.scene().removeItem(band)
