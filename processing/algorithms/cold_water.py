from dataclasses import replace
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ...core.base.errors import InputError
from ..base import AlgorithmRun, Outputs
from ..review_algorithms import MeasureAlgorithm
from ..snapshot import add_role_parameters

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest


class CheckColdWater(MeasureAlgorithm):
    key = "coldwater"
    title = "Check for cold water"
    help_text = (
        "Draws the shortest line from the disturbed area to a trout stream, with the stream's name, class "
        "and distance, and says whether the site lies in a thermal watershed (14.12(2)(f)).\n"
        "It reads the reference layers trout_streams and thermal_watersheds. By county guidance, thermal "
        "control turns on where the site drains; distance is only a screen.\n"
        "With no site, the disturbed area stands for it."
    )
    layer_name = "cold_water_line"
    wkb_type = Qgis.WkbType.MultiLineString
    field_types = {"stream": str, "trout_class": str, "distance_ft": float}
    measure_keys = ("cold_water_distance_ft",)
    uses_reference = True

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "DISTURBED", "SITE")
        self.add_office_parameters("REFERENCE")
        self.add_sink("Nearest trout stream", Qgis.ProcessingSourceType.VectorLine)
        self.add_measure_outputs()
        self.add_outputs("text", STREAM="Stream", TROUT_CLASS="Trout class")
        thermal = "In a thermal watershed: yes, no or unknown"
        self.add_outputs("text", IN_THERMAL_WATERSHED=thermal, STATUS="Status of the finding")

    def adapt_request(self, request: "ReviewRequest") -> "ReviewRequest":
        if not (request.office.reference or request.office.sources):
            raise InputError("No reference layers were given. Choose them here, or in QGIS's options.")
        return replace(request, layers={"site": ("disturbed",), **request.layers})

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.model.findings import RuleTopic
        from ...core.reviewing.lookup import findings_about

        review = self.review_in_memory(run)
        finding, water = findings_about(review, RuleTopic.COLD_WATER)[0], review.cold_water
        run.feedback.pushInfo(finding.message)
        return {
            **self.write_results(run, review),
            "STREAM": water.stream,
            "TROUT_CLASS": water.trout_class,
            "IN_THERMAL_WATERSHED": {True: "yes", False: "no", None: "unknown"}[water.in_thermal_watershed],
            "STATUS": finding.status.value,
        }
