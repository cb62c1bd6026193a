"""A letter to the applicant, as a Word file."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...base.formatting import format_date, format_money
from ...model.comments import Comment
from ...model.findings import RuleKind
from ...model.review import Review
from ...office.settings import Office
from ...reviewing.relevance import may_need_permit
from ..maps.figure import letter_map
from ..takeoff import sheet_overlays
from . import blocks, docx, statements
from .docx import DocxParts, with_picture
from .template import default_template, marks_shown, upgrade_template

if TYPE_CHECKING:
    from PIL.Image import Image

_SHEET_HEIGHT_EMU = 5_486_400  # 6 in
_FACT_FIELDS = ("permit_number", "applicant", "applicant_address", "parcel_number", "site_address")


class LetterKind(StrEnum):
    DEFICIENCY = "deficiency"
    DETERMINATION = "determination"
    PRELIMINARY = "preliminary"

    @property
    def label(self) -> str:
        return {
            LetterKind.DEFICIENCY: "Deficiency notice",
            LetterKind.DETERMINATION: "Permit determination",
            LetterKind.PRELIMINARY: "Preliminary review letter",
        }[self]


@dataclass(frozen=True)
class Letter:
    kind: LetterKind
    review: Review
    office: Office
    comments: Sequence[Comment]  # numbered, and in the office's words
    resolved: Sequence[Comment]
    signer: str
    reply_by: date

    @cached_property
    def site_map(self) -> "Image":
        """The map without its numbers, drawn once for the letter and the marked-up plan."""
        from ..maps.picture import map_image

        return map_image(letter_map(self.review, ()))


def letter_docx(letter: Letter, encloses_markup: bool) -> bytes:
    """Fill in the office's template, or ours, and return the Word file."""
    review, office, comments, count = letter.review, letter.office, letter.comments, len(letter.comments)
    parts, logo = docx.with_logo(read_template(office), office.letterhead.logo)
    is_notice, shown = letter.kind is LetterKind.DEFICIENCY, marks_shown(parts, letter.kind)
    parts, pictures = _with_pictures(parts, letter)
    elsewhere = [comment.key for comment in comments]
    noted = [comment.key for comment in letter.resolved] if is_notice else []
    brief = is_notice and "findings" not in shown  # which leaves the limits to the full list of standards
    if is_notice and "standards" in shown:
        noted += [f.rule for key in review.permits for f in statements.stated_standards(review, key, brief)]
    about_runoff = any(finding.rule in elsewhere for finding in review.of_kind(RuleKind.RUNOFF))
    lists = pictures | {
        "logo": logo,
        "comments": blocks.comments_xml(comments),
        "resolved": blocks.resolved_xml(letter.resolved),
        "permits": blocks.statements_xml(statements.permit_statements(review, comments)),
        "standards": blocks.statements_xml(statements.standard_statements(review, comments, brief)),
        "findings": blocks.statements_xml(statements.decision_statements(review, elsewhere)),
        "notes": blocks.statements_xml(statements.note_statements(review, elsewhere + noted)),
        "fee": blocks.fee_xml(review),
        "runoff": blocks.runoff_xml(review) if about_runoff else "",
        "guidance": blocks.statements_xml(statements.guidance_statements(review, "summary" in shown)),
        "dates": blocks.statements_xml(statements.deadline_statements(review, office.day_count)),
    }
    title = "Review comments" if is_notice and not may_need_permit(review) else letter.kind.label
    fields = letter_fields(review, office, title, letter.signer) | {
        "summary": statements.summary_text(review, leads=not is_notice),
        "verdict": statements.verdict_text(review),
        "next_step": statements.next_step_text(review, is_notice),
        "reply_by": format_date(letter.reply_by),
        "these_comments": "the comment below" if count == 1 else f"the {count} comments below",
        "letter_fee": format_money(review.figures["fee_preliminary_letter"]),
        "letter_credit": format_money(review.figures["fee_letter_credit"]),
    }
    if encloses_markup:  # beside the copies, which every office's template has a place for
        enclosure = "Enclosure: your plan, marked up with these comments (PDF)"
        fields["copies"] = f"{enclosure}\n{fields['copies']}".strip()
    return fill_template(parts, (letter.kind, "letter", "review"), fields, lists, required=["comments"])


def fill_template(
    parts: DocxParts,
    sections: Collection[str],
    fields: Mapping[str, str],
    lists: Mapping[str, str],
    required: Collection[str],
) -> bytes:
    """The Word file, with those sections and those of its lists. Another kind's marks are left empty."""
    marks = docx.marks_in(default_template()[docx.DOCUMENT_PART].decode())
    blanks = {mark: "" for mark in marks if mark.isidentifier() and mark not in lists}
    names = (*lists, *(mark.lstrip("#/") for mark in marks))
    wanted = {name: name in sections or bool(lists.get(name)) for name in names}
    filler = docx.TemplateFiller(blanks | dict(fields), lists, wanted)
    filled = filler.fill(parts)
    for name in (name for name in required if lists[name] and name not in filler.used_blocks):
        label = fields["kind"].lower()
        raise InputError(f"The letter template leaves the {name} out of the {label}. Add {{{{{name}}}}}.")
    return docx.zip_parts(filled)


def letter_fields(review: Review, office: Office, kind: str, signer: str) -> dict[str, str]:
    """The text for the placeholders that any document to the applicant has."""
    head, facts = office.letterhead, review.facts
    title = facts.project_name or facts.site_address or review.name
    permit = f"permit {facts.permit_number}" if facts.permit_number else ""
    about = {
        "Site": ", ".join(filter(None, (facts.site_address, review.municipality))),
        "Parcel": facts.parcel_number,
        "Permit number": facts.permit_number,
    }
    copies = [name.strip() for name in re.split(r"[;\n]", f"{facts.copies_to or ''};{head.copies}")]
    address = re.split(r"\s*[;\n]\s*", facts.applicant_address or "")
    return {
        "office_name": head.name,
        "office_address": head.address,
        "office_contact": head.contact,
        "signature": "\n".join(filter(None, (signer or head.signer, head.signer_title, head.name))) or " ",
        "date": format_date(date.today()),
        "kind": kind,
        "subject": ", ".join(filter(None, (title, review.municipality, permit))),
        "recipient": "\n".join(filter(None, (facts.applicant_contact, facts.applicant, *address))),
        "regarding": "\n".join(f"{label}: {words}" for label, words in about.items() if words),
        "salutation": f"Dear {facts.applicant_contact or facts.applicant or 'Applicant'}:",
        "copies": f"Copies: {'; '.join(filter(None, copies))}" if any(copies) else "",
        "project_name": title,
        **{key: getattr(facts, key) or "" for key in _FACT_FIELDS},
        "municipality": review.municipality or "",
        "summary": statements.summary_text(review),
        "shoreland": review.shoreland_notice,
        "basis": statements.basis_text(review),
        "fee_total": review.fee.text,
    }


def _with_pictures(parts: DocxParts, letter: Letter) -> tuple[DocxParts, dict[str, str]]:
    """The parts with the map and a picture of each takeoff sheet added, and the paragraphs that show them."""
    from ..maps.picture import map_png

    review, shown = letter.review, {"map": "", "sheet": ""}
    if letter.comments and "site" in review.layers:
        figure = letter_map(review, letter.comments)
        about = f"A map of the site{', with the numbers of the comments' if figure.marks else ''}."
        parts, picture = with_picture(parts, map_png(figure, letter.site_map), "map", about)
        shown["map"] = picture + blocks.caption_xml(about)
    for place, overlay in enumerate(sheet_overlays(review), 1):
        about = f"The shapes that we measured, over {overlay.use.title}"
        png = map_png(overlay.figure)
        parts, picture = with_picture(parts, png, f"sheet{place}", about, _SHEET_HEIGHT_EMU)
        shown["sheet"] += picture + blocks.caption_xml(f"{about}. Tell us if any is wrong.")
    return parts, shown


def read_template(office: Office) -> DocxParts:
    """The office's template, or ours where it has none."""
    if (path := office.letter_template) is None:
        return default_template()
    try:
        return upgrade_template(docx.read_parts(path.read_bytes(), path.name))
    except OSError as error:
        message = f"Cannot read the letter template {path}: {error.strerror}. Check its path."
        raise InputError(message) from error
