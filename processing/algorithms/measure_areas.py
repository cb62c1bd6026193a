from ..base import AlgorithmRun, Outputs
from ..review_algorithms import MeasureAlgorithm
from ..snapshot import add_role_parameters


class MeasureAreas(MeasureAlgorithm):
    key = "measureareas"
    title = "Measure disturbed and impervious area"
    help_text = (
        "Measures the site, the disturbed area and the impervious ledger in square feet on the county grid, "
        "as a review does. Overlaps count once.\n"
        "QGIS's own $area is measured on the ellipsoid, and can fall on the other side of a threshold."
    )
    layer_name = "impervious"
    field_types = {"part": str, "label": str, "area_sqft": int}
    measure_keys = (
        "site_sqft",
        "disturbed_sqft",
        "disturbed_off_site_sqft",
        "impervious_proposed_sqft",
        "impervious_new_sqft",
        "impervious_replaced_sqft",
        "impervious_cumulative_sqft",
        "impervious_undated_sqft",
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(
            self, "SITE", "PARCELS", "DISTURBED", "IMPERVIOUS_PROPOSED", "IMPERVIOUS_EXISTING"
        )
        self.add_office_parameters()
        self.add_sink("Impervious ledger")
        self.add_measure_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        return self.write_results(run, self.review_in_memory(run))
