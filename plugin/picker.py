"""Picking shapes with the mouse on the map, from a drawing or a sheet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING

import shapely
from qgis.core import QgsProject
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.base.errors import InputError
from ..core.dock.board import Board, Grip, Option
from ..core.dock.tracing import TRACED_ROLES
from ..core.intake.layers import LINE_ROLES
from ..core.intake.takeoff.pickable import Kind, Pickable
from ..core.model.plan import Role
from ..core.model.takeoff import XY, Takeoff
from ..processing.geometry import (
    bounding_box,
)
from .backdrops import backdrop_extent, backdrop_layers, show_backdrop
from .jobs import Jobs
from .map_pointer import Outlines, Pointer, Spot
from .traced_layers import ROLE_COLOURS

if TYPE_CHECKING:
    from .desk import Desk

SEARCH, PAGE, _PROBE_JOB = "search", "page", "probe"
IN_HAND, _SUGGESTED_COLOR = "#00a8d8", "#1769d6"


class Way(Enum):
    """What a click on the map does: pick a shape, add a corner to a new one, or drag a corner."""

    CLICK = "Click"
    TRACE = "Trace"
    EDIT = "Edit"


class Picker(QObject):
    """Turns the mouse on the map into changes to the takeoff, and draws what is picked."""

    changed = pyqtSignal()
    took = pyqtSignal(object)  # the Pick
    shutting_down = pyqtSignal()

    def __init__(self, session: "Desk", canvas: QgsMapCanvas) -> None:
        super().__init__(session)
        self._session, self._canvas = session, canvas
        self.board = Board()
        self.role, self.way, self.is_cutting = Role.SITE, Way.CLICK, False
        self.pointer, self.outlines = Pointer(canvas), Outlines(canvas)
        self.probes = Jobs(self)  # apart from the session's, so that the preview never waits on a review
        self.history: list[Takeoff] = []
        self._is_visible = self.is_shut = False
        self._backdrop_key: tuple[object, ...] = ()
        self._cursor: Spot | None = None  # where the pointer is
        self._options: list[Option] = []
        self._probed_at: Spot | None = None
        self._option_index = 0
        self._corners: list[XY] = []
        self._handle: Grip | None = None
        pointer = self.pointer
        pointer.moved.connect(self._on_moved)
        pointer.pressed.connect(self._on_pressed)
        pointer.clicked.connect(self._on_clicked)
        pointer.right_clicked.connect(self._on_right_clicked)
        pointer.undone.connect(self.undo)
        pointer.escaped.connect(self._cancel_gesture)
        pointer.left_the_map.connect(self._on_left_map)
        pointer.deactivated.connect(self._on_deactivated)
        self.probes.idle.connect(self._probe)
        QgsProject.instance().cleared.connect(self._on_project_cleared)
        session.opened.connect(self._on_opened)
        session.drafted.connect(self._sync_with_draft)

    @property
    def is_on(self) -> bool:
        """Whether picking is the map's tool."""
        return bool(self._canvas.mapTool() is self.pointer)

    @property
    def is_tracing(self) -> bool:
        return self.way is Way.TRACE or (self.way is Way.CLICK and self.role in LINE_ROLES)

    def start(self, role: Role | None = None, mode: Way = Way.CLICK, is_cutting: bool = False) -> None:
        """Make picking the map's tool, for a role or else the current one."""
        self.role, self.way, self.is_cutting = role or self.role, mode, is_cutting
        self._cancel_gesture()
        if not backdrop_layers():  # the user has removed them, or opened another project
            self._backdrop_key = ()
            self._update_backdrop()
        self._find_candidates()
        self.pointer.take_up()
        self._redraw()

    def show(self, source: Pickable) -> None:
        """Pick from another of the plan's drawings or sheets."""
        self.board = replace(self.board, in_hand=self.board.sources.index(source), offers=None)
        self._cancel_gesture()
        self._update_backdrop()
        self._find_candidates()
        self._redraw()

    def set_visible(self, is_visible: bool) -> None:
        if self.is_shut:
            return
        self._is_visible = is_visible
        if not is_visible:
            self.pointer.put_down()
        self._redraw()

    def do(self, change: Callable[[Board], Board]) -> None:
        """Apply a change to the takeoff as one step for Undo, or show why it is refused."""
        try:
            state = change(self.board)
        except InputError as error:
            self._session.refuse(error)
            return
        if state.takeoff != self.board.takeoff:
            before, self.board = self.board.takeoff, state
            self.history.append(before)
            self._session.amend(takeoff=state.takeoff)
            for pick in state.takeoff.picks:
                if not any((earlier.role, earlier.id) == (pick.role, pick.id) for earlier in before.picks):
                    self.took.emit(pick)

    def undo(self) -> None:
        """Take back the last corner being traced, or else the last change."""
        if self._corners:
            self._corners.pop()
            self._preview()
        elif self.history:
            self._session.amend(takeoff=self.history.pop())

    def try_out(self, state: Board | None) -> None:
        """Show a placement that is not yet chosen, or with None the one that is."""
        if self._session.draft:
            self.board = state or replace(self.board, takeoff=self._session.takeoff)
            self._update_backdrop()
            self._redraw()

    def zoom(self) -> None:
        """Zoom to the site, or its likeliest candidate, or else all of the source."""
        state = self.board
        likeliest = [
            state.source.to_map(candidate.shape) for candidate in (state.offers or {}).get(Kind.SITE, ())[:1]
        ]
        shapes = state.shapes(Role.SITE) or likeliest
        box = bounding_box(shapes) if shapes else backdrop_extent()
        if not box.isNull():
            self._session.map.zoom_when_loaded(box)

    def shut_down(self) -> None:
        self.shutting_down.emit()
        self.is_shut = True
        self.probes.shut_down()
        self.pointer.shut_down()
        self.outlines.clear()

    def _on_project_cleared(self) -> None:
        if not self.is_shut:
            self.pointer.put_down()
            self.outlines.clear()

    def _on_opened(self) -> None:
        self.board, self.history = Board(), []
        self.pointer.put_down()
        self._sync_with_draft()
        if self.board.sources and self._session.inspection.problem and not self._session.saved:
            self.start(Role.SITE)  # even where a name gives one, since setbacks often share its layer

    def _sync_with_draft(self) -> None:
        draft, sources = self._session.draft, self._session.inspection.drawings
        if draft is None:
            return
        is_new = sources != self.board.sources
        if is_new:
            self.board = Board(sources, min(self.board.in_hand, max(len(sources) - 1, 0)))
        self._probed_at = None
        self.board = replace(self.board, takeoff=self._session.takeoff)
        self._update_backdrop()
        if is_new:
            self._cancel_gesture()
            self._find_candidates()
        if not sources:
            self.pointer.put_down()
        self._redraw()
        self._probe()

    def _update_backdrop(self) -> None:
        state, session = self.board, self._session
        key = (state.unplaced_source, state.takeoff.placement) if state.sources else ()
        if key != self._backdrop_key:
            if key:
                session.map.start_in_county_grid()
            was_shown, self._backdrop_key = bool(self._backdrop_key), key
            show_backdrop(state.source if key else None, session.map.layers())
            if key and (not session.saved or (was_shown and state.offers is not None)):
                self.zoom()

    def _find_candidates(self) -> None:
        state = self.board

        def on_done(searched: Board) -> None:
            if (self.board.sources, self.board.in_hand) == (state.sources, state.in_hand):
                known = {**searched.known, **self.board.known}
                self.board = replace(self.board, offers=searched.offers, known=known)
                if not self._session.saved:
                    self.zoom()
                self._redraw()
                self._probe()

        if state.sources and state.offers is None:
            self._session.jobs.cancel(SEARCH)
            self._session.jobs.start(
                SEARCH, "Looking for shapes", state.searched, on_done, self._session.refuse
            )

    def _redraw(self) -> None:
        state = self.board
        self.outlines.clear()
        if self._is_visible and state.sources:
            suggested = (
                state.lit(self.role) if self.is_on and self.way is Way.CLICK and not self.is_cutting else ()
            )
            self.outlines.draw(
                "suggested",
                [state.source.to_map(candidate.shape) for candidate in suggested],
                _SUGGESTED_COLOR,
                dashed=True,
            )
            for role in TRACED_ROLES:
                from_layers = [] if state.picks(role) else self._session.inspection.shapes.get(role, ())
                tint = 0 if role is Role.SITE else 70 if role is self.role else 35
                self.outlines.draw(role, [*state.shapes(role), *from_layers], ROLE_COLOURS[role], 3, tint)
        self.changed.emit()

    def _on_deactivated(self) -> None:
        self._cancel_gesture()
        self.outlines.clear("suggested")
        self.changed.emit()

    def _cancel_gesture(self) -> None:
        self._corners, self._handle, self._options, self._probed_at, self._cursor = [], None, [], None, None
        self._preview()

    def _on_left_map(self) -> None:
        self._cursor, self._options, self._probed_at = None, [], None
        self._preview()

    def _on_moved(self, cursor: Spot) -> None:
        self._cursor = cursor
        self._probe()
        if self.way is not Way.CLICK or self.is_tracing:
            self._preview()

    def _probe(self) -> None:
        """Find what is under the pointer. Where it has moved on meanwhile, only its last place is asked."""
        is_wanted = (
            self._cursor not in (None, self._probed_at) and self.way is Way.CLICK and not self.is_tracing
        )
        if self._cursor and is_wanted and self.board.offers is not None and not self.probes.has(_PROBE_JOB):
            self._find_options(self._cursor, lambda: None)

    def _find_options(self, cursor: Spot, on_found: Callable[[], object]) -> None:
        """Find in the background what a click there could mean, preview the first, and call `on_found`."""
        state, asked = self.board, (self.role, self.is_cutting)

        def on_done(options: Sequence[Option]) -> None:
            if not self.is_on or asked != (self.role, self.is_cutting) or state.sources != self.board.sources:
                return
            if [option.found.sqft for option in options] != [option.found.sqft for option in self._options]:
                self._option_index = 0
            self._options = list(options)
            self._probed_at = cursor if state.takeoff == self.board.takeoff else None
            self._preview()
            on_found()

        def on_error(error: InputError) -> None:
            on_done(())
            self.pointer.say(error.in_dock)

        self.probes.start(
            _PROBE_JOB, "", lambda _: state.options(asked[0], cursor.at, asked[1]), on_done, on_error
        )

    def _on_pressed(self, cursor: Spot) -> None:
        if self.way is Way.EDIT:
            try:
                self._handle = self.board.grip(self.role, cursor.at, cursor.reach_ft)
            except InputError as error:
                self._session.refuse(error)

    def _on_clicked(self, cursor: Spot) -> None:
        self._cursor = cursor
        if self.board.offers is None:
            self.pointer.say("Still looking for shapes")
        elif self.way is Way.EDIT:
            if handle := self._handle:
                self._cancel_gesture()
                self.do(lambda state: state.reshaping(handle, cursor.snap_to(state.source)))
        elif self.is_tracing:
            corner = cursor.snap_to(self.board.source)
            if len(self._corners) > 2 and corner == self._corners[0] and self.role not in LINE_ROLES:
                self._on_right_clicked()
            elif corner not in self._corners[-1:]:
                self._corners.append(corner)
                self._preview()
        elif cursor == self._probed_at:
            self._apply_option()
        else:
            self._find_options(cursor, self._apply_option)

    def _apply_option(self) -> None:
        for option in self._options[self._option_index : self._option_index + 1]:
            if option.taken:
                self.do(partial(Board.dropping, pick=option.taken))
            else:
                self.do(partial(Board.taking, role=self.role, found=option.found, is_cut=self.is_cutting))

    def _on_right_clicked(self) -> None:
        if corners := self._corners:
            self._cancel_gesture()
            is_line = self.role in LINE_ROLES
            self.do(
                lambda state: state.taking(self.role, state.source.traced(corners, is_line), self.is_cutting)
            )
        elif self._options:
            self._option_index = (self._option_index + 1) % len(self._options)
            self._preview()

    def _preview(self) -> None:
        """Outline what a click would do, and say so beside the cursor."""
        shapes, text = [], ""
        if self._cursor and (self.is_tracing or self._handle) and self.board.offers is not None:
            corner = self._cursor.snap_to(self.board.source)
            corners = self._handle.moved(corner) if self._handle else [*self._corners, corner]
            is_area = len(corners) > 2 and self.role not in LINE_ROLES
            outline = (
                shapely.Polygon(corners)
                if is_area
                else shapely.LineString(corners if len(corners) > 1 else [corner, corner])
            )
            shapes = [self.board.source.to_map(shape) for shape in (outline, shapely.Point(corner))]
            size = f"{shapes[0].area:,.0f} sq ft" if is_area else f"{shapes[0].length:,.1f} ft"
            size = size if self.board.is_scaled else ""
            text = size if self._handle else f"{size}\nRight-click to finish" if self._corners else ""
        elif self._cursor and self._options:
            option, count = self._options[self._option_index], len(self._options)
            shapes = [self.board.source.to_map(option.found.shape)]
            verb = "drop it" if option.taken else "cut it out" if self.is_cutting else "take it"
            others = f"\nRight-click: next ({self._option_index + 1} of {count})" if count > 1 else ""
            size = f"{option.found.sqft:,} sq ft. " if self.board.is_scaled else ""
            text = f"{size}Click to {verb}.{others}"
        elif self._probed_at:
            text = "No lines close round this point. Use Trace."
        self.outlines.draw("hover", shapes, IN_HAND, 3, 60)
        self.pointer.say(text.strip())
