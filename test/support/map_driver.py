"""Works the map as a user does, with real mouse events on a real canvas."""

import shapely
from dock_driver import type_into, wait_until
from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QEvent, QPointF, Qt
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

from planreview.core.gis.vectors import write_raw
from planreview.core.model.plan import Role
from planreview.plugin.map.backdrop import backdrop_layers
from planreview.processing.settings import set_office_file

LEFT, RIGHT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton


class Mouse:
    """Points are in the map's coordinates."""

    def __init__(self, user, canvas):
        self._user, self._canvas, self._pixel = user, canvas, QPointF()

    @property
    def tag(self):
        return self._canvas.mapTool().hint_label.text()

    def move(self, x, y, held=NO_BUTTON):
        pixel = self._canvas.getCoordinateTransform().transform(QgsPointXY(x, y))
        self._pixel = QPointF(round(pixel.x()), round(pixel.y()))
        assert self._canvas.viewport().rect().contains(self._pixel.toPoint()), f"{x}, {y} is not in view"
        self._send(QEvent.Type.MouseMove, NO_BUTTON, held)

    def click(self, *at, button=LEFT):
        if at:
            self.move(*at)
        self._send(QEvent.Type.MouseButtonPress, button, button)
        self._send(QEvent.Type.MouseButtonRelease, button, NO_BUTTON)
        self._user.wait()

    def right_click(self):
        self.click(button=RIGHT)

    def drag(self, start, end):
        self.move(*start)
        self._send(QEvent.Type.MouseButtonPress, LEFT, LEFT)
        self.move(*end, held=LEFT)
        self._send(QEvent.Type.MouseButtonRelease, LEFT, NO_BUTTON)
        self._user.wait()

    def key(self, key):
        QTest.keyClick(self._canvas, key)
        self._user.wait()

    def _send(self, kind, button, held):
        event = QMouseEvent(kind, self._pixel, button, held, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self._canvas.viewport(), event)
        wait_until(lambda: self._user.session.picker.hover_jobs.current is None)


class AtTheSheet:
    """Points are those of the page in hand."""

    def __init__(self, user, folder):
        self.user, self.folder, self.mouse = user, folder, Mouse(user, user.frame.canvas)
        self.form, self.picks = user.dock.plan_tab.sheet_form, user.dock.plan_tab.pick_form

    def drop(self, content, name="plan.pdf"):
        (self.folder / name).write_bytes(content)
        self.user.drop(self.folder / name)
        self.settle()

    def settle(self):
        for _ in range(3):
            wait_until(
                lambda: not (self.form.page_chooser.jobs.current or self.form.sheet_picture.jobs.current)
            )
            self.user.wait()

    def on_map(self, x, y):
        return self.form.view.to_map(self.form.view.from_page(shapely.Point(x, y))).coords[0]

    def click(self, x, y):
        self.user.frame.canvas.setExtent(backdrop_layers()[0].extent())
        self.mouse.click(*self.on_map(x, y))

    def take(self, role, x, y):
        self.user.press(self.picks.role_buttons[role])
        self.click(x, y)
        return self.picks.amount_labels[role].text()

    def type(self, line, words):
        type_into(line, words)
        self.settle()

    def turn_to(self, number):
        self.form.page_chooser.page_list.itemClicked.emit(self.form.page_chooser.page_list.item(number - 1))
        self.settle()

    def review(self):
        self.take(Role.SITE, 350, 250)
        self.take(Role.DISTURBED, 150, 150)
        self.user.run()


def add_parcels(*shapes, crs="EPSG:8193"):
    layer = QgsVectorLayer(f"Polygon?crs={crs}", "Tax parcels", "memory")
    for shape in shapes:
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromWkt(shape.wkt))
        layer.dataProvider().addFeature(feature)
    layer.updateExtents()
    return QgsProject.instance().addMapLayer(layer)


def set_county_parcels(folder, shapes_by_number):
    """Give the office a parcel layer, which is not on the map."""
    columns = {"PARCELNO": (str, list(shapes_by_number))}
    write_raw(folder / "county.gpkg", "tax", list(shapes_by_number.values()), columns, "Polygon", "EPSG:8193")
    (folder / "office.toml").write_text("[sources.parcels]\npath = 'county.gpkg'\n")
    set_office_file(folder / "office.toml")
