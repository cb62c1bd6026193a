"""Looking up a plan's parcel by its number, and placing the plan by laying its lot on a parcel."""

import cmath
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import ComplexArray, FloatArray, GeometryArray, to_xy
from ...base.errors import InputError
from ...gis.shapes import union
from ...gis.units import tenth_ft
from ...model.plan import Feature
from ...model.takeoff import XY, Placement
from ..layers.outlines import points_along
from .candidates import PickSource
from .linework import Text

_SIDES_TRIED, _POINTS, _MAX_ITERATIONS, _MAX_FITS = 5, 160, 25, 8
_CLOSE_FT = 0.25  # nearer than this, a point's pull on the fit stops growing
_SAME_TURN_DEGREES = 5.0
_MAX_TIMES_THE_AREA = 2.0
_Motion = tuple[complex, complex]  # a turn, then a shift
_PARCEL_NUMBER = re.compile(r"(?<![\d.])(\d{4})[- ]?(\d{3})[- ]?(\d{4})[- ]?(\d)(?!\d)")
_MAX_LETTERED = 30


@dataclass(frozen=True)
class NumberedParcel:
    """Land that the county's parcels have under a number which a plan gives."""

    number: str
    shape: BaseGeometry  # in county feet


def look_up_parcels(
    county_parcels: Callable[[str], Sequence[Feature]], stated: str | None, texts: Sequence[Text]
) -> tuple[NumberedParcel, ...]:
    """The parcel that the facts state, or else each that is lettered on the plan, as neighbors' may be."""
    lettered = ("-".join(parts) for text in texts for parts in _PARCEL_NUMBER.findall(text.words))
    parcels = []
    for number in [stated] if stated else list(dict.fromkeys(lettered))[:_MAX_LETTERED]:
        with suppress(InputError):  # the reviewer can still point at the parcel
            if found := county_parcels(number):
                parcels.append(NumberedParcel(number, union(parcel.shape for parcel in found)))
    return tuple(parcels)


@dataclass(frozen=True)
class ParcelFit:
    """One way to lay the lot on the parcel, and how far their edges then lie apart."""

    placement: Placement
    lot: BaseGeometry  # where it would lie, in county feet
    worst_ft: float  # between the lot's edge and the parcel's
    mean_ft: float

    @property
    def label(self) -> str:
        return f"{self.placement.rotation_text.capitalize()}; misfit {self.worst_ft:,.1f} ft"


def fit_to_parcel(view: PickSource, lot: BaseGeometry, parcel: BaseGeometry) -> tuple[ParcelFit, ...]:
    """Every way in which a lot lies on a parcel about as well as the best, which comes first.

    The lot is in the drawing's coordinates and the parcel in county feet. A rectangle fits two ways.
    """
    unplaced = view.with_placement(None)
    if unplaced.located:
        raise InputError(f"{view.file} is in a known coordinate system, so it needs no placing.")
    in_feet = unplaced.to_map(lot)
    if not (in_feet.area and 1 / _MAX_TIMES_THE_AREA <= parcel.area / in_feet.area <= _MAX_TIMES_THE_AREA):
        areas = f"The lot is {in_feet.area:,.0f} sq ft and the parcel {parcel.area:,.0f}"
        advice = "Check the parcel, and the drawing's units."
        raise InputError(f"{areas}, so they are not the same land. {advice}")
    edge, points = parcel.boundary, _as_complex(points_along(in_feet.boundary, _POINTS))
    motions = [_refine(points, edge, *start) for start in _initial_guesses(in_feet, parcel)]
    found = [_measure_fit(unplaced, lot, parcel, motion) for motion in motions]
    found.sort(key=lambda fit: fit.mean_ft)
    distinct: list[ParcelFit] = []
    for fit in found:
        turns = (fit.placement.rotation_degrees - other.placement.rotation_degrees for other in distinct)
        is_new = all(abs(math.remainder(turn, 360)) > _SAME_TURN_DEGREES for turn in turns)
        if is_new and fit.mean_ft <= 1.5 * found[0].mean_ft + 1:
            distinct.append(fit)
    # Among equals, the one that leaves the drawing's north nearest to true north comes first.
    distinct.sort(key=lambda fit: (round(fit.mean_ft, 1), abs(fit.placement.rotation_degrees)))
    return tuple(distinct[:_MAX_FITS])


def _as_complex(shapes: BaseGeometry | GeometryArray) -> ComplexArray:
    return shapely.get_coordinates(shapes) @ (1, 1j)


def _longest_sides(area: BaseGeometry) -> list[tuple[complex, complex]]:
    """The longest sides of an area's convex hull, running counterclockwise."""
    hull = area.convex_hull
    ring = hull.simplify(0.002 * hull.length).exterior
    corners = _as_complex(ring if ring.is_ccw else ring.reverse())
    return sorted(pairwise(corners), key=lambda side: -abs(side[1] - side[0]))[:_SIDES_TRIED]


def _initial_guesses(lot: BaseGeometry, parcel: BaseGeometry) -> list[_Motion]:
    """Each long side of the lot laid along each of the parcel's, from either end."""
    starts = []
    for side, other in product(_longest_sides(lot), _longest_sides(parcel)):
        turn = cmath.rect(1, cmath.phase((other[1] - other[0]) / (side[1] - side[0])))
        starts += [(turn, other[end] - turn * side[end]) for end in (0, 1)]
    return starts


def _refine(points: ComplexArray, edge: BaseGeometry, turn: complex, shift: complex) -> _Motion:
    """Iterate closest points. Far ones weigh less, so a shore drawn differently pulls no side off."""
    for _ in range(_MAX_ITERATIONS):
        moved = turn * points + shift
        targets = _as_complex(shapely.shortest_line(shapely.points(moved.real, moved.imag), edge))[1::2]
        weights = 1 / np.maximum(np.abs(targets - moved), _CLOSE_FT)
        middle, true_middle = np.average(points, weights=weights), np.average(targets, weights=weights)
        covariance = np.sum(weights * (targets - true_middle) * np.conj(points - middle))
        turn = cmath.rect(1, cmath.phase(covariance))
        shift = complex(true_middle - turn * middle)
        if np.abs(turn * points + shift - moved).max() < 0.001:
            break
    return turn, shift


def _measure_fit(view: PickSource, lot: BaseGeometry, parcel: BaseGeometry, motion: _Motion) -> ParcelFit:
    turn, shift = motion

    def on_map(points: FloatArray) -> FloatArray:
        return to_xy(turn * view.feet_per_unit * (points @ (1, 1j)) + shift)

    def rounded(points: FloatArray) -> tuple[XY, XY]:
        (x, y), (other_x, other_y) = points.round(4).tolist()
        return (x, y), (other_x, other_y)

    laid = shapely.transform(lot, on_map)
    mean_ft = shapely.distance(points_along(laid.boundary, _POINTS), parcel.boundary).mean()
    worst_ft = tenth_ft(shapely.hausdorff_distance(laid.boundary, parcel.boundary))
    drawn = np.array(lot.bounds).reshape(2, 2).round(4)
    placement = Placement(rounded(drawn), rounded(on_map(drawn)), worst_ft)
    return ParcelFit(placement, laid, worst_ft, float(mean_ft))
