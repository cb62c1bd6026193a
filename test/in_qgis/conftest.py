"""One real QGIS for the session, with a profile of its own and our provider loaded."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from dock_driver import Frame, Opener, Reviewer, delete_pending
from qgis.analysis import QgsNativeAlgorithms
from qgis.core import QgsApplication, QgsProject, QgsSettings, QgsVectorLayer
from qgis.PyQt.QtCore import QSettings, Qt


@pytest.fixture(scope="session", autouse=True)
def qgis_app(tmp_path_factory):
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = profile = str(tmp_path_factory.mktemp("profile"))
    QgsApplication.setOrganizationName("planreview-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, profile)
    app = QgsApplication([], True, profile)
    app.initQgis()
    from planreview.processing.provider import Provider

    providers = [QgsNativeAlgorithms(), Provider()]
    for provider in providers:
        app.processingRegistry().addProvider(provider)
    yield app
    QgsProject.instance().clear()
    app.processEvents()
    app.exitQgis()


@pytest.fixture(autouse=True)
def project(qgis_app):
    yield QgsProject.instance()
    QgsProject.instance().clear()
    QgsSettings().remove("planreview")
    shutil.rmtree(Path(qgis_app.qgisSettingsDirPath(), "planreview", "drafts"), ignore_errors=True)


@pytest.fixture
def user(project, monkeypatch):
    from planreview.plugin.dock import ReviewDock
    from planreview.plugin.preferences import set_preference

    errors, asked = [], []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    frame = Frame()
    dock = ReviewDock(frame, asked.append, asked.append)
    frame.window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
    frame.window.show()
    set_preference("name", "Plan reviewer")
    reviewer = Reviewer(dock)
    reviewer.frame, reviewer.asked, reviewer.opener = frame, asked, Opener()
    yield reviewer
    dock.shut_down()
    reviewer.opener.close()
    for layer in project.mapLayers().values():
        isinstance(layer, QgsVectorLayer) and layer.rollBack()
    project.clear()
    frame.window.deleteLater()
    frame.deleteLater()
    delete_pending()
    if errors:
        raise errors[0]
