"""Grading close to a property line: 14.11(5). It is flagged, and never called a violation."""

from collections.abc import Sequence

from ..base.formatting import (
    format_amount,
    format_count,
    format_feet,
    format_limited_list,
    format_list,
    format_sentence,
    format_sqft,
)
from ..gis.shapes import union
from ..model.facts import LandUse
from ..model.findings import RULED_OUT, RuleKind, RuleTopic, Status
from ..model.measured import StripPiece
from ..model.plan import Role
from ..model.terrain import StripGrade
from .context import RuleContext
from .permits import is_exempt_from_chapter
from .rule import Findings, RuleResult, join_sentences, rule, status_of, unknown_result

_MAX_PLACES_IN_FULL = 4
_MAX_NEIGHBORS = 12
_REMEDY = (
    "Show that the finished grade along the line matches the existing grade, move the limits of "
    "disturbance back, or ask the director to authorize the change (14.11(5)(e))."
)


@rule("Work near a property line", "14.11(5)", RuleKind.STRIP, "strip", topic=RuleTopic.STRIP)
def five_foot_strip(context: RuleContext, findings: Findings) -> RuleResult:
    strip, width = context.strip, format_feet(context.figures["strip_ft"].value)
    if context.as_declared:
        if exemption := _describe_exemption(context, findings):
            return RuleResult(Status.EXEMPT, format_sentence(exemption))
        lawful = f"Work there {_describe_lawful_grade(context)}."
        question = (
            f"Does the work come within {width} of a property line? Nothing was measured, so see the plan."
        )
        to_applicant = f"We have not measured whether the work comes within {width} of a property line."
        return RuleResult(Status.FLAG, f"{question} {lawful}", to_applicant=f"{to_applicant} {lawful}")
    if not strip.pieces:
        message = f"The limits of disturbance come no nearer than {width} to a property line."
        return RuleResult(Status.DOES_NOT_APPLY, message, 0, unit="sq ft")
    areas = {"on the site": strip.on_site_sqft, "off the site": strip.off_site_sqft}
    extent = format_list(f"{format_sqft(area)} {where}" for where, area in areas.items() if area)
    exemption = _describe_exemption(context, findings)
    grades_are_compared = Role.PROPOSED_SURFACE in context.sent and context.grading is not None
    to_prove = [piece for piece in strip.pieces if not piece.is_entrance]
    ruling = exemption or f"work there {_describe_lawful_grade(context)}"
    if not (to_prove or exemption):
        ruling = "we take that as a drive meeting the road, so nothing more is asked"
    elif not exemption and len(to_prove) < len(strip.pieces):
        ruling = f"apart from where a drive meets the road, {ruling}"
    found = f"Within {width} of a property line the work disturbs {extent}"
    found += f", in {format_count(len(strip.pieces), 'place')}" if strip.pieces[1:] else ""
    return RuleResult(
        Status.EXEMPT if exemption else Status.FLAG,
        join_sentences([found, ruling]) + (_describe_neighbors(context) if to_prove else ""),
        strip.on_site_sqft or strip.off_site_sqft,
        unit="sq ft",
        shape=strip.shape,
        location=_describe_places(to_prove or strip.pieces),
        quantity="on the site" if strip.on_site_sqft else "off the site",
        remedy=_REMEDY if to_prove and not (exemption or grades_are_compared) else "",
    )


@rule(
    "Grade near a property line",
    "14.11(5)(a)",
    RuleKind.LIMIT,
    "strip",
    "proposed_use",
    "grade_in_the_strip",
    arises_from=five_foot_strip,
    settles=five_foot_strip,
    topic=RuleTopic.STRIP,
)
def strip_grade(context: RuleContext, findings: Findings) -> RuleResult | None:
    if Role.PROPOSED_SURFACE not in context.sent or not context.strip.pieces:
        return None
    if findings["five_foot_strip"].status in RULED_OUT:
        return None
    if context.grading is None:
        doubt = "The finished grade could not be compared with today's"
        return unknown_result(doubt, context.need_for_layer("dem"))
    tolerance = f"the {format_feet(context.grading.tolerance_ft)} survey tolerance"
    graded = list(zip(context.strip.pieces, context.grading.strip, strict=True))
    changed = [(piece, grade) for piece, grade in graded if needs_authorization(context, piece, grade)]
    if changed:
        max_ft = max(max(grade.max_rise_ft or 0, grade.max_fall_ft or 0) for _, grade in changed)
        places = _describe_places([piece for piece, _ in changed])
        width, most = format_feet(context.figures["strip_ft"].value), format_feet(max_ft)
        change = f"Within {width} of a property line the finished grade changes by up to {most}"
        duty = "The ground there must be put back as it was, unless the director allows otherwise."
        return RuleResult(
            Status.FLAG,
            f"{change}, beyond {tolerance}, {places}. That needs the director's authorization (14.11(5)(e)).",
            max_ft,
            unit="ft",
            shape=union(piece.shape for piece, _ in changed),
            location=places,
            quantity="at most",
            to_applicant=f"{change}. {duty}",
            remedy=_REMEDY,
        )
    graded = [(piece, grade) for piece, grade in graded if not piece.is_entrance]
    if not all(grade.covered for _, grade in graded):
        return unknown_result("The two surfaces do not cover all of the strip", "proposed_surface", "dem")
    sloped = ", or slopes as a house may" if any(grade.changed_sqft for _, grade in graded) else ""
    message = f"Near every property line the finished grade is today's, within {tolerance}{sloped}."
    entrances = "a drive's entrance is left aside" if len(graded) < len(context.strip.pieces) else ""
    return RuleResult(Status.MET, message).with_sentence(entrances)


def _describe_places(pieces: Sequence[StripPiece]) -> str:
    few = len(pieces) <= _MAX_PLACES_IN_FULL
    places = list(dict.fromkeys(piece.where if few else piece.line or piece.where for piece in pieces))
    return "; ".join(places) if len(places) <= 2 * _MAX_PLACES_IN_FULL else "along most of the property lines"


def describe_grade(context: RuleContext, piece: StripPiece, grade: StripGrade) -> str:
    """How the grade changes in one piece of the strip, for its table."""
    if not grade.changed_sqft:
        return "Unchanged" if grade.covered else "Not covered by both surfaces"
    moves = {"Up": grade.max_rise_ft, "Down": grade.max_fall_ft}
    tolerance_ft = context.office.screening.survey_tolerance_ft
    most = ", ".join(
        f"{way} {format_feet(feet)}" for way, feet in moves.items() if (feet or 0) > tolerance_ft
    )
    lawful = "a drive's entrance" if piece.is_entrance else "within a house's slope"
    verdict = "needs authorization" if needs_authorization(context, piece, grade) else lawful
    return f"{most.capitalize()} at most, over {format_sqft(grade.changed_sqft)}: {verdict}"


def needs_authorization(context: RuleContext, piece: StripPiece, grade: StripGrade) -> bool:
    """Whether the grade changes, other than at an entrance or as a house may slope away (14.11(5))."""
    is_house = context.facts.proposed_use is LandUse.ONE_TWO_FAMILY
    return bool(grade.changed_sqft) and not (piece.is_entrance or (is_house and grade.within_house_slope))


def _describe_neighbors(context: RuleContext) -> str:
    parcels = [str(parcel) for parcel in context.neighbors]
    which = "parcels are" if parcels[1:] else "parcel is"
    return f" The neighboring {which} {format_limited_list(parcels, _MAX_NEIGHBORS)}." if parcels else ""


def _describe_exemption(context: RuleContext, findings: Findings) -> str:
    if is_exempt_from_chapter(findings):
        return "the project is exempt from the whole chapter (14.08(1))"
    if status_of(findings, "exemption_floodplain_fill") is Status.EXEMPT:
        return "as claimed, required floodplain fill is exempt (14.11(5)(d))"
    return ""


def _describe_lawful_grade(context: RuleContext) -> str:
    lawful = "is lawful if the grade is restored"
    if context.facts.proposed_use is not LandUse.ONE_TWO_FAMILY:
        return lawful
    slope = format_amount(context.figures["house_slope_in_per_ft"].value, "in")
    return f"{lawful}, or slopes no more than {slope} per foot away from the house"
