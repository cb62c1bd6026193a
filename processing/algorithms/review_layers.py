from qgis.core import QgsProcessingParameterRasterLayer

from ..base import AlgorithmRun, Outputs
from ..fact_parameters import add_fact_parameters, stated_facts
from ..review_algorithms import ReviewAlgorithm, project_request
from ..snapshot import PRACTICE_PARAMETERS, ROLE_PARAMETERS, add_role_parameters

_FOR_RUNOFF = ("DRAINAGE_AREAS", "LAND_COVER", *PRACTICE_PARAMETERS)


class ReviewLayers(ReviewAlgorithm):
    key = "reviewlayers"
    title = "Review layers in the project"
    help_text = (
        "Reviews a plan from any layers in the project, with their unsaved edits, or from their selected "
        "features only. Give the site or its lots, and the limits of disturbance.\n"
        "A layer or fact that is left unset is not known, which is different from none or no: what depends "
        "on it is 'unknown'. To say that there is no impervious surface, choose an empty layer.\n"
        "The review's folder keeps a copy of the layers as they were measured."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, *(name for name in ROLE_PARAMETERS if name not in _FOR_RUNOFF))
        add_role_parameters(self, *_FOR_RUNOFF, advanced=True)
        grade = QgsProcessingParameterRasterLayer("PROPOSED_SURFACE", "Finished grade", optional=True)
        self.add_parameter(grade, "A GeoTIFF. With an elevation model, it gives cut and fill.", advanced=True)
        add_fact_parameters(self)
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_review_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        with project_request(run, stated_facts(run)) as request:
            return self.write_review(run, request)
