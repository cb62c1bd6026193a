"""What filled-in forms say, joined with what application.toml says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ...base.keys import Keys, toml_key_namer
from ...base.parsing import is_not_stated
from ...base.text import read_toml
from ...model.facts import FACT_SPECS, FactKind
from ...model.forms import FormMap, parse_forms
from ...model.packet import Document, Packet, Statement
from .application import Application, format_fact, parse_fact

CHECKED = "\u2611"  # the value of a check box that is on


@cache
def county_forms() -> dict[str, FormMap]:
    path = Path(__file__).with_name("forms.toml")
    return parse_forms(Keys(read_toml(path), ["forms"], toml_key_namer(path.name)))


def find_form(fields: Mapping[str, str], forms: Sequence[FormMap]) -> FormMap | None:
    """The table for a form with those fields. The office's `forms` win, and of those the closest fit."""
    known = (*sorted(forms, key=lambda form: -len(form.known_by)), *county_forms().values())
    return next((form for form in known if all(_lookup(fields, name) for name in form.known_by)), None)


def missing_fields(fields: Mapping[str, str], forms: Sequence[FormMap]) -> list[str]:
    """The fields that the form's table takes facts from, and that this copy of it lacks."""
    form = find_form(fields, forms)
    mapped = form.facts.values() if form else ()
    return [name for names in mapped for name in names if not _lookup(fields, name)]


def _lookup(fields: Mapping[str, str], name: str) -> list[str]:
    """A field's values. Programs that bind PDFs together put a prefix before its name."""
    return [fields[name]] if name in fields else [fields[key] for key in fields if key.endswith(f".{name}")]


def _answers(fields: Mapping[str, str], names: Sequence[str]) -> list[str]:
    return [answer for name in names for answer in _lookup(fields, name) if answer]


def _statements(document: Document, form: FormMap) -> Iterator[tuple[Statement, Any]]:
    """Each fact that a form states, with its value, which is None where it was not understood."""
    for key, names in form.facts.items():
        answers = [answer for answer in _answers(document.fields, names) if not is_not_stated(answer)]
        text = "\n".join(answers).replace(CHECKED, "yes")
        text = text if key.endswith("_address") else " ".join(text.split())
        statement = Statement(key, text[:200], document.name, " and ".join(names))
        try:
            if text:
                yield statement, parse_fact(key, as_figure(text, key))
        except ValueError as error:
            yield replace(statement, problem=str(error)), None
    for key, is_claimed in form.claims.items():
        if any(document.fields.values()):
            yield Statement(key, format_fact(is_claimed), document.name), is_claimed


def as_figure(text: str, key: str) -> str:
    """The answer without the hedges that people write beside a number."""
    if FACT_SPECS[key].kind is not FactKind.NUMBER:
        return text
    hedge = r"\(?(\+/-|\u00b1|~|approx(imately|\.)?|about|total)\)?"
    return "0" if text.lower() in ("none", "zero", "-0-") else re.sub(rf"(?i)^{hedge}|{hedge}$", "", text)


def with_forms(
    application: Application, name: str, documents: Sequence[Document], forms: Sequence[FormMap]
) -> Application:
    """The application in the file `name`, with what the forms add. A disputed fact is left unstated."""
    stated: dict[str, list[tuple[Statement, Any]]] = defaultdict(list)
    checklist: dict[str, dict[str, None]] = defaultdict(dict)
    for key, value in application.facts.items():
        if key in FACT_SPECS:
            stated[key].append((Statement(key, format_fact(value), name), value))
    for document in documents:
        if form := find_form(document.fields, forms):
            for statement, value in _statements(document, form):
                stated[statement.fact].append((statement, value))
            for clause, names in form.checklist.items():
                if answers := _answers(document.fields, names):
                    places = dict.fromkeys(" ".join(each.split()) for each in answers if each != CHECKED)
                    checklist[clause]["; ".join(places) or "Included, but the form does not say where"] = None
    disputed = tuple(key for key, said in stated.items() if len({_gist(value) for _, value in said}) > 1)
    facts = {**application.facts, **{key: said[0][1] for key, said in stated.items()}}
    packet = Packet(
        tuple(documents),
        tuple(statement for said in stated.values() for statement, _ in said),
        disputed,
        {clause: "; ".join(places) for clause, places in checklist.items()},
    )
    facts = {key: value for key, value in facts.items() if value is not None and key not in disputed}
    return Application(facts, application.layers, packet)


def _gist(value: Any) -> object:
    """A value as far as it matters to agreement: capitals, spaces and punctuation do not."""
    if isinstance(value, tuple):
        return frozenset(value)
    return re.sub(r"[\W_]", "", value).casefold() if isinstance(value, str) else value
