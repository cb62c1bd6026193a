"""The site, with numbered callouts keyed to the findings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ....base.formatting import format_date
from ....cases.rounds import review_plan_digest
from ....gis.shapes import difference, union
from ....model.case_state import ApplicationStatus, CaseState
from ....model.comments import Comment, CommentState
from ....model.findings import PERMIT_TITLES, Finding, FindingGroup, RuleKind, RuleTopic, Status
from ....model.review import Review
from ....reviewing.citations import describe_duty
from ....reviewing.comments import reviewer_comment
from ....reviewing.lookup import findings_about, rule_named
from ...maps.scene import MapLayer, map_layer
from ...tables.table import Column, Row, Table, text_table
from ..content import Block, Callout, ExhibitSheet, Paragraph, TextKind, aside, heading
from ..scene import ExhibitScene
from .statements import decision_texts, explain

_COLUMNS = ("No.", "Finding", "Clause", "Result", "Measured", "Test")
_FEW_ROWS = 5
_SCREEN = "office's screen"
_UNLISTED = {
    FindingGroup.APPLIES: ("Also applying", "applying"),
    FindingGroup.UNKNOWN: ("Could not be checked", "not checked"),
    FindingGroup.JUDGMENT: ("Still for the reviewer to decide", "still to decide"),
}
_PAST_DECIDING = {FindingGroup.JUDGMENT: ("No ruling recorded", "with no ruling recorded")}


def site_sheet(scene: ExhibitScene, case: CaseState) -> ExhibitSheet:
    review = scene.review
    # In the order of the callouts, which a decision does not change.
    ordered = sorted(review.findings, key=lambda f: (f.number or math.inf, f.computed_group.rank))
    measured = [f for f in ordered if None not in (f.value, f.threshold) and f.kind is not RuleKind.PLACE]
    with_figures = [f for f in ordered if _is_called_out(f) or f in measured]
    important = [f for f in with_figures if _is_called_out(f) or f.group is FindingGroup.APPLIES]
    important = important if len(important) >= _FEW_ROWS else with_figures
    listed = important if scene.brief else with_figures
    marked = {finding.rule: finding.shape for finding in listed if finding.number and finding.shape}
    own = [reviewer_comment(entry, review) for entry in review.comments if entry.state is CommentState.OPEN]
    targets = [(f.number, _leader_target(marked[f.rule], scene)) for f in listed if f.rule in marked]
    targets += [(comment.number, comment.shape) for comment in own if comment.shape]
    callouts = [Callout(TextKind.FINDING, str(number), shape, True) for number, shape in targets]
    permits = [f"{title}: {review.permits[key].label.lower()}." for key, title in PERMIT_TITLES.items()]

    def blocks(findings: Sequence[Finding], by_count: bool) -> Iterator[Block]:
        yield from _unapproved_notice(review, case)
        yield from map(Paragraph, review.notices)
        yield heading(("\n" if scene.brief else " ").join(permits))
        yield _findings_table(findings, review, scene.brief)
        yield from _comments_table(own)
        yield from _unlisted_notes(review, findings, by_count)

    layers = _site_layers(scene, marked)
    sheet = scene.sheet("site", "Site and findings", layers, callouts, blocks(listed, scene.brief))
    if scene.brief:
        return sheet
    in_full = blocks([f for f in ordered if f in listed or f.group is not FindingGroup.CLEAR], False)
    return replace(sheet, abridged_blocks=tuple(blocks(important, True)), web_blocks=tuple(in_full))


def _unapproved_notice(review: Review, case: CaseState) -> list[Paragraph]:
    """A heading, where the permit approves another plan than this."""
    plan, approved = review_plan_digest(review), case.approval.approved if case.approval else None
    if approved is None or approved.plan in ("", plan):
        return []
    last = next((one for one in reversed(case.applications) if one.terms and one.terms.plan == plan), None)
    why = " It has not been decided." if last and not last.decision else ""
    if last and last.decision and last.status is ApplicationStatus.DENIED:
        why = f" It was denied on {format_date(last.decision.when)}."
    return [heading(f"This is not the approved plan.{why}")]


def _comments_table(own: Sequence[Comment]) -> list[Table]:
    rows = []
    for comment in own:
        title = f"{comment.title}, {comment.clause}" if comment.clause else comment.title
        rows.append(Row((str(comment.number), f"{title}\n{comment.remedy}"), str(comment.number)))
    return [text_table("Comments", ("No.", "Reviewer's comment"), rows)] if own else []


def _is_called_out(finding: Finding) -> bool:
    return bool(finding.number or finding.remarks or finding.group is FindingGroup.ATTENTION)


def _leader_target(shape: BaseGeometry, scene: ExhibitScene) -> BaseGeometry:
    """The part of a wide area where a leader cannot be taken to point at something smaller."""
    if not shape.area:
        return shape
    others = [*scene.shapes("impervious", "disturbed", "closed_watersheds"), *scene.layer("strip").shapes]
    smaller = union(o for o in others if o.area < 0.9 * shape.area and difference(o, shape).area > 1)
    inner = union(other for other in scene.shapes("impervious") if other.area < 0.5 * shape.area)
    for rest in (difference(shape, union([smaller, inner])), difference(shape, smaller)):
        if rest.area > 0.1 * shape.area:
            return rest
    return shape


def _site_layers(scene: ExhibitScene, marked: Mapping[str, BaseGeometry]) -> Iterator[MapLayer]:
    """The layers that this sheet always has, and those that a numbered finding points at."""
    topics = {rule.topic for rule in map(rule_named, marked) if rule}
    yield from scene.layers_on("exhibit")
    if RuleTopic.WATERSHED in topics:
        yield from (*scene.county_map("mapped_watershed"), scene.layer("watershed"))
    if any(finding.rule in marked for finding in scene.review.of_kind(RuleKind.RUNOFF)):
        yield scene.layer("drainage_area")
    if RuleTopic.PONDS in topics:
        yield scene.layer("pond")
    if RuleTopic.CHANNELS in topics or not scene.brief:
        yield scene.layer("channel")
    if RuleTopic.DRIVES in topics or not scene.brief:
        yield scene.layer("drive")
    cold_water = findings_about(scene.review, RuleTopic.COLD_WATER)[0]
    if (line := marked.get(cold_water.rule)) and not line.area:
        distance = scene.layer("stream_distance")
        yield distance if any(map(line.equals, distance.shapes)) else map_layer("flow_path", [line])


def _findings_table(findings: Sequence[Finding], review: Review, brief: bool) -> Table:
    def row(finding: Finding) -> Row:
        mark, value, threshold = str(finding.number or ""), finding.value_text, finding.threshold_text
        is_screened = threshold and finding.is_offices_threshold
        if brief:
            result = ": ".join(filter(None, (finding.status_text, value)))
            result += f" ({_SCREEN + ': ' if is_screened else ''}{threshold})" if threshold else ""
            cells: tuple[str, ...] = (mark, f"{finding.title}, {finding.clause}\n{result}")
        else:
            threshold += f"\n({_SCREEN})" if is_screened else ""
            cells = (mark, finding.title, finding.clause, finding.status_text, value, threshold)
        words, does_apply = explain(finding), finding.status is Status.APPLIES and not finding.variance
        duty = describe_duty(review, finding.clause) if does_apply else ""
        return Row(cells, mark, False, decision_texts(finding), words if duty in words else f"{words} {duty}")

    rows = tuple(map(row, findings))
    if brief:
        return text_table("Findings", ("", ""), rows)
    columns = tuple(Column(heading, heading in ("Measured", "Test")) for heading in _COLUMNS)
    return Table("Findings", columns, rows, ((0,), (1, 2), (3,), (4, 5)))


def _unlisted_notes(review: Review, listed: Sequence[Finding], by_count: bool) -> Iterator[Paragraph]:
    """What the table leaves out, and anything that could change an answer."""
    rest = {group: [f for f in review.group(group) if f not in listed] for group in _UNLISTED}
    rest = {group: found for group, found in rest.items() if found}
    words = _UNLISTED | (_PAST_DECIDING if any(f.is_past_deciding for f in review.findings) else {})
    lines = [
        f"{words[group][0]}: {'; '.join(f'{f.title}, {f.clause}' for f in found)}."
        for group, found in rest.items()
    ]
    if by_count and rest:
        counts = "; ".join(f"{len(found)} {words[group][1]}" for group, found in rest.items())
        if clear := sum(finding not in listed for finding in review.group(FindingGroup.CLEAR)):
            counts += f"; {clear} clear"
        lines = [f"Other findings are in the report: {counts}."]
    lines += [f"Note: {note.public_text}" for note in review.notes if note.prominent]
    for figure in review.changed_figures:
        values = f"{figure.office} here, where the county has {figure.county}"
        lines.append(f"Note: {figure.label} ({figure.clause}) is {values}.")
    return map(aside, lines)
