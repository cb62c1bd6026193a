"""Taking a reviewer's entries into a saved review, which changes only what follows from them.

The installed rules may not be those that the review was made with. So each result is worked out twice,
without the new entries and with them. Where the two agree, the saved result stays. Where they differ, the new
one is taken only if the first is what was saved; otherwise the plan must be reviewed again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

from ..base.errors import ReviewAgainError
from ..gis.shapes import sqft
from ..model.basis import RESULT_KEY
from ..model.entries import ChecklistMark
from ..model.findings import PERMIT_TITLES, Action, Decision
from ..model.review import Review
from ..ordinance.figures import figures_as_saved
from ..rules.case import Case
from ..rules.docket import RULES, apply_rules, counting_permeable, decided, finding_of, permeable_counts
from ..rules.fee import permit_fee
from ..rules.guidance import county_guidance
from ..rules.jurisdiction import county_administers
from ..rules.permits import permit_rulings
from ..rules.readings import readings_used
from ..rules.rule import Found
from ..rules.scope import claims_simplified_plan
from ..store.journal import JOURNAL_FOLDER, Journal, bearing_on_the_review
from ..store.migrations import versions_after_entry
from .checklist import checklist
from .comments import numbered
from .deadlines import deadlines
from .layers import impervious_layers, with_marks
from .life import life_in
from .tables import impervious_figures

T = TypeVar("T")


def taken_in(saved: Review, journal: Journal, saved_case: Callable[[], Case], is_printed: bool) -> Review:
    """`saved_case` is asked for only where a decision could move another result."""
    if gone := [name for name in saved.journal if name not in journal.entries]:
        cause = f"The entry {JOURNAL_FOLDER}/{gone[0]}.json is gone. Put it back, if you can."
        raise ReviewAgainError(cause)
    earlier = journal.only(saved.journal)
    review = saved
    if _rulings_in(earlier) != _rulings_in(journal):
        review = _with_consequences(saved, saved_case(), earlier.decisions, journal.decisions)
    found = {
        rule: decided(review.found[rule], journal.decisions) for rule in saved.rules if rule in review.found
    }
    lists = [_lists(one, entries) for one, entries in ((saved, earlier), (review, journal))]
    review = replace(
        review,
        findings=tuple(found.values()),
        comments=journal.own_comments,
        checklist=_merged_rows(saved.checklist, lists[0][0], lists[1][0], "key", "mark", "the checklist"),
        deadlines=_merged_rows(saved.deadlines, lists[0][1], lists[1][1], "key", "due", "the dates"),
        set_aside=tuple(decision for decision in journal.decisions if decision.rule not in found),
        journal=bearing_on_the_review(journal.entries),
        versions=versions_after_entry(saved),
    )
    return with_marks(numbered(review, journal, is_printed))


def _rulings_in(journal: Journal) -> list[Decision]:
    return [decision for decision in journal.decisions if decision.action is not Action.ANNOTATE]


def _lists(review: Review, journal: Journal) -> tuple[Any, Any]:
    simplified, figures = claims_simplified_plan(review.found), figures_as_saved(review.figures)
    return (
        checklist(review.sent, review.permits, simplified, journal.of(ChecklistMark)),
        deadlines(figures, review.facts.application_date, life_in(journal), review.county_jurisdiction),
    )


def _with_consequences(
    saved: Review, case: Case, earlier: Sequence[Decision], later: Sequence[Decision]
) -> Review:
    cases = _cases(saved, case, earlier, later)
    before, after, unlisted = _replayed(saved, cases, later)
    if cases[0] is not cases[1]:
        layers = {name: drawn for name, drawn in saved.layers.items() if name != "impervious"}
        saved = replace(saved, **impervious_figures(cases[1]), layers=layers | impervious_layers(cases[1]))
    rulings, permits, reasons = (permit_rulings(before), permit_rulings(after)), {}, {}
    for key, title in PERMIT_TITLES.items():
        was, now = ((one[key].permit, one[key].reason) for one in rulings)
        stands = (saved.permits[key], saved.permit_reasons[key])
        permits[key], reasons[key] = _merged(
            stands, was, now, lambda ruling: ruling[0], f"the {title.lower()}"
        )
    fees = permit_fee(cases[0], before), permit_fee(cases[1], after)
    advice = county_guidance(cases[0], before), county_guidance(cases[1], after)
    readings = [
        readings_used(one, apply_rules(one, made), made)
        for one, made in zip(cases, (earlier, later), strict=True)
    ]
    return replace(
        saved,
        findings=tuple(finding for rule, finding in after.items() if rule not in unlisted),
        numbers={
            **saved.numbers,
            **{f.rule: f.number for f in saved.findings if f.number and f.rule not in after},
        },
        permits=permits,
        permit_reasons=reasons,
        county_jurisdiction=county_administers(after),
        fee=_merged(saved.fee, *fees, attrgetter("total", "complete"), "the fee"),
        guidance=_merged_rows(saved.guidance, *advice, "topic", "status", "the county's guidance"),
        readings=_merged_rows(saved.readings, readings[0], readings[1], "name", "choice", "the readings"),
    )


def _cases(
    saved: Review, case: Case, earlier: Sequence[Decision], later: Sequence[Decision]
) -> tuple[Case, Case]:
    """Before the new decisions and after. Only one that makes permeable surface count sets them apart."""
    if not sqft(case.marked_permeable):
        return case, case
    counted = saved.counts_permeable
    was, now = permeable_counts(case, earlier), permeable_counts(case, later)
    counts = counted if was == now else now
    other = counting_permeable(case) if counted or counts else case
    return other if counted else case, other if counts else case


def _replayed(
    saved: Review, cases: tuple[Case, Case], decisions: Sequence[Decision]
) -> tuple[Found, Found, set[str]]:
    """The findings as saved, as they become, and which of them are there only for today's rules to see."""
    in_order = {rule: saved.found[rule] for rule in saved.rules if rule in saved.found}
    before, after, unlisted = dict(in_order), dict(in_order), set()
    for rule in RULES:
        results = rule.test(cases[0], before), rule.test(cases[1], after)
        was, now = (finding_of(rule, result, cases[0]) if result else None for result in results)
        stands = saved.found.get(rule.name)
        if rule.name not in saved.rules or (stands is None and was == now):
            unlisted.add(rule.name)
            before |= {rule.name: was} if was else {}
        else:
            now = _merged(stands, was, now, attrgetter("computed_status", "value"), f"'{rule.title}'")
        if now and stands and now is not stands:
            # Fingerprints stay as saved, so that decisions go stale only by the change of result.
            kept = {key: print_ for key, print_ in stands.basis.items() if key != RESULT_KEY}
            now = replace(now, basis={**now.basis, **kept}, number=stands.number)
        if now:
            after[rule.name] = decided(now, decisions)
        else:
            after.pop(rule.name, None)
    return before, after, unlisted


def _merged(saved: T, before: T, after: T, gist: Callable[[Any], object], what: str) -> T:
    if before == after:
        return saved
    if (saved and gist(saved)) != (before and gist(before)):
        cause = f"This entry bears on {what}, which this version works out differently from the saved review."
        raise ReviewAgainError(cause)
    return after


def _merged_rows(
    saved: Sequence[T], before: Sequence[T], after: Sequence[T], key: str, gist: str, what: str
) -> tuple[T, ...]:
    tables: list[Mapping[str, T]] = [
        {getattr(row, key): row for row in rows} for rows in (saved, before, after)
    ]
    names = dict.fromkeys((*tables[2], *tables[0]) if tables[1].keys() != tables[2].keys() else tables[0])
    rows = (
        _merged(tables[0].get(name), tables[1].get(name), tables[2].get(name), attrgetter(gist), what)
        for name in names
        if name in tables[0] or name not in tables[1]  # else the row is newer than the review
    )
    return tuple(row for row in rows if row)
