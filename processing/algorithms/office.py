"""Algorithms over the office's whole workload: its inbox and its register."""

from datetime import date

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
)

from ..base import Algorithm, AlgorithmRun, Outputs, file_parameter, folder_parameter, text_parameter
from ..result_layers import load_on_completion, remove_layers_from
from ..settings import office_file

_EXPORTS = {
    "SPREADSHEET": ("Spreadsheet", "CSV (*.csv)"),
    "CALENDAR": ("Calendar", "Calendar (*.ics)"),
    "PAGE": ("Web page", "HTML (*.html)"),
}


class ReviewBatch(Algorithm):
    key = "batch"
    title = "Review a folder of submissions"
    help_text = (
        "Reviews each zip, folder or plan file in a folder, and maps the sites by their permits.\n"
        "It writes a review for each, summary.csv, and an index.html that sorts them by what to do next. "
        "A submission that is refused does not stop the rest.\n"
        "Running it again into the same folder redoes only what has changed."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(
            folder_parameter("INBOX", "Folder of submissions"),
            "Each subfolder, zip or multi-layer file is one submission. Loose layers are grouped by name.",
        )
        self.add_parameter(
            file_parameter("APPLICATIONS", "Table of applications", "Tables (*.csv *.xlsx)"),
            "A row of facts for each submission, named in a column headed 'submission'.",
        )
        self.add_flag(
            "AS_DECLARED",
            "Review on the applicants' figures",
            "Accepts the declared areas of each packet that would otherwise wait to be measured.",
        )
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_parameter(QgsProcessingParameterFolderDestination("OUTPUT_FOLDER", "Folder for the reviews"))
        self.add_outputs("html", INDEX="Index")
        self.add_outputs("file", SUMMARY="Summary table", SITES="Sites as a GeoPackage")
        self.add_outputs("number", REVIEWED="Submissions reviewed", REFUSED="Submissions refused")
        self.add_outputs("number", WAITING="Packets that wait to be measured")

    def before_work(self, run: AlgorithmRun) -> None:
        from ...core.store.batch_record import SITES_GPKG

        self._sites = run.output_path("OUTPUT_FOLDER") / SITES_GPKG
        remove_layers_from(run.context.project(), self._sites)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.batch.run import BatchRequest, run_batch
        from ...core.store.batch_record import INDEX_HTML, SUMMARY_CSV

        inbox, out = run.required_path("INBOX", "Choose a folder of submissions."), self._sites.parent
        settings = run.path("OFFICE") or office_file()
        request = BatchRequest(
            inbox, out, run.path("APPLICATIONS"), run.office(), settings, run.is_checked("AS_DECLARED")
        )
        batch = run.call(run_batch, request)
        run.log(warnings=batch.warnings)
        run.log((*(note.text for note in batch.notes if not note.prominent), batch.tally))
        self._group = f"Batch: {batch.name}"
        return {
            "OUTPUT_FOLDER": str(out),
            "INDEX": str(out / INDEX_HTML),
            "SUMMARY": str(out / SUMMARY_CSV),
            "SITES": str(self._sites),
            "REVIEWED": len(batch.with_status("reviewed")),
            "WAITING": len(batch.with_status("waiting")),
            "REFUSED": len(batch.refused),
        }

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, self._sites, {"sites": "Sites"}, self._group)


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
        cases = run.call(list_cases, register, today, office.day_count)
        listing = CaseList(cases, today, period=period)
        problems = [case.problem for case in cases if case.problem]
        run.log(work_lines(listing) if period else (), warnings=problems)
        self._index = index_path(register)
        wanted = filter(run.is_set, _EXPORTS)
        saved = {name: str(export_cases(run.output_path(name), listing)) for name in wanted}
        return {**saved, "INDEX": str(self._index), "CASES": len(listing.cases), "OVERDUE": listing.overdue}

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, self._index, {"cases": "Cases"}, "Register")
