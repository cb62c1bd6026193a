"""The reviewer's word on which rounds are one case."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import filterfalse
from pathlib import Path

from ..base.errors import InputError
from ..base.locks import write_lock
from ..base.progress import SILENT, Progress
from ..cases.case_file import CaseFile, load_case_file
from ..cases.rounds import sort_rounds
from ..model.cases import CaseLink, Round
from ..model.review import EARLIER_FOLDER
from ..store.folder import try_load_review
from ..store.journal import append_entry, entry_files
from .decide import require_name
from .events import find_register
from .saved_review import update_reports
from .set_aside import set_aside


def join_cases(
    folder: Path,
    other: Path,
    *,
    name: str,
    reason: str,
    register: Path | None = None,
    progress: Progress = SILENT,
) -> None:
    """Make one case of those that the two folders belong to."""
    register = find_register(folder, register)
    if not (register and all(path.resolve().is_relative_to(register.resolve()) for path in (folder, other))):
        raise InputError("Only reviews in the office's register can be joined. Move both folders there.")
    case, theirs = _load(folder, register, progress), _load(other, register, SILENT)
    if any(Path(round_.folder).resolve() == other.resolve() for round_ in case.rounds):
        raise InputError("Those two reviews are already of one case.")
    _save([case.own_round], _sign(CaseLink("", case.round_ids, theirs.round_ids, True), name, reason))
    update_reports((*case.rounds, *theirs.rounds), register)


def keep_apart(
    folder: Path, *, name: str, reason: str, register: Path | None = None, progress: Progress = SILENT
) -> None:
    """Settle that a case is none of those that it might be taken for."""
    case = _load(folder, register, progress)
    if not case.doubts:
        raise InputError("No other case could be taken for this one, so there is none to keep it apart from.")
    theirs = tuple(links.id for links, _ in case.doubts)
    link = _sign(CaseLink("", case.round_ids, theirs), name, reason)
    register = find_register(folder, register)
    for links, _ in case.doubts:
        _separate(case.rounds, load_case_file(Path(links.folder), register).rounds)
    _save([case.own_round], link)
    update_reports(case.rounds, register)


def part_round(
    folder: Path, *, name: str, reason: str, register: Path | None = None, progress: Progress = SILENT
) -> None:
    """Make a round a case of its own. Each entry stays with the round that it was first entered on."""
    case = _load(folder, register, progress)
    own, others = case.own_round, [round_ for round_ in case.rounds if round_ is not case.own_round]
    if not others:
        raise InputError("This is the case's only round, so there is none to part it from.")
    theirs = tuple(round_.links.id for round_ in others)
    if own.links.id in theirs:  # its folder began as a copy of another
        own = replace(own, identity=replace(own.links, id=f"{own.links.id}-{uuid.uuid4().hex[:4]}"))
    link = _sign(CaseLink("", (own.links.id,), theirs), name, reason)
    our_entries, their_entries = _separate([own], others)
    link = replace(link, our_events=our_entries, their_events=their_entries)
    _save([own, *(round_ for round_ in others if round_.events.keys() & our_entries)], link)
    update_reports(case.rounds, find_register(folder, register))


def _separate(ours: Sequence[Round], theirs: Sequence[Round]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Set aside what each side has of the other's, and name the entries that were first made on each."""
    carried, is_ours = dict[str, bool](), dict[str, bool]()
    for round_ in reversed(sort_rounds([*ours, *theirs])):
        # Its copy of the round before tells which entries came from there. Of the rest, the oldest has them.
        earlier = try_load_review(Path(round_.folder, EARLIER_FOLDER))
        for entry in sorted({*round_.events, *entry_files(Path(round_.folder))} - {*round_.links.settled}):
            (carried if earlier and entry in earlier.journal else is_ours)[entry] = round_ in ours
    is_ours = carried | is_ours
    our_entries = tuple(filter(is_ours.get, is_ours))
    their_entries = tuple(filterfalse(is_ours.get, is_ours))
    for side, other, foreign in ((theirs, ours, our_entries), (ours, theirs, their_entries)):
        for round_ in reversed(side):
            set_aside(round_, side, foreign, [one.plan for one in other])
    return our_entries, their_entries


def _load(folder: Path, register: Path | None, progress: Progress) -> CaseFile:
    return load_case_file(folder, find_register(folder, register), rescan=True, progress=progress)


def _sign(link: CaseLink, name: str, reason: str) -> CaseLink:
    if not reason.strip():
        raise InputError("Joining or parting cases must give its reason. Add one.")
    return replace(link, name=require_name(name), made_on=date.today(), reason=reason.strip())


def _save(rounds: Sequence[Round], link: CaseLink) -> None:
    for round_ in rounds:
        with write_lock(Path(round_.folder)):
            append_entry(Path(round_.folder), replace(link, own=round_.links.id))
