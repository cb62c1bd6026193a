"""Notes that come from measuring, and from comparing the inputs with each other and with the thresholds."""

from ..base.wording import amount
from ..model.findings import RuleTopic
from ..model.notes import Note
from ..model.plan import Role
from ..rules.case import Case
from ..rules.rule import DECLARED, Found


def cautions(case: Case, found: Found, coordinate_step_ft: float) -> tuple[Note, ...]:
    measured = (case.ledger, case.drainage, case.grading, case.runoff)
    notes = (
        *(note for result in measured if result for note in result.notes),
        *_assumed_existing(case),
        *_stated_lengths(case),
        *_unused_grade(case),
        *_coarse_coordinates(case, found, coordinate_step_ft),
    )
    return tuple(dict.fromkeys(notes))


def _unused_grade(case: Case) -> list[Note]:
    if Role.PROPOSED_SURFACE in case.sent and case.grading is None:
        for_what = " for cut and fill" * bool(case.ponds and any(pond.drawn for pond in case.ponds.ponds))
        needs = "the existing ground as a LandXML surface, or a DEM and a plan in county coordinates"
        return [Note(f"The finished grade was not used{for_what}: that needs {needs}.", True)]
    return []


def _assumed_existing(case: Case) -> list[Note]:
    if Role.IMPERVIOUS_EXISTING in case.sent or not case.proposed_is_known:
        return []
    text = "No existing impervious layer was sent, so the plan was measured as if there were none."
    return [Note(text, prominent=not case.existing_is_known)]


def _stated_lengths(case: Case) -> list[Note]:
    lengths = {"longest_drive_ft": case.drive, "channel_disturbed_ft": case.channel}
    return [
        Note(
            f"{key} is stated as {amount(stated, 'ft')}; the {amount(length.feet, 'ft')} that its layer "
            "measures was used."
        )
        for key, length in lengths.items()
        if length and (stated := getattr(case.facts, key)) is not None and abs(stated - length.feet) >= 1
    ]


def _coarse_coordinates(case: Case, found: Found, step_ft: float) -> list[Note]:
    """Rounding moves each edge by up to half a step, and so an area by that much along its outline."""
    doubts = {
        RuleTopic.DISTURBED: step_ft / 2 * case.disturbed.length,
        RuleTopic.IMPERVIOUS: step_ft / 2 * case.ledger.cumulative.length,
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
        for finding in found.values()
        if DECLARED[finding.rule].topic is topic
        and finding.margin is not None
        and abs(finding.margin) < doubt
    ]
    pieces, width_ft = case.strip.pieces, float(case.figures["strip_ft"])
    if pieces and all(piece.closest_ft > width_ft - step_ft for piece in pieces) and step_ft:
        text = "The work enters the property-line strip by less than its coordinates were rounded."
        notes.append(Note(text, prominent=True))
    return notes
