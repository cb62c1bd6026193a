"""What the algorithms that review a plan share."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingParameterFolderDestination, QgsProcessingUtils

from ..core.base.atomic import temporary_folder
from ..core.base.formatting import format_amount
from ..core.model.measure_names import MEASURES
from .base import Algorithm, AlgorithmRun, Outputs
from .result_layers import layers_to_draw, load_on_completion, remove_layers_from, style_result_layer
from .snapshot import write_snapshot

if TYPE_CHECKING:
    from ..core.jobs.review import ReviewRequest
    from ..core.model.review import Review


@contextmanager
def project_request(run: AlgorithmRun, facts: Mapping[str, Any]) -> Iterator["ReviewRequest"]:
    """A request to review the run's layers as they stand in the project."""
    from ..core.intake.documents.application import parse_application
    from ..core.jobs.review import ReviewRequest

    with temporary_folder() as scratch:
        layers = write_snapshot(run, scratch)
        application = parse_application(facts, "The form")
        yield ReviewRequest((scratch,), application, layers, office=run.office(), name="Project layers")


class ReviewAlgorithm(Algorithm):
    """An algorithm that writes a review's folder, and loads its layers."""

    gives_fee = True

    def add_review_outputs(self) -> None:
        self.add_parameter(QgsProcessingParameterFolderDestination("OUTPUT_FOLDER", "Folder for the review"))
        self.add_same_project_parameter()
        self.add_outputs("html", REPORT="Report")
        self.add_outputs("file", REVIEW_JSON="Review as JSON", REVIEW_GPKG="Review as a GeoPackage")
        self.add_outputs("text", EROSION="Erosion control permit", STORMWATER="Stormwater permit")
        if self.gives_fee:
            self.add_outputs("number", FEE="Fee")
            self.add_outputs("yes_no", FEE_COMPLETE="The fee is complete")

    def before_work(self, run: AlgorithmRun) -> None:
        self._folder = run.output_path("OUTPUT_FOLDER")
        if sys.platform == "win32":
            remove_layers_from(run.context.project(), self._folder / "review.gpkg")

    def write_review(self, run: AlgorithmRun, request: "ReviewRequest") -> Outputs:
        from ..core.jobs.review import review_into
        from ..core.model.review import REPORT_HTML, REVIEW_GPKG, REVIEW_JSON
        from ..core.outputs.report.summary import replacement_lines, summary_lines

        folder, request = self._folder, replace(request, same_project=run.is_checked("SAME_PROJECT"))
        self.review = review = run.call(review_into, folder, request)
        run.log((*summary_lines(review), *replacement_lines(review)))
        self._layers_to_load = (
            folder / REVIEW_GPKG,
            layers_to_draw(review.cold_water.is_far),
            f"Review: {review.title}",
        )
        fee = {"FEE": float(review.fee.total), "FEE_COMPLETE": review.fee.complete}
        return {
            "OUTPUT_FOLDER": str(folder),
            "REPORT": str(folder / REPORT_HTML),
            "REVIEW_JSON": str(folder / REVIEW_JSON),
            "REVIEW_GPKG": str(folder / REVIEW_GPKG),
            "EROSION": review.permits["erosion"].value,
            "STORMWATER": review.permits["stormwater"].value,
            **(fee if self.gives_fee else {}),
        }

    def load_results(self, context: QgsProcessingContext) -> None:
        load_on_completion(context, *self._layers_to_load)


class MeasureAlgorithm(Algorithm):
    """An algorithm that gives one layer of a review and its measures, without writing the review."""

    group_name = "Measure"
    layer_name: str  # of the review, and its style
    wkb_type = Qgis.WkbType.MultiPolygon
    field_types: Mapping[str, type]
    measure_keys: Sequence[str] = ()  # that are outputs
    uses_reference = False

    def review_in_memory(self, run: AlgorithmRun, facts: Mapping[str, Any] | None = None) -> "Review":
        """Review the run's layers in memory, with no terrain or register."""
        from ..core.jobs.review import review_in_memory

        with project_request(run, facts or {}) as request:
            office = replace(request.office, dem=None, register=None)
            office = office if self.uses_reference else replace(office, reference=None, sources={})
            request = self.adapt_request(replace(request, office=office))
            review = run.call(review_in_memory, request)
        run.log_notes(review.notes)
        return review

    def adapt_request(self, request: "ReviewRequest") -> "ReviewRequest":
        """The request as this algorithm needs it."""
        return request

    def add_measure_outputs(self) -> None:
        labels = {key.upper(): "{} ({})".format(*MEASURES[key]) for key in self.measure_keys}
        self.add_outputs("number", **labels)

    def write_results(self, run: AlgorithmRun, review: "Review") -> Outputs:
        """Write this algorithm's layer of the review, log its measures, and return both as outputs."""
        fields = {**self.field_types, "clause": str, "anchor": str}
        features = review.layers.get(self.layer_name, ())
        rows = ((feature.shape, [feature.fields[name] for name in fields]) for feature in features)
        self._destination = run.write_features(fields, self.wkb_type, rows)
        for key in self.measure_keys:
            label, unit = MEASURES[key]
            run.feedback.pushInfo(f"{label}: {format_amount(review.measures[key], unit)}")
        measures = {key.upper(): review.measures[key] for key in self.measure_keys}
        return {"OUTPUT": self._destination, **measures}

    def load_results(self, context: QgsProcessingContext) -> None:
        if context.willLoadLayerOnCompletion(self._destination):
            layer = QgsProcessingUtils.mapLayerFromString(self._destination, context)
            style_result_layer(layer, self.layer_name)
