"""Opens the dock on an office's register, in QGIS, and prints the seconds until its cases are listed."""

import os
import sys
import time
from pathlib import Path

from dock_driver import Frame, wait_until
from qgis.core import QgsApplication

app = QgsApplication([], True, str(Path(sys.argv[1]).parent / "profile"))
app.initQgis()

from planreview.plugin import dock  # noqa: E402
from planreview.plugin.tabs import cases_page  # noqa: E402

cases_page.office_file = lambda: Path(sys.argv[1])
frame, start = Frame(), (time.perf_counter(), time.process_time())
opened = dock.ReviewDock(frame, print, print)
opened.show()
wait_until(lambda: opened.cases_page.tree.topLevelItemCount())
print(time.perf_counter() - start[0], time.process_time() - start[1], flush=True)
os._exit(0)  # without waiting for the check of the folders, which goes on in the background
