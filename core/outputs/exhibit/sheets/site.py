"""The site, with numbered callouts keyed to the findings."""

import math
from collections.abc import Iterator, Mapping, Sequence

from shapely.geometry.base import BaseGeometry

from ....gis.shapes import difference, union
from ....model.comments import Comment, CommentState
from ....model.findings import PERMIT_TITLES, Finding, FindingGroup, RuleKind, RuleTopic
from ....model.review import Review
from ....reviewing.comments import reviewer_comment
from ....reviewing.lookup import findings_about, rule_named
from ...maps.scene import MapLayer, bottom_up, map_layer
from ...tables.table import Column, Row, Table
from ..content import Block, Callout, ExhibitSheet, Paragraph, ParagraphStyle, TextKind
from ..scene import ExhibitScene
from .statements import decision_texts

_COLUMNS = ("No.", "Finding", "Clause", "Result", "Measured", "Test")
_FEW_ROWS = 5
_SCREEN = "office's screen"
_UNLISTED = {
    FindingGroup.APPLIES: ("Also applying", "applying"),
    FindingGroup.UNKNOWN: ("Could not be checked", "not checked"),
    FindingGroup.JUDGMENT: ("Still for the reviewer to decide", "still to decide"),
}


def site_sheet(scene: ExhibitScene, brief: bool) -> ExhibitSheet:
    review = scene.review
    # In the order of the callouts, which a decision does not change.
    ordered = sorted(
        review.findings, key=lambda finding: (finding.number or math.inf, finding.computed_group.rank)
    )
    with_figures = [finding for finding in ordered if _is_called_out(finding) or _has_figures(finding)]
    important = [
        finding
        for finding in with_figures
        if _is_called_out(finding) or finding.group is FindingGroup.APPLIES
    ]
    important = important if len(important) >= _FEW_ROWS else with_figures
    listed = important if brief else with_figures
    marked = {finding.rule: finding.shape for finding in listed if finding.number and finding.shape}
    callouts = [
        Callout(TextKind.FINDING, str(finding.number), _leader_target(marked[finding.rule], scene), True)
        for finding in listed
        if finding.rule in marked
    ]
    own = [
        reviewer_comment(comment, review) for comment in review.comments if comment.state is CommentState.OPEN
    ]
    callouts += [
        Callout(TextKind.FINDING, str(comment.number), comment.shape, True)
        for comment in own
        if comment.shape
    ]
    permits = [f"{title}: {review.permits[key].label.lower()}." for key, title in PERMIT_TITLES.items()]
    lead = Paragraph(("\n" if brief else " ").join(permits), ParagraphStyle.HEADING)
    blocks: tuple[Block, ...] = (
        lead,
        _findings_table(listed, brief),
        *_comments_table(own),
        *_unlisted_notes(review, listed, brief),
    )
    abridged: tuple[Block, ...] = (
        ()
        if brief
        else (
            lead,
            _findings_table(important, False),
            *_comments_table(own),
            *_unlisted_notes(review, important, True),
        )
    )
    layers = bottom_up(_site_layers(scene, marked, brief))
    return ExhibitSheet(
        "site",
        "Site and findings",
        scene.ground,
        layers,
        (*callouts, *scene.name_callouts),
        blocks,
        abridged_blocks=abridged,
    )


def _comments_table(own: Sequence[Comment]) -> list[Table]:
    rows = []
    for comment in own:
        title = f"{comment.title}, {comment.clause}" if comment.clause else comment.title
        rows.append(Row((str(comment.number), f"{title}\n{comment.remedy}"), str(comment.number)))
    return [Table("Comments", (Column("No."), Column("Reviewer's comment")), tuple(rows))] if own else []


def _is_called_out(finding: Finding) -> bool:
    return bool(finding.number or finding.remarks or finding.group is FindingGroup.ATTENTION)


def _has_figures(finding: Finding) -> bool:
    return finding.value is not None and finding.threshold is not None


def _leader_target(shape: BaseGeometry, scene: ExhibitScene) -> BaseGeometry:
    """The part of a wide area where a leader cannot be taken to point at something smaller."""
    if not shape.area:
        return shape
    others = [*scene.shapes("impervious", "disturbed", "closed_watersheds"), *scene.layer("strip").shapes]
    smaller = union(
        other for other in others if other.area < 0.9 * shape.area and difference(other, shape).area > 1
    )
    inner = union(other for other in scene.shapes("impervious") if other.area < 0.5 * shape.area)
    for rest in (difference(shape, union([smaller, inner])), difference(shape, smaller)):
        if rest.area > 0.1 * shape.area:
            return rest
    return shape


def _site_layers(scene: ExhibitScene, marked: Mapping[str, BaseGeometry], brief: bool) -> Iterator[MapLayer]:
    """The layers that this sheet always has, and those that a numbered finding points at."""
    topics = {rule.topic for rule in map(rule_named, marked) if rule}
    yield from scene.layers_on("exhibit")
    if RuleTopic.WATERSHED in topics:
        yield from (*scene.county_map("mapped_watershed"), scene.layer("watershed"))
    if any(finding.rule in marked for finding in scene.review.of_kind(RuleKind.RUNOFF)):
        yield scene.layer("drainage_area")
    if RuleTopic.PONDS in topics:
        yield scene.layer("pond")
    if RuleTopic.CHANNELS in topics or not brief:
        yield scene.layer("channel")
    if RuleTopic.DRIVES in topics or not brief:
        yield scene.layer("drive")
    cold_water = findings_about(scene.review, RuleTopic.COLD_WATER)[0]
    if (line := marked.get(cold_water.rule)) and not line.area:
        distance = scene.layer("stream_distance")
        yield distance if any(map(line.equals, distance.shapes)) else map_layer("flow_path", [line])


def _findings_table(findings: Sequence[Finding], brief: bool) -> Table:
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
        return Row(cells, mark, decisions=decision_texts(finding))

    rows = tuple(map(row, findings))
    if brief:
        return Table("Findings", (Column(""), Column("")), rows)
    columns = tuple(Column(heading, heading in ("Measured", "Test")) for heading in _COLUMNS)
    return Table("Findings", columns, rows, ((0,), (1, 2), (3,), (4, 5)))


def _unlisted_notes(review: Review, listed: Sequence[Finding], by_count: bool) -> Iterator[Paragraph]:
    """What the table leaves out, and anything that could change an answer."""
    rest = {group: [f for f in review.group(group) if f not in listed] for group in _UNLISTED}
    rest = {group: found for group, found in rest.items() if found}
    lines = [
        f"{_UNLISTED[group][0]}: {'; '.join(f'{f.title}, {f.clause}' for f in found)}."
        for group, found in rest.items()
    ]
    if by_count and rest:
        counts = "; ".join(f"{len(found)} {_UNLISTED[group][1]}" for group, found in rest.items())
        if clear := sum(finding not in listed for finding in review.group(FindingGroup.CLEAR)):
            counts += f"; {clear} clear"
        lines = [f"Other findings are in the report: {counts}."]
    lines += [f"Note: {note.public_text}" for note in review.notes if note.prominent]
    lines += [
        f"Note: {figure.label} ({figure.clause}) is {figure.office} here, "
        f"where the county has {figure.county}."
        for figure in review.changed_figures
    ]
    return (Paragraph(line, ParagraphStyle.ASIDE) for line in lines)
