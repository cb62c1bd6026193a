"""Layers in a project become a submission on disk, so that they are read exactly as any other."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProcessingParameterFeatureSource,
    QgsVectorFileWriter,
)

from ..core.base.errors import CanceledError, InputError
from .base import Algorithm, AlgorithmRun

_OUTLINE_TYPES = (Qgis.ProcessingSourceType.VectorPolygon, Qgis.ProcessingSourceType.VectorLine)
_LINE_TYPES = (Qgis.ProcessingSourceType.VectorLine,)
ROLE_PARAMETERS = {
    "SITE": ("Site", _OUTLINE_TYPES, "The plan's site. It stands for the lots too, where none are given."),
    "PARCELS": (
        "Lots",
        _OUTLINE_TYPES,
        "Their edges are the property lines. They stand for the site, if it is not given.",
    ),
    "DISTURBED": ("Limits of disturbance", _OUTLINE_TYPES, "Work off the site counts too."),
    "IMPERVIOUS_PROPOSED": (
        "Proposed impervious",
        _OUTLINE_TYPES,
        "Fields: surface, connected. An empty layer means none.",
    ),
    "IMPERVIOUS_EXISTING": (
        "Existing impervious",
        _OUTLINE_TYPES,
        "Fields: surface, built, removed, connected.",
    ),
    "DRIVES": ("New drives", _LINE_TYPES, "Center lines of new roads and access drives."),
    "CHANNELS": ("Open channels", _LINE_TYPES, "Ditches, waterways and other open channels."),
    "DRAINAGE_AREAS": ("Drainage areas", _OUTLINE_TYPES, "For the runoff check."),
    "LAND_COVER": ("Land cover", _OUTLINE_TYPES, "For the runoff check."),
}


def add_role_parameters(algorithm: Algorithm, names: Iterable[str], advanced: bool = False) -> None:
    for name in names:
        label, types, help_text = ROLE_PARAMETERS[name]
        source = QgsProcessingParameterFeatureSource(name, label, list(types), optional=name != "DISTURBED")
        algorithm.add_parameter(source, help_text, advanced)


def write_snapshot(run: AlgorithmRun, folder: Path) -> dict[str, tuple[str, ...]]:
    """Write the run's layers, with their selections and unsaved edits, and say which plays each role."""
    sources = {}
    for name in ROLE_PARAMETERS:
        if run.algorithm.parameterDefinition(name) and run.is_set(name):
            sources[name.lower()] = run.algorithm.parameterAsSource(run.parameters, name, run.context)
            if sources[name.lower()] is None:
                raise InputError(run.algorithm.invalidSourceError(run.parameters, name))
    _write_layers(sources, folder / "layers.gpkg", run)
    if run.algorithm.parameterDefinition("PROPOSED_SURFACE") and run.is_set("PROPOSED_SURFACE"):
        _copy_raster(run, folder / "proposed_surface.tif")
    return {role: (role,) for role in sources}


def _write_layers(sources: Mapping[str, QgsProcessingFeatureSource], path: Path, run: AlgorithmRun) -> None:
    for role, source in sources.items():
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName = "GPKG", role
        # A field called fid may repeat, and a line layer may hold polygons.
        options.layerOptions = ["FID=planreview_row", "GEOMETRY_NAME=planreview_shape", "SPATIAL_INDEX=NO"]
        if path.exists():
            options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        writer = QgsVectorFileWriter.create(
            str(path),
            source.fields(),
            Qgis.WkbType.Unknown,
            source.sourceCrs(),
            QgsCoordinateTransformContext(),
            options,
        )
        # Intake mends or refuses a faulty shape, and says so. QGIS's own check could skip it.
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
            if run.feedback.isCanceled():
                raise CanceledError
            if not writer.addFeature(feature):
                raise InputError(
                    f"Cannot copy the {role} layer ({writer.errorMessage()}). Save it as a GeoPackage."
                )
        del writer


def _copy_raster(run: AlgorithmRun, copy: Path) -> None:
    layer = run.algorithm.parameterAsRasterLayer(run.parameters, "PROPOSED_SURFACE", run.context)
    source = Path(layer.source()) if layer else Path()
    if source.suffix.lower() not in (".tif", ".tiff") or not source.is_file():
        raise InputError("The finished grade is not a GeoTIFF file. Export it as one, and choose that.")
    shutil.copyfile(source, copy)
    for sidecar, suffix in (
        (source.with_suffix(".tfw"), ".tfw"),
        (Path(f"{source}.aux.xml"), ".tif.aux.xml"),
    ):
        if sidecar.is_file():
            shutil.copyfile(sidecar, copy.with_name(copy.stem + suffix))
