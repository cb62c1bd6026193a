"""The sheets that a review's areas were taken off, with the shapes to show over each."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_list, format_number
from ..gis.shapes import union, union_lines
from ..model.plan import ROLE_LABELS, Role
from ..model.review import Review
from ..model.sheets import SHEETS_LAYER, SheetPicture, SheetTakeoff, SheetUse
from .maps.figure import MapFigure, picture_map
from .maps.scene import MapLayer
from .maps.styles import takeoff_style

_AREA_ROLES = (
    Role.IMPERVIOUS_EXISTING,
    Role.DISTURBED,
    Role.IMPERVIOUS_PROPOSED,
    Role.SEDIMENT_TRAPS,
    Role.TRACKING_PADS,
)
_LINE_ROLES = (Role.CHANNELS, Role.DRIVES, Role.SEDIMENT_BARRIERS)


@dataclass(frozen=True)
class SheetOverlay:
    """The picture of a plan sheet, with the shapes that were taken off it."""

    use: SheetUse
    picture: SheetPicture
    shapes: dict[Role, BaseGeometry]  # on the plan, from the bottom up. The site is its property lines

    @property
    def layers(self) -> tuple[MapLayer, ...]:
        return tuple(MapLayer(takeoff_style(role), (shape,)) for role, shape in self.shapes.items())

    @property
    def figure(self) -> MapFigure:
        layers = [MapLayer(layer.style, tuple(map(self.to_pixels, layer.shapes))) for layer in self.layers]
        return picture_map(self.picture.png, self.picture.columns, self.picture.rows, layers)

    def to_pixels(self, shape: BaseGeometry) -> BaseGeometry:
        """A shape on the plan, in the picture's pixels."""
        a, b, c, d, e, f = self.picture.matrix
        inverse = np.linalg.inv([[a, b], [c, d]])
        return shapely.transform(shape, lambda points: (points - (e, f)) @ inverse)

    def to_page(self, shape: BaseGeometry) -> BaseGeometry:
        """A shape on the plan, in points on the sheet."""
        left, top, pixel_pt = self.picture.on_page
        return shapely.transform(self.to_pixels(shape), lambda pixels: pixels * pixel_pt + (left, top))


def sheet_overlays(review: Review) -> list[SheetOverlay]:
    """An overlay for each sheet that the review kept a picture of."""
    saved = map(SheetPicture.from_feature, review.layers.get(SHEETS_LAYER, ()))
    pictures, overlays = {picture.title: picture for picture in saved}, []
    for use in review.taken_off.sheets if review.taken_off else ():
        if use.title in pictures:
            roles = [*(role for role in (*_AREA_ROLES, *_LINE_ROLES) if role in use.roles), Role.SITE]
            shapes = {role: shape for role in roles if (shape := _role_shape(review, role))}
            overlays.append(SheetOverlay(use, pictures[use.title], shapes))
    return overlays


def _role_shape(review: Review, role: Role) -> BaseGeometry:
    if role is Role.SITE:
        return union_lines(lot.shape.boundary for lot in review.layers.get("lots", ()))
    shapes = [feature.shape for feature in review.layers.get(role, ())]
    return union_lines(shapes) if role in _LINE_ROLES else union(shapes)


def takeoff_statement(taken_off: SheetTakeoff) -> str:
    """The sentences that say which sheets the areas were taken off."""
    sheets = format_list(f"{use.title} ({use.scale})" for use in taken_off.sheets)
    return f"The areas were taken off {sheets}. They are not a survey, nor the designer's own figures."


def error_statement(taken_off: SheetTakeoff) -> str:
    """The sentence that gives the method's error for each role."""
    shares = (
        f"{format_number(round(100 * share, 1))}% for {ROLE_LABELS[Role(role)].lower()}"
        for role, share in taken_off.error_shares.items()
    )
    return f"The method's error is taken to be {format_list(shares)}."
