"""A tracing over the map: its picks as the layers that are reviewed, and those layers as picks again."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import shapely

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.formatting import format_list
from ..base.parsing import parse_yes_no
from ..gis.shapes import make_valid, single_parts
from ..gis.units import COUNTY_CRS
from ..gis.vectors import layer_names, read_errors, read_raw, write_raw
from ..intake.layers.cleaning import LINE_ROLES
from ..intake.layers.source import field_rows
from ..intake.takeoff.candidates import MapView
from ..intake.takeoff.picks import apply_cuts, resolve_picks
from ..model.plan import PRACTICE_ROLES, ROLE_LABELS, Role
from ..model.review import INPUTS_ZIP, TRACED_FILE, Review
from ..model.soil_loss import SWALE_FIELDS
from ..model.takeoff import NO_SHAPE, Pick, Selection, Takeoff, Tool
from ..store.inputs import unpack_inputs

_REQUIRED_ROLES = (Role.SITE, Role.DISTURBED)
_SURFACE_ROLES = (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING)
OPTIONAL_ROLES = (*_SURFACE_ROLES, Role.DRIVES, Role.CHANNELS, *PRACTICE_ROLES)
TRACED_ROLES = (*_REQUIRED_ROLES, *OPTIONAL_ROLES)
TRACING_FOLDER = "traced"
TRACING_DRAFT = f"{TRACING_FOLDER}/draft.json"
EDITABLE_LAYERS = f"{TRACING_FOLDER}/plan.gpkg"  # in which the first two releases kept a tracing


def holds_tracing(folder: Path) -> bool:
    return (folder / TRACING_DRAFT).is_file() or (folder / EDITABLE_LAYERS).is_file()


def write_tracing(folder: Path, takeoff: Takeoff) -> Path:
    """Write a tracing as a submission. An empty layer means "none", so a role with no pick gets no layer."""
    by_role, path = resolve_picks(takeoff.picks, [MapView()]), folder / TRACED_FILE
    if blank := [ROLE_LABELS[role].lower() for role in _REQUIRED_ROLES if not by_role.get(role)]:
        raise InputError(f"Nothing is traced yet for the {format_list(blank, 'or the')}.")
    for role, chosen in by_role.items():
        rows = apply_cuts(chosen)
        names = dict.fromkeys(name for own, _ in rows for name in own.pick.columns)
        columns = {name: (str, [own.pick.columns.get(name) for own, _ in rows]) for name in names}
        write_raw(path, role.value, [shape for _, shape in rows], columns, "Unknown", COUNTY_CRS)
    return path


def reviewed_tracing(folder: Path, review: Review) -> Takeoff:
    """The tracing that a saved review was made from. A review still opens without its inputs."""
    with suppress(InputError, OSError), temporary_folder() as scratch:
        files, _ = unpack_inputs(folder / INPUTS_ZIP, scratch, review.settings.submission)
        return read_tracing(files[0])
    return Takeoff()


def read_tracing(path: Path) -> Takeoff:
    """The picks that give a GeoPackage's layers, in which an empty one is "none"."""
    try:
        roles = [Role(name) for name in layer_names(path) if name in TRACED_ROLES]
        by_role = (list(_read_picks(path, role)) or [Pick(role, NO_SHAPE)] for role in sorted(roles))
        return Takeoff(tuple(pick for picks in by_role for pick in picks))
    except read_errors() as error:
        raise InputError(f"Cannot read the tracing in {path} ({error}). Restore it from a backup.") from error


def _read_picks(path: Path, role: Role) -> Iterator[Pick]:
    layer = read_raw(path, role.value)
    for shape, fields in zip(layer.shapes, field_rows(layer), strict=True):
        if shape is None:
            continue
        if role in LINE_ROLES:
            tool, paths = Tool.LINE, single_parts(shape, 1)
        else:
            tool, paths = Tool.TRACE, [make_valid(shape)]
        connected = parse_yes_no(fields["connected"]) if "connected" in fields else None
        removed = bool(parse_yes_no(fields.get("removed", "no")))
        section = tuple((key, fields[key]) for key in SWALE_FIELDS if key in fields)
        for corners in filter(len, map(shapely.get_coordinates, paths)):
            name = Selection(None, tool, tuple(map(tuple, corners))).id
            surface, built = fields.get("surface", ""), fields.get("built", "")
            yield Pick(role, name, surface, built, removed, connected, fields=section)
