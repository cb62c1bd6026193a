"""Compare a resubmittal's review with the round before it."""

from pathlib import Path

from ..base.errors import Advice, InputError
from ..base.progress import SILENT, Progress
from ..reviewing.changes import Comparison, comparison_of
from ..store.folder import load_review
from ..store.journal import carry_forward, read_journal
from .review import check_same_site, open_review
from .saving import keep_earlier, write_comparison


def compare(earlier: Path, later: Path, *, carry: bool = True, progress: Progress = SILENT) -> Comparison:
    """Write the comparison into the later folder. With `carry`, the reviewer's entries go there too."""
    first, second = open_review(earlier, progress=progress.part(0, 0.2)), load_review(later)
    if earlier.resolve() == later.resolve():
        return comparison_of(first, second, read_journal(later))
    if carry and read_journal(earlier).entries:
        remedy = Advice(
            "Check the two folders, or compare them without carrying (--no-carry).", "Check the two folders."
        )
        check_same_site(first, second, remedy)
        carry_forward(earlier, later)
    open_review(later, progress=progress.part(0.2, 0.9))
    keep_earlier(earlier, later)
    comparison = write_comparison(later)
    if comparison is None:
        raise InputError(f"The earlier review could not be kept in {later}. Check that you may write there.")
    progress.step(1)
    return comparison
