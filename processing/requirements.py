"""Whether this QGIS has what the core needs, and how to get it if not. The plugin installs nothing."""

import re
import sys
from importlib import metadata
from importlib.util import find_spec

_PACKAGES = ("geopandas", "shapely", "pyproj", "scipy", "jinja2", "pillow")
_MODULES = {"pillow": "PIL"}  # where a package is imported by another name
# An older scipy joins the separate lines of a PDF sheet into one group.
_MIN_VERSIONS = {"shapely": "2", "scipy": "1.11.3"}


def missing_packages() -> list[str]:
    missing = [name for name in _PACKAGES if not find_spec(_MODULES.get(name, name)) or _is_too_old(name)]
    if not (find_spec("pyogrio") or find_spec("fiona")):
        missing.append("pyogrio")
    return missing


def _is_too_old(name: str) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d+", version)]

    try:
        return name in _MIN_VERSIONS and numbers(metadata.version(name)) < numbers(_MIN_VERSIONS[name])
    except metadata.PackageNotFoundError:
        return False


def unmet_requirement() -> str:
    """What is missing and how to get it, or nothing where all is well."""
    if sys.version_info < (3, 11):  # noqa: UP036
        return "Stormwater Plan Review needs Python 3.11 or later. Install a current QGIS, which includes it."
    if not (missing := missing_packages()):
        return ""
    named = ", ".join(f"{n} {_MIN_VERSIONS[n]} or later" if n in _MIN_VERSIONS else n for n in missing)
    return f"Stormwater Plan Review needs {named}. {install_advice(missing, sys.platform)} Then restart QGIS."


def install_advice(missing: list[str], platform: str) -> str:
    """How to install the missing packages on that `sys.platform`."""
    system_names = " ".join(f"python3-{name}" for name in missing)
    if platform == "win32":
        return f"Run OSGeo4W Setup, choose Advanced Install, and add or update {system_names}."
    if platform == "darwin":
        return f"Install a current QGIS, or run its Python with: -m pip install -U {' '.join(missing)}."
    return f"Install or update {system_names} with your package manager, or {' '.join(missing)} with conda."
