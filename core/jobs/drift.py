"""Whether this version would answer differently from a saved review."""

from pathlib import Path

from ..model.review import format_changes
from ..ordinance.catalogue import load_catalog
from ..reviewing.changes import changed_results
from ..store.folder import load_review
from ..store.journal import read_journal
from ..store.migrations import is_by_this_engine, migrate_decisions
from .saved import saved_office


def describe_drift(folder: Path) -> str:
    """Say where this version would answer differently, or nothing.

    It goes by the saved shapes, not the files.
    """
    if is_by_this_engine(load_review(folder, with_shapes=False)):
        return ""
    from ..reviewing.assembly import ReviewOrigin, assemble_review
    from ..reviewing.redrawn import redrawn

    saved = load_review(folder)
    origin, measuring = (
        ReviewOrigin(saved.name, saved.settings, saved.inputs, ()),
        redrawn(saved, saved_office(folder, saved)),
    )
    today, _ = migrate_decisions(
        saved,
        read_journal(folder),
        lambda journal: assemble_review(origin, measuring, journal, load_catalog()),
    )
    if changes := changed_results(saved, today):
        return (
            f"This review stands as it was saved, but this version would change it. {format_changes(changes)}"
        )
    return ""
