from itertools import product

import pytest
from batch_inboxes import column, write_plan
from made_packets import SIMPLIFIED, form, write_packet
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsRenderContext,
)
from qgis.PyQt.QtCore import QEventLoop

from planreview.core.model.findings import PermitStatus
from planreview.core.store.folder import load_review

REVIEW = "planreview:reviewsubmission"


@pytest.fixture
def parameters(tmp_path):
    write_plan(tmp_path / "inbox" / "ash.gpkg", west=0)
    write_plan(tmp_path / "inbox" / "oak.gpkg", 30)
    (tmp_path / "inbox" / "scan.pdf").write_bytes(b"%PDF-1.4")
    return {"INBOX": str(tmp_path / "inbox"), "OUTPUT_FOLDER": str(tmp_path / "out")}


def algorithm():
    return QgsApplication.processingRegistry().createAlgorithmById("planreview:batch")


def run_as_the_toolbox_does(parameters, project, feedback):
    context, loop, outputs = QgsProcessingContext(), QEventLoop(), {}
    context.setProject(project)
    task = QgsProcessingAlgRunnerTask(algorithm(), parameters, context, feedback)
    task.executed.connect(lambda succeeded, results: (outputs.update(results), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    for layer_id in context.layersToLoadOnCompletion():
        project.addMapLayer(context.takeResultLayer(layer_id))
    return outputs


def legends(layer, feature):
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    context.expressionContext().setFields(layer.fields())
    context.expressionContext().setFeature(feature)
    renderer.startRender(context, layer.fields())
    keys = renderer.legendKeysForFeature(feature, context)
    renderer.stopRender(context)
    return [item.label() for item in renderer.legendSymbolItems() if item.ruleKey() in keys]


def test_sites_are_loaded_and_styled_by_their_permits(parameters, project):
    feedback = QgsProcessingFeedback()
    outputs = run_as_the_toolbox_does(parameters, project, feedback)
    assert (outputs["REVIEWED"], outputs["REFUSED"]) == (2, 1)
    assert "scan was refused" in feedback.textLog()
    (layer,) = project.mapLayers().values()
    assert layer.crs().authid() == "EPSG:8193"
    ash, oak, scan = layer.getFeatures()
    assert legends(layer, ash) == ["Erosion permit required, stormwater unknown", "Needs attention"]
    assert (legends(layer, oak)[0], legends(layer, scan)) == ("Permits unknown", [])
    oak["attention"], oak["next_step"] = None, "reviewer"
    assert legends(layer, oak)[1:] == ["Needs attention"]
    oak["next_step"] = "ready"
    for erosion, stormwater in product(PermitStatus, PermitStatus):
        oak["erosion"], oak["stormwater"] = erosion.value, stormwater.value
        assert len(legends(layer, oak)) == 1


def test_five_runs_leave_one_layer_with_the_latest_figures(parameters, project, tmp_path):
    for wide_ft in range(31, 36):
        write_plan(tmp_path / "inbox" / "oak.gpkg", wide_ft)
        run_as_the_toolbox_does(parameters, project, QgsProcessingFeedback())
        (layer,) = project.mapLayers().values()
        assert [f["disturbed_sqft"] for f in layer.getFeatures("submission = 'oak'")] == [100 * wide_ft]


def test_cancel_keeps_what_is_done(parameters, project, tmp_path):
    class Impatient(QgsProcessingFeedback):
        def setProgressText(self, words):
            if words.endswith("oak"):
                self.cancel()

    assert not run_as_the_toolbox_does(parameters, project, Impatient())
    assert [path.parent.name for path in tmp_path.glob("out/*/review.json")] == ["ash"]
    assert not project.mapLayers()
    feedback = QgsProcessingFeedback()
    run_as_the_toolbox_does(parameters, project, feedback)
    assert "1 unchanged" in feedback.textLog()
    assert column(tmp_path / "out", "status")["oak"] == "reviewed"


def test_a_missing_table_is_explained(parameters, tmp_path):
    parameters["APPLICATIONS"] = str(tmp_path / "list.csv")
    with pytest.raises(QgsProcessingException, match=r"list\.csv"):
        algorithm().run(parameters, QgsProcessingContext(), QgsProcessingFeedback(), {}, False)


def test_a_packet_waits_until_its_figures_are_accepted(tmp_path, project):
    inbox = write_packet(tmp_path / "inbox", {"shed.pdf": form(SIMPLIFIED)})
    parameters = {"INBOX": str(inbox), "OUTPUT_FOLDER": str(tmp_path / "out")}
    outputs = run_as_the_toolbox_does(parameters, project, QgsProcessingFeedback())
    assert (outputs["REVIEWED"], outputs["WAITING"], outputs["REFUSED"]) == (0, 1, 0)
    (layer,) = project.mapLayers().values()
    assert [feature["declared_disturbed_sqft"] for feature in layer.getFeatures()] == [5200]
    outputs = run_as_the_toolbox_does(parameters | {"AS_DECLARED": True}, project, QgsProcessingFeedback())
    assert (outputs["REVIEWED"], outputs["WAITING"]) == (1, 0)


def test_one_packet_is_reviewed_on_its_figures_from_the_toolbox(tmp_path, project):
    packet = write_packet(tmp_path / "packet", {"form.pdf": form(SIMPLIFIED)})
    parameters = {
        "SUBMISSION_FOLDER": str(packet),
        "OUTPUT_FOLDER": str(tmp_path / "out"),
        "AS_DECLARED": True,
    }
    context, review = QgsProcessingContext(), QgsApplication.processingRegistry().algorithmById(REVIEW)
    context.setProject(project)
    assert review.run(parameters, context, QgsProcessingFeedback())[1]
    assert load_review(tmp_path / "out").fee.total == 100
