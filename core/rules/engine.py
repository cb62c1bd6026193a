"""The rules in order, each applied to the findings before it as the reviewer has decided them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from ..base.errors import ReviewAgainError
from ..model.basis import RESULT_KEY, ROUND_KEY, STANDARDS_KEY, VERSION_KEY, changed_since
from ..model.findings import RULED_OUT, Action, Decision, Finding, Status, standards_that_apply
from . import (
    closed_watershed,
    cold_water,
    consistency,
    declared,
    development,
    erosion,
    exemptions,
    judgment,
    jurisdiction,
    performance,
    pond_ground,
    pond_model,
    ponds,
    property_line,
    runoff,
    scope,
    site_runoff,
    soil_loss,
    standards,
    stormwater,
    takeoff,
)
from .context import RuleContext
from .rule import RULES_BY_ID, Findings, Rule, clause_link
from .variance import is_variable_standard, set_aside_doubted_limit, status_under_variance

# Rules are applied file by file in this order, and within a file from the top down.
_FILES = (
    scope,
    consistency,
    erosion,
    stormwater,
    exemptions,
    property_line,
    closed_watershed,
    cold_water,
    declared,
    jurisdiction,
    development,
    standards,
    site_runoff,
    soil_loss,
    performance,
    runoff,
    pond_model,
    pond_ground,
    ponds,
    takeoff,
    judgment,
)
_PLACES = {module.__name__: place for place, module in enumerate(_FILES)}
RULES = tuple(sorted(RULES_BY_ID.values(), key=lambda rule: _PLACES[rule.test.__module__]))

_STRICT = (Status.APPLIES, Status.NOT_MET, Status.FLAG)
_LENIENT = (Status.DOES_NOT_APPLY, Status.EXEMPT, Status.MET)

# From a rule and what it computes, the finding that stands: decided, and perhaps as it was saved.
Resolve = Callable[[Rule, Finding | None], Finding | None]


class _Findings(dict[str, Finding]):
    """The findings so far. One that is `set_apart` can be asked for by its id, but counts toward nothing."""

    def __init__(self) -> None:
        self.set_apart: dict[str, Finding] = {}

    def __missing__(self, name: str) -> Finding:
        return self.set_apart[name]


def apply_rules(context: RuleContext, resolve: Resolve) -> Findings:
    """Each rule's finding, in order. A rule that is newer than a saved review moves none of its permits."""
    findings = _Findings()
    for rule in RULES:
        if finding := resolve(rule, _compute(rule, context, findings)):
            is_set_apart = rule.name in context.newer_rules and rule.bears_on_a_permit
            (findings.set_apart if is_set_apart else findings)[rule.name] = finding
    return findings


def permeable_counts(context: RuleContext, decisions: Sequence[Decision]) -> bool:
    """Whether the reviewer has found that surface marked as approved permeable is impervious after all."""
    computed = _compute(consistency.permeable_approval, context, {})
    finding = computed and apply_decisions(computed, decisions)
    return finding is not None and finding.status in (Status.NOT_MET, Status.DOES_NOT_APPLY)


def with_permeable_as_impervious(context: RuleContext) -> RuleContext:
    """The context with the plan's approved permeable surface counted as impervious."""
    if context.if_permeable_counts is None:
        raise ReviewAgainError("This review was saved without the figures that count its permeable surface.")
    return replace(context, **vars(context.if_permeable_counts))


def _compute(rule: Rule, context: RuleContext, findings: Findings) -> Finding | None:
    """A rule's finding before any decision, with the fingerprints of what it rests on."""
    result = rule.test(context, findings)
    if result is None:
        return None
    result = takeoff.with_takeoff_doubts(rule, result, context, findings)
    result = declared.on_declared_figures(rule, result, context, findings)
    figure, value = result.figure, result.value
    fingerprints = {key: context.fingerprint(key) for key in (VERSION_KEY, *rule.rests_on)}
    if is_variable_standard(rule.clause, rule.kind):
        fingerprints[ROUND_KEY] = context.fingerprint("submission")
    if rule.covers_standards:
        fingerprints[STANDARDS_KEY] = standards_that_apply(rule.clause, findings.values())
    basis = {key: fingerprint for key, fingerprint in fingerprints.items() if fingerprint is not None}
    by_value = f" {None if value is None else float(value)}" if rule.rests_on_value else ""
    basis[RESULT_KEY] = f"{result.status}{by_value}"
    return Finding(
        rule=rule.name,
        title=rule.title,
        clause=rule.clause,
        link=clause_link(rule.clause),
        status=result.status,
        computed_status=result.status,
        message=result.message,
        value=value,
        comparison=figure.comparison if figure else "",
        threshold=float(figure) if figure else None,
        is_offices_threshold=figure is not None and not figure.clause,
        margin=float(Decimal(str(value)) - figure.value) if figure and value is not None else None,
        unit=figure.unit if figure else result.unit,
        needs=result.needs,
        remedy=result.remedy,
        location=result.location,
        quantity=result.quantity,
        to_applicant=result.to_applicant,
        judgment=rule.judgment if result.judgment is None else result.judgment,
        part_of=result.part_of,
        kind=rule.kind,
        subject=rule.subject,
        declared=tuple(key for key in rule.declares if getattr(context.facts, key) is not None),
        basis=basis,
        shape=None if result.shape is None or result.shape.is_empty else result.shape,
    )


def apply_decisions(finding: Finding, decisions: Sequence[Decision]) -> Finding:
    """The finding with its decisions applied. The last one holds, unless what it rested on has changed."""
    if not (finding.history or any(decision.rule == finding.rule for decision in decisions)):
        return finding
    saved = finding.decision
    finding = replace(finding, status=finding.computed_status, decision=None, variance=None)
    history = tuple(
        replace(set_aside_doubted_limit(made, finding), changed=changed_since(made.rests_on, finding.basis))
        for made in decisions
        if made.rule == finding.rule
    )
    if variance := next((made for made in reversed(history) if made.action is Action.VARY), None):
        finding = replace(finding, status=status_under_variance(variance, finding), variance=variance)
    last = next((made for made in reversed(history) if made.action is not Action.ANNOTATE), None)
    if last is None or last.action in (Action.WITHDRAW, Action.VARY):
        return replace(finding, history=history)
    if last.is_resolved_by(finding) and last != saved:  # one that was saved as stale stays so
        return replace(finding, history=tuple(replace(m, changed=()) if m is last else m for m in history))
    status, rule = last.status or finding.status, RULES_BY_ID.get(finding.rule)
    if last.action is Action.CONFIRM and finding.status is Status.FLAG and rule and rule.rests_on_document:
        status = Status.EXEMPT
    if last.stale:
        # Until it is made again, a stricter decision leaves the matter open, and does not lapse into a "no".
        lapses_into_a_no = status in _STRICT and finding.status in _LENIENT
        status = Status.FLAG if lapses_into_a_no else finding.status
    return replace(finding, status=status, decision=last, history=history)


def with_case_variances(finding: Finding, decisions: Sequence[Decision]) -> Finding:
    """An approved finding under the variances that stand among all of its case's decisions, of any round."""
    made_then = {(made.action, made.made_on, made.reason) for made in finding.history}
    reaches_as_standard = (
        is_variable_standard(finding.clause, finding.kind) and finding.computed_status not in RULED_OUT
    )
    falls_short = finding.computed_status in (Status.NOT_MET, Status.FLAG)

    def bears_on_it(made: Decision) -> bool:
        if (made.action, made.made_on, made.reason) in made_then:
            return True
        is_of_this_plan = not changed_since(made.basis, finding.basis)
        terms = made.terms if reaches_as_standard else None
        return terms is not None and (is_of_this_plan or falls_short or terms.limit is not None)

    own = [made for made in decisions if made.rule == finding.rule and bears_on_it(made)]
    return apply_decisions(finding, own) if finding.variance or any(made.terms for made in own) else finding
