"""The applicant's hydrologic model against our own figures. Nothing here says that rate control is met."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from ..base.wording import amount, counted, listed, sentence
from ..gis.shapes import united
from ..model.findings import Kind, Permit, RuleTopic, Status
from ..model.needs import ask_for
from ..model.plan import Role
from ..model.runoff import Comparison
from ..office.settings import Screening
from ..ordinance.figures import Figure
from .case import Case
from .declared import differs
from .permits import stormwater_permit, stormwater_possible
from .rule import Found, Result, rule, unknown
from .standards import without_permit
from .stormwater import IMPERVIOUS

_GROUND = (
    "site",
    "disturbed",
    "land_cover",
    "drainage_areas",
    "runoff",
    "tc_pre_min",
    "tc_post_min",
    *IMPERVIOUS,
)
_MOST_NAMED = 24
_CORRECT_THE_MODEL = "Correct the model or the drawing so that they agree, or explain each difference."
_REDRAW = "Draw the drainage areas so that each part of the site lies in exactly one."


def is_off(comparison: Comparison, screening: Screening) -> bool | None:
    """Whether a declared figure is beyond its tolerance; None where we have no figure of our own."""
    declared, ours = comparison.declared, comparison.ours
    if ours is None:
        return None
    apart = abs(Decimal(str(declared)) - Decimal(str(ours)))
    if comparison.kind == "rain":
        return apart > 0
    if comparison.kind == "curve_number":
        return apart > Decimal(str(screening.curve_number_tolerance))
    percent = (
        screening.drainage_area_tolerance_pct if comparison.kind == "area" else screening.peak_tolerance_pct
    )
    # Acres and cfs are usually printed to two places, so that much is no difference.
    return apart > Decimal("0.005") and differs(declared, ours, percent)


def _some(cases: Sequence[str]) -> str:
    rest = len(cases) - _MOST_NAMED
    return "; ".join(cases[:_MOST_NAMED]) + (f"; and {rest} more in the review's report" if rest > 0 else "")


def _areas(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"in the {listed(distinct)} drainage area{'s' * (len(distinct) > 1)}"


def _missing(case: Case, question: str) -> Result:
    """An unknown, with the inputs that the runoff check found wanting."""
    wanted = " ".join(case.runoff.missing) if case.runoff else ""
    soils = () if case.mapped_layers.get("soils") else (case.map_need("soils"),)
    cover = () if case.sent.get(Role.LAND_COVER) else ("land_cover",)
    needs = (*case.impervious_needs, *cover, *soils) or ("runoff",)
    if not wanted:
        return unknown(question, *needs)
    return Result(Status.UNKNOWN, f"{question}. {wanted}", needs=needs, to_applicant=f"{question}.")


@rule("Independent runoff check", "14.12(1)(d)", Kind.RUNOFF, *_GROUND, topic=RuleTopic.RUNOFF)
def runoff_check(case: Case, found: Found) -> Result | None:
    if stormwater_permit(found).permit is not Permit.REQUIRED:
        return None
    storms = case.runoff.total.storms if case.runoff else ()
    if storms and all(storm.increase.peak_cfs is not None for storm in storms):
        return None
    has_volumes = bool(storms) and storms[0].increase.volume_cuft is not None
    result = _missing(
        case, f"We could not work out our own {'peaks' if has_volumes else 'runoff'} for this site"
    )
    gaps = united(gap.shape for gap in case.runoff.gaps) if case.runoff else None
    # The chapter does not ask for these inputs, so the letter must not demand them.
    result = replace(result, remedy="", needs=("tc_pre_min", "tc_post_min") if has_volumes else result.needs)
    return result.about(gaps)


@rule("Pre-development curve numbers", "14.12 Table 1", Kind.RUNOFF, *_GROUND, topic=RuleTopic.RUNOFF)
def runoff_curve_numbers(case: Case, found: Found) -> Result | None:
    checks, areas = (case.runoff.cap_checks, case.runoff.areas) if case.runoff else ((), ())
    if not checks:
        return None
    if not stormwater_possible(found):
        return without_permit(stormwater_permit(found), "a stormwater")
    resting = [found[name].status for name in ("rate_control", "infiltration")]
    if all(status is Status.EXEMPT for status in resting):
        return Result(
            Status.EXEMPT, "Rate control and infiltration are both exempt, so no model rests on Table 1."
        )
    if over := [check for check in checks if check.exceeds]:
        words = [f"{c.area} declares {amount(c.declared)} where Table 1 allows {amount(c.cap)}" for c in over]
        return Result(
            Status.NOT_MET if Status.APPLIES in resting else Status.FLAG,
            f"A pre-development curve number is too high: {_some(words)}.",
            over[0].declared,
            Figure("", "", Decimal(str(over[0].cap)), "14.12 Table 1", comparison="<="),
            to_applicant=" ".join(
                (
                    f"For {c.area}, your model uses {amount(c.declared)} before development, and the most "
                    "that "
                    f"Table 1 allows on that ground is {amount(c.cap)}."
                )
                for c in over[:_MOST_NAMED]
            ),
            shape=united(area.shape for area in areas if area.name in {check.area for check in over}),
            location=_areas(check.area for check in over),
            remedy="Model the ground before development with curve numbers no higher than Table 1's.",
        )
    if any(check.exceeds is None for check in checks):
        if case.runoff and not case.runoff.missing:
            return Result(
                Status.FLAG, "Table 1 has no row for some of this ground, so staff must judge the number."
            )
        return _missing(case, "What Table 1 allows on this ground is not known")
    return Result(Status.MET, "No declared pre-development curve number is above what Table 1 allows there.")


@rule("Design storm depths", '14.04, "Design storm"', Kind.RUNOFF, "storm_depths", topic=RuleTopic.RUNOFF)
def runoff_storm_depths(case: Case, found: Found) -> Result | None:
    depths = [c for c in case.runoff.comparisons if c.kind == "rain"] if case.runoff else []
    if not depths:
        return None
    wrong = [
        f"the {c.label} is declared as {amount(c.declared, 'in')}, not the ordinance's {amount(c.ours, 'in')}"
        for c in depths
        if is_off(c, case.office.screening)
    ]
    if wrong:
        remedy = "Run the model with the ordinance's storm depths." if stormwater_possible(found) else ""
        return Result(Status.FLAG, sentence("; ".join(wrong)), remedy=remedy)
    return Result(Status.MET, "Each declared storm depth is the ordinance's.")


@rule("Declared model figures", "14.12(1)(d)", Kind.RUNOFF, *_GROUND, topic=RuleTopic.RUNOFF)
def runoff_model(case: Case, found: Found) -> Result | None:
    figures = [c for c in case.runoff.comparisons if c.kind != "rain"] if case.runoff else []
    if not figures:
        return None
    screening = case.office.screening
    tolerances = (
        f"{amount(screening.drainage_area_tolerance_pct, '%')} for areas, "
        f"{amount(screening.curve_number_tolerance)} for curve numbers and "
        f"{amount(screening.peak_tolerance_pct, '%')} for peaks and times"
    )
    if off := [c for c in figures if is_off(c, screening)]:
        words = [
            f"{c.area}, {c.label.lower()}: {amount(c.declared, c.unit)} against our {amount(c.ours, c.unit)}"
            for c in off
        ]
        return Result(
            Status.FLAG,
            f"The model differs from the plan ({_some(words)}); the tolerances are {tolerances}.",
            to_applicant=" ".join(
                (
                    f"For {c.area}, your {c.label.lower()} is {amount(c.declared, c.unit)}, and from the "
                    "plan "
                    f"we get {amount(c.ours, c.unit)}."
                )
                for c in off[:_MOST_NAMED]
            ),
            location=_areas(c.area for c in off),
            remedy=_CORRECT_THE_MODEL if stormwater_possible(found) else "",
        )
    if unchecked := [c for c in figures if c.ours is None]:
        return _missing(case, f"{counted(len(unchecked), 'declared figure')} could not be checked")
    return Result(Status.MET, f"The declared figures agree with ours, within {tolerances}.")


@rule("Drainage areas", "14.12(1)(c)", Kind.RUNOFF, "site", "drainage_areas", topic=RuleTopic.RUNOFF)
def runoff_drainage_areas(case: Case, found: Found) -> Result | None:
    runoff = case.runoff
    if runoff is None or not runoff.areas_drawn:
        return None
    faults = {"overlap by {}": runoff.overlap_sqft, "leave out {} of the site": runoff.left_out_sqft}
    if not any(faults.values()):
        return Result(Status.MET, "The drainage areas cover the site, and do not overlap.")
    words = listed(fault.format(amount(area, "sq ft")) for fault, area in faults.items() if area)
    return Result(
        Status.FLAG,
        f"The drainage areas {words}.",
        runoff.left_out_sqft or runoff.overlap_sqft,
        unit="sq ft",
        shape=united(shape for shape in (runoff.overlap_shape, runoff.left_out_shape) if shape),
        remedy=_REDRAW if stormwater_possible(found) else "",
    )


@rule("Declared peak flows", "14.03(2)(h)", Kind.RUNOFF, "runoff", "drainage_areas", topic=RuleTopic.RUNOFF)
def runoff_peak_increase(case: Case, found: Found) -> Result | None:
    peaks = case.runoff.declared_peaks if case.runoff else ()
    unpaired = [words for words in (case.runoff.missing if case.runoff else ()) if "peaks_pre_cfs" in words]
    if not peaks and not unpaired:
        return None
    higher = [
        f"{p.area}, {p.years}-year storm: {amount(p.post_cfs, 'cfs')} "
        f"{'released' if p.released else 'after'} against {amount(p.pre_cfs, 'cfs')} before"
        for p in peaks
        if p.post_cfs > p.pre_cfs
    ]
    if unpaired and not higher:
        message = f"A declared peak has none from before to set it against. {' '.join(unpaired)}"
        return Result(Status.UNKNOWN, message, needs=("runoff",), remedy=ask_for(["runoff"]))
    if not higher:
        message = "No declared peak is higher after development; staff decide whether rate control is met."
        return Result(Status.DOES_NOT_APPLY, message)
    rises = f"A declared peak rises ({_some(higher)})"
    if found["rate_control"].status in (Status.EXEMPT, Status.DOES_NOT_APPLY):
        return Result(found["rate_control"].status, f"{rises}, but rate control does not reach this project.")
    return Result(
        Status.FLAG,
        f"{rises}; the chapter aims at no rise, and the ordinance has the standard (14.12(2)(c)).",
        remedy="Show the peaks that leave the site after the ponds, and how they meet 14.12(2)(c).",
    )
