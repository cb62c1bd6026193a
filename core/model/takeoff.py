"""What a reviewer said of a drawing: which shapes play which roles, and where it lies."""

import cmath
import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from ..base.errors import InputError
from .plan import Role

XY = tuple[float, float]
NO_SHAPE = "none"  # as a pick's id: the plan has nothing in that role
DEFAULT_SIZE_PT = 0.5  # for a gap, and for a flood's growth
_SHORTEST_BASE_FT = 10.0
_MAX_STRETCH = 0.1  # beyond it, a point or the units are wrong


class Tool(StrEnum):
    """How clicks become a shape. Each value is the first word of a pick's id."""

    OUTLINE = "outline"
    SHADE = "shade"
    FLOOD = "flood"
    TRACE = "by"
    LINE = "along"
    FACE = "at"
    FOUND = ""  # by a drawing's search, with no click

    @property
    def default_size_pt(self) -> float:
        return DEFAULT_SIZE_PT if self in (Tool.OUTLINE, Tool.FLOOD) else 0


_NUMBER = r"-?\d{1,12}(?:\.\d{1,9})?"
_SHEET_SETTINGS = rf"_p(\d{{1,4}})_(\w)({_NUMBER})"
_ID = re.compile(
    rf"({'|'.join(filter(None, Tool))})(?:{_SHEET_SETTINGS})?((?:_{_NUMBER}_{_NUMBER})+)(?:_(\w+))?"
)


@dataclass(frozen=True)
class Selection:
    """What is picked on a drawing, a sheet or the map: a tool, its settings and its clicks."""

    page: int | None  # the key of a SheetPage, or None where the source is no sheet
    tool: Tool
    clicks: tuple[XY, ...]  # in points of the page, or else in the source's own coordinates
    size_pt: float = 0.0  # an outline's gap, a flood's growth, or the walls around a shade
    takes_all: bool = False  # every piece of a shade, or every face that adjoins an outline's
    snaps: bool = True
    digest: str = ""  # of the place and size of a drawing's shape

    @property
    def id(self) -> str:
        """The whole selection as one word, as it is typed and stored."""
        settings, places = "", 9
        if self.page is not None:
            way, places = "a" if self.takes_all else "s" if self.snaps else "x", 6
            settings = f"p{self.page}_{way}{_format_number(self.size_pt, places)}"
        clicks = (_format_number(value, places) for click in self.clicks for value in click)
        return "_".join(filter(None, (self.tool, settings, *clicks, self.digest)))

    @classmethod
    def from_id(cls, name: str) -> "Selection":
        """The selection that an id holds. One with no clicks in it is a digest."""
        if not (found := _ID.fullmatch(name)) or (found[6] and found[1] != Tool.FACE):
            return cls(None, Tool.FOUND, (), digest=name)
        tool, page, way, size, clicks, digest = found.groups("")
        values = [float(word) for word in clicks.split("_")[1:]]
        at, key = tuple(zip(values[::2], values[1::2], strict=True)), int(page) if page else None
        return cls(key, Tool(tool), at, float(size or 0), way == "a", way != "x", digest)

    @property
    def is_traced(self) -> bool:
        return self.tool in (Tool.TRACE, Tool.LINE)

    @property
    def description(self) -> str:
        """How its shape was found, in words for the reviewer."""
        gaps = f", across gaps of up to {self.size_pt:g} pt" if self.size_pt > DEFAULT_SIZE_PT else ""
        extent = "the outline round" if self.takes_all else "an area inside"
        shade = "a floor with its walls and furniture" if gaps else "a shaded area"
        return {
            Tool.OUTLINE: f"{extent} one pen's lines{gaps}",
            Tool.SHADE: "all that is shaded in one color" if self.takes_all else shade,
            Tool.FLOOD: "the light area between the lines",
            Tool.TRACE: "an outline traced by the reviewer",
            Tool.LINE: "a line traced by the reviewer",
        }[self.tool]


def _format_number(value: float, places: int) -> str:
    return f"{Decimal(repr(round(float(value), places) + 0.0)):f}".removesuffix(".0")


@dataclass(frozen=True)
class Pick:
    """One shape of a drawing, and the role and attributes that the reviewer gave it."""

    role: Role
    id: str
    surface: str = ""
    built: str = ""  # a date or a year, as typed
    removed: bool = False
    connected: bool | None = None
    is_cut: bool = False  # out of the role's shapes that were picked before it
    fields: tuple[tuple[str, str], ...] = ()  # any others, such as a lot's name
    is_clipped: bool = False  # to the site that is picked

    @cached_property
    def selection(self) -> Selection:
        return Selection.from_id(self.id)

    @property
    def columns(self) -> dict[str, str]:
        """Its attributes, as a layer's fields would have them."""
        connected = {True: "yes", False: "no", None: ""}[self.connected]
        removed = "yes" if self.removed else ""
        own = {"surface": self.surface, "built": self.built, "removed": removed, "connected": connected}
        return {name: value for name, value in (*own.items(), *self.fields) if value}

    @property
    def argument(self) -> str:
        """The argument that `--pick` takes for it."""
        details = [
            self.surface,
            self.built and f"built={self.built}",
            "removed" if self.removed else "",
            {True: "connected", False: "disconnected", None: ""}[self.connected],
            "cut" if self.is_cut else "",
            "clip" if self.is_clipped else "",
        ]
        return ":".join([f"{self.role}={self.id}", *filter(None, details)])


@dataclass(frozen=True)
class Placement:
    """Two points of a drawing and their true places. It is turned and moved, but never stretched."""

    drawn: tuple[XY, XY]  # in the drawing's own coordinates
    known: tuple[XY, XY]  # in county feet
    parcel_misfit_ft: float | None = None  # where the points came from fitting the lot to a parcel

    @property
    def arguments(self) -> tuple[str, ...]:
        """The arguments that `--place` takes for it."""
        pairs = zip(self.known, self.drawn, strict=True)
        return tuple(f"{east},{north}={x},{y}" for (east, north), (x, y) in pairs)

    def transform(self, feet_per_unit: float) -> tuple[complex, complex]:
        """The factor and offset that place the drawing: its point x + iy lies at factor * point + offset."""
        start, end, true_start, true_end = (complex(*point) for point in (*self.drawn, *self.known))
        factor = cmath.rect(feet_per_unit, cmath.phase((true_end - true_start) * (end - start).conjugate()))
        return factor, (true_start + true_end) / 2 - factor * (start + end) / 2

    @property
    def rotation_degrees(self) -> float:
        """How far the drawing is turned, counterclockwise."""
        return math.degrees(cmath.phase(self.transform(1)[0]))

    def misfit_ft(self, feet_per_unit: float) -> float:
        """How far each point ends from its true place, or the lot's edge at worst from the parcel's."""
        if self.parcel_misfit_ft is not None:
            return self.parcel_misfit_ft
        return abs(math.dist(*self.drawn) * feet_per_unit - math.dist(*self.known)) / 2

    def check(self, feet_per_unit: float, label: str) -> None:
        """Raise InputError where the points are too close together, or would need the drawing stretched."""
        drawn_ft, known_ft = math.dist(*self.drawn) * feet_per_unit, math.dist(*self.known)
        apart = (
            f"The two points that place {label} are {drawn_ft:,.1f} ft apart on it and "
            f"{known_ft:,.1f} ft on the map."
        )
        if min(drawn_ft, known_ft) < _SHORTEST_BASE_FT:
            raise InputError(f"{apart} Choose two that are at least {_SHORTEST_BASE_FT:g} ft apart.")
        if abs(drawn_ft - known_ft) > _MAX_STRETCH * known_ft:
            raise InputError(f"{apart} Check the points, and its units or scale.")

    @property
    def rotation_text(self) -> str:
        turn = round(self.rotation_degrees, 1)
        direction = "counterclockwise" if turn > 0 else "clockwise"
        return f"turned {abs(turn):g}\u00b0 {direction}" if turn else "not turned"

    def describe(self, feet_per_unit: float) -> str:
        """How the drawing was placed, as the end of a sentence about it."""
        how = "by two points" if self.parcel_misfit_ft is None else "by fitting its lot to a parcel"
        misfit = f"with a misfit of {self.misfit_ft(feet_per_unit):,.1f} ft"
        return f"was placed by the reviewer {how}, {self.rotation_text}, {misfit}"


@dataclass(frozen=True)
class Scale:
    """Of a PDF sheet: as stated, from the feet between two clicks, or from the lot's area."""

    feet_per_inch: float | None = None
    at: tuple[XY, ...] = ()
    feet: float | None = None
    snaps: bool = True
    lot_sqft: float | None = None
    is_confirmed: bool = False  # by the reviewer, whatever the sheet shows
    is_for_all_views: bool = False  # the reviewer found every shape to be drawn at it


@dataclass(frozen=True)
class SheetPage:
    """A page of a PDF. The first of a takeoff has the scale, and the others are laid over it."""

    key: int  # by which its picks name it
    file: str
    number: int
    scale: Scale | None = None
    lot_sqft: float | None = None  # as known from elsewhere, to check the scale by
    match: tuple[XY, ...] = ()  # two clicks on it, then the same two on the first page


@dataclass(frozen=True)
class Takeoff:
    """The picks and the placement that make a plan of a drawing."""

    picks: tuple[Pick, ...] = ()
    placement: Placement | None = None
    sheets: tuple[SheetPage, ...] = ()  # where the picks are from a PDF
    north_degrees: float | None = None  # clockwise from up, in its own coordinates; None until it is set

    def with_north(self, degrees: float | None) -> "Takeoff":
        """With north set, unless `degrees` is None."""
        return self if degrees is None else replace(self, north_degrees=degrees % 360)

    @property
    def shape_picks(self) -> list[Pick]:
        """Its picks, less the statements that a role has none."""
        return [pick for pick in self.picks if pick.id != NO_SHAPE]

    @property
    def options(self) -> list[str]:
        """What replays it on the command line. A sheet's takeoff needs more than options."""
        if self.sheets:
            return []
        places = self.placement.arguments if self.placement else ()
        words = [*(f"--pick {pick.argument}" for pick in self.picks), *(f"--place {word}" for word in places)]
        return words if self.north_degrees is None else [*words, f"--north {self.north_degrees:g}"]
