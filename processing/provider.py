"""The `planreview` provider. Every class that a module of algorithms/ defines is one of its algorithms."""

import importlib
import inspect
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

        for found in pkgutil.iter_modules(algorithms.__path__):
            module = importlib.import_module(f"{algorithms.__name__}.{found.name}")
            for _, algorithm in inspect.getmembers(module, inspect.isclass):
                if algorithm.__module__ == module.__name__:
                    self.addAlgorithm(algorithm())
