"""A comment to the applicant: one that follows from a finding, or the reviewer's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from .packet import SheetRef

# A comment's key is a rule's id, or one of these.
REQUEST_KEY = "request"  # for all the inputs that are missing
CHECKLIST_PREFIX = "item:"  # and "all", for the list of missing items; in earlier releases, and one item
REVIEWER_PREFIX = "own:"  # and letters that no other has


class CommentState(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class ReviewerComment:
    """A comment that the reviewer wrote. To edit, resolve or withdraw it is another entry with its key."""

    key: str
    text: str
    name: str
    made_on: date
    title: str = ""
    clause: str = ""
    pin: tuple[float, ...] | None = None  # x, y, x, y...: on the review's map, or on `sheet`
    state: CommentState = CommentState.OPEN
    reason: str = ""  # for resolving or withdrawing it
    sheet: SheetRef | None = None  # where the pin is in points, from its top left as displayed

    @property
    def shape(self) -> BaseGeometry | None:
        return pin_shape(self.pin) if self.pin else None


def pin_shape(pin: Sequence[float]) -> BaseGeometry:
    """A pin as a point or a line; or, where it ends at its start, as the area of a cloud."""
    points = list(zip(pin[::2], pin[1::2], strict=True))
    if len(points) == 1:
        return Point(points[0])
    return Polygon(points) if len(points) > 3 and points[0] == points[-1] else LineString(points)


def cloud_pin(x: float, y: float, other_x: float, other_y: float) -> tuple[float, ...]:
    """The pin of a cloud with those opposite corners."""
    return x, y, other_x, y, other_x, other_y, x, other_y, x, y


@dataclass(frozen=True)
class Comment:
    """One numbered item of a letter, whether it comes from a finding, the checklist or the reviewer."""

    key: str
    title: str
    clause: str
    text: str  # what was found
    location: str = ""
    remedy: str = ""  # empty where the matter is the reviewer's, and nothing is asked of the applicant
    stale: bool = False  # a decision on it must be made again
    declared: tuple[str, ...] = ()  # the applicant's figures, or the checklist's items, that it is about
    number: int | None = None
    items: tuple[str, ...] = ()  # that the remedy leads up to
    shape: BaseGeometry | None = None

    @property
    def cited(self) -> str:
        """Its clause, to follow its title."""
        return f" ({self.clause})" if self.clause else ""

    @property
    def summary(self) -> str:
        """What was found or, where that is all that there is, what is asked."""
        return self.text or " ".join([self.remedy, *([f"{'; '.join(self.items)}."] if self.items else [])])
