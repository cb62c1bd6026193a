"""Runs a script inside the QGIS desktop, in a new profile that has the checkout as its plugin."""

import os
import subprocess
from pathlib import Path

from qgis.core import Qgis

SUPPORT = Path(__file__).resolve().parent
SETTINGS = r"""
[PythonPlugins]
planreview=true
[app]
projections\promptWhenMultipleTransformsExist=false
[core]
httpsfeedqgisorg\disabled=true
[plugin-manager]
automatically-check-for-updates=false
[fonts]
downloadMissingFonts=false
[qgis]
askToSaveProjectChanges=false
"""


def run_in_desktop(script, folder):
    """The script starts in `folder`, which is also QGIS's home. Gives QGIS's exit code."""
    profile = folder / "profiles" / "default"
    # Processing's own options refuse to close without its output folder.
    for part in (profile / "QGIS", profile / "python" / "plugins", folder / "processing", folder / "scratch"):
        part.mkdir(parents=True)
    (profile / "python" / "plugins" / "planreview").symlink_to(SUPPORT.parents[1])
    (profile / "QGIS" / "QGIS3.ini").write_text(SETTINGS)
    paths = os.pathsep.join([str(SUPPORT), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"HOME": str(folder), "TMPDIR": str(folder / "scratch"), "PYTHONPATH": paths}
    environment.setdefault("DISPLAY", "")  # the desktop will not start without the name, even offscreen
    if Qgis.versionInt() < 34400:  # its desktop crashes offscreen
        assert environment["DISPLAY"], "This QGIS needs a screen. Run the tests under xvfb-run."
        environment["QT_QPA_PLATFORM"] = "xcb"
    command = ["qgis", "--profiles-path", folder, "--noversioncheck", "--nologo", "--code", script]
    return subprocess.run(command, env=environment, cwd=folder, timeout=300).returncode
