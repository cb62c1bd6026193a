"""What every algorithm shares: its names, its checks, and how it calls the core."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFile,
)
from qgis.PyQt.QtGui import QIcon

from ..core.base.errors import CancelledError, InputError, system_refusals
from ..core.base.progress import Progress
from ..core.model.notes import Note
from .requirements import unmet_requirement
from .settings import office_file
from .worker import in_own_thread

if TYPE_CHECKING:
    from ..core.office.settings import Office

STYLES = Path(__file__).parents[1] / "styles"
Outputs = dict[str, Any]
T = TypeVar("T")


def plugin_icon() -> QIcon:
    return QIcon(str(STYLES / "icon.svg"))


class FileOrFolder(QgsProcessingParameterFile):
    """QGIS's own parameter takes a file or a folder, but never either."""

    def checkValueIsAcceptable(self, value: Any, context: QgsProcessingContext | None = None) -> bool:
        return (isinstance(value, str) and bool(value)) or super().checkValueIsAcceptable(value, context)

    def clone(self) -> "FileOrFolder":
        return FileOrFolder(self)


@dataclass(frozen=True)
class Run:
    """One run of an algorithm: its parameters, and the means to report on it."""

    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback

    def is_set(self, name: str) -> bool:
        value = self.parameters.get(name)
        return value is not None and value != "" and not (hasattr(value, "isNull") and value.isNull())

    def text(self, name: str) -> str:
        return str(self.algorithm.parameterAsString(self.parameters, name, self.context))

    def is_ticked(self, name: str) -> bool:
        return bool(self.algorithm.parameterAsBoolean(self.parameters, name, self.context))

    def number(self, name: str) -> float | None:
        """None where the field was left unset, which QGIS would read as zero."""
        return (
            self.algorithm.parameterAsDouble(self.parameters, name, self.context)
            if self.is_set(name)
            else None
        )

    def path(self, name: str) -> Path | None:
        written = (
            self.algorithm.parameterAsFile(self.parameters, name, self.context) if self.is_set(name) else ""
        )
        return Path(written) if written else None

    def output_path(self, name: str) -> Path:
        return Path(self.algorithm.parameterAsFileOutput(self.parameters, name, self.context))

    def office(self) -> "Office":
        """The office file named here or else in QGIS's options, with any data named in this run."""
        from ..core.office.settings import load_office

        return load_office(self.path("OFFICE") or office_file()).with_data(
            self.path("REFERENCE"), self.path("DEM")
        )

    def tell(self, notes: Iterable[Note]) -> None:
        for note in notes:
            (self.feedback.pushWarning if note.prominent else self.feedback.pushInfo)(note.text)

    def core(self, work: Callable[[Progress], T]) -> T:
        """Call the core, with progress and cancel."""
        said = [""]

        def report(share: float, words: str) -> None:
            self.feedback.setProgress(100 * share)
            if words and words != said[0]:
                said[0] = words
                self.feedback.setProgressText(html.escape(words, quote=False))

        return in_own_thread(lambda: work(Progress(report, self.feedback.isCanceled)))


class Algorithm(QgsProcessingAlgorithm):
    """Subclasses import the core inside `work`, so that they load where one of its packages is missing."""

    key: str
    title: str
    about: str
    section = "Review"

    def work(self, run: Run) -> Outputs:
        """Do the work, off the main thread."""
        return {}

    def present(self, context: QgsProcessingContext) -> None:
        """Style and offer the results, on the main thread."""

    def add(
        self, parameter: QgsProcessingParameterDefinition, about: str = "", advanced: bool = False
    ) -> None:
        parameter.setHelp(about)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def add_office_data(self, *names: str) -> None:
        """Add OFFICE, and any of REFERENCE and DEM."""
        fields = {
            "REFERENCE": ("Reference layers", "A GeoPackage, or the typed path of a folder."),
            "DEM": ("Elevation model", "A GeoTIFF or VRT, or the typed path of a folder of tiles."),
        }
        for name in names:
            label, about = fields[name]
            about += " Leave empty to use the office's."
            self.add(FileOrFolder(name, label, optional=True), about)
        office = QgsProcessingParameterFile(
            "OFFICE", "Office file", optional=True, fileFilter="TOML (*.toml)"
        )
        self.add(office, "Leave empty to use the one set in QGIS's options.", advanced=True)

    def add_same_project(self) -> None:
        same = QgsProcessingParameterBoolean("SAME_PROJECT", "It is the same project", False)
        self.add(
            same, "Tick this where a changed name or site has it taken for another project.", advanced=True
        )

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return self.title

    def group(self) -> str:
        return self.section

    def groupId(self) -> str:
        return self.section.lower()

    def shortHelpString(self) -> str:
        return self.about

    def icon(self) -> QIcon:
        return plugin_icon()

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def canExecute(self) -> tuple[bool, str]:
        problem = unmet_requirement()
        return not problem, problem

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: Any
    ) -> bool:
        if problem := unmet_requirement():  # qgis_process does not ask canExecute
            raise QgsProcessingException(problem)
        self._finished = False
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: Any
    ) -> Outputs:
        try:
            with system_refusals():
                outputs = self.work(Run(self, parameters, context, feedback or QgsProcessingFeedback()))
        except InputError as error:
            raise QgsProcessingException(str(error)) from None
        except CancelledError:
            return {}
        self._finished = True
        return outputs

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: Any) -> Outputs:
        if self._finished:
            self.present(context)
        return {}
