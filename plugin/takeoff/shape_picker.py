"""Picking shapes with the mouse on the map, from a drawing, a sheet or the map itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING

import shapely
from qgis.core import QgsProject
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal
from shapely.geometry.base import BaseGeometry

from ...core.base.errors import InputError
from ...core.dock.draft import HalfTraced
from ...core.dock.pick_state import ClickOption, PickState, VertexHandle
from ...core.intake.layers.cleaning import LINE_ROLES
from ...core.intake.takeoff.candidates import OVER_LAYERS, MapView, Proposal
from ...core.model.plan import PRACTICE_ROLES, Role
from ...core.model.takeoff import XY, Takeoff
from ..jobs import JobQueue
from ..map.backdrop import backdrop_layers, show_backdrop
from ..map.pointer import CursorPosition, PointerTool
from .overlay import HOVER_COLOR, draw_takeoff, extent_to_show, preview_option, preview_outline
from .shape_search import SEARCH_JOB, ShapeSearch

if TYPE_CHECKING:
    from ..open_plan import OpenPlan

PAGE_JOB = "page"


class PickMode(Enum):
    """What a click on the map does: pick a shape, add a corner to a new one, or drag a corner."""

    CLICK = "Click"
    TRACE = "Trace"
    EDIT = "Edit"


class ShapePicker(QObject):
    """Turns the mouse on the map into changes to the takeoff."""

    changed = pyqtSignal()
    pick_added = pyqtSignal(object)  # the Pick

    def __init__(self, session: "OpenPlan", canvas: QgsMapCanvas) -> None:
        super().__init__(session)
        self._session, self._canvas = session, canvas
        self.pick_state = PickState()
        self.role, self.pick_mode, self.is_cutting = Role.SITE, PickMode.CLICK, False
        self.pointer = pointer = PointerTool(canvas)
        self.rubber_bands = pointer.marks
        self.hover_jobs = JobQueue(self, session.show_refusal)  # its own, so as never to wait on a review
        self.search = ShapeSearch(self, session.jobs, JobQueue(self, session.show_refusal))
        self.undo_stack: list[Takeoff] = []
        self.is_visible = self.is_shut_down = False
        self._backdrop_key: tuple[object, ...] = ()
        self._cursor: CursorPosition | None = None  # where the pointer is
        self._options: list[ClickOption] = []
        self._probed_at: CursorPosition | None = None
        self._option_index = 0
        self._corners: list[XY] = []
        self._handle: VertexHandle | None = None
        pointer.moved.connect(self._on_moved)
        pointer.pressed.connect(self._on_pressed)
        pointer.clicked.connect(self._on_clicked)
        pointer.right_clicked.connect(self._on_right_clicked)
        pointer.undo_pressed.connect(self.undo)
        pointer.escape_pressed.connect(self._cancel_gesture)
        pointer.left_map.connect(self._on_left_map)
        pointer.deactivated.connect(self._on_deactivated)
        self.hover_jobs.idle.connect(self._probe)
        QgsProject.instance().cleared.connect(self._on_project_cleared)
        session.shutting_down.connect(pointer.shut_down)
        session.plan_opened.connect(self._on_opened)
        session.draft_changed.connect(self._sync_with_draft)

    @property
    def is_picking(self) -> bool:
        """Whether picking is the map's tool."""
        return bool(self._canvas.mapTool() is self.pointer)

    @property
    def is_over_map(self) -> bool:
        """Whether the plan is traced over the map, with no drawing or sheet."""
        return any(isinstance(source, MapView) for source in self.pick_state.sources)

    @property
    def is_over_layers(self) -> bool:
        """Whether practices are being added to a plan of GIS layers."""
        return OVER_LAYERS in self.pick_state.sources

    @property
    def can_click(self) -> bool:
        """Whether a click can find a shape for the role, which must otherwise be traced."""
        return not (self.is_over_map or self.role in (Role.DRIVES, Role.CHANNELS))  # drawn by their edges

    @property
    def is_tracing(self) -> bool:
        return self.pick_mode is PickMode.TRACE or (self.pick_mode is PickMode.CLICK and not self.can_click)

    @property
    def proposal(self) -> Proposal:
        """The first choices to show all together, unless the layers' names have settled the plan."""
        is_settled = not (self._session.inspection.problem or self.pick_state.takeoff.shape_picks)
        return {} if is_settled else self.pick_state.open_proposal

    def start(
        self, role: Role | None = None, mode: PickMode = PickMode.CLICK, is_cutting: bool = False
    ) -> None:
        """Make picking the map's tool, for a role or else the current one."""
        role = role or self.role
        if self._corners and not self.is_picking and role is self.role:  # left half traced, to pan or zoom
            mode, is_cutting = PickMode.TRACE, self.is_cutting
        is_same_role, self.role, self.pick_mode, self.is_cutting = role is self.role, role, mode, is_cutting
        if not self.pick_state.sources:
            self._sync_with_draft()
        self._on_left_map() if is_same_role and self.is_tracing else self._cancel_gesture()
        if not backdrop_layers():  # the user has removed them, or opened another project
            self._backdrop_key = ()
            self._update_backdrop()
        state = self.pick_state
        if state.sources and not (state.is_searched or self._session.jobs.has(SEARCH_JOB)):
            self.search.find_candidates()
        self.pointer.uses_project_snapping = self.is_over_map
        self.pointer.make_current()
        self._redraw()

    def show_source(self, index: int) -> None:
        """Pick from another of the plan's drawings or sheets."""
        self.pick_state = replace(self.pick_state, source_index=index, candidates_by_kind=None, proposal={})
        self._cancel_gesture()
        self._update_backdrop()
        self.search.find_candidates()
        self._redraw()

    def show_found(self, state: PickState, zooms: bool) -> None:
        """Take in what a search has found. The map never moves under the pointer."""
        self.pick_state, self._probed_at = state, None
        if zooms and not (self._session.saved or self._corners or self._canvas.underMouse()):
            self.zoom()
        self._redraw()
        self._probe()

    def set_visible(self, is_visible: bool) -> None:
        if self.is_shut_down:
            return
        self.is_visible = is_visible
        if not is_visible:
            self.pointer.restore_previous_tool()
        self._redraw()

    def apply_change(self, change: Callable[[PickState], PickState]) -> None:
        """Apply a change to the takeoff as one step for Undo, or show why it is refused."""
        state = self.pick_state
        with self._session.showing_refusal():
            state = change(state)
        if state.takeoff != self.pick_state.takeoff:
            before, self.pick_state, self.search.news = self.pick_state.takeoff, state, ""
            if state.takeoff.sheets != before.sheets:  # a new scale must not wait for the search
                self._session.jobs.cancel(SEARCH_JOB)
            self.undo_stack.append(before)
            self._session.update_draft(takeoff=state.takeoff)
            earlier = {(pick.role, pick.id) for pick in before.picks}
            for pick in [pick for pick in state.takeoff.picks if (pick.role, pick.id) not in earlier][-1:]:
                self.pick_added.emit(pick)

    def change_takeoff(self, change: Callable[[Takeoff], Takeoff]) -> None:
        self.apply_change(lambda state: replace(state, takeoff=change(state.takeoff)))

    def undo(self) -> None:
        """Take back the last corner being traced, or else the last change."""
        if self._corners:
            self._set_corners(self._corners[:-1])
        elif self.undo_stack:
            self._session.update_draft(takeoff=self.undo_stack.pop())

    def preview_placement(self, state: PickState | None) -> None:
        """Show a placement that is not yet chosen, or with None the one that is."""
        if self._session.draft:
            self.pick_state = state or replace(self.pick_state, takeoff=self._session.takeoff)
            self._update_backdrop()
            self._redraw()

    def zoom(self) -> None:
        sent = self._session.inspection.shapes.get(Role.SITE, ()) if self.is_over_layers else ()
        box = extent_to_show(self.pick_state, sent)
        if not box.isNull():
            self._session.map.zoom_when_loaded(box)

    def _on_project_cleared(self) -> None:
        if not self.is_shut_down:
            self.pointer.restore_previous_tool()
            self.rubber_bands.clear()

    def _on_opened(self) -> None:
        session = self._session
        kept = (session.draft and session.draft.half_traced) or HalfTraced(Role.SITE, (), False, 0)
        self.pick_state, self.undo_stack, self._corners = PickState((), kept.source_index), [], []
        self.role = kept.role
        self.pointer.restore_previous_tool()
        self._on_deactivated()
        self._sync_with_draft()
        if not self.pick_state.sources:
            return
        self.is_cutting, self._corners = kept.is_cut, list(kept.corners)
        if kept.corners and not session.saved:
            self.start()
        elif session.inspection.problem and not (session.saved or self.is_over_layers):
            # Even where a name gives the site, since setbacks often share its layer.
            self.start(Role.DISTURBED if self.pick_state.picks(Role.SITE) else Role.SITE)

    def _sync_with_draft(self) -> None:
        draft, sources = self._session.draft, self._session.inspection.pick_sources
        if draft is None:
            return
        if self._session.inspection.is_gis and (self.role in PRACTICE_ROLES or draft.takeoff.shape_picks):
            sources = (OVER_LAYERS,)
            self.role = self.role if self.role in PRACTICE_ROLES else PRACTICE_ROLES[0]
            self._session.map.set_county_crs_if_empty()
        is_new = sources != self.pick_state.sources
        if is_new:
            self.pick_state = PickState(sources, min(self.pick_state.source_index, max(len(sources) - 1, 0)))
        self._probed_at = None
        if self.pick_state.takeoff != self._session.takeoff:
            self.pick_state = replace(self.pick_state, takeoff=self._session.takeoff)
        self._update_backdrop()
        self.search.find_picked_shapes()
        if is_new and sources:
            self._on_left_map()
            self.search.find_candidates()
        if not sources:
            self.pointer.restore_previous_tool()
        self._redraw()
        self._probe()

    def _update_backdrop(self) -> None:
        state, session = self.pick_state, self._session
        has_backdrop = state.sources and not self.is_over_map
        key = (state.unplaced_source, state.takeoff.placement) if has_backdrop else ()
        if key != self._backdrop_key:
            if key:
                session.map.set_county_crs_if_empty()
            was_shown, self._backdrop_key = bool(self._backdrop_key), key
            show_backdrop(state.source if key else None, session.map.layers())
            if key and (not session.saved or (was_shown and state.is_searched)):
                self.zoom()

    def _redraw(self) -> None:
        self.search.search_closely()
        self.rubber_bands.clear()
        if self.is_visible and self.pick_state.sources:
            is_choosing = self.is_picking and self.pick_mode is PickMode.CLICK and not self.is_cutting
            draw_takeoff(self, self._session.inspection.shapes, is_choosing)
            self._preview()
        self.changed.emit()

    def _on_deactivated(self) -> None:
        self._handle = None
        self._on_left_map()
        self.rubber_bands.clear("suggested")
        self.changed.emit()

    def _cancel_gesture(self) -> None:
        self._handle = None
        if self._corners:
            self._set_corners([])
        self._on_left_map()

    def _set_corners(self, corners: list[XY]) -> None:
        self._corners = corners
        kept = HalfTraced(self.role, tuple(corners), self.is_cutting, self.pick_state.source_index)
        self._session.keep_half_traced(kept if corners else None)
        self._preview()

    def _on_left_map(self) -> None:
        self._cursor, self._options, self._probed_at = None, [], None
        self._preview()

    def _on_moved(self, cursor: CursorPosition) -> None:
        self._cursor = cursor
        self._probe()
        if self.pick_mode is not PickMode.CLICK or self.is_tracing:
            self._preview()

    def _probe(self) -> None:
        """Find what is under the pointer. Where it has moved on meanwhile, only its last place is asked."""
        cursor, is_clicking = self._cursor, self.pick_mode is PickMode.CLICK and not self.is_tracing
        is_ready = self.pick_state.is_searched and not self.hover_jobs.current
        if cursor and cursor != self._probed_at and is_clicking and is_ready:
            self._find_options(cursor, lambda: None)

    def _find_options(self, cursor: CursorPosition, on_found: Callable[[], object]) -> None:
        """Find in the background what a click there could mean, preview the first, and call `on_found`."""
        state, role, is_cutting = self.pick_state, self.role, self.is_cutting

        def on_done(options: Sequence[ClickOption]) -> None:
            asked = (role, is_cutting, state.sources)
            if not self.is_picking or asked != (self.role, self.is_cutting, self.pick_state.sources):
                return
            if [new.candidate.sqft for new in options] != [old.candidate.sqft for old in self._options]:
                self._option_index = 0
            self._options = list(options)
            self._probed_at = cursor if state.takeoff == self.pick_state.takeoff else None
            self._preview()
            on_found()

        def on_error(error: InputError) -> None:
            on_done(())
            self.pointer.show_hint(error.in_dock)

        def find() -> list[ClickOption]:
            if role in LINE_ROLES:
                return state.lines_at(role, cursor.xy_ft, cursor.reach_ft)
            return state.options_at(role, cursor.xy_ft, is_cutting)

        self.hover_jobs.run(find, on_done, on_error)

    def _on_pressed(self, cursor: CursorPosition) -> None:
        if self.pick_mode is PickMode.EDIT:
            with self._session.showing_refusal():
                self._handle = self.pick_state.handle_at(self.role, cursor.xy_ft, cursor.reach_ft)

    def _on_clicked(self, cursor: CursorPosition) -> None:
        self._cursor = cursor
        if self.pick_mode is PickMode.EDIT:
            if handle := self._handle:
                self._cancel_gesture()
                self.apply_change(lambda state: state.with_corner_moved(handle, cursor.snap_to(state.source)))
        elif self.is_tracing:
            corner = self._snap(cursor)
            if len(self._corners) > 2 and corner == self._corners[0] and self.role not in LINE_ROLES:
                self._on_right_clicked()
            elif corner not in self._corners[-1:]:
                self._set_corners([*self._corners, corner])
        elif not self.pick_state.is_searched:
            self.pointer.show_hint(self.search.status)
        elif cursor == self._probed_at:
            self._apply_option()
        else:
            self._find_options(cursor, self._apply_option)

    def _snap(self, cursor: CursorPosition) -> XY:
        if self._handle:  # or a corner that is dragged a little would snap back to itself
            return cursor.snap_to(self.pick_state.source)
        closing = self._corners[:1] if self._corners[2:] else ()
        return self.pick_state.snap(cursor.xy_ft, cursor.reach_ft, closing)

    def _apply_option(self) -> None:
        if not self._options[self._option_index :]:
            return
        option = self._options[self._option_index]
        if pick := option.existing_pick:
            self.apply_change(lambda state: state.without_pick(pick))
        else:
            self.apply_change(lambda state: state.with_pick(self.role, option.candidate, self.is_cutting))

    def _on_right_clicked(self) -> None:
        if corners := self._corners:
            with self._session.showing_refusal():  # the corners stay, for Undo to take back the faulty ones
                traced = self.pick_state.source.trace(corners, self.role in LINE_ROLES)
                self._cancel_gesture()
                self.apply_change(lambda state: state.with_pick(self.role, traced, self.is_cutting))
        elif self._options:
            self._option_index = (self._option_index + 1) % len(self._options)
            self._preview()

    def _preview(self) -> None:
        """Outline what a click would do, and say so beside the cursor."""
        state, text = self.pick_state, ""
        shapes: list[BaseGeometry] = []
        if self._cursor and (self.is_tracing or self._handle):
            corner = self._snap(self._cursor)
            corners = self._handle.corners_after_move(corner) if self._handle else [*self._corners, corner]
            shapes, size = preview_outline(state, corners, corner, self.role in LINE_ROLES)
            text = size if self._handle else f"{size}\nRight-click to finish" if self._corners else ""
        elif self._corners and state.sources and self.is_visible:
            shapes = [state.source.to_map(shapely.LineString([self._corners[0], *self._corners]))]
        elif self._cursor and self._options:
            shapes, text = preview_option(state, self._options, self._option_index, self.is_cutting)
        elif self._probed_at:
            lacks = "No line is drawn at" if self.role in LINE_ROLES else "No outline surrounds"
            text = f"{lacks} this point. Use Trace."
        self.rubber_bands.draw("hover", shapes, HOVER_COLOR, 3, 60)
        self.pointer.show_hint(text.strip())
