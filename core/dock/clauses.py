"""The catalog of clauses, as the viewer and the locator use it."""

from pathlib import Path

from ..base.errors import InputError
from ..office.settings import load_office
from ..ordinance.catalogue import Catalogue, Clause, load_catalogue


def office_catalogue(office_file: Path | None) -> tuple[Catalogue, str]:
    """The catalog with the office's official text; or with summaries, and why that text could not be read."""
    try:
        return load_catalogue(load_office(office_file).official_text), ""
    except InputError as error:
        return load_catalogue(), f"Summaries are shown in place of any official text. {error}"


def link_to_page(page: Path, clause: Clause) -> str:
    return f"{page.absolute().as_uri()}#{clause.anchor}"
