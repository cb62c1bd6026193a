from dataclasses import replace

from qgis.core import QgsProcessingParameterRasterLayer

from ...core.base.errors import InputError
from ...core.model.measure_names import MEASURES
from ...core.outputs.maps.styles import styles_on
from ..base import AlgorithmRun, Outputs
from ..review_algorithms import ReviewAlgorithm, project_request
from ..snapshot import PRACTICE_PARAMETERS, add_role_parameters

_MEASURES = ("unprotected_sqft", "slope_above_barrier_ft", "worst_slope_pct", "worst_slope_ft")


class ErosionControl(ReviewAlgorithm):
    key = "erosioncontrol"
    title = "Check where the runoff goes"
    group_name = "Measure"
    gives_fee = False
    help_text = (
        "Follows the water off the disturbed area, and maps the ground that silt fence and traps catch, each "
        "stretch of the edge where the rest leaves, and any fence or trap that takes too much.\n"
        "It needs an elevation model. With no practices, it still shows where the runoff leaves. With no "
        "site, the disturbed area stands for it. Its limits are screens and state standards, not the "
        "chapter's."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "DISTURBED", *PRACTICE_PARAMETERS, "SITE")
        grade = QgsProcessingParameterRasterLayer("PROPOSED_SURFACE", "Finished grade", optional=True)
        self.add_parameter(grade, "A GeoTIFF. The worse of the two grades is reported.")
        self.add_office_parameters("DEM", "REFERENCE")
        self.add_review_outputs()
        self.add_outputs("number", **{key.upper(): "{} ({})".format(*MEASURES[key]) for key in _MEASURES})

    def work(self, run: AlgorithmRun) -> Outputs:
        with project_request(run, {}) as request:
            if not request.office.dem:
                raise InputError("No elevation model was given. Choose one here, or in QGIS's options.")
            layers, office = (
                {"site": ("disturbed",), **request.layers},
                replace(request.office, register=None),
            )
            outputs = self.write_review(run, replace(request, layers=layers, office=office))
        if "runoff_ground" not in self.review.layers:
            raise InputError("The elevation model does not cover the disturbed area. Choose one that does.")
        file, titles, _ = self._layers_to_load
        shown = {style.source[0] for style in styles_on("erosion")}
        self._layers_to_load = (file, {name: titles[name] for name in titles if name in shown}, "Runoff")
        return outputs | {key.upper(): self.review.measures[key] for key in _MEASURES}
