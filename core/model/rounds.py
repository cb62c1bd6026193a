"""What the register's index keeps of one review: a round of a case."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from ..base.values import snake_case
from .cases import CaseStage
from .events import Event

_REVISION = re.compile(r"(?<=\w)_(rev|resub|amend|round|final).*")


@dataclass(frozen=True)
class Round:
    folder: str
    title: str
    problem: str = ""  # why it cannot be read
    permit_number: str = ""
    applicant: str = ""
    parcel_number: str = ""
    site_address: str = ""
    plan: str = ""  # a digest of the submitted files
    follows: str = ""  # the same, of the round that it was compared with
    reviewed_at: str = ""
    applied_on: date | None = None
    stage: CaseStage = CaseStage.DAMAGED  # as far as the review alone tells
    needs_permit: bool = True  # or may
    county: bool | None = None
    periods: Mapping[str, Decimal] = field(default_factory=dict)  # those that differ from the county's
    events: Mapping[str, Event] = field(default_factory=dict)
    withdrawn: tuple[str, ...] = ()

    @property
    def links(self) -> "RoundLinks":
        return RoundLinks(
            self.folder,
            "" if self.problem else permit_number_key(self.permit_number),
            self.plan,
            self.follows,
        )


@dataclass(frozen=True)
class RoundLinks:
    folder: str
    number: str
    plan: str
    follows: str


def permit_number_key(permit_number: str | None) -> str:
    """The same whatever its punctuation, and with or without an ending such as "rev 2"."""
    return _REVISION.sub("", snake_case(permit_number or "")).replace("_", "")
