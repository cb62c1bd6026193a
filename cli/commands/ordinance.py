"""`planreview ordinance`: write the catalog as a page, or a template for the official text."""

import argparse
from pathlib import Path

from ...core.base.errors import InputError
from ..options import add_office_option, read_office

HELP = "write Chapter 14 as a searchable page"
DESCRIPTION = "Write the clauses as one offline page, or a CSV to paste the official text into."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("--out", type=Path, metavar="FILE.html", help="the page to write")
    output.add_argument("--template", type=Path, metavar="FILE.csv", help="the blank table to write")
    add_office_option(parser, "quote the official text that it names")


def run(args: argparse.Namespace) -> None:
    from ...core.ordinance.catalog import load_catalog
    from ...core.ordinance.official_text import write_official_template
    from ...core.outputs.report.ordinance import write_ordinance_page

    if args.template:
        _require_suffix(args.template, ".csv")
        write_official_template(args.template)
        print(f"Wrote {args.template}. Fill in its text column, and name it as the office's official_text.")
        return
    _require_suffix(args.out, ".html", ".htm")
    catalog = load_catalog(read_office(args).official_text)
    write_ordinance_page(args.out, catalog)
    quoted = sum(clause.is_quoted for clause in catalog)
    print(f"Wrote {args.out}: {quoted} clauses quoted and {len(catalog) - quoted} summarized.")


def _require_suffix(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}. Give a file name that ends in {suffixes[0]}.")
