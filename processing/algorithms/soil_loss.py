from qgis.core import Qgis

from ...core.base.errors import InputError
from ..base import Algorithm, AlgorithmRun, Outputs, file_parameter

_FIELDS = dict.fromkeys(("begin", "end", "cover", "practice"), str) | dict.fromkeys(
    ("slope_pct", "length_ft", "share_pct", "k", "ls", "c", "soil_loss", "discharge"), float
)


class SoilLoss(Algorithm):
    key = "soilloss"
    title = "Work a soil loss worksheet"
    group_name = "Measure"
    help_text = (
        "Works a worksheet again from its inputs, and lists each period's tons an acre. A soil_loss.toml "
        "goes by the Wisconsin DNR's method, and the county's own worksheet, as a PDF, by the county's.\n"
        "To set it against the ground and the plan, review the plan with the worksheet."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(file_parameter("WORKSHEET", "Worksheet", "Worksheets (*.toml *.pdf)", False))
        self.add_sink("Periods", Qgis.ProcessingSourceType.Vector)
        self.add_outputs("number", SOIL_LOSS="Soil loss, tons an acre", DISCHARGE="Discharge, tons an acre")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.soil_loss import format_soil_loss, work_worksheet_file
        from ...core.store.serialization import serialize_keys

        if (path := run.path("WORKSHEET")) is None:
            raise InputError("No worksheet was given. Choose its TOML or PDF file.")
        loss = work_worksheet_file(path)
        for line in format_soil_loss(loss):
            run.feedback.pushConsoleInfo(line)
        rows = ((None, list(serialize_keys(period, *_FIELDS).values())) for period in loss.periods)
        periods = run.write_features(_FIELDS, Qgis.WkbType.NoGeometry, rows)
        return {"OUTPUT": periods, "SOIL_LOSS": loss.soil_loss, "DISCHARGE": loss.discharge}
