import sys
from pathlib import Path

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
)

from ...core.base.errors import InputError
from ...core.outputs.maps.styles import layer_titles
from ..base import Algorithm, AlgorithmRun, Outputs, folder_parameter
from ..result_layers import REVIEW_LAYERS, layers_loaded_from, load_on_completion, remove_layers_from
from ..worker import run_in_own_thread

_LAYERS = layer_titles("lots", "changes")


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
        self._earlier, self._later = Path(run.text("EARLIER")), Path(run.text("LATER"))
        project = run.context.project()
        self._was_loaded = bool(project and layers_loaded_from(project, self._later / "review.gpkg"))
        if sys.platform == "win32":
            for name in ("review.gpkg", "comparison.gpkg"):
                remove_layers_from(project, self._later / name)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.compare import compare_reviews
        from ...core.model.review import COMPARISON_GPKG, COMPARISON_HTML
        from ...core.outputs.report.comparison import comparison_lines

        earlier, later = self._earlier, self._later
        if earlier.resolve() == later.resolve():
            raise InputError("Both folders hold the same review. Choose the folders of two rounds.")
        carry, same = run.is_checked("CARRY"), run.is_checked("SAME_PROJECT")
        comparison = run_in_own_thread(
            compare_reviews, earlier, later, carry=carry, same_project=same, progress=run.progress
        )
        for line in comparison_lines(comparison):
            run.feedback.pushInfo(line)
        self._title = comparison.later.title
        return {
            "COMPARISON": str(later / COMPARISON_HTML),
            "CHANGES": str(later / COMPARISON_GPKG),
            "RESOLVED": len(comparison.resolved),
            "STILL_OPEN": len(comparison.still_open),
            "NEW": len(comparison.new),
        }

    def load_results(self, context: QgsProcessingContext) -> None:
        if self._was_loaded:  # a carried decision may have changed the findings that it shows
            load_on_completion(context, self._later / "review.gpkg", REVIEW_LAYERS, f"Review: {self._title}")
        load_on_completion(context, self._later / "comparison.gpkg", _LAYERS, f"Changes: {self._title}")
