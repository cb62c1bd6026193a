"""The permit fee, line by line, in decimal arithmetic: 14.15."""

from decimal import ROUND_HALF_UP, Decimal

from ..base.wording import amount, listed, money
from ..model.findings import Permit, Status
from ..model.review import Fee, FeeLine
from .case import Case
from .jurisdiction import county_administers
from .permits import erosion_permit, stormwater_permit
from .rule import Found, is_only_part, link_to
from .scope import claims_simplified_plan

CLAUSE = "14.15"


def permit_fee(case: Case, found: Found) -> Fee:
    permits = {"erosion control": erosion_permit(found).permit, "stormwater": stormwater_permit(found).permit}
    erosion, stormwater = (permit is Permit.REQUIRED for permit in permits.values())
    maintenance = (
        found["exemption_road_maintenance"].status if "exemption_road_maintenance" in found else None
    )
    if maintenance is Status.EXEMPT:
        return Fee(Decimal("0.00"), True, (_line("Municipal road maintenance, as claimed, is free", 0),))

    gaps = [
        f"the {name} permit is not settled" for name, permit in permits.items() if permit is Permit.UNKNOWN
    ]
    lines = _base_fees(case, found, erosion, stormwater)
    if lines and not case.facts.permit_revision:
        lines += _area_fees(case, erosion, stormwater)
        gaps += (
            ["the proposed impervious area is not known"] if stormwater and not case.proposed_is_known else []
        )
    if lines:
        lines += _adjustments(case, lines)
    if lines and is_only_part(found):
        gaps.append("the rest of the common plan has not been measured")
    if maintenance is Status.UNKNOWN and lines:
        otherwise = (
            "Road maintenance is free, but the claim to it is not yet checked. Without it the fee is "
            f"{money(_sum(lines))}."
        )
        return Fee(Decimal("0.00"), False, (), (otherwise,))
    remarks = [f"The fee may rise: {listed(gaps)}."] if gaps else []
    if lines or gaps:
        remarks += _remarks(case, found)
    return Fee(_sum(lines), not gaps, tuple(lines), tuple(remarks))


def _line(label: str, dollars: Decimal | int) -> FeeLine:
    return FeeLine(label, Decimal(dollars).quantize(Decimal("0.01"), ROUND_HALF_UP), CLAUSE, link_to(CLAUSE))


def _sum(lines: list[FeeLine]) -> Decimal:
    return sum((line.amount for line in lines), Decimal("0.00"))


def _base_fees(case: Case, found: Found, erosion: bool, stormwater: bool) -> list[FeeLine]:
    names = ["fee_simplified" if claims_simplified_plan(found) else "fee_erosion"] if erosion else []
    names += ["fee_stormwater"] if stormwater else []
    lines = [_line(case.figures[name].label, case.figures[name].value) for name in names]
    if lines and case.reads("base_fees", "highest"):
        return [max(lines, key=lambda line: line.amount)]
    return lines


def _area_fees(case: Case, erosion: bool, stormwater: bool) -> list[FeeLine]:
    lines = []
    if erosion:
        rate, area = case.figures["fee_per_disturbed_sqft"].value, case.disturbed_sqft
        lines.append(_line(f"{amount(area, 'sq ft')} disturbed at {money(rate)}", rate * area))
    if stormwater and case.proposed_is_known:
        rate = case.figures["fee_per_impervious_sqft"].value
        new, replaced = (int(case.measures[f"impervious_{kind}_sqft"] or 0) for kind in ("new", "replaced"))
        areas = f"{amount(new)} new and {amount(replaced)} replaced" if replaced else f"{amount(new)} new"
        lines.append(_line(f"{areas} sq ft impervious at {money(rate)}", rate * (new + replaced)))
    return lines


def _adjustments(case: Case, charged: list[FeeLine]) -> list[FeeLine]:
    credit = []
    if case.facts.preliminary_letter and not case.facts.permit_revision:
        figure = case.figures["fee_letter_credit"]
        credit = [_line(figure.label, -min(figure.value, charged[0].amount))]
    causes = {"late filing": case.facts.late_filing, "an expired permit": case.facts.expired_permit}
    if not any(causes.values()):
        return credit
    factor = case.figures["fee_late_factor"].value
    label = f"{'Doubled' if factor == 2 else f'Multiplied by {amount(factor)}'} for "
    label += listed(cause for cause, holds in causes.items() if holds)
    if case.reads("letter_credit", "before_doubling"):
        return [*credit, _line(label, (factor - 1) * _sum(charged + credit))]
    return [_line(label, (factor - 1) * _sum(charged)), *credit]


def _remarks(case: Case, found: Found) -> list[str]:
    letter = money(case.figures["fee_preliminary_letter"].value)
    county_rates = not any(name.startswith("fee_") for name in case.office.changed_figures)
    remarks = {
        (
            "A significant revision of an issued permit pays no fee by area, and gets no second letter "
            "credit."
        ): case.facts.permit_revision,
        f"The preliminary letter's own fee of {letter} is not in this total.": case.facts.preliminary_letter,
        "The fee counts the impervious area that is drawn, and not what the lots will add later.": (
            case.will_be_built_on or bool(case.allowance_sqft)
        ),
        "These are the county's rates, which hold only where the county administers the chapter.": (
            county_rates and not county_administers(found)
        ),
    }
    return [remark for remark, holds in remarks.items() if holds]
