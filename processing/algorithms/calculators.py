"""Algorithms that work out one thing from a file, with no plan."""

import sys

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingOutputVectorLayer, QgsProcessingParameterNumber

from ...core.base.errors import InputError
from ...core.outputs.maps.styles import layer_titles
from ..base import (
    Algorithm,
    AlgorithmRun,
    FileOrFolder,
    Outputs,
    choice_parameter,
    file_parameter,
    text_parameter,
    toml_parameter,
)
from ..result_layers import load_on_completion, remove_layers_from

_FROM_THE_FILE = "as the file says"
_WATERSHED_LAYERS = layer_titles("inundation", "closed_watersheds")
_LANDXML_FILTER = "LandXML (*.xml *.landxml);;All files (*)"
_EARTHWORK_OUTPUTS = {
    "CUT_CY": "Cut (cu yd)",
    "FILL_CY": "Fill (cu yd)",
    "EARTHWORK_CY": "Cut plus fill (cu yd)",
    "OVERLAP_SQFT": "Ground that both surfaces cover (sq ft)",
}
_PERIOD_FIELDS = dict.fromkeys(("begin", "end", "cover", "practice"), str) | dict.fromkeys(
    ("slope_pct", "length_ft", "share_pct", "k", "ls", "c", "soil_loss", "discharge"), float
)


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
        for name, title in _WATERSHED_LAYERS.items():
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
        culverts, roads = run.path("CULVERTS"), run.path("ROADS")
        z_units = office.dem_units if units == _FROM_THE_FILE else units
        summary = run.call(
            map_closed_watersheds, dem, out, criteria, z_units=z_units, culverts=culverts, roads=roads
        )
        run.feedback.pushInfo(
            f"Closed watersheds: {summary.watersheds:,}, of which {summary.outermost:,} are outermost."
        )
        run.log_notes(summary.notes)
        layers = {name.upper(): f"{out}|layername={name}" for name in _WATERSHED_LAYERS}
        return {"OUTPUT": str(out), "COUNT": summary.watersheds, **layers}

    def load_results(self, context: QgsProcessingContext) -> None:
        from ...core.terrain.watershed_map.layers import OVERVIEW

        titles = _WATERSHED_LAYERS | {OVERVIEW: "Closed watersheds, from afar"}
        layers = load_on_completion(context, self._out, titles, "Closed watersheds")
        if len(layers) == len(titles):  # a large map brings its own styles
            for layer in layers:
                layer.loadDefaultStyle()


class MeasureEarthwork(Algorithm):
    key = "earthwork"
    title = "Measure cut and fill from LandXML"
    group_name = "Measure"
    help_text = (
        "Measures cut and fill wherever two LandXML surfaces overlap, by an exact overlay of their "
        "triangles. The site may be anywhere. It warns when the two cannot be the same ground.\n"
        "Leave the names empty to use surfaces with plain names, such as EG and FG, or to have the file's "
        "surfaces listed."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(file_parameter("LANDXML", "LandXML file", _LANDXML_FILTER, optional=False))
        second = file_parameter("SECOND", "Second file", _LANDXML_FILTER)
        self.add_parameter(second, "Where the two surfaces came in separate files.")
        self.add_parameter(text_parameter("EXISTING", "Name of the existing ground"))
        self.add_parameter(text_parameter("PROPOSED", "Name of the finished grade"))
        self.add_outputs("number", **_EARTHWORK_OUTPUTS)

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.earthwork import measure_earthwork

        paths = [path for name in ("LANDXML", "SECOND") if (path := run.path(name))]
        result = run.call(measure_earthwork, paths, run.text("EXISTING"), run.text("PROPOSED"))
        run.log(table=result.format_lines())
        run.log_notes(result.notes)
        return {name: getattr(result, name.lower()) for name in _EARTHWORK_OUTPUTS}


class Route(Algorithm):
    key = "route"
    title = "Route storms through ponds"
    group_name = "Measure"
    help_text = (
        "Routes each storm of a pond model through its subcatchments, ponds and junctions, and lists every "
        "peak flow, level and storage. The site may be anywhere.\n"
        "A pond that is overtopped or has tailwater is flagged. Its figures are left empty, with all those "
        "below it. To check a model against a plan, review the plan with the model."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(toml_parameter("MODEL", "Pond model", optional=False))
        self.add_sink("Routed peaks", Qgis.ProcessingSourceType.Vector)
        self.add_outputs("number", FLAGGED="Rows that are overtopped or have tailwater")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.route import COLUMNS, FLAGS, route_file

        path = run.required_path("MODEL", "No pond model was given. Choose its TOML file.")
        routed = run.call(route_file, path)
        run.log(table=routed.format_lines(), warnings=routed.notes)
        fields = {"storm": str, "node": str, **dict.fromkeys(COLUMNS, float), **dict.fromkeys(FLAGS, bool)}
        peaks = [(storm, *node) for storm, nodes in routed.storms.items() for node in nodes.items()]
        rows = ((None, [storm, node, *map(values.get, (*COLUMNS, *FLAGS))]) for storm, node, values in peaks)
        return {
            "OUTPUT": run.write_features(fields, Qgis.WkbType.NoGeometry, rows),
            "FLAGGED": sum(any(map(values.get, FLAGS)) for _, _, values in peaks),
        }


class SoilLoss(Algorithm):
    key = "soilloss"
    title = "Work a soil loss worksheet"
    group_name = "Measure"
    help_text = (
        "Works a worksheet again from its inputs, and lists each period's tons an acre. A soil_loss.toml "
        "goes by the Wisconsin DNR's method, and the county's own worksheet, as a PDF, by the county's.\n"
        "To set it against the ground and the plan, review the plan with the worksheet."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(file_parameter("WORKSHEET", "Worksheet", "Worksheets (*.toml *.pdf)", False))
        self.add_sink("Periods", Qgis.ProcessingSourceType.Vector)
        self.add_outputs("number", SOIL_LOSS="Soil loss, tons an acre", DISCHARGE="Discharge, tons an acre")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.soil_loss import format_soil_loss, work_worksheet_file
        from ...core.store.serialization import serialize_keys

        path = run.required_path("WORKSHEET", "No worksheet was given. Choose its TOML or PDF file.")
        loss = work_worksheet_file(path)
        run.log(table=format_soil_loss(loss))
        rows = ((None, list(serialize_keys(period, *_PERIOD_FIELDS).values())) for period in loss.periods)
        periods = run.write_features(_PERIOD_FIELDS, Qgis.WkbType.NoGeometry, rows)
        return {"OUTPUT": periods, "SOIL_LOSS": loss.soil_loss, "DISCHARGE": loss.discharge}
