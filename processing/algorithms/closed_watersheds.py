import sys
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterNumber,
)

from ...core.base.errors import InputError
from ...core.outputs.maps.styles import layer_titles
from ..base import Algorithm, AlgorithmRun, FileOrFolder, Outputs, choice_parameter
from ..result_layers import load_on_completion, remove_layers_from
from ..worker import run_in_own_thread

_FROM_THE_FILE = "as the file says"
_LAYERS = layer_titles("inundation", "closed_watersheds")


class ClosedWatersheds(Algorithm):
    key = "closedwatersheds"
    title = "Map closed watersheds"
    group_name = "Measure"
    help_text = (
        "Maps every closed watershed of an elevation model, nested ones included, by the size test and the "
        "2-year storm test of 14.04, with the ground below each outlet.\n"
        "The model is streamed, so a whole county fits in bounded memory, and the result can serve as the "
        "office's closed_watersheds reference layer. A large run that is stopped goes on from there when "
        "it is run again with the same output.\n"
        "Give the culverts: without them, each road fill over one shows as a dam. A model cannot show that "
        "land is not closed, since staff may find it closed by its history."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(
            FileOrFolder("DEM", "Elevation model", optional=True),
            "A GeoTIFF or VRT, or the typed path of a folder of tiles. Leave empty to use the office's.",
        )
        self.add_parameter(choice_parameter("Z_UNITS", "Heights in", [_FROM_THE_FILE, "ft", "m"]))
        self.add_parameter(FileOrFolder("CULVERTS", "Culverts", optional=True), "They let water through.")
        self.add_parameter(FileOrFolder("ROADS", "Roads", optional=True), "An outlet on one is marked.")
        number = Qgis.ProcessingNumberParameterType.Double
        self.add_parameter(
            QgsProcessingParameterNumber("CURVE_NUMBER", "Curve number", number, None, True, 1, 100),
            "For the storm test. Unset, it is Table 1's for cropland on B soil.",
        )
        self.add_office_parameters()
        self.add_file_destination("OUTPUT", "Closed watersheds", "GeoPackage (*.gpkg)")
        for name, title in _LAYERS.items():
            self.addOutput(QgsProcessingOutputVectorLayer(name.upper(), f"{title} (layer)"))
        self.add_outputs("number", COUNT="Closed watersheds found")

    def before_work(self, run: AlgorithmRun) -> None:
        self._out = run.output_path("OUTPUT")
        if sys.platform == "win32":
            remove_layers_from(run.context.project(), self._out)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.rules.watershed_criteria import watershed_criteria
        from ...core.terrain.watershed_map.mapping import map_closed_watersheds

        office, out, units = run.office(), self._out, run.text("Z_UNITS")
        if (dem := office.dem) is None:
            raise InputError("No elevation model was given. Choose one here, or in QGIS's options.")
        criteria = watershed_criteria(office, run.number("CURVE_NUMBER"))
        extra: dict[str, Any] = {"culverts": run.path("CULVERTS"), "roads": run.path("ROADS")}
        extra["z_units"] = office.dem_units if units == _FROM_THE_FILE else units
        summary = run_in_own_thread(map_closed_watersheds, dem, out, criteria, progress=run.progress, **extra)
        run.feedback.pushInfo(
            f"Closed watersheds: {summary.watersheds:,}, of which {summary.outermost:,} are outermost."
        )
        run.log_notes(summary.notes)
        layers = {name.upper(): f"{out}|layername={name}" for name in _LAYERS}
        return {"OUTPUT": str(out), "COUNT": summary.watersheds, **layers}

    def load_results(self, context: QgsProcessingContext) -> None:
        from ...core.terrain.watershed_map.layers import OVERVIEW

        titles = _LAYERS | {OVERVIEW: "Closed watersheds, from afar"}
        layers = load_on_completion(context, self._out, titles, "Closed watersheds")
        if len(layers) == len(titles):  # a large map brings its own styles
            for layer in layers:
                layer.loadDefaultStyle()
