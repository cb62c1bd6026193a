"""`planreview compare`: compare two rounds of one project."""

import argparse
from pathlib import Path

from ..options import add_same_project_option
from ..terminal import print_lines, terminal_progress, warn_of_drift

HELP = "compare two rounds of one project"
DESCRIPTION = "Show what a resubmittal resolved, and carry decisions and comment numbers into its review."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", type=Path, metavar="EARLIER_DIR")
    parser.add_argument("later", type=Path, metavar="LATER_DIR")
    parser.add_argument("--no-carry", action="store_true", help="leave decisions and comment numbers behind")
    add_same_project_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.compare import compare_reviews
    from ...core.model.review import COMPARISON_HTML
    from ...core.outputs.report.comparison import comparison_lines

    with terminal_progress() as progress:
        comparison = compare_reviews(
            args.earlier,
            args.later,
            carry=not args.no_carry,
            same_project=args.same_project,
            progress=progress,
        )
    warn_of_drift(args.later)
    print_lines(*comparison_lines(comparison))
    if (page := args.later / COMPARISON_HTML).exists():
        print_lines(f"Comparison: {page}")
