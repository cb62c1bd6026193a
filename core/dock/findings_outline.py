"""A review as the dock lists it: the most urgent first."""

from dataclasses import dataclass, replace

from ..model.comments import Comment, ReviewerComment
from ..model.findings import Decision, Finding, FindingGroup, Status
from ..model.notes import Note
from ..model.review import ChangedFigure, Guidance, ReadingUsed, Review
from ..ordinance.guidance import GUIDANCE_HEADING
from ..reviewing.comments import numbers_in_review, raised_comments, reviewer_comment
from ..reviewing.next_step import Item, list_items
from ..reviewing.relevance import WHERE_IT_LIES, office_gaps

OutlineSubject = (
    Finding | Guidance | Note | ReadingUsed | ChangedFigure | Decision | ReviewerComment | Comment
)


@dataclass(frozen=True)
class OutlineRow:
    key: str  # the same from one run to the next
    title: str
    state: str
    subject: OutlineSubject | None  # None stands for the permits


@dataclass(frozen=True)
class OutlineSection:
    title: str
    group: FindingGroup  # whose color it takes
    rows: tuple[OutlineRow, ...]
    starts_open: bool = True


def build_outline(review: Review) -> list[OutlineSection]:
    """The sections of the Findings tab, leaving out the empty ones."""
    numbers = numbers_in_review(review)
    unlisted = {finding.rule: _finding_row(finding) for finding in review.findings}
    for comment in raised_comments(review):
        title = _numbered_title(review.numbers.get(comment.key), comment.title)
        unlisted.setdefault(comment.key, OutlineRow(comment.key, title, "", comment))
    for own in review.comments:
        title = _numbered_title(review.numbers.get(own.key), reviewer_comment(own, review).title)
        unlisted[own.key] = OutlineRow(own.key, title, own.state.capitalize(), own)

    def item_row(item: Item) -> OutlineRow:
        row = unlisted.pop(item.key, OutlineRow(item.key or item.title, "", "", None))
        return replace(row, title=_numbered_title(numbers.get(item.key), item.title))

    def water_row(finding: Finding) -> OutlineRow:  # it stands above item 1, so its number does not lead
        row, number = unlisted.pop(finding.rule), f"No. {finding.number}" if finding.number else ""
        return replace(row, title=finding.title, state=row.state if finding.decision else number)

    def findings(group: FindingGroup, starts_open: bool = True) -> OutlineSection:
        rows = tuple(unlisted.pop(f.rule) for f in review.group(group) if f.rule in unlisted)
        return OutlineSection(group.label, group, rows, starts_open)

    def notes(prominent: bool) -> tuple[OutlineRow, ...]:
        shown = [note for note in review.notes if note.prominent == prominent]
        return tuple(OutlineRow(f"note {note.text}", note.dock_text, "", note) for note in shown)

    changed = tuple(OutlineRow(f"figure {f.name}", f.label, "Changed", f) for f in review.changed_figures)
    guidance = sorted(review.guidance, key=lambda item: item.status is not Status.FLAG)
    advice = tuple(_guidance_row(item) for item in guidance if item.status in (Status.FLAG, Status.APPLIES))
    moot = tuple(row for row in map(_guidance_row, guidance) if row not in advice)
    in_doubt = [reading for reading in review.readings if reading.differences]
    readings = tuple(OutlineRow(f"reading {item.name}", item.question, "", item) for item in in_doubt)
    set_aside = tuple(
        OutlineRow(f"aside {n}", entry.rule.replace("_", " ").capitalize(), entry.action.past_tense, entry)
        for n, entry in enumerate(review.set_aside)
    )
    items = tuple(map(item_row, list_items(review)))
    gaps = tuple(
        replace(unlisted.pop(waiting[0].rule), title=cause, state="")
        for cause, waiting in office_gaps(review).items()
        if waiting[0].rule in unlisted
    )
    found = (f for f in review.findings if f.status in (Status.FLAG, Status.APPLIES) and f.rule in unlisted)
    waters = tuple(water_row(finding) for finding in found if finding.kind in WHERE_IT_LIES)
    flags = findings(FindingGroup.ATTENTION).rows
    others = tuple(replace(row, state="") if row.state == Status.FLAG.label else row for row in flags)
    comments = tuple(unlisted[own.key] for own in review.comments if own.key in unlisted)
    unknowns = findings(FindingGroup.UNKNOWN).rows
    sections = [
        OutlineSection("Where the site lies", FindingGroup.APPLIES, waters),
        OutlineSection(FindingGroup.ATTENTION.label, FindingGroup.ATTENTION, items),
        OutlineSection("For your information", FindingGroup.APPLIES, others),
        OutlineSection("Could change an answer", FindingGroup.ATTENTION, notes(True) + changed),
        OutlineSection(FindingGroup.UNKNOWN.label, FindingGroup.UNKNOWN, gaps),
        OutlineSection(GUIDANCE_HEADING, FindingGroup.UNKNOWN, advice),
        OutlineSection("The text can be read two ways", FindingGroup.UNKNOWN, readings),
        findings(FindingGroup.APPLIES),
        findings(FindingGroup.JUDGMENT),
        findings(FindingGroup.CLEAR, starts_open=False),
        OutlineSection("Other findings", FindingGroup.CLEAR, unknowns + moot, False),
        OutlineSection("Closed comments", FindingGroup.CLEAR, comments, starts_open=False),
        OutlineSection("Decisions set aside", FindingGroup.CLEAR, set_aside, starts_open=False),
        OutlineSection("Assumptions and repairs", FindingGroup.CLEAR, notes(False), starts_open=False),
    ]
    return [section for section in sections if section.rows]


def _guidance_row(item: Guidance) -> OutlineRow:
    state = "" if item.status is Status.APPLIES else item.status.label
    return OutlineRow(f"guidance {item.topic}", item.title, state, item)


def _finding_row(finding: Finding) -> OutlineRow:
    is_plain = (finding.judgment and not finding.decided) or finding.is_part_of_another
    state = finding.status_text if is_plain else finding.status.label
    if finding.variance and not finding.decision:
        state = f"{state}, varied"
    if finding.decision:
        state = "Stale decision" if finding.decision.stale else f"✓ {state}"
    return OutlineRow(finding.rule, _numbered_title(finding.number, finding.title), state, finding)


def _numbered_title(number: int | None, title: str) -> str:
    return f"{number}. {title}" if number else title
