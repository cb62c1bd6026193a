"""Each kind of event, declared once. The dock's menu and dialog, the command and the checks follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

NOTES = "Notes"


class Step(StrEnum):
    """A kind of event. Those of one day are taken in this order, whichever was entered first."""

    SECURITY_REQUIRED = "security_required"
    SECURITY_RECEIVED = "security_received"
    DOUBLING_WAIVED = "doubling_waived"
    FEE_PAID = "fee_paid"
    AFFIDAVIT_RECORDED = "affidavit_recorded"
    AGREEMENT_RECEIVED = "agreement_received"
    VARIED = "varied"  # follows from a variance, and is never entered by itself
    DENIED = "denied"
    APPLICATION_WITHDRAWN = "application_withdrawn"
    APPLICATION_EXPIRED = "application_expired"
    ISSUED = "issued"
    AMENDED = "amended"
    TRANSFERRED = "transferred"
    DECIDED = "decided"
    STARTED = "started"
    STABILIZED = "stabilized"
    STABILIZED_NOTICE = "stabilized_notice"
    INSTALLED = "installed"
    AS_BUILT_NOTICE = "as_built_notice"
    INSPECTED = "inspected"
    STOP_WORK = "stop_work"
    APPEALED = "appealed"
    CORRECTED = "corrected"
    CORRECTED_BY_OFFICE = "corrected_by_office"
    APPEAL_DECIDED = "appeal_decided"
    SECURITY_RELEASED = "security_released"
    NOT_BUILT = "not_built"
    CLOSED = "closed"

    @property
    def spec(self) -> "StepSpec":
        return STEPS[self]


class NoticeMethod(StrEnum):
    """How notice of a stop work order was given."""

    POSTED = "posted"
    PERSONAL = "personal"
    CERTIFIED_MAIL = "certified_mail"
    FAX = "fax"
    EMAIL = "email"

    @property
    def words(self) -> str:
        return {
            NoticeMethod.POSTED: "posting on the site",
            NoticeMethod.PERSONAL: "personal communication",
            NoticeMethod.CERTIFIED_MAIL: "certified mail",
            NoticeMethod.FAX: "fax",
            NoticeMethod.EMAIL: "e-mail",
        }[self]


class Purpose(StrEnum):
    """What an inspection was for."""

    ROUTINE = "routine"
    STABILIZATION = "stabilization"
    AS_BUILT = "as_built"
    FOLLOW_UP = "follow_up"
    COMPLAINT = "complaint"

    @property
    def words(self) -> str:
        return {
            Purpose.ROUTINE: "routine check of the work",
            Purpose.STABILIZATION: "check that the site is stabilized",
            Purpose.AS_BUILT: "check of the practices as built",
            Purpose.FOLLOW_UP: "follow-up on earlier problems",
            Purpose.COMPLAINT: "response to a complaint",
        }[self]


class FieldKind(Enum):
    """The type of a field's value, which sets how the dialog and the command ask for it."""

    TEXT = auto()
    LINES = auto()
    DATE = auto()
    TIME = auto()
    DOLLARS = auto()
    DAYS = auto()
    FLAG = auto()
    CHOICES = auto()
    ORDER = auto()
    OBSERVATIONS = auto()


@dataclass(frozen=True)
class FieldSpec:
    """How one field of an event is asked for."""

    kind: FieldKind
    option: str  # of the command
    label: str  # unless the step has its own
    hint: str = ""
    choices: tuple[NoticeMethod | Purpose, ...] = ()


_SEEN_HINT = 'A practice or condition, as "Silt fence: ok" or "Silt fence: problem: down at the inlet"'
FIELDS: Mapping[str, FieldSpec] = {
    "at": FieldSpec(FieldKind.TIME, "time", "Time", "Such as 2:30 pm"),
    "order": FieldSpec(FieldKind.ORDER, "order", "Order", "Its date, and its time if two share that day"),
    "amount": FieldSpec(FieldKind.DOLLARS, "amount", "Amount"),
    "party": FieldSpec(FieldKind.TEXT, "party", "Party"),
    "address": FieldSpec(FieldKind.TEXT, "address", "Mailing address", "Letters go there"),
    "means": FieldSpec(FieldKind.CHOICES, "means", "Notice", "E-mail starts no clock", tuple(NoticeMethod)),
    "purposes": FieldSpec(FieldKind.CHOICES, "purpose", "Purpose", "It passes nothing else", tuple(Purpose)),
    "observations": FieldSpec(FieldKind.OBSERVATIONS, "seen", "Checked", _SEEN_HINT),
    "found_problems": FieldSpec(FieldKind.FLAG, "problems", "Problems were found"),
    "correct_by": FieldSpec(FieldKind.DATE, "correct-by", "Correct by", "It sets the follow-up"),
    "start_on": FieldSpec(FieldKind.DATE, "start-on", "Start date", "If blank, the plan's"),
    "stabilize_by": FieldSpec(FieldKind.DATE, "stabilize-by", "Stabilization date", "If blank, the plan's"),
    "expires_on": FieldSpec(FieldKind.DATE, "expires-on", "Expiration date", "If blank, it is worked out"),
    "inspect_every_days": FieldSpec(FieldKind.DAYS, "inspect-every", "Inspect every"),
    "conditions": FieldSpec(FieldKind.LINES, "condition", "Conditions", "Beside the chapter's own"),
}


def option_for(key: str) -> str:
    """The command's option for a field, or for the reason."""
    return FIELDS[key].option if key in FIELDS else key


class StepGroup(StrEnum):
    """A heading in the menu of steps."""

    PAPERS = "Fees and papers"
    DECISION = "Decision"
    CONSTRUCTION = "Construction"
    ENFORCEMENT = "Enforcement and appeal"
    CLOSE_OUT = "Close-out"


@dataclass(frozen=True)
class StepSpec:
    """A kind of event's label and clause, and the fields that its form has."""

    label: str
    group: StepGroup | None  # None where nobody enters it
    clause: str = ""
    takes: tuple[str, ...] = ()  # keys of FIELDS. Every event also takes a reason and files
    labels: tuple[tuple[str, str], ...] = ()  # its own, for any of those or for "reason"
    needs: tuple[str, ...] = ()
    action: str = ""  # the words of its button, where it can be the next step

    def label_of(self, key: str) -> str:
        return dict(self.labels).get(key) or (FIELDS[key].label if key in FIELDS else NOTES)


def _step(
    label: str, group: StepGroup | None, clause: str = "", takes: str = "", action: str = "", **labels: str
) -> StepSpec:
    """Declare a step. `takes` names its fields, with a star after each that it cannot do without."""
    keys = tuple(word.rstrip("*") for word in takes.split() if word != "reason*")
    needs = tuple(word[:-1] for word in takes.split() if word.endswith("*"))
    return StepSpec(label, group, clause, keys, tuple(labels.items()), needs, action or label)


_PAPERS, _DECISION, _WORK, _ENFORCEMENT, _CLOSE_OUT = StepGroup
_PERMIT_TERMS = "start_on stabilize_by expires_on inspect_every_days conditions"
STEPS = {
    Step.FEE_PAID: _step("Fee paid", _PAPERS, "14.15", "amount", "Record the payment"),
    Step.DOUBLING_WAIVED: _step("Fee not doubled", _PAPERS, "14.15", "reason*", reason="Why not"),
    Step.SECURITY_REQUIRED: _step("Financial security required", _PAPERS, "14.10(2)", "amount"),
    Step.SECURITY_RECEIVED: _step(
        "Financial security received", _PAPERS, "14.10(2)", "amount", "Record the security"
    ),
    Step.AFFIDAVIT_RECORDED: _step(
        "Affidavit recorded", _PAPERS, "14.10(3)(d)", action="Record the affidavit", reason="Document number"
    ),
    Step.AGREEMENT_RECEIVED: _step(
        "Maintenance agreement received", _PAPERS, "14.10(2)", action="Record the agreement"
    ),
    Step.ISSUED: _step("Permit issued", _DECISION, "14.10(3)(e)", _PERMIT_TERMS, "Issue the permit"),
    Step.AMENDED: _step(
        "Amendment approved",
        _DECISION,
        "14.10(7)",
        _PERMIT_TERMS,
        "Approve the revision",
        reason="What changes",
    ),
    Step.DENIED: _step("Application denied", _DECISION, takes="reason*", reason="Reasons"),
    Step.APPLICATION_WITHDRAWN: _step("Application withdrawn", _DECISION),
    Step.APPLICATION_EXPIRED: _step("Application expired", _DECISION, "14.10(8)(b)"),
    Step.TRANSFERRED: _step(
        "Permit transferred", _DECISION, "14.10(6)", "party* address", party="New permittee"
    ),
    Step.DECIDED: _step("Decision made", _DECISION, reason="What was decided"),
    Step.VARIED: _step("Variance granted", None, "14.17"),
    Step.STARTED: _step("Work started", _WORK, "14.10(8)(a)", action="Record the start of work"),
    Step.INSPECTED: _step(
        "Site inspected",
        _WORK,
        "14.10(5)",
        "purposes observations found_problems correct_by",
        "Record an inspection",
        reason="What was seen",
    ),
    Step.STABILIZED: _step("Site stabilized", _WORK, "14.10(5)(c)"),
    Step.STABILIZED_NOTICE: _step(
        "Notice of stabilization received", _WORK, "14.10(5)(c)", action="Record the notice"
    ),
    Step.INSTALLED: _step("Stormwater practices installed", _WORK, "14.10(5)(e)"),
    Step.AS_BUILT_NOTICE: _step(
        "As-built certification received", _WORK, "14.10(5)(e)", action="Record the as-builts"
    ),
    Step.STOP_WORK: _step(
        "Stop work order given",
        _ENFORCEMENT,
        "14.18(1)",
        "at order means reason*",
        order="Further notice of",
        reason="What must be corrected",
    ),
    Step.CORRECTED: _step(
        "Noncompliance corrected",
        _ENFORCEMENT,
        "14.18(1)(a)",
        "order",
        "Record the correction",
        order="Lifts",
    ),
    Step.CORRECTED_BY_OFFICE: _step(
        "Corrected by the office",
        _ENFORCEMENT,
        "14.18(3)",
        "order amount",
        order="Lifts",
        amount="The office's costs",
        reason="What was done",
    ),
    Step.APPEALED: _step(
        "Appeal filed",
        _ENFORCEMENT,
        "14.16",
        "at order party",
        order="Against",
        party="Appellant",
        reason="Grounds",
    ),
    Step.APPEAL_DECIDED: _step(
        "Appeal decided", _ENFORCEMENT, "14.16", "order", order="Overturns", reason="The decision"
    ),
    Step.SECURITY_RELEASED: _step(
        "Financial security released", _CLOSE_OUT, "14.10(2)", "amount", "Release the security"
    ),
    Step.CLOSED: _step("Case closed", _CLOSE_OUT, action="Close the case"),
    Step.NOT_BUILT: _step("Ended without being built", _CLOSE_OUT),
}
ENTERED_STEPS = tuple(step for step, spec in STEPS.items() if spec.group)
APPROVAL_STEPS = (Step.ISSUED, Step.AMENDED)
UNAPPROVED_STEPS = (Step.DENIED, Step.APPLICATION_WITHDRAWN, Step.APPLICATION_EXPIRED)
BUILT_STEPS = (Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE)
WORK_STEPS = (Step.STARTED, *BUILT_STEPS)
CORRECTION_STEPS = (Step.CORRECTED, Step.CORRECTED_BY_OFFICE)
ROUND_STEPS = (*UNAPPROVED_STEPS, Step.FEE_PAID, Step.AS_BUILT_NOTICE)  # each is about one round
ENDING_STEPS = (Step.CLOSED, Step.NOT_BUILT)
GUARDED_STEPS = (*APPROVAL_STEPS, Step.NOT_BUILT)  # with anything open, someone must sign for it
