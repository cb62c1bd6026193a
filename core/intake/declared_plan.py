"""The plan of a review on the applicant's figures: no shapes, but the site that a parcel number gives."""

from dataclasses import replace

from ..base.errors import InputError
from ..base.formatting import format_list
from ..gis.shapes import EMPTY, single_parts, union
from ..model.facts import Facts
from ..model.notes import Note
from ..model.plan import Feature, Plan
from ..model.review import AS_DECLARED
from .settings import IntakeSettings
from .submission import Submission


def declared_plan(submission: Submission, facts: Facts, settings: IntakeSettings) -> Plan:
    """A plan with nothing drawn. Whatever could have been measured is named in a note."""
    notes = [Note(AS_DECLARED), *submission.notes]
    passed_over = {
        "layers": submission.layers,
        "takeoff": submission.takeoff_files or settings.takeoff.picks,
        "runoff and pond models": facts.pond_model or facts.runoff,
    }
    if unread := format_list(words for words, sent in passed_over.items() if sent):
        notes.append(
            Note(f"The submission's {unread} could be checked, but that was not done.", prominent=True)
        )
    plan = Plan(EMPTY, (), EMPTY, located=False, files=submission.files, as_declared=True)
    try:
        parcels = settings.county_parcels(facts.parcel_number or "")
    except InputError:
        text = (
            f"The county's tax parcels have no number {facts.parcel_number}, so the site is not on the map."
        )
        return replace(plan, notes=(*notes, Note(f"{text} Check the number.", prominent=True)))
    if not parcels:
        return replace(plan, notes=tuple(notes))
    notes.append(Note(f"The county's tax parcels gave the site, by the number {facts.parcel_number}."))
    lots = tuple(lot for parcel in parcels for lot in single_parts(parcel.shape, 2))
    named = tuple(Feature(parcel.shape, {"lot": parcel.fields["parcel_number"]}) for parcel in parcels)
    return replace(plan, site=union(lots), lots=lots, drawn_lots=named, located=True, notes=tuple(notes))
