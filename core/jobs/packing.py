"""Every round of a case, laid out as an appeal's record holds it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from ..base.errors import InputError
from ..base.locks import read_lock
from ..base.progress import Progress
from ..model.review import REVIEW_JSON
from ..outputs.reports.case_index import RecordRound
from ..store.folder import load_review
from ..store.journal import Journal, read_journal
from .case_file import CaseFile, load_case_file, with_sibling_rounds
from .events import find_register

ROUNDS_FOLDER = "rounds"
_LONGEST_NAME = 24


def gather_case(folder: Path, register: Path | None, progress: Progress) -> CaseFile:
    """The case with all its rounds: from the register, or else from the folders beside this one."""
    register = find_register(folder, register)
    case = load_case_file(folder, register, rescan=True, progress=progress)
    is_inside = register is not None and folder.resolve().is_relative_to(register.resolve())
    return case if is_inside else with_sibling_rounds(case, progress)


def round_prefixes(case: CaseFile) -> dict[Path, str]:
    """Each round's folder, and where its files go. The one that was asked for stays at the top."""
    found = {}
    for number, round_ in enumerate((*case.rounds, *case.unreadable_rounds), 1):
        name = re.sub(r"[^A-Za-z0-9]+", "-", Path(round_.folder).name)[:_LONGEST_NAME]
        found[Path(round_.folder)] = "" if round_ is case.own_round else f"{ROUNDS_FOLDER}/{number}-{name}/"
    return found


@contextmanager
def pack_round(
    folder: Path, prefix: str, files_in: Callable[[Path], Iterable[tuple[str, Path]]]
) -> Iterator[tuple[RecordRound, dict[str, Path]]]:
    """A round's line in the record's index, and its files by name.

    The folder is held while they are copied.
    """
    with read_lock(folder, REVIEW_JSON):
        review, journal, files = None, Journal(), dict(files_in(folder))
        with suppress(InputError):
            journal = read_journal(folder)
            review = load_review(folder, with_shapes=False)
        days = {name: date.fromtimestamp(max(path.stat().st_mtime, 0)) for name, path in files.items()}
        yield RecordRound(prefix, folder.name, review, journal, days), files
