"""The `planreview` provider."""

import importlib
import pkgutil
import sys
from pathlib import Path

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .requirements import unmet_requirement


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "planreview"

    def name(self) -> str:
        return "Stormwater Plan Review"

    def icon(self) -> QIcon:
        return QIcon(str(Path(__file__).parents[1] / "styles" / "icon.svg"))

    def warningMessage(self) -> str:
        return unmet_requirement()

    def loadAlgorithms(self) -> None:
        if sys.version_info < (3, 11):  # noqa: UP036
            return
        from . import algorithms

        for module_info in pkgutil.iter_modules(algorithms.__path__):
            module = importlib.import_module(f"{algorithms.__name__}.{module_info.name}")
            self.addAlgorithm(module.ALGORITHM())
