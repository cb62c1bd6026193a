"""A form's layers and facts become a submission, which is read exactly as any other.

A field left alone states nothing.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsVectorFileWriter,
)

from ..core.base.errors import CanceledError, InputError
from ..core.model.facts import FACT_SPECS, Exemption, FactKind, FactSpec, LandUse
from .base import Algorithm, AlgorithmRun, choice_parameter, number_parameter, text_parameter

ROLE_PARAMETERS = {
    "SITE": ("Site", "The plan's site. It stands for the lots too, where none are given."),
    "PARCELS": ("Lots", "Their edges are the property lines. They stand for the site, if it is not given."),
    "DISTURBED": ("Limits of disturbance", "It must be chosen. Work off the site counts too."),
    "IMPERVIOUS_PROPOSED": ("Proposed impervious", "Fields: surface, connected. An empty layer means none."),
    "IMPERVIOUS_EXISTING": ("Existing impervious", "Fields: surface, built, removed, connected."),
    "DRIVES": ("New drives", "Center lines of new roads and access drives."),
    "CHANNELS": ("Open channels", "Ditches, waterways and other open channels."),
    "DRAINAGE_AREAS": ("Drainage areas", "For the runoff check."),
    "LAND_COVER": ("Land cover", "For the runoff check."),
    "SEDIMENT_BARRIERS": ("Silt fence and socks", "Their lines. An empty layer means none."),
    "SEDIMENT_TRAPS": ("Sediment traps", "The water's surface in each trap or basin."),
    "TRACKING_PADS": ("Tracking pads", "They are checked against the reference layer of roads."),
}
PRACTICE_PARAMETERS = ("SEDIMENT_BARRIERS", "SEDIMENT_TRAPS", "TRACKING_PADS")
_LINE_ROLES = ("DRIVES", "CHANNELS", "SEDIMENT_BARRIERS")
NOT_STATED = "not stated"
_CHOICES = {FactKind.USE: [NOT_STATED, *map(str, LandUse)], FactKind.YES_NO: [NOT_STATED, "yes", "no"]}
_BASIC_FACTS = (
    *("project_name", "existing_use", "proposed_use", "plat", "csm"),
    *("cut_cy", "fill_cy", "exemptions"),
)


def add_role_parameters(algorithm: Algorithm, *names: str, advanced: bool = False) -> None:
    lines, areas = Qgis.ProcessingSourceType.VectorLine, Qgis.ProcessingSourceType.VectorPolygon
    for name in names:
        label, help_text = ROLE_PARAMETERS[name]
        types = [lines] if name in _LINE_ROLES else [areas, lines]
        # QGIS fills a required box with whatever layer comes first, so even the limits are "optional" to it.
        source = QgsProcessingParameterFeatureSource(name, label, types, optional=True)
        algorithm.add_parameter(source, help_text, advanced)


def write_snapshot(run: AlgorithmRun, folder: Path) -> dict[str, tuple[str, ...]]:
    """Write the run's layers, with their selections and unsaved edits, and say which plays each role."""
    sources = {}
    for name in ROLE_PARAMETERS:
        if run.algorithm.parameterDefinition(name) and run.is_set(name):
            sources[name.lower()] = run.algorithm.parameterAsSource(run.parameters, name, run.context)
            if sources[name.lower()] is None:
                raise InputError(run.algorithm.invalidSourceError(run.parameters, name))
    if "disturbed" not in sources:
        raise InputError("No limits of disturbance were given. Choose the layer that shows them.")
    _write_layers(sources, folder / "layers.gpkg", run)
    if run.algorithm.parameterDefinition("PROPOSED_SURFACE") and run.is_set("PROPOSED_SURFACE"):
        _copy_raster(run, folder / "proposed_surface.tif")
    return {role: (role,) for role in sources}


def geopackage_options(path: Path, layer_name: str) -> QgsVectorFileWriter.SaveVectorOptions:
    """The options that write one layer of a GeoPackage, and keep any others."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = "GPKG", layer_name
    if path.exists():
        options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
    return options


def _write_layers(sources: Mapping[str, QgsProcessingFeatureSource], path: Path, run: AlgorithmRun) -> None:
    for role, source in sources.items():
        options = geopackage_options(path, role)
        # A field called fid may repeat, and a line layer may hold polygons.
        options.layerOptions = ["FID=planreview_row", "GEOMETRY_NAME=planreview_shape", "SPATIAL_INDEX=NO"]
        fields, crs, transforms = source.fields(), source.sourceCrs(), QgsCoordinateTransformContext()
        writer = QgsVectorFileWriter.create(str(path), fields, Qgis.WkbType.Unknown, crs, transforms, options)
        # Intake repairs or refuses a faulty shape, and says so. QGIS's own check could skip it.
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
            if run.feedback.isCanceled():
                raise CanceledError
            if not writer.addFeature(feature):
                reason = writer.errorMessage()
                raise InputError(f"Cannot copy the {role} layer ({reason}). Save it as a GeoPackage.")
        del writer


def _copy_raster(run: AlgorithmRun, copy: Path) -> None:
    layer = run.algorithm.parameterAsRasterLayer(run.parameters, "PROPOSED_SURFACE", run.context)
    source = Path(layer.source()) if layer else Path()
    if source.suffix.lower() not in (".tif", ".tiff") or not source.is_file():
        raise InputError("The finished grade is not a GeoTIFF file. Export it as one, and choose that.")
    shutil.copyfile(source, copy)
    sidecars = {".tfw": source.with_suffix(".tfw"), ".tif.aux.xml": Path(f"{source}.aux.xml")}
    for suffix, sidecar in sidecars.items():
        if sidecar.is_file():
            shutil.copyfile(sidecar, copy.with_name(copy.stem + suffix))


def add_fact_parameters(algorithm: Algorithm) -> None:
    for key, spec in FACT_SPECS.items():
        algorithm.add_parameter(_fact_parameter(spec), f"The fact {key}.", advanced=key not in _BASIC_FACTS)


def stated_facts(run: AlgorithmRun) -> dict[str, Any]:
    """The facts whose parameters were set in this run, by key."""
    values = {key: _fact_value(run, spec) for key, spec in FACT_SPECS.items() if run.is_set(key.upper())}
    return {key: value for key, value in values.items() if value is not None}


def _fact_parameter(spec: FactSpec) -> QgsProcessingParameterDefinition:
    name, label = spec.key.upper(), f"{spec.label} ({spec.unit})" if spec.unit else spec.label
    if spec.kind is FactKind.TEXT:
        return text_parameter(name, label)
    if spec.kind is FactKind.DATE:
        day = Qgis.ProcessingDateTimeParameterDataType.Date
        return QgsProcessingParameterDateTime(name, label, day, optional=True)
    if spec.kind is FactKind.NUMBER:
        return number_parameter(name, label)
    if spec.kind is FactKind.CLAIM:
        return QgsProcessingParameterBoolean(name, label, defaultValue=False)
    if spec.kind is FactKind.EXEMPTIONS:
        options = list(map(str, Exemption))
        return QgsProcessingParameterEnum(name, label, options, True, optional=True, usesStaticStrings=True)
    return choice_parameter(name, label, _CHOICES[spec.kind])


def _fact_value(run: AlgorithmRun, spec: FactSpec) -> object:
    name = spec.key.upper()
    if spec.kind is FactKind.NUMBER:
        return run.number(name)
    if spec.kind is FactKind.DATE:
        return run.day(name) or run.text(name)  # intake reads it, or says why not
    if spec.kind is FactKind.CLAIM:
        return run.is_checked(name) or None
    if spec.kind is FactKind.EXEMPTIONS:
        words = run.algorithm.parameterAsEnumStrings(run.parameters, name, run.context)
        return [word for word in words if word] or None
    return None if (text := run.text(name)) == NOT_STATED else text
