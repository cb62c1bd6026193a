"""Picking shapes on the map, from a drawing or anything else that is Pickable."""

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

SEARCH, PAGE, _PROBE = "search", "page", "probe"
IN_HAND, _LIT = "#00a8d8", "#1769d6"


class Way(Enum):
    CLICK = "Click"
    TRACE = "Trace"
    EDIT = "Edit"


class Picker(QObject):
    changed = pyqtSignal()
    took = pyqtSignal(object)  # the Pick
    shutting_down = pyqtSignal()

    def __init__(self, desk: "Desk", canvas: QgsMapCanvas) -> None:
        super().__init__(desk)
        self._desk, self._canvas = desk, canvas
        self.board = Board()
        self.role, self.way, self.is_cutting = Role.SITE, Way.CLICK, False
        self.pointer, self.outlines = Pointer(canvas), Outlines(canvas)
        self.probes = Jobs(self)  # apart from the desk's, so that the preview never waits on a review
        self.history: list[Takeoff] = []
        self._is_visible = self.is_shut = False
        self._shown: tuple[object, ...] = ()
        self._spot: Spot | None = None  # where the pointer is
        self._options: list[Option] = []
        self._probed: Spot | None = None
        self._choice = 0
        self._corners: list[XY] = []
        self._grip: Grip | None = None
        pointer = self.pointer
        pointer.moved.connect(self._moved)
        pointer.pressed.connect(self._pressed)
        pointer.clicked.connect(self._clicked)
        pointer.right_clicked.connect(self._right_clicked)
        pointer.undone.connect(self.undo)
        pointer.escaped.connect(self._let_go)
        pointer.left_the_map.connect(self._left)
        pointer.deactivated.connect(self._put_down)
        self.probes.idle.connect(self._probe)
        QgsProject.instance().cleared.connect(self._project_cleared)
        desk.opened.connect(self._opened)
        desk.drafted.connect(self._follow)

    @property
    def is_on(self) -> bool:
        return bool(self._canvas.mapTool() is self.pointer)

    @property
    def is_tracing(self) -> bool:
        return self.way is Way.TRACE or (self.way is Way.CLICK and self.role in LINE_ROLES)

    def start(self, role: Role | None = None, way: Way = Way.CLICK, is_cutting: bool = False) -> None:
        self.role, self.way, self.is_cutting = role or self.role, way, is_cutting
        self._let_go()
        if not backdrop_layers():  # the user has removed them, or opened another project
            self._shown = ()
            self._show_source()
        self._search()
        self.pointer.take_up()
        self._redraw()

    def show(self, source: Pickable) -> None:
        """Take another of the plan's sources in hand."""
        self.board = replace(self.board, in_hand=self.board.sources.index(source), offers=None)
        self._let_go()
        self._show_source()
        self._search()
        self._redraw()

    def set_visible(self, is_visible: bool) -> None:
        if self.is_shut:
            return
        self._is_visible = is_visible
        if not is_visible:
            self.pointer.put_down()
        self._redraw()

    def do(self, change: Callable[[Board], Board]) -> None:
        try:
            board = change(self.board)
        except InputError as refusal:
            self._desk.refuse(refusal)
            return
        if board.takeoff != self.board.takeoff:
            before, self.board = self.board.takeoff, board
            self.history.append(before)
            self._desk.amend(takeoff=board.takeoff)
            for pick in board.takeoff.picks:
                if not any((one.role, one.id) == (pick.role, pick.id) for one in before.picks):
                    self.took.emit(pick)

    def undo(self) -> None:
        if self._corners:
            self._corners.pop()
            self._preview()
        elif self.history:
            self._desk.amend(takeoff=self.history.pop())

    def try_out(self, board: Board | None) -> None:
        """Show a placement that is not yet chosen, or with None the one that is."""
        if self._desk.draft:
            self.board = board or replace(self.board, takeoff=self._desk.takeoff)
            self._show_source()
            self._redraw()

    def zoom(self) -> None:
        """To the site, or its likeliest shape, or else all of the source."""
        board = self.board
        likeliest = [board.source.to_map(one.shape) for one in (board.offers or {}).get(Kind.SITE, ())[:1]]
        shapes = board.shapes(Role.SITE) or likeliest
        box = bounding_box(shapes) if shapes else backdrop_extent()
        if not box.isNull():
            self._desk.map.zoom_when_loaded(box)

    def shut_down(self) -> None:
        self.shutting_down.emit()
        self.is_shut = True
        self.probes.shut_down()
        self.pointer.shut_down()
        self.outlines.clear()

    def _project_cleared(self) -> None:
        if not self.is_shut:
            self.pointer.put_down()
            self.outlines.clear()

    def _opened(self) -> None:
        self.board, self.history = Board(), []
        self.pointer.put_down()
        self._follow()
        if self.board.sources and self._desk.inspection.problem and not self._desk.saved:
            self.start(Role.SITE)  # even where a name gives one, since setbacks often share its layer

    def _follow(self) -> None:
        draft, sources = self._desk.draft, self._desk.inspection.drawings
        if draft is None:
            return
        is_new = sources != self.board.sources
        if is_new:
            self.board = Board(sources, min(self.board.in_hand, max(len(sources) - 1, 0)))
        self._probed = None
        self.board = replace(self.board, takeoff=self._desk.takeoff)
        self._show_source()
        if is_new:
            self._let_go()
            self._search()
        if not sources:
            self.pointer.put_down()
        self._redraw()
        self._probe()

    def _show_source(self) -> None:
        board, desk = self.board, self._desk
        shown = (board.unplaced_source, board.takeoff.placement) if board.sources else ()
        if shown != self._shown:
            if shown:
                desk.map.start_in_county_grid()
            was_shown, self._shown = bool(self._shown), shown
            show_backdrop(board.source if shown else None, desk.map.layers())
            if shown and (not desk.saved or (was_shown and board.offers is not None)):
                self.zoom()

    def _search(self) -> None:
        board = self.board

        def done(searched: Board) -> None:
            if (self.board.sources, self.board.in_hand) == (board.sources, board.in_hand):
                known = {**searched.known, **self.board.known}
                self.board = replace(self.board, offers=searched.offers, known=known)
                if not self._desk.saved:
                    self.zoom()
                self._redraw()
                self._probe()

        if board.sources and board.offers is None:
            self._desk.jobs.cancel(SEARCH)
            self._desk.jobs.start(SEARCH, "Looking for shapes", board.searched, done, self._desk.refuse)

    def _redraw(self) -> None:
        board = self.board
        self.outlines.clear()
        if self._is_visible and board.sources:
            lit = board.lit(self.role) if self.is_on and self.way is Way.CLICK and not self.is_cutting else ()
            self.outlines.draw("lit", [board.source.to_map(one.shape) for one in lit], _LIT, dashed=True)
            for role in TRACED_ROLES:
                by_name = [] if board.picks(role) else self._desk.inspection.shapes.get(role, ())
                tint = 0 if role is Role.SITE else 70 if role is self.role else 35
                self.outlines.draw(role, [*board.shapes(role), *by_name], ROLE_COLOURS[role], 3, tint)
        self.changed.emit()

    def _put_down(self) -> None:
        self._let_go()
        self.outlines.clear("lit")
        self.changed.emit()

    def _let_go(self) -> None:
        self._corners, self._grip, self._options, self._probed, self._spot = [], None, [], None, None
        self._preview()

    def _left(self) -> None:
        self._spot, self._options, self._probed = None, [], None
        self._preview()

    def _moved(self, spot: Spot) -> None:
        self._spot = spot
        self._probe()
        if self.way is not Way.CLICK or self.is_tracing:
            self._preview()

    def _probe(self) -> None:
        """Find what is under the pointer. Where it has moved on meanwhile, only its last place is asked."""
        is_wanted = self._spot not in (None, self._probed) and self.way is Way.CLICK and not self.is_tracing
        if self._spot and is_wanted and self.board.offers is not None and not self.probes.has(_PROBE):
            self._ask(self._spot, lambda: None)

    def _ask(self, spot: Spot, then: Callable[[], object]) -> None:
        board, asked = self.board, (self.role, self.is_cutting)

        def done(options: Sequence[Option]) -> None:
            if not self.is_on or asked != (self.role, self.is_cutting) or board.sources != self.board.sources:
                return
            if [one.found.sqft for one in options] != [one.found.sqft for one in self._options]:
                self._choice = 0
            self._options, self._probed = list(options), spot if board.takeoff == self.board.takeoff else None
            self._preview()
            then()

        def refused(refusal: InputError) -> None:
            done(())
            self.pointer.say(refusal.in_dock)

        self.probes.start(_PROBE, "", lambda _: board.options(asked[0], spot.at, asked[1]), done, refused)

    def _pressed(self, spot: Spot) -> None:
        if self.way is Way.EDIT:
            try:
                self._grip = self.board.grip(self.role, spot.at, spot.reach_ft)
            except InputError as refusal:
                self._desk.refuse(refusal)

    def _clicked(self, spot: Spot) -> None:
        self._spot = spot
        if self.board.offers is None:
            self.pointer.say("Still looking for shapes")
        elif self.way is Way.EDIT:
            if grip := self._grip:
                self._let_go()
                self.do(lambda board: board.reshaping(grip, spot.snap_to(board.source)))
        elif self.is_tracing:
            corner = spot.snap_to(self.board.source)
            if len(self._corners) > 2 and corner == self._corners[0] and self.role not in LINE_ROLES:
                self._right_clicked()
            elif corner not in self._corners[-1:]:
                self._corners.append(corner)
                self._preview()
        elif spot == self._probed:
            self._take()
        else:
            self._ask(spot, self._take)

    def _take(self) -> None:
        for option in self._options[self._choice : self._choice + 1]:
            if option.taken:
                self.do(partial(Board.dropping, pick=option.taken))
            else:
                self.do(partial(Board.taking, role=self.role, found=option.found, is_cut=self.is_cutting))

    def _right_clicked(self) -> None:
        if corners := self._corners:
            self._let_go()
            is_line = self.role in LINE_ROLES
            self.do(
                lambda board: board.taking(self.role, board.source.traced(corners, is_line), self.is_cutting)
            )
        elif self._options:
            self._choice = (self._choice + 1) % len(self._options)
            self._preview()

    def _preview(self) -> None:
        shapes, words = [], ""
        if self._spot and (self.is_tracing or self._grip) and self.board.offers is not None:
            corner = self._spot.snap_to(self.board.source)
            corners = self._grip.moved(corner) if self._grip else [*self._corners, corner]
            is_area = len(corners) > 2 and self.role not in LINE_ROLES
            drawn = (
                shapely.Polygon(corners)
                if is_area
                else shapely.LineString(corners * (1 + (len(corners) < 2)))
            )
            shapes = [self.board.source.to_map(shape) for shape in (drawn, shapely.Point(corner))]
            size = f"{shapes[0].area:,.0f} sq ft" if is_area else f"{shapes[0].length:,.1f} ft"
            size *= self.board.is_scaled
            words = size if self._grip else f"{size}\nRight-click to finish" if self._corners else ""
        elif self._spot and self._options:
            option, count = self._options[self._choice], len(self._options)
            shapes = [self.board.source.to_map(option.found.shape)]
            act = "drop it" if option.taken else "cut it out" if self.is_cutting else "take it"
            others = f"\nRight-click: next ({self._choice + 1} of {count})" * (count > 1)
            words = f"{option.found.sqft:,} sq ft. " * self.board.is_scaled + f"Click to {act}.{others}"
        elif self._probed:
            words = "No lines close round this point. Use Trace."
        self.outlines.draw("in hand", shapes, IN_HAND, 3, 60)
        self.pointer.say(words.strip())
