"""The choices that an exhibit is made with.

The parameters that the exhibit and the packet share.
"""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingOutputHtml,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameters,
    QgsProcessingParameterString,
)

from ...core.base.errors import InputError
from ...core.base.progress import Progress
from ...core.outputs.exhibit.paper import PaperSize
from ..base import Algorithm, AlgorithmRun, Outputs


@dataclass(frozen=True)
class ExhibitOptions:
    paper: PaperSize = PaperSize.LETTER
    hearing_date: date | None = None
    preparer: str = ""
    number: str = "1"
    imagery: QgsMapLayer | None = None
    template: Path | None = None  # None takes the office's, or else ours
    office: Path | None = None  # None takes the one in QGIS's options, or else the review's own settings

    def parameters(self) -> dict[str, object]:
        """The same choices, for the `exhibit` and `packet` algorithms."""
        return {
            "PAPER": PaperSize(self.paper).value,
            "HEARING_DATE": self.hearing_date.isoformat() if self.hearing_date else None,
            "PREPARER": self.preparer,
            "NUMBER": self.number,
            "IMAGERY": self.imagery,
            "TEMPLATE": str(self.template) if self.template else None,
            "OFFICE": str(self.office) if self.office else None,
        }


def add_paper_parameter(algorithm: Algorithm) -> None:
    papers = [paper.value for paper in PaperSize]
    algorithm.add_parameter(
        QgsProcessingParameterEnum("PAPER", "Paper", papers, False, papers[0], usesStaticStrings=True),
        "Letter and 11x17 are turned to suit the site. A slide is 16:9, with text of 18 pt or more.",
    )


def add_exhibit_parameters(algorithm: Algorithm, label: str, file_filter: str) -> None:
    add_paper_parameter(algorithm)
    day = Qgis.ProcessingDateTimeParameterDataType.Date
    algorithm.add_parameter(
        QgsProcessingParameterDateTime("HEARING_DATE", "Hearing date", day, optional=True)
    )
    algorithm.add_parameter(
        QgsProcessingParameterString("PREPARER", "Prepared by", optional=True),
        "Leave empty for the office's name.",
    )
    algorithm.add_parameter(
        QgsProcessingParameterString("NUMBER", "Exhibit number", "1", optional=True),
        "A packet's exhibits count on from it.",
    )
    algorithm.add_parameter(
        QgsProcessingParameterRasterLayer("IMAGERY", "Aerial imagery", optional=True),
        "Drawn underneath, faded. Its name is given as the source, so put its date in the name.",
    )
    algorithm.add_parameter(
        QgsProcessingParameterFile(
            "TEMPLATE", "Template", optional=True, fileFilter="Layout template (*.qpt)"
        ),
        "Leave empty for the office's, or else the standard one. A template sets its own page size.",
        advanced=True,
    )
    algorithm.add_office_parameters()
    algorithm.add_parameter(QgsProcessingParameterFileDestination("OUTPUT", label, file_filter))
    algorithm.addOutput(QgsProcessingOutputHtml("HTML", "Accessible equivalent"))


def run_exhibit_algorithm(run: AlgorithmRun, folders: Sequence[Path], *, packet: bool) -> Outputs:
    """Make the exhibit or packet of those reviews with an algorithm's parameters, and return its outputs."""
    from .publishing import write_exhibit

    def report(share: float, words: str) -> None:
        run.feedback.setProgress(100 * share)
        if words:
            run.feedback.setProgressText(html.escape(words, quote=False))

    progress = Progress(report, run.feedback.isCanceled)
    published = write_exhibit(
        folders, run.output_path("OUTPUT"), _options(run), packet=packet, progress=progress
    )
    for warning in published.warnings:
        run.feedback.pushWarning(warning)
    for path in (*published.files, published.html):
        run.feedback.pushInfo(f"Wrote {path}")
    return {"OUTPUT": str(published.files[0]), "HTML": str(published.html)}


def _options(run: AlgorithmRun) -> ExhibitOptions:
    imagery = run.algorithm.parameterAsRasterLayer(run.parameters, "IMAGERY", run.context)
    if imagery is None and run.is_set("IMAGERY"):
        raise InputError("The imagery cannot be opened. Choose a raster layer, or leave it empty.")
    return ExhibitOptions(
        PaperSize(run.text("PAPER") or PaperSize.LETTER),
        _hearing_date(run),
        run.text("PREPARER"),
        run.text("NUMBER"),
        imagery,
        run.path("TEMPLATE"),
        run.path("OFFICE"),
    )


def _hearing_date(run: AlgorithmRun) -> date | None:
    if not run.is_set("HEARING_DATE"):
        return None
    definition = run.algorithm.parameterDefinition("HEARING_DATE")
    chosen = QgsProcessingParameters.parameterAsDate(definition, run.parameters, run.context)
    if not chosen.isValid():
        raise InputError("The hearing date cannot be read. Write it as YYYY-MM-DD.")
    return date(chosen.year(), chosen.month(), chosen.day())
