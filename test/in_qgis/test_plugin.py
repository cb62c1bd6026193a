import subprocess
import sys
from pathlib import Path

import planreview

UNDER_QGIS_PROCESS = """
import importlib.util, sys
from qgis.core import QgsApplication
app = QgsApplication([], False)
spec = importlib.util.spec_from_file_location("planreview", sys.argv[1])
sys.modules["planreview"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
plugin = package.classFactory(None)
plugin.initProcessing()
plugin.initGui()
print(bool(app.processingRegistry().algorithmById("planreview:reviewsubmission")), "geopandas" in sys.modules)
plugin.unload()
print(app.processingRegistry().providerById("planreview"))
"""
WITHOUT_SHAPELY = """
import importlib.util, sys
from qgis.core import QgsApplication
app = QgsApplication([], True)
sys.modules["shapely"] = None
spec = importlib.util.spec_from_file_location("planreview", sys.argv[1])
sys.modules["planreview"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
sys.path.append(sys.argv[2])
from dock_driver import Frame
frame = Frame()
frame.addPluginToMenu = frame.removePluginMenu = lambda menu, action: None
frame.addToolBarIcon = frame.removeToolBarIcon = lambda action: None
plugin = package.classFactory(frame)
plugin.initGui()
for action in plugin.actions:
    action.trigger()
print(plugin.dock, plugin.viewer, frame.bar.currentItem().text(), flush=True)
plugin.unload()
"""
WITHOUT_THE_BUNDLE = """
import importlib.util, sys
sys.modules.update(ezdxf=None, pypdf=None, tomlkit=None)
spec = importlib.util.spec_from_file_location("planreview", sys.argv[1])
sys.modules["planreview"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
from planreview.processing.exhibit import headless, publishing
print(publishing.write_exhibit.__name__)
"""


def output_of(script, folder):

    support = Path(__file__).parents[1] / "support"
    ending = "\nsys.stdout.flush()\nimport os\nos._exit(0)"
    ran = subprocess.run(
        [sys.executable, "-c", script + ending, planreview.__file__, support],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_with_no_desktop_it_gives_the_algorithms_without_loading_geopandas(tmp_path):
    assert output_of(UNDER_QGIS_PROCESS, tmp_path).split() == ["True", "False", "None"]


def test_with_a_package_missing_it_loads_and_says_what_to_install(tmp_path):
    assert output_of(WITHOUT_SHAPELY, tmp_path).startswith(
        "None None Stormwater Plan Review needs shapely 2 or later."
    )


def test_a_pip_install_can_load_its_printing_in_a_qgis_that_lacks_our_libraries(tmp_path):
    assert output_of(WITHOUT_THE_BUNDLE, tmp_path).split() == ["write_exhibit"]


RESTARTED = """
import importlib.util, sys
from qgis.core import QgsApplication
from qgis.gui import QgsStatusBar
from qgis.PyQt.QtCore import QSettings, Qt, pyqtSignal
QgsApplication.setOrganizationName("planreview-tests")
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, ".")
app = QgsApplication([], True, ".")
spec = importlib.util.spec_from_file_location("planreview", sys.argv[1])
sys.modules["planreview"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
sys.path.append(sys.argv[2])
from dock_driver import Frame, QTest, wait_until

class Desktop(Frame):
    initializationCompleted = pyqtSignal()
    statusBarIface = staticmethod(QgsStatusBar)
    def addTabifiedDockWidget(self, area, dock, *_):
        self.window.addDockWidget(area, dock)
    def __getattr__(self, name):
        return lambda *_: None

def start(state=b""):
    plugin = package.classFactory(desktop := Desktop())
    desktop.window.restoreState(state)
    plugin.initGui()
    QTest.qWait(100)
    print(plugin.dock is None and "geopandas" not in sys.modules)
    desktop.window.show()
    desktop.initializationCompleted.emit()
    return plugin

from planreview.plugin.preferences import set_preference
set_preference("dock_is_open", "yes")
first = start()
wait_until(lambda: first.dock and first.dock.isVisible())
first.iface.window.addDockWidget(left := Qt.DockWidgetArea.LeftDockWidgetArea, first.dock)
state = first.iface.window.saveState()
first.unload()
second = start(state)
wait_until(lambda: second.dock and second.dock.isVisible())
assert second.iface.window.dockWidgetArea(second.dock) == left
assert second.dock.start_page.office_notice.isVisible()
second._options._on_saved()
assert not second.dock.start_page.office_notice.isVisible()
second.dock.close()
second.unload()
third = start()
QTest.qWait(300)
print(third.dock)
"""


def test_the_dock_comes_back_where_it_was_left_unless_it_was_closed(tmp_path):
    first_start_was_light, *_, third_dock = output_of(RESTARTED, tmp_path).split()
    assert (first_start_was_light, third_dock) == ("True", "None")
