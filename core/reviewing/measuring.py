"""Take every measure of one plan, ready for the rules."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.progress import Progress
from ..measures.impervious import measure_impervious
from ..measures.lengths import channel_disturbed, longest_drive
from ..measures.strip import measure_strip
from ..measures.surroundings import Surroundings
from ..model.facts import Facts
from ..model.plan import Plan
from ..office.reference import Reference
from ..office.settings import Office
from ..ordinance.figures import CUMULATIVE_SINCE, storm_depths_in, table_1
from ..rules.case import Case
from ..rules.stormwater import cumulative_reaches

if TYPE_CHECKING:
    from ..hydrology.site import RunoffCheck


def measure(plan: Plan, facts: Facts, office: Office, reference: Reference, progress: Progress) -> Case:
    progress.step(0, "Reading the reference layers")
    around = Surroundings(plan, reference, office.screening.reach_ft)
    progress.step(0.05, "Measuring impervious area")
    ledger = measure_impervious(plan, CUMULATIVE_SINCE)
    progress.step(0.1, "Measuring along the property lines")
    case = Case(
        plan=plan,
        facts=facts,
        office=office,
        ledger=ledger,
        strip=measure_strip(plan, float(office.figures["strip_ft"])),
        drive=None if plan.drives is None else longest_drive(plan.drives),
        channel=None if plan.channels is None else channel_disturbed(plan.channels, plan.disturbed),
        surroundings=around,
        closed=around.overlap_with("closed_watersheds"),
        thermal=around.overlap_with("thermal_watersheds"),
        trout=around.nearest("trout_streams", office.screening.cold_water_ft),
    )
    sent = (plan.land_cover, plan.drainage_areas, facts.runoff, facts.tc_pre_min, facts.tc_post_min)
    if any(sent) or around.features("soils"):
        case = replace(case, runoff=_runoff(case, progress.part(0.2, 0.3)))
    if office.dem and plan.located:
        case = _with_terrain(case, office.dem, progress.part(0.3, 1))
    return case


def _runoff(case: Case, progress: Progress) -> "RunoffCheck":
    from ..hydrology.site import Ground, check_runoff, read_declared

    plan, facts, ledger, known = case.plan, case.facts, case.ledger, case.existing_is_known
    ground = Ground(
        site=plan.site,
        disturbed=plan.disturbed,
        impervious_today=ledger.existing if known else None,
        impervious_before_2001=ledger.before_cutoff if known else None,
        impervious_undated=ledger.undated if known else None,
        impervious_after=None if case.impervious_needs else ledger.standing,
        soils=case.surroundings.features("soils") if "soils" in case.surroundings.names else None,
        land_cover=plan.land_cover,
        drainage_areas=plan.drainage_areas,
    )
    return check_runoff(
        ground,
        read_declared(facts.runoff, facts.tc_pre_min, facts.tc_post_min),
        storm_depths_in(case.figures),
        table_1(case.figures),
        first_flush_in=float(case.figures["oil_grease_in"]),
        back_to_2001=cumulative_reaches(case, case.figures["baseline_impervious_sqft"]),
        progress=progress,
    )


def _with_terrain(case: Case, dem: Path, progress: Progress) -> Case:
    from ..measures.drainage import measure_drainage
    from ..measures.grading import measure_grading
    from ..rules.watershed_criteria import criteria_from

    plan, office = case.plan, case.office
    curve_number = case.runoff.site_curve_number_before if case.runoff else None
    drainage = measure_drainage(
        dem,
        plan.site,
        plan.disturbed,
        None if plan.proposed is None else case.ledger.proposed,
        criteria_from(case.figures, curve_number, office.noise_pond_sqft, office.noise_depth_ft),
        lookup=case.surroundings.lookup,
        z_units=office.dem_units,
        progress=progress.part(0, 0.8),
    )
    grading = measure_grading(
        dem,
        plan.proposed_surface,
        plan.disturbed,
        [piece.shape for piece in case.strip.pieces],
        case.strip.property_lines,
        tolerance_ft=office.screening.survey_tolerance_ft,
        house_slope_in_per_ft=float(case.figures["house_slope_in_per_ft"]),
        z_units=office.dem_units,
        progress=progress.part(0.8, 1),
    )
    return replace(case, drainage=drainage, grading=grading)
