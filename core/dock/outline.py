"""A review as the dock lists it: the most urgent first."""

from dataclasses import dataclass

from ..model.comments import REQUEST, Comment, OwnComment
from ..model.findings import Decision, Finding, Group, Status
from ..model.notes import Note
from ..model.review import ChangedFigure, Guidance, ReadingUsed, Review
from ..ordinance.guidance import HEADING
from ..reviewing.comments import own_comment, request_of

Subject = Finding | Guidance | Note | ReadingUsed | ChangedFigure | Decision | OwnComment | Comment


@dataclass(frozen=True)
class Row:
    key: str  # the same from one run to the next
    title: str
    state: str
    subject: Subject


@dataclass(frozen=True)
class Section:
    title: str
    group: Group  # whose color it takes
    rows: tuple[Row, ...]
    starts_open: bool = True


def outline(review: Review) -> list[Section]:
    """The sections of the Findings tab, leaving out the empty ones."""

    def findings(group: Group) -> Section:
        rows = tuple(map(_finding_row, review.group(group)))
        return Section(group.label, group, rows, starts_open=group is not Group.CLEAR)

    def notes(prominent: bool) -> tuple[Row, ...]:
        return tuple(
            Row(f"note {note.text}", note.in_dock, "", note)
            for note in review.notes
            if note.prominent == prominent
        )

    changed = tuple(
        Row(f"figure {item.name}", item.label, "Changed", item) for item in review.changed_figures
    )
    guidance = tuple(
        Row(
            f"guidance {item.topic}",
            item.title,
            "" if item.status is Status.APPLIES else item.status.label,
            item,
        )
        for item in sorted(review.guidance, key=lambda item: item.status not in (Status.FLAG, Status.UNKNOWN))
    )
    readings = tuple(
        Row(f"reading {reading.name}", reading.question, "", reading)
        for reading in review.readings
        if reading.differences
    )
    set_aside = tuple(
        Row(f"aside {n}", decision.rule.replace("_", " ").capitalize(), decision.action.done, decision)
        for n, decision in enumerate(review.set_aside)
    )
    request = request_of(review)
    request_rows = (
        (Row(REQUEST, _numbered_title(request.number, "Information to ask for"), "", request),)
        if request
        else ()
    )
    comment_rows = tuple(
        Row(
            item.key,
            _numbered_title(review.numbers.get(item.key), own_comment(item, review).title),
            item.state.capitalize(),
            item,
        )
        for item in review.comments
    )
    sections = [
        findings(Group.ATTENTION),
        Section("Comments for the applicant", Group.ATTENTION, request_rows + comment_rows),
        Section("Could change an answer", Group.ATTENTION, notes(True) + changed),
        findings(Group.UNKNOWN),
        Section(HEADING, Group.UNKNOWN, guidance),
        Section("The text can be read two ways", Group.UNKNOWN, readings),
        findings(Group.APPLIES),
        findings(Group.JUDGEMENT),
        findings(Group.CLEAR),
        Section("Decisions set aside", Group.CLEAR, set_aside, starts_open=False),
        Section("Assumptions and repairs", Group.CLEAR, notes(False), starts_open=False),
    ]
    return [section for section in sections if section.rows]


def _finding_row(finding: Finding) -> Row:
    state = "To decide" if finding.judgement and not finding.decided else finding.status.label
    if finding.variance and not finding.decision:
        state = f"{state}, varied"
    if finding.decision:
        state = "Stale decision" if finding.decision.stale else f"\u2713 {state}"
    return Row(finding.rule, _numbered_title(finding.number, finding.title), state, finding)


def _numbered_title(number: int | None, title: str) -> str:
    return f"{number}. {title}" if number else title
