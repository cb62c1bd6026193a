"""A review in a few lines of plain text, for a terminal or a log."""

from datetime import datetime

from ...base.formatting import DISCLAIMER, format_amount, format_date
from ...model.findings import PERMIT_TITLES, FindingGroup
from ...model.review import Review
from ...reviewing.next_step import list_items
from ...reviewing.relevance import WHERE_IT_LIES, office_gaps


def summary_lines(review: Review) -> list[str]:
    """The permits, the fee and whatever needs attention."""
    headline = {title: review.permits[key].label for key, title in PERMIT_TITLES.items()} | {
        "Fee": review.fee.text,
        "Disturbed": format_amount(review.measures["disturbed_sqft"], "sq ft"),
        "Impervious proposed": format_amount(review.measures["impervious_proposed_sqft"], "sq ft"),
    }
    lines = [" ".join(review.title.split()), *review.notices]
    lines += [f"  {label + ':':25}{value}" for label, value in headline.items()]
    flags = {f.rule: f"{f.title} ({f.clause}): {f.full_text}" for f in review.group(FindingGroup.ATTENTION)}
    to_clear = [flags.pop(item.key, item.title) for item in list_items(review)]
    waters = [flags.pop(f.rule) for f in review.findings if f.rule in flags and f.kind in WHERE_IT_LIES]
    attention = list(flags.values())
    flagged = (g for g in review.guidance if g.status == "flag" and g.message not in review.notices)
    attention += [f"{g.title} (guidance): {g.message}" for g in flagged]
    attention += [note.text for note in review.notes if note.prominent]
    attention += [
        f"On the other reading of {reading.clause}: {'; '.join(reading.differences)}."
        for reading in review.readings
        if reading.differences
    ]
    gaps = [f"{cause}." for cause in office_gaps(review)]
    sections = {
        "Where the site lies": waters,
        FindingGroup.ATTENTION.label: to_clear,
        "For your information": attention,
        FindingGroup.UNKNOWN.label: gaps,
    }
    for heading, rows in sections.items():
        lines += [f"{heading}:", *(f"  - {words}" for words in rows)] if rows else []
    for figure in review.changed_figures:
        lines.append(f"Changed by the office: {figure.label} is {figure.office}, not {figure.county}.")
    return [*lines, DISCLAIMER]


def replacement_lines(review: Review) -> list[str]:
    """What changed since the review that this one replaced, if it replaced one."""
    if review.replaces is None:
        return []
    changes = [f"  - {change.text}" for change in review.replaces.changes]
    what = "Changed since" if changes else "No permit, fee, measure or finding has changed since"
    when = format_date(datetime.fromisoformat(review.replaces.reviewed_at))
    lead = f"{what} the review of {when}, which is kept in {review.replaces.kept_in}"
    return [f"{lead}:", *changes] if changes else [f"{lead}."]
