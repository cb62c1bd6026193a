"""Taking a reviewer's entries into a saved review, which changes only what follows from them.

The installed rules may not be those that the review was made with. So each result is worked out twice,
without the new entries and with them. Where the two agree, the saved result stays. Where they differ, the new
one is taken only if the first is what was saved; otherwise the plan must be reviewed again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypeVar

from ..base.errors import ReviewAgainError
from ..gis.shapes import sqft
from ..model.basis import DERIVED_KEYS
from ..model.findings import PERMIT_TITLES, Action, Decision, Finding
from ..model.review import Review
from ..reviewing.evaluation import evaluate
from ..reviewing.layers import impervious_layers
from ..reviewing.tables import impervious_fields
from ..rules.consistency import permeable_approval
from ..rules.context import RuleContext
from ..rules.engine import apply_decisions, permeable_counts, with_permeable_as_impervious
from ..rules.permits import PermitRuling
from ..rules.rule import RULES_BY_ID, Rule
from ..store.journal import JOURNAL_FOLDER, Journal, entry_name
from ..store.migrations import versions_after_entry
from .assembly import checklist_under, deadlines_under, with_journal

T = TypeVar("T")


def apply_journal(
    saved: Review, journal: Journal, saved_context: Callable[[], RuleContext], is_printed: bool
) -> Review:
    """The saved review with the journal's new entries applied.

    `saved_context` is asked for only where a decision could move another result.
    """
    names = [entry_name(name) for name in saved.journal]
    if gone := [name for name in names if name not in journal.entries]:
        raise ReviewAgainError(f"The entry {JOURNAL_FOLDER}/{gone[0]}.json is gone. Put it back, if you can.")
    earlier = journal.subset(names)
    review = saved
    if _decisions_but_notes(earlier) != _decisions_but_notes(journal):
        review = _with_consequences(saved, saved_context(), earlier.decisions, journal.decisions)
    checklists = checklist_under(saved, earlier), checklist_under(review, journal)
    dates = deadlines_under(saved, earlier), deadlines_under(review, journal)
    findings = (review.findings_by_id[rule] for rule in saved.rules if rule in review.findings_by_id)
    review = replace(
        review,
        findings=tuple(apply_decisions(finding, journal.decisions) for finding in findings),
        checklist=_merge_rows(saved.checklist, *checklists, "key", "mark", "the checklist"),
        # A date that the entry moves is counted afresh, however the saved one was counted.
        deadlines=_merge_rows(saved.deadlines, *dates, "key", "key", "the dates"),
        versions=versions_after_entry(saved),
    )
    return with_journal(review, journal, is_printed)


def _decisions_but_notes(journal: Journal) -> list[Decision]:
    return [decision for decision in journal.decisions if decision.action is not Action.ANNOTATE]


def _with_consequences(
    saved: Review, context: RuleContext, earlier: Sequence[Decision], later: Sequence[Decision]
) -> Review:
    """The saved review with all that follows from going from the `earlier` decisions to the `later`."""
    context = replace(
        context, has_permit=saved.settings.has_permit, newer_rules=frozenset(RULES_BY_ID.keys() - saved.rules)
    )
    context_before, context_after = _contexts(saved, context, earlier, later)
    if context_after is not context_before:
        saved = _with_impervious_figures(saved, context_after)
    replay = _Replay(saved, later)
    before = evaluate(context_before, earlier, replay.as_saved)
    after = evaluate(context_after, later, replay.as_changed)
    rulings = {
        key: _merge(
            PermitRuling(saved.permits[key], saved.permit_reasons[key]),
            replace(before.rulings[key], needs=()),
            replace(after.rulings[key], needs=()),
            attrgetter("permit"),
            f"the {title.lower()}",
        )
        for key, title in PERMIT_TITLES.items()
    }
    # The other reading is tried under the installed rules, so it is set against those and not the replay.
    readings = evaluate(context_before, earlier).readings, evaluate(context_after, later).readings
    findings = {rule: finding for rule, finding in saved.findings_by_id.items() if rule not in RULES_BY_ID}
    findings |= {rule: finding for rule, finding in after.findings.items() if rule not in replay.unlisted}
    gone = {f.rule: f.number for f in saved.findings if f.number and f.rule not in findings}
    return replace(
        saved,
        findings=tuple(findings.values()),
        numbers={**saved.numbers, **gone},
        permits={key: ruling.permit for key, ruling in rulings.items()},
        permit_reasons={key: ruling.reason for key, ruling in rulings.items()},
        county_jurisdiction=after.county_jurisdiction,
        fee=_merge(saved.fee, before.fee, after.fee, attrgetter("total", "complete"), "the fee"),
        guidance=_merge_rows(
            saved.guidance, before.guidance, after.guidance, "topic", "status", "the county's guidance"
        ),
        readings=_merge_rows(saved.readings, *readings, "name", "choice", "the readings"),
    )


def _contexts(
    saved: Review, context: RuleContext, earlier: Sequence[Decision], later: Sequence[Decision]
) -> tuple[RuleContext, RuleContext]:
    """The context before the new decisions and after. Only counting permeable surface sets them apart."""
    if not sqft(context.marked_permeable):
        return context, context
    is_left_out = any(row.sqft for row in saved.ledger if row.key == "approved_permeable")
    counted = permeable_approval.name in saved.findings_by_id and not is_left_out
    was, now = permeable_counts(context, earlier), permeable_counts(context, later)
    counts = counted if was == now else now
    other = with_permeable_as_impervious(context) if counted or counts else context
    return other if counted else context, other if counts else context


def _with_impervious_figures(saved: Review, context: RuleContext) -> Review:
    """The review with the tables and layers that change with what counts as impervious."""
    layers = {name: features for name, features in saved.layers.items() if name != "impervious"}
    measures = {key: context.measures.get(key, value) for key, value in saved.measures.items()}
    review = replace(saved, **impervious_fields(context))
    return replace(review, measures=measures, layers=layers | impervious_layers(context))


@dataclass
class _Replay:
    """Resolves each rule's finding against the saved one: in a pass `as_saved`, then in one `as_changed`."""

    saved: Review
    decisions: Sequence[Decision]  # with the new ones
    computed_before: dict[str, Finding | None] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)  # found only for the installed rules to read

    def as_saved(self, rule: Rule, computed: Finding | None) -> Finding | None:
        self.computed_before[rule.name] = computed
        return self.saved.findings_by_id.get(rule.name, computed)

    def as_changed(self, rule: Rule, computed: Finding | None) -> Finding | None:
        saved, before = self.saved.findings_by_id.get(rule.name), self.computed_before[rule.name]
        if rule.name not in self.saved.rules or (saved is None and before == computed):
            self.unlisted.add(rule.name)
            finding = computed
        else:
            gist = attrgetter("computed_status", "value")
            finding = _merge(saved, before, computed, gist, f"'{rule.title}'")
        if finding and saved and finding is not saved:
            # Fingerprints stay as saved, so that decisions go stale only by the change of result.
            inputs = {key: fingerprint for key, fingerprint in saved.basis.items() if key not in DERIVED_KEYS}
            finding = replace(finding, basis={**finding.basis, **inputs}, number=saved.number)
        return finding and apply_decisions(finding, self.decisions)


def _merge(saved: T, before: T, after: T, gist: Callable[[Any], object], what: str) -> T:
    """A three-way merge of one result. In its `gist`, the saved result must agree with one of the two."""
    if before == after:
        return saved
    if (saved and gist(saved)) not in (before and gist(before), after and gist(after)):
        cause = f"This entry bears on {what}, which this version works out differently from the saved review."
        raise ReviewAgainError(cause)
    return after


def _merge_rows(
    saved: Sequence[T], before: Sequence[T], after: Sequence[T], key: str, gist: str, what: str
) -> tuple[T, ...]:
    kept, old, new = ({getattr(row, key): row for row in rows} for rows in (saved, before, after))
    rows = (
        _merge(kept.get(name), old.get(name), new.get(name), attrgetter(gist), what)
        for name in (kept if old.keys() == new.keys() else new | kept)
        if name in kept or name not in old  # else the row is newer than the review
    )
    return tuple(row for row in rows if row)
