"""`planreview ordinance`: write the catalog as a page, or a template for the official text."""

import argparse
from pathlib import Path

from ...core.base.errors import InputError
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "ordinance",
        help="write Chapter 14 as a searchable page",
        description="Write the clauses as one offline page, or a CSV to paste the official text into.",
    )
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("--out", type=Path, metavar="FILE.html", help="the page to write")
    output.add_argument("--template", type=Path, metavar="FILE.csv", help="the blank table to write")
    parser.add_argument("--office", type=Path, metavar="FILE", help="quote the official text that it names")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.office.settings import load_office
    from ...core.ordinance.catalog import load_catalog
    from ...core.ordinance.official_text import write_official_template
    from ...core.outputs.report.ordinance import write_ordinance_page

    if arguments.template:
        _require_suffix(arguments.template, ".csv")
        write_official_template(arguments.template)
        print(
            f"Wrote {arguments.template}. Fill in its text column, and name it as the office's official_text."
        )
        return
    _require_suffix(arguments.out, ".html", ".htm")
    catalog = load_catalog(load_office(arguments.office).official_text)
    write_ordinance_page(arguments.out, catalog)
    quoted = sum(clause.is_quoted for clause in catalog)
    print(f"Wrote {arguments.out}: {quoted} clauses quoted and {len(catalog) - quoted} summarized.")


def _require_suffix(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}. Give a file name that ends in {suffixes[0]}.")
