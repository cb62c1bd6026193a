"""A submission's drawings: what they offer, and a reviewer's picks from them as layers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from shapely.geometry.base import BaseGeometry

from ...base.errors import ChoiceNeededError, InputError, Remedy
from ...base.formatting import format_list
from ...base.progress import SILENT, Progress
from ...gis.shapes import difference, sqft, union
from ...gis.units import FEET_PER_METER
from ...gis.vectors import Bounds
from ...model.notes import Note
from ...model.plan import ROLE_LABELS, Role
from ...model.takeoff import NO_SHAPE, Pick, Placement
from ..layers.cleaning import LINE_ROLES
from ..layers.source import Records, SourceLayer, geometry_array
from .cad.view import DrawingView, make_view
from .candidates import KIND_OF_ROLE, Candidate, CandidateKind, PickSource
from .stated_areas import StatedArea, find_stated_areas, nearest_total

CandidatesByKind = Mapping[
    CandidateKind, Sequence[tuple[str, Candidate]]
]  # with the file of each, best first

_PICKS_FOR = "picks for "
_UNIT_RATIOS = [ratio**power for ratio in (12, FEET_PER_METER, 12 * FEET_PER_METER) for power in (2, -2)]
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
    """A pick, with the shape that it names and the source that has it."""

    pick: Pick
    source: PickSource
    candidate: Candidate

    @property
    def note(self) -> Note:
        found, source, label = self.candidate, self.source, ROLE_LABELS[self.pick.role].lower()
        size = f"{found.sqft:,} sq ft" if found.shape.area else f"{source.to_map(found.shape).length:,.1f} ft"
        what = f"cut {size} out of the {label}" if self.pick.is_cut else f"picked {size} as {label}"
        return Note(f"In {source.file}, the reviewer {what}: {found.reasons[0]}.")


class Drawings:
    """A submission's CAD drawings.

    Each is viewed only when first needed, and unplaced: layers of picks are placed like any others.
    """

    def __init__(
        self, layers: Sequence[SourceLayer], units: str | None, extent_ft: Bounds, placement: Placement | None
    ) -> None:
        self.files = {layer.file: layer.drawing for layer in layers if layer.drawing}
        self._units_and_extent, self.placement = (units, extent_ft), placement
        self._views: tuple[DrawingView, ...] | None = None

    def views(self, progress: Progress = SILENT) -> tuple[DrawingView, ...]:
        if self._views is None:
            views = []
            for file, drawing in self.files.items():
                key = (file, drawing.sha256, *self._units_and_extent)
                if (view := _OPEN_VIEWS.get(key)) is None:
                    view = _OPEN_VIEWS[key] = make_view(
                        file, drawing.read_linework(progress), *self._units_and_extent
                    )
                views.append(view)
            self._views = tuple(views)
        return self._views

    def candidates(self, progress: Progress = SILENT) -> CandidatesByKind:
        """The candidates of all the drawings, best first."""
        views = self.views(progress.part(0, 0.3))
        found = [(view.file, view.candidates(progress.part(0.3, 1))) for view in views]
        return {
            kind: sorted(
                ((file, candidate) for file, lists in found for candidate in lists[kind]),
                key=lambda pair: -pair[1].score,
            )
            for kind in CandidateKind
        }

    def add_candidates_to_refusal(
        self, refusal: InputError, roles: Iterable[Role], lists_candidates: bool, progress: Progress
    ) -> InputError:
        """The refusal, with the best candidates for the roles that names did not settle."""
        roles = list(
            dict.fromkeys(
                Role.SITE if role is Role.PARCELS else role for role in roles if role in KIND_OF_ROLE
            )
        )
        if not (roles and self.files):
            return refusal
        lines = [str(refusal)]
        with suppress(InputError):  # a drawing that is too large to search may still be read by layer
            offers = self.candidates(progress) if lists_candidates else {}
            for role in roles if lists_candidates else ():
                if best := format_candidates(offers, role, _OFFERED_IN_A_REFUSAL):
                    lines += [
                        f"Or pick the {ROLE_LABELS[role].lower()} from the drawing. The likeliest shapes:"
                    ]
                    lines += [f"  {line}" for line in best]
            if lists_candidates:
                lines.append(
                    "Check a shape against the plan before you --pick it. `planreview inspect` lists more."
                )
        needed = format_list([ROLE_LABELS[role].lower() for role in roles], "and the")
        in_dock = f"The layer names do not settle the {needed}. Pick on the drawing, or choose under Layers."
        is_about_names = isinstance(refusal, ChoiceNeededError)
        in_dock = in_dock if is_about_names else f"{refusal.in_dock} Or pick its shape on the drawing."
        return PickNeededError("\n".join(lines), in_dock, tuple(roles))

    def layers_from_picks(self, picks: Sequence[Pick], progress: Progress) -> dict[Role, list[SourceLayer]]:
        """A layer for each role and drawing."""
        drawn = [pick for pick in picks if pick.id != NO_SHAPE]
        if drawn and not self.files:
            raise ChoiceNeededError(
                f"A shape is picked for {drawn[0].role}, but the submission holds no drawing.",
                Remedy("Leave out --pick.", "Clear the picks."),
            )
        layers: dict[Role, list[SourceLayer]] = defaultdict(list)
        for role in dict.fromkeys(pick.role for pick in picks):
            chosen = [resolve_pick(pick, self.views(progress)) for pick in drawn if pick.role is role]
            name = picks_layer_name(role)
            if chosen and any(pick.role is role and pick.id == NO_SHAPE for pick in picks):
                raise InputError(f"{role} is picked both as a shape and as {NO_SHAPE}. Keep one.")
            if not chosen:
                empty = partial(Records, geometry_array([]), [], notes=(none_found_note(role),))
                layers[role].append(SourceLayer(name, "", 0, empty, name, is_picked=True))
            for view in self.views() if chosen else ():
                if own := [resolved for resolved in chosen if resolved.source is view]:
                    read, count = (
                        partial(_records, view, own),
                        sum(not resolved.pick.is_cut for resolved in own),
                    )
                    layers[role].append(SourceLayer(name, view.file, count, read, name, True, is_picked=True))
        return dict(layers)

    def stated_area_notes(
        self, files: Collection[str], shapes: Mapping[Role, Sequence[BaseGeometry]]
    ) -> Iterator[Note]:
        """Notes that set each total which the drawings in use state for a role beside the one that was
        measured.
        """
        stated: list[StatedArea] = []
        for drawing in (drawing for file, drawing in self.files.items() if file in files):
            with suppress(InputError):
                stated += find_stated_areas(drawing.read_text())
        for role in (role for role in shapes if any(area.role is role for area in stated)):
            measured_sqft = sqft(union(shapes[role]))
            if area := nearest_total(stated, role, measured_sqft):
                text = (
                    f'The drawing states "{area.quote}". {ROLE_LABELS[role]} measures {measured_sqft:,} sq ft'
                )
                if area.agrees_with(measured_sqft):
                    yield Note(f"{text}.")
                else:
                    way = "more" if measured_sqft > area.sqft else "less"
                    is_unit_error = any(area.agrees_with(measured_sqft * ratio) for ratio in _UNIT_RATIOS)
                    hint = " Check the drawing's units." if is_unit_error else ""
                    yield Note(
                        f"{text}, which is {abs(measured_sqft - area.sqft):,.0f} {way}.{hint}", prominent=True
                    )


def picks_layer_name(role: Role) -> str:
    return _PICKS_FOR + role


def is_picks_layer(layer_name: str) -> bool:
    """Whether a layer's name is one that `picks_layer_name` gives."""
    return layer_name.startswith(_PICKS_FOR) and layer_name.removeprefix(_PICKS_FOR) in tuple(Role)


def none_found_note(role: Role) -> Note:
    return Note(f"The reviewer found no {role} on the plan.")


def resolve_pick(pick: Pick, sources: Sequence[PickSource]) -> ResolvedPick:
    """Find a pick's shape in the first source that has it.

    One that is gone, or of the wrong kind, is refused.
    """
    for source in sources:
        if found := source.find(pick.id):
            if (found.shape.area == 0) != (pick.role in LINE_ROLES):
                needed = "a center line, as along_X_Y_X_Y" if pick.role in LINE_ROLES else "an area"
                raise InputError(f"The pick for {pick.role} must be {needed}. Pick it again.")
            return ResolvedPick(pick, source, found)
    raise ChoiceNeededError(
        f"The shape '{pick.id[:_LONGEST_ID_SHOWN]}', picked for {pick.role}, is not in the "
        "drawing, or has changed.",
        Remedy("Take its id from `planreview inspect`.", f"Pick the {ROLE_LABELS[pick.role].lower()} again."),
    )


def apply_cuts(picks: Sequence[ResolvedPick]) -> list[tuple[Pick, BaseGeometry]]:
    """One role's shapes on one source, each less what was cut out after it."""
    shapes: list[tuple[Pick, BaseGeometry]] = []
    for resolved in picks:
        if resolved.pick.is_cut:
            shapes = [(pick, difference(shape, resolved.candidate.shape)) for pick, shape in shapes]
        else:
            shapes.append((resolved.pick, resolved.candidate.shape))
    return [(pick, shape) for pick, shape in shapes if not shape.is_empty]


def _records(view: DrawingView, chosen: Sequence[ResolvedPick]) -> Records:
    if chosen[0].pick.is_cut:
        raise InputError(
            f"A shape is cut out of {chosen[0].pick.role} before any is picked. Put the cut after it."
        )
    notes = [resolved.note for resolved in chosen] + [
        Note(text, prominent=True) for text in view.linework.omissions
    ]
    rows = apply_cuts(chosen)
    shapes, fields = geometry_array([shape for _, shape in rows]), [pick.columns for pick, _ in rows]
    return Records(shapes, fields, units=view.linework.units, notes=tuple(notes), crs_sample=view.crs_sample)


def format_candidates(offers: CandidatesByKind, role: Role, most: int) -> list[str]:
    """A line for each of a role's best candidates, with the words that take it."""
    pairs = offers[KIND_OF_ROLE[role]]
    has_several = len({file for file, _ in pairs}) > 1
    return [
        f"--pick {Pick(role, candidate.id, candidate.surface).argument}  {candidate.sqft:,} sq ft"
        f"{f' in {file}' if has_several else ''}: {'; '.join(candidate.reasons)}"
        for file, candidate in pairs[:most]
    ]
