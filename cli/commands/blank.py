"""`planreview blank`: a submission to fill in."""

import argparse
from pathlib import Path

HELP = "write a blank submission to fill in"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put it")


def run(args: argparse.Namespace) -> None:
    from ...core.intake.documents.blank_submission import write_blank_submission

    folder = write_blank_submission(args.folder)
    print(f"Wrote plan.gpkg and application.toml in {folder}. Check them with `planreview inspect`.")
