"""The law applied to one plan under a reviewer's decisions. A new review and an entry both come here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..model.findings import PERMIT_TITLES, STANDARD_KINDS, Decision, PermitStatus
from ..model.review import Fee, Guidance, ReadingUsed
from ..ordinance.readings import READINGS, Reading
from ..rules.context import RuleContext
from ..rules.engine import Resolve, apply_decisions, apply_rules
from ..rules.fee import permit_fee
from ..rules.guidance import county_guidance
from ..rules.jurisdiction import county_administers
from ..rules.permits import PermitRuling, permit_rulings
from ..rules.rule import Findings


@dataclass(frozen=True)
class Evaluation:
    """The findings, and all that follows from them, each worked out when it is first asked for."""

    context: RuleContext
    decisions: Sequence[Decision]
    findings: Findings

    @cached_property
    def rulings(self) -> dict[str, PermitRuling]:
        return permit_rulings(self.findings)

    @property
    def permits(self) -> dict[str, PermitStatus]:
        return {key: ruling.permit for key, ruling in self.rulings.items()}

    @property
    def county_jurisdiction(self) -> bool | None:
        return county_administers(self.findings)

    @cached_property
    def fee(self) -> Fee:
        return permit_fee(self.context, self.findings)

    @cached_property
    def guidance(self) -> tuple[Guidance, ...]:
        return county_guidance(self.context, self.findings)

    @cached_property
    def readings(self) -> tuple[ReadingUsed, ...]:
        """The office's reading of each unsettled passage, and what the other reading would change."""
        return tuple(map(self._reading_used, READINGS.values()))

    def _reading_used(self, reading: Reading) -> ReadingUsed:
        office = self.context.office
        choice = office.readings[reading.name]
        other = reading.other_than(choice)
        other_office = replace(office, readings={**office.readings, reading.name: other})
        context = replace(self.context, office=other_office)
        otherwise = (
            evaluate(context, self.decisions) if reading.changes_findings else replace(self, context=context)
        )
        differences = tuple(
            f"{subject}: {otherwise._outcomes[subject]} instead of {outcome}"
            for subject, outcome in self._outcomes.items()
            if otherwise._outcomes.get(subject, outcome) != outcome
        )
        meaning, other_meaning = reading.choices[choice], reading.choices[other]
        return ReadingUsed(
            reading.name, reading.question, reading.clause, choice, meaning, other, other_meaning, differences
        )

    @cached_property
    def _outcomes(self) -> dict[str, str]:
        """The permits, the standards and the fee in words, by their titles."""
        standards = (finding for finding in self.findings.values() if finding.kind in STANDARD_KINDS.values())
        return {
            **{PERMIT_TITLES[key]: permit.label.lower() for key, permit in self.permits.items()},
            **{finding.title: finding.status.label.lower() for finding in standards},
            "Fee": self.fee.text.lower(),
        }


def evaluate(
    context: RuleContext, decisions: Sequence[Decision], resolve: Resolve | None = None
) -> Evaluation:
    """Apply every rule, and the decisions on it.

    An entry gives `resolve`, to set each computed finding against the saved one and decide it itself.
    """
    resolve = resolve or (lambda _, finding: finding and apply_decisions(finding, decisions))
    return Evaluation(context, decisions, apply_rules(context, resolve))
