"""The table by lot, as every output shows it."""

from ..base.wording import amount
from ..model.measured import UNNAMED
from ..model.review import Review

_COLUMNS = {
    "site_sqft": "Area",
    "disturbed_sqft": "Disturbed",
    "strip_sqft": "Near a lot line",
    "impervious_proposed_sqft": "Impervious proposed",
    "allowance_sqft": "Allowed, not yet drawn",
}


def lot_table(review: Review) -> tuple[list[str], list[list[str]]]:
    """Its headings and rows, in square feet. A site of one lot has no rows."""
    keys = [key for key in _COLUMNS if any(getattr(lot, key) is not None for lot in review.lots)]
    rows = [[lot.label, *(amount(getattr(lot, key)) for key in keys)] for lot in review.lots]
    head = (
        f"Lot ({UNNAMED} is our number)"
        if any(lot.name.startswith(UNNAMED) for lot in review.lots)
        else "Lot"
    )
    return [head, *(_COLUMNS[key] for key in keys)], rows if len(rows) > 1 else []
