"""A map tool that reports where the mouse is, and outlines drawn over the map, all in county feet."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from qgis.core import QgsCsException, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QEvent, QObject, QPoint, Qt, pyqtBoundSignal, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent, QKeySequence
from shapely.geometry.base import BaseGeometry

from ...core.intake.takeoff.candidates import PickSource
from ...core.model.takeoff import XY
from ...processing.geometry import county_crs, to_qgs_geometry, transform_to_county
from ..widgets.controls import Label

_SNAP_PX = 10
_HINT_WIDTH_PX, _HINT_OFFSET_PX = 270, 18
_HINT_STYLE = "background: #fffef2; color: #111; border: 1px solid #777; padding: 3px;"


@dataclass(frozen=True)
class CursorPosition:
    """Where the mouse is on the map, in county feet."""

    xy_ft: XY
    reach_ft: float  # what looks near, at this zoom

    def snap_to(self, source: PickSource) -> XY:
        """The nearest corner of a drawing or sheet that is within reach, in its own coordinates."""
        return source.snap(*source.from_map(*self.xy_ft), self.reach_ft / source.feet_per_unit)


class PointerTool(QgsMapTool):
    """A map tool that turns the mouse and keys into signals, with a label by the cursor and its own marks."""

    moved = pyqtSignal(object)  # each with a CursorPosition
    pressed = pyqtSignal(object)
    clicked = pyqtSignal(object)
    right_clicked = pyqtSignal()
    left_map = pyqtSignal()
    escape_pressed = pyqtSignal()
    undo_pressed = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._previous_tool: QgsMapTool | None = None
        self._pixel = QPoint()
        self.marks, self.uses_project_snapping = RubberBands(canvas), False
        self.hint_label = Label()
        self.hint_label.setParent(canvas)
        self.hint_label.setMaximumWidth(_HINT_WIDTH_PX)
        self.hint_label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hint_label.setStyleSheet(_HINT_STYLE)
        self.hint_label.hide()
        self.deactivated.connect(self.hint_label.hide)
        canvas.installEventFilter(self)

    def make_current(self) -> None:
        """Make this the map's tool, remembering the one that was."""
        if not self.isActive():
            current = self.canvas().mapTool()
            self._previous_tool = current._previous_tool if isinstance(current, PointerTool) else current
            self.canvas().setMapTool(self)

    def restore_previous_tool(self) -> None:
        if self.isActive():
            self.canvas().unsetMapTool(self)
            with suppress(RuntimeError):  # its plugin may have been unloaded
                if self._previous_tool is not None:
                    self.canvas().setMapTool(self._previous_tool)

    def shut_down(self) -> None:
        self.restore_previous_tool()
        self.marks.clear()
        self.canvas().removeEventFilter(self)
        self.hint_label.deleteLater()
        self.deleteLater()

    def show_hint(self, text: str) -> None:
        """Show text beside the cursor, and within the map."""
        label = self.hint_label
        label.show_text(text if self.isActive() else "")
        width = min(max(map(label.fontMetrics().horizontalAdvance, text.split("\n"))) + 16, _HINT_WIDTH_PX)
        label.resize(width, label.heightForWidth(width))
        room = self.canvas().size() - label.size()
        corner = self._pixel + QPoint(_HINT_OFFSET_PX, _HINT_OFFSET_PX)
        label.move(min(corner.x(), room.width()), min(corner.y(), room.height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and self.isActive():
            self.hint_label.hide()
            self.left_map.emit()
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
            self.escape_pressed.emit()
            event.ignore()
        elif event.key() == Qt.Key.Key_Backspace or event.matches(QKeySequence.StandardKey.Undo):
            self.undo_pressed.emit()
            event.ignore()

    def _emit_position(self, signal: pyqtBoundSignal, event: QgsMapMouseEvent) -> None:
        self._pixel = event.pixelPoint()
        point = event.snapPoint() if self.uses_project_snapping else event.mapPoint()
        beside = QgsPointXY(point.x() + _SNAP_PX * self.canvas().mapUnitsPerPixel(), point.y())
        transform = transform_to_county(self.canvas().mapSettings().destinationCrs())
        try:
            at, near = transform.transform(point), transform.transform(beside)
        except QgsCsException:
            return  # that is nowhere in the county's grid
        signal.emit(CursorPosition((at.x(), at.y()), at.distance(near)))


class RubberBands:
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
        """Replace a set by these shapes. `width` is in pixels, and `tint` is the fill's alpha, up to 255."""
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
