"""Commands that show the ordinance and the office's layers."""

import argparse
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.base.errors import InputError
from ..options import OFFICE, argument, command, one_of, path_argument, read_office
from ..terminal import print_lines, printable

if TYPE_CHECKING:
    from ...core.ordinance.catalog import Catalog
    from ...core.ordinance.clause import Clause

_OTHERS_SHOWN = 10
_OFFICIAL_TEXT = path_argument("--office", "FILE", "quote the official text that it names")


@command(
    "look up a clause of Chapter 14",
    "Show a clause of Chapter 14, found by its number in any usual spelling or by everyday "
    "words or a question.",
    argument("words", "ID_OR_WORDS", "such as 14.06.1, or grading near a lot line", nargs="+"),
    _OFFICIAL_TEXT,
)
def clause_command(args: argparse.Namespace) -> None:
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


@command(
    "write Chapter 14 as a searchable page",
    "Write the clauses as one offline page, or a CSV to paste the official text into.",
    one_of(
        path_argument("--out", "FILE.html", "the page to write"),
        path_argument("--template", "FILE.csv", "the blank table to write"),
        required=True,
    ),
    _OFFICIAL_TEXT,
)
def ordinance_command(args: argparse.Namespace) -> None:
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


@command(
    "check the office's county layers",
    "Say which county layers the office has, what each missing one leaves unknown, and who publishes it.",
    OFFICE,
)
def sources_command(args: argparse.Namespace) -> int:
    from ...core.jobs.county_layers import layer_statuses

    office = read_office(args)
    layers = layer_statuses(office.reference, office.sources)
    for layer in layers:
        print_lines(f"{layer.purpose.title} [sources.{layer.name}]\n    {layer.text}")
        if not layer.description:
            print(f"    From: {layer.purpose.publisher}")
    return int(any(layer.problem for layer in layers))
