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
    group: Group  # whose colour it takes
    rows: tuple[Row, ...]
    starts_open: bool = True


def outline(review: Review) -> list[Section]:
    def findings(group: Group) -> Section:
        rows = tuple(map(_finding, review.group(group)))
        return Section(group.label, group, rows, starts_open=group is not Group.CLEAR)

    def notes(prominent: bool) -> tuple[Row, ...]:
        return tuple(
            Row(f"note {note.text}", note.in_dock, "", note)
            for note in review.notes
            if note.prominent == prominent
        )

    changed = tuple(Row(f"figure {one.name}", one.label, "Changed", one) for one in review.changed_figures)
    guidance = tuple(
        Row(f"guidance {one.topic}", one.title, "" if one.status is Status.APPLIES else one.status.label, one)
        for one in sorted(review.guidance, key=lambda one: one.status not in (Status.FLAG, Status.UNKNOWN))
    )
    readings = tuple(Row(f"reading {r.name}", r.question, "", r) for r in review.readings if r.differences)
    set_aside = tuple(
        Row(f"aside {n}", decision.rule.replace("_", " ").capitalize(), decision.action.done, decision)
        for n, decision in enumerate(review.set_aside)
    )
    request = request_of(review)
    asked = (Row(REQUEST, _titled(request.number, "Information to ask for"), "", request),) if request else ()
    own = tuple(
        Row(
            one.key,
            _titled(review.numbers.get(one.key), own_comment(one, review).title),
            one.state.capitalize(),
            one,
        )
        for one in review.comments
    )
    sections = [
        findings(Group.ATTENTION),
        Section("Comments for the applicant", Group.ATTENTION, asked + own),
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


def _finding(finding: Finding) -> Row:
    state = "To decide" if finding.judgement and not finding.decided else finding.status.label
    if finding.variance and not finding.decision:
        state = f"{state}, varied"
    if finding.decision:
        state = "Stale decision" if finding.decision.stale else f"\u2713 {state}"
    return Row(finding.rule, _titled(finding.number, finding.title), state, finding)


def _titled(number: int | None, title: str) -> str:
    return f"{number}. {title}" if number else title
