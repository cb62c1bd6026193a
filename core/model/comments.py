"""A comment to the applicant: one that follows from a finding, or the reviewer's own."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from shapely.geometry.base import BaseGeometry

# A comment's key is a rule's id, or one of these.
REQUEST_KEY = "request"  # for all the inputs that are missing
CHECKLIST_PREFIX = "item:"  # and a checklist item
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
    pin: tuple[float, ...] | None = None  # east and north, on the review's map
    state: CommentState = CommentState.OPEN
    reason: str = ""  # for resolving or withdrawing it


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
    declared: tuple[str, ...] = ()  # the applicant's figures that it is about
    number: int | None = None
    items: tuple[str, ...] = ()  # that the remedy leads up to
    shape: BaseGeometry | None = None

    @property
    def summary(self) -> str:
        """What was found or, where that is all that there is, what is asked."""
        return self.text or " ".join([self.remedy, *([f"{'; '.join(self.items)}."] if self.items else [])])
