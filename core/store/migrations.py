"""All that it takes to go on with what another version stored: its reviews, entries and decisions.

Nothing on disk is rewritten for the sake of a migration. Each is made as the file is read.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..base.version import ENGINE_VERSION
from ..model.basis import DERIVED_KEYS, STANDARDS_KEY
from ..model.entries import Restatement, TypedDate
from ..model.events import Event
from ..model.findings import standards_that_apply
from ..model.review import Review
from ..model.steps import Step
from ..model.terrain import StripGrade
from .journal import Journal
from .keys import ENGINE_KEY, ENTRY_ENGINE_KEY

# The first release asked for each missing input in a comment of its own, whose key began so.
NEED_COMMENT = "need:"
# How summary.csv began in the first two releases.
EARLIER_SUMMARY_START = "submission,status,outcome,".encode("utf-8-sig")

_BUILD_KEY = "build"  # the second release's engine, as a hash of its source
_OPTION_SENTENCE = re.compile(r"(?<=\.) (?:(?!\. ).)* --(?:layer|units).*")
_GRADE_CHANGE = re.compile(r"(up|down) ([\d,.]+) ft|over ([\d,]+) sq ft", re.IGNORECASE)
_TYPED_STEPS = {"decision": Step.DECIDED, "inspection": Step.STARTED}
_TYPED_REASONS = {"inspection": "Entered as the start of work or the last inspection."}


def migrate_review(document: dict[str, Any]) -> dict[str, Any]:
    """The contents of any version's review.json, as this version would have stored them."""
    if "rules" not in document:
        document = _complete_first_release(document)
    if "grading" in (document.get("terrain") or {}):
        document = document | {"grading": document["terrain"]["grading"]}
    return document


def _complete_first_release(document: dict[str, Any]) -> dict[str, Any]:
    """Add what a review of the first release did not say of itself."""
    release = _first_release()
    findings = [
        finding
        | {"kind": (rule := release["rules"][finding["rule"]])["kind"]}
        | {"subject": rule.get("subject", finding["title"].lower())}
        | {"declared": [key for key in rule.get("declares", ()) if document["facts"][key] is not None]}
        for finding in document["findings"]
    ]
    notes = [note | {"statement": _OPTION_SENTENCE.sub("", note["text"])} for note in document["notes"]]
    rows = document["strip"]
    strip = [row | {"needs_authorization": row["grade"].endswith("needs authorization")} for row in rows]
    return document | {
        "findings": findings,
        "notes": notes,
        "strip": strip,
        "figures": release["figures"] | document["settings"]["office"]["thresholds"],
        "rules": list(release["rules"]),
    }


@cache
def _first_release() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("first_release.toml").read_text("utf-8"))


def parse_strip_grade(words: str) -> StripGrade:
    """The grade of a piece of the strip, which the first release kept only in words."""
    numbers = {
        direction.lower(): float((feet or area).replace(",", ""))
        for direction, feet, area in _GRADE_CHANGE.findall(words)
    }
    covered = not words.startswith("Not covered")
    rise_ft, fall_ft, changed_sqft = numbers.get("up"), numbers.get("down"), int(numbers.get("", 0))
    within_slope = words.endswith("house's slope")
    return StripGrade(covered, float(covered), rise_ft, fall_ft, changed_sqft, within_slope)


def migrate_typed_dates(journal: Journal) -> tuple[dict[str, Event], list[str]]:
    """The first release's typed dates as events, by entry name, and the names of those typed over."""
    events, typed_over = {}, []
    latest: dict[str, str] = {}
    for name, entry in journal.entries.items():
        if not isinstance(entry, TypedDate):
            continue
        if entry.event in latest:
            typed_over.append(latest[entry.event])
        latest[entry.event] = name
        if entry.when:
            step = _TYPED_STEPS.get(entry.event) or Step(entry.event)
            events[name] = Event(step, entry.when, entry.name, reason=_TYPED_REASONS.get(entry.event, ""))
    return events, typed_over


def engine_of(review: Review) -> str | None:
    """The version of the engine that made the review. The first release recorded none."""
    return review.versions.get(ENGINE_KEY) or review.versions.get(_BUILD_KEY)


def is_first_release(review: Review) -> bool:
    return engine_of(review) is None


def is_ordered_by_urgency(review: Review) -> bool:
    """Whether its findings open with the property line and the waters. Those of 0.1 and 0.2 do not."""
    return ENGINE_KEY in review.versions


def is_by_this_engine(review: Review) -> bool:
    """Whether this engine made the review and took in every entry since."""
    return _engines(review) == (ENGINE_VERSION, None)


def versions_after_entry(review: Review) -> dict[str, str]:
    """The review's versions once this engine has taken an entry into it."""
    later = {} if engine_of(review) == ENGINE_VERSION else {ENTRY_ENGINE_KEY: ENGINE_VERSION}
    return {**review.versions, **later}


def _engines(review: Review) -> tuple[str | None, str | None]:
    """The engine that made it, and the last other one that took an entry into it."""
    return engine_of(review), review.versions.get(ENTRY_ENGINE_KEY)


def migrate_decisions(
    earlier: Review | None, journal: Journal, evaluate: Callable[[Journal], Review]
) -> tuple[Review, Journal]:
    """Evaluate the later review, keeping in force the decisions that another engine took on the same plan.

    The journal comes back with the restatements that this took.
    """
    if earlier:
        journal = journal.with_entries(*_with_standards(earlier))
    review = evaluate(journal)
    if earlier is None or _engines(earlier) == _engines(review):
        return review, journal
    restated: set[str] = set()
    # One at a time, since the findings after it may follow from a decision.
    while _is_same_plan(earlier, review) and (entry := next(_restatements(earlier, review, restated), None)):
        restated.add(entry.rule)
        journal = journal.with_entries(entry)
        review = evaluate(journal)
    return review, journal


def _with_standards(earlier: Review) -> Iterator[Restatement]:
    """For each answer on a design that an earlier version stored, the standards that applied under it."""
    for finding in (earlier.findings_by_id.get(rule) for rule in ("erosion_design", "stormwater_design")):
        if finding and finding.decided and finding.decision and STANDARDS_KEY not in finding.decision.basis:
            standards = {STANDARDS_KEY: standards_that_apply(finding.clause, earlier.findings)}
            yield Restatement(finding.rule, finding.basis, {**finding.basis, **standards}, None)


def _restatements(earlier: Review, later: Review, skipped: set[str]) -> Iterator[Restatement]:
    """One for each finding with a decision that held in the earlier review and is stale in the later."""
    for rule in later.rules:
        was, now = earlier.findings_by_id.get(rule), later.findings_by_id.get(rule)
        if rule in skipped or was is None or now is None:
            continue
        confirmed = None if was.computed_status is now.computed_status else was.computed_status
        restatement = Restatement(rule, was.basis, now.basis, confirmed)
        stale = [made for made in now.remarks if made.stale and STANDARDS_KEY not in made.changed]
        is_dropped = was.decided and not now.decision  # as if the applicant had corrected it
        if is_dropped or any(map(restatement.covers, stale)):
            yield restatement


def _is_same_plan(earlier: Review, later: Review) -> bool:
    """By its files or, where they were saved anew, by all that they were found to hold."""
    if earlier.changed_figures != later.changed_figures:
        return False
    if _inputs(earlier) == _inputs(later):
        return True
    was, now = _input_fingerprints(earlier), _input_fingerprints(later)
    same_earthwork = earlier.measures["earthwork_cy"] == later.measures["earthwork_cy"]
    return same_earthwork and all(was[key] == now[key] for key in was.keys() & now.keys())


def _inputs(review: Review) -> tuple[object, ...]:
    settings, hashes = review.settings, {file.sha256 for file in review.inputs}
    return hashes, settings.facts, settings.layers, settings.units, settings.takeoff


def _input_fingerprints(review: Review) -> dict[str, str]:
    bases = (finding.basis for finding in review.findings)
    return {key: value for basis in bases for key, value in basis.items() if key not in DERIVED_KEYS}
