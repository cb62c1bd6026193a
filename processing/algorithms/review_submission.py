from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterBoolean

from ...core.base.errors import InputError
from ..base import (
    Algorithm,
    AlgorithmRun,
    FileOrFolder,
    Outputs,
    choice_parameter,
    folder_parameter,
    text_parameter,
    toml_parameter,
)
from ..review_algorithms import ReviewAlgorithm

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest

_FROM_THE_DRAWING = "as the drawing says"


def add_submission_parameters(algorithm: Algorithm) -> None:
    add, add_advanced = algorithm.add_parameter, partial(algorithm.add_parameter, advanced=True)
    submission = FileOrFolder("SUBMISSION", "Submission: a zip or one file", optional=True)
    add(submission, "A zip, GeoPackage, DXF, DWG, KML or KMZ. A folder's path may be typed here too.")
    add(folder_parameter("SUBMISSION_FOLDER", "Or a folder", optional=True))
    facts = toml_parameter("FACTS", "Facts")
    add(facts, "A TOML file of facts. They win over the submission's own application.toml.")
    add_advanced(toml_parameter("PONDS", "Pond model"), "It wins over any that came with the submission.")
    add_advanced(
        text_parameter("LAYERS", "Layer for each role", multiline=True),
        "One ROLE=NAME a line, such as disturbed=LOD, where the names alone do not settle it.",
    )
    add_advanced(
        text_parameter("PICKS", "Shapes picked from a drawing", multiline=True),
        "One ROLE=ID a line, with the ids that Inspect a submission lists. The dock is the easier way.",
    )
    add_advanced(
        text_parameter("PLACE", "Two points that place a drawing", multiline=True),
        "One EAST,NORTH=X,Y a line: a point in county feet, and the same point of a drawing in "
        "local coordinates.",
    )
    units = choice_parameter("UNITS", "Units", [_FROM_THE_DRAWING, "ft", "in", "m"])
    add_advanced(units, "Only for a drawing in local coordinates.")


def submission_request(run: AlgorithmRun) -> "ReviewRequest":
    """The request that the parameters of `add_submission_parameters` make."""
    from ...core.jobs.review import build_request

    paths = [path for name in ("SUBMISSION", "SUBMISSION_FOLDER") if (path := run.path(name))]
    if len(paths) != 1:
        raise InputError("Choose one submission: either a file or a folder.")
    choices: dict[str, list[str]] = {}
    for line in run.lines("LAYERS"):
        role, equals, name = line.partition("=")
        if not equals:
            raise InputError(f"'{line}' does not name a layer for a role. Write it as ROLE=NAME.")
        choices.setdefault(role.strip(), []).append(name)
    units = run.text("UNITS")
    return build_request(
        paths,
        run.office(),
        facts=run.path("FACTS"),
        ponds=run.path("PONDS"),
        layers=choices,
        layers_label="Layer for each role",
        units=None if units == _FROM_THE_DRAWING else units,
        picks=[pick.strip().removeprefix("--pick ") for pick in run.lines("PICKS")],
        place=run.lines("PLACE"),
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
        self.add_parameter(
            QgsProcessingParameterBoolean(
                "AS_DECLARED", "Review on the applicant's figures", defaultValue=False
            ),
            "Accepts the declared areas of a small job, and measures nothing.",
        )
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_review_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        return self.write_review(
            run, replace(submission_request(run), as_declared=run.is_checked("AS_DECLARED"))
        )
