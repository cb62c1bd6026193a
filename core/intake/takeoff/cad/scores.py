"""The scores that a drawing's shapes gather, with the reasons for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import SupportsInt

import numpy as np
from shapely.geometry.base import BaseGeometry

from ..candidates import CandidateKind
from ..stated_areas import StatedArea
from .found import DistinctShape


@dataclass(frozen=True)
class RankedShape:
    """A shape, with its score and the reasons for it."""

    item: DistinctShape
    score: float
    own_score: float  # before it was moved down as another's near twin
    reasons: tuple[str, ...]
    is_doubted: bool  # something speaks against it
    labels: tuple[str, ...]  # the statement of its area, or else those in it that name a surface
    is_stated: bool
    surface: str = ""

    @property
    def shape(self) -> BaseGeometry:
        return self.item.found.shape


Ranking = Mapping[CandidateKind, list[RankedShape]]


class Scores:
    def __init__(self, count: int) -> None:
        self.scores = np.zeros(count)
        self.reasons: dict[int, list[str]] = defaultdict(list)
        self.stated: dict[int, StatedArea] = {}
        self.doubted: set[int] = set()

    def add(self, indexes: Iterable[SupportsInt], score: float, reason: str = "") -> None:
        for index in map(int, indexes):
            self.scores[index] += score
            if score < 0:
                self.doubted.add(index)
            if reason:
                self.reasons[index].append(reason)

    def best(self, count: int) -> list[int]:
        return list(map(int, np.argsort(-self.scores.round(6), kind="stable")[:count]))
