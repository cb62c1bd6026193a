"""What a sheet says of its own scale, and whether the one in use is borne out."""

import cmath
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median

from ....base.errors import InputError
from ....base.formatting import format_number
from ....model.plan import Role
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import XY, Placement, Scale
from ..linework import Text
from ..stated_areas import StatedArea
from .page_content import PageContent
from .view import SheetView

SHORTEST_BAR_PT = 18
_LOT_AGREES_WITHIN = 0.02
_LABELS_AGREE_WITHIN = 0.06  # a label stands only near its tick
_INCHES = r"(\d{1,2}[ -]\d/\d|\d{1,2}/[1-9]\d?|\d{1,2})\s*(?:\"|''|\u201d|\u2033|in(?:ch)?\b\.?)"
_FEET = r"(\d{1,2},\d{3}|\d{1,4}(?:\.\d+)?)\s*(?:['\u2019\u2032]|f(?:ee|oo)?t\b)"
_NO_INCHES = r"(?:\s*-?\s*0\s*[\"\u201d\u2033])?"
_RATIO = r"scale\W{0,3}1\s*:\s*([1-9]\d{1,4})\b"
_EQUATION = re.compile(rf"(?i)(?<![\d./]){_INCHES}\s*(?:=|equals)\s*{_FEET}{_NO_INCHES}|{_RATIO}")
_TICK = re.compile(r"(?i)(\d{1,4})\s*(?:['\u2019\u2032]|ft\.?|feet)?")
_BY = r"\W{0,3}[x\u00d7]\W{0,2}"
_FULL_SIZE = re.compile(rf"(?i)\b(?:(22|24|30){_BY}(34|36|42)|(34|36|42){_BY}(22|24|30))\b")
_OF_PAPER = re.compile(r"(?i)sheet|print|plot|paper|scale|full")
_LARGEST_REDUCED_IN = 21.5
_SMALLEST_USUAL_LETTER_PT = 4.0  # drafters letter at 0.08 in or more


@dataclass(frozen=True)
class PrintedScale:
    """A scale that a sheet prints, such as 1" = 30'."""

    words: str
    feet_per_inch: float


@dataclass(frozen=True)
class ScaleCheck:
    sentence: str
    is_confirmed: bool = False
    in_doubt: bool = False


def printed_scales(page: PageContent) -> tuple[PrintedScale, ...]:
    """The printed scales that could be a site plan's, coarsest first. Details have their own."""
    found = {}
    for match in (match for text in page.texts for match in _EQUATION.finditer(text.words)):
        parts = re.split("[ -]", match[1] or "1")
        inches = 0 if any(part.endswith("/0") for part in parts) else sum(map(Fraction, parts))
        feet = int(match[3]) / 12 if match[3] else float(match[2].replace(",", ""))
        if inches and 4 <= feet / inches <= 1000:
            found[float(feet / inches)] = " ".join(match[0].split())
    return tuple(PrintedScale(words, scale) for scale, words in sorted(found.items(), reverse=True))


def printed_scale(page: PageContent) -> Scale | None:
    """The page's printed scale, where it prints just one."""
    printed = printed_scales(page)
    return Scale(feet_per_inch=printed[0].feet_per_inch) if len(printed) == 1 else None


def scale_from_bar_labels(page: PageContent) -> float | None:
    """About the feet per inch of a scale bar: a row of numbers that start at 0 and stand in proportion."""
    ticks = [(int(match[1]), text) for text in page.texts if (match := _TICK.fullmatch(text.words))]
    found = []
    for zero in [text for feet, text in ticks if feet == 0][:50]:
        row = sorted((feet, along) for feet, text in ticks if feet and (along := _distance_along(zero, text)))
        paces = [feet / along for feet, along in row]
        if 2 <= len(row) <= 8 and row[-1][0] >= 10 and max(paces) <= 1.25 * min(paces):
            found.append(paces[-1] * POINTS_PER_INCH)
    return found[0] if found and max(found) <= 1.1 * min(found) else None


def _distance_along(zero: Text, other: Text) -> float:
    """How far after `zero` another text stands in its row, in points, or 0."""
    step = complex(*other.box.centroid.coords[0]) - complex(*zero.box.centroid.coords[0])
    step *= cmath.rect(1, -math.radians(zero.angle_degrees))
    return step.real if 0 < step.real < 8 * POINTS_PER_INCH and abs(step.imag) < zero.height else 0


def scale_endpoints(scale: Scale, page: PageContent) -> Sequence[XY]:
    """The two clicks of a measured scale, snapped to corners if it asks for that."""
    return [page.snap(at) if scale.snaps else at for at in scale.at]


def feet_per_inch(scale: Scale, page: PageContent, site_sq_pt: float) -> float | None:
    """The scale in feet to an inch of the page. None while it rests on a lot that is not picked yet."""
    if scale.at and scale.feet:
        if (length_pt := math.dist(*scale_endpoints(scale, page))) < SHORTEST_BAR_PT:
            raise InputError(
                f"The two clicks that scale {page.pdf_page.label} are {length_pt:.1f} pt apart. Click the "
                f"ends of the scale bar, or of a known length, at least {SHORTEST_BAR_PT} pt apart."
            )
        return scale.feet / length_pt * POINTS_PER_INCH
    if scale.lot_sqft:
        return math.sqrt(scale.lot_sqft / site_sq_pt) * POINTS_PER_INCH if site_sq_pt else None
    return scale.feet_per_inch


def describe_scale_source(scale: Scale) -> str:
    """Where the scale came from, in words that follow "scaled"."""
    if scale.feet:
        return f"by a length of {format_number(scale.feet)} ft on the sheet"
    return f"to a lot of {scale.lot_sqft:,.0f} sq ft" if scale.lot_sqft else "as stated"


def check_scale(
    view: SheetView, stated: Sequence[StatedArea], site_sqft: int, placement: Placement | None
) -> ScaleCheck:
    """Check a page's scale against the lot's area, the placement, the scale bar and the printed scale."""
    setup, page, scale = view.sheet_page, view.sheet.page, view.feet_per_inch
    is_from_lot = bool(setup.scale and setup.scale.lot_sqft)
    is_stated = bool(setup.scale and setup.scale.feet_per_inch)
    lots = [(setup.lot_sqft, "its known")] if setup.lot_sqft else []
    lots = lots or [(area.sqft, "the sheet's own") for area in stated if area.role is Role.SITE and area.sqft]
    if lots and site_sqft and not is_from_lot:  # first, since it tests the scale and the outline together
        known, whose = min(lots, key=lambda lot: abs(math.log(site_sqft / lot[0])))
        return _check_by_lot(site_sqft, known, whose, scale)
    if placement and not is_from_lot:
        base_ft = math.dist(*placement.known)
        if (misfit_ft := placement.misfit_ft(scale / POINTS_PER_INCH)) <= _LOT_AGREES_WITHIN / 4 * base_ft:
            fits = f"The sheet fits the map within {misfit_ft:,.1f} ft"
            return ScaleCheck(f"{fits}, which bears the scale out.", True)
        if placement.parcel_misfit_ft is None and misfit_ft > _LOT_AGREES_WITHIN / 2 * base_ft:
            apart = f"The two points that place the sheet each miss by {misfit_ft:,.1f} ft."
            return ScaleCheck(f"{apart} Check them, and the scale.", in_doubt=True)
    if (by_bar := scale_from_bar_labels(page)) and abs(scale / by_bar - 1) > _LABELS_AGREE_WITHIN:
        return ScaleCheck(
            f"The numbers along the scale bar give about {format_scale(round(by_bar))}, not "
            f"{format_scale(scale)}.{_resizing_hint((scale / by_bar) ** 2)} Take the scale from the bar.",
            in_doubt=True,
        )
    if by_bar and abs(scale / by_bar - 1) <= _LABELS_AGREE_WITHIN / 2:
        return ScaleCheck("The numbers along the scale bar bear the scale out.", True)
    if is_stated and (sign := _sign_of_reduction(page)):
        risk = f"This may be a half-size print, since {sign}. Its areas would then be four times those shown."
        return ScaleCheck(f"{risk} Take the scale from the bar, or give the lot's area.", in_doubt=True)
    for printed in () if is_stated else printed_scales(page):
        if abs(scale / printed.feet_per_inch - 1) <= _LOT_AGREES_WITHIN / 2:
            return ScaleCheck(f"The scale agrees with the printed {printed.words}.", True)
    risk = "A half-size print, read at its stated scale, gives a quarter of each area. " if is_stated else ""
    remedy = "Compare it with the scale bar." if is_from_lot else "Give the lot's known area to check it."
    return ScaleCheck(f"Nothing has checked the scale. {risk}{remedy}")


def _check_by_lot(site_sqft: int, known: float, whose: str, scale: float) -> ScaleCheck:
    ratio = site_sqft / known
    measured = f"The lot measures {site_sqft:,} sq ft against {whose} {known:,.0f}"
    if abs(ratio - 1) <= _LOT_AGREES_WITHIN:
        return ScaleCheck(f"{measured}, which bears the scale out.", True)
    miss = f"or {abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'}.{_resizing_hint(ratio)}"
    advice = f"{format_scale(scale / math.sqrt(ratio))} would fit. Check the scale and the lot's outline."
    return ScaleCheck(f"{measured}, {miss} {advice}", in_doubt=True)


def _resizing_hint(area_ratio: float) -> str:
    if 0.19 <= area_ratio <= 0.28:  # 24 x 36 in fitted to 11 x 17 is a little under half
        return " That is what a half-size print gives."
    return " That is what a full-size print gives at its half-size scale." if 3.6 <= area_ratio <= 4.4 else ""


def _sign_of_reduction(page: PageContent) -> str:
    """Why the page seems to be a half-size print, or nothing."""
    if max(page.pdf_page.size) / POINTS_PER_INCH > _LARGEST_REDUCED_IN:
        return ""
    if len(printed_scales(page)) < 2:  # a sheet that gives a scale for each size names both
        for text in page.texts:
            if (size := _FULL_SIZE.search(text.words)) and _OF_PAPER.search(text.words):
                return f"it speaks of a sheet of {' x '.join(filter(None, size.groups()))} in"
    heights = [text.height for text in page.texts if len(text.words) > 3]
    is_small = len(heights) >= 10 and median(heights) < _SMALLEST_USUAL_LETTER_PT
    return "its lettering is half the usual size" if is_small else ""
