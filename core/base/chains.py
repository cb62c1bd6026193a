"""Grouping a few things by their links. Loading scipy for it would add a tenth to a review."""

from collections.abc import Iterable, Sequence


def leaders_of(count: int, pairs: Iterable[Sequence[int]]) -> list[int]:
    """For each item, the first item that it is joined to through any chain of pairs."""
    leaders = list(range(count))

    def leader(item: int) -> int:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for one, other in pairs:
        first, second = sorted((leader(int(one)), leader(int(other))))
        leaders[second] = first
    return [leader(item) for item in range(count)]
