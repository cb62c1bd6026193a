"""New development against redevelopment, and the exemptions that turn on it: 14.04, 14.08(3) and (4)."""

from decimal import ROUND_DOWN, Decimal

from ..base.wording import amount
from ..gis.shapes import sqft
from ..model.facts import Use
from ..model.findings import Kind, Status
from ..model.needs import DECISION
from .case import Case
from .permits import stormwater_possible
from .rule import Found, Result, for_the_whole_site, limit, rule, unknown, yours
from .stormwater import IMPERVIOUS, assumption, built_out_needs, cumulative_result


@rule("New development", '14.04, "New development"', Kind.QUESTION, *IMPERVIOUS)
def new_development(context: Case, findings: Found) -> Result:
    return cumulative_result(context, findings, context.figures["new_development_sqft"]).about(None)


@rule("Redevelopment", '14.04, "Redevelopment"', Kind.QUESTION, *IMPERVIOUS)
def redevelopment(context: Case, findings: Found) -> Result:
    replaced, is_new = context.measures["impervious_replaced_sqft"], findings["new_development"].status
    replacing_counts = context.site_is_developed or context.reads("redevelopment_by_replacing", "any_site")
    if context.site_is_developed and is_new is Status.DOES_NOT_APPLY:
        message = (
            f"On a site already {context.facts.existing_use}, work short of new development is redevelopment."
        )
        return Result(Status.APPLIES, message)
    if replacing_counts and replaced:
        message = f"Replacing {amount(replaced, 'sq ft')} of existing impervious surface is redevelopment."
        return Result(Status.APPLIES, message, replaced, unit="sq ft")
    if context.site_is_developed is False and not replacing_counts:
        return Result(Status.DOES_NOT_APPLY, "The site is not of a kind that the definition lists.")
    if (
        not context.impervious_needs
        and not replaced
        and (is_new is Status.APPLIES or context.site_is_developed is False)
    ):
        return Result(Status.DOES_NOT_APPLY, "The project replaces no existing impervious surface.")
    needs = (*findings["new_development"].needs, *context.impervious_needs)
    needs += ("existing_use",) if context.site_is_developed is None else ()
    return unknown("Whether the work is redevelopment cannot be told", *dict.fromkeys(needs or (DECISION,)))


def redevelopment_exemption(context: Case, findings: Found, clause: str) -> Result:
    """Whether a standard that spares redevelopment reaches this project."""
    is_new, is_redevelopment = findings["new_development"], findings["redevelopment"]
    added, replaced = context.builds_new_surface, context.measures["impervious_replaced_sqft"]
    if is_redevelopment.status is Status.DOES_NOT_APPLY:
        return Result(Status.APPLIES, "The project is not redevelopment.")
    if is_redevelopment.status is not Status.APPLIES:
        if is_new.status is Status.APPLIES and added:
            return Result(Status.APPLIES, "The project is new development.").adding(assumption(context))
        doubt = f"Redevelopment is exempt ({clause}), and this may be redevelopment"
        return unknown(doubt, *is_redevelopment.needs or ("existing_use",))
    is_wholly_redevelopment = is_new.status is Status.DOES_NOT_APPLY and (
        context.site_is_developed or is_redevelopment.decided
    )
    if is_wholly_redevelopment or (not added and is_new.status is Status.DOES_NOT_APPLY):
        return Result(Status.EXEMPT, f"Redevelopment is exempt ({clause}).")
    if is_new.status is Status.APPLIES and not added:
        message = (
            f"The project only replaces surface, which is exempt ({clause}), but what was built earlier "
            "makes the site new development."
        )
        return Result(Status.FLAG, message)
    if is_new.status is not Status.APPLIES and (context.site_is_developed or not added):
        doubt = f"The replaced area is exempt ({clause}), and the rest is too unless it is new development"
        return unknown(doubt, *is_new.needs or ("impervious_existing",))
    message = (
        f"It reaches the {amount(context.measures['impervious_new_sqft'], 'sq ft')} of new impervious area "
        f"and the rest of the site, but the {amount(replaced, 'sq ft')} replaced is redevelopment and "
        f"exempt ({clause})."
    )
    return Result(Status.APPLIES, message)


@rule("Exemption for little connected surface", "14.08(4)(b)", Kind.EXEMPTION, "site", *IMPERVIOUS)
def exemption_connected(context: Case, findings: Found) -> Result:
    share, size = context.figures["connected_share_pct"], context.figures["connected_impervious_sqft"]
    allowance_sqft = context.allowance_sqft or 0
    standing, connected = (
        sqft(context.ledger.standing) + allowance_sqft,
        sqft(context.ledger.connected) + allowance_sqft,
    )
    allowance = (
        f"that takes in {amount(allowance_sqft, 'sq ft')} allowed on the lots and not yet drawn"
        if allowance_sqft
        else ""
    )
    of_site = context.reads("connected_share_of", "site")
    whole_sqft = sqft(context.site) if of_site else standing
    # Cut, not rounded, so that 9.999% never shows as the 10% that it is less than.
    percent = float((Decimal(100 * connected) / max(whole_sqft, 1)).quantize(Decimal("0.01"), ROUND_DOWN))
    whole_words = "site" if of_site else "impervious area"
    words = f"Connected impervious surface is {amount(percent, '%')} of the {whole_words}"
    if not size.holds_for(standing):
        message = f"All impervious area is {amount(standing, 'sq ft')}; the exemption takes {limit(size)}."
        return Result(Status.DOES_NOT_APPLY, message, standing, size).adding(allowance)
    if not share.holds_for(percent) and context.proposed_is_known:
        message = (
            f"{words}, counting any surface not marked otherwise, and the exemption takes {limit(share)}."
        )
        return Result(Status.DOES_NOT_APPLY, message, percent, share).adding(allowance)
    if context.impervious_needs:
        return unknown("The connected share of impervious surface is not known", *context.impervious_needs)
    message = f"{words}, which is {limit(share)}, and all impervious area is {limit(size)}."
    if context.facts.plat is None:
        return unknown(
            f"{message} On a plat, the lots that are still to be built would count too",
            "plat",
            value=percent,
            figure=share,
        )
    if needs := built_out_needs(context):
        doubt = f"{message} But a plat's lots will be built on, so it turns on the figure once they are"
        return unknown(doubt, *needs, value=percent, figure=share).adding(allowance)
    return for_the_whole_site(Result(Status.EXEMPT, message, percent, share).adding(allowance), findings)


@rule("Exemption for farm facilities", "14.08(4)(c)", Kind.EXEMPTION, "proposed_use")
def exemption_farm(context: Case, findings: Found) -> Result | None:
    if context.facts.proposed_use is not Use.AGRICULTURAL:
        return None
    return Result(Status.EXEMPT, "The proposed use is agricultural, which is exempt from infiltration.")


@rule("Exemption for road expansion", "14.08(4)(e)", Kind.EXEMPTION, "existing_use", "proposed_use")
def exemption_road_expansion(context: Case, findings: Found) -> Result | None:
    if context.facts.proposed_use is not Use.ROAD or context.facts.existing_use not in (None, Use.ROAD):
        return None
    if context.facts.existing_use is None:
        return unknown(
            "Expanding a public road is exempt from infiltration, and a new one is not", "existing_use"
        )
    return Result(
        Status.EXEMPT, "Expanding a road is exempt from infiltration, taking it as municipal or county."
    )


@rule("Exemption for slow soils", "14.08(4)(d)", Kind.EXEMPTION, "site", judgement=True)
def exemption_soil(context: Case, findings: Found) -> Result | None:
    rate = limit(context.figures["soil_infiltration_in_per_hr"])
    result = yours(
        f"Ground that takes in {rate}, and cannot readily be amended, is exempt from infiltration."
    )
    return result if stormwater_possible(findings) else None


@rule("Exemption for a public road project", "14.08(3)(b)", Kind.EXEMPTION, "proposed_use", judgement=True)
def exemption_road_project(context: Case, findings: Found) -> Result | None:
    result = yours(
        "Some public road projects are exempt from rate control; see the official text for the terms."
    )
    return result if context.facts.proposed_use is Use.ROAD and stormwater_possible(findings) else None
