"""The table from a fillable form's fields to facts and checklist items."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..base.keys import Keys
from .facts import FACT_SPECS, FactKind

_CLAIMS = [key for key, spec in FACT_SPECS.items() if spec.kind is FactKind.CLAIM]


@dataclass(frozen=True)
class FormMap:
    """How to read one form. Its fields are the keys of a [forms.NAME] section."""

    title: str
    known_by: tuple[str, ...]  # the fields that a form must have to be this one
    facts: Mapping[str, tuple[str, ...]]  # the fields that state each fact
    checklist: Mapping[str, tuple[str, ...]]  # by clause, its check boxes and the fields that say where it is
    claims: Mapping[str, bool]  # what sending this form claims, or does not


def parse_forms(top: Keys) -> dict[str, FormMap]:
    """The forms under [forms.NAME], by name."""
    sections = top.named_sections("forms", FormMap.__annotations__)
    return {name: _parse_form(name, keys) for name, keys in sections.items()}


def _parse_form(name: str, keys: Keys) -> FormMap:
    def names(given: object) -> tuple[str, ...]:
        return tuple(map(str, given if isinstance(given, list | tuple) else [given]))

    facts = {key: names(given) for key, given in keys.section("facts", FACT_SPECS).values.items()}
    if not facts:
        raise keys.error("facts", 'is missing. Give each fact its field, as in project_name = "Project".')
    claims = keys.section("claims", _CLAIMS)
    return FormMap(
        str(keys.values.get("title", name)),
        names(keys.as_list("known_by")) or tuple(field for fields in facts.values() for field in fields),
        facts,
        {clause: names(given) for clause, given in keys.named_values("checklist")},
        {key: claims.yes_no(key) for key in claims},
    )
