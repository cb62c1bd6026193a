"""The Python API, which the package's root hands out. docs/scripting.md describes it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import InputError, system_refusals
from ..intake.application import Application, application_from, read_application, with_pond_model
from ..intake.takeoff.typed import takeoff_from
from ..office.settings import load_office
from ..store.folder import as_json
from .review import Request, review_into
from .saved import open_review

__all__ = ["InputError", "load", "review"]

AnyPath = str | PathLike[str]


@system_refusals()
def review(
    submission: AnyPath,
    out: AnyPath,
    *,
    facts: AnyPath | Mapping[str, Any] | None = None,
    layers: Mapping[str, str | Sequence[str]] | None = None,
    units: str | None = None,
    reference: AnyPath | None = None,
    dem: AnyPath | None = None,
    office: AnyPath | None = None,
    same_project: bool = False,
    ponds: AnyPath | None = None,
    picks: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    place: Sequence[str] = (),
) -> dict[str, Any]:
    """Do what `planreview review` does, and return the contents of review.json."""
    if units not in (None, "ft", "in", "m"):
        raise InputError(f"units cannot be {units!r}. Choose 'ft', 'in' or 'm'.")
    if isinstance(facts, Mapping):
        stated = application_from(facts, "facts")
    else:
        stated = read_application(Path(facts)) if facts else Application()
    stated = with_pond_model(stated, _path(ponds))
    chosen = application_from({"layers": layers or {}}, "layers").layers
    settings = load_office(_path(office)).with_data(_path(reference), _path(dem))
    request = Request(
        (Path(submission),),
        stated,
        chosen,
        units,
        settings,
        same_project=same_project,
        takeoff=takeoff_from(picks, place),
    )
    return as_json(review_into(Path(out), request))


@system_refusals()
def load(folder: AnyPath) -> dict[str, Any]:
    """The contents of a saved review's review.json, with every decision taken in."""
    return as_json(open_review(Path(folder)))


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None
