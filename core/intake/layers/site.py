"""The layers that have been read for each role, and the site and lots that they or a parcel number give.

Lots are made to share their edges, so that a hairline between two is not taken for the site's edge.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray, GeometryArray, IntArray
from ...base.errors import ChoiceNeededError, InputError, Remedy
from ...base.formatting import format_brief_list, format_count
from ...base.graphs import find_roots
from ...gis.shapes import difference, union
from ...gis.units import COUNTY_CRS
from ...model.notes import Note
from ...model.plan import Feature, Role, Surface
from .cleaning import LOT_ROLES, CleanLayer
from .impervious import read_surfaces
from .names import phase_in_name
from .off_plan import DETACHED_FT, drop_legend, drop_site_copies, refuse_border
from .outlines import drop_duplicates
from .repair import HAIRLINE_FT, LayerLog, parts_of_dimension
from .source import LayersByRole, Records, SourceLayer, geometry_array

_WGS84 = (
    "WGS 84 was taken to match the county's datum. The two differ by about 3 ft here, so the plan's position "
    "is uncertain by that much"
)
_Title = Callable[[SourceLayer], str]
COUNTY_SITE_NAME = "The county's tax parcels"


class RoleLayers(dict[Role, list[CleanLayer]]):
    """Clean layers by role. For a role with no layer the methods give None, unlike for an empty layer."""

    def all_layers(self) -> list[CleanLayer]:
        return [layer for layers in self.values() for layer in layers]

    def features(self, role: Role) -> tuple[Feature, ...] | None:
        if role not in self:
            return None
        return tuple(feature for layer in self[role] for feature in layer.features)

    def shapes(self, role: Role) -> tuple[BaseGeometry, ...] | None:
        features = self.features(role)
        return None if features is None else tuple(feature.shape for feature in features)

    def features_with_phase(self, role: Role, title: _Title) -> tuple[Feature, ...] | None:
        """Features, with the phase that their layer's name gives where they state none."""
        if role not in self:
            return None
        features = []
        for layer in self[role]:
            phase = phase_in_name(title(layer.source))
            if phase and not any("phase" in feature.fields for feature in layer.features):
                layer.log.note(f"its name was taken to mean {phase} development.")
                features += [replace(own, fields={"phase": phase, **own.fields}) for own in layer.features]
            else:
                features += layer.features
        return tuple(features)

    def surfaces(self, role: Role, title: _Title) -> tuple[Surface, ...] | None:
        if role not in self:
            return None
        read = (read_surfaces(layer.features, role, title(layer.source), layer.log) for layer in self[role])
        return tuple(chain.from_iterable(read))

    def drop_legends(self) -> None:
        """Remove a legend's swatches from a drawing's layers, and refuse its border as the site."""
        if not any(layer.source.drawing for layer in self.all_layers()):
            return
        for layer in (*self.get(Role.SITE, ()), *self.get(Role.PARCELS, ())):
            refuse_border(layer)
        lots = self.shapes(Role.SITE) or self.shapes(Role.PARCELS) or ()
        work = union(self.shapes(Role.DISTURBED) or ())
        for role, layers in self.items():
            layers[:] = [drop_legend(layer, work if role in LOT_ROLES else union(lots)) for layer in layers]


def check_coordinate_systems(drawn: Sequence[CleanLayer], is_placed: bool) -> list[Note]:
    """Notes on the systems of layers that are all located, or all local and then of one unit."""
    systems, notes = [layer.placed.system for layer in drawn], []
    if len({system.feet_per_unit for system in systems}) > 1 and any(system.is_local for system in systems):
        advice = Remedy("Give --units.", "Choose the units under Layers.")
        raise ChoiceNeededError("The layers are in local coordinates but disagree on their units.", advice)
    if is_placed and not any(system.placement for system in systems):
        notes.append(Note("The plan states its own coordinate system, so the placement was not used.", True))
    on_wgs84 = [layer.source.name for layer in drawn if layer.placed.system.is_wgs84]
    if len(on_wgs84) == len(drawn) > 0:
        notes.append(Note(f"{_WGS84}."))
    elif on_wgs84:
        names = format_brief_list(on_wgs84)
        notes.append(Note(f"{_WGS84}, as is the fit of {names} to the other layers.", prominent=True))
    return notes


@dataclass(frozen=True)
class Site:
    shape: BaseGeometry
    lots: tuple[Polygon, ...]
    copies: BaseGeometry  # where a drawing shows the site again
    notes: tuple[Note, ...]


def build_site(layers: RoleLayers, disturbed: BaseGeometry, reach_ft: float, picked: LayersByRole) -> Site:
    """The site and its lots, snapped within `reach_ft`. Copies on other sheets are dropped from `layers`."""
    roles = [role for role in LOT_ROLES if layers.shapes(role)]
    if not roles:
        empty = (layers.get(Role.SITE) or layers[Role.PARCELS])[0]
        raise InputError(f"{empty.log.label}, the site, is empty. Draw the site's boundary or its lots.")
    trimmed = [drop_site_copies(layer, disturbed) for layer in layers[roles[0]]]
    layers[roles[0]] = [layer for layer, _ in trimmed]
    log, notes = trimmed[0][0].log, []
    lots = snap_lots(layers.shapes(roles[0]) or (), log, reach_ft)
    site = union(lots)
    if len(roles) > 1:
        lots = _lots_on(layers, site, reach_ft)
    elif layers[roles[0]][0].source.is_drawing:
        _note_undisturbed_lots(lots, disturbed, log)
        if len(lots) > 1 and picked and roles[0] not in picked:
            text = f"{log.label} divides the site. Its inner lines count as property lines."
            doubt = "If one is a setback"
            advice = Remedy(f"{doubt}, give --pick site=ID.", f"{doubt}, pick the site.")
            notes.append(Note.with_advice(text, advice, prominent=True))
    if not disturbed.is_empty:
        _note_distant_work(site, disturbed, layers[Role.DISTURBED][0].log)
    return Site(site, tuple(lots), union([elsewhere for _, elsewhere in trimmed]), tuple(notes))


def _lots_on(layers: RoleLayers, site: BaseGeometry, reach_ft: float) -> list[Polygon]:
    """The parcels that the site lies on. A parcel layer often has the neighbors' too."""
    parcels, log = geometry_array(layers.shapes(Role.PARCELS) or ()), layers[Role.PARCELS][0].log
    interior = site.buffer(-0.5)
    shapely.prepare(interior)
    is_on_site = shapely.intersects(interior, parcels)
    if not is_on_site.any():
        to_type = "Correct it, or give --layer parcels= for none."
        advice = Remedy(to_type, "Correct it, or choose no layer as Lots.")
        raise ChoiceNeededError(f"{log.label} has no parcel on the site.", advice)
    if not is_on_site.all():
        log.note(f"{format_count((~is_on_site).sum(), 'parcel')} off the site left out.")
    lots = snap_lots(list(parcels[is_on_site]), log, reach_ft)
    if not (uncovered := difference(interior, union(lots)).buffer(-0.5)).is_empty:
        log.warn_at("its lots do not cover the site", uncovered, "Only their edges count as property lines.")
    return lots


def _note_undisturbed_lots(lots: list[Polygon], disturbed: BaseGeometry, log: LayerLog) -> None:
    """Note the lots with no work on them. A survey often draws the neighbors' on the site's own layer."""
    shapely.prepare(disturbed)
    idle = geometry_array(lots)[~shapely.intersects(disturbed, lots)]
    if 0 < len(idle) < len(lots):
        count, area = format_count(len(idle), "lot"), shapely.area(idle).sum()
        text = f"the site includes {count} with no disturbance ({area:,.0f} sq ft)"
        log.warn_at(text, idle[0].point_on_surface(), "Check that none is a neighbor's.")


def _note_distant_work(site: BaseGeometry, disturbed: BaseGeometry, log: LayerLog) -> None:
    if not site.intersects(disturbed):
        log.warn(f"it lies wholly off the site, {site.distance(disturbed):,.0f} ft away.")
        return
    pieces = shapely.get_parts(disturbed)
    shapely.prepare(site)
    if len(far := pieces[~shapely.dwithin(site, pieces, DETACHED_FT)]):
        advice = "It counts as disturbed: check that it is not a legend or a detail."
        log.warn_at(f"{shapely.area(far).sum():,.0f} sq ft lies far from the site", far[0], advice)


def snap_lots(shapes: Sequence[BaseGeometry], log: LayerLog, reach_ft: float = HAIRLINE_FT) -> list[Polygon]:
    """Each separate polygon once, with vertices that lie within reach of a neighbor made common to both."""
    lots = drop_duplicates(parts_of_dimension(geometry_array(shapes), 2))
    if len(lots) < 2:
        return list(lots)
    rings, lot_of_ring = shapely.get_rings(lots, return_index=True)
    drawn, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    owners = lot_of_ring[ring_of_point]
    points = _snap_to_vertices(drawn, owners, reach_ft)
    places, additions = _vertices_to_insert(points, ring_of_point, owners, reach_ft)
    if not len(places) and (points == drawn).all():
        return list(lots)
    indices = np.insert(ring_of_point, places, ring_of_point[places])
    rings = shapely.linearrings(np.insert(points, places, additions, axis=0), indices=indices)
    snapped = shapely.polygons(rings, indices=lot_of_ring)
    is_invalid = ~shapely.is_valid(snapped)
    snapped[is_invalid] = [union([shapely.make_valid(lot)]) for lot in snapped[is_invalid]]
    if np.abs(shapely.area(snapped) - shapely.area(lots)).max() > 0.005:
        change = union(snapped).area - union(lots).area
        log.note(f"lots within {reach_ft:.2g} ft of each other were snapped together.", area_sqft=change)
    return list(parts_of_dimension(snapped, 2))


def _snap_to_vertices(points: FloatArray, owners: IntArray, reach_ft: float) -> FloatArray:
    """Move each vertex to the nearest one of an earlier lot."""
    vertices = shapely.points(points)
    later, earlier = shapely.STRtree(vertices).query(vertices, "dwithin", reach_ft)
    is_pair = owners[earlier] < owners[later]
    later, earlier = later[is_pair], earlier[is_pair]
    order = np.lexsort((earlier, np.hypot(*(points[later] - points[earlier]).T), later))
    movers, first = np.unique(later[order], return_index=True)
    target = np.arange(len(points))
    target[movers] = earlier[order][first]
    return points[find_roots(target)]


def _vertices_to_insert(
    points: FloatArray, ring_of_point: IntArray, owners: IntArray, reach_ft: float
) -> tuple[IntArray, FloatArray]:
    """Where to insert which vertices, so that a side passes through each corner that all but lies on it."""
    starts = np.flatnonzero(ring_of_point[:-1] == ring_of_point[1:])
    sides: GeometryArray = shapely.linestrings(np.stack([points[starts], points[starts + 1]], axis=1))
    vertices = shapely.points(points)
    corner, side = shapely.STRtree(sides).query(vertices, "dwithin", reach_ft)
    is_foreign = owners[corner] != owners[starts[side]]
    corner, side = corner[is_foreign], side[is_foreign]
    # A corner joins only the nearest side of each neighbor, and none if it is already that lot's vertex.
    place_of_point = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    pair = place_of_point[corner] * (owners.max() + 1) + owners[starts[side]]
    order = np.lexsort((shapely.distance(vertices[corner], sides[side]), pair))
    chosen = order[np.unique(pair[order], return_index=True)[1]]
    chosen = chosen[~np.isin(pair[chosen], place_of_point * (owners.max() + 1) + owners)]
    corner, side = corner[chosen], side[chosen]
    along = np.hypot(*(points[corner] - points[starts[side]]).T)
    order = np.lexsort((along, side))
    return starts[side[order]] + 1, points[corner[order]]


def county_site_layer(number: str, parcels: Sequence[Feature]) -> SourceLayer:
    text = f"The plan draws no site, so the county's tax parcels gave it, by the number {number}."
    note = Note(f"{text} A tax map is no survey, and its lines may lie some feet from the true ones.")
    shapes = geometry_array([parcel.shape for parcel in parcels])
    fields = [{"lot": parcel.fields["parcel_number"]} for parcel in parcels]
    read = partial(Records, shapes, fields, COUNTY_CRS, notes=(note,))
    return SourceLayer(COUNTY_SITE_NAME, "the office's layers", len(parcels), read, COUNTY_SITE_NAME)
