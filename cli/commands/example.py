"""`planreview example`: write the bundled example."""

import argparse
from pathlib import Path

from ..terminal import terminal_progress

HELP = "write the bundled example"
DESCRIPTION = (
    "Write two made-up submissions, their resubmittals and an office's data, to try the other commands on."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.example import write_example

    with terminal_progress() as progress:
        example = write_example(args.folder, progress)
    out = args.folder / "review"
    print(f"Wrote two submissions, their resubmittals and an office in {args.folder}.")
    print("A house's packet of PDFs, to drop on the QGIS dock or to review on the applicant's figures:")
    print(f"  planreview review {example.sheets} --as-declared --out {args.folder / 'house_review'}")
    print("A commercial site, in GIS layers:")
    print(f"  planreview review {example.submission} --office {example.office} --out {out}")
