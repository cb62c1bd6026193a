"""The fields of each entry that a reviewer makes: a decision, comment, variance or withdrawal."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any, TypeVar

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtWidgets import QInputDialog, QWidget

from ...core.base.formatting import COMPARISON_WORDS, format_amount, format_sentence
from ...core.base.parsing import parse_date, parse_limit
from ...core.jobs.decide import possible_actions
from ...core.model.comments import ReviewerComment
from ...core.model.findings import VARIANCE_FINDINGS, Action, Finding, VarianceTerms
from ...core.model.packet import SheetRef
from ...core.office.comments import LibraryComment
from ...core.ordinance.catalog import load_catalog
from ...core.rules.variance import has_limit
from ..map.pin_tool import Pin
from ..preferences import get_preference, set_preference
from .entry import ChoiceEditor, EntryDialog, Field, FlagEditor, LineEditor, PinEditor, TextEditor, Values

T = TypeVar("T")
SaveEntry = Callable[..., object]  # takes keywords, as the job that makes the entry does

_ACTION_MEANINGS = {
    Action.CONFIRM: "Confirm the computed result",
    Action.OVERRIDE: "Override it",
    Action.ANSWER: "Answer it",
    Action.ANNOTATE: "Add a note, and leave the result",
    Action.WITHDRAW: "Withdraw the decision in force",
}
_VARIANCE_HINTS = {
    "hardship": "Why the standard would be an unnecessary hardship",
    "unique": "The physical conditions, unique to this property, that cause it",
    "no_harm": "Why it harms neither the public nor the chapter's purpose",
    "extent": "The standard as it is relaxed, no further than needed. Letters quote this.",
}


def ask_decision(parent: QWidget, finding: Finding, action: Action, save: SaveEntry) -> None:
    """Ask for a decision on a finding. `save` gets the keywords of `decide`."""
    actions = {choice: _ACTION_MEANINGS[choice] for choice in possible_actions(finding)}
    choices = (None, *finding.kind.choices)
    statuses = {status: status.label if status else "Choose…" for status in choices}
    reason = TextEditor("It goes on the record, with your name and today's date.", fills=True)
    private = FlagEditor("&Private: only the appeal record will hold it")

    def takes_status(values: Values) -> bool:
        return values["action"] in (Action.OVERRIDE, Action.ANSWER)

    fields = [
        Field("action", "&Decision", ChoiceEditor(actions, action)),
        Field("status", "It &becomes", ChoiceEditor(statuses), required=True, shown_if=takes_status),
        Field("reason", "&Reason", reason, required=lambda values: values["action"] is not Action.CONFIRM),
        name_field(),
        Field("private", "", private, shown_if=lambda values: values["action"] is Action.ANNOTATE),
    ]
    computed = "" if finding.judgment else f"Computed: {finding.computed_status.label.lower()}. "
    heading, about = f"{finding.title}, {finding.clause}", computed + finding.message[:600]
    dialog = EntryDialog(parent, "Decide on a finding", fields, save, heading, about, width=460, height=360)
    dialog.focus_on("status" if takes_status({"action": action}) else "reason")
    dialog.open()


def ask_comment(
    parent: QWidget,
    canvas: QgsMapCanvas,
    library: Sequence[LibraryComment],
    edited: ReviewerComment | None,
    save: SaveEntry,
    place: tuple[Pin | None, SheetRef | None] = (None, None),
) -> EntryDialog:
    """Ask for a comment, leaving the map usable to pin it. `save` gets the keywords of `save_comment`."""
    catalog = load_catalog()
    titles = ["Choose, or write your own…", *(comment.title for comment in library)]
    stock = ChoiceEditor(dict(enumerate(titles)))
    title = LineEditor(hint="If empty, the clause's heading")
    text = TextEditor("What the applicant must do. It goes in the report and the letter.", fills=True)
    clause = LineEditor(hint="Optional, such as 14.11(1)(o)", parse=str.strip)
    pin = PinEditor(canvas, *((edited.pin, edited.sheet) if edited else place))

    def fill(comment: LibraryComment | ReviewerComment | None) -> None:
        if comment:
            title.setText(comment.title)
            text.setPlainText(comment.text)
            clause.setText(comment.clause)

    def about(citation: str) -> str:
        if citation in catalog:
            return f"{catalog[citation].heading}\n{catalog.depth_note(citation)}".strip()
        return "Chapter 14 has no such clause." if citation else ""

    def save_values(library: int, pin: tuple[Pin | None, SheetRef | None], **values: object) -> None:
        save(**values, pin=pin[0], sheet=pin[1], key=edited.key if edited else "")

    fill(edited)
    stock.activated.connect(lambda index: fill([None, *library][index]))
    fields = [
        Field("library", "&Library", stock),
        Field("title", "&Title", title),
        Field("text", "&Comment", text, required=True),
        Field("clause", "Cla&use", clause, valid_if=lambda text: text in catalog or not text, note=about),
        name_field(),
        Field("pin", "Place", pin),
    ]
    window_title = "Edit a comment" if edited else "Add a comment"
    dialog = EntryDialog(parent, window_title, fields, save_values, width=480, height=380)
    dialog.finished.connect(pin.tool.pointer.shut_down)
    dialog.show()
    return dialog


def ask_variance(parent: QWidget, finding: Finding, save: SaveEntry) -> None:
    """Ask for a variance's three findings and its extent. `save` gets the keywords of `grant_variance`."""
    texts = {key: TextEditor(hint) for key, hint in _VARIANCE_HINTS.items()}
    labels = VARIANCE_FINDINGS | {"extent": "Extent"}
    granted_on = LineEditor(typed_today(), parse=partial(parse_line, "The date", parse_date))
    fields = [
        *(Field(key, label, texts[key], required=True) for key, label in labels.items()),
        *([_limit_field(finding)] if has_limit(finding) else []),
        Field("granted_on", "Granted &on", granted_on),
        Field("director", "Granted &by", LineEditor(get_preference("name")), required=True),
    ]

    def save_values(director: str, granted_on: date | None, **terms: Any) -> None:
        save(terms=VarianceTerms(**terms), name=director, granted_on=granted_on)

    heading = f"{finding.title}, {finding.clause}"
    about = "14.17(1) needs all three findings, which are the director's."
    EntryDialog(parent, "Grant a variance", fields, save_values, heading=heading, about=about).open()


def ask_variance_limit(parent: QWidget, finding: Finding, save: SaveEntry) -> None:
    """Ask which limit a variance granted, if any. `save` gets the keywords of `settle_variance_limit`."""
    about = f"The variance says: {finding.variance and finding.variance.reason}\n\n{finding.variance_reach}"
    fields, heading = [_limit_field(finding), name_field()], f"{finding.title}, {finding.clause}"
    EntryDialog(parent, "Settle the limit", fields, save, heading, about).open()


def _limit_field(finding: Finding) -> Field:
    def show_back(limit: float | None) -> str:
        if limit is None:
            return "With no number, it holds for this round only."
        amount = format_amount(limit, finding.unit)
        return f"Every round is held to {COMPARISON_WORDS[finding.comparison]} {amount}."

    editor = LineEditor(hint="Optional", parse=partial(parse_line, "The limit", parse_limit))
    return Field("limit", f"New &limit, {finding.unit}", editor, note=show_back)


def ask_reason(parent: QWidget, verb: str, heading: str, about: str, save: SaveEntry) -> None:
    """Ask why something is to be done, such as "Withdraw". `save` gets `reason` and `name`."""
    fields = [Field("reason", "&Reason", TextEditor(), required=True), name_field()]
    dialog = EntryDialog(parent, verb, fields, save, heading, about, width=440)
    dialog.ok_button.setText(verb)
    dialog.open()


def ask_reviewer_name(parent: QWidget, ask_again: bool = False) -> str:
    """The reviewer's name, which is asked for only the first time. Empty if they decline to give it."""
    if ask_again or not get_preference("name"):
        question = "Your name goes on the record with each entry."
        name, is_given = QInputDialog.getText(parent, "Your name", question, text=get_preference("name"))
        if is_given:
            set_preference("name", name.strip())
    return get_preference("name")


def name_field() -> Field:
    return Field("name", "Your &name", LineEditor(get_preference("name")), required=True)


def typed_today() -> str:
    today = date.today()
    return f"{today.month}/{today.day}/{today.year}"


def parse_line(subject: str, parse: Callable[[str], T], text: str) -> T | None:
    """Parse a line, or give None for a blank one. The ValueError is a sentence about `subject`."""
    try:
        return parse(text) if text.strip() else None
    except ArithmeticError:
        raise ValueError(f"{subject} is too large.") from None
    except ValueError as error:
        raise ValueError(format_sentence(f"{subject} is {error}")) from None
