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
    is_on_the_site: bool = True  # or else it adjoins it, and has the same applicant
    is_readable: bool = True
    added: str | None = None  # impervious surface that its permit adds; None where that is not known
    removed: str = ""
    older_removed: str = ""  # of that, what stood before the cutoff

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
class EarlierPermit:
    """The impervious surface that one earlier permit put on the site."""

    words: str
    sqft: int | None  # that it put on this site and no later permit removed; None where that is not known
    omitted_sqft: int = 0  # of that, what the plan does not show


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
