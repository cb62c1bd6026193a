"""The documents of an application, and what its form says."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

from ..base.formatting import format_count, format_list
from .facts import FACT_SPECS
from .notes import Note


class DocumentKind(StrEnum):
    APPLICATION = "application"
    PLAN = "plan"
    SOIL_LOSS = "soil_loss"
    CALCULATIONS = "calculations"
    LETTER = "letter"
    FORM = "form"  # fillable, with fields that no table knows
    SCAN = "scan"
    OTHER = "other"
    UNREADABLE = "unreadable"

    @property
    def may_be_plan(self) -> bool:
        return self in (DocumentKind.PLAN, DocumentKind.SCAN, DocumentKind.OTHER)

    @property
    def label(self) -> str:
        longer = {"plan": "Plan sheets", "soil_loss": "Soil loss worksheet", "other": "Other document"}
        return longer.get(self, self.capitalize())


@dataclass(frozen=True)
class SheetTitle:
    """A plan sheet's own number and title. Either is empty where it is not text."""

    page: int  # in its file, from 1
    number: str = ""
    title: str = ""

    @property
    def label(self) -> str:
        return f"{self.number or f'Page {self.page}'} {self.title}".strip()


@dataclass(frozen=True)
class SheetRef:
    """A page of one of the applicant's PDFs."""

    file: str
    page: int
    label: str  # its own number and title, or else its file and page


@dataclass(frozen=True)
class Document:
    """A file of a submission, or a run of pages in a PDF that has several documents bound in."""

    name: str  # its file's, with its pages where it is only a part
    file: str
    kind: DocumentKind
    title: str
    pages: int = 0  # how many, or 0 where that cannot be told
    first_page: int = 1
    sheets: tuple[SheetTitle, ...] = ()
    problem: str = ""  # why some or all of it was not read, and the remedy
    fields: Mapping[str, str] = field(default_factory=dict, compare=False)  # of a fillable form

    @classmethod
    def unreadable(cls, name: str, problem: str) -> "Document":
        return cls(name, name, DocumentKind.UNREADABLE, DocumentKind.UNREADABLE.label, problem=problem)

    @property
    def description(self) -> str:
        return f"{self.title}, {format_count(self.pages, 'page')}" if self.pages else self.title

    @property
    def page_refs(self) -> list[SheetRef]:
        labels = {sheet.page: sheet.label for sheet in self.sheets if sheet.number}
        pages = range(self.first_page, self.first_page + self.pages)
        return [SheetRef(self.file, page, labels.get(page, f"{self.file}, page {page}")) for page in pages]


@dataclass(frozen=True)
class Statement:
    """What one document says of one fact."""

    fact: str
    text: str  # as it was typed
    document: str
    form_field: str = ""
    problem: str = ""  # why it was not understood, in words that follow "which is"

    @property
    def source(self) -> str:
        return f"{self.document}, field {self.form_field}" if self.form_field else self.document


@dataclass(frozen=True)
class Packet:
    documents: tuple[Document, ...] = ()
    statements: tuple[Statement, ...] = ()
    disputed: tuple[str, ...] = ()  # the facts on which documents disagree, and which are left unstated
    checklist: Mapping[str, str] = field(default_factory=dict)  # what the applicant says of each item

    @property
    def plan_sheets(self) -> list[SheetRef]:
        plans = (document for document in self.documents if document.kind is DocumentKind.PLAN)
        return [sheet for plan in plans for sheet in plan.page_refs]

    @property
    def forms(self) -> list[Document]:
        return [each for each in self.documents if each.kind in (DocumentKind.APPLICATION, DocumentKind.FORM)]

    @property
    def sheet_to_measure(self) -> SheetRef | None:
        """The first plan sheet whose title says that it shows the work, or else the first of all."""
        titles = {(each.file, sheet.page): sheet.title for each in self.documents for sheet in each.sheets}

        def is_beside_the_point(sheet: SheetRef) -> bool:
            return not re.search(
                r"(?i)(erosion|grading|site).* plan", titles.get((sheet.file, sheet.page), "")
            )

        return min(self.plan_sheets, key=is_beside_the_point, default=None)

    def find_sheet(self, sheet: SheetRef) -> SheetRef | None:
        """That sheet of this round or an earlier one, wherever this packet has it."""
        same = [ref for document in self.documents for ref in document.page_refs if ref.label == sheet.label]
        return sheet if sheet in same else next(iter(same), None)

    def named_sheet(self, words: str) -> SheetRef | None:
        """The first sheet that words such as "Sheets C-3, C-4", "page 2" or "plan.pdf:2" name."""
        file, _, page = words.rpartition(":")
        typed = [re.sub(r"\W", "", word).casefold() for word in re.split(r"[\s,;&/]+", words)]
        by_name: dict[str, SheetRef] = {}
        for document in self.documents:
            refs = {ref.page: ref for ref in document.page_refs}
            if document.file.casefold() == file.casefold() and page.isdecimal() and int(page) in refs:
                return refs[int(page)]
            by_name |= {
                re.sub(r"\W", "", each.number).casefold(): refs[each.page] for each in document.sheets
            }
        by_name = {str(count): sheet for count, sheet in enumerate(self.plan_sheets, 1)} | by_name
        names = (name for pair in pairwise([*typed, ""]) for name in ("".join(pair), pair[0]))  # "C 3" is C-3
        return next((by_name[name] for name in names if name and name in by_name), None)

    def source(self, fact: str) -> str:
        """Where the applicant's value of a fact came from. Empty where there is none."""
        stating = (each.source for each in self.statements if each.fact == fact and not each.problem)
        return "" if fact in self.disputed else "; ".join(stating)

    def document_stating(self, fact: str) -> str:
        """The form whose field gives the applicant's value of a fact, if one does."""
        forms = (each.document for each in self.statements if each.fact == fact and each.form_field)
        return next(forms, "") if self.source(fact) else ""

    def questions(self, settled: Collection[str] = ()) -> dict[str, str]:
        """By fact, what the reviewer must settle: a disagreement, or an answer that was not understood."""
        questions, moot = {}, {*settled, "form_fee"}  # a review works out its own fee
        for fact in dict.fromkeys(each.fact for each in self.statements if each.fact not in moot):
            stated = [each for each in self.statements if each.fact == fact]
            said = format_list(
                f'{each.document} says "{each.text}"' + (f", which is {each.problem}" if each.problem else "")
                for each in stated
            )
            if fact in self.disputed:
                questions[fact] = f"{FACT_SPECS[fact].label}: {said}. Which is right? Neither was used."
            elif stated[0].problem:
                questions[fact] = f"{FACT_SPECS[fact].label}: {said}. It was not used. What is meant?"
        return questions

    def notes(self, settled: Collection[str] = ()) -> Iterator[Note]:
        """Its questions, and a note of each form or damaged file that may hold facts which were not read."""
        yield from (Note(question, prominent=True) for question in self.questions(settled).values())
        for document in self.documents:
            if document.problem and document.kind in (DocumentKind.APPLICATION, DocumentKind.UNREADABLE):
                yield Note(document.problem)
