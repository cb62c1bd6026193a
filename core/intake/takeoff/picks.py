"""A submission's drawings: what they offer, and a reviewer's picks from them as layers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import ChoiceNeededError, InputError, Remedy
from ...base.formatting import format_list
from ...base.progress import SILENT, Progress
from ...gis.shapes import difference, intersection, sqft, union
from ...gis.units import COUNTY_CRS
from ...model.notes import Note
from ...model.plan import PRACTICE_ROLES, ROLE_LABELS, Role
from ...model.takeoff import NO_SHAPE, Pick
from ..layers.cleaning import LINE_ROLES, LOT_ROLES
from ..layers.coordinates import CoordinateSettings
from ..layers.source import LayersByRole, Records, SourceLayer, geometry_array
from .cad.view import DrawingView, make_view
from .candidates import KIND_OF_ROLE, OVER_LAYERS, Candidate, CandidateKind, PickSource
from .linework import Text
from .parcel_fit import NumberedParcel
from .stated_areas import StatedArea, compare_with_stated, find_stated_areas

CandidatesByKind = Mapping[CandidateKind, Sequence[tuple[str, Candidate]]]  # with their files, best first

_PICKS_FOR = "picks for "
_OFFERED_IN_A_REFUSAL = 3
_LONGEST_ID_SHOWN = 60
# While the dock shows a drawing, each reading of its submission finds the search already done.
_OPEN_VIEWS: WeakValueDictionary[tuple[object, ...], DrawingView] = WeakValueDictionary()


class PickNeededError(InputError):
    """A refusal that picking from a drawing would settle."""

    def __init__(self, to_type: str, in_dock: str, roles: tuple[Role, ...]) -> None:
        super().__init__(to_type, in_dock, roles)
        self._to_type, self._in_dock, self.roles = to_type, in_dock, roles

    def __str__(self) -> str:
        return self._to_type

    @property
    def in_dock(self) -> str:
        return self._in_dock


@dataclass(frozen=True)
class ResolvedPick:
    pick: Pick
    source: PickSource
    candidate: Candidate

    @property
    def note(self) -> Note:
        found, source, label = self.candidate, self.source, ROLE_LABELS[self.pick.role].lower()
        size = f"{found.sqft:,} sq ft" if found.shape.area else f"{source.to_map(found.shape).length:,.1f} ft"
        what = f"cut {size} out of the {label}" if self.pick.is_cut else f"picked {size} as {label}"
        if source == OVER_LAYERS:
            what = what if self.pick.is_cut else f"added {size} to the {label}"
            return Note(f"Drawing on the map, the reviewer {what}. That is not in the layers sent.", True)
        return Note(f"In {source.file}, the reviewer {what}: {found.reasons[0]}.")


PicksByRole = dict[Role, list[ResolvedPick]]


class Drawings:
    """A submission's CAD drawings. Each is viewed when needed, unplaced: picks are placed as any layer is."""

    def __init__(
        self,
        layers: Sequence[SourceLayer],
        settings: CoordinateSettings,
        find_parcels: Callable[[Sequence[Text]], Sequence[NumberedParcel]],
    ) -> None:
        self._find_parcels = find_parcels
        self.files = {layer.file: layer.drawing for layer in layers if layer.drawing}
        self._unplaced, self.placement = replace(settings, placement=None), settings.placement
        self._views: tuple[DrawingView, ...] | None = None

    def views(self, progress: Progress = SILENT) -> tuple[DrawingView, ...]:
        if self._views is None:
            views = []
            for file, drawing in self.files.items():
                parcels = self._find_parcels(drawing.read_text().texts)
                parcel = parcels[0].shape if len(parcels) == 1 else None
                key = (file, drawing.sha256, self._unplaced, parcel)
                if (view := _OPEN_VIEWS.get(key)) is None:
                    linework = drawing.read_linework(progress)
                    view = _OPEN_VIEWS[key] = make_view(file, linework, self._unplaced, parcel)
                views.append(view)
            self._views = tuple(views)
        return self._views

    def candidates(self, progress: Progress = SILENT) -> CandidatesByKind:
        """The candidates of all the drawings, best first."""
        offers: dict[CandidateKind, list[tuple[str, Candidate]]] = {kind: [] for kind in CandidateKind}
        for view in self.views(progress.part(0, 0.3)):
            for kind, candidates in view.candidates(progress.part(0.3, 1)).items():
                offers[kind] += [(view.file, candidate) for candidate in candidates]
        return {kind: sorted(pairs, key=lambda pair: -pair[1].score) for kind, pairs in offers.items()}

    def with_candidates(
        self, refusal: InputError, roles: Iterable[Role], lists_candidates: bool, progress: Progress
    ) -> InputError:
        """The refusal, with the best candidates for the roles that names did not settle."""
        pickable = (Role.SITE if role is Role.PARCELS else role for role in roles if role in KIND_OF_ROLE)
        labels: dict[Role, str] = {role: ROLE_LABELS[role].lower() for role in pickable}
        if not (labels and self.files):
            return refusal
        lines = [str(refusal)]
        with suppress(InputError):  # a drawing that is too large to search may still be read by layer
            if lists_candidates:
                lines += _advice_to_pick(self.candidates(progress), labels)
        needed = format_list(labels.values(), "and the")
        in_dock = f"The layer names do not settle the {needed}. Pick on the drawing, or choose under Layers."
        is_about_names = isinstance(refusal, ChoiceNeededError)
        in_dock = in_dock if is_about_names else f"{refusal.in_dock} Or pick its shape on the drawing."
        return PickNeededError("\n".join(lines), in_dock, tuple(labels))

    def layers_from_picks(self, picks: Sequence[Pick], progress: Progress) -> LayersByRole:
        """A layer for each role and drawing. With no drawing, practices may be traced over the map."""
        drawn = [pick for pick in picks if pick.id != NO_SHAPE]
        strays = [pick for pick in drawn if not (pick.role in PRACTICE_ROLES and pick.selection.is_traced)]
        if strays and not self.files:
            cause = f"A shape is picked for {strays[0].role}, but the submission holds no drawing."
            raise ChoiceNeededError(cause, Remedy("Leave out --pick.", "Clear the picks."))
        layers: LayersByRole = defaultdict(list)
        for role, chosen in resolve_picks(picks, (drawn and self.views(progress)) or [OVER_LAYERS]).items():
            if not chosen:
                layers[role].append(picks_layer(role, "", []))
            elif not self.files:
                layer = picks_layer(role, OVER_LAYERS.file, chosen, crs=COUNTY_CRS)
                layers[role].append(replace(layer, is_added=True))
            for view in self.views() if chosen else ():
                if own := [resolved for resolved in chosen if resolved.source is view]:
                    frame: dict[str, Any] = {"units": view.linework.units, "crs_sample": view.crs_sample}
                    layer = picks_layer(role, view.file, own, view.linework.omissions, **frame)
                    layers[role].append(replace(layer, is_drawing=True))
        return dict(layers)

    def stated_area_notes(self, files: set[str], shapes: Mapping[Role, list[BaseGeometry]]) -> Iterator[Note]:
        """Notes that set each total which the drawings in use state beside the one that was measured."""
        stated: list[StatedArea] = []
        for drawing in (drawing for file, drawing in self.files.items() if file in files):
            with suppress(InputError):
                stated += find_stated_areas(drawing.read_text())
        return compare_with_stated(stated, shapes, "drawing")

    def uncounted_notes(self, files: set[str], shapes: Mapping[Role, list[BaseGeometry]]) -> Iterator[Note]:
        """Notes on the roofs and paving that those drawings label, and that are in no impervious area."""
        for view in (view for view in (self.views() if files else ()) if view.file in files):
            if labels := view.with_placement(self.placement).uncounted_surfaces(shapes):
                yield Note(f"Labeled on the site, but not counted as impervious: {labels}.", prominent=True)

    def local_views(self, progress: Progress = SILENT) -> list[DrawingView]:
        """The drawings that are in local coordinates. None, where they are too large to show."""
        with suppress(InputError):
            return [view for view in self.views(progress) if not view.located]
        return []


def _advice_to_pick(offers: CandidatesByKind, labels: Mapping[Role, str]) -> Iterator[str]:
    for role, label in labels.items():
        if best := format_candidates(offers, role, _OFFERED_IN_A_REFUSAL):
            yield f"Or pick the {label} from the drawing. The likeliest shapes:"
            yield from (f"  {line}" for line in best)
    yield "Check a shape against the plan before you --pick it. `planreview inspect` lists more."


def picks_layer(
    role: Role, file: str, picks: Sequence[ResolvedPick], omissions: Sequence[str] = (), **frame: Any
) -> SourceLayer:
    """A role's picks as a layer. `frame` is what its Records say of their coordinates."""

    def read() -> Records:
        by_page = sorted(picks, key=lambda own: own.pick.selection.page or 0)
        rows = [(own.pick.columns, shape) for own, shape in apply_cuts(by_page)]
        if role is Role.SITE and picks and picks[0].pick.selection.page is not None:
            lots = defaultdict(list)  # on a sheet, a patch added to a lot makes no property line
            for columns, shape in rows:
                lots[tuple(columns.items())].append(shape)
            rows = [(dict(columns), union(shapes)) for columns, shapes in lots.items()]
        notes = [own.note for own in picks] or [Note(f"The reviewer found no {role} on the plan.")]
        notes += [Note(text, prominent=True) for text in omissions]
        shapes, fields = geometry_array([shape for _, shape in rows]), [columns for columns, _ in rows]
        return Records(shapes, fields, notes=tuple(notes), **frame)

    name, count = _PICKS_FOR + role, sum(not resolved.pick.is_cut for resolved in picks)
    return SourceLayer(name, file, count, read, name, is_picked=True)


def is_picks_layer(layer_name: str) -> bool:
    """Whether a layer's name is one that `picks_layer` gives."""
    return layer_name.startswith(_PICKS_FOR) and layer_name.removeprefix(_PICKS_FOR) in tuple(Role)


def resolve_pick(pick: Pick, sources: Sequence[PickSource]) -> ResolvedPick:
    """Find a pick's shape in the first source that has it. One gone or of the wrong kind is refused."""
    for source in sources:
        if found := source.find(pick.selection):
            if (found.shape.area == 0) != (pick.role in LINE_ROLES):
                needed = "a center line, as along_X_Y_X_Y" if pick.role in LINE_ROLES else "an area"
                raise InputError(f"The pick for {pick.role} must be {needed}. Pick it again.")
            return ResolvedPick(pick, source, found)
    label, shown = ROLE_LABELS[pick.role].lower(), pick.id[:_LONGEST_ID_SHOWN]
    cause = f"The shape '{shown}', picked for {pick.role}, is not in the drawing, or has changed."
    advice = Remedy("Take its id from `planreview inspect`.", f"Pick the {label} again.")
    raise ChoiceNeededError(cause, advice)


def resolve_picks(picks: Sequence[Pick], sources: Sequence[PickSource]) -> PicksByRole:
    """Each role's picks with their shapes. Picks that contradict each other are refused."""
    found = [resolve_pick(pick, sources) for pick in picks if pick.id != NO_SHAPE]
    by_role: PicksByRole = {pick.role: [] for pick in picks}
    by_role |= group_and_clip(found)
    for pick in picks:
        if pick.id == NO_SHAPE and by_role[pick.role]:
            raise InputError(f"{pick.role} is picked both as a shape and as {NO_SHAPE}. Keep one.")
    for first in {(own.pick.role, own.source.file): own.pick for own in reversed(found)}.values():
        if first.is_cut:
            cause = f"A shape is cut out of {first.role} before any is picked."
            raise InputError(f"{cause} Put the cut after it.")
    for own in (own for chosen in by_role.values() for own in chosen if own.candidate.shape.is_empty):
        cause = f"A shape for {own.pick.role} is to be clipped to the site, but lies on no site"
        advice = Remedy("Pick the site, or leave out the clip.", "Pick the site, or drop the shape.")
        raise ChoiceNeededError(f"{cause} that is picked.", advice)
    return by_role


def group_and_clip(picks: Sequence[ResolvedPick]) -> PicksByRole:
    """The picks by role, with those that are clipped cut down to the site."""

    def frame(own: ResolvedPick) -> str:  # a takeoff's pages share their coordinates, and drawings need not
        return own.source.file if own.pick.selection.page is None else ""

    sites = {}
    for name in {frame(own) for own in picks if own.pick.is_clipped}:
        lots = ([own for own in picks if own.pick.role is role and frame(own) == name] for role in LOT_ROLES)
        sites[name] = union(shape for _, shape in apply_cuts(next(filter(None, lots), [])))
    by_role: PicksByRole = {}
    for own in picks:
        if own.pick.is_clipped:
            shape, (how, *why) = intersection(own.candidate.shape, sites[frame(own)]), own.candidate.reasons
            size, reasons = sqft(own.source.to_map(shape)), (f"{how}, clipped to the site", *why)
            own = replace(own, candidate=replace(own.candidate, shape=shape, sqft=size, reasons=reasons))
        by_role.setdefault(own.pick.role, []).append(own)
    return by_role


def apply_cuts(picks: Sequence[ResolvedPick]) -> list[tuple[ResolvedPick, BaseGeometry]]:
    """One role's shapes, each less what was cut out after it on its own drawing or page."""
    cuts = shapely.STRtree([own.candidate.shape if own.pick.is_cut else None for own in picks])
    shapes = []
    for place, own in enumerate(picks):
        if not own.pick.is_cut:
            shape = own.candidate.shape
            for index in sorted(cuts.query(shape)):
                if index > place and picks[index].source.file == own.source.file:
                    shape = difference(shape, picks[index].candidate.shape)
            shapes.append((own, shape))
    return [(own, shape) for own, shape in shapes if not shape.is_empty]


def drop_idle_cuts(picks: Iterable[Pick]) -> list[Pick]:
    """The picks, less each cut that has no shape before it in its role and on its page."""
    kept, begun = [], set()
    for pick in picks:
        if not pick.is_cut:
            begun.add((pick.role, pick.selection.page))
        if (pick.role, pick.selection.page) in begun:
            kept.append(pick)
    return kept


def format_candidates(offers: CandidatesByKind, role: Role, most: int) -> list[str]:
    """A line for each of a role's best candidates, with the words that take it."""
    pairs = offers[KIND_OF_ROLE[role]]
    has_several = len({file for file, _ in pairs}) > 1
    return [
        f"--pick {Pick(role, candidate.id, candidate.surface).argument}  {candidate.sqft:,} sq ft"
        f"{f' in {file}' if has_several else ''}: {'; '.join(candidate.reasons)}"
        for file, candidate in pairs[:most]
    ]
