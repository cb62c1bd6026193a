from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterString,
)

from ...core.base.errors import InputError
from ..base import (
    Algorithm,
    AlgorithmRun,
    FileOrFolder,
    Outputs,
    choice_parameter,
    folder_parameter,
    toml_parameter,
)
from ..review_algorithms import ReviewAlgorithm

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest

_FROM_THE_DRAWING = "as the drawing says"


def add_submission_parameters(algorithm: Algorithm) -> None:
    algorithm.add_parameter(
        FileOrFolder("SUBMISSION", "Submission: a zip or one file", optional=True),
        "A zip, GeoPackage, DXF, DWG, KML or KMZ. A folder's path may be typed here too.",
    )
    algorithm.add_parameter(folder_parameter("SUBMISSION_FOLDER", "Or a folder", optional=True))
    algorithm.add_parameter(
        toml_parameter("FACTS", "Facts"),
        "A TOML file of facts. They win over the submission's own application.toml.",
    )
    algorithm.add_parameter(
        toml_parameter("PONDS", "Pond model"),
        "It wins over any that came with the submission.",
        advanced=True,
    )
    algorithm.add_parameter(
        QgsProcessingParameterString("LAYERS", "Layer for each role", multiLine=True, optional=True),
        "One ROLE=NAME a line, such as disturbed=LOD, where the names alone do not settle it.",
        advanced=True,
    )
    algorithm.add_parameter(
        QgsProcessingParameterString("PICKS", "Shapes picked from a drawing", multiLine=True, optional=True),
        "One ROLE=ID a line, with the ids that Inspect a submission lists. The dock is the easier way.",
        advanced=True,
    )
    algorithm.add_parameter(
        QgsProcessingParameterString(
            "PLACE", "Two points that place a drawing", multiLine=True, optional=True
        ),
        "One EAST,NORTH=X,Y a line: a point in county feet, and the same point of a drawing in "
        "local coordinates.",
        advanced=True,
    )
    algorithm.add_parameter(
        choice_parameter("UNITS", "Units", [_FROM_THE_DRAWING, "ft", "in", "m"]),
        "Only for a drawing in local coordinates.",
        advanced=True,
    )


def submission_request(run: AlgorithmRun) -> "ReviewRequest":
    """The request that the parameters of `add_submission_parameters` make."""
    from ...core.jobs.review import build_request

    paths: list[Path] = [path for name in ("SUBMISSION", "SUBMISSION_FOLDER") if (path := run.path(name))]
    if len(paths) != 1:
        raise InputError("Choose one submission: either a file or a folder.")
    choices: dict[str, list[str]] = {}
    for line in filter(str.strip, run.text("LAYERS").splitlines()):
        role, equals, name = line.partition("=")
        if not equals:
            raise InputError(f"'{line}' does not name a layer for a role. Write it as ROLE=NAME.")
        choices.setdefault(role.strip(), []).append(name)
    picks, place = (list(filter(str.strip, run.text(name).splitlines())) for name in ("PICKS", "PLACE"))
    units = run.text("UNITS")
    return build_request(
        paths,
        run.office(),
        facts=run.path("FACTS"),
        ponds=run.path("PONDS"),
        layers=choices,
        layers_label="Layer for each role",
        units=None if units == _FROM_THE_DRAWING else units,
        picks=[pick.strip().removeprefix("--pick ") for pick in picks],
        place=place,
    )


class ReviewSubmission(ReviewAlgorithm):
    key = "reviewsubmission"
    title = "Review a submission"
    help_text = (
        "Reviews a submitted plan under Dane County Ordinance Chapter 14: both permits, the standards that "
        "apply and the fee, each linked to its clause.\n"
        "It writes report.html, review.json and review.gpkg, and loads the styled layers. Everything is "
        "measured in county feet, whatever coordinate system was sent.\n"
        "An input that is missing gives 'unknown', never 'no'. Staff make the determination."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_submission_parameters(self)
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_review_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        return self.write_review(run, submission_request(run))


ALGORITHM = ReviewSubmission
