"""`planreview example`: write the bundled example."""

import argparse
from pathlib import Path

from ..terminal import terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Write a made-up submission, its resubmittal and an office's data, to try the other commands on."
    parser = commands.add_parser("example", help="write the bundled example", description=about)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.example import write_example

    with terminal_progress() as progress:
        example = write_example(arguments.folder, progress)
    out = arguments.folder / "review"
    print(f"Wrote {example.submission}, {example.resubmittal} and {example.office.parent}. Next:")
    print(f"  planreview review {example.submission} --office {example.office} --out {out}")
    print(f"To try measuring a PDF sheet, open {example.sheets} in the QGIS dock.")
