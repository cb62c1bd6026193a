from datetime import date

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterFileDestination,
)

from ..base import Algorithm, AlgorithmRun, Outputs
from ..result_layers import load_on_completion
from ..worker import run_in_own_thread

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
            export = QgsProcessingParameterFileDestination(name, label, file_filter, optional=True)
            export.setCreateByDefault(False)
            self.add_parameter(export)
        self.add_outputs("file", INDEX="Cases as a GeoPackage")
        self.add_outputs("number", CASES="Cases", OVERDUE="Cases with something overdue")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.cases.register import list_cases, require_register
        from ...core.outputs.case_list import export_cases
        from ...core.store.register_index import index_path

        register, today = require_register(run.office().register), date.today()
        cases = run_in_own_thread(list_cases, register, today, progress=run.progress)
        for case in (case for case in cases if case.problem):
            run.feedback.pushWarning(case.problem)
        self._index = index_path(register)
        wanted = filter(run.is_set, _EXPORTS)
        saved = {name: str(export_cases(run.output_path(name), cases, today)) for name in wanted}
        overdue = sum(case.is_overdue(today) for case in cases)
        return {**saved, "INDEX": str(self._index), "CASES": len(cases), "OVERDUE": overdue}

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, self._index, {"cases": "Cases"}, "Register")
