"""Telling which rounds are one case: by the reviewer's act, or by the same number on the same ground."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path

import shapely

from ..model.cases import RoundLinks, loose_number_key
from ..reviewing.projects import names_agree, share_ground

_parse_ground = lru_cache(1024)(shapely.from_wkt)


def group_into_cases(rounds: Iterable[RoundLinks]) -> list[list[str]]:
    """The folders of each case."""
    ordered = sorted(rounds, key=lambda links: (links.id, links.folder))
    cases, settled = {links.folder: [links] for links in ordered}, _settled_pairs(ordered)

    def may_join(first: RoundLinks, second: RoundLinks, is_asked: bool = False) -> bool:
        ours, theirs = cases[first.folder], cases[second.folder]
        return ours is not theirs and not any(
            settled.get(frozenset((one.id, other.id))) is False or (not is_asked and _clash(one, other))
            for one, other in product(ours, theirs)
        )

    def join(first: RoundLinks, second: RoundLinks) -> None:
        cases[first.folder] += cases[second.folder]
        cases.update((links.folder, cases[first.folder]) for links in cases[second.folder])

    for first, second, is_asked in _ties(ordered, settled):
        if may_join(first, second, is_asked):
            join(first, second)
    by_number: dict[str, list[RoundLinks]] = defaultdict(list)
    for links in (links for links in ordered if links.number):
        matches = [
            one for one in by_number[links.number] if _is_same_site(one, links) and may_join(one, links)
        ]
        if len({cases[match.folder][0].folder for match in matches}) == 1:  # with two, the reviewer must say
            join(matches[0], links)
        by_number[links.number].append(links)
    return [[links.folder for links in case] for folder, case in cases.items() if case[0].folder == folder]


def _settled_pairs(rounds: Iterable[RoundLinks]) -> dict[frozenset[str], bool]:
    """Whether the reviewer last said that two rounds, by their ids, are of one case."""
    entries = {name: link for links in rounds for name, link in links.settled.items()}
    return {
        frozenset(pair): link.is_joined
        for _, link in sorted(entries.items())
        for pair in product(link.ours, link.theirs)
    }


def _ties(
    rounds: Sequence[RoundLinks], settled: dict[frozenset[str], bool]
) -> Iterator[tuple[RoundLinks, RoundLinks, bool]]:
    """Pairs that belong together whatever their numbers, and whether the reviewer said so."""
    by_id = {links.id: links for links in reversed(rounds) if links.id}
    yield from ((by_id[links.id], links, True) for links in rounds if links.id)  # a folder's copy
    for pair in (sorted(pair) for pair, is_joined in settled.items() if is_joined and pair <= by_id.keys()):
        yield by_id[pair[0]], by_id[pair[-1]], True
    by_plan = defaultdict(list)
    for links in (links for links in rounds if links.plan):
        by_plan[links.plan].append(links)
    for links in (links for links in rounds if links.plan):
        for other in (*by_plan[links.plan][:1], *by_plan.get(links.follows, ())):
            was_carried = bool(links.first_entry) and links.first_entry == other.first_entry
            if other is not links and (was_carried or _same_ground(other, links) is not False):
                yield other, links, was_carried


def _same_ground(first: RoundLinks, second: RoundLinks) -> bool | None:
    """By their sites or, where one is not on the map, by their parcel numbers. None where neither tells."""
    if first.ground and second.ground:
        return first.ground == second.ground or share_ground(
            _parse_ground(first.ground), _parse_ground(second.ground)
        )
    return not set(first.parcels).isdisjoint(second.parcels) if first.parcels and second.parcels else None


def _is_same_site(first: RoundLinks, second: RoundLinks) -> bool:
    """Whether two rounds are on the same ground or, where that cannot be told, bear the same name."""
    is_same = _same_ground(first, second)
    return any(_name_agreements(first, second)) if is_same is None else is_same


def _name_agreements(first: RoundLinks, second: RoundLinks) -> tuple[bool | None, bool | None]:
    return names_agree(first.title, second.title), names_agree(first.applicant, second.applicant)


def _clash(first: RoundLinks, second: RoundLinks) -> bool:
    """Whether only the reviewer can put the two in one case."""
    if first.number and second.number and first.number != second.number:
        return True
    if first.applicant != second.applicant and _name_agreements(first, second) == (False, False):
        return True
    return first.plan != second.plan and (first.closed_before(second) or second.closed_before(first))


def own_case_folders(plan: RoundLinks, rounds: Sequence[RoundLinks], known: Sequence[Path]) -> set[str]:
    """The folders of the case that a plan under review belongs to. Those in `known` are among them."""
    paths = {path.resolve() for path in known}
    names = {path.name.casefold() for path in (*known, *paths)}  # resolving every folder on a share is slow
    held = [links for links in rounds if Path(links.folder).name.casefold() in names]
    held = [links for links in held if Path(links.folder).resolve() in paths]
    plan = replace(plan, folder="", id=held[0].id if held and held[0].id else plan.id)
    ours = {"", *(links.folder for links in held)}
    cases = (case for case in group_into_cases([*rounds, plan]) if ours.intersection(case))
    return {folder for case in cases for folder in case} - {""}


def doubtful_rounds(case: Sequence[RoundLinks], others: Sequence[RoundLinks]) -> list[tuple[RoundLinks, str]]:
    """Each round of another case that the reviewer has yet to join to this one or keep apart, and why."""
    settled = _settled_pairs([*case, *others])
    numbers = {loose_number_key(links.typed_number) for links in case} - {""}
    return [
        (other, why)
        for other in others
        if loose_number_key(other.typed_number) in numbers
        and not any(frozenset((own.id, other.id)) in settled for own in case)
        and (why := max(_why_doubtful(own, other) for own in case))
    ]


def _why_doubtful(own: RoundLinks, other: RoundLinks) -> str:
    if own.number and own.number == other.number:
        return "was closed under the same number" if other.closed_on else "has the same number"
    if own.was_grouped_loosely and other.was_grouped_loosely and (own.first_entry or other.first_entry):
        return "was listed with this one by an earlier version, for its number alone"
    is_alike = own.number and other.number and _same_ground(own, other)
    return "is on the same ground, and its number looks alike" if is_alike else ""
