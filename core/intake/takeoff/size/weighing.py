"""Weighing the evidence of a plan's size: the feet to a unit of a drawing, or to an inch of a sheet."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ....base.formatting import format_list, format_sqft
from ....gis.units import SQFT_PER_ACRE, whole_sqft
from ....model.takeoff import Scale

MIN_LOT_SQFT, MAX_LOT_SQFT = 1_000, 1_000 * SQFT_PER_ACRE
_CLOSEST_AGREEMENT = 0.0015  # drafting and rounding leave this much, so a closer match says no more


@dataclass(frozen=True)
class Evidence:
    """Something that tells a plan's size. Tolerances are shares of a length."""

    source: str  # follows "by"
    sizes: tuple[float, ...]  # any one of which it allows
    tolerance: float
    is_binding: bool = True  # it casts doubt even on a size that something else bears out
    telling_within: float = math.inf  # a looser match could be chance

    def misfit(self, size: float) -> float:
        return min(abs(own / size - 1) for own in self.sizes)

    def fits(self, size: float) -> bool:
        return self.misfit(size) <= self.tolerance

    def bears_out(self, size: float) -> bool:
        return self.fits(size) and max(self.misfit(size), _CLOSEST_AGREEMENT) <= self.telling_within


@dataclass(frozen=True)
class SizeCheck:
    """The size that a plan was measured at and what speaks for it, with the choices that settle a doubt."""

    sentence: str
    in_doubt: bool = False
    is_notable: bool = True  # a claim or some evidence was overruled
    choices: Mapping[str, str | Scale] = field(default_factory=dict)  # units or a scale, by their labels


def weigh_size(
    size: float,
    lot_sqft: float,
    evidence: Iterable[Evidence],
    *,
    usual: Sequence[float],
    name: Callable[[float], str],
    choose: Callable[[float], str | Scale | None],
    is_settled: bool,
    remark: str = "",
) -> SizeCheck:
    """Check the size in use. It is in doubt where evidence conflicts, there is none, or the lot is absurd.

    `usual` are other sizes that it may well be, the likeliest first. `choose` gives the setting that takes a
    size, if there is one. `is_settled` says that the reviewer has confirmed it.
    """
    known = [item for item in evidence if item.is_binding or any(map(item.fits, (size, *usual)))]
    support = [item.source for item in known if item.bears_out(size)]
    by_chance = [] if support else [item.source for item in known if item.fits(size)]
    dissent = {
        item.source: next(filter(item.fits, usual), min(item.sizes, key=lambda own: abs(own - size)))
        for item in known
        if not item.fits(size) and (item.is_binding or not support)
    }
    is_absurd = bool(lot_sqft) and not MIN_LOT_SQFT <= whole_sqft(lot_sqft) <= MAX_LOT_SQFT
    lot = f", which makes the lot {_format_lot(lot_sqft)}" if lot_sqft else ""
    sentences = {
        f"The plan was measured {'in' if name(size).isalpha() else 'at'} {name(size)}{lot}.": True,
        "The reviewer confirmed that.": is_settled,
        f"Few lots are so {'small' if lot_sqft < MIN_LOT_SQFT else 'large'}.": is_absurd,
        f"It is borne out by {format_list(support)}.": support,
        f"It agrees with {format_list(by_chance)}, but that is no sure check.": by_chance,
        "Nothing has checked that.": not (support or by_chance or dissent or is_settled),
        **{f"By {source}, it would be {name(other)}.": True for source, other in dissent.items()},
        remark: remark,
    }
    sentence = " ".join(words for words, holds in sentences.items() if holds)
    if is_settled or (support and not dissent and not is_absurd):
        return SizeCheck(sentence, is_notable=bool(dissent or is_absurd or remark))
    others = [*dissent.values()] or [other for other in usual if not math.isclose(other, size)][:1]
    labels = {size: f"Keep {name(size)}"} | {other: f"Use {name(other)}" for other in others}
    choices = {
        f"{label}: a lot of {_format_lot(lot_sqft * (option / size) ** 2)}": setting
        for option, label in labels.items()
        if lot_sqft and (setting := choose(option))
    }
    return SizeCheck(sentence, True, choices=choices)


def _format_lot(area_sqft: float) -> str:
    is_vast = area_sqft >= 10 * SQFT_PER_ACRE
    return f"{area_sqft / SQFT_PER_ACRE:,.1f} acres" if is_vast else format_sqft(whole_sqft(area_sqft))
