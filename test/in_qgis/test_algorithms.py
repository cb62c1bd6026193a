"""The Processing algorithms, in real QGIS."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from dem_shapes import county_dem, terraces
from drawn_plans import house_plan
from landxml_files import PAD_CY, landxml, level, pad
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.gui import QgsGui, QgsProcessingGui
from qgis.PyQt.QtCore import QEventLoop
from sites import CORNER, SITE, box, line, write_layers, write_submission

from planreview.core.jobs.comment import save_comment
from planreview.core.model.review import MapFeature
from planreview.core.store import map_layers
from planreview.core.store.folder import load_review
from planreview.core.terrain.elevation.dem import write_dem
from planreview.core.terrain.tiling import Tiling
from planreview.core.terrain.watershed_map import mapping
from planreview.processing import requirements
from planreview.processing.result_layers import REVIEW_LAYERS, layers_to_draw, load_styled_layers
from planreview.processing.worker import run_in_own_thread

NAMED = ("reviewsubmission", "reviewlayers", "measureareas", "propertylinebuffer", "coldwater")
NAMED += (
    "closedwatersheds",
    "batch",
    "compare",
    "runoff",
    "exhibit",
    "inspect",
    "earthwork",
    "route",
    "soilloss",
    "erosioncontrol",
    "cases",
)


class Outcome:
    """Runs an algorithm in the background, as the toolbox does, and loads what it offers."""

    def __init__(self, algorithm, cancel_at=None, **parameters):
        if isinstance(algorithm, str):
            algorithm = QgsApplication.processingRegistry().algorithmById(f"planreview:{algorithm}")
        self.context, self.feedback, self.shares = QgsProcessingContext(), QgsProcessingFeedback(), []
        self.context.setProject(QgsProject.instance())
        self.feedback.progressChanged.connect(self.shares.append)
        if cancel_at is not None:
            self.feedback.progressChanged.connect(lambda share: share > cancel_at and self.feedback.cancel())
        task, loop = (
            QgsProcessingAlgRunnerTask(algorithm, parameters, self.context, self.feedback),
            QEventLoop(),
        )
        task.executed.connect(lambda ok, results: (vars(self).update(ok=ok, results=results), loop.quit()))
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        offered = self.context.layersToLoadOnCompletion()
        found = [QgsProcessingUtils.mapLayerFromString(key, self.context) for key in offered]
        self.layers = {layer.name(): layer for layer in found}
        QgsProject.instance().addMapLayers(
            [self.context.temporaryLayerStore().takeMapLayer(one) for one in found]
        )

    def __getitem__(self, name):
        assert self.ok, self.feedback.textLog()
        return self.results[name]

    def output(self):
        return QgsProcessingUtils.mapLayerFromString(self["OUTPUT"], self.context)

    def review(self):
        return json.loads(Path(self["REVIEW_JSON"]).read_text("utf-8"))


def feature(layer, shape, *values):
    made = QgsFeature(layer.fields())
    made.setGeometry(QgsGeometry.fromWkt(shape if isinstance(shape, str) else shape.wkt))
    made.setAttributes(list(values))
    return made


def memory_layer(*rows, fields="", kind="Polygon"):
    layer = QgsVectorLayer(f"{kind}?crs=EPSG:8193{fields}", "drawn", "memory")
    layer.dataProvider().addFeatures(
        [feature(layer, *(row if isinstance(row, tuple) else (row,))) for row in rows]
    )
    return QgsProject.instance().addMapLayer(layer)


@pytest.mark.parametrize("name", NAMED)
def test_each_algorithm_has_help_and_widgets_for_every_dialog(name):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"planreview:{name}")
    assert len(algorithm.shortHelpString()) > 100
    assert not algorithm.flags() & (
        Qgis.ProcessingAlgorithmFlag.HideFromModeler | Qgis.ProcessingAlgorithmFlag.HideFromToolbox
    )
    assert algorithm.flags() & Qgis.ProcessingAlgorithmFlag.SupportsBatch
    context, types = QgsProcessingContext(), QgsProcessingGui.WidgetType
    for parameter in algorithm.parameterDefinitions():
        for dialog in (types.Standard, types.Batch, types.Modeler):
            wrapper = QgsGui.processingGuiRegistry().createParameterWidgetWrapper(parameter, dialog)
            widget = wrapper.createWrappedWidget(context)
            if parameter.type() in ("number", "datetime") and parameter.defaultValue() is None:
                wrapper.setParameterValue(None, context)
                assert not wrapper.parameterValue(), f"{parameter.name()} states a value when left alone"
            assert widget is not None or parameter.isDestination()  # those are drawn by the dialog


def test_five_background_runs_replace_their_layers_and_do_not_crash(project, tmp_path):
    for run in range(5):
        plan = write_submission(tmp_path / "plan", disturbed=[box(2, 50, 102 + run, 100)])
        outcome = Outcome("reviewsubmission", SUBMISSION=str(plan), OUTPUT_FOLDER=str(tmp_path / "out"))
        (disturbed,) = project.mapLayersByName("Disturbed area")
        assert [f["area_sqft"] for f in disturbed.getFeatures()] == [5000 + 50 * run]
        assert (outcome["EROSION"], outcome["FEE"]) == ("required", round(250 + 0.007 * (5000 + 50 * run), 2))
        assert len(set(outcome.shares)) > 3


def test_five_background_runs_that_reproject_and_refuse_do_not_crash(project):
    def in_state_plane(shape):
        layer, target = (
            QgsVectorLayer("Polygon?crs=EPSG:2930", "drawn", "memory"),
            QgsGeometry.fromWkt(shape.wkt),
        )
        target.transform(
            QgsCoordinateTransform(QgsCoordinateReferenceSystem("EPSG:8193"), layer.crs(), project)
        )
        layer.dataProvider().addFeatures([feature(layer, target.asWkt())])
        return project.addMapLayer(layer)

    site, work, astray = map(in_state_plane, (SITE, box(50, 50, 250, 150), box(900_000, 0, 900_100, 100)))
    for _ in range(5):
        assert (
            Outcome("measureareas", SITE=site, DISTURBED=work, OUTPUT="TEMPORARY_OUTPUT")["DISTURBED_SQFT"]
            == 20_000
        )
        refused = Outcome("measureareas", SITE=astray, DISTURBED=astray, OUTPUT="TEMPORARY_OUTPUT")
        assert not refused.ok
        assert "outside Dane County" in refused.feedback.textLog()
        assert "Traceback" not in refused.feedback.textLog()


def test_canceling_writes_nothing(example, tmp_path):
    given = {"SUBMISSION_FOLDER": str(example.submission), "OFFICE": str(example.office)}
    outcome = Outcome("reviewsubmission", cancel_at=5, OUTPUT_FOLDER=str(tmp_path / "out"), **given)
    assert (outcome.ok, outcome.layers, list(tmp_path.rglob("*.json"))) == (False, {}, [])


def test_selections_unsaved_edits_and_form_facts_are_reviewed(tmp_path):
    parcels = memory_layer(SITE, box(500, 0, 900, 400))
    parcels.selectByIds([1])
    disturbed = memory_layer(box(10, 10, 60, 60))
    disturbed.startEditing()
    disturbed.addFeature(feature(disturbed, box(100, 10, 200, 110)))
    roofs = memory_layer(
        (box(100, 10, 120, 30), 7, "roof"),
        (box(130, 10, 140, 20), 7, "permeable_approved"),
        fields="&field=fid:integer&field=surface:string",
    )
    review = Outcome(
        "reviewlayers",
        PARCELS=QgsProcessingFeatureSourceDefinition(parcels.id(), selectedFeaturesOnly=True),
        DISTURBED=disturbed,
        IMPERVIOUS_PROPOSED=roofs,
        DRIVES=memory_layer(kind="LineString"),
        EXISTING_USE="commercial",
        PLAT="no",
        CUT_CY=0,
        EXEMPTIONS=["shoreland_permit"],
        APPLICATION_DATE="2026-03-02",
        OUTPUT_FOLDER=str(tmp_path),
    ).review()
    measures = [
        review["measures"][key]
        for key in ("site_sqft", "disturbed_sqft", "impervious_proposed_sqft", "longest_drive_ft")
    ]
    assert measures == [200_000, 12_500, 400, 0]
    facts = [
        review["facts"][key]
        for key in ("plat", "csm", "cut_cy", "fill_cy", "proposed_use", "application_date")
    ]
    assert facts == [False, None, 0, None, None, "2026-03-02"]
    assert review["permits"] == {"erosion": "unknown", "stormwater": "required"}
    assert disturbed.isModified()


def test_curves_drawn_in_qgis_keep_their_area():
    circle = "CurvePolygon(CircularString(820100 483200, 820300 483200, 820100 483200))"
    outcome = Outcome(
        "measureareas",
        SITE=memory_layer(SITE),
        DISTURBED=memory_layer(circle, kind="CurvePolygon"),
        OUTPUT="TEMPORARY_OUTPUT",
    )
    assert (outcome["DISTURBED_SQFT"], outcome["IMPERVIOUS_NEW_SQFT"]) == (31_416, None)


@pytest.mark.parametrize("name", ["erosioncontrol", "measureareas"])
def test_the_limits_are_never_guessed(name, project, tmp_path):
    from qgis.gui import QgsGui, QgsProcessingGui

    project.addMapLayer(site := memory_layer(SITE))
    limits = (
        QgsApplication.processingRegistry()
        .algorithmById(f"planreview:{name}")
        .parameterDefinition("DISTURBED")
    )
    wrapper = QgsGui.processingGuiRegistry().createParameterWidgetWrapper(
        limits, QgsProcessingGui.WidgetType.Standard
    )
    context = QgsProcessingContext()
    context.setProject(project)
    widget = wrapper.createWrappedWidget(context)
    assert widget and wrapper.parameterValue() is None
    outcome = Outcome(name, SITE=site, OUTPUT="TEMPORARY_OUTPUT", OUTPUT_FOLDER=str(tmp_path / "out"))
    assert "No limits of disturbance" in outcome.feedback.textLog()


def test_a_crossed_outline_is_refused_not_skipped():
    crossed = "Polygon((820010 483010, 820090 483090, 820090 483010, 820010 483090, 820010 483010))"
    outcome = Outcome(
        "measureareas",
        SITE=memory_layer(SITE),
        DISTURBED=memory_layer(box(1, 1, 9, 9), crossed),
        OUTPUT="TEMPORARY_OUTPUT",
    )
    assert "crosses itself" in outcome.feedback.textLog()


def test_the_strip_loads_styled_with_an_action_that_opens_its_clause(project):
    loaded = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    outcome = Outcome(
        "propertylinebuffer",
        SITE=memory_layer(SITE),
        DISTURBED=memory_layer(box(-10, 100, 30, 150)),
        OUTPUT=loaded,
    )
    assert (outcome["STRIP_SQFT"], outcome["STRIP_OFF_SITE_SQFT"], outcome["PIECES"]) == (250, 250, 2)
    (layer,) = outcome.layers.values()
    assert layer.renderer().symbol().color().name() == "#b3200e"
    (action,) = layer.actions().actions()
    piece, context = next(layer.getFeatures()), QgsExpressionContext()
    for anchor, expected in (("s14-11-5", "s14-11-5"), ('x"); evil("', "xevil")):
        piece["anchor"] = anchor
        context.setFeature(piece)
        assert QgsExpression.replaceExpressionText(action.command(), context).endswith(
            f'show_clause("{expected}")'
        )


def test_cold_water(tmp_path):
    stream = (line((0, -250), (500, -250)), {"name": "Test Creek", "trout_class": "Class I"})
    reference = write_layers(tmp_path / "reference.gpkg", trout_streams=[stream])
    outcome = Outcome(
        "coldwater",
        DISTURBED=memory_layer(box(50, 50, 90, 90)),
        REFERENCE=str(reference),
        OUTPUT="TEMPORARY_OUTPUT",
    )
    keys = ("STREAM", "TROUT_CLASS", "COLD_WATER_DISTANCE_FT", "IN_THERMAL_WATERSHED", "STATUS")
    assert [outcome[key] for key in keys] == ["Test Creek", "Class I", 300, "unknown", "flag"]
    assert [f.geometry().length() for f in outcome.output().getFeatures()] == [300]


def test_runoff(tmp_path):
    reference = write_layers(tmp_path / "reference.gpkg", soils=[(SITE, {"hydgrp": "B/D"})])
    layers = {
        "SITE": memory_layer(SITE),
        "DISTURBED": memory_layer(SITE),
        "IMPERVIOUS_PROPOSED": memory_layer(box(0, 0, 100, 400)),
        "IMPERVIOUS_EXISTING": memory_layer(),
        "LAND_COVER": memory_layer((SITE, "woods", "lawn"), fields="&field=before:string&field=after:string"),
    }
    outputs = {"OUTPUT": "TEMPORARY_OUTPUT", "REPORT": str(tmp_path / "runoff.html")}
    outcome = Outcome("runoff", REFERENCE=str(reference), TC_POST_MIN=10, **layers, **outputs)
    assert (outcome["CN_BEFORE"], outcome["CN_AFTER"]) == (55, round(0.2 * 98 + 0.8 * 74, 1))  # B drops to C
    (area,) = outcome.output().getFeatures()
    assert area["peak_100yr_after_cfs"] > area["peak_2yr_after_cfs"] > 0
    assert not area["peak_100yr_before_cfs"]
    assert "<polyline" in (tmp_path / "runoff.html").read_text("utf-8")


def test_closed_watersheds_of_the_example(example, tmp_path):
    outcome = Outcome("closedwatersheds", OFFICE=str(example.office), OUTPUT=str(tmp_path / "closed.gpkg"))
    layer = outcome.layers["Closed watersheds"]
    assert layer.featureCount() == outcome["COUNT"] > 0
    assert [rule.filterExpression() for rule in layer.renderer().rootRule().children()] == [
        "\"test\" IN ('storm')",
        "\"test\" IN ('size')",
    ]
    kettle = QgsGeometry.fromWkt("Point(772395 512585)")
    assert any(f.geometry().contains(kettle) for f in outcome.layers["Below the outlet"].getFeatures())


def test_a_large_map_of_watersheds_opens_with_few_shapes_to_draw(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "Tiling", lambda: Tiling(memory_bytes=0))
    dem = county_dem(tmp_path / "dem.tif", terraces(5), 10)
    outcome = Outcome("closedwatersheds", DEM=str(dem), OUTPUT=str(tmp_path / "closed.gpkg"))
    drawn = {}
    for name, layer in outcome.layers.items():
        renderer, context = layer.renderer().clone(), QgsRenderContext()
        renderer.startRender(context, layer.fields())
        count = len(list(layer.getFeatures(renderer.filter(layer.fields()))))
        renderer.stopRender(context)
        drawn[name] = (count, layer.isInScaleRange(59_000), layer.isInScaleRange(61_000))
    assert outcome["COUNT"] == 9
    assert drawn == {
        "Closed watersheds": (1, True, False),
        "Below the outlet": (1, True, False),
        "Closed watersheds, from afar": (2, False, True),
    }


def test_compare_and_inspect(tmp_path):
    for name, west in (("first", 2), ("second", 12)):
        plan = write_submission(tmp_path / "plan", disturbed=[box(west, 50, 202, 100)])
        Outcome("reviewsubmission", SUBMISSION=str(plan), OUTPUT_FOLDER=str(tmp_path / name))
    outcome = Outcome("compare", EARLIER=str(tmp_path / "first"), LATER=str(tmp_path / "second"))
    assert (outcome["RESOLVED"], outcome["NEW"]) == (1, 0)
    assert [(f["change"], f["area_sqft"]) for f in outcome.layers["Changes"].getFeatures()] == [
        ("removed", 500)
    ]
    assert Outcome("inspect", SUBMISSION=str(plan))["READABLE"] is True
    assert Outcome("inspect", SUBMISSION=str(plan), LAYERS="disturbed=")["READABLE"] is False


def test_a_drawing_is_picked_and_placed_in_the_toolbox(tmp_path):
    (plan := tmp_path / "plan.dxf").write_bytes(house_plan(lambda x, y: (x, y))["plan.dxf"])
    offered = Outcome("inspect", SUBMISSION=str(plan))["TEXT"]
    picks, place = re.search(r"--pick disturbed=\w+", offered)[0], "780000,490000=0,0\n780200,490000=200,0"
    Outcome(
        "reviewsubmission",
        SUBMISSION=str(plan),
        PICKS=picks,
        PLACE=place,
        OUTPUT_FOLDER=str(tmp_path / "out"),
    )
    review = json.loads((tmp_path / "out" / "review.json").read_text())
    assert (review["measures"]["disturbed_sqft"], review["located"]) == (12_000, True)


def test_an_algorithm_feeds_another_in_a_model():
    def child(key, algorithm, **sources):
        step = QgsProcessingModelChildAlgorithm(algorithm)
        step.setChildId(key)
        for name, source in sources.items():
            step.addParameterSources(name, [source])
        return step

    source, site = QgsProcessingModelChildParameterSource, memory_layer(SITE).id()
    drawn = {
        "SITE": source.fromStaticValue(site),
        "DISTURBED": source.fromStaticValue(memory_layer(box(0, 100, 30, 150)).id()),
    }
    model = QgsProcessingModelAlgorithm("test", "test")
    model.addChildAlgorithm(child("strip", "planreview:propertylinebuffer", **drawn))
    model.addChildAlgorithm(
        child(
            "areas",
            "planreview:measureareas",
            **drawn | {"DISTURBED": source.fromChildOutput("strip", "OUTPUT")},
        )
    )
    assert Outcome(model)["CHILD_RESULTS"]["areas"]["DISTURBED_SQFT"] == 250


def test_every_style_fits_its_layer(example_review, tmp_path):
    copy = shutil.copytree(example_review, tmp_path / "review")
    pin = load_review(copy).layers["site"][0].shape.centroid.coords[0]
    run_in_own_thread(lambda: save_comment(copy, "Add a tracking pad.", name="A", pin=pin))
    # The example has neither a trap nor a pad.
    drawn = [MapFeature(load_review(copy).layers["site"][0].shape, {"flagged": "yes", "area_sqft": 900})]
    for name in ("sediment_traps", "tracking_pads"):
        run_in_own_thread(map_layers.write_layers, copy / "review.gpkg", {name: drawn})
    layers = list(load_styled_layers(copy / "review.gpkg", REVIEW_LAYERS))
    assert [layer.name() for layer in layers] == list(REVIEW_LAYERS.values())
    for layer, name in zip(layers, REVIEW_LAYERS, strict=True):
        renderer, render_context = layer.renderer(), QgsRenderContext()
        render_context.setExpressionContext(layer.createExpressionContext())
        renderer.startRender(render_context, layer.fields())
        for feature in layer.getFeatures():
            render_context.expressionContext().setFeature(feature)
            assert renderer.willRenderFeature(feature, render_context), name
        renderer.stopRender(render_context)
        if layer.labeling():
            label = QgsExpression(layer.labeling().settings().fieldName)
            context = layer.createExpressionContext()
            context.setFeature(next(layer.getFeatures()))
            label.evaluate(context)
            assert not label.hasParserError() and not label.hasEvalError(), name


def test_a_reviews_map_passes_gdals_check_of_the_standard(example_review):
    from osgeo_utils.samples.validate_gpkg import check

    assert check(str(example_review / "review.gpkg"), abort_at_first_error=False, extra_checks=True) == []


def test_a_missing_package_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr(requirements, "_PACKAGES", ("geopandas", "a_package_that_is_absent"))
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("planreview:reviewsubmission")
    feedback = QgsProcessingFeedback()
    _, ok = algorithm.run(
        {"SUBMISSION": "x", "OUTPUT_FOLDER": str(tmp_path)}, QgsProcessingContext(), feedback
    )
    assert not ok
    assert "needs a_package_that_is_absent" in feedback.textLog()
    assert "OSGeo4W Setup" in requirements.install_advice(["geopandas"], "win32")


def test_earthwork_from_two_files(tmp_path):
    (tmp_path / "a.xml").write_text(landxml(level("Survey 2024")))
    (tmp_path / "b.xml").write_text(landxml(pad("Pad")))
    files = {"LANDXML": str(tmp_path / "a.xml"), "SECOND": str(tmp_path / "b.xml")}
    done = Outcome("earthwork", **files, PROPOSED="Pad")
    assert (done["CUT_CY"], done["FILL_CY"], done["OVERLAP_SQFT"]) == (0, PAD_CY, 10_000)
    unnamed = Outcome("earthwork", **files)
    assert not unnamed.ok
    assert "Surfaces found" in unnamed.feedback.textLog()


def test_a_worksheet_is_listed_by_period(tmp_path):
    path = tmp_path / "soil_loss.toml"
    row = "begin = 2027-06-01\ncover = 'bare'\nslope_pct = 10\nlength_ft = 72.6"
    path.write_text(f"method = 'county'\nk = 0.4\nend = 2027-07-01\n[[period]]\n{row}")
    done = Outcome("soilloss", WORKSHEET=str(path), OUTPUT="memory:")
    assert (done["SOIL_LOSS"], done["DISCHARGE"]) == (
        pytest.approx(0.19 * 150 * 0.4 * 1.1751, abs=0.001),
        None,
    )
    assert [period["share_pct"] for period in done.output().getFeatures()] == [19]


def test_routing_lists_each_node_in_each_storm(tmp_path):
    model = Path(__file__).parents[1] / "hydrology/published/ponds/flags.toml"
    done = Outcome("route", MODEL=str(model), OUTPUT="memory:")
    rows = {(row["storm"], row["node"]): row for row in done.output().getFeatures()}
    assert (len(rows), done["FLAGGED"]) == (18, 4)
    assert rows["1", "too_small"]["peak_elevation_ft"] == pytest.approx(901.48, abs=0.03)
    assert rows["100", "too_small"]["overtopped"] is True
    assert not rows["100", "too_small"]["peak_out_cfs"]
    (tmp_path / "wrong.toml").write_text(model.read_text().replace("top_ft", "top_feet"))
    wrong = Outcome("route", MODEL=str(tmp_path / "wrong.toml"), OUTPUT="memory:")
    assert not wrong.ok
    assert "Did you mean 'top_ft'" in wrong.feedback.textLog()


def test_cases_are_counted_and_exported(tmp_path):
    (tmp_path / "cases/torn").mkdir(parents=True)
    (tmp_path / "cases/torn/review.json").write_text("{")
    (tmp_path / "office.toml").write_text("register = 'cases'")
    done = Outcome("cases", OFFICE=str(tmp_path / "office.toml"), SPREADSHEET=str(tmp_path / "cases.csv"))
    assert (done.results["CASES"], done.results["OVERDUE"]) == (1, 0)
    assert "torn,,,,Cannot be read" in (tmp_path / "cases.csv").read_text("utf-8-sig")
    Outcome("cases", OFFICE=str(tmp_path / "office.toml"), PERIOD="2026", PAGE=str(tmp_path / "work.html"))
    assert "leave out 1 folder" in (tmp_path / "work.html").read_text("utf-8")


def test_erosion_control_maps_a_gap_in_any_layers(tmp_path):
    falls_south = np.tile(900 + 0.04 * np.arange(498, -100, -4)[:, None], 175)
    write_dem(dem := tmp_path / "dem.tif", falls_south, CORNER[0] - 100, CORNER[1] + 500, 4)
    fence = memory_layer(line((90, 90), (250, 90)), kind="LineString")
    layers = {"DISTURBED": memory_layer(box(100, 100, 300, 240)), "SEDIMENT_BARRIERS": fence}
    done = Outcome("erosioncontrol", **layers, DEM=str(dem), OUTPUT_FOLDER=str(tmp_path / "out"))
    assert "FEE" not in done.results
    assert done["UNPROTECTED_SQFT"] == pytest.approx(50 * 140, rel=0.03)
    assert {"Runoff from the work", "Runoff leaves here", "Silt fence or sock"} <= done.layers.keys()
    refused = Outcome("erosioncontrol", **layers, OUTPUT_FOLDER=str(tmp_path / "none"))
    assert "No elevation model" in refused.feedback.textLog()


def test_no_line_is_drawn_to_a_stream_too_far_off_to_mention():
    assert layers_to_draw(is_stream_far=False) == REVIEW_LAYERS
    assert REVIEW_LAYERS.keys() - layers_to_draw(is_stream_far=True).keys() == {"cold_water_line"}
