"""Slopes, cut, fill and change of grade, from a proposed surface over a DEM. Shapes are in county feet.

The proposed surface is taken cell by cell, and the DEM is interpolated to the centers of those cells.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from ...base.progress import SILENT, Progress
from ...gis.shapes import difference
from ...gis.tin import Tin
from ...gis.units import round_half_up, whole_sqft
from ...model.notes import Note
from ...model.terrain import Grading, SlopeClass, Slopes, StripGrade
from ...terrain.elevation.dem import Dem, open_dem
from ...terrain.elevation.gridded_tin import GriddedTin
from ...terrain.elevation.sampling import CellSamples, heights_at, sample_cells
from ...terrain.elevation.units import cell_size_ft
from .volumes import MAX_MEAN_CHANGE_FT, cubic_yards

MIN_COVERED_SHARE = 0.75  # even where only the fringe is missing
NEARBY_FT = 400.0  # beyond the disturbed area, in which a change of grade is noted
_MAX_STRIP_CELL_FT = 5.0
_HeightsAt = Callable[..., FloatArray]  # from x and y
CLASS_LIMITS_PCT = (2, 6, 12, 20)


def measure_grading(
    dem: Path | Tin,
    proposed_surface: Path | Tin | None,
    disturbed: BaseGeometry,
    strip_pieces: Sequence[BaseGeometry],
    property_lines: BaseGeometry,
    *,
    tolerance_ft: float,
    house_slope_in_per_ft: float,
    z_units: str | None = None,
    progress: Progress = SILENT,
) -> Grading:
    """Measure slopes and, given a proposed surface, earthwork and the change of grade in the strip.

    `z_units` is the DEM's. The proposed surface's unit is found from its own file.
    """
    progress.step(0, "Measuring slopes")
    existing = open_surface(dem, disturbed, z_units)
    proposed = None if proposed_surface is None else open_surface(proposed_surface, disturbed)

    def slopes_of(surface: Dem) -> Slopes | None:
        return classify_slopes((cells.slope_pct, cells.sqft) for cells in sample_cells(surface, disturbed))

    slopes = slopes_of(existing), slopes_of(proposed) if proposed else None
    grading = grading_with_slopes(*slopes, tolerance_ft, len(strip_pieces))
    if proposed is not None:
        existing_name = existing.name if isinstance(dem, Tin) else "the DEM"
        cut_cuft, fill_cuft, covered_sqft = _volumes(existing, proposed, disturbed, progress.part(0.2, 0.6))
        if abs(fill_cuft - cut_cuft) > MAX_MEAN_CHANGE_FT * covered_sqft:
            mean_ft = (fill_cuft - cut_cuft) / covered_sqft
            lies = f"lies about {abs(mean_ft):,.0f} ft {'above' if mean_ft > 0 else 'below'} {existing_name}"
            text = f"{proposed.name} {lies}, so the two differ in unit or datum and were not compared."
            note = Note(f"{text} Ask for it on the same datum, with its unit set.", prominent=True)
            grading = replace(grading, covered_share=0.0, notes=(note,))
        else:
            slope = house_slope_in_per_ft / 12
            strip = tuple(
                _strip_grade(existing, proposed, piece, property_lines, tolerance_ft, slope)
                for piece in pieces_with_progress(strip_pieces, progress.part(0.6, 0.9))
            )
            share = covered_share_of(covered_sqft, disturbed)
            is_covered = _is_covered(existing, proposed, disturbed, share)
            notes = _cover_notes(existing_name, proposed, share, is_covered, bool(strip_pieces))
            grading = replace(grading, strip=strip, notes=tuple(notes))
            grading = with_earthwork(grading, cut_cuft, fill_cuft, share, is_covered)
            outside = _change_outside(existing, proposed, disturbed, tolerance_ft)
            grading = with_work_outside(grading, existing_name, proposed.name, *outside)
    progress.step(1)
    notes = [*existing.notes(), *grading.notes, *(proposed.notes() if proposed else ())]
    return replace(grading, notes=tuple(notes))


def grading_with_slopes(
    existing: Slopes | None, proposed: Slopes | None, tolerance_ft: float, strip_pieces: int
) -> Grading:
    """A result that has only its slopes: no earthwork, and no piece of the strip covered."""
    return Grading(
        cut_cy=None,
        fill_cy=None,
        earthwork_cy=None,
        covered_share=None,
        covered_cut_cy=None,
        covered_fill_cy=None,
        covered_earthwork_cy=None,
        outside_earthwork_cy=None,
        existing_slopes=existing,
        proposed_slopes=proposed,
        tolerance_ft=tolerance_ft,
        strip=(StripGrade(False, 0.0),) * strip_pieces,
    )


def with_earthwork(grading: Grading, cut_cuft: float, fill_cuft: float, share: float, whole: bool) -> Grading:
    """Add the volumes found on a `share` of the disturbed area. If `whole`, they stand for all of it."""
    grading = replace(grading, covered_share=share)
    if not share:
        return grading
    cut, fill = cubic_yards(cut_cuft), cubic_yards(fill_cuft)
    total = round_half_up(cut + fill, 1)
    grading = replace(grading, covered_cut_cy=cut, covered_fill_cy=fill, covered_earthwork_cy=total)
    return replace(grading, cut_cy=cut, fill_cy=fill, earthwork_cy=total) if whole else grading


def pieces_with_progress(strip_pieces: Sequence[BaseGeometry], progress: Progress) -> Iterator[BaseGeometry]:
    for done, piece in enumerate(strip_pieces):
        progress.step(done / len(strip_pieces), "Comparing grades along property lines")
        yield piece


def open_surface(surface: Path | Tin, disturbed: BaseGeometry, z_units: str | None = None) -> Dem:
    """Open a raster, or rasterize a TIN, as a DEM."""
    return GriddedTin(surface, disturbed.area) if isinstance(surface, Tin) else open_dem(surface, z_units)


def _changes(existing: Dem, proposed: Dem, shape: BaseGeometry) -> Iterator[tuple[CellSamples, FloatArray]]:
    """The proposed cells that the DEM also covers, and how far each is above it."""
    for cells in sample_cells(proposed, shape):
        change = cells.height - heights_at(existing, cells.x, cells.y)
        known = ~np.isnan(change)
        yield CellSamples(*(array[known] for array in cells)), change[known]


def _volumes(
    existing: Dem, proposed: Dem, shape: BaseGeometry, progress: Progress
) -> tuple[float, float, float]:
    """Cut and fill in cubic feet, and the square feet that both surfaces cover."""
    cut = fill = covered = 0.0
    for cells, change in _changes(existing, proposed, shape):
        progress.step(covered / shape.area, "Measuring cut and fill")
        cut += float((cells.sqft * np.maximum(-change, 0)).sum())
        fill += float((cells.sqft * np.maximum(change, 0)).sum())
        covered += float(cells.sqft.sum())
    return cut, fill, covered


def covered_share_of(covered_sqft: float, shape: BaseGeometry) -> float:
    """The share of a shape's area that is covered, from 0 to 1, to four places."""
    return min(round_half_up(covered_sqft / shape.area, 4), 1.0) if shape.area else 1.0


def _is_covered(existing: Dem, proposed: Dem, shape: BaseGeometry, share: float) -> bool:
    """Whether both surfaces cover the shape, but for a fringe.

    A surface clipped to an outline lacks the cells whose centers fall just outside it, and no more.
    """
    if share == 1 or share < MIN_COVERED_SHARE:
        return share == 1
    core = shape.buffer(-math.hypot(*cell_size_ft(proposed.grid)) / 2)
    return covered_share_of(_volumes(existing, proposed, core, SILENT)[2], core) == 1


def _strip_grade(
    existing: Dem, proposed: Dem, piece: BaseGeometry, lines: BaseGeometry, tolerance_ft: float, slope: float
) -> StripGrade:
    parts = [(*cells, change) for cells, change in _changes(existing, proposed, piece)]
    if not sum(len(part[0]) for part in parts):
        return StripGrade(False, 0.0)
    x, y, height, _, share, sqft, change = map(np.concatenate, zip(*parts, strict=True))
    covered_share = covered_share_of(sqft.sum(), piece)

    # A cell that straddles the strip's edge has the height of ground that may lawfully change.
    inside = shapely.contains_xy(piece.buffer(-0.01), x, y)
    if not inside.any():
        inside = share >= share.max() / 2
    change = np.round(change, 2)
    changed = inside & (np.abs(change) > tolerance_ft)

    points, ground_at = np.column_stack([x, y, height])[changed], partial(heights_at, existing)
    return StripGrade(
        covered=_is_covered(existing, proposed, piece, covered_share),
        covered_share=covered_share,
        max_rise_ft=round_half_up(max(change[inside].max(), 0), 2),
        max_fall_ft=round_half_up(max(-change[inside].min(), 0), 2),
        changed_sqft=whole_sqft(sqft.sum() * sqft[changed].sum() / sqft[inside].sum()),
        within_house_slope=is_within_house_slope(points, ground_at, lines, tolerance_ft, slope),
    )


def is_within_house_slope(
    points: FloatArray, ground_at: _HeightsAt, lines: BaseGeometry, tolerance_ft: float, slope: float
) -> bool | None:
    """Whether each point is between level and `slope` (ft per ft), going up from the property line.

    `points` are x, y and the finished height. None where the ground at the property line is not known.
    """
    to_line = shapely.shortest_line(shapely.points(points[:, :2]), lines)
    above_line = points[:, 2] - ground_at(*shapely.get_coordinates(to_line)[1::2].T)
    excess = np.round(np.maximum(-above_line, above_line - slope * shapely.length(to_line)), 2)
    if (excess > tolerance_ft).any():
        return False
    return None if np.isnan(excess).any() else True


def _cover_notes(existing: str, proposed: Dem, share: float, is_covered: bool, has_strip: bool) -> list[Note]:
    notes = []
    if share < 1:
        in_part = (
            f"{existing[0].upper()}{existing[1:]} and {proposed.name} together cover "
            f"{share:.2%} of the disturbed area. Cut and fill were measured on that part alone."
        )
        notes.append(Note(in_part, prominent=not is_covered))
    if has_strip and (cell_ft := max(cell_size_ft(proposed.grid))) > _MAX_STRIP_CELL_FT:
        text = f"The cells of {proposed.name} are {cell_ft:.1f} ft wide, too coarse to show the strip apart."
        notes.append(Note(text, prominent=True))
    return notes


def _change_outside(
    existing: Dem, proposed: Dem, disturbed: BaseGeometry, tolerance_ft: float
) -> tuple[float, float]:
    """The square feet and cubic feet that change around the disturbed area."""
    sqft = cuft = 0.0
    for cells, change in _changes(existing, proposed, difference(disturbed.buffer(NEARBY_FT), disturbed)):
        changed = (np.abs(change).round(2) > tolerance_ft) & (cells.share == 1)
        sqft += float(cells.sqft[changed].sum())
        cuft += float((cells.sqft * np.abs(change))[changed].sum())
    return sqft, cuft


def with_work_outside(grading: Grading, existing: str, proposed: str, sqft: float, cuft: float) -> Grading:
    """Add what changes outside the limits of disturbance between two named surfaces, with a note of any."""
    if not whole_sqft(sqft):
        return replace(grading, outside_earthwork_cy=0.0)
    volume_cy = cubic_yards(cuft)
    beyond = (
        f"Outside the disturbed area, within {NEARBY_FT:.0f} ft of it, {proposed} differs from "
        f"{existing} by more than {grading.tolerance_ft:g} ft over {whole_sqft(sqft):,} sq ft "
        f"({volume_cy:,} cu yd). That is not in the cut and fill: "
        "either grading runs past the limits, or the two surveys disagree."
    )
    return replace(grading, outside_earthwork_cy=volume_cy, notes=(*grading.notes, Note(beyond, True)))


def classify_slopes(pieces: Iterable[tuple[FloatArray, FloatArray]]) -> Slopes | None:
    """Sort slopes in percent, each with its square feet, into classes."""
    class_sqft, weighted, steepest = np.zeros(len(CLASS_LIMITS_PCT) + 1), 0.0, 0.0
    for slope, sqft in pieces:
        slope, sqft = slope[~np.isnan(slope)], sqft[~np.isnan(slope)]
        class_sqft += np.bincount(np.searchsorted(CLASS_LIMITS_PCT, slope), sqft, len(class_sqft))
        weighted += float((slope * sqft).sum())
        steepest = max(steepest, float(slope.max(initial=0)))
    if not (covered := math.fsum(class_sqft)):
        return None
    # Rounding the running total makes the classes add up to the area covered.
    totals = [0, *map(whole_sqft, np.cumsum(class_sqft))]
    limits = zip((0, *CLASS_LIMITS_PCT), (*CLASS_LIMITS_PCT, None), pairwise(totals), strict=True)
    classes = tuple(SlopeClass(over, up_to, after - before) for over, up_to, (before, after) in limits)
    return Slopes(
        mean_pct=round_half_up(weighted / covered, 1),
        max_pct=round_half_up(steepest, 1),
        classes=classes,
        over_12_pct_sqft=sum(slope_class.sqft for slope_class in classes if slope_class.over_pct >= 12),
        covered_sqft=totals[-1],
    )
