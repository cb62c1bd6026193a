"""From an open submission to a Plan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import shapely

from ..base.errors import Advice, ChoiceNeededError, InputError
from ..base.progress import SILENT, Progress
from ..base.values import nearest
from ..base.wording import counted
from ..gis.grid import COUNTY_EXTENT_FT
from ..gis.shapes import outside, united
from ..gis.tin import Tin
from ..model.notes import Note
from ..model.plan import GRADE_ROLES, ROLE_LABELS, Feature, LayerUse, Plan, Role, Surface
from ..model.takeoff import Takeoff
from .county_site import COUNTY_SITE, county_site
from .grades import placed_tin
from .layers import LOT_ROLES, CleanLayer, LayerReader, label_of
from .lots import snapped_lots
from .matching import Matcher
from .names import phase_named
from .outlines import LotClues
from .placement import UNIT_NAMES
from .repair import HAIRLINE_FT, Log
from .sheets import DETACHED_FT, without_detached, without_legend, without_other_sheets
from .source import SourceLayer, listed, shape_array
from .submission import Submission
from .surfaces import surfaces_of
from .takeoff.picking import Drawings, PickNeededError

if TYPE_CHECKING:
    from .pdf.measuring import Replay

_NEEDED = (*LOT_ROLES, Role.DISTURBED)
_WGS84 = (
    "WGS 84 was taken to match the county's datum. The two differ by about 3 ft here, so the plan's position "
    "is uncertain by that much"
)


@dataclass(frozen=True)
class IntakeSettings:
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by role; () means none
    units: str | None = None  # of a plan in local coordinates
    extent_ft: tuple[float, float, float, float] = COUNTY_EXTENT_FT
    office_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # more names for each role
    allow_empty_disturbed: bool = False
    takeoff: Takeoff = field(default_factory=Takeoff)
    dwg2dxf: Path | None = None
    lists_candidates: bool = True  # in a refusal. The dock shows them on the map instead
    parcel_number: str | None = None  # the reviewer's, which wins over the applicant's
    county_parcels: Callable[[str], Sequence[Feature]] = lambda number: ()


def read_plan(submission: Submission, settings: IntakeSettings, progress: Progress = SILENT) -> Plan:
    reader = PlanReader(submission, settings)
    plan = reader.read(progress)
    if reader.replay is None:
        return plan
    return replace(
        plan, taken_off=reader.replay.taken_off(), pictures=reader.replay.pictures(progress.part(1, 1))
    )


class PlanReader:
    """Keeps what it has found, so that the layers and notes can be shown after a refusal too."""

    def __init__(self, submission: Submission, settings: IntakeSettings) -> None:
        self._submission, self._settings = submission, settings
        self._reader = LayerReader(settings.units, settings.extent_ft, settings.takeoff.placement)
        self.drawings = Drawings(
            submission.layers, settings.units, settings.extent_ft, settings.takeoff.placement
        )
        self.replay: Replay | None = None  # of a takeoff from PDF sheets
        self._picked: dict[Role, list[SourceLayer]] = {}
        self._matcher = Matcher(submission.layers, self._reader, self._county_site)
        self._layers: dict[Role, list[CleanLayer]] = {}
        self._notes: list[Note] = []

    def uses(self) -> tuple[LayerUse, ...]:
        systems = {layer.source: layer.placed.system.name for layer in self._all_layers()}
        return tuple(
            LayerUse(source.name, source.file, role, source.features, systems.get(source, ""))
            for source in dict.fromkeys(
                chain(self._submission.layers, *self._picked.values(), self._matcher.roles.get(Role.SITE, ()))
            )
            for role in self._roles_of(source) or [None]
        )

    def _roles_of(self, source: SourceLayer) -> list[Role | None]:
        return [role for role, sources in self._matcher.roles.items() if source in sources]

    def notes(self) -> tuple[Note, ...]:
        of_layers = [note for layer in self._all_layers() for note in layer.log.notes]
        return tuple(dict.fromkeys([*self._submission.notes, *self._matcher.notes, *of_layers, *self._notes]))

    def match(self, applicants_choices: Mapping[str, tuple[str, ...]]) -> None:
        settings = self._settings
        for role in (*settings.layers, *settings.office_names):
            if role not in tuple(Role):
                raise InputError(f"'{role}' is not a role. Did you mean '{nearest(role, Role)}'?")
        if settings.units and settings.units not in UNIT_NAMES:
            raise InputError(f"'{settings.units}' is not a unit. Choose ft, in or m.")
        if self.drawings.files and Role.SITE in self._picked:  # each of its shapes is a lot
            applicants_choices = {Role.PARCELS: (), **applicants_choices}
        chosen = {**applicants_choices, **settings.layers}
        if chosen.get(Role.SITE) == (COUNTY_SITE,):
            chosen |= dict.fromkeys(LOT_ROLES, ())
        self._matcher.match(chosen, settings.office_names, self._picked)

    def _county_site(self) -> SourceLayer | None:
        """It would be of no use beside work that is drawn in local coordinates."""
        number = self._settings.parcel_number or self._submission.application.facts.get("parcel_number")
        work = (
            self._reader.clean(one, Role.DISTURBED) for one in self._matcher.roles.get(Role.DISTURBED, ())
        )
        if not number or any(layer.features and layer.placed.system.is_local for layer in work):
            return None
        parcels = self._settings.county_parcels(number)
        return county_site(number, parcels) if parcels else None

    def read(self, progress: Progress) -> Plan:
        self._picked = self._picks(progress.part(0, 0.1))
        progress.step(0.1, "Matching layers")
        try:
            return self._read_without({}, progress)
        except shapely.errors.GEOSException as error:
            raise InputError(
                f"The plan's shapes cannot be combined ({error}). Redraw the shape there."
            ) from error

    def _read_without(self, left_out: Mapping[str, tuple[str, ...]], progress: Progress) -> Plan:
        """Once a reviewer is picking, a layer guessed for an optional role does not stop the review."""
        chosen, notes = {**self._submission.application.layers, **left_out}, list(self._notes)
        try:
            self.match(chosen)
            return self._plan(progress)
        except InputError as refusal:
            roles = self._matcher.unsettled
            needed = {*_NEEDED, *chosen, *self._settings.layers, *self._picked}
            if not (self._picked and self.drawings.files and roles and needed.isdisjoint(roles)):
                by_name = [
                    role for role in _NEEDED if any(one.drawing for one in self._matcher.roles.get(role, ()))
                ]
                lists = self._settings.lists_candidates
                raise self.drawings.offering(refusal, roles or by_name, lists, progress) from None
            for role in dict.fromkeys(roles):
                cause = refusal.cause if isinstance(refusal, ChoiceNeededError) else refusal
                advice = Advice(f"Or give --pick {role}=ID.", "Or pick its shapes on the drawing.")
                notes.append(Note.advising(f"So far, {role} is not known. {cause}", advice, True))
        self._matcher, self._layers, self._notes = (
            Matcher(self._submission.layers, self._reader, self._county_site),
            {},
            notes,
        )
        return self._read_without({**left_out, **dict.fromkeys(roles, ())}, progress)

    @contextmanager
    def _settling(self, source: SourceLayer, role: Role) -> Iterator[None]:
        """A refusal here is of a role that picks could settle."""
        try:
            yield
        except InputError:
            if source.drawing:  # lots are read with the help of the disturbed area, so either may be at fault
                self._matcher.unsettled += [role, *[Role.DISTURBED] * (role in LOT_ROLES)]
            raise

    def _picks(self, progress: Progress) -> dict[Role, list[SourceLayer]]:
        """What the reviewer has picked wins over a takeoff that came with the submission."""
        submission, takeoff, files = self._submission, self._settings.takeoff, self._submission.takeoff_files
        if files and (takeoff.picks or takeoff.sheets):
            self._notes.append(Note(f"Not read: {listed(files)}. The reviewer's own picks were used."))
        elif len(files) > 1:
            raise InputError(f"There is more than one takeoff: {listed(files)}. Keep one.")
        elif files:
            from .pdf.clicks import read_clicks

            [(name, path)] = files.items()
            sent = read_clicks(path, name)
            takeoff = replace(sent, placement=takeoff.placement or sent.placement)
        if not takeoff.sheets:
            if submission.without_takeoff:
                in_dock = "Choose the page that shows the site plan."
                raise PickNeededError(submission.without_takeoff, in_dock, ())
            return self.drawings.layers(takeoff.picks, progress)
        from .pdf.measuring import replayed

        self.replay = replayed(takeoff, submission.pdfs(), self._settings.extent_ft, progress.part(0, 0.7))
        self.replay.check(progress.part(0.7, 1))
        layers = self.replay.layers()
        if not submission.layers:
            for roles in (LOT_ROLES, [Role.DISTURBED]):
                if layers.keys().isdisjoint(roles):
                    advice = Advice(f'Add a [[shape]] with role = "{roles[0]}".', "Pick it on the sheet.")
                    raise ChoiceNeededError(
                        f"The takeoff has no {ROLE_LABELS[roles[0]].lower()} yet.", advice
                    )
        self._notes += self.replay.notes()
        return layers

    def _all_layers(self) -> list[CleanLayer]:
        return [layer for layers in self._layers.values() for layer in layers]

    def _features(self, role: Role) -> tuple[Feature, ...] | None:
        if role not in self._layers:
            return None
        return tuple(feature for layer in self._layers[role] for feature in layer.features)

    def _phased(self, role: Role) -> tuple[Feature, ...] | None:
        """Features, with the phase that their layer's name gives where they state none."""
        if role not in self._layers:
            return None
        features = []
        for layer in self._layers[role]:
            phase = phase_named(self._matcher.own_title(layer.source))
            if phase and not any("phase" in feature.fields for feature in layer.features):
                layer.log.note(f"its name was taken to mean {phase} development.")
                features += [replace(one, fields={"phase": phase, **one.fields}) for one in layer.features]
            else:
                features += layer.features
        return tuple(features)

    def _shapes(self, role: Role) -> tuple[Any, ...] | None:
        features = self._features(role)
        return None if features is None else tuple(feature.shape for feature in features)

    def _plan(self, progress: Progress) -> Plan:
        for done, role in enumerate(role for role in Role if role not in GRADE_ROLES):
            for source in self._matcher.roles.get(role, ()):
                progress.step(0.1 + 0.7 * done / len(Role), f"Reading {source.name}")
                if not self._take(source, role):
                    break
        progress.step(0.8, "Putting the plan together")
        self._drop_unplaced_offers()
        is_located = self._check_systems()
        self._drop_legends()
        step_ft = max(layer.placed.step_ft for layer in self._all_layers())
        disturbed = self._disturbed()
        site, lots = self._site(disturbed, reach_ft=min(max(HAIRLINE_FT, 1.5 * step_ft), 1.0))
        proposed, existing = (
            self._surfaces(Role.IMPERVIOUS_PROPOSED),
            self._surfaces(Role.IMPERVIOUS_EXISTING),
        )
        surfaces = {Role.IMPERVIOUS_PROPOSED: proposed, Role.IMPERVIOUS_EXISTING: existing}
        self._notes += self.drawings.beside_stated(
            {layer.source.file for layer in self._all_layers()},
            {Role.SITE: [site], Role.DISTURBED: [disturbed]}
            | {role: [one.shape for one in found] for role, found in surfaces.items() if found is not None},
        )
        return Plan(
            site=site,
            lots=tuple(lots),
            drawn_lots=self._features(Role.PARCELS) or self._features(Role.SITE) or (),
            disturbed=disturbed,
            proposed=proposed,
            existing=existing,
            drives=self._shapes(Role.DRIVES),
            channels=self._shapes(Role.CHANNELS),
            drainage_areas=self._phased(Role.DRAINAGE_AREAS),
            land_cover=self._phased(Role.LAND_COVER),
            proposed_surface=self._raster() or self._tin(Role.PROPOSED_SURFACE, is_located),
            existing_surface=self._tin(Role.EXISTING_SURFACE, is_located),
            located=is_located,
            coordinate_step_ft=step_ft,
            layers=self.uses(),
            files=self._submission.files,
            notes=self.notes(),
        )

    def _take(self, source: SourceLayer, role: Role) -> bool:
        try:
            with self._settling(source, role):
                layer = self._clean(source, role)
        except InputError as refusal:
            if not (self._is_spare(source, role) and Role.SITE in self._layers):
                raise
            self._do_without(role, str(refusal))
            return False
        self._layers.setdefault(role, []).append(layer)
        return True

    def _clean(self, source: SourceLayer, role: Role) -> CleanLayer:
        if role not in LOT_ROLES or not self._reader.has_dimensions(source, 1):
            return self._reader.clean(source, role)
        work = [self._reader.clean(one, Role.DISTURBED) for one in self._matcher.roles[Role.DISTURBED]]
        frame = self._shapes(Role.SITE) if role is Role.PARCELS else None
        clues = LotClues(
            united(shape for layer in work for shape in layer.shapes), united(frame) if frame else None
        )
        return self._reader.clean(source, role, clues)

    def _is_spare(self, source: SourceLayer, role: Role) -> bool:
        """Whether a layer has its role only because nothing else does."""
        return source.offers is role and role not in {
            *self._settings.layers,
            *self._submission.application.layers,
        }

    def _do_without(self, role: Role, cause: str) -> None:
        self._layers.pop(role, None)
        (source,) = self._matcher.roles.pop(role)
        self._notes.append(Note(f"{label_of(source)} was not used. {cause}", prominent=True))

    def _drop_unplaced_offers(self) -> None:
        """LandXML's parcels are of no use in local coordinates beside a site that is in the county's."""
        site, lots = (self._layers.get(role, [None])[0] for role in LOT_ROLES)
        is_offered = lots and self._is_spare(lots.source, Role.PARCELS)
        if site and lots and is_offered and site.placed.system.is_local != lots.placed.system.is_local:
            self._do_without(Role.PARCELS, "It is not in the site's coordinates.")

    def _drop_legends(self) -> None:
        if not any(layer.source.drawing for layer in self._all_layers()):
            return
        lots = self._shapes(Role.SITE) or self._shapes(Role.PARCELS) or ()
        work = united(self._shapes(Role.DISTURBED) or ())
        for role, layers in self._layers.items():
            layers[:] = [
                without_legend(layer, work if role in LOT_ROLES else united(lots)) for layer in layers
            ]

    def _check_systems(self) -> bool:
        """Whether the plan has a location. Its layers must agree on that."""
        drawn = [layer for layer in self._all_layers() if layer.features]
        local = [layer.source.name for layer in drawn if layer.placed.system.is_local]
        if local and len(local) < len(drawn) and self.replay and not self.replay.takeoff.placement:
            advice = Advice("Add a [place] section to the takeoff.", "Place it under Location.")
            raise ChoiceNeededError(
                "The sheet is not placed, so it cannot be used with the other layers.", advice
            )
        if local and len(local) < len(drawn):
            strays = [
                layer.source for layer in drawn if layer.placed.system.is_local and layer.source.drawing
            ]
            self._matcher.unsettled += [role for source in strays for role in self._roles_of(source) if role]
            raise InputError(
                f"These layers state no coordinate system and fall outside the county, unlike the rest: "
                f"{listed(local)}. Export every layer in the same system."
            )
        if len({layer.placed.system.feet_per_unit for layer in drawn}) > 1 and local:
            raise ChoiceNeededError(
                "The layers are in local coordinates but disagree on their units.",
                Advice("Give --units.", "Choose the units under Layers."),
            )
        if self._settings.takeoff.placement and not any(layer.placed.system.placement for layer in drawn):
            self._notes.append(
                Note("The plan states its own coordinate system, so the placement was not used.", True)
            )
        on_wgs84 = [layer.source.name for layer in drawn if layer.placed.system.is_wgs84]
        if len(on_wgs84) == len(drawn) > 0:
            self._notes.append(Note(f"{_WGS84}."))
        elif on_wgs84:
            text = f"{_WGS84}, as is the fit of {listed(on_wgs84)} to the other layers."
            self._notes.append(Note(text, prominent=True))
        return not local

    def _disturbed(self) -> Any:
        disturbed = united(self._shapes(Role.DISTURBED) or ())
        declares_none = self._submission.application.facts.get("declared_disturbed_sqft") == 0
        if disturbed.is_empty and not (self._settings.allow_empty_disturbed or declares_none):
            raise InputError(
                f"{self._layers[Role.DISTURBED][0].log.label}, the disturbed area, is empty. Draw the "
                "limits of disturbance, or state declared_disturbed_sqft = 0 if no land is disturbed."
            )
        return disturbed

    def _site(self, disturbed: Any, reach_ft: float) -> tuple[Any, list[Any]]:
        roles = [role for role in LOT_ROLES if self._shapes(role)]
        if not roles:
            empty = (self._layers.get(Role.SITE) or self._layers[Role.PARCELS])[0]
            raise InputError(f"{empty.log.label}, the site, is empty. Draw the site's boundary or its lots.")
        trimmed = [without_other_sheets(layer, disturbed) for layer in self._layers[roles[0]]]
        self._layers[roles[0]] = [layer for layer, _ in trimmed]
        log = trimmed[0][0].log
        lots = snapped_lots(self._shapes(roles[0]) or (), log, reach_ft)
        site = united(lots)
        if len(roles) > 1:
            lots = self._lots_on(site, reach_ft)
        elif self._layers[roles[0]][0].source.is_drawing:
            _note_idle_lots(lots, disturbed, log)
            if len(lots) > 1 and self._picked and roles[0] not in self._picked:
                text = f"{log.label} divides the site. Its inner lines count as property lines."
                advice = Advice(
                    "If one is a setback, give --pick site=ID.", "If one is a setback, pick the site."
                )
                self._notes.append(Note.advising(text, advice, prominent=True))
        if not disturbed.is_empty:
            _note_distant_work(site, disturbed, self._layers[Role.DISTURBED][0].log)
        other_sheets = united([elsewhere for _, elsewhere in trimmed])
        for role in (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING, Role.DRIVES):
            for index, layer in enumerate(self._layers.get(role, ())):
                if layer.source.is_drawing and not layer.source.is_picked:
                    with self._settling(layer.source, role):
                        self._layers[role][index] = without_detached(
                            layer, united([site, disturbed]), other_sheets
                        )
        return site, lots

    def _lots_on(self, site: Any, reach_ft: float) -> list[Any]:
        """The parcels that the site lies on. A parcel layer often has the neighbours' too."""
        parcels, log = shape_array(self._shapes(Role.PARCELS) or ()), self._layers[Role.PARCELS][0].log
        inland = site.buffer(-0.5)
        shapely.prepare(inland)
        is_on_site = shapely.intersects(inland, parcels)
        if not is_on_site.any():
            raise ChoiceNeededError(
                f"{log.label} has no parcel on the site.",
                Advice(
                    "Correct it, or give --layer parcels= for none.",
                    "Correct it, or choose no layer as Lots.",
                ),
            )
        if not is_on_site.all():
            log.note(f"{counted((~is_on_site).sum(), 'parcel')} off the site left out.")
        lots = snapped_lots(list(parcels[is_on_site]), log, reach_ft)
        if not (bare := outside(inland, united(lots)).buffer(-0.5)).is_empty:
            text = f"its lots do not cover the site, as at {log.at(bare)}."
            log.note(f"{text} Only their edges count as property lines.", prominent=True)
        return lots

    def _surfaces(self, role: Role) -> tuple[Surface, ...] | None:
        if role not in self._layers:
            return None
        return tuple(
            surface
            for layer in self._layers[role]
            for surface in surfaces_of(layer.features, role, self._matcher.own_title(layer.source), layer.log)
        )

    def _raster(self) -> Path | None:
        sources = self._matcher.roles.get(Role.PROPOSED_SURFACE)
        return sources[0].raster() if sources and len(sources) == 1 and sources[0].raster else None

    def _tin(self, role: Role, is_located: bool) -> Tin | None:
        if not (sources := self._matcher.roles.get(role)):
            return None
        source, settings = sources[-1], self._settings
        if len(sources) > 1 or source.mesh is None:
            other = "or one GeoTIFF" if role is Role.PROPOSED_SURFACE else "or none, to use the office's DEM"
            raise InputError(f"{label_of(source)} cannot be the {role}. Choose one LandXML surface, {other}.")
        try:
            mesh = source.mesh()
            tin, placed = placed_tin(source.name, mesh, settings.extent_ft, settings.takeoff.placement)
            if placed.system.is_local == is_located:
                raise InputError(
                    f"'{source.name}' is not in the site's coordinates. Export both in one system."
                )
        except InputError as refusal:
            if not self._is_spare(source, role):
                raise
            self._do_without(role, str(refusal))
            return None
        self._notes += [*mesh.notes, *(() if placed.system.is_local else placed.notes)]
        return tin


def _note_idle_lots(lots: list[Any], disturbed: Any, log: Log) -> None:
    """A survey often draws the neighbours' lots on the same layer as the site's."""
    shapely.prepare(disturbed)
    idle = shape_array(lots)[~shapely.intersects(disturbed, lots)]
    if 0 < len(idle) < len(lots):
        log.note(
            f"the site includes {counted(len(idle), 'lot')} with no disturbance "
            f"({shapely.area(idle).sum():,.0f} sq ft), as at {log.at(idle[0].point_on_surface())}. "
            "Check that none is a neighbour's.",
            prominent=True,
        )


def _note_distant_work(site: Any, disturbed: Any, log: Log) -> None:
    if not site.intersects(disturbed):
        log.note(f"it lies wholly off the site, {site.distance(disturbed):,.0f} ft away.", prominent=True)
        return
    pieces = shapely.get_parts(disturbed)
    shapely.prepare(site)
    if len(far := pieces[~shapely.dwithin(site, pieces, DETACHED_FT)]):
        log.note(
            f"{shapely.area(far).sum():,.0f} sq ft lies far from the site, as at {log.at(far[0])}. "
            "It counts as disturbed: check that it is not a legend or a detail.",
            prominent=True,
        )
