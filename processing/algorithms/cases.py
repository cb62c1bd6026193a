from datetime import date

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputFile,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFileDestination,
)

from ..base import Algorithm, AlgorithmRun, Outputs
from ..result_layers import load_on_completion

_EXPORTS = {"SPREADSHEET": ("Spreadsheet", "CSV (*.csv)"), "CALENDAR": ("Calendar", "Calendar (*.ics)")}


class Cases(Algorithm):
    key = "cases"
    title = "List the office's cases"
    help_text = (
        "Maps every case in the office's register by its stage, and can save the list as a spreadsheet and "
        "what is due as a calendar file."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_office_parameters()
        for name, (label, file_filter) in _EXPORTS.items():
            self.add_parameter(
                QgsProcessingParameterFileDestination(
                    name, label, file_filter, optional=True, createByDefault=False
                )
            )
        self.addOutput(QgsProcessingOutputFile("INDEX", "Cases as a GeoPackage"))
        self.addOutput(QgsProcessingOutputNumber("CASES", "Cases"))
        self.addOutput(QgsProcessingOutputNumber("OVERDUE", "Cases with something overdue"))

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.cases.register import list_cases, require_register
        from ...core.outputs.case_list import export_cases
        from ...core.store.register_index import index_path

        register, today = require_register(run.office().register), date.today()
        cases = run.call_core(lambda progress: list_cases(register, today, progress))
        for case in (case for case in cases if case.problem):
            run.feedback.pushWarning(case.problem)
        self._index = index_path(register)
        saved = {
            name: str(export_cases(run.output_path(name), cases, today))
            for name in _EXPORTS
            if run.is_set(name)
        }
        overdue = sum(case.is_overdue(today) for case in cases)
        return {**saved, "INDEX": str(self._index), "CASES": len(cases), "OVERDUE": overdue}

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, self._index, {"cases": "Cases"}, "Register")


ALGORITHM = Cases
