"""The exhibit as plain HTML, for a screen reader or a large font."""

from collections.abc import Sequence

import shapely

from ...base.formatting import format_list
from ...base.ownership import SealedPage
from ...gis.place_names import describe_part_of_site
from ..report.rendering import render_page
from .content import Callout, Exhibit, ExhibitSheet, TextKind
from .labels import LEADER_KINDS, NUMBER_KINDS

_GENERATOR = "planreview exhibit"
EXHIBIT_PAGE = SealedPage("exhibit", f'content="{_GENERATOR}"')


def exhibit_html(exhibits: Sequence[Exhibit]) -> str:
    """One page with all the words of the exhibits, and each map described."""
    page = render_page("exhibit.html", exhibits=exhibits, generator=_GENERATOR, describe=_describe_map)
    return EXHIBIT_PAGE.seal(page).decode()


def _describe_map(exhibit: Exhibit, sheet: ExhibitSheet) -> tuple[str, list[str]]:
    """What the map draws, and where each of its callouts points."""
    near = sheet.focus.envelope
    shown = [layer for layer in reversed(sheet.layers) if shapely.intersects(near, list(layer.shapes)).any()]
    things = [layer.style.label.lower() for layer in shown if not layer.style.key.endswith("_edge")]
    things += ["shaded relief and contours"] if sheet.terrain else []
    names = [
        callout.text
        for callout in sheet.callouts
        if callout.kind in (TextKind.WATER, TextKind.ROAD) and callout.shape.intersects(near)
    ]
    summary = f"The map shows: {'; '.join(things)}." + (f" It names {format_list(names)}." if names else "")
    pointers = [callout for callout in sheet.callouts if callout.kind in LEADER_KINDS]
    return summary, [f"{_callout_name(c)}: marked {_describe_position(c, exhibit)}." for c in pointers]


def _callout_name(callout: Callout) -> str:
    if callout.kind in NUMBER_KINDS:
        return f"{callout.kind.capitalize()} {callout.text}"
    return callout.text.replace("\n", " ")


def _describe_position(callout: Callout, exhibit: Exhibit) -> str:
    """Where on the site a callout points."""
    if callout.shape.area > exhibit.ground.area / 3:
        return "on ground that covers much of the site"
    pieces = shapely.get_parts(callout.shape)
    spot = max(pieces, key=lambda piece: (piece.area, piece.length)).representative_point()
    return describe_part_of_site(spot, exhibit.ground, exhibit.north_degrees)
