"""A clerk's own words for a use, which the office explains once."""

from collections.abc import Mapping
from pathlib import Path

from ...base.parsing import snake_case
from ...intake.documents.application_table import read_applications
from ...model.facts import LandUse
from ...office.editing import save_settings
from ...office.settings import load_office


def unknown_uses(table: Path, office_file: Path | None) -> list[str]:
    """The words for a use in a table of applications that the office has not explained."""
    return read_applications(table, load_office(office_file).uses).unknown_uses


def save_uses(office_file: Path, answers: Mapping[str, LandUse]) -> None:
    """Save in the office file what those words mean."""
    if answers:
        save_settings(office_file, {f"uses.{snake_case(word)}": use.value for word, use in answers.items()})
