"""The site, with numbered callouts keyed to the findings."""

import math
from collections.abc import Iterator, Mapping, Sequence

from shapely.geometry.base import BaseGeometry

from ....gis.shapes import outside, united
from ....model.comments import Comment, CommentState
from ....model.findings import PERMIT_TITLES, Finding, Group, Kind, RuleTopic
from ....model.review import Review
from ....reviewing.comments import own_comment
from ....reviewing.lookup import findings_about, rule_named
from ...maps.scene import MapLayer, bottom_up, map_layer
from ..content import Block, Callout, Column, Lettering, Paragraph, Row, Sheet, Table, Tone
from ..scene import ExhibitScene
from ..statements import decisions

_COLUMNS = ("No.", "Finding", "Clause", "Result", "Measured", "Test")
_FEW_ROWS = 5
_SCREEN = "office's screen"
_UNLISTED = {
    Group.APPLIES: ("Also applying", "applying"),
    Group.UNKNOWN: ("Could not be checked", "not checked"),
    Group.JUDGEMENT: ("Still for the reviewer to decide", "still to decide"),
}


def site_sheet(scene: ExhibitScene, brief: bool) -> Sheet:
    review = scene.review
    # In the order of the callouts, which a decision does not change.
    ordered = sorted(
        review.findings, key=lambda finding: (finding.number or math.inf, finding.computed_group.rank)
    )
    every = [finding for finding in ordered if _is_called_out(finding) or _has_figures(finding)]
    weighty = [finding for finding in every if _is_called_out(finding) or finding.group is Group.APPLIES]
    weighty = weighty if len(weighty) >= _FEW_ROWS else every
    listed = weighty if brief else every
    marked = {finding.rule: finding.shape for finding in listed if finding.number and finding.shape}
    callouts = [
        Callout(Lettering.FINDING, str(finding.number), _own_ground(marked[finding.rule], scene), True)
        for finding in listed
        if finding.rule in marked
    ]
    own = [own_comment(one, review) for one in review.comments if one.state is CommentState.OPEN]
    callouts += [Callout(Lettering.FINDING, str(one.number), one.shape, True) for one in own if one.shape]
    permits = [f"{title}: {review.permits[key].label.lower()}." for key, title in PERMIT_TITLES.items()]
    lead = Paragraph(("\n" if brief else " ").join(permits), Tone.HEADING)
    blocks: tuple[Block, ...] = (
        lead,
        _table(listed, brief),
        *_comments(own),
        *_the_rest(review, listed, brief),
    )
    abridged: tuple[Block, ...] = (
        () if brief else (lead, _table(weighty, False), *_comments(own), *_the_rest(review, weighty, True))
    )
    layers = bottom_up(_layers(scene, marked, brief))
    return Sheet(
        "site",
        "Site and findings",
        scene.ground,
        layers,
        (*callouts, *scene.names),
        blocks,
        abridged=abridged,
    )


def _comments(own: Sequence[Comment]) -> list[Table]:
    rows = tuple(
        Row(
            (str(one.number), f"{one.title}{f', {one.clause}' * bool(one.clause)}\n{one.remedy}"),
            str(one.number),
        )
        for one in own
    )
    return [Table("Comments", (Column("No."), Column("Reviewer's comment")), rows)] if own else []


def _is_called_out(finding: Finding) -> bool:
    return bool(finding.number or finding.remarks or finding.group is Group.ATTENTION)


def _has_figures(finding: Finding) -> bool:
    return finding.value is not None and finding.threshold is not None


def _own_ground(shape: BaseGeometry, scene: ExhibitScene) -> BaseGeometry:
    """The part of a wide area where a leader cannot be taken to point at something smaller."""
    if not shape.area:
        return shape
    others = [*scene.shapes("impervious", "disturbed", "closed_watersheds"), *scene.layer("strip").shapes]
    smaller = united(
        other for other in others if other.area < 0.9 * shape.area and outside(other, shape).area > 1
    )
    inner = united(other for other in scene.shapes("impervious") if other.area < 0.5 * shape.area)
    for rest in (outside(shape, united([smaller, inner])), outside(shape, smaller)):
        if rest.area > 0.1 * shape.area:
            return rest
    return shape


def _layers(scene: ExhibitScene, marked: Mapping[str, BaseGeometry], brief: bool) -> Iterator[MapLayer]:
    """The layers that this sheet always has, and those that a numbered finding points at."""
    topics = {rule.topic for rule in map(rule_named, marked) if rule}
    yield from scene.layers_on("exhibit")
    if RuleTopic.WATERSHED in topics:
        yield from (*scene.county_map("mapped_watershed"), scene.layer("watershed"))
    if any(finding.rule in marked for finding in scene.review.of_kind(Kind.RUNOFF)):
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


def _table(findings: Sequence[Finding], brief: bool) -> Table:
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
        return Row(cells, mark, decisions=decisions(finding))

    rows = tuple(map(row, findings))
    if brief:
        return Table("Findings", (Column(""), Column("")), rows)
    columns = tuple(Column(heading, heading in ("Measured", "Test")) for heading in _COLUMNS)
    return Table("Findings", columns, rows, ((0,), (1, 2), (3,), (4, 5)))


def _the_rest(review: Review, listed: Sequence[Finding], by_count: bool) -> Iterator[Paragraph]:
    """What the table leaves out, and anything that could change an answer."""
    rest = {group: [f for f in review.group(group) if f not in listed] for group in _UNLISTED}
    rest = {group: found for group, found in rest.items() if found}
    lines = [
        f"{_UNLISTED[group][0]}: {'; '.join(f'{f.title}, {f.clause}' for f in found)}."
        for group, found in rest.items()
    ]
    if by_count and rest:
        counts = "; ".join(f"{len(found)} {_UNLISTED[group][1]}" for group, found in rest.items())
        if clear := sum(finding not in listed for finding in review.group(Group.CLEAR)):
            counts += f"; {clear} clear"
        lines = [f"Other findings are in the report: {counts}."]
    lines += [f"Note: {note.in_public}" for note in review.notes if note.prominent]
    lines += [
        f"Note: {one.label} ({one.clause}) is {one.office} here, where the county has {one.county}."
        for one in review.changed_figures
    ]
    return (Paragraph(line, Tone.ASIDE) for line in lines)
