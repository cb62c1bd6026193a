"""The permit fee, line by line, in decimal arithmetic: 14.15."""

from decimal import ROUND_HALF_UP, Decimal

from ..base.formatting import format_amount, format_list, format_money, format_sqft
from ..model.facts import Facts
from ..model.findings import PermitStatus, Status
from ..model.review import Fee, FeeLine, Review
from .context import RuleContext
from .jurisdiction import county_administers
from .permits import erosion_permit, stormwater_permit
from .rule import Findings, clause_link, is_part_of_larger_site, status_of, those_that_hold
from .scope import claims_simplified_plan, size_is_in_doubt

FEE_SECTION = "14.15"


def permit_fee(context: RuleContext, findings: Findings) -> Fee:
    """The fee for the permits as they stand. It is incomplete while a permit or an area is unknown."""
    permits = {"erosion control": erosion_permit(findings), "stormwater": stormwater_permit(findings)}
    erosion, stormwater = (ruling.permit is PermitStatus.REQUIRED for ruling in permits.values())
    maintenance = status_of(findings, "exemption_road_maintenance")
    if maintenance is Status.EXEMPT:
        return Fee(Decimal("0.00"), True, (_fee_line("Municipal road maintenance, as claimed, is free", 0),))

    unsettled = [name for name, ruling in permits.items() if ruling.permit is PermitStatus.UNKNOWN]
    gaps = [f"the {name} permit is not settled" for name in unsettled]
    lines = _base_fees(context, findings, erosion, stormwater)
    is_revision = charges_as_revision(context.facts, findings)
    if lines and not is_revision:
        is_flat = claims_simplified_plan(findings) and context.takes_reading("simplified_fee", "flat")
        lines += _area_fees(context, erosion and not is_flat, stormwater)
        if erosion and not is_flat and context.measures["disturbed_sqft"] is None:
            gaps.append("the disturbed area is not known")
        if stormwater and context.measures["impervious_proposed_sqft"] is None:
            gaps.append("the proposed impervious area is not known")
    if lines:
        lines += _adjustments(context, lines, is_revision)
    if lines and is_part_of_larger_site(findings):
        gaps.append("the rest of the common plan has not been measured")
    if maintenance is Status.UNKNOWN and lines:
        otherwise = (
            "Road maintenance is free, but the claim to it is not yet checked. Without it the fee is "
            f"{format_money(_total(lines))}."
        )
        return Fee(Decimal("0.00"), False, (), (otherwise,))
    if is_unsized := bool(lines) and size_is_in_doubt(context, findings):
        gaps.append("the plan's size is not settled")
    remarks = [f"The fee may {'change' if is_unsized else 'rise'}: {format_list(gaps)}."] if gaps else []
    if lines or gaps:
        remarks += _remarks(context, findings)
    return Fee(_total(lines), not gaps, tuple(lines), tuple(remarks))


def charges_as_revision(facts: Facts, findings: Findings) -> bool:
    """Whether a revision is claimed, and neither the register nor the reviewer rules it out."""
    return facts.permit_revision and status_of(findings, "permit_revision") in (None, Status.APPLIES)


def late_surcharge(review: Review) -> Decimal:
    """What work before the permit would add to a saved review's fee. A fee is doubled only once."""
    if review.facts.late_filing or review.facts.expired_permit:
        return Decimal(0)
    credit_is_last = review.settings.office.get("readings", {}).get("letter_credit") == "after_doubling"
    lines = [line for line in review.fee.lines if line.amount > 0 or not credit_is_last]
    return _fee_line("", (review.figures["fee_late_factor"] - 1) * _total(lines)).amount


def _fee_line(label: str, dollars: Decimal | int) -> FeeLine:
    amount = Decimal(dollars).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return FeeLine(label, amount, FEE_SECTION, clause_link(FEE_SECTION))


def _total(lines: list[FeeLine]) -> Decimal:
    return sum((line.amount for line in lines), Decimal("0.00"))


def _base_fees(context: RuleContext, findings: Findings, erosion: bool, stormwater: bool) -> list[FeeLine]:
    names = ["fee_simplified" if claims_simplified_plan(findings) else "fee_erosion"] if erosion else []
    names += ["fee_stormwater"] if stormwater else []
    lines = [_fee_line(context.figures[name].label, context.figures[name].value) for name in names]
    if lines and context.takes_reading("base_fees", "highest"):
        return [max(lines, key=lambda line: line.amount)]
    return lines


def _area_fees(context: RuleContext, erosion: bool, stormwater: bool) -> list[FeeLine]:
    lines = []
    if erosion and (area := context.disturbed_sqft):
        rate = context.figures["fee_per_disturbed_sqft"].value
        lines.append(_fee_line(f"{format_sqft(area)} disturbed at {format_money(rate)}", rate * area))
    parts = {"new": context.new_sqft, "replaced": context.replaced_sqft}
    if stormwater and context.new_is_known and (area := sum(parts.values())):
        rate = context.figures["fee_per_impervious_sqft"].value
        areas = format_list(f"{format_amount(part)} {word}" for word, part in parts.items() if part)
        lines.append(_fee_line(f"{areas} sq ft impervious at {format_money(rate)}", rate * area))
    return lines


def _adjustments(context: RuleContext, charged: list[FeeLine], is_revision: bool) -> list[FeeLine]:
    """The credit for a preliminary letter, and the surcharge for late filing or an expired permit."""
    credit = []
    if context.facts.preliminary_letter and not is_revision:
        figure = context.figures["fee_letter_credit"]
        credit = [_fee_line(figure.label, -min(figure.value, charged[0].amount))]
    causes = {"late filing": context.facts.late_filing, "an expired permit": context.facts.expired_permit}
    if not any(causes.values()):
        return credit
    factor = context.figures["fee_late_factor"].value
    label = f"{'Doubled' if factor == 2 else f'Multiplied by {format_amount(factor)}'} for "
    label += format_list(those_that_hold(causes))
    if context.takes_reading("letter_credit", "before_doubling"):
        return [*credit, _fee_line(label, (factor - 1) * _total(charged + credit))]
    return [_fee_line(label, (factor - 1) * _total(charged)), *credit]


def _remarks(context: RuleContext, findings: Findings) -> list[str]:
    facts = context.facts
    letter = format_money(context.figures["fee_preliminary_letter"].value)
    county_rates = not any(name.startswith("fee_") for name in context.office.changed_figures)
    revision = "A significant revision of an issued permit pays no fee by area"
    remarks = {
        f"{revision}, and gets no second letter credit.": charges_as_revision(facts, findings),
        f"The preliminary letter's own fee of {letter} is not in this total.": facts.preliminary_letter,
        "The fee counts the impervious area that is drawn, and not what the lots will add later.": (
            context.lots_will_be_built
        ),
        "These are the county's rates, which hold only where the county administers the chapter.": (
            county_rates and not county_administers(findings)
        ),
    }
    return those_that_hold(remarks)
