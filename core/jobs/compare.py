"""Compare a resubmittal's review with the round before it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..base.errors import Remedy
from ..base.locks import read_lock, write_lock
from ..base.progress import SILENT, Progress
from ..cases.rounds import round_id
from ..model.cases import CaseLink
from ..model.events import APPROVED_FOLDER, ATTACHMENTS_FOLDER
from ..model.review import EARLIER_FOLDER, REVIEW_GPKG, REVIEW_JSON
from ..reviewing.changes import RoundComparison, compare_rounds
from ..reviewing.projects import check_same_project
from ..store.folder import check_is_review, load_review
from ..store.journal import Journal, draft_entries, read_journal
from ..store.migrations import migrate_decisions
from .saved_review import apply_entries, open_review
from .saving import save_review

_SAME_PROJECT = Remedy(
    "Check the two folders. Compare them without carrying (--no-carry) or, if they are of one project, give "
    "--same-project.",
    "Check the two folders.",
)


def compare_reviews(
    earlier: Path, later: Path, *, carry: bool = True, same_project: bool = False, progress: Progress = SILENT
) -> RoundComparison:
    """Write the comparison into the later folder. With `carry`, the reviewer's entries go there too."""
    check_is_review(later)
    with read_lock(earlier, REVIEW_JSON):
        first = open_review(earlier, progress=progress.part(0, 0.3))
        if earlier.resolve() == later.resolve():
            return compare_rounds(first, first, read_journal(later))
        entries = read_journal(earlier) if carry else Journal()
        carried = entries.subset([name for name in entries.entries if not name.endswith("-case")])
        # With its own copy of the round before, a review can be compared again after any decision.
        copies = {name: (earlier / name).read_bytes() for name in (REVIEW_JSON, REVIEW_GPKG)}
    with write_lock(later):
        second = load_review(later)
        if carried.entries and not same_project:
            check_same_project(first, second, _SAME_PROJECT)
        journal = read_journal(later).merge(carried)
        if carry and same_project:
            own, other = round_id(second, journal), round_id(first, entries)
            journal = journal.with_entries(CaseLink(own, (own,), (other,), is_joined=True))
        review, journal = migrate_decisions(first, journal, partial(apply_entries, later, second))
        with save_review(later, review, journal, saved=second, earlier=first) as drafts:
            draft_entries(drafts, later, journal, carried_from=earlier)
            for name, path in _event_files(earlier) if carry else ():
                if not (later / name).exists():
                    drafts.keep_as(path, name)
            for name, content in copies.items():
                (drafts / f"{EARLIER_FOLDER}/{name}").write_bytes(content)
            progress.step(1)
    return compare_rounds(first, review, journal)


def _event_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """The approved copies and the attachments in a folder, by their names within it."""
    patterns = (f"{APPROVED_FOLDER}/*/[!.]*", f"{ATTACHMENTS_FOLDER}/[!.]*")
    paths = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return ((path.relative_to(folder).as_posix(), path) for path in paths)
