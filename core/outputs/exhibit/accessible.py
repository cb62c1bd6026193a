"""The exhibit as plain HTML, for a screen reader or a large font."""

from collections.abc import Sequence

import shapely

from ...base.formatting import format_list
from ...base.ownership import SealedPage
from ..report.rendering import render_page
from ..tables.table import Table
from .content import Callout, Exhibit, ExhibitSheet, Insets, TextKind
from .labels import NUMBER_KINDS
from .views import bounds_center, size_ft

_GENERATOR = "planreview exhibit"
EXHIBIT_PAGE = SealedPage("exhibit", f'content="{_GENERATOR}"')


def exhibit_html(exhibits: Sequence[Exhibit]) -> str:
    """One page with all the words of the exhibits, and each map described."""
    page = render_page(
        "exhibit.html", exhibits=exhibits, generator=_GENERATOR, describe=_describe_map, kind=_block_kind
    )
    return EXHIBIT_PAGE.seal(page).decode()


def _block_kind(block: object) -> str:
    return "table" if isinstance(block, Table) else "insets" if isinstance(block, Insets) else "paragraph"


def _describe_map(exhibit: Exhibit, sheet: ExhibitSheet) -> tuple[str, list[str]]:
    """What the map draws, and where each of its callouts points."""
    near = sheet.focus.envelope
    shown = [layer for layer in reversed(sheet.layers) if shapely.intersects(near, list(layer.shapes)).any()]
    things = [layer.style.label.lower() for layer in shown if not layer.style.key.endswith("_edge")]
    things += ["shaded relief and contours"] if sheet.terrain else []
    names = [
        c.text
        for c in sheet.callouts
        if c.kind in (TextKind.WATER, TextKind.ROAD) and c.shape.intersects(near)
    ]
    summary = f"The map shows: {'; '.join(things)}." + (f" It names {format_list(names)}." if names else "")
    pointers = [callout for callout in sheet.callouts if callout.kind in (*NUMBER_KINDS, TextKind.NOTE)]
    return summary, [
        f"{_callout_name(callout)}: marked {_describe_position(callout, exhibit)}." for callout in pointers
    ]


def _callout_name(callout: Callout) -> str:
    return (
        f"{callout.kind.capitalize()} {callout.text}"
        if callout.kind in NUMBER_KINDS
        else callout.text.replace("\n", " ")
    )


def _describe_position(callout: Callout, exhibit: Exhibit) -> str:
    """Where on the site a callout points, by the compass."""
    if callout.shape.area > exhibit.ground.area / 3:
        return "on ground that covers much of the site"
    pieces = shapely.get_parts(callout.shape)
    spot = max(pieces, key=lambda piece: (piece.area, piece.length)).representative_point()
    (x, y), (across, up) = bounds_center(exhibit.ground), size_ft(exhibit.ground)
    way = "north" if spot.y - y > up / 6 else "south" if y - spot.y > up / 6 else ""
    way += "east" if spot.x - x > across / 6 else "west" if x - spot.x > across / 6 else ""
    if not way:
        return "near the middle of the site"
    return f"in the {way} of the site" if exhibit.ground.envelope.covers(spot) else f"{way} of the site"
