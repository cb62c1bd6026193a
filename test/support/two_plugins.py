"""Loads two plugins as QGIS does, uses each, and prints what it saw: PLUGINS_FOLDER DRAWING FIRST SECOND"""

import importlib
import json
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication

LIBRARIES = ("charset_normalizer", "ezdxf", "fontTools", "pyparsing", "pypdf", "tomlkit", "typing_extensions")
plugins, drawing, *order = sys.argv[1:]
ours = str(Path(plugins, "planreview"))
seen = {}


def measure(submission, out):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(sys.modules["planreview"].review, Path(submission), Path(out)).result()["measures"]


def use_planreview():
    assert utils.startProcessingPlugin("planreview")
    importlib.import_module("planreview.plugin.dock")
    seen["strip_sqft"] = measure("sheet/plan.pdf", "from_sheet")["strip_sqft"]
    seen["site_sqft"] = measure(drawing, "from_drawing")["site_sqft"]
    loggers = logging.root.manager.loggerDict  # where pypdf's may be the other plugin's
    seen["shared_loggers"] = [name for name in LIBRARIES if name in loggers and name != "pypdf"]


app = QgsApplication([], True)
sys.path.insert(0, plugins)
utils.plugin_paths = [plugins]
utils.updateAvailablePlugins()
for name in order:
    assert utils.loadPlugin(name)
    if name == "planreview":
        use_planreview()

their_pypdf = sys.modules["neighbor"].pypdf
seen["their_pypdf"] = their_pypdf.__version__
seen["their_pages"] = len(their_pypdf.PdfReader("sheet/plan.pdf").pages)
seen["importable"] = [name for name in LIBRARIES if find_spec(name)]
seen["our_top_level_modules"] = sorted(
    {
        name.partition(".")[0]
        for name, module in list(sys.modules.items())
        if (getattr(module, "__file__", None) or "").startswith(ours)
    }
)
seen["our_finders"] = [repr(hook) for hook in sys.meta_path + sys.path_hooks if "planreview" in repr(hook)]
seen["our_paths"] = [path for path in sys.path if path.startswith(ours)]

assert utils.unloadPlugin("planreview")
seen["left_after_unloading"] = [name for name in sys.modules if name.startswith("planreview")]
assert utils.loadPlugin("planreview")
seen["site_sqft_after_reloading"] = measure(drawing, "after_reloading")["site_sqft"]
print(json.dumps(seen), flush=True)
os._exit(0)
