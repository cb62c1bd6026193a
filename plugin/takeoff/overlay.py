"""What the map shows of a takeoff: its picks, what is proposed, and what a click would do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import shapely
from qgis.core import QgsRectangle
from shapely.geometry.base import BaseGeometry

from ...core.dock.pick_state import ClickOption, PickState
from ...core.dock.tracing import TRACED_ROLES
from ...core.intake.takeoff.candidates import CandidateKind
from ...core.model.plan import Role
from ...core.model.takeoff import XY
from ...core.outputs.maps.styles import takeoff_style
from ...processing.geometry import bounding_box
from ..map.backdrop import backdrop_extent

if TYPE_CHECKING:
    from .shape_picker import ShapePicker

Preview = tuple[list[BaseGeometry], str]  # shapes on the map, and words for beside the cursor
HOVER_COLOR, _SUGGESTED_COLOR = "#00a8d8", "#1769d6"
ROLE_COLORS = {role: line.color for role in TRACED_ROLES if (line := takeoff_style(role).line)}
_MIN_SHEET_SHARE = 0.1


def extent_to_show(state: PickState, sent_site: Sequence[BaseGeometry]) -> QgsRectangle:
    """The site, or its likeliest candidate, or else all of the source."""
    sites = (state.candidates_by_kind or {}).get(CandidateKind.SITE, ())
    likeliest = [state.source.to_map(candidate.shape) for candidate in sites[:1]]
    if state.takeoff.sheets:  # on which the lot may be found late, and a room or a symbol lead until then
        likeliest = [shape for shape in likeliest if shape.area > _MIN_SHEET_SHARE * backdrop_extent().area()]
    shapes = state.shapes(Role.SITE) or likeliest or sent_site
    return bounding_box(shapes) if shapes else backdrop_extent()


def draw_takeoff(picker: "ShapePicker", sent: Mapping[Role, Sequence[BaseGeometry]], suggests: bool) -> None:
    """Draw the proposal, any suggestions, and each role's picks or else the shapes that were `sent`."""
    state, proposal, bands = picker.pick_state, picker.proposal, picker.rubber_bands
    for role, candidates in proposal.items():
        shapes = [state.source.to_map(candidate.shape) for candidate in candidates]
        color, tint = ROLE_COLORS[role] if role else _SUGGESTED_COLOR, 0 if role is Role.SITE else 35
        bands.draw(f"proposed {role}", shapes, color, 3, tint, dashed=True)
    if suggests and not (picker.role in proposal or None in proposal):
        shapes = [state.source.to_map(offer.shape) for offer in state.suggested_candidates(picker.role)]
        bands.draw("suggested", shapes, _SUGGESTED_COLOR, dashed=True)
    for role in TRACED_ROLES:
        is_picked = (state.picks(role) or role in proposal) and not picker.is_over_layers
        shapes = [*state.shapes(role), *(() if is_picked else sent.get(role, ()))]
        tint = 70 if role is picker.role else 35
        bands.draw(role, shapes, ROLE_COLORS[role], 3, 0 if role is Role.SITE else tint)


def preview_outline(state: PickState, corners: Sequence[XY], corner: XY, is_line: bool) -> Preview:
    """An outline being traced or edited, with the corner that is under the pointer, and its size."""
    is_area = len(corners) > 2 and not is_line
    outline = shapely.Polygon(corners) if is_area else shapely.LineString([corners[0], *corners])
    shapes = [state.source.to_map(shape) for shape in (outline, shapely.Point(corner))]
    size = f"{shapes[0].area:,.0f} sq ft" if is_area else f"{shapes[0].length:,.1f} ft"
    return shapes, size if state.is_scaled else ""


def preview_option(state: PickState, options: Sequence[ClickOption], index: int, is_cutting: bool) -> Preview:
    """The shape that a click would take, drop or cut out."""
    shape = state.source.to_map((option := options[index]).candidate.shape)
    verb = "drop it" if option.existing_pick else "cut it out" if is_cutting else "take it"
    others = f"\nRight-click: next ({index + 1} of {len(options)})" if options[1:] else ""
    size = f"{option.candidate.sqft:,} sq ft. " if shape.area else f"{shape.length:,.0f} ft. "
    return [shape], f"{size if state.is_scaled else ''}Click to {verb}.{others}"
