"""The Python API, which the package's root hands out. docs/scripting.md describes it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import InputError, translate_os_errors
from ..intake.documents.application import parse_application
from ..office.settings import load_office
from ..store.folder import review_to_json
from .review import NamesByRole, build_request, review_into
from .saved_review import open_review

__all__ = ["InputError", "load", "review"]

AnyPath = str | PathLike[str]


@translate_os_errors()
def review(
    submission: AnyPath,
    out: AnyPath,
    *,
    facts: AnyPath | Mapping[str, Any] | None = None,
    layers: NamesByRole | None = None,
    units: str | None = None,
    reference: AnyPath | None = None,
    dem: AnyPath | None = None,
    office: AnyPath | None = None,
    same_project: bool = False,
    as_declared: bool = False,
    ponds: AnyPath | None = None,
    picks: Sequence[str] | NamesByRole = (),
    place: Sequence[str] = (),
    north: float | None = None,
) -> dict[str, Any]:
    """Do what `planreview review` does, and return the contents of review.json."""
    request = build_request(
        [Path(submission)],
        load_office(_optional_path(office)).with_data(_optional_path(reference), _optional_path(dem)),
        facts=parse_application(facts, "facts") if isinstance(facts, Mapping) else _optional_path(facts),
        ponds=_optional_path(ponds),
        layers=layers,
        units=units,
        picks=picks,
        place=place,
        north=north,
        same_project=same_project,
        as_declared=as_declared,
    )
    return review_to_json(review_into(Path(out), request))


@translate_os_errors()
def load(folder: AnyPath) -> dict[str, Any]:
    """The contents of a saved review's review.json, with every decision taken in."""
    return review_to_json(open_review(Path(folder)))


def _optional_path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None
