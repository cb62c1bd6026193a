"""What was assumed, repaired or left out on the way to a review."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    text: str
    prominent: bool = False  # could change an answer, so it is shown with the findings
    area_changed_sqft: float | None = None
