"""The QGIS side of `planreview exhibit`: a job, its progress and its result, passed through a folder."""

import json
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingProvider,
    QgsRasterLayer,
)

from ...core.base.errors import InputError
from ...core.base.progress import Progress
from ..requirements import unmet_requirement


def run_job(job: Mapping[str, Any], progress: Progress) -> dict[str, Any]:
    """Make the exhibit or template that the command asked for, and return what was written."""
    if problem := unmet_requirement():
        raise InputError(problem)
    from ...core.outputs.exhibit.paper import PaperSize
    from .options import ExhibitOptions
    from .publishing import write_exhibit
    from .template import write_default_template

    def path(key: str) -> Path | None:
        return Path(job[key]) if job[key] else None

    paper, output = PaperSize(job["paper"]), Path(job["output"])
    if not job["reviews"]:
        write_default_template(output, paper)
        return {"written": [str(output)], "warnings": []}
    imagery = QgsRasterLayer(job["imagery"], Path(job["imagery"]).name, "gdal") if job["imagery"] else None
    hearing = date.fromisoformat(job["hearing_date"]) if job["hearing_date"] else None
    options = ExhibitOptions(
        paper, hearing, job["preparer"], job["number"], imagery, path("template"), path("office")
    )
    published = write_exhibit([Path(folder) for folder in job["reviews"]], output, options, progress=progress)
    written = [str(file) for file in (*published.files, published.html)]
    return {"written": written, "warnings": published.warnings}


class _Job(QgsProcessingAlgorithm):
    def name(self) -> str:
        return "run"

    def displayName(self) -> str:
        return "Run the job"

    def createInstance(self) -> "_Job":
        return _Job()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        pass

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        folder = Path(os.environ["PLANREVIEW_JOB"])
        with (folder / "progress").open("w", encoding="utf-8") as reports:
            progress = Progress(
                lambda *step: print(json.dumps(step), file=reports, flush=True), feedback.isCanceled
            )
            try:
                result = run_job(json.loads((folder / "job.json").read_text("utf-8")), progress)
            except InputError as error:
                result = {"refused": str(error)}
        (folder / "result.json").write_text(json.dumps(result), "utf-8")
        return {}


class _Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "planreview_job"

    def name(self) -> str:
        return "planreview's command line"

    def loadAlgorithms(self) -> None:
        self.addAlgorithm(_Job())


class Plugin:
    """A plugin that only gives qgis_process the algorithm that runs the job."""

    def initProcessing(self) -> None:
        self._provider = _Provider()
        QgsApplication.processingRegistry().addProvider(self._provider)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self._provider)
