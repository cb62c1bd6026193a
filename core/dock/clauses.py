"""The catalogue as the viewer and the locator use it."""

from functools import cache
from pathlib import Path

from jinja2 import Template

from ..base.errors import InputError
from ..office.settings import load_office
from ..ordinance.catalogue import Catalogue, Clause, load_catalogue
from ..ordinance.search import NOTHING_FOUND
from ..outputs.reports.pages import environment_for


def office_catalogue(office_file: Path | None) -> tuple[Catalogue, str]:
    """With the office's official text; or the summaries, and why that text could not be had."""
    try:
        return load_catalogue(load_office(office_file).official_text), ""
    except InputError as refusal:
        return load_catalogue(), f"Summaries are shown in place of any official text. {refusal}"


def results_page(catalogue: Catalogue, typed: str) -> str:
    found, note = catalogue.find_with_note(typed)
    return _results_template().render(
        catalogue=catalogue, found=found, note=note, nothing_found=NOTHING_FOUND
    )


@cache
def _results_template() -> Template:
    return environment_for(Path(__file__).with_name("templates")).get_template("ordinance_results.html")


def link_to_page(page: Path, clause: Clause) -> str:
    return f"{page.absolute().as_uri()}#{clause.anchor}"
