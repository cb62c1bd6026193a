"""Cut, fill and change of grade where both surfaces are TINs, from their exact overlay."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from ...base.formatting import format_amount
from ...base.progress import SILENT, Progress
from ...gis.shapes import difference
from ...gis.tin import (
    CHANGE,
    HEIGHT,
    MIN_TRIANGLE_SQFT,
    Tin,
    Triangles,
    clip_above,
    gradients,
    integral,
    signed_areas,
)
from ...gis.units import round_half_up, whole_sqft
from ...model.notes import Note
from ...model.terrain import Grading, Slopes, StripGrade
from ...terrain.elevation.dem import Dem
from ...terrain.elevation.sampling import heights_at
from . import raster
from .volumes import DAYLIGHT_TOLERANCE_FT, MAX_MEAN_CHANGE_FT, surface_warnings, volumes_between

_FRINGE_FT = 0.1  # a surface's boundary and the limits of disturbance are drawn twice, and never quite alike
_PROBES_ACROSS = 40
_ROUNDING_FT = 0.005  # a change of grade is judged to 0.01 ft


def measure_tin_grading(
    existing: Tin,
    proposed: Tin,
    disturbed: BaseGeometry,
    strip_pieces: Sequence[BaseGeometry],
    property_lines: BaseGeometry,
    *,
    tolerance_ft: float,
    house_slope_in_per_ft: float,
    progress: Progress = SILENT,
) -> Grading:
    """Measure slopes, earthwork and the change of grade in the strip, between two TINs."""
    progress.step(0, "Measuring slopes")
    slopes = _slopes(existing, disturbed), _slopes(proposed, disturbed)
    grading = raster.grading_with_slopes(*slopes, tolerance_ft, len(strip_pieces))
    volumes = volumes_between(existing, proposed, disturbed, progress.part(0.1, 0.6))
    notes = surface_warnings(volumes, existing.name, proposed.name)
    if abs(volumes.mean_change_ft) > MAX_MEAN_CHANGE_FT:
        note = Note(f"{notes[0].text} They were not compared. Ask for both on one datum.", prominent=True)
        return replace(grading, covered_share=0.0, notes=(note,))

    share = raster.covered_share_of(volumes.sqft, disturbed)
    is_covered = _is_covered(existing, proposed, disturbed, share)
    grading = raster.with_earthwork(grading, volumes.cut_cuft, volumes.fill_cuft, share, is_covered)
    if share < 1:
        text = f"'{existing.name}' and '{proposed.name}' together cover {share:.2%} of the disturbed area."
        if share:
            cut = format_amount(grading.covered_cut_cy, "cu yd")
            fill = format_amount(grading.covered_fill_cy, "cu yd")
            text += f" That part has {cut} of cut and {fill} of fill."
        notes.append(Note(text, prominent=not is_covered))
    slope = house_slope_in_per_ft / 12
    strip = tuple(
        _strip_grade(existing, proposed, piece, property_lines, tolerance_ft, slope)
        for piece in raster.pieces_with_progress(strip_pieces, progress.part(0.6, 0.7))
    )
    sqft = cuft = 0.0
    nearby = difference(disturbed.buffer(raster.NEARBY_FT), disturbed)
    for pieces in proposed.overlay(existing, nearby, progress.part(0.7, 1)):
        changed = _changed_parts(pieces, tolerance_ft)
        sqft, cuft = sqft + signed_areas(changed).sum(), cuft + integral(changed, CHANGE)
    grading = replace(grading, strip=strip, notes=tuple(notes))
    return raster.with_work_outside(grading, f"'{existing.name}'", f"'{proposed.name}'", sqft, cuft)


def compare_with_dem(survey: Tin, dem: Dem, disturbed: BaseGeometry) -> list[Note]:
    """Warn where the applicant's existing ground, which decides the volumes, is far from the office's DEM."""
    if disturbed.is_empty:
        return []
    west, south, east, north = disturbed.bounds
    x, y = np.meshgrid(np.linspace(west, east, _PROBES_ACROSS), np.linspace(south, north, _PROBES_ACROSS))
    is_inside = shapely.contains_xy(disturbed, x, y)
    x, y = x[is_inside], y[is_inside]
    gaps_ft = np.abs(survey.heights_at(x, y) - heights_at(dem, x, y))
    typical_ft = 0.0 if np.isnan(gaps_ft).all() else round(float(np.nanmedian(gaps_ft)), 1)
    if typical_ft <= DAYLIGHT_TOLERANCE_FT:
        return []
    text = (
        f"The plan's existing ground, '{survey.name}', is typically {typical_ft:,} ft from the office's DEM "
        "in the disturbed area. Check its datum, and whether the ground was graded since the DEM was made."
    )
    return [Note(text, prominent=True)]


def _is_covered(existing: Tin, proposed: Tin, shape: BaseGeometry, share: float) -> bool:
    if share == 1 or share < raster.MIN_COVERED_SHARE:
        return share == 1
    core = shape.buffer(-_FRINGE_FT)
    return raster.covered_share_of(volumes_between(existing, proposed, core).sqft, core) == 1


def _changed_parts(pieces: Triangles, tolerance_ft: float) -> Triangles:
    """The parts that rise or fall by more than the tolerance, with the size of the change."""
    negated = pieces.copy()
    negated[:, :, CHANGE] *= -1
    return clip_above(np.concatenate([pieces, negated]), CHANGE, tolerance_ft + _ROUNDING_FT)


def _strip_grade(
    existing: Tin, proposed: Tin, piece: BaseGeometry, lines: BaseGeometry, tolerance_ft: float, slope: float
) -> StripGrade:
    pieces = np.concatenate([np.empty((0, 3, 4)), *proposed.overlay(existing, piece)])
    if not len(pieces):
        return StripGrade(False, 0.0)
    share = raster.covered_share_of(float(signed_areas(pieces).sum()), piece)
    changed = _changed_parts(pieces, tolerance_ft)
    corners = np.unique(changed.reshape(-1, 4), axis=0)
    # A fan of triangles may reach past the piece.
    is_inside = shapely.dwithin(piece, shapely.points(corners[:, :2]), _ROUNDING_FT)
    points = corners[is_inside][:, [0, 1, HEIGHT]]
    is_within = raster.is_within_house_slope(points, existing.heights_at, lines, tolerance_ft, slope)
    return StripGrade(
        covered=_is_covered(existing, proposed, piece, share),
        covered_share=share,
        max_rise_ft=round_half_up(max(pieces[:, :, CHANGE].max(), 0), 2),
        max_fall_ft=round_half_up(max(-pieces[:, :, CHANGE].min(), 0), 2),
        changed_sqft=whole_sqft(signed_areas(changed).sum()),
        within_house_slope=is_within,
    )


def _slopes(surface: Tin, shape: BaseGeometry) -> Slopes | None:
    """The slopes of a TIN's faces under a shape. None where it has none there."""

    def of_faces(faces: Triangles) -> tuple[FloatArray, FloatArray]:
        faces = faces[np.abs(signed_areas(faces)) > MIN_TRIANGLE_SQFT]
        return np.round(100 * np.hypot(*gradients(faces, faces[:, :, 2])), 2), signed_areas(faces)

    return raster.classify_slopes(map(of_faces, surface.clip(shape)))
