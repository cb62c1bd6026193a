"""Choosing a PDF's page, and giving it a scale. Its shapes are then picked as a drawing's are."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import shapely
from qgis.PyQt.QtGui import QHideEvent, QShowEvent
from qgis.PyQt.QtWidgets import QLabel, QLineEdit, QWidget

from ...core.base.errors import InputError
from ...core.base.formatting import format_number
from ...core.dock import sheets
from ...core.intake.takeoff.pdf import scales
from ...core.intake.takeoff.pdf.replay import TakeoffReplay
from ...core.intake.takeoff.pdf.view import SheetView
from ...core.model.plan import Role
from ...core.model.sheets import POINTS_PER_INCH, format_scale
from ...core.model.takeoff import XY, Scale, Takeoff
from ..map.backdrop import backdrop_layers
from ..map.pointer import CursorPosition, PointerTool, RubberBands
from ..map.sheet_picture import SheetRenderer
from ..session import ReviewSession
from ..widgets.controls import Label, button, line_edit
from ..widgets.html_view import theme_colors
from ..widgets.layouts import StatusArea, column, row, widget_with
from .overlay import HOVER_COLOR, ROLE_COLORS
from .page_chooser import PageChooser
from .place_form import PlaceForm
from .shape_picker import PAGE_JOB

_MIN_EDITOR_PX = 40
_MEASURE_PROMPTS = (
    "Type the scale, or click one end of the scale bar or of a length that you know.",
    "Click its other end.",
    "Type how many feet that is, and press Enter.",
)
_LINE_UP_PROMPTS = (
    "Click a corner of the site's outline.",
    "Click where that corner is drawn on this page.",
    "Click another corner of the outline, far from the first.",
    "Click where that one is drawn on this page.",
)
_NO_SITE = "Pick the site on the first page. Its corners are what line the pages up."


class SheetForm(QWidget):
    def __init__(self, session: ReviewSession, placing: PlaceForm) -> None:
        super().__init__()
        self._session, self._picker, self._placing = session, session.picker, placing
        canvas = session.picker.pointer.canvas()
        self.page_chooser = PageChooser(session)
        self.sheet_picture = SheetRenderer(  # its layer is only its edge, and unchecking that hides it
            canvas, session.show_refusal, self, lambda: bool({*backdrop_layers()} & {*canvas.layers()})
        )
        self.pointer, self.earlier_bands = PointerTool(canvas), RubberBands(canvas)
        self._prompts: tuple[str, ...] = ()  # one for each click that is asked for
        self._clicks: list[XY] = []
        self._pending_page: tuple[str, int, object] | None = None  # its file, number and, once read, sheet
        self._was_scaled = True
        self._lay_out()
        self.page_chooser.page_chosen.connect(self._open_page)
        self.page_chooser.pages_counted.connect(self._on_pages_counted)
        self.pointer.moved.connect(self._on_moved)
        self.pointer.clicked.connect(self._on_clicked)
        self.pointer.escape_pressed.connect(self._stop_prompts)
        self.pointer.undo_pressed.connect(self._undo_click)
        self._picker.pointer.activated.connect(self._stop_prompts)
        self._picker.changed.connect(self.refresh)
        for shut_down in (self.sheet_picture.shut_down, self.pointer.shut_down, self.earlier_bands.clear):
            session.shutting_down.connect(shut_down)

    def _lay_out(self) -> None:
        self.scale_edit = self._number_edit("Feet to the inch", "Feet", self._set_typed_scale)
        self.feet_edit = self._number_edit("Feet between the two points", "Feet", self._set_measured_scale)
        name = "The lot's known area, in square feet"
        self.lot_area_edit = self._number_edit(name, "sq ft", self._set_lot_area)
        measure = partial(self._start_prompts, _MEASURE_PROMPTS)
        line_up = partial(self._start_prompts, _LINE_UP_PROMPTS)
        self.measure_button = button("Measure…", measure, "From a scale bar or a known length")
        tooltip = "Take the lot's area from a parcel on the map"
        self.parcel_button = button("Parcel…", self._ask_parcel, tooltip)
        tooltip = "Take the scale from the lot's area"
        self.scale_by_lot_button = button("Scale by it", self._scale_to_lot, tooltip)
        self.line_up_button = button("Line up…", line_up, "By two corners of the site")
        self.cancel_button = button("Cancel", self._stop_prompts)
        self.scale_status_label, self.prompt_label, self.overlay_label = Label(), Label(bold=True), Label()
        scale = row(QLabel("Scale: 1 in ="), self.scale_edit, QLabel("ft"), self.measure_button)
        lot = row(QLabel("Lot area"), self.lot_area_edit, self.parcel_button, self.scale_by_lot_button)
        overlay = row(StatusArea(self.overlay_label, lines=2), self.line_up_button)
        self._scale_controls, self._overlay_controls = widget_with(column(scale, lot)), widget_with(overlay)
        self._prompt_controls = widget_with(row(self.feet_edit, self.cancel_button))
        self.feet_edit.setMaximumWidth(2 * _MIN_EDITOR_PX)
        prompt = row(self.prompt_label, self._prompt_controls, stretch=self.prompt_label)
        self._status_area = StatusArea(prompt, self.scale_status_label, lines=3)
        controls = (self._scale_controls, self._overlay_controls)
        self.setLayout(column(self.page_chooser, *controls, self._status_area))

    def _number_edit(self, name: str, hint: str, on_typed: Callable[[str], None]) -> QLineEdit:
        line = line_edit(name, hint)
        line.setMinimumWidth(_MIN_EDITOR_PX)
        line.editingFinished.connect(partial(self._commit_typing, line, on_typed))
        return line

    @property
    def view(self) -> SheetView | None:
        """The current sheet, as it lies on the map. None for a drawing."""
        state = self._picker.pick_state
        return state.source if state.sources and isinstance(state.source, SheetView) else None

    def hideEvent(self, event: QHideEvent) -> None:
        if not (event.spontaneous() or self._picker.is_shut_down):
            self._stop_prompts()
            self.earlier_bands.clear()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def on_plan_opened(self) -> None:
        """Start afresh for another plan, and ask for the scale if its sheet has none."""
        self._pending_page, self._was_scaled = None, True
        for line in (self.scale_edit, self.lot_area_edit):
            line.setModified(False)
        self._stop_prompts()
        self.refresh(is_another_plan=True)
        if self.view and not self.view.is_scaled:
            self._start_prompts(_MEASURE_PROMPTS)
        inspection = self._session.inspection
        is_packet = inspection.uses_pdf_sheets and len(inspection.application.packet.documents) > 1
        if is_packet and not (self._session.takeoff.sheets or self._session.saved or inspection.layers):
            self.start_measuring()

    def start_measuring(self) -> None:
        """Ask for the next thing on the sheet in hand, or else open the likeliest plan sheet."""
        if self.view:
            self._picker.zoom()
            self._start_next_step()
        elif sheet := self._session.inspection.application.packet.sheet_to_measure:
            self._open_page(sheet.file, sheet.page)
        else:
            self._session.banner.show_message("No page looks like a plan sheet. Click the one to measure.")

    def refresh(self, is_another_plan: bool = False) -> None:
        if self._picker.is_shut_down or self._show_pending_page():
            return
        view, inspection = self.view, self._session.inspection
        files = inspection.pdfs if inspection.uses_pdf_sheets else ()
        page = (view.sheet_page.file, view.sheet_page.number) if view else None
        self.page_chooser.show_files(files, page, is_another_plan)
        shown = view.sheet.page.pdf_page if view else None
        self.sheet_picture.show(shown, lambda points: view.to_map(view.from_page(points)) if view else points)
        self._draw_earlier_shapes(view)
        is_first = view is not None and self._picker.pick_state.source_index == 0
        self._scale_controls.setVisible(is_first)
        self._overlay_controls.setVisible(view is not None and not is_first)
        self._status_area.setVisible(view is not None)
        self.prompt_label.show_text(self._prompts[len(self._clicks)] if self._prompts else "")
        self._prompt_controls.setVisible(bool(self._prompts))
        self.feet_edit.setVisible(self._prompts == _MEASURE_PROMPTS and len(self._clicks) == 2)
        self.scale_status_label.show_text("")
        if view and (replay := inspection.replay):
            self._show_scale(view) if is_first else self._show_overlay(view, replay)

    def _show_scale(self, view: SheetView) -> None:
        # The boxes follow the draft, since the view has a typed figure only once the sheet is read again.
        setup = next(iter(self._session.takeoff.sheets), view.sheet_page)
        verdict = self._session.inspection.size
        feet_per_inch = setup.scale and setup.scale.feet_per_inch
        feet_per_inch = feet_per_inch or (round(view.feet_per_inch, 2) if view.is_scaled else None)
        for line, value in ((self.scale_edit, feet_per_inch), (self.lot_area_edit, setup.lot_sqft)):
            if not line.isModified():
                line.setText(format_number(value) if value else "")
        self.scale_by_lot_button.setEnabled(bool(setup.lot_sqft))
        printed = dict.fromkeys(own.words for own in scales.page_views(view.sheet.page) if not own.is_inset)
        text = f"The sheet says {', '.join(list(printed)[:4])}. " if printed else ""
        if setup.scale and view.is_scaled and not setup.scale.feet_per_inch:
            text += f"Scaled {scales.describe_scale_source(setup.scale)}. "
        if verdict and (view.is_scaled or setup.scale):
            text += "Confirm or change the scale below." if verdict.choices else verdict.sentence
        elif not self._prompts:
            text += "Type the scale, measure the bar, or give the lot's area."
        color = theme_colors(self).unknown if verdict and verdict.in_doubt else ""
        self.scale_status_label.show_text(" ".join([*view.sheet.page.omissions, text]), color)

    def _show_overlay(self, view: SheetView, replay: TakeoffReplay) -> None:
        first, fits = replay.unplaced_views[0].sheet_page, replay.is_aligned(view)
        text = f"Laid over page {first.number}, at {format_scale(view.feet_per_inch)}. "
        text += f"The site's outline {'follows' if fits else 'does not follow'} its lines."
        self.overlay_label.show_text(text, "" if fits else theme_colors(self).attention)

    def _draw_earlier_shapes(self, view: SheetView | None) -> None:
        self.earlier_bands.clear()
        if view and self._session.draft and self.isVisible():
            for role, shapes in self._session.draft.earlier_shapes.items():
                drawn = view.to_map(shapely.get_parts(shapes))
                self.earlier_bands.draw(role, drawn, ROLE_COLORS.get(role, HOVER_COLOR), dashed=True)

    def _on_pages_counted(self, file: str, pages: int) -> None:
        inspection = self._session.inspection
        is_plan = all(each.kind.may_be_plan for each in inspection.application.packet.documents if each.pages)
        is_open = self._session.takeoff.sheets or self._pending_page or self._session.saved
        if pages == len(inspection.pdfs) == 1 and is_plan and not (is_open or inspection.layers):
            self._open_page(file, 1)

    def _open_page(self, file: str, page: int) -> None:
        session, draft = self._session, self._session.draft
        self._stop_prompts()
        self._pending_page = (file, page, None)
        if draft is None or self._show_pending_page():
            return
        replay = session.inspection.replay and replace(session.inspection.replay, takeoff=session.takeoff)

        def on_done(loaded: tuple[Takeoff, object]) -> None:
            if self._pending_page == (file, page, None):
                self._pending_page = (file, page, loaded[1])
                self._picker.change_takeoff(lambda _: loaded[0])

        session.jobs.cancel(PAGE_JOB)
        work = partial(sheets.turn_to_page, draft, replay, file, page)
        session.jobs.start(PAGE_JOB, "Reading the sheet", work, on_done)

    def _show_pending_page(self) -> bool:
        """Show the page that was asked for, once it is among the sources, and say whether that happened."""
        wanted = self._pending_page[:2] if self._pending_page else None
        for index, source in enumerate(self._picker.pick_state.sources):
            if isinstance(source, SheetView) and (source.sheet_page.file, source.sheet_page.number) == wanted:
                self._pending_page = None
                self._picker.show_source(index)
                self._start_next_step()
                return True
        if (view := self.view) and view.is_scaled and not self._was_scaled:
            self._start_next_step()
        return False

    def _start_next_step(self) -> None:
        """Ask for the scale if there is none, or else for the first shape that is needed."""
        view, state = self.view, self._picker.pick_state
        self._was_scaled = bool(view and view.is_scaled)
        if not self.isVisibleTo(self.window()):  # the review came first, and a click must not now pick
            return
        if self._was_scaled:
            needed = (role for role in (Role.SITE, Role.DISTURBED) if not state.picks(role))
            self._picker.start(next(needed, None))
        else:
            self._start_prompts(_MEASURE_PROMPTS)
            self.scale_edit.setFocus()

    def _commit_typing(self, line: QLineEdit, callback: Callable[[str], None]) -> None:
        if line.isModified() and self.view:
            line.setModified(False)
            try:
                callback(line.text())
            except InputError as refusal:
                line.setModified(bool(line.text().strip()))  # so that it stays, to be corrected
                self._session.show_refusal(refusal)
            self.refresh()

    def _set_scale(self, scale: Scale) -> None:
        was_placed, self._was_scaled = self._picker.pick_state.takeoff.placement, False
        self._stop_prompts()
        self._picker.change_takeoff(partial(sheets.with_scale, scale=scale))
        if was_placed and not self._picker.pick_state.takeoff.placement:
            self._session.banner.show_message("The scale has changed, so place the sheet again.")

    def _set_typed_scale(self, text: str) -> None:
        self._set_scale(Scale(feet_per_inch=sheets.parse_in_range(text, "a scale", 0.1, 10_000)))

    def _set_measured_scale(self, text: str) -> None:
        if self.view and len(self._clicks) == 2:
            feet = sheets.parse_in_range(text, "a length in feet", 0.1, 100_000)
            self._set_scale(sheets.scale_between(self.view, self._clicks, feet))

    def _set_lot_area(self, text: str) -> None:
        self._picker.change_takeoff(partial(sheets.replace_first_sheet, lot_sqft=sheets.parse_lot_area(text)))

    def _ask_parcel(self) -> None:
        self._stop_prompts()
        self._placing.ask_for_parcel(lambda sqft: self._set_lot_area(str(round(sqft))))
        if not self._session.banner.message:
            self._session.banner.show_message("Find the parcel on the map, and click it.")

    def _scale_to_lot(self) -> None:
        self._set_scale(Scale(lot_sqft=self._picker.pick_state.takeoff.sheets[0].lot_sqft))
        if not self._picker.pick_state.picks(Role.SITE):
            self._picker.start(Role.SITE)

    def _start_prompts(self, prompts: tuple[str, ...]) -> None:
        if prompts == _LINE_UP_PROMPTS and not self._picker.pick_state.shapes(Role.SITE):
            self._session.show_refusal(_NO_SITE)
            return
        self._prompts, self._clicks = prompts, []
        self.pointer.marks.clear()
        self.feet_edit.clear()
        self.pointer.make_current()
        self.refresh()

    def _stop_prompts(self) -> None:
        was_asking, self._prompts, self._clicks = bool(self._prompts), (), []
        self.pointer.marks.clear()
        self.pointer.restore_previous_tool()
        if was_asking:
            self.refresh()

    def _undo_click(self) -> None:
        del self._clicks[-1:]
        self.pointer.marks.clear()
        self.refresh()

    def _snap(self, view: SheetView, cursor: CursorPosition) -> XY:
        if self._prompts == _LINE_UP_PROMPTS and len(self._clicks) % 2 == 0:
            corners = shapely.get_coordinates(self._picker.pick_state.shapes(Role.SITE)).tolist()
            return view.from_map(*min(corners, key=partial(math.dist, cursor.xy_ft), default=cursor.xy_ft))
        return cursor.snap_to(view)

    def _on_moved(self, cursor: CursorPosition) -> None:
        if (view := self.view) and self._prompts and not self.feet_edit.isVisible():
            self._draw_marks(view, [*self._clicks, self._snap(view, cursor)])

    def _draw_marks(self, view: SheetView, points: list[XY]) -> None:
        lines = [shapely.LineString(points[at : at + 2]) for at in range(0, len(points) - 1, 2)]
        shapes = [view.to_map(shape) for shape in (*lines, *shapely.points(points))]
        self.pointer.marks.draw("clicks", shapes, HOVER_COLOR, 2, 90)
        inches = sum(view.to_page(line).length for line in lines) / POINTS_PER_INCH
        is_measuring = lines and self._prompts == _MEASURE_PROMPTS
        self.pointer.show_hint(f"{inches:.3f} in on the sheet" if is_measuring else "")

    def _on_clicked(self, cursor: CursorPosition) -> None:
        if not ((view := self.view) and self._prompts):
            return
        self._clicks = [] if self.feet_edit.isVisible() else self._clicks
        self._clicks.append(self._snap(view, cursor))
        self._draw_marks(view, clicks := self._clicks)
        if len(clicks) == len(_LINE_UP_PROMPTS):
            self._stop_prompts()
            on_lot, on_page = clicks[::2], clicks[1::2]
            self._picker.change_takeoff(lambda takeoff: sheets.line_up_page(takeoff, view, on_lot, on_page))
            self._picker.start()
        else:
            self.refresh()
            if self.feet_edit.isVisible():
                self.feet_edit.setFocus()
