"""What a drawing or a sheet shows of its own size. Each size here is in feet to a unit of its coordinates."""

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import ComplexArray, GeometryArray
from ....gis.shapes import intersection
from ....gis.units import FEET_PER_METER
from ....model.plan import Role
from ....model.takeoff import Placement
from ..linework import Text
from ..stated_areas import StatedArea
from ..topics import BEARING
from .weighing import Evidence

_FOOT_MARK = r"(?:['\u2019\u2032]|f(?:ee|oo)?t\b\.?)"
_TICK = re.compile(rf"(?i)(\d{{1,4}})\s*{_FOOT_MARK}?")
_INCHES = r"(?:\s*-?\s*(\d{1,2})(?: \d+/\d+)?\s*[\"\u201d\u2033])?"
_LENGTH = re.compile(rf"(?i)(\d,\d{{3}}(?:\.\d+)?|\d{{1,4}}(?:\.\d+)?)\s*(?:{_FOOT_MARK}{_INCHES}|(m))?")
_AS_MEASURED = re.compile(r"(?i)\(m(?:eas\w*)?\.?\)|\bmeas\w*\.?")
_ELEVATIONS_FT = (700, 1_750)  # which are lettered along contours
_MAX_LABELS, _LABEL_REACH = 150, 4  # the second in letter heights
STALLS = "the size of its parking stalls"
_STALLS_FT, _MIN_STRIPES = list(product((8.5, 9, 9.5, 10), (18, 18.5, 19, 20))), 6
_CHANCE_MISFIT = 0.0175  # one in twenty lengths that are within a factor of 1.4 comes so near
_LINES_AN_OUTLINE = 1_000  # about so many loose lines close one more outline of any given size


@dataclass(frozen=True)
class KnownArea:
    """What a role's area should be, in square feet."""

    source: str  # follows "by"
    role: Role
    figures: tuple[float, ...]  # any one of which it may be
    is_binding: bool = False  # a tax parcel or a declared figure may rightly differ from what is drawn
    tolerance: float = 0.01  # as a share of a length


def scale_bars(texts: Sequence[Text]) -> Iterator[tuple[Text, Evidence]]:
    """Each scale bar, with its 0: a row of numbers that start there and stand in proportion."""
    ticks = [(int(match[1]), text) for text in texts if (match := _TICK.fullmatch(text.words))]
    for zero in [text for feet, text in ticks if feet == 0][:50]:
        row = sorted(
            (feet, along, along - (text.box.length - zero.box.length) / 4)  # to its middle, and to its start
            for feet, text in ticks
            if feet and (along := _distance_along(zero, text))
        )
        paces = [feet / along for feet, along, _ in row]
        if 2 <= len(row) <= 8 and row[-1][0] >= 10 and row[-1][2] > 0 and max(paces) <= 1.25 * min(paces):
            sizes = paces[-1], row[-1][0] / row[-1][2]
            yield zero, Evidence("the numbers along the scale bar", sizes, 0.03)


def _distance_along(zero: Text, other: Text) -> float:
    """How far after `zero` another text stands in its row, or 0."""
    step = complex(*other.box.centroid.coords[0]) - complex(*zero.box.centroid.coords[0])
    step *= cmath.rect(1, -math.radians(zero.angle_degrees))
    return step.real if 0 < step.real < 100 * zero.height and abs(step.imag) < zero.height else 0


def written_lengths(texts: Sequence[Text], lines: GeometryArray) -> Iterator[Evidence]:
    """The size that distances give, where each is lettered along a straight line."""
    labels = [(text, feet) for text in texts if (feet := _parse_length_ft(text.words))]
    bearings = [text.box for text in texts if BEARING.search(text.words)]
    tree = shapely.STRtree(lines if labels else [])
    rows: dict[bool, list[tuple[float, list[float]]]] = {True: [], False: []}  # by whether it has a bearing
    for text, feet in labels[:: len(labels) // _MAX_LABELS + 1]:
        has_bearing = shapely.dwithin(bearings, text.box, _LABEL_REACH * text.height).any()
        is_elevation = _ELEVATIONS_FT[0] < feet < _ELEVATIONS_FT[1] and not has_bearing
        near = lines[tree.query(text.box, "dwithin", _LABEL_REACH * text.height)]
        if not is_elevation and (lengths := _sides_along(text, near)):
            rows[bool(has_bearing)].append((feet, lengths))
    source = "the distances beside its bearings" if rows[True] else "the distances along its lines"
    yield from _shared_size(source, rows[True] or rows[False])


def dimensions(drawn: Iterable[tuple[str, float]]) -> Iterator[Evidence]:
    """The size that a drawing's dimensions give, from the words that each shows and the length it spans."""
    rows = [(feet, [length]) for words, length in drawn if length > 0 and (feet := _parse_length_ft(words))]
    yield from _shared_size("its dimensions", rows[:: len(rows) // _MAX_LABELS + 1])


def _parse_length_ft(words: str) -> float:
    """The length that a label gives, or 0. Only beside a bearing is a bare number taken for feet."""
    if not (match := _LENGTH.fullmatch(_AS_MEASURED.sub("", BEARING.sub("", words)).strip(" \n,\u00b1"))):
        return 0
    feet = float(match[1].replace(",", "")) * (FEET_PER_METER if match[3] else 1) + int(match[2] or 0) / 12
    return feet if feet >= 5 and (match[0] != match[1] or BEARING.search(words)) else 0


def _sides_along(text: Text, lines: GeometryArray) -> list[float]:
    """The lengths of the straight sides that a text runs along."""
    points, owners = shapely.get_coordinates(shapely.simplify(lines, text.height / 100), return_index=True)
    at: ComplexArray = (points - text.box.centroid.coords[0]) @ (1, 1j)
    at *= cmath.rect(1, -math.radians(text.angle_degrees))
    start, end = at[:-1], at[1:]
    is_along = (owners[:-1] == owners[1:]) & (start.real * end.real < 0)
    is_along &= (abs(end - start) > 4 * text.height) & (abs((end - start).imag) < 0.05 * abs(end - start))
    is_along &= np.minimum(abs(start.imag), abs(end.imag)) < 2 * _LABEL_REACH * text.height
    return list(abs(end - start)[is_along][:20])


def _shared_size(source: str, rows: Sequence[tuple[float, Sequence[float]]]) -> Iterator[Evidence]:
    """The size on which most labels agree. A row is a label's feet, and the lengths that it may be of."""
    if not rows:
        return
    options = [(row, feet, feet / length) for row, (feet, lengths) in enumerate(rows) for length in lengths]
    labels, feet, sizes = np.array(options).T
    matches = [abs(sizes / size - 1) < 0.005 for size in sizes]
    votes = [(len(set(feet[match])), len(set(labels[match]))) for match in matches]
    distinct, count = most = max(votes)
    if 2 * count >= len(rows):
        agreed = tuple({round(float(size), 6) for size in sizes[[vote == most for vote in votes]]})
        # One figure alone may be of another line, and lines enough will match it.
        yield Evidence(source, agreed, 0.01, distinct > 1, math.inf if distinct > 1 else 0.01 / len(agreed))


def parking_stalls(lines: GeometryArray, is_telling: bool) -> Iterator[Evidence]:
    """The size that a row of stripes gives: equal, evenly spaced, and of a stall's proportions."""
    ends = shapely.get_coordinates(lines[shapely.get_num_coordinates(lines) == 2]).reshape(-1, 2, 2)
    ends = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]
    steps = (ends[:, 1] - ends[:, 0]) @ (1, 1j)
    kinds = np.round(100 * np.log(abs(steps))) * 180 + np.round(np.angle(steps, deg=True)) % 180
    distinct, counts = np.unique(kinds, return_counts=True)
    sizes = []
    for kind in distinct[counts >= _MIN_STRIPES][-200:]:
        middles, length = np.unique(ends[kinds == kind].mean(axis=1), axis=0), abs(steps[kinds == kind][0])
        gaps = scipy.spatial.KDTree(middles).query(middles, [2])[0].ravel()
        gap = float(np.median(gaps))
        if math.isfinite(gap) and (abs(gaps - gap) < 0.01 * gap).sum() >= _MIN_STRIPES:
            sizes += [wide / gap for wide, deep in _STALLS_FT if abs(length / gap - deep / wide) < 0.01]
    if sizes:
        yield Evidence(STALLS, tuple(sizes), 0.01, False, math.inf if is_telling else 0)


def areas(
    stated: Sequence[StatedArea],
    known: Sequence[KnownArea],
    shapes: Mapping[Role, BaseGeometry],
    lines: GeometryArray,
) -> Iterator[tuple[Role, Evidence]]:
    """The size that each stated or known area gives its role's shape, which was picked from `lines`.

    The more figures there are, and the more outlines to pick from, the closer a match must be to tell.
    """
    site, work, totals = shapes[Role.SITE], shapes[Role.DISTURBED], list(known)
    holds_the_work = intersection(site, work).area >= work.area / 2
    for role in shapes:
        if own := {area.sqft: area for area in stated if area.role is role and area.sqft}:
            source = f'the note "{own[max(own)].quote}"' if len(own) == 1 else "the areas that it states"
            figures = (*own, sum(own)) if len(own) > 1 else (*own,)  # the site may be all of its lots
            rounding = max(area.tolerance_sqft / area.sqft for area in own.values()) / 2
            totals.append(KnownArea(source, role, figures, role is Role.SITE, max(0.01, rounding)))
    boxes = np.diff(shapely.bounds(lines).reshape(-1, 2, 2), axis=1).prod(axis=2)
    for total in totals:
        if total.figures and (shape := shapes[total.role]).area:
            alike = ((boxes > shape.envelope.area / 2) & (boxes < 2 * shape.envelope.area)).sum()
            tries = len(total.figures) * max(1, alike + len(lines) / _LINES_AN_OUTLINE)
            sizes = tuple(math.sqrt(figure / shape.area) for figure in total.figures)
            telling = _CHANCE_MISFIT / tries if holds_the_work else 0
            yield total.role, Evidence(total.source, sizes, total.tolerance, total.is_binding, telling)


def placement_fit(
    placement: Placement | None, size: float, tolerance: float, feet_per_unit: float
) -> Iterator[Evidence]:
    """The size that a plan's place on the map gives. `feet_per_unit` is of the placement's own points."""
    if placement and placement.parcel_misfit_ft is None:
        stretch = math.dist(*placement.known) / math.dist(*placement.drawn) / feet_per_unit
        yield Evidence("the two points that place it", (size * stretch,), tolerance)
    elif placement and placement.misfit_ft(feet_per_unit) <= tolerance / 2 * math.dist(*placement.known):
        yield Evidence("its fit to the county's parcel", (size,), tolerance)
