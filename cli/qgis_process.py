"""Finding qgis_process, and running a job of processing/exhibit/headless.py in a throwaway profile."""

import json
import os
import re
import shutil
import subprocess  # nosec B404
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.base.atomic import temporary_folder
from ..core.base.errors import InputError
from ..core.base.progress import SILENT, Progress
from ..core.base.version import PACKAGE

QGIS_VARIABLE = "PLANREVIEW_QGIS"
# OSGeo4W's program runs only through the batch file named for its package, so those come first.
_BATCH_FILE = "qgis_process-{}.bat"
_PACKAGES = ("qgis-ltr", "qgis", "qgis-ltr-qt6", "qgis-qt6")
_PROGRAM_NAMES = (*map(_BATCH_FILE.format, _PACKAGES), "qgis_process.exe", "qgis_process")
_PROGRAM_FOLDERS = ("bin", "Library/bin", "Contents/MacOS/bin", "Contents/MacOS", ".")
# These describe the Python that is running us, and would lead QGIS's own astray.
_PYTHON_VARIABLES = ("PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV", "__PYVENV_LAUNCHER__")
_GDAL_VARIABLES = ("GDAL_DATA", "GDAL_DRIVER_PATH", "PROJ_DATA", "PROJ_LIB")
_SCRATCH_VARIABLES = ("QGIS_CUSTOM_CONFIG_PATH", "PLANREVIEW_JOB", "TMPDIR", "TEMP", "TMP")
_HOW_TO_INSTALL = (
    "Install QGIS 3.40 or later from https://qgis.org/download/ or conda-forge. If you have it, set "
    f"{QGIS_VARIABLE} to the folder that it is installed in, or to its qgis_process program (on Windows, "
    "bin\\qgis_process-qgis-ltr.bat or bin\\qgis_process-qgis.bat)."
)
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


@dataclass(frozen=True)
class QgisInstall:
    """The qgis_process program, and the environment variables to run it with."""

    program: Path
    environment: Mapping[str, str]


def find_qgis(environment: Mapping[str, str] = os.environ, platform: str = sys.platform) -> QgisInstall:
    """Find qgis_process where PLANREVIEW_QGIS says, or else on PATH or in the usual install folders."""
    if named := environment.get(QGIS_VARIABLE, "").strip('" '):
        program = _find_program(Path(named).expanduser().absolute())
        if program is None:
            cause = f"{QGIS_VARIABLE} is '{named}', where there is no qgis_process."
            raise InputError(f"{cause} {_HOW_TO_INSTALL}")
    else:
        on_path = (shutil.which(name, path=environment.get("PATH", "")) for name in _PROGRAM_NAMES)
        found = [Path(path).absolute() for path in on_path if path]
        places = [*found, *_install_folders(environment, platform)]
        program = next(filter(None, map(_find_program, places)), None)
        if program is None:
            raise InputError(f"An exhibit is drawn by QGIS, which was not found. {_HOW_TO_INSTALL}")
    program = _find_launcher(program)
    return QgisInstall(program, _environment_for(program, environment, platform))


def _find_launcher(program: Path) -> Path:
    """The batch file through which an OSGeo4W program must be run, or else the program itself.

    OSGeo4W keeps the bare program in apps/PACKAGE/bin, and its batch file in bin.
    """
    package = program.parent.parent
    scripts = package.parent.parent / "bin"
    if program.suffix.lower() != ".exe" or not (scripts / "o4w_env.bat").is_file():
        return program
    launcher = scripts / _BATCH_FILE.format(package.name)
    if not launcher.is_file():
        raise InputError(
            f"{program} runs only through {launcher}, which is not there. Install QGIS again to restore it."
        )
    return launcher


def _find_program(place: Path) -> Path | None:
    if place.is_file():
        return place
    programs = (place / folder / name for name in _PROGRAM_NAMES for folder in _PROGRAM_FOLDERS)
    return next((program for program in programs if program.is_file()), None)


def _install_folders(environment: Mapping[str, str], platform: str) -> Iterator[Path]:
    """The folders where QGIS's installers put it, the newest version first."""
    searches: list[tuple[str | None, str]] = []
    if platform == "win32":
        local = environment.get("LOCALAPPDATA")
        searches = [
            (environment.get("PROGRAMFILES"), "QGIS*"),
            (environment.get("SYSTEMDRIVE", "C:") + "/", "OSGeo4W*"),
            (local and f"{local}/Programs", "OSGeo4W*"),
        ]
    elif platform == "darwin":
        home = environment.get("HOME")
        searches = [("/Applications", "QGIS*.app"), (home and f"{home}/Applications", "QGIS*.app")]
    for folder, pattern in searches:
        if folder:
            yield from sorted(Path(folder).glob(pattern), key=_version_numbers, reverse=True)


def _version_numbers(folder: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", folder.name)]


def _environment_for(program: Path, inherited: Mapping[str, str], platform: str) -> dict[str, str]:
    """Our environment without what describes our own Python, and with what that QGIS needs."""
    environment = {key: value for key, value in inherited.items() if key not in _PYTHON_VARIABLES}
    search_path = environment.get("PATH", "").split(os.pathsep)
    if venv := inherited.get("VIRTUAL_ENV"):
        search_path = [entry for entry in search_path if Path(entry).parent != Path(venv)]
    parents = program.resolve().parents[:3]
    if prefix := next((parent for parent in parents if (parent / "conda-meta").is_dir()), None):
        environment = {key: value for key, value in environment.items() if key not in _GDAL_VARIABLES}
        environment |= _conda_variables(prefix, platform)
        folders = (".", "Library/bin", "Scripts") if platform == "win32" else ("bin",)
        search_path = [*(str(prefix / folder) for folder in folders), *search_path]
    if platform not in ("win32", "darwin"):  # elsewhere, Qt finds no fonts without its screen
        environment["QT_QPA_PLATFORM"] = "offscreen"
    return environment | {"PATH": os.pathsep.join(search_path), "PROJ_NETWORK": "OFF", "PYTHONSAFEPATH": "1"}


def _conda_variables(prefix: Path, platform: str) -> dict[str, str]:
    """What conda would set on activating an environment that holds QGIS."""
    root = prefix / "Library" if platform == "win32" else prefix
    python = root / "python" if platform == "win32" else root / "share/qgis/python"
    return {
        "CONDA_PREFIX": str(prefix),
        "QGIS_PREFIX_PATH": str(root),
        "PYTHONPATH": os.pathsep.join([str(python), str(python / "plugins")]),
        "QT_PLUGIN_PATH": os.pathsep.join([str(root / "plugins"), str(root / "qtplugins")]),
        "GDAL_DATA": str(root / "share/gdal"),
        "GDAL_DRIVER_PATH": str(root / "lib/gdalplugins"),
        "PROJ_DATA": str(root / "share/proj"),
    }


def run_exhibit_job(qgis: QgisInstall, job: Mapping[str, Any], progress: Progress = SILENT) -> dict[str, Any]:
    """Run an exhibit job in a new qgis_process, and return the files that it wrote and its warnings."""
    with temporary_folder() as scratch:
        _write_profile(scratch / "profiles" / "default")
        (scratch / "job.json").write_text(json.dumps(job), "utf-8")
        job_variables = dict.fromkeys(_SCRATCH_VARIABLES, str(scratch))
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
                cause = f"Cannot start {qgis.program}: {error.strerror}."
                raise InputError(f"{cause} Check {QGIS_VARIABLE}.") from error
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
