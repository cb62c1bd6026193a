"""What the papers that follow from a case's events share: their kinds, their facts and their template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from ...base.formatting import format_date
from ...cases.deadlines import APPEAL_FIGURE
from ...model.case_state import CaseState, Permit
from ...model.events import Event
from ...model.review import Review
from ...model.steps import APPROVAL_STEPS, Step
from ...office.settings import Office
from ...ordinance.figures import Figures, figures_as_saved
from ..photos import Photo
from . import blocks, statements
from .docx import DOCUMENT_PART, marks_in, with_logo, with_picture
from .letter import fill_template, letter_fields, read_template
from .template import default_template


class PermitDocumentKind(StrEnum):
    PERMIT = "permit"
    DENIAL = "denial"
    INSPECTION = "inspection"
    STOP_WORK = "stop_work"

    @property
    def label(self) -> str:
        return {
            PermitDocumentKind.PERMIT: "Permit",
            PermitDocumentKind.DENIAL: "Notice of denial",
            PermitDocumentKind.INSPECTION: "Inspection report",
            PermitDocumentKind.STOP_WORK: "Stop work order",
        }[self]


def document_for(event: Event) -> PermitDocumentKind | None:
    """The paper that an event calls for, if any."""
    return {
        **dict.fromkeys((*APPROVAL_STEPS, Step.TRANSFERRED), PermitDocumentKind.PERMIT),
        Step.DENIED: PermitDocumentKind.DENIAL,
        Step.INSPECTED: PermitDocumentKind.INSPECTION if event.found_problems else None,
        Step.STOP_WORK: PermitDocumentKind.STOP_WORK,
    }.get(event.step)


def addressed_to_permittee(review: Review, permit: Permit | None) -> Review:
    """The review with whoever the permit was last transferred to as its applicant."""
    if not (permit and (transfer := permit.transfer)):
        return review
    facts = review.facts
    if (facts.applicant or "").casefold() != transfer.party.casefold():
        facts = replace(facts, applicant=transfer.party, applicant_contact=None, applicant_address=None)
    facts = replace(facts, applicant_address=transfer.address or facts.applicant_address)
    return replace(review, facts=facts)


@dataclass(frozen=True)
class PermitDocument:
    """All that one paper is written from."""

    kind: PermitDocumentKind
    review: Review  # the approved one, if there is one
    state: CaseState
    office: Office
    signer: str

    @property
    def figures(self) -> Figures:
        return figures_as_saved(self.review.figures)

    @property
    def site_rows(self) -> dict[str, str | None]:
        """Which project and ground it is, for a page that is posted there."""
        facts = self.review.facts
        return {
            "Permit number": facts.permit_number,
            "Project": facts.project_name,
            "Site address": facts.site_address,
            "Parcel number": facts.parcel_number,
            "Town, village or city": facts.site_town or self.review.municipality,
            "Section": facts.site_section,
        }

    def last_day(self, start: date, figure: str) -> str:
        """The last day of that figure's period, in words."""
        return format_date(self.office.day_count.last_day(start, self.figures[figure]))

    def appeal_text(self, decision: Event) -> str:
        return statements.appeal_text(self.review, f", by {self.last_day(decision.when, APPEAL_FIGURE)}")

    def fill(self, dated: date, lists: Mapping[str, str], photos: Sequence[Photo] = (), **own: str) -> bytes:
        """The Word file, from the office's template if that has this kind. `own` are fields of its own."""
        template = read_template(self.office)
        if f"#{self.kind}" not in marks_in(template[DOCUMENT_PART].decode()):
            template = default_template()
        parts, logo = with_logo(template, self.office.letterhead.logo)
        shown = ""
        for number, photo in enumerate(photos, 1):
            parts, picture = with_picture(parts, photo.image, f"photo{number}", photo.caption)
            shown += picture + blocks.caption_xml(photo.caption)
        # A review with no project's name is titled by its folder, which means nothing outside the office.
        review = replace(self.review, name="Unnamed project")
        fields = letter_fields(review, self.office, self.kind.label, self.signer)
        fields |= {"date": format_date(dated), **own}
        is_posted = self.kind in (PermitDocumentKind.PERMIT, PermitDocumentKind.STOP_WORK)
        sections = [self.kind] if is_posted else [self.kind, "letter"]
        lists = {**lists, "photos": shown}
        return fill_template(parts, sections, fields, {**lists, "logo": logo}, required=lists)
