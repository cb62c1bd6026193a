"""A soil loss worksheet worked again, and the flow in a swale."""

import math
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_date, format_list, format_sentence
from ..gis.shapes import EMPTY
from ..gis.units import round_half_up

WORKSHEET = "soil_loss_worksheet"  # the fact that holds the worksheet's table
DRAWN_SLOPE = "drawn_slope"  # the fact that holds the reviewer's line and its fall
COVER_LABELS = {
    "bare": "Bare",
    "tracked": "Tracked",
    "polymer": "Polymer",
    "seed": "Seed",
    "mulch": "Mulch",
    "seed_and_mulch": "Seed and mulch",
    "sod": "Sod",
    "paving": "Paving",
}
SWALE_FIELDS = {
    "flow_cfs": "Flow, cfs",
    "bottom_ft": "Bottom, ft",
    "side_slope": "Side slope",
    "depth_ft": "Depth, ft",
    "n": "Manning's n",
    "slope_pct": "Slope, %",
    "allowed_psf": "Shear allowed, lb/sq ft",
}


def format_tons(tons: float) -> str:
    return f"{round_half_up(tons, 1):,.1f} tons/acre"


class LossMethod(StrEnum):
    STATE = "state"
    COUNTY = "county"

    @property
    def label(self) -> str:
        is_states = self is LossMethod.STATE
        return "the Wisconsin DNR's tool 1.0 (2015)" if is_states else "the county's worksheet 2.2 (2012)"


@dataclass(frozen=True)
class LossPeriod:
    """One row of a worksheet, with its results in tons an acre."""

    begin: date
    end: date
    cover: str
    slope_pct: float
    length_ft: float
    practice: str
    k: float
    c: float
    ls: float
    declared: float | None = None  # its loss as the applicant printed it
    share_pct: float = 0  # of a year's erosivity
    soil_loss: float = 0
    discharge: float | None = None


@dataclass(frozen=True)
class Slope:
    slope_pct: float
    length_ft: float
    ls: float
    shape: BaseGeometry = EMPTY

    @property
    def text(self) -> str:
        return f"{self.slope_pct:g}% over {self.length_ft:g} ft (LS {self.ls:.2f})"


@dataclass(frozen=True)
class MappedSoil:
    name: str
    k: float
    soil_class: str  # sand, silt or clay, where its texture is known


@dataclass(frozen=True)
class SoilLoss:
    """What a worksheet's inputs give, in tons an acre. With a `fault`, they give nothing."""

    fault: str = ""
    source: str = ""
    method: LossMethod = LossMethod.STATE
    soil_class: str = ""
    periods: tuple[LossPeriod, ...] = ()
    soil_loss: float = 0
    discharge: float | None = None  # the county's method gives none
    declared: float | None = None  # the total as the applicant printed it
    year: str = ""  # "first" or "last": the twelve months that are tested, of work that takes longer
    curve: tuple[tuple[float, ...], ...] = ()  # a day's ordinal, and the loss and the discharge by then
    steepest: Slope | None = None  # by LS, of every worksheet that was sent
    limit: float = 0  # that the next two would meet
    cover_by: date | None = None
    passing_practices: tuple[str, ...] = ()
    grown_on: date | None = None  # where the worksheet ends before its seed has grown
    mapped_soil: MappedSoil | None = None
    drawn_slope: Slope | None = None

    @property
    def tested(self) -> float:
        """What is held against the limit."""
        return self.soil_loss if self.discharge is None else self.discharge

    @property
    def summary(self) -> str:
        """The method and the results, with the applicant's total where it differs."""
        year = f" in the {self.year} twelve months" if self.year else ""
        words = f"Worked again from {self.source}, by {self.method.label}, the soil loss{year} is "
        if self.discharge is None:
            words += f"{format_tons(self.soil_loss)}, before any practice."
        else:
            words += f"{format_tons(self.soil_loss)}, of which {format_tons(self.discharge)} leaves the site."
            words += "" if self.soil_class else " With no texture given, the least deposition is counted."
        if self.declared is not None and format_tons(self.declared) != format_tons(self.soil_loss):
            words += f" The worksheet declares a total of {format_tons(self.declared)}."
        return words

    @property
    def advice(self) -> str:
        """What would pass. Empty where it passes as it is."""
        if (tons := round_half_up(self.tested, 1)) <= self.limit:
            return ""
        cut_pct = math.ceil(round(100 * (1 - self.limit / tons), 6))
        ways = (
            [f"have the ground seeded and mulched by {format_date(self.cover_by)}"] if self.cover_by else []
        )
        if practices := format_list((name.replace("_", " ") for name in self.passing_practices), "or"):
            ways.append(f"treat all of the runoff with one of these, as the DNR credits them: {practices}")
        how = ", or ".join(ways) or "shorten the slopes, or cover them sooner and add a basin"
        return f"A reduction of {cut_pct}% is needed to reach {format_tons(self.limit)}. To pass, {how}."


@dataclass(frozen=True)
class Swale:
    """A channel at normal depth. With a `problem`, it has no results."""

    name: str
    problem: str = ""  # in words that can follow its name
    is_faulty: bool = False  # a field is wrong, and not merely left out
    flow_cfs: float = 0
    slope_pct: float = 0
    depth_ft: float = 0
    velocity_fps: float = 0
    shear_psf: float = 0
    bank_ft: float | None = None
    allowed_psf: float | None = None
    assumed: tuple[str, ...] = ()  # what was not given, in words that can follow its name
    shape: BaseGeometry = EMPTY

    @property
    def ponds(self) -> bool:
        return self.flow_cfs > 0 and self.slope_pct <= 0

    @property
    def scours(self) -> bool:
        return self.allowed_psf is not None and self.shear_psf > self.allowed_psf

    @property
    def overflows(self) -> bool:
        return self.bank_ft is not None and self.depth_ft > self.bank_ft

    @property
    def summary(self) -> str:
        if self.problem:
            return format_sentence(
                f"{self.name} {'holds water' if self.ponds else 'was not checked'}: {self.problem}"
            )
        flow = f"{self.name} carries {self.flow_cfs:g} cfs at {self.velocity_fps:.2f} ft/s"
        banks = f"its banks are {self.bank_ft:g} ft high" if self.bank_ft else "no height of bank is given"
        allowed = f"its lining allows {self.allowed_psf:g}" if self.allowed_psf else "no lining is given"
        depth = f"the water is {self.depth_ft:.2f} ft deep, and {banks}"
        shear = f"the shear is {self.shear_psf:.2f} lb/sq ft, and {allowed}"
        return " ".join(map(format_sentence, (flow, depth, shear, *self.assumed)))
