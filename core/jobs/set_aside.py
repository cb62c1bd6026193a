"""Taking out of a round's folder what came from another applicant's case, without deleting it."""

import zipfile
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path

from ..base.atomic import stage_files, unused_path
from ..base.locks import write_lock
from ..base.ownership import always_ours
from ..model.cases import Round
from ..model.entries import Withdrawal
from ..model.events import Event
from ..model.review import COMPARISON_GPKG, COMPARISON_HTML, EARLIER_FOLDER, EXHIBITS, HISTORY_FOLDER
from ..outputs.letter.permit_documents import PermitDocumentKind, document_for
from ..store.journal import JOURNAL_FOLDER, read_journal
from ..store.scanning import SET_ASIDE_FOLDER
from .assembly import with_journal
from .letter import LETTERS_FOLDER
from .saved_review import apply_entries, open_review
from .saving import save_review


def set_aside(round_: Round, side: Sequence[Round], entries: Collection[str], plans: Collection[str]) -> None:
    """Zip up and remove all in a round that is of the other case, which has those `entries` and `plans`.

    `side` is the rounds of its own case. What is zipped counts for nothing, and no record takes it.
    """
    folder = Path(round_.folder)
    foreign = read_journal(folder).subset(entries).entries
    events = [event for one in side for name, event in one.events.items() if name not in entries]
    patterns = [
        *(f"{JOURNAL_FOLDER}/*{name}*" for name in foreign),
        *(_kept_files(foreign.values()) - _kept_files(events)),
        *(
            f"{LETTERS_FOLDER}/????-??-??-{kind}*"
            for kind in {*PermitDocumentKind} - {*map(document_for, events)}
        ),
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
    return {name for name in copies.union(*(event.files for event in events)) if _is_within(name)}


def _is_within(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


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
