"""Notes that come from measuring, and from comparing the inputs with each other and with the thresholds."""

from ..base.formatting import format_feet
from ..model.findings import RuleTopic
from ..model.notes import Note
from ..model.plan import Role
from ..rules.context import RuleContext
from ..rules.rule import RULES_BY_ID, Findings


def measuring_notes(context: RuleContext, findings: Findings, coordinate_step_ft: float) -> tuple[Note, ...]:
    """The notes that measuring adds to a review. `coordinate_step_ft` is how coarsely a plan was rounded."""
    measured = (context.ledger, context.drainage, context.grading, context.runoff)
    notes = (
        *(note for result in measured if result for note in result.notes),
        *_no_existing_layer_notes(context),
        *_stated_length_notes(context),
        *_unused_grade_notes(context),
        *_rounding_notes(context, findings, coordinate_step_ft),
    )
    return tuple(dict.fromkeys(notes))


def _unused_grade_notes(context: RuleContext) -> list[Note]:
    if Role.PROPOSED_SURFACE in context.sent and context.grading is None:
        used_for_ponds = context.ponds and any(pond.drawn for pond in context.ponds.ponds)
        for_what = " for cut and fill" if used_for_ponds else ""
        needs = "the existing ground as a LandXML surface, or a DEM and a plan in county coordinates"
        return [Note(f"The finished grade was not used{for_what}: that needs {needs}.", True)]
    return []


def _no_existing_layer_notes(context: RuleContext) -> list[Note]:
    if Role.IMPERVIOUS_EXISTING in context.sent or not context.proposed_is_known:
        return []
    text = "No existing impervious layer was sent, so the plan was measured as if there were none."
    return [Note(text, prominent=not context.existing_is_known)]


def _stated_length_notes(context: RuleContext) -> list[Note]:
    lengths = {"longest_drive_ft": context.drive, "channel_disturbed_ft": context.channel}
    return [
        Note(
            f"{key} is stated as {format_feet(stated)}; the {format_feet(length.feet)} that "
            "its layer measures was used."
        )
        for key, length in lengths.items()
        if length and (stated := getattr(context.facts, key)) is not None and abs(stated - length.feet) >= 1
    ]


def _rounding_notes(context: RuleContext, findings: Findings, step_ft: float) -> list[Note]:
    """Warn where rounded coordinates could cross a threshold.

    Rounding moves each edge by up to half a step, and so an area by that much along its outline.
    """
    doubts = {
        RuleTopic.DISTURBED: step_ft / 2 * context.disturbed.length,
        RuleTopic.IMPERVIOUS: step_ft / 2 * context.ledger.cumulative.length,
        RuleTopic.DRIVES: 2 * step_ft,
        RuleTopic.CHANNELS: 2 * step_ft,
    }
    notes = [
        Note(
            f"The coordinates are rounded to about {step_ft:.2f} ft, which could carry {finding.value_text} "
            f"across the threshold of {finding.clause}. Ask for the plan in county feet.",
            prominent=True,
        )
        for topic, doubt in doubts.items()
        for finding in findings.values()
        if RULES_BY_ID[finding.rule].topic is topic
        and finding.margin is not None
        and abs(finding.margin) < doubt
    ]
    pieces, width_ft = context.strip.pieces, float(context.figures["strip_ft"])
    if pieces and all(piece.closest_ft > width_ft - step_ft for piece in pieces) and step_ft:
        text = "The work enters the property-line strip by less than its coordinates were rounded."
        notes.append(Note(text, prominent=True))
    return notes
