"""The other cases on and beside a site, as the register had them when it was reviewed."""

from dataclasses import dataclass
from datetime import date

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_date


@dataclass(frozen=True)
class OtherCase:
    """A case on or beside the site, saved so that the review stands alone. Shapes are WKB, in hexadecimal."""

    permit_number: str
    title: str
    site: str
    applied_on: date | None = None
    issued_on: date | None = None
    is_on_the_site: bool = True  # or else it shares its parcel, or adjoins it and has the same applicant
    is_readable: bool = True
    added: str | None = None  # impervious surface that its permit adds; None where that is not known
    removed: str = ""
    older_removed: str = ""  # of that, what stood before the cutoff
    shares_parcel: bool = False
    added_sqft: int | None = None  # known even where the surface cannot be placed

    @property
    def is_counted(self) -> bool:
        """Whether it is a permit on the site or on its parcel."""
        return self.issued_on is not None and (self.is_on_the_site or self.shares_parcel)

    @property
    def description(self) -> str:
        """How a sentence names it."""
        if self.issued_on:
            name = f"permit {self.permit_number}" if self.permit_number else "the permit"
            return f"{name} for {self.title}, issued {format_date(self.issued_on)}"
        name = f"application {self.permit_number}" if self.permit_number else "the application"
        filed = f", filed {format_date(self.applied_on)}" if self.applied_on else ""
        return f"{name} for {self.title}{filed}"


@dataclass(frozen=True)
class PermitRecord:
    """What the register itself keeps of an issue or an amendment, so that it outlives the case's folders."""

    entry: str  # the name of the entry that approved the plan
    permit: str  # and of the one that issued the permit
    case: OtherCase  # dated by this approval
    plan: str = ""
    applicant: str = ""
    parcel_number: str = ""
    disturbed_sqft: float = 0
    kept: str = ""  # surface that the plan shows as existing, and leaves
    ended_by: str = ""  # the entry by which it was never built, or "withdrawn"
    version: int = 1  # of an entry's records, the highest stands


@dataclass(frozen=True)
class EarlierPermit:
    """The impervious surface that one earlier permit put on the site."""

    words: str
    sqft: int | None  # that it put on this site and no later permit removed; None where that is not known
    omitted_sqft: int = 0  # of that, what the plan does not show
    elsewhere_sqft: int = 0  # that it put on the rest of the parcel


@dataclass(frozen=True)
class ParcelHistory:
    """The parcel history: what other cases have put on this ground, and which may be one plan with it."""

    permits: tuple[EarlierPermit, ...]
    permitted: BaseGeometry
    omitted: BaseGeometry
    misdated_sqft: int  # shown by the plan as older than the cutoff
    older_removed_sqft: int  # by earlier permits
    related: tuple[str, ...]  # in words: pending on this ground, or beside it with the same applicant
    related_ground: BaseGeometry
    unreadable: tuple[str, ...]
    is_complete: bool = True  # every record could be read, and every permit's surface placed
    elsewhere_sqft: int | None = 0  # permitted on the parcel, and not found on the site; None if not known
