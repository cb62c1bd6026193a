"""The catalogue as the viewer and the locator use it."""

from pathlib import Path

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..office.settings import load_office
from ..ordinance.catalogue import Catalogue, Clause, load_catalogue
from ..outputs.reports.ordinance_page import ordinance_page


def office_catalogue(office_file: Path | None) -> tuple[Catalogue, str]:
    """With the office's official text; or the summaries, and why that text could not be had."""
    try:
        return load_catalogue(load_office(office_file).official_text), ""
    except InputError as refusal:
        return load_catalogue(), f"Summaries are shown in place of any official text. {refusal}"


def found(catalogue: Catalogue, typed: str) -> list[Clause]:
    """A copied link may be pasted back in."""
    return catalogue.find(typed[typed.rfind("#") :] if "#" in typed else typed)


def title_of(clause: Clause) -> str:
    return clause.citation if clause.heading in clause.citation else f"{clause.citation} {clause.heading}"


def link_to_page(page: Path, clause: Clause) -> str:
    return f"{page.absolute().as_uri()}#{clause.anchor}"


def write_page(page: Path, catalogue: Catalogue) -> Path:
    write_atomically(page, ordinance_page(catalogue))
    return page
