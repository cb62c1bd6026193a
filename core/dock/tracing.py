"""Layers that the reviewer traces, where the plan came only on paper."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import shapely

from ..base.errors import InputError
from ..base.formatting import format_list
from ..gis.units import COUNTY_CRS
from ..gis.vectors import write_raw
from ..intake.documents.blank_submission import write_blank_submission
from ..model.plan import ROLE_LABELS, Role
from ..model.review import REVIEW_JSON, TRACED_FILE, Review

_REQUIRED_ROLES = (Role.SITE, Role.DISTURBED)
OPTIONAL_ROLES = (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING, Role.DRIVES, Role.CHANNELS)
TRACED_ROLES = (*_REQUIRED_ROLES, *OPTIONAL_ROLES)


@dataclass(frozen=True)
class TracedShape:
    wkb: bytes | None  # in county feet
    fields: Mapping[str, str | None]


TracedShapes = Mapping[Role, Sequence[TracedShape]]


def tracing_path(folder: Path) -> Path:
    """Where a review's folder keeps the layers being traced."""
    return folder / "traced" / "plan.gpkg"


def start_tracing(folder: Path) -> None:
    """Write the blank layers, unless tracing has begun here already."""
    if tracing_path(folder).is_file():
        return
    if (folder / REVIEW_JSON).exists():
        raise InputError(f"{folder} holds the review of a submission. Choose a new folder for the tracing.")
    write_blank_submission(tracing_path(folder).parent)
    # The facts are entered in the dock, so this form would never be read.
    tracing_path(folder).with_name("application.toml").unlink()


def write_tracing(folder: Path, traced: TracedShapes, none_of: Collection[Role]) -> Path:
    """Write the tracing as a submission. An empty layer means "none", so only `none_of` get one."""
    if blank := [ROLE_LABELS[role].lower() for role in _REQUIRED_ROLES if not traced.get(role)]:
        names = format_list(blank, "or the")
        raise InputError(f"Nothing is traced yet for the {names}. Press Draw beside it.")
    path = folder / TRACED_FILE
    for role in TRACED_ROLES:
        rows = traced.get(role, ())
        if rows or role in none_of:
            fields = rows[0].fields if rows else ()
            columns = {name: (str, [row.fields.get(name) for row in rows]) for name in fields}
            shapes = [shapely.from_wkb(row.wkb) for row in rows]
            write_raw(path, role.value, shapes, columns, "Unknown", COUNTY_CRS)
    return path


def empty_roles(review: Review) -> frozenset[Role]:
    """The roles whose layers were empty in a review, which says that the plan has none."""
    return frozenset(layer.role for layer in review.layers_found if layer.role and not layer.features)
