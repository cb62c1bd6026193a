"""How a resubmittal differs from the round before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

import shapely

from ..base.formatting import format_amount, format_list
from ..gis.shapes import difference, single_parts, sqft
from ..model.comments import CHECKLIST_PREFIX, REQUEST_KEY, REVIEWER_PREFIX, Comment, CommentState
from ..model.findings import PERMIT_TITLES, RULED_OUT, UNSETTLED, FindingGroup, RuleTopic, Status
from ..model.measure_names import MEASURES
from ..model.plan import IMPERVIOUS_ROLES, ROLE_LABELS, Role
from ..model.review import CheckMark, MapFeature, ResultChange, Review
from ..store.journal import Journal
from ..store.migrations import NEED_COMMENT, is_first_release
from .applicant_text import applicant_text
from .comments import (
    changed_numbers,
    lettered_numbers,
    numbers_in_letters,
    open_comments,
    sort_comments,
)
from .lookup import findings_by_rule, rule_named
from .projects import why_another_project
from .relevance import inputs_to_request, matters

_COMPARED_ROLES = (Role.SITE, Role.DISTURBED, *IMPERVIOUS_ROLES)
_HAIRLINE_FT = 0.05  # a change thinner than this is the noise of exporting again
_LEFT_OUT = "It could not be checked again, since this round leaves out what it was about."


@dataclass(frozen=True)
class RoundComparison:
    """Two rounds side by side: their comments, results and shapes."""

    earlier: Review
    later: Review
    resolved: tuple[Comment, ...]
    still_open: tuple[Comment, ...]
    new: tuple[Comment, ...]
    rows: tuple[ResultChange, ...]
    changes: tuple[MapFeature, ...]
    earlier_numbers: Mapping[str, int | None]  # as the earlier round showed its comments, by their keys
    remark: str = ""

    @property
    def standings(self) -> dict[str, tuple[Comment, ...]]:
        return {"Resolved": self.resolved, "Still open": self.still_open, "New": self.new}

    def was(self, comment: Comment) -> str:
        """The number that a comment had in the earlier round, in words, if it has not kept it."""
        number = self.earlier_numbers.get(comment.key)
        return f" (was number {number})" if number and number != comment.number else ""

    @property
    def headline(self) -> tuple[ResultChange, ...]:
        """The rows for the permits and the fee."""
        return self.rows[: len(PERMIT_TITLES) + 1]


def compare_rounds(earlier: Review, later: Review, journal: Journal) -> RoundComparison:
    """Compare a resubmittal with the round before it."""
    numbers = numbers_in_letters(journal)
    before = {c.key: replace(c, number=numbers.get(c.key)) for c in _items(earlier, journal)}
    now = {comment.key: comment for comment in _items(later, journal)}
    resolved: list[Comment] = []
    still_open = [comment for key, comment in now.items() if key in before]
    for key in before.keys() - now.keys():
        is_settled, text = comment_outcome(before[key], later)
        (resolved if is_settled else still_open).append(replace(before[key], text=text, remedy="", items=()))
    order = list(before)
    is_measured = not (earlier.settings.as_declared or later.settings.as_declared)
    same_grid = earlier.located == later.located and is_measured
    return RoundComparison(
        earlier,
        later,
        tuple(sort_comments(sorted(resolved, key=lambda comment: order.index(comment.key)))),
        tuple(sort_comments(sorted(still_open, key=lambda comment: order.index(comment.key)))),
        tuple(comment for key, comment in now.items() if key not in before),
        tuple(_result_rows(earlier, later)),
        tuple(_changed_shapes(earlier, later)) if same_grid else (),
        {
            c.key: c.number
            for c in open_comments(earlier, journal if is_first_release(earlier) else Journal())
        },
        " ".join(filter(None, (_comparability_remark(earlier, later), renumbering_remark(journal)))),
    )


def _items(review: Review, journal: Journal) -> list[Comment]:
    """The open comments, less those that only inform."""
    moot = {f.rule for f in review.group(FindingGroup.ATTENTION) if not matters(f, review)}
    return [comment for comment in open_comments(review, journal) if comment.key not in moot]


def earlier_comments(review: Review, journal: Journal) -> tuple[list[Comment], list[Comment]]:
    """The numbered comments that this review does not raise: those resolved, and those left unchecked."""
    raised = {comment.key for comment in open_comments(review, journal) if comment.remedy}
    raised |= {finding.rule for finding in review.findings if finding.is_part_of_another}
    raised |= {CHECKLIST_PREFIX + item.key for item in review.checklist if item.mark is CheckMark.MISSING}
    resolved: list[Comment] = []
    unchecked: list[Comment] = []
    for entry in lettered_numbers(journal):
        if entry.key not in raised and entry.key.removeprefix(NEED_COMMENT) not in inputs_to_request(review):
            comment = Comment(
                entry.key, entry.title, entry.clause, "", declared=entry.declared, number=entry.number
            )
            is_settled, text = comment_outcome(comment, review)
            (resolved if is_settled else unchecked).append(replace(comment, text=text))
    return resolved, unchecked


def comment_outcome(comment: Comment, review: Review) -> tuple[bool, str]:
    """Whether a comment no longer raised is settled, and what to say. Leaving an input out settles none."""
    key, found = comment.key, review.findings_by_id
    if key == REQUEST_KEY or key.startswith(NEED_COMMENT):
        return True, "We have it, or no longer need it."
    if key.startswith(REVIEWER_PREFIX):
        own = next((written for written in review.comments if written.key == key), None)
        if own is None:
            return False, "It was not carried into this round."
        outcome = "We withdraw it." if own.state is CommentState.WITHDRAWN else "It is resolved."
        return True, f"{outcome} {own.reason}".strip()
    if key.startswith(CHECKLIST_PREFIX):
        keys = comment.declared or [key.removeprefix(CHECKLIST_PREFIX)]
        asked = [item for item in review.checklist if item.key in keys]
        if unseen := "; ".join(item.heading for item in asked if item.mark is not CheckMark.PRESENT):
            return False, f"Not yet seen in this round: {unseen}."
        return True, "It is now present." if asked else "It is no longer required."
    if key in found and found[key].decided:
        return found[key].status not in UNSETTLED, applicant_text(found[key])
    rule = rule_named(key)
    topic = rule and rule.topic
    parent = found.get(rule.arises_from.name) if rule and rule.arises_from else None
    if parent and parent.status in RULED_OUT:
        return True, applicant_text(parent)
    if any(getattr(review.facts, fact) is None for fact in comment.declared):
        return False, _LEFT_OUT
    # A closed watershed's comment asks only for the limit that arises from it.
    for settling in findings_by_rule(
        review, lambda r: rule and rule in (r.settles, r.sets_limit_of and r.arises_from)
    ):
        if settling.status is Status.MET:
            return True, applicant_text(settling)
    if topic is RuleTopic.PONDS:
        if key in found and found[key].group is FindingGroup.JUDGMENT:
            # Its fault is mended. Whether a standard is met is for the reviewer, and asks nothing more.
            return True, applicant_text(found[key])
        if key not in found and not (review.ponds and review.ponds.outfalls):
            return False, _LEFT_OUT
    if key in found:
        is_flag = found[key].status is Status.FLAG and not found[key].is_part_of_another
        is_moot = is_flag and not matters(found[key], review)
        return is_moot or found[key].status not in UNSETTLED, applicant_text(found[key])
    stormwater = review.permits["stormwater"].may_be_required
    if topic is RuleTopic.STRIP or (stormwater and topic is RuleTopic.RUNOFF):
        return False, _LEFT_OUT
    return True, "It no longer arises."


def renumbering_remark(journal: Journal) -> str:
    """A sentence on any comment whose number changed when an earlier round was carried in."""
    changes = format_list(f"{was} is now {now}" for was, now in changed_numbers(journal).items())
    remark = f"A letter numbered its comments before an earlier round was carried in: comment {changes}."
    return remark if changes else ""


def _result_rows(earlier: Review, later: Review) -> Iterator[ResultChange]:
    for key, title in PERMIT_TITLES.items():
        was, now = earlier.permits[key].label, later.permits[key].label
        yield ResultChange(title, was, now, "" if was == now else "changed")
    difference = _format_difference(earlier.fee.total, later.fee.total, "$")
    completed = "changed" if earlier.fee.complete != later.fee.complete else ""
    yield ResultChange("Fee", earlier.fee.text, later.fee.text, difference or completed)
    for key, (label, unit) in MEASURES.items():
        if key in earlier.measures or key in later.measures:
            first, second = earlier.measures.get(key), later.measures.get(key)
            change = _format_difference(first, second, unit)
            yield ResultChange(label, format_amount(first, unit), format_amount(second, unit), change)
    statuses = {item.topic: item.status for item in earlier.guidance}
    for item in later.guidance:
        if (before := statuses.get(item.topic, item.status)) is not item.status:
            title = f"{item.title}, from the county's manual"
            yield ResultChange(title, before.label, item.status.label, "changed")
    for finding in later.findings:
        before = earlier.findings_by_id.get(finding.rule, finding).status
        if before is not finding.status and not finding.judgment:
            title = f"{finding.title}, {finding.clause}"
            yield ResultChange(title, before.label, finding.status.label, "changed")


def changed_results(earlier: Review, later: Review) -> tuple[ResultChange, ...]:
    """Each result that differs between two reviews of one folder, and each finding that came or went."""
    rows = [row for row in _result_rows(earlier, later) if row.change]
    for rule, finding in (earlier.findings_by_id | later.findings_by_id).items():
        if (rule in earlier.findings_by_id) != (rule in later.findings_by_id):
            was = finding.status_text if rule in earlier.findings_by_id else "Not listed"
            now = finding.status_text if rule in later.findings_by_id else "Not listed"
            rows.append(ResultChange(f"{finding.title}, {finding.clause}", was, now, "changed"))
    return tuple(rows)


def _format_difference(first: float | Decimal | None, second: float | Decimal | None, unit: str) -> str:
    if first == second:
        return ""
    if first is None or second is None:
        return "changed"
    change = Decimal(str(second)) - Decimal(str(first))
    return f"{'+' if change > 0 else '-'}{format_amount(abs(change), unit)}"


def _changed_shapes(earlier: Review, later: Review) -> Iterator[MapFeature]:
    """The ground that each layer gained and lost. A layer that either round lacks is not known to change."""
    unknown = {f"impervious_{row.key}" for row in (*earlier.ledger, *later.ledger) if row.sqft is None}
    for role in (role for role in _COMPARED_ROLES if role not in unknown):
        was, now = earlier.layer_union(role), later.layer_union(role)
        for change, shape in (("added", difference(now, was)), ("removed", difference(was, now))):
            wide = [part for part in single_parts(shape, 2) if not part.buffer(-_HAIRLINE_FT / 2).is_empty]
            if area := sqft(drawn := shapely.MultiPolygon(wide)):
                label = f"{ROLE_LABELS[role]} {change}"
                yield MapFeature(
                    drawn, {"layer": role.value, "change": change, "label": label, "area_sqft": area}
                )


def _comparability_remark(earlier: Review, later: Review) -> str:
    if earlier.settings.as_declared or later.settings.as_declared:
        return "A round is on the applicant's figures, so there are no shapes to compare."
    if earlier.located != later.located:
        return "One round is in local coordinates, so the shapes could not be compared."
    if why := why_another_project(earlier, later):
        return f"Check that these are rounds of one project: {why}."
    readings = zip(earlier.readings, later.readings, strict=False)
    if earlier.changed_figures != later.changed_figures or any(
        was.choice != now.choice for was, now in readings
    ):
        return "The office's thresholds or readings changed between rounds, which may explain a difference."
    return ""
