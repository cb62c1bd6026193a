"""A review as it stands in its folder, which another program may be changing."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import InputError, ReviewAgainError
from ..base.progress import SILENT, Progress
from ..cases.case_file import mark_past_deciding, state_as_indexed
from ..jobs.saved_review import apply_entries, has_applied_journal, open_review
from ..jobs.saving import load_comparison
from ..model.review import COMPARISON_GPKG, EARLIER_FOLDER, REPORT_HTML, REVIEW_GPKG, REVIEW_JSON, Review
from ..reviewing.changes import RoundComparison
from ..reviewing.projects import is_round_of
from ..store.folder import load_review
from ..store.journal import Journal, read_journal


@dataclass(frozen=True)
class SavedReview:
    """A review as it was read from its folder, with its comparison and journal."""

    folder: Path
    review: Review
    comparison: RoundComparison | None = None
    modified_ns: tuple[int, ...] = ()
    caution: str = ""
    must_review_again: bool = False
    journal: Journal = field(default_factory=Journal)  # which alone holds the private notes
    map_stamp: tuple[int, ...] = ()  # the same for as long as its layers are

    @property
    def has_events(self) -> bool:
        return any(name.endswith("-event") for name in self.review.journal)

    def is_outdated(self) -> bool:
        """Whether someone has since made an entry, run the review again, or compared it."""
        written_ns = _rounds_modified_ns(self.folder)
        if not written_ns[0]:
            return False
        return written_ns != self.modified_ns or not has_applied_journal(self.folder, self.review)

    def check_present(self) -> None:
        """Refuse if the review has gone from its folder."""
        if not _modified_ns(self.folder):
            raise InputError(self.missing_files_message())

    def missing_files_message(self) -> str:
        """What has gone from the folder since it was read, and what to do. Empty if nothing has."""
        if not _modified_ns(self.folder):
            return (
                f"The review is no longer in {self.folder}. If it was moved or renamed, open it from its new "
                "place. Review would write it here again, without any decisions that went with it."
            )
        for name in (REVIEW_GPKG, REPORT_HTML):
            if not (self.folder / name).is_file():
                return f"{name} is missing. Press Review to write it again; the decisions are kept."
        return ""

    def find_earlier_round(self, folders: Iterable[Path]) -> Path | None:
        """The latest other review of this project among those folders."""
        matches = []
        for folder in folders:
            with suppress(InputError):
                other = load_review(folder)
                if folder != self.folder and is_round_of(self.review, other):
                    matches.append((other.reviewed_at, folder))
        return max(matches)[1] if matches else None


def load_saved_review(folder: Path, progress: Progress = SILENT) -> SavedReview:
    """Read a review with every entry applied. Where that cannot be saved, its `caution` says so."""
    caution, must_review_again = "", False
    try:
        review = open_review(folder, progress=progress)
    except InputError as error:
        # The folder may be read-only, or held open by a colleague's QGIS. Any other fault arises again here.
        review, must_review_again = load_review(folder), isinstance(error, ReviewAgainError)
        caution = f"The review is shown as it was saved. {error.in_dock}"
        if not must_review_again:
            review = apply_entries(folder, review, read_journal(folder))
            caution = f"The dock shows every entry, but the report and the map are behind. {error}"
    try:
        comparison = load_comparison(folder)
    except InputError as error:
        comparison, caution = None, caution or f"The earlier round cannot be shown. {error}"
    stamp = (_modified_ns(folder, REVIEW_GPKG), _modified_ns(folder, COMPARISON_GPKG) if comparison else 0)
    journal, written_ns = read_journal(folder), _rounds_modified_ns(folder)
    review = mark_past_deciding(review, state_as_indexed(folder, review, journal))
    return SavedReview(folder, review, comparison, written_ns, caution, must_review_again, journal, stamp)


def _rounds_modified_ns(folder: Path) -> tuple[int, int]:
    return _modified_ns(folder), _modified_ns(folder / EARLIER_FOLDER)


def _modified_ns(folder: Path, name: str = REVIEW_JSON) -> int:
    """When a file was last written, or zero while the folder is out of reach."""
    try:
        return (folder / name).stat().st_mtime_ns
    except OSError:
        return 0
