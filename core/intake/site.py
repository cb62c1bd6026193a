"""The site and its lots, from the layers that give either or both."""

from collections.abc import Collection
from dataclasses import dataclass

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.wording import format_count
from ..gis.shapes import difference, union
from ..model.notes import Note
from ..model.plan import Role
from .layers import LOT_ROLES
from .lots import snap_lots
from .repair import LayerLog
from .role_layers import RoleLayers
from .sheets import DETACHED_FT, drop_site_copies
from .source import geometry_array


@dataclass(frozen=True)
class Site:
    shape: BaseGeometry
    lots: tuple[Polygon, ...]
    copies: BaseGeometry  # where a drawing shows the site again
    notes: tuple[Note, ...]


def build_site(
    layers: RoleLayers, disturbed: BaseGeometry, reach_ft: float, picked: Collection[Role]
) -> Site:
    """The site and its lots, snapped together within `reach_ft`.

    What lies on a drawing's other sheets is also dropped from the site's own layers.
    """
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
            advice = Remedy(
                "If one is a setback, give --pick site=ID.", "If one is a setback, pick the site."
            )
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
        raise ChoiceNeededError(
            f"{log.label} has no parcel on the site.",
            Remedy(
                "Correct it, or give --layer parcels= for none.",
                "Correct it, or choose no layer as Lots.",
            ),
        )
    if not is_on_site.all():
        log.note(f"{format_count((~is_on_site).sum(), 'parcel')} off the site left out.")
    lots = snap_lots(list(parcels[is_on_site]), log, reach_ft)
    if not (uncovered := difference(interior, union(lots)).buffer(-0.5)).is_empty:
        text = f"its lots do not cover the site, as at {log.format_place(uncovered)}."
        log.note(f"{text} Only their edges count as property lines.", prominent=True)
    return lots


def _note_undisturbed_lots(lots: list[Polygon], disturbed: BaseGeometry, log: LayerLog) -> None:
    """Note the lots with no work on them.

    A survey often draws the neighbors' lots on the same layer as the site's.
    """
    shapely.prepare(disturbed)
    idle = geometry_array(lots)[~shapely.intersects(disturbed, lots)]
    if 0 < len(idle) < len(lots):
        log.note(
            f"the site includes {format_count(len(idle), 'lot')} with no disturbance "
            f"({shapely.area(idle).sum():,.0f} sq ft), as at {log.format_place(idle[0].point_on_surface())}. "
            "Check that none is a neighbour's.",
            prominent=True,
        )


def _note_distant_work(site: BaseGeometry, disturbed: BaseGeometry, log: LayerLog) -> None:
    if not site.intersects(disturbed):
        log.note(f"it lies wholly off the site, {site.distance(disturbed):,.0f} ft away.", prominent=True)
        return
    pieces = shapely.get_parts(disturbed)
    shapely.prepare(site)
    if len(far := pieces[~shapely.dwithin(site, pieces, DETACHED_FT)]):
        log.note(
            f"{shapely.area(far).sum():,.0f} sq ft lies far from the site, as at {log.format_place(far[0])}. "
            "It counts as disturbed: check that it is not a legend or a detail.",
            prominent=True,
        )
