"""The office's cases. The folders are the truth, and only those that have changed are read again."""

from datetime import date
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..base.version import ENGINE_VERSION
from ..model.cases import CaseStage, ListedCase
from ..ordinance.day_count import DayCount
from ..store.register_index import DamagedIndexError, index_path, open_index
from ..store.scanning import scan_register

_STAGE_ORDER = {stage: place for place, stage in enumerate(CaseStage)}


def require_register(register: Path | None) -> Path:
    """The office's register. An office that has none is refused."""
    if register is None:
        raise InputError(
            "The office has no register. In its settings, set register to the folder that holds its reviews."
        )
    return register


def refresh_index(register: Path, progress: Progress = SILENT, days: DayCount | None = None) -> None:
    """Bring the register's index up to date. Hold no review's lock, since this may wait for another's."""
    try:
        _refresh(register, progress, days)
    except DamagedIndexError:
        _refresh(register, progress, days)


def _refresh(register: Path, progress: Progress, days: DayCount | None) -> None:
    stamps = scan_register(register, progress)
    found = {folder: f"{ENGINE_VERSION} {stamp}" for folder, stamp in stamps.items()}
    with open_index(register) as index:
        if days and days != index.day_count:
            index.day_count = days
        if index.stamps() != found or index.cases_are_stale:
            from .indexing import update_index

            update_index(index, register, found, progress)


def list_cases(
    register: Path, today: date, days: DayCount | None = None, progress: Progress = SILENT
) -> list[ListedCase]:
    """Refresh the index and list its cases, the most urgent first."""
    refresh_index(register, progress, days)
    return indexed_cases(register, today)


def indexed_cases(register: Path, today: date) -> list[ListedCase]:
    """List the cases as they were last seen, with no look at the share: by stage, then by what is due."""
    if not index_path(register).is_file():
        return []
    with open_index(register) as index:
        return sorted(index.cases(today), key=_urgency)


def _urgency(case: ListedCase) -> tuple[int, date, str, str]:
    return _STAGE_ORDER[case.stage], case.due[0].date if case.due else date.max, case.title, case.folder
