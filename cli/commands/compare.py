"""`planreview compare`: compare two rounds of one project."""

import argparse
from pathlib import Path

from ..options import add_same_project_option
from ..terminal import printable, terminal_progress, warn_of_drift
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Show what a resubmittal resolved, and carry decisions and comment numbers into its review."
    parser = commands.add_parser("compare", help="compare two rounds of one project", description=about)
    parser.add_argument("earlier", type=Path, metavar="EARLIER_DIR")
    parser.add_argument("later", type=Path, metavar="LATER_DIR")
    parser.add_argument("--no-carry", action="store_true", help="leave decisions and comment numbers behind")
    add_same_project_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.compare import compare_reviews
    from ...core.model.review import COMPARISON_HTML
    from ...core.outputs.report.comparison import comparison_lines

    with terminal_progress() as progress:
        comparison = compare_reviews(
            arguments.earlier,
            arguments.later,
            carry=not arguments.no_carry,
            same_project=arguments.same_project,
            progress=progress,
        )
    warn_of_drift(arguments.later)
    print(printable("\n".join(comparison_lines(comparison))))
    if (page := arguments.later / COMPARISON_HTML).exists():
        print(printable(f"Comparison: {page}"))
