"""An independent runoff check of a site, for each design storm."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ...base.progress import SILENT, Progress
from ...gis.shapes import difference, intersection, sqft, union
from ...gis.units import round_half_up
from ...model.notes import Note
from ...model.runoff import AreaRunoff, ComparedValue, Flow, ModelComparison, Phase, RunoffCheck
from .. import limits
from ..covers import CurveNumberCaps
from ..declared import DeclaredArea, DeclaredRunoff, name_key
from .comparisons import DeclaredComparison
from .conditions import compare_storm
from .curve_numbers import CurveNumberOverlay
from .drainage_areas import DrainageArea, read_drainage_areas
from .layers import RunoffLayers, is_only_slivers, mutual_overlap
from .phases import PhaseCalculator, PhaseRunoff

SITE = "Site"
TOTAL = "All drainage areas"


def check_runoff(
    ground: RunoffLayers,
    declared: DeclaredRunoff,
    storms_in: Mapping[int, float],
    max_curve_numbers: CurveNumberCaps,
    *,
    first_flush_in: float,
    back_to_2001: bool | None,
    progress: Progress = SILENT,
) -> RunoffCheck:
    """Work out a site's runoff before and after development, and set the applicant's numbers beside it.

    `storms_in` is inches of rain by return period. It must hold the 2-year storm, which times sheet flow.
    """
    progress.step(0, "Overlaying soils and land cover")
    for years, inches in storms_in.items():
        replace(limits.RAIN_IN, lowest=0.1).read(inches, f"The {years}-year design storm")
    notes = list(declared.notes)
    drawn = read_drainage_areas(ground.drainage_areas or (), declared.areas, notes)
    catchments = drawn or [DrainageArea(SITE, dict.fromkeys(Phase, ground.site), DeclaredArea())]
    extent = union([ground.site, *(shape for catchment in catchments for shape in catchment.shapes.values())])
    overlay = CurveNumberOverlay(ground, declared, max_curve_numbers, extent)
    before = PhaseCalculator(Phase.BEFORE, overlay.before(back_to_2001), storms_in)
    progress.step(0.15, "Overlaying soils and land cover")
    after = PhaseCalculator(Phase.AFTER, overlay.after(), storms_in)
    each_before, all_before = before.calculate(catchments, declared.site, progress.part(0.3, 0.6))
    each_after, all_after = after.calculate(catchments, declared.site, progress.part(0.6, 0.9))

    def impervious_sqft(shape: BaseGeometry) -> int | None:
        paved = ground.impervious_after
        return None if paved is None else sqft(intersection(paved, shape))

    def area(name: str, shape: BaseGeometry, earlier: PhaseRunoff, later: PhaseRunoff) -> AreaRunoff:
        paved_sqft = later.condition.impervious_sqft
        if paved_sqft is None and later.condition.area_sqft:
            paved_sqft = impervious_sqft(shape)
        storms = (
            compare_storm(years, inches, earlier.flows.get(years, Flow()), later.flows.get(years, Flow()))
            for years, inches in sorted(storms_in.items())
        )
        return AreaRunoff(
            name=name,
            shape=shape,
            area_sqft=later.condition.area_sqft or earlier.condition.area_sqft or 0,
            before=earlier.condition,
            after=replace(later.condition, impervious_sqft=paved_sqft),
            storms=tuple(storms),
            first_flush_cuft=_volume_cuft(paved_sqft, first_flush_in),
        )

    phases = zip(catchments, each_before, each_after, strict=True)
    areas = [area(catchment.name, catchment.shape, earlier, later) for catchment, earlier, later in phases]
    everything = union(_shapes(catchments, Phase.AFTER) or _shapes(catchments, Phase.BEFORE))
    total = area(TOTAL if drawn else SITE, everything, all_before, all_after)
    claims = _claims(drawn, areas, total, declared)
    overlapping, left_out = _overlaps_and_gaps(drawn, ground.site, notes) if drawn else (None, None)
    notes += [*overlay.notes, *before.notes, *after.notes]
    stated = (years for c in claims for years in (*c.declared.peaks_pre_cfs, *c.declared.peaks_post_cfs))
    for years in sorted({*declared.rain_in, *stated} - storms_in.keys()):
        notes.append(Note(f"The declared {years}-year storm is not a design storm, and was not checked."))
    rain = [
        ModelComparison("", ComparedValue.RAIN, f"{years}-year rainfall", inches, storms_in[years], "in")
        for years, inches in sorted(declared.rain_in.items())
        if years in storms_in
    ]
    undrawn = [f"Draw a drainage area named '{claim.name}'." for claim in claims if claim.computed is None]
    unpaired = (c for c in claims if c.declared.peaks_released_cfs.keys() - c.declared.peaks_pre_cfs.keys())
    progress.step(1)
    return RunoffCheck(
        areas=tuple(areas),
        total=total,
        areas_drawn=bool(drawn),
        back_to_2001=back_to_2001,
        site_curve_number_before=before.site_curve_number(ground.site),
        first_flush_in=first_flush_in,
        first_flush_sqft=impervious_sqft(ground.site),
        first_flush_cuft=_volume_cuft(impervious_sqft(ground.site), first_flush_in),
        gaps=(*before.gaps, *after.gaps),
        overlap_sqft=None if overlapping is None else sqft(overlapping),
        overlap_shape=overlapping,
        left_out_sqft=None if left_out is None else sqft(left_out),
        left_out_shape=left_out,
        comparisons=(*rain, *(comparison for claim in claims for comparison in claim.comparisons())),
        cap_checks=tuple(check for claim in claims for check in claim.cap_checks()),
        declared_peaks=tuple(peaks for claim in claims for peaks in claim.peaks()),
        unpaired_peaks=tuple(claim.name for claim in unpaired),
        compacted_sqft=overlay.compacted_sqft,
        missing=tuple(dict.fromkeys([*before.missing, *after.missing, *undrawn])),
        notes=tuple(dict.fromkeys(notes)),
    )


def _volume_cuft(area_sqft: int | None, depth_in: float) -> int | None:
    return None if area_sqft is None else int(round_half_up(area_sqft * depth_in / 12))


def _shapes(catchments: Sequence[DrainageArea], phase: Phase) -> list[BaseGeometry]:
    return [catchment.shapes[phase] for catchment in catchments if phase in catchment.shapes]


def _claims(
    drawn: Sequence[DrainageArea], areas: Sequence[AreaRunoff], total: AreaRunoff, declared: DeclaredRunoff
) -> list[DeclaredComparison]:
    names = {name_key(catchment.name) for catchment in drawn}
    pairs = zip(drawn, areas, strict=False)
    claims = [DeclaredComparison(catchment.name, catchment.declared, area) for catchment, area in pairs]
    for name, values in declared.areas.items():
        if name_key(name) not in names:
            claims.append(DeclaredComparison(name, values, None))
    return [*claims, DeclaredComparison(total.name, declared.site, total)]


def _overlaps_and_gaps(
    drawn: Sequence[DrainageArea], site: BaseGeometry, notes: list[Note]
) -> tuple[BaseGeometry, BaseGeometry]:
    """Where the drainage areas of one phase overlap, and where they leave the site out."""
    sets = [shapes for phase in Phase if (shapes := _shapes(drawn, phase))]

    def beyond_slivers(shapes: Iterable[BaseGeometry], what: str, effect: str) -> BaseGeometry:
        shape = union(shapes)
        text = f"The drainage areas {what.format(f'{sqft(shape):,} sq ft')}"
        if not is_only_slivers(shape, site.area):
            notes.append(Note(f"{text}, {effect}.", prominent=True))
            return shape
        if sqft(shape):
            notes.append(Note(f"{text}, in slivers that were ignored."))
        return union([])

    off_site = (difference(union(shapes), site) for shapes in sets)
    effect = "which counts as impervious only where a layer shows it so"
    beyond_slivers(off_site, "take in {} off the site", effect)
    overlaps = beyond_slivers(map(mutual_overlap, sets), "overlap by {}", "which their total counts twice")
    gaps = (difference(site, union(shapes)) for shapes in sets)
    return overlaps, beyond_slivers(gaps, "leave out {} of the site", "which their total omits")
