"""Running a job of processing/exhibit/headless.py in a QGIS profile that is thrown away afterwards."""

import json
import subprocess  # nosec B404
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.base.errors import InputError
from ..core.base.progress import Progress
from ..core.base.version import PACKAGE
from .find_qgis import QGIS_VARIABLE, QgisInstall

_PLUGIN = "planreview_job"
_METADATA = f"[general]\nname={_PLUGIN}\nversion=1\nqgisMinimumVersion=3.40\nqgisMaximumVersion=4.99\n"
# It loads this copy of the package by its path, and none of the libraries that lie beside it.
_LOADER = f"""\
import importlib.util
import sys


def classFactory(iface):
    spec = importlib.util.spec_from_file_location("planreview", {str(PACKAGE.absolute() / "__init__.py")!a})
    sys.modules["planreview"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["planreview"])
    return importlib.import_module("planreview.processing.exhibit.headless").Plugin()
"""
_POLL_SECONDS = 0.2
_LINES_QUOTED = 8


def run_exhibit_job(qgis: QgisInstall, job: Mapping[str, Any], progress: Progress) -> dict[str, Any]:
    """Run an exhibit job in a new qgis_process, and return the files that it wrote and its warnings."""
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        _write_profile(scratch / "profiles" / "default")
        (scratch / "job.json").write_text(json.dumps(job), "utf-8")
        job_variables = {
            "QGIS_CUSTOM_CONFIG_PATH": name,
            "PLANREVIEW_JOB": name,
            "TMPDIR": name,
            "TEMP": name,
            "TMP": name,
        }
        inherited = {key: value for key, value in qgis.environment.items() if key != "QGIS_AUTH_DB_DIR_PATH"}
        with (scratch / "log").open("wb") as log:
            try:
                process = subprocess.Popen(  # nosec B603
                    [str(qgis.program), "run", f"{_PLUGIN}:run"],
                    env=inherited | job_variables,
                    cwd=scratch,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            except OSError as error:
                raise InputError(
                    f"Cannot start {qgis.program}: {error.strerror}. Check {QGIS_VARIABLE}."
                ) from error
            _wait_for(process, scratch / "progress", progress)
        return _read_result(scratch, qgis)


def _write_profile(profile: Path) -> None:
    """Write a QGIS profile whose only plugin loads this package."""
    plugin = profile / "python" / "plugins" / _PLUGIN
    plugin.mkdir(parents=True)
    (plugin / "metadata.txt").write_text(f"{_METADATA}supportsQt6=True\nhasProcessingProvider=yes\n", "utf-8")
    (plugin / "__init__.py").write_text(_LOADER, "utf-8")
    for organization in ("QGIS", "qgis.org"):  # the second on macOS
        (profile / organization).mkdir()
        for settings in ("QGIS3.ini", "QGIS4.ini"):
            (profile / organization / settings).write_text(f"[PythonPlugins]\n{_PLUGIN}=true\n", "utf-8")


def _wait_for(process: "subprocess.Popen[bytes]", reports: Path, progress: Progress) -> None:
    """Wait for the process to end, passing on its progress. Canceling kills it."""
    try:
        progress.step(0, "Starting QGIS")
        while True:
            try:
                process.wait(_POLL_SECONDS)
                return
            except subprocess.TimeoutExpired:
                whole_lines = reports.read_text("utf-8").split("\n")[:-1] if reports.exists() else []
                if whole_lines:
                    progress.step(*json.loads(whole_lines[-1]))
    finally:
        process.kill()
        process.wait()


def _read_result(scratch: Path, qgis: QgisInstall) -> dict[str, Any]:
    try:
        result: dict[str, Any] = json.loads((scratch / "result.json").read_text("utf-8"))
    except (OSError, ValueError):
        last_lines = (scratch / "log").read_text("utf-8", "replace").strip().splitlines()[-_LINES_QUOTED:]
        raise InputError(
            f"{qgis.program} did not make the exhibit. It must be QGIS 3.40 or later, with Python; "
            f"{QGIS_VARIABLE} can name another. It said:\n" + ("\n".join(last_lines) or "nothing")
        ) from None
    if "refused" in result:
        raise InputError(result["refused"])
    return result
