"""Keeping a reviewer's decisions in force when another version reviews the same plan."""

from collections.abc import Callable

from ..base.version import BUILD, LATER_BUILD, build
from ..model.findings import Finding
from ..model.review import Review
from ..rules.basis import RESULT_KEY
from ..store.journal import Journal, Restatement


def is_by_this_build(review: Review) -> bool:
    return review.versions.get(BUILD) == build() and LATER_BUILD not in review.versions


def restated(
    earlier: Review | None, journal: Journal, reviewed: Callable[[Journal], Review]
) -> tuple[Review, Journal]:
    """The later review, and the journal with whatever keeps the earlier one's decisions in force."""
    review = reviewed(journal)
    while earlier and (entry := _next_restatement(earlier, review)) and entry not in journal.entries.values():
        journal = journal.adding(entry)
        review = reviewed(journal)
    return review, journal


def _next_restatement(earlier: Review, later: Review) -> Restatement | None:
    """For the first decision that only the change of version has made stale.

    Later findings may follow from it.
    """
    made_by = [{review.versions.get(key) for key in (BUILD, LATER_BUILD)} for review in (earlier, later)]
    if made_by[0] == made_by[1] or not _is_same_plan(earlier, later):
        return None
    for rule in later.rules:
        was, now = earlier.found.get(rule), later.found.get(rule)
        if was and now and _has_gone_stale(was, now):
            moved = was.computed_status is not now.computed_status
            return Restatement(rule, was.basis, now.basis, was.computed_status if moved else None)
    return None


def _has_gone_stale(was: Finding, now: Finding) -> bool:
    held = {(one.action, one.name, one.made_on, one.reason) for one in was.remarks if not one.stale}
    return any(one.stale and (one.action, one.name, one.made_on, one.reason) in held for one in now.remarks)


def _is_same_plan(earlier: Review, later: Review) -> bool:
    """By its files or, where they were saved anew, by all that they were found to hold."""
    if earlier.changed_figures != later.changed_figures:
        return False
    files = [{file.sha256 for file in review.inputs} for review in (earlier, later)]
    choices = [
        (one.settings.facts, one.settings.layers, one.settings.units, one.settings.takeoff)
        for one in (earlier, later)
    ]
    if files[0] == files[1] and choices[0] == choices[1]:
        return True
    was, now = (
        {key: print_ for f in review.findings for key, print_ in f.basis.items() if key != RESULT_KEY}
        for review in (earlier, later)
    )
    same_earthwork = earlier.measures["earthwork_cy"] == later.measures["earthwork_cy"]
    return same_earthwork and all(now.get(key, print_) == print_ for key, print_ in was.items())
