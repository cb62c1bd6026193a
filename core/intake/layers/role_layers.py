"""The layers that have been read for each role, taken together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ...base.errors import ChoiceNeededError, Remedy
from ...base.formatting import format_brief_list
from ...gis.shapes import union
from ...model.notes import Note
from ...model.plan import Feature, Role, Surface
from .cleaning import LOT_ROLES, CleanLayer
from .impervious import read_surfaces
from .names import phase_in_name
from .off_plan import drop_legend, refuse_border
from .source import SourceLayer

_WGS84 = (
    "WGS 84 was taken to match the county's datum. The two differ by about 3 ft here, so the plan's position "
    "is uncertain by that much"
)
_Title = Callable[[SourceLayer], str]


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
        surfaces = []
        for layer in self[role]:
            surfaces += read_surfaces(layer.features, role, title(layer.source), layer.log)
        return tuple(surfaces)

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
