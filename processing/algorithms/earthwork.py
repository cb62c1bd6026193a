from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterFile, QgsProcessingParameterString

from ..base import Algorithm, AlgorithmRun, Outputs

_FILTER = "LandXML (*.xml *.landxml);;All files (*)"
_OUTPUTS = {
    "CUT_CY": "Cut (cu yd)",
    "FILL_CY": "Fill (cu yd)",
    "EARTHWORK_CY": "Cut plus fill (cu yd)",
    "OVERLAP_SQFT": "Ground that both surfaces cover (sq ft)",
}


class Earthwork(Algorithm):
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
        self.add_parameter(QgsProcessingParameterFile("LANDXML", "LandXML file", fileFilter=_FILTER))
        second = QgsProcessingParameterFile("SECOND", "Second file", optional=True, fileFilter=_FILTER)
        self.add_parameter(second, "Where the two surfaces came in separate files.")
        self.add_parameter(
            QgsProcessingParameterString("EXISTING", "Name of the existing ground", optional=True)
        )
        self.add_parameter(
            QgsProcessingParameterString("PROPOSED", "Name of the finished grade", optional=True)
        )
        for name, label in _OUTPUTS.items():
            self.addOutput(QgsProcessingOutputNumber(name, label))

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.earthwork import measure_earthwork

        paths = [path for name in ("LANDXML", "SECOND") if (path := run.path(name))]
        existing, proposed = run.text("EXISTING"), run.text("PROPOSED")
        result = run.call_core(lambda progress: measure_earthwork(paths, existing, proposed, progress))
        for line in result.format_lines():
            run.feedback.pushConsoleInfo(line)
        run.log_notes(result.notes)
        return {name: getattr(result, name.lower()) for name in _OUTPUTS}


ALGORITHM = Earthwork
