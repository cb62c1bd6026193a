"""The catalogue as the viewer and the locator use it."""

from pathlib import Path

from ..base.errors import InputError
from ..office.settings import load_office
from ..ordinance.catalogue import Catalogue, Clause, load_catalogue


def office_catalogue(office_file: Path | None) -> tuple[Catalogue, str]:
    """With the office's official text; or the summaries, and why that text could not be had."""
    try:
        return load_catalogue(load_office(office_file).official_text), ""
    except InputError as refusal:
        return load_catalogue(), f"Summaries are shown in place of any official text. {refusal}"


def link_to_page(page: Path, clause: Clause) -> str:
    return f"{page.absolute().as_uri()}#{clause.anchor}"
