"""New development against redevelopment, and the exemptions that turn on it: 14.04, 14.08(3) and (4)."""

from decimal import ROUND_DOWN, Decimal

from ..base.formatting import format_amount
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
    needs_reviewer,
    rule,
    unknown_result,
    unless_site_is_partial,
)
from .stormwater import IMPERVIOUS_INPUTS, built_out_needs, cumulative_result, describe_assumption


@rule("New development", '14.04, "New development"', RuleKind.QUESTION, *IMPERVIOUS_INPUTS)
def new_development(context: RuleContext, findings: Findings) -> RuleResult:
    return cumulative_result(context, findings, context.figures["new_development_sqft"]).with_shape(None)


@rule("Redevelopment", '14.04, "Redevelopment"', RuleKind.QUESTION, *IMPERVIOUS_INPUTS)
def redevelopment(context: RuleContext, findings: Findings) -> RuleResult:
    replaced, is_new = context.measures["impervious_replaced_sqft"], findings["new_development"].status
    replacing_counts = context.site_is_developed or context.takes_reading(
        "redevelopment_by_replacing", "any_site"
    )
    if context.site_is_developed and is_new is Status.DOES_NOT_APPLY:
        message = (
            f"On a site already {context.facts.existing_use}, work short of new development is redevelopment."
        )
        return RuleResult(Status.APPLIES, message)
    if replacing_counts and replaced:
        message = (
            f"Replacing {format_amount(replaced, 'sq ft')} of existing impervious surface is redevelopment."
        )
        return RuleResult(Status.APPLIES, message, replaced, unit="sq ft")
    if context.site_is_developed is False and not replacing_counts:
        return RuleResult(Status.DOES_NOT_APPLY, "The site is not of a kind that the definition lists.")
    if (
        not context.impervious_needs
        and not replaced
        and (is_new is Status.APPLIES or context.site_is_developed is False)
    ):
        return RuleResult(Status.DOES_NOT_APPLY, "The project replaces no existing impervious surface.")
    needs = (*findings["new_development"].needs, *context.impervious_needs)
    needs += ("existing_use",) if context.site_is_developed is None else ()
    return unknown_result(
        "Whether the work is redevelopment cannot be told", *dict.fromkeys(needs or (DECISION,))
    )


def redevelopment_exemption(context: RuleContext, findings: Findings, clause: str) -> RuleResult:
    """Whether a standard that spares redevelopment reaches this project."""
    is_new, is_redevelopment = findings["new_development"], findings["redevelopment"]
    added, replaced = context.builds_new_surface, context.measures["impervious_replaced_sqft"]
    if is_redevelopment.status is Status.DOES_NOT_APPLY:
        return RuleResult(Status.APPLIES, "The project is not redevelopment.")
    if is_redevelopment.status is not Status.APPLIES:
        if is_new.status is Status.APPLIES and added:
            return RuleResult(Status.APPLIES, "The project is new development.").with_sentence(
                describe_assumption(context)
            )
        doubt = f"Redevelopment is exempt ({clause}), and this may be redevelopment"
        return unknown_result(doubt, *is_redevelopment.needs or ("existing_use",))
    is_wholly_redevelopment = is_new.status is Status.DOES_NOT_APPLY and (
        context.site_is_developed or is_redevelopment.decided
    )
    if is_wholly_redevelopment or (not added and is_new.status is Status.DOES_NOT_APPLY):
        return RuleResult(Status.EXEMPT, f"Redevelopment is exempt ({clause}).")
    if is_new.status is Status.APPLIES and not added:
        message = (
            f"The project only replaces surface, which is exempt ({clause}), but what was built earlier "
            "makes the site new development."
        )
        return RuleResult(Status.FLAG, message)
    if is_new.status is not Status.APPLIES and (context.site_is_developed or not added):
        doubt = f"The replaced area is exempt ({clause}), and the rest is too unless it is new development"
        return unknown_result(doubt, *is_new.needs or ("impervious_existing",))
    message = (
        f"It reaches the {format_amount(context.measures['impervious_new_sqft'], 'sq ft')} of new "
        f"impervious area and the rest of the site, but the {format_amount(replaced, 'sq ft')} replaced is "
        f"redevelopment and exempt ({clause})."
    )
    return RuleResult(Status.APPLIES, message)


@rule("Exemption for little connected surface", "14.08(4)(b)", RuleKind.EXEMPTION, "site", *IMPERVIOUS_INPUTS)
def exemption_connected(context: RuleContext, findings: Findings) -> RuleResult:
    share, size = context.figures["connected_share_pct"], context.figures["connected_impervious_sqft"]
    allowance_sqft = context.allowance_sqft or 0
    standing, connected = (
        sqft(context.ledger.standing) + allowance_sqft,
        sqft(context.ledger.connected) + allowance_sqft,
    )
    allowance = (
        f"that takes in {format_amount(allowance_sqft, 'sq ft')} allowed on the lots and not yet drawn"
        if allowance_sqft
        else ""
    )
    of_site = context.takes_reading("connected_share_of", "site")
    whole_sqft = sqft(context.site) if of_site else standing
    # Cut, not rounded, so that 9.999% never shows as the 10% that it is less than.
    percent = float((Decimal(100 * connected) / max(whole_sqft, 1)).quantize(Decimal("0.01"), ROUND_DOWN))
    whole_words = "site" if of_site else "impervious area"
    words = f"Connected impervious surface is {format_amount(percent, '%')} of the {whole_words}"
    if not size.holds_for(standing):
        message = (
            f"All impervious area is {format_amount(standing, 'sq ft')}; the exemption takes "
            f"{format_limit(size)}."
        )
        return RuleResult(Status.DOES_NOT_APPLY, message, standing, size).with_sentence(allowance)
    if not share.holds_for(percent) and context.proposed_is_known:
        message = (
            f"{words}, counting any surface not marked otherwise, and the exemption takes "
            f"{format_limit(share)}."
        )
        return RuleResult(Status.DOES_NOT_APPLY, message, percent, share).with_sentence(allowance)
    if context.impervious_needs:
        return unknown_result(
            "The connected share of impervious surface is not known", *context.impervious_needs
        )
    message = f"{words}, which is {format_limit(share)}, and all impervious area is {format_limit(size)}."
    if context.facts.plat is None:
        return unknown_result(
            f"{message} On a plat, the lots that are still to be built would count too",
            "plat",
            value=percent,
            figure=share,
        )
    if needs := built_out_needs(context):
        doubt = f"{message} But a plat's lots will be built on, so it turns on the figure once they are"
        return unknown_result(doubt, *needs, value=percent, figure=share).with_sentence(allowance)
    return unless_site_is_partial(
        RuleResult(Status.EXEMPT, message, percent, share).with_sentence(allowance), findings
    )


@rule("Exemption for farm facilities", "14.08(4)(c)", RuleKind.EXEMPTION, "proposed_use")
def exemption_farm(context: RuleContext, findings: Findings) -> RuleResult | None:
    if context.facts.proposed_use is not LandUse.AGRICULTURAL:
        return None
    return RuleResult(Status.EXEMPT, "The proposed use is agricultural, which is exempt from infiltration.")


@rule("Exemption for road expansion", "14.08(4)(e)", RuleKind.EXEMPTION, "existing_use", "proposed_use")
def exemption_road_expansion(context: RuleContext, findings: Findings) -> RuleResult | None:
    if context.facts.proposed_use is not LandUse.ROAD or context.facts.existing_use not in (
        None,
        LandUse.ROAD,
    ):
        return None
    if context.facts.existing_use is None:
        return unknown_result(
            "Expanding a public road is exempt from infiltration, and a new one is not", "existing_use"
        )
    return RuleResult(
        Status.EXEMPT, "Expanding a road is exempt from infiltration, taking it as municipal or county."
    )


@rule("Exemption for slow soils", "14.08(4)(d)", RuleKind.EXEMPTION, "site", judgment=True)
def exemption_soil(context: RuleContext, findings: Findings) -> RuleResult | None:
    rate = format_limit(context.figures["soil_infiltration_in_per_hr"])
    result = needs_reviewer(
        f"Ground that takes in {rate}, and cannot readily be amended, is exempt from infiltration."
    )
    return result if may_need_stormwater_permit(findings) else None


@rule("Exemption for a public road project", "14.08(3)(b)", RuleKind.EXEMPTION, "proposed_use", judgment=True)
def exemption_road_project(context: RuleContext, findings: Findings) -> RuleResult | None:
    result = needs_reviewer(
        "Some public road projects are exempt from rate control; see the official text for the terms."
    )
    return (
        result
        if context.facts.proposed_use is LandUse.ROAD and may_need_stormwater_permit(findings)
        else None
    )
