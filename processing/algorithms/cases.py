from datetime import date

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterFileDestination,
)

from ..base import Algorithm, AlgorithmRun, Outputs, text_parameter
from ..result_layers import load_on_completion
from ..worker import run_in_own_thread

_EXPORTS = {
    "SPREADSHEET": ("Spreadsheet", "CSV (*.csv)"),
    "CALENDAR": ("Calendar", "Calendar (*.ics)"),
    "PAGE": ("Web page", "HTML (*.html)"),
}


class Cases(Algorithm):
    key = "cases"
    title = "List the office's cases"
    help_text = (
        "Maps every case in the office's register by its stage, and can save the list as a spreadsheet or a "
        "web page, and what is due as a calendar file. With a period, it adds up that period's work by town "
        "and by reviewer."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_office_parameters()
        self.add_parameter(
            text_parameter("PERIOD", "Period, such as last month, 2026 or 2026-04-01 to 2026-06-30")
        )
        for name, (label, file_filter) in _EXPORTS.items():
            export = QgsProcessingParameterFileDestination(name, label, file_filter, optional=True)
            export.setCreateByDefault(False)
            self.add_parameter(export)
        self.add_outputs("file", INDEX="Cases as a GeoPackage")
        self.add_outputs("number", CASES="Cases", OVERDUE="Cases with something overdue")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.cases.register import list_cases, require_register
        from ...core.outputs.case_list import CaseList, export_cases, work_lines
        from ...core.outputs.work_summary import read_period
        from ...core.store.register_index import index_path

        office, today = run.office(), date.today()
        register = require_register(office.register)
        period = read_period(run.text("PERIOD"), today) if run.text("PERIOD") else None
        cases = run_in_own_thread(list_cases, register, today, office.day_count, progress=run.progress)
        listing = CaseList(cases, today, period=period)
        for line in work_lines(listing) if period else ():
            run.feedback.pushInfo(line)
        for case in (case for case in cases if case.problem):
            run.feedback.pushWarning(case.problem)
        self._index = index_path(register)
        wanted = filter(run.is_set, _EXPORTS)
        saved = {name: str(export_cases(run.output_path(name), listing)) for name in wanted}
        return {**saved, "INDEX": str(self._index), "CASES": len(listing.cases), "OVERDUE": listing.overdue}

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, self._index, {"cases": "Cases"}, "Register")
