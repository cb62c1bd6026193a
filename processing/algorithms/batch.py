from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFolderDestination,
)

from ...core.base.errors import InputError
from ..base import Algorithm, AlgorithmRun, Outputs, file_parameter, folder_parameter
from ..result_layers import load_on_completion, remove_layers_from
from ..settings import office_file
from ..worker import run_in_own_thread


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
        self.add_parameter(
            QgsProcessingParameterBoolean(
                "AS_DECLARED", "Review on the applicants' figures", defaultValue=False
            ),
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

        inbox, out = run.path("INBOX"), self._sites.parent
        if inbox is None:
            raise InputError("Choose a folder of submissions.")
        settings = run.path("OFFICE") or office_file()
        request = BatchRequest(
            inbox, out, run.path("APPLICATIONS"), run.office(), settings, run.is_checked("AS_DECLARED")
        )
        batch = run_in_own_thread(run_batch, request, progress=run.progress)
        for line in batch.warnings:
            run.feedback.pushWarning(line)
        for line in (*(note.text for note in batch.notes if not note.prominent), batch.tally):
            run.feedback.pushInfo(line)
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
