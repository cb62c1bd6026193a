"""When a stormwater permit is required: 14.07."""

from ..base.wording import amount, day
from ..gis.shapes import sqft
from ..model.facts import Use
from ..model.findings import Kind, Status
from ..model.needs import BUILT_DATES
from ..model.plan import Role
from ..ordinance.figures import CUMULATIVE_SINCE, Figure
from .case import Case
from .erosion import disturbance_trigger, plat_trigger
from .rule import Found, Result, limit, rule, trigger, unknown

IMPERVIOUS = ("impervious_proposed", "impervious_existing", "existing_use")


def cumulative_reaches(case: Case, figure: Figure) -> bool | None:
    """Whether the impervious area added since 2001 reaches a figure; None where the inputs leave it open."""
    known = case.cumulative_range
    if figure.holds_for(known.least):
        return True
    return None if known.most is None or figure.holds_for(known.most) else False


def cumulative_needs(case: Case) -> tuple[str, ...]:
    return case.impervious_needs + ((BUILT_DATES,) if sqft(case.ledger.undated) else ())


def assumption(case: Case) -> str:
    return (
        ""
        if case.existing_is_known
        else "no existing impervious layer was sent, so all of it is taken as new"
    )


@rule("Impervious area added since 2001", "14.07(1)", Kind.STORMWATER_TRIGGER, *IMPERVIOUS)
def stormwater_cumulative_impervious(case: Case, found: Found) -> Result:
    figure, area = case.figures["stormwater_impervious_sqft"], case.cumulative_sqft
    subject = f"Impervious area added since {day(CUMULATIVE_SINCE)} comes to"
    declared = case.facts.declared_new_impervious_sqft or 0
    if (
        case.sent.get(Role.IMPERVIOUS_PROPOSED) == 0
        and not figure.holds_for(area)
        and figure.holds_for(area + declared)
    ):
        message = (
            f"The proposed impervious layer is empty, yet {amount(declared, 'sq ft')} is declared as new."
        )
        return Result(Status.FLAG, message, area, figure, remedy="Draw it, or correct the application.")
    if cumulative_reaches(case, figure) is not None:
        undated = (
            f"another {amount(case.ledger.undated_standing_sqft, 'sq ft')} is undated but cannot change that"
        )
        result = trigger(subject, area, figure).adding(
            undated if case.ledger.undated_standing_sqft else assumption(case)
        )
        return result.about(case.ledger.cumulative)
    if not case.proposed_is_known:
        return unknown("The impervious area is not known", *cumulative_needs(case), figure=figure)
    doubt = f"{subject} {amount(area, 'sq ft')} on what was sent, too little to tell if it is {limit(figure)}"
    return unknown(doubt, *cumulative_needs(case), value=area, figure=figure).about(case.ledger.undated)


@rule("Plat (stormwater)", "14.07(2)", Kind.STORMWATER_TRIGGER, "plat", subject="the plat")
def stormwater_plat(case: Case, found: Found) -> Result:
    return plat_trigger(case)


@rule("Certified survey map", "14.07(3)", Kind.STORMWATER_TRIGGER, "csm", "proposed_use")
def stormwater_csm(case: Case, found: Found) -> Result:
    csm, use = case.facts.csm, case.facts.proposed_use
    if csm is False:
        return Result(Status.DOES_NOT_APPLY, "The application says that no certified survey map is needed.")
    if use not in (None, Use.COMMERCIAL, Use.INDUSTRIAL):
        return Result(Status.DOES_NOT_APPLY, "The proposed use is neither commercial nor industrial.")
    if csm is None or use is None:
        needs = [key for key, fact in (("csm", csm), ("proposed_use", use)) if fact is None]
        return unknown("A certified survey map counts only for commercial or industrial use", *needs)
    return Result(Status.APPLIES, f"The development needs a certified survey map, for {use} use.")


@rule("Disturbance on a developed site", "14.07(4)", Kind.STORMWATER_TRIGGER, "disturbed", "existing_use")
def stormwater_developed_site(case: Case, found: Found) -> Result:
    figure, area = case.figures["stormwater_disturbed_sqft"], case.disturbed_sqft
    if case.site_is_developed:
        return disturbance_trigger(
            f"On a site developed as {case.facts.existing_use}, the work disturbs", case, figure
        )
    if not figure.holds_for(case.ledger.disturbed_or_paved_sqft):
        return trigger("The work disturbs", area, figure)
    if case.site_is_developed is None:
        doubt = f"Disturbing {limit(figure)} counts only on some kinds of developed site"
        return unknown(doubt, "existing_use", value=area, figure=figure)
    message = "The site is not now developed as commercial, industrial, institutional or multifamily."
    return Result(Status.DOES_NOT_APPLY, message)


TRIGGERS = (stormwater_cumulative_impervious, stormwater_plat, stormwater_csm, stormwater_developed_site)
