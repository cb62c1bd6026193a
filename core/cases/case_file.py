"""The whole case that one review belongs to: its rounds, the events of them all, and their state."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..model.case_state import CaseState
from ..model.cases import ListedCase, Round, RoundLinks, permit_number_key
from ..model.events import Event, RoundTerms
from ..model.review import REVIEW_JSON, Review
from ..ordinance.day_count import DayCount
from ..store.folder import load_review
from ..store.journal import Journal
from ..store.register_index import index_path, open_index
from .indexing import indexed_round, read_round
from .joining import doubtful_rounds, group_into_cases
from .listing import listed_case
from .register import refresh_index
from .rounds import events_of_rounds, review_plan_digest, sort_rounds, state_of_rounds
from .state import fold_events, journal_events


@dataclass(frozen=True)
class CaseFile:
    """A case as seen from one of its rounds, which is `own_round`."""

    own_round: Round
    rounds: tuple[Round, ...]  # oldest first, with its own among them
    unreadable_rounds: tuple[Round, ...] = ()  # folders that seem to hold rounds of it
    doubts: tuple[tuple[RoundLinks, str], ...] = ()  # rounds of other cases that may be of this one, and why
    days: DayCount | None = None  # as the office counts today; else as the latest review did

    @cached_property
    def state(self) -> CaseState:
        return state_of_rounds(self.rounds)

    @cached_property
    def listing(self) -> ListedCase:
        return listed_case(self.rounds, self.days)

    @property
    def round_ids(self) -> tuple[str, ...]:
        return tuple(round_.links.id for round_ in self.rounds)

    @property
    def questions(self) -> list[tuple[str, int]]:
        """The doubts in words, each with its place among them. Rounds that read alike make one."""
        worded = {f"{links.description} {why}": place for place, (links, why) in enumerate(self.doubts)}
        return list(worded.items())

    @property
    def events(self) -> list[tuple[str, Event, bool]]:
        """Each entry's name, its event, and whether it stands, by date."""
        events, withdrawn = events_of_rounds(self.rounds)
        ordered = sorted(events, key=lambda name: (events[name].when, name))
        return [(name, events[name], name not in withdrawn) for name in ordered]

    def state_on(self, day: date) -> CaseState:
        """The state at the end of a day."""
        return state_of_rounds(self.rounds, day)

    def find_file(self, name: str) -> Path | None:
        """Find a file that an event keeps, in any round's folder. A name that leads out of it finds none."""
        for folder in (Path(round_.folder) for round_ in (self.own_round, *self.rounds)):
            if (path := folder / name).is_file() and path.resolve().is_relative_to(folder.resolve()):
                return path
        return None

    @property
    def approved_folder(self) -> Path | None:
        """Where the review is kept as it stood when the permit or its last amendment was approved."""
        return self.folder_approved_by(self.state.approval)

    def folder_approved_by(self, approval: Event | None) -> Path | None:
        terms = approval.approved if approval else None
        found = self.find_file(f"{terms.kept_in}/{REVIEW_JSON}") if terms and terms.kept_in else None
        return found.parent if found else None


def load_case_file(
    folder: Path, register: Path | None, *, rescan: bool = False, progress: Progress = SILENT
) -> CaseFile:
    """Gather the case of the review in `folder`, by the register's index.

    `rescan` first looks through the whole register for rounds that its index has not seen.
    """
    if register and rescan:
        refresh_index(register, progress)
    own = read_round(folder.absolute())
    if register is None or not index_path(register).is_file():
        return CaseFile(own, (own,))
    with open_index(register) as index, index.transaction():
        links = index.round_links()
        seen = [found[0] for name in index.damaged_folders() if (found := indexed_round(index, name))]
    number = own.links.number
    unreadable = [round_ for round_ in seen if number and permit_number_key(round_.permit_number) == number]
    return _read_case(own, links, [round_ for round_ in unreadable if round_.folder != own.folder])


def with_sibling_rounds(case: CaseFile, progress: Progress = SILENT) -> CaseFile:
    """Add the rounds in the folders beside this one, where they mostly lie with no register."""
    others = sorted(Path(case.own_round.folder).parent.glob(f"*/{REVIEW_JSON}"))
    links = [*(round_.links for round_ in case.rounds), *(doubted for doubted, _ in case.doubts)]
    known = {Path(one.folder).resolve() for one in links}
    for done, path in enumerate(others):
        progress.step(done / len(others), "Looking for the case's other rounds")
        with suppress(InputError):
            links += [] if path.parent.resolve() in known else [read_round(path.parent).links]
    return _read_case(case.own_round, links, case.unreadable_rounds)


def _read_case(own: Round, links: Sequence[RoundLinks], unreadable: Sequence[Round]) -> CaseFile:
    others = [one for one in links if one.folder != own.folder]
    folders = next(group for group in group_into_cases([own.links, *others]) if own.folder in group)
    rounds, unreadable_rounds = [own], list(unreadable)
    for other in (Path(name) for name in folders if Path(name).resolve() != Path(own.folder).resolve()):
        try:
            rounds += [read_round(other)] if other.is_dir() else []
        except InputError as refusal:
            unreadable_rounds.append(Round(str(other), other.name, str(refusal)))
    doubts = doubtful_rounds(
        [round_.links for round_ in rounds], [one for one in others if one.folder not in folders]
    )
    return CaseFile(own, tuple(sort_rounds(rounds)), tuple(unreadable_rounds), tuple(doubts))


def approved_review(case: CaseFile, *, shapes: bool = False) -> Review | None:
    """The approved review, if its copy is there."""
    return load_review(folder, with_shapes=shapes) if (folder := case.approved_folder) else None


def state_as_indexed(folder: Path, review: Review, journal: Journal) -> CaseState:
    """The state by a round's entries, and its other rounds' as last indexed. It opens no other folder."""
    register, own, rounds = review.settings.office.get("register"), str(folder.absolute()), list[Round]()
    if register and index_path(folder / register).is_file():
        with suppress(InputError), open_index(folder / register) as index, index.transaction():
            rounds = [found[0] for name in index.case_folders(own) if (found := indexed_round(index, name))]
    events, withdrawn = journal_events(journal)
    for other in (round_ for round_ in rounds if round_.folder != own):
        events, withdrawn = {**other.events, **events}, (*withdrawn, *other.withdrawn)
    is_latest = not rounds or rounds[-1].folder == own
    terms = RoundTerms(review.name, review_plan_digest(review), applied_on=review.facts.application_date)
    return fold_events(events, withdrawn, terms if is_latest else rounds[-1].terms)


def mark_past_deciding(review: Review, case: CaseState) -> Review:
    """The review with nothing left to decide, if its case has a permit or has ended and it is not pending."""
    plan = review_plan_digest(review)
    if not (case.permit or case.ended) or (
        case.pending and case.pending.terms and case.pending.terms.plan == plan
    ):
        return review
    return replace(
        review, findings=tuple(replace(finding, is_past_deciding=True) for finding in review.findings)
    )
