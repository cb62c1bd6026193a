"""How a resubmittal differs from the round before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import shapely

from ..base.wording import amount, listed
from ..gis.shapes import outside, parts, sqft
from ..model.comments import ITEM, OWN, REQUEST, Comment, CommentState
from ..model.findings import PERMIT_TITLES, Group, Permit, RuleTopic, Status
from ..model.measure_names import MEASURES
from ..model.review import MapFeature, Mark, Moved, Review
from ..store.journal import Journal
from ..store.migrations import NEED_COMMENT
from .comments import in_order, numbers_given, open_comments, renumbered, wanted_inputs
from .lookup import findings_by_rule, rule_named
from .projects import why_another_project
from .telling import told

_LAYER_LABELS = {
    "site": "Site",
    "disturbed": "Disturbed area",
    "impervious_proposed": "Proposed impervious",
    "impervious_existing": "Existing impervious",
}
_HAIRLINE_FT = 0.05  # a change thinner than this is the noise of exporting again
_LEFT_OUT = "It could not be checked again, since this round leaves out what it was about."
_UNSETTLED = (Status.FLAG, Status.NOT_MET, Status.UNKNOWN)


@dataclass(frozen=True)
class Comparison:
    """Two rounds side by side: their comments, results and shapes."""

    earlier: Review
    later: Review
    resolved: tuple[Comment, ...]
    still_open: tuple[Comment, ...]
    new: tuple[Comment, ...]
    moved: tuple[Moved, ...]
    changes: tuple[MapFeature, ...]
    remark: str = ""

    @property
    def headline(self) -> tuple[Moved, ...]:
        """The rows for the permits and the fee."""
        return self.moved[: len(PERMIT_TITLES) + 1]


def comparison_of(earlier: Review, later: Review, journal: Journal) -> Comparison:
    """Compare a resubmittal with the round before it."""
    letter_numbers = {entry.key: entry.number for entry in numbers_given(journal)}
    before = {
        comment.key: replace(comment, number=letter_numbers.get(comment.key))
        for comment in open_comments(earlier, journal)
    }
    now = {comment.key: comment for comment in open_comments(later, journal)}
    resolved: list[Comment] = []
    still_open = [comment for key, comment in now.items() if key in before]
    for key in before.keys() - now.keys():
        is_settled, text = outcome(before[key], later)
        (resolved if is_settled else still_open).append(replace(before[key], text=text, remedy="", items=()))
    order = list(before)
    same_grid = earlier.located == later.located
    return Comparison(
        earlier,
        later,
        tuple(in_order(sorted(resolved, key=lambda comment: order.index(comment.key)))),
        tuple(in_order(sorted(still_open, key=lambda comment: order.index(comment.key)))),
        tuple(comment for key, comment in now.items() if key not in before),
        tuple(_result_rows(earlier, later)),
        tuple(_changed_shapes(earlier, later)) if same_grid else (),
        " ".join(filter(None, (_comparability_remark(earlier, later), renumbering_remark(journal)))),
    )


def earlier_comments(review: Review, journal: Journal) -> tuple[list[Comment], list[Comment]]:
    """The numbered comments that this review does not raise: those resolved, and those left unchecked."""
    raised = {comment.key for comment in open_comments(review, journal) if comment.remedy}
    resolved: list[Comment] = []
    unchecked: list[Comment] = []
    for entry in numbers_given(journal):
        if entry.key not in raised and entry.key.removeprefix(NEED_COMMENT) not in wanted_inputs(review):
            comment = Comment(
                entry.key, entry.title, entry.clause, "", declared=entry.declared, number=entry.number
            )
            is_settled, text = outcome(comment, review)
            (resolved if is_settled else unchecked).append(replace(comment, text=text))
    return resolved, unchecked


def outcome(comment: Comment, review: Review) -> tuple[bool, str]:
    """Whether a comment that a review no longer raises is settled, and what to say of it.

    Leaving an input out settles nothing.
    """
    key, found = comment.key, review.found
    if key == REQUEST or key.startswith(NEED_COMMENT):
        return True, "We have it, or no longer need it."
    if key.startswith(OWN):
        own = next((written for written in review.comments if written.key == key), None)
        if own is None:
            return False, "It was not carried into this round."
        return (
            True,
            (
                f"{'We withdraw it.' if own.state is CommentState.WITHDRAWN else 'It is resolved.'} "
                f"{own.reason}"
            ).strip(),
        )
    if key.startswith(ITEM):
        marks = {ITEM + item.key: item.mark for item in review.checklist}
        if marks.get(key) is Mark.NOT_CHECKED:
            return False, "It has not been checked in this round."
        return True, "It is now present." if key in marks else "It is no longer required."
    if key in found and found[key].decided:
        return found[key].status not in _UNSETTLED, told(found[key])
    rule = rule_named(key)
    topic = rule and rule.topic
    parent = found.get(rule.arises_from.name) if rule and rule.arises_from else None
    if parent and parent.status in (Status.DOES_NOT_APPLY, Status.EXEMPT):
        return True, told(parent)
    if any(getattr(review.facts, fact) is None for fact in comment.declared):
        return False, _LEFT_OUT
    for settling in findings_by_rule(review, lambda other: other.settles and other.settles.name == key):
        if settling.status is Status.MET:
            return True, told(settling)
    if topic is RuleTopic.PONDS:
        if key in found and found[key].group is Group.JUDGEMENT:
            # Its fault is mended. Whether a standard is met is the reviewer's call, and asks nothing more.
            return True, told(found[key])
        if key not in found and not (review.ponds and review.ponds.outfalls):
            return False, _LEFT_OUT
    if key in found:
        return found[key].status not in _UNSETTLED, told(found[key])
    stormwater = review.permits["stormwater"] in (Permit.REQUIRED, Permit.UNKNOWN)
    if topic is RuleTopic.STRIP or (stormwater and topic is RuleTopic.RUNOFF):
        return False, _LEFT_OUT
    return True, "It no longer arises."


def renumbering_remark(journal: Journal) -> str:
    """A sentence on any comment whose number changed when an earlier round was carried in."""
    changes = [f"{was} is now {now}" for was, now in renumbered(journal).items()]
    if not changes:
        return ""
    return (
        f"A letter numbered its comments before an earlier round was carried in: comment {listed(changes)}."
    )


def _result_rows(earlier: Review, later: Review) -> Iterator[Moved]:
    for key, title in PERMIT_TITLES.items():
        was, now = earlier.permits[key].label, later.permits[key].label
        yield Moved(title, was, now, "" if was == now else "changed")
    difference = _format_difference(earlier.fee.total, later.fee.total, "$")
    completed = "changed" if earlier.fee.complete != later.fee.complete else ""
    yield Moved("Fee", earlier.fee.text, later.fee.text, difference or completed)
    for key, (label, unit) in MEASURES.items():
        if key in earlier.measures or key in later.measures:
            first, second = earlier.measures.get(key), later.measures.get(key)
            yield Moved(
                label, amount(first, unit), amount(second, unit), _format_difference(first, second, unit)
            )
    earlier_guidance = {item.topic: item.status for item in earlier.guidance}
    for item in later.guidance:
        if earlier_guidance.get(item.topic, item.status) is not item.status:
            yield Moved(
                f"{item.title}, from the county's manual",
                earlier_guidance[item.topic].label,
                item.status.label,
                "changed",
            )
    statuses = {finding.rule: finding.status for finding in earlier.findings}
    for finding in later.findings:
        was_status = statuses.get(finding.rule, finding.status)
        if was_status is not finding.status and not finding.judgement:
            yield Moved(
                f"{finding.title}, {finding.clause}", was_status.label, finding.status.label, "changed"
            )


def what_changed(earlier: Review, later: Review) -> tuple[Moved, ...]:
    """Each result that differs between two reviews of one folder, and each finding that came or went."""
    rows = [row for row in _result_rows(earlier, later) if row.change]
    for rule, finding in (earlier.found | later.found).items():
        if (rule in earlier.found) != (rule in later.found):
            was, now = (
                finding.status_text if rule in review.found else "Not listed" for review in (earlier, later)
            )
            rows.append(Moved(f"{finding.title}, {finding.clause}", was, now, "changed"))
    return tuple(rows)


def _format_difference(first: float | Decimal | None, second: float | Decimal | None, unit: str) -> str:
    if first == second:
        return ""
    if first is None or second is None:
        return "changed"
    change = Decimal(str(second)) - Decimal(str(first))
    return f"{'+' if change > 0 else '-'}{amount(abs(change), unit)}"


def _changed_shapes(earlier: Review, later: Review) -> Iterator[MapFeature]:
    for layer, label in _LAYER_LABELS.items():
        was, now = earlier.ground(layer), later.ground(layer)
        for change, shape in (("added", outside(now, was)), ("removed", outside(was, now))):
            wide_parts = [part for part in parts(shape, 2) if not part.buffer(-_HAIRLINE_FT / 2).is_empty]
            if sqft(drawn := shapely.MultiPolygon(wide_parts)):
                fields = {
                    "layer": layer,
                    "change": change,
                    "label": f"{label} {change}",
                    "area_sqft": sqft(drawn),
                }
                yield MapFeature(drawn, fields)


def _comparability_remark(earlier: Review, later: Review) -> str:
    if earlier.located != later.located:
        return "One round is in local coordinates, so the shapes could not be compared."
    if why := why_another_project(earlier, later):
        return f"Check that these are rounds of one project: {why}."
    if earlier.changed_figures != later.changed_figures or any(
        first.choice != second.choice for first, second in zip(earlier.readings, later.readings, strict=False)
    ):
        return (
            "The office's thresholds or readings changed between the rounds, which may explain a difference."
        )
    return ""
