"""Putting a Plan together from a submission's layers and the reviewer's picks, in given units."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_brief_list
from ..base.parsing import closest_match
from ..base.progress import Progress
from ..gis.shapes import union
from ..gis.tin import Tin
from ..gis.units import UNIT_NAMES
from ..model.notes import Note
from ..model.plan import GRADE_ROLES, IMPERVIOUS_ROLES, PRACTICE_ROLES, LayerUse, Plan, Role
from ..model.review import TRACED_FILE
from ..model.takeoff import Takeoff
from .layers.cleaning import LOT_ROLES, CleanLayer, LayerReader, layer_label
from .layers.coordinates import place_tin
from .layers.matching import LayerNamesByRole, RoleMatcher
from .layers.off_plan import drop_detached, drop_details
from .layers.outlines import LotContext
from .layers.repair import HAIRLINE_FT
from .layers.site import (
    COUNTY_SITE_NAME,
    RoleLayers,
    Site,
    build_site,
    check_coordinate_systems,
    county_site_layer,
)
from .layers.source import LayersByRole, SourceLayer
from .settings import IntakeSettings
from .submission import Submission
from .takeoff.picks import Drawings

_REQUIRED_ROLES = (*LOT_ROLES, Role.DISTURBED)


class PlanBuilder:
    """Matches and cleans layers. It keeps the layers and notes so far, to be shown after a refusal too."""

    def __init__(
        self, submission: Submission, settings: IntakeSettings, drawings: Drawings, units: str | None
    ) -> None:
        self._submission, self._settings, self._drawings = submission, settings, drawings
        self._coordinates = settings.coordinates(units)
        self._reader = LayerReader(self._coordinates)
        self._picked: LayersByRole = {}
        self._takeoff = settings.takeoff
        self._start([])

    def _start(self, notes: Sequence[Note]) -> None:
        self._matcher = RoleMatcher(self._submission.layers, self._reader, self._county_site)
        self._layers, self._notes = RoleLayers(), list(notes)

    @property
    def first_layer(self) -> CleanLayer:
        return next(layer for layer in self._layers.all_layers() if layer.features)

    def add_notes(self, notes: Iterable[Note]) -> None:
        self._notes += notes

    def layer_uses(self) -> tuple[LayerUse, ...]:
        """Each layer with its role, if it has one so far."""
        systems = {layer.source: layer.placed.system.name for layer in self._layers.all_layers()}
        sources = chain(self._submission.layers, *self._picked.values(), self._sources(Role.SITE))
        uses = []
        for source in dict.fromkeys(sources):
            is_ours = source.is_picked or source.file == TRACED_FILE or source.title == COUNTY_SITE_NAME
            details = source.feature_count, systems.get(source, ""), not is_ours
            for role in self._roles_of(source) or [None]:
                uses.append(LayerUse(source.name, source.file, role, *details))
        return tuple(uses)

    def _sources(self, role: Role) -> list[SourceLayer]:
        return self._matcher.roles.get(role, [])

    def _roles_of(self, source: SourceLayer) -> list[Role | None]:
        return [role for role, sources in self._matcher.roles.items() if source in sources]

    def notes(self) -> tuple[Note, ...]:
        of_layers = [note for layer in self._layers.all_layers() for note in layer.log.notes]
        return tuple(dict.fromkeys([*self._submission.notes, *self._matcher.notes, *of_layers, *self._notes]))

    def match_layers(self, applicants_choices: LayerNamesByRole) -> None:
        """Give the layers their roles. The reviewer's choices win over the applicant's."""
        settings = self._settings
        for role in (*settings.layers, *settings.office_names):
            if role not in tuple(Role):
                raise InputError(f"'{role}' is not a role. Did you mean '{closest_match(role, Role)}'?")
        if settings.units and settings.units not in UNIT_NAMES:
            raise InputError(f"'{settings.units}' is not a unit. Choose from: {', '.join(UNIT_NAMES)}.")
        if self._drawings.files and Role.SITE in self._picked:  # each of its shapes is a lot
            applicants_choices = {Role.PARCELS: (), **applicants_choices}
        chosen = {**applicants_choices, **settings.layers}
        if chosen.get(Role.SITE) == (COUNTY_SITE_NAME,):
            chosen |= dict.fromkeys(LOT_ROLES, ())
        self._matcher.match(chosen, settings.office_names, self._picked)

    def _county_site(self) -> SourceLayer | None:
        """The site by its parcel number, if one is given and the work is not drawn in local coordinates."""
        number = self._settings.parcel_number_of(self._submission)
        work = (self._reader.clean(source, Role.DISTURBED) for source in self._sources(Role.DISTURBED))
        if not number or any(layer.features and layer.placed.system.is_local for layer in work):
            return None
        parcels = self._settings.county_parcels(number)
        return county_site_layer(number, parcels) if parcels else None

    def build(self, takeoff: Takeoff, picked: LayersByRole, progress: Progress) -> Plan:
        """The plan, from the layers that a takeoff's picks make and those that names give the other roles.

        Once a reviewer is picking, an optional role whose guessed layer is refused is left out.
        """
        self._takeoff, self._picked = takeoff, picked
        chosen, notes = dict(self._submission.application.layers), list(self._notes)
        while True:
            self._start(notes)
            try:
                self.match_layers(chosen)
                return self._build_plan(progress)
            except shapely.errors.GEOSException as error:
                fault = f"The plan's shapes cannot be combined ({error})"
                raise InputError(f"{fault}. Redraw the shape there.") from error
            except InputError as refusal:
                roles = self._matcher.unsettled_roles
                needed = {*_REQUIRED_ROLES, *chosen, *self._settings.layers, *picked}
                if not (picked and self._drawings.files and roles and needed.isdisjoint(roles)):
                    raise self._with_candidates(refusal, progress) from None
                cause = refusal.cause if isinstance(refusal, ChoiceNeededError) else refusal
                for role in dict.fromkeys(roles):
                    advice = Remedy(f"Or give --pick {role}=ID.", "Or pick its shapes on the drawing.")
                    notes.append(Note.with_advice(f"So far, {role} is not known. {cause}", advice, True))
                    chosen[role] = ()

    def _with_candidates(self, refusal: InputError, progress: Progress) -> InputError:
        drawn = [role for role in _REQUIRED_ROLES if any(own.drawing for own in self._sources(role))]
        roles = self._matcher.unsettled_roles or drawn
        return self._drawings.with_candidates(refusal, roles, self._settings.lists_candidates, progress)

    @contextmanager
    def _noting_unsettled(self, source: SourceLayer, role: Role) -> Iterator[None]:
        """Record a drawing's role as one that picks could settle, if it is refused in this block."""
        try:
            yield
        except InputError:
            if source.drawing:  # lots are read with the help of the disturbed area, so either may be at fault
                self._matcher.unsettled_roles += [role, Role.DISTURBED] if role in LOT_ROLES else [role]
            raise

    def _build_plan(self, progress: Progress) -> Plan:
        for done, role in enumerate(role for role in Role if role not in GRADE_ROLES):
            for source in self._sources(role):
                progress.step(0.1 + 0.7 * done / len(Role), f"Reading {source.name}")
                if not self._add_layer(source, role):
                    break
        progress.step(0.8, "Putting the plan together")
        self._drop_unplaced_parcels()
        is_located = self._check_systems()
        self._layers.drop_legends()
        step_ft = max(layer.placed.rounding_step_ft for layer in self._layers.all_layers())
        disturbed = self._disturbed()
        site = self._site(disturbed, reach_ft=min(max(HAIRLINE_FT, 1.5 * step_ft), 1.0))
        title = self._matcher.own_title
        surfaces = {role: self._layers.surfaces(role, title) for role in IMPERVIOUS_ROLES}
        shapes = {Role.SITE: [site.shape], Role.DISTURBED: [disturbed]}
        mapped = {role: found for role, found in surfaces.items() if found is not None}
        shapes |= {role: [surface.shape for surface in found] for role, found in mapped.items()}
        files = {layer.source.file for layer in self._layers.all_layers()}
        self._notes += self._drawings.stated_area_notes(files, shapes)
        picked_from = {layer.file for role in IMPERVIOUS_ROLES for layer in self._picked.get(role, ())}
        self._notes += self._drawings.uncounted_notes(picked_from & self._drawings.files.keys(), shapes)
        grades = self._sources(Role.PROPOSED_SURFACE)
        raster = grades[0].raster() if len(grades) == 1 and grades[0].raster else None
        practices = {role: self._layers.shapes(role) or () for role in PRACTICE_ROLES if role in self._layers}
        return Plan(
            site=site.shape,
            lots=site.lots,
            drawn_lots=self._layers.features(Role.PARCELS) or self._layers.features(Role.SITE) or (),
            disturbed=disturbed,
            proposed=surfaces[Role.IMPERVIOUS_PROPOSED],
            existing=surfaces[Role.IMPERVIOUS_EXISTING],
            drives=self._layers.shapes(Role.DRIVES),
            channels=self._layers.shapes(Role.CHANNELS),
            channel_features=self._layers.features(Role.CHANNELS) or (),
            practices=practices,
            drainage_areas=self._layers.features_with_phase(Role.DRAINAGE_AREAS, title),
            land_cover=self._layers.features_with_phase(Role.LAND_COVER, title),
            proposed_surface=raster or self._tin(Role.PROPOSED_SURFACE, is_located),
            existing_surface=self._tin(Role.EXISTING_SURFACE, is_located),
            located=is_located,
            north_as_set=self._takeoff.north_degrees,
            coordinate_step_ft=step_ft,
            layers=self.layer_uses(),
            files=self._submission.files,
            notes=self.notes(),
        )

    def _add_layer(self, source: SourceLayer, role: Role) -> bool:
        """Clean a layer and keep it. False if it was a default or a practice, and was dropped as faulty."""
        try:
            with self._noting_unsettled(source, role):
                layer = self._clean(source, role)
        except InputError as refusal:
            is_dispensable = self._has_role_by_default(source, role) and Role.SITE in self._layers
            if not (is_dispensable or (role in PRACTICE_ROLES and self._is_guessed(source, role))):
                raise
            self._drop_role(role, str(refusal))
            return False
        self._layers.setdefault(role, []).append(layer)
        return True

    def _clean(self, source: SourceLayer, role: Role) -> CleanLayer:
        if role not in LOT_ROLES or not self._reader.has_dimensions(source, 1):
            return self._reader.clean(source, role)
        work = [self._reader.clean(other, Role.DISTURBED) for other in self._sources(Role.DISTURBED)]
        disturbed = union(shape for layer in work for shape in layer.shapes)
        frame = self._layers.shapes(Role.SITE) if role is Role.PARCELS else None
        return self._reader.clean(source, role, LotContext(disturbed, union(frame) if frame else None))

    def _has_role_by_default(self, source: SourceLayer, role: Role) -> bool:
        """Whether a layer has its role only because nothing else does."""
        return source.default_role is role and self._is_guessed(source, role)

    def _is_guessed(self, source: SourceLayer, role: Role) -> bool:
        chosen = {*self._settings.layers, *self._submission.application.layers}
        return not source.is_picked and role not in chosen

    def _drop_role(self, role: Role, cause: str) -> None:
        self._layers.pop(role, None)
        for source in self._matcher.roles.pop(role):
            self._notes.append(Note(f"{layer_label(source)} was not used. {cause}", prominent=True))

    def _drop_unplaced_parcels(self) -> None:
        """Drop LandXML's parcels if only one of them and the site is in local coordinates."""
        site, lots = (self._layers.get(role, [None])[0] for role in LOT_ROLES)
        is_offered = lots and self._has_role_by_default(lots.source, Role.PARCELS)
        if site and lots and is_offered and site.placed.system.is_local != lots.placed.system.is_local:
            self._drop_role(Role.PARCELS, "It is not in the site's coordinates.")

    def _check_systems(self) -> bool:
        """Whether the plan has a location. Its layers must agree on that."""
        drawn = [layer for layer in self._layers.all_layers() if layer.features]
        local = [layer.source for layer in drawn if layer.placed.system.is_local]
        if local and len(local) < len(drawn):
            if self._takeoff.sheets and not self._takeoff.placement:
                advice = Remedy("Add a [place] section to the takeoff.", "Place it under Location.")
                cause = "The sheet is not placed, so it cannot be used with the other layers."
                raise ChoiceNeededError(cause, advice)
            roles = [role for source in local if source.drawing for role in self._roles_of(source) if role]
            self._matcher.unsettled_roles += roles
            fault = "These layers state no coordinate system and fall outside the county, unlike the rest"
            names = format_brief_list(source.name for source in local)
            raise InputError(f"{fault}: {names}. Export every layer in the same system.")
        self._notes += check_coordinate_systems(drawn, is_placed=bool(self._settings.takeoff.placement))
        return not local

    def _disturbed(self) -> BaseGeometry:
        disturbed = union(self._layers.shapes(Role.DISTURBED) or ())
        declares_none = self._submission.application.facts.get("declared_disturbed_sqft") == 0
        if disturbed.is_empty and not (self._settings.allow_empty_disturbed or declares_none):
            raise InputError(
                f"{self._layers[Role.DISTURBED][0].log.label}, the disturbed area, is empty. Draw the "
                "limits of disturbance, or state declared_disturbed_sqft = 0 if no land is disturbed."
            )
        return disturbed

    def _site(self, disturbed: BaseGeometry, reach_ft: float) -> Site:
        """The site. What is drawn far from it is also left out of the other layers."""
        site = build_site(self._layers, disturbed, reach_ft, self._picked)
        self._notes += site.notes
        for role in (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING, Role.DRIVES):
            for index, layer in enumerate(self._layers.get(role, ())):
                if layer.source.is_drawing and not layer.source.is_picked:
                    with self._noting_unsettled(layer.source, role):
                        plan = union([site.shape, disturbed])
                        self._layers[role][index] = drop_detached(layer, plan, site.copies)
        for role in (role for role in PRACTICE_ROLES if role in self._layers):
            layers = self._layers[role]
            layers[:] = [drop_details(layer, disturbed) for layer in layers]
            if not self._layers.shapes(role) and any(layer.source.drawing for layer in layers):
                self._drop_role(role, "It shows nothing near the work.")
        return site

    def _tin(self, role: Role, is_located: bool) -> Tin | None:
        if not (sources := self._sources(role)):
            return None
        source = sources[-1]
        if len(sources) > 1 or source.mesh is None:
            other = "or one GeoTIFF" if role is Role.PROPOSED_SURFACE else "or none, to use the office's DEM"
            advice = f"Choose one LandXML surface, {other}."
            raise InputError(f"{layer_label(source)} cannot be the {role}. {advice}")
        try:
            mesh = source.mesh()
            tin, placed = place_tin(source.name, mesh, self._coordinates)
            if placed.system.is_local == is_located:
                advice = "Export both in one system."
                raise InputError(f"'{source.name}' is not in the site's coordinates. {advice}")
        except InputError as refusal:
            if not self._has_role_by_default(source, role):
                raise
            self._drop_role(role, str(refusal))
            return None
        self._notes += [*mesh.notes, *(() if placed.system.is_local else placed.notes)]
        return tin
