"""A review as the dock lists it: the most urgent first."""

from dataclasses import dataclass

from ..model.findings import Decision, Finding, Group, Status
from ..model.notes import Note
from ..model.review import ChangedFigure, Guidance, ReadingUsed, Review

Subject = Finding | Guidance | Note | ReadingUsed | ChangedFigure | Decision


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
        Row(f"guidance {one.topic}", one.title, one.status.label, one)
        for one in sorted(review.guidance, key=lambda one: one.status is Status.DOES_NOT_APPLY)
    )
    readings = tuple(Row(f"reading {r.name}", r.question, "", r) for r in review.readings if r.differences)
    set_aside = tuple(
        Row(f"aside {n}", decision.rule.replace("_", " ").capitalize(), decision.action.done, decision)
        for n, decision in enumerate(review.set_aside)
    )
    sections = [
        findings(Group.ATTENTION),
        Section("Could change an answer", Group.ATTENTION, notes(True) + changed),
        findings(Group.UNKNOWN),
        Section("County guidance, not Chapter 14", Group.UNKNOWN, guidance),
        Section("The text can be read two ways", Group.UNKNOWN, readings),
        findings(Group.APPLIES),
        findings(Group.JUDGEMENT),
        findings(Group.CLEAR),
        Section("Decisions set aside", Group.CLEAR, set_aside, starts_open=False),
        Section("Assumptions and repairs", Group.CLEAR, notes(False), starts_open=False),
    ]
    return [section for section in sections if section.rows]


def _finding(finding: Finding) -> Row:
    title = f"{_ringed(finding.number)} {finding.title}" if finding.number else finding.title
    state = "To decide" if finding.judgement and not finding.decided else finding.status.label
    if finding.decision:
        state = "Stale decision" if finding.decision.stale else f"\u2713 {state}"
    return Row(finding.rule, title, state, finding)


def _ringed(number: int) -> str:
    """As the map marks it, and unlike the number of a comment in a letter."""
    return chr(ord("\u2460") + number - 1) if number <= 20 else f"({number})"
