"""`planreview example`: write the bundled example."""

import argparse
from pathlib import Path

from ..terminal import terminal_progress

HELP = "write the bundled example"
DESCRIPTION = (
    "Write a made-up submission, its resubmittal and an office's data, to try the other commands on."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.example import write_example

    with terminal_progress() as progress:
        example = write_example(args.folder, progress)
    out = args.folder / "review"
    print(f"Wrote {example.submission}, {example.resubmittal} and {example.office.parent}. Next:")
    print(f"  planreview review {example.submission} --office {example.office} --out {out}")
    print(f"To try measuring a PDF sheet, open {example.sheets} in the QGIS dock.")
