"""case.html: the dated index of an appeal's record, for a committee."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import quote

from ...base.formatting import format_date, format_sentence
from ...cases.state import case_state, journal_events
from ...model.cases import ListedCase
from ...model.comments import CommentState, ReviewerComment
from ...model.entries import ChecklistMark, Withdrawal
from ...model.events import Event
from ...model.findings import PERMIT_TITLES, Action, Decision
from ...model.review import COMPARISON_HTML, HISTORY_FOLDER, INPUTS_ZIP, REPORT_HTML, Review
from ...model.steps import Step
from ...ordinance.catalog import load_catalog
from ...store.journal import JOURNAL_FOLDER, Journal
from ..letter.letter import LetterKind
from ..letter.permit_documents import PermitDocumentKind
from .rendering import render_page

CASE_HTML = "case.html"
_DOCUMENT_LABELS = {kind.value: kind.label for kind in (*LetterKind, *PermitDocumentKind)}
_INTERNAL_FOLDERS = (JOURNAL_FOLDER, HISTORY_FOLDER, "earlier", "approved", "attachments")
_INTERNAL_SUFFIXES = (".json", ".gpkg", ".tif")


@dataclass(frozen=True)
class RecordRound:
    """One round of a case, as it is packed into the record."""

    prefix: str  # of its files in the record
    name: str
    review: Review | None  # None where it cannot be read
    journal: Journal
    files: Mapping[str, date]  # by name within its folder, with the day each was last changed


@dataclass(frozen=True)
class IndexEntry:
    """One dated line of the index."""

    when: date
    title: str
    details: tuple[str, ...] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    by: str = ""
    withdrawn: str = ""
    is_main: bool = True
    rank: int = 1  # within a day


def case_html(case: ListedCase, rounds: Sequence[RecordRound], applied_on: date | None, made_on: date) -> str:
    """The index's page: every review, document and entry of the case, by date."""
    items = [IndexEntry(applied_on, "Application filed", rank=0)] if applied_on else []
    for number, packed in enumerate(rounds, 1):
        items += [*_review_items(number, packed, made_on), *_document_items(packed)]
    journal = Journal()
    for packed in rounds:  # later rounds carry copies of the entries
        journal = journal.merge(packed.journal)
    items += _journal_items(journal, rounds)
    items.sort(key=lambda item: (item.when, item.rank))
    standing = {"made_on": made_on, "is_appealed": bool(case_state(journal).open_appeals)}
    return render_page("case_index.html", case=case, items=items, rounds=len(rounds), **standing)


def _links(packed: RecordRound, names: Mapping[str, str]) -> dict[str, str]:
    """Links by their words, for those of the named files that the round has."""
    return {words: quote(packed.prefix + name) for words, name in names.items() if name in packed.files}


def _review_items(number: int, packed: RecordRound, made_on: date) -> Iterator[IndexEntry]:
    names = {"The review": REPORT_HTML, "The files as sent": INPUTS_ZIP, "What changed": COMPARISON_HTML}
    links = _links(packed, names)
    if (review := packed.review) is None:
        when = max(packed.files.values(), default=made_on)
        damage = f"The office's copy of \u201c{packed.name}\u201d is damaged."
        details = f"{damage} Its files are included as they were found."
        yield IndexEntry(when, f"Round {number} cannot be read", (details,), links)
        return
    for name in sorted(packed.files):
        if name.startswith(f"{HISTORY_FOLDER}/") and name.endswith(f"/{REPORT_HTML}"):
            when = _date_in_name(name.split("/")[1]) or packed.files[name]
            title = f"An earlier review of round {number}, since replaced"
            yield IndexEntry(when, title, links=_links(packed, {"That review": name}), is_main=False, rank=0)
    results = [f"{title}: {review.permits[key].label.lower()}." for key, title in PERMIT_TITLES.items()]
    results.append(f"Fee: {review.fee.text}.")
    details = f"The submission is named \u201c{review.name}\u201d. {' '.join(results)}"
    when = date.fromisoformat(review.reviewed_at[:10])
    yield IndexEntry(when, f"Round {number} reviewed", (details,), links, rank=0)


def _document_items(packed: RecordRound) -> Iterator[IndexEntry]:
    """Letters, exhibits, and whatever staff have put in the folder."""
    for name, changed in packed.files.items():
        path = PurePosixPath(name)
        is_ours = name in (REPORT_HTML, INPUTS_ZIP, COMPARISON_HTML) or path.suffix in _INTERNAL_SUFFIXES
        if is_ours or path.parts[0] in _INTERNAL_FOLDERS:
            continue
        title = f"{'Exhibit' if path.parts[0] == 'exhibits' else 'Other document'}: {path.name}"
        if path.parts[0] == "letters" and (label := _DOCUMENT_LABELS.get(path.stem[11:].partition("-")[0])):
            title = f"{label} written"
        links = _links(packed, {"Open it": name})
        yield IndexEntry(_date_in_name(path.name) or changed, title, links=links, rank=2)


def _date_in_name(name: str) -> date | None:
    try:
        return date.fromisoformat(name[:10])
    except ValueError:
        return None


def _journal_items(journal: Journal, rounds: Sequence[RecordRound]) -> Iterator[IndexEntry]:
    reviews = [packed.review for packed in rounds if packed.review]
    titles = {f.rule: f"{f.title} ({f.clause})" for review in reviews for f in review.findings}
    events, withdrawn_names = journal_events(journal)
    withdrawal_notes = {
        undo.entry: f"Withdrawn by {undo.name} on {format_date(undo.made_on)}. {undo.reason}"
        for undo in journal.entries_of(Withdrawal)
    }
    for name, entry in journal.entries.items():
        withdrawn = withdrawal_notes.get(name, "Later changed." if name in withdrawn_names else "")
        if isinstance(entry, Decision) and entry.action is not Action.VARY:
            title = titles.get(entry.rule, "A finding that the review no longer makes")
            details = [_describe_decision(entry)]
        elif event := events.get(name):
            findings = entry.terms.findings if isinstance(entry, Decision) and entry.terms else ()
            yield _event_item(event, findings, rounds, withdrawn)
            continue
        elif isinstance(entry, ReviewerComment):
            verb = "written" if entry.state is CommentState.OPEN else entry.state
            title, details = f"Comment to the applicant {verb}", [entry.text, entry.reason]
        elif isinstance(entry, ChecklistMark):
            clause = load_catalog()[entry.key]
            title = f"Checklist: {clause.heading} ({clause.citation}), {entry.mark.label.lower()}"
            details = [entry.reason]
        else:
            continue
        texts = tuple(filter(None, details))
        yield IndexEntry(entry.made_on, title, texts, by=entry.name, withdrawn=withdrawn, is_main=False)


def _describe_decision(decision: Decision) -> str:
    if decision.private:
        return "A private note. Its text is among the record's files."
    verdict = f" as {decision.status.label.lower()}" if decision.status else ""
    done = "Earlier decision withdrawn" if decision.action is Action.WITHDRAW else decision.action.past_tense
    return format_sentence(f"{done}{verdict}: {decision.reason}")


def _event_item(
    event: Event, findings: Sequence[str], rounds: Sequence[RecordRound], withdrawn: str
) -> IndexEntry:
    names = {f"Photo or file {n}": name for n, name in enumerate(event.files, 1)}
    names |= {"The review as approved": f"{event.approved.kept_in}/{REPORT_HTML}"} if event.approved else {}
    links = {words: link for packed in reversed(rounds) for words, link in _links(packed, names).items()}
    lost = ("A file that was kept with this entry is missing.",) if len(links) < len(names) else ()
    spec, by, details = event.step.spec, event.name, (*event.details, *findings, *lost)
    if event.made_on and event.made_on != event.when:
        by += f", entered {format_date(event.made_on)}"
    title = f"{spec.label} ({spec.clause})" if spec.clause else spec.label
    rank = 3 if event.step in (Step.APPEALED, Step.APPEAL_DECIDED) else 1
    return IndexEntry(event.when, title, details, links, by, withdrawn, rank=rank)
