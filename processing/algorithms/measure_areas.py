from qgis.core import Qgis, QgsProcessingParameterFeatureSink

from ..base import Outputs, Run
from ..reviewing import OneMeasure
from ..snapshot import add_role_parameters

_MEASURES = (
    "site_sqft",
    "disturbed_sqft",
    "disturbed_off_site_sqft",
    "impervious_proposed_sqft",
    "impervious_new_sqft",
    "impervious_replaced_sqft",
    "impervious_cumulative_sqft",
    "impervious_undated_sqft",
)


class MeasureAreas(OneMeasure):
    key = "measureareas"
    title = "Measure disturbed and impervious area"
    about = (
        "Measures the site, the disturbed area and the impervious ledger in square feet on the county grid, "
        "as a review does. Overlaps count once.\n"
        "QGIS's own $area is measured on the ellipsoid, and can fall on the other side of a threshold."
    )
    layer = "impervious"
    fields = {"part": str, "label": str, "area_sqft": int}

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(
            self, ("SITE", "PARCELS", "DISTURBED", "IMPERVIOUS_PROPOSED", "IMPERVIOUS_EXISTING")
        )
        self.add_office_data()
        polygons = Qgis.ProcessingSourceType.VectorPolygon
        self.add(QgsProcessingParameterFeatureSink("OUTPUT", "Impervious ledger", polygons))
        self.add_measure_outputs(_MEASURES)

    def work(self, run: Run) -> Outputs:
        review = self.measured(run)
        return {"OUTPUT": self.write_layer(run, review), **self.measures_of(run, review, _MEASURES)}


ALGORITHM = MeasureAreas
