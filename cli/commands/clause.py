"""`planreview clause`: look a clause up by its number or its words."""

import argparse
import shutil
import textwrap
from typing import TYPE_CHECKING

from ...core.base.errors import InputError
from ..options import add_office_option, read_office
from ..terminal import printable

if TYPE_CHECKING:
    from ...core.ordinance.catalog import Catalog
    from ...core.ordinance.clause import Clause

HELP = "look up a clause of Chapter 14"
DESCRIPTION = (
    "Show a clause of Chapter 14, found by its number in any usual spelling or by everyday "
    "words or a question."
)
_OTHERS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="ID_OR_WORDS", help="such as 14.06.1, or grading near a lot line"
    )
    add_office_option(parser, "quote the official text that it names")


def run(args: argparse.Namespace) -> None:
    from ...core.ordinance.catalog import OFFICIAL_URL, load_catalog
    from ...core.ordinance.search import NOTHING_FOUND

    catalog = load_catalog(read_office(args).official_text)
    words = " ".join(args.words)
    found, note = catalog.find_with_note(words)
    if not found:
        raise InputError(f"No clause matches '{printable(words)}'. {NOTHING_FOUND}")
    best, *others = found
    if note:
        print(f"{note}\n")
    _print_clause(catalog, best, 0)
    if others:
        print("Also found:")
        for clause in others[:_OTHERS_SHOWN]:
            print(f"  {clause.title}{_parent_heading(catalog, clause)}")
        if len(others) > _OTHERS_SHOWN:
            print(f"  and {len(others) - _OTHERS_SHOWN} more")
        print()
    if not all(clause.is_quoted for clause in (best, *catalog.descendants(best))):
        print("A summary was written by an AI model, and is not the law's words.")
    print(f"Official text: {OFFICIAL_URL}")


def _parent_heading(catalog: "Catalog", clause: "Clause") -> str:
    return f"  ({catalog.ancestors(clause)[-1].heading})" if clause.parent_id and not clause.terms else ""


def _print_clause(catalog: "Catalog", clause: "Clause", depth: int) -> None:
    """Print a clause and, indented, every clause beneath it."""
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    marks = "; ".join(["quoted" if clause.is_quoted else "summary", *clause.marks])
    body = [*clause.text.splitlines(), f"Note: {clause.caveat}" if clause.caveat else ""]
    if depth == 0 and clause.parent_id:
        body.append(f"Under: {catalog.breadcrumb(clause)}")
    heading = f"{clause.title}  [{marks}]"
    for indent, line in [(depth, heading), *((depth + 1, line) for line in body if line)]:
        margin = "  " * indent
        print(textwrap.fill(printable(line), width, initial_indent=margin, subsequent_indent=margin))
    print()
    for child in catalog.children(clause):
        _print_clause(catalog, child, depth + 1)
