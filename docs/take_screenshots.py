"""Retake the manual's pictures in the real QGIS desktop. docs/architecture.md gives the command."""

import shutil
import sys
import tempfile
import traceback
from datetime import date, timedelta
from pathlib import Path

from qgis import utils
from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QImage
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget, QToolBar

SHOTS = Path("shots")


def shoot(name, widget):
    QTest.qWait(400)
    utils.iface.mapCanvas().waitWhileRendering()
    QTest.qWait(200)
    widget.grab().save(str(SHOTS / f"{name}.png"))


def tidy_window():
    window = utils.iface.mainWindow()
    window.findChild(QDockWidget, "Browser").hide()
    for toolbar in window.findChildren(QToolBar):
        if toolbar.parent() is window and toolbar.objectName() != "mMapNavToolBar":
            toolbar.hide()
    utils.iface.messageBar().clearWidgets()
    window.resize(1240, 720)
    return window


def walk_through():
    from dock_driver import Opener, Reviewer, open_dialog, pick

    from planreview.core.jobs.example import write_example
    from planreview.core.model.review import CheckMark
    from planreview.plugin.dialogs.options_page import OptionsPage
    from planreview.processing.settings import set_office_file
    from planreview.processing.worker import run_in_own_thread

    example = run_in_own_thread(lambda: write_example(Path("Submittals").absolute()))
    first, second = (
        shutil.make_archive(str(one), "zip", one) for one in (example.submission, example.resubmittal)
    )
    set_office_file(example.office)
    window, plugin, opener = tidy_window(), utils.plugins["planreview"], Opener()
    plugin.show_dock()
    dock = plugin.dock
    user = Reviewer(dock)
    user.drop(first)
    shoot("plan", dock)
    user.press(dock.plan_tab.pond_bar.open_form_button)
    shoot("ponds", open_dialog(dock))
    open_dialog(dock).reject()

    user.run()
    user.read("strip_grade")
    user.session.map.zoom_to_site(user.review)
    shoot("findings", window)

    user.read("closed_watershed")
    dock.findings_tab.tree.itemActivated.emit(dock.findings_tab.tree.currentItem(), 0)
    dialog = open_dialog(dock)
    dialog.editors["reason"].setPlainText("The hollow has no outlet. Seen on the site visit.")
    dialog.editors["name"].setText("Plan reviewer")
    shoot("decision", dialog)
    user.press(dialog.ok_button)

    user.press(dock.findings_tab.comment_button)
    dialog = open_dialog(dock)
    pick(dialog.editors["library"], "Tracking pad")
    shoot("comment", dialog)
    dialog.reject()

    dock.tabs.setCurrentWidget(dock.checklist_tab)
    dock.checklist_tab.tree.select("14.10(2)(a)")
    user.press(dock.checklist_tab.mark_buttons[CheckMark.PRESENT])
    dock.checklist_tab.tree.select("14.11(1)(f)")
    dock.checklist_tab.remark_edit.setText("None is given for the new drive.")
    user.press(dock.checklist_tab.mark_buttons[CheckMark.MISSING])
    dock.checklist_tab.tree.select("14.11(1)(f)")
    shoot("checklist", dock)

    user.choose(dock.outputs_bar.letter_button, "Deficiency notice")
    user.press(dock.outputs_bar.exhibit_button)
    dialog = open_dialog(dock)
    pick(dialog.format_combo, "PNG, one for each sheet")
    user.press(dialog.ok_button)
    sheet = QImage(str(user.session.saved.folder / "exhibits" / "exhibit.png"))
    sheet.scaledToWidth(1400, Qt.TransformationMode.SmoothTransformation).save(str(SHOTS / "exhibit.png"))
    dock.tabs.setCurrentWidget(dock.rounds_tab)
    user.run(second)
    shoot("rounds", window)

    plugin.show_clause("s14-11-5")
    QTest.keyClicks(plugin.viewer.search_box, "grading near a lot line")
    plugin.viewer.resize(860, 480)
    shoot("ordinance", plugin.viewer)
    plugin.viewer.close()

    page = OptionsPage(None)
    page.resize(720, 560)
    page.show()
    page.activateWindow()
    page.office_file_edit.setText(example.office.name)
    shoot("options", page)
    page.close()
    run_an_office(user, window, example)
    opener.close()


def run_an_office(user, window, example):
    """The resubmittal is open. Its case is taken into construction, beside two that are made up."""
    from dock_driver import open_dialog, wait_until
    from dock_plans import square, write_plan

    from planreview.core.gis.vectors import write_raw
    from planreview.core.model.steps import Step
    from planreview.core.office.sources import LayerSource
    from planreview.plugin.dialogs.county_layers import SourceDialog

    dock, parcels = user.dock, Path("TaxParcels.gpkg").absolute()
    columns = {
        "PARCELNO": (str, ["070812345678", "070812345679"]),
        "PropertyAddress": (str, ["12 Mill Road", "14 Mill Road"]),
    }
    write_raw(parcels, "TaxParcels", [square(300), square(300, 300)], columns, "Polygon", "EPSG:8193")
    dialog = SourceDialog(window, "parcels", LayerSource(parcels))
    dialog.resize(520, 340)
    dialog.show()
    wait_until(dialog.ok_button.isEnabled)
    dialog.file_edit.setText(parcels.name)
    shoot("source", dialog)
    dialog.reject()

    example.office.write_text(f"register = '{Path('Submittals').absolute()}'\n{example.office.read_text()}")
    dock.cases_page.read_office()
    dock.tabs.setCurrentWidget(dock.case_tab)
    user.wait()
    ago = [str(date.today() - timedelta(days)) for days in (70, 60, 45, 20)]
    user.record(Step.FEE_PAID, ago[0])
    dock.case_tab.ask_for_event(Step.ISSUED)
    dialog = open_dialog(dock)
    dialog.editors["when"].setText(ago[1])
    dialog.editors["despite"].click()
    dialog.editors["reason"].setPlainText("Entered from the paper file.")
    user.press(dialog.ok_button)
    user.record(Step.STARTED, ago[2])
    user.record(Step.INSPECTED, ago[3], "Silt fence sound. Some mud on Quarry Road, since swept.")
    dock.banner.show_message("")
    shoot("case", dock)
    case = str(user.session.saved.folder)
    for name, inset in (("Mill Road shop", -900), ("Hilltop barn", 1000)):
        drawn = {"site": square(300, inset), "disturbed": square(100, inset + 100)}
        user.run(write_plan(Path("Submittals", name).absolute(), **drawn))
    QgsProject.instance().clear()
    dock.banner.show_message("")
    dock.show_cases()
    user.wait()
    user.press(dock.cases_page.map_button)
    dock.cases_page.tree.select(case)
    shoot("cases", window)
    pick_from_a_drawing(user, window)
    measure_a_sheet(user, window, example)


def pick_from_a_drawing(user, window):
    from drawn_plans import house_plan, on_grid
    from map_driver import Mouse

    from planreview.core.model.plan import Role

    path, mouse = Path("Submittals", "house.dxf").absolute(), Mouse(user, utils.iface.mapCanvas())
    path.write_bytes(house_plan(height=3)["plan.dxf"])
    user.drop(path)
    user.press(user.dock.plan_tab.pick_form.role_buttons[Role.DISTURBED])
    mouse.click(*on_grid(130, 90))
    user.press(user.dock.plan_tab.pick_form.role_buttons[Role.IMPERVIOUS_PROPOSED])
    mouse.click(*on_grid(106, 30))
    mouse.move(*on_grid(80, 55))
    shoot("drawing", window)


def measure_a_sheet(user, window, example):
    from dock_driver import wait_until
    from map_driver import Mouse

    from planreview.core.model.plan import Role

    plan, mouse = user.dock.plan_tab, Mouse(user, utils.iface.mapCanvas())
    user.drop(example.sheets)
    wait_until(plan.sheet_form.page_chooser.page_list.count)
    user.wait()
    QTest.qWait(400)
    mouse.click(50, -125)
    user.press(plan.pick_form.role_buttons[Role.DISTURBED])
    mouse.move(100, -111)
    shoot("sheet", window)


def inside_qgis():
    try:
        walk_through()
    except Exception:  # noqa: BLE001
        Path("failure.txt").write_text(traceback.format_exc())
    QgsProject.instance().clear()
    utils.iface.actionExit().trigger()


def main():
    from PIL import Image

    docs = Path(__file__).resolve().parent
    sys.path.append(str(docs.parent / "test" / "support"))
    from dock_desktop import run_in_desktop

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / SHOTS).mkdir()
        run_in_desktop(Path(__file__).resolve(), folder)
        if (folder / "failure.txt").exists():
            sys.exit((folder / "failure.txt").read_text())
        for shot in (folder / SHOTS).iterdir():
            few_colors = Image.open(shot).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
            few_colors.save(docs / "images" / f"dock_{shot.name}", optimize=True)


if utils.iface is None:
    main()
else:
    QTimer.singleShot(0, inside_qgis)
