"""A finding, and a reviewer's decision about one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, StrEnum, auto

from shapely.geometry.base import BaseGeometry

from ..base.formatting import COMPARISON_WORDS, format_amount, format_date, format_sentence
from .basis import RESULT_KEY, ROUND_KEY


class Status(StrEnum):
    APPLIES = "applies"
    DOES_NOT_APPLY = "does_not_apply"
    EXEMPT = "exempt"
    MET = "met"
    NOT_MET = "not_met"
    FLAG = "flag"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


RULED_OUT = (Status.DOES_NOT_APPLY, Status.EXEMPT)
UNSETTLED = (Status.FLAG, Status.NOT_MET, Status.UNKNOWN)


class PermitStatus(StrEnum):
    """Whether a permit is required."""

    REQUIRED = "required"
    EXEMPT = "exempt"
    NOT_TRIGGERED = "not_triggered"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def may_be_required(self) -> bool:
        return self in (PermitStatus.REQUIRED, PermitStatus.UNKNOWN)


PERMIT_TITLES = {"erosion": "Erosion control permit", "stormwater": "Stormwater permit"}


class FindingGroup(StrEnum):
    """Where a finding is listed, the most urgent first."""

    ATTENTION = "attention"
    UNKNOWN = "unknown"
    APPLIES = "applies"
    JUDGMENT = "judgement"  # as review.json spells it
    CLEAR = "clear"

    @property
    def rank(self) -> int:
        return list(FindingGroup).index(self)

    @property
    def label(self) -> str:
        return {
            FindingGroup.ATTENTION: "Needs attention",
            FindingGroup.UNKNOWN: "Could not be checked",
            FindingGroup.APPLIES: "Applies to this project",
            FindingGroup.JUDGMENT: "For the reviewer's judgment",
            FindingGroup.CLEAR: "Does not apply, is exempt or is met",
        }[self]


class RuleKind(StrEnum):
    """What a rule asks, which sets what a reviewer can make of its finding and where it is listed."""

    EROSION_TRIGGER = "erosion_trigger"
    STORMWATER_TRIGGER = "stormwater_trigger"
    EXEMPTION = "exemption"
    EROSION_STANDARD = "erosion_standard"
    STORMWATER_STANDARD = "stormwater_standard"
    LIMIT = "limit"  # the plan or a declared figure, against what it must be
    RUNOFF = "runoff"  # the same, in the runoff check
    STRIP = "strip"
    WATERSHED = "watershed"
    PLACE = "place"  # where else the site lies
    QUESTION = "question"  # whether something is so

    @property
    def choices(self) -> tuple[Status, ...]:
        """What an override or an answer can make of the finding."""
        against_a_limit = (Status.MET, Status.NOT_MET, Status.DOES_NOT_APPLY)
        return {
            RuleKind.EXEMPTION: (Status.EXEMPT, Status.DOES_NOT_APPLY),
            RuleKind.LIMIT: against_a_limit,
            RuleKind.RUNOFF: against_a_limit,
            RuleKind.STRIP: (Status.MET, Status.FLAG, Status.EXEMPT, Status.DOES_NOT_APPLY),
            RuleKind.QUESTION: (Status.APPLIES, Status.DOES_NOT_APPLY),
        }.get(self, (Status.APPLIES, Status.DOES_NOT_APPLY, Status.EXEMPT))

    @property
    def applies_once_confirmed(self) -> bool:
        """Whether its flag asks if something reaches the project."""
        return self in (RuleKind.STORMWATER_STANDARD, RuleKind.WATERSHED)


TRIGGER_KINDS = {"erosion": RuleKind.EROSION_TRIGGER, "stormwater": RuleKind.STORMWATER_TRIGGER}
STANDARD_KINDS = {"erosion": RuleKind.EROSION_STANDARD, "stormwater": RuleKind.STORMWATER_STANDARD}


class RuleTopic(StrEnum):
    """The part of a plan that a rule is about, which sets the exhibit's sheet and map layer for it."""

    DISTURBED = "disturbed"
    IMPERVIOUS = "impervious"
    DRIVES = "drives"
    CHANNELS = "channels"
    STRIP = "strip"
    WATERSHED = "watershed"
    COLD_WATER = "cold_water"
    RUNOFF = "runoff"
    PONDS = "ponds"
    EROSION = "erosion"
    TAKEOFF = "takeoff"


class OnSheet(Enum):
    """When the sheet of a finding's topic states it. The sheet has them in this order."""

    ALWAYS = auto()
    IN_FULL = auto()  # not on a slide
    IN_FULL_OR_REMARKED = auto()
    IF_REMARKED = auto()  # only where the reviewer has decided or noted something


class Action(StrEnum):
    """What a reviewer does to a finding."""

    CONFIRM = "confirm"
    OVERRIDE = "override"
    ANSWER = "answer"  # a matter that is the reviewer's alone
    ANNOTATE = "annotate"
    WITHDRAW = "withdraw"  # back to the computed result
    VARY = "vary"  # the standard is relaxed, whatever is decided of it afterward

    @property
    def past_tense(self) -> str:
        return {
            Action.CONFIRM: "Confirmed",
            Action.OVERRIDE: "Overridden",
            Action.ANSWER: "Answered",
            Action.ANNOTATE: "Noted",
            Action.WITHDRAW: "Withdrawn",
            Action.VARY: "Variance granted under 14.17",
        }[self]


VARIANCE_FINDINGS = {"hardship": "Hardship", "unique": "Unique conditions", "no_harm": "No harm"}


class LimitSource(StrEnum):
    """Where a variance's limit came from. Earlier releases read one out of the extent, and did not say so."""

    GIVEN = "given"
    UNRECORDED = "unrecorded"  # by an earlier release, whose saved results rest on it
    SET_ASIDE = "set_aside"  # the same, in a review that holds nothing to it


@dataclass(frozen=True)
class VarianceTerms:
    """The three findings of 14.17(1), and how far the standard is relaxed."""

    hardship: str
    unique: str
    no_harm: str
    extent: str
    limit: float | None = None  # in place of the finding's threshold
    limit_source: LimitSource = LimitSource.UNRECORDED

    @property
    def is_limit_in_doubt(self) -> bool:
        """Whether an earlier release may have read the limit out of the extent's words."""
        numbers = [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", self.extent)]
        return self.limit_source is not LimitSource.GIVEN and self.limit in numbers

    @property
    def findings(self) -> tuple[str, ...]:
        return tuple(
            format_sentence(f"{label}: {getattr(self, key)}") for key, label in VARIANCE_FINDINGS.items()
        )


@dataclass(frozen=True)
class Decision:
    """A reviewer's decision, note or variance on one finding."""

    rule: str
    action: Action
    status: Status | None  # what the finding becomes; None leaves it as computed
    name: str
    made_on: date
    reason: str
    basis: Mapping[str, str]  # a fingerprint of each input that the finding rested on
    changed: tuple[str, ...] = ()  # which of those differ now
    private: bool = False  # a note that stays in the journal, and reaches no review
    terms: VarianceTerms | None = None
    entry: str = field(default="", compare=False)  # its name in the journal

    @property
    def rests_on(self) -> Mapping[str, str]:
        """Its basis, of which the whole round is a part only for a variance."""
        return {key: was for key, was in self.basis.items() if key != ROUND_KEY or self.action is Action.VARY}

    @property
    def stale(self) -> bool:
        """Whether what it rested on has changed. A variance belongs to the property, and outlasts that."""
        return bool(self.changed) and self.action is not Action.VARY

    def is_resolved_by(self, finding: "Finding") -> bool:
        """Whether it was made on a deficiency that the finding, on a changed plan, no longer has."""
        was_open = self.basis.get(RESULT_KEY, "").partition(" ")[0] in UNSETTLED
        is_left_out = any(k.startswith("declared_") and finding.basis[k] == "None" for k in self.changed)
        is_mended = finding.status in RULED_OUT or (finding.status is Status.MET and not is_left_out)
        # A pond with its fault mended is left to be judged, and a strip's grade to the finding on that.
        asks_nothing = finding.judgment or (
            finding.kind is RuleKind.STRIP and finding.value and not finding.remedy
        )
        is_corrected = is_mended or bool(asks_nothing and self.action is Action.CONFIRM)
        return self.stale and was_open and self.status is not Status.APPLIES and is_corrected

    @property
    def text(self) -> str:
        verdict = f" as {self.status.label.lower()}" if self.status else ""
        words = f"{self.action.past_tense}{verdict} by {self.name} on {format_date(self.made_on)}"
        words += f": {self.reason}" if self.reason else "."
        if self.terms:
            return " ".join([format_sentence(words), *self.terms.findings])
        if self.stale:
            changed = ", ".join(key.replace("_", " ") for key in self.changed)
            return f"Stale, and not applied (since changed: {changed}). {words}"
        return words


@dataclass(frozen=True)
class Finding:
    """What one rule found, with the reviewer's decisions on it."""

    rule: str
    title: str
    clause: str
    link: str
    status: Status  # after any decision
    computed_status: Status
    message: str  # always about the computed result
    value: float | None = None
    comparison: str = ""
    threshold: float | None = None
    is_offices_threshold: bool = False  # a screen or tolerance, which the clause does not set
    margin: float | None = None  # value less threshold
    unit: str = ""
    needs: tuple[str, ...] = ()  # the facts, roles or office layers that would settle it
    remedy: str = ""  # what the applicant can do about it
    location: str = ""
    quantity: str = ""  # what the value is of, where its title leaves that open
    to_applicant: str = ""  # the message for someone outside the office, where that differs
    judgment: bool = False  # the reviewer's alone
    part_of: str = ""  # the id of the finding that has the same cause, and is the one item for both
    kind: RuleKind = RuleKind.QUESTION
    subject: str = ""  # its title as a sentence names it
    declared: tuple[str, ...] = ()  # the applicant's own figures that it is about
    number: int | None = None  # the same in the dock, the report, every map and every letter
    basis: Mapping[str, str] = field(default_factory=dict)
    decision: Decision | None = None  # the one in force, or that would be were it not stale
    variance: Decision | None = None
    history: tuple[Decision, ...] = ()  # every decision and note, oldest first
    shape: BaseGeometry | None = field(default=None, compare=False)
    is_past_deciding: bool = field(default=False, compare=False)  # its permit is issued, or its case ended

    @property
    def decided(self) -> bool:
        """Whether a decision is in force."""
        return self.decision is not None and not self.decision.stale

    @property
    def is_part_of_another(self) -> bool:
        """Whether another item stands for it. One that the reviewer has ruled on stands by itself."""
        return bool(self.part_of) and not (self.decision or self.variance)

    @property
    def group(self) -> FindingGroup:
        if self.decision and self.decision.stale:
            return FindingGroup.ATTENTION
        if self.judgment and not self.decided:
            return FindingGroup.JUDGMENT
        if self.is_part_of_another:
            return FindingGroup.APPLIES
        if self.status in (Status.FLAG, Status.NOT_MET):
            return FindingGroup.ATTENTION
        groups = {Status.UNKNOWN: FindingGroup.UNKNOWN, Status.APPLIES: FindingGroup.APPLIES}
        return groups.get(self.status, FindingGroup.CLEAR)

    @property
    def computed_group(self) -> FindingGroup:
        """Where it would be listed with no decision."""
        return replace(self, status=self.computed_status, decision=None).group

    @property
    def status_text(self) -> str:
        if self.judgment and not self.decided:
            return "No ruling recorded" if self.is_past_deciding else "To decide"
        if self.is_part_of_another:
            return "Part of another item"
        if self.variance:
            return f"{self.status.label}, under a variance"
        if self.status is not self.computed_status and not self.judgment:
            return f"{self.status.label} (computed: {self.computed_status.label.lower()})"
        return self.status.label

    @property
    def value_text(self) -> str:
        return "" if self.value is None else f"{format_amount(self.value, self.unit)} {self.quantity}".strip()

    @property
    def varied_limit(self) -> str:
        """The limit that its variance gave as a number, with its unit: "at least 82%"."""
        terms = self.variance.terms if self.variance else None
        if terms is None or terms.limit is None or terms.is_limit_in_doubt:
            return ""
        return f"{COMPARISON_WORDS.get(self.comparison, '')} {format_amount(terms.limit, self.unit)}".strip()

    @property
    def doubted_limit(self) -> str:
        """The limit that an earlier release may have read out of its variance's words, while unsettled."""
        terms = self.variance.terms if self.variance else None
        return format_amount(terms.limit, self.unit) if terms and terms.is_limit_in_doubt else ""

    @property
    def variance_reach(self) -> str:
        """What its variance holds each round to, for the reviewer."""
        if self.doubted_limit:
            return (
                f"An earlier version took {self.doubted_limit} as the limit, and may have read that out of "
                "the variance's words. The reviewer must settle whether it is the limit that was granted."
            )
        if self.varied_limit:
            return f"The limit is {self.varied_limit}, and every round is held to it."
        return "It sets no limit as a number, so it settles only the round that it was given on."

    @property
    def threshold_text(self) -> str:
        """The threshold with what it does ("applies if more than..."), lest it be read as the value."""
        if self.variance:
            return (
                f"varied to {self.varied_limit}"
                if self.varied_limit
                else f"varied to: {self.variance.reason}"
            )
        if self.threshold is None:
            return ""
        amount = format_amount(self.threshold, self.unit)
        if self.is_offices_threshold:
            return f"{'flagged within' if self.kind is RuleKind.PLACE else 'tolerance:'} {amount}"
        limit = f"{COMPARISON_WORDS.get(self.comparison, '')} {amount}".strip()
        verbs = {RuleKind.EXEMPTION: "exempt if", RuleKind.LIMIT: "must be", RuleKind.RUNOFF: "must be"}
        return f"{verbs.get(self.kind, 'applies if')} {limit}"

    @property
    def margin_text(self) -> str:
        """How far the value is over or under the threshold."""
        if self.margin is None or self.is_offices_threshold or self.variance:
            return ""
        if self.margin == 0:
            return "exactly at it"
        return f"{format_amount(abs(self.margin), self.unit)} {'over' if self.margin > 0 else 'under'}"

    @property
    def full_text(self) -> str:
        """Its sentence together with what the reviewer has said, for an output with room for one passage."""
        remarks = [decision.text for decision in self.remarks if not decision.stale]
        if not (self.decided or self.variance):
            return " ".join([self.message, *remarks])
        return " ".join([*remarks, *([] if self.judgment else [f"As computed: {self.message}"])])

    @property
    def remarks(self) -> tuple[Decision, ...]:
        """The variance, the decision in force and every note: what an output shows beside the finding."""
        in_force = (self.decision, self.variance)
        return tuple(made for made in self.history if made in in_force or made.action is Action.ANNOTATE)


def standards_that_apply(clause: str, findings: Iterable[Finding]) -> str:
    """The ids of the findings under a clause that apply, in one line."""
    under = (finding for finding in findings if finding.clause.startswith(clause) and not finding.judgment)
    return " ".join(sorted(finding.rule for finding in under if finding.status is Status.APPLIES))
