"""Take every measure of one plan, ready for the rules."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import shapely

from ..base.progress import SILENT, Progress
from ..gis.shapes import difference, intersection, sqft, union
from ..gis.tin import Tin
from ..measures.entrances import mark_entrances
from ..measures.erosion.neighbors import find_entrance, name_what_is_reached
from ..measures.impervious import measure_impervious_with_history
from ..measures.lengths import measure_disturbed_channel, measure_longest_drive
from ..measures.plan_measures import take_plan_measures
from ..measures.strip import measure_lots, measure_strip, site_lots
from ..measures.surroundings import Surroundings, neighboring_parcels, soil_class
from ..model.facts import Facts
from ..model.measured import PermeableAlternative
from ..model.plan import APPROVED_PERMEABLE, Plan
from ..model.runoff import RunoffCheck
from ..model.terrain import Drainage, Grading, SiteWatershed
from ..office.reference import Reference
from ..office.settings import Office
from ..office.sources import PARCELS
from ..ordinance.figures import CUMULATIVE_SINCE, max_curve_numbers, storm_depths_in
from ..rules.context import RuleContext
from ..rules.runoff import is_beyond_tolerance
from ..rules.stormwater import cumulative_reaches
from ..store.fingerprints import input_fingerprints
from .ponds import pond_checker
from .soil_loss import check_soil_loss, check_swales


@dataclass(frozen=True)
class MeasuredPlan:
    """A plan, what was measured of it, and the office's layers around it."""

    plan: Plan
    context: RuleContext
    surroundings: Surroundings


def measure_plan(
    plan: Plan, facts: Facts, office: Office, reference: Reference, progress: Progress
) -> MeasuredPlan:
    """Measure a plan: its shapes, runoff, ponds and terrain, as far as the inputs allow."""
    progress.step(0, "Reading the reference layers")
    surroundings = Surroundings(plan, reference, office.screening.reach_ft)
    progress.step(0.05, "Measuring the plan")
    context = measure_shapes(plan, facts, office, surroundings)
    context = replace(context, soil_loss=check_soil_loss(plan, context, surroundings))
    if plan.as_declared:
        return MeasuredPlan(plan, with_fingerprints(plan, context, surroundings), surroundings)
    runoff_inputs = (plan.land_cover, plan.drainage_areas, facts.runoff, facts.tc_pre_min, facts.tc_post_min)
    if any(runoff_inputs) or surroundings.features("soils"):
        runoff = _measure_runoff(plan, context, surroundings, progress.part(0.2, 0.3))
        context = replace(context, runoff=runoff)
    check_ponds = pond_checker(plan, progress.part(0.3, 0.3))
    context = replace(context, ponds=check_ponds(context))
    if office.dem and plan.located:
        context = _with_terrain(plan, context, surroundings, office.dem, progress.part(0.3, 0.8))
    elif plan.existing_surface and (plan.located or isinstance(plan.proposed_surface, Tin)):
        grading = _measure_grading(plan, context, plan.existing_surface, progress.part(0.3, 0.8))
        context = replace(context, grading=grading)
    context = _with_site_runoff(plan, context, surroundings, progress.part(0.8, 1))
    context = with_permeable_alternative(plan, context, surroundings)
    if context.ponds and (counted := context.if_permeable_counts):
        counted = replace(counted, ponds=check_ponds(replace(context, runoff=counted.runoff)))
        context = replace(context, if_permeable_counts=counted)
    return MeasuredPlan(plan, with_fingerprints(plan, context, surroundings), surroundings)


def with_permeable_alternative(plan: Plan, context: RuleContext, surroundings: Surroundings) -> RuleContext:
    """Add the figures that hold if approved permeable surface counts, so a decision need measure nothing."""
    if not sqft(context.marked_permeable):
        return context
    surfaces = (
        replace(surface, kind="permeable") if surface.kind == APPROVED_PERMEABLE else surface
        for surface in plan.proposed or ()
    )
    ledger, _ = measure_impervious_with_history(replace(plan, proposed=tuple(surfaces)), CUMULATIVE_SINCE)
    lots = measure_lots(plan, site_lots(plan), ledger, context.strip, context.facts.lot_allowance_sqft)
    counted = replace(context, ledger=ledger, lots=lots)
    runoff = context.runoff and _measure_runoff(plan, counted, surroundings, SILENT)

    def recount(watershed: SiteWatershed) -> SiteWatershed:
        inside = sqft(intersection(ledger.proposed, watershed.shape))
        below = sqft(intersection(ledger.proposed, watershed.inundation))
        return replace(watershed, impervious_sqft=inside, impervious_below_outlet_sqft=below)

    if drainage := context.drainage:
        drainage = replace(drainage, watersheds=tuple(map(recount, drainage.watersheds)))
    alternative = PermeableAlternative(ledger, lots, runoff, drainage, context.ponds)
    return replace(context, if_permeable_counts=alternative)


def measure_shapes(plan: Plan, facts: Facts, office: Office, surroundings: Surroundings) -> RuleContext:
    """Measure all that needs neither a DEM nor a runoff model."""
    screens, strip_ft = office.screening, float(office.figures["strip_ft"])
    shores = {
        **dict.fromkeys(("streams", "trout_streams"), screens.stream_ft),
        "lakes": screens.lake_ft,
        "wetlands": screens.wetland_ft,
        "floodplain": 0,
    }
    lots, (ledger, history) = site_lots(plan), measure_impervious_with_history(plan, CUMULATIVE_SINCE)
    strip = mark_entrances(measure_strip(plan, strip_ft, lots), strip_ft, plan, surroundings)
    return RuleContext(
        facts=facts,
        office=office,
        figures=office.figures,
        plan_measures=take_plan_measures(plan, surroundings),
        located=plan.located,
        sent=plan.sent,
        as_declared=plan.as_declared,
        taken_off=plan.taken_off,
        size_doubt=plan.size_doubt,
        site=plan.site,
        disturbed=plan.disturbed,
        disturbed_off_site_sqft=sqft(difference(plan.disturbed, plan.site)),
        ledger=ledger,
        marked_permeable=ledger.approved_permeable,
        entrance=find_entrance(plan, surroundings),
        lots=measure_lots(plan, lots, ledger, strip, facts.lot_allowance_sqft),
        strip=strip,
        history=history,
        neighbors=neighboring_parcels(plan.site, strip, strip_ft, surroundings.features(PARCELS)),
        drive=None if plan.drives is None else measure_longest_drive(plan.drives),
        channel=None if plan.channels is None else measure_disturbed_channel(plan.channels, plan.disturbed),
        mapped_layers={name: len(surroundings.features(name)) for name in sorted(surroundings.names)},
        municipalities=surroundings.municipalities(),
        closed=surroundings.overlap_with("closed_watersheds"),
        thermal=surroundings.overlap_with("thermal_watersheds"),
        floodplain=surroundings.overlap_with("floodplain"),
        trout=surroundings.nearest("trout_streams", screens.cold_water_ft),
        shores={layer: surroundings.nearest(layer, within_ft) for layer, within_ft in shores.items()},
    )


def with_fingerprints(plan: Plan, context: RuleContext, surroundings: Surroundings) -> RuleContext:
    """The context with a fingerprint of each input that a finding can rest on."""
    names = surroundings.overlap_with("municipalities").names
    return replace(context, fingerprints=input_fingerprints(plan, context, context.facts, names))


def with_drainage(context: RuleContext, drainage: Drainage, grading: Grading) -> RuleContext:
    watersheds = union(watershed.shape for watershed in drainage.watersheds if watershed.site_lies_in)
    inside = intersection(watersheds, union([context.site, context.disturbed]))
    return replace(context, drainage=drainage, grading=grading, in_dem_watersheds=inside)


def _measure_runoff(
    plan: Plan, context: RuleContext, surroundings: Surroundings, progress: Progress
) -> RunoffCheck:
    from ..hydrology.declared import read_declared_runoff
    from ..hydrology.runoff_check.check import check_runoff
    from ..hydrology.runoff_check.layers import RunoffLayers

    facts, ledger, known = context.facts, context.ledger, context.existing_is_known
    ground = RunoffLayers(
        site=plan.site,
        disturbed=plan.disturbed,
        impervious_today=ledger.existing if known else None,
        impervious_before_2001=ledger.before_cutoff if known else None,
        impervious_undated=ledger.undated if known else None,
        impervious_after=None if context.impervious_needs else ledger.standing,
        soils=surroundings.features("soils") if "soils" in surroundings.names else None,
        land_cover=plan.land_cover,
        drainage_areas=plan.drainage_areas,
        soil_restored=facts.soil_restored,
    )
    check = check_runoff(
        ground,
        read_declared_runoff(facts.runoff, facts.tc_pre_min, facts.tc_post_min),
        storm_depths_in(context.figures),
        max_curve_numbers(context.figures),
        first_flush_in=float(context.figures["oil_grease_in"]),
        back_to_2001=cumulative_reaches(context, context.figures["baseline_impervious_sqft"]),
        progress=progress,
    )
    screening = context.office.screening
    compared = (replace(row, differs=is_beyond_tolerance(row, screening)) for row in check.comparisons)
    return replace(check, comparisons=tuple(compared))


def _with_terrain(
    plan: Plan, context: RuleContext, surroundings: Surroundings, dem: Path, progress: Progress
) -> RuleContext:
    from ..measures.drainage import measure_drainage
    from ..measures.grading.tin import compare_with_dem
    from ..rules.watershed_criteria import watershed_criteria
    from ..terrain.elevation.dem import open_dem

    office = context.office
    curve_number = context.runoff.site_curve_number_before if context.runoff else None
    drainage = measure_drainage(
        dem,
        plan.site,
        plan.disturbed,
        None if plan.proposed is None else context.ledger.proposed,
        watershed_criteria(office, curve_number),
        lookup=surroundings.lookup,
        z_units=office.dem_units,
        progress=progress.part(0, 0.8),
    )
    grading = _measure_grading(plan, context, plan.existing_surface or dem, progress.part(0.8, 1))
    if plan.existing_surface:
        doubts = compare_with_dem(plan.existing_surface, open_dem(dem, office.dem_units), plan.disturbed)
        grading = replace(grading, notes=(*grading.notes, *doubts))
    return with_drainage(context, drainage, grading)


def _with_site_runoff(
    plan: Plan, context: RuleContext, surroundings: Surroundings, progress: Progress
) -> RuleContext:
    """Add the swales and, if the ground under the work is known, where its runoff goes."""
    ground = None
    if context.grading:
        from ..measures.erosion.site_runoff import measure_site_runoff, open_ground

        ground = open_ground(plan, context.office.dem, context.office.dem_units)
    if ground is None:
        return replace(context, swales=check_swales(plan, context, lambda line: (None, None)))
    swales = check_swales(plan, context, ground.measure_channel)
    reaches = partial(name_what_is_reached, measured=context, surroundings=surroundings)
    runoff = measure_site_runoff(plan, ground, reaches, progress)
    soil = soil_class(plan, surroundings, context.soil_loss) if runoff.traps else ""
    runoff = replace(runoff, traps=tuple(replace(trap, soil=soil) for trap in runoff.traps))
    if drainage := context.drainage:  # the review keeps a copy of all the ground that was read
        read = union([shapely.box(*drainage.window), plan.disturbed.buffer(ground.reach_ft * 1.04)])
        context = replace(context, drainage=replace(drainage, window=read.bounds))
    return replace(context, site_runoff=runoff, swales=swales)


def _measure_grading(plan: Plan, context: RuleContext, ground: Path | Tin, progress: Progress) -> Grading:
    from ..measures.grading.raster import measure_grading
    from ..measures.grading.tin import measure_tin_grading

    finished = plan.proposed_surface
    shapes = plan.disturbed, [piece.shape for piece in context.strip.pieces], context.strip.property_lines
    settings: dict[str, Any] = {
        "tolerance_ft": context.office.screening.survey_tolerance_ft,
        "house_slope_in_per_ft": float(context.figures["house_slope_in_per_ft"]),
        "progress": progress,
    }
    if isinstance(ground, Tin) and isinstance(finished, Tin):
        return measure_tin_grading(ground, finished, *shapes, **settings)
    return measure_grading(ground, finished, *shapes, z_units=context.office.dem_units, **settings)
