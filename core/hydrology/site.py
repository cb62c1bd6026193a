"""An independent runoff check of a site, for each design storm."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ..base.progress import SILENT, Progress
from ..base.wording import listed
from ..gis.grid import round_half_up, whole_sqft
from ..gis.shapes import outside, overlap, united
from ..model.notes import Note
from ..model.runoff import AreaRunoff, Flow, Phase, RunoffCheck, Storm
from . import limits
from .comparisons import Claim, rain_comparisons
from .conditions import increase
from .covers import Caps
from .declared import DeclaredArea, DeclaredRunoff, name_key
from .drainage import Basin, read_basins
from .ground import Ground, only_slivers, shared_ground
from .overlay import Overlay
from .phases import Outcome, PhaseRun

SITE = "Site"
TOTAL = "All drainage areas"


def check_runoff(
    ground: Ground,
    declared: DeclaredRunoff,
    storms_in: Mapping[int, float],
    max_curve_numbers: Caps,
    *,
    first_flush_in: float,
    back_to_2001: bool | None,
    progress: Progress = SILENT,
) -> RunoffCheck:
    """`storms_in` is by return period in years, and must hold the 2-year storm, which times sheet flow."""
    progress.step(0, "Overlaying soils and land cover")
    for years, inches in storms_in.items():
        replace(limits.RAIN_IN, lowest=0.1).read(inches, f"The {years}-year design storm")
    notes = list(declared.notes)
    drawn = read_basins(ground.drainage_areas or (), declared.areas, notes)
    basins = drawn or [Basin(SITE, dict.fromkeys(Phase, ground.site), DeclaredArea())]
    extent = united([ground.site, *(shape for basin in basins for shape in basin.shapes.values())])
    overlay = Overlay(ground, declared, max_curve_numbers, extent)
    before = PhaseRun(Phase.BEFORE, overlay.before(back_to_2001), storms_in)
    progress.step(0.15, "Overlaying soils and land cover")
    after = PhaseRun(Phase.AFTER, overlay.after(), storms_in)
    each_before, all_before = before.outcomes(basins, declared.site, progress.part(0.3, 0.6))
    each_after, all_after = after.outcomes(basins, declared.site, progress.part(0.6, 0.9))

    def impervious_sqft(shape: BaseGeometry) -> int | None:
        paved = ground.impervious_after
        return None if paved is None else whole_sqft(overlap(paved, shape).area)

    def area(name: str, shape: BaseGeometry, earlier: Outcome, later: Outcome) -> AreaRunoff:
        paved_sqft = later.condition.impervious_sqft
        if paved_sqft is None and later.condition.area_sqft:
            paved_sqft = impervious_sqft(shape)
        return AreaRunoff(
            name=name,
            shape=shape,
            area_sqft=later.condition.area_sqft or earlier.condition.area_sqft or 0,
            before=earlier.condition,
            after=replace(later.condition, impervious_sqft=paved_sqft),
            storms=tuple(_storm(years, storms_in[years], earlier, later) for years in sorted(storms_in)),
            first_flush_cuft=_depth_over(paved_sqft, first_flush_in),
        )

    areas = [
        area(basin.name, basin.shape, earlier, later)
        for basin, earlier, later in zip(basins, each_before, each_after, strict=True)
    ]
    everything = united(_shapes(basins, Phase.AFTER) or _shapes(basins, Phase.BEFORE))
    total = area(TOTAL if drawn else SITE, everything, all_before, all_after)
    claims = _claims(drawn, areas, total, declared)
    overlapping, left_out = _misfits(drawn, ground.site, notes) if drawn else (None, None)
    notes += [*overlay.notes, *before.notes, *after.notes, *_other_storms(declared, claims, storms_in)]
    site_before = before.site_curve_number(ground.site)
    progress.step(1)
    return RunoffCheck(
        areas=tuple(areas),
        total=total,
        areas_drawn=bool(drawn),
        back_to_2001=back_to_2001,
        site_curve_number_before=site_before,
        first_flush_in=first_flush_in,
        first_flush_sqft=impervious_sqft(ground.site),
        first_flush_cuft=_depth_over(impervious_sqft(ground.site), first_flush_in),
        gaps=(*before.gaps, *after.gaps),
        overlap_sqft=None if overlapping is None else whole_sqft(overlapping.area),
        overlap_shape=overlapping,
        left_out_sqft=None if left_out is None else whole_sqft(left_out.area),
        left_out_shape=left_out,
        comparisons=(
            *rain_comparisons(declared.rain_in, storms_in),
            *(comparison for claim in claims for comparison in claim.comparisons()),
        ),
        cap_checks=tuple(check for claim in claims for check in claim.cap_checks()),
        declared_peaks=tuple(peaks for claim in claims for peaks in claim.peaks()),
        missing=tuple(dict.fromkeys([*before.missing, *after.missing, *_unchecked(claims)])),
        notes=tuple(dict.fromkeys(notes)),
    )


def _storm(years: int, rain_in: float, before: Outcome, after: Outcome) -> Storm:
    earlier, later = before.flows.get(years, Flow()), after.flows.get(years, Flow())
    return Storm(years, rain_in, earlier, later, increase(earlier, later))


def _depth_over(area_sqft: int | None, depth_in: float) -> int | None:
    return None if area_sqft is None else int(round_half_up(area_sqft * depth_in / 12))


def _shapes(basins: Sequence[Basin], phase: Phase) -> list[BaseGeometry]:
    return [basin.shapes[phase] for basin in basins if phase in basin.shapes]


def _claims(
    drawn: Sequence[Basin], areas: Sequence[AreaRunoff], total: AreaRunoff, declared: DeclaredRunoff
) -> list[Claim]:
    names = {name_key(basin.name) for basin in drawn}
    return [
        *(Claim(basin.name, basin.declared, area) for basin, area in zip(drawn, areas, strict=False)),
        *(
            Claim(name, figures, None)
            for name, figures in declared.areas.items()
            if name_key(name) not in names
        ),
        Claim(total.name, declared.site, total),
    ]


def _misfits(
    drawn: Sequence[Basin], site: BaseGeometry, notes: list[Note]
) -> tuple[BaseGeometry, BaseGeometry]:
    """Where the drainage areas of one phase overlap, and where they leave the site out."""
    sets = [shapes for phase in Phase if (shapes := _shapes(drawn, phase))]

    def beyond_slivers(shapes: Iterable[BaseGeometry], what: str, effect: str) -> BaseGeometry:
        shape = united(shapes)
        words = f"The drainage areas {what.format(f'{whole_sqft(shape.area):,} sq ft')}"
        if not only_slivers(shape, site.area):
            notes.append(Note(f"{words}, {effect}.", prominent=True))
            return shape
        if whole_sqft(shape.area):
            notes.append(Note(f"{words}, in slivers that were ignored."))
        return united([])

    beyond_slivers(
        (outside(united(shapes), site) for shapes in sets),
        "take in {} off the site",
        "which counts as impervious only where a layer shows it so",
    )
    return (
        beyond_slivers(map(shared_ground, sets), "overlap by {}", "which their total counts twice"),
        beyond_slivers(
            (outside(site, united(shapes)) for shapes in sets),
            "leave out {} of the site",
            "which their total omits",
        ),
    )


def _other_storms(
    declared: DeclaredRunoff, claims: Sequence[Claim], storms_in: Mapping[int, float]
) -> list[Note]:
    peaks = (
        years for claim in claims for years in (*claim.declared.peaks_pre_cfs, *claim.declared.peaks_post_cfs)
    )
    return [
        Note(f"The declared {years}-year storm is not a design storm, so we have no figures for it.")
        for years in sorted({*declared.rain_in, *peaks} - storms_in.keys())
    ]


def _unchecked(claims: Sequence[Claim]) -> Iterable[str]:
    for claim in claims:
        if claim.found is None:
            yield f"To check the figures declared for '{claim.name}': draw a drainage area with that name."
        if claim.unpaired_years():
            years = listed(f"the {years}-year storm" for years in claim.unpaired_years())
            yield f"To compare the peaks released from '{claim.name}': state peaks_pre_cfs for {years}."
