"""New development against redevelopment, and the exemptions that turn on it: 14.04, 14.08(3) and (4)."""

from decimal import ROUND_DOWN, Decimal

from ..base.formatting import format_amount, format_sqft
from ..gis.shapes import sqft
from ..model.facts import LandUse
from ..model.findings import RuleKind, Status
from ..model.needs import DECISION
from .context import RuleContext
from .permits import may_need_stormwater_permit
from .rule import (
    Findings,
    RuleResult,
    format_limit,
    is_part_of_larger_site,
    needs_reviewer,
    rule,
    those_that_hold,
    unknown_result,
    unless_site_is_partial,
)
from .stormwater import (
    DEVELOPED_AS,
    IMPERVIOUS_INPUTS,
    built_out_needs,
    cumulative_result,
    describe_allowance,
    describe_assumption,
)


def _builds_nothing(context: RuleContext, findings: Findings) -> bool:
    return context.builds_nothing and not is_part_of_larger_site(findings)


@rule("New development", '14.04, "New development"', RuleKind.QUESTION, *IMPERVIOUS_INPUTS)
def new_development(context: RuleContext, findings: Findings) -> RuleResult:
    figure = context.figures["new_development_sqft"]
    result = cumulative_result(context, findings, figure).with_shape(None)
    has_room = context.ground_sqft is None or figure.holds_for(context.ground_sqft)
    if result.status is Status.DOES_NOT_APPLY and context.facts.csm and context.has_empty_lots and has_room:
        doubt = f"Once the empty lots are built on, the site may have added {format_limit(figure)}"
        result = unknown_result(doubt, *built_out_needs(context), value=result.value, figure=figure)
    return result


@rule("Redevelopment", '14.04, "Redevelopment"', RuleKind.QUESTION, *IMPERVIOUS_INPUTS)
def redevelopment(context: RuleContext, findings: Findings) -> RuleResult:
    replaced, is_new = context.measures["impervious_replaced_sqft"], findings["new_development"].status
    developed, use = context.site_is_developed, context.facts.existing_use
    replacing_counts = developed or context.takes_reading("redevelopment_by_replacing", "any_site")
    builds_nothing = _builds_nothing(context, findings)
    if developed and (is_new is Status.DOES_NOT_APPLY or builds_nothing):
        limit = format_sqft(context.figures["new_development_sqft"].value)
        added = "the work adds no surface" if builds_nothing else f"has added less than {limit} since 2001"
        return RuleResult(Status.APPLIES, f"The site is already {use}, and {added}.")
    if replacing_counts and replaced:
        message = f"Replacing {format_sqft(replaced)} of existing impervious surface is redevelopment."
        return RuleResult(Status.APPLIES, message, replaced, unit="sq ft")
    if developed is False and not replacing_counts:
        return RuleResult(Status.DOES_NOT_APPLY, f"The site is not developed as {DEVELOPED_AS}.")
    needs = () if builds_nothing else context.impervious_needs
    is_ruled_out = developed is False or (is_new is Status.APPLIES and not builds_nothing)
    if not needs and not replaced and is_ruled_out:
        return RuleResult(Status.DOES_NOT_APPLY, "The project replaces no existing impervious surface.")
    needs += () if builds_nothing else findings["new_development"].needs
    needs += ("existing_use",) if developed is None else ()
    return unknown_result("The work may be redevelopment", *dict.fromkeys(needs or (DECISION,)))


def redevelopment_exemption(context: RuleContext, findings: Findings, clause: str) -> RuleResult:
    """Whether a standard that spares redevelopment reaches this project."""
    is_new, is_redevelopment = findings["new_development"].status, findings["redevelopment"]
    added = context.builds_new_surface or context.lots_will_be_built
    if is_redevelopment.status is Status.DOES_NOT_APPLY:
        return RuleResult(Status.APPLIES, "The project is not redevelopment.")
    if is_redevelopment.status is not Status.APPLIES:
        if is_new is Status.APPLIES and added:
            result = RuleResult(Status.APPLIES, "The project is new development.")
            return result.with_sentence(describe_assumption(context))
        doubt = f"Redevelopment is exempt ({clause}), and this may be redevelopment"
        return unknown_result(doubt, *is_redevelopment.needs or ("existing_use",))
    is_wholly_redevelopment = context.site_is_developed or is_redevelopment.decided or not added
    if is_new is Status.DOES_NOT_APPLY and is_wholly_redevelopment:
        return RuleResult(Status.EXEMPT, f"Redevelopment is exempt ({clause}).")
    if (is_new is Status.APPLIES and not added) or _builds_nothing(context, findings):
        verb = "makes" if is_new is Status.APPLIES else "may make"
        earlier = f"surface built since 2001 {verb} the site new development"
        message = f"The project adds no surface, so it is exempt as redevelopment ({clause}), but {earlier}."
        return RuleResult(Status.FLAG, f"{message} Staff decide whether the standard applies.")
    if is_new is not Status.APPLIES and (context.site_is_developed or not added):
        doubt = f"The replaced area is exempt ({clause}), and the rest is too unless it is new development"
        return unknown_result(doubt, *findings["new_development"].needs or ("impervious_existing",))
    message = (
        f"The {format_sqft(context.replaced_sqft)} of replaced surface is exempt as redevelopment "
        f"({clause}). The standard applies to the rest of the site."
    )
    return RuleResult(Status.APPLIES, message)


@rule("Exemption for little connected surface", "14.08(4)(b)", RuleKind.EXEMPTION, "site", *IMPERVIOUS_INPUTS)
def exemption_connected(context: RuleContext, findings: Findings) -> RuleResult:
    share, size = context.figures["connected_share_pct"], context.figures["connected_impervious_sqft"]
    standing = sqft(context.ledger.standing) + (context.allowance_sqft or 0)
    connected = sqft(context.ledger.connected) + (context.allowance_sqft or 0)
    allowance, facts = describe_allowance(context), context.facts
    of_site = context.takes_reading("connected_share_of", "site")
    whole_sqft = sqft(context.site) if of_site else standing
    # Cut, not rounded, so that 9.999% never shows as the 10% that it is less than.
    percent = float((Decimal(100 * connected) / max(whole_sqft, 1)).quantize(Decimal("0.01"), ROUND_DOWN))
    whole_words = "site" if of_site else "impervious area"
    words = f"Connected impervious surface is {format_amount(percent, '%')} of the {whole_words}"
    if not size.holds_for(standing):
        message = f"The impervious area is {format_sqft(standing)}. An exempt site has {format_limit(size)}."
        return RuleResult(Status.DOES_NOT_APPLY, message, standing, size).with_sentence(allowance)
    if not share.holds_for(percent) and context.proposed_is_known:
        message = f"{words}, counting any that is not marked. An exempt site has {format_limit(share)}."
        return RuleResult(Status.DOES_NOT_APPLY, message, percent, share).with_sentence(allowance)
    if context.impervious_needs:
        doubt = "The connected share of impervious surface is not known"
        return unknown_result(doubt, *context.impervious_needs)
    message = f"{words}, which is {format_limit(share)}, and all impervious area is {format_limit(size)}."
    if facts.plat or (facts.csm and context.has_empty_lots):
        doubt = f"{message} But the empty lots will be built on, and that surface counts too"
        result = unknown_result(doubt, *built_out_needs(context), value=percent, figure=share)
        return result.with_sentence(allowance)
    unstated = {"plat": facts.plat is None, "csm": facts.csm is None and context.has_empty_lots}
    if needs := those_that_hold(unstated):
        doubt = f"{message} But if the land is being divided, what its lots will build counts too"
        return unknown_result(doubt, *needs, value=percent, figure=share)
    result = RuleResult(Status.EXEMPT, message, percent, share).with_sentence(allowance)
    return unless_site_is_partial(result, findings)


@rule("Exemption for farm facilities", "14.08(4)(c)", RuleKind.EXEMPTION, "proposed_use")
def exemption_farm(context: RuleContext, findings: Findings) -> RuleResult | None:
    if context.facts.proposed_use is not LandUse.AGRICULTURAL:
        return None
    return RuleResult(Status.EXEMPT, "The proposed use is agricultural, which is exempt from infiltration.")


@rule("Exemption for road expansion", "14.08(4)(e)", RuleKind.EXEMPTION, "existing_use", "proposed_use")
def exemption_road_expansion(context: RuleContext, findings: Findings) -> RuleResult | None:
    existing, proposed = context.facts.existing_use, context.facts.proposed_use
    if proposed is not LandUse.ROAD or existing not in (None, LandUse.ROAD):
        return None
    if existing is None:
        doubt = "Expanding a public road is exempt from infiltration, and a new one is not"
        return unknown_result(doubt, "existing_use")
    message = (
        "Expanding a road is exempt from infiltration. This one is taken to be a municipal or county road."
    )
    return RuleResult(Status.EXEMPT, message)


@rule("Exemption for slow soils", "14.08(4)(d)", RuleKind.EXEMPTION, "site", judgment=True)
def exemption_soil(context: RuleContext, findings: Findings) -> RuleResult | None:
    rate = format_limit(context.figures["soil_infiltration_in_per_hr"])
    message = f"Ground that takes in {rate}, and cannot readily be amended, is exempt from infiltration."
    return needs_reviewer(message) if may_need_stormwater_permit(findings) else None


@rule("Exemption for a public road project", "14.08(3)(b)", RuleKind.EXEMPTION, "proposed_use", judgment=True)
def exemption_road_project(context: RuleContext, findings: Findings) -> RuleResult | None:
    is_road = context.facts.proposed_use is LandUse.ROAD
    terms_in_2017 = (
        "only meets design or safety guidelines, stays in the right-of-way, adds no lane and meets the "
        "other standards"
    )
    terms = "meets this clause's terms" if context.office.official_text else terms_in_2017
    message = f"A public road project is exempt from rate control if it {terms}."
    return needs_reviewer(message) if is_road and may_need_stormwater_permit(findings) else None
