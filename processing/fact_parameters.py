"""The application's facts as form fields. A field left alone states nothing."""

from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
)

from ..core.model.facts import FACT_SPECS, Exemption, FactKind, FactSpec, LandUse
from .base import Algorithm, AlgorithmRun, choice_parameter, number_parameter, text_parameter

NOT_STATED = "not stated"
_CHOICES = {FactKind.USE: [NOT_STATED, *map(str, LandUse)], FactKind.YES_NO: [NOT_STATED, "yes", "no"]}
_BASIC_FACTS = (
    *("project_name", "existing_use", "proposed_use", "plat", "csm"),
    *("cut_cy", "fill_cy", "exemptions"),
)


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
