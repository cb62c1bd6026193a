"""Run inside the QGIS desktop by test_plugin_desktop.py. It writes what it saw to seen.json."""

import json
import sys
import traceback
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsExpressionContext, QgsLocatorContext, QgsProject
from qgis.gui import QgsLocatorWidget
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QDialogButtonBox, QDockWidget, QWidget

FOLDER = Path.cwd()
seen = {"errors": []}


def set_up_office(plugin, driver):
    def fill_in():
        dialog = QApplication.activeModalWidget()
        page = next(child for child in dialog.findChildren(QWidget) if hasattr(child, "use_file"))
        page.use_file(FOLDER / "office" / "office.toml")
        driver.wait_until(lambda: page.jobs.current is None)
        page.fields["letterhead.name"].setText("Journey Office")
        ok = QDialogButtonBox.StandardButton.Ok
        dialog.findChild(QDialogButtonBox, "buttonBox").button(ok).click()

    waiting = QTimer()
    waiting.timeout.connect(lambda: QApplication.activeModalWidget() and (waiting.stop(), fill_in()))
    waiting.start(100)
    plugin.show_options()


def locate(driver):
    widgets = utils.iface.mainWindow().findChildren(QWidget)
    bar = next(widget for widget in widgets if widget.inherits("QgsLocatorWidget"))
    locator, results = sip.cast(bar, QgsLocatorWidget).locator(), []
    locator.foundResult.connect(lambda result: results.append(result.displayString))
    locator.fetchResults("ord s. 14.06 (1)", QgsLocatorContext())
    driver.wait_until(lambda: results)
    seen["located"] = results[0]
    return locator


def open_clause_from_the_map(plugin):
    layer = QgsProject.instance().mapLayersByName("Disturbed area")[0]
    context = QgsExpressionContext()
    layer.actions().actions()[0].run(layer, next(layer.getFeatures()), context)
    seen["clause_from_the_map"] = plugin.viewer.clause.citation
    plugin.viewer.close()


def adjust_exhibit(user, driver):
    user.dock.outputs_bar.exhibit_button.click()
    user.press(driver.open_dialog(user.dock).designer_button)
    designer = utils.iface.openLayoutDesigners()[0]
    designer.layoutToolbar().actions()[-1].trigger()
    designer.close()


def journey():
    import dock_driver as driver

    from planreview.core.model.findings import Action

    plugin, opener = utils.plugins["planreview"], driver.Opener()
    set_up_office(plugin, driver)
    plugin.actions[0].trigger()
    driver.wait_until(lambda: plugin.dock)
    dock = plugin.dock
    user = driver.Reviewer(dock)
    user.run(FOLDER / "creekside.zip")
    seen["fee"], seen["stay_on_before"] = user.state_of("permits Fee"), user.state_of("stay_on")
    open_clause_from_the_map(plugin)
    user.decide("closed_watershed", Action.CONFIRM, "Seen on the site visit")
    seen["stay_on_after"] = user.state_of("stay_on")
    user.choose(dock.outputs_bar.letter_button, "Deficiency notice")
    seen["letter"] = opener.files[-1]
    dock.tabs.setCurrentWidget(dock.rounds_tab)
    user.run(FOLDER / "creekside_revised.zip")
    seen["rounds"], seen["carried"] = dock.rounds_tab.page.toPlainText(), user.read("closed_watershed")
    seen["groups"] = [group.name() for group in QgsProject.instance().layerTreeRoot().findGroups()]
    adjust_exhibit(user, driver)
    seen["exhibit"] = opener.files[-1]
    locator = locate(driver)

    dock.review_button.click()
    seen["unloaded"] = utils.unloadPlugin("planreview")
    driver.delete_pending()
    seen["left_behind"] = [
        *(dock.objectName() for dock in utils.iface.mainWindow().findChildren(QDockWidget, "planreviewDock")),
        *(one.name() for one in locator.filters() if "planreview" in one.name()),
        *(action.text() for action in utils.iface.pluginMenu().actions() if "Stormwater" in action.text()),
        *(one.id() for one in QgsApplication.processingRegistry().providers() if one.id() == "planreview"),
    ]
    seen["loaded_again"] = utils.loadPlugin("planreview") and utils.startPlugin("planreview")


def main():
    sys.excepthook = lambda *error: seen["errors"].append("".join(traceback.format_exception(*error)))
    try:
        journey()
    except Exception:  # noqa: BLE001
        seen["errors"].append(traceback.format_exc())
    (FOLDER / "seen.json").write_text(json.dumps(seen))
    QgsProject.instance().clear()
    utils.iface.actionExit().trigger()


QTimer.singleShot(0, main)
