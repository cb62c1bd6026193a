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
def new_development(case: Case, found: Found) -> Result:
    return cumulative_result(case, found, case.figures["new_development_sqft"]).about(None)


@rule("Redevelopment", '14.04, "Redevelopment"', Kind.QUESTION, *IMPERVIOUS)
def redevelopment(case: Case, found: Found) -> Result:
    replaced, is_new = case.measures["impervious_replaced_sqft"], found["new_development"].status
    replacing_counts = case.site_is_developed or case.reads("redevelopment_by_replacing", "any_site")
    if case.site_is_developed and is_new is Status.DOES_NOT_APPLY:
        message = (
            f"On a site already {case.facts.existing_use}, work short of new development is redevelopment."
        )
        return Result(Status.APPLIES, message)
    if replacing_counts and replaced:
        message = f"Replacing {amount(replaced, 'sq ft')} of existing impervious surface is redevelopment."
        return Result(Status.APPLIES, message, replaced, unit="sq ft")
    if case.site_is_developed is False and not replacing_counts:
        return Result(Status.DOES_NOT_APPLY, "The site is not of a kind that the definition lists.")
    if (
        not case.impervious_needs
        and not replaced
        and (is_new is Status.APPLIES or case.site_is_developed is False)
    ):
        return Result(Status.DOES_NOT_APPLY, "The project replaces no existing impervious surface.")
    needs = (*found["new_development"].needs, *case.impervious_needs)
    needs += ("existing_use",) if case.site_is_developed is None else ()
    return unknown("Whether the work is redevelopment cannot be told", *dict.fromkeys(needs or (DECISION,)))


def redevelopment_exemption(case: Case, found: Found, clause: str) -> Result:
    """Whether a standard that spares redevelopment reaches this project."""
    is_new, is_redevelopment = found["new_development"], found["redevelopment"]
    added, replaced = case.builds_new_surface, case.measures["impervious_replaced_sqft"]
    if is_redevelopment.status is Status.DOES_NOT_APPLY:
        return Result(Status.APPLIES, "The project is not redevelopment.")
    if is_redevelopment.status is not Status.APPLIES:
        if is_new.status is Status.APPLIES and added:
            return Result(Status.APPLIES, "The project is new development.").adding(assumption(case))
        doubt = f"Redevelopment is exempt ({clause}), and this may be redevelopment"
        return unknown(doubt, *is_redevelopment.needs or ("existing_use",))
    wholly = is_new.status is Status.DOES_NOT_APPLY and (case.site_is_developed or is_redevelopment.decided)
    if wholly or (not added and is_new.status is Status.DOES_NOT_APPLY):
        return Result(Status.EXEMPT, f"Redevelopment is exempt ({clause}).")
    if is_new.status is Status.APPLIES and not added:
        message = (
            f"The project only replaces surface, which is exempt ({clause}), but what was built earlier "
            "makes the site new development."
        )
        return Result(Status.FLAG, message)
    if is_new.status is not Status.APPLIES and (case.site_is_developed or not added):
        doubt = f"The replaced area is exempt ({clause}), and the rest is too unless it is new development"
        return unknown(doubt, *is_new.needs or ("impervious_existing",))
    message = (
        f"It reaches the {amount(case.measures['impervious_new_sqft'], 'sq ft')} of new impervious area and "
        f"the rest of the site, but the {amount(replaced, 'sq ft')} replaced is redevelopment and exempt "
        f"({clause})."
    )
    return Result(Status.APPLIES, message)


@rule("Exemption for little connected surface", "14.08(4)(b)", Kind.EXEMPTION, "site", *IMPERVIOUS)
def exemption_connected(case: Case, found: Found) -> Result:
    share, size = case.figures["connected_share_pct"], case.figures["connected_impervious_sqft"]
    to_come = case.allowance_sqft or 0
    standing, connected = sqft(case.ledger.standing) + to_come, sqft(case.ledger.connected) + to_come
    allowance = (
        f"that takes in {amount(to_come, 'sq ft')} allowed on the lots and not yet drawn" if to_come else ""
    )
    of_site = case.reads("connected_share_of", "site")
    whole = sqft(case.site) if of_site else standing
    # Cut, not rounded, so that 9.999% never shows as the 10% that it is less than.
    percent = float((Decimal(100 * connected) / max(whole, 1)).quantize(Decimal("0.01"), ROUND_DOWN))
    whole_words = "site" if of_site else "impervious area"
    words = f"Connected impervious surface is {amount(percent, '%')} of the {whole_words}"
    if not size.holds_for(standing):
        message = f"All impervious area is {amount(standing, 'sq ft')}; the exemption takes {limit(size)}."
        return Result(Status.DOES_NOT_APPLY, message, standing, size).adding(allowance)
    if not share.holds_for(percent) and case.proposed_is_known:
        message = (
            f"{words}, counting any surface not marked otherwise, and the exemption takes {limit(share)}."
        )
        return Result(Status.DOES_NOT_APPLY, message, percent, share).adding(allowance)
    if case.impervious_needs:
        return unknown("The connected share of impervious surface is not known", *case.impervious_needs)
    message = f"{words}, which is {limit(share)}, and all impervious area is {limit(size)}."
    if case.facts.plat is None:
        return unknown(
            f"{message} On a plat, the lots that are still to be built would count too",
            "plat",
            value=percent,
            figure=share,
        )
    if needs := built_out_needs(case):
        doubt = f"{message} But a plat's lots will be built on, so it turns on the figure once they are"
        return unknown(doubt, *needs, value=percent, figure=share).adding(allowance)
    return for_the_whole_site(Result(Status.EXEMPT, message, percent, share).adding(allowance), found)


@rule("Exemption for farm facilities", "14.08(4)(c)", Kind.EXEMPTION, "proposed_use")
def exemption_farm(case: Case, found: Found) -> Result | None:
    if case.facts.proposed_use is not Use.AGRICULTURAL:
        return None
    return Result(Status.EXEMPT, "The proposed use is agricultural, which is exempt from infiltration.")


@rule("Exemption for road expansion", "14.08(4)(e)", Kind.EXEMPTION, "existing_use", "proposed_use")
def exemption_road_expansion(case: Case, found: Found) -> Result | None:
    if case.facts.proposed_use is not Use.ROAD or case.facts.existing_use not in (None, Use.ROAD):
        return None
    if case.facts.existing_use is None:
        return unknown(
            "Expanding a public road is exempt from infiltration, and a new one is not", "existing_use"
        )
    return Result(
        Status.EXEMPT, "Expanding a road is exempt from infiltration, taking it as municipal or county."
    )


@rule("Exemption for slow soils", "14.08(4)(d)", Kind.EXEMPTION, "site", judgement=True)
def exemption_soil(case: Case, found: Found) -> Result | None:
    rate = limit(case.figures["soil_infiltration_in_per_hr"])
    matter = yours(
        f"Ground that takes in {rate}, and cannot readily be amended, is exempt from infiltration."
    )
    return matter if stormwater_possible(found) else None


@rule("Exemption for a public road project", "14.08(3)(b)", Kind.EXEMPTION, "proposed_use", judgement=True)
def exemption_road_project(case: Case, found: Found) -> Result | None:
    matter = yours(
        "Some public road projects are exempt from rate control; see the official text for the terms."
    )
    return matter if case.facts.proposed_use is Use.ROAD and stormwater_possible(found) else None
