"""A review as the dock lists it: the most urgent first."""

from dataclasses import dataclass

from ..model.comments import REQUEST_KEY, Comment, ReviewerComment
from ..model.findings import Decision, Finding, FindingGroup, Status
from ..model.notes import Note
from ..model.review import ChangedFigure, Guidance, ReadingUsed, Review
from ..ordinance.guidance import GUIDANCE_HEADING
from ..reviewing.comments import information_request, reviewer_comment

OutlineSubject = (
    Finding | Guidance | Note | ReadingUsed | ChangedFigure | Decision | ReviewerComment | Comment
)


@dataclass(frozen=True)
class OutlineRow:
    key: str  # the same from one run to the next
    title: str
    state: str
    subject: OutlineSubject


@dataclass(frozen=True)
class OutlineSection:
    title: str
    group: FindingGroup  # whose color it takes
    rows: tuple[OutlineRow, ...]
    starts_open: bool = True


def build_outline(review: Review) -> list[OutlineSection]:
    """The sections of the Findings tab, leaving out the empty ones."""

    def findings(group: FindingGroup) -> OutlineSection:
        rows = tuple(map(_finding_row, review.group(group)))
        return OutlineSection(group.label, group, rows, starts_open=group is not FindingGroup.CLEAR)

    def notes(prominent: bool) -> tuple[OutlineRow, ...]:
        shown = [note for note in review.notes if note.prominent == prominent]
        return tuple(OutlineRow(f"note {note.text}", note.dock_text, "", note) for note in shown)

    figures = review.changed_figures
    changed = tuple(OutlineRow(f"figure {item.name}", item.label, "Changed", item) for item in figures)
    advice = sorted(review.guidance, key=lambda item: item.status not in (Status.FLAG, Status.UNKNOWN))
    in_doubt = [reading for reading in review.readings if reading.differences]
    readings = tuple(OutlineRow(f"reading {item.name}", item.question, "", item) for item in in_doubt)
    set_aside = tuple(
        OutlineRow(f"aside {n}", entry.rule.replace("_", " ").capitalize(), entry.action.past_tense, entry)
        for n, entry in enumerate(review.set_aside)
    )
    comments = []
    if request := information_request(review):
        title = _numbered_title(request.number, "Information to ask for")
        comments.append(OutlineRow(REQUEST_KEY, title, "", request))
    for item in review.comments:
        title = _numbered_title(review.numbers.get(item.key), reviewer_comment(item, review).title)
        comments.append(OutlineRow(item.key, title, item.state.capitalize(), item))
    sections = [
        findings(FindingGroup.ATTENTION),
        OutlineSection("Comments for the applicant", FindingGroup.ATTENTION, tuple(comments)),
        OutlineSection("Could change an answer", FindingGroup.ATTENTION, notes(True) + changed),
        findings(FindingGroup.UNKNOWN),
        OutlineSection(GUIDANCE_HEADING, FindingGroup.UNKNOWN, tuple(map(_guidance_row, advice))),
        OutlineSection("The text can be read two ways", FindingGroup.UNKNOWN, readings),
        findings(FindingGroup.APPLIES),
        findings(FindingGroup.JUDGMENT),
        findings(FindingGroup.CLEAR),
        OutlineSection("Decisions set aside", FindingGroup.CLEAR, set_aside, starts_open=False),
        OutlineSection("Assumptions and repairs", FindingGroup.CLEAR, notes(False), starts_open=False),
    ]
    return [section for section in sections if section.rows]


def _guidance_row(item: Guidance) -> OutlineRow:
    state = "" if item.status is Status.APPLIES else item.status.label
    return OutlineRow(f"guidance {item.topic}", item.title, state, item)


def _finding_row(finding: Finding) -> OutlineRow:
    state = finding.status_text if finding.judgment and not finding.decided else finding.status.label
    if finding.variance and not finding.decision:
        state = f"{state}, varied"
    if finding.decision:
        state = "Stale decision" if finding.decision.stale else f"✓ {state}"
    return OutlineRow(finding.rule, _numbered_title(finding.number, finding.title), state, finding)


def _numbered_title(number: int | None, title: str) -> str:
    return f"{number}. {title}" if number else title
