"""The whole case that one review belongs to: its rounds, and the events of them all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..model.cases import ListedCase
from ..model.events import Event
from ..model.review import REVIEW_JSON
from ..model.rounds import Round, Ties, number_key
from ..reviewing.life import Life
from ..reviewing.rounds import grouped, in_order, life_of, listed_case
from ..store.register import index_file, open_index
from .cases import refresh
from .indexing import indexed_round, read_round


@dataclass(frozen=True)
class CaseFile:
    own: Round
    rounds: tuple[Round, ...]  # oldest first, with its own among them
    unreadable: tuple[Round, ...] = ()  # folders that seem to hold rounds of it

    @cached_property
    def life(self) -> Life:
        return life_of(self.rounds)

    @cached_property
    def listed(self) -> ListedCase:
        return listed_case(self.rounds)

    @property
    def events(self) -> list[tuple[str, Event, bool]]:
        """Each entry's name, its event, and whether it stands, by date."""
        events = {name: event for one in self.rounds for name, event in one.events.items()}
        withdrawn = {name for one in self.rounds for name in one.withdrawn}
        ordered = sorted(events, key=lambda name: (events[name].when, name))
        return [(name, events[name], name not in withdrawn) for name in ordered]

    def file(self, name: str) -> Path | None:
        """One that an event keeps."""
        return _kept((self.own, *self.rounds), name)


def case_file(
    folder: Path, register: Path | None, *, afresh: bool = False, progress: Progress = SILENT
) -> CaseFile:
    """`afresh` looks through the whole register for rounds that its index has not seen."""
    if register and afresh:
        refresh(register, progress)
    own = read_round(folder.absolute())
    if register is None or not index_file(register).is_file():
        return CaseFile(own, (own,))
    with open_index(register) as index, index.unchanging():
        ties = [Ties(*row) for row in index.ties()]
        seen = [found[0] for name in index.damaged() if (found := indexed_round(index, name))]
    number = number_key(own.permit_number)
    return _of(own, ties, [one for one in seen if number and number_key(one.permit_number) == number])


def with_neighbouring_rounds(case: CaseFile, progress: Progress = SILENT) -> CaseFile:
    """With no register, the rounds of a case mostly lie side by side."""
    others = sorted(Path(case.own.folder).parent.glob(f"*/{REVIEW_JSON}"))
    ties = [one.ties for one in case.rounds]
    known = {Path(one.folder).resolve() for one in case.rounds}
    for done, path in enumerate(others):
        progress.step(done / len(others), "Looking for the case's other rounds")
        with suppress(InputError):
            ties += [] if path.parent.resolve() in known else [read_round(path.parent).ties]
    return _of(case.own, ties, case.unreadable)


def _of(own: Round, ties: Sequence[Ties], unreadable: Sequence[Round]) -> CaseFile:
    folders = next(
        group
        for group in grouped([own.ties, *(one for one in ties if one.folder != own.folder)])
        if own.folder in group
    )
    rounds, faults = [own], list(unreadable)
    for other in (Path(name) for name in folders if Path(name).resolve() != Path(own.folder).resolve()):
        try:
            rounds += [read_round(other)] if other.is_dir() else []
        except InputError as refusal:
            faults.append(Round(str(other), other.name, str(refusal)))
    return CaseFile(own, tuple(in_order(rounds)), tuple(faults))


def approved_folder(rounds: Sequence[Round], approval: Event) -> Path | None:
    """The copy of the review as it stood when it was approved."""
    found = _kept(rounds, f"{approval.approved.kept_in}/{REVIEW_JSON}") if approval.approved else None
    return found.parent if found else None


def _kept(rounds: Sequence[Round], name: str) -> Path | None:
    paths = ((Path(one.folder), Path(one.folder, name)) for one in rounds)
    return next(
        (path for top, path in paths if path.is_file() and path.resolve().is_relative_to(top.resolve())), None
    )
