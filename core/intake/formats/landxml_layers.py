"""A LandXML file in a submission."""

from functools import partial
from pathlib import Path

from ...base.errors import InputError
from ...base.progress import Progress
from ...model.notes import Note
from ...model.plan import Role
from ..grades import is_finished_grade
from ..source import Records, SourceLayer, refusing_reader
from .landxml import LandXml, LandXmlSurface
from .landxml_parcels import read_site_and_lots

_TITLES = {Role.SITE: "LandXML site", Role.PARCELS: "LandXML parcels"}


def landxml_layers(name: str, path: Path, progress: Progress) -> tuple[list[SourceLayer], list[Note]]:
    """List a file's parcels and surfaces.

    It comes beside the plan's other files, so a fault in it stops no review that can do without it.
    """
    try:
        file = LandXml(name, path, progress)
    except InputError as refusal:
        return [], [Note(f"Not read: {refusal}", prominent=True)]
    return [*_parcel_layers(file), *map(_surface_layer, file.surfaces())], []


def _surface_layer(surface: LandXmlSurface) -> SourceLayer:
    as_shapes = refusing_reader(
        f"'{surface.name}' is a surface, which can be only a grade. Choose another layer."
    )
    role = {True: Role.PROPOSED_SURFACE, False: Role.EXISTING_SURFACE, None: None}[
        is_finished_grade(surface.name)
    ]
    return SourceLayer(surface.name, surface.file.name, 1, as_shapes, mesh=surface.read, default_role=role)


def _parcel_layers(file: LandXml) -> list[SourceLayer]:
    try:
        found = read_site_and_lots(file)
    except InputError as refusal:
        return [
            SourceLayer(
                _TITLES[Role.PARCELS], file.name, 0, refusing_reader(str(refusal)), default_role=Role.PARCELS
            )
        ]
    return [
        SourceLayer(
            title, file.name, len(records.shapes), partial(Records, **vars(records)), default_role=role
        )
        for (role, title), records in zip(_TITLES.items(), found, strict=True)
        if records and len(records.shapes)
    ]
