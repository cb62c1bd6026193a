"""Placing a plan that has no location: by fitting its lot to a parcel, or by two known points."""

from collections.abc import Callable, Sequence
from typing import Any

import shapely
from qgis.core import (
    Qgis,
    QgsCsException,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtWidgets import QLineEdit, QWidget

from ..core.base.errors import InputError
from ..core.dock.placing import Outline, as_one, fitted, known_point
from ..core.gis.grid import COUNTY_CRS, COUNTY_EXTENT_FT
from ..core.intake.takeoff.fitting import Fit
from ..core.model.plan import Role
from ..core.model.takeoff import XY, Placement
from ..processing.geometry import (
    transform_to_county,
)
from .backdrops import backdrop_layers
from .desk import Desk
from .map_pointer import Outlines, Pointer, Spot
from .widgets import Combo, Label, button, column, holder, row

_FIT = "fit"
_MARK = "#008a3e"
_UNPLACED = "Not placed. It is measured as it is, and whatever needs its location is unknown."
_STEPS = (
    "Click a point on the plan whose place you know, such as a lot corner.",
    "Click a second, far from the first.",
    "Click where the first lies on the map, or type its county coordinates.",
    "Click where the second lies, or type its county coordinates.",
)


class PlaceForm(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._picker = desk, desk.picker
        self._canvas = canvas = desk.picker.pointer.canvas()
        self.pointer, self._marks = Pointer(canvas), Outlines(canvas)
        self._drawn: list[XY] | None = None  # while placing by two points
        self._wants_area: Callable[[float], object] | None = None
        self._fits: Sequence[Fit] = ()
        self.status = Label()
        self.fit = button("Fit to a parcel", self._start_fit, "Lay the lot on a parcel that is on the map")
        self.two_points = button("Two points", self._start_points, "Place it by two points that you know")
        self.unplace = button("Unplace", lambda: self._keep(None))
        self.stop = button("Cancel", self._stop)
        self.ways, self.keep = Combo("The ways in which the lot fits"), button("Keep this", self._keep_way)
        self.ways.activated.connect(self._try_way)
        self.known = (QLineEdit(), QLineEdit())
        for line, which in zip(self.known, ("First", "Second"), strict=True):
            line.setPlaceholderText(f"{which}: east, north")
            line.setAccessibleName(f"{which} point, east and north in county feet")
            line.returnPressed.connect(self._place_by_points)
        self._choice, self._typed = holder(row(self.ways, self.keep)), holder(row(*self.known))
        buttons = row(self.fit, self.two_points, self.unplace, self.stop, None)
        self.setLayout(column(Label("Location", bold=True), self.status, self._choice, self._typed, buttons))
        self.pointer.clicked.connect(self._clicked)
        self.pointer.escaped.connect(self._stop)
        self._picker.pointer.activated.connect(self._give_up)
        self._picker.changed.connect(self._show)
        self._picker.shutting_down.connect(self._shut_down)
        desk.opened.connect(self._give_up)
        self._is_placing = False

    def _shut_down(self) -> None:
        self.pointer.shut_down()
        self._marks.clear()

    def hideEvent(self, event: Any) -> None:
        if not (event.spontaneous() or self._picker.is_shut):
            self._give_up()

    def _show(self) -> None:
        board = self._picker.board
        if not board.sources:
            return
        self.setVisible(not board.unplaced_source.located)
        placement = board.takeoff.placement
        if not self._is_placing:
            self.status.setText(
                f"It {placement.in_words(board.source.feet_per_unit)}." if placement else _UNPLACED
            )
        for shown in (self.fit, self.two_points):
            shown.setVisible(not self._is_placing)
        self.unplace.setVisible(placement is not None and not self._is_placing)
        self.stop.setVisible(self._is_placing)
        self._choice.setVisible(bool(self._fits))
        self._typed.setVisible(len(self._drawn or ()) == 2)

    def _ask(self, words: str) -> None:
        self._is_placing = True
        self.status.setText(words)
        self._desk.banner.say("")
        self.pointer.take_up()
        self._show()

    def _give_up(self) -> None:
        was_trying = bool(self._fits)
        self._is_placing, self._drawn, self._fits = False, None, ()
        self._wants_area = None
        self._marks.clear()
        self.pointer.put_down()
        if was_trying:
            self._picker.try_out(None)
        self._show()

    def _stop(self) -> None:
        self._give_up()
        self._picker.zoom()

    def _start_fit(self) -> None:
        if self._lot().is_empty:
            self._desk.refuse("Pick the site first. Its outline is what is fitted to the parcel.")
            return
        self._find_parcel()

    def ask_for_parcel(self, then: Callable[[float], object]) -> None:
        """For its area, in square feet."""
        self._give_up()
        self._wants_area = then
        self._find_parcel()

    def _find_parcel(self) -> None:
        self._ask("Find the parcel on the map and click it. For several, select them in their layer first.")
        if selected := [
            _outline(layer, one) for layer in self._parcel_layers() for one in layer.selectedFeatures()
        ]:
            self._fit_to(selected)
        elif self._parcel_layers():
            self._look_at_the_county()
        else:
            self._give_up()
            self._desk.refuse("No parcels are on the map. Add the county's parcel layer, or use Two points.")

    def _lot(self) -> Any:
        return self._picker.board.lot(self._desk.inspection.shapes.get(Role.SITE, ()))

    def _parcel_layers(self) -> list[QgsVectorLayer]:
        ours = [*backdrop_layers(), *self._desk.map.layers()]
        return [
            layer
            for layer in QgsProject.instance().layerTreeRoot().checkedLayers()
            if isinstance(layer, QgsVectorLayer) and layer.geometryType() == Qgis.GeometryType.Polygon
            if layer not in ours
        ]

    def _look_at_the_county(self) -> None:
        """At the plan, if it is placed already; else at the user's own layers."""
        if self._picker.board.takeoff.placement is None:
            county, box = QgsRectangle(*COUNTY_EXTENT_FT), QgsRectangle()
            for layer in self._parcel_layers():
                if (extent := _in_county_feet(layer, layer.extent())) is not None:
                    box.combineExtentWith(extent.intersect(county))
            self._desk.map.zoom(county if box.isEmpty() else box)

    def _start_points(self) -> None:
        self._drawn = []
        for line in self.known:
            line.clear()
        self._ask(_STEPS[0])
        self._picker.zoom()

    def _clicked(self, spot: Spot) -> None:
        if self._drawn is None:
            self._fit_to(self._parcels_at(spot.at)[:1])
        elif len(self._drawn) < 2:
            source = self._picker.board.source
            self._drawn.append(spot.snap_to(source))
            self._marks.draw("drawn", source.to_map(shapely.points(self._drawn)), _MARK, 3, 120)
            self._ask(_STEPS[len(self._drawn)])
            if len(self._drawn) == 2:
                self._look_at_the_county()
        else:
            east, north = self._corner_near(spot)
            self._marks.draw("known", [shapely.Point(east, north)], _MARK, 3, 120)
            self.known[bool(self.known[0].text())].setText(f"{east:.2f}, {north:.2f}")
            self._ask(_STEPS[3])
            self._place_by_points()

    def _place_by_points(self) -> None:
        if not all(line.text().strip() for line in self.known):
            self.known[bool(self.known[0].text().strip())].setFocus()
        elif self._drawn:
            first, second = self._drawn
            try:
                known = known_point(self.known[0].text()), known_point(self.known[1].text())
            except InputError as refusal:
                self._desk.refuse(refusal)
            else:
                self._keep(Placement((first, second), known))

    def _parcels_at(self, at: XY, reach_ft: float = 0.01) -> list[Outline]:
        """Smallest first, since a town's outline holds the point too."""
        found = []
        window = QgsRectangle.fromCenterAndSize(QgsPointXY(*at), 2 * reach_ft, 2 * reach_ft)
        for layer in self._parcel_layers():
            if (box := _in_county_feet(layer, window, Qgis.TransformDirection.Reverse)) is not None:
                request = QgsFeatureRequest(box).setFlags(Qgis.FeatureRequestFlag.ExactIntersect)
                for feature in layer.getFeatures(request):
                    extent = _in_county_feet(layer, feature.geometry().boundingBox())
                    found += [(extent.area(), _outline(layer, feature))] if extent is not None else []
        return [outline for _, outline in sorted(found, key=lambda pair: pair[0])]

    def _corner_near(self, spot: Spot) -> XY:
        outlines, near = self._parcels_at(spot.at, spot.reach_ft), shapely.Point(spot.at)
        try:
            corners = [shapely.Point(xy) for one in outlines for xy in shapely.get_coordinates(one.in_feet())]
        except InputError:
            return spot.at
        corner = min(corners, key=near.distance, default=near)
        return (corner.x, corner.y) if near.distance(corner) <= spot.reach_ft else spot.at

    def _fit_to(self, parcels: Sequence[Outline]) -> None:
        if not parcels:
            self._desk.refuse("There is no parcel there. Click inside one.")
            return
        if then := self._wants_area:
            self._stop()
            self._desk.jobs.start(
                _FIT, "Measuring the parcel", lambda _: as_one(parcels).area, then, self._desk.refuse
            )
            return
        board, lot = self._picker.board, self._lot()

        def done(found: tuple[Any, Sequence[Fit]]) -> None:
            parcel, fits = found
            if not self._is_placing:
                return
            if len(fits) == 1:
                self._keep(fits[0].placement)
            else:
                self._fits = fits
                self.ways.clear()
                self.ways.addItems([fit.words for fit in fits])
                self._ask(f"The lot fits that parcel {len(fits)} ways. Look at each, and keep the true one.")
                self._try_way(0)
            self._marks.draw("parcel", [parcel], _MARK, dashed=True)

        source = board.unplaced_source
        self._desk.jobs.start(
            _FIT, "Fitting the lot", lambda _: fitted(source, lot, parcels), done, self._desk.refuse
        )

    def _try_way(self, index: int) -> None:
        self._picker.try_out(self._picker.board.placing(self._fits[index].placement))

    def _keep_way(self) -> None:
        self._keep(self._fits[self.ways.currentIndex()].placement)

    def _keep(self, placement: Placement | None) -> None:
        try:
            self._picker.board.placing(placement)
        except InputError as refusal:
            self._desk.refuse(refusal)
        else:
            self._give_up()
            self._picker.do(lambda board: board.placing(placement))
            self._picker.zoom()


def _outline(layer: QgsVectorLayer, feature: Any) -> Outline:
    geometry = QgsGeometry(feature.geometry())
    geometry.convertToStraightSegment()
    return Outline(bytes(geometry.asWkb()), layer.crs().toWkt() or COUNTY_CRS)


def _in_county_feet(
    layer: QgsVectorLayer,
    box: QgsRectangle,
    direction: Qgis.TransformDirection = Qgis.TransformDirection.Forward,
) -> QgsRectangle | None:
    try:
        return transform_to_county(layer.crs()).transformBoundingBox(box, direction)
    except QgsCsException:
        return None
