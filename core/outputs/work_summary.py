"""What the office did in a period: in all, by town and by reviewer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from ..base.errors import InputError
from ..base.formatting import format_date, format_money
from ..base.parsing import Period, parse_period
from ..model.cases import Activity, ListedCase
from .tables.table import Row, Table, numeric_table

Totals = dict[str, float | None]
HEADINGS = {
    "applications": "Applications",
    "permits": "Permits",
    "amendments": "Amendments",
    "denials": "Denials",
    "days_to_decide": "Days to decide",
    "acres_disturbed": "Acres disturbed",
    "impervious_added_sqft": "Impervious area added, sq ft",
    "fees": "Fees received",
    "inspections": "Inspections",
    "orders": "Stop work orders",
}
NAMED_PERIODS = ("Last month", "This month", "Last year", "This year")


def read_period(typed: str, today: date) -> Period:
    """Read a named period, a day, a month or a year, or a run of them such as "2026-01 to 2026-03"."""
    month = today.replace(day=1)
    starts = (f"{month - timedelta(1):%Y-%m}", f"{month:%Y-%m}", today.year - 1, today.year)
    named = dict(zip(map(str.lower, NAMED_PERIODS), starts, strict=True))
    words = named.get(" ".join(re.split(r"[\s_-]+", typed.strip().lower())), typed)
    try:
        ends = [parse_period(part) for part in re.split(r"\.\.|\bto\b|\bthrough\b", str(words), maxsplit=1)]
        if date.min < ends[0].first <= ends[-1].last:
            return Period(ends[0].first, today if ends[-1].last == date.max else ends[-1].last)
    except ValueError:
        pass
    raise InputError(
        f"'{typed[:60]}' is not a period. Give one such as last month, 2026, April 2026, or 2026-04-01 to "
        "2026-06-30."
    )


def describe_period(period: Period) -> str:
    return f"{format_date(period.first)} to {format_date(period.last)}"


def activity_in(case: ListedCase, period: Period) -> list[Activity]:
    first, last = period.first.isoformat(), period.last.isoformat()
    return [done for done in case.activity if first <= done.when <= last]


def add_up(activity: Iterable[Activity]) -> Totals:
    """The sum of each amount, but for the days to decide, which are averaged."""
    amounts = defaultdict(list)
    for key, amount in (item for done in activity for item in done.amounts.items()):
        amounts[key].append(amount)
    days = amounts["days_to_decide"]
    sums: Totals = {key: round(sum(amounts[key]), 4) for key in HEADINGS}
    return sums | {"days_to_decide": round(sum(days) / len(days), 1) if days else None}


def summarize_work(cases: Sequence[ListedCase], period: Period) -> dict[str, dict[str, Totals]]:
    """The totals, under "total", "by_town" and "by_reviewer". Names that differ only in capitals are one."""
    done = [(case, one) for case in cases for one in activity_in(case, period)]
    return {
        "total": {"All": add_up(one for _, one in done)},
        "by_town": _add_up_by([(case.town, one) for case, one in done]),
        "by_reviewer": _add_up_by([(one.by, one) for _, one in done]),
    }


def _add_up_by(named: Sequence[tuple[str, Activity]]) -> dict[str, Totals]:
    spellings = {name.casefold(): name for name, _ in Counter(name for name, _ in named).most_common()[::-1]}
    groups = defaultdict(list)
    for name, done in named:
        groups[spellings[name.casefold()] or "Not stated"].append(done)
    return {name: add_up(groups[name]) for name in sorted(groups)}


def work_tables(cases: Sequence[ListedCase], period: Period) -> list[Table]:
    """A table by town and one by reviewer. Each ends with the total."""
    summary = summarize_work(cases, period)
    headings = [
        f"Average {words.lower()}" if key == "days_to_decide" else words for key, words in HEADINGS.items()
    ]
    total = Row(_cells("All", summary["total"]["All"]), is_total=True)
    return [
        numeric_table(
            f"By {by}",
            (by.title(), *headings),
            [*(_cells(*row) for row in summary[f"by_{by}"].items()), total],
        )
        for by in ("town", "reviewer")
    ]


def _cells(name: str, totals: Totals) -> tuple[str, ...]:
    decimals = {"days_to_decide": 1, "acres_disturbed": 2}
    cells = {
        key: "none" if value is None else f"{value:,.{decimals.get(key, 0)}f}"
        for key, value in totals.items()
    }
    return name, *(cells | {"fees": format_money(totals["fees"] or 0)}).values()
