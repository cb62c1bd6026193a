from ..base import Algorithm, AlgorithmRun, Outputs, file_parameter, text_parameter
from ..worker import run_in_own_thread

_FILTER = "LandXML (*.xml *.landxml);;All files (*)"
_OUTPUTS = {
    "CUT_CY": "Cut (cu yd)",
    "FILL_CY": "Fill (cu yd)",
    "EARTHWORK_CY": "Cut plus fill (cu yd)",
    "OVERLAP_SQFT": "Ground that both surfaces cover (sq ft)",
}


class MeasureEarthwork(Algorithm):
    key = "earthwork"
    title = "Measure cut and fill from LandXML"
    group_name = "Measure"
    help_text = (
        "Measures cut and fill wherever two LandXML surfaces overlap, by an exact overlay of their "
        "triangles. The site may be anywhere. It warns when the two cannot be the same ground.\n"
        "Leave the names empty to use surfaces with plain names, such as EG and FG, or to have the file's "
        "surfaces listed."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(file_parameter("LANDXML", "LandXML file", _FILTER, optional=False))
        second = file_parameter("SECOND", "Second file", _FILTER)
        self.add_parameter(second, "Where the two surfaces came in separate files.")
        self.add_parameter(text_parameter("EXISTING", "Name of the existing ground"))
        self.add_parameter(text_parameter("PROPOSED", "Name of the finished grade"))
        self.add_outputs("number", **_OUTPUTS)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.earthwork import measure_earthwork

        paths = [path for name in ("LANDXML", "SECOND") if (path := run.path(name))]
        result = run_in_own_thread(
            measure_earthwork, paths, run.text("EXISTING"), run.text("PROPOSED"), progress=run.progress
        )
        for line in result.format_lines():
            run.feedback.pushConsoleInfo(line)
        run.log_notes(result.notes)
        return {name: getattr(result, name.lower()) for name in _OUTPUTS}
