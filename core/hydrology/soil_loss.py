"""Reading a soil loss worksheet's table, working it again, and finding what would pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import takewhile
from typing import Any

from ..base.errors import InputError
from ..base.formatting import format_date
from ..base.keys import KeyPath, Keys, Range
from ..base.parsing import parse_date
from ..gis.units import round_half_up
from ..model.ponds import UNREADABLE_KEY
from ..model.soil_loss import LossMethod, LossPeriod, Slope, SoilLoss
from . import usle
from .usle import REMOVALS, erosivity_by, grown_on

Periods = Sequence[LossPeriod]

_KEYS = ("method", "texture", "k", "end", "period", "declared", "source", "others")
_ROW_KEYS = ("begin", "cover", "slope_pct", "length_ft", "practice", "k", "c", "declared")
_WORDS = {"slope_pct": "slope", "length_ft": "length", "k": "K", "c": "C", "begin": "date"}
_K, _C = Range("the soil's texture, or its K factor", 0.01, 1), Range("a C factor", 0, 1)
_SLOPE = Range("a slope in percent that the equation covers", 0, 33)
_LENGTH, _TONS = Range("a slope's length in feet", 1, 2000), Range("tons an acre", 0, 1e6)
_YEAR, _MAX_YEARS, _MAX_ROWS = timedelta(365), 10, 100
_SEEDED = ("seed", "seed_and_mulch")


def work_worksheet(table: Mapping[str, Any], limit: float) -> SoilLoss:
    """Work a worksheet and any others sent with it, and return the worst. `limit` is in tons an acre."""
    if UNREADABLE_KEY in table:
        raise InputError(str(table[UNREADABLE_KEY]))
    others = Keys(table, None, lambda _: "The worksheet").sections("others", None)
    worked = [_work(sheet, limit) for sheet in (table, *(other.values for other in others))]
    worst = max(worked, key=lambda loss: loss.tested)
    steepest = max((period for loss in worked for period in loss.periods), key=lambda period: period.ls)
    source = f"{worst.source}, the worst of {len(worked)} worksheets" if others else worst.source
    return replace(worst, source=source, steepest=Slope(steepest.slope_pct, steepest.length_ft, steepest.ls))


def _work(table: Mapping[str, Any], limit: float) -> SoilLoss:
    source = str(table.get("source", "the worksheet"))[:200]

    def name_key(path: KeyPath) -> str:
        words = [f"row {key}" if isinstance(key, int) else f"the {_WORDS.get(key, key)}" for key in path]
        return f"In {source}, {', '.join(words[len(words) > 1 :]) or 'the heading'}"

    keys = Keys(table, _KEYS, name_key)
    method = LossMethod(keys.choice("method", tuple(LossMethod), LossMethod.STATE))
    k, soil_class = usle.TEXTURES[keys.choice("texture", usle.TEXTURES)] if "texture" in keys else (None, "")
    periods = _read_periods(keys, method, keys.number("k", _K) if "k" in keys else k)
    model, last = _Model(method, soil_class), periods[-1]
    year, first_day, last_day = model.tested_year(periods)
    loss, discharge = model.tons(periods, first_day, last_day)
    span = (first_day + timedelta(day) for day in range(0, (last_day - first_day).days, 3))
    days = sorted({*span, last_day, *(row.begin for row in periods if first_day < row.begin < last_day)})
    curve = ((day.toordinal(), *model.tons(periods, first_day, day)) for day in days)
    is_ungrown = last.cover in _SEEDED and last.end < grown_on(last.begin)
    worked = SoilLoss(
        source=source,
        method=method,
        soil_class=soil_class,
        periods=tuple(map(model.with_results, periods)),
        soil_loss=loss,
        discharge=discharge if method is LossMethod.STATE else None,
        declared=keys.optional_number("declared", _TONS),
        year=year,
        curve=tuple(curve),
        limit=limit,
        grown_on=grown_on(last.begin) if is_ungrown else None,
    )
    if model.passes(periods, limit):
        return worked
    practices = model.passing_practices(periods, limit)
    return replace(worked, cover_by=model.last_day_to_cover(periods, limit), passing_practices=practices)


def _read_periods(keys: Keys, method: LossMethod, k: float | None) -> list[LossPeriod]:
    rows = keys.sections("period", _ROW_KEYS)
    periods: list[LossPeriod] = []
    if not 0 < len(rows) <= _MAX_ROWS:
        raise keys.error("period", f"table needs from 1 to {_MAX_ROWS} rows.")
    for row in rows:
        begin, factors = _read_date(row, "begin"), usle.C_FACTORS[method]
        if periods and begin < periods[-1].begin:
            raise row.error("begin", f"is {format_date(begin)}, before the row above. Put them in order.")
        cover = row.choice("cover", factors) if "cover" in row or "c" not in row else ""
        practice = row.choice("practice", REMOVALS, "none")
        if REMOVALS[practice] and method is LossMethod.COUNTY:
            raise row.error("practice", "has no place in the county's method. Use the state's.")
        if isinstance(typed := row.values.get("slope_pct"), str):
            row.values["slope_pct"] = typed.strip().removesuffix("%")
        slope, length = row.number("slope_pct", _SLOPE), row.number("length_ft", _LENGTH)
        own_k, c = row.number("k", _K, k), row.number("c", _C, factors.get(cover))
        ls, declared = float(usle.ls_factor(slope, length)), row.optional_number("declared", _TONS)
        periods.append(LossPeriod(begin, begin, cover, slope, length, practice, own_k, c, ls, declared))
    last = periods[-1]
    has_own_end = "end" in keys or (method is LossMethod.STATE and last.cover not in _SEEDED)
    end = _read_date(keys, "end") if has_own_end else grown_on(last.begin)
    if end < last.begin or end == periods[0].begin:
        raise keys.value_error("end", f"That is not after row {len(rows)} begins. Correct it.")
    if end - periods[0].begin > _MAX_YEARS * _YEAR:
        raise keys.error("end", f"is over {_MAX_YEARS} years after row 1 begins. Check the years.")
    ends = [*(period.begin for period in periods[1:]), end]
    return [replace(period, end=day) for period, day in zip(periods, ends, strict=True)]


def _read_date(keys: Keys, key: str) -> date:
    if key not in keys:
        raise keys.value_error(key, "Give a date.")
    return keys.parse(key, parse_date, "Correct it.")


@dataclass(frozen=True)
class _Model:
    method: LossMethod
    soil_class: str

    def tons(self, periods: Periods, first: date, last: date) -> tuple[float, float]:
        """The loss and the discharge from one day to another. By the county's method they are the same."""
        loss = discharge = 0.0
        for row in periods:
            share = max(0, erosivity_by(min(row.end, last)) - erosivity_by(max(row.begin, first)))
            yearly = usle.RAINFALL_FACTOR * row.k * row.ls * row.c
            is_states = self.method is LossMethod.STATE
            settles = usle.deposition_tons(self.soil_class, row.slope_pct, row.ls) if is_states else 0
            loss += share * yearly
            discharge += share * max(0, yearly - settles) * (1 - REMOVALS[row.practice])
        return round(loss, 3), round(discharge, 3)

    def with_results(self, row: LossPeriod) -> LossPeriod:
        loss, discharge = self.tons([row], row.begin, row.end)
        share_pct = round(100 * (erosivity_by(row.end) - erosivity_by(row.begin)), 1)
        row = replace(row, share_pct=share_pct, soil_loss=loss)
        return replace(row, discharge=discharge) if self.method is LossMethod.STATE else row

    def tested_year(self, periods: Periods) -> tuple[str, date, date]:
        """All the days or, of work over a year, the worse of its first and last twelve months."""
        begin, last = periods[0].begin, periods[-1]
        work_ends = last.begin if last.cover in (*_SEEDED, "sod", "paving") else last.end
        if work_ends - begin <= _YEAR and last.end - last.begin <= _YEAR:
            return "", begin, last.end
        years = ("first", begin, begin + _YEAR), ("last", last.end - _YEAR, last.end)
        return max(years, key=lambda year: self.tons(periods, *year[1:])[1])

    def passes(self, periods: Periods, limit: float) -> bool:
        return round_half_up(self.tons(periods, *self.tested_year(periods)[1:])[1], 1) <= limit

    def passing_practices(self, periods: Periods, limit: float) -> tuple[str, ...]:
        """The least practices that would pass, if each period had one that good."""
        for practice, removal in REMOVALS.items():
            pairs = ((row, max(row.practice, practice, key=REMOVALS.__getitem__)) for row in periods)
            better = [replace(row, practice=best) for row, best in pairs]
            if self.passes(better, limit):
                return tuple(name for name, other in REMOVALS.items() if other == removal)
        return ()

    def last_day_to_cover(self, periods: Periods, limit: float) -> date | None:
        """The last day on which seeding and mulching for good would pass, as would any day before it."""
        c, begin = usle.C_FACTORS[self.method]["seed_and_mulch"], periods[0].begin

        def passes_if_covered(day: date) -> bool:
            *before, then = (row for row in periods if row.begin <= day)
            seeded = replace(then, begin=day, end=grown_on(day), cover="seed_and_mulch", c=c)
            return self.passes([*before, replace(then, end=day), seeded], limit)

        days = (begin + timedelta(day) for day in range((periods[-1].end - begin).days))
        last = max(takewhile(passes_if_covered, days), default=begin)
        return last if last > begin else None
