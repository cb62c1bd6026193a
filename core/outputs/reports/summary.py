"""A review in a few lines of plain text, for a terminal or a log."""

from datetime import datetime

from ...base.wording import DETERMINATION, amount, counted, day, listed
from ...model.findings import PERMIT_TITLES, Group
from ...model.review import Review


def summary_lines(review: Review) -> list[str]:
    """The permits, the fee and whatever needs attention."""
    measures = review.measures
    headline = {title: review.permits[key].label for key, title in PERMIT_TITLES.items()} | {
        "Fee": review.fee.text,
        "Disturbed": amount(measures["disturbed_sqft"], "sq ft"),
        "Impervious proposed": amount(measures["impervious_proposed_sqft"], "sq ft"),
    }
    lines = [
        " ".join(review.title.split()),
        *(f"  {label + ':':25}{value}" for label, value in headline.items()),
    ]
    attention = [f"{f.title} ({f.clause}): {f.account}" for f in review.group(Group.ATTENTION)]
    attention += [
        f"{item.title} (guidance): {item.message}" for item in review.guidance if item.status == "flag"
    ]
    attention += [note.text for note in review.notes if note.prominent]
    attention += [
        f"On the other reading of {reading.name} ({reading.other}): {'; '.join(reading.differences)}."
        for reading in review.readings
        if reading.differences
    ]
    if attention:
        lines += [f"{Group.ATTENTION.label}:", *(f"  - {words}" for words in attention)]
    if unknown := review.group(Group.UNKNOWN):
        needs = dict.fromkeys(need for finding in unknown for need in finding.needs)
        lines.append(
            f"{Group.UNKNOWN.label}: {counted(len(unknown), 'finding')}, for want of {listed(needs)}."
        )
    lines += [
        f"Changed by the office: {changed.label} is {changed.office}, not {changed.county}."
        for changed in review.changed_figures
    ]
    return [*lines, DETERMINATION]


def replacement_lines(review: Review) -> list[str]:
    """What changed since the review that this one replaced, if it replaced one."""
    if review.replaces is None:
        return []
    changes = [f"  - {change.text}" for change in review.replaces.changes]
    what = "Changed since" if changes else "No permit, fee, measure or finding has changed since"
    when = day(datetime.fromisoformat(review.replaces.reviewed_at))
    return [
        f"{what} the review of {when}, which is kept in {review.replaces.kept_in}{':' if changes else '.'}",
        *changes,
    ]
