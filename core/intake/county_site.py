"""The site of a plan that sends only its parcel number."""

from collections.abc import Sequence

from ..gis.grid import COUNTY_CRS
from ..model.notes import Note
from ..model.plan import Feature
from .source import Records, SourceLayer, geometry_array

COUNTY_SITE_NAME = "The county's tax parcels"


def county_site_layer(number: str, parcels: Sequence[Feature]) -> SourceLayer:
    """A site layer made of the tax parcels that a parcel number names."""
    text = (
        f"The plan draws no site, so the county's tax parcels gave it, by the number {number}. A tax map is "
        "no survey, and its lines may lie some feet from the true ones."
    )
    shapes, fields = (
        geometry_array([parcel.shape for parcel in parcels]),
        [{"lot": parcel.fields["parcel_number"]} for parcel in parcels],
    )
    records = Records(shapes, fields, COUNTY_CRS, notes=(Note(text),))
    return SourceLayer(
        COUNTY_SITE_NAME, "the office's layers", len(parcels), lambda: records, COUNTY_SITE_NAME
    )
