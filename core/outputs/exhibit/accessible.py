"""The exhibit as a web page, for a phone, a screen reader or a large font."""

from collections.abc import Sequence
from itertools import count
from string import ascii_lowercase

import shapely

from ...base.formatting import format_list
from ...base.ownership import SealedPage
from ...gis.place_names import describe_part_of_site
from ...model.findings import FindingGroup
from ..maps.figure import MapFigure, Numbered, fit_map, with_names
from ..maps.scene import map_layer
from ..report.rendering import render_page
from .content import Callout, Exhibit, ExhibitSheet, Inset, TextKind

_GENERATOR = "planreview exhibit"
EXHIBIT_PAGE = SealedPage("exhibit", f'content="{_GENERATOR}"')


def exhibit_html(exhibits: Sequence[Exhibit]) -> str:
    """One page with what each exhibit is about, all its words, and its maps, drawn and described."""
    draw = {"sheet_map": _sheet_map, "inset_map": _inset_map}
    page = render_page("exhibit.html", exhibits=exhibits, generator=_GENERATOR, **draw)
    return EXHIBIT_PAGE.seal(page).decode()


def _sheet_map(exhibit: Exhibit, sheet: ExhibitSheet) -> tuple[MapFigure, str, list[str]]:
    """A sheet's map, what it shows, and what each mark points at. A note is a letter, to suit a phone."""
    marks: list[Numbered] = []
    pointers, letters = [], (letter * times for times in count(1) for letter in ascii_lowercase)
    groups = {str(finding.number): finding.group for finding in exhibit.review.findings}
    is_of_lots = sheet.key == "lots"
    for callout in sheet.callouts:
        if callout.kind is TextKind.NOTE:
            mark, group = next(letters), FindingGroup.APPLIES
            name = f"({mark}) {' '.join(callout.text.split())}"
        elif callout.kind in (TextKind.FINDING, TextKind.SQUARE) and not is_of_lots:
            mark, group = callout.text, groups.get(callout.text, FindingGroup.ATTENTION)
            name = f"{'Finding' if callout.kind is TextKind.FINDING else 'Detail'} {mark}"
        else:
            continue
        marks.append((mark, "", group, callout.shape))
        pointers.append(f"{name}: marked {_describe_position(callout, exhibit)}.")
    named = (TextKind.SQUARE,) if is_of_lots else (TextKind.WATER, TextKind.ROAD)
    layers = [layer.close_up or layer for layer in sheet.layers]
    figure = fit_map(sheet.focus, layers, marks, exhibit.review.north_degrees)
    figure = with_names(figure, [(one.text, one.shape) for one in sheet.callouts if one.kind in named])
    things = "; ".join(filter(None, (layer.style.label.lower() for layer in reversed(figure.layers))))
    names = format_list(name for name, *_ in figure.lot_names)
    summary = f"The map shows: {things}.{names and f' It names {names}.'}"
    return sheet.overlay.figure if sheet.overlay else figure, summary, pointers


def _inset_map(exhibit: Exhibit, inset: Inset) -> MapFigure:
    spans = map_layer("dimension", (one.shape for one in inset.dimensions if one.kind is TextKind.DIMENSION))
    focus = shapely.Point(inset.center).buffer(inset.span_ft / 2)
    figure = fit_map(focus, [*inset.layers, spans], (), exhibit.review.north_degrees)
    return with_names(figure, [(one.text, one.shape) for one in inset.dimensions])


def _describe_position(callout: Callout, exhibit: Exhibit) -> str:
    """Where on the site a callout points."""
    if callout.shape.area > exhibit.ground.area / 3:
        return "on ground that covers much of the site"
    pieces = shapely.get_parts(callout.shape)
    spot = max(pieces, key=lambda piece: (piece.area, piece.length)).representative_point()
    return describe_part_of_site(spot, exhibit.ground, exhibit.review.north_degrees)
