"""Which layers play which roles."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product, takewhile
from pathlib import PurePosixPath

from ...base.errors import ChoiceNeededError, InputError, Remedy
from ...base.formatting import format_brief_list
from ...base.parsing import closest_match, snake_case
from ...model.notes import Note
from ...model.plan import GRADE_ROLES, IMPERVIOUS_ROLES, PRACTICE_ROLES, ROLE_LABELS, Role
from .cleaning import LINE_ROLES, LOT_ROLES, LayerReader, is_same_layer, layer_label
from .names import ParsedName, is_about_something_else, parse_layer_name, standard_words
from .source import LayersByRole, SourceLayer

LayerNamesByRole = Mapping[str, tuple[str, ...]]

_MAX_LAYERS_LISTED = 60


@dataclass
class RoleMatcher:
    """Gives layers their roles. `roles` holds what has been matched so far, even after a refusal."""

    layers: Sequence[SourceLayer]
    reader: LayerReader
    county_site: Callable[[], SourceLayer | None] = lambda: None  # asked for only where the plan has no site
    roles: LayersByRole = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    unsettled_roles: list[Role] = field(default_factory=list)  # refused, or needed and missing
    _copies: set[SourceLayer] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._own_titles = _without_project_name(self.layers)

    def match(self, chosen: LayerNamesByRole, office_names: LayerNamesByRole, picked: LayersByRole) -> None:
        """Fill `roles` from the layers chosen by name, the picks, and what the other layers' names say.

        Every role is tried before the first refusal is raised. Picks add to a layer that is chosen too.
        """
        chosen = {role: () for role, layers in picked.items() if not layers[0].is_added} | dict(chosen)
        self.roles |= picked
        self._parsed_names = {layer: self._parse_name(layer, office_names) for layer in self.layers}
        refusals: dict[Role, InputError] = {}
        for role in sorted(Role, key=lambda role: role not in chosen):
            try:
                found = self._find(role, chosen[role]) if role in chosen else self._guess(role, chosen)
            except InputError as refusal:
                refusals[role] = refusal
                continue
            if found:
                self.roles[role] = [*found, *picked.get(role, ())]
        self._assign_default_roles({*chosen, *refusals})
        self._note_unused(chosen)
        if not {*self.roles, *refusals} & {Role.SITE, Role.PARCELS}:
            if site := self.county_site():
                self.roles[Role.SITE] = [site]
            else:
                refusals[Role.SITE] = self._missing_layer_error(Role.SITE, "the site's boundary or its lots")
        if Role.DISTURBED not in {*self.roles, *refusals}:
            refusals[Role.DISTURBED] = self._missing_layer_error(Role.DISTURBED, "the limits of disturbance")
        self.unsettled_roles = list(refusals)
        if refusals:
            raise refusals[self.unsettled_roles[0]]

    def _assign_default_roles(self, settled: set[str]) -> None:
        """Give each role that is still open to the one layer, if any, whose default role it is."""
        taken = self._used_layers(besides=Role.DISTURBED)
        for role in (role for role in Role if role not in settled and role not in self.roles):
            defaults = [layer for layer in self.layers if layer.default_role is role and layer not in taken]
            is_redundant = role is Role.SITE and Role.PARCELS in self.roles
            is_useless = role is Role.EXISTING_SURFACE and Role.PROPOSED_SURFACE not in self.roles
            if len(defaults) == 1 and not (is_redundant or is_useless):
                self.roles[role] = defaults

    def _used_layers(self, besides: Role | None = None) -> set[SourceLayer]:
        return {layer for role, layers in self.roles.items() if role is not besides for layer in layers}

    def own_title(self, layer: SourceLayer) -> str:
        """A layer's title without the project's name."""
        return self._own_titles.get(layer, layer.title)

    def _parse_name(self, layer: SourceLayer, office_names: LayerNamesByRole) -> ParsedName:
        if layer.default_role or layer.mesh:
            return ParsedName()
        titles = (layer.title, self.own_title(layer))
        for role, names in office_names.items():
            for name, title in product(names, titles):
                if snake_case(title) == snake_case(name) or fnmatchcase(title.lower(), name.lower()):
                    part = snake_case(layer.title) if role in IMPERVIOUS_ROLES else ""
                    return ParsedName(Role(role), part=part)
        return parse_layer_name(titles[1], bool(layer.raster))

    def _find(self, role: Role, names: Iterable[str]) -> list[SourceLayer]:
        called = (self._resolve_rivals(role, self._layers_called(role, name)) for name in names)
        return list(dict.fromkeys(layer for layers in called for layer in layers))

    def _layers_called(self, role: Role, name: str) -> list[SourceLayer]:
        """The layers that a typed name means, by the strictest spelling that matches any."""
        for spell in (str, str.casefold, snake_case):
            for aliases in (
                lambda layer: [layer.name],
                lambda layer: [layer.title, f"{layer.file}:{layer.title}"],
                lambda layer: [] if layer.is_drawing else [layer.file, PurePosixPath(layer.file).name],
            ):
                if found := [layer for layer in self.layers if spell(name) in map(spell, aliases(layer))]:
                    return found
        closest = closest_match(name, [layer.name for layer in self.layers])
        cause = f"There is no layer named '{name}' for {role}. Did you mean '{closest}'?"
        raise ChoiceNeededError(cause, Remedy(self._layer_list(), "Choose it under Layers."))

    def _guess(self, role: Role, chosen: LayerNamesByRole) -> list[SourceLayer]:
        """The free layers whose own names suit a role."""
        # Where the whole site is disturbed, its layer is still the site's.
        taken, names = self._used_layers(Role.DISTURBED if role in LOT_ROLES else None), self._parsed_names
        free = [layer for layer in self.layers if layer not in taken and not layer.is_hidden]
        fitting = [layer for layer in free if self._fits(layer, role)]
        exact = [layer for layer in fitting if not names[layer].unknown_words]
        candidates = [layer for layer in fitting if layer in exact or not names[layer].is_weak]
        if role in LOT_ROLES:
            # Other layers' names often hold these words, so a plainer name wins.
            other = Role.PARCELS if role is Role.SITE else Role.SITE
            named_roles = {names[layer].role for layer in free if not names[layer].unknown_words}
            if other in chosen and any(layer.is_drawing for layer in self.roles.get(other, ())):
                return []
            doubtful = [layer for layer in fitting if self._is_last_resort(layer)]
            candidates = exact or candidates or ([] if other in {*self.roles, *named_roles} else doubtful)
        parts: dict[str, list[SourceLayer]] = defaultdict(list)
        for layer in candidates:
            # Ditches, drives and practices add up, and a line drawn twice is measured once.
            part = snake_case(layer.title) if role in (*LINE_ROLES, *PRACTICE_ROLES) else names[layer].part
            parts[part].append(layer)
        if role not in IMPERVIOUS_ROLES and "" in parts:
            parts = {"": candidates}
        found = [layer for rivals in parts.values() for layer in self._resolve_rivals(role, rivals)]
        if len(found) > 1:
            self.notes.append(Note(f"These layers were read together as {role}: {_quoted_names(found)}."))
        return found

    def _is_last_resort(self, layer: SourceLayer) -> bool:
        """Whether a weak name may mean the site: `smith_site`, but not `site_lights` or `soil_boundary`."""
        extra = self._parsed_names[layer].unknown_words
        words = [word for word in standard_words(layer.title) if not word.isdigit()]
        return not is_about_something_else(extra) and words[-1] not in extra and words[-1] != "boundary"

    def _fits(self, layer: SourceLayer, role: Role) -> bool:
        parsed = self._parsed_names[layer]
        if parsed.may_be_drive and role in (Role.DRIVES, Role.IMPERVIOUS_PROPOSED):
            # In a drawing, open lines on a driveway's layer are its edges.
            is_plain = not layer.is_drawing or standard_words(layer.title) == ("drive",)
            if is_plain and self.reader.is_center_lines(layer):
                return role is Role.DRIVES
        if parsed.role is not role or (parsed.is_weak and parsed.unknown_words):
            return parsed.role is role
        if layer.raster or snake_case(layer.title) == role:
            return True
        return self.reader.has_dimensions(layer, *((1,) if role in (Role.DRIVES, Role.CHANNELS) else (1, 2)))

    def _resolve_rivals(self, role: Role, rivals: list[SourceLayer]) -> list[SourceLayer]:
        """The one layer that rivals amount to, where they are copies. Rivals that differ are refused."""
        if len(rivals) < 2:
            return rivals
        rivals = sorted(rivals, key=lambda layer: (layer.is_drawing, snake_case(layer.title) != role))
        if not any(layer.raster for layer in rivals) and self._are_copies(role, rivals):
            self._copies.update(rivals[1:])
            used, copies = layer_label(rivals[0]), _quoted_names(rivals[1:])
            self.notes.append(Note(f"{used} was used for {role}; {copies} holds the same."))
            return rivals[:1]
        to_type, in_dock = _format_choices([(role, layer) for layer in rivals[:8]])
        if role not in GRADE_ROLES:
            to_type += ", or give several of those to add them together"
            in_dock += ", or choose Several layers to add them together"
        cause = f"There is more than one layer for {role}, and they differ: {_quoted_names(rivals)}."
        advice = Remedy(f"Choose with {to_type}. {self._layer_list()}", f"Choose {in_dock}.")
        raise ChoiceNeededError(cause, advice)

    def _are_copies(self, role: Role, rivals: list[SourceLayer]) -> bool:
        try:
            first, *others = layers = [self.reader.clean(layer, role) for layer in rivals]
        except InputError:
            return False
        stated = [{frozenset(feature.fields.items()) for feature in layer.features} for layer in layers]
        has_fields = role not in (*LOT_ROLES, Role.DISTURBED, *LINE_ROLES)
        if has_fields and any(rows != stated[0] and any(rows) for rows in stated[1:]):
            return False
        return all(is_same_layer(first, other, role) for other in others)

    def _note_unused(self, chosen: LayerNamesByRole) -> None:
        used = self._used_layers() | self._copies
        unremarkable, picked_from = [], []
        has_picks = any(layer.is_picked for role in IMPERVIOUS_ROLES for layer in self.roles.get(role, ()))
        for layer in self.layers:
            if layer in used:
                continue
            parsed = self._parsed_names[layer]
            is_plain = not (parsed.unknown_words or parsed.role in chosen)
            if has_picks and layer.drawing and parsed.looks_impervious and not parsed.role:
                picked_from.append(layer)
            elif parsed.looks_impervious or parsed.role in IMPERVIOUS_ROLES:
                roles = [parsed.role] if parsed.role else IMPERVIOUS_ROLES
                self.notes.append(_unused_note(layer, roles, True, "looks impervious but "))
            elif parsed.role and (parsed.looks_disturbed or is_plain):
                self.notes.append(_unused_note(layer, [parsed.role], parsed.role not in chosen))
            elif vacant := self._vacant_roles(layer, chosen):
                self.notes.append(_unused_note(layer, vacant, True))
            else:
                unremarkable.append(layer)
        if picked_from:
            text = "These layers look impervious, but only the shapes that were picked count"
            self.notes.append(Note(f"{text}: {_quoted_names(picked_from)}.", prominent=True))
        if unremarkable:
            self.notes.append(Note(f"Layers not used: {_quoted_names(unremarkable)}."))

    def _vacant_roles(self, layer: SourceLayer, chosen: LayerNamesByRole) -> list[Role]:
        """The roles that an unused part of a LandXML file could fill."""
        roles = [layer.default_role] if layer.default_role else GRADE_ROLES if layer.mesh else ()
        is_graded = Role.PROPOSED_SURFACE in self.roles or not layer.default_role
        idle = (Role.SITE, *([] if is_graded else [Role.EXISTING_SURFACE]))
        return [role for role in roles if role not in (*chosen, *self.roles, *idle)]

    def _missing_layer_error(self, role: Role, meaning: str) -> InputError:
        to_type = f"Add one named '{role}', or name the one to use with --layer {role}=NAME."
        in_dock = "Choose one under Layers, or ask the applicant for it."
        advice = Remedy(f"{to_type} {self._layer_list()}", in_dock)
        return ChoiceNeededError(f"No layer was found for {role} ({meaning}).", advice)

    def _layer_list(self) -> str:
        names = (f"{layer.name} (frozen or off)" if layer.is_hidden else layer.name for layer in self.layers)
        return f"Layers found: {format_brief_list(names, _MAX_LAYERS_LISTED)}."


def _without_project_name(layers: Sequence[SourceLayer]) -> dict[SourceLayer, str]:
    """Titles without the project's name, which is what the disturbed area's and another both start with."""
    words = {layer: snake_case(layer.title).split("_") for layer in layers if not layer.is_drawing}
    readings = {layer: parse_layer_name(layer.title) for layer in words}
    limits_of_work = [layer for layer in words if readings[layer].looks_disturbed][:_MAX_LAYERS_LISTED]
    if not limits_of_work or any(not readings[layer].unknown_words for layer in limits_of_work):
        return {}
    others = [layer for layer in words if not readings[layer].looks_disturbed]
    starts = (_shared_start(words[layer], words[other]) for layer in limits_of_work for other in others)
    prefix = max(starts, key=len, default=[])
    titles = {}
    for layer, own in words.items():
        shared = len(_shared_start(own, [*prefix, ""]))
        rest = "_".join(own[shared:])
        if shared and len("".join(prefix)) > 2 and parse_layer_name(rest, bool(layer.raster)) != ParsedName():
            titles[layer] = rest
    return titles


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    """The words that both begin with, short of a last word or one such as "proposed"."""
    pairs = zip(one[:-1], other[:-1], strict=False)
    shared = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    while shared and {"proposed", "prop", "existing"} & set(standard_words(shared[-1])):
        shared.pop()
    return shared


def _quoted_names(layers: Iterable[SourceLayer]) -> str:
    return format_brief_list((f"'{layer.name}'" for layer in layers), _MAX_LAYERS_LISTED)


def _format_choices(choices: Sequence[tuple[Role, SourceLayer]]) -> tuple[str, str]:
    """The choices as options to type, and as the dock lists them."""
    to_type = " or ".join(layer_option(role, layer) for role, layer in choices)
    return to_type, " or ".join(f"{layer.name!r} as {ROLE_LABELS[role]}" for role, layer in choices)


def _unused_note(layer: SourceLayer, roles: Sequence[Role], prominent: bool, preamble: str = "") -> Note:
    """A note that a layer was not used, with advice on how to give it one of the roles."""
    state = "is frozen or switched off, so it was not used" if layer.is_hidden else "was not used"
    to_type, in_dock = _format_choices([(role, layer) for role in roles])
    advice = Remedy(f"To count it, give {to_type}.", f"To count it, choose {in_dock}.")
    return Note.with_advice(f"{layer_label(layer)} {preamble}{state}.", advice, prominent)


def layer_option(role: Role, layer: SourceLayer) -> str:
    """The --layer option that gives a layer a role, quoted so that no shell acts on the layer's name."""
    if re.fullmatch(r"[\w./:-]+", layer.name):
        return f"--layer {role}={layer.name}"
    if re.search(r'["$`\\!%]', layer.name):
        return f"--layer {role}={snake_case(layer.name)}"
    return f'--layer "{role}={layer.name}"'
