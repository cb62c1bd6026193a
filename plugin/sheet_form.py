"""Choosing a PDF's page, and giving it a scale. Its shapes are then picked as a drawing's are."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import shapely
from qgis.PyQt.QtWidgets import QLineEdit, QWidget

from ..core.base.errors import InputError
from ..core.base.wording import number
from ..core.dock import sheets
from ..core.intake.pdf import scales
from ..core.intake.pdf.view import SheetView
from ..core.model.plan import Role
from ..core.model.sheets import POINTS_PER_INCH, scale_text
from ..core.model.takeoff import XY, Scale, Takeoff
from .desk import Desk
from .jobs import Jobs
from .map_pointer import Outlines, Pointer, Spot
from .page import colours_for
from .picker import IN_HAND, PAGE
from .place_form import PlaceForm
from .sheet_pages import SheetPages
from .sheet_picture import SheetPicture
from .traced_layers import ROLE_COLOURS
from .widgets import Label, button, column, holder, row

_LOOK = "look"
_NARROWEST_PX = 40
_MEASURING = (
    "Type the scale, or click one end of the scale bar or of a length that you know.",
    "Click its other end.",
    "Type how many feet that is, and press Enter.",
)
_LINING_UP = (
    "Click a corner of the site's outline.",
    "Click where that corner is drawn on this page.",
    "Click another corner of the outline, far from the first.",
    "Click where that one is drawn on this page.",
)


class SheetForm(QWidget):
    def __init__(self, desk: Desk, placing: PlaceForm) -> None:
        super().__init__()
        self._desk, self._picker, self._placing = desk, desk.picker, placing
        canvas = desk.picker.pointer.canvas()
        self.pages, self.picture = SheetPages(desk), SheetPicture(canvas, desk.refuse, self)
        self.pointer, self._marks, self.earlier = Pointer(canvas), Outlines(canvas), Outlines(canvas)
        self.looking = Jobs(self)
        self._steps: tuple[str, ...] = ()  # of what the pointer is being used for
        self._clicks: list[XY] = []
        self._turning: tuple[str, int, object] | None = None  # to a page, with its sheet
        self._looked_at: object = None
        self._was_scaled = True
        self.stated, self.feet, self.lot = QLineEdit(), QLineEdit(), QLineEdit()
        self._lay_out()
        self.pages.chosen.connect(self._turn_to)
        self.pages.counted.connect(self._counted)
        self.pointer.moved.connect(self._moved)
        self.pointer.clicked.connect(self._clicked)
        self.pointer.escaped.connect(self._stop)
        self.pointer.undone.connect(self._take_back)
        self._picker.pointer.activated.connect(self._stop)
        self._picker.changed.connect(self.refresh)
        self._picker.shutting_down.connect(self._shut_down)

    def _lay_out(self) -> None:
        lines = (
            (self.stated, "Feet to the inch", "?", self._state),
            (self.feet, "Feet between the two points", "Feet", self._measure),
            (self.lot, "The lot's known area, in square feet", "sq ft", self._know_lot),
        )
        for line, name, hint, act in lines:
            line.setAccessibleName(name)
            line.setPlaceholderText(hint)
            line.setMinimumWidth(_NARROWEST_PX)
            line.editingFinished.connect(partial(self._typed, line, act))
        self.measure = button(
            "Measure\u2026", partial(self._start, _MEASURING), "From a scale bar or a known length"
        )
        self.parcel = button("Parcel\u2026", self._ask_parcel, "Take the lot's area from a parcel on the map")
        self.to_lot = button("Scale by it", self._scale_to_lot, "Take the scale from the lot's area")
        self.line_up = button("Line up\u2026", partial(self._start, _LINING_UP), "By two corners of the site")
        self.stop = button("Cancel", self._stop)
        self.verdict, self.step, self.overlay = Label(), Label(bold=True), Label()
        self._scale = holder(
            column(
                row(_word("Scale: 1 in ="), self.stated, _word("ft"), self.measure),
                row(_word("Lot"), self.lot, self.parcel, self.to_lot),
            )
        )
        self._other = holder(row(self.overlay, self.line_up, stretch=self.overlay))
        self._asking = holder(row(self.feet, self.stop, None))
        self.setLayout(column(self.pages, self._scale, self._other, self.step, self._asking, self.verdict))

    @property
    def view(self) -> SheetView | None:
        """The page in hand, as it lies on the map."""
        board = self._picker.board
        return board.source if board.sources and isinstance(board.source, SheetView) else None

    def hideEvent(self, event: Any) -> None:
        if not (event.spontaneous() or self._picker.is_shut):
            self._stop()
            self.earlier.clear()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def opened(self) -> None:
        self._turning, self._was_scaled = None, True
        self._stop()
        self.refresh(is_another_plan=True)
        if self.view and not self.view.is_scaled:
            self._start(_MEASURING)

    def _shut_down(self) -> None:
        if self._picker.is_shut:
            return
        for part in (self.pages.jobs, self.looking, self.picture, self.pointer):
            part.shut_down()
        self._marks.clear()
        self.earlier.clear()

    def refresh(self, is_another_plan: bool = False) -> None:
        if self._picker.is_shut or self._arrived():
            return
        view, inspection = self.view, self._desk.inspection
        files = inspection.pdfs if inspection.offers_sheets else ()
        self.pages.show_files(files, (view.setup.file, view.setup.number) if view else None, is_another_plan)
        self.picture.show(view)
        self._look_closer(view)
        self._draw_earlier(view)
        is_first = view is not None and self._picker.board.in_hand == 0
        self._scale.setVisible(is_first)
        self._other.setVisible(view is not None and not is_first)
        self.step.say(self._steps[len(self._clicks)] if self._steps else "")
        self._asking.setVisible(bool(self._steps))
        self.feet.setVisible(self._steps == _MEASURING and len(self._clicks) == 2)
        self.verdict.say("")
        if view and (replay := inspection.replay):
            self._show_scale(view, replay) if is_first else self._show_overlay(view, replay)

    def _show_scale(self, view: SheetView, replay: Any) -> None:
        setup, verdict = view.setup, replay.verdict
        shown = {self.stated: round(view.feet_per_inch, 2) * view.is_scaled, self.lot: setup.lot_sqft}
        for line, value in shown.items():
            if not line.isModified():
                line.setText(number(value) if value else "")
        self.to_lot.setEnabled(bool(setup.lot_sqft))
        printed = scales.printed_scales(view.sheet.page)
        words = f"The sheet says {', '.join(one.words for one in printed[:4])}. " * bool(printed)
        if setup.scale and view.is_scaled and not setup.scale.feet_per_inch:
            words += f"Scaled {scales.source_of(setup.scale)}. "
        if view.is_scaled or setup.scale:
            words += verdict.sentence
        elif not self._steps:
            words += "Type the scale, measure the bar, or give the lot's area."
        colours = colours_for(self)
        self.verdict.say(words)
        colour = colours.attention if verdict.in_doubt else "" if verdict.is_borne_out else colours.unknown
        self.verdict.set_color(colour)

    def _show_overlay(self, view: SheetView, replay: Any) -> None:
        first, fits = replay.sources[0].setup, replay.lines_up(view)
        state = (
            "The site's outline follows its lines."
            if fits
            else "The site's outline does not follow its lines."
        )
        self.overlay.setText(f"Laid over page {first.number}, at {scale_text(view.feet_per_inch)}. {state}")
        self.overlay.set_color("" if fits else colours_for(self).attention)

    def _draw_earlier(self, view: SheetView | None) -> None:
        self.earlier.clear()
        if view and self._desk.draft and self.isVisible():
            for role, shapes in self._desk.draft.earlier_shapes.items():
                drawn = view.to_map(shapely.get_parts(shapes))
                self.earlier.draw(role, drawn, ROLE_COLOURS.get(role, IN_HAND), dashed=True)

    def _look_closer(self, view: SheetView | None) -> None:
        if view is None or view.sheet is not self._looked_at:
            self.looking.cancel()
            self._looked_at = None
        if view and self._looked_at is None and self._picker.board.offers is not None and self._picker.is_on:
            self._looked_at = view.sheet
            self.looking.start(_LOOK, "", view.sheet.look_closer, lambda _: None, self._desk.refuse)

    def _counted(self, file: str, pages: int) -> None:
        inspection = self._desk.inspection
        if pages == len(inspection.pdfs) == 1 and not (inspection.replay or inspection.layers):
            self._turn_to(file, 1)

    def _turn_to(self, file: str, page: int) -> None:
        desk, draft = self._desk, self._desk.draft
        self._stop()
        self._turning = (file, page, None)
        if draft is None or self._arrived():
            return
        replay = desk.inspection.replay and replace(desk.inspection.replay, takeoff=desk.takeoff)

        def done(found: tuple[Takeoff, object]) -> None:
            if self._turning == (file, page, None):
                self._turning = (file, page, found[1])
                self._change(lambda _: found[0])

        desk.jobs.cancel(PAGE)
        desk.jobs.start(
            PAGE, "Reading the sheet", partial(sheets.turned_to, draft, replay, file, page), done, desk.refuse
        )

    def _arrived(self) -> bool:
        """Take in hand the page that was asked for, once it is among the sources."""
        for source in self._picker.board.sources if self._turning else ():
            if (
                isinstance(source, SheetView)
                and self._turning
                and (source.setup.file, source.setup.number) == self._turning[:2]
            ):
                self._turning = None
                self._picker.show(source)
                self._go_on()
                return True
        if (view := self.view) and view.is_scaled and not self._was_scaled:
            self._go_on()
        return False

    def _go_on(self) -> None:
        """To the scale, if there is none, or else to the first shape that is needed."""
        view, board = self.view, self._picker.board
        self._was_scaled = bool(view and view.is_scaled)
        if self._was_scaled:
            needed = (role for role in (Role.SITE, Role.DISTURBED) if not board.picks(role))
            self._picker.start(next(needed, None))
        else:
            self._start(_MEASURING)

    def _change(self, change: Callable[[Takeoff], Takeoff]) -> None:
        self._picker.do(lambda board: replace(board, takeoff=change(board.takeoff)))

    def _typed(self, line: QLineEdit, act: Callable[[str], None]) -> None:
        if line.isModified() and self.view:
            line.setModified(False)
            try:
                act(line.text())
            except InputError as refusal:
                self._desk.refuse(refusal)
            self.refresh()

    def _scale_by(self, scale: Scale) -> None:
        was_placed, self._was_scaled = self._picker.board.takeoff.placement, False
        self._stop()
        self._change(partial(sheets.scaled, scale=scale))
        if was_placed and not self._picker.board.takeoff.placement:
            self._desk.banner.say("The scale has changed, so place the sheet again.")

    def _state(self, words: str) -> None:
        self._scale_by(Scale(feet_per_inch=sheets.amount_typed(words, "a scale", 0.1, 10_000)))

    def _measure(self, words: str) -> None:
        if self.view and len(self._clicks) == 2:
            feet = sheets.amount_typed(words, "a length in feet", 0.1, 100_000)
            self._scale_by(sheets.scale_between(self.view, self._clicks, feet))

    def _know_lot(self, words: str) -> None:
        self._change(partial(sheets.changing_first, lot_sqft=sheets.lot_typed(words)))

    def _ask_parcel(self) -> None:
        self._stop()
        self._placing.ask_for_parcel(lambda sqft: self._know_lot(str(round(sqft))))
        if not self._desk.banner.message:
            self._desk.banner.say("Find the parcel on the map, and click it.")

    def _scale_to_lot(self) -> None:
        self._scale_by(Scale(lot_sqft=self._picker.board.takeoff.sheets[0].lot_sqft))
        if not self._picker.board.picks(Role.SITE):
            self._picker.start(Role.SITE)

    def _start(self, steps: tuple[str, ...]) -> None:
        if steps == _LINING_UP and not self._picker.board.shapes(Role.SITE):
            self._desk.refuse("Pick the site on the first page. Its corners are what line the pages up.")
            return
        self._steps, self._clicks = steps, []
        self._marks.clear()
        self.feet.clear()
        self.pointer.take_up()
        self.refresh()

    def _stop(self) -> None:
        was_asking, self._steps, self._clicks = bool(self._steps), (), []
        self._marks.clear()
        self.pointer.put_down()
        if was_asking:
            self.refresh()

    def _take_back(self) -> None:
        del self._clicks[-1:]
        self._marks.clear()
        self.refresh()

    def _snapped(self, view: SheetView, spot: Spot) -> XY:
        if self._steps == _LINING_UP and len(self._clicks) % 2 == 0:
            corners = shapely.get_coordinates(self._picker.board.shapes(Role.SITE)).tolist()
            return view.from_map(*min(corners, key=partial(math.dist, spot.at), default=spot.at))
        return spot.snap_to(view)

    def _moved(self, spot: Spot) -> None:
        if (view := self.view) and self._steps and not self.feet.isVisible():
            self._draw_marks(view, [*self._clicks, self._snapped(view, spot)])

    def _draw_marks(self, view: SheetView, points: list[XY]) -> None:
        lines = [shapely.LineString(points[at : at + 2]) for at in range(0, len(points) - 1, 2)]
        self._marks.draw(
            "clicks", [view.to_map(shape) for shape in (*lines, *shapely.points(points))], IN_HAND, 2, 90
        )
        inches = sum(view.to_page(line).length for line in lines) / POINTS_PER_INCH
        self.pointer.say(f"{inches:.3f} in on the sheet" if lines and self._steps == _MEASURING else "")

    def _clicked(self, spot: Spot) -> None:
        if not ((view := self.view) and self._steps):
            return
        self._clicks = [] if self.feet.isVisible() else self._clicks
        self._clicks.append(self._snapped(view, spot))
        self._draw_marks(view, clicks := self._clicks)
        if len(clicks) == len(_LINING_UP):
            self._stop()
            self._change(lambda takeoff: sheets.lined_up(takeoff, view, clicks[::2], clicks[1::2]))
            self._picker.start()
        else:
            self.refresh()
            if self.feet.isVisible():
                self.feet.setFocus()


def _word(text: str) -> Label:
    label = Label(text)
    label.setWordWrap(False)
    return label
