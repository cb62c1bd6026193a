"""The application's facts as form fields. A field left alone states nothing."""

from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
)

from ..core.model.facts import FACT_SPECS, Exemption, FactKind, FactSpec, LandUse
from .base import Algorithm, AlgorithmRun, choice_parameter

NOT_STATED = "not stated"
_CHOICES = {FactKind.USE: [NOT_STATED, *map(str, LandUse)], FactKind.YES_NO: [NOT_STATED, "yes", "no"]}
_BASIC_FACTS = (
    "project_name",
    "existing_use",
    "proposed_use",
    "plat",
    "csm",
    "cut_cy",
    "fill_cy",
    "exemptions",
)


def add_fact_parameters(algorithm: Algorithm) -> None:
    for spec in FACT_SPECS.values():
        algorithm.add_parameter(
            _fact_parameter(spec), f"The fact {spec.key}.", advanced=spec.key not in _BASIC_FACTS
        )


def stated_facts(run: AlgorithmRun) -> dict[str, Any]:
    """The facts whose parameters were set in this run, by key."""
    values = {key: _fact_value(run, spec) for key, spec in FACT_SPECS.items() if run.is_set(key.upper())}
    return {key: value for key, value in values.items() if value is not None}


def _fact_parameter(spec: FactSpec) -> QgsProcessingParameterDefinition:
    name, label = spec.key.upper(), f"{spec.label} ({spec.unit})" if spec.unit else spec.label
    if spec.kind is FactKind.TEXT:
        return QgsProcessingParameterString(name, label, optional=True)
    if spec.kind is FactKind.DATE:
        return QgsProcessingParameterDateTime(
            name, label, Qgis.ProcessingDateTimeParameterDataType.Date, optional=True
        )
    if spec.kind is FactKind.NUMBER:
        number = Qgis.ProcessingNumberParameterType.Double
        return QgsProcessingParameterNumber(name, label, number, optional=True, minValue=0)
    if spec.kind is FactKind.CLAIM:
        return QgsProcessingParameterBoolean(name, label, defaultValue=False)
    if spec.kind is FactKind.EXEMPTIONS:
        options = list(map(str, Exemption))
        return QgsProcessingParameterEnum(name, label, options, True, optional=True, usesStaticStrings=True)
    return choice_parameter(name, label, _CHOICES[spec.kind])


def _fact_value(run: AlgorithmRun, spec: FactSpec) -> object:
    name, algorithm = spec.key.upper(), run.algorithm
    lookup = (run.parameters, name, run.context)
    if spec.kind is FactKind.NUMBER:
        return run.number(name)
    if spec.kind is FactKind.DATE:
        picked = QgsProcessingParameters.parameterAsDate(
            algorithm.parameterDefinition(name), run.parameters, run.context
        )
        return picked.toPyDate() if picked.isValid() else run.text(name)  # intake reads it, or says why not
    if spec.kind is FactKind.CLAIM:
        return algorithm.parameterAsBoolean(*lookup) or None
    if spec.kind is FactKind.EXEMPTIONS:
        return [word for word in algorithm.parameterAsEnumStrings(*lookup) if word] or None
    return None if (text := run.text(name)) == NOT_STATED else text
