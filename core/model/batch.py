"""What a batch keeps of each review. Every figure is copied from the review, and none is worked out again."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..gis.units import whole_sqft
from .facts import Facts
from .findings import Finding, FindingGroup, PermitStatus, Status
from .notes import Note
from .review import Review

IDENTIFYING_FACTS = ("project_name", "permit_number", "applicant", "application_date")
DECLARED_AREAS = (
    "declared_disturbed_sqft",
    "declared_new_impervious_sqft",
    "declared_replaced_impervious_sqft",
)


class NextStep(StrEnum):
    """What to do with a submission next."""

    UNREADABLE = "unreadable"
    TO_MEASURE = "to_measure"
    APPLICANT = "applicant"
    REVIEWER = "reviewer"
    READY = "ready"

    @property
    def label(self) -> str:
        return {
            NextStep.UNREADABLE: "Could not be read",
            NextStep.TO_MEASURE: "To be measured",
            NextStep.APPLICANT: "Waiting on the applicant",
            NextStep.REVIEWER: "Needs the reviewer's decision",
            NextStep.READY: "Ready",
        }[self]


@dataclass(frozen=True)
class Concern:
    """Something in a review that needs attention."""

    title: str
    anchor: str = ""  # in the review's report
    not_met: bool = False

    @property
    def short_title(self) -> str:
        """Its title without its clause."""
        return self.title.partition(" (14.")[0] if self.anchor else self.title


@dataclass(frozen=True)
class ReviewSummary:
    """The results of one review that a batch's summary shows."""

    facts: Mapping[str, Any]
    municipality: str | None
    located: bool
    permits: Mapping[str, PermitStatus]
    fee: Decimal
    fee_complete: bool
    fee_text: str
    measures: Mapping[str, float | None]
    concerns: tuple[Concern, ...]
    unknown: int  # findings that could not be checked
    needs: tuple[str, ...]
    reviewed_at: str
    next_step: NextStep
    next_step_about: tuple[str, ...]
    as_declared: bool = False


@dataclass(frozen=True)
class BatchResult:
    """What became of one submission of a batch."""

    submission: str  # its folder's name
    source: str  # its files in the inbox
    headline: ReviewSummary | None = None  # None where it was refused, or waits to be measured
    problem: str = ""
    remarks: tuple[Note, ...] = ()
    extras: Mapping[str, str] = field(default_factory=dict)  # the table's columns that are no fact
    unchanged: bool = False  # since an earlier run
    paths: tuple[Path, ...] = ()  # in the inbox, where it was not reviewed
    waiting: Mapping[str, Any] | None = None  # the facts of a packet that waits to be measured

    @property
    def status(self) -> str:
        return "reviewed" if self.headline else "refused" if self.waiting is None else "waiting"

    @property
    def _doubts(self) -> tuple[str, ...]:
        """Warnings about its files or its row, which the reviewer settles before the applicant hears."""
        return tuple(remark.text for remark in self.remarks if remark.prominent)

    @property
    def next_step(self) -> NextStep:
        if self.headline is None:
            return NextStep.UNREADABLE if self.waiting is None else NextStep.TO_MEASURE
        return NextStep.REVIEWER if self._doubts else self.headline.next_step

    @property
    def next_step_about(self) -> tuple[str, ...]:
        """The items that make that the next step."""
        return (self._doubts or self.headline.next_step_about) if self.headline else ()


@dataclass(frozen=True)
class Batch:
    name: str  # of the inbox
    results: tuple[BatchResult, ...]
    notes: tuple[Note, ...]

    @property
    def by_next_step(self) -> dict[NextStep, list[BatchResult]]:
        groups = {step: [result for result in self.results if result.next_step is step] for step in NextStep}
        return {step: results for step, results in groups.items() if results}

    @property
    def refused(self) -> list[BatchResult]:
        return self.with_status("refused")

    def with_status(self, status: str) -> list[BatchResult]:
        return [result for result in self.results if result.status == status]

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the inbox, the table or a submission's files, for a log."""
        lines = [note.text for note in self.notes if note.prominent]
        for result in self.results:
            if result.problem:
                lines.append(f"{result.submission} was refused: {result.problem}")
            lines += [f"{result.submission}: {remark.text}" for remark in result.remarks if remark.prominent]
        return lines

    @property
    def tally(self) -> str:
        """How many were reviewed and refused, in a sentence."""
        statuses = Counter(result.status for result in self.results)
        unchanged = sum(result.unchanged for result in self.results)
        since = f" ({unchanged:,} unchanged since the last run)" if unchanged else ""
        waiting = f"{statuses['waiting']:,} to be measured, " if statuses["waiting"] else ""
        return f"{statuses['reviewed']:,} reviewed{since}, {waiting}{statuses['refused']:,} refused."


@dataclass(frozen=True)
class BatchRecord:
    """batch.json: which folder each submission was given, and how the last run ended."""

    folders: Mapping[str, str] = field(default_factory=dict)  # by what arrived
    finished: bool = False
    reviewed: tuple[str, ...] = ()  # folders, in the summary's order
    refused: tuple[str, ...] = ()
    rows_without_submission: tuple[str, ...] = ()
    summary_sha256: str = ""
    waiting: tuple[str, ...] = ()  # to be measured


@dataclass(frozen=True)
class BatchStamp:
    """What one review of a batch was made from, so that a later run can tell whether it still stands."""

    made_from: str  # a digest of the submission, its row and the office's data
    review: str  # a digest of the review that came of them
    outputs: tuple[str, ...]
    own_facts: Mapping[str, Any] = field(default_factory=dict)  # the reviewer's, which are in no table
    lapsed: str = ""  # the reviewer's choices that were made for earlier files


def summarize_facts(facts: Facts) -> dict[str, Any]:
    """The facts that a batch's summary shows."""
    words = {
        key: (fact := getattr(facts, key)) and str(fact) for key in (*IDENTIFYING_FACTS, "parcel_number")
    }
    areas = {key: getattr(facts, key) for key in DECLARED_AREAS}
    return words | {key: None if area is None else whole_sqft(area) for key, area in areas.items()}


def summarize_review(
    review: Review, next_step: NextStep, about: tuple[str, ...], missing: Mapping[str, list[Finding]]
) -> ReviewSummary:
    """`missing` has the missing inputs that matter, with the findings that wait for each."""
    concerns = [Concern(notice) for notice in review.notices]
    concerns += [
        Concern(f"{finding.title} ({finding.clause})", finding.rule, finding.status is Status.NOT_MET)
        for finding in review.group(FindingGroup.ATTENTION)
    ]
    flagged = (
        item for item in review.guidance if item.status is Status.FLAG and item.message not in review.notices
    )
    concerns += [Concern(f"{item.title} (guidance)") for item in flagged]
    concerns += [Concern(note.text) for note in review.notes if note.prominent]
    clauses = (reading.clause for reading in review.readings if reading.differences)
    concerns += [Concern(f"Depends on the reading of {clause}") for clause in clauses]
    return ReviewSummary(
        facts=summarize_facts(review.facts),
        municipality=review.municipality,
        located=review.located,
        permits=review.permits,
        fee=review.fee.total,
        fee_complete=review.fee.complete,
        fee_text=review.fee.text,
        measures=review.measures,
        concerns=tuple(dict.fromkeys(concerns)),
        unknown=len({finding.rule for findings in missing.values() for finding in findings}),
        needs=tuple(missing),
        reviewed_at=review.reviewed_at,
        next_step=next_step,
        next_step_about=about,
        as_declared=review.settings.as_declared,
    )
