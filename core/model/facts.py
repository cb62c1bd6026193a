"""What an application says that no layer shows. Each fact is declared once, here, for every form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from enum import StrEnum
from typing import Any


class LandUse(StrEnum):
    UNDEVELOPED = "undeveloped"
    AGRICULTURAL = "agricultural"
    ONE_TWO_FAMILY = "one_two_family"
    MULTIFAMILY = "multifamily"
    COMMERCIAL = "commercial"
    INDUSTRIAL = "industrial"
    INSTITUTIONAL = "institutional"
    ROAD = "road"
    OTHER = "other"


USE_WORDS: Mapping[LandUse | None, str] = {
    **{use: use.value for use in LandUse},
    LandUse.ONE_TWO_FAMILY: "one- or two-family housing",
    LandUse.ROAD: "a road",
    LandUse.OTHER: 'given as "other"',
}


class Exemption(StrEnum):
    CROPS = "crops"
    STATUTE = "statute"
    UDC_DWELLING = "udc_dwelling"
    SHORELAND_PERMIT = "shoreland_permit"
    CROPPED_FIELD = "cropped_field"
    CONSERVATION_PRACTICE = "conservation_practice"
    FLOODPLAIN_FILL = "floodplain_fill"


EXEMPTION_LABELS = {exemption: exemption.replace("_", " ").capitalize() for exemption in Exemption} | {
    Exemption.CROPS: "Growing crops",
    Exemption.STATUTE: "Exempt by statute",
    Exemption.UDC_DWELLING: "Dwelling under the state code",
}


class FactKind(StrEnum):
    """The type of a fact's value, which sets how it is read and shown."""

    TEXT = "text"
    DATE = "date"
    USE = "use"
    YES_NO = "yes_no"  # unknown until stated
    NUMBER = "number"  # finite, and not below zero
    EXEMPTIONS = "exemptions"
    CLAIM = "claim"  # not claimed until stated


@dataclass(frozen=True)
class FactSpec:
    key: str
    kind: FactKind
    label: str
    unit: str = ""


def _fact(kind: FactKind, label: str, unit: str = "") -> Any:
    default = {FactKind.CLAIM: False, FactKind.EXEMPTIONS: ()}.get(kind)
    return field(default=default, metadata={"kind": kind, "label": label, "unit": unit})


@dataclass(frozen=True)
class Facts:
    """What an application states. None means "not stated", which is never read as "no"."""

    project_name: str | None = _fact(FactKind.TEXT, "Project name")
    permit_number: str | None = _fact(FactKind.TEXT, "Permit number")
    applicant: str | None = _fact(FactKind.TEXT, "Applicant")
    applicant_contact: str | None = _fact(FactKind.TEXT, "Person to write to")
    applicant_address: str | None = _fact(FactKind.TEXT, "Applicant's address")
    applicant_phone: str | None = _fact(FactKind.TEXT, "Applicant's phone")
    applicant_email: str | None = _fact(FactKind.TEXT, "Applicant's e-mail")
    landowner: str | None = _fact(FactKind.TEXT, "Landowner")
    landowner_address: str | None = _fact(FactKind.TEXT, "Landowner's address")
    landowner_phone: str | None = _fact(FactKind.TEXT, "Landowner's phone")
    landowner_email: str | None = _fact(FactKind.TEXT, "Landowner's e-mail")
    copies_to: str | None = _fact(FactKind.TEXT, "Copies of letters to")
    parcel_number: str | None = _fact(FactKind.TEXT, "Parcel number")
    site_address: str | None = _fact(FactKind.TEXT, "Site address")
    site_town: str | None = _fact(FactKind.TEXT, "Town, village or city")
    site_section: str | None = _fact(FactKind.TEXT, "Section of the township")
    site_quarter: str | None = _fact(FactKind.TEXT, "Quarter of the section")
    application_date: date | None = _fact(FactKind.DATE, "Application date")
    start_date: date | None = _fact(FactKind.DATE, "Start date")
    stabilization_date: date | None = _fact(FactKind.DATE, "Stabilization date")
    existing_use: LandUse | None = _fact(FactKind.USE, "Existing use")
    proposed_use: LandUse | None = _fact(FactKind.USE, "Proposed use")
    plat: bool | None = _fact(FactKind.YES_NO, "Needs a plat")
    csm: bool | None = _fact(FactKind.YES_NO, "Needs a certified survey map")
    lot_allowance_sqft: float | None = _fact(FactKind.NUMBER, "Impervious allowance for each lot", "sq ft")
    cut_cy: float | None = _fact(FactKind.NUMBER, "Cut", "cu yd")
    fill_cy: float | None = _fact(FactKind.NUMBER, "Fill", "cu yd")
    longest_drive_ft: float | None = _fact(FactKind.NUMBER, "Longest new road or drive", "ft")
    channel_disturbed_ft: float | None = _fact(FactKind.NUMBER, "Open channel disturbed", "ft")
    declared_disturbed_sqft: float | None = _fact(FactKind.NUMBER, "Declared disturbed area", "sq ft")
    declared_new_impervious_sqft: float | None = _fact(FactKind.NUMBER, "Declared new impervious", "sq ft")
    declared_replaced_impervious_sqft: float | None = _fact(
        FactKind.NUMBER, "Declared replaced impervious", "sq ft"
    )
    earlier_impervious_sqft: float | None = _fact(
        FactKind.NUMBER, "Impervious already built since August 2001", "sq ft"
    )
    declared_soil_loss: float | None = _fact(FactKind.NUMBER, "Declared soil loss", "tons/acre/yr")
    declared_stay_on_pct: float | None = _fact(
        FactKind.NUMBER, "Declared stay-on, as a share of that before development", "%"
    )
    tc_pre_min: float | None = _fact(FactKind.NUMBER, "Time of concentration before", "min")
    tc_post_min: float | None = _fact(FactKind.NUMBER, "Time of concentration after", "min")
    cost_estimate: float | None = _fact(FactKind.NUMBER, "Estimated cost of the practices", "$")
    form_fee: float | None = _fact(FactKind.NUMBER, "Fee on the form, at that year's rates", "$")
    exemptions: tuple[Exemption, ...] = _fact(FactKind.EXEMPTIONS, "Exemptions claimed")
    simplified_plan: bool = _fact(FactKind.CLAIM, "Simplified plan")
    seeks_shoreland_permit: bool = _fact(FactKind.CLAIM, "Applies for a shoreland permit")
    preliminary_letter: bool = _fact(FactKind.CLAIM, "Has a preliminary review letter")
    late_filing: bool = _fact(FactKind.CLAIM, "Work began before the permit")
    expired_permit: bool = _fact(FactKind.CLAIM, "Earlier permit expired")
    permit_revision: bool = _fact(FactKind.CLAIM, "Significant revision of an issued permit")
    municipal_road_maintenance: bool = _fact(FactKind.CLAIM, "Municipal road maintenance")
    soil_restored: bool = _fact(FactKind.CLAIM, "Disturbed soil will be restored, as by deep tilling")
    runoff: Mapping[str, Any] = field(default_factory=dict)  # the [runoff] table, read by the runoff check
    pond_model: Mapping[str, Any] = field(default_factory=dict)  # read by the pond check
    soil_loss_worksheet: Mapping[str, Any] = field(default_factory=dict)
    drawn_slope: Mapping[str, Any] = field(default_factory=dict)  # the reviewer's line, and its fall


# The facts that are tables for another reader, and what each is called.
TABLE_FACTS = {
    "runoff": "[runoff] table",
    "pond_model": "pond model",
    "soil_loss_worksheet": "soil loss worksheet",
    "drawn_slope": "drawn slope",
}
FACT_SPECS = {item.name: FactSpec(item.name, **item.metadata) for item in fields(Facts) if item.metadata}
