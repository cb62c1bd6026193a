"""A letter to the applicant, as a Word file."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from ...base.errors import InputError
from ...base.formatting import format_date, format_money
from ...model.comments import Comment
from ...model.findings import RuleKind
from ...model.review import Review
from ...office.settings import Office
from ..maps.figure import MapFigure, letter_map
from ..takeoff import sheet_overlays
from . import blocks, statements
from .docx import DocxParts, TemplateFiller, placeholders_in, read_parts, with_logo, with_picture, zip_parts
from .template import default_template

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
    comments: Sequence[Comment]  # numbered, and in the office's words
    resolved: Sequence[Comment]
    signer: str
    reply_by: date
    encloses_markup: bool = False


def letter_docx(letter: Letter, office: Office) -> bytes:
    """Fill in the office's template, or ours, and return the Word file."""
    review, comments, count = letter.review, letter.comments, len(letter.comments)
    parts, logo = with_logo(read_template(office), office.letterhead.logo)
    map_xml = ""
    if comments and "site" in review.layers:
        about = "A map of the site, with the numbers of the comments"
        parts, map_xml = with_picture(parts, _draw_png(letter_map(review, comments)), "map", about)
        map_xml += blocks.caption_xml(_numbering_note(comments))
    parts, sheets = _with_sheets(parts, review)
    elsewhere = [comment.key for comment in comments]
    resolved = [comment.key for comment in letter.resolved] if letter.kind is LetterKind.DEFICIENCY else []
    about_runoff = any(finding.rule in elsewhere for finding in review.of_kind(RuleKind.RUNOFF))
    lists = {
        "logo": logo,
        "map": map_xml,
        "sheet": sheets,
        "comments": blocks.comments_xml(comments),
        "resolved": blocks.resolved_xml(letter.resolved),
        "permits": blocks.statements_xml(statements.permit_statements(review, comments)),
        "standards": blocks.statements_xml(statements.standard_statements(review, comments)),
        "findings": blocks.statements_xml(statements.decision_statements(review, elsewhere)),
        "notes": blocks.statements_xml(statements.note_statements(review, elsewhere + resolved)),
        "fee": blocks.fee_xml(review) if review.fee.lines or review.fee.remarks else "",
        "runoff": blocks.runoff_xml(review) if about_runoff else "",
        "guidance": blocks.statements_xml(statements.guidance_statements(review)),
        "dates": blocks.statements_xml(statements.deadline_statements(review)),
    }
    fields = letter_fields(review, office, letter.kind.label, letter.signer) | {
        "reply_by": format_date(letter.reply_by),
        "these_comments": "the comment below" if count == 1 else f"the {count} comments below",
        "letter_fee": format_money(review.figures["fee_preliminary_letter"]),
        "letter_credit": format_money(review.figures["fee_letter_credit"]),
    }
    if letter.encloses_markup:  # beside the copies, which every office's template has a place for
        fields["copies"] = (
            f"Enclosure: your plan, marked up with these comments (PDF)\n{fields['copies']}".strip()
        )
    return fill_template(parts, (letter.kind, "letter", "review"), fields, lists, required=["comments"])


def fill_template(
    parts: DocxParts,
    sections: Collection[str],
    fields: Mapping[str, str],
    lists: Mapping[str, str],
    required: Collection[str],
) -> bytes:
    """The Word file, with those sections and those of its lists. Another kind's marks are left empty."""
    marks = placeholders_in(default_template())
    blanks = {mark: "" for mark in marks if mark.isidentifier() and mark not in lists}
    names = (*lists, *(mark.lstrip("#/") for mark in marks))
    wanted = {name: name in sections or bool(lists.get(name)) for name in names}
    filler = TemplateFiller(blanks | dict(fields), lists, wanted)
    filled = filler.fill(parts)
    for name in (name for name in required if lists[name] and name not in filler.used_blocks):
        label = fields["kind"].lower()
        raise InputError(f"The letter template leaves the {name} out of the {label}. Add {{{{{name}}}}}.")
    return zip_parts(filled)


def letter_fields(review: Review, office: Office, kind: str, signer: str) -> dict[str, str]:
    """The text for the placeholders that any document to the applicant has."""
    head, facts = office.letterhead, review.facts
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
        "subject": ", ".join(filter(None, (review.title, review.municipality, permit))),
        "recipient": "\n".join(filter(None, (facts.applicant_contact, facts.applicant, *address))),
        "regarding": "\n".join(f"{label}: {words}" for label, words in about.items() if words),
        "salutation": f"Dear {facts.applicant_contact or facts.applicant or 'Applicant'}:",
        "copies": f"Copies: {'; '.join(filter(None, copies))}" if any(copies) else "",
        "project_name": review.title,
        **{key: getattr(facts, key) or "" for key in _FACT_FIELDS},
        "municipality": review.municipality or "",
        "summary": statements.summary_text(review, leads=kind != LetterKind.DEFICIENCY.label),
        "shoreland": review.shoreland_notice,
        "basis": statements.basis_text(review),
        "fee_total": review.fee.text,
    }


def _numbering_note(comments: Sequence[Comment]) -> str:
    is_unbroken = [comment.number for comment in comments] == list(range(1, len(comments) + 1))
    skipped = "" if is_unbroken else ", so some numbers are skipped"
    note = f"A comment keeps its number until the review ends{skipped}."
    is_mapped = any(comment.shape for comment in comments)
    return f"The numbers on the map are those of the comments. {note}" if is_mapped else note


def _with_sheets(parts: DocxParts, review: Review) -> tuple[DocxParts, str]:
    """The parts with a picture of each takeoff sheet added, and the paragraphs that show them."""
    shown = ""
    for place, overlay in enumerate(sheet_overlays(review), 1):
        about = f"The shapes that we measured, over {overlay.use.title}"
        png = _draw_png(overlay.figure)
        parts, picture = with_picture(parts, png, f"sheet{place}", about, _SHEET_HEIGHT_EMU)
        shown += picture + blocks.caption_xml(f"{about}. Tell us if any is wrong.")
    return parts, shown


def _draw_png(figure: MapFigure) -> bytes:
    try:
        from ..maps.picture import map_png
    except ImportError as error:
        raise InputError(
            "A letter's map needs the Python package Pillow. Install it, and try again."
        ) from error
    return map_png(figure)


def read_template(office: Office) -> DocxParts:
    """The office's template, or ours where it has none."""
    if (path := office.letter_template) is None:
        return default_template()
    try:
        return read_parts(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(
            f"Cannot read the letter template {path}: {error.strerror}. Check its path."
        ) from error
