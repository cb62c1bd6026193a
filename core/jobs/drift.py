"""Whether this version would answer differently from a saved review."""

from pathlib import Path

from ..model.review import changes_in_brief
from ..ordinance.catalogue import load_catalogue
from ..reviewing.changes import what_changed
from ..store.folder import load_review
from ..store.journal import read_journal
from ..store.migrations import is_by_this_engine, migrate_decisions
from .saved import saved_office


def drift(folder: Path) -> str:
    """Say where this version would answer differently, or nothing.

    It goes by the saved shapes, not the files.
    """
    if is_by_this_engine(load_review(folder, shapes=False)):
        return ""
    from ..reviewing.assembly import Origin, assemble
    from ..reviewing.redrawn import redrawn

    saved = load_review(folder)
    origin, measuring = (
        Origin(saved.name, saved.settings, saved.inputs, ()),
        redrawn(saved, saved_office(folder, saved)),
    )
    today, _ = migrate_decisions(
        saved, read_journal(folder), lambda journal: assemble(origin, measuring, journal, load_catalogue())
    )
    if changes := what_changed(saved, today):
        return (
            "This review stands as it was saved, but this version would change it. "
            f"{changes_in_brief(changes)}"
        )
    return ""
