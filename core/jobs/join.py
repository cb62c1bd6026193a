"""The reviewer's word on which rounds are one case, and setting aside what a round has of another."""

import uuid
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import filterfalse
from pathlib import Path

from ..base.atomic import stage_files, unused_path
from ..base.errors import InputError
from ..base.locks import write_lock
from ..base.ownership import always_ours
from ..base.progress import SILENT, Progress
from ..cases.case_file import load_case_file
from ..cases.rounds import sort_rounds
from ..model.cases import CaseLink, Round
from ..model.entries import Withdrawal
from ..model.events import Event
from ..model.review import COMPARISON_GPKG, COMPARISON_HTML, EARLIER_FOLDER, EXHIBITS, HISTORY_FOLDER
from ..outputs.letter.permit_documents import PermitDocumentKind, document_for
from ..store.folder import try_load_review
from ..store.journal import JOURNAL_FOLDER, append_entry, entry_files, read_journal
from ..store.scanning import SET_ASIDE_FOLDER
from .assembly import with_journal
from .decide import require_name
from .events import find_register
from .letter import LETTERS_FOLDER
from .saved_review import apply_entries, open_review, update_reports
from .saving import save_review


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
    case = load_case_file(folder, register, rescan=True, progress=progress)
    theirs = load_case_file(other, register)
    if any(Path(round_.folder).resolve() == other.resolve() for round_ in case.rounds):
        raise InputError("Those two reviews are already of one case.")
    _save([case.own_round], _sign(CaseLink("", case.round_ids, theirs.round_ids, True), name, reason))
    update_reports((*case.rounds, *theirs.rounds), register)


def keep_apart(
    folder: Path, *, name: str, reason: str, register: Path | None = None, progress: Progress = SILENT
) -> None:
    """Settle that a case is none of those that it might be taken for."""
    register = find_register(folder, register)
    case = load_case_file(folder, register, rescan=True, progress=progress)
    if not case.doubts:
        raise InputError("No other case could be taken for this one, so there is none to keep it apart from.")
    theirs = tuple(links.id for links, _ in case.doubts)
    link = _sign(CaseLink("", case.round_ids, theirs), name, reason)
    for links, _ in case.doubts:
        _separate(case.rounds, load_case_file(Path(links.folder), register).rounds)
    _save([case.own_round], link)
    update_reports(case.rounds, register)


def part_round(
    folder: Path, *, name: str, reason: str, register: Path | None = None, progress: Progress = SILENT
) -> None:
    """Make a round a case of its own. Each entry stays with the round that it was first entered on."""
    register = find_register(folder, register)
    case = load_case_file(folder, register, rescan=True, progress=progress)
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
    update_reports(case.rounds, register)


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
            _set_aside(round_, side, foreign, [one.plan for one in other])
    return our_entries, their_entries


def _sign(link: CaseLink, name: str, reason: str) -> CaseLink:
    if not reason.strip():
        raise InputError("Joining or parting cases must give its reason. Add one.")
    return replace(link, name=require_name(name), made_on=date.today(), reason=reason.strip())


def _save(rounds: Sequence[Round], link: CaseLink) -> None:
    for round_ in rounds:
        with write_lock(Path(round_.folder)):
            append_entry(Path(round_.folder), replace(link, own=round_.links.id))


def _set_aside(
    round_: Round, side: Sequence[Round], entries: Collection[str], plans: Collection[str]
) -> None:
    """Zip up and remove all in a round that is of the other case, which has those `entries` and `plans`.

    `side` is the rounds of its own case. What is zipped counts for nothing, and no record takes it.
    """
    folder = Path(round_.folder)
    foreign = read_journal(folder).subset(entries).entries
    events = [event for one in side for name, event in one.events.items() if name not in entries]
    other_papers = {*PermitDocumentKind} - {*map(document_for, events)}
    patterns = [
        *(f"{JOURNAL_FOLDER}/*{name}*" for name in foreign),
        *(_kept_files(foreign.values()) - _kept_files(events)),
        *(f"{LETTERS_FOLDER}/????-??-??-{kind}*" for kind in other_papers),
    ]
    follows_own = any(one.plan == round_.follows for one in side if one is not round_)
    if (foreign or round_.follows in plans) and not follows_own:
        patterns += [f"{EARLIER_FOLDER}/review.*", COMPARISON_HTML, COMPARISON_GPKG]
    patterns += [f"{EXHIBITS}/*"] if foreign or COMPARISON_HTML in patterns else []
    if not (found := {path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}):
        return
    with write_lock(folder):
        if foreign:
            saved, journal = open_review(folder), read_journal(folder)
            # Withdrawing them undoes all that followed from them. The withdrawals are not kept.
            undone = journal.with_entries(*(Withdrawal(name, "", date.today(), "") for name in foreign))
            journal = journal.subset(journal.entries.keys() - foreign)
            review = with_journal(apply_entries(folder, saved, undone), journal)
            found.update(_copies_that_took_in(folder, foreign))
            with save_review(folder, review, journal, saved=saved):
                pass
        _move_into_zip(folder, sorted(found))


def _kept_files(entries: Collection[object]) -> set[str]:
    """Patterns for the attachments and the approved copies that the events among these entries keep."""
    events = [entry for entry in entries if isinstance(entry, Event)]
    copies = {f"{event.approved.kept_in}/*" for event in events if event.approved and event.approved.kept_in}
    names = copies.union(*(event.files for event in events))
    return {name for name in names if not Path(name).anchor and ".." not in Path(name).parts}


def _copies_that_took_in(folder: Path, entries: Collection[str]) -> Iterator[Path]:
    """The files of each earlier state of the review that shows any of these entries."""
    for path in (*folder.glob(f"{HISTORY_FOLDER}/*/review.json"), *folder.glob(f"{LETTERS_FOLDER}/*.json")):
        content = path.read_bytes()
        if any(name.encode() in content for name in entries):
            yield from [path] if path.parent.name == LETTERS_FOLDER else path.parent.glob("re*.*")


def _move_into_zip(folder: Path, paths: Sequence[Path]) -> None:
    kept_in = unused_path(folder / SET_ASIDE_FOLDER / f"{date.today()}.zip").relative_to(folder).as_posix()
    with (
        stage_files(folder, always_ours) as drafts,
        zipfile.ZipFile(drafts / kept_in, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for path in paths:
            archive.write(path, name := path.relative_to(folder).as_posix())
            drafts.remove(name)
