"""Telling a submission's documents apart by what they hold, and not by their names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

from ...base.errors import InputError
from ...base.progress import Progress
from ...model.forms import FormMap
from ...model.packet import Document, DocumentKind, SheetTitle
from ...model.sheets import POINTS_PER_INCH
from ..takeoff.pdf.document import open_document, pdf_rectangle, pdf_value, refusing_damage
from .forms import CHECKED, find_form, missing_fields
from .skimming import Line, Skimmer

_LONGEST_PAPER_IN, _LONGEST_FOLDOUT_IN = 14.5, 17.5
_LEAST_DRAWING_BYTES = 20_000
_MAX_TITLE_LETTERS, _MAX_FIELD_DEPTH = 80, 20
_NAMELESS = "\0"  # before what a field shows, where binding has cost it its name and its value
_SCALE = re.compile(r"""(?i)\d\s*("|\u201d|''|in\b\.?|inch)\s*=\s*\d+\s*('|\u2019|ft|feet)|graphic scale""")
# A page is of the first kind that it shows three signs of, in its lower-case letters alone.
_SIGNS = {
    DocumentKind.SOIL_LOSS: "soilloss|soillossequation|erodibility|kfactor|lsfactor|cfactor"
    "|rfactor|slopelength",
    DocumentKind.APPLICATION: "permitapplication|simplifiedapplication|applicantname|applicantsignature"
    "|landownername|officeuseonly|applicationchecklist|locationofinformation|totaldisturbedarea",
    DocumentKind.LETTER: "dear|sincerely|regards|enclos|please|thankyou",
    DocumentKind.CALCULATIONS: "worksheet|calculation|manning|velocity|cfs|hydrograph|curvenumber|peakflow",
}
_RUNNING_TEXTS = (DocumentKind.LETTER, DocumentKind.CALCULATIONS)
_NUMBER = r"[A-Z]{1,3}[- .]?\d{1,3}(?:\.\d{1,2})?[A-Z]?"
_SHEET_NUMBER = re.compile(
    rf"(?i:sheet(?: no\.?| number)?:? ?)({_NUMBER}|\d+)(?i: of \d+)?"
    rf"|({_NUMBER})|(\d+) (?i:of) \d+"
)
_SHEET_TITLE = re.compile(
    r"(?i)(?!see |refer |key |note).*"
    r"\b(plans?|details|survey|cover|title sheet|profiles?|sections|conditions)\b"
)
_LOCKED = "is locked against editing, so it is shown as pictures. Open it to see what it is."
_PROBLEMS = {
    DocumentKind.APPLICATION: "has no fields to read, as it was printed or flattened. Type its facts from "
    "it.",
    DocumentKind.FORM: "is a form whose fields are not mapped to facts. Map them once, or type from it.",
    DocumentKind.SCAN: "is a scan, with no text to read. Open it to see what it is.",
}


@dataclass(frozen=True)
class _Page:
    sheet: SheetTitle
    kind: DocumentKind
    fields: Mapping[str, str]
    heading: str = ""
    problem: str = ""


def sort_pdfs(
    pdfs: Mapping[str, Path], forms: Sequence[FormMap], most_bytes: float, progress: Progress
) -> list[Document]:
    """The documents in those PDFs. Past `most_bytes` of drawing, large sheets are listed without titles."""
    documents = []
    for done, (name, path) in enumerate(pdfs.items()):
        skimmer, pages = Skimmer(), []
        try:
            with open_document(name, path) as pdf, refusing_damage(name):
                if pdf.is_pictured:
                    locked = Document(name, name, DocumentKind.SCAN, "Locked PDF", pdf.page_count)
                    documents.append(replace(locked, problem=f"{name} {_LOCKED}"))
                    continue
                for number, page in enumerate(pdf.reader.pages, 1):
                    progress.step((done + number / pdf.page_count) / len(pdfs), f"Reading {name}")
                    pages.append(_read_page(name, number, page, skimmer, skimmer.bytes_read < most_bytes))
                    pdf.reader.resolved_objects.clear()  # or every page's drawing would stay in memory
            runs = list(_split(pages, forms))
            documents += [_document(name, run, len(runs) > 1, forms) for run in runs]
        except InputError as refusal:
            documents.append(Document.unreadable(name, str(refusal)))
        most_bytes -= skimmer.bytes_read
    return documents


def _read_page(name: str, number: int, page: Any, skimmer: Skimmer, has_time: bool) -> _Page:
    left, bottom, right, top = pdf_rectangle(page.mediabox)
    side_in = max(right - left, top - bottom) * float(pdf_value(page, "/UserUnit", 1)) / POINTS_PER_INCH
    if side_in > _LONGEST_PAPER_IN and not has_time:
        problem = f"{name} is so large that not every sheet's title was read. The rest are listed by page."
        return _Page(SheetTitle(number), DocumentKind.PLAN, {}, problem=problem)
    lines, fields, problem = [], {}, ""
    try:
        with refusing_damage(f"{name}, page {number},"):
            fields = dict(_fields(page)) if side_in <= _LONGEST_PAPER_IN else {}
            lines = skimmer.lines(page)
    except InputError as refusal:
        problem = str(refusal)
    kind = _kind(lines, side_in, skimmer.drawn_bytes > _LEAST_DRAWING_BYTES)
    if kind is DocumentKind.SCAN and (problem or not pdf_value(pdf_value(page, "/Resources"), "/XObject")):
        kind = DocumentKind.UNREADABLE if problem else DocumentKind.OTHER
    if fields and kind in (DocumentKind.APPLICATION, DocumentKind.SCAN, DocumentKind.OTHER):
        kind = DocumentKind.FORM
    sheet = _sheet_title(number, lines) if kind is DocumentKind.PLAN else SheetTitle(number)
    headings = [line for line in lines if 8 <= len(line.text) <= _MAX_TITLE_LETTERS]
    heading = max(headings, key=lambda line: line.size).text if headings else ""
    return _Page(sheet, kind, fields, heading, problem)


def _fields(page: Any) -> Iterator[tuple[str, str]]:
    """The page's fields and their answers. They are read from the page, as binding can drop a PDF's list."""
    for widget in (each.get_object() for each in pdf_value(page, "/Annots", ())):
        family = [widget] if pdf_value(widget, "/Subtype") == "/Widget" else []
        while 0 < len(family) < _MAX_FIELD_DEPTH and (parent := pdf_value(family[-1], "/Parent")):
            family.append(parent)
        name = ".".join(str(part) for each in reversed(family) if (part := pdf_value(each, "/T")))
        kind, value = (
            next((found for each in family if (found := pdf_value(each, key))), "") for key in ("/FT", "/V")
        )
        if kind == "/Btn":
            state = str(value or pdf_value(widget, "/AS", "")).lstrip("/")
            value = "" if state in ("", "Off") else state if state.lower() == "no" else CHECKED
        if family and not name:
            look = pdf_value(pdf_value(widget, "/AP"), "/N")
            shown = {"/Contents": look, "/Resources": pdf_value(look, "/Resources")}
            lines = Skimmer().lines(shown) if hasattr(look, "get_data") else []
            yield _NAMELESS + " ".join(line.text for line in lines), ""
        elif family and kind != "/Sig":
            parts = value if isinstance(value, list) else [value]
            texts = (
                part.decode("cp1252", "replace") if isinstance(part, bytes) else str(part) for part in parts
            )
            rows = (" ".join(line.split()) for text in texts for line in text.splitlines())
            yield name, "\n".join(filter(None, rows))


def _kind(lines: Sequence[Line], side_in: float, is_drawn: bool) -> DocumentKind:
    text = " ".join(line.text for line in lines)
    letters = re.sub("[^a-z]", "", text.lower())
    if side_in > _LONGEST_FOLDOUT_IN or (side_in > _LONGEST_PAPER_IN and _SCALE.search(text)):
        return DocumentKind.PLAN
    for kind, signs in _SIGNS.items():
        if sum(sign in letters for sign in signs.split("|")) >= 3:
            return kind
    if "universalsoillossequation" in letters[:200]:
        return DocumentKind.SOIL_LOSS
    if side_in > _LONGEST_PAPER_IN or _SCALE.search(text) or (is_drawn and len(letters) < 200):
        return DocumentKind.PLAN
    return DocumentKind.OTHER if letters else DocumentKind.SCAN


def _sheet_title(page: int, lines: Sequence[Line]) -> SheetTitle:
    """The largest lettering that reads as a sheet's number, and as its title."""
    usual = median(line.size for line in lines) if len(lines) > 10 else 0
    numbers, titles = [(0.0, "")], [(0.0, "")]
    for _, block in groupby(lines, lambda line: line.block):
        words = []
        for line in block:
            found = _SHEET_NUMBER.match(line.text)
            rest = line.text[found.end() :] if found else line.text
            if found and (not rest or (rest[0] in " :" and _SHEET_TITLE.match(rest.strip()))):
                if found[1] or line.size > 1.2 * usual:  # a boring or a keynote has a label like it
                    numbers.append((line.size, found[found.lastindex or 0]))
                words.append(rest.strip(" :-\u2013"))
            elif not _SCALE.search(line.text):
                words.append(line.text)
        title = " ".join(filter(None, words))
        if len(title) <= _MAX_TITLE_LETTERS and _SHEET_TITLE.match(title) and line.size >= usual:
            titles.append((line.size, title))
    return SheetTitle(page, *(max(found, key=lambda each: each[0])[1] for found in (numbers, titles)))


def _split(pages: Sequence[_Page], forms: Sequence[FormMap]) -> Iterator[list[_Page]]:
    """The runs of pages that are one document each. A page that shows no kind goes on with a text."""
    run = [pages[0]]
    for page in pages[1:]:
        first, is_form = run[0], find_form(page.fields, forms)
        goes_on = page.kind is DocumentKind.OTHER and (first.kind in _RUNNING_TEXTS or not page.heading)
        is_same = page.kind is first.kind or goes_on
        is_second_form = is_form and find_form(_all_fields(run), forms)
        if (is_same or (page.fields and first.fields)) and not is_second_form:
            run.append(page)
        else:
            yield run
            run = [page]
    yield run


def _all_fields(run: Sequence[_Page]) -> dict[str, str]:
    fields = [item for page in run for item in page.fields.items()]
    return dict(fields) | {name: answer for name, answer in reversed(fields) if answer}


def _document(file: str, run: Sequence[_Page], is_part: bool, forms: Sequence[FormMap]) -> Document:
    first, last, kind, fields = run[0].sheet.page, run[-1].sheet.page, run[0].kind, _all_fields(run)
    pages = f"page {first}" if first == last else f"pages {first} to {last}"
    name = f"{file}, {pages}" if is_part else file
    problem = next((page.problem for page in run if page.problem), "")
    shown = [key.removeprefix(_NAMELESS) for key in fields if key.startswith(_NAMELESS)]
    fields = {key: answer for key, answer in fields.items() if not key.startswith(_NAMELESS)}
    if shown:
        if len(shown) == len(lost := missing_fields(fields, forms)) == 1:  # so that one can only be this
            fields[lost[0]] = shown[0]
        problem = f"{name} has fields that lost their names when it was bound. Check the facts against it."
    document = Document(name, file, kind, run[0].heading or kind.label, len(run), first, (), problem, fields)
    if form := find_form(fields, forms):
        problem = problem if any(fields.values()) else f"{name} is not filled in. Ask for the completed form."
        return replace(document, kind=DocumentKind.APPLICATION, title=form.title, problem=problem)
    if kind is DocumentKind.PLAN:
        title = run[0].sheet.title if first == last else ""
        return replace(document, title=title or kind.label, sheets=tuple(page.sheet for page in run))
    title = kind.label if kind is DocumentKind.LETTER else document.title
    problem = f"{name} {_PROBLEMS[kind]}" if kind in _PROBLEMS else problem
    return replace(document, title=title, problem=problem)
