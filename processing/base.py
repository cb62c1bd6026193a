"""What every algorithm shares: its names, its parameters and its checks."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputFile,
    QgsProcessingOutputHtml,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
)
from qgis.PyQt.QtCore import QMetaType
from qgis.PyQt.QtGui import QIcon

from ..core.base.errors import CanceledError, InputError, translate_os_errors
from ..core.base.progress import Progress
from ..core.model.notes import Note
from .geometry import county_crs, to_qgs_geometry
from .requirements import unmet_requirement
from .settings import office_file
from .worker import P, T, run_in_own_thread

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

    from ..core.office.settings import Office

STYLES_FOLDER = Path(__file__).parents[1] / "styles"
Outputs = dict[str, Any]
_OUTPUT_TYPES = {
    "number": QgsProcessingOutputNumber,
    "text": QgsProcessingOutputString,
    "yes_no": QgsProcessingOutputBoolean,
    "file": QgsProcessingOutputFile,
    "html": QgsProcessingOutputHtml,
}
_FIELD_TYPES = {
    str: QMetaType.Type.QString,
    int: QMetaType.Type.LongLong,
    float: QMetaType.Type.Double,
    bool: QMetaType.Type.Bool,
}


def plugin_icon() -> QIcon:
    return QIcon(str(STYLES_FOLDER / "icon.svg"))


class FileOrFolder(QgsProcessingParameterFile):
    """A parameter that takes a file or a folder. QGIS's own takes one kind, but never either."""

    def checkValueIsAcceptable(self, value: object, context: QgsProcessingContext | None = None) -> bool:
        return (isinstance(value, str) and bool(value)) or super().checkValueIsAcceptable(value, context)

    def clone(self) -> "FileOrFolder":
        return FileOrFolder(self)


def folder_parameter(name: str, label: str, optional: bool = False) -> QgsProcessingParameterFile:
    folder = Qgis.ProcessingFileParameterBehavior.Folder
    return QgsProcessingParameterFile(name, label, folder, optional=optional)


def file_parameter(
    name: str, label: str, file_filter: str, optional: bool = True
) -> QgsProcessingParameterFile:
    return QgsProcessingParameterFile(name, label, optional=optional, fileFilter=file_filter)


def toml_parameter(name: str, label: str, optional: bool = True) -> QgsProcessingParameterFile:
    return file_parameter(name, label, "TOML (*.toml)", optional)


def text_parameter(name: str, label: str, multiline: bool = False) -> QgsProcessingParameterString:
    return QgsProcessingParameterString(name, label, multiLine=multiline, optional=True)


def number_parameter(name: str, label: str) -> QgsProcessingParameterNumber:
    """An optional number that is not negative."""
    double = Qgis.ProcessingNumberParameterType.Double
    return QgsProcessingParameterNumber(name, label, double, optional=True, minValue=0)


def choice_parameter(name: str, label: str, choices: Sequence[str]) -> QgsProcessingParameterEnum:
    """One of `choices`, given by its text. The first is the default."""
    return QgsProcessingParameterEnum(name, label, list(choices), False, choices[0], usesStaticStrings=True)


@dataclass(frozen=True)
class AlgorithmRun:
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

    def is_checked(self, name: str) -> bool:
        return bool(self.algorithm.parameterAsBoolean(self.parameters, name, self.context))

    def number(self, name: str) -> float | None:
        """A number parameter, or None where it was left unset, which QGIS would read as zero."""
        if not self.is_set(name):
            return None
        return float(self.algorithm.parameterAsDouble(self.parameters, name, self.context))

    def day(self, name: str) -> date | None:
        """A date parameter, or None where it cannot be read."""
        definition = self.algorithm.parameterDefinition(name)
        picked = QgsProcessingParameters.parameterAsDate(definition, self.parameters, self.context)
        return picked.toPyDate() if picked.isValid() else None

    def path(self, name: str) -> Path | None:
        text = self.is_set(name) and self.algorithm.parameterAsFile(self.parameters, name, self.context)
        return Path(text) if text else None

    def required_path(self, name: str, refusal: str) -> Path:
        if (path := self.path(name)) is None:
            raise InputError(refusal)
        return path

    def lines(self, name: str) -> list[str]:
        """The lines of a text parameter that are not blank."""
        return list(filter(str.strip, self.text(name).splitlines()))

    def output_path(self, name: str) -> Path:
        return Path(self.algorithm.parameterAsFileOutput(self.parameters, name, self.context))

    def office(self) -> "Office":
        """The office file named here or else in QGIS's options, with any data named in this run."""
        from ..core.office.settings import load_office

        office = load_office(self.path("OFFICE") or office_file())
        return office.with_data(self.path("REFERENCE"), self.path("DEM"))

    def write_features(
        self,
        field_types: Mapping[str, type],
        wkb_type: Qgis.WkbType,
        rows: Iterable[tuple["BaseGeometry | None", Sequence[object]]],
    ) -> str:
        """Write each shape, in county feet, and its attributes to the sink OUTPUT. Gives where that is."""
        fields = QgsFields()
        for name, python_type in field_types.items():
            fields.append(QgsField(name, _FIELD_TYPES[python_type]))
        crs = QgsCoordinateReferenceSystem() if wkb_type == Qgis.WkbType.NoGeometry else county_crs()
        sink, destination = self.algorithm.parameterAsSink(
            self.parameters, "OUTPUT", self.context, fields, wkb_type, crs
        )
        if sink is None:
            raise InputError(self.algorithm.invalidSinkError(self.parameters, "OUTPUT"))
        for shape, attributes in rows:
            feature = QgsFeature(fields)
            feature.setAttributes(list(attributes))
            if shape is not None:
                geometry = to_qgs_geometry(shape)
                geometry.convertToMultiType()
                feature.setGeometry(geometry)
            if not sink.addFeature(feature):
                raise InputError(self.algorithm.writeFeatureError(sink, self.parameters, "OUTPUT"))
        return str(destination)

    def call(self, job: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Call a job of the core on its own thread, with this run's progress."""
        options["progress"] = self.progress
        return run_in_own_thread(job, *args, **options)

    def log(self, info: Iterable[str] = (), table: Iterable[str] = (), warnings: Iterable[str] = ()) -> None:
        """Log plain lines, then lines in a fixed width, then warnings."""
        for line in info:
            self.feedback.pushInfo(line)
        for line in table:
            self.feedback.pushConsoleInfo(line)
        for line in warnings:
            self.feedback.pushWarning(line)

    def log_notes(self, notes: Iterable[Note]) -> None:
        """Log notes, the prominent ones as warnings."""
        for note in notes:
            (self.feedback.pushWarning if note.prominent else self.feedback.pushInfo)(note.text)

    @property
    def progress(self) -> Progress:
        """What reports progress to Processing, and asks it whether the user has canceled."""
        last_text = ""

        def report(share: float, text: str) -> None:
            nonlocal last_text
            self.feedback.setProgress(100 * share)
            if text and text != last_text:
                last_text = text
                self.feedback.setProgressText(html.escape(text, quote=False))

        return Progress(report, self.feedback.isCanceled)


class Algorithm(QgsProcessingAlgorithm):
    """The base of our algorithms. Each imports the core late, so that it loads where a package is missing."""

    key: str
    title: str
    help_text: str
    group_name = "Review"

    def before_work(self, run: AlgorithmRun) -> None:
        """Do what must come first on the main thread, such as releasing the files to be replaced."""

    def work(self, run: AlgorithmRun) -> Outputs:
        """Do the work, off the main thread. Call the core through `run.call`."""
        return {}

    def load_results(self, context: QgsProcessingContext) -> None:
        """Style and offer the results, on the main thread."""

    def add_parameter(
        self, parameter: QgsProcessingParameterDefinition, help_text: str = "", advanced: bool = False
    ) -> None:
        parameter.setHelp(help_text)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def add_flag(self, name: str, label: str, help_text: str = "", advanced: bool = False) -> None:
        self.add_parameter(QgsProcessingParameterBoolean(name, label, False), help_text, advanced)

    def add_file_destination(self, name: str, label: str, file_filter: str) -> None:
        self.add_parameter(QgsProcessingParameterFileDestination(name, label, file_filter))

    def add_sink(
        self, label: str, kind: Qgis.ProcessingSourceType = Qgis.ProcessingSourceType.VectorPolygon
    ) -> None:
        """Add OUTPUT, which `AlgorithmRun.write_features` fills."""
        self.add_parameter(QgsProcessingParameterFeatureSink("OUTPUT", label, kind))

    def add_outputs(self, kind: str, **labels: str) -> None:
        """Declare outputs of a kind in `_OUTPUT_TYPES`, each as NAME="Label"."""
        for name, label in labels.items():
            self.addOutput(_OUTPUT_TYPES[kind](name, label))

    def add_office_parameters(self, *names: str) -> None:
        """Add OFFICE, and any of REFERENCE and DEM."""
        fields = {
            "REFERENCE": ("Reference layers", "A GeoPackage, or the typed path of a folder."),
            "DEM": ("Elevation model", "A GeoTIFF or VRT, or the typed path of a folder of tiles."),
        }
        for name in names:
            label, help_text = fields[name]
            help_text += " Leave empty to use the office's."
            self.add_parameter(FileOrFolder(name, label, optional=True), help_text)
        office = toml_parameter("OFFICE", "Office file")
        self.add_parameter(office, "Leave empty to use the one set in QGIS's options.", advanced=True)

    def add_same_project_parameter(self) -> None:
        help_text = "Check this where a changed name or site has it taken for another project."
        self.add_flag("SAME_PROJECT", "It is the same project", help_text, advanced=True)

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return self.title

    def group(self) -> str:
        return self.group_name

    def groupId(self) -> str:
        return self.group_name.lower()

    def shortHelpString(self) -> str:
        return self.help_text

    def icon(self) -> QIcon:
        return plugin_icon()

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def canExecute(self) -> tuple[bool, str]:
        problem = unmet_requirement()
        return not problem, problem

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        if problem := unmet_requirement():  # qgis_process does not ask canExecute
            raise QgsProcessingException(problem)
        self._has_succeeded = False
        self.before_work(AlgorithmRun(self, parameters, context, feedback))
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Outputs:
        run = AlgorithmRun(self, parameters, context, feedback or QgsProcessingFeedback())
        try:
            with translate_os_errors():
                outputs = self.work(run)
        except InputError as error:
            raise QgsProcessingException(str(error)) from None
        except CanceledError:
            return {}
        self._has_succeeded = True
        return outputs

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Outputs:
        if self._has_succeeded:
            self.load_results(context)
        return {}
