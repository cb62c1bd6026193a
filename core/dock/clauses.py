"""The catalog of clauses, as the viewer and the locator use it."""

from pathlib import Path

from ..base.errors import InputError
from ..office.settings import load_office
from ..ordinance.catalog import Catalog, load_catalog


def load_office_catalog(office_file: Path | None) -> tuple[Catalog, str]:
    """The catalog with the office's official text; or with summaries, and why that text could not be read."""
    try:
        return load_catalog(load_office(office_file).official_text), ""
    except InputError as error:
        return load_catalog(), f"Summaries are shown in place of any official text. {error}"
