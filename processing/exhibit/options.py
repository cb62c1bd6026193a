"""The choices that an exhibit is made with, and the parameters that the exhibit and the packet share."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ...core.base.errors import InputError
from ...core.outputs.exhibit.paper import PaperSize
from ..base import Algorithm, AlgorithmRun, Outputs, choice_parameter, file_parameter, text_parameter


@dataclass(frozen=True)
class ExhibitOptions:
    paper: PaperSize = PaperSize.LETTER
    hearing_date: date | None = None
    preparer: str = ""
    number: str = "1"
    imagery: QgsMapLayer | None = None
    template: Path | None = None  # None takes the office's, or else ours
    office: Path | None = None  # None takes the one in QGIS's options, or else the review's own settings


def add_paper_parameter(algorithm: Algorithm) -> None:
    algorithm.add_parameter(
        choice_parameter("PAPER", "Paper", [paper.value for paper in PaperSize]),
        "Letter and 11x17 are turned to suit the site. A slide is 16:9, with text of 18 pt or more.",
    )


def add_exhibit_parameters(algorithm: Algorithm, label: str, file_filter: str) -> None:
    add_paper_parameter(algorithm)
    add, day = algorithm.add_parameter, Qgis.ProcessingDateTimeParameterDataType.Date
    add(QgsProcessingParameterDateTime("HEARING_DATE", "Hearing date", day, optional=True))
    add(text_parameter("PREPARER", "Prepared by"), "Leave empty for the office's name.")
    number = QgsProcessingParameterString("NUMBER", "Exhibit number", "1", optional=True)
    add(number, "A packet's exhibits count on from it.")
    imagery = QgsProcessingParameterRasterLayer("IMAGERY", "Aerial imagery", optional=True)
    add(imagery, "Drawn underneath, faded. Its name is given as the source, so put its date in the name.")
    help_text = "Leave empty for the office's, or else the standard one. A template sets its own page size."
    add(file_parameter("TEMPLATE", "Template", "Layout template (*.qpt)"), help_text, advanced=True)
    algorithm.add_office_parameters()
    algorithm.add_file_destination("OUTPUT", label, file_filter)
    algorithm.add_outputs("html", HTML="Accessible equivalent")


def run_exhibit_algorithm(run: AlgorithmRun, folders: Sequence[Path], *, packet: bool) -> Outputs:
    """Make the exhibit or packet of those reviews with an algorithm's parameters, and return its outputs."""
    from .publishing import write_exhibit

    output = run.output_path("OUTPUT")
    published = write_exhibit(folders, output, _options(run), packet=packet, progress=run.progress)
    for warning in published.warnings:
        run.feedback.pushWarning(warning)
    for path in (*published.files, published.html):
        run.feedback.pushInfo(f"Wrote {path}")
    return {"OUTPUT": str(published.files[0]), "HTML": str(published.html)}


def _options(run: AlgorithmRun) -> ExhibitOptions:
    imagery = run.algorithm.parameterAsRasterLayer(run.parameters, "IMAGERY", run.context)
    if imagery is None and run.is_set("IMAGERY"):
        raise InputError("The imagery cannot be opened. Choose a raster layer, or leave it empty.")
    hearing = run.day("HEARING_DATE") if run.is_set("HEARING_DATE") else None
    if hearing is None and run.is_set("HEARING_DATE"):
        raise InputError("The hearing date cannot be read. Write it as YYYY-MM-DD.")
    paper, preparer = PaperSize(run.text("PAPER") or PaperSize.LETTER), run.text("PREPARER")
    template, office = run.path("TEMPLATE"), run.path("OFFICE")
    return ExhibitOptions(paper, hearing, preparer, run.text("NUMBER"), imagery, template, office)
