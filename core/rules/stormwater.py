"""When a stormwater permit is required: 14.07."""

from dataclasses import replace

from ..base.formatting import format_date, format_sqft
from ..gis.shapes import sqft
from ..model.facts import LandUse
from ..model.findings import RuleKind, RuleTopic, Status
from ..model.needs import BUILT_DATES, DECISION
from ..model.parcel_history import EarlierPermit
from ..model.plan import Role
from ..ordinance.figures import CUMULATIVE_SINCE, Figure
from .consistency import DRAFTING_SQFT
from .context import RuleContext
from .erosion import SHOW_OR_CORRECT, disturbance_trigger, plat_trigger
from .rule import (
    Findings,
    RuleResult,
    check_trigger,
    format_limit,
    join_sentences,
    needs_reviewer,
    rule,
    statuses_of,
    those_that_hold,
    unknown_result,
    unless_site_is_partial,
)

DEVELOPED_AS = "commercial, industrial, institutional or multifamily"
IMPERVIOUS_INPUTS = ("impervious_proposed", "impervious_existing", "existing_use")
_EARLIER_SURFACE = {"impervious_existing", BUILT_DATES, "earlier_impervious_sqft"}


def cumulative_reaches(context: RuleContext, figure: Figure) -> bool | None:
    """Whether the impervious area added since 2001 reaches a figure; None where the inputs leave it open."""
    known = context.cumulative_range
    if figure.holds_for(known.least):
        return True
    return None if known.most is None or figure.holds_for(known.most) else False


def built_out_needs(context: RuleContext) -> tuple[str, ...]:
    """What it takes to count the surface that empty lots will add.

    An allowance can show that they pass a limit; that they stay under one is the reviewer's decision.
    """
    return ("lot_allowance_sqft",) if context.allowance_sqft is None else (DECISION,)


def cumulative_result(context: RuleContext, findings: Findings, figure: Figure) -> RuleResult:
    """The impervious area added since 2001, against a figure."""
    ledger, area, reaches = context.ledger, context.built_out_sqft, cumulative_reaches(context, figure)
    ground, undated = context.ground_sqft, ledger.undated_standing_sqft
    subject = f"Impervious area added since {format_date(CUMULATIVE_SINCE)} comes to"
    dates = (BUILT_DATES,) if sqft(ledger.undated) else ()
    in_doubt, lots = _history_in_doubt(context), built_out_needs(context) if context.facts.plat else ()
    needs = context.cumulative_needs + dates + ((DECISION,) if in_doubt else lots)
    if reaches is None and not context.new_is_known:
        return unknown_result("The impervious area is not known", *needs, figure=figure)
    if reaches is None:
        so_far = "with the lots' allowance" if context.allowance_sqft else "so far"
        doubt = f"{subject} {format_sqft(area)} {so_far}, but the total is not known"
        doubt += ", since the lots will be built on" if lots else in_doubt
        return unknown_result(doubt, *needs, value=area, figure=figure).with_shape(ledger.undated)
    if not reaches and needs and ground is not None and not figure.holds_for(ground):
        message = (
            f"The site and the work cover {format_sqft(ground)} in all, so they cannot hold "
            f"{format_sqft(figure.value)} of impervious area."
        )
        small = RuleResult(Status.DOES_NOT_APPLY, message, area if context.new_is_known else None, figure)
        return unless_site_is_partial(small, findings)
    result = check_trigger(subject, area, figure)
    if context.allowance_sqft:
        result = replace(result, quantity="once the lots are built")
    result = result.with_sentence(describe_allowance(context))
    if credit := context.added_sqft + (context.allowance_sqft or 0) - area:
        result = result.with_sentence(f"that is net of {format_sqft(credit)} of older surface removed")
    if undated:
        result = result.with_sentence(f"another {format_sqft(undated)} is undated but cannot change that")
    result = result.with_sentence(describe_assumption(context))
    return unless_site_is_partial(result, findings).with_shape(ledger.cumulative)


def _history_in_doubt(context: RuleContext) -> str:
    """A clause that says why, where earlier permits may add more than was counted."""
    history = context.history
    if history and not history.is_complete:
        return ", since the surface of earlier permits is not all known"
    if history and history.elsewhere_sqft:
        return f", since earlier permits put {format_sqft(history.elsewhere_sqft)} elsewhere on the parcel"
    return ""


def describe_allowance(context: RuleContext) -> str:
    """A clause that says so, where an area counts what the lots may still build."""
    allowed = context.allowance_sqft
    return f"that includes {format_sqft(allowed)} allowed on the lots and not yet drawn" if allowed else ""


def describe_assumption(context: RuleContext) -> str:
    """A clause that says so, where all surface is taken as new for want of an existing layer."""
    assumption = "no existing impervious surface was shown, so all of it is taken as new"
    assumption = "no older surface is taken as removed" if context.as_declared else assumption
    return "" if context.existing_is_known else assumption


@rule(
    "Impervious area added since 2001",
    "14.07(1)",
    RuleKind.STORMWATER_TRIGGER,
    *IMPERVIOUS_INPUTS,
    topic=RuleTopic.IMPERVIOUS,
)
def stormwater_cumulative_impervious(context: RuleContext, findings: Findings) -> RuleResult:
    figure, area = context.figures["stormwater_impervious_sqft"], context.built_out_sqft
    declared = context.facts.declared_new_impervious_sqft or 0
    is_empty = context.sent.get(Role.IMPERVIOUS_PROPOSED) == 0
    if is_empty and not figure.holds_for(area) and figure.holds_for(area + declared):
        message = f"The plan shows no new impervious surface, yet {format_sqft(declared)} is declared as new."
        return RuleResult(Status.FLAG, message, area, figure, remedy=SHOW_OR_CORRECT)
    earlier_sqft = context.cumulative_range.least - context.new_sqft
    since = format_date(CUMULATIVE_SINCE)
    if context.builds_new_surface or not figure.holds_for(earlier_sqft):
        result = cumulative_result(context, findings, figure)
        if not (context.builds_nothing and result.needs and _EARLIER_SURFACE.issuperset(result.needs)):
            return result
        adds_none = "The project builds no impervious surface."
        message = (
            f"{adds_none} It could need a permit only if {format_limit(figure)} was built on the site since "
            f"{since} without one."
        )
        return RuleResult(Status.FLAG, message, figure=figure, to_applicant=adds_none)
    already = f"The site already has {format_sqft(area)} of impervious area built since {since}"
    if not context.new_is_known:
        doubt = f"{already}, so any more needs a permit"
        return unknown_result(doubt, context.cumulative_needs[0], value=area, figure=figure)
    message = (
        f"{already}, and this project adds none. Staff decide whether a permit covers the earlier surface."
    )
    remedy = "Tell us which stormwater permit, if any, covers the surface that is already there."
    return RuleResult(Status.FLAG, message, area, figure, shape=context.ledger.cumulative, remedy=remedy)


@rule("Plat (stormwater)", "14.07(2)", RuleKind.STORMWATER_TRIGGER, "plat", subject="the plat")
def stormwater_plat(context: RuleContext, findings: Findings) -> RuleResult:
    return plat_trigger(context)


@rule("Certified survey map", "14.07(3)", RuleKind.STORMWATER_TRIGGER, "csm", "proposed_use")
def stormwater_csm(context: RuleContext, findings: Findings) -> RuleResult:
    csm, use = context.facts.csm, context.facts.proposed_use
    if csm is False:
        message = "The application says that no certified survey map is needed."
        return RuleResult(Status.DOES_NOT_APPLY, message)
    if use not in (None, LandUse.COMMERCIAL, LandUse.INDUSTRIAL):
        return RuleResult(Status.DOES_NOT_APPLY, "The proposed use is neither commercial nor industrial.")
    if csm is None or use is None:
        needs = those_that_hold({"csm": csm is None, "proposed_use": use is None})
        return unknown_result(
            "A certified survey map for commercial or industrial use needs a stormwater permit", *needs
        )
    return RuleResult(Status.APPLIES, f"The development needs a certified survey map, for {use} use.")


@rule(
    "Disturbance on a developed site",
    "14.07(4)",
    RuleKind.STORMWATER_TRIGGER,
    "disturbed",
    "existing_use",
    topic=RuleTopic.DISTURBED,
)
def stormwater_developed_site(context: RuleContext, findings: Findings) -> RuleResult:
    figure, area = context.figures["stormwater_disturbed_sqft"], context.disturbed_sqft
    if context.site_is_developed:
        subject = f"On a site developed as {context.facts.existing_use}, the work disturbs"
        return disturbance_trigger(subject, context, findings, figure)
    if not figure.holds_for(context.disturbed_or_paved_sqft):
        small = check_trigger("The work disturbs", area, figure)
        return small if context.site_is_developed is False else unless_site_is_partial(small, findings)
    if context.site_is_developed is None:
        doubt = f"Disturbing {format_limit(figure)} needs a stormwater permit on a {DEVELOPED_AS} site"
        return unknown_result(doubt, "existing_use", value=area, figure=figure)
    message = f"The site is not developed as {DEVELOPED_AS}."
    return RuleResult(Status.DOES_NOT_APPLY, message)


@rule("Earlier permits on this ground", "14.07(1)", RuleKind.LIMIT, "impervious_existing", "other_cases")
def earlier_permits(context: RuleContext, findings: Findings) -> RuleResult | None:
    history = context.history
    is_open = cumulative_reaches(context, context.figures["stormwater_impervious_sqft"]) is None
    if history is None or not (history.permits or (history.unreadable and is_open)):
        return None
    clauses = [_describe_permit(permit) for permit in history.permits]
    if history.misdated_sqft >= DRAFTING_SQFT:
        misdated = format_sqft(history.misdated_sqft)
        clauses.append(f"the plan dates {misdated} of that as older, and the permit's date was used")
    if history.older_removed_sqft:
        clauses.append(f"earlier permits removed {format_sqft(history.older_removed_sqft)} of older surface")
    is_lacking = max(sqft(history.omitted), history.misdated_sqft) >= DRAFTING_SQFT
    is_unknown = any(permit.sqft is None or (permit.elsewhere_sqft and is_open) for permit in history.permits)
    to_applicant = join_sentences(clauses) or "Staff are checking the office's earlier records of this site."
    clauses += [
        f"the office's record of {words} cannot be read, so nothing from it is counted"
        for words in history.unreadable
    ]
    remedy = (
        "Show the surface from the earlier permit as existing, with the date it was built, or tell us if it "
        "was never built or has been removed."
    )
    return RuleResult(
        Status.FLAG if is_lacking or is_unknown or history.unreadable else Status.MET,
        join_sentences(clauses),
        None if history.permitted.is_empty else sqft(history.permitted),
        unit="sq ft",
        shape=history.omitted if sqft(history.omitted) else history.permitted,
        remedy=remedy if is_lacking else "",
        to_applicant=to_applicant if history.unreadable else "",
    )


def _describe_permit(permit: EarlierPermit) -> str:
    if permit.sqft is None:
        return (
            f"{permit.words}, is for this ground, but its record cannot place its impervious surface, so "
            "only what this plan shows is counted"
        )
    beside = f"{format_sqft(permit.elsewhere_sqft)} of impervious surface elsewhere on this parcel"
    if not permit.sqft:
        return f"{permit.words}, put {beside}. That is off this site, so it is not in the total"
    added = f"{permit.words}, put {f'{beside} and ' if permit.elsewhere_sqft else ''}"
    added += f"{format_sqft(permit.sqft)} of impervious surface on this site"
    if permit.omitted_sqft < DRAFTING_SQFT:
        return f"{added}, which counts once toward the total"
    part = "it" if permit.omitted_sqft == permit.sqft else f"{format_sqft(permit.omitted_sqft)} of it"
    return f"{added}. The plan leaves {part} out, and it counts toward the total all the same"


@rule(
    "Significant downstream impact",
    "14.07(5)",
    RuleKind.QUESTION,
    "site",
    "disturbed",
    "impervious_proposed",
    judgment=True,
    requires_permit="stormwater",
)
def stormwater_discretion(context: RuleContext, findings: Findings) -> RuleResult | None:
    if Status.APPLIES in statuses_of(findings, RuleKind.STORMWATER_TRIGGER):
        return None
    return needs_reviewer(
        "Staff may require a stormwater permit for other work that could cause significant harm downstream."
    )
