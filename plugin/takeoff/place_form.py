"""Placing a plan that has no location: by fitting its lot to a parcel, or by two known points."""

from collections.abc import Callable, Sequence

import shapely
from qgis.core import (
    Qgis,
    QgsCsException,
    QgsFeature,
    QgsFeatureRequest,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QHideEvent
from qgis.PyQt.QtWidgets import QWidget
from shapely.geometry.base import BaseGeometry

from ...core.base.errors import InputError
from ...core.dock.placing import MapParcel, parcel_for_lot, parse_county_point, union_parcels
from ...core.gis.units import COUNTY_CRS, COUNTY_EXTENT_FT
from ...core.intake.takeoff.parcel_fit import NumberedParcel, ParcelFit, fit_to_parcel
from ...core.model.plan import Role
from ...core.model.takeoff import XY, Placement
from ...processing.geometry import transform_to_county
from ..map.backdrop import backdrop_layers
from ..map.pointer import CursorPosition, PointerTool
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, line_edit
from ..widgets.layouts import StatusArea, column, row, widget_with

_FIT_JOB = "fit"
_MARK_COLOR = "#008a3e"
_UNPLACED = "Not placed on the map. It can be measured, but not checked against the county's maps."
_OFFER = "Not placed. The county has parcel {}: press Fit to a parcel to lay the lot on it."
_FIND_PARCEL = "Find the parcel on the map and click it. For several, select them in their layer first."
_SEVERAL_FITS = "The lot fits that parcel {} ways. Look at each, and keep the right one."
_NO_PARCELS = "No parcels are on the map. Add the county's parcel layer, or use Two points."
_TWO_POINT_PROMPTS = (
    "Click a point on the plan whose place you know, such as a lot corner.",
    "Click a second, far from the first.",
    "Click where the first lies on the map, or type its county coordinates.",
    "Click where the second lies, or type its county coordinates.",
)


class PlaceForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._picker = session, session.picker
        self.pointer, self._is_placing = PointerTool(session.map.canvas), False
        self._plan_points: list[XY] | None = None  # while placing by two points
        self._on_parcel_area: Callable[[float], object] | None = None
        self._fits: Sequence[ParcelFit] = ()
        self.status_label = Label()
        tooltip = "Lay the lot on a parcel that is on the map"
        self.fit_button = button("Fit to a parcel", self._start_fit, tooltip)
        tooltip = "Place it by two points that you know"
        self.two_points_button = button("Two points", self._start_points, tooltip)
        self.unplace_button = button("Take off the map", lambda: self._set_placement(None))
        self.cancel_button = button("Cancel", self._cancel_and_zoom)
        self.fits_combo = ComboBox("The ways in which the lot fits")
        self.fits_combo.activated.connect(self._preview_fit)
        self.keep_fit_button = button("Keep this", self._keep_fit)
        self.known_point_edits = [
            line_edit(f"{which} point, east and north in county feet", f"{which}: east, north")
            for which in ("First", "Second")
        ]
        for line in self.known_point_edits:
            line.returnPressed.connect(self._place_by_points)
        self._fit_chooser = widget_with(row(self.fits_combo, self.keep_fit_button))
        self._point_editors = widget_with(row(*self.known_point_edits))
        heading, status = Label("Location", bold=True), StatusArea(self.status_label, lines=3)
        buttons = row(self.fit_button, self.two_points_button, self.unplace_button, self.cancel_button, None)
        self.setLayout(column(heading, buttons, status, self._fit_chooser, self._point_editors))
        self.pointer.clicked.connect(self._on_clicked)
        self.pointer.escape_pressed.connect(self._cancel_and_zoom)
        self._picker.pointer.activated.connect(self._cancel)
        self._picker.changed.connect(self._refresh)
        session.shutting_down.connect(self.pointer.shut_down)
        session.plan_opened.connect(self._cancel)

    def hideEvent(self, event: QHideEvent) -> None:
        if not (event.spontaneous() or self._picker.is_shut_down):
            self._cancel()

    def _refresh(self) -> None:
        state = self._picker.pick_state
        if not state.sources:
            return
        self.setVisible(not state.unplaced_source.located)
        placement = state.takeoff.placement
        if not self._is_placing:
            unplaced = _OFFER.format(parcel.number) if (parcel := self._own_parcel()) else _UNPLACED
            status = f"It {placement.describe(state.source.feet_per_unit)}." if placement else unplaced
            self.status_label.setText(status)
        for start_button in (self.fit_button, self.two_points_button):
            start_button.setVisible(not self._is_placing)
        self.unplace_button.setVisible(placement is not None and not self._is_placing)
        self.cancel_button.setVisible(self._is_placing)
        self._fit_chooser.setVisible(bool(self._fits))
        self._point_editors.setVisible(len(self._plan_points or ()) == 2)

    def _prompt(self, text: str) -> None:
        self._is_placing = True
        self.status_label.setText(text)
        self._session.banner.show_message("")
        self.pointer.make_current()
        self._refresh()

    def _cancel(self) -> None:
        was_previewing = bool(self._fits)
        self._is_placing, self._plan_points, self._fits = False, None, ()
        self._on_parcel_area = None
        self.pointer.marks.clear()
        self.pointer.restore_previous_tool()
        if was_previewing:
            self._picker.preview_placement(None)
        self._refresh()

    def _cancel_and_zoom(self) -> None:
        self._cancel()
        self._picker.zoom()

    def _start_fit(self) -> None:
        if self._lot().is_empty:
            self._session.show_refusal("Pick the site first. Its outline is what is fitted to the parcel.")
        else:
            self._find_parcel()

    def ask_for_parcel(self, on_area: Callable[[float], object]) -> None:
        """Have the user click a parcel on the map, and call back with its area in square feet."""
        self._cancel()
        self._on_parcel_area = on_area
        self._find_parcel()

    def _find_parcel(self) -> None:
        self._prompt(_FIND_PARCEL)
        layers = self._parcel_layers()
        if selected := [_parcel_of(layer, each) for layer in layers for each in layer.selectedFeatures()]:
            self._fit_to(selected)
        elif parcel := self._own_parcel():
            self._fit_to([MapParcel(parcel.shape.wkb, COUNTY_CRS)])
        elif layers:
            self._zoom_to_parcels()
        else:
            self._cancel()
            self._session.show_refusal(_NO_PARCELS)

    def _own_parcel(self) -> NumberedParcel | None:
        """The parcel that the plan's number gives. Once the plan is placed, a new fit is for another."""
        state, parcels = self._picker.pick_state, self._session.inspection.parcels
        if not parcels or (state.takeoff.placement and not self._on_parcel_area):
            return None
        return parcel_for_lot(parcels, state.source.to_map(self._lot()).area)

    def _lot(self) -> BaseGeometry:
        return self._picker.pick_state.site_shape(self._session.inspection.shapes.get(Role.SITE, ()))

    def _parcel_layers(self) -> list[QgsVectorLayer]:
        ours = [*backdrop_layers(), *self._session.map.layers()]
        return [
            layer
            for layer in QgsProject.instance().layerTreeRoot().checkedLayers()
            if isinstance(layer, QgsVectorLayer) and layer.geometryType() == Qgis.GeometryType.Polygon
            if layer not in ours
        ]

    def _zoom_to_parcels(self) -> None:
        """Zoom to the user's parcel layers, unless the plan is placed and so lies among them already."""
        if self._picker.pick_state.takeoff.placement is None:
            county, box = QgsRectangle(*COUNTY_EXTENT_FT), QgsRectangle()
            for layer in self._parcel_layers():
                if (extent := _in_county_feet(layer, layer.extent())) is not None:
                    box.combineExtentWith(extent.intersect(county))
            self._session.map.zoom(county if box.isEmpty() else box)

    def _start_points(self) -> None:
        self._plan_points = []
        for line in self.known_point_edits:
            line.clear()
        self._prompt(_TWO_POINT_PROMPTS[0])
        self._picker.zoom()

    def _on_clicked(self, cursor: CursorPosition) -> None:
        if self._plan_points is None:
            self._fit_to(self._parcels_at(cursor.xy_ft)[:1])
        elif len(self._plan_points) < 2:
            source = self._picker.pick_state.source
            self._plan_points.append(cursor.snap_to(source))
            self.pointer.marks.draw(
                "drawn", source.to_map(shapely.points(self._plan_points)), _MARK_COLOR, 3, 120
            )
            self._prompt(_TWO_POINT_PROMPTS[len(self._plan_points)])
            if len(self._plan_points) == 2:
                self._zoom_to_parcels()
        else:
            east, north = self._corner_near(cursor)
            self.pointer.marks.draw("known", [shapely.Point(east, north)], _MARK_COLOR, 3, 120)
            self.known_point_edits[bool(self.known_point_edits[0].text())].setText(f"{east:.2f}, {north:.2f}")
            self._prompt(_TWO_POINT_PROMPTS[3])
            self._place_by_points()

    def _place_by_points(self) -> None:
        if not all(line.text().strip() for line in self.known_point_edits):
            self.known_point_edits[bool(self.known_point_edits[0].text().strip())].setFocus()
        elif self._plan_points:
            first, second = self._plan_points
            with self._session.showing_refusal():
                known = [parse_county_point(line.text()) for line in self.known_point_edits]
                self._set_placement(Placement((first, second), (known[0], known[1])))

    def _parcels_at(self, at: XY, reach_ft: float = 0.01) -> list[MapParcel]:
        """The polygons near a point, smallest first, since a town's outline holds the point too."""
        found = []
        window = QgsRectangle(at[0] - reach_ft, at[1] - reach_ft, at[0] + reach_ft, at[1] + reach_ft)
        for layer in self._parcel_layers():
            if (box := _in_county_feet(layer, window, reverse=True)) is not None:
                request = QgsFeatureRequest(box).setFlags(Qgis.FeatureRequestFlag.ExactIntersect)
                for feature in layer.getFeatures(request):
                    extent = _in_county_feet(layer, feature.geometry().boundingBox())
                    found += [(extent.area(), _parcel_of(layer, feature))] if extent is not None else []
        return [outline for _, outline in sorted(found, key=lambda pair: pair[0])]

    def _corner_near(self, cursor: CursorPosition) -> XY:
        parcels, near = self._parcels_at(cursor.xy_ft, cursor.reach_ft), shapely.Point(cursor.xy_ft)
        try:
            corners = shapely.points(shapely.get_coordinates([parcel.to_county_feet() for parcel in parcels]))
        except InputError:
            return cursor.xy_ft
        corner = min(corners, key=near.distance, default=near)
        return (corner.x, corner.y) if near.distance(corner) <= cursor.reach_ft else cursor.xy_ft

    def _fit_to(self, parcels: Sequence[MapParcel]) -> None:
        if not parcels:
            self._session.show_refusal("There is no parcel there. Click inside one.")
            return
        jobs = self._session.jobs
        if on_area := self._on_parcel_area:
            self._cancel_and_zoom()
            jobs.start(_FIT_JOB, "Measuring the parcel", lambda _: union_parcels(parcels).area, on_area)
            return
        source, lot = self._picker.pick_state.unplaced_source, self._lot()

        def on_done(fitting: tuple[BaseGeometry, Sequence[ParcelFit]]) -> None:
            parcel, fits = fitting
            if not self._is_placing:
                return
            if len(fits) == 1:
                self._set_placement(fits[0].placement)
            else:
                self._fits = fits
                self.fits_combo.set_texts([fit.label for fit in fits])
                self._prompt(_SEVERAL_FITS.format(len(fits)))
                self._preview_fit(0)
            self.pointer.marks.draw("parcel", [parcel], _MARK_COLOR, dashed=True)

        def fit(_: object) -> tuple[BaseGeometry, Sequence[ParcelFit]]:
            parcel = union_parcels(parcels)
            return parcel, fit_to_parcel(source, lot, parcel)

        jobs.start(_FIT_JOB, "Fitting the lot", fit, on_done)

    def _preview_fit(self, index: int) -> None:
        self._picker.preview_placement(self._picker.pick_state.with_placement(self._fits[index].placement))

    def _keep_fit(self) -> None:
        self._set_placement(self._fits[self.fits_combo.currentIndex()].placement)

    def _set_placement(self, placement: Placement | None) -> None:
        with self._session.showing_refusal():
            self._picker.pick_state.with_placement(placement)  # which refuses before anything is canceled
            self._cancel()
            self._picker.apply_change(lambda state: state.with_placement(placement))
            self._picker.zoom()


def _parcel_of(layer: QgsVectorLayer, feature: QgsFeature) -> MapParcel:
    geometry = feature.geometry()
    geometry.convertToStraightSegment()
    return MapParcel(bytes(geometry.asWkb()), layer.crs().toWkt() or COUNTY_CRS)


def _in_county_feet(layer: QgsVectorLayer, box: QgsRectangle, reverse: bool = False) -> QgsRectangle | None:
    """A box of the layer's in county feet, or the reverse. None if it has no place there."""
    direction = Qgis.TransformDirection.Reverse if reverse else Qgis.TransformDirection.Forward
    try:
        return transform_to_county(layer.crs()).transformBoundingBox(box, direction)
    except QgsCsException:
        return None
