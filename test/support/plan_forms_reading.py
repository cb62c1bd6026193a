"""Reading a generated submission."""

import shapely
from plan_forms_gis import written

from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission


def read_path(path, **settings):
    with open_submission(path) as submission:
        return read_plan(submission, IntakeSettings(**settings))


def reader(tmp_path_factory):
    """A function from a folder's files, or a zip's bytes, to a Plan."""
    return lambda content, **settings: read_path(
        written(content, tmp_path_factory.mktemp("sent")), **settings
    )


def area_of(surfaces):
    return shapely.union_all([surface.shape for surface in surfaces]).area


def notes_of(plan, prominent=False):
    return "\n".join(note.text for note in plan.notes if note.prominent or not prominent)


def roles_of(plan):
    return {layer.name: layer.role for layer in plan.layers}
