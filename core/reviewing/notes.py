"""Notes that come from measuring, and from comparing the inputs with each other and with the thresholds."""

from collections.abc import Iterator
from itertools import product

from ..base.formatting import format_feet
from ..model.facts import FACT_SPECS
from ..model.findings import RuleTopic
from ..model.notes import Note
from ..model.plan import Role
from ..rules.context import RuleContext
from ..rules.rule import RULES_BY_ID, Findings


def measuring_notes(context: RuleContext, findings: Findings, coordinate_step_ft: float) -> tuple[Note, ...]:
    """The notes that measuring adds to a review. `coordinate_step_ft` is how coarsely a plan was rounded."""
    measured = (context.ledger, context.drainage, context.grading, context.runoff)
    notes = [note for result in measured if result for note in result.notes]
    notes += [*_input_notes(context), *_rounding_notes(context, findings, coordinate_step_ft)]
    return tuple(dict.fromkeys(notes))


def _input_notes(context: RuleContext) -> Iterator[Note]:
    """Notes on an input that was missing, was outweighed by another, or could not be used."""
    if context.proposed_is_known and Role.IMPERVIOUS_EXISTING not in context.sent:
        text = "No existing impervious surface is marked, so the plan was measured as if there were none."
        yield Note(text, prominent=not (context.existing_is_known or context.builds_nothing))
    for key, length in (("longest_drive_ft", context.drive), ("channel_disturbed_ft", context.channel)):
        if length and (stated := getattr(context.facts, key)) is not None and abs(stated - length.feet) >= 1:
            used = f"the {format_feet(length.feet)} measured on the plan was used"
            yield Note(f"{FACT_SPECS[key].label} is stated as {format_feet(stated)}; {used}.")
    if Role.PROPOSED_SURFACE in context.sent and context.grading is None:
        used_for_ponds = context.ponds and any(pond.drawn for pond in context.ponds.ponds)
        for_what = " for cut and fill" if used_for_ponds else ""
        needs = "the existing ground as a LandXML surface, or a DEM and a plan in county coordinates"
        yield Note(f"The finished grade was not used{for_what}: that needs {needs}.", prominent=True)


def _rounding_notes(context: RuleContext, findings: Findings, step_ft: float) -> Iterator[Note]:
    """Warn where rounded coordinates could cross a threshold.

    Rounding moves each edge by up to half a step, and so an area by that much along its outline.
    """
    doubts = {
        RuleTopic.DISTURBED: step_ft / 2 * context.disturbed.length,
        RuleTopic.IMPERVIOUS: step_ft / 2 * context.ledger.cumulative.length,
        RuleTopic.DRIVES: 2 * step_ft,
        RuleTopic.CHANNELS: 2 * step_ft,
    }
    rounded = f"The coordinates are rounded to about {step_ft:.2f} ft"
    for (topic, doubt), finding in product(doubts.items(), findings.values()):
        is_near = finding.margin is not None and abs(finding.margin) < doubt
        if is_near and RULES_BY_ID[finding.rule].topic is topic:
            crossing = f"could carry {finding.value_text} across the threshold of {finding.clause}"
            yield Note(f"{rounded}, which {crossing}. Ask for the plan in county feet.", prominent=True)
    pieces, width_ft = context.strip.pieces, float(context.figures["strip_ft"])
    if pieces and all(piece.closest_ft > width_ft - step_ft for piece in pieces) and step_ft:
        text = "The work enters the property-line strip by less than its coordinates were rounded."
        yield Note(text, prominent=True)
