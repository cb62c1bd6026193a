"""Exemptions from the permits, each listed only where it is claimed: 14.08(1) and (2)."""

from ..base.wording import amount
from ..model.facts import Exemption, Use
from ..model.findings import Kind, Status
from .case import Case
from .rule import Found, Result, limit, rule, unknown


def _claimed(case: Case, exemption: Exemption, message: str) -> Result | None:
    return Result(Status.EXEMPT, message) if exemption in case.facts.exemptions else None


@rule("Exemption for crops", "14.08(1)(a)", Kind.EXEMPTION, "exemptions", "impervious_proposed")
def exemption_crops(case: Case, found: Found) -> Result | None:
    if Exemption.CROPS not in case.facts.exemptions:
        return None
    built = case.measures["impervious_proposed_sqft"]
    if built is None:
        return unknown("The crop exemption stops short of structures", "impervious_proposed")
    if built > 0:
        return Result(
            Status.FLAG,
            f"The crop exemption is claimed but was not applied: it stops short of structures, and the plan "
            f"builds {amount(built, 'sq ft')} of impervious surface.",
            built,
            unit="sq ft",
            shape=case.ledger.proposed,
            remedy="Withdraw the claim, or show that no building or other structure is to be built.",
        )
    return Result(Status.EXEMPT, "As claimed, the work is raising crops, which is outside the whole chapter.")


@rule("Exemption by statute", "14.08(1)(b)", Kind.EXEMPTION, "exemptions")
def exemption_statute(case: Case, found: Found) -> Result | None:
    message = (
        "As claimed, a statute puts the project outside the whole chapter; the owner must document that."
    )
    return _claimed(case, Exemption.STATUTE, message)


@rule("Exemption for a dwelling", "14.08(2)(a)", Kind.EXEMPTION, "exemptions", "disturbed", "proposed_use")
def exemption_udc_dwelling(case: Case, found: Found) -> Result | None:
    if Exemption.UDC_DWELLING not in case.facts.exemptions:
        return None
    figure, area = case.figures["dwelling_disturbed_sqft"], case.disturbed_sqft
    if not figure.holds_for(area):
        message = (
            f"The dwelling exemption covers {limit(figure)}, and the work disturbs {amount(area, 'sq ft')}."
        )
        return Result(Status.DOES_NOT_APPLY, message, area, figure)
    if case.facts.proposed_use not in (None, Use.ONE_TWO_FAMILY):
        message = (
            "The dwelling exemption is claimed but was not applied: the proposed use is not such a dwelling."
        )
        return Result(Status.FLAG, message, remedy="Withdraw the claim, or correct the proposed use.")
    message = (
        f"As claimed, a one- or two-family dwelling that disturbs {limit(figure)} needs no erosion control "
        "permit, provided that all the work is part of building it."
    )
    return Result(Status.EXEMPT, message, area, figure)


@rule("Exemption for a shoreland permit", "14.08(2)(b)", Kind.EXEMPTION, "exemptions")
def exemption_shoreland_permit(case: Case, found: Found) -> Result | None:
    message = "As claimed, an approved Chapter 11 shoreland permit stands in for the erosion control permit."
    return _claimed(case, Exemption.SHORELAND_PERMIT, message)


@rule("Exemption for a cropped field", "14.08(2)(c)", Kind.EXEMPTION, "exemptions")
def exemption_cropped_field(case: Case, found: Found) -> Result | None:
    message = (
        "As claimed, upkeep of a field under an approved conservation plan needs no erosion control permit."
    )
    return _claimed(case, Exemption.CROPPED_FIELD, message)


@rule("Exemption for a conservation practice", "14.08(2)(d)", Kind.EXEMPTION, "exemptions")
def exemption_conservation_practice(case: Case, found: Found) -> Result | None:
    message = (
        "As claimed, a conservation practice built to an approved design needs no erosion control permit."
    )
    return _claimed(case, Exemption.CONSERVATION_PRACTICE, message)


FROM_EVERYTHING = (exemption_crops, exemption_statute)
FROM_EROSION_PERMIT = (
    exemption_udc_dwelling,
    exemption_shoreland_permit,
    exemption_cropped_field,
    exemption_conservation_practice,
)
