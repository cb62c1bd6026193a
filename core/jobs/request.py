"""Turning what a user gave the command, the toolbox or the Python API into a request for a review."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..base.errors import InputError
from ..intake.application import Application, parse_application, read_application, with_pond_model
from ..intake.takeoff.typed import parse_takeoff
from ..office.settings import Office
from .review import ReviewRequest

NamesByRole = Mapping[str, str | Sequence[str]]


def build_request(
    submission: Iterable[Path],
    office: Office,
    *,
    facts: Path | Application | None = None,
    ponds: Path | None = None,
    layers: NamesByRole | None = None,
    layers_label: str = "layers",
    units: str | None = None,
    picks: Sequence[str] | NamesByRole = (),
    place: Sequence[str] = (),
    same_project: bool = False,
) -> ReviewRequest:
    """Read and check the options of a review. A refusal of `layers` calls them `layers_label`."""
    if units not in (None, "ft", "in", "m"):
        raise InputError(f"units cannot be {units!r}. Choose 'ft', 'in' or 'm'.")
    application = read_application(facts) if isinstance(facts, Path) else facts or Application()
    return ReviewRequest(
        tuple(submission),
        with_pond_model(application, ponds),
        parse_application({"layers": layers or {}}, layers_label).layers,
        units,
        office,
        same_project=same_project,
        takeoff=parse_takeoff(picks, place),
    )
