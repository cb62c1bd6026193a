"""What earlier permits put on a site, as the office's register shows it."""

from ..base.wording import amount, sentence
from ..gis.shapes import sqft
from ..model.findings import Kind, Status
from ..model.history import EarlierPermit
from .case import Case
from .consistency import DRAFTING_SQFT
from .rule import Found, Result, rule


@rule("Earlier permits on this ground", "14.07(1)", Kind.LIMIT, "impervious_existing", "other_cases")
def earlier_permits(case: Case, found: Found) -> Result | None:
    history = case.history
    if history is None or not (history.permits or history.unreadable):
        return None
    said = [_what_it_added(permit) for permit in history.permits]
    if history.misdated_sqft >= DRAFTING_SQFT:
        said.append(
            f"the plan dates {amount(history.misdated_sqft, 'sq ft')} of that as older, and the permit's "
            "date was used"
        )
    if history.older_removed_sqft:
        said.append(f"earlier permits removed {amount(history.older_removed_sqft, 'sq ft')} of older surface")
    is_lacking = max(sqft(history.omitted), history.misdated_sqft) >= DRAFTING_SQFT
    is_unknown = any(permit.sqft is None for permit in history.permits)
    to_applicant = (
        " ".join(map(sentence, said)) or "Staff are checking the office's earlier records of this site."
    )
    said += [
        f"the office's record of {words}, on this ground, cannot be read, so nothing from it is counted"
        for words in history.unreadable
    ]
    remedy = (
        "Show the surface from the earlier permit as existing, with the date it was built, or tell us if it "
        "was never built or has been removed."
    )
    return Result(
        Status.FLAG if is_lacking or is_unknown or history.unreadable else Status.MET,
        " ".join(map(sentence, said)),
        None if history.permitted.is_empty else sqft(history.permitted),
        unit="sq ft",
        shape=history.omitted if sqft(history.omitted) else history.permitted,
        remedy=remedy if is_lacking else "",
        to_applicant=to_applicant if history.unreadable else "",
    )


def _what_it_added(permit: EarlierPermit) -> str:
    if permit.sqft is None:
        return (
            f"{permit.words}, is for this ground, but its record cannot place its impervious surface, so "
            "only what this plan shows is counted"
        )
    added = f"{permit.words}, put {amount(permit.sqft, 'sq ft')} of impervious surface on this site"
    if permit.omitted_sqft < DRAFTING_SQFT:
        return f"{added}, which counts once toward the total"
    part = "it" if permit.omitted_sqft == permit.sqft else f"{amount(permit.omitted_sqft, 'sq ft')} of it"
    return f"{added}. The plan leaves {part} out, and it counts toward the total all the same"
