"""Algorithms that review one plan, or compare two rounds of it."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingContext, QgsProcessingParameterBoolean, QgsProcessingParameterRasterLayer

from ...core.base.errors import InputError
from ...core.outputs.maps.styles import layer_titles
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
from ..result_layers import layers_loaded_from, layers_to_draw, load_on_completion, remove_layers_from
from ..review_algorithms import ReviewAlgorithm, project_request
from ..snapshot import (
    PRACTICE_PARAMETERS,
    ROLE_PARAMETERS,
    add_fact_parameters,
    add_role_parameters,
    stated_facts,
)

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest

_FROM_THE_DRAWING = "as the drawing says"
_FOR_RUNOFF = ("DRAINAGE_AREAS", "LAND_COVER", *PRACTICE_PARAMETERS)
_CHANGE_LAYERS = layer_titles("lots", "changes")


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
        self.add_flag(
            "AS_DECLARED",
            "Review on the applicant's figures",
            "Accepts the declared areas of a small job, and measures nothing.",
        )
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_review_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        request = replace(submission_request(run), as_declared=run.is_checked("AS_DECLARED"))
        return self.write_review(run, request)


class InspectSubmission(Algorithm):
    key = "inspect"
    title = "Inspect a submission"
    help_text = (
        "Shows what a submission holds and how a review would read it: each layer's role and coordinate "
        "system, the facts, and every assumption or repair. Nothing is written.\n"
        "An applicant's engineer can run this before sending a plan."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_submission_parameters(self)
        self.add_office_parameters()
        self.add_outputs("text", TEXT="What was found")
        self.add_outputs("yes_no", READABLE="It can be reviewed")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.review import inspect_request

        inspection = run.call(inspect_request, submission_request(run))
        run.log(table=inspection.as_text().splitlines())
        if inspection.problem:
            run.feedback.pushWarning(f"A review would be refused. {inspection.problem}")
        return {"TEXT": inspection.as_text(), "READABLE": inspection.problem is None}


class ReviewLayers(ReviewAlgorithm):
    key = "reviewlayers"
    title = "Review layers in the project"
    help_text = (
        "Reviews a plan from any layers in the project, with their unsaved edits, or from their selected "
        "features only. Give the site or its lots, and the limits of disturbance.\n"
        "A layer or fact that is left unset is not known, which is different from none or no: what depends "
        "on it is 'unknown'. To say that there is no impervious surface, choose an empty layer.\n"
        "The review's folder keeps a copy of the layers as they were measured."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, *(name for name in ROLE_PARAMETERS if name not in _FOR_RUNOFF))
        add_role_parameters(self, *_FOR_RUNOFF, advanced=True)
        grade = QgsProcessingParameterRasterLayer("PROPOSED_SURFACE", "Finished grade", optional=True)
        self.add_parameter(grade, "A GeoTIFF. With an elevation model, it gives cut and fill.", advanced=True)
        add_fact_parameters(self)
        self.add_office_parameters("REFERENCE", "DEM")
        self.add_review_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        with project_request(run, stated_facts(run)) as request:
            return self.write_review(run, request)


class Compare(Algorithm):
    key = "compare"
    title = "Compare a resubmittal"
    help_text = (
        "Compares the reviews of two rounds of one project: what is resolved, still open and new, each "
        "with its clause; how each measure and the fee moved; and the geometry that changed.\n"
        "The reviewer's decisions and the comment numbers are carried into the later review, where a "
        "decision is marked stale if what it rested on has changed."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(folder_parameter("EARLIER", "Folder of the earlier review"))
        self.add_parameter(folder_parameter("LATER", "Folder of the later review"))
        carry = QgsProcessingParameterBoolean("CARRY", "Carry decisions and comment numbers forward", True)
        self.add_parameter(carry)
        self.add_same_project_parameter()
        self.add_outputs("html", COMPARISON="Comparison")
        self.add_outputs("file", CHANGES="Geometry that changed")
        self.add_outputs("number", RESOLVED="Resolved", STILL_OPEN="Still open", NEW="New")

    def before_work(self, run: AlgorithmRun) -> None:
        project, self._later = run.context.project(), Path(run.text("LATER"))
        self._was_loaded = bool(project and layers_loaded_from(project, self._later / "review.gpkg"))
        if sys.platform == "win32":
            for name in ("review.gpkg", "comparison.gpkg"):
                remove_layers_from(project, self._later / name)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.compare import compare_reviews
        from ...core.model.review import COMPARISON_GPKG, COMPARISON_HTML
        from ...core.outputs.report.comparison import comparison_lines

        earlier, later = Path(run.text("EARLIER")), self._later
        if earlier.resolve() == later.resolve():
            raise InputError("Both folders hold the same review. Choose the folders of two rounds.")
        carry, same = run.is_checked("CARRY"), run.is_checked("SAME_PROJECT")
        comparison = run.call(compare_reviews, earlier, later, carry=carry, same_project=same)
        run.log(comparison_lines(comparison))
        self._title, self._titles = comparison.later.title, layers_to_draw(comparison.later.cold_water.is_far)
        return {
            "COMPARISON": str(later / COMPARISON_HTML),
            "CHANGES": str(later / COMPARISON_GPKG),
            "RESOLVED": len(comparison.resolved),
            "STILL_OPEN": len(comparison.still_open),
            "NEW": len(comparison.new),
        }

    def load_results(self, context: QgsProcessingContext) -> None:
        if self._was_loaded:  # a carried decision may have changed the findings that it shows
            load_on_completion(context, self._later / "review.gpkg", self._titles, f"Review: {self._title}")
        load_on_completion(
            context, self._later / "comparison.gpkg", _CHANGE_LAYERS, f"Changes: {self._title}"
        )
